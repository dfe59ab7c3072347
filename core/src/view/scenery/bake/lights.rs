//! What shines on a level. An amount of 1 draws a texture as it is.

use glam::Vec3;

use crate::{level::Daylight, math::Bounds};

#[derive(Default)]
pub struct Lights {
    pub lamps: Vec<Lamp>,
    /// The way to each, and its light.
    pub suns: Vec<(Vec3, Vec3)>,
    /// From open directions above the horizon, and below it.
    pub sky: Vec3,
    pub ground: Vec3,
    /// What a solid at the end of the sky's reach sends back along a ray. Nearer ones send less.
    pub bounce: Vec3,
    /// Metres within which a solid hides a sun, and within which one hides the sky.
    pub sun_reach: f32,
    pub sky_reach: f32,
    pub ambient: Vec3,
    /// No channel is darker than this.
    pub least: f32,
    /// The part of a lamp's light that does not depend on how a face is turned to it.
    pub wrap: f32,
    /// Whether amounts are the squares of colours, which is near to how light adds. Maps are made for compilers that
    /// add the colours themselves.
    pub squared: bool,
}

pub struct Lamp {
    pub at: Vec3,
    pub colour: Vec3,
    pub falloff: Falloff,
    /// Its axis, and the cosine of the angle from it at which its light ends.
    pub cone: Option<(Vec3, f32)>,
}

/// Lengths are metres.
#[derive(Clone, Copy)]
pub enum Falloff {
    /// To nothing at this distance.
    Linear(f32),
    /// The square of that.
    Eased(f32),
    /// Full at this distance.
    Inverse(f32),
    /// Full at the first distance, and no brighter within the second.
    Square(f32, f32),
    /// A piece of a face, with its normal and its area.
    Area(Vec3, f32),
}

impl Lamp {
    /// Its light on a face that is turned to it, if nothing is between.
    #[inline]
    pub fn at(&self, point: Vec3) -> Vec3 {
        let distance = point.distance(self.at).max(1e-3);
        let way = (point - self.at) / distance;
        let edge =
            self.cone.map_or(1.0, |(axis, least)| ((way.dot(axis) - least) / (0.3 * (1.0 - least))).clamp(0.0, 1.0));
        let facing = if let Falloff::Area(normal, _) = self.falloff { way.dot(normal).max(0.0) } else { 1.0 };
        self.colour * (self.share(distance) * edge * facing)
    }

    /// The most that it can give anywhere in a box.
    pub fn most_in(&self, bounds: Bounds) -> f32 {
        self.colour.max_element() * self.share(self.at.clamp(bounds.min, bounds.max).distance(self.at).max(1e-3))
    }

    #[inline]
    fn share(&self, distance: f32) -> f32 {
        match self.falloff {
            Falloff::Linear(reach) => (1.0 - distance / reach).max(0.0),
            Falloff::Eased(reach) => (1.0 - distance / reach).max(0.0).powi(2),
            Falloff::Inverse(full) => full / distance,
            Falloff::Square(full, near) => full * full / (distance * distance).max(near * near),
            Falloff::Area(_, area) => area / (std::f32::consts::PI * distance * distance + area),
        }
    }
}

impl Lights {
    /// A scene's sun, sky and lamps. The sun is the only one, and is there even if it is black.
    pub fn of_day(day: &Daylight) -> Self {
        let (to_sun, sunlight, sky) = (day.sun.forward(), day.sunlight * day.sunlight, day.shade * day.shade);
        let bounce = sky * 0.5 + sunlight * (0.26 * to_sun.y.max(0.0));
        let lamps = day.lamps.iter().map(|lamp| Lamp {
            at: lamp.at,
            colour: lamp.colour * lamp.colour * 1.5,
            falloff: Falloff::Eased(lamp.reach),
            cone: None,
        });
        let (lamps, suns) = (lamps.collect(), vec![(to_sun, sunlight)]);
        let (sun_reach, sky_reach) = (300.0, 5.0);
        Self { lamps, suns, sky, ground: bounce, bounce, sun_reach, sky_reach, squared: true, ..Self::default() }
    }

    /// Whether rays to the sky can find any light.
    pub fn has_sky(&self) -> bool {
        self.sky + self.bounce != Vec3::ZERO
    }

    /// The amount that is shown as this grey.
    pub fn amount(&self, grey: f32) -> f32 {
        if self.squared { grey * grey } else { grey }
    }

    /// The colour of an amount of light. What would pass white keeps its hue.
    pub fn shown(&self, light: Vec3) -> Vec3 {
        let light = light / light.max_element().max(1.0);
        if self.squared { light.map(f32::sqrt) } else { light }
    }

    /// How much of the light from a unit direction falls on a face.
    pub fn facing(&self, normal: Vec3, towards: Vec3) -> f32 {
        let cosine = normal.dot(towards);
        if cosine > 0.0 { self.wrap + (1.0 - self.wrap) * cosine } else { 0.0 }
    }

    /// The suns that a face is turned to.
    pub fn suns_on(&self, normal: Vec3) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.suns.iter().copied().filter(move |&(way, colour)| normal.dot(way) > 0.0 && colour != Vec3::ZERO)
    }
}
