//! A stage's routes, surveyed when they are first asked for.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, PoisonError},
};

use super::{
    Fixture, Scene, SceneCharacter, Stage, StageError,
    check::{Fault, each, reference},
};
use crate::{
    agents::{Device, Routes, SurveyWorld},
    bodies::CharacterSettings,
    collision::Layers,
    internal::with,
    level::spawn_points,
};

/// The most kinds of body that minds steer. Each needs routes of its own.
const MOST_BODIES: usize = 16;

/// Counts the kinds of body that minds steer.
#[derive(Default)]
pub(crate) struct BodyKinds(Vec<CharacterSettings>);

impl BodyKinds {
    /// Refuses a new kind if there are too many.
    pub fn admit(&mut self, settings: &CharacterSettings) -> Result<(), String> {
        let body = route_body(settings);
        match self.0.contains(&body) {
            true => {}
            false if self.0.len() < MOST_BODIES => self.0.push(body),
            false => {
                return Err(format!(
                    "minds can steer at most {MOST_BODIES} kinds of body; vary a `mind`'s pace, not the speed"
                ));
            }
        }
        Ok(())
    }
}

/// The routes that have been surveyed, shared by all copies of a stage.
pub(super) type Surveyed = Arc<Mutex<Vec<Arc<Routes>>>>;

/// The settings, less those that make no difference to routes.
fn route_body(settings: &CharacterSettings) -> CharacterSettings {
    let collides_with = settings.collides_with.without(Layers::CHARACTER | Layers::BODY);
    with!(settings.clone(), layers = Layers::NONE, collides_with = collides_with)
}

fn device(fixture: &Fixture) -> Device<'_> {
    Device {
        pose: fixture.pose,
        solid: fixture.solid.as_ref().map(|(collider, _)| collider),
        mover: fixture.mover.as_ref(),
        trigger: fixture.trigger.as_ref(),
        volume: fixture.volume.as_ref().map(|volume| &volume.collider),
    }
}

impl Scene {
    /// Checks that minds name only characters among `names`, and steer few enough kinds of body.
    pub(super) fn check_minds(&self, usual: &CharacterSettings, names: &HashSet<&str>) -> Result<(), Fault> {
        let mut bodies = BodyKinds::default();
        let mut check = |character: &SceneCharacter| {
            let Some(mind) = &character.mind else { return Ok(()) };
            mind.resolved(|name| reference("character", name, names))?;
            bodies.admit(&character.settings.settings(usual))
        };
        check(&self.player).map_err(|cause| Fault { path: vec![("player", None)], cause })?;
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

    /// Where a character with these settings can get to, from the spawn points and from where the scene puts anyone.
    ///
    /// The first call for each kind of body surveys the level, which takes from milliseconds to a few seconds. A
    /// simulation calls it when a mind first thinks; call it while loading to spare that tick.
    pub fn routes(&self, settings: &CharacterSettings) -> Arc<Routes> {
        let (body, scene) = (route_body(settings), self.scene());
        let mut surveyed = self.surveyed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(routes) = surveyed.iter().find(|routes| *routes.body() == body) {
            return routes.clone();
        }
        let survey_world = self.survey_world(&body);
        let placed = scene.characters.iter().chain([&scene.player]).filter_map(|character| character.at);
        let for_teams = spawn_points(self.level().entities()).filter(|(entity, _)| entity.class().starts_with("team_"));
        let spawns = self.spawns().iter().copied().chain(for_teams.map(|(_, spawn)| spawn));
        let routes = Arc::new(Routes::survey(&survey_world, spawns.map(|spawn| spawn.at).chain(placed)));
        if surveyed.len() >= MOST_BODIES {
            surveyed.retain(|routes| Arc::strong_count(routes) > 1);
        }
        surveyed.push(routes.clone());
        routes
    }

    /// Makes each leap of the routes again, and tells where the body's centre is in each tick.
    pub(crate) fn replay_leaps(&self, routes: &Routes, visit: impl FnMut(glam::Vec3)) {
        routes.replay_leaps(&self.survey_world(routes.body()), visit);
    }

    fn survey_world<'a>(&'a self, body: &'a CharacterSettings) -> SurveyWorld<'a> {
        SurveyWorld::new(self.level(), self.fixtures().iter().map(device).collect(), body)
    }
}
