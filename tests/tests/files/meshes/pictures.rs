//! What renderers are given for meshes.

use gardariki_core::{
    cameras::{CameraPose, Lens},
    glam::{Vec3, vec2, vec3},
    math::Gaze,
    view::{AlphaTest, Cull, DrawList, Plan, Visuals},
};
use image::{
    ExtendedColorType, ImageEncoder,
    codecs::{jpeg::JpegEncoder, webp::WebPEncoder},
};
use serde_json::json;

use super::{fixture::*, probe::*};

fn visuals(file: &Gltf) -> Visuals {
    Visuals::load(&stage("(solids: [(shape: File(\"a.glb\"))])", &[("a.glb", file.glb())]).unwrap(), &|_, _| ())
}

fn plan(visuals: &mut Visuals, eye: Vec3, pitch: f32) -> Plan {
    let (camera, mut plan) = (CameraPose::new(eye, Gaze { yaw: 0.0, pitch }, Lens::default()), Plan::default());
    visuals.plan(&camera, &DrawList::default(), 0.0, &mut plan);
    plan.batches.retain(|batch| !batch.sky);
    plan
}

/// A square with an image, texture coordinates and red corners.
pub fn textured(image: &[u8]) -> Gltf {
    let mut file = Gltf::of(&square(2.0));
    let uvs = file.accessor(&floats(&[0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0]), FLOAT, "VEC2", 4);
    let colours = file.accessor(&[255, 0, 0, 255].repeat(4), 5121, "VEC4", 4);
    file.json["accessors"][colours]["normalized"] = true.into();
    file.primitive()["attributes"] = json!({"POSITION": 0, "TEXCOORD_0": uvs, "COLOR_0": colours});
    file.primitive()["material"] = 0.into();
    let view = file.view(image);
    file.add("images", json!({"bufferView": view}));
    file.add("textures", json!({"source": 0}));
    let texture = json!({"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 3], "offset": [1, 0]}}});
    let unlit = json!({"KHR_materials_unlit": {}});
    file.add(
        "materials",
        json!({"pbrMetallicRoughness": {"baseColorTexture": texture}, "alphaMode": "MASK", "extensions": unlit}),
    );
    file
}

#[test]
fn a_material_brings_its_image_colours_mapping_and_cut_out() {
    let pixels = [0, 200, 0, 255, 0, 200, 0, 0];
    let (mut webp, mut jpeg) = (Vec::new(), Vec::new());
    WebPEncoder::new_lossless(&mut webp).write_image(&pixels, 2, 1, ExtendedColorType::Rgba8).unwrap();
    JpegEncoder::new(&mut jpeg).write_image(&pixels[..3], 1, 1, ExtendedColorType::Rgb8).unwrap();
    let as_webp =
        |file: &mut Gltf| file.json["textures"][0] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
    let cut = Some(AlphaTest::AtLeastHalf);
    for (file, test) in [
        (textured(&png(2, &pixels, ExtendedColorType::Rgba8)), cut),
        (textured(&webp).with(as_webp), cut),
        (textured(&jpeg), None),
    ] {
        let mut visuals = visuals(&file);
        let plan = plan(&mut visuals, Vec3::Y * 3.0, -89.0);
        let [batch] = &plan.batches[..] else { panic!() };
        let layer = plan.layers[batch.layers.start];
        assert_eq!((batch.cull, layer.alpha_test, visuals.take_warnings()), (Cull::Back, test, Vec::new()));
        assert!(visuals.textures()[layer.texture].mips[0].pixels[0][1].abs_diff(200) < 5);
        let far = visuals.vertices().iter().find(|vertex| vertex.position == vec3(1.0, 0.0, 1.0)).unwrap();
        assert_eq!((far.uv, far.colour, far.normal), (vec2(3.0, 3.0), [255, 0, 0, 255], Vec3::Y));
    }
    assert!(visuals(&textured(b"junk")).take_warnings()[0].starts_with("a.glb: image 0: "));
}

#[test]
fn each_wall_of_a_closed_room_has_a_shade_of_its_own() {
    let (positions, mut indices) = cube();
    indices.reverse();
    let visuals =
        visuals(&Gltf::of(&(positions, indices)).with(|file| file.json["nodes"][0]["scale"] = json!([9, 9, 9])));
    let shade = |normal: Vec3| {
        let vertex = visuals.vertices().iter().find(|vertex| vertex.normal == normal).unwrap();
        vertex.colour[..3].iter().map(|&channel| i32::from(channel)).sum::<i32>()
    };
    let sides = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z];
    for (one, other) in
        sides.into_iter().flat_map(|one| sides.map(|other| (one, other))).filter(|(a, b)| a.dot(*b) == 0.0)
    {
        assert!(
            shade(one) > 200 && (shade(one) - shade(other)).abs() > 15,
            "{one} has {}, and {other} {}",
            shade(one),
            shade(other)
        );
    }
}

#[test]
fn of_large_terrain_only_what_is_ahead_is_planned_and_its_distance_coarsely_without_cracks() {
    let stage = stage("(solids: [(shape: Hills(size: (320, 20, 320), cells: 320))])", &[]).unwrap();
    let mut visuals = Visuals::load(&stage, &|_, _| ());
    assert!(visuals.vertices().iter().step_by(997).filter(|it| it.position.abs().max_element() < 159.0).all(
        |vertex| {
            (height(stage.level(), vertex.position.x, vertex.position.z).unwrap() - vertex.position.y).abs() < 0.02
        }
    ));
    let mut drawn = |rows: usize, eye: Vec3, pitch: f32| {
        visuals.set_rows(rows);
        let plan = plan(&mut visuals, eye, pitch);
        let indices = plan.batches.iter().flat_map(|batch| plan.indices[batch.indices.clone()].as_chunks::<3>().0);
        let corners = indices.map(|triangle| triangle.map(|index| visuals.vertices()[index as usize].position));
        corners.fold((0, 0.0), |(count, area), [a, b, c]| (count + 1, area + f64::from((b - a).cross(c - a).y) / 2.0))
    };
    let (whole, _) = drawn(1 << 20, Vec3::Y * 400.0, -89.0);
    let (far, area) = drawn(100, Vec3::Y * 400.0, -89.0);
    let (ahead, _) = drawn(1 << 20, Vec3::Y * 20.0, 0.0);
    assert!(whole == 204_800 && far < whole / 10 && ahead < whole * 2 / 3, "{whole}, {far}, {ahead}");
    assert!((area - 320.0 * 320.0).abs() < 0.5, "{area}");
}
