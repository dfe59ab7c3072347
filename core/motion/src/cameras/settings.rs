//! Everything about a camera that a scene can set, and the check that it makes sense.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Clearance, FlightCollision, Lag, Lens, Recovery, Rig, Shake};
use crate::{
    bodies::limits::{MOST, SettingError, count, number, sizes, vector, within},
    collision::Layers,
};

/// Everything about a camera that a scene can set. The default follows on a 4 m boom and is always clear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CameraSettings {
    /// Where it would be if nothing were in its way.
    pub rig: Rig,
    /// How it trails behind that.
    pub lag: Lag,
    /// How it keeps out of walls.
    pub clearance: Clearance,
    /// What pulls it in; solids and rigid bodies by default.
    pub layers: Layers,
    /// What it looks past but never enters; nothing by default.
    pub see_through: Layers,
    /// How it moves out again.
    pub recovery: Recovery,
    /// Its projection.
    pub lens: Lens,
    /// Seconds in which two thirds of a crouch or a zoom is shown; 0.08 by default.
    pub smoothing: f32,
    /// How it shakes when told to.
    pub shake: Shake,
    /// Metres from the eye at which the target is invisible, and at which it is opaque; 0.6 and 1.3 by default.
    pub fade: (f32, f32),
}

impl Default for CameraSettings {
    fn default() -> Self {
        Self {
            rig: Rig::default(),
            lag: Lag::default(),
            clearance: Clearance::default(),
            layers: Layers::SOLID | Layers::BODY,
            see_through: Layers::NONE,
            recovery: Recovery::default(),
            lens: Lens::default(),
            smoothing: 0.08,
            shake: Shake::default(),
            fade: (0.6, 1.3),
        }
    }
}

impl From<Rig> for CameraSettings {
    fn from(rig: Rig) -> Self {
        Self { rig, ..Self::default() }
    }
}

const MOST_RAIL_POINTS: usize = 4096;

fn ordered(field: &'static str, (low, high): (f32, f32), allowed: RangeInclusive<f32>) -> Result<(), SettingError> {
    within(field, low, allowed.clone())?;
    within(field, high, low..=*allowed.end())
}

impl Lens {
    /// Refuses a lens that cannot project.
    pub fn validate(&self) -> Result<(), SettingError> {
        within("lens.fov", self.fov, 0.1..=179.0)?;
        within("lens.aspect", self.aspect, 1e-4..=1e4)?;
        within("lens.near", self.near, 1e-4..=1e3)?;
        within("lens.far", self.far, self.near * 2.0..=1e9)
    }
}

impl CameraSettings {
    /// Refuses NaN, negative sizes and ranges that run backwards, naming the field.
    pub fn validate(&self) -> Result<(), SettingError> {
        self.lens.validate()?;
        validate_rig(&self.rig)?;
        match self.lag {
            Lag::None => {}
            Lag::SpeedLimited(lag) => sizes([("lag.speed", lag.speed), ("lag.max_distance", lag.max_distance)])?,
            Lag::Inertia(lag) => sizes([
                ("lag.seconds", lag.seconds),
                ("lag.max_distance", lag.max_distance.unwrap_or_default()),
                ("lag.dead_zone", lag.dead_zone),
                ("lag.look_ahead", lag.look_ahead),
            ])?,
        }
        ordered("fade", self.fade, 0.0..=MOST)?;
        sizes([
            ("recovery.hold", self.recovery.hold),
            ("recovery.seconds", self.recovery.seconds),
            ("smoothing", self.smoothing),
            ("shake.metres", self.shake.metres),
            ("shake.degrees", self.shake.degrees),
            ("shake.hertz", self.shake.hertz),
            ("shake.seconds", self.shake.seconds),
        ])
    }
}

fn validate_rig(rig: &Rig) -> Result<(), SettingError> {
    if let Some(boom) = rig.boom() {
        let recentre = boom.recentre.unwrap_or_default();
        sizes([
            ("rig.distance", boom.distance),
            ("rig.recentre.wait", recentre.wait),
            ("rig.recentre.seconds", recentre.seconds),
        ])?;
        number("rig.shoulder", boom.shoulder)?;
        number("rig.height", boom.height)?;
        ordered("rig.pitch", boom.pitch, -90.0..=90.0)?;
        ordered("rig.zoom", boom.zoom, 0.0..=MOST)?;
    }
    match rig {
        Rig::FirstPerson | Rig::Follow(_) | Rig::Orbit(_) => Ok(()),
        Rig::Overhead(overhead) => {
            number("rig.yaw", overhead.yaw)?;
            within("rig.pitch", overhead.pitch, -90.0..=90.0)
        }
        Rig::Fixed(fixed) => vector("rig.at", fixed.at),
        Rig::Rail(rail) => {
            sizes([("rig.speed", rail.speed)])?;
            count("rig.points", rail.points.len(), MOST_RAIL_POINTS)?;
            rail.points.iter().try_for_each(|&at| vector("rig.points", at))
        }
        Rig::Free(flight) => {
            sizes([("rig.speed", flight.speed), ("rig.seconds", flight.seconds)])?;
            vector("rig.from", flight.from.unwrap_or_default())?;
            match &flight.collision {
                FlightCollision::None => Ok(()),
                FlightCollision::Probes(probes) => probes.validate(),
                FlightCollision::Sweep(half) => sizes([("rig.collision", *half)]),
            }
        }
    }
}
