//! One picture, reduced to triangles and layers that any renderer can draw in order.

use std::ops::Range;

use super::{Instance, Layer};
use crate::formats::{Vertex, shader::Cull};

/// What to draw for one picture, on black. It is all culled, sorted and lit, and but for instances it is in the world's space.
///
/// Keep one and have [`Visuals::plan`](super::Visuals::plan) refill it, so that its memory is used again.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// In the order of drawing.
    pub batches: Vec<Batch>,
    /// The batches' layers.
    pub layers: Vec<Layer>,
    /// The vertices that are new in this picture: those of meshes, brush models, deformed surfaces and the sky.
    pub vertices: Vec<Vertex>,
    /// The batches' triangles, three indices each.
    pub indices: Vec<u32>,
    /// The batches' instances. There are none unless the plan is [`Self::instanced`].
    pub instances: Vec<Instance>,
    pub(super) takes_instances: bool,
}

/// Triangles that are drawn alike: once for each layer, with a depth test of "less or equal".
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// Of [`Plan::indices`].
    pub indices: Range<usize>,
    /// Of [`Plan::layers`]. Never empty.
    pub layers: Range<usize>,
    /// Whether the indices count in [`Plan::vertices`]. Otherwise they count in [`Visuals::vertices`](super::Visuals::vertices).
    pub moving: bool,
    /// Of [`Plan::instances`]. If there are any, the triangles are drawn once for each, through [`Instance::vertex`].
    pub instances: Range<usize>,
    /// The side not drawn.
    pub cull: Cull,
    /// Whether it lies on another surface, and needs its depth brought a little nearer.
    pub decal: bool,
    /// Whether it is the sky, whose distance means nothing.
    pub sky: bool,
}

impl Batch {
    /// Of the plan's own vertices.
    pub(super) fn two_sided(indices: Range<usize>, layers: Range<usize>) -> Self {
        Self { indices, layers, instances: 0..0, moving: true, cull: Cull::None, decal: false, sky: false }
    }
}

impl Plan {
    /// For a renderer that draws [`Batch::instances`]. The default plan has the copies in sight among its own vertices,
    /// which takes more time and memory.
    pub fn instanced() -> Self {
        Self { takes_instances: true, ..Self::default() }
    }

    /// How many triangles it draws.
    pub fn triangle_count(&self) -> usize {
        self.batches.iter().map(|batch| batch.indices.len() / 3 * batch.instances.len().max(1)).sum()
    }

    pub(super) fn clear(&mut self) {
        self.batches.clear();
        self.layers.clear();
        self.vertices.clear();
        self.indices.clear();
        self.instances.clear();
    }
}
