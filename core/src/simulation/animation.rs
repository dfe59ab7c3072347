//! The system that animates figures.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Simulation;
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
    let dt = simulation.state.tick_seconds;
    for (figure, character, intent) in simulation.world.query_mut::<(&mut Figure, &Character, &Intent)>() {
        animate(&mut figure.animation, character, intent, dt);
    }
}
