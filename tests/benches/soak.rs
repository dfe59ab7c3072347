//! A long run of the town with bots, rigid bodies, and viewers that join and leave over channels and a socket.
//!
//! `cargo bench --workspace --bench soak -- [TICKS]`. It fails on a NaN, on anyone outside the world, and on memory that grows.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    collections::VecDeque,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::{Duration, Instant},
};

use gardariki_core::{
    bodies::{Body, BodyShape},
    collision::{Id, Layers, Query},
    controls::{Action, Bindings},
    glam::{Vec3, vec2, vec3},
    link::{self, Hub, Role, Seat},
    math::Random,
    scene::Source,
    simulation::{Command, Event, Frame, Simulation},
};

const BOTS: u32 = 24;
/// Of the bodies that are dropped in. The oldest makes way for the next.
const MOST_BODIES: usize = 24;
const MOST_VIEWERS: usize = 3;
/// Memory is weighed so many times, each after every viewer has left.
const STAGES: u64 = 20;
/// By how much the heap may outgrow, in the second half of the run, its most in the first.
const SLACK: f64 = 1.05;

static HEAP_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Weighing;

#[expect(unsafe_code, reason = "sound, since it only passes each call on to the system's allocator")]
unsafe impl GlobalAlloc for Weighing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_BYTES.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HEAP_BYTES.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Weighing = Weighing;

#[derive(Debug, Default)]
struct Counts {
    joined: u64,
    by_socket: u64,
    bodies_added: u64,
    respawns: u64,
}

struct Soak {
    simulation: Simulation,
    hub: Hub,
    random: Random,
    seats: Vec<Seat>,
    bodies: VecDeque<Id>,
    counts: Counts,
}

impl Soak {
    fn tick(&mut self, socket: &Path) {
        self.come_and_go(socket);
        self.press_keys();
        let commands = self.disturb_bodies();
        self.step(&commands);
    }

    fn come_and_go(&mut self, socket: &Path) {
        if self.random.below(400) == 0 && self.seats.len() < MOST_VIEWERS {
            let by_socket = cfg!(unix) && self.random.below(8) == 0;
            let client =
                if by_socket { link::attach(socket).expect("our own socket") } else { self.hub.handle().client() };
            let role = if self.random.below(4) == 0 { Role::Watch } else { Role::Play };
            self.seats.push(Seat::new(client, Bindings::default(), role));
            self.counts.joined += 1;
            self.counts.by_socket += u64::from(by_socket);
        }
        if self.random.below(400) == 0 && !self.seats.is_empty() {
            self.seats.swap_remove(self.random.below(self.seats.len()));
        }
    }

    /// Viewers walk, jump, turn and change their cameras, and take a picture every fourth tick.
    fn press_keys(&mut self) {
        use Action::*;
        const KEYS: [Action; 10] =
            [Forward, Forward, Forward, StrafeLeft, Jump, Crouch, LookLeft, LookRight, NextLag, NextRig];
        let (tick, dt) = (self.simulation.tick(), self.simulation.tick_seconds());
        for seat in self.seats.iter_mut().filter(|_| tick % 4 == 0) {
            match self.random.below(24) {
                0 => seat.release_all(),
                1..4 => _ = seat.press(KEYS[self.random.below(KEYS.len())]),
                _ => {}
            }
            seat.update(4.0 * dt, 16.0 / 9.0).expect("no viewer is sent away");
            assert!(seat.viewer().is_none_or(|viewer| viewer.pose().eye.is_finite()), "tick {tick}: a viewer's eye");
        }
    }

    /// Drops a body beside someone, or strikes one.
    fn disturb_bodies(&mut self) -> Vec<Command> {
        let random = &mut self.random;
        match random.below(300) {
            0 => {
                let characters = self.simulation.frame().characters;
                let at = characters[random.below(characters.len())].feet + Vec3::Y * 2.6;
                let room = gardariki_core::collision::Shape::Box { half: Vec3::splat(0.7) };
                if self.simulation.space().overlap(room, at, Layers::ALL.into()).is_some() {
                    return Vec::new();
                }
                let bow_tie = vec![vec2(-0.4, -0.3), vec2(0.4, 0.3), vec2(0.4, -0.3), vec2(-0.4, 0.3)];
                let shape = match random.below(4) {
                    0 => BodyShape::Sphere(0.3),
                    1 => BodyShape::Box(0.6, 0.5, 0.4),
                    2 => BodyShape::Capsule { radius: 0.2, height: 1.0 },
                    _ => BodyShape::Outline { rings: vec![bow_tie], thickness: 0.3 },
                };
                let oldest = self.bodies.drain(..(self.bodies.len() + 1).saturating_sub(MOST_BODIES));
                oldest
                    .map(|id| Command::Remove { id })
                    .chain([Command::AddBody(Box::new(Body::new(shape, at)))])
                    .collect()
            }
            1 if !self.bodies.is_empty() => {
                let impulse = vec3(random.between(-60.0, 60.0), 80.0, random.between(-60.0, 60.0));
                vec![Command::Strike { id: self.bodies[random.below(self.bodies.len())], impulse, at: None }]
            }
            _ => Vec::new(),
        }
    }

    fn step(&mut self, commands: &[Command]) {
        assert!(self.hub.step(&mut self.simulation, commands));
        let tick = self.simulation.tick();
        for event in self.simulation.events() {
            match *event {
                Event::Added { command, id } if command < commands.len() => {
                    self.bodies.push_back(id);
                    self.counts.bodies_added += 1;
                }
                Event::FellOut { body } => panic!("tick {tick}: body {} fell out of the world", body.0),
                Event::Respawned { .. } => self.counts.respawns += 1,
                _ => {}
            }
        }
        check(&self.simulation, &self.simulation.frame());
    }

    /// The heap once every viewer has left, and the socket's threads have had time to notice.
    fn weigh(&mut self) -> usize {
        self.seats.clear();
        for _ in 0..10 {
            std::thread::sleep(Duration::from_millis(100));
            self.step(&[]);
        }
        HEAP_BYTES.load(Relaxed)
    }
}

/// Everything is finite and over the level's ground, and nobody's middle is in a wall. A NaN fails every comparison.
fn check(simulation: &Simulation, frame: &Frame) {
    let (tick, level) = (frame.tick, simulation.stage().level());
    let mut world = level.bounds();
    world.max.y += 100.0;
    for seen in &frame.characters {
        let (id, character) = (seen.id.0, &seen.character);
        let rest = character.velocity + character.gaze.forward() + seen.health;
        assert!(world.contains(character.centre) && rest.is_finite(), "tick {tick}: character {id}: {character:?}");
        let walled = level.solids().contents(character.centre, Layers::SOLID) != Layers::NONE;
        assert!(!walled, "tick {tick}: character {id} is in a solid: {character:?}");
    }
    for solid in &frame.solids {
        let (id, pose) = (solid.id.0, solid.pose);
        assert!(world.contains(pose.position) && pose.rotation.is_finite(), "tick {tick}: solid {id}: {pose:?}");
    }
    for seen in &frame.cameras {
        let pose = seen.camera.shot().pose;
        assert!(pose.eye.is_finite() && pose.rotation.is_finite(), "tick {tick}: camera {}: {pose:?}", seen.id.0);
    }
}

/// As Linux gives it.
fn resident() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or("unknown").trim().to_owned()
}

fn main() {
    let argument = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let ticks: u64 = argument.map_or(1_000_000, |ticks| ticks.parse().expect("a number of ticks"));
    let mut source = Source::new("town", None);
    source.bots = BOTS;
    let simulation = Simulation::new(&source.open(gardariki_scenes::ALL).expect("the town"));
    let (hub, folder, start) = (Hub::new(), tempfile::tempdir().expect("a folder"), Instant::now());
    let socket = folder.path().join("soak");
    let _server = cfg!(unix).then(|| hub.handle().serve(&socket).expect("a socket"));
    let (seats, bodies, counts) = Default::default();
    let mut soak = Soak { simulation, hub, random: Random::new(1), seats, bodies, counts };

    println!("| Tick | Seconds | Entities | Heap | Resident |\n|---|---|---|---|---|");
    let mut heaps = Vec::new();
    for stage in 1..=STAGES {
        while soak.simulation.tick() < ticks * stage / STAGES {
            soak.tick(&socket);
        }
        let (heap, simulation) = (soak.weigh(), &soak.simulation);
        let (tick, seconds, entities) = (simulation.tick(), start.elapsed().as_secs(), simulation.world().len());
        println!("| {tick} | {seconds} | {entities} | {} kB | {} |", heap / 1024, resident());
        heaps.push(heap);
    }
    println!("{:?}", soak.counts);
    let (first, second) = heaps.split_at(heaps.len() / 2);
    let [first, second] = [first, second].map(|half| half.iter().copied().max().unwrap_or(0) as f64);
    assert!(second <= first * SLACK, "the heap grew from {first} to {second} bytes");
}
