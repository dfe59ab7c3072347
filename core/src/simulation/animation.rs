//! The system that animates figures.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Simulation, workers::Batch};
use crate::{
    animation::{Animation, animate},
    bodies::{Character, Intent},
};

/// How a character looks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figure {
    /// The name of its own model, if it has one.
    pub model: Option<Arc<str>>,
    /// What it is doing.
    pub animation: Animation,
}

pub(super) fn advance(simulation: &mut Simulation) {
    let Simulation { world, workers, state, .. } = simulation;
    workers.for_each::<(&mut Figure, &Character, &Intent)>(world, Batch::Large, |(figure, character, intent)| {
        animate(&mut figure.animation, character, intent, state.tick_seconds);
    });
}
