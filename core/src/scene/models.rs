//! The models that a scene names.

use std::{collections::BTreeSet, sync::Arc};

use super::{Scene, Stage, StageError, check::Fault};
use crate::formats::{
    GameFiles,
    md3::{ModelAllowance, ModelFiles},
};

impl Scene {
    /// Reads each model once, so that a bad one is an error now and not a surprise when it is first drawn.
    pub(super) fn check_models(&self, files: &GameFiles) -> Result<(), Fault> {
        let others = self.characters.iter().zip(0..).map(|(it, index)| (("characters", Some(index)), &it.model));
        let (mut read, mut allowance) = (BTreeSet::new(), ModelAllowance::new());
        for (place, name) in
            [(("model", None), &self.model), (("player", None), &self.player.model)].into_iter().chain(others)
        {
            let Some(name) = name.as_deref().filter(|&name| read.insert(name)) else { continue };
            let model = ModelFiles::load(files, name, &mut allowance);
            model.map_err(|error| Fault { path: vec![place], cause: error.to_string() })?;
        }
        Ok(())
    }
}

impl Stage {
    /// The same stage, with this model for the player and for everyone who has none of their own.
    pub fn with_model(mut self, name: &str) -> Result<Self, StageError> {
        ModelFiles::load(self.files(), name, &mut ModelAllowance::new()).map_err(StageError::quoting)?;
        let scene = Arc::make_mut(&mut self.scene);
        (scene.model, scene.player.model) = (Some(name.to_owned()), None);
        Ok(self)
    }
}
