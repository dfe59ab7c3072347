//! What the reader of a rigged figure produces: nodes, the meshes that they move, and clips.

use std::ops::Range;

use glam::{Affine3A, Quat, Vec3};
use serde::Deserialize;

use super::Primitive;

/// The most joints that pull one vertex.
pub(crate) const MOST_PULLS: usize = 8;

/// Every index in it is in range, and every number is finite.
#[derive(Default)]
pub(crate) struct Rigging {
    /// Each comes after its parent, and its descendants follow it without a gap.
    pub bones: Vec<Bone>,
    pub joints: Vec<Joint>,
    pub parts: Vec<RiggedPart>,
    /// Of all the parts' morph targets, at rest.
    pub weights: Vec<f32>,
    pub clips: Vec<Clip>,
    pub warnings: Vec<String>,
}

/// Any node of the file.
#[derive(Clone, Debug)]
pub(crate) struct Bone {
    pub name: String,
    /// Its index in the file.
    pub node: usize,
    pub parent: Option<usize>,
    /// One past its last descendant.
    pub end: usize,
    pub rest: Transform,
    /// Its mesh's, among [`Rigging::weights`].
    pub weights: Range<usize>,
    /// It only holds a mesh that a skin places, so moving it moves nothing.
    pub holds_skin: bool,
}

/// A bone in its parent's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Transform {
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// A bone as vertices follow it. A mesh without a skin has one, of its own node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Joint {
    pub bone: usize,
    /// From the mesh's space to the bone's.
    pub unbind: Affine3A,
}

/// Joints, with weights that add up to 1. The heaviest is first, and unused places weigh nothing.
pub(crate) type Pulls = [(u16, f32); MOST_PULLS];

pub(crate) struct RiggedPart {
    pub bone: usize,
    pub primitive: Primitive,
    /// For each vertex.
    pub pulls: Vec<Pulls>,
    pub morphs: Vec<Morph>,
}

#[derive(Clone, Debug)]
pub(crate) struct Morph {
    /// An index into the weights.
    pub weight: usize,
    /// The vertices that it moves, each with what it adds to the position and to the normal.
    pub moves: Vec<(u32, Vec3, Vec3)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Clip {
    pub name: String,
    /// The time of its last key.
    pub seconds: f32,
    pub tracks: Vec<Track>,
}

#[derive(Clone, Debug)]
pub(crate) struct Track {
    pub bone: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Not empty, and never falling.
    pub times: Vec<f32>,
    /// `width` for each key. A cubic key has three times as many: the tangent in, the value and the tangent out.
    pub values: Vec<f32>,
    pub width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// Of an extension.
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Interpolation {
    #[default]
    Linear,
    Step,
    CubicSpline,
}

impl Rigging {
    /// About what it takes in memory.
    pub fn bytes(&self) -> usize {
        let of_track = |track: &Track| size_of::<Track>() + 4 * (track.times.len() + track.values.len());
        let of_part = |part: &RiggedPart| {
            let moves: usize = part.morphs.iter().map(|morph| size_of_val(&morph.moves[..])).sum();
            moves + 2 * size_of_val(&part.pulls[..]) + size_of_val(&part.primitive.triangles[..])
        };
        self.clips.iter().flat_map(|clip| &clip.tracks).map(of_track).chain(self.parts.iter().map(of_part)).sum()
    }
}
