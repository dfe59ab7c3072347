//! Everything about a camera that a scene can set, and the check that it makes sense.

use std::ops::RangeInclusive;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Clearance, FlightCollision, Lag, Lens, Recovery, Rig, Shake};
use crate::{bodies::Probes, collision::Layers};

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

/// A number that a camera cannot work with.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("camera: {field} is {value}, but must be from {} to {}", allowed.start(), allowed.end())]
pub struct CameraError {
    field: &'static str,
    value: f32,
    allowed: RangeInclusive<f32>,
}

/// The most of any unit: metres, seconds or degrees. Squares and products of such numbers stay finite.
pub(super) const MOST: f32 = 1e6;
const MOST_PROBES: f32 = 64.0;
const MOST_RAIL_POINTS: f32 = 4096.0;

pub(super) fn within(field: &'static str, value: f32, allowed: RangeInclusive<f32>) -> Result<(), CameraError> {
    if allowed.contains(&value) { Ok(()) } else { Err(CameraError { field, value, allowed }) }
}

pub(super) fn sizes<const N: usize>(fields: [(&'static str, f32); N]) -> Result<(), CameraError> {
    fields.into_iter().try_for_each(|(field, value)| within(field, value, 0.0..=MOST))
}

fn ordered(field: &'static str, (low, high): (f32, f32), allowed: RangeInclusive<f32>) -> Result<(), CameraError> {
    within(field, low, allowed.clone())?;
    within(field, high, low..=*allowed.end())
}

fn point(field: &'static str, point: Vec3) -> Result<(), CameraError> {
    point.to_array().into_iter().try_for_each(|value| within(field, value, -MOST..=MOST))
}

impl Lens {
    /// Refuses a lens that cannot project.
    pub fn validate(&self) -> Result<(), CameraError> {
        within("lens.fov", self.fov, 0.1..=179.0)?;
        within("lens.aspect", self.aspect, 1e-4..=1e4)?;
        within("lens.near", self.near, 1e-4..=1e3)?;
        within("lens.far", self.far, self.near * 2.0..=1e9)
    }
}

impl CameraSettings {
    /// Refuses NaN, negative sizes and ranges that run backwards, naming the field.
    pub fn validate(&self) -> Result<(), CameraError> {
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

fn validate_rig(rig: &Rig) -> Result<(), CameraError> {
    if let Some(boom) = rig.boom() {
        let recentre = boom.recentre.unwrap_or_default();
        sizes([
            ("rig.distance", boom.distance),
            ("rig.recentre.wait", recentre.wait),
            ("rig.recentre.seconds", recentre.seconds),
        ])?;
        within("rig.shoulder", boom.shoulder, -MOST..=MOST)?;
        within("rig.height", boom.height, -MOST..=MOST)?;
        ordered("rig.pitch", boom.pitch, -90.0..=90.0)?;
        ordered("rig.zoom", boom.zoom, 0.0..=MOST)?;
    }
    match rig {
        Rig::FirstPerson | Rig::Follow(_) | Rig::Orbit(_) => Ok(()),
        Rig::Overhead(overhead) => {
            within("rig.yaw", overhead.yaw, -MOST..=MOST)?;
            within("rig.pitch", overhead.pitch, -90.0..=90.0)
        }
        Rig::Fixed(fixed) => point("rig.at", fixed.at),
        Rig::Rail(rail) => {
            sizes([("rig.speed", rail.speed)])?;
            within("the number of rig.points", rail.points.len() as f32, 1.0..=MOST_RAIL_POINTS)?;
            rail.points.iter().try_for_each(|&at| point("rig.points", at))
        }
        Rig::Free(flight) => {
            sizes([("rig.speed", flight.speed), ("rig.seconds", flight.seconds)])?;
            point("rig.from", flight.from.unwrap_or_default())?;
            match &flight.collision {
                FlightCollision::Probes(Probes::Custom(probes)) => {
                    within("the number of rig.collision's probes", probes.len() as f32, 1.0..=MOST_PROBES)?;
                    probes.iter().try_for_each(|probe| point("a probe", probe.at).and(point("a probe", probe.from)))
                }
                FlightCollision::None | FlightCollision::Probes(_) => Ok(()),
                FlightCollision::Sweep(half) => sizes([("rig.collision", *half)]),
            }
        }
    }
}
