//! Which keys are down, guessed from a terminal that only reports presses.
//!
//! Such a terminal repeats a held key after a pause, and only the one pressed last. So a press holds its action for
//! a moment, and a walk that another key interrupts goes on for as long as keys keep coming.

use std::time::{Duration, Instant};

use gardariki_core::controls::Action;

/// One tap walks for this long. It is about the shortest of the usual pauses before a key repeats.
const STEP: Duration = Duration::from_millis(280);
/// One tap looks for this long, which turns about ten degrees.
const GLANCE: Duration = Duration::from_millis(70);
/// A press this soon after the last is a repeat. It holds for as long again, which rides out a network's jitter.
const REPEAT: Duration = Duration::from_millis(130);
/// An interrupted walk outlasts the other key by this: the longest usual pause before repeats, or one jump.
const CARRY: Duration = Duration::from_millis(700);

struct Hold {
    action: Action,
    pressed: Instant,
    /// `None` when latched.
    until: Option<Instant>,
}

#[derive(Default)]
pub struct Holds(Vec<Hold>);

impl Holds {
    /// Notes a press. With `latch`, a walk goes on until its own or the opposite key is pressed.
    pub fn press(&mut self, action: Action, latch: bool, now: Instant) {
        self.expire(now);
        let earlier = self.0.iter().position(|hold| hold.action == action).map(|index| self.0.remove(index));
        let repeated = earlier.as_ref().is_some_and(|hold| now < hold.pressed + REPEAT);
        let latched = earlier.as_ref().is_some_and(|hold| hold.until.is_none());
        let stops_latch = self.0.iter().any(|hold| Some(hold.action) == opposite(action) && hold.until.is_none());
        self.0.retain(|hold| Some(hold.action) != opposite(action));
        // Going from one sidestep to a walk is more often a change of key than two keys held.
        let carried = |hold: &Hold| is_walk(hold.action) && (!is_walk(action) || is_lengthwise(hold.action));
        for hold in self.0.iter_mut().filter(|hold| carried(hold)) {
            hold.until = hold.until.map(|_| now + if is_walk(action) { STEP } else { CARRY });
        }
        let time = match action {
            Action::Crouch | Action::Slow | Action::Sprint if latched == repeated => None,
            Action::Crouch | Action::Slow | Action::Sprint => Some(REPEAT),
            _ if is_walk(action) && latch && (repeated || !latched) => None,
            _ if stops_latch || latched => return,
            _ if repeated || action == Action::Jump => Some(REPEAT),
            _ if is_walk(action) => Some(STEP),
            _ => Some(GLANCE),
        };
        self.0.push(Hold { action, pressed: now, until: time.map(|time| now + time) });
    }

    pub fn expire(&mut self, now: Instant) {
        self.0.retain(|hold| hold.until.is_none_or(|until| now < until));
    }

    pub fn held(&self) -> impl Iterator<Item = Action> {
        self.0.iter().map(|hold| hold.action)
    }

    /// When the next one comes up.
    pub fn next_release(&self) -> Option<Instant> {
        self.0.iter().filter_map(|hold| hold.until).min()
    }
}

fn is_lengthwise(action: Action) -> bool {
    matches!(action, Action::Forward | Action::Back)
}

fn is_walk(action: Action) -> bool {
    is_lengthwise(action) || matches!(action, Action::StrafeLeft | Action::StrafeRight)
}

fn opposite(action: Action) -> Option<Action> {
    use Action::*;
    let pairs = [(Forward, Back), (StrafeLeft, StrafeRight), (LookLeft, LookRight), (LookUp, LookDown)];
    pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == action).map(|pair| pair.1)
}

#[cfg(test)]
mod tests {
    use Action::*;

    use super::*;

    /// What is held at a time, after presses at times, all in milliseconds.
    fn held(presses: impl IntoIterator<Item = (u64, Action, bool)>, at: u64) -> Vec<Action> {
        let (start, mut holds) = (Instant::now(), Holds::default());
        for (time, action, latch) in presses.into_iter().take_while(|press| press.0 <= at) {
            holds.press(action, latch, start + Duration::from_millis(time));
        }
        holds.expire(start + Duration::from_millis(at));
        holds.held().collect()
    }

    /// A key that is down from one time to another, on a keyboard that repeats after a quarter of a second.
    fn down(action: Action, from: u64, to: u64) -> impl Iterator<Item = (u64, Action, bool)> {
        [from].into_iter().chain((from + 250..to).step_by(33)).map(move |time| (time, action, false))
    }

    #[test]
    fn a_held_key_walks_without_a_gap_and_stops_soon_after() {
        assert!((0..1000).all(|time| held(down(Forward, 0, 1000), time) == [Forward]));
        assert_eq!(held(down(Forward, 0, 1000), 1150), []);
    }

    #[test]
    fn turning_does_not_end_a_walk_but_the_opposite_key_does() {
        let keys = || down(Forward, 0, 500).chain(down(LookLeft, 500, 3000));
        assert_eq!(held(keys(), 2900), [Forward, LookLeft]);
        assert_eq!(held(keys(), 3800), []);
        assert_eq!(held(keys().chain([(3010, Back, false)]), 3200), [Back]);
    }

    #[test]
    fn shift_latches_a_walk_and_crouching_toggles() {
        assert_eq!(held([(0, Forward, true), (900, LookLeft, false)], 9000), [Forward]);
        for stop in [Forward, Back] {
            assert_eq!(held([(0, Forward, true), (900, stop, false)], 901), []);
        }
        assert_eq!(held([(0, Crouch, false)], 9000), [Crouch]);
        assert_eq!(held([(0, Crouch, false), (900, Crouch, false)], 1100), []);
    }
}
