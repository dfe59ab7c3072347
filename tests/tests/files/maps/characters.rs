//! Characters that cannot be drawn as they ask, or that come near the camera.

use gardariki_core::{
    cameras::{CameraPose, Lens},
    formats::GameFiles,
    glam::Vec3,
    math::Gaze,
    scene::Stage,
    simulation::Simulation,
    view::{Blend, Plan, Viewer, Visuals},
};

use super::{fixture::red_tga, models::doll};

fn plain(files: GameFiles) -> Simulation {
    let text = "(solids: [(shape: Box(30, 1, 30), at: (0, -1, 0))], spawns: [(at: (0, 0, 0))])";
    Simulation::new(&Stage::from_ron("plain.ron", text.as_bytes(), files).unwrap())
}

fn add(simulation: &mut Simulation, at: Vec3, model: &str) {
    let command = format!("AddCharacter(at: ({}, 0, {}), model: \"{model}\")", at.x, at.z);
    simulation.apply(&command.parse().unwrap()).unwrap();
}

/// With the doll so many metres to the right of the player's camera.
fn with_passer_by(files: GameFiles, metres: f32) -> Viewer {
    let mut simulation = plain(files);
    let eye = Viewer::new(simulation.stage().clone(), simulation.frame()).pose().eye;
    add(&mut simulation, eye + Vec3::X * metres, "doll");
    Viewer::new(simulation.stage().clone(), simulation.frame())
}

#[test]
fn a_bad_model_on_an_added_character_is_told_once() {
    let mut simulation = plain(GameFiles::default());
    [2.0, 4.0].into_iter().for_each(|x| add(&mut simulation, Vec3::X * x, "nobody"));
    let viewer = Viewer::new(simulation.stage().clone(), simulation.frame());
    let mut visuals = Visuals::load(simulation.stage(), &|_, _| ());
    let mut told = || {
        (0..2).for_each(|_| visuals.plan(&viewer.pose(), viewer.draw_list(), 0.0, &mut Plan::default()));
        visuals.take_warnings()
    };
    assert!(matches!(&told()[..], [only] if only.starts_with("no model `nobody`") && only.ends_with("stands in")));
    assert_eq!(told(), [""; 0]);
}

#[test]
fn a_passer_by_fades_as_it_nears_a_following_camera() {
    let opacity = |metres: f32| {
        let viewer = with_passer_by(GameFiles::in_memory(doll()), metres);
        viewer.draw_list().meshes.iter().find(|draw| draw.material.is_some()).map_or(0, |draw| draw.colour[3])
    };
    let seen = [0.5, 0.95, 2.0].map(opacity);
    assert!(matches!(seen, [0..20, 100..180, 255]), "{seen:?}");
}

#[test]
fn a_skin_with_a_script_fades_too() {
    let script = "red/legs { { map red/legs } { map red/legs blendFunc add } } red/head { { map red/legs } }";
    let more = [("scripts/a.shader".to_owned(), script.into()), ("red/legs.tga".to_owned(), red_tga())];
    let files = GameFiles::in_memory(doll().into_iter().chain(more));
    for (metres, fades) in [(0.9, true), (3.0, false)] {
        let viewer = with_passer_by(files.clone(), metres);
        let (mut visuals, mut plan) = (Visuals::load(viewer.stage(), &|_, _| ()), Plan::default());
        let from_afar = CameraPose::new([0.0, 1.0, 20.0], Gaze::default(), Lens::default());
        visuals.plan(&from_afar, viewer.draw_list(), 0.0, &mut plan);
        let is_skin = |texture: usize| visuals.textures()[texture].mips[0].pixels == [[255, 0, 0, 255]];
        let blends: Vec<_> =
            plan.layers.iter().filter(|layer| is_skin(layer.texture)).map(|layer| layer.blend).collect();
        let wanted = if fades { vec![Some(Blend::ALPHA); 2] } else { vec![None, Some(Blend::ADD), None] };
        assert_eq!(blends, wanted, "from {metres} m");
    }
}
