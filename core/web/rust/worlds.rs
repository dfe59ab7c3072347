//! A simulation under its handle: its ticks, commands, events, triggers and checkpoints.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use gardariki_core::{
    bodies::{Character, Trigger},
    cameras::Camera,
    collision::Id,
    hecs::{Query, QueryShared},
    scene::Stage,
    simulation::{Checkpoint, Command, Obstacle, Simulation},
};

use crate::boundary::{Mail, Outcome, bytes, export, freed, held, hold, json, reply};

/// A simulation, and the replay that it plays.
pub struct Running {
    pub simulation: Simulation,
    #[cfg(feature = "simulation")]
    pub playback: Option<gardariki_core::save::Playback>,
}

thread_local! {
    /// The one that was used last, and its handle. A frame makes several calls for each character.
    pub static LAST: Cell<Option<(u32, Rc<RefCell<Running>>)>> = const { Cell::new(None) };
}

#[inline(never)]
fn running(handle: u32) -> Option<Rc<RefCell<Running>>> {
    let found = match LAST.take() {
        Some((last, found)) if last == handle => found,
        _ => held(handle)?,
    };
    LAST.set(Some((handle, found.clone())));
    Some(found)
}

impl Running {
    /// Gives a handle.
    pub fn hold(simulation: Simulation) -> u32 {
        hold(RefCell::new(Self {
            simulation,
            #[cfg(feature = "simulation")]
            playback: None,
        }))
    }

    #[inline]
    pub fn with<T>(handle: u32, run: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        run(&mut running(handle).ok_or_else(freed)?.borrow_mut())
    }
}

#[inline]
pub fn with<T>(world: u32, run: impl FnOnce(&mut Simulation) -> Outcome<T>) -> Outcome<T> {
    Running::with(world, |running| run(&mut running.simulation))
}

/// Carries out a command, and gives the id of what it added.
pub fn tell(world: u32, command: Command) -> Outcome<Option<Id>> {
    with(world, |simulation| Ok(simulation.apply(&command)?))
}

/// An entity's components. Only a `kind` of entity has them.
#[inline]
pub fn read<'a, Q: Query + QueryShared>(simulation: &'a mut Simulation, kind: &str, id: u32) -> Outcome<Q::Item<'a>> {
    simulation.read::<Q>(Id(id)).ok_or_else(|| no_such(kind, id))
}

#[cold]
pub fn no_such(kind: &str, id: u32) -> Box<dyn std::error::Error> {
    format!("there is no {kind} {id}").into()
}

export! {
    /// Gives a handle.
    fn world_new() {
        Ok(Running::hold(Simulation::bare(&Stage::empty())))
    }

    /// Plays the replay's next tick, if it has one left.
    fn world_step(world: u32) {
        Running::with(world, |running| {
            #[cfg(feature = "simulation")]
            if running.playback.as_mut().is_some_and(|playback| playback.step(&mut running.simulation)) {
                return Ok(());
            }
            running.simulation.step(&[]);
            Ok(())
        })
    }

    fn world_read(world: u32) {
        with(world, |simulation| {
            let counts = [simulation.tick() as u32, simulation.events().len() as u32];
            Mail::default().put([simulation.tick_seconds()]).put_words(counts);
            Ok(())
        })
    }

    fn world_rate(world: u32) {
        tell(world, Command::TickRate(Mail::default().number()))
    }

    fn world_gravity(world: u32) {
        tell(world, Command::Gravity(json()?))
    }

    fn world_find(world: u32) {
        let name = String::from_utf8(bytes())?;
        with(world, |simulation| Ok(simulation.find(&name)))
    }

    fn world_events(world: u32) {
        with(world, |simulation| Ok(serde_json::to_vec(simulation.events()).map(reply)?))
    }

    /// The ids of its characters, solids, cameras and triggers.
    fn world_entities(world: u32) {
        let ids = with(world, |simulation| {
            let mut lists: [Vec<Id>; 4] = Default::default();
            for id in simulation.ids().collect::<Vec<_>>() {
                type Kinds<'a> = (Option<&'a Character>, Option<&'a Obstacle>, Option<&'a Camera>, Option<&'a Trigger>);
                let (character, solid, camera, trigger) = read::<Kinds>(simulation, "entity", id.0)?;
                let is = [character.is_some(), solid.is_some(), camera.is_some(), trigger.is_some() && solid.is_none()];
                lists.iter_mut().zip(is).for_each(|(list, is)| list.extend(is.then_some(id)));
            }
            Ok(lists)
        })?;
        Ok(serde_json::to_vec(&ids).map(reply)?)
    }

    fn world_hash(world: u32) {
        reply(format!("{:016x}", with(world, |simulation| Ok(simulation.hash()))?));
        Ok(())
    }

    /// Gives a handle.
    fn world_checkpoint(world: u32) {
        Ok(hold(with(world, |simulation| Ok(simulation.checkpoint()))?))
    }

    fn world_restore(world: u32, checkpoint: u32) {
        let checkpoint = held::<Checkpoint>(checkpoint).ok_or_else(freed)?;
        Running::with(world, |running| {
            running.simulation.restore(&checkpoint)?;
            #[cfg(feature = "simulation")]
            running.playback.take();
            Ok(())
        })
    }

    fn trigger_add(world: u32) {
        tell(world, Command::AddTrigger(json()?))
    }

    fn fire(world: u32, id: u32) {
        tell(world, Command::Fire { id: Id(id) })
    }

    fn remove(world: u32, id: u32) {
        tell(world, Command::Remove { id: Id(id) })
    }
}
