//! Crossing ground that no survey has covered.
//!
//! It walks straight at its destination. Where that is barred it follows the obstacle's edge, until it can get nearer than
//! it has ever been. Each step is tried first, with the character's own movement, so it needs no map.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Neighbour, Situation,
    steering::{Wish, seek, swims},
    travel::any_way,
};
use crate::{
    bodies::{Character, CharacterSettings, walk_anywhere},
    collision::Layers,
    internal::with,
    math::{Random, turn},
};

/// A step is this many of the body's widths long. Twice that is tried, in ticks of half a width.
const STEP: f32 = 1.5;
const DRY_RUN_TICKS: u32 = 6;
/// How many headings there are to choose from.
const HEADINGS: i32 = 16;
/// Steps along an edge before the other way round is tried, for twice as long each time, and before it gives up.
const FIRST_PATIENCE: u32 = 128;
const LAST_PATIENCE: u32 = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Overland {
    /// The level unit direction of the present step, the metres that are left of it, and the seconds.
    way: Vec3,
    metres: f32,
    seconds: f32,
    detour: Option<Detour>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Detour {
    /// Whether it turned left at the obstacle, and so has that on its right.
    leftwards: bool,
    /// The nearest that it has been to its destination, in metres.
    nearest: f32,
    steps: u32,
    patience: u32,
}

impl Overland {
    /// One tick towards a point `offset` away, at `speed` metres a second. `None` if it finds no way.
    pub fn advance(
        &mut self,
        me: &Character,
        now: &Situation,
        offset: Vec3,
        speed: f32,
        random: &mut Random,
    ) -> Option<Wish> {
        let (body, length) = (now.body, STEP * now.body.width);
        // Saves are not trusted.
        self.way = self.way.clamp_length_max(1.0);
        (self.metres, self.seconds) = (self.metres - me.velocity.dot(self.way) * now.dt, self.seconds - now.dt);
        let is_held = me.floor.is_some() || swims(me);
        let is_stuck = self.seconds <= 0.0 && self.metres > 0.0;
        if is_stuck || (is_held && self.metres <= 0.0) {
            // If it is stuck although the dry run got through, it steps away at random.
            self.way = if is_stuck { any_way(random) } else { self.choose(me, now, offset.with_y(0.0))? };
            (self.metres, self.seconds) = (length, 0.5 + 3.0 * length / speed.min(body.swim_speed).max(0.01));
        }
        let own = Neighbour { id: now.id, feet: me.feet(body), velocity: self.way * speed, width: body.width };
        let round = now.is_solid().then(|| now.crowd.way_round(&own, body.height, length)).flatten();
        Some(Wish { jump: me.immersion == 3, ..seek(me, body, round.unwrap_or(self.way), speed) })
    }

    fn choose(&mut self, me: &Character, now: &Situation, offset: Vec3) -> Option<Vec3> {
        let body = with!(now.body.clone(), collides_with = now.body.collides_with.without(Layers::CHARACTER));
        let ((straight, distance), length) = (offset.normalize_and_length(), STEP * body.width);
        let is_open = |way: Vec3| can_walk(me, &body, now, way, if way == straight { distance } else { f32::MAX });
        let turned = |way: Vec3, headings: i32| turn(Vec3::Y, 360.0 / HEADINGS as f32 * headings as f32) * way;
        if self.detour.is_none_or(|detour| distance - length / 2.0 < detour.nearest) && is_open(straight) {
            self.detour = None;
            return Some(straight);
        }
        let Some(detour) = &mut self.detour else {
            let first = (1..=HEADINGS / 2).flat_map(|by| [by, -by]).find(|&by| is_open(turned(straight, by)))?;
            self.detour = Some(Detour { leftwards: first > 0, nearest: distance, steps: 0, patience: FIRST_PATIENCE });
            return Some(turned(straight, first));
        };
        (detour.steps, detour.nearest) = (detour.steps.saturating_add(1), detour.nearest.min(distance));
        if detour.steps > detour.patience {
            let patience = Some(detour.patience.saturating_mul(2)).filter(|&next| next <= LAST_PATIENCE)?;
            *detour = Detour { leftwards: !detour.leftwards, steps: 0, patience, ..*detour };
            self.way = -self.way;
        }
        // From a little towards the obstacle, round and away from it.
        let (away, along) = (if detour.leftwards { 1 } else { -1 }, self.way.normalize_or(straight));
        let first = (-HEADINGS / 8..HEADINGS * 7 / 8).find(|&by| is_open(turned(along, by * away)))?;
        Some(turned(along, first * away))
    }
}

/// Whether a character could keep straight on for two steps, or `most` metres, without a fall or harm.
fn can_walk(me: &Character, body: &CharacterSettings, now: &Situation, way: Vec3, most: f32) -> bool {
    let (mut dry_run, stride) = (*me, (2.0 * STEP * body.width).min(most) / DRY_RUN_TICKS as f32);
    let intent = Wish::along(way).intent(me.gaze.yaw);
    (0..DRY_RUN_TICKS).all(|_| {
        let (before, speed) = (dry_run.centre, if swims(&dry_run) { body.swim_speed } else { body.speed }.max(0.01));
        dry_run.velocity = way * speed;
        let dt = (stride / speed).min(0.2);
        walk_anywhere(&mut dry_run, body, &intent, &now.space, dt);
        let gone = (dry_run.centre - before).with_y(0.0);
        let is_straight = gone.dot(way) > 0.3 * speed * dt && gone.normalize_or_zero().dot(way) > 0.97;
        is_straight
            && (dry_run.floor.is_some() || dry_run.immersion > 0)
            && !dry_run.liquid.meets(Layers::LAVA | Layers::SLIME)
    })
}
