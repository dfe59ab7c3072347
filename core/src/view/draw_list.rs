//! What is drawn beside the static level.

use std::sync::Arc;

use glam::Vec3;

use super::{Mesh, wardrobe::FigureDraw};
use crate::math::Pose;

/// The moving things and overlays of one picture. Colours are red, green, blue and alpha.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DrawList {
    /// The level's own brush models: doors, lifts and the like.
    pub models: Vec<ModelDraw>,
    /// Bodies, shadows, and figures other than glTF ones.
    pub meshes: Vec<MeshDraw>,
    /// glTF figures, which a [`Plan`](super::Plan) has skinned.
    pub(super) figures: Vec<FigureDraw>,
    /// Overlay lines. A renderer draws these itself, after its [`Plan`](super::Plan).
    pub lines: Vec<Line>,
    /// Overlay points, likewise.
    pub points: Vec<Point>,
    /// What could not be drawn as it should, for [`Visuals::take_warnings`](super::Visuals::take_warnings).
    pub(super) warnings: Vec<Arc<str>>,
}

impl DrawList {
    /// Empties it, keeping its memory.
    pub fn clear(&mut self) {
        self.models.clear();
        self.meshes.clear();
        self.figures.clear();
        self.lines.clear();
        self.points.clear();
        self.warnings.clear();
    }
}

/// One of the level's brush models, with its own textures and baked light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModelDraw {
    /// Its number in the level. One that the level lacks draws nothing.
    pub model: usize,
    /// Takes the model, as the level stores it, to the world.
    pub pose: Pose,
}

/// A mesh, lit by the level's light at its middle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshDraw {
    /// Nothing is cached for it, so an animated figure may bring a new one to every picture.
    pub mesh: Arc<Mesh>,
    /// Takes the mesh to the world.
    pub pose: Pose,
    /// Multiplies the light. With an alpha below 255 the mesh is see-through, and has one layer of its material.
    pub colour: [u8; 4],
    /// The name of a shader script or an image, loaded when first seen. With none, the mesh is plain.
    pub material: Option<Arc<str>>,
    /// It is part of a figure. Where those fade, only the nearest surface of them all shows.
    pub(super) of_figure: bool,
}

impl MeshDraw {
    /// A plain mesh of one colour.
    pub fn new(mesh: Arc<Mesh>, pose: Pose, colour: [u8; 4]) -> Self {
        Self { mesh, pose, colour, material: None, of_figure: false }
    }

    pub(super) fn of_figure(mesh: Arc<Mesh>, pose: Pose, opacity: u8, material: Option<Arc<str>>) -> Self {
        Self { mesh, pose, colour: [255, 255, 255, opacity], material, of_figure: true }
    }
}

/// A thin line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// Metres.
    pub from: Vec3,
    /// Metres.
    pub to: Vec3,
    /// Unlit.
    pub colour: [u8; 4],
    /// Whether it shows even behind other things.
    pub through_walls: bool,
}

/// A dot of a fixed size on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// Metres.
    pub at: Vec3,
    /// Unlit.
    pub colour: [u8; 4],
    /// Whether it shows even behind other things.
    pub through_walls: bool,
}
