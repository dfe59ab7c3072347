//! The shape of something that moves.

use std::cell::RefCell;

use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    Convex, Layers,
    cast::{Cast, Contact},
    tree::Tree,
};
use crate::math::{Bounds, Pose};

/// One convex part of a [`Collider`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Piece {
    /// A part with flat sides.
    Convex(Convex),
    /// Everything within `radius` of a line: a capsule, or a sphere if the ends are equal. It needs the `parry` feature.
    #[cfg(feature = "parry")]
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
            #[cfg(feature = "parry")]
            Self::Round { ends, radius } => Bounds::of(*ends).grown(Vec3::splat(*radius)),
        }
    }

    /// The contact of a cast with this piece, turned about the origin.
    pub(super) fn contact(&self, cast: &Cast, rotation: Quat, limit: f32) -> Option<Contact> {
        thread_local! {
            /// A box needs the bevels of the piece as it is turned now. Few pieces are ever met, so they are found late.
            static TURNED: RefCell<Convex> = RefCell::new(Convex::empty());
        }
        match self {
            #[cfg(feature = "parry")]
            Self::Round { ends, radius } => cast.against_round(ends.map(|end| rotation * end), *radius, limit),
            Self::Convex(convex) if rotation == Quat::IDENTITY => cast.against_convex(convex, limit),
            Self::Convex(convex) => TURNED.with_borrow_mut(|turned| {
                convex.place_into(Pose { position: Vec3::ZERO, rotation }, turned);
                cast.against_convex(turned, limit)
            }),
        }
    }
}

/// Convex pieces that move as one, in their own space.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Vec<(Piece, Layers)>", from = "Vec<(Piece, Layers)>")]
pub struct Collider {
    /// A piece on no layer of its own is on its owner's. A map's mover may carry clip brushes or water.
    pub(super) pieces: Vec<(Piece, Layers)>,
    pub(super) tree: Tree,
    pub(super) own_layers: Layers,
    bounds: Bounds,
}

impl Collider {
    /// A collider whose pieces are all on their owner's layers.
    pub fn new(pieces: impl IntoIterator<Item = Piece>) -> Self {
        pieces.into_iter().map(|piece| (piece, Layers::NONE)).collect::<Vec<_>>().into()
    }

    /// Its pieces.
    pub fn pieces(&self) -> impl ExactSizeIterator<Item = &Piece> {
        self.pieces.iter().map(|(piece, _)| piece)
    }

    /// Its pieces, each with the layers that it is on when its owner is on `owner`.
    pub fn pieces_on(&self, owner: Layers) -> impl Iterator<Item = (&Piece, Layers)> {
        self.pieces.iter().map(move |(piece, own)| (piece, if *own == Layers::NONE { owner } else { *own }))
    }

    /// The box round it, in its own space.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// A box round it when it is at `pose`.
    pub fn bounds_at(&self, pose: Pose) -> Bounds {
        if self.pieces.is_empty() {
            return Bounds::around(pose.position, Vec3::ZERO);
        }
        turned(self.bounds, pose.rotation).shifted(pose.position)
    }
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
        self.pieces == other.pieces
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
        Self { pieces, tree, own_layers, bounds }
    }
}

impl From<Collider> for Vec<(Piece, Layers)> {
    fn from(collider: Collider) -> Self {
        collider.pieces
    }
}
