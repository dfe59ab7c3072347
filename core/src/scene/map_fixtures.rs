//! A map's doors, lifts, pads and the like, as ordinary movers and triggers.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use glam::Vec3;

use super::fixtures::{Fixture, Fixtures, Look, Volume, deck};
use crate::{
    bodies::{Effect, Firing, Motion, Mover, Stop, Trigger},
    collision::{Collider, Id, Layers, Piece, SurfaceFlags},
    formats::{MapEntity, editor_map::Family, text::printable},
    level::{Geometry, Level, Spawn, gaze_of, is_present},
    math::{Bounds, MAP_UNITS_PER_METRE, MAX_DISTANCE, Pose},
};

const UNIT: f32 = 1.0 / MAP_UNITS_PER_METRE;
/// A map gives a mover's damage for each of the game's frames.
const FRAMES_A_SECOND: f32 = 20.0;
/// Damage that kills at once.
const DEADLY: f32 = MAX_DISTANCE;
/// The most entities that one pad or teleporter picks from, and the most corners of a train's path; and of all.
const MOST_CHOICES: usize = 256;
const MOST_PLACES: usize = 1 << 16;
/// The most movers and triggers, counting those that start doors and lifts. Quake III has room for 1,024 entities.
const MOST_FIXTURES: usize = 1 << 13;
/// The most sides of a brush that turns, since its bevels are found again for each query.
const MOST_TURNING_SIDES: usize = 128;
/// The most warnings about entities.
const MOST_WARNINGS: usize = 16;

/// Adds what the map's entities describe, and gives warnings about those that were repaired or left out.
pub(super) fn add_all(level: &Level, gravity: f32, fixtures: &mut Fixtures) -> Result<Vec<String>, String> {
    let entities: Vec<&MapEntity> = level.entities().iter().filter(|entity| is_present(entity)).collect();
    let mut reader = Reader::new(level, gravity, &entities);
    for entity in level.entities().iter().filter(|entity| !entity.is_in_world()) {
        reader.note(entity, "is too far from the origin, and is left out");
    }
    for (number, entity) in level.entities().iter().enumerate().filter(|(_, entity)| is_present(entity)) {
        reader.entity = Some(number);
        match entity.class() {
            "func_timer" => reader.add_trigger(entity, fixtures),
            class if class.starts_with("func_") || class == "script_mover" => reader.add_mover(entity, fixtures),
            // A game of the designer's own has classes of its own.
            class if reader.family.is_some() && entity.brush_model().is_some() && !class.starts_with("trigger") => {
                reader.add_mover(entity, fixtures)
            }
            _ => reader.add_trigger(entity, fixtures),
        }
        if fixtures.count() > MOST_FIXTURES {
            return Err(format!("entities lump: more than the limit of {MOST_FIXTURES} movers and triggers"));
        }
        if reader.places > MOST_PLACES {
            return Err(format!("entities lump: pads, teleporters and trains lead to more than {MOST_PLACES} places"));
        }
    }
    let warning = |((class, fault), (count, first)): ((&str, &str), (usize, Option<usize>))| {
        let times = if count > 1 { format!(" ({count} times)") } else { String::new() };
        let place = first
            .and_then(|first| level.line_of(first))
            .map_or("entities lump".to_owned(), |line| format!("line {line}"));
        printable(&format!("{place}: \"{class:.40}\" {fault}{times}"))
    };
    Ok(reader.untidy.into_iter().take(MOST_WARNINGS).map(warning).collect())
}

/// An entity that others can aim at. Many may, so it is read once.
struct Target {
    at: Vec3,
    yaw: f32,
    /// Map units from it down to the feet of one who arrives there.
    above_feet: f32,
    /// If it is a `path_corner`.
    corner: Option<Corner>,
}

#[derive(Clone, Copy)]
struct Corner {
    wait: f32,
    speed: Option<f32>,
    /// The name that it targets.
    next: Option<usize>,
}

struct Reader<'a> {
    level: &'a Level,
    gravity: f32,
    /// That of an editor's map.
    family: Option<Family>,
    /// The number of the entity that is being read.
    entity: Option<usize>,
    /// Each `targetname` in lower case, and its place in `named`.
    names: HashMap<String, usize>,
    named: Vec<Vec<Target>>,
    spellings: Vec<String>,
    /// Each team of doors: its first, and the box round them all.
    teams: HashMap<String, (&'a MapEntity, Bounds)>,
    /// How many of `MOST_PLACES` there are so far.
    places: usize,
    /// How many entities of each class had each fault, and the first of them.
    untidy: BTreeMap<(&'a str, &'static str), (usize, Option<usize>)>,
    /// The teams that doors make by touching, by their models.
    touching: HashMap<usize, String>,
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

fn is_door(entity: &MapEntity) -> bool {
    matches!(entity.class(), "func_door" | "func_door_rotating" | "func_door_secret")
}

fn targets_of(entity: &MapEntity) -> Vec<String> {
    entity.get("target").map(str::to_owned).into_iter().collect()
}

fn direction_of(entity: &MapEntity) -> Vec3 {
    match entity.angles() {
        [0.0, -1.0, 0.0] => Vec3::Y,
        [0.0, -2.0, 0.0] => Vec3::NEG_Y,
        _ => gaze_of(entity).forward(),
    }
}

/// The map's X or Y if their spawn flag is set, else its Z.
fn axis_of(entity: &MapEntity, x: u32, y: u32) -> Vec3 {
    [(x, Vec3::X), (y, Vec3::NEG_Z)].into_iter().find(|&(bit, _)| flag(entity, bit)).map_or(Vec3::Y, |(_, axis)| axis)
}

/// Unseen, and solid only to characters, who can climb any side of it.
fn ladder(model: &Collider, pose: Pose) -> Fixture {
    let rungs = model.solid_pieces(Layers::SOLID).filter_map(|(piece, _)| match piece {
        Piece::Convex(convex) => {
            Some((Piece::Convex(convex.clone().with_surface(SurfaceFlags::LADDER)), Layers::PLAYER_CLIP))
        }
        _ => None,
    });
    Fixture { pose, solid: Some((Arc::new(rungs.collect::<Vec<_>>().into()), Look::Hidden)), ..Fixture::default() }
}

impl<'a> Reader<'a> {
    fn new(level: &'a Level, gravity: f32, entities: &[&'a MapEntity]) -> Self {
        let (names, named, spellings, teams, untidy, touching) = Default::default();
        let family = level.authored().map(|authored| authored.family);
        let mut reader =
            Self { level, gravity, family, entity: None, names, named, spellings, teams, places: 0, untidy, touching };
        let mut with_names = Vec::new();
        for (entity, name) in entities.iter().filter_map(|&entity| Some((entity, entity.get("targetname")?))) {
            let next = reader.names.len();
            with_names.push((entity, *reader.names.entry(name.to_lowercase()).or_insert(next)));
        }
        reader.named.resize_with(reader.names.len(), Vec::new);
        reader.spellings.resize(reader.names.len(), String::new());
        for (entity, name) in with_names {
            reader.spellings[name] = name_of(entity);
            let corner = (entity.class() == "path_corner").then(|| Corner {
                wait: number(entity, "wait", 0.0).max(0.0),
                speed: entity.number("speed").filter(|&speed| speed != 0.0),
                next: reader.name_aimed_at(entity),
            });
            // A player's origin, 24 above the feet, goes one unit above the target, or 27 above Quake's.
            let above_feet = if entity.class() == "info_teleport_destination" { -3.0 } else { 23.0 };
            reader.named[name].push(Target { at: entity.origin(), yaw: gaze_of(entity).yaw, above_feet, corner });
        }
        if family == Some(Family::Quake) {
            reader.team_touching_doors(entities);
        }
        for &door in entities.iter().filter(|entity| is_door(entity)) {
            if let (Some(team), Some((_, bounds))) = (reader.team_of(door), reader.model_of(door)) {
                let team = reader.teams.entry(team).or_insert((door, Bounds::EMPTY));
                team.1 = team.1.union(bounds.shifted(door.origin()));
            }
        }
        reader
    }

    fn note(&mut self, entity: &'a MapEntity, fault: &'static str) {
        self.untidy.entry((entity.class(), fault)).or_insert((0, self.entity)).0 += 1;
    }

    /// Whether it is an editor's map for one of the games before Quake III, whose defaults are slower.
    fn is_old(&self) -> bool {
        matches!(self.family, Some(Family::Quake | Family::Quake2))
    }

    /// A door's team. The name starts with a quote, so no entity can have it.
    fn team_of(&self, door: &MapEntity) -> Option<String> {
        door.get("team").map(|team| format!("\"{team}")).or_else(|| self.touching.get(&door.brush_model()?).cloned())
    }

    /// In Quake, doors that touch open together, unless a flag keeps them apart.
    fn team_touching_doors(&mut self, entities: &[&MapEntity]) {
        let doors =
            entities.iter().filter(|entity| entity.class() == "func_door" && !flag(entity, 4)).take(4 * MOST_CHOICES);
        let placed =
            |door: &&MapEntity| self.model_of(door).map(|(model, bounds)| (model, bounds.shifted(door.origin())));
        let doors: Vec<(usize, Bounds)> = doors.filter_map(placed).collect();
        for (index, &(model, bounds)) in doors.iter().enumerate() {
            let earlier = doors[..index].iter().find(|(_, other)| other.touches(bounds));
            let team = earlier.map_or(format!("\"*{model}"), |(other, _)| self.touching[other].clone());
            self.touching.insert(model, team);
        }
    }

    /// The number of its brush model, and that model's bounds grown by a unit, as the game measures them.
    fn model_of(&self, entity: &MapEntity) -> Option<(usize, Bounds)> {
        let Geometry::Map(map) = self.level.geometry() else { return None };
        let model = entity.brush_model().filter(|&model| model > 0)?;
        let bounds = map.models.get(model)?.bounds.grown(Vec3::splat(UNIT));
        (!bounds.is_empty()).then_some((model, bounds))
    }

    fn name_aimed_at(&self, entity: &MapEntity) -> Option<usize> {
        self.names.get(&entity.get("target")?.to_lowercase()).copied()
    }

    fn targets(&self, name: Option<usize>) -> impl Iterator<Item = &Target> {
        name.into_iter().flat_map(|name| &self.named[name]).take(MOST_CHOICES)
    }

    fn add_mover(&mut self, entity: &'a MapEntity, fixtures: &mut Fixtures) {
        let Some((model, bounds)) = self.model_of(entity) else {
            if entity.brush_model().is_some() {
                self.note(entity, "names a model that the map lacks, and is left out");
            }
            return;
        };
        let mut rest = Pose::at(entity.origin());
        let slide = |lip: f32, speed: f32, wait: f32| {
            let direction = direction_of(entity);
            let travel = direction * (direction.abs().dot(bounds.size()) - number(entity, "lip", lip) * UNIT);
            (travel, nonzero(entity, "speed", speed) * UNIT, nonzero(entity, "wait", wait))
        };
        let phase = number(entity, "phase", 0.0);
        let ((door_speed, door_wait), mut relays) =
            (if self.is_old() { (100.0, 3.0) } else { (400.0, 2.0) }, Vec::new());
        let motion = match entity.class() {
            "func_ladder" => {
                fixtures.add(ladder(&self.level.models()[model], rest), Vec::new());
                return;
            }
            "func_door_rotating" => {
                let (axis, mut angle) = (axis_of(entity, 64, 128), nonzero(entity, "distance", 90.0));
                angle = if flag(entity, 2) { -angle } else { angle };
                if flag(entity, 1) {
                    (rest.rotation, angle) = (crate::math::turn(axis, angle % 360.0), -angle);
                }
                Motion::Turn { axis, angle, speed: nonzero(entity, "speed", 100.0), wait: nonzero(entity, "wait", 3.0) }
            }
            // The last two are other games' floors and walls.
            "func_static" | "func_wall" | "script_mover" => Motion::Still,
            "func_door" | "func_door_secret" => {
                let (mut travel, speed, wait) = slide(8.0, door_speed, door_wait);
                if flag(entity, 1) && entity.class() == "func_door" {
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
                rest.position.y -= height;
                Motion::Slide { travel: Vec3::Y * height, speed: nonzero(entity, "speed", 200.0) * UNIT, wait: 1.0 }
            }
            "func_bobbing" => {
                let travel = axis_of(entity, 1, 2) * number(entity, "height", 32.0) * UNIT;
                Motion::Bob { travel, period: nonzero(entity, "speed", 4.0), phase }
            }
            "func_rotating" => Motion::Spin { axis: axis_of(entity, 4, 8), speed: nonzero(entity, "speed", 100.0) },
            "func_pendulum" => {
                rest.rotation = entity.rotation();
                let length = bounds.min.y.abs().max(8.0 * UNIT);
                let period = std::f32::consts::TAU * libm::sqrtf(3.0 * length / self.gravity);
                Motion::Swing { axis: rest.rotation * Vec3::X, angle: number(entity, "speed", 30.0), period, phase }
            }
            "func_train" => self.path_of(entity, &mut relays),
            _ if self.family.is_some() => {
                self.note(entity, "is of an unknown class, and is kept still");
                Motion::Still
            }
            _ => return self.note(entity, "is of an unknown class, and is left out"),
        };
        let is_intricate = |piece: &Piece| matches!(piece, Piece::Convex(it) if it.planes().len() > MOST_TURNING_SIDES);
        let turns = matches!(motion, Motion::Spin { .. } | Motion::Swing { .. } | Motion::Turn { .. });
        let fault = match motion.validate() {
            Err(_) => Some("has numbers or a path that make no sense, and is kept still"),
            _ if turns
                && self.level.models()[model].solid_pieces(Layers::SOLID).any(|(piece, _)| is_intricate(piece)) =>
            {
                Some("has a brush with too many sides to turn, and is kept still")
            }
            _ => None,
        };
        fault.into_iter().for_each(|fault| self.note(entity, fault));
        let (motion, rest) = if fault.is_none() { (motion, rest) } else { (Motion::Still, Pose::at(entity.origin())) };
        let (slides, is_door) = (motion.stroke().is_some(), is_door(entity));
        let damage = match motion {
            Motion::Bob { .. } | Motion::Swing { .. } => DEADLY,
            _ => (nonzero(entity, "dmg", 2.0) * FRAMES_A_SECOND).clamp(0.0, DEADLY),
        };
        let mover = Mover {
            damage,
            crushes: is_door && flag(entity, 4) && self.family != Some(Family::Quake),
            ..Mover::new(motion, rest)
        };
        // Each corner has a relay, which fires the other entities that have the next corner's name.
        let relay = |name: Option<String>| {
            fixtures
                .add(Fixture { trigger: Some(Trigger::default()), ..Fixture::default() }, name.into_iter().collect())
        };
        let relays: Vec<Id> =
            if relays.iter().any(Option::is_some) { relays.into_iter().map(relay).collect() } else { Vec::new() };
        let by_stop =
            (!relays.is_empty()).then(|| Trigger { firing: Firing::ByStop, ..Trigger::new(Effect::None, relays) });
        let targets = if by_stop.is_some() { Vec::new() } else { targets_of(entity) };
        let fixture = Fixture {
            entity: self.entity,
            name: name_of(entity),
            pose: mover.pose(),
            solid: Some((self.level.models()[model].clone(), Look::Model(model))),
            mover: Some(mover),
            trigger: (slides && entity.get("target").is_some()).then(Trigger::default).or(by_stop),
            ..Fixture::default()
        };
        let id = fixtures.add(fixture, targets);

        // There are no weapons, so what the game opens by shooting opens by touch.
        let unnamed = entity.get("targetname").is_none();
        match entity.class() {
            "func_button" => fixtures.add_starter(bounds, rest, id, true, None),
            "func_plat" if unnamed => fixtures.add_starter(deck(bounds, 33.0 * UNIT), rest, id, true, None),
            _ if is_door => {
                let team = self.team_of(entity);
                let alone = (entity, bounds.shifted(entity.origin()));
                let (first, all) = team.as_ref().and_then(|team| self.teams.get(team)).copied().unwrap_or(alone);
                fixtures.answer_to(team.as_deref().unwrap_or_default(), id);
                fixtures.answer_to(&name_of(first), id);
                if number(entity, "health", 0.0) > 0.0 || unnamed && entity.class() == "func_door_secret" {
                    fixtures.add_starter(bounds, rest, id, true, team);
                } else if unnamed && std::ptr::eq(first, entity) {
                    let reach = Vec3::AXES[all.size().min_position()] * 120.0 * UNIT;
                    fixtures.add_starter(all.grown(reach), Pose::default(), id, false, team);
                }
            }
            _ => {}
        }
    }

    /// A train's path. `fired` gets each stop's target name, if any entity other than a corner has that name.
    fn path_of(&mut self, train: &MapEntity, fired: &mut Vec<Option<String>>) -> Motion {
        let (origin, speed) = (train.origin(), nonzero(train, "speed", 100.0));
        let (mut names, mut stops, mut repeat_from) = (Vec::new(), Vec::new(), None);
        let mut name = self.name_aimed_at(train);
        while let Some((at, corner)) = self.targets(name).find_map(|target| Some((target.at, target.corner?))) {
            repeat_from = names.iter().position(|&seen| seen == name);
            if repeat_from.is_some() || stops.len() == MOST_CHOICES {
                break;
            }
            let fires = self.targets(corner.next).any(|target| target.corner.is_none());
            fired.push(corner.next.filter(|_| fires).map(|next| self.spellings[next].clone()));
            names.push(std::mem::replace(&mut name, corner.next));
            stops.push(Stop {
                at: at - origin,
                wait: corner.wait,
                speed: corner.speed.unwrap_or(speed).max(1.0) * UNIT,
            });
        }
        self.places += stops.len();
        Motion::Path { stops: stops.into(), repeat_from }
    }

    fn add_trigger(&mut self, entity: &'a MapEntity, fixtures: &mut Fixtures) {
        let model = self.model_of(entity);
        let aimed_at = || self.targets(self.name_aimed_at(entity));
        let throw = |from: Vec3| Effect::Throw { to: aimed_at().map(|target| target.at).collect(), from: Some(from) };
        let effect = |effect: Effect| (Trigger::new(effect, []), Vec::new());
        let relay = |delay: f32, wait: f32| (Trigger { delay, wait, ..Trigger::default() }, targets_of(entity));
        let (trigger, targets) = match entity.class() {
            "trigger_push" if self.is_old() && entity.get("target").is_none() => {
                let velocity = direction_of(entity) * nonzero(entity, "speed", 1000.0) * 10.0 * UNIT;
                effect(Effect::Push(velocity.x, velocity.y, velocity.z))
            }
            "trigger_once" | "trigger_secret" => relay(number(entity, "delay", 0.0), -1.0),
            "trigger_relay" => relay(number(entity, "delay", 0.0), 0.0),
            "trigger_push" => effect(throw(entity.origin() + model.map_or(Vec3::ZERO, |(_, bounds)| bounds.centre()))),
            "target_push" if entity.get("target").is_some() => effect(throw(entity.origin())),
            "target_push" => {
                let velocity = direction_of(entity) * nonzero(entity, "speed", 1000.0) * UNIT;
                effect(Effect::Push(velocity.x, velocity.y, velocity.z))
            }
            "trigger_teleport" if flag(entity, 1) && !self.is_old() => return,
            "trigger_teleport" | "target_teleporter" => {
                let spawn = |to: &Target| Spawn { at: to.at - Vec3::Y * to.above_feet * UNIT, yaw: to.yaw };
                effect(Effect::Teleport { to: aimed_at().map(spawn).collect::<Arc<_>>(), speed: 400.0 * UNIT })
            }
            "trigger_hurt" => {
                let (hurt, wait) =
                    (Effect::Hurt(nonzero(entity, "dmg", 5.0).min(DEADLY)), if flag(entity, 16) { 1.0 } else { 0.1 });
                (Trigger { wait, off: flag(entity, 1), toggles: true, ..Trigger::new(hurt, []) }, Vec::new())
            }
            "target_kill" => effect(Effect::Hurt(DEADLY)),
            // These are for one team only, and nobody is on a team.
            "trigger_multiple" | "target_relay" if flag(entity, 1 | 2) && !self.is_old() => return,
            "trigger_multiple" => {
                relay(0.0, Some(number(entity, "wait", 0.5)).filter(|&wait| wait > 0.0).unwrap_or(-1.0))
            }
            "target_relay" if flag(entity, 4) => {
                (Trigger { firing: Firing::One, ..Trigger::default() }, targets_of(entity))
            }
            "target_relay" | "trigger_always" => relay(0.0, 0.0),
            "target_delay" => relay(number(entity, "delay", nonzero(entity, "wait", 1.0)), 0.0),
            "func_timer" => {
                let wait = number(entity, "wait", 1.0).max(0.0);
                (Trigger { firing: Firing::Timer, wait, off: true, ..Trigger::default() }, targets_of(entity))
            }
            _ => return,
        };
        self.places += match &trigger.effect {
            Effect::Throw { to, .. } => to.len(),
            Effect::Teleport { to, .. } => to.len(),
            _ => 0,
        };
        let fixture = Fixture {
            entity: self.entity,
            name: name_of(entity),
            pose: Pose::at(entity.origin()),
            trigger: Some(if trigger.validate().is_ok() { trigger } else { Trigger::default() }),
            volume: model.map(|(model, _)| Volume::new(self.level.models()[model].clone())),
            at_start: entity.class() == "func_timer" && flag(entity, 1) || entity.class() == "trigger_always",
            ..Fixture::default()
        };
        fixtures.add(fixture, targets);
    }
}
