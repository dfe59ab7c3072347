//! Ground that comes and goes: colliders, chunks, and a host's own geometry.

use std::{fmt, sync::Arc};

use glam::Affine3A;
use serde::{Deserialize, Serialize};

use super::{Obstacle, Refusal, Simulation, commands::checked, refusal::bad, validation::check_collider};
use crate::{
    collision::{Collider, Id, Layers, Mesh, Piece, PlacedMesh, Query},
    formats::stored::Fnv,
    math::{Bounds, Pose},
    scene::{Look, check_place},
};

/// A piece of the world, built on any thread, for [`Command::AddChunk`](super::Command::AddChunk). Cloning it is cheap.
///
/// Saves, replays and sockets hold only its name and a hash of its shape. A simulation that reads one from there finds
/// the shape among the chunks that it has, or else through [`Simulation::supply_chunks`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Chunk {
    name: Arc<str>,
    hash: u64,
    #[serde(skip)]
    collider: Option<Arc<Collider>>,
}

pub(super) type Supplier = Box<dyn Fn(&str) -> Option<Chunk> + Send + Sync>;

impl Chunk {
    /// A chunk of this shape, in a space of its own. Its name must be enough for you to build it again.
    pub fn new(name: &str, collider: impl Into<Arc<Collider>>) -> Result<Self, Refusal> {
        let collider = collider.into();
        check_collider(&collider).map_err(|cause| bad(format_args!("the chunk `{name}`: {cause}")))?;
        Ok(Self { name: name.into(), hash: fingerprint(&collider), collider: Some(collider) })
    }

    /// A chunk of one mesh or height field.
    pub fn from_mesh(name: &str, mesh: impl Into<Arc<Mesh>>) -> Result<Self, Refusal> {
        let placed = PlacedMesh::new(mesh.into(), Affine3A::IDENTITY);
        let placed = placed.ok_or_else(|| bad(format_args!("the chunk `{name}` is out of range")))?;
        Self::new(name, Collider::new([]).with_meshes(vec![(placed, Layers::NONE)]))
    }

    /// What it was called.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Stored files hold the result, so it must never change for a given shape.
pub(super) fn fingerprint(collider: &Collider) -> u64 {
    let mut hash = Fnv::START;
    for (piece, layers) in collider.solid_pieces(Layers::SOLID) {
        match piece {
            Piece::Convex(convex) => hash.mix(&(layers, convex.vertices())),
            Piece::Round { ends, radius } => hash.mix(&(layers, ends, radius)),
            _ => {}
        }
    }
    for (placed, layers) in collider.meshes() {
        hash.mix(&(layers, placed.mesh().content_hash(), placed.transform().to_cols_array(), placed.surface()));
    }
    collider.finishes().iter().for_each(|finish| hash.mix(finish));
    hash.0
}

impl PartialEq for Chunk {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.name == other.name
    }
}

impl fmt::Debug for Chunk {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Chunk({:?}, {:016x})", self.name, self.hash)
    }
}

impl Simulation {
    /// Says how to get a chunk by its name, when a save or a replay names one that is not here. The load, or the tick,
    /// waits for it. Names from other people's files may be any text.
    pub fn supply_chunks(&mut self, supply: impl Fn(&str) -> Option<Chunk> + Send + Sync + 'static) {
        self.extensions.supplier = Some(Box::new(supply));
    }

    /// Makes characters, cameras and [`Self::space`] meet your own geometry too, which reaches down to the height
    /// `bottom`. Rigid bodies do not meet it. It is no part of the state, so give every peer the same, and tell routes
    /// of a change with [`Command::GroundChanged`](super::Command::GroundChanged).
    pub fn set_ground(&mut self, ground: Option<Arc<dyn Query + Send + Sync>>, bottom: f32) {
        self.sets.ground = ground.map(|ground| (ground, bottom));
        self.forget_ground();
    }

    pub(super) fn add_collider(
        &mut self,
        collider: &Arc<Collider>,
        layers: Layers,
        pose: &Pose,
    ) -> Result<Id, Refusal> {
        self.room_for(1)?;
        check_collider(collider).map_err(bad)?;
        let pose = checked(pose)?;
        let Bounds { min, max } = collider.bounds_at(pose);
        check_place(min, 0.0).and(check_place(max, 0.0)).map_err(|cause| bad(format_args!("its reach: {cause}")))?;
        Ok(self.spawn_obstacle("", Obstacle::new(collider.clone(), layers, Look::GREY, pose)))
    }

    pub(super) fn add_chunk(&mut self, chunk: &Chunk, pose: &Pose, look: Look) -> Result<Id, Refusal> {
        self.room_for(1)?;
        if matches!(look, Look::Model(model) if model >= self.stage.level().models().len()) {
            return Err(bad("the level has no such model"));
        }
        let mut obstacle = Obstacle::new(Arc::new(Collider::new([])), Layers::SOLID, look, checked(pose)?);
        obstacle.chunk = Some(chunk.clone());
        self.fill_chunk(&mut obstacle).map_err(bad)?;
        Ok(self.spawn_obstacle("", obstacle))
    }

    /// The chunk of this name, if a patch has given it another shape and none with the old one is at hand.
    pub(super) fn reshaped_chunk(&self, old: &Chunk) -> Option<Chunk> {
        self.extensions.supplier.as_ref()?(&old.name).filter(|new| new.name == old.name && new.hash != old.hash)
    }

    /// Gives an obstacle the shape of the chunk that it names, if it names one.
    pub(super) fn fill_chunk(&self, obstacle: &mut Obstacle) -> Result<(), String> {
        let Some(chunk) = &mut obstacle.chunk else { return Ok(()) };
        let present = || {
            let mut obstacles = self.world.query::<&Obstacle>();
            obstacles.iter().filter_map(|other| other.chunk.as_ref()).find(|other| *other == chunk).cloned()
        };
        let supplied = || self.extensions.supplier.as_ref()?(&chunk.name);
        let found = chunk.collider.is_some().then(|| chunk.clone()).or_else(present).or_else(supplied);
        obstacle.collider = match found {
            Some(Chunk { hash, collider: Some(collider), .. }) if hash == chunk.hash => collider,
            Some(_) => return Err(format!("the chunk `{}` has another shape now", chunk.name)),
            None => return Err(format!("the chunk `{}` is needed, and has not been supplied", chunk.name)),
        };
        chunk.collider = Some(obstacle.collider.clone());
        Ok(())
    }
}
