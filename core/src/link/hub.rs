//! The simulation's side of the link: it grants the clients' requests, runs a tick, and sends the frame.

#[cfg(feature = "threads")]
use std::time::Instant;
use std::{sync::Arc, time::Duration};

use crossbeam_channel::Receiver;

use super::{
    Handle, Message, Request, Snapshot, Update, guest::Guest, handle::Order, queue::Queue, recorder::Recorder,
};
use crate::{
    save::Playback,
    simulation::{Command, Refusal, Simulation},
};

pub(super) const SLOWEST: f32 = 1.0 / 64.0;
pub(super) const FASTEST: f32 = 64.0;
/// The weight of the newest tick in the average of their cost.
#[cfg(feature = "threads")]
const COST_WEIGHT: f32 = 1.0 / 32.0;

/// The link without its thread, for a host that steps the simulation in its own loop.
///
/// In the events that a client is sent, `command` counts that client's own commands from zero, and it is not told of
/// the others' commands.
pub struct Hub {
    handle: Handle,
    orders: Receiver<Order>,
    guests: Vec<Guest>,
    joined: u64,
    queue: Queue,
    lends_player: bool,
    paused: bool,
    /// Single ticks asked for and not yet run.
    steps: u32,
    speed: f32,
    step_seconds: f32,
    /// Whether there is news for a frame.
    changed: bool,
    #[cfg(feature = "threads")]
    pub(super) stopped: bool,
    /// What runs the ticks in place of the clients.
    pub(super) playback: Option<Playback>,
    pub(super) recorder: Recorder,
}

impl Default for Hub {
    fn default() -> Self {
        Self::new()
    }
}

impl Hub {
    /// A hub that nobody has joined.
    pub fn new() -> Self {
        let (finished, recordings) = crossbeam_channel::unbounded();
        let (handle, orders) = Handle::open(recordings);
        Self {
            handle,
            orders,
            guests: Vec::new(),
            joined: 0,
            queue: Queue::default(),
            lends_player: true,
            paused: false,
            steps: 0,
            speed: 1.0,
            step_seconds: 0.0,
            changed: false,
            #[cfg(feature = "threads")]
            stopped: false,
            playback: None,
            recorder: Recorder::new(finished),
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
    #[cfg(feature = "threads")]
    pub(super) fn wait(&self, deadline: Option<Instant>) {
        let mut select = crossbeam_channel::Select::new();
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
                let guest = Guest::new(self.joined, port);
                self.playback.iter().filter_map(Playback::warning).for_each(|warning| guest.notify(warning));
                self.guests.push(guest);
                self.joined += 1;
            }
            Order::Replace(..) if self.playback.is_some() => self.notify("a replay is playing, so the scene stays"),
            Order::Replace(new, keeps_places) => self.replace(*new, keeps_places, simulation),
            Order::Notify(text) => self.notify(&text),
            #[cfg(feature = "threads")]
            Order::Stop => self.stopped = true,
        }
    }

    fn replace(&mut self, new: Simulation, keeps_places: bool, simulation: &mut Simulation) {
        let old = std::mem::replace(simulation, new);
        let (dropped, mut players) = (std::mem::take(&mut self.queue), Vec::new());
        for (index, guest) in self.guests.iter_mut().enumerate() {
            guest.port.publish(Update::Stage(simulation.stage().clone()));
            if dropped.holds_any_from(guest.number) {
                guest.notify("commands for the old scene were dropped");
            }
            players.extend(guest.player.take().map(|player| (player, index)));
        }
        players.sort_unstable();
        for (was, index) in players {
            self.grant(index, Request::Play, simulation);
            let is_same = keeps_places && old.stage().name() == simulation.stage().name();
            if let Some(id) = self.guests[index].player.filter(|_| is_same) {
                super::carry::player((&old, was), simulation, id);
            }
        }
        if let Some(notice) = self.recorder.hand_over(&old, simulation) {
            self.notify(&notice);
        }
    }

    fn notify(&self, text: &str) {
        self.guests.iter().for_each(|guest| guest.notify(text));
    }

    fn grant(&mut self, index: usize, request: Request, simulation: &mut Simulation) {
        self.changed |= !matches!(request, Request::Command(_) | Request::Turn(_) | Request::Routes(_));
        let mut outcome = Ok(());
        match request {
            Request::Command(_) | Request::Play if self.playback.is_some() => {
                self.guests[index].notify("this is a replay, which can only be watched");
            }
            Request::Command(command) => outcome = self.queue.push(command, self.guests[index].next_origin()),
            Request::Play => {
                let taken = self.guests.iter().any(|guest| guest.player == Some(Simulation::PLAYER));
                outcome = self.guests[index].give_character(self.lends_player && !taken, simulation);
            }
            Request::Watch => self.take_character_back(index, simulation),
            Request::Turn(by) => outcome = self.guests[index].turn(by, simulation),
            Request::Routes(point) => self.guests[index].tell_routes(point, simulation),
            Request::Pause(paused) => (self.paused, self.steps) = (paused, if paused { self.steps } else { 0 }),
            Request::Step => (self.paused, self.steps) = (true, self.steps.saturating_add(1)),
            Request::Speed(speed) if (SLOWEST..=FASTEST).contains(&speed) => self.speed = speed,
            Request::Speed(speed) => {
                outcome = Err(Refusal::BadValue(format!("the speed is {speed}, but must be from 1/64 to 64")));
            }
        }
        if let Err(refusal) = outcome {
            self.guests[index].notify(format!("refused: {refusal}"));
        }
    }

    fn take_character_back(&mut self, index: usize, simulation: &mut Simulation) {
        if let Some(character) = self.guests[index].give_character_back(simulation) {
            self.queue.forget_intents(character);
            self.changed = true;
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
        let (commands, origins) = self.queue.take(own);
        #[cfg(feature = "threads")]
        let start = Instant::now();
        match &mut self.playback {
            Some(playback) => _ = playback.step(simulation),
            None => simulation.step(&commands),
        }
        let divergence = self.playback.as_ref().and_then(Playback::divergence);
        if let Some(divergence) = divergence.filter(|divergence| divergence.tick == simulation.tick()) {
            self.notify(&divergence.to_string());
        }
        #[cfg(feature = "threads")]
        {
            let weight = if self.step_seconds > 0.0 { COST_WEIGHT } else { 1.0 };
            self.step_seconds += (start.elapsed().as_secs_f32() - self.step_seconds) * weight;
        }
        self.changed = true;
        self.guests.iter().for_each(|guest| guest.tell_events(simulation.events(), &origins));
        #[cfg(feature = "files")]
        if let Some(notice) = self.recorder.attend(simulation) {
            self.notify(&notice);
        }
        true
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
                settings: guest.player.and_then(|player| simulation.get(player)),
                turns: guest.turns,
                paused: *paused,
                speed: *speed,
                step_seconds: *step_seconds,
            })));
        }
    }
}
