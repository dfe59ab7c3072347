//! A client's own character, run ahead of a server.

use std::collections::VecDeque;

use glam::Vec3;

use crate::{
    bodies::{Character, CharacterSettings, Gravity, Intent, Moved, move_character},
    collision::Query,
    formats::stored::{self, Floats},
    math::Gaze,
    simulation::{Refusal, check_character},
};

/// The first byte of a packed character. After it comes MessagePack with fields by position, so that those added later,
/// at the end, take their defaults.
const FORM: u8 = 1;
const MOST_BYTES: usize = 1024;
/// Ticks that a server may be behind. Older input is forgotten.
const MOST_PENDING: usize = 1024;

/// A character's whole state, bit for bit, in a small form that every later release reads.
pub fn pack(character: &Character) -> Vec<u8> {
    let mut bytes = vec![FORM];
    // Neither a `Vec` nor plain numbers can fail to be written.
    _ = rmp_serde::encode::write(&mut bytes, character);
    bytes
}

/// Reads what [`pack`] wrote. Any bytes are safe: what makes no sense is refused.
pub fn unpack(bytes: &[u8]) -> Result<Character, Refusal> {
    let read = || match bytes {
        _ if bytes.len() > MOST_BYTES => Err(format!("it is over {MOST_BYTES} bytes long")),
        [FORM, rest @ ..] => {
            let mut rest = rest;
            let character = stored::read(&mut rest, Floats::Finite)?;
            check_character(&character)?;
            if rest.is_empty() { Ok(character) } else { Err(format!("{} bytes follow its end", rest.len())) }
        }
        [form, ..] => Err(format!("it is of form {form}, and this release reads {FORM}")),
        [] => Err("it is empty".to_owned()),
    };
    read().map_err(|cause| Refusal::BadValue(format!("a packed character cannot be read: {cause}")))
}

/// A character that answers its player at once, and is put right when the server's word comes.
#[derive(Clone, Debug)]
pub struct Prediction {
    /// Where it is thought to be.
    pub character: Character,
    /// They must be those that the server has.
    pub settings: CharacterSettings,
    /// The server's, or the character's own if it has one. It starts as [`Gravity::DOWN`].
    pub gravity: Gravity,
    tick_seconds: f32,
    /// The input that the server has not answered yet, in order.
    pending: VecDeque<(u64, Intent, Gaze)>,
    answered: Option<u64>,
}

impl Prediction {
    /// Starts from a state that the server has sent.
    pub fn new(character: Character, settings: CharacterSettings, tick_seconds: f32) -> Self {
        Self { character, settings, gravity: Gravity::DOWN, tick_seconds, pending: VecDeque::new(), answered: None }
    }

    /// Runs one tick of input. Send the same to the server, with its `number`, which must rise.
    ///
    /// `world` is what the client knows of the server's, without this character.
    pub fn advance(&mut self, number: u64, intent: Intent, gaze: Gaze, world: &(impl Query + ?Sized)) -> Moved {
        self.pending.drain(..self.pending.len().saturating_sub(MOST_PENDING - 1));
        self.pending.push_back((number, intent, gaze));
        self.tick(&intent, gaze, world)
    }

    /// Takes the server's state after the input `number`, and runs all later input again. One that is older than the
    /// last is ignored. It gives how far the character has jumped: draw it that far back, and ease that to nothing.
    pub fn correct(&mut self, number: u64, from_server: Character, world: &(impl Query + ?Sized)) -> Vec3 {
        if self.answered >= Some(number) {
            return Vec3::ZERO;
        }
        self.answered = Some(number);
        self.pending.retain(|input| input.0 > number);
        let before = std::mem::replace(&mut self.character, from_server);
        for index in 0..self.pending.len() {
            let (_, intent, gaze) = self.pending[index];
            self.tick(&intent, gaze, world);
        }
        self.character.centre - before.centre
    }

    fn tick(&mut self, intent: &Intent, gaze: Gaze, world: &(impl Query + ?Sized)) -> Moved {
        self.character.look(gaze);
        self.gravity.align(&mut self.character, &self.settings, world);
        move_character(&mut self.character, &self.settings, intent, world, self.tick_seconds)
    }
}
