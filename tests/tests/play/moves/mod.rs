//! Moves, surfaces and any up, in whole simulations. The motion crate tests each of them alone.

mod commands;
mod frames;
mod places;
mod random;
mod scenes;
mod table;

use std::sync::Arc;

use gardariki_core::{
    bodies::*,
    collision::*,
    formats::GameFiles,
    glam::{Vec3, vec3},
    math::Gaze,
    scene::Stage,
    simulation::{Command, Event, Simulation},
};

const PLAYER: Id = Simulation::PLAYER;
const IDLE: Intent = Intent::moving(0.0, 0.0);
const FORWARD: Intent = Intent::moving(1.0, 0.0);

fn stage(text: &str) -> Stage {
    Stage::from_ron("test.ron", text.as_bytes(), GameFiles::default()).unwrap_or_else(|error| panic!("{error}"))
}

struct Play {
    simulation: Simulation,
    events: Vec<Event>,
}

impl Play {
    fn new(text: &str) -> Self {
        let mut play = Self { simulation: Simulation::new(&stage(text)), events: Vec::new() };
        play.hold(IDLE, 10);
        play
    }

    fn step(&mut self, commands: &[Command]) {
        self.simulation.step(commands);
        self.events.extend_from_slice(self.simulation.events());
        assert!(!self.events.iter().any(|event| matches!(event, Event::Refused { .. })), "{:?}", self.events);
    }

    fn hold(&mut self, intent: Intent, ticks: u32) {
        (0..ticks).for_each(|_| self.step(&[Command::Intent { id: PLAYER, intent }]));
    }

    #[track_caller]
    fn until(&mut self, intent: Intent, done: impl Fn(&Self) -> bool) {
        for _ in 0..900 {
            self.hold(intent, 1);
            if done(self) {
                return;
            }
        }
        panic!("it got no further than {}", self.feet());
    }

    fn look(&mut self, yaw: f32) {
        self.simulation.apply(&Command::Look { id: PLAYER, gaze: Gaze { yaw, pitch: 0.0 } }).unwrap();
    }

    fn player(&self) -> Character {
        self.simulation.get(PLAYER).unwrap()
    }

    fn feet(&self) -> Vec3 {
        self.simulation.feet(PLAYER).unwrap()
    }

    fn stands(&self) -> bool {
        self.player().ground == Ground::Ground
    }

    fn began(&self, kind: Move) -> bool {
        self.events.contains(&Event::MoveBegan { id: PLAYER, kind })
    }

    #[track_caller]
    fn is_at(&self, feet: [f32; 3], within: f32) {
        assert!(self.feet().abs_diff_eq(feet.into(), within), "{}, not {feet:?}", self.feet());
    }
}
