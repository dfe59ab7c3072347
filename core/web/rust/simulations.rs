//! A whole simulation, with its checkpoints, saves and replays.

use std::{cell::RefCell, sync::Arc};

use gardariki_core::{
    bodies::{Character, CharacterSettings, Contacts, Gravity},
    cameras::{Camera, CameraSettings},
    collision::{Id, Space},
    level::Spawn,
    math::Pose,
    save::{Playback, Replay, Save},
    scene::Look,
    simulation::{Checkpoint, Command, Event, Follows, Life, Obstacle, Simulation},
};
use serde_json::json;

use crate::{
    boundary::{Mail, Outcome, bytes, export, freed, held, hold, reply},
    hosts::{Host, News, Order, Seen},
    stages::{Paint, Surfaces, stage, written_paint},
};

/// A simulation, and the replay that it plays.
pub struct Running {
    simulation: Simulation,
    playback: Option<Playback>,
}

impl Running {
    fn get<T: gardariki_core::hecs::Component + Clone>(&self, id: Id, kind: &str) -> Outcome<T> {
        Ok(self.simulation.get(id).ok_or_else(|| format!("there is no {kind} {}", id.0))?)
    }
}

impl Host for Running {
    fn space(&mut self) -> Space<'_> {
        self.simulation.space()
    }

    fn order(&mut self, id: Id, order: Order) -> Outcome {
        let command = match order {
            Order::Intent(intent) => Command::Intent { id, intent },
            Order::Look(gaze) => Command::Look { id, gaze },
            Order::Teleport(at) => {
                Command::Teleport { id, to: Spawn::new(at, self.get::<Character>(id, "character")?.gaze.yaw) }
            }
            Order::Launch(velocity) => Command::Launch { id, velocity },
            Order::Up(up) => Command::OwnGravity { id, gravity: Some(Gravity::Along(-up.x, -up.y, -up.z)) },
            Order::Drive(drive) => Command::Drive { id, drive },
            Order::KeepContacts(keep) => Command::KeepContacts { id, keep },
            Order::Mode(mode) => Command::Mode { id, mode },
            Order::Tune(settings) => Command::Tune { id, settings },
            Order::Camera(command) => Command::Camera { id, command },
            Order::LockOn(other) => Command::LockOn { id, other },
            Order::Move(pose) => Command::MoveSolid { id, pose },
            Order::Place(pose) => Command::PlaceSolid { id, pose },
            Order::Remove => Command::Remove { id },
        };
        Ok(self.simulation.apply(&command).map(drop)?)
    }

    fn character(&self, id: Id) -> Outcome<Seen> {
        let (character, life): (Character, Life) = (self.get(id, "character")?, self.get(id, "character")?);
        let (settings, mut news) = (self.get::<Arc<CharacterSettings>>(id, "character")?, News::default());
        for event in self.simulation.events() {
            match *event {
                Event::Jumped { id: who } if who == id => news.jumped = true,
                Event::Landed { id: who, speed } if who == id => news.landed = speed,
                Event::Stepped { id: who, height } if who == id => news.stepped = height,
                Event::Crushed { id: who, by } if who == id => news.crushed = Some(by),
                Event::MoveBegan { id: who, kind } if who == id => news.began |= 1 << kind as u32,
                Event::MoveEnded { id: who, kind } if who == id => news.ended |= 1 << kind as u32,
                _ => {}
            }
        }
        Ok(Seen { character, settings, feet_before: life.feet_before(), news })
    }

    fn contacts(&self, id: Id) -> Outcome<Contacts> {
        self.get::<Character>(id, "character")?;
        Ok(self.simulation.contacts(id).unwrap_or_default())
    }

    fn camera(&self, id: Id) -> Outcome<Camera> {
        self.get(id, "camera")
    }

    fn poses(&self, id: Id) -> Outcome<[Pose; 2]> {
        Ok(self.get::<Obstacle>(id, "solid")?.poses())
    }

    fn add_camera(&mut self, target: Id, settings: CameraSettings) -> Outcome<Id> {
        Ok(self.simulation.add_local_camera(target, settings)?)
    }
}

fn with<T>(handle: u32, run: impl FnOnce(&mut Running) -> Outcome<T>) -> Outcome<T> {
    run(&mut held::<RefCell<Running>>(handle).ok_or_else(freed)?.borrow_mut())
}

/// Puts an id in the mailbox, and gives whether there is one.
fn put_id(id: Option<Id>) -> u32 {
    Mail::default().put_words([id.map_or(0, |id| id.0)]);
    id.is_some().into()
}

export! {
    fn simulation_new(of: u32) {
        Ok(hold(RefCell::new(Running { simulation: Simulation::new(&*stage(of)?), playback: None })))
    }

    /// Plays the replay's next tick, if it has one left.
    fn simulation_step(handle: u32) {
        with(handle, |Running { simulation, playback }| {
            if !playback.as_mut().is_some_and(|playback| playback.step(simulation)) {
                simulation.step(&[]);
            }
            Ok(())
        })
    }

    fn simulation_read(handle: u32) {
        with(handle, |Running { simulation, playback }| {
            let left = playback.as_ref().map_or(0, Playback::ticks_left);
            let counts = [simulation.tick() as u32, left as u32, simulation.events().len() as u32];
            Mail::default().put([simulation.tick_seconds()]).put_words(counts);
            Ok(())
        })
    }

    /// Takes RON.
    fn simulation_apply(handle: u32) {
        let command: Command = String::from_utf8(bytes())?.parse()?;
        with(handle, |running| Ok(put_id(running.simulation.apply(&command)?)))
    }

    fn simulation_find(handle: u32) {
        let name = String::from_utf8(bytes())?;
        with(handle, |running| Ok(put_id(running.simulation.find(&name))))
    }

    fn simulation_followed(handle: u32, camera: u32) {
        with(handle, |running| {
            running.camera(Id(camera))?;
            Ok(put_id(Some(running.get::<Follows>(Id(camera), "camera")?.0)))
        })
    }

    fn simulation_events(handle: u32) {
        with(handle, |running| Ok(serde_json::to_vec(running.simulation.events()).map(reply)?))
    }

    fn simulation_entities(handle: u32) {
        let frame = with(handle, |running| Ok(running.simulation.frame()))?;
        let characters: Vec<_> = frame.characters.iter().map(|character| character.id.0).collect();
        let solids: Vec<_> = frame.solids.iter().map(|solid| solid.id.0).collect();
        let cameras: Vec<_> = frame.cameras.iter().map(|camera| camera.id.0).collect();
        reply(json!({ "characters": characters, "solids": solids, "cameras": cameras }).to_string());
        Ok(())
    }

    fn simulation_surfaces(handle: u32, solid: u32) {
        with(handle, |running| {
            let (obstacle, level) = (running.get::<Obstacle>(Id(solid), "solid")?, running.simulation.stage().level());
            let surfaces = |paint| Surfaces::of_collider(&obstacle.collider, paint, obstacle.layers);
            match obstacle.look {
                Look::Model(model) => surfaces(written_paint(running.simulation.stage(), model, 0)),
                Look::Plain(colour) => surfaces(Paint(Some(colour), [0; 3])),
                _ => Surfaces::default(),
            }
            .reply(level)
        })
    }

    fn simulation_hash(handle: u32) {
        reply(format!("{:016x}", with(handle, |running| Ok(running.simulation.hash()))?));
        Ok(())
    }

    /// Gives a handle.
    fn simulation_checkpoint(handle: u32) {
        Ok(hold(with(handle, |running| Ok(running.simulation.checkpoint()))?))
    }

    fn simulation_restore(handle: u32, checkpoint: u32) {
        let checkpoint = held::<Checkpoint>(checkpoint).ok_or_else(freed)?;
        with(handle, |running| Ok(running.simulation.restore(&checkpoint).map(|()| running.playback = None)?))
    }

    fn simulation_save(handle: u32) {
        with(handle, |running| Ok(Save::of(&running.simulation)?.to_bytes().map(reply)?))
    }

    fn simulation_load(handle: u32, trusted: bool) {
        let save = Save::from_bytes(&bytes())?;
        let save = if trusted { save.trusted() } else { save };
        with(handle, |running| Ok(save.load(&mut running.simulation).map(|()| running.playback = None)?))
    }

    fn simulation_record(handle: u32) {
        with(handle, |running| {
            running.simulation.start_recording();
            Ok(())
        })
    }

    fn simulation_replay(handle: u32) {
        with(handle, |running| Ok(Replay::of(&running.simulation)?.to_bytes().map(reply)?))
    }

    fn simulation_play(handle: u32) {
        let replay = Replay::from_bytes(&bytes())?;
        with(handle, |running| Ok(replay.play(&mut running.simulation).map(|it| running.playback = Some(it))?))
    }

    fn simulation_divergence(handle: u32) {
        let divergence = with(handle, |running| Ok(running.playback.as_ref().and_then(Playback::divergence)))?;
        let described = divergence.map(|it| json!({ "tick": it.tick, "expected": it.expected, "message": it.to_string() }));
        reply(json!(described).to_string());
        Ok(())
    }
}
