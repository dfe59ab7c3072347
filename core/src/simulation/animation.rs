//! The system that animates figures, and the clips that a host plays on them.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Refusal, Simulation, refusal::bad, workers::Batch};
use crate::{
    animation::{Animation, MOST_PLAYING, Play, Playing, animate},
    bodies::{Character, CharacterSettings, Intent},
    collision::Id,
    math::turn,
};

/// How a character looks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figure {
    /// The name of its own model, if it has one.
    pub model: Option<Arc<str>>,
    /// What it is doing.
    pub animation: Animation,
    /// What its host plays over that, the oldest first.
    #[serde(default)]
    pub clips: Vec<Playing>,
}

impl Figure {
    pub(super) fn validate(&self) -> Result<(), String> {
        if self.clips.len() > MOST_PLAYING || !self.clips.iter().all(|it| (0.0..1.0e18).contains(&it.elapsed)) {
            return Err("the clips that it plays are out of range".to_owned());
        }
        self.clips.iter().try_for_each(|playing| playing.play.validate()).map_err(|error| error.to_string())
    }
}

type Animated<'a> = (&'a mut Figure, &'a Character, &'a Intent);

fn advance_one((figure, character, intent): Animated, dt: f32) {
    animate(&mut figure.animation, character, intent, dt);
    figure.clips.retain_mut(|playing| playing.advance(dt));
}

pub(super) fn advance(simulation: &mut Simulation) {
    let Simulation { world, workers, state, .. } = simulation;
    workers.for_each::<Animated>(world, Batch::Large, |animated| advance_one(animated, state.tick_seconds));
}

pub(super) fn advance_alone(simulation: &mut Simulation, id: Id) {
    let dt = simulation.state.tick_seconds;
    simulation.components::<Animated>(id).into_iter().for_each(|animated| advance_one(animated, dt));
}

impl Simulation {
    /// The metres, in the world's axes, that the clips on a character's whole body would take it in the next tick. Feed
    /// it to [`Drive::by`](crate::bodies::Drive::by). `None` unless it plays such a clip of one of the stage's models.
    pub fn root_motion(&self, id: Id) -> Option<Vec3> {
        let mut query = self.world.query_one::<(&Figure, &Character, &Arc<CharacterSettings>)>(self.entity(id)?);
        let (figure, character, settings) = query.get().ok()?;
        let playing = figure.clips.iter().rfind(|playing| playing.play.from.is_none() && !playing.is_stopped())?;
        let (Play { clip, looped, speed, .. }, time) = (&playing.play, playing.time());
        let model = self.stage.rigged_model(figure.model.as_deref())?;
        let way = model.root_motion(clip, *looped, time, time + f64::from(speed * self.state.tick_seconds)).ok()?;
        let way = character.orientation() * turn(Vec3::Y, character.facing_yaw()) * way * settings.height;
        way.is_finite().then_some(way)
    }

    pub(super) fn play_clip(&mut self, id: Id, play: &Play) -> Result<(), Refusal> {
        play.validate().map_err(bad)?;
        let (name, mut play) = (self.require::<&Figure>(id)?.model.clone(), play.clone());
        if let Some(model) = self.stage.rigged_model(name.as_deref()) {
            let seconds = model.clip_seconds(model.clip_named(&play.clip).map_err(bad)?) / play.speed;
            play.from.iter().try_for_each(|bone| model.bone_named(bone).map(drop)).map_err(bad)?;
            // A clip of one pose has no end.
            play.seconds = play.seconds.or((!play.looped && seconds > 0.0).then_some(seconds.min(1.0e5)));
        }
        let clips = &mut self.require::<&mut Figure>(id)?.clips;
        clips.iter_mut().filter(|old| old.play.from == play.from).for_each(Playing::stop);
        if clips.len() >= MOST_PLAYING {
            let fading = clips.iter().position(Playing::is_stopped);
            clips.remove(fading.ok_or_else(|| bad(format_args!("a figure plays at most {MOST_PLAYING} clips")))?);
        }
        clips.push(Playing::new(play));
        Ok(())
    }

    pub(super) fn stop_clips(&mut self, id: Id, clip: Option<&str>) -> Result<(), Refusal> {
        let clips = self.require::<&mut Figure>(id)?.clips.iter_mut();
        clips.filter(|playing| clip.is_none_or(|name| name == playing.play.clip)).for_each(Playing::stop);
        Ok(())
    }
}
