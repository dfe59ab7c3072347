//! Finding characters that tremble where they should rest.

use std::{collections::BTreeMap, sync::Arc};

use gardariki_core::{
    bodies::{Character, CharacterSettings, Intent},
    collision::{Id, Layers, Query, Shape, SolidId},
    glam::Vec3,
    math::{Gaze, Pose, rounding},
    simulation::{Command, Event, Obstacle, Simulation},
};

use super::judge::Fault;

/// Metres in a tick that could be seen.
const LEAST: f32 = 0.001;
/// Metres within which another thing may be what moves it.
const NEAR: f32 = 0.5;
/// Of the last 32 ticks, how many may have turned it back.
const MOST_TURNS: u32 = 7;

struct Trace {
    asked: (Intent, Gaze),
    at: Vec3,
    /// Its last move that was large enough.
    way: Vec3,
    /// A bit for each tick that went against that.
    turns: u32,
}

/// The characters that stand on the level, with nothing else near, and are asked the same in every tick.
#[derive(Default)]
pub struct Shaking(BTreeMap<Id, Trace>);

impl Shaking {
    pub fn look(&mut self, simulation: &Simulation, commands: &[Command]) -> Result<(), Fault> {
        let is_fast = |[before, after]: [Pose; 2]| before.position.distance(after.position) > NEAR / 2.0;
        // It may have struck, and be far away already.
        if simulation.world().query::<&Obstacle>().iter().any(|solid| is_fast(solid.poses())) {
            self.0.clear();
        }
        let mut found = Vec::new();
        // What goes out and back within a tick may have struck too.
        let is_pushed = |own: Id| {
            simulation.carried().any(|id| id == own)
                || commands.iter().any(|command| matches!(*command, Command::Drive { id, .. } if id == own))
                || simulation.events().iter().any(|event| matches!(*event, Event::Teleported { id } if id == own))
        };
        let mut characters = simulation.world().query::<(&Id, &Character, &Arc<CharacterSettings>, &Intent)>();
        for (&id, character, settings, &intent) in &mut characters {
            let (at, asked) = (character.centre, (intent, character.gaze));
            let was = self.0.remove(&id).filter(|was| was.asked == asked);
            // It walks to and fro about a point that it is pulled towards, and on and off a belt that throws it back.
            if character.floor.is_none_or(|floor| floor.belt != Vec3::ZERO) || character.up() != Vec3::Y {
                continue;
            }
            let mut trace = was.unwrap_or(Trace { asked, at, way: Vec3::ZERO, turns: 0 });
            let way = at - std::mem::replace(&mut trace.at, at);
            trace.turns <<= 1;
            if way.length() > LEAST + 4.0 * rounding(at) && way.dot(std::mem::replace(&mut trace.way, way)) < 0.0 {
                let near = Shape::Box { half: character.shape(settings).half() + NEAR };
                simulation.space().overlap_all(near, at, Layers::ALL.into(), &mut found);
                let is_alone = found.iter().all(|it| !matches!(it.solid, SolidId::Entity(other) if other != id));
                trace.turns = if is_alone && !is_pushed(id) { trace.turns | 1 } else { 0 };
            }
            if trace.turns.count_ones() > MOST_TURNS {
                return Err(Fault {
                    kind: "shakes",
                    tick: simulation.tick(),
                    text: format!("{id:?} at {at}, by {way}"),
                });
            }
            self.0.insert(id, trace);
        }
        Ok(())
    }
}
