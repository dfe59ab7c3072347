//! Playing a world, and finding what must not be.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use gardariki_core::{
    bodies::{Character, CharacterSettings, Mover, Probes, RigidBody},
    collision::{Collider, Id, Layers, Mesh, PlacedMesh, Query, Shape},
    formats::GameFiles,
    glam::{Affine3A, Vec2, Vec3},
    hecs::{self, With, Without},
    math::{Pose, Random},
    save::Replay,
    scene::{Look, Stage},
    simulation::{Chunk, Command, Event, Life, Name, Obstacle, Simulation},
};

use super::{
    recipe::{CABIN, Entry, Recipe},
    shaking::Shaking,
};

pub struct Fault {
    pub kind: &'static str,
    pub tick: u64,
    pub text: String,
}

#[derive(Default)]
pub struct Played {
    pub character_ticks: u64,
    /// Those that began free, and in which nothing was put anywhere.
    pub judged: u64,
    pub body_ticks: u64,
    pub crushes: u64,
    pub twins: u64,
    pub hash: u64,
}

impl Played {
    pub fn add(&mut self, other: &Self) {
        self.character_ticks += other.character_ticks;
        self.judged += other.judged;
        self.body_ticks += other.body_ticks;
        self.crushes += other.crushes;
        self.twins += other.twins;
        self.hash = Random::new(self.hash ^ other.hash).bits();
    }
}

fn ids<Q: hecs::Query>(simulation: &Simulation) -> Vec<Id> {
    let mut ids = Vec::from_iter(simulation.world().query::<With<&Id, Q>>().iter().copied());
    ids.sort_unstable();
    ids
}

fn hills() -> Chunk {
    let mut random = Random::new(1);
    let field = Mesh::height_field(9, (0..81).map(|_| random.between(0.0, 0.7)).collect(), Vec2::splat(0.7)).unwrap();
    let placed = PlacedMesh::new(Arc::new(field), Affine3A::IDENTITY).unwrap();
    Chunk::new("hills", Collider::new([]).with_meshes(vec![(placed, Layers::NONE)])).unwrap()
}

pub fn commands(recipe: &Recipe, simulation: &Simulation) -> Vec<Command> {
    orders(recipe, simulation, |ticks| ticks.contains(&simulation.tick()))
}

pub fn orders(recipe: &Recipe, simulation: &Simulation, is_due: impl Fn(&Range<u64>) -> bool) -> Vec<Command> {
    let command = |entry: &Entry| {
        let Entry::Order { ticks, text, pick, velocity } = entry else { return None };
        let mut text = is_due(ticks).then(|| text.clone())?;
        if text == "$hills" {
            return Some(Command::AddChunk { chunk: hills(), pose: Pose::at(*velocity), look: Look::Hidden });
        }
        let mut random = Random::new(simulation.tick() / 9 + 1000 * *pick as u64);
        let [jump, crouch, sprint, dash] = [2, 8, 2, 3].map(|odds| random.below(odds) == 0);
        let keys = format!(
            "(forward: 1, right: {}, jump: {jump}, crouch: {crouch}, sprint: {sprint}, dash: {dash})",
            random.between(-1.0, 1.0)
        );
        text = text.replace("$keys", &keys);
        let is_joint = |id: &Id| simulation.joint_position(*id).is_some();
        let is_presser = |id: &Id| simulation.get::<Name>(*id).is_some_and(|name| name.0 == "presser");
        let kinds = [
            ("$presser", ids::<(&Character, &Name)>(simulation).into_iter().filter(is_presser).collect()),
            ("$character", ids::<&Character>(simulation)),
            ("$solid", ids::<Without<&Obstacle, hecs::Or<&Mover, &RigidBody>>>(simulation)),
            ("$body", ids::<&RigidBody>(simulation)),
            ("$joint", ids::<&Pose>(simulation).into_iter().filter(is_joint).collect()),
            ("$mover", ids::<&Mover>(simulation)),
        ];
        if let Some((word, ids)) = kinds.iter().find(|(word, _)| text.contains(word)) {
            let id = *ids.get(pick % ids.len().max(1))?;
            let onward =
                simulation.get::<Pose>(id).unwrap_or_default().position + *velocity * simulation.tick_seconds();
            let onward = format!("(position: ({}, {}, {}), rotation: (0, 0, 0, 1))", onward.x, onward.y, onward.z);
            text = text.replace(word, &format!("({})", id.0)).replace("$onward", &onward);
        }
        Some(text.parse().unwrap_or_else(|error| panic!("{text}: {error}")))
    };
    recipe.entries.iter().filter_map(command).collect()
}

/// Which side of the room's shell, of the wall and of the cabin a point is on.
type Sides = [bool; 3];

/// A character in the room, after a tick.
#[derive(Clone, Copy)]
struct Seen {
    sides: Sides,
    at: Vec3,
    /// For how many fair ticks in a row it has been in a solid, and not been said to be crushed. Zero if it is free.
    stuck: u32,
}

/// What was in the room after the last tick, and where.
#[derive(Default)]
struct Watch {
    bodies: super::bodies::Watch,
    characters: BTreeMap<Id, Seen>,
    shaking: Shaking,
}

impl Watch {
    /// `is_fair` unless something was put somewhere, which may be in or beyond anything.
    fn look(
        &mut self,
        recipe: &Recipe,
        simulation: &Simulation,
        is_fair: bool,
        played: &mut Played,
    ) -> Result<(), Fault> {
        let fault = |kind, text| Err(Fault { kind, tick: simulation.tick(), text });
        let [wall, cabin] =
            ["wall", "cabin"].map(|name| simulation.find(name).and_then(|id| simulation.get::<Pose>(id)));
        let mut characters = simulation.world().query::<(&Id, &Character, &Arc<CharacterSettings>, &Life)>();
        for (&id, character, settings, life) in &mut characters {
            let (at, was) = (character.centre, self.characters.remove(&id));
            let before = was.filter(|was| was.stuck == 0 && is_fair && !life.teleported).map(|was| (was.sides, was.at));
            let shape = if settings.probes == Probes::Off { character.shape(settings) } else { Shape::POINT };
            let inside = simulation.space().overlap(shape, at, Layers::PLAYER.into());
            let sides = [
                recipe.room.contains(at),
                wall.is_some_and(|wall| wall.to_local(at).x > 0.0),
                cabin.is_some_and(|cabin| CABIN.contains(cabin.to_local(at))),
            ];
            (played.character_ticks, played.judged) =
                (played.character_ticks + 1, played.judged + u64::from(before.is_some()));
            match (before, inside) {
                (Some((_, from)), Some(overlap)) => {
                    return fault("inside", format!("{id:?} from {from} to {at}: {overlap:?}"));
                }
                (Some((then, from)), _) if then != sides => {
                    return fault("through", format!("{id:?} from {from} to {at}: {then:?} became {sides:?}"));
                }
                _ => {}
            }
            // Every place that anyone is put is in the room, so that is the right side of whatever is there.
            if !sides[0] {
                let kind = if life.teleported { "put outside" } else { "out on the wrong side" };
                return fault(kind, format!("{id:?} from {:?} to {at}", was.map(|was| was.at)));
            }
            let is_crushed = || simulation.moved(id).is_some_and(|moved| moved.crushed.is_some());
            let so_far = || was.filter(|_| is_fair && !life.teleported && !is_crushed()).map_or(0, |was| was.stuck);
            let stuck = inside.map_or(0, |_| so_far() + 1);
            if stuck > 3 {
                return fault("stays inside", format!("{id:?} at {at}: {inside:?}"));
            }
            self.characters.insert(id, Seen { sides, at, stuck });
        }
        played.body_ticks += self.bodies.look(recipe, simulation, is_fair)?;
        Ok(())
    }
}

/// Whether a command puts a solid somewhere, or changes a hull.
fn puts(command: &Command, simulation: &Simulation) -> bool {
    match command {
        Command::MoveSolid { id, pose } => {
            simulation.get::<Pose>(*id).is_some_and(|now| now.position.distance(pose.position) > 2.0)
        }
        Command::AddSolid { .. } | Command::AddMover(_) | Command::AddChunk { .. } => true,
        _ => matches!(command, Command::PlaceSolid { .. } | Command::Tune { .. }),
    }
}

/// The events of a tick but those about its commands, since a replay holds no refused ones.
pub fn happenings(simulation: &Simulation) -> Vec<Event> {
    let is_reply = |event: &&Event| matches!(event, Event::Added { .. } | Event::Refused { .. });
    simulation.events().iter().filter(|event| !is_reply(event)).cloned().collect()
}

pub fn start(recipe: &Recipe, stage: &Stage, threads: usize) -> Simulation {
    let mut simulation = Simulation::new(stage);
    simulation.set_threads(threads);
    simulation.supply_chunks(|_| Some(hills()));
    simulation.apply(&Command::TickRate(recipe.rate)).unwrap();
    simulation
}

/// A world that has been played to its end, and recorded.
pub struct Original {
    pub simulation: Simulation,
    /// Of each tick: without the replies to its commands, and with them.
    pub events: Vec<(Vec<Event>, Vec<Event>)>,
    pub played: Played,
}

pub fn play(recipe: &Recipe, record: Option<&str>) -> Result<Original, Fault> {
    let stage = Stage::from_ron("world", recipe.scene().as_bytes(), GameFiles::default());
    let stage = stage.map_err(|error| Fault { kind: "refused", tick: 0, text: error.to_string() })?;
    let (mut simulation, mut played) = (start(recipe, &stage, 1), Played::default());
    let (mut watch, mut events) = (Watch::default(), Vec::new());
    simulation.start_recording();
    let judged = (0..recipe.ticks).try_for_each(|_| {
        let commands = commands(recipe, &simulation);
        let is_fair = !commands.iter().any(|command| puts(command, &simulation));
        simulation.step(&commands);
        events.push((happenings(&simulation), simulation.events().to_vec()));
        watch.shaking.look(&simulation, &commands)?;
        watch.look(recipe, &simulation, is_fair, &mut played)
    });
    record.into_iter().for_each(|path| Replay::of(&simulation).unwrap().write(path).unwrap());
    judged?;
    played.hash = simulation.hash();
    played.crushes =
        events.iter().flat_map(|tick| &tick.0).filter(|event| matches!(event, Event::Crushed { .. })).count() as u64;
    Ok(Original { simulation, events, played })
}
