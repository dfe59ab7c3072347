//! Held actions, as an intent and a turn.

use glam::Vec2;

use super::Action;
use crate::{bodies::Intent, internal::with, math::Gaze};

/// The part of full speed that [`Action::Slow`] gives.
const SLOW: f32 = 0.4;
/// Seconds. A key that has only just gone down was not down for all of a long wait before it.
const LONGEST_FIRST_TURN: f32 = 1.0 / 30.0;
/// Seconds. A stall must not spin the view round.
const LONGEST_TURN: f32 = 0.25;
/// Looking up and down is slower, since there is less far to go.
const PITCH_RATE: f32 = 0.7;

/// Which held actions are on. A tap that is over before it is read still counts once.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Held {
    down: u32,
    pressed: u32,
}

fn bit(action: Action) -> u32 {
    if action.is_held() { 1 << action as u32 } else { 0 }
}

impl Held {
    pub fn press(&mut self, action: Action) {
        self.pressed |= bit(action) & !self.down;
        self.down |= bit(action);
    }

    pub fn release(&mut self, action: Action) {
        self.down &= !bit(action);
    }

    /// Whether the next reading may differ from one with nothing held.
    pub fn any(&self) -> bool {
        self.down | self.pressed != 0
    }

    /// What has been asked since the last reading, `dt` seconds ago. `turn_speed` and `look` are in degrees a
    /// second. `walk` and `look` come from a gamepad's sticks.
    pub fn read(&mut self, dt: f32, turn_speed: f32, [walk, look]: [Vec2; 2]) -> (Intent, Gaze) {
        let (on, pressed) = (self.down | self.pressed, std::mem::take(&mut self.pressed));
        let is = |action| on & bit(action) != 0;
        let pace = if is(Action::Slow) { SLOW } else { 1.0 };
        let axis =
            |plus, minus, stick: f32| (f32::from(is(plus)) - f32::from(is(minus)) + stick).clamp(-1.0, 1.0) * pace;
        let seconds = |action| match (is(action), pressed & bit(action) != 0) {
            (false, _) => 0.0,
            (true, fresh) => dt.min(if fresh { LONGEST_FIRST_TURN } else { LONGEST_TURN }),
        };
        let turn = |plus, minus, stick: f32| {
            ((seconds(plus) - seconds(minus)) * turn_speed + stick * dt.min(LONGEST_TURN)) * pace
        };
        let intent = with!(
            Intent::default(),
            forward = axis(Action::Forward, Action::Back, walk.y),
            right = axis(Action::StrafeRight, Action::StrafeLeft, walk.x),
            jump = is(Action::Jump),
            crouch = is(Action::Crouch),
            sprint = is(Action::Sprint),
            dash = is(Action::Dash)
        );
        let (yaw, pitch) =
            (turn(Action::LookLeft, Action::LookRight, -look.x), turn(Action::LookUp, Action::LookDown, look.y));
        (intent, Gaze { yaw, pitch: pitch * PITCH_RATE })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_readings_counts_once() {
        let mut held = Held::default();
        held.press(Action::Jump);
        held.release(Action::Jump);
        assert_eq!(
            [held.read(0.0, 0.0, [Vec2::ZERO; 2]).0.jump, held.read(0.0, 0.0, [Vec2::ZERO; 2]).0.jump, held.any()],
            [true, false, false]
        );
    }

    #[test]
    fn a_look_key_turns_by_time_but_not_by_the_wait_before_it() {
        let mut held = Held::default();
        held.press(Action::LookRight);
        assert!((held.read(60.0, 90.0, [Vec2::ZERO; 2]).1.yaw + 3.0).abs() < 1e-5);
        held.press(Action::LookRight);
        assert_eq!(held.read(0.1, 90.0, [Vec2::ZERO; 2]).1, Gaze { yaw: -9.0, pitch: 0.0 });
    }
}
