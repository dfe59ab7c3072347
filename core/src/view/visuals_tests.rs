use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::*;
use crate::{
    cameras::{CameraPose, Lens},
    formats::{
        GameFiles,
        bsp::builder::{LIGHTMAPS, MapBuilder, VISIBILITY},
        image::plain_tga,
    },
    level::{Form, Level, Solid},
    math::{Gaze, Pose},
    scene::Stage,
};

const RED: [u8; 4] = [255, 0, 0, 40];

/// A square of 2 m that faces +Z.
fn wall(map: &mut MapBuilder, middle: [f32; 3], material: &str) {
    let shader = map.shader(material, 0, 1);
    let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    map.quad(corners.map(|corner| Vec3::from(middle) + Vec3::from(corner)), shader);
}

fn load(map: MapBuilder, scripts: &str) -> Visuals {
    let images = [("red.tga", RED), ("blue.tga", [0, 0, 255, 255]), ("maps/test/lm_0007.tga", [10, 20, 30, 255])];
    let files = GameFiles::in_memory(images.map(|(path, colour)| (path, plain_tga(colour))));
    let files = files.over(GameFiles::in_memory([("scripts/test.shader", scripts)]));
    Visuals::load(&Stage::from_level("test", Level::from_map(map.build()).unwrap(), files).unwrap(), &|_, _| ())
}

/// Without those about what no map here has, such as a light grid.
fn warnings(visuals: &mut Visuals) -> Vec<String> {
    visuals.take_warnings().into_iter().filter(|warning| !warning.starts_with("the map has no")).collect()
}

/// One wall of the material `it`, 4 m ahead of [`camera`].
fn one_wall(script: &str) -> Visuals {
    let mut map = MapBuilder::new();
    wall(&mut map, [1.0, 0.0, -4.0], "it");
    load(map, &format!("it {{\n{script}\n}}"))
}

fn camera() -> CameraPose {
    CameraPose::new(Vec3::X, Gaze::default(), Lens::default())
}

fn plan_of(visuals: &mut Visuals, list: &DrawList, seconds: f64) -> Plan {
    let mut plan = Plan::default();
    visuals.plan(&camera(), list, seconds, &mut plan);
    plan
}

fn plan(visuals: &mut Visuals) -> Plan {
    plan_of(visuals, &DrawList::default(), 0.0)
}

/// The colour that a batch leaves at its first vertex, on black, in bytes.
fn paint(visuals: &Visuals, plan: &Plan, batch: usize) -> [u8; 3] {
    let batch = &plan.batches[batch];
    let vertex =
        &if batch.moving { &plan.vertices } else { visuals.vertices() }[plan.indices[batch.indices.start] as usize];
    let colour = plan.layers[batch.layers.clone()].iter().fold(Vec3::ZERO, |beneath, layer| {
        let texel = Vec4::from(visuals.textures()[layer.texture].mips[0].pixels[0].map(f32::from)) / 255.0;
        let colour = texel * layer.colour(vertex, camera().eye);
        layer.blend.map_or(colour.truncate(), |blend| blend.apply(colour, beneath))
    });
    (colour * 255.0).round().to_array().map(|channel| channel as u8)
}

#[test]
fn a_bare_image_is_opaque_and_takes_whatever_light_its_surface_has() {
    // The stored lightmap, one in a file, one that is nowhere, vertex light, and none.
    for (lightmap, red) in [(0, 200), (7, 40), (8, 128), (-3, 128), (-1, 255)] {
        let mut map = MapBuilder::new();
        map.lump(LIGHTMAPS).extend([50; 3 * 128 * 128]);
        map.lightmap = lightmap;
        wall(&mut map, [1.0, 0.0, -4.0], "RED.jpg");
        let mut visuals = load(map, "");
        let plan = plan(&mut visuals);
        assert_eq!((paint(&visuals, &plan, 0), plan.layers[0].blend), ([red, 0, 0], None), "lightmap {lightmap}");
        assert_eq!(warnings(&mut visuals).len(), usize::from(lightmap == 8));
    }
}

#[test]
fn only_what_is_in_sight_is_planned_and_a_material_is_one_batch() {
    let mut map = MapBuilder::new();
    for middle in [[0.0, 0.0, -9.0], [0.0, 0.0, 5.0], [40.0, 0.0, -4.0], [2.0, 0.0, -4.0]] {
        wall(&mut map, middle, "red");
    }
    let mut visuals = load(map, "");
    let plan = plan(&mut visuals);
    let depths: Vec<_> = plan.indices.chunks(6).map(|wall| visuals.vertices()[wall[0] as usize].position.z).collect();
    assert_eq!((plan.batches.len(), depths), (1, vec![-4.0, -9.0]));
}

#[test]
fn what_the_eyes_cluster_cannot_see_is_left_out() {
    for (row, batches) in [(0b11, 1), (0, 0)] {
        let mut map = MapBuilder::new();
        wall(&mut map, [1.0, 0.0, -4.0], "red");
        map.lump(VISIBILITY).extend([2, 0, 0, 0, 1, 0, 0, 0, row, 0b11]);
        assert_eq!(plan(&mut load(map, "")).batches.len(), batches);
    }
}

#[test]
fn the_sky_comes_between_the_opaque_and_the_blended() {
    let mut map = MapBuilder::new();
    ["glass", "heaven", "red"].into_iter().for_each(|name| wall(&mut map, [1.0, 0.0, -4.0], name));
    let mut visuals = load(map, "glass { { map red blendFunc blend } } heaven { skyParms full 512 -\n{ map blue } }");
    let plan = plan(&mut visuals);
    assert_eq!([0, 1, 2].map(|batch| paint(&visuals, &plan, batch)), [[128, 0, 0], [0, 0, 255], [40, 0, 0]]);
    assert!(plan.batches[1].sky && warnings(&mut visuals).is_empty());
    assert!(plan.vertices.iter().all(|vertex| vertex.position.distance(camera().eye) < camera().lens.far));
}

#[test]
fn a_missing_image_costs_one_stage_and_one_warning() {
    let mut visuals = one_wall("{ map blue } { map gone blendFunc add } { map gone blendFunc add }");
    let plan = plan(&mut visuals);
    assert_eq!(paint(&visuals, &plan, 0), [0, 0, 255]);
    assert_eq!((warnings(&mut visuals), visuals.take_warnings()), (vec!["no image gone".to_owned()], vec![]));
}

#[test]
fn stages_move_with_time() {
    let mut visuals =
        one_wall("{\nanimMap 4 red blue\nrgbGen wave sawtooth 0 1 0 2\ntcMod scroll 1 0\ntcMod scale 2 2\n}");
    let plan = plan_of(&mut visuals, &DrawList::default(), 1000.4);
    assert_eq!(paint(&visuals, &plan, 0), [0, 0, 204]);
    assert!(plan.layers[0].uv(&Vertex::default(), Vec3::ZERO).abs_diff_eq(Vec2::new(0.8, 0.0), 1e-5));
}

#[test]
fn sprites_turn_to_the_camera() {
    for (deform, gaze) in
        [("autosprite", Gaze { yaw: 45.0, pitch: 10.0 }), ("autosprite2", Gaze { yaw: 45.0, pitch: 0.0 })]
    {
        let mut map = MapBuilder::new();
        let shader = map.shader("it", 0, 0);
        map.quad([[-1.0, -3.0, 0.0], [1.0, -3.0, 0.0], [1.0, 3.0, 0.0], [-1.0, 3.0, 0.0]].map(Vec3::from), shader);
        let (camera, mut plan) = (CameraPose::new([5.0, 0.0, 5.0], gaze, Lens::default()), Plan::default());
        load(map, &format!("it {{ deformVertexes {deform} {{ map red }} }}")).plan(
            &camera,
            &DrawList::default(),
            0.0,
            &mut plan,
        );
        let [a, b, c] = [0, 1, 2].map(|corner| plan.vertices[plan.indices[corner] as usize].position);
        assert!((b - a).cross(c - a).normalize().abs_diff_eq(-camera.forward(), 1e-5), "{deform}");
    }
}

#[test]
fn fog_counts_only_the_part_of_the_way_that_is_inside_it() {
    let haze = Haze { plane: Vec4::Y, depth: 16.0, clear: Vec4::ZERO, thick: Vec4::ONE };
    let layer = Layer { haze: Some(haze), ..Layer::plain(0) };
    let at = |eye: f32, y: f32| layer.colour(&Vertex { position: Vec3::Y * y, ..Vertex::default() }, Vec3::Y * eye).w;
    assert_eq!(
        [at(12.0, -4.0), at(-1.0, -5.0), at(-4.0, 4.0), at(1.0, 9.0), at(0.0, -99.0)],
        [0.5, 0.5, 0.5, 0.0, 1.0]
    );
}

#[test]
fn brush_models_and_meshes_are_placed_and_lit() {
    let mut map = MapBuilder::new();
    let model = map.model();
    wall(&mut map, [0.0; 3], "red");
    let (mut visuals, pose, mut list) = (load(map, ""), Pose::at([1.0, 0.0, -6.0]), DrawList::default());
    assert!(plan(&mut visuals).batches.is_empty());
    list.models.extend([ModelDraw { model, pose }, ModelDraw { model: 99, pose }]);
    list.meshes.push(MeshDraw {
        of_figure: false,
        mesh: Arc::new(Mesh::cuboid(Vec3::ONE)),
        pose,
        colour: [255; 4],
        material: Some("blue".into()),
    });
    let plan = plan_of(&mut visuals, &list, 0.0);
    assert_eq!((plan.batches.len(), plan.vertices[0].position), (2, Vec3::new(0.0, -1.0, -6.0)));
    assert!(matches!(paint(&visuals, &plan, 1), [0, 0, 100..=255]));
    let light = |normal| plan.vertices[4..].iter().find(|vertex| vertex.normal == normal).unwrap().colour[0];
    assert!(light(Vec3::Y) > light(Vec3::NEG_Y));
}

#[test]
fn hand_written_solids_need_no_files() {
    let level = Level::from_solids([Solid::new(Form::Box(2.0, 2.0, 2.0), [1.0, 0.0, -5.0])]).unwrap();
    let mut visuals = Visuals::load(&Stage::from_level("box", level, GameFiles::default()).unwrap(), &|_, _| ());
    let plan = plan(&mut visuals);
    assert!(!plan.batches[0].sky && plan.batches[1].sky);
    assert_eq!(visuals.take_warnings(), [""; 0]);
}

#[test]
fn a_line_through_the_near_plane_is_cut_there() {
    let (mut list, mut plan) = (DrawList::default(), Plan::default());
    let line = Line { from: Vec3::Z * 3.0, to: Vec3::Z * -3.0, colour: RED, through_walls: false };
    list.lines.extend([line, Line { to: Vec3::Z, ..line }]);
    plan.add_strokes(&list, &camera(), 0.002);
    assert_eq!(plan.vertices.len(), 4);
    assert!(plan.vertices.iter().all(|vertex| vertex.position.z < -0.1 && vertex.position.x.abs() < 0.05));
}
