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
#[derive(Default)]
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

    pub fn add_collider(&mut self, collider: &Collider) -> Result<(), String> {
        self.add_instances(collider.meshes().len())?;
        collider.solid_pieces(Layers::SOLID).try_for_each(|(piece, _)| match piece {
            Piece::Convex(convex) => self.add(convex, 1),
            Piece::Round { ends, .. } => self.add_corners(ends.len(), 1),
            _ => Ok(()),
        })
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
