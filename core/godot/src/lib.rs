//! Gardariki's character and cameras as Godot 4 nodes. They convert values, and hold no rule of movement.

mod camera;
mod character;
mod clock;
mod convert;
mod feet;
mod first_import;
mod mind;
mod mirror;
mod settings;
mod shapes;
mod world;

use godot::prelude::*;

struct Gardariki;

// SAFETY: there is one such library, and its classes keep no state beyond the engine's life.
#[gdextension]
unsafe impl ExtensionLibrary for Gardariki {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Editor {
            first_import::wait_for_help();
        }
    }
}
