//! Paths and minds, which only the large module has.

use std::sync::Arc;

use gardariki_core::{
    agents::Mind,
    bodies::CharacterSettings,
    collision::Id,
    simulation::{Command, Routes},
};
use serde_json::{Value, json};

use crate::{
    boundary::{Mail, Outcome, export, json, reply},
    worlds::{read, tell, with},
};

/// Replies with the JSON of an answer for a body `like` a character's, or with -1 the level's usual one.
fn ask(world: u32, like: u32, question: impl FnOnce(Routes, Mail) -> Value) -> Outcome {
    with(world, |simulation| {
        let body = match like {
            u32::MAX => Arc::new(simulation.stage().usual_character().clone()),
            id => read::<&Arc<CharacterSettings>>(simulation, "character", id)?.clone(),
        };
        reply(question(simulation.routes(&body), Mail::default()).to_string());
        Ok(())
    })
}

export! {
    fn routes_path(world: u32, like: u32) {
        ask(world, like, |mut routes, mut mail| {
            let path = routes.path(mail.vector(), mail.vector());
            json!(path.map(|path| json!({ "corners": path.corners, "length": path.length })))
        })
    }

    fn routes_nearest(world: u32, like: u32) {
        ask(world, like, |mut routes, mut mail| json!({ "at": routes.nearest(mail.vector(), mail.number()) }))
    }

    fn routes_random(world: u32, like: u32, seed: u32) {
        ask(world, like, |mut routes, mut mail| {
            json!({ "at": routes.random_near(mail.vector(), mail.number(), seed.into()) })
        })
    }

    fn routes_mark(world: u32) {
        tell(world, Command::AddMark(json()?))
    }

    fn mind_set(world: u32, id: u32) {
        tell(world, Command::Mind { id: Id(id), mind: json()? })
    }

    fn mind_read(world: u32, id: u32) {
        with(world, |simulation| {
            let state = read::<Option<&Mind>>(simulation, "character", id)?.map(|mind| {
                let (path, noticed) = (Vec::from_iter(mind.path()), mind.noticed());
                json!({ "activity": mind.activity(), "destination": mind.destination(), "path": path, "noticed": noticed })
            });
            reply(json!(state).to_string());
            Ok(())
        })
    }
}
