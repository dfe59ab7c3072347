//! Which parts of the routes count as surveyed. This is saved state, and their contents are only a cache. So a mind waits
//! the same ticks after a load or a rollback, whatever the cache holds.

use glam::{IVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::World;
use crate::{collision::Id, math::Bounds};

/// The most tiles that are kept, and the most entries. Beyond that, those that were used longest ago go.
pub(super) const MOST_TILES: usize = 4096;
const MOST_ENTRIES: usize = 1 << 15;
/// The sweeps that surveys may take in a tick, and the regions that searches may visit before no more are begun.
pub(super) const SWEEPS_PER_TICK: i64 = 4500;
const VISITS_PER_TICK: i64 = 2500;

/// Names a tile's survey, or that of the leaps from a region in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Key(
    /// A hash of what walks depend on, and the tile.
    pub u64,
    pub [i32; 2],
    /// A hash of what leaps depend on, or zero for the tile itself; and twice the region, plus one for its pads.
    pub u64,
    pub u32,
);

impl Key {
    pub fn is_tile(&self) -> bool {
        self.2 == 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub key: Key,
    /// The corners of the box that it depends on, and the world's stamp for that.
    pub corners: [Vec3; 2],
    pub stamp: u64,
    /// The tick in which a search last came to it.
    pub used: u64,
    /// The steps that its survey has had, until that is over.
    pub steps: Option<u32>,
}

impl Entry {
    fn bounds(&self) -> Bounds {
        Bounds { min: self.corners[0], max: self.corners[1] }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    /// In order of key.
    pub(super) entries: Vec<Entry>,
    /// The mind whose search has been waiting longest.
    pub turn: Option<Id>,
    /// The corners of a box round what has been dropped since minds last thought.
    changed: Option<[Vec3; 2]>,
}

/// What is left of a tick's work on routes.
pub(crate) struct Budget<'a> {
    pub(super) ledger: &'a mut Ledger,
    pub(super) tick: u64,
    pub(super) sweeps: i64,
    pub(super) visits: i64,
}

impl<'a> Budget<'a> {
    pub fn for_a_tick(ledger: &'a mut Ledger, tick: u64) -> Self {
        Self { ledger, tick, sweeps: SWEEPS_PER_TICK, visits: VISITS_PER_TICK }
    }

    pub fn unlimited(ledger: &'a mut Ledger, tick: u64) -> Self {
        Self { ledger, tick, sweeps: i64::MAX, visits: i64::MAX }
    }

    /// Whether another search may begin.
    pub fn has_visits(&self) -> bool {
        self.visits > 0
    }
}

impl Ledger {
    /// Whether it need not be stored. The small module has no minds.
    pub fn is_idle(&self) -> bool {
        crate::LEAN || self.entries.is_empty() && self.turn.is_none() && self.changed.is_none()
    }

    /// Whether it makes sense. It may have come from a file.
    pub fn is_sound(&self) -> bool {
        let is_near = |entry: &Entry| entry.key.1.iter().all(|part| part.unsigned_abs() <= 1 << 24);
        self.entries.len() <= 4 * MOST_ENTRIES
            && self.entries.is_sorted_by(|one, next| one.key < next.key)
            && self.entries.iter().all(is_near)
    }

    pub(super) fn find(&self, key: Key) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&key, |entry| entry.key)
    }

    pub(super) fn has_tile(&self, walks: u64, tile: IVec2) -> bool {
        self.find(Key(walks, tile.into(), 0, 0)).is_ok()
    }

    /// Drops the entries that touch any of some boxes, and that the world no longer agrees with. With no world it drops
    /// them all.
    pub fn drop_changed(&mut self, boxes: &[Bounds], world: Option<&World>) {
        let (mut dropped, mut last) = (Bounds::EMPTY, None);
        self.entries.retain(|entry| {
            let (bounds, Key(walks, tile, ..)) = (entry.bounds(), entry.key);
            // Leaps follow their tile in the list, and go with it.
            let goes = last == Some((walks, tile))
                || boxes.iter().any(|other| other.touches(bounds))
                    && world.is_none_or(|it| it.stamp(bounds) != entry.stamp);
            if goes {
                (dropped, last) = (dropped.union(bounds), entry.key.is_tile().then_some((walks, tile)).or(last));
            }
            !goes
        });
        if !dropped.is_empty() {
            self.note_change(dropped);
        }
    }

    pub fn note_change(&mut self, bounds: Bounds) {
        let all = self.take_changed().map_or(bounds, |known| known.union(bounds));
        self.changed = Some([all.min, all.max]);
    }

    /// A box round what has been dropped since it was last asked.
    pub fn take_changed(&mut self) -> Option<Bounds> {
        self.changed.take().map(|[min, max]| Bounds { min, max })
    }

    /// Drops what was used longest ago, if there is too much. Says whether it did.
    pub fn trim(&mut self) -> bool {
        if self.entries.len() <= MOST_TILES {
            return false;
        }
        let tiles = || self.entries.iter().filter(|entry| entry.key.is_tile());
        if tiles().count() > MOST_TILES {
            let mut ages: Vec<(u64, Key)> = tiles().map(|entry| (entry.used, entry.key)).collect();
            let (place, mut stays) = (ages.len() - MOST_TILES * 15 / 16, false);
            let oldest = *ages.select_nth_unstable(place).1;
            self.entries.retain(|entry| {
                stays = if entry.key.is_tile() { (entry.used, entry.key) >= oldest } else { stays };
                stays
            });
        } else if self.entries.len() > MOST_ENTRIES {
            self.entries.retain(|entry| entry.key.is_tile());
        } else {
            return false;
        }
        true
    }
}
