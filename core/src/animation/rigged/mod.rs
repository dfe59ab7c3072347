//! A rigged glTF figure: its skeleton, skins and clips, and what was found out about them.

mod anatomy;
mod animator;
mod loading;
mod measuring;
mod names;
mod sampling;
mod skin;

use std::{collections::BTreeMap, fmt};

pub use anatomy::find_legs;
pub use animator::{Animator, Cue};
use glam::{Affine3A, Mat4, Vec3};
pub use names::Role;
use serde::{Deserialize, Serialize};
pub(crate) use skin::Skin;

use self::{
    anatomy::Anatomy,
    measuring::{Gait, Leap},
    sampling::Locals,
};
use crate::{
    feet::{Leg, MOST_LEGS},
    formats::{
        Vertex,
        mesh_file::rigging::{Bone, Clip, Joint},
        text::{advice, unique_keys},
    },
    math::{Bounds, Pose},
};

/// What a scene says of a glTF model, where its names do not say enough.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelSettings {
    /// More files of clips, whose bones have the same names. A file's only clip is named after the file.
    pub clips_from: Vec<String>,
    /// The clip for a role, in place of the one that is found. An empty name leaves the role without one.
    #[serde(deserialize_with = "unique_keys")]
    pub clips: BTreeMap<Role, String>,
    /// Each leg's thigh, shin and foot, in place of those that are found.
    pub legs: Option<Vec<[String; 3]>>,
    /// Nodes that are not drawn, with all that hangs from them.
    pub hide: Vec<String>,
    /// Degrees that it is turned to the left, if it does not face forward.
    pub yaw: f32,
}

/// A primitive of a model.
pub(crate) struct Part {
    pub material: Option<usize>,
    pub skin: Skin,
}

/// A figure from a glTF file. It is the same for all who wear it; an [`Animator`] poses it for one.
pub struct RiggedModel {
    bones: Vec<Bone>,
    joints: Vec<Joint>,
    clips: Vec<Clip>,
    pub(crate) parts: Vec<Part>,
    /// As the file's nodes are, and as it stands when it has no clip for that.
    rest: Locals,
    standing: Locals,
    anatomy: Anatomy,
    /// The clip and the gait of each role.
    roles: [Option<usize>; Role::ALL.len()],
    gaits: [Option<Gait>; Role::ALL.len()],
    leap: Leap,
    /// Seconds into its landing at which its feet are down.
    landing: f32,
    /// For each clip, the bone whose motion is its root motion.
    travellers: Vec<Option<usize>>,
    pub(crate) warnings: Vec<String>,
}

impl fmt::Debug for RiggedModel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "RiggedModel({} bones, {} clips)", self.bones.len(), self.clips.len())
    }
}

/// A model at an instant. Keep one and pose it again, so that its memory is used again.
#[derive(Clone, Debug, Default)]
pub struct ModelPose {
    locals: Locals,
    /// For blending with.
    spare: Locals,
    /// Of each bone, in the space of `place`.
    matrices: Vec<Affine3A>,
    place: Pose,
    /// Metres in 1 of the model's [`Anatomy`].
    height: f32,
    planted: [bool; MOST_LEGS],
}

impl ModelPose {
    pub(crate) fn weights(&self) -> &[f32] {
        &self.locals.weights
    }
}

/// What a role was given.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Casting<'a> {
    /// The role.
    pub role: Role,
    /// The clip that plays for it, if any does.
    pub clip: Option<&'a str>,
    /// Whether that is another role's, as the nearest.
    pub stands_in: bool,
    /// The speed that its feet were measured to go at, in the figure's heights a second.
    pub speed: Option<f32>,
}

impl RiggedModel {
    /// The name and the seconds of each clip.
    pub fn clips(&self) -> impl Iterator<Item = (&str, f32)> {
        self.clips.iter().map(|clip| (&clip.name[..], clip.seconds))
    }

    /// What plays for each role.
    pub fn cast(&self) -> impl Iterator<Item = Casting<'_>> {
        Role::ALL.into_iter().map(|role| {
            let nearest = self.nearest(role);
            let gait = self.gaits[role as usize].filter(|gait| gait.is_measured);
            Casting {
                role,
                clip: nearest.map(|(_, clip)| &self.clips[clip].name[..]),
                stands_in: nearest.is_some_and(|(own, _)| own != role),
                speed: gait.map(|gait| gait.velocity.length()),
            }
        })
    }

    /// The names of each leg's thigh, shin and foot. One without a knee has the same name for all three.
    pub fn leg_bones(&self) -> impl Iterator<Item = [&str; 3]> {
        self.anatomy.legs.iter().map(|leg| leg.bones.map(|bone| &self.bones[bone].name[..]))
    }

    /// Poses it so many seconds into one of its [`Self::clips`], in the file's own space and units.
    pub fn pose_at(&self, clip: &str, seconds: f32, pose: &mut ModelPose) -> Result<(), String> {
        self.sample(self.clip_named(clip)?, seconds, &mut pose.locals);
        pose.locals.compose(&self.bones, Affine3A::IDENTITY, &mut pose.matrices);
        (pose.place, pose.planted) = Default::default();
        pose.height = self.anatomy.fit.x_axis.length().recip();
        Ok(())
    }

    /// Replaces `vertices` with all of its own in a pose of this model: node by node down the tree, and primitive by
    /// primitive.
    pub fn skin(&self, pose: &ModelPose, vertices: &mut Vec<Vertex>) {
        let (joints, mut blended) = (self.joint_matrices(pose), Vec::new());
        vertices.clear();
        self.parts.iter().for_each(|part| part.skin.deform(&joints, pose.weights(), &mut blended, vertices));
    }

    /// For a host that skins the same file itself: the index of each node, its matrix in the world, and the weights of
    /// its morph targets, in a pose of this model.
    pub fn nodes<'a>(&'a self, pose: &'a ModelPose) -> impl Iterator<Item = (usize, Mat4, &'a [f32])> {
        let place = Affine3A::from_rotation_translation(pose.place.rotation, pose.place.position);
        let bones = self.bones.iter().zip(&pose.matrices);
        bones.map(move |(bone, matrix)| (bone.node, (place * *matrix).into(), &pose.weights()[bone.weights.clone()]))
    }

    /// Its legs in the world, as the bones of a pose of this model have them.
    pub fn legs<'a>(&'a self, pose: &'a ModelPose) -> impl Iterator<Item = Leg> {
        self.anatomy.legs.iter().zip(pose.planted).map(|(bones, planted)| {
            let (Leg { hip, knee, ankle, sole, .. }, place) =
                (bones.posed(&pose.matrices), |it| pose.place.to_world(it));
            let mut leg = Leg::new(place(hip), place(knee), place(ankle), sole.map(place));
            leg.planted = planted;
            leg
        })
    }

    /// How far a clip takes a figure that is 1 tall and faces -Z, between two times. Only level motion counts.
    /// A clip that is played is drawn without it.
    pub fn root_motion(&self, clip: &str, looped: bool, from: f64, to: f64) -> Result<Vec3, String> {
        let clip = self.clip_named(clip)?;
        let seconds = self.clips[clip].seconds;
        let laps = |time: f64| if looped && seconds > 0.0 { (time / f64::from(seconds)).floor() } else { 0.0 };
        let within = |time: f64| self.travelled(clip, self.time_in(clip, looped, time));
        Ok(within(to) - within(from) + self.travelled(clip, seconds) * (laps(to) - laps(from)) as f32)
    }

    fn time_in(&self, clip: usize, looped: bool, time: f64) -> f32 {
        let seconds = f64::from(self.clips[clip].seconds);
        (if looped && seconds > 0.0 { time.rem_euclid(seconds) } else { time }) as f32
    }

    fn travelled(&self, clip: usize, seconds: f32) -> Vec3 {
        let since_start = |bone| (self.place_in(clip, bone, seconds) - self.place_in(clip, bone, 0.0)).with_y(0.0);
        self.travellers[clip].map_or(Vec3::ZERO, since_start)
    }

    pub(crate) fn joint_matrices(&self, pose: &ModelPose) -> Vec<Mat4> {
        let place = Affine3A::from_rotation_translation(pose.place.rotation, pose.place.position);
        self.joints.iter().map(|joint| (place * (pose.matrices[joint.bone] * joint.unbind)).into()).collect()
    }

    /// A box that its vertices are in.
    pub(crate) fn bounds(&self, pose: &ModelPose) -> Bounds {
        let joints =
            self.anatomy.deforming.iter().map(|&bone| pose.place.to_world(pose.matrices[bone].translation.into()));
        Bounds::of(joints).grown(Vec3::splat(1.1 * self.anatomy.margin * pose.height))
    }

    /// As it stands when it is 1 tall.
    pub(crate) fn standing_pose(&self) -> ModelPose {
        let mut pose = ModelPose { locals: self.standing.clone(), height: 1.0, ..ModelPose::default() };
        pose.locals.compose(&self.bones, self.anatomy.fit, &mut pose.matrices);
        pose
    }

    /// What posing it and drawing all of it costs, in about the time of one index.
    pub(crate) fn cost(&self) -> (usize, usize) {
        let of_part = |part: &Part| part.skin.indices.len().max(3 * part.skin.vertices.len());
        (16 * (self.bones.len() + self.joints.len() + self.parts.len()), self.parts.iter().map(of_part).sum())
    }

    fn sample(&self, clip: usize, seconds: f32, locals: &mut Locals) {
        locals.copy(&self.rest);
        locals.overlay(&self.bones, (&self.clips[clip], seconds), 0..self.bones.len(), 1.0);
    }

    /// The role itself or the first of its stand-ins that has a clip, with that clip.
    fn nearest(&self, role: Role) -> Option<(Role, usize)> {
        [role].iter().chain(role.stand_ins()).find_map(|&role| Some((role, self.roles[role as usize]?)))
    }

    pub(crate) fn clip_named(&self, name: &str) -> Result<usize, String> {
        find("clip", name, self.clips.iter().map(|clip| &clip.name[..]).enumerate())
    }

    pub(crate) fn bone_named(&self, name: &str) -> Result<usize, String> {
        find(
            "bone",
            name,
            self.bones.iter().enumerate().filter(|it| !it.1.holds_skin).map(|(at, it)| (at, &it.name[..])),
        )
    }

    pub(crate) fn clip_seconds(&self, clip: usize) -> f32 {
        self.clips[clip].seconds
    }
}

/// The index that goes with a name. Failing that, case and the rig's own name before a colon or a bar do not count.
fn find<'a>(kind: &str, name: &str, known: impl Iterator<Item = (usize, &'a str)> + Clone) -> Result<usize, String> {
    let loosely = || known.clone().find(|(_, own)| names::bare(own).eq_ignore_ascii_case(name));
    let found = known.clone().find(|(_, own)| *own == name).or_else(loosely).map(|(index, _)| index);
    found.ok_or_else(|| format!("no {kind} `{name:.200}`; {}", advice(name, known.map(|(_, name)| name))))
}
