//! Limits on the total size of shapes. Steps, sides, copies and props multiply, so a short scene can be huge.

use crate::{
    collision::{Collider, Convex, Layers, Piece},
    formats::mesh_file::MOST_TRIANGLES,
};

/// 375,000 boxes.
const MOST_CORNERS: usize = 3_000_000;
/// Building a piece takes time in the square of its corners.
const MOST_CORNER_PAIRS: usize = 1 << 26;
/// The most mesh instances.
const MOST_INSTANCES: usize = 1 << 21;

/// Running totals of convex corners, mesh triangles and mesh instances. Adding fails once a total is over its limit.
#[derive(Clone, Copy, Default)]
pub(crate) struct ShapeBudget {
    corners: usize,
    pairs: usize,
    triangles: usize,
    instances: usize,
}

impl ShapeBudget {
    /// Counts some copies of a piece, and refuses them if they are too many.
    pub fn add(&mut self, piece: &Convex, copies: usize) -> Result<(), String> {
        self.add_corners(piece.vertices().len(), copies)
    }

    /// What a collider counts as.
    pub fn of(collider: &Collider) -> Self {
        let mut total = Self { instances: collider.meshes().len(), ..Self::default() };
        for (piece, _) in collider.solid_pieces(Layers::SOLID) {
            _ = total.add_corners(if let Piece::Convex(convex) = piece { convex.vertices().len() } else { 2 }, 1);
        }
        total
    }

    pub fn add_collider(&mut self, collider: &Collider) -> Result<(), String> {
        *self = self.combined(Self::of(collider), usize::saturating_add);
        self.add_instances(0).and(self.add_corners(0, 0))
    }

    /// Takes back [`Self::add_collider`].
    pub fn remove_collider(&mut self, collider: &Collider) {
        *self = self.combined(Self::of(collider), usize::saturating_sub);
    }

    fn combined(self, other: Self, by: fn(usize, usize) -> usize) -> Self {
        let (corners, pairs) = (by(self.corners, other.corners), by(self.pairs, other.pairs));
        Self { corners, pairs, instances: by(self.instances, other.instances), ..self }
    }

    pub fn add_triangles(&mut self, triangles: usize) -> Result<(), String> {
        self.triangles = self.triangles.saturating_add(triangles);
        let fits = self.triangles <= MOST_TRIANGLES;
        fits.then_some(())
            .ok_or_else(|| format!("with this, the meshes have more than {MOST_TRIANGLES} triangles in all"))
    }

    pub fn add_instances(&mut self, instances: usize) -> Result<(), String> {
        self.instances = self.instances.saturating_add(instances);
        let fits = self.instances <= MOST_INSTANCES;
        fits.then_some(())
            .ok_or_else(|| format!("with this, meshes are placed more than {MOST_INSTANCES} times in all"))
    }

    /// The corners so far, counting each mesh instance as one.
    pub fn corners(&self) -> usize {
        self.corners + self.instances
    }

    pub fn add_corners(&mut self, corners: usize, copies: usize) -> Result<(), String> {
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
