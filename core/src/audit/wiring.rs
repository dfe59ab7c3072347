//! Warnings about what fires what: doors that nothing opens, and triggers that nobody comes to.

use glam::Vec3;

use super::{Fault, Finding, fixture_source, jump_height, reach::Survey};
use crate::{
    agents::floor_below,
    bodies::Effect,
    math::Bounds,
    scene::{Fixture, Stage},
};

/// The most triggers that are looked for.
const MOST_TRIGGERS: usize = 1024;

/// For each mover and trigger, whether another fires it, or the start does.
pub(super) fn targeted(stage: &Stage) -> Vec<bool> {
    let mut targeted: Vec<bool> = stage.fixtures().iter().map(|fixture| fixture.at_start).collect();
    let targets = stage.fixtures().iter().filter_map(|fixture| fixture.trigger.as_ref()).flat_map(|it| &it.targets);
    targets.for_each(|target| targeted[target.0 as usize] = true);
    targeted
}

/// A door whose switch is out of reach is left to the finding about that switch.
pub(super) fn check(stage: &Stage, found: &mut Vec<Finding>) {
    let fixtures = stage.fixtures();
    let mut live: Vec<bool> = fixtures.iter().map(|fixture| fixture.at_start || fixture.volume.is_some()).collect();
    let mut waiting: Vec<usize> =
        (0..fixtures.len()).filter(|&index| live[index] || is_train(&fixtures[index])).collect();
    while let Some(index) = waiting.pop() {
        let targets = fixtures[index].trigger.iter().flat_map(|trigger| &trigger.targets).map(|id| id.0 as usize);
        waiting.extend(targets.filter(|&target| !std::mem::replace(&mut live[target], true)));
    }
    let mut names = std::collections::HashSet::new();
    for (index, fixture) in fixtures.iter().enumerate().filter(|&(index, _)| !live[index]) {
        let Some(((solid, _), _)) =
            fixture.solid.as_ref().zip(fixture.mover.as_ref().and_then(|it| it.motion.stroke()))
        else {
            continue;
        };
        // The halves of a double door share a name, and are reported once.
        if fixture.name.is_empty() || names.insert(fixture.name.to_lowercase()) {
            let finding = Finding::new(
                Fault::NeverFired,
                solid.bounds_at(fixture.pose).centre(),
                "nothing opens this door or starts this lift",
            );
            found.push(finding.of(fixture_source(stage, index)));
        }
    }
}

fn is_train(fixture: &Fixture) -> bool {
    fixture.trigger.as_ref().is_some_and(|trigger| trigger.firing == crate::bodies::Firing::ByStop)
}

/// Hurt volumes are meant to be kept out of, so they do not count.
pub(super) fn unreached_triggers(stage: &Stage, survey: &mut Survey, found: &mut Vec<Finding>) {
    let body = stage.usual_character();
    let jump = jump_height(body);
    let reach = |(index, fixture): (usize, &Fixture)| {
        let is_harmless = !matches!(fixture.trigger.as_ref()?.effect, Effect::Hurt(_));
        let bounds = fixture.volume.as_ref().filter(|_| is_harmless)?.collider.bounds_at(fixture.pose);
        Some((fixture_source(stage, index)?, bounds)).filter(|_| !bounds.is_empty())
    };
    let mut missed: Vec<(String, Bounds)> =
        stage.fixtures().iter().enumerate().filter_map(reach).take(MOST_TRIGGERS).collect();
    // No place lies in a pad or a teleporter, but some lie a step away. What is under an edge can be dropped into.
    let beside = Vec3::new(1.0, 0.0, 1.0) * (1.3 * survey.graph.fringe + body.width / 2.0);
    for place in &survey.graph.places {
        missed.retain(|(_, bounds)| {
            let feet = bounds.centre().clamp(place.bounds.min, place.bounds.max);
            let column = Bounds { min: (feet - 2.0 * beside).with_y(f32::MIN), max: feet + 2.0 * beside };
            let near = Bounds {
                min: feet - beside - Vec3::Y * body.step_height,
                max: feet + beside + Vec3::Y * (body.height + jump),
            };
            let drops_in = || {
                let above = feet.clamp(bounds.min, bounds.max).with_y(feet.y);
                [feet + 2.0 * (above - feet), above].iter().any(|&from| {
                    let floor = floor_below(stage.level(), body, from);
                    floor.y < bounds.max.y || floor == from
                })
            };
            !(bounds.touches(near) || bounds.touches(column) && drops_in())
        });
    }
    if !missed.is_empty() {
        let half = body.shape(false).half();
        survey.replay_leaps(|centre| missed.retain(|(_, bounds)| !bounds.touches(Bounds::around(centre, half))));
    }
    for (source, bounds) in missed {
        found.push(
            Finding::new(Fault::UnreachableTrigger, bounds.centre(), "no route was found to this trigger").of(source),
        );
    }
}
