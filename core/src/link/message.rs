//! What passes between a simulation and its clients. All but a stage is plain serde data, fit for a socket.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{
    agents::Way,
    bodies::CharacterSettings,
    collision::Id,
    math::Gaze,
    scene::Stage,
    simulation::{CharacterFrame, Command, Event, Frame},
};

/// What a client can ask.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Request {
    /// Is given to the next tick.
    Command(Command),
    /// Asks for a character: the scene's player if nobody has it, and otherwise a new one.
    Play,
    /// Gives the character back, as leaving does.
    Watch,
    /// Turns the client's character by these degrees, or its camera if that orbits. Being relative, a turn that is
    /// on its way cannot undo the heading that a teleporter sets.
    Turn(Gaze),
    /// Stops or resumes time, for every client.
    Pause(bool),
    /// Pauses, and runs one tick.
    Step,
    /// Sets simulated seconds for each real one, from 1/64 to 64.
    Speed(f32),
    /// Asks for a [`Message::Routes`] about a point.
    Routes(Vec3),
}

/// The state after a tick, as one client is told it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// What there is to see.
    pub frame: Arc<Frame>,
    /// The character that this client plays.
    pub player: Option<Id>,
    /// Its settings.
    pub settings: Option<Arc<CharacterSettings>>,
    /// How many of this client's [`Request::Turn`]s the frame shows. It wraps round.
    pub turns: u32,
    /// Whether time stands still.
    pub paused: bool,
    /// Simulated seconds for each real one.
    pub speed: f32,
    /// Real seconds that a tick takes to work out, averaged over the last few dozen. Zero without `threads`.
    pub step_seconds: f32,
}

impl Snapshot {
    pub(super) fn own(&self) -> Option<&CharacterFrame> {
        self.frame.character(self.player?)
    }
}

/// What a client is told, apart from the stage.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Message {
    /// The newest state. It replaces any that has not been read.
    Frame(Arc<Snapshot>),
    /// What happened in one tick.
    Events(Arc<[Event]>),
    /// Something for a person to read, such as why a request was refused.
    Notice(String),
    /// This many events and notices were left out, since the client had stopped reading.
    Missed(u64),
    /// The routes of the level's usual character within 8 m of the point that was asked about, as
    /// [`Routes::links_near`](crate::simulation::Routes::links_near) gives them. So as not to hold up the
    /// simulation, new ground is surveyed over several requests, the nearest first.
    Routes(Arc<[(Vec3, Vec3, Way)]>),
}

/// What a client is told.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Update {
    /// The level and scene of the frames that follow. It comes first, and again when the simulation is replaced.
    Stage(Stage),
    /// All else.
    Message(Message),
}
