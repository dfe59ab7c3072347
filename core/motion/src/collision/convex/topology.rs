//! How the corners of a convex solid are joined. Placed copies share that, and so do all boxes.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

#[derive(Debug, Default)]
pub(super) struct Topology {
    pub edges: Vec<[u32; 2]>,
    pub faces: Vec<Face>,
    pub corners: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Face {
    pub plane: u32,
    /// Its run in `corners`.
    pub start: u32,
    pub end: u32,
}

impl Topology {
    /// Over the corners of a `Bounds`, with the low face and then the high one along each axis.
    pub fn cuboid() -> Arc<Self> {
        static CUBOID: LazyLock<Arc<Topology>> = LazyLock::new(|| {
            let rings = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
            let mut topology = Topology::default();
            rings.iter().enumerate().for_each(|(plane, ring)| topology.add_face(plane, ring));
            Arc::new(topology)
        });
        CUBOID.clone()
    }

    /// With `renumbered`, each face's plane has the face's own number.
    #[inline]
    pub fn faces(&self, renumbered: bool) -> impl Iterator<Item = Face> + '_ {
        let faces = self.faces.iter().enumerate();
        faces.map(move |(number, &face)| Face { plane: if renumbered { number as u32 } else { face.plane }, ..face })
    }

    pub fn add_face(&mut self, plane: usize, ring: &[u32]) {
        let start = self.corners.len() as u32;
        self.corners.extend(ring);
        self.faces.push(Face { plane: plane as u32, start, end: self.corners.len() as u32 });
        for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            let edge = [a.min(b), a.max(b)];
            if !self.edges.contains(&edge) {
                self.edges.push(edge);
            }
        }
    }
}
