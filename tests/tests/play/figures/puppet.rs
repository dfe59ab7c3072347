//! A rigged figure of boxes, whose clips go at known speeds.

#![allow(dead_code, reason = "the fuzzer's seeds use a part")]

use std::f32::consts::{PI, TAU};

use gardariki_core::glam::{Mat4, Quat, Vec3, vec3};
use serde_json::json;

use super::gltf::{FLOAT, Gltf, cube, floats};

/// The hips, the spine, the head, and each leg's thigh, shin and foot, the left one first.
pub type Names = [&'static str; 9];
#[rustfmt::skip]
pub const MIXAMO: Names = [
    "mixamorig:Hips", "mixamorig:Spine", "mixamorig:Head", "mixamorig:LeftUpLeg", "mixamorig:LeftLeg",
    "mixamorig:LeftFoot", "mixamorig:RightUpLeg", "mixamorig:RightLeg", "mixamorig:RightFoot",
];
pub const UNREAL: Names = ["pelvis", "spine_01", "head", "thigh_l", "calf_l", "foot_l", "thigh_r", "calf_r", "foot_r"];
pub const BLENDER: Names = ["hips", "spine", "head", "thigh.L", "shin.L", "foot.L", "thigh.R", "shin.R", "foot.R"];
pub const NAMELESS: Names = ["a", "b", "c", "d", "e", "f", "g", "h", "i"];

pub const HIPS: usize = 0;
pub const SPINE: usize = 1;
pub const HEAD: usize = 2;
/// Metres a second.
pub const WALK: f32 = 1.2;
pub const RUN: f32 = 4.0;

const PARENTS: [usize; 9] = [0, 0, 1, 0, 3, 4, 0, 6, 7];
/// It is 1.8 m tall, and faces +Z.
#[rustfmt::skip]
const JOINTS: [Vec3; 9] = [
    vec3(0.0, 0.9, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 1.5, 0.0),
    vec3(0.1, 0.9, 0.0), vec3(0.1, 0.5, 0.0), vec3(0.1, 0.1, 0.0),
    vec3(-0.1, 0.9, 0.0), vec3(-0.1, 0.5, 0.0), vec3(-0.1, 0.1, 0.0),
];
/// The middle of each bone's box from its joint, and its half size.
fn box_of(bone: usize) -> (Vec3, Vec3) {
    match bone {
        HIPS => (Vec3::ZERO, Vec3::splat(0.1)),
        SPINE => (Vec3::Y * 0.25, vec3(0.2, 0.25, 0.1)),
        HEAD => (vec3(0.0, 0.15, 0.05), Vec3::splat(0.15)),
        5 | 8 => (vec3(0.0, -0.05, 0.05), vec3(0.05, 0.05, 0.11)),
        _ => (Vec3::Y * -0.2, vec3(0.05, 0.2, 0.05)),
    }
}

/// Its first nine nodes are its bones, and the tenth holds them. Without a skin, each bone has a mesh of its own.
pub fn body(names: Names, skinned: bool) -> Gltf {
    let (mut file, (corners, faces)) = (Gltf::new(), cube());
    let mut whole = (Vec::new(), Vec::new());
    for (bone, name) in names.iter().enumerate() {
        let children: Vec<_> = (1..9).filter(|&child| PARENTS[child] == bone).collect();
        let offset = JOINTS[bone] - if bone == HIPS { Vec3::ZERO } else { JOINTS[PARENTS[bone]] };
        file.add("nodes", json!({"name": name, "translation": offset, "children": children}));
        let ((middle, half), origin) = (box_of(bone), if skinned { JOINTS[bone] } else { Vec3::ZERO });
        let own: Vec<_> = corners.iter().map(|&corner| (origin + middle + half * Vec3::from(corner)).into()).collect();
        if skinned {
            whole.1.extend(faces.iter().map(|index| index + 8 * bone as u32));
            whole.0.extend(own);
        } else {
            file.json["nodes"][bone]["mesh"] = file.mesh(&(own, faces.clone()), Some("paint")).into();
        }
    }
    file.node(json!({"name": "Armature", "children": [HIPS]}));
    if skinned {
        let mesh = file.mesh(&whole, Some("paint"));
        let joints: Vec<u8> = (0..72).flat_map(|vertex| [vertex / 8, 0, 0, 0]).collect();
        file.primitive()["attributes"]["JOINTS_0"] = file.accessor(&joints, 5121, "VEC4", 72).into();
        file.primitive()["attributes"]["WEIGHTS_0"] = vectors(&mut file, &[1.0, 0.0, 0.0, 0.0].repeat(72), 4).into();
        let unbind = JOINTS.map(|joint| Mat4::from_translation(-joint).to_cols_array());
        let unbind = vectors(&mut file, unbind.as_flattened(), 16);
        file.add("skins", json!({"joints": Vec::from_iter(0..9), "inverseBindMatrices": unbind}));
        file.node(json!({"name": "Body", "mesh": mesh, "skin": 0}));
    }
    file
}

pub fn vectors(file: &mut Gltf, values: &[f32], width: usize) -> usize {
    let kind = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][width.min(5) - 1];
    file.accessor(&floats(values), FLOAT, kind, values.len() / width)
}

/// Adds a clip with keys at even times. Each track is a node, a path and its values.
pub fn clip(
    file: &mut Gltf,
    name: &str,
    (seconds, keys, kind): (f32, usize, &str),
    tracks: &[(usize, &str, Vec<f32>)],
) {
    let times: Vec<_> = (0..keys).map(|key| seconds * key as f32 / (keys - 1) as f32).collect();
    let (input, mut channels, mut samplers) = (vectors(file, &times, 1), Vec::new(), Vec::new());
    for (node, path, values) in tracks {
        let output = vectors(
            file,
            values,
            [("weights", 1), ("rotation", 4)].iter().find(|it| it.0 == *path).map_or(3, |it| it.1),
        );
        channels.push(json!({"sampler": samplers.len(), "target": {"node": node, "path": path}}));
        samplers.push(json!({"input": input, "output": output, "interpolation": kind}));
    }
    file.add("animations", json!({"name": name, "channels": channels, "samplers": samplers}));
}

/// Adds a clip from where the hips are, and the ankles from under them, at each part of it.
fn stepping(file: &mut Gltf, name: &str, seconds: f32, at: impl Fn(f32) -> (Vec3, [Vec3; 2])) {
    let mut tracks: Vec<_> = (2..9).map(|bone| (bone, "rotation", Vec::new())).collect();
    tracks[0] = (HIPS, "translation", Vec::new());
    for (hips, ankles) in (0..=48).map(|key| at(key as f32 / 48.0)) {
        tracks[0].2.extend(hips.to_array());
        for (leg, ankle) in ankles.into_iter().enumerate() {
            let way = ankle - Vec3::Y * hips.y;
            let (aim, bend) =
                (Quat::from_rotation_arc(Vec3::NEG_Y, way.normalize()), (way.length() / 0.8).min(1.0).acos());
            let (thigh, shin) = (aim * Quat::from_rotation_x(-bend), Quat::from_rotation_x(2.0 * bend));
            for (part, turn) in [thigh, shin, (thigh * shin).inverse()].into_iter().enumerate() {
                tracks[1 + 3 * leg + part].2.extend(turn.to_array());
            }
        }
    }
    clip(file, name, (seconds, 49, "LINEAR"), &tracks);
}

/// Adds a gait of so many pairs of steps, each of so many seconds. With `travels`, its hips go along too.
pub fn gait(file: &mut Gltf, name: &str, velocity: Vec3, (seconds, pairs): (f32, f32), travels: bool) {
    let down = (0.66 / (velocity.length() * seconds)).min(0.55);
    let ankle = |phase: f32| match phase.fract() {
        phase if phase < down => velocity * seconds * (down / 2.0 - phase),
        phase => {
            let part = (phase - down) / (1.0 - down);
            velocity * seconds * down * (part - 0.5) + Vec3::Y * 0.15 * (PI * part).sin()
        }
    };
    stepping(file, name, seconds * pairs, |part| {
        let hips = Vec3::Y * 0.8 + velocity * seconds * pairs * part * f32::from(travels);
        (hips, [0.3, 0.8].map(|start| ankle(start + part * pairs) + Vec3::Y * 0.1))
    });
}

pub fn idle(file: &mut Gltf) {
    stepping(file, "Idle", 2.0, |part| (Vec3::Y * (0.89 - 0.01 * (TAU * part).sin().abs()), [Vec3::Y * 0.1; 2]));
}

/// With `Idle`, `Walking`, `Running`, a whole `Jump`, a `Bow` of the spine, and a `Lunge` of 1 m in half a second.
pub fn puppet(names: Names, skinned: bool) -> Gltf {
    body(names, skinned).with(|file| {
        idle(file);
        gait(file, "Walking", Vec3::Z * WALK, (1.0, 1.0), false);
        gait(file, "Running", Vec3::Z * RUN, (0.6, 1.0), false);
        stepping(file, "Jump", 1.0, |part| {
            let rise = (1.0 - (4.0 * part - 2.0).powi(2)).max(0.0);
            (Vec3::Y * (0.75 + 0.6 * rise), [Vec3::Y * (0.1 + 0.8 * rise); 2])
        });
        let bowed = Quat::from_rotation_x(1.2).to_array().repeat(2);
        clip(file, "Bow", (1.0, 2, "LINEAR"), &[(SPINE, "rotation", bowed.clone()), (3, "rotation", bowed)]);
        stepping(file, "Lunge", 0.5, |part| (vec3(0.0, 0.8, part), [Vec3::Y * 0.2; 2]));
    })
}
