//! The game: players among crates, with a button of its own that kicks them.

use std::{net::SocketAddr, sync::Arc};

use gardariki_core::{
    bodies::{Body, BodyShape, Character, CharacterSettings, Intent, RigidBody},
    collision::Id,
    formats::GameFiles,
    glam::{Vec3, vec3},
    math::{Gaze, Pose, Random},
    scene::Stage,
    simulation::{Checkpoint, Command, Input, Phase, Simulation},
};
use ggrs::{GgrsRequest, PredictRepeatLast};

use crate::Fallible;

const YARD: &str = "(
    rules: (player: false, cameras: false),
    spawns: [(at: (-4, 0, 6)), (at: (4, 0, 6)), (at: (0, 0, -6))],
    solids: [
        (shape: Box(18, 1, 18), at: (0, -1, 0)),
        (shape: Box(1, 9, 18), at: (-8.5, 0, 0), copies: 2, spacing: (17, 0, 0)),
        (shape: Box(18, 9, 1), at: (0, 0, -8.5), copies: 2, spacing: (0, 0, 17)),
    ],
)";
const KICK: u32 = 0;
/// Metres.
const KICK_REACH: f32 = 2.0;

/// What a player sends for each frame: degrees of yaw, jump and kick.
pub type Keys = (i16, bool, bool);
/// A component of ours, on each player: how many crates they have kicked.
type Kicks = u32;

pub struct Netcode;

impl ggrs::Config for Netcode {
    type Input = Keys;
    type InputPredictor = PredictRepeatLast;
    type State = Arc<Checkpoint>;
    type Address = SocketAddr;
}

/// Stands in for a person, who runs after one crate and then another, and kicks now and then.
pub fn keys(simulation: &Simulation, player: usize) -> Keys {
    let whim = |ticks: u64| Random::new(simulation.tick() / ticks * 8 + player as u64);
    let crates = ids_with::<RigidBody>(simulation);
    let wanted = crates.get(whim(200).below(crates.len())).and_then(|&id| simulation.get::<Pose>(id));
    let own = simulation.get::<Character>(players(simulation)[player]);
    let yaw = Gaze::along(wanted.unwrap_or_default().position - own.unwrap_or_default().centre).yaw;
    ((yaw / 20.0).round() as i16 * 20, whim(31).below(8) == 0, whim(23).below(3) == 0)
}

pub fn start() -> Fallible<Simulation> {
    let mut simulation = Simulation::new(&Stage::from_ron("yard", YARD.as_bytes(), GameFiles::default())?);
    simulation.register::<Kicks>("kicks")?;
    simulation.add_system(Phase::Start, kick);
    for number in 0..18 {
        let at = vec3((number % 3 - 1) as f32, 0.4 + 0.8 * (number / 9) as f32, (number / 3 % 3 - 1) as f32);
        simulation.apply(&Command::AddBody(Box::new(Body::new(BodyShape::Box(0.7, 0.7, 0.7), at))))?;
    }
    Ok(simulation)
}

/// In the order in which they joined.
pub fn players(simulation: &Simulation) -> Vec<Id> {
    ids_with::<Character>(simulation)
}

/// Sorted, since the order of a query changes with a rollback.
fn ids_with<T: Send + Sync + 'static>(simulation: &Simulation) -> Vec<Id> {
    let mut ids: Vec<Id> = simulation.world().query::<(&Id, &T)>().iter().map(|(id, _)| *id).collect();
    ids.sort_unstable();
    ids
}

/// Every peer does this at the same tick. A newcomer has none of the solver's memory, so all of them drop it.
pub fn admit(simulation: &mut Simulation, count: usize) -> Fallible {
    simulation.apply(&Command::RebuildSolver)?;
    for _ in players(simulation).len()..count {
        let id = simulation.apply(&Command::AddCharacter(Box::default()))?.ok_or("no character was added")?;
        simulation.set(id, Kicks::default())?;
    }
    Ok(())
}

pub fn kicks(simulation: &Simulation) -> Kicks {
    simulation.world().query::<&Kicks>().iter().sum()
}

fn kick(simulation: &mut Simulation) {
    for player in players(simulation) {
        let pressed = simulation.get::<Input>(player).is_some_and(|input| input.pressed(KICK));
        let body = simulation.get::<Character>(player).zip(simulation.get::<Arc<CharacterSettings>>(player));
        let Some(feet) = body.filter(|_| pressed).map(|(character, settings)| character.feet(&settings)) else {
            continue;
        };
        for id in ids_with::<RigidBody>(simulation) {
            let away = simulation.get::<Pose>(id).unwrap_or_default().position - feet;
            let strike = Command::Strike { id, impulse: (away.normalize_or_zero() + Vec3::Y) * 200.0, at: None };
            if away.length() < KICK_REACH
                && simulation.apply(&strike).is_ok()
                && let Some(Ok(mut kicks)) =
                    simulation.entity(player).map(|it| simulation.world().get::<&mut Kicks>(it))
            {
                *kicks += 1;
            }
        }
    }
}

/// All that joins ggrs to a simulation.
pub fn obey(simulation: &mut Simulation, request: GgrsRequest<Netcode>) -> Fallible {
    match request {
        GgrsRequest::SaveGameState { cell, frame } => {
            cell.save(frame, Some(Arc::new(simulation.checkpoint())), Some(simulation.hash().into()));
        }
        GgrsRequest::LoadGameState { cell, .. } => simulation.restore(&*cell.load().ok_or("no such state")?)?,
        GgrsRequest::AdvanceFrame { inputs } => {
            let commands = players(simulation).into_iter().zip(inputs).flat_map(|(id, ((yaw, jump, kick), _))| {
                [
                    Command::Look { id, gaze: Gaze { yaw: yaw.into(), pitch: 0.0 } },
                    Command::Intent { id, intent: Intent::moving(1.0, 0.0).with_jump(jump) },
                    Command::Input { id, input: Input::default().with_button(KICK, kick) },
                ]
            });
            simulation.step(&commands.collect::<Vec<_>>());
        }
    }
    Ok(())
}
