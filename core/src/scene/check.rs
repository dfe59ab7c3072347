//! Finding what makes no sense in a scene, and where in the file that is.

use std::{collections::HashSet, fmt::Display};

use glam::Vec3;

use super::{Scene, SceneCharacter, SceneMover, SceneTrigger, Starts};
use crate::{
    agents::MindSettings,
    bodies::{CharacterSettings, Trigger},
    formats::text::near_matches,
};

/// The most entries in any list of things that are simulated.
const MOST_ENTRIES: usize = 100_000;
/// Metres from the origin within which everything must be.
const FURTHEST: f32 = 1.0e5;

/// What is wrong, and the way to it: the name of each list and the index in it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fault {
    pub path: Vec<(&'static str, Option<usize>)>,
    pub cause: String,
}

impl Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (list, index) in &self.path {
            match index {
                Some(index) => write!(out, "`{list}`, entry {}: ", index + 1)?,
                None => write!(out, "`{list}`: ")?,
            }
        }
        out.write_str(&self.cause)
    }
}

/// Checks each entry of a list.
pub(super) fn each<T>(
    list: &'static str,
    entries: &[T],
    check: impl Fn(&T) -> Result<(), String>,
) -> Result<(), Fault> {
    if entries.len() > MOST_ENTRIES {
        return Err(Fault { path: vec![(list, None)], cause: format!("more than {MOST_ENTRIES} entries") });
    }
    let mut checked = entries.iter().enumerate();
    checked
        .try_for_each(|(index, entry)| check(entry).map_err(|cause| Fault { path: vec![(list, Some(index))], cause }))
}

pub(crate) fn place(at: Vec3, yaw: f32) -> Result<(), String> {
    if !at.abs().cmple(Vec3::splat(FURTHEST)).all() {
        return Err(format!("`at` is {at}, but must be within {FURTHEST} m of the origin"));
    }
    if yaw.is_finite() { Ok(()) } else { Err(format!("`yaw` is {yaw}, but must be a finite number")) }
}

fn amount(field: &str, value: f32) -> Result<(), String> {
    if (0.0..=FURTHEST).contains(&value) {
        return Ok(());
    }
    Err(format!("`{field}` is {value}, but must be from 0 to {FURTHEST}"))
}

/// Checks that a name is among the `known` ones.
pub(super) fn reference(kind: &str, name: &str, known: &HashSet<&str>) -> Result<(), String> {
    if !name.is_empty() && known.contains(name) {
        return Ok(());
    }
    let mut names: Vec<&str> = known.iter().copied().collect();
    names.sort_unstable();
    let hint = near_matches(name, names).first().map(|meant| format!("; did you mean \"{meant}\"?"));
    Err(format!("no {kind} is named `{name}`{}", hint.unwrap_or_default()))
}

impl SceneCharacter {
    /// Its settings, or what is wrong with it.
    pub(crate) fn checked(&self, usual: &CharacterSettings) -> Result<CharacterSettings, String> {
        place(self.at.unwrap_or_default(), self.yaw.unwrap_or_default())?;
        self.mind.iter().try_for_each(MindSettings::validate).map_err(|error| error.to_string())?;
        if self.mind.is_some() && self.wander.is_some() {
            return Err("a character cannot have both a `mind` and `wander`".to_owned());
        }
        let settings = self.settings.settings(usual);
        settings.validate().map_err(|error| error.to_string())?;
        Ok(settings)
    }
}

impl SceneMover {
    fn check(&self) -> Result<(), String> {
        place(self.at, 0.0)?;
        amount("damage", self.damage.unwrap_or_default())?;
        if let Starts::WhenNear(distance) = self.starts {
            amount("WhenNear", distance)?;
        }
        if self.solids.is_empty() {
            return Err("a mover needs `solids`".to_owned());
        }
        self.motion.validate().map_err(|error| error.to_string())
    }
}

impl SceneTrigger {
    fn check(&self) -> Result<(), String> {
        place(self.at, 0.0)?;
        self.size.iter().flat_map(Vec3::to_array).try_for_each(|side| amount("size", side))?;
        let trigger = Trigger { delay: self.delay, wait: self.wait, ..Trigger::new(self.effect.clone(), []) };
        trigger.validate().map_err(|error| error.to_string())
    }
}

impl Scene {
    /// Checks all but the solids, which are checked by being built. `in_map` are the names that a map's entities have.
    pub(super) fn check<'a>(
        &'a self,
        usual: &CharacterSettings,
        in_map: impl Iterator<Item = &'a str>,
    ) -> Result<(), Fault> {
        each("spawns", &self.spawns, |spawn| place(spawn.at, spawn.yaw))?;
        self.player.checked(usual).map_err(|cause| Fault { path: vec![("player", None)], cause })?;
        each("bodies", &self.bodies, |body| body.validate().map_err(|error| error.to_string()))?;
        each("characters", &self.characters, |character| character.checked(usual).map(drop))?;

        let characters = self.characters.iter().chain([&self.player]);
        let characters: HashSet<&str> = characters.map(|character| character.name.as_str()).chain(["player"]).collect();
        self.check_minds(usual, &characters)?;
        each("cameras", &self.cameras, |camera| {
            camera.settings.validate().map_err(|error| error.to_string())?;
            camera.target.iter().try_for_each(|target| reference("character", target, &characters))
        })?;

        let own = self.movers.iter().map(|mover| &mover.name).chain(self.triggers.iter().map(|trigger| &trigger.name));
        let fireable: HashSet<&str> = own.map(String::as_str).chain(in_map).collect();
        let targets =
            |names: &[String]| names.iter().try_for_each(|name| reference("mover or trigger", name, &fireable));
        each("movers", &self.movers, |mover| mover.check().and_then(|()| targets(&mover.targets)))?;
        each("triggers", &self.triggers, |trigger| trigger.check().and_then(|()| targets(&trigger.targets)))
    }
}

impl Fault {
    /// The line and column, from 1, of the faulty entry in the scene's text, or of the word that the cause quotes.
    pub fn place_in(&self, text: &str) -> (usize, usize) {
        let tokens = tokens(text);
        let outermost =
            tokens.iter().rposition(|token| token.depth == 0 && token.text == "(").map_or(0, |open| open + 1);
        let mut within = &tokens[outermost..];
        for &(list, index) in &self.path {
            let Some(field) = entries(within).find(|entry| entry[0].text == list) else { break };
            within = field;
            let Some(index) = index else { break };
            let Some(entry) = entries(inside(field)).nth(index) else { break };
            within = if inside(entry).is_empty() { entry } else { inside(entry) };
        }
        let quoted = self.cause.split('`').nth(1);
        let named = within.iter().find(|token| Some(token.text.trim_matches('"')) == quoted);
        let before = &text[..named.or(within.first()).map_or(0, |token| token.start)];
        (1 + before.matches('\n').count(), 1 + before.rsplit('\n').next().unwrap_or_default().chars().count())
    }
}

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    start: usize,
    /// Brackets that are open round it.
    depth: usize,
}

/// The comma-separated entries at the depth of the first token.
fn entries<'a, 'b>(tokens: &'a [Token<'b>]) -> impl Iterator<Item = &'a [Token<'b>]> {
    let depth = tokens.first().map_or(0, |token| token.depth);
    tokens.split(move |token| token.depth == depth && token.text == ",").filter(|entry| !entry.is_empty())
}

/// What follows the first opening bracket.
fn inside<'a, 'b>(tokens: &'a [Token<'b>]) -> &'a [Token<'b>] {
    tokens.iter().position(|token| matches!(token.text, "(" | "[")).map_or(&[], |open| &tokens[open + 1..])
}

/// The words, strings and punctuation of RON that is known to parse.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let through = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| 2 + at + end.len());
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let length = match first {
            '/' if rest.starts_with("//") => through("\n"),
            '/' if rest.starts_with("/*") => through("*/"),
            '"' => {
                let mut escaped = true;
                let closes = |letter: char| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = letter == '\\';
                        letter == '"'
                    }
                };
                rest.find(closes).map_or(rest.len(), |at| at + 1)
            }
            _ if is_word(first) => rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        depth = depth.saturating_sub(usize::from(matches!(first, ')' | ']')));
        if first != '/' && !first.is_whitespace() {
            tokens.push(Token { text: &rest[..length], start, depth });
        }
        depth += usize::from(matches!(first, '(' | '['));
        start += length;
    }
    tokens
}
