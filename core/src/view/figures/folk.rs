//! The generated figure's limbs, posed by rule.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::{
    Posture,
    outfit::{FOREARM_AT, HEIGHT, HIP_AT, NECK_AT, Outfit, SHIN, SHOULDER_AT, SOLE, THIGH},
};
use crate::{
    animation::{FLIP_SECONDS, Movement},
    collision::Id,
    feet::Leg,
    math::{Pose, sin_cos, smoothstep, turn, wrap_degrees},
    view::{DrawList, Mesh, MeshDraw},
};

/// How many different people there are, and how many outfits are kept over all heights.
const LOOKS: u32 = 35;
const MOST_OUTFITS: usize = 512;

/// Outfits by look and by height.
#[derive(Default)]
pub(super) struct Folk(BTreeMap<(u32, u32), Outfit>);

/// Degrees. Each pair is the left limb's and the right's.
#[derive(Clone, Copy, Default)]
struct Joints {
    /// Forwards from hanging.
    thighs: Vec2,
    /// Backwards from straight.
    knees: Vec2,
    /// Forwards from hanging.
    arms: Vec2,
    elbows: f32,
    /// Of the arms, sideways.
    spread: f32,
    /// Of the body, forwards.
    lean: f32,
    /// Metres between the lower foot and the floor.
    lift: f32,
    /// Of the whole figure, head first about its hips.
    roll: f32,
}

impl Joints {
    fn of(movement: Movement, seconds: f32, stride: f32) -> Self {
        let alternating = |cycles: f32| {
            let (sin, cos) = sin_cos(360.0 * cycles);
            (vec2(sin, -sin), vec2(cos, -cos).max(Vec2::ZERO))
        };
        // A knee bends while its leg swings forwards.
        let ((swing, bend), both) = (alternating(stride), Vec2::splat);
        let rest = Self { elbows: 10.0, spread: 7.0, ..Self::default() };
        let stepping = |reach: f32, knee: f32| Self {
            thighs: swing * reach + knee * 0.15,
            knees: bend * knee + knee * 0.15,
            arms: swing * -reach,
            ..rest
        };
        let crouched =
            Self { thighs: both(88.0), knees: both(135.0), arms: both(55.0), elbows: 50.0, lean: 50.0, ..rest };
        match movement {
            Movement::Idle => Self { spread: 7.0 + 1.5 * alternating(seconds / 3.5).0.x, ..rest },
            Movement::Turn => {
                let lifted = alternating(seconds * 2.5).1;
                Self { thighs: lifted * 16.0, knees: lifted * 32.0, ..rest }
            }
            Movement::Walk => Self { elbows: 18.0, lean: 2.0, ..stepping(26.0, 42.0) },
            Movement::Back => Self { elbows: 45.0, lean: -4.0, ..stepping(28.0, 50.0) },
            Movement::Run => Self { elbows: 80.0, lean: 11.0, lift: 0.13 * swing.x * swing.x, ..stepping(44.0, 88.0) },
            Movement::Sprint => {
                Self { elbows: 95.0, lean: 14.0, roll: 12.0, lift: 0.16 * swing.x * swing.x, ..stepping(60.0, 105.0) }
            }
            Movement::Dash => {
                let (thighs, knees) = (vec2(70.0, -20.0), vec2(100.0, 20.0));
                Self { thighs, knees, arms: both(-60.0), spread: 20.0, lean: 20.0, roll: 30.0, lift: 0.1, ..rest }
            }
            Movement::Flip => {
                // Wrapped, so that blending into the next movement does not unwind the turn.
                let roll = wrap_degrees(360.0 * smoothstep(0.0, FLIP_SECONDS, seconds));
                Self { thighs: both(115.0), lift: 0.6, roll, ..crouched }
            }
            Movement::WallSlide => {
                let (thighs, knees, arms) = (vec2(50.0, 15.0), vec2(85.0, 40.0), vec2(155.0, 110.0));
                Self { thighs, knees, arms, elbows: 20.0, spread: 18.0, lean: -6.0, lift: 0.1, ..rest }
            }
            Movement::Mantle => {
                let pull = smoothstep(0.05, 0.4, seconds);
                let (thighs, knees) = (vec2(30.0 + 75.0 * pull, 10.0), vec2(60.0 + 65.0 * pull, 35.0));
                Self {
                    thighs,
                    knees,
                    arms: both(160.0 - 130.0 * pull),
                    elbows: 30.0,
                    spread: 18.0,
                    lean: 35.0 * pull,
                    ..rest
                }
            }
            Movement::CrouchIdle => crouched,
            Movement::CrouchWalk => Self { thighs: swing * 24.0 + 76.0, knees: bend * 20.0 + 122.0, ..crouched },
            Movement::Jump | Movement::JumpBack => {
                let (thighs, knees, arms) = (vec2(48.0, -8.0), vec2(70.0, 45.0), vec2(-25.0, 45.0));
                Self { thighs, knees, arms, elbows: 40.0, spread: 38.0, lean: 4.0, lift: 0.12, roll: 0.0 }
            }
            Movement::Land | Movement::LandBack => {
                Self { thighs: both(38.0), knees: both(66.0), arms: both(25.0), spread: 22.0, lean: 16.0, ..rest }
            }
            Movement::Swim => {
                let (kick, stroke) = (alternating(seconds * 1.6).0, sin_cos(seconds * 250.0));
                let (arms, spread) = (both(115.0 + 30.0 * stroke.0), 35.0 + 25.0 * stroke.1);
                Self {
                    thighs: kick * 16.0 - 42.0,
                    knees: both(18.0),
                    arms,
                    elbows: 25.0,
                    spread,
                    lean: 48.0,
                    lift: 0.4,
                    roll: 0.0,
                }
            }
            Movement::Climb => {
                let (thighs, knees, arms) = (swing * 28.0 + 42.0, swing * 30.0 + 60.0, swing * -28.0 + 120.0);
                Self { thighs, knees, arms, elbows: 35.0, ..rest }
            }
        }
    }

    fn towards(self, other: Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        Self {
            thighs: self.thighs.lerp(other.thighs, share),
            knees: self.knees.lerp(other.knees, share),
            arms: self.arms.lerp(other.arms, share),
            elbows: mix(self.elbows, other.elbows),
            spread: mix(self.spread, other.spread),
            lean: mix(self.lean, other.lean),
            lift: mix(self.lift, other.lift),
            roll: mix(self.roll, other.roll),
        }
    }
}

impl Folk {
    /// `place` stands the legs on the ground, and gives the root that the body then has.
    pub fn draw(&mut self, list: &mut DrawList, id: Id, posture: &Posture, place: impl FnOnce(&mut [Leg]) -> Pose) {
        if self.0.len() > MOST_OUTFITS {
            self.0.clear();
        }
        let (look, scale) = (id.0 % LOOKS, posture.height / HEIGHT);
        let outfit = self.0.entry((look, scale.to_bits())).or_insert_with(|| Outfit::new(look as usize, scale));
        let [now, before] =
            posture.movements.map(|(movement, seconds, _)| Joints::of(movement, seconds, posture.stride));
        let joints = before.towards(now, posture.movements[0].2);

        let hung = |parent: &Pose, offset: Vec3, rotation: Quat| Pose {
            position: parent.to_world(offset * scale),
            rotation: parent.rotation * rotation,
        };
        let shins = joints.thighs - joints.knees;
        let drop = joints.thighs.map(|angle| sin_cos(angle).1) * THIGH + shins.map(|angle| sin_cos(angle).1) * SHIN;
        let height = drop.max_element() - SOLE[0].y + joints.lift;
        let hips_on = |root: &Pose| hung(root, Vec3::Y * height, turn(Vec3::X, -joints.roll));
        let bones = [(0, -HIP_AT), (1, HIP_AT)].map(|(limb, side)| {
            let thigh = hung(&hips_on(&posture.legs), Vec3::X * side, turn(Vec3::X, joints.thighs[limb]));
            let shin = hung(&thigh, Vec3::NEG_Y * THIGH, turn(Vec3::X, -joints.knees[limb]));
            // A foot is level on the floor, and hangs from its shin in the air.
            let hanging = 0.7 * smoothstep(0.02, 0.3, drop.max_element() - drop[limb] + joints.lift);
            [thigh, shin, hung(&shin, Vec3::NEG_Y * SHIN, turn(Vec3::X, shins[limb] * (hanging - 1.0)))]
        });
        let mut legs = bones.map(|[thigh, shin, foot]| {
            Leg::new(thigh.position, shin.position, foot.position, SOLE.map(|end| foot.to_world(end * scale)))
        });
        let hips = hips_on(&place(&mut legs));

        let mut show = |mesh: &Arc<Mesh>, pose: Pose| {
            list.meshes.push(MeshDraw::of_figure(mesh.clone(), pose, posture.opacity, None));
            pose
        };
        for (leg, bones) in legs.iter().zip(bones) {
            let parts = [(&outfit.thigh, leg.hip), (&outfit.shin, leg.knee), (&outfit.foot, leg.ankle)];
            for (((mesh, position), bone), turn) in parts.into_iter().zip(bones).zip(leg.turns) {
                show(mesh, Pose { position, rotation: turn * bone.rotation });
            }
        }
        let mut add = |mesh, parent: &Pose, offset, rotation| show(mesh, hung(parent, offset, rotation));
        let (twist, pitch) = (posture.twist, posture.pitch);
        let body = add(
            &outfit.body,
            &hips,
            Vec3::ZERO,
            turn(Vec3::Y, twist * 0.6) * turn(Vec3::X, pitch * 0.15 - joints.lean),
        );
        let nod = turn(Vec3::X, (pitch * 0.45 + joints.lean * 0.8).min(55.0));
        add(&outfit.head, &body, Vec3::Y * NECK_AT, turn(Vec3::Y, twist * 0.4) * nod);
        for (limb, side) in [-1.0, 1.0].into_iter().enumerate() {
            let raised = turn(Vec3::X, joints.arms[limb]) * turn(Vec3::Z, side * joints.spread);
            let arm = add(&outfit.arm, &body, SHOULDER_AT * vec3(side, 1.0, 1.0), raised);
            add(&outfit.forearm, &arm, Vec3::NEG_Y * FOREARM_AT, turn(Vec3::X, joints.elbows));
        }
    }
}
