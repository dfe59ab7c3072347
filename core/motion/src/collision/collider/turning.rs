//! Casts against a convex piece that is turned. Its bevels depend on the turn and are dear to find, so they are found only
//! for a cast that comes near, and each thread keeps the last few.

use std::{
    cell::RefCell,
    sync::atomic::{AtomicU64, Ordering},
};

use glam::{Quat, Vec3};

use crate::{
    collision::{
        Convex,
        cast::{Cast, Contact},
        lanes::three,
    },
    math::{Pose, rounding},
};

/// How many turned pieces each thread keeps: those round a few dozen characters among crates.
const KEPT: usize = 128;

/// The same only for a collider or a level, and its clones. An address would not do, since it can be used again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::collision) struct Serial(u64);

impl Default for Serial {
    fn default() -> Self {
        Self::next()
    }
}

impl Serial {
    pub fn next() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A collider, and a piece's index in it.
pub(super) type PieceName = (Serial, u32);

/// A piece, and the bits of a rotation.
type Key = (PieceName, [u32; 4]);

/// The contact with `convex`, turned about the origin, if there is one no later than `limit`.
pub(super) fn contact(convex: &Convex, name: PieceName, rotation: Quat, cast: &Cast, limit: f32) -> Option<Contact> {
    thread_local! {
        static TURNED: RefCell<[(Option<Key>, Convex); KEPT]> =
            RefCell::new(std::array::from_fn(|_| (None, Convex::empty())));
    }
    if stays_clear(convex, rotation, cast) {
        return None;
    }
    TURNED.with_borrow_mut(|kept| {
        let key = Some((name, rotation.to_array().map(f32::to_bits)));
        let (held, turned) = &mut kept[(name.0.0 as usize).wrapping_mul(7).wrapping_add(name.1 as usize) % KEPT];
        if *held != key {
            convex.place_into(Pose { position: Vec3::ZERO, rotation }, turned);
            *held = key;
        }
        cast.against_convex(turned, limit)
    })
}

/// Whether a cast's whole way is so far in front of one face that no rounding could give a contact.
fn stays_clear(convex: &Convex, rotation: Quat, cast: &Cast) -> bool {
    let (from, motion) = (three(cast.from), three(cast.motion));
    let margin = Cast::MARGIN + 128.0 * rounding(from.abs() + motion.abs() + three(cast.half));
    convex.face_planes().any(|plane| {
        let normal = rotation * plane.normal;
        let reach = normal.abs().dot(cast.shape.core) + cast.shape.radius;
        normal.dot(from) + normal.dot(motion).min(0.0) - plane.distance - reach > margin
    })
}
