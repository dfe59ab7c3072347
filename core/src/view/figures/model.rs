//! MD3 models as meshes: frames blended, and a player's parts hung on one another's tags.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::Posture;
use crate::{
    animation::Movement,
    formats::{
        GameFiles, ModelError,
        md3::{CLIP_NAMES, Clip, ModelAllowance, ModelFiles, Part},
    },
    math::{MAP_UNITS_PER_METRE, Pose, turn},
    view::{DrawList, Mesh, MeshDraw, Vertex},
};

/// Metres. Players are made for a body this tall, with their origin so far above its feet.
const PLAYER_HEIGHT: f32 = 56.0 / MAP_UNITS_PER_METRE;
const ORIGIN_HEIGHT: f32 = 24.0 / MAP_UNITS_PER_METRE;
/// The parts of the twist and of the pitch that the torso takes. The head takes the rest.
const TORSO_TWIST: f32 = 0.75;
const TORSO_PITCH: f32 = 0.5;

/// Frames with their weights: two of the present movement and two of the one before.
type Blend = [(usize, f32); 4];

/// An MD3 model, or a player made of three, with its skin.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) files: ModelFiles,
}

/// Everything that places a model's vertices.
struct Rig {
    pose: Pose,
    scale: f32,
    legs: Blend,
    torso: Blend,
    twist: f32,
    pitch: f32,
    opacity: u8,
}

impl Model {
    /// `name` is a folder of `models/players` with an optional `/SKIN`, as in `major/red`, or the path of an `.md3`.
    pub fn load(files: &GameFiles, name: &str) -> Result<Self, ModelError> {
        Ok(Self { files: ModelFiles::load(files, name, &mut ModelAllowance::new())? })
    }

    /// The names of a player's animations. A single model has none, and plays all its frames.
    pub fn animations(&self) -> &'static [&'static str] {
        if matches!(self.files, ModelFiles::Player(..)) { &CLIP_NAMES } else { &[] }
    }

    /// Adds it to a picture, standing on `pose` and facing its -Z, so many seconds into one of [`Self::animations`].
    ///
    /// The parts that the animation does not move stand idle.
    pub fn draw(&self, list: &mut DrawList, pose: Pose, animation: &str, seconds: f32) {
        let row = row(animation);
        let for_legs = row.filter(|row| !(Clip::FIRST_OF_TORSO..Clip::FIRST_OF_LEGS).contains(row));
        let for_torso = row.filter(|&row| row < Clip::FIRST_OF_LEGS);
        let legs = self.blend([(for_legs.or(self::row("idle")), seconds, 1.0), (None, 0.0, 0.0)]);
        let torso = self.blend([(for_torso.or(self::row("stand 2")), seconds, 1.0), (None, 0.0, 0.0)]);
        self.draw_rig(list, &Rig { pose, scale: 1.0, legs, torso, twist: 0.0, pitch: 0.0, opacity: u8::MAX });
    }

    pub(super) fn draw_posture(&self, list: &mut DrawList, posture: &Posture) {
        let (twists, pitches, scale) = match &self.files {
            ModelFiles::Player(_, clips) => (!clips.fixed_legs, !clips.fixed_torso, posture.height / PLAYER_HEIGHT),
            ModelFiles::Single(_) => (false, false, 1.0),
        };
        let (twist, pitch) = (posture.twist * f32::from(twists), posture.pitch * f32::from(pitches));
        let pose = Pose { rotation: posture.legs.rotation * turn(Vec3::Y, posture.twist - twist), ..posture.legs };
        let legs =
            self.blend(posture.movements.map(|(movement, seconds, weight)| (row(clip_of(movement)), seconds, weight)));
        // The second stance is the one without a gun.
        let torso = self.blend(posture.movements.map(|(_, seconds, weight)| (row("stand 2"), seconds, weight)));
        self.draw_rig(list, &Rig { pose, scale, legs, torso, twist, pitch, opacity: posture.opacity });
    }

    fn blend(&self, clips: [(Option<usize>, f32, f32); 2]) -> Blend {
        let [[a, b], [c, d]] = clips.map(|(row, seconds, weight)| {
            let clip = match &self.files {
                ModelFiles::Player(_, clips) => clips.rows[row.unwrap_or_default()],
                ModelFiles::Single(part) => Clip::whole(part.md3.frames),
            };
            clip.at(seconds).map(|(frame, share)| (frame, share * weight))
        });
        [a, b, c, d]
    }

    fn draw_rig(&self, list: &mut DrawList, rig: &Rig) {
        // Models face +X.
        let facing = Affine3A::from_scale_rotation_translation(Vec3::splat(rig.scale), turn(Vec3::Y, 90.0), Vec3::ZERO);
        let raised = |metres: f32| facing * Affine3A::from_translation(Vec3::Y * metres);
        match &self.files {
            ModelFiles::Single(part) => {
                let first_frame = part.md3.surfaces.iter().flat_map(|surface| surface.frame(0));
                let lowest = first_frame.map(|vertex| vertex.position().y).reduce(f32::min).unwrap_or_default();
                self.draw_part(list, rig, part, &rig.legs, raised(-lowest));
            }
            ModelFiles::Player(parts, _) => {
                let [legs, torso, head] = &**parts;
                let aim = |twist: f32, pitch: f32| -> Quat {
                    turn(Vec3::Y, rig.twist * twist) * turn(Vec3::Z, rig.pitch * pitch)
                };
                let hips = raised(ORIGIN_HEIGHT);
                let waist =
                    hips * legs.md3.tag("tag_torso", &rig.legs) * Affine3A::from_quat(aim(TORSO_TWIST, TORSO_PITCH));
                let rest = Affine3A::from_quat(aim(1.0 - TORSO_TWIST, 0.9 - TORSO_PITCH));
                self.draw_part(list, rig, legs, &rig.legs, hips);
                self.draw_part(list, rig, torso, &rig.torso, waist);
                self.draw_part(list, rig, head, &[(0, 1.0)], waist * torso.md3.tag("tag_head", &rig.torso) * rest);
            }
        }
    }

    fn draw_part(&self, list: &mut DrawList, rig: &Rig, part: &Part, blend: &[(usize, f32)], place: Affine3A) {
        for (surface, material) in part.md3.surfaces.iter().zip(&part.materials) {
            let blank = |&uv| Vertex::white(Vec3::ZERO, Vec3::ZERO, uv);
            let mut vertices: Vec<_> = surface.uvs.iter().map(blank).collect();
            for &(frame, weight) in blend.iter().filter(|(_, weight)| *weight > 0.0) {
                for (vertex, &packed) in vertices.iter_mut().zip(surface.frame(frame)) {
                    vertex.position += packed.position() * weight;
                    vertex.normal += packed.normal() * weight;
                }
            }
            for vertex in &mut vertices {
                vertex.position = place.transform_point3(vertex.position);
                vertex.normal = place.transform_vector3(vertex.normal).normalize_or_zero();
            }
            let mesh = Arc::new(Mesh::new(vertices, surface.triangles.iter().copied()));
            list.meshes.push(MeshDraw::of_figure(mesh, rig.pose, rig.opacity, Some(material.clone())));
        }
    }
}

fn row(name: &str) -> Option<usize> {
    CLIP_NAMES.iter().position(|known| *known == name)
}

fn clip_of(movement: Movement) -> &'static str {
    match movement {
        Movement::Idle => "idle",
        Movement::Turn => "turn",
        Movement::Walk | Movement::Climb => "walk",
        Movement::Run | Movement::Sprint | Movement::Dash => "run",
        Movement::Back => "back",
        Movement::CrouchIdle => "crouch idle",
        Movement::CrouchWalk | Movement::Mantle => "crouch walk",
        Movement::Jump | Movement::WallSlide => "jump",
        Movement::JumpBack | Movement::Flip => "jump back",
        Movement::Land => "land",
        Movement::LandBack => "land back",
        Movement::Swim => "swim",
    }
}
