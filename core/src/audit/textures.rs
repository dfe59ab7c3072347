//! Images that a level's drawn surfaces name, and that its game files lack.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{Fault, Finding};
use crate::{
    collision::SurfaceFlags,
    formats::{
        image,
        shader::{Library, Script},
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
        let script = library.script(material, &mut ignored).filter(Script::is_complete);
        let mut images = script.map_or_else(|| vec![material.to_owned()], |script| script.images().cloned().collect());
        images.sort_unstable();
        images.dedup();
        for name in images.iter().filter(|name| !name.is_empty() && image::find(stage.files(), name).is_none()) {
            let owner = if name == material { String::new() } else { format!(" of {material}") };
            let faces = if faces == 1 { "one surface".to_owned() } else { format!("{faces} surfaces") };
            found.push(Finding::new(Fault::MissingTexture, at, format!("no image {name}, for {faces}{owner}")));
        }
    }
}
