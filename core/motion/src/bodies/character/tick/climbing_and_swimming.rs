//! The tick of a character that is on a ladder or in liquid.

use glam::Vec3;

use super::Tick;
use crate::{
    bodies::character::{Ground, footing::Below, steering},
    collision::{GAP, Hit, Layers, Overlap, Query, Shape, SolidId, SurfaceFlags, Sweep, several::sweep_past},
    math::Gaze,
};

/// Metres at which a ladder can still be held.
const LADDER_REACH: f32 = 0.1;
/// Metres by which a swimmer's waist stays under the surface.
const DRAUGHT: f32 = 0.05;
/// Metres under its surface to which a moving liquid takes a swimmer along.
const DEEPEST: f32 = 64.0;

fn is_ladder(wall: &Hit) -> bool {
    wall.surface.has(SurfaceFlags::LADDER) && wall.normal.y.abs() < 0.7
}

impl<Q: Query + ?Sized> Tick<'_, Q> {
    pub(super) fn swim(&mut self, wish: Vec3) -> Result<(), Overlap> {
        self.leave_floor();
        self.change_platform(self.moving_liquid().as_ref());
        let stroke = || self.below_surface(steering::swimming(self.character, self.settings, self.intent, self.dt));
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

    /// The surface of the liquid that it is in, if that moves.
    fn moving_liquid(&self) -> Option<Hit> {
        let (feet, liquid) = (self.character.feet(self.settings) + Vec3::Y * 0.1, Layers::LIQUID.into());
        let solid = self.body.world.overlap(Shape::POINT, feet, liquid)?.solid;
        let from_above = (Shape::POINT, feet + Vec3::Y * DEEPEST, Vec3::NEG_Y * DEEPEST);
        let surface = || sweep_past(self.body.world, from_above, liquid, &mut |met, _| met.solid() != Some(solid));
        match matches!(solid, SolidId::Entity(_) | SolidId::Host(_)).then(surface)? {
            Sweep::Hit(hit) if hit.velocity != Vec3::ZERO => Some(hit),
            _ => None,
        }
    }

    /// A stroke that does not lift its waist out of the liquid, where it would fall back in the next tick.
    fn below_surface(&self, stroke: Vec3) -> Vec3 {
        let (character, settings) = (&*self.character, self.settings);
        let waist = character.feet(settings) + Vec3::Y * (settings.eye_above_feet(character.crouched) / 2.0 + DRAUGHT);
        let is_wet = |rise: f32| self.body.world.contents(waist + Vec3::Y * rise, Layers::LIQUID) != Layers::NONE;
        let (mut wet, mut dry) = (0.0, stroke.y * self.dt);
        // What has thrown it faster than it swims may throw it out.
        if dry <= 0.0 || stroke.y > 1.01 * settings.swim_speed || is_wet(dry) {
            return stroke;
        }
        for _ in 0..6 {
            let middle = (wet + dry) / 2.0;
            if is_wet(middle) { wet = middle } else { dry = middle }
        }
        stroke.with_y(wet / self.dt)
    }

    /// Takes a ladder that goes down from the edge that it has just backed off.
    #[cold]
    pub(super) fn back_onto_ladder(&mut self, wanted: Vec3) {
        let (from, half) = (self.character.centre, self.body.shape.half());
        let ahead = Gaze { pitch: 0.0, ..self.character.gaze }.forward();
        let out = wanted.with_y(0.0).normalize_or_zero();
        if out.dot(ahead) > -0.7 || self.drive.velocity.is_some() {
            return;
        }
        // Out, down and in again, round the edge.
        let go = |from: Vec3, motion: Vec3| from + motion * self.body.sweep(from, motion).fraction();
        let below = go(go(from, out * half.x), Vec3::NEG_Y * (half.x + 2.0 * GAP));
        let inwards = -out * (1.5 * half.x + wanted.length() + LADDER_REACH);
        if let Sweep::Hit(ladder) = self.body.sweep(below, inwards)
            && is_ladder(&ladder)
        {
            let character = &mut *self.character;
            (character.centre, character.velocity) = (below + inwards * ladder.fraction, Vec3::ZERO);
            (character.ground, character.wall, character.jump_allowed) = (Ground::Ladder, Some(ladder.normal), 0.0);
            self.note_step(below.y - from.y);
        }
    }

    /// One who stands takes a ladder to go up it, and one in the air takes any that it pushes at.
    pub(super) fn take_ladder(&mut self, wish: Vec3) {
        if let Some(ladder) = self.moved.wall.filter(is_ladder)
            && self.character.coasting == 0.0
            && self.drive.velocity.is_none()
            && match self.character.floor {
                Some(_) => {
                    steering::climbing(self.character, self.settings, wish, ladder.normal).y
                        > 0.3 * self.settings.ladder_speed
                }
                None => -wish.dot(ladder.normal) > 0.3,
            }
        {
            self.leave_floor();
            self.character.ground = Ground::Ladder;
        }
    }

    /// The ladder that it still holds.
    pub(super) fn ladder(&self, wish: Vec3) -> Option<Hit> {
        let character = &self.character;
        let wall = character.wall.filter(|_| character.ground == Ground::Ladder && character.coasting == 0.0)?;
        // Level, since the way straight at one that leans would meet the floor at its foot.
        let reach = wall.with_y(0.0).normalize_or_zero() * -LADDER_REACH;
        let Sweep::Hit(mut hit) = self.body.sweep(character.centre, reach) else { return None };
        if self.body.is_walkable(hit.normal) {
            // The floor rises towards it.
            let over = reach.with_y(GAP - reach.dot(hit.normal) / hit.normal.y);
            let Sweep::Hit(beyond) = self.body.sweep(character.centre, over) else { return None };
            hit = beyond;
        }
        let descends = steering::climbing(character, self.settings, wish, wall).y < 0.0;
        let at_foot = descends && matches!(self.body.below(character.centre, 0.02), Below::Floor(..));
        // The normal of an edge or a rung says nothing of how the ladder leans or turns. A ray meets a face alike.
        let across = reach * (self.body.shape.half().element_sum() / LADDER_REACH);
        let ray = || self.body.world.ray(character.centre, across, hit.layers.into());
        let is_face = hit.normal == wall
            || is_ladder(&hit) && matches!(ray(), Sweep::Hit(seen) if seen.normal.dot(hit.normal) > 0.9999);
        (hit.surface.has(SurfaceFlags::LADDER) && !at_foot && self.drive.velocity.is_none()).then_some(if is_face {
            hit
        } else {
            Hit { normal: wall, ..hit }
        })
    }

    pub(super) fn climb(&mut self, wish: Vec3, hold: Hit) -> Result<(), Overlap> {
        // On a turning ladder its middle does not go as fast as its hands.
        let arm = hold.normal * hold.normal.abs().dot(self.body.shape.half());
        self.change_platform(Some(&Hit { velocity: hold.velocity + hold.spin.cross(arm), ..hold }));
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
