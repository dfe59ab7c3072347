//! The sun, sky and lamps of a hand-written level.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::form;
use crate::math::Gaze;

const MOST_LAMPS: usize = 64;

/// How a hand-written level is lit. Colours are red, green and blue, from 0 to 1. The default is a fair afternoon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Daylight {
    /// Which way to look to see the sun.
    pub sun: Gaze,
    /// The light on a face turned to the sun, besides `shade`. Black puts the sun out.
    pub sunlight: Vec3,
    /// The light on a face in shadow under open sky.
    pub shade: Vec3,
    /// The sky overhead.
    pub sky: Vec3,
    /// The sky at the horizon.
    pub horizon: Vec3,
    /// From 0 (clear) to 1 (overcast). Clouds cast no shadow.
    pub clouds: f32,
    /// Up to 64 lamps.
    pub lamps: Vec<Lamp>,
}

impl Default for Daylight {
    fn default() -> Self {
        Self {
            sun: Gaze { yaw: 135.0, pitch: 42.0 },
            sunlight: Vec3::new(1.0, 0.9, 0.72),
            shade: Vec3::new(0.62, 0.67, 0.78),
            sky: Vec3::new(0.24, 0.5, 0.88),
            horizon: Vec3::new(0.8, 0.89, 0.96),
            clouds: 0.4,
            lamps: Vec::new(),
        }
    }
}

/// A point of light that casts shadows. It is not drawn, and gives no light from inside a solid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Lamp {
    /// Metres.
    pub at: Vec3,
    /// Its light close by. Default: a flame's.
    pub colour: Vec3,
    /// Metres at which it has faded to nothing. Default 8.
    pub reach: f32,
}

impl Default for Lamp {
    fn default() -> Self {
        Self { at: Vec3::ZERO, colour: Vec3::new(1.0, 0.8, 0.5), reach: 8.0 }
    }
}

impl Daylight {
    /// What is wrong with it, if anything.
    pub(crate) fn check(&self) -> Result<(), String> {
        if !(self.sun.yaw.abs() <= 360.0 && self.sun.pitch.abs() <= 90.0) {
            return Err("`sun` needs a yaw from -360 to 360 and a pitch from -90 to 90".to_owned());
        }
        let colours =
            [("sunlight", self.sunlight), ("shade", self.shade), ("sky", self.sky), ("horizon", self.horizon)];
        colours.into_iter().try_for_each(|(field, colour)| check_colour(field, colour))?;
        if !(0.0..=1.0).contains(&self.clouds) {
            return Err(format!("`clouds` is {}, but must be from 0 to 1", self.clouds));
        }
        if self.lamps.len() > MOST_LAMPS {
            return Err(format!("`lamps` has more than {MOST_LAMPS} entries"));
        }
        self.lamps.iter().try_for_each(|lamp| {
            form::near(&[lamp.at])?;
            form::positive("`reach` of a lamp", lamp.reach)?;
            check_colour("colour", lamp.colour)
        })
    }
}

pub(crate) fn check_colour(field: &str, colour: Vec3) -> Result<(), String> {
    if colour.cmpge(Vec3::ZERO).all() && colour.cmple(Vec3::ONE).all() {
        return Ok(());
    }
    Err(format!("`{field}` is {colour}, but red, green and blue must each be from 0 to 1"))
}
