//! Clips that a host plays over a figure's locomotion.

use serde::{Deserialize, Serialize};

use crate::bodies::{SettingError, limits};

/// The most clips on one figure, counting those that are fading out.
pub(crate) const MOST_PLAYING: usize = 8;
const LONGEST_NAME: usize = 256;

/// A clip to play.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Play {
    /// Its name in the model.
    pub clip: String,
    /// The bone from which it moves the figure, such as `spine`. Left out, the whole body.
    pub from: Option<String>,
    /// What its own rate is multiplied by; 1 by default.
    pub speed: f32,
    /// Whether it repeats. Otherwise it holds its last pose for as long as it lasts.
    pub looped: bool,
    /// How long it lasts. Left out, it lasts until it is stopped, or, if it does not repeat and the stage has its
    /// model, until its end.
    pub seconds: Option<f32>,
    /// Seconds over which it fades in, and out; 0.15 by default.
    pub fade: f32,
}

impl Default for Play {
    fn default() -> Self {
        Self { clip: String::new(), from: None, speed: 1.0, looped: false, seconds: None, fade: 0.15 }
    }
}

impl Play {
    /// Once, on the whole body.
    pub fn new(clip: impl Into<String>) -> Self {
        Self { clip: clip.into(), ..Self::default() }
    }

    /// The same, only on a bone and all that hangs from it.
    pub fn from_bone(self, bone: impl Into<String>) -> Self {
        Self { from: Some(bone.into()), ..self }
    }

    /// The same, over and over.
    pub fn looped(self) -> Self {
        Self { looped: true, ..self }
    }

    /// Refuses what is out of range.
    pub fn validate(&self) -> Result<(), SettingError> {
        if self.clip.is_empty() || self.clip.len().max(self.from.as_ref().map_or(0, String::len)) > LONGEST_NAME {
            return Err(limits::refusal(format_args!("a clip or a bone needs a name of 1 to {LONGEST_NAME} bytes")));
        }
        limits::within("speed", self.speed, 0.01..=100.0)?;
        limits::sizes([("seconds", self.seconds.unwrap_or(0.0)), ("fade", self.fade)])
    }
}

/// A clip that is being played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Playing {
    /// What was asked for. Its `seconds` say when it ends, once that is known.
    pub play: Play,
    /// Seconds since it began.
    pub elapsed: f64,
    /// The `elapsed` at which it has faded out, once it has been stopped.
    stopped: Option<f64>,
}

impl Playing {
    pub(crate) fn new(play: Play) -> Self {
        Self { play, elapsed: 0.0, stopped: None }
    }

    /// How much it shows, from 0 to 1.
    pub fn weight(&self) -> f32 {
        self.weight_at(self.elapsed)
    }

    /// Seconds into the clip. It goes on growing past the clip's end.
    pub fn time(&self) -> f64 {
        self.elapsed * f64::from(self.play.speed)
    }

    /// Whether it has been stopped or replaced, and is fading out.
    pub fn is_stopped(&self) -> bool {
        self.stopped.is_some()
    }

    pub(crate) fn weight_at(&self, elapsed: f64) -> f32 {
        // A short clip still shows in full for a while.
        let fade = self.play.fade.min(self.play.seconds.map_or(f32::MAX, |seconds| seconds / 3.0)).max(1e-6);
        (elapsed.min(self.end() - elapsed) as f32 / fade).clamp(0.0, 1.0)
    }

    fn end(&self) -> f64 {
        self.play.seconds.map_or(f64::MAX, f64::from).min(self.stopped.unwrap_or(f64::MAX))
    }

    pub(crate) fn stop(&mut self) {
        self.stopped = self.stopped.or(Some(self.elapsed + f64::from(self.play.fade * self.weight())));
    }

    /// Whether it goes on after a tick.
    pub(crate) fn advance(&mut self, dt: f32) -> bool {
        self.elapsed += f64::from(dt);
        self.elapsed < self.end()
    }
}
