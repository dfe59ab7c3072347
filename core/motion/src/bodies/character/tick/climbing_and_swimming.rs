//! The tick of a character that is on a ladder or in liquid.

use glam::Vec3;

use super::Tick;
use crate::{
    bodies::character::{Ground, footing::Below, steering},
    collision::{Hit, Overlap, Query, SurfaceFlags, Sweep},
};

/// Metres at which a ladder can still be held.
const LADDER_REACH: f32 = 0.1;

impl<Q: Query + ?Sized> Tick<'_, Q> {
    pub(super) fn swim(&mut self, wish: Vec3) -> Result<(), Overlap> {
        self.leave_floor();
        self.change_platform(None);
        let stroke = || steering::swimming(self.character, self.settings, self.intent, self.dt);
        self.character.velocity = self.drive.velocity.unwrap_or_else(stroke);
        self.drift(Ground::Swimming)?;
        if self.character.immersion == 2 && self.character.wall.is_some_and(|wall| wall.dot(wish) < -0.3) {
            // The bank is low enough if there is room on it at the top of the leap.
            let speed = self.settings.climb_out_speed;
            let leap = 0.9 * speed * speed / (2.0 * self.settings.gravity).max(1.0);
            let rise = (leap + 0.75 * self.settings.step_height).min(self.settings.height);
            let top = self.character.centre + Vec3::Y * rise;
            if self.body.sweep(self.character.centre, Vec3::Y * rise) == Sweep::Clear
                && self.body.sweep(top, wish.normalize_or_zero() * self.settings.width / 2.0) == Sweep::Clear
            {
                self.character.launch(wish * (0.625 * self.settings.speed) + Vec3::Y * speed);
            }
        }
        Ok(())
    }

    pub(super) fn take_ladder(&mut self, wish: Vec3) {
        let is_ladder = |wall: &Hit| wall.surface.has(SurfaceFlags::LADDER) && wall.normal.y.abs() < 0.7;
        if let Some(ladder) = self.moved.wall.filter(is_ladder)
            && self.character.coasting == 0.0
            && self.drive.velocity.is_none()
            && steering::climbing(self.character, self.settings, wish, ladder.normal).y
                > 0.3 * self.settings.ladder_speed
        {
            self.leave_floor();
            self.character.ground = Ground::Ladder;
        }
    }

    /// The ladder that it still holds.
    pub(super) fn ladder(&self, wish: Vec3) -> Option<Hit> {
        let character = &self.character;
        let wall = character.wall.filter(|_| character.ground == Ground::Ladder && character.coasting == 0.0)?;
        let Sweep::Hit(hit) = self.body.sweep(character.centre, -wall * LADDER_REACH) else { return None };
        let descends = steering::climbing(character, self.settings, wish, wall).y < 0.0;
        let at_foot = descends && matches!(self.body.below(character.centre, 0.02), Below::Floor(..));
        (hit.surface.has(SurfaceFlags::LADDER) && !at_foot && self.drive.velocity.is_none())
            .then_some(Hit { normal: wall, ..hit })
    }

    pub(super) fn climb(&mut self, wish: Vec3, hold: Hit) -> Result<(), Overlap> {
        self.change_platform(Some(&hold));
        let (ladder, platform) = (hold.normal, self.character.platform);
        if self.character.jump_wanted > 0.0 {
            self.character.launch(ladder * self.settings.ladder_speed);
            self.character.platform = platform;
            self.jump();
            return self.fall();
        }
        self.character.velocity = steering::climbing(self.character, self.settings, wish, ladder);
        self.drift(Ground::Ladder)?;
        self.character.wall = Some(ladder);
        Ok(())
    }
}
