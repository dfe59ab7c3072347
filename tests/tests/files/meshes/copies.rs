//! Copies of a mesh in a large level, which share their vertices.

use gardariki_core::{
    cameras::{CameraPose, Lens},
    glam::{Quat, Vec3, vec3},
    math::{Gaze, Pose},
    view::{Cull, DrawList, ModelDraw, Plan, Vertex, Visuals},
};
use gardariki_tests::{Xvfb, binary};
use image::RgbImage;
use serde_json::json;

use super::{fixture::*, probe::*};
use crate::typed::shell::Folder;

/// Takes a level past the size at which copies are instanced. It is behind every camera here.
const FAR_ROW: &str = "(shape: File(\"b.glb\"), at: (0, 0, 900), copies: 100, spacing: (3, 0, 0))";

/// A cube of 2 m with a one-sided material, a boulder of 2,400 triangles, and the cube with no material.
fn files() -> [(&'static str, Vec<u8>); 3] {
    let one_sided = |file: &mut Gltf| {
        file.primitive()["material"] = file.add("materials", json!({"pbrMetallicRoughness": {}})).into();
    };
    let [cube, boulder] = [cube(), boulder(20)].map(|shape| Gltf::of(&shape));
    [("a.glb", cube.clone().with(one_sided).glb()), ("b.glb", boulder.glb()), ("c.glb", cube.glb())]
}

fn load(scene: &str, files: &[(&str, Vec<u8>)]) -> Visuals {
    let mut visuals = Visuals::load(&stage(scene, files).unwrap(), &|_, _| ());
    assert_eq!(visuals.take_warnings(), [""; 0]);
    visuals
}

/// The triangles that are seen from 200 m along +Z, anticlockwise from the side that is drawn.
fn triangles(visuals: &mut Visuals, list: &DrawList, mut plan: Plan) -> Vec<[Vertex; 3]> {
    visuals.plan(&CameraPose::new(Vec3::Z * 200.0, Gaze::default(), Lens::default()), list, 0.0, &mut plan);
    let mut triangles = Vec::new();
    for batch in plan.batches.iter().filter(|batch| !batch.sky) {
        let vertices = if batch.moving { &plan.vertices } else { visuals.vertices() };
        for &[a, b, c] in plan.indices[batch.indices.clone()].as_chunks().0 {
            let corners = if batch.cull == Cull::Front { [a, c, b] } else { [a, b, c] }.map(|it| vertices[it as usize]);
            triangles.extend(batch.instances.is_empty().then_some(corners));
            let instances = plan.instances[batch.instances.clone()].iter();
            triangles.extend(instances.map(|instance| corners.each_ref().map(|corner| instance.vertex(corner))));
        }
    }
    triangles
}

#[test]
fn nodes_rows_solids_sheets_and_terrain_share_vertices_and_each_copy_is_drawn() {
    let mut nodes = Gltf::new();
    let mesh = nodes.mesh(&grid(2.0, 32, |x, z| x * z), None);
    (0..100).for_each(|x| _ = nodes.node(json!({"mesh": mesh, "translation": [2 * x - 100, 0, 0]})));
    let files = [("nodes.glb", nodes.glb()), ("one.glb", Gltf::of(&grid(2.0, 32, |x, z| x * z)).glb())];
    let row = "at: (-100, 0, 0), copies: 100, spacing: (2, 0, 0)";
    let apart: String = (0..100).map(|x| format!("(shape: File(\"one.glb\"), at: ({}, 0, 0)),", 2 * x - 100)).collect();
    let sheet = "(shape: Mesh(vertices: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], triangles: [(0, 1, 2)])";
    for (solids, count) in [
        ("(shape: File(\"nodes.glb\"))".to_owned(), 204_800),
        (format!("(shape: File(\"one.glb\"), {row})"), 204_800),
        (format!("{apart} {sheet}, {row}), {sheet})"), 204_800 + 2 * 101),
        (
            "(shape: Hills(size: (2, 1, 2), cells: 66), copies: 256, spacing: (0, 0, 20), at: (0, 0, 170))".to_owned(),
            2 * 8712,
        ),
    ] {
        let mut visuals = load(&format!("(solids: [{solids}])"), &files);
        assert!(visuals.vertices().len() < 5000, "{} vertices for {solids:.80}", visuals.vertices().len());
        visuals.set_rows(1 << 24);
        for plan in [Plan::instanced(), Plan::default()] {
            assert_eq!(triangles(&mut visuals, &DrawList::default(), plan).len(), count, "{solids:.80}");
        }
    }
}

#[test]
fn copies_of_more_vertices_than_a_level_may_have_are_all_drawn_and_coarsely_in_the_distance() {
    let row = |y| format!("(shape: File(\"b.glb\"), at: (-384, {}, -900), copies: 256, spacing: (3, 0, 0)),", 3 * y);
    let mut visuals = load(&format!("(solids: [{}])", (0..80).map(row).collect::<String>()), &files());
    let mut plan = Plan::instanced();
    visuals.plan(&CameraPose::new(Vec3::ZERO, Gaze::default(), Lens::default()), &DrawList::default(), 0.0, &mut plan);
    assert!(visuals.vertices().len() * plan.instances.len() > 25 << 20);
    assert_eq!(plan.instances.len(), 80 * 256);
    assert!((80 * 256..80 * 256 * 100).contains(&plan.triangle_count()), "{}", plan.triangle_count());
}

#[test]
fn an_instance_has_the_shape_sides_and_texture_of_a_copy_with_its_own_vertices() {
    let solids = "(shape: File(\"a.glb\"), scale: (-1, 2, 3), yaw: 30, copies: 2, spacing: (9, 0, 0)),
        (shape: File(\"c.glb\"), scale: (3, 1, 2), roll: 20, at: (0, 9, 0), material: \"brick\"),
        (shape: File(\"c.glb\"), at: (0, 18, 0))";
    let movers = "[(at: (0, 30, 0), solids: [(shape: File(\"a.glb\"), at: (4, 0, 0), scale: (1, -2, 1))])]";
    let mut list = DrawList::default();
    list.models
        .push(ModelDraw { model: 1, pose: Pose { position: Vec3::Y * 40.0, rotation: Quat::from_rotation_z(1.0) } });
    let [mut own, mut shared] =
        ["", FAR_ROW].map(|more| load(&format!("(solids: [{solids}, {more}], movers: {movers})"), &files()));
    let expected = triangles(&mut own, &list, Plan::default());
    assert_eq!(expected.len(), 5 * 12);
    for plan in [Plan::instanced(), Plan::default()] {
        let drawn = triangles(&mut shared, &list, plan);
        assert_eq!(drawn.len(), expected.len());
        for [a, b, c] in &expected {
            let same = |one: &Vertex, other: &Vertex| {
                one.position.abs_diff_eq(other.position, 1e-4)
                    && one.normal.abs_diff_eq(other.normal, 1e-4)
                    && one.uv.abs_diff_eq(other.uv, 1e-4)
            };
            // A two-sided one may be wound either way.
            let is_it = |[p, q, r]: &[Vertex; 3]| {
                same(a, p)
                    && (same(b, q) && same(c, r) || (7.0..20.0).contains(&a.position.y) && same(b, r) && same(c, q))
            };
            assert!(drawn.iter().any(is_it), "{a:?}");
        }
    }
}

#[test]
fn an_instance_takes_shadows_and_a_lamps_light_falls_off_across_a_copy() {
    let scene = format!(
        "(solids: [(shape: File(\"a.glb\"), copies: 3, spacing: (40, 0, 0)), (shape: Box(20, 1, 20), at: (40, 3, 0)), {FAR_ROW}],
          light: (shade: (0.4, 0.4, 0.4), lamps: [(at: (78, 2, 0), colour: (1, 0, 0), reach: 4)]))"
    );
    let drawn = triangles(&mut load(&scene, &files()), &DrawList::default(), Plan::instanced());
    let colour = |at: Vec3, normal: Vec3| {
        let vertex = drawn.as_flattened().iter().find(|it| (it.position, it.normal) == (at, normal)).unwrap();
        Vec3::from_slice(&vertex.colour.map(f32::from))
    };
    let [sunny, shaded] = [1.0, 41.0].map(|x| colour(vec3(x, 1.0, 1.0), Vec3::Y));
    assert!(shaded.y > 50.0 && sunny.y > 1.8 * shaded.y, "{sunny} and {shaded}");
    let [near, far] = [79.0, 81.0].map(|x| colour(vec3(x, 1.0, 1.0), Vec3::Y)).map(|it| it.x / it.y);
    assert!(near > 1.05 * far, "{near} and {far}");
}

/// The same view from a command, of copies with their own vertices and of instances.
fn pictures(mut take: impl FnMut(&Folder, &[&str])) -> [RgbImage; 2] {
    let folder = Folder::new();
    files().into_iter().for_each(|(name, bytes)| _ = folder.write(name, bytes));
    let solids = "(shape: File(\"a.glb\"), scale: (-1, 2, 1), yaw: 30, at: (-6, 0, 0), copies: 2, spacing: (4, 0, 0)),
        (shape: File(\"c.glb\"), scale: (1, 3, 1), roll: 10, at: (2, 0, 0), copies: 2, spacing: (4, 0, 0), material: \"brick\")";
    // Only instances would take the sun's shadows.
    let light = "light: (sunlight: (0, 0, 0))";
    ["", FAR_ROW].map(|more| {
        folder.write("a.ron", format!("(solids: [{solids}, {more}], spawns: [(at: (0, 9, 0))], {light})"));
        take(&folder, &["a.png", "a.ron", "--size=160x90", "--eye=0,0,9"]);
        image::open(folder.path("a.png")).unwrap().into_rgb8()
    })
}

fn assert_alike([one, other]: &[RgbImage; 2], most: f32) {
    let pairs = one.iter().zip(other.iter());
    let mean = pairs.map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / one.len() as f32;
    assert!(mean < most, "channels differ by {mean}");
}

fn shot(folder: &Folder, arguments: &[&str]) {
    folder.run(&[&["shot", "--out"], arguments].concat(), "").results();
}

#[test]
fn a_shot_shows_instances_much_as_it_shows_other_copies() {
    assert_alike(&pictures(shot), 1.0);
}

#[test]
#[ignore = "needs Xvfb and Mesa"]
fn the_window_shows_instances_as_a_shot_does() {
    let display = Xvfb::start(160, 90);
    let [_, window] = pictures(|folder, arguments| {
        let mut demo = display.command(binary("gardariki-demo"));
        assert!(demo.current_dir(folder.path("")).arg("--screenshot").args(arguments).status().unwrap().success());
    });
    let [_, shot] = pictures(shot);
    assert_alike(&[window, shot], 1.0);
}
