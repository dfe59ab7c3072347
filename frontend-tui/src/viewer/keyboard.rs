//! Keys to actions, whether or not the terminal says when they come up.

use std::time::Instant;

use gardariki_core::{
    controls::{Action, Bindings, Key},
    link::Seat,
};

use super::holds::Holds;
use crate::terminal::input::{KeyEvent, Stroke};

#[derive(Default)]
pub struct Keyboard {
    /// Keys that the terminal will report the release of.
    down: Vec<(Key, Action)>,
    guessed: Holds,
    /// The held actions that the seat has been told of.
    told: Vec<Action>,
}

impl Keyboard {
    /// The action of a key. Shift makes `?` of `/`, and the character typed comes first.
    pub fn action(bindings: &Bindings, event: KeyEvent) -> Option<Action> {
        event.typed.and_then(|letter| bindings.action(Key::Char(letter))).or(bindings.action(event.key))
    }

    /// Notes a key whose action is held.
    pub fn hold(&mut self, event: KeyEvent, action: Action, releases: bool, now: Instant) {
        if !releases {
            self.guessed.press(action, event.shift, now);
        } else if event.stroke != Stroke::Release && !self.down.contains(&(event.key, action)) {
            self.down.push((event.key, action));
        }
    }

    pub fn release(&mut self, key: Key) {
        self.down.retain(|down| down.0 != key);
    }

    pub fn release_all(&mut self) {
        (self.down, self.guessed) = Default::default();
    }

    pub fn next_release(&self) -> Option<Instant> {
        self.guessed.next_release()
    }

    pub fn is_idle(&self) -> bool {
        self.told.is_empty()
    }

    /// Tells the seat what has gone down or come up.
    pub fn tell(&mut self, seat: &mut Seat, now: Instant) {
        self.guessed.expire(now);
        let held: Vec<Action> = self.down.iter().map(|down| down.1).chain(self.guessed.held()).collect();
        for &action in self.told.iter().filter(|action| !held.contains(action)) {
            seat.release(action);
        }
        for &action in held.iter().filter(|action| !self.told.contains(action)) {
            seat.press(action);
        }
        self.told = held;
    }
}
