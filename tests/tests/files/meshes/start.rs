//! Where characters start in a level that names no place.

use gardariki_core::glam::Vec3;
use serde_json::json;

use super::{fixture::*, probe::*};

/// Of boxes, each a centre and half a size. A negative X turns one inside out, as a room is.
fn start_among(boxes: &[([f32; 3], [f32; 3])]) -> Vec3 {
    let mut file = Gltf::new();
    for &(centre, half) in boxes {
        let (positions, mut indices) = cube();
        indices.chunks_mut(3).filter(|_| half[0] < 0.0).for_each(<[u32]>::reverse);
        let mesh = file.mesh(&(positions, indices), None);
        file.node(json!({"mesh": mesh, "translation": centre, "scale": half.map(f32::abs)}));
    }
    level(file.glb()).spawns()[0].at
}

#[test]
fn indoors_it_is_under_the_roof_however_the_room_is_wound_or_built() {
    let room = ([0.0, 2.0, 0.0], [-8.0, 2.0, 8.0]);
    let slabs =
        [([0.0, -0.5, 0.0], [8.0, 0.5, 8.0]), ([0.0, 4.5, 0.0], [11.0, 0.5, 11.0]), ([0.0, 7.0, 0.0], [0.5, 2.0, 0.5])];
    for boxes in [&[room][..], &[(room.0, [8.0, 2.0, 8.0])], &[room, ([0.0, 2.0, 0.0], [9.0, 3.0, 9.0])], &slabs] {
        let at = start_among(boxes);
        assert!(at.y.abs() < 0.02 && at.abs().max_element() < 7.5, "{at} in {boxes:?}");
    }
}

#[test]
fn outdoors_it_is_on_the_ground_and_in_no_building_or_thick_slab() {
    let at = start_among(&[([0.0, -5.0, 0.0], [30.0, 5.0, 30.0]), ([0.0, 3.0, 0.0], [15.0, 3.5, 15.0])]);
    assert!(at.y.abs() < 0.02 && at.abs().max_element() > 15.4, "{at}");
}

#[test]
fn it_is_in_the_largest_region_and_not_on_the_largest_face() {
    // A sealed cell with one wide floor, and a larger yard of small tiles.
    let scene = "(solids: [
        (shape: Box(12, 1, 12), at: (0, -1, 0)), (shape: Box(12, 1, 12), at: (0, 3, 0)),
        (shape: Box(12, 3, 1), at: (0, 0, -6), copies: 2, spacing: (0, 0, 12)),
        (shape: Box(1, 3, 12), at: (-6, 0, 0), copies: 2, spacing: (12, 0, 0)),
        (shape: Box(2, 1, 20), at: (20, -1, 0), copies: 12, spacing: (2, 0, 0)),
    ])";
    assert!(stage(scene, &[]).unwrap().spawns()[0].at.x > 19.0);
}

#[test]
fn in_a_level_that_is_cut_from_a_block_it_is_not_on_the_block() {
    let sides = [([-14.0, 4.0, 0.0], [6.0, 4.0, 20.0]), ([14.0, 4.0, 0.0], [6.0, 4.0, 20.0])];
    let ends = [([0.0, 4.0, -17.0], [8.0, 4.0, 3.0]), ([0.0, 4.0, 17.0], [8.0, 4.0, 3.0])];
    let others = [([0.0, -0.5, 0.0], [8.0, 0.5, 14.0]), ([14.0, 11.0, 0.0], [1.0, 3.0, 1.0])];
    let at = start_among(&[sides, ends, others].concat());
    assert!(at.y.abs() < 0.02 && at.x.abs() < 8.0, "{at}");
}

#[test]
fn a_small_floor_is_found_among_far_scraps() {
    let at = start_among(&[([700.0, 0.0, 300.0], [2.0, 0.1, 2.0]), ([-900.0, 5.0, -900.0], [0.01, 1.0, 0.01])]);
    assert!(at.distance(Vec3::new(700.0, 0.1, 300.0)) < 3.0, "{at}");
}
