//! Finding what makes no sense in a scene.

use std::{collections::HashSet, fmt::Display};

use glam::Vec3;

use super::{Scene, SceneCamera, SceneCharacter, SceneMover, SceneTrigger, Starts};
use crate::{
    agents::MindSettings,
    bodies::{CharacterSettings, Trigger},
    cameras::Zone,
    formats::text::{Step, near_matches},
    math::MAX_DISTANCE,
};

/// The most entries in any list of things that are simulated.
const MOST_ENTRIES: usize = 100_000;
/// The most characters, and the most cameras. Each may look another up by name.
const MOST_NAMED: usize = 10_000;

/// What is wrong, and the way to it: the name of each list and the index in it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fault {
    pub path: Vec<Step>,
    pub cause: String,
}

impl Fault {
    /// In one of the scene's own fields.
    pub fn of(field: &'static str, cause: impl Display) -> Self {
        Self { path: vec![(field, None)], cause: cause.to_string() }
    }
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

fn at_most(most: usize, list: &'static str, entries: usize) -> Result<(), Fault> {
    if entries <= most {
        return Ok(());
    }
    Err(Fault::of(list, format!("`{list}` has more than {most} entries")))
}

/// Checks each entry of a list.
pub(super) fn each<T>(
    list: &'static str,
    entries: &[T],
    mut check: impl FnMut(&T) -> Result<(), String>,
) -> Result<(), Fault> {
    at_most(MOST_ENTRIES, list, entries.len())?;
    let mut checked = entries.iter().enumerate();
    checked
        .try_for_each(|(index, entry)| check(entry).map_err(|cause| Fault { path: vec![(list, Some(index))], cause }))
}

pub(crate) fn place(at: Vec3, yaw: f32) -> Result<(), String> {
    if !at.abs().cmple(Vec3::splat(MAX_DISTANCE)).all() {
        return Err(format!("`at` is {at}, but must be within {MAX_DISTANCE} m of the origin"));
    }
    if yaw.is_finite() { Ok(()) } else { Err(format!("`yaw` is {yaw}, but must be a finite number")) }
}

fn amount(field: &str, value: f32) -> Result<(), String> {
    if (0.0..=MAX_DISTANCE).contains(&value) {
        return Ok(());
    }
    Err(format!("`{field}` is {value}, but must be from 0 to {MAX_DISTANCE}"))
}

/// Checks that a name is among the `known` ones.
pub(super) fn reference(kind: &str, name: &str, known: &HashSet<&str>) -> Result<(), String> {
    if !name.is_empty() && known.contains(name) {
        return Ok(());
    }
    let mut names: Vec<&str> = known.iter().copied().filter(|name| !name.is_empty()).collect();
    crate::internal::sort_by(&mut names, Ord::cmp);
    let listed = format!("{:.300}", names.join(", "));
    let hint = near_matches(name, names).first().map(|meant| format!("; did you mean \"{meant}\"? There are {listed}"));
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
    pub(crate) fn check(&self) -> Result<(), String> {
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
    pub(crate) fn check(&self) -> Result<(), String> {
        place(self.at, 0.0)?;
        self.size.iter().flat_map(Vec3::to_array).try_for_each(|side| amount("size", side))?;
        let trigger = Trigger { delay: self.delay, wait: self.wait, ..Trigger::new(self.effect.clone(), []) };
        trigger.validate().map_err(|error| error.to_string())
    }
}

impl Scene {
    pub(super) fn check_frictions(&self, level: &crate::level::Level) -> Result<(), Fault> {
        if self.frictions.is_empty() {
            return Ok(());
        }
        let known = level.materials().map(|(_, name)| name).collect();
        let check = |(name, &grip): (&String, &f32)| reference("material", name, &known).and(amount(name, grip));
        self.frictions.iter().try_for_each(check).map_err(|cause| Fault::of("frictions", cause))
    }

    /// Checks all but the solids and bodies, which are checked by being built. `in_map` are the names of a map's entities.
    pub(super) fn check<'a>(
        &'a self,
        usual: &CharacterSettings,
        in_map: impl Iterator<Item = &'a str>,
    ) -> Result<(), Fault> {
        self.rules.validate().map_err(|error| Fault::of("rules", error))?;
        self.gravity.validate().map_err(|error| Fault::of("gravity", error))?;
        each("spawns", &self.spawns, |spawn| place(spawn.at, spawn.yaw))?;
        self.player.checked(usual).map_err(|cause| Fault::of("player", cause))?;
        at_most(MOST_NAMED, "characters", self.characters.len())?;
        at_most(MOST_NAMED, "cameras", self.cameras.len())?;
        each("characters", &self.characters, |character| character.checked(usual).map(drop))?;

        let characters = self.characters.iter().chain([&self.player]);
        let characters: HashSet<&str> = characters.map(|character| character.name.as_str()).chain(["player"]).collect();
        self.check_minds(&characters)?;
        let things = self.bodies.iter().map(|body| &body.name).chain(self.movers.iter().map(|mover| &mover.name));
        let filmed = things.map(String::as_str).chain(characters.iter().copied()).collect();
        each("cameras", &self.cameras, |camera| {
            camera.settings.validate().and(Zone::validate_all(&camera.zones)).map_err(|error| error.to_string())?;
            SceneCamera::check_weights(camera.group.values().copied()).map_err(|error| format!("`group`: {error}"))?;
            if camera.lock_on.as_deref() == Some(camera.target.as_deref().unwrap_or("player")) {
                return Err("`lock_on` names the camera's own target".to_owned());
            }
            let mut names = camera.target.iter().chain(&camera.lock_on).chain(camera.group.keys());
            names.try_for_each(|name| reference("body, mover or character", name, &filmed))
        })?;

        let bodies: HashSet<&str> = self.bodies.iter().map(|body| body.name.as_str()).collect();
        let solids: HashSet<&str> =
            self.movers.iter().map(|mover| mover.name.as_str()).chain(bodies.iter().copied()).collect();
        each("joints", &self.joints, |joint| {
            let mut ends = joint.to.iter().chain([&joint.body]).map(String::as_str);
            if let Some(name) = ends.find(|name| characters.contains(name) && !solids.contains(name)) {
                return Err(format!("`{name}` is a character, and {}", crate::bodies::Joint::NO_CHARACTERS));
            }
            reference("body", &joint.body, &bodies)?;
            joint.to.iter().try_for_each(|to| reference("body or mover", to, &solids))?;
            if joint.to.as_ref() == Some(&joint.body) {
                return Err("a body cannot be joined to itself".to_owned());
            }
            joint.validate().map_err(|error| error.to_string())
        })?;

        let own = self.movers.iter().map(|mover| &mover.name).chain(self.triggers.iter().map(|trigger| &trigger.name));
        let fireable: HashSet<&str> = own.map(String::as_str).chain(in_map).collect();
        let targets =
            |names: &[String]| names.iter().try_for_each(|name| reference("mover or trigger", name, &fireable));
        each("movers", &self.movers, |mover| mover.check().and_then(|()| targets(&mover.targets)))?;
        each("triggers", &self.triggers, |trigger| trigger.check().and_then(|()| targets(&trigger.targets)))
    }
}
