//! Still and moving solids, asked as one.

use glam::Vec3;

use super::{
    DynamicSet, Filter, Query, Shape, StaticSet, Sweep,
    cast::{Cast, Nearest},
};

/// A level and what moves in it.
#[derive(Clone, Copy, Debug)]
pub struct Space<'a> {
    still: &'a StaticSet,
    moving: &'a DynamicSet,
    characters: Option<&'a DynamicSet>,
}

impl<'a> Space<'a> {
    /// Both sets as one [`Query`].
    pub fn new(still: &'a StaticSet, moving: &'a DynamicSet) -> Self {
        Self { still, moving, characters: None }
    }

    /// Characters have a set of their own, since most queries pass through them.
    pub(crate) fn with_characters(self, characters: &'a DynamicSet) -> Self {
        Self { characters: Some(characters), ..self }
    }

    /// A sweep that passes through the level.
    pub(crate) fn sweep_moving(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let mut nearest = Nearest::none();
        self.cast_moving(&Cast::new(shape, from, motion, filter), &mut nearest);
        nearest.finish()
    }

    #[inline]
    fn cast_moving(&self, cast: &Cast, nearest: &mut Nearest) {
        self.moving.cast(cast, nearest);
        if let Some(characters) = self.characters {
            characters.cast(cast, nearest);
        }
    }
}

impl Query for Space<'_> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let (cast, mut nearest) = (Cast::new(shape, from, motion, filter), Nearest::none());
        self.still.cast(&cast, &mut nearest);
        self.cast_moving(&cast, &mut nearest);
        nearest.finish()
    }
}
