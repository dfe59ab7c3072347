//! Sorts a map's entities: what belongs to the world, what is a model of its own, and what is left out.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::{Frame, Kind, bits::*, brush::Brush};
use crate::{
    formats::{
        MapEntity,
        editor_map::{Entity, Family, MapFile, Patch},
    },
    math::{Bounds, MAP_UNITS_PER_METRE, to_map},
};

/// Map units from a player's origin down to the feet. Scaling a map does not scale its players.
const FEET_BELOW: f32 = 24.0;
/// The deepest nesting of groups that is followed.
const DEEPEST_GROUP: usize = 64;

#[derive(Default)]
pub(super) struct Model<'a> {
    /// In the world. Its brushes are already relative to this point; its patches are not.
    pub origin: DVec3,
    pub brushes: Vec<Brush<'a>>,
    pub patches: Vec<&'a Patch>,
}

/// Each entity with its line, and the models. The world is the first of both.
pub(super) fn sort<'a>(
    file: &'a MapFile,
    frame: Frame,
    family: Family,
    kinds: &[Kind],
    skipped: &mut Vec<(usize, String)>,
) -> (Vec<(usize, MapEntity)>, Vec<Model<'a>>) {
    let world = file.entities.iter().find(|entity| entity.keys.class() == "worldspawn");
    let blank = MapEntity { pairs: vec![("classname".to_owned(), "worldspawn".to_owned())] };
    let mut entities = vec![world.map_or((1, blank), |world| (world.line, world.keys.clone()))];
    let mut models = vec![Model::default()];
    let groups: BTreeMap<_, _> =
        file.entities.iter().filter_map(|group| Some((group.keys.get("_tb_id")?, group))).collect();
    let default_layer_is_out = world.is_some_and(|world| is_omitted(&world.keys));

    for entity in &file.entities {
        let parent =
            |child: &&Entity| groups.get(child.keys.get("_tb_group").or(child.keys.get("_tb_layer"))?).copied();
        let outermost = std::iter::successors(Some(entity), parent).take(DEEPEST_GROUP).last().unwrap_or(entity);
        let is_layer = outermost.keys.get("_tb_type") == Some("_tb_layer");
        if if is_layer { is_omitted(&outermost.keys) } else { default_layer_is_out } {
            continue;
        }
        let mut build = |origin: DVec3| -> Vec<Brush<'a>> {
            let built = entity.brushes.iter().map(|brush| Brush::new(brush, (frame, origin), family, kinds));
            built.filter_map(|brush| brush.map_err(|fault| skipped.push(fault)).ok()).collect()
        };
        let (mut brushes, mut keys) = (build(DVec3::ZERO), entity.keys.clone());
        let pivot = brushes.iter().find(|brush| brush.contents & ORIGIN != 0).map(|brush| brush.bounds().centre());
        if let Some((added, removed)) = contents_in_world(keys.class()) {
            brushes.iter_mut().for_each(|brush| brush.contents = brush.contents & !removed | added);
            models[0].brushes.extend(brushes.into_iter().filter(|brush| brush.contents & ORIGIN == 0));
            models[0].patches.extend(&entity.patches);
            continue;
        }
        if brushes.is_empty() && entity.patches.is_empty() {
            place(&mut keys, frame);
            entities.push((entity.line, keys));
            continue;
        }
        // Before Quake III, it is a train's lowest corner that runs along its path.
        let all = brushes.iter().map(Brush::bounds).fold(Bounds::EMPTY, Bounds::union);
        let is_old_train = keys.class() == "func_train" && family != Family::Quake3 && !all.is_empty();
        let written = keys.vector("origin").map(|origin| frame.to_world(Vec3::from(origin).as_dvec3()).as_vec3());
        let origin = pivot.or(written).or(is_old_train.then(|| all.min.with_z(all.max.z)));
        if let Some(origin) = origin {
            brushes = build(origin.as_dvec3());
            set(&mut keys, "origin", to_map(origin));
        }
        brushes.retain(|brush| brush.contents & ORIGIN == 0);
        for key in ["lip", "height"].into_iter().filter(|_| frame.scale != 1.0) {
            if let Some(length) = keys.number(key) {
                set(&mut keys, key, [length * frame.scale]);
            }
        }
        keys.pairs.push(("model".to_owned(), format!("*{}", models.len())));
        entities.push((entity.line, keys));
        models.push(Model {
            origin: origin.unwrap_or_default().as_dvec3(),
            brushes,
            patches: entity.patches.iter().collect(),
        });
    }
    skipped.sort();
    skipped.dedup();
    (entities, models)
}

fn is_omitted(layer: &MapEntity) -> bool {
    layer.get("_tb_layer_omit_from_export") == Some("1")
}

/// For a class whose brushes are the world's: the contents that it adds to them, and those that it takes away.
fn contents_in_world(class: &str) -> Option<(u32, u32)> {
    Some(match class {
        "worldspawn" | "func_group" => (0, 0),
        "func_detail" => (DETAIL, 0),
        "func_detail_wall" | "func_detail_fence" => (DETAIL | TRANSLUCENT, 0),
        "func_illusionary" | "func_detail_illusionary" => (DETAIL, SOLID),
        "func_water" | "water" => (WATER, SOLID),
        _ => return None,
    })
}

/// Rewrites a point entity's origin as a compiled map of the world's own scale and axes would have it.
fn place(keys: &mut MapEntity, frame: Frame) {
    let Some(origin) = keys.vector("origin").filter(|_| frame.scale != 1.0 || frame.y_up) else { return };
    let mut origin = frame.to_world(Vec3::from(origin).as_dvec3()).as_vec3();
    if ["info_player_", "team_CTF_", "misc_teleporter_dest"].iter().any(|start| keys.class().starts_with(start)) {
        origin.y += FEET_BELOW * (1.0 - frame.scale) / MAP_UNITS_PER_METRE;
    }
    set(keys, "origin", to_map(origin));
}

fn set<const N: usize>(keys: &mut MapEntity, key: &str, numbers: [f32; N]) {
    keys.pairs.retain(|(known, _)| !known.eq_ignore_ascii_case(key));
    keys.pairs.push((key.to_owned(), numbers.map(|number| (number + 0.0).to_string()).join(" ")));
}
