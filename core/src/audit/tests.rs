//! Each kind of fault, planted in a map that is otherwise sound.

use glam::{Vec3, vec3};

use super::{Fault, check};
use crate::{
    formats::{GameFiles, bsp::builder::MapBuilder},
    level::Level,
    math::to_map,
    scene::Stage,
};

fn point(map: &mut MapBuilder, class: &str, at: Vec3, more: &[(&str, &str)]) {
    let origin = to_map(at).map(|part| part.to_string()).join(" ");
    map.entity(&[&[("classname", class), ("origin", &origin)], more].concat());
}

fn spawn(map: &mut MapBuilder, x: f32, y: f32, z: f32) {
    point(map, "info_player_deathmatch", vec3(x, y + 0.75, z), &[]);
}

/// Call it after the world's brushes.
fn volume(map: &mut MapBuilder, class: &str, [min, max]: [[f32; 3]; 2], more: &[(&str, &str)]) {
    let model = format!("*{}", map.model());
    map.cuboid(min, max, 0);
    map.entity(&[&[("classname", class), ("model", &model)], more].concat());
}

const CORNER: [[f32; 3]; 2] = [[-9.0, 0.0, -9.0], [-7.0, 0.5, -7.0]];

/// A walled yard 20 m square with a block 6 m high in it. With a `hole`, X from 6 to 10 has no floor.
fn yard(hole: bool) -> MapBuilder {
    let mut map = MapBuilder::new();
    map.cuboid([-10.0, -8.0, -10.0], [if hole { 6.0 } else { 10.0 }, 0.0, 10.0], 0);
    for side in [-11.0, 10.0] {
        map.cuboid([side, -8.0, -11.0], [side + 1.0, 12.0, 11.0], 0);
        map.cuboid([-11.0, -8.0, side], [11.0, 12.0, side + 1.0], 0);
    }
    map.cuboid([-2.0, 0.0, 4.0], [2.0, 6.0, 8.0], 0);
    map
}

fn with_spawns(hole: bool) -> MapBuilder {
    let mut map = yard(hole);
    spawn(&mut map, -4.0, 0.0, 0.0);
    spawn(&mut map, 4.0, 0.0, 0.0);
    map
}

fn findings(map: MapBuilder) -> Vec<(Fault, Vec3)> {
    let files = GameFiles::in_memory([("textures/stone.tga", Vec::new())]);
    let stage = Stage::from_level("yard", Level::from_map(map.build()).unwrap(), files).unwrap();
    check(&stage).findings.into_iter().map(|finding| (finding.fault, finding.at.unwrap())).collect()
}

#[track_caller]
fn finds_only(map: MapBuilder, fault: Fault, near: Vec3, metres: f32) {
    let found = findings(map);
    assert!(matches!(found[..], [(kind, at)] if kind == fault && at.distance(near) < metres), "{found:?}");
}

#[test]
fn a_sound_map_has_no_findings() {
    let mut map = with_spawns(false);
    map.quad([vec3(0.0, 0.0, 0.0), Vec3::Z, Vec3::ONE.with_y(0.0), Vec3::X], 0);
    point(&mut map, "item_health", vec3(5.0, 2.0, 5.0), &[]);
    assert_eq!(findings(map), []);
}

#[test]
fn a_map_needs_a_spawn() {
    finds_only(yard(false), Fault::NoSpawn, Vec3::ZERO, 15.0);
}

#[test]
fn a_spawn_in_a_block_is_found() {
    let mut map = with_spawns(false);
    spawn(&mut map, 0.0, 0.0, 6.0);
    finds_only(map, Fault::SpawnInSolid, vec3(0.0, 0.0, 6.0), 0.5);
}

#[test]
fn pads_and_teleporters_need_targets() {
    for class in ["trigger_push", "trigger_teleport"] {
        for keys in [&[][..], &[("target", "nothing")]] {
            let mut map = with_spawns(false);
            volume(&mut map, class, CORNER, keys);
            finds_only(map, Fault::NoTarget, vec3(-8.0, 0.25, -8.0), 0.1);
        }
    }
}

#[test]
fn a_pad_that_aims_downwards_is_found() {
    let mut map = with_spawns(false);
    volume(&mut map, "trigger_push", CORNER, &[("target", "there")]);
    point(&mut map, "target_position", vec3(0.0, 0.1, 0.0), &[("targetname", "there")]);
    finds_only(map, Fault::NoTarget, vec3(-8.0, 0.25, -8.0), 0.1);
}

#[test]
fn arriving_in_a_block_is_found() {
    for class in ["trigger_push", "trigger_teleport"] {
        let mut map = with_spawns(false);
        volume(&mut map, class, CORNER, &[("target", "there")]);
        point(&mut map, "target_position", vec3(0.0, 2.0, 6.0), &[("targetname", "There")]);
        finds_only(map, Fault::ArrivesInSolid, vec3(0.0, 2.0, 6.0), 1.0);
    }
}

#[test]
fn a_missing_texture_is_found() {
    let mut map = with_spawns(false);
    let marble = map.shader("textures/marble", 0, 1);
    map.quad([vec3(0.0, 0.0, 0.0), Vec3::Z, Vec3::ONE.with_y(0.0), Vec3::X], marble);
    finds_only(map, Fault::MissingTexture, vec3(0.5, 0.0, 0.5), 0.1);
}

#[test]
fn a_spawn_on_top_of_the_block_is_unreachable() {
    let mut map = with_spawns(false);
    spawn(&mut map, 0.0, 6.0, 6.0);
    finds_only(map, Fault::UnreachableSpawn, vec3(0.0, 6.0, 6.0), 0.5);
}

#[test]
fn an_item_on_the_block_is_unreachable_until_a_pad_leads_there() {
    let with_item = || {
        let mut map = with_spawns(false);
        point(&mut map, "weapon_railgun", vec3(0.0, 7.0, 6.0), &[]);
        map
    };
    finds_only(with_item(), Fault::UnreachableItem, vec3(0.0, 6.0, 6.0), 0.1);
    let mut map = with_item();
    volume(&mut map, "trigger_push", CORNER, &[("target", "top")]);
    point(&mut map, "target_position", vec3(-2.0, 9.0, 2.5), &[("targetname", "top")]);
    point(&mut map, "item_quad", vec3(-2.0, 9.5, 2.5), &[("spawnflags", "1")]);
    assert_eq!(findings(map), []);
}

#[test]
fn a_pit_is_found_unless_it_can_be_jumped_out_of() {
    let sunk = |depth: f32| {
        let mut map = with_spawns(true);
        map.cuboid([6.0, -8.0, -10.0], [10.0, -depth, 10.0], 0);
        map
    };
    finds_only(sunk(4.0), Fault::Pit, vec3(8.0, -4.0, 0.0), 11.0);
    assert_eq!(findings(sunk(1.2)), []);
}

#[test]
fn a_hole_is_a_leak_unless_a_hurt_volume_fills_it() {
    finds_only(with_spawns(true), Fault::Leak, vec3(6.0, 0.0, 0.0), 11.0);
    let mut map = with_spawns(true);
    volume(&mut map, "trigger_hurt", [[6.0, -8.0, -10.0], [10.0, -6.0, 10.0]], &[("dmg", "1000")]);
    assert_eq!(findings(map), []);
}
