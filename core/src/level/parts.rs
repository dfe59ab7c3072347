//! What each kind of source is compiled to.

use std::sync::Arc;

use glam::Vec3;

use super::{Spawn, TriggerVolume, tree::Tree};
use crate::{
    collision::{Collider, Layers, Piece, StaticMesh, StaticSolid},
    formats::Bsp,
};

/// A face of a hand-written solid that is drawn.
#[derive(Clone, Debug)]
pub(crate) struct Polygon {
    /// Its brush model; 0 is the world.
    pub model: usize,
    pub material: Arc<str>,
    pub colour: Option<Vec3>,
    pub layers: Layers,
    pub normal: Vec3,
    /// Anticlockwise from the front, about its model's origin.
    pub corners: Vec<Vec3>,
}

/// What the level's scenery is made from.
#[derive(Debug)]
pub(crate) enum Geometry {
    Map(Box<Bsp>),
    /// The faces of its movers. The world's are found from its solids, by whoever draws them.
    Solids(Vec<Polygon>),
}

/// A level before it is indexed.
pub(super) struct Parts {
    pub geometry: Geometry,
    pub solids: Vec<StaticSolid>,
    pub meshes: Vec<StaticMesh>,
    pub tree: Tree,
    pub models: Vec<Arc<Collider>>,
    pub spawns: Vec<Spawn>,
    pub volumes: Vec<TriggerVolume>,
    pub warnings: Vec<String>,
}

/// A brush model's shape. Its plain solid parts take their owner's layers.
pub(super) fn collider_of(solids: Vec<StaticSolid>) -> Collider {
    let piece = |solid: StaticSolid| {
        let layers = match solid.layers {
            Layers::SOLID => Layers::NONE,
            // What stops nothing can still shape a trigger.
            Layers::NONE => Layers::TRIGGER,
            own => own,
        };
        (Piece::Convex(solid.convex), layers)
    };
    solids.into_iter().map(piece).collect::<Vec<_>>().into()
}
