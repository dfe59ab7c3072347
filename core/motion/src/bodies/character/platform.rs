//! Keeping with a moving floor while off it, so that a jump on a steady platform is like one on still ground.
//!
//! Solids move before characters do, so one that is in the air is carried with its platform like a rider. Its own move
//! then subtracts that, and aims for where its velocity alone would have taken it.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Character, CharacterSettings, escape::SOFT, ride};
use crate::{
    collision::{Query, SolidId, Sweep, query::Borrowed},
    math::{sin_cos, turn},
};

/// Metres below the feet within which a platform is looked for.
const REACH: f32 = 4.0;

/// The moving solid that a character in the air came from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Platform {
    pub solid: SolidId,
    /// The part of the character's velocity that it gave. Steering leaves this part alone.
    pub velocity: Vec3,
    /// Metres that the character has been carried since its last own move.
    pub carried: Vec3,
    /// Radians a second.
    #[serde(default)]
    pub spin: Vec3,
}

impl Character {
    /// The solid that takes it along: its floor, or the moving one that it left.
    #[inline]
    pub fn carrier(&self) -> Option<SolidId> {
        self.floor.map(|floor| floor.solid).or(self.platform.map(|platform| platform.solid))
    }

    /// Puts it where moving solids have carried and pushed it.
    #[inline]
    pub fn carry_to(&mut self, centre: Vec3) {
        if let Some(platform) = &mut self.platform {
            platform.carried += centre - self.centre;
        }
        self.centre = centre;
    }

    /// The part of its velocity that it has from the moving floor that it left. On the ground it is zero.
    #[inline]
    pub fn inherited_velocity(&self) -> Vec3 {
        self.platform.map_or(Vec3::ZERO, |platform| platform.velocity)
    }

    /// Takes it off its floor before a tick of `dt` seconds, and leaves it at rest beside a solid that has a velocity.
    pub(super) fn hang_on(&mut self, solid: SolidId, (velocity, spin): (Vec3, Vec3), dt: f32) {
        let by_floor = self.floor.take().map(|floor| (floor.velocity - floor.belt) * dt);
        let carried = by_floor.or(self.platform.map(|platform| platform.carried)).unwrap_or_default();
        (self.velocity, self.platform) = (velocity, Some(Platform { solid, velocity, carried, spin }));
    }

    /// Keeps it at rest beside what it hangs on for another tick, and gives the turn that this has made.
    pub(super) fn hold_on(&mut self, dt: f32) -> Quat {
        let Some(platform) = &mut self.platform else { return Quat::IDENTITY };
        let (axis, speed) = platform.spin.normalize_and_length();
        let turned = turn(axis, (speed * dt).to_degrees());
        platform.velocity =
            if platform.carried == Vec3::ZERO { turned * platform.velocity } else { platform.carried / dt };
        self.velocity = platform.velocity;
        turned
    }
}

/// Carries a character by its floor's velocity, or by that of the platform under it. Fails with what crushes it.
#[inline]
pub(super) fn carry(
    character: &mut Character,
    settings: &CharacterSettings,
    world: &(impl Query + ?Sized),
    dt: f32,
) -> Result<(), SolidId> {
    // A belt is part of the character's own move, in which it can take it up a step.
    let (velocity, spin) = match (&character.floor, &character.platform) {
        (Some(floor), _) => (floor.velocity - floor.belt, floor.spin),
        (None, Some(platform)) => {
            let down = character.up() * -(settings.height / 2.0 + REACH);
            match world.ray(character.centre + platform.velocity * dt, down, settings.met().without(SOFT).into()) {
                Sweep::Hit(hit) if hit.solid == platform.solid => (hit.velocity, hit.spin),
                _ => return Ok(()),
            }
        }
        (None, None) => return Ok(()),
    };
    if velocity != Vec3::ZERO && dt > 0.0 {
        character.carry_to(ride(character, settings, along_arc(velocity, spin, dt), &Borrowed(world))?);
    }
    Ok(())
}

/// How far a point goes whose velocity turns with its solid. A straight way would spiral off a turntable.
pub(crate) fn along_arc(velocity: Vec3, spin: Vec3, dt: f32) -> Vec3 {
    let (axis, angle) = (spin.normalize_or_zero(), spin.length() * dt);
    if angle < 1e-6 {
        return velocity * dt;
    }
    // The chord of the arc leaves the tangent by half the angle.
    let ((sin, cos), along) = (sin_cos(angle.to_degrees() / 2.0), axis * velocity.dot(axis));
    (along + ((velocity - along) * cos + axis.cross(velocity) * sin) * (2.0 * sin / angle)) * dt
}
