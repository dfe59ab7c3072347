//! Errors: spawn points, pads and teleporters that cannot work.

use std::collections::HashSet;

use glam::Vec3;

use super::{Fault, Finding, fixture_source, source_of, wiring::targeted};
use crate::{
    bodies::Effect,
    collision::{GAP, Layers, Query, Shape},
    formats::{MapEntity, editor_map::Family},
    level::{Form, Geometry, Solid, is_present, spawn_points},
    scene::{Fixture, Stage},
};

pub(super) fn check(stage: &Stage, found: &mut Vec<Finding>) {
    spawns(stage, found);
    targets(stage, found);
    let (targeted, mut arriving) = (targeted(stage), Vec::new());
    // Maps also use the classes of pads and teleporters as mere markers, for others to aim at.
    for (index, fixture) in
        stage.fixtures().iter().enumerate().filter(|(index, it)| it.volume.is_some() || targeted[*index])
    {
        let first = arriving.len();
        arrivals(stage, fixture, &mut arriving);
        arriving[first..].iter_mut().for_each(|finding| finding.source = fixture_source(stage, index));
    }
    // Many may aim at one point.
    let mut places = HashSet::new();
    found.extend(
        arriving
            .into_iter()
            .filter(|it| places.insert((it.fault.name(), it.at.map(|at| at.to_array().map(f32::to_bits))))),
    );
}

/// Whether a character with its feet at a point is in a solid by more than it could step out of.
pub(super) fn is_buried(stage: &Stage, feet: Vec3) -> bool {
    let body = stage.usual_character();
    let shape = body.shape(false);
    (0..=8).all(|eighths| {
        let centre = feet + Vec3::Y * (shape.half().y + GAP + body.step_height * eighths as f32 / 8.0);
        stage.level().solids().overlap(shape, centre, Layers::PLAYER.into()).is_some_and(|overlap| overlap.depth > GAP)
    })
}

/// Each spawn point of any kind, with what to look for in the file.
pub(super) fn all_spawns(stage: &Stage) -> Vec<(&str, Vec3, Option<String>)> {
    let level = stage.level();
    let of_map =
        spawn_points(level.entities()).map(|(entity, spawn)| (entity.class(), spawn.at, source_of(level, entity)));
    let is_marked = matches!(level.geometry(), Geometry::Solids(_)) && stage.scene().spawns.is_empty();
    let named = if is_marked { level.named_spawns() } else { &stage.scene().spawns };
    let of_scene =
        named.iter().zip(1..).map(|(spawn, number)| ("a spawn point", spawn.at, Some(format!("spawn {number}"))));
    of_map.filter(|(class, ..)| *class != "info_player_intermission").chain(of_scene).collect()
}

fn spawns(stage: &Stage, found: &mut Vec<Finding>) {
    // A map's spawn points for team games are checked too, although no character here starts at them.
    let all = all_spawns(stage);
    // A height map that is opened by itself has no way to name one.
    let is_image = matches!(&stage.scene().solids[..], [Solid { shape: Form::Heightmap { image, .. }, .. }] if image == stage.name());
    if all.is_empty() && !is_image {
        found.push(Finding::new(
            Fault::NoSpawn,
            stage.spawns()[0].at,
            "there is no spawn point; characters start here",
        ));
    }
    for (what, feet, source) in all.into_iter().filter(|&(_, feet, _)| is_buried(stage, feet)) {
        found.push(Finding::new(Fault::SpawnInSolid, feet, format!("{what} is inside a solid")).of(source));
    }
}

/// A scene that names nothing does not load, so only a map's entities can lack a target.
fn targets(stage: &Stage, found: &mut Vec<Finding>) {
    let level = stage.level();
    let entities = || level.entities().iter().filter(|entity| is_present(entity));
    let names: HashSet<String> =
        entities().filter_map(|entity| entity.get("targetname")).map(str::to_lowercase).collect();
    let targeted: HashSet<String> =
        entities().filter_map(|entity| entity.get("target")).map(str::to_lowercase).collect();
    let needs_target = |entity: &&MapEntity| match entity.class() {
        // Before Quake III, a pad pushes along its angle.
        "trigger_push" if level.authored().is_some_and(|it| it.family != Family::Quake3) => {
            entity.get("target").is_some()
        }
        "trigger_push" | "trigger_teleport" => true,
        // Maps also use it as a mere marker, for a trigger_teleport to aim at.
        "target_teleporter" => {
            let is_fired = entity.get("targetname").is_some_and(|name| targeted.contains(&name.to_lowercase()));
            is_fired && entity.get("target").is_some()
        }
        _ => false,
    };
    for entity in entities().filter(needs_target) {
        let message = match entity.get("target") {
            Some(target) if names.contains(&target.to_lowercase()) => continue,
            Some(target) => format!("{} targets \"{target}\", and nothing has that name", entity.class()),
            None => format!("{} has no target", entity.class()),
        };
        let bounds = entity.brush_model().and_then(|model| level.models().get(model)).map(|model| model.bounds());
        let middle = bounds.filter(|bounds| !bounds.is_empty()).map_or(Vec3::ZERO, |bounds| bounds.centre());
        found.push(Finding::new(Fault::NoTarget, entity.origin() + middle, message).of(source_of(level, entity)));
    }
}

fn arrivals(stage: &Stage, fixture: &Fixture, found: &mut Vec<Finding>) {
    let middle = fixture
        .volume
        .as_ref()
        .map_or(fixture.pose.position, |volume| volume.collider.bounds_at(fixture.pose).centre());
    let (body, solids) = (stage.usual_character(), stage.level().solids());
    match fixture.trigger.as_ref().map(|trigger| &trigger.effect) {
        Some(Effect::Teleport { to, .. }) => {
            for to in to.iter().filter(|to| is_buried(stage, to.at)) {
                let message = format!("the teleporter at {middle:.1} m arrives inside a solid");
                found.push(Finding::new(Fault::ArrivesInSolid, to.at, message));
            }
        }
        Some(Effect::Throw { to, from }) => {
            for &to in to.iter() {
                if Effect::throw_velocity(from.unwrap_or(middle), to, body.gravity).is_none() {
                    found.push(Finding::new(
                        Fault::NoTarget,
                        middle,
                        "the pad's target is not above it, so it does nothing",
                    ));
                } else if solids
                    .overlap(Shape::POINT, to, Layers::PLAYER.into())
                    .is_some_and(|overlap| overlap.depth > GAP)
                {
                    let message = format!("the pad at {middle:.1} m aims at a point inside a solid");
                    found.push(Finding::new(Fault::ArrivesInSolid, to, message));
                }
            }
        }
        _ => {}
    }
}
