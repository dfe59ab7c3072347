//! One client, as the hub knows it: its character, and what it is told.

use std::sync::Arc;

use glam::Vec3;

use super::{Message, Port, Update, look, queue::Origin};
use crate::{
    bodies::Intent,
    cameras::CameraCommand,
    collision::Id,
    math::Gaze,
    scene::{SceneCamera, SceneCharacter},
    simulation::{Command, Event, Input, Refusal, Simulation},
};

pub(super) struct Guest {
    pub number: u64,
    pub port: Port,
    pub player: Option<Id>,
    pub turns: u32,
    /// How many commands it has sent.
    commands: usize,
}

impl Guest {
    pub fn new(number: u64, port: Port) -> Self {
        Self { number, port, player: None, turns: 0, commands: 0 }
    }

    pub fn tell(&self, message: Message) {
        self.port.publish(Update::Message(message));
    }

    pub fn notify(&self, text: impl Into<String>) {
        self.tell(Message::Notice(text.into()));
    }

    /// Counts a command that it has sent.
    pub fn next_origin(&mut self) -> Origin {
        let origin = (self.number, self.commands);
        self.commands = self.commands.wrapping_add(1);
        origin
    }

    /// Tells it a tick's events, less those about the others' commands.
    pub fn tell_events(&self, events: &[Event], origins: &[Option<Origin>]) {
        let own = |event: &Event| {
            let mut event = event.clone();
            if let Event::Added { command, .. } | Event::Refused { command, .. } = &mut event {
                *command = origins.get(*command)?.filter(|origin| origin.0 == self.number)?.1;
            }
            Some(event)
        };
        let events: Arc<[Event]> = events.iter().filter_map(own).collect();
        if !events.is_empty() {
            self.tell(Message::Events(events));
        }
    }

    pub fn tell_routes(&self, point: Vec3, simulation: &mut Simulation) {
        let body = simulation.stage().usual_character().clone();
        self.tell(Message::Routes(simulation.routes(&body).links_so_far(point, crate::view::ROUTES_RADIUS).into()));
    }

    pub fn turn(&mut self, by: Gaze, simulation: &mut Simulation) -> Result<(), Refusal> {
        self.turns = self.turns.wrapping_add(1);
        let command = self.player.and_then(|player| look::turn(simulation, player, by));
        command.map_or(Ok(()), |command| simulation.apply(&command).map(drop))
    }

    /// Gives it the scene's player if that is free, or else a new character like it.
    pub fn give_character(&mut self, player_is_free: bool, simulation: &mut Simulation) -> Result<(), Refusal> {
        if self.player.is_some_and(|player| simulation.entity(player).is_some()) {
            return Ok(());
        }
        if player_is_free && simulation.entity(Simulation::PLAYER).is_some() {
            self.player = Some(Simulation::PLAYER);
            return Ok(());
        }
        let scene = simulation.stage().scene();
        let name = (2..).map(crate::view::player_name).find(|name| simulation.find(name).is_none()).unwrap_or_default();
        let character = SceneCharacter { name, settings: scene.player.settings.clone(), ..SceneCharacter::default() };
        let SceneCamera { settings, zones, .. } = scene.cameras.first().cloned().unwrap_or_default();
        self.player = simulation.apply(&Command::AddCharacter(Box::new(character)))?;
        let Some(target) = self.player else { return Ok(()) };
        let Some(id) = simulation.apply(&Command::AddCamera { target, settings: Box::new(settings) })? else {
            return Ok(());
        };
        simulation.apply(&Command::Camera { id, command: CameraCommand::Zones(zones) }).map(drop)
    }

    /// Leaves the scene's player standing, and removes any other. It gives the id of the character, if it had one.
    pub fn give_character_back(&mut self, simulation: &mut Simulation) -> Option<Id> {
        let id = self.player.take()?;
        // These are refused only if someone has removed the entity already.
        if id == Simulation::PLAYER {
            let command = CameraCommand::Fly(Vec3::ZERO);
            _ = simulation.apply(&Command::Intent { id, intent: Intent::default() });
            if simulation.get::<Input>(id).is_some() {
                _ = simulation.apply(&Command::Input { id, input: Input::default() });
            }
            _ = simulation.apply(&Command::Camera { id: Simulation::PLAYER_CAMERA, command });
        } else {
            _ = simulation.apply(&Command::Remove { id });
        }
        Some(id)
    }
}
