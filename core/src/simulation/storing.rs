//! A simulation's state as a file holds it.

use std::{any::Any, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    Checkpoint, Obstacle, Simulation, State,
    kinds::{Column, HOSTS},
    stage_meshes::{self, NamedMesh, StageMeshes},
    validation,
};
use crate::{
    bodies::{Character, CharacterSettings},
    collision::Id,
    formats::stored::{self, Bytes},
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
}

impl StoredState {
    pub fn of(checkpoint: &Checkpoint) -> Result<Self, String> {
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
        Ok(Self { state: checkpoint.state.clone(), ids: checkpoint.ids.clone(), components, stage_meshes })
    }

    pub fn tick(&self) -> u64 {
        self.state.tick
    }
}

impl Simulation {
    /// Loads a stored state, or says what is wrong with it and stays as it was. With no `solver`, or one of another
    /// version, the solver is rebuilt from the components.
    #[cfg_attr(not(feature = "rigid"), expect(unused_variables))]
    pub(crate) fn load_state(&mut self, stored: &StoredState, solver: Option<&Bytes>) -> Result<(), String> {
        validation::check_state(&stored.state, &stored.ids).map_err(damaged)?;
        let mut draft = Self::empty(&self.stage);
        (draft.state, draft.extensions.kinds) = (stored.state.clone(), self.extensions.kinds.clone());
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
        let meshes = StageMeshes::of(self.stage.level());
        for named in stored.stage_meshes.chunk_by(|one, next| one.obstacle == next.obstacle) {
            let obstacle = draft.components::<&mut Obstacle>(named[0].obstacle);
            meshes.put_back(obstacle.ok_or_else(|| damaged("a mesh belongs to no obstacle".into()))?, named)?;
        }
        super::migration::migrate(&mut draft.world);
        validation::check_entities(&draft).map_err(damaged)?;
        for &(_, entity) in &draft.entities {
            draft.world.get::<&mut Obstacle>(entity).map_or(Ok(()), |mut obstacle| self.fill_chunk(&mut obstacle))?;
        }
        draft.share_settings();
        #[cfg(feature = "rigid")]
        if let Some(solver) = solver {
            let physics = crate::bodies::Physics::from_snapshot(&solver.0)
                .map_err(|_| damaged("the rigid bodies' solver is damaged".into()))?;
            draft.physics = physics.map(Box::new);
        }
        self.restore(&draft.checkpoint()).map_err(|refusal| refusal.to_string())?;
        self.survey_for_minds();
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
