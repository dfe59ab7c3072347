//! What a scene says of minds and bots.

use std::{collections::HashSet, sync::Arc};

use super::{
    Scene, SceneCharacter, Stage, StageError,
    check::{Fault, each, reference},
};

impl Scene {
    /// Checks that minds name only characters among `names`.
    pub(super) fn check_minds(&self, names: &HashSet<&str>) -> Result<(), Fault> {
        let check = |character: &SceneCharacter| {
            character
                .mind
                .iter()
                .try_for_each(|mind| mind.resolved(|name| reference("character", name, names)).map(drop))
        };
        check(&self.player).map_err(|cause| Fault::of("player", cause))?;
        each("characters", &self.characters, check)
    }
}

impl Stage {
    /// The same stage with more characters that roam it, unless it has no room for them.
    pub fn with_bots(mut self, more: u32) -> Result<Self, StageError> {
        if more > 0 {
            let bots = self.scene.bots.saturating_add(more);
            self.room_for_bots(bots as usize).map_err(|cause| StageError::new(self.name(), cause))?;
            self.added_bots += bots - self.scene.bots;
            Arc::make_mut(&mut self.scene).bots = bots;
        }
        Ok(self)
    }
}
