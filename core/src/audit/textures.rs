//! Images that a level's drawn surfaces name, and that its game files lack.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{Fault, Finding};
use crate::{
    collision::SurfaceFlags,
    formats::{
        image,
        shader::{Library, Map},
    },
    level::Geometry,
    math::Bounds,
    scene::Stage,
};

pub(super) fn check(stage: &Stage, found: &mut Vec<Finding>) {
    let mut uses: BTreeMap<&str, (Vec3, usize)> = BTreeMap::new();
    match stage.level().geometry() {
        Geometry::Map(map) => {
            for face in map.faces.iter().filter(|face| !face.vertices.is_empty()) {
                let shader = &map.shaders[face.shader];
                if !SurfaceFlags(shader.surface_flags).has(SurfaceFlags::HIDDEN) {
                    let corners = map.vertices[face.vertices.clone()].iter().map(|vertex| vertex.position);
                    uses.entry(&shader.name).or_insert_with(|| (Bounds::of(corners).centre(), 0)).1 += 1;
                }
            }
        }
        // A material with no slash in its name is generated.
        Geometry::Solids(_) => {
            for solid in stage.scene().solids.iter().filter(|solid| solid.material.contains('/')) {
                uses.entry(&solid.material).or_insert((solid.at, 0)).1 += 1;
            }
        }
    }
    // What is untidy in scripts belongs to the game, not to this level.
    let (mut library, mut ignored) = (Library::default(), Vec::new());
    library.add_files(stage.files(), &mut ignored);
    for (material, (at, faces)) in uses {
        let mut images = match library.script(material, &mut ignored) {
            Some(script)
                if !script.stages.is_empty() || script.sky.is_some() || script.fog.is_some() || script.no_draw =>
            {
                let named = |map| if let Map::Images { names, .. } = map { names } else { Vec::new() };
                script.stages.into_iter().flat_map(|stage| named(stage.map)).collect()
            }
            _ => vec![material.to_owned()],
        };
        images.sort_unstable();
        images.dedup();
        for name in images.iter().filter(|name| !name.is_empty() && image::find(stage.files(), name).is_none()) {
            let owner = if name == material { String::new() } else { format!(" of {material}") };
            let faces = if faces == 1 { "one surface".to_owned() } else { format!("{faces} surfaces") };
            found.push(Finding::new(Fault::MissingTexture, at, format!("no image {name}, for {faces}{owner}")));
        }
    }
}
