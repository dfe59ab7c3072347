//! One foot: when it is down, where it is held, and how high its ground is. Vectors are in the root's frame.

use glam::{Quat, Vec3};

use super::{Ground, Leg, Setting};
use crate::{
    bodies::character::along_arc,
    math::{Gaze, Pose, turn},
};

/// Metres a second over its floor below which a figure stands still.
const STILL: f32 = 0.2;
/// A foot is down only while its animation takes it backwards at this part of the body's speed. So one that skims the
/// floor on its way forwards is not caught.
const PUSHING: f32 = 0.2;
/// The part of the leg's length, and the degrees, by which a held foot may differ from its animation.
const MOST_SHIFT: f32 = 0.7;
const MOST_TWIST: f32 = 60.0;
/// The same for one who stands still, and has time for a step. The first is in contact heights.
const TIDY_SHIFT: f32 = 2.0;
const TIDY_TWIST: f32 = 25.0;
/// Of a step that the animation does not make. Its height is in contact heights.
const STEP_SECONDS: f32 = 0.22;
const STEP_HEIGHT: f32 = 2.5;
/// Rates, a second, at which a lifted foot returns to its animation, and at which a foot follows its ground.
const RETURNING: f32 = 18.0;
const FOLLOWING: f32 = 30.0;
/// Seconds by which a swinging foot looks ahead, so that it rises before a step and not at it.
const LOOK_AHEAD: f32 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Foot {
    pub planted: bool,
    pub has_ground: bool,
    /// Whether it was planted in the call before too.
    is_held: bool,
    /// Metres that its ground is above the animation's floor, eased.
    pub rise: f32,
    /// Where its heel and toe were put, in the world.
    pub sole: [Vec3; 2],
    /// Where the animation had them.
    animated: [Vec3; 2],
    /// Which of them bears it.
    pivot: usize,
    /// How it differs from its animation: metres along the floor, degrees about the up, and its tilt to the ground.
    shift: Vec3,
    twist: f32,
    tilt: Quat,
    /// Seconds left of a step that the animation does not make.
    stepping: f32,
    /// Of the last ground that it was over: its tilt, and its motion in the world's axes.
    slope: Quat,
    velocity: Vec3,
    spin: Vec3,
}

impl Foot {
    /// Where the ankle belongs, and how the foot is turned. `has_support` says that all feet are down.
    pub fn advance(&mut self, leg: &Leg, pitch: Quat, has_support: bool, setting: &Setting) -> (Vec3, Quat) {
        let (stance, dt, lift) = (setting.stance, setting.dt, leg.lift());
        let contact = stance.contact_height;
        let before = setting.before.map(|before| self.carried(before, setting));
        let travel = before.map_or(Vec3::ZERO, |before| -stance.root.to_local(before.position).with_y(0.0));
        let lower = usize::from(leg.sole[1].y < leg.sole[0].y);
        let stroke = before.map_or(Vec3::ZERO, |_| (leg.sole[lower] - self.animated[lower]).with_y(0.0));
        let is_moving = travel.length() > STILL * dt;
        let swings = match dt > 0.0 {
            true => is_moving && stroke.dot(travel) > -PUSHING * travel.length_squared(),
            false => before.is_some() && !self.planted,
        };
        let is_down = stance.grounded && !swings && lift < if self.planted { 1.4 * contact } else { contact };
        self.animated = leg.sole;
        self.stepping = if is_down { (self.stepping - dt).max(0.0) } else { 0.0 };
        self.tilt = self.tilt.lerp(if stance.grounded { self.slope } else { pitch }, setting.share(FOLLOWING));

        let ankle = pitch * leg.ankle;
        let held = before.filter(|_| self.planted && is_down);
        self.is_held = held.is_some();
        if let Some(before) = held {
            self.hold(leg, ankle, &before, setting);
            let (shift, twist) = (self.shift.length(), self.twist.abs());
            let out_of_reach = (ankle + self.shift - pitch * leg.hip).with_y(0.0).length() > 0.92 * leg.longest();
            let is_lost = shift > MOST_SHIFT * leg.longest()
                || twist > MOST_TWIST
                || out_of_reach && shift > TIDY_SHIFT * contact;
            if is_lost || !is_moving && has_support && (shift > TIDY_SHIFT * contact || twist > TIDY_TWIST) {
                self.stepping = STEP_SECONDS;
                self.shift = self.shift.clamp_length_max(leg.longest());
            }
        } else {
            let left = 1.0 - setting.share(RETURNING);
            (self.shift, self.twist) = (self.shift * left, self.twist * left);
        }

        let (ankle, rotation) = (ankle + self.shift, self.rotation());
        let sole = leg.sole.map(|point| ankle + rotation * (point - leg.ankle));
        let grounds = sole.map(|point| stance.grounded.then(|| setting.ground(point)).flatten());
        let Some((touching, ground)) = self.bear(sole, grounds) else {
            (self.planted, self.has_ground, self.slope) = (false, false, pitch);
            self.rise *= 1.0 - setting.share(RETURNING);
            return (ankle + Vec3::Y * self.rise, rotation);
        };
        (self.planted, self.has_ground) = (is_down && self.stepping == 0.0, true);
        (self.slope, self.velocity, self.spin) =
            (Quat::from_rotation_arc(Vec3::Y, ground.normal), ground.velocity, ground.spin);

        let rise = touching + lift;
        if self.planted {
            self.rise = rise;
            return (ankle + Vec3::Y * touching, rotation);
        }
        let way = if dt > 0.0 { (stroke + travel) * (LOOK_AHEAD / dt) } else { Vec3::ZERO };
        let (front, way) = (usize::from((sole[1] - sole[0]).dot(way) > 0.0), way.clamp_length_max(leg.longest()));
        // Only what stands above the plane of its ground counts, since a slope is followed as it comes.
        let drop = (sole[front] + way - sole[self.pivot]).with_y(0.0).dot(ground.normal) / ground.normal.y;
        let ahead = setting.ground(sole[front] + way).map_or(0.0, |ahead| ahead.height - ground.height + drop);
        let part = self.stepping / STEP_SECONDS;
        let clearance =
            lift.max(contact * if part > 0.0 { 0.5 + 4.0 * STEP_HEIGHT * part * (1.0 - part) } else { 0.7 });
        self.rise += (rise + (ahead - clearance).max(0.0) - self.rise) * setting.share(FOLLOWING);
        self.rise = self.rise.max(rise - clearance + 0.5 * contact);
        (ankle + Vec3::Y * (self.rise - lift + clearance), rotation)
    }

    /// Its leg is too short for it. If it has been left behind it takes a step, and otherwise it hangs.
    pub fn lose_hold(&mut self) {
        (self.planted, self.stepping) = (false, if self.is_held { STEP_SECONDS } else { 0.0 });
    }

    fn rotation(&self) -> Quat {
        self.tilt * turn(Vec3::Y, self.twist)
    }

    /// Takes its sole along with its floor, and gives the last root as that floor would have taken it.
    fn carried(&mut self, before: Pose, setting: &Setting) -> Pose {
        let at = self.sole[self.pivot];
        if self.planted
            && let own = setting.stance.root.to_local(at)
            && let Some(ground) = setting.ground(own)
            // The floor may have gone from under that point, and left another far below it.
            && (ground.height - own.y - (setting.stance.root.rotation.conjugate() * ground.velocity).y * setting.dt).abs()
                < 2.0 * setting.stance.contact_height
        {
            (self.velocity, self.spin) = (ground.velocity, ground.spin);
        }
        let (axis, speed) = self.spin.normalize_and_length();
        let turned = turn(axis, (speed * setting.dt).to_degrees());
        let carry = |point: Vec3| at + along_arc(self.velocity, self.spin, setting.dt) + turned * (point - at);
        self.sole = self.sole.map(carry);
        Pose { position: carry(before.position), rotation: turned * before.rotation }
    }

    /// Keeps its heading, and the end that bears it, as they were on the floor.
    fn hold(&mut self, leg: &Leg, ankle: Vec3, before: &Pose, setting: &Setting) {
        let root = &setting.stance.root;
        self.twist += Gaze::along(root.rotation.conjugate() * before.rotation * Vec3::NEG_Z).yaw;
        let pivot = ankle + self.rotation() * (leg.sole[self.pivot] - leg.ankle);
        self.shift = (root.to_local(self.sole[self.pivot]) - pivot).with_y(0.0);
    }

    /// Chooses the end that meets its ground first. Gives the metres that the foot must rise to touch, and that ground.
    fn bear(&mut self, sole: [Vec3; 2], grounds: [Option<Ground>; 2]) -> Option<(f32, Ground)> {
        let touching = |end: usize| grounds[end].map_or(f32::MIN, |ground| ground.height - sole[end].y);
        // A flat foot does not rock from end to end.
        if touching(1 - self.pivot) > touching(self.pivot) + 0.001 {
            self.pivot = 1 - self.pivot;
        }
        grounds[self.pivot].map(|ground| (touching(self.pivot), ground))
    }
}
