//! Images that a level's drawn surfaces name, but that its game files lack, and unknown materials.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{Fault, Finding};
use crate::{
    collision::SurfaceFlags,
    formats::{
        image,
        shader::{Library, Script},
        text::unknown,
    },
    level::{BUILT_IN_MATERIALS, Geometry, LevelSource},
    math::Bounds,
    scene::Stage,
};

pub(super) fn check(stage: &Stage, found: &mut Vec<Finding>) {
    let mut uses: BTreeMap<&str, (Vec3, usize)> = BTreeMap::new();
    match (stage.level().geometry(), stage.level().source()) {
        (Geometry::Map(map), source) => {
            // Loading an editor's map has already reported its missing textures, in one warning.
            let is_told = |name: &str| matches!(source, LevelSource::Editor(map) if map.textures.iter().any(|it| it.path == name && !it.found));
            for face in map.faces.iter().filter(|face| !face.vertices.is_empty()) {
                let shader = &map.shaders[face.shader];
                if !SurfaceFlags(shader.surface_flags).has(SurfaceFlags::HIDDEN) {
                    let corners = map.vertices[face.vertices.clone()].iter().map(|vertex| vertex.position);
                    uses.entry(&shader.name).or_insert_with(|| (Bounds::of(corners).centre(), 0)).1 += 1;
                }
            }
            uses.retain(|name, _| !is_told(name));
        }
        (_, LevelSource::Solids(blueprint)) => {
            for solid in blueprint.groups().flatten().filter(|solid| !solid.material.is_empty()) {
                uses.entry(&solid.material).or_insert((solid.at, 0)).1 += 1;
            }
            // A material with no slash in its name is generated.
            let paints = BUILT_IN_MATERIALS;
            for (name, (at, _)) in uses.extract_if(.., |name, _| !name.contains(['/', '\\'])) {
                let is_known = paints.iter().any(|paint| paint.eq_ignore_ascii_case(name));
                let finding = || Finding::new(Fault::UnknownMaterial, at, unknown("material", name, &paints));
                found.extend((!is_known).then(|| finding().of(format!("material: \"{name}\""))));
            }
        }
        _ => {}
    }
    // What is untidy in scripts belongs to the game, not to this level.
    let (mut library, mut ignored) = (Library::default(), Vec::new());
    library.add_files(stage.files(), &mut ignored);
    let mut missing: BTreeMap<String, (&str, Vec3, usize)> = BTreeMap::new();
    for (material, (at, faces)) in uses {
        let script = library.script(material, &mut ignored).filter(Script::is_complete);
        let mut images = script.map_or_else(|| vec![material.to_owned()], |script| script.images().cloned().collect());
        images.sort_unstable();
        images.dedup();
        for name in images.into_iter().filter(|name| !name.is_empty() && image::find(stage.files(), name).is_none()) {
            missing.entry(name).or_insert((material, at, 0)).2 += faces;
        }
    }
    for (name, (material, at, faces)) in missing {
        let owner = if name == material { String::new() } else { format!(" of {material}") };
        let faces = if faces == 1 { "one surface".to_owned() } else { format!("{faces} surfaces") };
        found.push(Finding::new(Fault::MissingTexture, at, format!("no image {name}, for {faces}{owner}")));
    }
}
