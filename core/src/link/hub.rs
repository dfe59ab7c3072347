//! The simulation's side of the link: who has joined, what they ask, and what they are told.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Select, Sender, unbounded};
use glam::Vec3;

use super::{Client, Message, Port, Request, Snapshot, Update, look, pair};
use crate::{
    bodies::Intent,
    cameras::CameraCommand,
    collision::Id,
    save::Playback,
    scene::SceneCharacter,
    simulation::{Command, Event, Refusal, Simulation},
};

pub(super) const SLOWEST: f32 = 1.0 / 64.0;
pub(super) const FASTEST: f32 = 64.0;
/// Commands that may wait for a tick, as they do through a pause. More are refused with a notice.
const MOST_WAITING: usize = 1 << 16;
/// The weight of the newest tick in the average of their cost.
const COST_WEIGHT: f32 = 1.0 / 32.0;

pub(super) enum Order {
    Join(Port),
    Replace(Box<Simulation>),
    Notify(String),
    Stop,
}

/// Reaches a [`Link`](super::Link) or a [`Hub`] from any thread.
#[derive(Clone)]
pub struct Handle {
    orders: Sender<Order>,
}

impl Handle {
    /// Joins, to watch. The client is first sent the stage and a frame. If the simulation has stopped, it is closed.
    pub fn client(&self) -> Client {
        let (client, port) = pair();
        self.order(Order::Join(port));
        client
    }

    /// Runs another simulation in place of this one. The clients stay, and those who played get a character in it.
    pub fn replace(&self, simulation: Simulation) {
        self.order(Order::Replace(Box::new(simulation)));
    }

    /// Shows every client a message.
    pub fn notify(&self, text: impl Into<String>) {
        self.order(Order::Notify(text.into()));
    }

    pub(super) fn order(&self, order: Order) {
        // Once the hub has gone the order is dropped, which closes a joining client's port.
        _ = self.orders.send(order);
    }
}

struct Guest {
    number: u64,
    port: Port,
    player: Option<Id>,
    turns: u32,
    /// How many commands it has sent.
    commands: usize,
}

impl Guest {
    fn tell(&self, message: Message) {
        self.port.publish(Update::Message(message));
    }
}

/// A guest's number, and which of its commands this is.
type Origin = (u64, usize);

/// All the intents sent for one character since the last tick.
struct Intents {
    /// Everything that any of them asked for, so that a tap shorter than a tick counts.
    merged: Intent,
    last: Intent,
    origin: Origin,
}

/// The link without its thread, for a host that steps the simulation in its own loop.
///
/// In the events that a client is sent, `command` counts that client's own commands from zero, and it is not told of
/// the others' commands.
pub struct Hub {
    handle: Handle,
    orders: Receiver<Order>,
    guests: Vec<Guest>,
    joined: u64,
    waiting: Vec<(Command, Origin)>,
    intents: BTreeMap<Id, Intents>,
    lends_player: bool,
    paused: bool,
    /// Single ticks asked for and not yet run.
    steps: u32,
    speed: f32,
    step_seconds: f32,
    /// Whether there is news for a frame.
    changed: bool,
    pub(super) stopped: bool,
    /// What runs the ticks in place of the clients.
    pub(super) playback: Option<Playback>,
}

impl Default for Hub {
    fn default() -> Self {
        Self::new()
    }
}

impl Hub {
    /// A hub that nobody has joined.
    pub fn new() -> Self {
        let (sender, orders) = unbounded();
        Self {
            handle: Handle { orders: sender },
            orders,
            guests: Vec::new(),
            joined: 0,
            waiting: Vec::new(),
            intents: BTreeMap::new(),
            lends_player: true,
            paused: false,
            steps: 0,
            speed: 1.0,
            step_seconds: 0.0,
            changed: false,
            stopped: false,
            playback: None,
        }
    }

    /// For a host that drives the scene's player itself: every client that plays gets a new character.
    pub fn keeping_player(mut self) -> Self {
        self.lends_player = false;
        self
    }

    /// What clients join through.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Whether a client has stopped time.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// The speed that clients have asked for. The host owns the clock, and may heed it.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Use it in place of [`Simulation::step`]: it reads the clients' requests, runs a tick with `commands` followed
    /// by theirs, and sends the frame. It never blocks. While paused it runs nothing, and returns false.
    pub fn step(&mut self, simulation: &mut Simulation, commands: &[Command]) -> bool {
        self.receive(simulation);
        let stepped = self.tick(simulation, commands);
        self.publish(simulation);
        stepped
    }

    /// Sends every client away, and takes back their characters, which dropping it cannot.
    pub fn close(mut self, simulation: &mut Simulation) {
        (0..self.guests.len()).for_each(|index| self.take_character_back(index, simulation));
    }

    /// Sleeps until there is something to receive, or until the deadline.
    pub(super) fn wait(&self, deadline: Option<Instant>) {
        let mut select = Select::new();
        select.recv(&self.orders);
        self.guests.iter().for_each(|guest| _ = select.recv(&guest.port.requests));
        match deadline {
            Some(deadline) => _ = select.ready_deadline(deadline),
            None => _ = select.ready(),
        }
    }

    pub(super) fn receive(&mut self, simulation: &mut Simulation) {
        for _ in 0..self.orders.len() {
            let Ok(order) = self.orders.try_recv() else { break };
            self.obey(order, simulation);
        }
        let mut index = 0;
        'guests: while index < self.guests.len() {
            // Only what is there now, so that a flood cannot hold up the tick.
            for _ in 0..=self.guests[index].port.requests.len() {
                match self.guests[index].port.request(Duration::ZERO) {
                    Ok(Some(request)) => self.grant(index, request, simulation),
                    Ok(None) => break,
                    Err(_) => {
                        self.take_character_back(index, simulation);
                        self.guests.remove(index);
                        continue 'guests;
                    }
                }
            }
            index += 1;
        }
    }

    fn obey(&mut self, order: Order, simulation: &mut Simulation) {
        self.changed = true;
        match order {
            Order::Join(port) => {
                port.publish(Update::Stage(simulation.stage().clone()));
                self.guests.push(Guest { number: self.joined, port, player: None, turns: 0, commands: 0 });
                self.joined += 1;
            }
            Order::Replace(_) if self.playback.is_some() => self.notify("a replay is playing, so the scene stays"),
            Order::Replace(mut new) => {
                if simulation.journal().is_some() {
                    new.start_recording();
                    self.notify("the recording starts again with this scene");
                }
                *simulation = *new;
                self.intents.clear();
                let (dropped, mut players) = (std::mem::take(&mut self.waiting), Vec::new());
                for (index, guest) in self.guests.iter_mut().enumerate() {
                    guest.port.publish(Update::Stage(simulation.stage().clone()));
                    if dropped.iter().any(|(_, origin)| origin.0 == guest.number) {
                        guest.tell(Message::Notice("commands for the old scene were dropped".into()));
                    }
                    players.extend(guest.player.take().map(|player| (player, index)));
                }
                players.sort_unstable();
                players.into_iter().for_each(|(_, index)| self.grant(index, Request::Play, simulation));
            }
            Order::Notify(text) => self.notify(&text),
            Order::Stop => self.stopped = true,
        }
    }

    fn notify(&self, text: &str) {
        self.guests.iter().for_each(|guest| guest.tell(Message::Notice(text.to_owned())));
    }

    fn grant(&mut self, index: usize, request: Request, simulation: &mut Simulation) {
        self.changed |= !matches!(request, Request::Command(_) | Request::Turn(_));
        let mut outcome = Ok(());
        match request {
            Request::Command(_) | Request::Play if self.playback.is_some() => {
                self.guests[index].tell(Message::Notice("this is a replay, which can only be watched".into()));
            }
            Request::Command(command) => outcome = self.queue(index, command),
            Request::Play => outcome = self.give_character(index, simulation),
            Request::Watch => self.take_character_back(index, simulation),
            Request::Turn(by) => {
                let guest = &mut self.guests[index];
                guest.turns = guest.turns.wrapping_add(1);
                if let Some(command) = guest.player.and_then(|player| look::turn(simulation, player, by)) {
                    outcome = simulation.apply(&command).map(drop);
                }
            }
            Request::Pause(paused) => (self.paused, self.steps) = (paused, if paused { self.steps } else { 0 }),
            Request::Step => (self.paused, self.steps) = (true, self.steps.saturating_add(1)),
            Request::Speed(speed) if (SLOWEST..=FASTEST).contains(&speed) => self.speed = speed,
            Request::Speed(speed) => {
                outcome = Err(Refusal::BadValue(format!("the speed is {speed}, but must be from 1/64 to 64")));
            }
        }
        if let Err(refusal) = outcome {
            self.guests[index].tell(Message::Notice(format!("refused: {refusal}")));
        }
    }

    fn queue(&mut self, index: usize, command: Command) -> Result<(), Refusal> {
        let guest = &mut self.guests[index];
        let origin = (guest.number, guest.commands);
        guest.commands = guest.commands.wrapping_add(1);
        if self.waiting.len() + self.intents.len() >= MOST_WAITING {
            return Err(Refusal::BadValue(format!("{MOST_WAITING} commands are already waiting for a tick")));
        }
        match command {
            Command::Intent { id, intent: last } if (last.forward + last.right).is_finite() => {
                let earlier = self.intents.get(&id).map_or(last, |intents| intents.merged);
                let either = |new: f32, old: f32| if new == 0.0 { old } else { new };
                let merged = Intent {
                    forward: either(last.forward, earlier.forward),
                    right: either(last.right, earlier.right),
                    jump: last.jump || earlier.jump,
                    crouch: last.crouch || earlier.crouch,
                };
                self.intents.insert(id, Intents { merged, last, origin });
            }
            command => self.waiting.push((command, origin)),
        }
        Ok(())
    }

    fn give_character(&mut self, index: usize, simulation: &mut Simulation) -> Result<(), Refusal> {
        if self.guests[index].player.is_some_and(|player| simulation.entity(player).is_some()) {
            return Ok(());
        }
        let taken = self.guests.iter().any(|guest| guest.player == Some(Simulation::PLAYER));
        if self.lends_player && !taken && simulation.entity(Simulation::PLAYER).is_some() {
            self.guests[index].player = Some(Simulation::PLAYER);
            return Ok(());
        }
        let scene = simulation.stage().scene();
        let character = SceneCharacter { settings: scene.player.settings.clone(), ..SceneCharacter::default() };
        let settings = Box::new(scene.cameras.first().map(|camera| camera.settings.clone()).unwrap_or_default());
        let player = simulation.apply(&Command::AddCharacter(Box::new(character)))?;
        self.guests[index].player = player;
        player.map_or(Ok(()), |target| simulation.apply(&Command::AddCamera { target, settings }).map(drop))
    }

    fn take_character_back(&mut self, index: usize, simulation: &mut Simulation) {
        let Some(id) = self.guests[index].player.take() else { return };
        self.intents.remove(&id);
        self.changed = true;
        // These are refused only if someone has removed the entity already.
        if id == Simulation::PLAYER {
            let command = CameraCommand::Fly(Vec3::ZERO);
            _ = simulation.apply(&Command::Intent { id, intent: Intent::default() });
            _ = simulation.apply(&Command::Camera { id: Simulation::PLAYER_CAMERA, command });
        } else {
            _ = simulation.apply(&Command::Remove { id });
        }
    }

    /// Runs a tick, unless paused with no single step owed.
    pub(super) fn tick(&mut self, simulation: &mut Simulation, own: &[Command]) -> bool {
        if self.paused && self.steps == 0 {
            return false;
        }
        if self.playback.as_ref().is_some_and(|playback| playback.ticks_left() == 0) {
            (self.paused, self.steps, self.changed) = (true, 0, true);
            self.notify("the replay has ended");
            return false;
        }
        self.steps = self.steps.saturating_sub(1);
        self.intents.retain(|&id, intents| {
            self.waiting.push((Command::Intent { id, intent: intents.merged }, intents.origin));
            std::mem::replace(&mut intents.merged, intents.last) != intents.last
        });
        let (mut commands, mut origins) = (own.to_vec(), vec![None; own.len()]);
        for (command, origin) in self.waiting.drain(..) {
            commands.push(command);
            origins.push(Some(origin));
        }
        let start = Instant::now();
        match &mut self.playback {
            Some(playback) => _ = playback.step(simulation),
            None => simulation.step(&commands),
        }
        let divergence = self.playback.as_ref().and_then(Playback::divergence);
        if let Some(divergence) = divergence.filter(|divergence| divergence.tick == simulation.tick()) {
            self.notify(&divergence.to_string());
        }
        let weight = if self.step_seconds > 0.0 { COST_WEIGHT } else { 1.0 };
        self.step_seconds += (start.elapsed().as_secs_f32() - self.step_seconds) * weight;
        self.changed = true;
        self.tell_events(simulation.events(), &origins);
        true
    }

    fn tell_events(&self, events: &[Event], origins: &[Option<Origin>]) {
        for guest in &self.guests {
            let for_guest = |event: &Event| {
                let mut event = event.clone();
                if let Event::Added { command, .. } | Event::Refused { command, .. } = &mut event {
                    *command = origins.get(*command)?.filter(|origin| origin.0 == guest.number)?.1;
                }
                Some(event)
            };
            let events: Arc<[Event]> = events.iter().filter_map(for_guest).collect();
            if !events.is_empty() {
                guest.tell(Message::Events(events));
            }
        }
    }

    /// Sends a frame, if anything has changed since the last.
    pub(super) fn publish(&mut self, simulation: &Simulation) {
        if !std::mem::take(&mut self.changed) || self.guests.is_empty() {
            return;
        }
        let (frame, Self { paused, speed, step_seconds, .. }) = (Arc::new(simulation.frame()), &*self);
        for guest in &self.guests {
            guest.tell(Message::Frame(Arc::new(Snapshot {
                frame: frame.clone(),
                player: guest.player.filter(|&player| simulation.entity(player).is_some()),
                turns: guest.turns,
                paused: *paused,
                speed: *speed,
                step_seconds: *step_seconds,
            })));
        }
    }
}
