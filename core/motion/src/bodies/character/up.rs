//! A character's own frame. The tick always runs upright, in a world that is turned to suit it.

use glam::{Quat, Vec3};

use super::{Character, CharacterSettings, Ground, Mode, escape::SOFT};
use crate::{
    collision::{Filter, GAP, Hit, Layers, Overlap, Query, Shape, Sweep},
    math::{Gaze, Pose, sin_cos},
};

/// The cosine of 10 degrees. A smaller turn is made about the feet, so that they stay on the ground.
const SLIGHT: f32 = 0.985;
/// The parts of a turn that are tried where there is no room for all of it.
const PARTS: [f32; 3] = [1.0, 0.5, 0.125];

/// An orientation after the shortest turn that gives it a new unit up. Upside down, it rolls about its heading, `yaw`.
pub fn tilted_to(orientation: Quat, up: Vec3, yaw: f32) -> Quat {
    let own = orientation.conjugate() * up;
    let level = Vec3::new(own.z, 0.0, -own.x);
    let swing = match level.length() {
        _ if own.y >= 0.0 => Quat::from_vec4(level.extend(1.0 + own.y)),
        // The same turn, in a form that stays exact near a half turn.
        sine if sine > 1e-6 => Quat::from_vec4((level * ((1.0 - own.y) / sine)).extend(sine)),
        _ => Quat::from_vec4(Gaze { yaw, pitch: 0.0 }.forward().extend(0.0)),
    };
    let tilted = (orientation * swing.normalize()).normalize();
    // Snap to the identity, so that an upright character takes the fast path again.
    if up == Vec3::Y && tilted.y.abs() < 1e-4 { Quat::IDENTITY } else { tilted }
}

impl Character {
    /// Takes its own frame to the world. Its gaze is in that frame, whose +Y is its up.
    #[inline]
    pub fn orientation(&self) -> Quat {
        self.orientation
    }

    #[inline]
    pub(super) fn is_upright(&self) -> bool {
        self.orientation == Quat::IDENTITY
    }

    /// The unit vector from its feet to its head. It falls the other way.
    #[inline]
    pub fn up(&self) -> Vec3 {
        if self.is_upright() { Vec3::Y } else { self.orientation * Vec3::Y }
    }

    /// Turns it so that `up` is up, as far as there is room, and says whether it got there. Its heading is carried
    /// along, so it never spins at a pole. A box or a probe rig stays upright.
    pub fn set_up(&mut self, up: impl Into<Vec3>, settings: &CharacterSettings, world: &(impl Query + ?Sized)) -> bool {
        let (Some(up), old) = (up.into().try_normalize(), self.up()) else { return false };
        if old.abs_diff_eq(up, 1e-6) || !settings.can_tilt() {
            return old.abs_diff_eq(up, 1e-6);
        }
        let (half, whole) = (settings.shape(self.crouched).half(), tilted_to(self.orientation, up, self.gaze.yaw));
        let filter = Filter::from(settings.collides_with.without(SOFT));
        // A ball of the hull stays where it is, so no turn takes the hull through a wall.
        let pivots = if old.dot(up) > SLIGHT { [-1.0, 0.0, 1.0] } else { [0.0, -1.0, 1.0] };
        for part in PARTS {
            let mut turned = *self;
            turned.orientation = if part == 1.0 { whole } else { self.orientation.lerp(whole, part) };
            for pivot in pivots {
                let arm = pivot * (half.y - half.x);
                turned.centre = self.centre + (old - turned.up()) * arm;
                // One that is wedged may have an end beyond a mesh.
                let is_joined = || arm == 0.0 || world.ray(self.centre, old * arm, filter) == Sweep::Clear;
                let fits = || world.overlap(turned.shape(settings), turned.centre, filter).is_none() && is_joined();
                if self.mode == Mode::NoClip || fits() {
                    turned.keep_footing(self.orientation, settings);
                    *self = turned;
                    return part == 1.0;
                }
            }
        }
        false
    }

    /// On the ground its velocity stays level. A floor that has become a wall no longer holds it.
    fn keep_footing(&mut self, before: Quat, settings: &CharacterSettings) {
        let Some(floor) = self.floor else { return };
        if floor.normal.dot(self.up()) >= sin_cos(settings.slope_limit).1 - 1e-3 {
            self.velocity = self.orientation * (before.conjugate() * self.velocity);
        } else {
            (self.ground, self.jump_allowed) = (Ground::Air, 0.0);
            // One that moves may have carried it in this tick already, so it lets go in its own move, as in a jump.
            self.floor.take_if(|floor| floor.velocity == Vec3::ZERO);
        }
    }

    /// [`Self::teleport`], with a new up and a heading that owes nothing to the old one.
    pub fn place(&mut self, feet: impl Into<Vec3>, up: impl Into<Vec3>, settings: &CharacterSettings) {
        let up = up.into().try_normalize().filter(|up| *up != Vec3::Y && settings.can_tilt());
        self.orientation = up.map_or(Quat::IDENTITY, |up| tilted_to(Quat::IDENTITY, up, 0.0));
        self.teleport(feet, settings);
    }

    /// Its frame, and itself as it is in there: upright at the origin.
    pub(super) fn in_own_frame(&self) -> (Pose, Self) {
        let frame = Pose { position: self.centre, rotation: self.orientation };
        let mut own = self.mapped(|point| frame.to_local(point), frame.rotation.conjugate());
        // Rounding must not lift it off the ground.
        if own.ground == Ground::Ground && own.velocity.y.abs() < 1e-5 * own.velocity.abs().element_sum() {
            own.velocity.y = 0.0;
        }
        (frame, Self { orientation: Quat::IDENTITY, ..own })
    }

    /// The inverse of [`Self::in_own_frame`].
    pub(super) fn in_world(&self, frame: &Pose) -> Self {
        Self { orientation: frame.rotation, ..self.mapped(|point| frame.to_world(point), frame.rotation) }
    }

    fn mapped(mut self, place: impl Fn(Vec3) -> Vec3, turn: Quat) -> Self {
        (self.centre, self.velocity) = (place(self.centre), turn * self.velocity);
        self.wall = self.wall.map(|wall| turn * wall);
        if let Some(floor) = &mut self.floor {
            (floor.point, floor.normal, floor.velocity) =
                (place(floor.point), turn * floor.normal, turn * floor.velocity);
            (floor.belt, floor.spin) = (turn * floor.belt, turn * floor.spin);
        }
        if let Some(platform) = &mut self.platform {
            (platform.velocity, platform.carried) = (turn * platform.velocity, turn * platform.carried);
            platform.spin = turn * platform.spin;
        }
        self
    }
}

/// A hull along the Y axis of an orientation.
#[inline(always)]
pub(super) fn tilted(shape: Shape, orientation: Quat) -> Shape {
    match shape {
        Shape::Capsule { radius, half_height } if half_height > radius => {
            Shape::Tilted { radius, axis: orientation * Vec3::Y * (half_height - radius) }
        }
        shape => shape,
    }
}

/// A hit in a frame, as the world sees it.
pub(super) fn hit_in_world(hit: Hit, frame: &Pose) -> Hit {
    turned(hit, frame.to_world(hit.point), frame.rotation)
}

fn turned(hit: Hit, point: Vec3, turn: Quat) -> Hit {
    let [normal, velocity, belt, spin] = [hit.normal, hit.velocity, hit.belt, hit.spin].map(|vector| turn * vector);
    Hit { point, normal, velocity, belt, spin, ..hit }
}

/// The world as it is seen from a frame.
pub(super) struct LocalWorld<'a> {
    pub world: &'a dyn Query,
    pub frame: Pose,
}

impl Query for LocalWorld<'_> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let (turn, back) = (self.frame.rotation, self.frame.rotation.conjugate());
        let shape = match shape {
            _ if turn == Quat::IDENTITY || shape == Shape::POINT => shape,
            // A box cannot rotate. The only boxes here are thin test shapes, for which a ball will do.
            Shape::Box { half } => {
                let radius = half.min_element().max(GAP);
                Shape::Capsule { radius, half_height: radius }
            }
            _ => tilted(shape, turn),
        };
        match self.world.sweep(shape, self.frame.to_world(from), turn * motion, filter) {
            Sweep::Clear => Sweep::Clear,
            Sweep::Hit(hit) => Sweep::Hit(turned(hit, self.frame.to_local(hit.point), back)),
            Sweep::Inside(overlap) => Sweep::Inside(Overlap { normal: back * overlap.normal, ..overlap }),
        }
    }

    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        self.world.contents(self.frame.to_world(point), among)
    }
}
