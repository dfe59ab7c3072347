//! The level check: what is broken in a level, and what a walker cannot get to or get out of.

mod placement;
mod reach;
#[cfg(test)]
mod tests;
mod textures;
mod wiring;

use glam::Vec3;

use crate::{
    agents::Graph,
    bodies::CharacterSettings,
    collision::SolidId,
    formats::MapEntity,
    level::{Level, Spawn, editor::MISSING_TEXTURE_PHRASE},
    math::{Bounds, Gaze},
    scene::Stage,
};

/// The most findings of one kind in a report. The last then says how many were left out.
const MOST_OF_A_KIND: usize = 200;

/// A kind of finding. Errors come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Fault {
    /// The level has no spawn point.
    NoSpawn,
    /// A spawn point has no room for a character.
    SpawnInSolid,
    /// A pad or teleporter has no target that it can use.
    NoTarget,
    /// A pad or teleporter sends a character into a solid.
    ArrivesInSolid,
    /// A surface that is drawn names an image that is not there.
    MissingTexture,
    /// A spawn point is cut off from the others, or kills whoever starts there.
    UnreachableSpawn,
    /// No route comes near an item.
    UnreachableItem,
    /// A place can be entered, but never left alive.
    Pit,
    /// A walker can fall out of the world without meeting a hurt volume.
    Leak,
    /// Something was repaired or left out while loading, or the level was too large to survey.
    Untidy,
    /// Nothing fires a door or a lift.
    NeverFired,
    /// No route comes to a trigger.
    UnreachableTrigger,
    /// A solid names a material that does not exist.
    UnknownMaterial,
}

impl Fault {
    /// Whether it breaks the level. The other kinds are warnings.
    pub fn is_error(self) -> bool {
        self <= Self::ArrivesInSolid
    }

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoSpawn => "no-spawn",
            Self::SpawnInSolid => "spawn-in-solid",
            Self::NoTarget => "no-target",
            Self::ArrivesInSolid => "arrives-in-solid",
            Self::MissingTexture => "missing-texture",
            Self::UnreachableSpawn => "unreachable-spawn",
            Self::UnreachableItem => "unreachable-item",
            Self::Pit => "pit",
            Self::Leak => "leak",
            Self::Untidy => "untidy",
            Self::NeverFired => "never-fired",
            Self::UnreachableTrigger => "unreachable-trigger",
            Self::UnknownMaterial => "unknown-material",
        }
    }
}

/// One thing that is wrong.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub fault: Fault,
    /// What is wrong, in words. It may quote the level's own text.
    pub message: String,
    /// Where it is, in metres, unless it concerns the whole level.
    pub at: Option<Vec3>,
    /// Where to stand to see it.
    pub view: Option<Spawn>,
    /// What to look for in the level's file, such as `line 340`, `entity 12 (func_door)` or `trigger "goal"`.
    pub source: Option<String>,
}

/// What the check made of a level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// How many there are of brushes, spawns and so on.
    pub counts: Vec<(&'static str, usize)>,
    /// The box round the level.
    pub bounds: Bounds,
    /// In order of kind.
    pub findings: Vec<Finding>,
}

impl Finding {
    fn new(fault: Fault, at: Vec3, message: impl Into<String>) -> Self {
        Self { fault, message: message.into(), at: Some(at), view: None, source: None }
    }

    fn of(self, source: impl Into<Option<String>>) -> Self {
        Self { source: source.into(), ..self }
    }

    fn general(fault: Fault, message: impl Into<String>) -> Self {
        Self { at: None, ..Self::new(fault, Vec3::ZERO, message) }
    }
}

/// Checks a stage for its usual character. It surveys all that can be reached, which may take a few seconds.
pub fn check(stage: &Stage) -> Report {
    let mut survey = reach::Survey::of(stage);
    let kind = |text: &str| if text.contains(MISSING_TEXTURE_PHRASE) { Fault::MissingTexture } else { Fault::Untidy };
    let mut found: Vec<Finding> = stage.untidy.iter().map(|text| Finding::general(kind(text), text)).collect();
    placement::check(stage, &mut found);
    textures::check(stage, &mut found);
    reach::check(stage, &mut survey, &mut found);
    wiring::check(stage, &mut found);
    found.sort_by_key(|finding| finding.fault);

    let mut findings = Vec::new();
    for kind in found.chunk_by(|a, b| a.fault == b.fault) {
        for finding in kind.iter().take(MOST_OF_A_KIND) {
            let view = finding.view.or_else(|| Some(view_of(finding.at?, &survey.graph)));
            findings.push(Finding { view, ..finding.clone() });
        }
        let more = kind.len().saturating_sub(MOST_OF_A_KIND);
        findings.extend((more > 0).then(|| Finding::general(kind[0].fault, format!("and {more} more of this kind"))));
    }
    Report { counts: counts(stage, &survey.graph), bounds: stage.level().bounds(), findings }
}

/// Metres.
fn jump_height(body: &CharacterSettings) -> f32 {
    body.jump_speed * body.jump_speed / (2.0 * body.gravity).max(1.0)
}

/// A map's entity, by its number.
fn entity_source(level: &Level, number: usize) -> String {
    let place = level.line_of(number).map_or(format!("entity {number}"), |line| format!("line {line}"));
    format!("{place} ({:.40})", level.entities()[number].class())
}

fn source_of(level: &Level, entity: &MapEntity) -> Option<String> {
    level.entities().element_offset(entity).map(|number| entity_source(level, number))
}

/// The mover or trigger of an index. `None` for one that only serves another.
fn fixture_source(stage: &Stage, index: usize) -> Option<String> {
    let (fixture, kind) =
        (&stage.fixtures()[index], if stage.fixtures()[index].mover.is_some() { "mover" } else { "trigger" });
    match fixture.entity {
        Some(entity) => Some(entity_source(stage.level(), entity)),
        None if !fixture.name.is_empty() => Some(format!("{kind} \"{}\"", fixture.name)),
        None => {
            let mut triggers = stage.scene().triggers.iter().map(|trigger| (trigger.at, trigger.size.is_some()));
            let number = match fixture.mover.as_ref() {
                Some(mover) => stage
                    .scene()
                    .movers
                    .iter()
                    .position(|it| (it.at, &it.motion) == (mover.rest.position, &mover.motion)),
                None => triggers.position(|it| it == (fixture.pose.position, fixture.volume.is_some())),
            };
            Some(format!("{kind} {}", number? + 1))
        }
    }
}

/// The nearest safe place that is a few steps from a point, facing it.
fn view_of(point: Vec3, graph: &Graph) -> Spawn {
    /// Metres. From further off, the point itself is the better place.
    const FURTHEST: f32 = 12.0;
    let fitness = |feet: &Vec3| (feet.distance(point) - 3.0).abs() + (feet.y - point.y).abs();
    let round = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|way| point + 3.0 * way);
    let places = graph.places.iter().filter(|place| place.is_roomy);
    let best = places
        .flat_map(|place| round.map(|at| at.clamp(place.bounds.min, place.bounds.max)))
        .min_by(|a, b| fitness(a).total_cmp(&fitness(b)));
    let at = best.filter(|feet| feet.distance(point) < FURTHEST).unwrap_or(point);
    Spawn { at, yaw: Gaze::along(point - at).yaw }
}

fn counts(stage: &Stage, graph: &Graph) -> Vec<(&'static str, usize)> {
    let (level, fixtures) = (stage.level(), stage.fixtures());
    let mut solids: Vec<SolidId> = level.solids().convexes().iter().map(|solid| solid.id).collect();
    solids.extend(level.solids().meshes().iter().map(|mesh| mesh.id));
    solids.sort_unstable();
    solids.dedup();
    let curves = solids.iter().filter(|id| matches!(id, SolidId::Curve(_))).count();
    vec![
        ("brushes", solids.len() - curves),
        ("curves", curves),
        ("leaves", level.leaves().len()),
        ("entities", level.entities().len()),
        ("spawns", stage.spawns().len()),
        ("items", reach::items(level).count()),
        ("movers", fixtures.iter().filter(|fixture| fixture.mover.is_some()).count()),
        ("volumes", fixtures.iter().filter(|fixture| fixture.volume.is_some()).count()),
        ("places", graph.places.len()),
        ("links", graph.ends.len()),
    ]
}
