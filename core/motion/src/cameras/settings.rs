//! Everything about a camera that a scene can set, and the check that it makes sense.

use std::ops::RangeInclusive;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Clearance, Comfort, FlightCollision, Framing, Lag, Lens, LockOn, Recovery, Region, Response, Rig, Shake, Zone,
};
use crate::{
    bodies::limits::{MOST, SettingError, count, number, refusal, sizes, vector, within},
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
    /// How it avoids jumping. With `None` it is a plain spring arm, which is pulled in at once.
    pub comfort: Option<Comfort>,
    /// Where it keeps its target in the picture.
    pub framing: Framing,
    /// How its field of view and its boom follow the target's speed along the ground.
    pub by_speed: Response,
    /// How they follow its pitch.
    pub by_pitch: Response,
    /// A box that its eye stays in, unless it must leave to see the target.
    pub confine: Option<Region>,
    /// Metres. It looks past posts and rails that are no thicker; 0 by default. It may pass some of twice that.
    pub thin: f32,
    /// How it locks on.
    pub lock: LockOn,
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
            comfort: Some(Comfort::default()),
            framing: Framing::default(),
            by_speed: Response::default(),
            by_pitch: Response::default(),
            confine: None,
            thin: 0.0,
            lock: LockOn::default(),
        }
    }
}

impl CameraSettings {
    pub(super) fn shift(&mut self, by: Vec3) {
        self.confine.iter_mut().for_each(|region| region.at += by);
        match &mut self.rig {
            Rig::Fixed(fixed) => fixed.at += by,
            Rig::Free(flight) => flight.from = flight.from.map(|from| from + by),
            Rig::Rail(rail) => rail.points = rail.points.iter().map(|&point| point + by).collect(),
            _ => {}
        }
    }
}

impl From<Rig> for CameraSettings {
    fn from(rig: Rig) -> Self {
        Self { rig, ..Self::default() }
    }
}

const MOST_RAIL_POINTS: usize = 4096;
const MOST_KEYS: usize = 64;
const MOST_ZONES: usize = 1024;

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
        if let Some(comfort) = self.comfort {
            within("comfort.speed", comfort.speed, 0.1..=MOST)?;
            within("comfort.foresight", comfort.foresight, 0.0..=10.0)?;
            within("comfort.swing", comfort.swing, 0.0..=90.0)?;
            within("comfort.rise", comfort.rise, 0.0..=90.0)?;
        }
        validate_framing(&self.framing)?;
        validate_response("by_speed", &self.by_speed)?;
        validate_response("by_pitch", &self.by_pitch)?;
        self.confine.iter().try_for_each(|region| validate_region("confine", region))?;
        within("lock.turn_speed", self.lock.turn_speed, 1.0..=MOST)?;
        ordered("fade", self.fade, 0.0..=MOST)?;
        sizes([
            ("recovery.hold", self.recovery.hold),
            ("recovery.seconds", self.recovery.seconds),
            ("smoothing", self.smoothing),
            ("thin", self.thin),
            ("lock.reach", self.lock.reach),
            ("shake.metres", self.shake.metres),
            ("shake.degrees", self.shake.degrees),
            ("shake.hertz", self.shake.hertz),
            ("shake.seconds", self.shake.seconds),
        ])
    }
}

impl Zone {
    /// Refuses over 1,024 zones, and one that makes no sense, by its number from 1.
    pub fn validate_all(zones: &[Self]) -> Result<(), SettingError> {
        within("the number of zones", zones.len() as f32, 0.0..=MOST_ZONES as f32)?;
        zones.iter().zip(1..).try_for_each(|(zone, number)| {
            let checked = validate_region("region", &zone.region).and(sizes([("blend", zone.blend)]));
            checked.and(zone.settings.validate()).map_err(|error| refusal(format_args!("zone {number}: {error}")))
        })
    }
}

fn validate_region(field: &'static str, region: &Region) -> Result<(), SettingError> {
    vector(field, region.at).and(number(field, region.yaw)).and(sizes(region.size.to_array().map(|size| (field, size))))
}

fn validate_framing(framing: &Framing) -> Result<(), SettingError> {
    for axis in 0..2 {
        within("framing.screen", framing.screen[axis], -1.0..=1.0)?;
        within("framing.dead_zone", framing.dead_zone[axis], 0.0..=2.0)?;
        within("framing.soft_zone", framing.soft_zone[axis], framing.dead_zone[axis]..=2.0)?;
    }
    sizes(framing.damping.to_array().map(|seconds| ("framing.damping", seconds)))?;
    sizes([("framing.look_ahead", framing.look_ahead)])
}

fn validate_response(field: &'static str, Response(keys): &Response) -> Result<(), SettingError> {
    if keys.len() > MOST_KEYS || !keys.is_sorted_by(|one, next| one.at < next.at) {
        return Err(refusal(format_args!("`{field}` must have at most {MOST_KEYS} keys, in rising order of `at`")));
    }
    keys.iter().try_for_each(|key| {
        number(field, key.at).and(within(field, key.fov, -179.0..=179.0)).and(within(field, key.distance, 0.0..=100.0))
    })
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
