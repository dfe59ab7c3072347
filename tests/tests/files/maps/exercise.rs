//! Takes any bytes as a file of each kind, as far into the engine as they go. The fuzz targets include this too.
//!
//! Each function says whether the file was taken, and panics if what it then does is unsound.

use gardariki_core::{
    animation::Play,
    bodies::Intent,
    cameras::{CameraPose, Lens},
    formats::GameFiles,
    glam::Vec3,
    level::Level,
    math::{Gaze, Pose},
    scene::Stage,
    simulation::{Command, Simulation},
    view::{DrawList, Mesh, MeshDraw, Model, Plan, ViewInput, Viewer, Visuals},
};

use super::builder::{FOGS, MapBuilder};

/// Stands between the files of one input.
pub const DIVIDER: &[u8] = b"\n----\n";

fn split(bytes: &[u8]) -> (&[u8], &[u8]) {
    let at = bytes.windows(DIVIDER.len()).position(|part| part == DIVIDER);
    at.map_or((bytes, &[]), |at| (&bytes[..at], &bytes[at + DIVIDER.len()..]))
}

/// A map, and then entity text in place of its own, which can so change in length.
pub fn map(bytes: &[u8]) -> bool {
    let (map, text) = split(bytes);
    let mut file = [map, text].concat();
    if !text.is_empty() && map.len() >= 16 {
        file[8..16].copy_from_slice([map.len(), text.len()].map(|it| (it as u32).to_le_bytes()).as_flattened());
    }
    let Ok(level) = Level::from_map(file) else { return false };
    let Ok(stage) = Stage::from_level("map", level, GameFiles::default()) else { return false };
    play(&stage)
}

/// A glTF, an OBJ or a height map, and then the file `b` that it may name.
pub fn mesh(bytes: &[u8]) -> bool {
    let (file, named) = split(bytes);
    let shape = if file.starts_with(b"\x89") { "Heightmap(image: \"a\", size: (9, 2, 9))" } else { "File(\"a\")" };
    let scene = format!("(solids: [(shape: {shape})], light: (clouds: 0))");
    let files = GameFiles::in_memory([("a", file), ("b", named)]);
    Stage::from_ron("a.ron", scene.as_bytes(), files).is_ok_and(|stage| play(&stage))
}

/// A rigged glTF, and then a file of more clips for it.
pub fn figure(bytes: &[u8]) -> bool {
    let (file, clips) = split(bytes);
    let more = if clips.is_empty() { "" } else { r#""b.glb""# };
    let scene = format!(
        r#"(solids: [(shape: Stairs(size: (2, 1, 4)))], spawns: [(at: (0, 0.3, 1.8))], light: (clouds: 0),
            model: "a.glb", models: {{"a.glb": (clips_from: [{more}])}})"#
    );
    let files = GameFiles::in_memory([("a.glb", file), ("b.glb", clips)]);
    let Ok(stage) = Stage::from_ron("a.ron", scene.as_bytes(), files) else { return false };
    let (mut simulation, id) = (Simulation::new(&stage), Simulation::PLAYER);
    let mut viewer = Viewer::new(stage.clone(), simulation.frame());
    let last = stage.rigged_model(None).and_then(|model| model.clips().last());
    let play = Command::Play { id, play: Box::new(Play::new(last.map_or("none", |(name, _)| name))) };
    for tick in 0..10 {
        let intent = Intent::moving(0.7, 0.2).with_jump(tick == 3).with_crouch(tick == 1);
        simulation
            .step(&[Command::TickRate(10.0), if tick == 7 { play.clone() } else { Command::Intent { id, intent } }]);
        assert!(simulation.root_motion(id).is_none_or(Vec3::is_finite));
        viewer.push(simulation.frame());
        viewer.update(0.1, &ViewInput::new(1.5));
    }
    draw(&mut Visuals::load(&stage, &|_, _| ()), &viewer.pose(), viewer.draw_list());
    true
}

fn play(stage: &Stage) -> bool {
    let mut simulation = Simulation::new(stage);
    simulation.set_threads(1);
    simulation.step(&[Command::TickRate(10.0)]);
    for tick in 0..12 {
        let intent = Intent::moving(1.0, 0.0).with_jump(tick == 8);
        simulation.step(&[Command::Intent { id: Simulation::PLAYER, intent }]);
    }
    let frame = simulation.frame();
    assert!(frame.characters.iter().all(|it| it.feet.is_finite() && it.character.velocity.is_finite()));
    assert!(frame.solids.iter().all(|it| it.pose.position.is_finite() && it.pose.rotation.is_finite()));
    let viewer = Viewer::new(stage.clone(), frame);
    assert!(viewer.pose().eye.is_finite());
    draw(&mut Visuals::load(stage, &|_, _| ()), &viewer.pose(), viewer.draw_list());
    true
}

/// An archive, of which each file in the usual folders is unpacked.
pub fn pk3(bytes: &[u8]) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let Ok(files) = GameFiles::open(&file) else { return false };
    let paths = [files.list("maps", "bsp"), files.list("scripts", "shader"), files.list("", "tga")].concat();
    assert!(paths.iter().all(|path| files.contains(path) && !path.split('/').any(|part| part == "..")));
    _ = files.read_map("rooms");
    paths.iter().filter(|path| files.read(path).is_err()).count() == 0
}

/// An MD3 for each part of a player, then its skin, then its `animation.cfg`.
pub fn md3(bytes: &[u8]) -> bool {
    let (mesh, rest) = split(bytes);
    let (skin, clips) = split(rest);
    let parts = ["lower.md3", "upper.md3", "head.md3"].map(|name| (name, mesh));
    let files = parts.into_iter().chain([("lower_default.skin", skin), ("animation.cfg", clips)]);
    let files = GameFiles::in_memory(files.map(|(name, bytes)| (format!("models/players/it/{name}"), bytes)));
    let [single, player] = ["models/players/it/lower.md3", "it"].map(|name| Model::load(&files, name));
    let mut list = DrawList::default();
    for model in single.iter().chain(&player) {
        for (animation, seconds) in [("death 1", 0.0), ("attack", 0.77), ("run", 1e4), ("turn", 0.3)] {
            model.draw(&mut list, Pose::default(), animation, seconds);
        }
    }
    let mut vertices = list.meshes.iter().flat_map(|draw| draw.mesh.vertices());
    assert!(vertices.all(|vertex| vertex.position.is_finite() && vertex.normal.is_finite() && vertex.uv.is_finite()));
    player.is_ok()
}

/// A file of scripts, of which those named `a` and `b` are drawn.
pub fn shader(bytes: &[u8]) -> bool {
    let pixel = [0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 8, 0, 200];
    let images = ["c.tga", "c_rt.tga", "c_lf.tga", "c_bk.tga", "c_ft.tga", "c_up.tga", "c_dn.tga"];
    let images = images.into_iter().map(|name| (name, &pixel[..]));
    let files = GameFiles::in_memory(images.chain([("scripts/it.shader", bytes)]));
    dress(files, &["a", "b"]).1.is_empty()
}

/// An image of any kind, with its mipmaps.
pub fn image(bytes: &[u8]) -> bool {
    let (visuals, warnings) = dress(GameFiles::in_memory([("a.tga", bytes)]), &["a"]);
    let mut images = visuals.textures().iter().flat_map(|texture| &texture.mips);
    assert!(images.all(|image| !image.pixels.is_empty() && image.pixels.len() == image.width * image.height));
    warnings.is_empty()
}

/// Draws a wall and two boxes of each material, one of them faded, in fog of the first. Also gives the warnings.
pub fn dress(files: GameFiles, materials: &[&str]) -> (Visuals, Vec<String>) {
    let (mut map, mut list) = (MapBuilder::new(), DrawList::default());
    map.lump(FOGS).extend(materials[0].bytes().chain([0; 72]).take(72));
    for &material in materials {
        let shader = map.shader(material, 0, 0);
        map.quad([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| Vec3::new(x, y, -9.0)), shader);
        for alpha in [255, 100] {
            let (mesh, pose) = (Mesh::cuboid(Vec3::ONE), Pose::at([0.0, 0.0, -5.0]));
            list.meshes.push_mut(MeshDraw::new(mesh.into(), pose, [255, 255, 255, alpha])).material =
                Some(material.into());
        }
    }
    let stage = Stage::from_level("walls", Level::from_map(map.build()).unwrap(), files).unwrap();
    let mut visuals = Visuals::load(&stage, &|_, _| ());
    draw(&mut visuals, &CameraPose::new(Vec3::ZERO, Gaze::default(), Lens::default()), &list);
    let mut warnings = visuals.take_warnings();
    warnings.retain(|warning| !warning.starts_with("the map has no"));
    (visuals, warnings)
}

/// Plans a picture, and looks up all that a renderer would.
fn draw(visuals: &mut Visuals, camera: &CameraPose, list: &DrawList) {
    let mut plan = Plan::default();
    visuals.plan(camera, list, 12.3, &mut plan);
    for batch in &plan.batches {
        let vertices = if batch.moving { &plan.vertices } else { visuals.vertices() };
        let indices = &plan.indices[batch.indices.clone()];
        assert!(indices.len() % 3 == 0 && indices.iter().all(|&index| vertices[index as usize].position.is_finite()));
        for layer in &plan.layers[batch.layers.clone()] {
            assert!(layer.texture < visuals.textures().len());
            if let Some(vertex) = indices.first().map(|&index| &vertices[index as usize]) {
                // A renderer takes any texture coordinates.
                _ = layer.uv(vertex, camera.eye);
                assert!(layer.colour(vertex, camera.eye).is_finite());
            }
        }
    }
}
