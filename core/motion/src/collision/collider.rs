//! The shape of something that moves.

mod stored;
mod turning;

use glam::{Mat3, Mat3A, Quat, Vec3};
use serde::{Deserialize, Serialize};
use turning::PieceName;
pub(super) use turning::Serial;

use super::{
    Convex, Finish, Hit, Layers, Material, PlacedMesh, SolidId, SurfaceFlags, TriangleCache,
    cast::{Cast, Contact, Nearest, Owner, Part},
    lanes::four,
    mesh::Copies,
    tree::Tree,
    triangles::Eight,
};
use crate::math::{Bounds, Pose, rounding};

/// One convex part of a [`Collider`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Piece {
    /// A part with flat sides.
    Convex(Convex),
    /// Everything within `radius` of a line: a capsule, or a sphere if the ends are equal.
    Round {
        /// The line's ends.
        ends: [Vec3; 2],
        /// Metres.
        radius: f32,
    },
}

impl Piece {
    /// The box round it.
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Convex(convex) => convex.bounds(),
            Self::Round { ends, radius } => Bounds::of(*ends).grown(Vec3::splat(*radius)),
        }
    }

    /// The contact of a cast with this piece, turned about the origin.
    fn contact(&self, name: PieceName, cast: &Cast, rotation: Quat, limit: f32) -> Option<Contact> {
        match self {
            Self::Round { ends, radius } => cast.against_round(ends.map(|end| rotation * end), *radius, limit),
            Self::Convex(convex) if rotation == Quat::IDENTITY => cast.against_convex(convex, limit),
            Self::Convex(convex) => turning::contact(convex, name, rotation, cast, limit),
        }
    }
}

/// Convex pieces and meshes that move as one, in their own space.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "stored::Stored", try_from = "stored::Stored")]
pub struct Collider {
    /// A piece on no layer of its own is on its owner's. A map's mover may carry clip brushes or water.
    pub(super) pieces: Vec<(Piece, Layers)>,
    pub(super) tree: Tree,
    pub(super) own_layers: Layers,
    pub(super) meshes: Copies<(PlacedMesh, Layers)>,
    /// For each piece and then each mesh, or else empty.
    finishes: Vec<Finish>,
    bounds: Bounds,
    pub(super) serial: Serial,
}

impl Collider {
    /// A collider whose pieces are all on their owner's layers.
    pub fn new(pieces: impl IntoIterator<Item = Piece>) -> Self {
        pieces.into_iter().map(|piece| (piece, Layers::NONE)).collect::<Vec<_>>().into()
    }

    /// The same collider with these meshes, in place of any that it had. One on no layer is on its owner's.
    pub fn with_meshes(self, meshes: Vec<(PlacedMesh, Layers)>) -> Self {
        let mut collider = Self::from(self.pieces).with_finishes(self.finishes);
        for (placed, own) in &meshes {
            (collider.bounds, collider.own_layers) =
                (collider.bounds.union(placed.bounds()), collider.own_layers | *own);
        }
        Self { meshes: Copies::new(meshes, |(placed, _)| placed), ..collider }
    }

    /// Its pieces without its meshes, each with the layers that it is on when its owner is on `owner`.
    pub fn solid_pieces(&self, owner: Layers) -> impl ExactSizeIterator<Item = (&Piece, Layers)> {
        self.pieces.iter().map(move |(piece, own)| (piece, layers_of(*own, owner)))
    }

    /// Its meshes, each with its own layers. One with none is on its owner's.
    pub fn meshes(&self) -> &[(PlacedMesh, Layers)] {
        &self.meshes.all
    }

    /// The same collider with one finish on all that it has so far. A mesh adds the material to its triangles' own.
    pub fn with_finish(mut self, finish: Finish) -> Self {
        let belt = if finish.belt == Vec3::ZERO { SurfaceFlags::NONE } else { SurfaceFlags::CONVEYOR };
        let finish @ Finish { surface, material, .. } =
            Finish { surface: SurfaceFlags(finish.surface.0 | belt.0), ..finish };
        for (piece, _) in &mut self.pieces {
            if let Piece::Convex(convex) = piece {
                *convex = std::mem::replace(convex, Convex::empty()).with_surface(surface).with_material(material);
            }
        }
        self.meshes
            .all
            .iter_mut()
            .for_each(|(placed, _)| (placed.surface, placed.first_material) = (surface, material));
        let parts = if finish == Finish::PLAIN { 0 } else { self.pieces.len() + self.meshes().len() };
        Self { serial: Serial::next(), ..self.with_finishes(vec![finish; parts]) }
    }

    /// The same collider with a finish for each piece and then each mesh. Only a round piece takes its flags and its
    /// material from that, since the others have their own.
    pub fn with_finishes(self, finishes: Vec<Finish>) -> Self {
        Self { finishes, ..self }
    }

    /// Those finishes. It is empty if none were given.
    pub fn finishes(&self) -> &[Finish] {
        &self.finishes
    }

    /// Completes a hit on one of its parts, when it is turned about the origin.
    #[inline(always)]
    pub(super) fn apply_finish(&self, hit: &mut Hit, part: Part, rotation: Quat) {
        let index = match part {
            Part::Piece(index) => index,
            Part::Mesh(index) => self.pieces.len() + index,
        };
        let Some(finish) = self.finishes.get(index) else { return };
        (hit.grip, hit.belt) = (finish.grip, rotation * finish.belt);
        if let Some((Piece::Round { .. }, _)) = self.pieces.get(index) {
            (hit.surface, hit.material) = (finish.surface, finish.material);
        }
    }

    /// Holds a cast against it, turned about the origin. A `cache` has all its triangles that the cast may meet.
    #[inline(always)]
    pub(super) fn cast(
        &self,
        cast: &Cast,
        rotation: Quat,
        (solid, layers): (SolidId, Layers),
        cache: Option<&TriangleCache>,
        nearest: &mut Nearest,
    ) {
        let owner = |own: Layers| {
            Some(Owner { solid, layers: layers_of(own, layers) }).filter(|owner| owner.layers.meets(cast.filter.layers))
        };
        let mut against = |index: u32, nearest: &mut Nearest| {
            let (piece, own) = &self.pieces[index as usize];
            if let Some(owner) = owner(*own)
                && let Some(contact) = piece.contact((self.serial, index), cast, rotation, nearest.limit())
            {
                nearest.offer(contact, owner, index, |contact| {
                    let Bounds { min, max } = turned(piece.bounds(), rotation);
                    let material = match piece {
                        Piece::Convex(convex) => convex.material_facing(rotation.conjugate() * contact.normal),
                        Piece::Round { .. } => Material::NONE,
                    };
                    cast.place_of(contact, [four(min), four(max)], material)
                });
            }
        };
        match self.pieces.len() {
            0 => {}
            // A long way has a large box, so many pieces are walked from near to far.
            9.. if rotation == Quat::IDENTITY => {
                self.tree.along(cast, nearest, &mut against as &mut dyn FnMut(_, &mut _))
            }
            _ => self.tree.touching(turned(cast.bounds(), rotation.conjugate()), |index| against(index, nearest)),
        }
        if self.meshes().is_empty() {
            return;
        }
        let (turn, mut way) = (Some(rotation).filter(|&rotation| rotation != Quat::IDENTITY), cast.way());
        if let Some(turn) = turn {
            let slack = 4.0 * rounding(self.bounds.min.abs().max(self.bounds.max.abs()));
            way = way.transformed(&Mat3A::from_quat(turn.conjugate()), Vec3::splat(slack));
        }
        let against = |copy: u32, near: Option<&[Eight]>, nearest: &mut Nearest| {
            let (placed, own) = &self.meshes()[copy as usize];
            if let Some(owner) = owner(*own) {
                placed.cast(cast, (&way, turn), (&owner, copy), near, nearest);
            }
        };
        match cache {
            Some(cache) => cache.meshes().for_each(|(copy, near)| against(copy, Some(near), nearest)),
            None => self.meshes.along(&way, nearest, |copy, _, nearest| against(copy, None, nearest)),
        }
    }

    /// The box round it, in its own space.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// A box round it when it is at `pose`.
    pub fn bounds_at(&self, pose: Pose) -> Bounds {
        if self.bounds.is_empty() {
            return Bounds::around(pose.position, Vec3::ZERO);
        }
        turned(self.bounds, pose.rotation).shifted(pose.position)
    }
}

fn layers_of(own: Layers, owner: Layers) -> Layers {
    if own == Layers::NONE { owner } else { own }
}

/// A box round `bounds` after it has turned about the origin.
pub(super) fn turned(bounds: Bounds, rotation: Quat) -> Bounds {
    if rotation == Quat::IDENTITY {
        return bounds;
    }
    Bounds::around(rotation * bounds.centre(), Mat3::from_quat(rotation).abs() * bounds.size() * 0.5)
}

impl PartialEq for Collider {
    fn eq(&self, other: &Self) -> bool {
        self.pieces == other.pieces && self.meshes.all == other.meshes.all && self.finishes == other.finishes
    }
}

impl From<Convex> for Collider {
    fn from(convex: Convex) -> Self {
        Self::new([Piece::Convex(convex)])
    }
}

impl From<Vec<(Piece, Layers)>> for Collider {
    /// Pieces with layers of their own. One with none is on its owner's.
    fn from(pieces: Vec<(Piece, Layers)>) -> Self {
        let tree = Tree::new((0..).zip(&pieces).map(|(index, (piece, _))| (index, piece.bounds())));
        let bounds = pieces.iter().fold(Bounds::EMPTY, |bounds, (piece, _)| bounds.union(piece.bounds()));
        let own_layers = pieces.iter().fold(Layers::NONE, |layers, (_, own)| layers | *own);
        Self {
            pieces,
            tree,
            own_layers,
            meshes: Copies::default(),
            finishes: Vec::new(),
            bounds,
            serial: Serial::next(),
        }
    }
}
