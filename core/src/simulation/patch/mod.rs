//! A save on a scene that has changed since: the patch holds, and so does what play has done.
//!
//! A save holds a [`Description`] of its scene. Loading describes the present scene too, pairs the entities of the two,
//! and takes from a fresh simulation just those fields in which a pair differs.

mod description;
mod fields;
mod inference;
mod joints;
mod matching;
mod merge;
mod room;

use std::{fmt, sync::Arc};

pub(super) use description::{Cast, Description};
pub(crate) use fields::patched;
use matching::Pairs;
pub(crate) use merge::patch_camera;

use super::Simulation;
use crate::{collision::Id, formats::text::printable};

/// One way in which the scene differs from the one that a save or a replay was made on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneChange {
    /// What has become of it.
    pub kind: ChangeKind,
    /// An entity's kind: `player`, `character`, `bot`, `camera`, `mover`, `trigger`, `body`, `joint`, `solid` or `chunk`.
    /// Otherwise `solids`, `spawns`, `frictions`, `rules`, `gravity`, or the `order` of the scene's lists.
    pub what: &'static str,
    /// The entity's name, or nothing.
    pub name: String,
    /// The id that it has, or had. After a load that is its id in the save, or a new one.
    pub id: Option<Id>,
    /// The fields that have changed, for people to read.
    pub fields: Vec<String>,
}

/// What a patch has done to something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

impl SceneChange {
    pub(super) fn of(what: &'static str, fields: Vec<String>) -> Self {
        Self { kind: ChangeKind::Changed, what, name: String::new(), id: None, fields }
    }

    /// Of something that play has added, and whose shape is not in the save.
    pub(super) fn of_shape(what: &'static str, name: &str, id: Id) -> Self {
        Self { name: name.to_owned(), id: Some(id), ..Self::of(what, vec!["shape".to_owned()]) }
    }
}

impl fmt::Display for SceneChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, what, name, id, fields } = self;
        let which = match id {
            _ if !name.is_empty() => format!(" `{name}`"),
            Some(id) if *what != "player" => format!(" {}", id.0),
            _ => String::new(),
        };
        let verb = match kind {
            ChangeKind::Added => "added",
            ChangeKind::Removed => "removed",
            ChangeKind::Changed => "changed",
        };
        let fields = if fields.is_empty() { String::new() } else { format!(" ({})", fields.join(", ")) };
        out.write_str(&printable(&format!("{verb} {what}{which}{fields}")))
    }
}

/// How a stage's level compares with the one that a file was made on.
#[derive(Clone, Copy)]
pub(crate) struct Likeness {
    pub has_same_name: bool,
    /// Its solids are the same, and its movers' too.
    pub is_same_level: bool,
    /// Those that do not move are the same.
    pub has_same_solids: bool,
    /// That is enough to make it a version of the same level.
    pub shares_solids: bool,
}

/// A stage whose scene is not the one that a state was stored on.
pub(super) struct Patch {
    old: Description,
    /// With the ids of `fresh`.
    new: Description,
    pairs: Pairs,
    /// The stage as it would start now.
    fresh: Simulation,
    likeness: Likeness,
}

impl Simulation {
    /// How the scene differs from the one that the last save or replay to be loaded was made on.
    pub fn scene_changes(&self) -> &[SceneChange] {
        &self.scene_changes
    }

    /// Gives a state that has just been read its cast, and says what has been patched since, if anything has.
    pub(super) fn find_patch(
        &mut self,
        stored: Option<&Description>,
        likeness: Likeness,
    ) -> Result<Option<Patch>, String> {
        if let Some(old) = stored.filter(|old| likeness.is_same_level && old.is_of(&self.stage)) {
            self.cast = Arc::new(old.cast());
            return Ok(None);
        }
        let rules = stored.map_or(self.state.rules, |old| old.starting_rules(&self.stage));
        let fresh = match stored {
            Some(old) if old.entities.is_empty() => Self::bare(&self.stage),
            _ => Self::with_rules(&self.stage, rules).map_err(|refusal| refusal.to_string())?,
        };
        let new = Description::of(&self.stage, &fresh.cast);
        let old = stored.cloned().unwrap_or_else(|| inference::describe(self, &fresh, &new));
        let pairs = Pairs::between(&old, &new);
        // Such a file cannot tell a patch from what play has done, so only a new or a missing entity counts.
        if stored.is_none() && likeness.is_same_level && pairs.are_in_order() {
            self.cast = Arc::new(old.cast());
            return Ok(None);
        }
        Ok(Some(Patch { old, new, pairs, fresh, likeness }))
    }
}

impl Description {
    /// Whether any of its entities is in the stage too, so that the stage is a version of the same scene.
    pub(in crate::simulation) fn is_akin_to(&self, stage: &crate::scene::Stage, likeness: Likeness) -> bool {
        let new = Self::of(stage, &Cast { ids: vec![None], ..Cast::default() });
        Pairs::between(self, &new).show_kinship([self, &new], likeness.has_same_name, stage.map_name().is_some())
    }
}

impl Patch {
    /// Leaves the state as it is, as a replay needs, and lists what differs.
    pub fn ignore(self, state: &mut Simulation) -> Vec<SceneChange> {
        let ids = self.pairs.old_of_new.iter().map(|old| self.old.entities[(*old)?].id);
        let new = Description::of(&state.stage, &Cast { ids: ids.collect(), ..Cast::clone(&self.fresh.cast) });
        let changes = self.changes(&new);
        state.cast = Arc::new(Cast { earlier: Some(self.old.clone()), ..self.old.cast() });
        changes
    }

    /// `new` has the ids that go with the old ones.
    fn changes(&self, new: &Description) -> Vec<SceneChange> {
        let (old, solids) = (&self.old, !self.likeness.has_same_solids);
        let gravity = (old.gravity, old.character_gravity) != (new.gravity, new.character_gravity);
        let parts = [
            ("solids", solids),
            ("spawns", old.spawns != new.spawns),
            ("frictions", old.frictions != new.frictions),
            ("gravity", gravity),
        ];
        let mut changes =
            Vec::from_iter(parts.iter().filter(|part| part.1).map(|part| SceneChange::of(part.0, Vec::new())));
        changes.extend(
            (old.rules != new.rules).then(|| SceneChange::of("rules", fields::differing(&old.rules, &new.rules))),
        );
        changes.extend(self.pairs.dropped().map(|index| old.entities[index].change(ChangeKind::Removed, Vec::new())));
        for (entity, was) in new.entities.iter().zip(&self.pairs.old_of_new) {
            match was.map(|index| &old.entities[index]) {
                None => changes.push(entity.change(ChangeKind::Added, Vec::new())),
                Some(was) if (&was.name, &was.part) == (&entity.name, &entity.part) => {}
                Some(was) => changes.push(entity.change(ChangeKind::Changed, was.differing_fields(entity))),
            }
        }
        if changes.is_empty() {
            changes.push(SceneChange::of("order", Vec::new()));
        }
        changes
    }
}
