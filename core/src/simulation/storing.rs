//! A simulation's state as a file holds it.

use std::{any::Any, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    Checkpoint, Event, Likeness, Obstacle, SceneChange, Simulation, State,
    chunks::fingerprint,
    kinds::{Column, HOSTS},
    patch::Description,
    stage_meshes::{self, NamedMesh, StageMeshes},
    validation,
};
use crate::{
    bodies::{Character, CharacterSettings},
    collision::Id,
    formats::stored::{self, Bytes},
    scene::{Look, Stage},
};

/// A state that has not been validated. Components stay encoded, since only a simulation knows its host's types.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredState {
    state: State,
    ids: Vec<Id>,
    /// Each kind's name and records.
    components: Vec<(String, Bytes)>,
    /// The stage's meshes, which were taken out of the obstacles among them.
    #[serde(default)]
    stage_meshes: Vec<NamedMesh>,
    /// The scene that it is a state of. The first two releases stored none.
    #[serde(default)]
    scene: Option<Description>,
    /// Those that the next tick is to begin with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    early_events: Vec<Event>,
}

/// What is loaded.
#[derive(Clone, Copy)]
pub(crate) enum Loading<'a> {
    /// It takes the scene's patches. With no solver, or one of another version, that is rebuilt from the components.
    Save { solver: Option<&'a Bytes> },
    /// It stays as it was stored, for its commands' sake.
    ReplayStart,
}

impl StoredState {
    pub fn of(checkpoint: &Checkpoint, stage: &Stage) -> Result<Self, String> {
        let mut stage_meshes = Vec::new();
        let mut write = |column: &dyn Column| match (column as &dyn Any).downcast_ref::<Vec<(Id, Obstacle)>>() {
            Some(obstacles) => stage_meshes::take_out(obstacles, &checkpoint.level, &mut stage_meshes).write(),
            None => column.write(),
        };
        let components = checkpoint.columns.iter().map(|(kind, column)| match write(&**column) {
            Ok(bytes) => Ok((kind.name().to_owned(), Bytes(bytes))),
            Err(cause) => Err(format!("the component `{}` cannot be stored: {cause}", kind.name())),
        });
        let components = components.collect::<Result<_, _>>()?;
        let scene = Some(Description::of(stage, &checkpoint.cast));
        let (state, ids, early_events) =
            (checkpoint.state.clone(), checkpoint.ids.clone(), checkpoint.early_events.clone());
        Ok(Self { state, ids, components, stage_meshes, scene, early_events })
    }

    /// Whether the stage is the one that it was stored on, or a version of that.
    pub fn suits(&self, stage: &Stage, likeness: Likeness) -> bool {
        likeness.shares_solids || self.scene.as_ref().is_some_and(|scene| scene.is_akin_to(stage, likeness))
    }

    pub fn tick(&self) -> u64 {
        self.state.tick
    }
}

impl Simulation {
    /// Loads a stored state, or says what is wrong with it and stays as it was.
    pub(crate) fn load_state(
        &mut self,
        stored: &StoredState,
        likeness: Likeness,
        loading: Loading,
    ) -> Result<(), String> {
        let mut draft = self.draft_of(stored)?;
        let mut reshaped = draft.put_meshes_back(&stored.stage_meshes)?;
        super::migration::migrate(&mut draft.world);
        let patch = draft.find_patch(stored.scene.as_ref(), likeness)?;
        if !likeness.is_same_level {
            draft.find_models();
        }
        validation::check_entities(&draft).map_err(damaged)?;
        let mut changes = match (patch, loading) {
            (None, _) => Vec::new(),
            (Some(patch), Loading::ReplayStart) => patch.ignore(&mut draft),
            (Some(patch), Loading::Save { .. }) => {
                let changes = patch.apply(&mut draft)?;
                validation::check_entities(&draft)
                    .map_err(|cause| format!("it does not fit the changed scene: {cause}"))?;
                changes
            }
        };
        reshaped.retain(|&id| !draft.cast.ids.contains(&Some(id)) && draft.entity(id).is_some());
        changes.extend(reshaped.into_iter().map(|id| SceneChange::of_shape("solid", "", id)));
        self.fill_chunks(&draft, loading, &mut changes)?;
        draft.share_settings();
        let is_patched = matches!(loading, Loading::Save { .. }) && !changes.is_empty();
        match loading {
            _ if is_patched => draft.rouse(),
            Loading::Save { solver: Some(solver) } => draft.read_solver(solver)?,
            _ => {}
        }
        self.take_state(&draft.checkpoint()).map_err(|refusal| refusal.to_string())?;
        if is_patched {
            self.make_room();
        }
        self.scene_changes = changes;
        self.end_recording();
        self.catch_up_routes();
        Ok(())
    }

    /// A simulation with the stored components, which have yet to be validated.
    fn draft_of(&self, stored: &StoredState) -> Result<Self, String> {
        validation::check_state(&stored.state, &stored.ids).map_err(damaged)?;
        stored.scene.iter().try_for_each(|scene| scene.check(stored.state.next_id)).map_err(damaged)?;
        let mut draft = Self::empty(&self.stage);
        (draft.state, draft.extensions.kinds) = (stored.state.clone(), self.extensions.kinds.clone());
        draft.early_events.clone_from(&stored.early_events);
        draft.keep_only(&stored.ids);
        for (name, bytes) in &stored.components {
            let kind = self.extensions.kinds.iter().find(|kind| kind.name() == name);
            let kind = kind.ok_or_else(|| match name.strip_prefix(HOSTS) {
                Some(name) => format!("it holds a host's component `{name}`, which is not registered"),
                None => format!("it holds a component `{name}`, which only a later release knows"),
            })?;
            let read = kind.read(&bytes.0, &mut draft.world, &draft.entities);
            read.map_err(|cause| damaged(format!("a `{name}` component: {cause}")))?;
        }
        Ok(draft)
    }

    /// Gives the ids of the obstacles whose meshes are no longer what they were.
    fn put_meshes_back(&mut self, named: &[NamedMesh]) -> Result<Vec<Id>, String> {
        let (level, mut reshaped) = (self.stage.level().clone(), Vec::new());
        let meshes = StageMeshes::of(&level);
        for named in named.chunk_by(|one, next| one.obstacle == next.obstacle) {
            let obstacle = self.components::<&mut Obstacle>(named[0].obstacle);
            if !meshes.put_back(obstacle.ok_or_else(|| damaged("a mesh belongs to no obstacle".into()))?, named)? {
                reshaped.push(named[0].obstacle);
            }
        }
        Ok(reshaped)
    }

    /// A changed level numbers its models anew, so a solid is drawn as one of its own shape, or else plainly.
    fn find_models(&mut self) {
        let shapes = Vec::from_iter(self.stage.level().models().iter().map(|model| fingerprint(model)));
        for obstacle in self.world.query_mut::<&mut Obstacle>() {
            let Look::Model(model) = obstacle.look else { continue };
            let own = fingerprint(&obstacle.collider);
            if shapes.get(model).is_none_or(|&shape| shape != own && obstacle.chunk.is_none()) {
                obstacle.look = shapes.iter().position(|&shape| shape == own).map_or(Look::GREY, Look::Model);
            }
        }
    }

    /// Gives a draft's chunks their shapes. A save takes a new shape in place of one that is not to be had.
    fn fill_chunks(&self, draft: &Self, loading: Loading, changes: &mut Vec<SceneChange>) -> Result<(), String> {
        for &(id, entity) in &draft.entities {
            let Ok(mut obstacle) = draft.world.get::<&mut Obstacle>(entity) else { continue };
            let Err(cause) = self.fill_chunk(&mut obstacle) else { continue };
            let old = obstacle.chunk.as_ref().filter(|_| matches!(loading, Loading::Save { .. }));
            let new = old.and_then(|old| self.reshaped_chunk(old)).ok_or(cause)?;
            changes.push(SceneChange::of_shape("chunk", new.name(), id));
            obstacle.chunk = Some(new);
            self.fill_chunk(&mut obstacle)?;
        }
        Ok(())
    }

    #[cfg_attr(not(feature = "rigid"), expect(unused_variables))]
    fn read_solver(&mut self, solver: &Bytes) -> Result<(), String> {
        #[cfg(feature = "rigid")]
        {
            let physics = crate::bodies::Physics::from_snapshot(&solver.0);
            self.physics = physics.map_err(|_| damaged("the rigid bodies' solver is damaged".into()))?.map(Box::new);
        }
        Ok(())
    }

    /// Makes equal settings share one `Arc` again, as when they were spawned, so that a crowd's stay in the CPU cache.
    fn share_settings(&mut self) {
        let mut last = Arc::<CharacterSettings>::default();
        for settings in self.world.query_mut::<&mut Arc<CharacterSettings>>() {
            if identical(settings, &last) {
                *settings = last.clone();
            }
            last = settings.clone();
        }
    }

    /// The private state of the rigid bodies' solver, if there is one.
    pub(crate) fn solver(&self) -> Option<Bytes> {
        #[cfg(feature = "rigid")]
        return self.physics.as_ref()?.snapshot().map(Bytes);
        #[cfg(not(feature = "rigid"))]
        None
    }

    /// The next tick rebuilds it from the components.
    pub(super) fn forget_solver(&mut self) {
        #[cfg(feature = "rigid")]
        self.physics.take();
    }
}

/// Checks a character from a command. The round trip refuses numbers that are not finite.
pub(super) fn validated(character: &Character) -> Result<Character, String> {
    let mut bytes = Vec::new();
    stored::write(&mut bytes, character)?;
    let character = stored::read(&mut &bytes[..], stored::Floats::Finite)?;
    validation::check_character(&character).map(|()| character)
}

/// Equality, bit for bit: `==` takes minus zero for zero.
pub(super) fn identical(one: &CharacterSettings, other: &CharacterSettings) -> bool {
    postcard::to_stdvec(one) == postcard::to_stdvec(other)
}

fn damaged(cause: String) -> String {
    format!("its state makes no sense: {cause}")
}
