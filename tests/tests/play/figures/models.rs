//! MD3 models and players.

use gardariki_core::{
    formats::GameFiles,
    glam::{Vec3, vec3},
    math::{Bounds, Pose, Random},
    scene::Stage,
    simulation::Simulation,
    view::{DrawList, Model, Viewer},
};

use super::fixture::{doll, doll_with, md3};

fn drawn(model: &Model, animation: &str, seconds: f32) -> DrawList {
    let mut list = DrawList::default();
    model.draw(&mut list, Pose::default(), animation, seconds);
    list
}

#[test]
fn a_player_hangs_together_and_wears_its_skin() {
    let list = drawn(&Model::load(&GameFiles::in_memory(doll()), "doll").unwrap(), "idle", 0.0);
    let materials: Vec<_> = list.meshes.iter().map(|draw| draw.material.as_deref().unwrap()).collect();
    assert_eq!(materials, ["red/legs.tga", "own/shader", "red/head"]);
    let head = &list.meshes[2].mesh;
    let [a, b, c] = [0, 1, 2].map(|corner| head.vertices()[head.indices()[corner] as usize].position * 32.0);
    // 24 units to the origin and 16 for each tag; then a unit up and a unit to the left, with the winding reversed.
    assert!(a.abs_diff_eq(vec3(0.0, 56.0, 0.0), 1e-3) && c.abs_diff_eq(a + Vec3::Y, 1e-3), "{a} {c}");
    assert!(b.abs_diff_eq(a - Vec3::X, 1e-3), "{b}");
    assert!(head.vertices()[0].normal.abs_diff_eq(Vec3::Y, 1e-5));
}

#[test]
fn frames_are_offset_blended_looped_held_and_reversed() {
    let model = Model::load(&GameFiles::in_memory(doll()), "doll/red").unwrap();
    for (animation, seconds, frame) in [
        ("walk", 0.0, 24.0),
        ("walk", 0.15, 25.5),
        ("walk", 0.4, 26.0),
        ("walk", 0.55, 26.5),
        ("death 1", 50.0, 9.0),
        ("back", 0.1, 34.0),
        ("turn", 3.0, 64.0),
    ] {
        let shown = drawn(&model, animation, seconds).meshes[0].mesh.vertices()[0].position.z * -32.0;
        assert!((shown - frame).abs() < 1e-3, "{animation} at {seconds} s shows frame {shown}");
    }
}

#[test]
fn a_scene_chooses_models_and_the_simulation_does_not_depend_on_the_usual_one() {
    let files = GameFiles::in_memory([doll(), vec![("box.md3".to_owned(), md3(1, None, &["lid"]))]].concat());
    let text = br#"(solids: [(shape: Box(9, 1, 9))], characters: [(at: (2, 1, 0), model: "box.md3")])"#;
    let plain = Stage::from_ron("a.ron", text, files).unwrap();
    let dressed = plain.clone().with_model("doll").unwrap();
    let materials = |stage: &Stage| {
        let viewer = Viewer::new(stage.clone(), Simulation::new(stage).frame());
        viewer.draw_list().meshes.iter().filter_map(|draw| draw.material.clone()).count()
    };
    assert_eq!((materials(&plain), materials(&dressed)), (1, 4));
    assert_eq!(Simulation::new(&plain).hash(), Simulation::new(&dressed).hash());
}

#[test]
fn a_bad_model_is_an_error_that_names_the_file_and_the_cause() {
    let set =
        |at: usize, value: i32| move |bytes: &mut Vec<u8>| bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
    for (files, name, wanted) in [
        (doll_with("", |_| ()), "dolly", "no model `dolly`"),
        (doll_with("", |_| ()), "doll/rde", "no skin `rde`"),
        (doll_with("upper.md3", set(4, 16)), "doll", "upper.md3: this is MD3 version 16"),
        (doll_with("head.md3", |bytes| bytes[3] = b'2'), "doll", "Quake 2"),
        (doll_with("lower.md3", set(76, i32::MAX)), "doll", "2147483647 frames"),
        (doll_with("lower.md3", set(108 + 64, -1)), "doll", "`tag_torso` of frame 0 is not finite"),
        (doll_with("head.md3", set(216, 3)), "doll", "surface 1: a triangle names vertex 3 of 3"),
        (doll_with("head.md3", |bytes| bytes.truncate(340)), "doll", "lie outside the file"),
        (doll_with(".cfg", |bytes| bytes.truncate(60)), "doll", "animation.cfg: it ends before"),
    ] {
        let error = Model::load(&files, name).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn damaged_files_are_refused_or_drawn_with_finite_points() {
    let (mut random, mut outcomes) = (Random::new(9), [0, 0]);
    for _ in 0..4000 {
        let mut files = doll();
        let bytes = &mut files[random.below(6)].1;
        for _ in 0..=random.below(4) {
            let at = random.below(bytes.len().min(440));
            bytes[at] = [0, 0x7f, 0xff, random.bits() as u8][random.below(4)];
        }
        let model = Model::load(&GameFiles::in_memory(files), "doll");
        outcomes[usize::from(model.is_ok())] += 1;
        for draw in model.iter().flat_map(|model| drawn(model, "run", 0.77).meshes) {
            assert!(draw.mesh.vertices().iter().all(|vertex| vertex.position.is_finite()));
        }
    }
    assert!(outcomes.iter().all(|&count| count > 200), "{outcomes:?}");
}

#[test]
#[ignore = "needs OpenArena's data"]
fn every_player_plays_every_animation() {
    let files = GameFiles::open(gardariki_tests::openarena()).unwrap();
    let players = "angelyss arachna assassin ayumi beret gargoyle kyonshi liz major merman neko penguin sarge sergei \
                   skelebot smarine sorceress tony";
    for name in players.split(' ') {
        let model = Model::load(&files, name).unwrap();
        assert_eq!(model.animations().len(), 25);
        for (animation, step) in model.animations().iter().flat_map(|it| (0..6).map(move |step| (it, step))) {
            let meshes = drawn(&model, animation, step as f32 * 0.37).meshes;
            let size = meshes.iter().fold(Bounds::EMPTY, |all, draw| all.union(draw.mesh.bounds())).size();
            assert!((0.5..8.0).contains(&size.max_element()), "{name} in `{animation}` is {size} m");
        }
        for moving in ["walk", "run", "back", "swim", "death 1"] {
            assert_ne!(drawn(&model, moving, 0.0), drawn(&model, moving, 0.2), "{name} is still in `{moving}`");
        }
    }
}
