//! The models that a scene names.

use std::{collections::BTreeSet, sync::Arc};

use super::{Scene, Stage, StageError, check::Fault};
use crate::formats::{GameFiles, md3::ModelFiles};

const MOST_MODELS: usize = 256;

impl Scene {
    /// Reads each model once, so that a bad one is an error now and not a surprise when it is first drawn.
    pub(super) fn check_models(&self, files: &GameFiles) -> Result<(), Fault> {
        let others = self.characters.iter().zip(0..).map(|(it, index)| (("characters", Some(index)), &it.model));
        let mut read = BTreeSet::new();
        for (place, name) in
            [(("model", None), &self.model), (("player", None), &self.player.model)].into_iter().chain(others)
        {
            let Some(name) = name.as_deref().filter(|&name| read.insert(name)) else { continue };
            let fault = |cause| Fault { path: vec![place], cause };
            if read.len() > MOST_MODELS {
                return Err(fault(format!("more than {MOST_MODELS} different models")));
            }
            ModelFiles::load(files, name).map_err(|error| fault(error.to_string()))?;
        }
        Ok(())
    }
}

impl Stage {
    /// The same stage, with this model for the player and for everyone who has none of their own.
    pub fn with_model(mut self, name: &str) -> Result<Self, StageError> {
        ModelFiles::load(self.files(), name).map_err(StageError::quoting)?;
        let scene = Arc::make_mut(&mut self.scene);
        (scene.model, scene.player.model) = (Some(name.to_owned()), None);
        Ok(self)
    }
}
