//! What a character touches, and refusing to touch something.

use std::ops::Deref;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Floor;
use crate::{
    collision::{
        Filter, GAP, Hit, Layers, Material, Overlap, Query, Shape, SolidId, SurfaceFlags, Sweep, several::sweep_past,
    },
    math::Pose,
};

const MOST_CONTACTS: usize = 8;

/// A place where a character meets a surface.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CharacterContact {
    /// Where, in metres.
    pub point: Vec3,
    /// The surface's unit normal, which faces the character.
    pub normal: Vec3,
    /// Which solid it is.
    pub solid: SolidId,
    /// What it is made of.
    pub material: Material,
    /// Its flags.
    pub surface: SurfaceFlags,
    /// Metres a second at which it moves there.
    pub velocity: Vec3,
}

impl From<&Hit> for CharacterContact {
    fn from(&Hit { point, normal, solid, material, surface, velocity, .. }: &Hit) -> Self {
        Self { point, normal, solid, material, surface, velocity }
    }
}

impl From<&Floor> for CharacterContact {
    fn from(&Floor { point, normal, solid, material, surface, velocity, .. }: &Floor) -> Self {
        Self { point, normal, solid, material, surface, velocity }
    }
}

impl CharacterContact {
    pub(super) fn in_world(self, frame: &Pose) -> Self {
        let (normal, velocity) = (frame.rotation * self.normal, frame.rotation * self.velocity);
        Self { point: frame.to_world(self.point), normal, velocity, ..self }
    }
}

/// The surfaces that a character met in a tick, each once and in order, with its floor last. It is a slice of at most 8.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(into = "Vec<CharacterContact>", from = "Vec<CharacterContact>")]
pub struct Contacts {
    all: [CharacterContact; MOST_CONTACTS],
    count: usize,
}

impl Contacts {
    /// A surface that is there already moves to the end. When it is full, the newest is replaced.
    pub(super) fn add(&mut self, new: CharacterContact) {
        if let Some(old) = self.iter().position(|old| old.solid == new.solid && old.normal.dot(new.normal) > 0.999) {
            self.all.copy_within(old + 1.., old);
            self.count -= 1;
        }
        self.count = (self.count + 1).min(MOST_CONTACTS);
        self.all[self.count - 1] = new;
    }

    pub(super) fn clear(&mut self) {
        self.count = 0;
    }

    pub(super) fn move_to_world(&mut self, frame: &Pose) {
        self.all[..self.count].iter_mut().for_each(|contact| *contact = contact.in_world(frame));
    }
}

impl Default for Contacts {
    fn default() -> Self {
        Self { all: [(&Hit::touching(0.0, Vec3::ZERO, Vec3::Y, SolidId::Host(0))).into(); MOST_CONTACTS], count: 0 }
    }
}

impl Deref for Contacts {
    type Target = [CharacterContact];

    fn deref(&self) -> &[CharacterContact] {
        &self.all[..self.count]
    }
}

impl PartialEq for Contacts {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl From<Contacts> for Vec<CharacterContact> {
    fn from(contacts: Contacts) -> Self {
        contacts.to_vec()
    }
}

impl From<Vec<CharacterContact>> for Contacts {
    fn from(list: Vec<CharacterContact>) -> Self {
        let mut contacts = Self { count: list.len().min(MOST_CONTACTS), ..Self::default() };
        contacts.all[..contacts.count].copy_from_slice(&list[..contacts.count]);
        contacts
    }
}

/// A world without the contacts that a function refuses. A sweep passes through the whole solid of a refused hit.
pub struct Refusing<'a, Q: ?Sized, F> {
    world: &'a Q,
    refuses: F,
}

impl<'a, Q: Query + ?Sized, F: Fn(&Hit) -> bool> Refusing<'a, Q, F> {
    /// `refuses` is asked about each hit. For a shape that is in a solid, it is asked about the nearest way out.
    pub fn new(world: &'a Q, refuses: F) -> Self {
        Self { world, refuses }
    }

    /// A hit that stands for an overlap: that of entering the solid along the shortest way out.
    fn way_in(&self, shape: Shape, at: Vec3, overlap: &Overlap, filter: Filter) -> Hit {
        let &Overlap { normal, solid, layers, depth } = overlap;
        let out = normal * (depth + 2.0 * GAP);
        // The way out may lead into other solids.
        let mut is_not_it = |sweep: &Sweep, _: Filter| !matches!(sweep, Sweep::Hit(hit) if hit.solid == solid);
        match sweep_past(self.world, (shape, at + out, -out), filter, &mut is_not_it) {
            Sweep::Hit(hit) if hit.solid == solid => hit,
            _ => Hit {
                layers,
                point: at + normal * (depth - shape.reach(normal)),
                ..Hit::touching(0.0, -out, normal, solid)
            },
        }
    }
}

impl<Q: Query + ?Sized, F: Fn(&Hit) -> bool> Query for Refusing<'_, Q, F> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        sweep_past(self.world, (shape, from, motion), filter, &mut |sweep, filter| match sweep {
            Sweep::Clear => false,
            Sweep::Hit(hit) => (self.refuses)(hit),
            Sweep::Inside(overlap) => (self.refuses)(&self.way_in(shape, from, overlap, filter)),
        })
    }

    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        self.world.contents(point, among)
    }
}
