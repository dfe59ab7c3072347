//! Copies of a simulation's whole state, in memory.

use std::{fmt, sync::Arc};

use glam::DVec3;

use super::{
    Event, Refusal, Simulation, State, characters,
    components::Outcome,
    history::History,
    journal::Bookmark,
    kinds::{Column, Kind},
    patch::Cast,
    refusal::bad,
};
use crate::{bodies::Character, collision::Id, level::Level};

/// A simulation's whole state at one moment, for rollback. To keep one on disk, use [`Save`](crate::save::Save).
pub struct Checkpoint {
    pub(super) level: Arc<Level>,
    pub(super) state: State,
    pub(super) cast: Arc<Cast>,
    pub(super) ids: Vec<Id>,
    /// Only the kinds that some entity has.
    pub(super) columns: Vec<(Arc<dyn Kind>, Box<dyn Column>)>,
    bookmark: Option<Bookmark>,
    history: History,
    pub(super) early_events: Vec<Event>,
    #[cfg(feature = "rigid")]
    physics: Option<Box<crate::bodies::Physics>>,
}

impl Checkpoint {
    /// How many ticks had run.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Checkpoint of {} entities at tick {}", self.ids.len(), self.tick())
    }
}

impl Simulation {
    /// Copies the whole state: our components, those that are registered, and the rigid bodies' solver. A component
    /// that is neither registered nor [local](Self::register_local) raises [`Event::Unsaved`] in the next tick.
    pub fn checkpoint(&self) -> Checkpoint {
        self.first_unsaved().into_iter().for_each(|id| self.extensions.late_events.raise(Event::Unsaved { id }));
        let copy = |kind: &Arc<dyn Kind>| kind.copy(&self.world, &self.entities).map(|column| (kind.clone(), column));
        Checkpoint {
            level: self.stage.level().clone(),
            state: self.state.clone(),
            cast: self.cast.clone(),
            ids: self.entities.iter().map(|(id, _)| *id).collect(),
            columns: self.extensions.kinds.iter().filter_map(copy).collect(),
            bookmark: self.journal.as_ref().filter(|_| !crate::LEAN).and_then(|journal| journal.bookmark()),
            history: self.history.clone(),
            early_events: self.early_events.clone(),
            #[cfg(feature = "rigid")]
            physics: self.physics.clone(),
        }
    }

    /// Goes back, or forward, to a checkpoint, and from there runs bit for bit as the original would.
    ///
    /// An entity that exists in both keeps its `Entity` and its local components. Ids that were given out after
    /// the checkpoint are given out again. A checkpoint from another stage's level, or with a component that is not
    /// registered here, is refused.
    ///
    /// A recording is cut back to the checkpoint, and goes on. If it never passed through that, it ends, is kept, and
    /// raises [`Event::RecordingEnded`].
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Refusal> {
        self.take_state(checkpoint)?;
        self.rewind_recording(checkpoint.bookmark.as_ref());
        Ok(())
    }

    pub(super) fn take_state(&mut self, checkpoint: &Checkpoint) -> Result<(), Refusal> {
        if !Arc::ptr_eq(&checkpoint.level, self.stage.level()) {
            return Err(bad("the checkpoint was taken on another stage"));
        }
        let is_known = |kind: &dyn Kind| self.extensions.kinds.iter().any(|own| own.component() == kind.component());
        if let Some((kind, _)) = checkpoint.columns.iter().find(|(kind, _)| !is_known(&**kind)) {
            return Err(bad(format_args!("the component `{}` is not registered", kind.name())));
        }
        self.keep_only(&checkpoint.ids);
        for kind in &self.extensions.kinds {
            match checkpoint.columns.iter().find(|(other, _)| other.component() == kind.component()) {
                Some((_, column)) => column.paste(&mut self.world, &self.entities),
                None => kind.remove_all(&mut self.world),
            }
        }
        if !crate::LEAN && self.state.origin != checkpoint.state.origin {
            self.shift_unsaved((self.origin() - DVec3::from(checkpoint.state.origin)).as_vec3());
        }
        self.state.clone_from(&checkpoint.state);
        self.cast.clone_from(&checkpoint.cast);
        #[cfg(feature = "rigid")]
        self.physics.clone_from(&checkpoint.physics);
        self.events.clear();
        self.early_events.clone_from(&checkpoint.early_events);
        self.give_outcomes();
        self.index_obstacles();
        characters::index(self);
        self.recheck_routes();
        self.take_history(&checkpoint.history);
        Ok(())
    }

    /// Leaves exactly the entities with these ids, which are in order. New ones have only their id.
    pub(super) fn keep_only(&mut self, ids: &[Id]) {
        let Self { world, entities, .. } = self;
        if entities.iter().map(|(id, _)| id).eq(ids) && entities.iter().all(|&(_, entity)| world.contains(entity)) {
            return;
        }
        let mut old = std::mem::take(entities);
        let unwanted = old.extract_if(.., |(id, _)| ids.binary_search(id).is_err());
        unwanted.for_each(|(_, entity)| _ = world.despawn(entity));
        old.retain(|&(_, entity)| world.contains(entity));
        entities.extend(ids.iter().map(|&id| (id, super::find(&old, id).unwrap_or_else(|| world.spawn((id,))))));
    }

    fn give_outcomes(&mut self) {
        let lacking = self.world.query_mut::<hecs::Without<hecs::With<hecs::Entity, &Character>, &Outcome>>();
        let lacking: Vec<_> = lacking.into_iter().collect();
        lacking.into_iter().for_each(|entity| super::insert(&mut self.world, entity, Outcome::default()));
    }
}
