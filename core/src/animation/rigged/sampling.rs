//! Clips at a time, and poses blended.

use std::ops::Range;

use glam::{Affine3A, FloatExt, Quat, Vec3, Vec4};

use crate::formats::mesh_file::rigging::{Bone, Clip, Interpolation, Property, Track, Transform};

/// Each bone in its parent's space, and the weight of each morph target.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Locals {
    pub bones: Vec<Transform>,
    pub weights: Vec<f32>,
}

/// The keys on either side of a time.
struct Between<'a> {
    track: &'a Track,
    key: usize,
    /// Of the way to the next key. At zero there may be none.
    part: f32,
}

impl<'a> Between<'a> {
    fn new(track: &'a Track, seconds: f32) -> Self {
        let next = track.times.partition_point(|&time| time <= seconds);
        let part = match track.times.get(next).filter(|_| next > 0 && track.interpolation != Interpolation::Step) {
            Some(end) => (seconds - track.times[next - 1]) / (end - track.times[next - 1]),
            None => 0.0,
        };
        Self { track, key: next.saturating_sub(1), part }
    }

    fn component(&self, index: usize) -> f32 {
        let (Track { values, width, times, .. }, key, t) = (self.track, self.key, self.part);
        let at = |element: usize| values[element * width + index];
        match self.track.interpolation {
            Interpolation::CubicSpline if t == 0.0 => at(3 * key + 1),
            Interpolation::CubicSpline => {
                let tangents = (at(3 * key + 2) * (1.0 - t) - at(3 * key + 3) * t) * t * (1.0 - t);
                at(3 * key + 1).lerp(at(3 * key + 4), t * t * (3.0 - 2.0 * t))
                    + tangents * (times[key + 1] - times[key])
            }
            _ if t == 0.0 => at(key),
            _ => at(key).lerp(at(key + 1), t),
        }
    }

    fn vector(&self) -> Vec3 {
        Vec3::new(self.component(0), self.component(1), self.component(2))
    }

    fn rotation(&self) -> Quat {
        let blend = match self.track.interpolation {
            Interpolation::Linear if self.part > 0.0 => {
                let [from, to] = [0, 4].map(|next| Vec4::from_slice(&self.track.values[4 * self.key + next..]));
                slerp(from, to, self.part)
            }
            _ => self.vector().extend(self.component(3)),
        };
        Quat::from_vec4(blend.normalize_or(Vec4::W))
    }

    fn apply(&self, bone: &mut Transform, weight: f32) {
        match self.track.property {
            Property::Translation => bone.translation = bone.translation.lerp(self.vector(), weight),
            Property::Scale => bone.scale = bone.scale.lerp(self.vector(), weight),
            Property::Rotation if weight < 1.0 => bone.rotation = bone.rotation.lerp(self.rotation(), weight),
            Property::Rotation => bone.rotation = self.rotation(),
            Property::Weights | Property::Other => {}
        }
    }
}

/// The short way round, and still to be normalised.
fn slerp(from: Vec4, to: Vec4, part: f32) -> Vec4 {
    let (cos, to) = (from.dot(to).abs(), to * from.dot(to).signum());
    // Under 9° between keys, the straight way is within 0.001°.
    if cos > 0.997 {
        return from.lerp(to, part);
    }
    let angle = libm::acosf(cos);
    from * libm::sinf(angle * (1.0 - part)) + to * libm::sinf(angle * part)
}

impl Locals {
    pub fn copy(&mut self, other: &Self) {
        self.bones.clone_from(&other.bones);
        self.weights.clone_from(&other.weights);
    }

    /// Goes a part of the way to a clip's pose, in those of the bones `among` that the clip moves, and in its morph
    /// targets, whose meshes seldom hang from the bones that they belong with.
    pub fn overlay(&mut self, bones: &[Bone], (clip, seconds): (&Clip, f32), among: Range<usize>, weight: f32) {
        for track in &clip.tracks {
            if track.property == Property::Weights {
                let keys = Between::new(track, seconds);
                for (index, own) in self.weights[bones[track.bone].weights.clone()].iter_mut().enumerate() {
                    *own = own.lerp(keys.component(index), weight);
                }
            } else if among.contains(&track.bone) {
                Between::new(track, seconds).apply(&mut self.bones[track.bone], weight);
            }
        }
    }

    pub fn blend(&mut self, other: &Self, part: f32) {
        for (own, other) in self.bones.iter_mut().zip(&other.bones) {
            own.translation = own.translation.lerp(other.translation, part);
            own.rotation = own.rotation.lerp(other.rotation, part);
            own.scale = own.scale.lerp(other.scale, part);
        }
        self.weights.iter_mut().zip(&other.weights).for_each(|(own, other)| *own = own.lerp(*other, part));
    }

    /// Each bone's matrix in the space that `outer` takes the file's to.
    pub fn compose(&self, bones: &[Bone], outer: Affine3A, matrices: &mut Vec<Affine3A>) {
        matrices.clear();
        for (bone, local) in bones.iter().zip(&self.bones) {
            matrices.push(bone.parent.map_or(outer, |parent| matrices[parent]) * local.matrix());
        }
    }
}

/// Where one bone is in the file's space, without posing the others.
pub(super) fn place_of(bones: &[Bone], bone: usize, clip: &Clip, seconds: f32) -> Vec3 {
    std::iter::successors(Some(bone), |&bone| bones[bone].parent).fold(Vec3::ZERO, |point, bone| {
        let (mut local, tracks) = (bones[bone].rest, &clip.tracks[clip.tracks.partition_point(|it| it.bone < bone)..]);
        for track in tracks.iter().take_while(|track| track.bone == bone) {
            Between::new(track, seconds).apply(&mut local, 1.0);
        }
        local.translation + local.rotation * (local.scale * point)
    })
}
