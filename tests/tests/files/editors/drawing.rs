//! Textures, hidden faces and light.

use gardariki_core::{
    cameras::{CameraPose, Lens},
    glam::{Vec2, Vec3},
    math::{Gaze, from_map},
    scene::Stage,
    view::{DrawList, Plan, UvSource, Visuals},
};

use super::fixture::*;

fn unlit(stage: &Stage) -> Visuals {
    Visuals::unlit(stage, &|_, _| ()).unwrap()
}

/// Six walls round 256 by 256 by 128.
fn room() -> String {
    let wall = |axis: usize, from: i32| {
        let (mut min, mut max) = ([-144, -144, -16], [144, 144, 144]);
        (min[axis], max[axis]) = (from, from + 16);
        brush(min, max, "a")
    };
    [wall(0, -144), wall(0, 128), wall(1, -144), wall(1, 128), wall(2, -16), wall(2, 128)].concat()
}

/// Whether a face is drawn that has a corner at this distance along its own normal.
fn draws(visuals: &Visuals, normal: [f32; 3], distance: f32) -> bool {
    let normal = from_map(normal).normalize();
    visuals.vertices().iter().any(|it| it.normal == normal && (it.position.dot(normal) * 32.0 - distance).abs() < 0.1)
}

#[test]
fn what_is_buried_or_faces_the_void_is_not_drawn() {
    let world = room() + &brush([32, 32, 0], [64, 64, 40], "a") + &brush([40, 40, 8], [56, 56, 24], "a");
    let sealed = unlit(&open(&(entity("worldspawn", "", &world) + START)));
    let faces = [([0.0, 0.0, 1.0], 0.0), ([0.0, 0.0, 1.0], 40.0), ([-1.0, 0.0, 0.0], -128.0)];
    assert!(faces.iter().all(|&(normal, distance)| draws(&sealed, normal, distance)));
    let hidden = [([0.0, 0.0, -1.0], 0.0), ([0.0, 0.0, 1.0], 24.0), ([0.0, 0.0, 1.0], 144.0), ([1.0, 0.0, 0.0], 144.0)];
    assert!(hidden.iter().all(|&(normal, distance)| !draws(&sealed, normal, distance)));

    let leaking = world.replacen("( 0 144 0 ) ( 1 144 0 ) ( 0 144 1 )", "( 0 120 0 ) ( 1 120 0 ) ( 0 120 1 )", 1);
    assert!(draws(&unlit(&open(&(entity("worldspawn", "", &leaking) + START))), [0.0, 0.0, 1.0], 144.0));
}

#[test]
fn each_format_lays_a_texture_where_its_editor_does() {
    let picture = tga(32, 16, 99);
    let across = |look: &str| {
        let top = format!("{} {look}\n}}\n", planes([0; 3], [64, 32, 8])[5]);
        let sides: String =
            planes([0; 3], [64, 32, 8])[..5].iter().map(|plane| format!("{plane} skip {STANDARD}\n")).collect();
        let visuals =
            unlit(&open_with(&entity("worldspawn", "", &format!("{{\n{sides}{top}")), &[("textures/a.tga", &picture)]));
        let uv = |at: [f32; 3]| visuals.vertices().iter().find(|it| it.position == from_map(at)).unwrap().uv;
        (uv([0.0, 0.0, 8.0]).rem_euclid(Vec2::ONE), uv([64.0, 32.0, 8.0]) - uv([0.0, 0.0, 8.0]))
    };
    let cases = [
        ("a 8 4 0 1 1", [0.25, 0.25], [2.0, -2.0]),
        ("a 8 4 90 0.5 2", [0.25, 0.25], [2.0, 2.0]),
        ("a [ 0 1 0 16 ] [ 1 0 0 4 ] 33 2 -1", [0.5, 0.25], [0.5, -4.0]),
    ];
    for (look, start, change) in cases {
        let found = across(look);
        assert!(
            found.0.abs_diff_eq(start.into(), 1e-4) && found.1.abs_diff_eq(change.into(), 1e-4),
            "{look}: {found:?}"
        );
    }
}

/// One texture of 16 by 8, all of colour 5.
fn wad(magic: &[u8; 4], name: &str, palette: &[u8]) -> Vec<u8> {
    let ints = |numbers: &[usize]| numbers.iter().flat_map(|&number| (number as u32).to_le_bytes()).collect::<Vec<_>>();
    let name: Vec<u8> = name.bytes().chain([0; 16]).take(16).collect();
    let lump = [name.clone(), ints(&[16, 8, 40, 168, 200, 208]), vec![5; 170], vec![0, 1], palette.to_vec()].concat();
    let kind = if magic == b"WAD2" { b'D' } else { b'C' };
    let entry = [ints(&[12, lump.len(), lump.len(), kind.into()]), name].concat();
    [magic.to_vec(), ints(&[1, 12 + lump.len()]), lump, entry].concat()
}

#[test]
fn textures_come_from_wads_and_those_that_are_missing_get_one_warning() {
    let palette: Vec<u8> = (0..768).map(|byte| byte as u8).collect();
    let brushes = [("BRICK", 0), ("lost", 64), ("gone", 128), ("clip", 192)]
        .map(|(name, x)| brush([x, 0, 0], [x + 32, 32, 32], name));
    let map = entity("worldspawn", r"wad|C:\mine\own.wad;../other.wad", &brushes.concat()) + START;
    let (quake, half_life) = (wad(b"WAD2", "brick", &[]), wad(b"WAD3", "Brick", &palette));
    for beside in [&[("gfx/own.wad", &quake[..]), ("gfx/palette.lmp", &palette)][..], &[("own.wad", &half_life)]] {
        let stage = open_with(&map, beside);
        let warning = "2 textures are missing, and are drawn as checks: gone, lost; not found: other.wad";
        assert_eq!(stage.warnings().collect::<Vec<_>>(), [warning]);
        let mut visuals = unlit(&stage);
        assert!(
            visuals.textures().iter().any(|it| it.mips[0].width == 16 && it.mips[0].pixels == [[15, 16, 17, 255]; 128])
        );
        assert_eq!(visuals.take_warnings(), [""; 0]);
    }
}

/// The lightmap's red at a point of the floor.
fn light_on_floor(visuals: &mut Visuals, [x, y]: [f32; 2]) -> u8 {
    let (point, mut plan) = (from_map([x, y, 0.0]), Plan::default());
    let camera = CameraPose::new(point + Vec3::Y, Gaze { yaw: 0.0, pitch: -90.0 }, Lens::default());
    visuals.plan(&camera, &DrawList::default(), 0.0, &mut plan);
    let found = plan.batches.iter().filter(|batch| !batch.moving).find_map(|batch| {
        let layer = plan.layers[batch.layers.clone()].iter().find(|layer| layer.uv_source == UvSource::Lightmap)?;
        let uv = plan.indices[batch.indices.clone()].chunks(3).find_map(|triangle| {
            let [a, b, c] = [0, 1, 2].map(|corner| visuals.vertices()[triangle[corner] as usize]);
            let area = |p: Vec3, q: Vec3| (p - point).cross(q - point).y;
            let weights =
                Vec3::new(area(b.position, c.position), area(c.position, a.position), area(a.position, b.position));
            let blend = a.lightmap_uv * weights.x + b.lightmap_uv * weights.y + c.lightmap_uv * weights.z;
            (a.normal == Vec3::Y && a.position.y == 0.0 && weights.min_element() >= 0.0)
                .then(|| blend / weights.element_sum())
        })?;
        let page = &visuals.textures()[layer.texture].mips[0];
        Some(page.pixels[(uv.y * page.height as f32) as usize * page.width + (uv.x * page.width as f32) as usize][0])
    });
    found.unwrap()
}

#[test]
fn a_light_fades_with_distance_and_casts_shadows() {
    let map = entity("worldspawn", "", &(room() + &brush([32, -32, 0], [48, 32, 96], "a"))) + START;
    let mut visuals = Visuals::load(&open(&(map + &entity("light", "origin|0 0 48|light|220", ""))), &|_, _| ());
    let [under, far, shaded] = [[0.0, 1.0], [-100.0, 1.0], [100.0, 1.0]].map(|at| light_on_floor(&mut visuals, at));
    assert!(under > 240 && (130..220).contains(&far) && shaded < 70, "{under} {far} {shaded}");
}
