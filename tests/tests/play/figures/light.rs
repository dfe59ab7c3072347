//! Baked light, read back from the lightmaps and from meshes.

use std::sync::Arc;

use gardariki_core::{
    cameras::{CameraPose, Lens},
    glam::{Vec3, Vec3Swizzles, vec3},
    math::{Gaze, Pose},
    view::{DrawList, Mesh, MeshDraw, Plan, Visuals},
};

use super::walker::stage;

/// A floor, and a wall 4 m high whose faces are at Z = 0 and Z = 1. The sun is at 45 degrees on its +Z side.
fn yard(light: &str) -> Visuals {
    let solids = "(shape: Box(24, 1, 24), at: (0, -1, 0)), (shape: Box(16, 4, 1), at: (0, 0, 0.5))";
    Visuals::load(&stage(&format!("(light: (sun: (yaw: 180, pitch: 45), {light}), solids: [{solids}])")), &|_, _| ())
}

/// The red of the lightmap at a place on the floor.
fn on_floor(visuals: &Visuals, x: f32, z: f32) -> u8 {
    let corner = |at: Vec3| visuals.vertices().iter().find(|it| it.normal == Vec3::Y && it.position == at).unwrap();
    let [first, last] = [-12.0, 12.0].map(|end| corner(vec3(end, 0.0, end)).lightmap_uv);
    let uv = first + (last - first) * (vec3(x, 0.0, z).xz() + 12.0) / 24.0;
    let page = &visuals.textures().iter().find(|texture| texture.clamp).unwrap().mips[0];
    page.pixels[(uv.y * page.height as f32) as usize * page.width + (uv.x * page.width as f32) as usize][0]
}

#[test]
fn a_wall_casts_a_soft_shadow_and_darkens_its_own_foot() {
    let visuals = yard("");
    let [open, beyond, edge, shade, foot] = [8.0, -4.5, -4.0, -3.5, -0.15].map(|z| on_floor(&visuals, 0.0, z));
    assert!(open > 240 && beyond > 240 && shade < 170, "{open}, {beyond}, {shade}");
    assert!(shade + 10 < edge && edge < beyond - 10, "the edge is hard: {shade}, {edge}, {beyond}");
    assert!(foot + 10 < shade, "{foot} at the foot and {shade} further out");
}

#[test]
fn a_lamp_lights_only_its_own_side_of_a_wall() {
    let visuals = yard("sunlight: (0, 0, 0), shade: (0.1, 0.1, 0.1), lamps: [(at: (0, 1.5, 2))]");
    let [under, behind, far] = [2.0, -0.3, 11.0].map(|z| on_floor(&visuals, 0.0, z));
    assert!(under > 200 && behind < 30 && far < 30, "{under}, {behind}, {far}");
}

#[test]
fn a_pool_keeps_its_surface_though_its_rim_and_middle_are_covered() {
    let text = r#"(solids: [
        (shape: Box(10, 1, 10), layers: ["water"]), (shape: Box(2, 2, 2)),
        (shape: Box(12, 2, 2), at: (0, 0, -5), copies: 2, spacing: (0, 0, 10)),
    ])"#;
    let visuals = Visuals::load(&stage(text), &|_, _| ());
    let of_water = |normal| visuals.vertices().iter().filter(|it| it.position.y == 1.0 && it.normal == normal).count();
    assert_eq!((of_water(Vec3::Y), of_water(Vec3::Z), of_water(Vec3::X)), (4, 0, 2));
}

#[test]
fn a_moving_thing_darkens_in_shadow() {
    let mut visuals = yard("");
    let mut top = |z: f32| {
        let (mut list, mut plan, at) = (DrawList::default(), Plan::default(), vec3(0.0, 0.8, z));
        let mesh = Arc::new(Mesh::cuboid(Vec3::splat(0.2)));
        list.meshes.push(MeshDraw::new(mesh, Pose::at(at), [255; 4]));
        let camera = CameraPose::new(at + Vec3::NEG_X * 3.0, Gaze::along(Vec3::X), Lens::default());
        visuals.plan(&camera, &list, 0.0, &mut plan);
        plan.vertices.iter().find(|it| it.normal == Vec3::Y && it.position.distance(at) < 1.0).unwrap().colour[0]
    };
    let (sunlit, shaded) = (top(6.0), top(-1.2));
    assert!(sunlit > 230 && (100..190).contains(&shaded), "{sunlit} and {shaded}");
}
