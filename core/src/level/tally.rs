//! The limits on how much hand-written shapes may add up to. Steps, sides, copies and props multiply.

use crate::collision::{Collider, Convex, Piece};

/// A million triangles, or 375,000 boxes.
const MOST_CORNERS: usize = 3_000_000;
/// Building a piece takes time in the square of its corners.
const MOST_CORNER_PAIRS: usize = 1 << 26;

/// Counts the corners of convex pieces.
#[derive(Default)]
pub(crate) struct Tally {
    corners: usize,
    pairs: usize,
}

impl Tally {
    /// Counts some copies of a piece, and refuses them if they are too many.
    pub fn add(&mut self, piece: &Convex, copies: usize) -> Result<(), String> {
        self.count(piece.vertices().len(), copies)
    }

    pub fn add_collider(&mut self, collider: &Collider) -> Result<(), String> {
        collider.pieces().try_for_each(|piece| match piece {
            Piece::Convex(convex) => self.add(convex, 1),
            Piece::Round { ends, .. } => self.count(ends.len(), 1),
            _ => Ok(()),
        })
    }

    pub fn corners(&self) -> usize {
        self.corners
    }

    fn count(&mut self, corners: usize, copies: usize) -> Result<(), String> {
        self.corners += corners * copies;
        self.pairs = self.pairs.saturating_add((corners * corners).saturating_mul(copies));
        if self.corners > MOST_CORNERS {
            Err(format!("with this, the shapes have more than {MOST_CORNERS} corners in all"))
        } else if self.pairs > MOST_CORNER_PAIRS {
            Err("with this, too many shapes have many corners; give them fewer sides or points".to_owned())
        } else {
            Ok(())
        }
    }
}
