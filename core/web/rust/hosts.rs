//! What a world and a simulation have in common, so that one set of classes serves both.

use std::{cell::RefCell, sync::Arc};

use gardariki_motion::{
    bodies::{Character, CharacterSettings, CharacterTuning, Contacts, Drive, Intent, Mode},
    cameras::{Camera, CameraCommand, CameraSettings},
    collision::{Id, SolidId, Space},
    glam::Vec3,
    math::{Gaze, Pose},
};

use crate::boundary::{Mail, Outcome, export, freed, held};

/// What a character, a camera or a solid can be told.
pub enum Order {
    Intent(Intent),
    Look(Gaze),
    Teleport(Vec3),
    Launch(Vec3),
    Up(Vec3),
    Drive(Drive),
    KeepContacts(bool),
    Mode(Mode),
    Tune(Box<CharacterTuning>),
    Camera(CameraCommand),
    LockOn(Option<Id>),
    Move(Pose),
    Place(Pose),
    Remove,
}

/// A character, and what befell it in the last tick.
pub struct Seen {
    pub character: Character,
    pub settings: Arc<CharacterSettings>,
    pub feet_before: Vec3,
    pub news: News,
}

#[derive(Default)]
pub struct News {
    pub jumped: bool,
    pub landed: f32,
    pub stepped: f32,
    pub crushed: Option<SolidId>,
    /// Bits of `Moves`.
    pub began: u32,
    pub ended: u32,
}

pub trait Host {
    fn space(&mut self) -> Space<'_>;
    fn order(&mut self, id: Id, order: Order) -> Outcome;
    fn character(&self, id: Id) -> Outcome<Seen>;
    fn contacts(&self, id: Id) -> Outcome<Contacts>;
    fn camera(&self, id: Id) -> Outcome<Camera>;
    /// Before the last tick, and after it.
    fn poses(&self, id: Id) -> Outcome<[Pose; 2]>;
    fn add_camera(&mut self, target: Id, settings: CameraSettings) -> Outcome<Id>;
}

/// Runs something on the world or the simulation that has a handle.
#[inline]
pub fn with_host<T>(handle: u32, run: impl FnOnce(&mut dyn Host) -> Outcome<T>) -> Outcome<T> {
    #[cfg(feature = "simulation")]
    if let Some(running) = held::<RefCell<crate::simulations::Running>>(handle) {
        return run(&mut *running.borrow_mut());
    }
    run(&mut *held::<RefCell<crate::worlds::Hosted>>(handle).ok_or_else(freed)?.borrow_mut())
}

pub fn tell(host: u32, id: u32, order: Order) -> Outcome {
    with_host(host, |host| host.order(Id(id), order))
}

export! {
    fn remove(host: u32, id: u32) {
        tell(host, id, Order::Remove)
    }

    fn solid_move(host: u32, id: u32, at_once: bool) {
        tell(host, id, if at_once { Order::Place } else { Order::Move }(Mail::default().pose()))
    }

    /// Its pose at a fraction of the last tick.
    fn solid_read(host: u32, id: u32) {
        let [before, after] = with_host(host, |host| host.poses(Id(id)))?;
        let pose = before.blend(&after, Mail::default().number());
        Mail::default().put(pose.position).put(pose.rotation);
        Ok(())
    }
}
