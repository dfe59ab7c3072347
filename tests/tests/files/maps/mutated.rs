//! Sound files of each kind, damaged at seeded random. With `FUZZ_SEEDS` set, they are also written to that folder.

use std::{fs, panic::catch_unwind, path::Path};

use gardariki_core::{glam::Vec3, math::Random};
use zip::CompressionMethod;

use super::{
    builder::{ENTITIES, FOGS, LIGHTMAPS},
    exercise::{self, DIVIDER},
    fixture::*,
    images,
    models::{doll, md3},
};

const NUMBERS: [i32; 10] = [0, 1, 2, -1, -2, 255, 1 << 16, i32::MAX, i32::MIN, 0x7f7f_ffff];
const WORDS: [&str; 10] = ["0", "-1", "1e38", "-1e9", "1e-30", "99999", "{", "}", "\"", "\n"];

fn damage(bytes: &mut Vec<u8>, random: &mut Random) {
    let at = random.below(bytes.len().saturating_sub(4));
    let digits = bytes[at..].iter().position(u8::is_ascii_digit).map(|next| at + next..at + next + 1);
    match random.below(16) {
        _ if bytes.len() < 4 => {}
        0 => bytes.truncate(at),
        1..5 => bytes[at] = random.bits() as u8,
        5..11 => set(bytes, at & !3, NUMBERS[random.below(NUMBERS.len())]),
        _ => drop(bytes.splice(digits.unwrap_or(at..at), WORDS[random.below(WORDS.len())].bytes())),
    }
}

/// Each sample must be taken, and of the damaged ones some must be taken and some refused.
fn survives(name: &str, take: fn(&[u8]) -> bool, samples: &[Vec<u8>], rounds: usize) {
    for (number, sample) in samples.iter().enumerate() {
        assert!(take(sample), "sample {number} is refused");
        if let Some(folder) = std::env::var_os("FUZZ_SEEDS").map(|folder| Path::new(&folder).join(name)) {
            fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(number.to_string()), sample)).unwrap();
        }
    }
    let (mut random, mut outcomes) = (Random::new(11), [0, 0]);
    for round in 0..rounds {
        let mut bytes = samples[round % samples.len()].clone();
        (0..=random.below(3)).for_each(|_| damage(&mut bytes, &mut random));
        outcomes[usize::from(catch_unwind(|| take(&bytes)).unwrap_or_else(|_| panic!("in round {round}")))] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > rounds / 20), "refused and taken: {outcomes:?}");
}

/// A small map with a curve, fog and one brush model, and then its entities.
fn busy_map(entities: &str) -> Vec<u8> {
    let mut map = empty_room();
    [ENTITIES, LIGHTMAPS].into_iter().for_each(|lump| map.lump(lump).clear());
    map.patch(&hills(3), 3, 0);
    let water = map.shader("water", 0, 0x60);
    map.cuboid([-1.0, 0.0, -4.0], [1.0, 1.5, -3.0], water);
    map.lump(FOGS).extend([0; 64]);
    map.ints(FOGS, &[5, 5]);
    map.model();
    map.cuboid([-1.0, 0.0, -1.5], [1.0, 0.4, -0.2], 0);
    map.quad(wall().map(|corner| corner / 4.0 + Vec3::Y), 0);
    let start = "{ classname worldspawn gravity 800 gridsize \"64 64 128\" }\n\
        { classname info_player_start origin \"0 0 24\" angle 90 }\n";
    [&map.build(), DIVIDER, start.as_bytes(), entities.as_bytes()].concat()
}

#[test]
fn meshes() {
    use crate::meshes::{fixture::*, pictures::textured};
    let heights = png(3, &[0, 9, 0, 80, 0, 0, 0, 0, 255], image::ExtendedColorType::L8);
    let marked = Gltf::of(&cube()).with(|file| {
        file.node(serde_json::json!({"mesh": 0, "name": "a-trigger", "scale": [1, 2, -1], "translation": [3, 0, 0]}));
        file.node(serde_json::json!({"name": "spawn", "rotation": [0, 1, 0, 0], "extras": {"layer": "water"}}));
    });
    let packed = Gltf::of(&grid(4.0, 3, |x, _| x / 4.0)).with(|file| {
        file.pack(0, 12, "ATTRIBUTES");
        file.pack(1, 4, "TRIANGLES");
    });
    let obj = "mtllib b\no a-convcol\nv 0 0 0 1 0 0\nv 0 0 4\nv 2 0 4\nv 2 1 2\nv 4 0 2\nv 4 0 0\nvt 0 1\nvn 0 1 0\n\
        usemtl m\nf 1/1/1 2 3 4 5 6\ng b\nf -1 -2 -3\n----\nnewmtl m\nKd 1 0 1\nd 0.5\nmap_Kd -s 1 1 c.png";
    let split = [&marked.text("b"), DIVIDER, &marked.binary].concat();
    survives("mesh", exercise::mesh, &[textured(&heights).glb(), split, packed.glb(), obj.into(), heights], 100);
}

#[test]
fn figures() {
    use super::puppet::*;
    let mut morphing = body(MIXAMO, true);
    morphing.primitive()["targets"] = serde_json::json!([{"POSITION": 0}]);
    gait(&mut morphing, "Run", Vec3::Z * RUN, (0.6, 1.0), true);
    clip(&mut morphing, "Jump", (1.0, 2, "CUBICSPLINE"), &[(10, "weights", vec![0.5; 6]), (0, "scale", vec![1.0; 18])]);
    let clips = body(UNREAL, false).with(|file| clip(file, "Idle", (1.0, 2, "STEP"), &[(0, "rotation", vec![0.5; 8])]));
    let two = [&body(UNREAL, true).glb(), DIVIDER, &clips.glb()].concat();
    survives("figure", exercise::figure, &[morphing.glb(), two], 100);
}

#[test]
fn maps() {
    let entities = [
        "{ classname func_door model *1 angle -1 speed 100 wait 1 lip 8 team a dmg 2 spawnflags 5 health 0 }",
        "{ classname func_plat model *1 height 40 speed 50 } { classname func_bobbing model *1 speed 2 phase 1 }",
        "{ classname func_rotating model *1 speed 90 } { classname func_pendulum model *1 angles \"0 9 0\" speed 30 }",
        "{ classname func_train model *1 target a speed 99 } \
         { classname path_corner targetname a target b origin \"0 0 1\" wait 1 } \
         { classname path_corner targetname b target a origin \"0 -40 9\" speed 50 }",
        "{ classname trigger_push model *1 target a } { classname target_position targetname a origin \"0 9 99\" }",
        "{ classname trigger_teleport model *1 target a } { targetname a origin \"64 0 30\" angles \"1 2 3\" }",
        "{ classname trigger_multiple model *1 target a wait 1 } { classname target_delay targetname a target a delay 0.2 } \
         { classname target_push targetname a speed 300 angle 9 } { classname trigger_hurt model *1 dmg 60 }",
        "{ classname func_button model *1 target a lip 1 } { classname func_timer spawnflags 1 wait 0.3 target a } \
         { classname target_relay targetname a target b } { classname target_kill targetname b }",
    ];
    survives("map", exercise::map, &entities.map(busy_map), 2000);
}

#[test]
fn archives() {
    let files = [("maps/room.bsp", b"IBSP".repeat(20)), ("scripts/a.shader", b"a { }".to_vec()), ("é.tga", red_tga())];
    survives(
        "pk3",
        exercise::pk3,
        &[CompressionMethod::Stored, CompressionMethod::Deflated].map(|it| pk3(it, &files)),
        2000,
    );
}

#[test]
fn models() {
    let files = doll();
    let player = |mesh: Vec<u8>| [&mesh, DIVIDER, &files[4].1, DIVIDER, &files[3].1].concat();
    let meshes = [md3(2, Some("tag_torso"), &["L_Legs_1", "l_cape"]), md3(3, Some("tag_head"), &["l_belt"])];
    survives("md3", exercise::md3, &meshes.map(player), 2000);
}

#[test]
fn shaders() {
    let scripts = [
        "a {\ncull none\nsort 4\npolygonOffset\ndeformVertexes wave 100 sin 0 3 0 1\ndeformVertexes bulge 1 2 3\n\
         {\nanimMap 2 c c.jpg\nrgbGen wave noise 0 1 0 2\ntcMod turb 0 1 0 2\ntcMod stretch square 1 .5 0 1\n}\n\
         {\nmap $lightmap\nblendFunc GL_DST_COLOR GL_ZERO\ntcGen vector ( 1 0 0 ) ( 0 1 0 )\nalphaGen portal 256\n}\n}\n\
         b {\nskyParms c 512 -\n{ map c\ntcMod scroll 1 2\ntcMod scale 3 3 }\n}",
        "b {\ndeformVertexes autosprite2\ndeformVertexes move 1 2 3 triangle 0 1 0 1\ndeformVertexes autosprite\n\
         { clampMap c\nalphaFunc GE128\ntcGen environment\ntcMod rotate 30\ntcMod transform 1 0 0 1 2 2\n\
         alphaGen lightingSpecular\nrgbGen const ( 1 0 1 ) }\n}\n/* fog */ a {\nfogParms ( 1 1 1 ) 256\n}",
    ];
    survives("shader", exercise::shader, &scripts.map(Vec::from), 2000);
}

#[test]
fn pictures() {
    survives("image", exercise::image, &images::samples(), 2000);
}
