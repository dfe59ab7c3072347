//! Every map of OpenArena, made ready to draw.

use std::{collections::BTreeSet, sync::Arc};

use gardariki_core::{
    cameras::{CameraPose, Lens},
    formats::GameFiles,
    glam::Vec3,
    level::Level,
    math::Gaze,
    scene::Stage,
    view::{DrawList, Plan, Visuals},
};
use gardariki_tests::openarena;

#[test]
#[ignore = "needs OpenArena's data"]
fn every_map_draws_and_lacks_only_the_images_that_the_data_lacks() {
    let files = GameFiles::open(openarena()).unwrap();
    let (mut warnings, mut plan) = (BTreeSet::new(), Plan::default());
    for map in files.maps() {
        let level = Arc::new(Level::from_map(files.read_map(&map).unwrap()).unwrap());
        let mut visuals = Visuals::load(&Stage::from_level(&map, level.clone(), files.clone()).unwrap(), &|_, _| ());
        warnings.extend(visuals.take_warnings());
        for spawn in level.spawns() {
            let camera = CameraPose::new(spawn.at + Vec3::Y, Gaze { yaw: spawn.yaw, pitch: -30.0 }, Lens::default());
            visuals.plan(&camera, &DrawList::default(), 1.5, &mut plan);
            assert!(plan.batches.iter().any(|batch| !batch.sky), "{map}: nothing to see from {}", spawn.at);
            for batch in &plan.batches {
                let vertices = if batch.moving { &plan.vertices } else { visuals.vertices() };
                assert!(
                    plan.indices[batch.indices.clone()]
                        .iter()
                        .all(|&index| vertices[index as usize].position.is_finite())
                );
            }
        }
    }
    assert_eq!(files.maps().len(), 72);
    let absent = [
        "dsi/cretebase",
        "evil8_lights/e8tinylight.blend.tga",
        "radiant/notex",
        "spirit3ctfduel1_ctf/c_bluelines",
        "spirit3ctfduel1_ctf/c_redlines",
        "trak2/trak2_wall4a",
    ];
    assert_eq!(Vec::from_iter(warnings), absent.map(|name| format!("no image textures/{name}")));
}
