//! A map's doors, lifts, pads and the like, as ordinary movers and triggers.

use std::{collections::HashMap, sync::Arc};

use glam::{Quat, Vec3};

use super::fixtures::{Fixture, Fixtures, Look, Volume, deck};
use crate::{
    bodies::{Effect, Motion, Mover, Stop, Trigger},
    formats::MapEntity,
    level::{Geometry, Level, Spawn, gaze_of, is_present},
    math::{Bounds, MAP_UNITS_PER_METRE, Pose, turn},
};

const UNIT: f32 = 1.0 / MAP_UNITS_PER_METRE;
/// A map gives a mover's damage for each of the game's frames.
const FRAMES_A_SECOND: f32 = 20.0;
/// Damage that kills at once.
const DEADLY: f32 = 1.0e5;
/// The most entities that one pad or teleporter picks from, and the most corners of a train's path.
const MOST_CHOICES: usize = 256;

/// Adds what the map's entities describe. One whose numbers make no sense is kept still, or does nothing.
pub(super) fn add_all(level: &Level, gravity: f32, fixtures: &mut Fixtures) {
    let entities: Vec<&MapEntity> = level.entities().iter().filter(|entity| is_present(entity)).collect();
    let mut reader = Reader { level, gravity, named: HashMap::new(), teams: HashMap::new() };
    for &entity in &entities {
        if let Some(name) = entity.get("targetname") {
            reader.named.entry(name.to_lowercase()).or_default().push(entity);
        }
    }
    for &door in entities.iter().filter(|entity| entity.class() == "func_door") {
        if let (Some(team), Some((_, bounds))) = (team_of(door), reader.model_of(door)) {
            let team = reader.teams.entry(team).or_insert((door, Bounds::EMPTY));
            team.1 = team.1.union(bounds.shifted(door.origin()));
        }
    }
    for entity in entities {
        if entity.class().starts_with("func_") && entity.class() != "func_timer" {
            reader.add_mover(entity, fixtures);
        } else {
            reader.add_trigger(entity, fixtures);
        }
    }
}

struct Reader<'a> {
    level: &'a Level,
    gravity: f32,
    named: HashMap<String, Vec<&'a MapEntity>>,
    /// Each team of doors: its first, and the box round them all.
    teams: HashMap<String, (&'a MapEntity, Bounds)>,
}

fn number(entity: &MapEntity, key: &str, default: f32) -> f32 {
    entity.number(key).unwrap_or(default)
}

/// For keys where zero also selects the default.
fn nonzero(entity: &MapEntity, key: &str, default: f32) -> f32 {
    entity.number(key).filter(|&value| value != 0.0).unwrap_or(default)
}

fn flag(entity: &MapEntity, bit: u32) -> bool {
    number(entity, "spawnflags", 0.0) as u32 & bit != 0
}

fn name_of(entity: &MapEntity) -> String {
    entity.get("targetname").unwrap_or_default().to_owned()
}

/// A name that no entity can have, since a value holds no quote.
fn team_of(door: &MapEntity) -> Option<String> {
    door.get("team").map(|team| format!("\"{team}"))
}

fn targets_of(entity: &MapEntity) -> Vec<String> {
    entity.get("target").map(str::to_owned).into_iter().collect()
}

fn direction_of(entity: &MapEntity) -> Vec3 {
    match entity.vector("angles").unwrap_or([0.0, number(entity, "angle", 0.0), 0.0]) {
        [0.0, -1.0, 0.0] => Vec3::Y,
        [0.0, -2.0, 0.0] => Vec3::NEG_Y,
        _ => gaze_of(entity).forward(),
    }
}

/// The map's X or Y if their spawn flag is set, else its Z.
fn axis_of(entity: &MapEntity, x: u32, y: u32) -> Vec3 {
    [(x, Vec3::X), (y, Vec3::NEG_Z)].into_iter().find(|&(bit, _)| flag(entity, bit)).map_or(Vec3::Y, |(_, axis)| axis)
}

fn rotation_of(entity: &MapEntity) -> Quat {
    let [pitch, yaw, roll] = entity.vector("angles").unwrap_or([0.0, number(entity, "angle", 0.0), 0.0]);
    turn(Vec3::Y, yaw % 360.0) * turn(Vec3::NEG_Z, pitch % 360.0) * turn(Vec3::X, roll % 360.0)
}

impl<'a> Reader<'a> {
    /// The number of its brush model, and that model's bounds grown by a unit, as the game measures them.
    fn model_of(&self, entity: &MapEntity) -> Option<(usize, Bounds)> {
        let Geometry::Map(map) = self.level.geometry() else { return None };
        let model = entity.brush_model().filter(|&model| model > 0 && entity.origin().abs().max_element() < 1.0e5)?;
        let bounds = map.models.get(model)?.bounds.grown(Vec3::splat(UNIT));
        (!bounds.is_empty()).then_some((model, bounds))
    }

    fn aimed_at(&self, entity: &MapEntity) -> impl Iterator<Item = &'a MapEntity> {
        let found = entity.get("target").and_then(|target| self.named.get(&target.to_lowercase()));
        found.into_iter().flatten().copied().take(MOST_CHOICES)
    }

    fn add_mover(&self, entity: &MapEntity, fixtures: &mut Fixtures) {
        let Some((model, bounds)) = self.model_of(entity) else { return };
        let mut rest = Pose::at(entity.origin());
        let slide = |lip: f32, speed: f32, wait: f32| {
            let direction = direction_of(entity);
            let travel = direction * (direction.abs().dot(bounds.size()) - number(entity, "lip", lip) * UNIT);
            (travel, nonzero(entity, "speed", speed) * UNIT, nonzero(entity, "wait", wait))
        };
        let phase = number(entity, "phase", 0.0);
        let motion = match entity.class() {
            "func_static" => Motion::Still,
            "func_door" => {
                let (mut travel, speed, wait) = slide(8.0, 400.0, 2.0);
                if flag(entity, 1) {
                    (rest.position, travel) = (rest.position + travel, -travel);
                }
                Motion::Slide { travel, speed, wait }
            }
            "func_button" => {
                let (travel, speed, wait) = slide(4.0, 40.0, 1.0);
                Motion::Slide { travel, speed, wait }
            }
            "func_plat" => {
                let height = number(entity, "height", bounds.size().y / UNIT - number(entity, "lip", 8.0)) * UNIT;
                rest.position.y -= height.clamp(-1.0e5, 1.0e5);
                Motion::Slide { travel: Vec3::Y * height, speed: nonzero(entity, "speed", 200.0) * UNIT, wait: 1.0 }
            }
            "func_bobbing" => {
                let travel = axis_of(entity, 1, 2) * number(entity, "height", 32.0) * UNIT;
                Motion::Bob { travel, period: nonzero(entity, "speed", 4.0), phase }
            }
            "func_rotating" => Motion::Spin { axis: axis_of(entity, 4, 8), speed: nonzero(entity, "speed", 100.0) },
            "func_pendulum" => {
                rest.rotation = rotation_of(entity);
                let length = bounds.min.y.abs().max(8.0 * UNIT);
                let period = std::f32::consts::TAU * libm::sqrtf(3.0 * length / self.gravity);
                Motion::Swing { axis: rest.rotation * Vec3::X, angle: number(entity, "speed", 30.0), period, phase }
            }
            "func_train" => self.path_of(entity),
            _ => return,
        };
        let (motion, rest) =
            if motion.validate().is_ok() { (motion, rest) } else { (Motion::Still, Pose::at(entity.origin())) };
        let (slides, is_door) = (matches!(motion, Motion::Slide { .. }), entity.class() == "func_door");
        let damage = match motion {
            Motion::Bob { .. } | Motion::Swing { .. } => DEADLY,
            _ => (nonzero(entity, "dmg", 2.0) * FRAMES_A_SECOND).clamp(0.0, DEADLY),
        };
        let mover = Mover { damage, crushes: is_door && flag(entity, 4), ..Mover::new(motion, rest) };
        let fixture = Fixture {
            name: name_of(entity),
            pose: mover.pose(),
            solid: Some((self.level.models()[model].clone(), Look::Model(model))),
            mover: Some(mover),
            trigger: (slides && entity.get("target").is_some()).then(Trigger::default),
            ..Fixture::default()
        };
        let id = fixtures.add(fixture, targets_of(entity));

        // There are no weapons, so what the game opens by shooting opens by touch.
        let unnamed = entity.get("targetname").is_none();
        match entity.class() {
            "func_button" => fixtures.add_starter(bounds, rest, id, true, None),
            "func_plat" if unnamed => fixtures.add_starter(deck(bounds, 33.0 * UNIT), rest, id, true, None),
            "func_door" => {
                let team = team_of(entity);
                let alone = (entity, bounds.shifted(entity.origin()));
                let (first, all) = team.as_ref().and_then(|team| self.teams.get(team)).copied().unwrap_or(alone);
                fixtures.answer_to(team.as_deref().unwrap_or_default(), id);
                fixtures.answer_to(&name_of(first), id);
                if number(entity, "health", 0.0) > 0.0 {
                    fixtures.add_starter(bounds, rest, id, true, team);
                } else if unnamed && std::ptr::eq(first, entity) {
                    let reach = Vec3::AXES[all.size().min_position()] * 120.0 * UNIT;
                    fixtures.add_starter(all.grown(reach), Pose::default(), id, false, team);
                }
            }
            _ => {}
        }
    }

    fn path_of(&self, train: &MapEntity) -> Motion {
        let next = |entity: &MapEntity| self.aimed_at(entity).find(|corner| corner.class() == "path_corner");
        let (mut corners, mut repeat_from) = (Vec::<&MapEntity>::new(), None);
        while let Some(corner) = next(corners.last().copied().unwrap_or(train)) {
            repeat_from = corners.iter().position(|seen| std::ptr::eq(*seen, corner));
            if repeat_from.is_some() || corners.len() == MOST_CHOICES {
                break;
            }
            corners.push(corner);
        }
        let stop = |corner: &MapEntity| Stop {
            at: corner.origin() - train.origin(),
            wait: number(corner, "wait", 0.0).max(0.0),
            speed: nonzero(corner, "speed", nonzero(train, "speed", 100.0)).max(1.0) * UNIT,
        };
        Motion::Path { stops: corners.into_iter().map(stop).collect(), repeat_from }
    }

    fn add_trigger(&self, entity: &MapEntity, fixtures: &mut Fixtures) {
        let model = self.model_of(entity);
        let throw =
            |from: Vec3| Effect::Throw { to: self.aimed_at(entity).map(MapEntity::origin).collect(), from: Some(from) };
        let effect = |effect: Effect| (Trigger::new(effect, []), Vec::new());
        let relay = |delay: f32, wait: f32| (Trigger { delay, wait, ..Trigger::default() }, targets_of(entity));
        let (trigger, targets) = match entity.class() {
            "trigger_push" => effect(throw(entity.origin() + model.map_or(Vec3::ZERO, |(_, bounds)| bounds.centre()))),
            "target_push" if entity.get("target").is_some() => effect(throw(entity.origin())),
            "target_push" => {
                let velocity = direction_of(entity) * nonzero(entity, "speed", 1000.0) * UNIT;
                effect(Effect::Push(velocity.x, velocity.y, velocity.z))
            }
            "trigger_teleport" if flag(entity, 1) => return,
            "trigger_teleport" | "target_teleporter" => {
                // The player's origin goes one unit above the target, and is 24 above the feet.
                let spawn = |to: &MapEntity| Spawn { at: to.origin() - Vec3::Y * 23.0 * UNIT, yaw: gaze_of(to).yaw };
                effect(Effect::Teleport {
                    to: self.aimed_at(entity).map(spawn).collect::<Arc<_>>(),
                    speed: 400.0 * UNIT,
                })
            }
            "trigger_hurt" => {
                let (hurt, wait) =
                    (Effect::Hurt(nonzero(entity, "dmg", 5.0).min(DEADLY)), if flag(entity, 16) { 1.0 } else { 0.1 });
                (Trigger { wait, off: flag(entity, 1), toggles: true, ..Trigger::new(hurt, []) }, Vec::new())
            }
            "target_kill" => effect(Effect::Hurt(DEADLY)),
            // These are for one team only, and nobody is on a team.
            "trigger_multiple" | "target_relay" if flag(entity, 1 | 2) => return,
            "trigger_multiple" => {
                relay(0.0, Some(number(entity, "wait", 0.5)).filter(|&wait| wait > 0.0).unwrap_or(-1.0))
            }
            "target_relay" | "trigger_always" => relay(0.0, 0.0),
            "target_delay" => relay(number(entity, "delay", nonzero(entity, "wait", 1.0)), 0.0),
            "func_timer" if flag(entity, 1) => relay(number(entity, "wait", 1.0), 0.0),
            _ => return,
        };
        let is_timer = entity.class() == "func_timer";
        let fixture = Fixture {
            name: name_of(entity),
            pose: Pose::at(entity.origin()),
            trigger: Some(if trigger.validate().is_ok() { trigger } else { Trigger::default() }),
            volume: model.map(|(model, _)| Volume::new(self.level.models()[model].clone())),
            at_start: is_timer || entity.class() == "trigger_always",
            ..Fixture::default()
        };
        // A timer is a delay that also fires itself.
        let own_name = is_timer.then(|| format!("\"\"{}", fixtures.count()));
        let id = fixtures.add(fixture, targets.into_iter().chain(own_name.clone()).collect());
        fixtures.answer_to(&own_name.unwrap_or_default(), id);
    }
}
