//! A sky painted on the six sides of a box: a gradient, the sun and clouds.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    bytes,
    noise::{bumps, ramp},
    on_all_cores,
};
use crate::{
    formats::{Image, shader::SKY_SIDES},
    level::Daylight,
    view::scenery::Scenery,
};

const SIDE: usize = 256;

impl Scenery {
    pub(in crate::view::scenery) fn add_sky(&mut self, light: &Daylight) {
        let to_sun = light.sun.forward();
        let place = |pixel: usize| 2.0 * pixel as f32 / (SIDE - 1) as f32 - 1.0;
        self.images.extend(on_all_cores(&SKY_SIDES, |&(ending, [middle, right, up])| {
            let direction = |x, y| (middle + right * place(x) - up * place(y)).normalize();
            (
                format!("sky/open_{ending}"),
                Image::from_fn(SIDE, SIDE, |x, y| bytes(colour(light, to_sun, direction(x, y)))),
            )
        }));
        self.scripts.push_str("sky/open { skyParms sky/open - - }\n");
        self.open_sky = Some(self.materials.len());
        self.materials.push("sky/open".to_owned());
    }
}

fn colour(light: &Daylight, to_sun: Vec3, direction: Vec3) -> Vec3 {
    if direction.y <= 0.0 {
        return light.horizon * (1.0 - 0.3 * ramp(0.0, -0.6, direction.y));
    }
    let low = 1.0 - direction.y;
    let from_sun = direction.distance_squared(to_sun);
    let glare = 0.35 / (1.0 + 14.0 * from_sun) + 2.0 * ramp(0.003, 0.0008, from_sun);
    let clear = light.sky.lerp(light.horizon, low * low * low) + light.sunlight * glare;

    // A sheet of cloud, bent down a little so that it reaches the horizon.
    let at = direction.xz() / (direction.y + 0.22) * 0.11;
    let billows = |at: Vec2| 0.55 * bumps(at, [16; 2]) + 0.27 * bumps(at + 0.3, [32; 2]);
    let broad = billows(at);
    let thickness = broad + 0.13 * bumps(at + 0.7, [64; 2]) + 0.07 * bumps(at, [128; 2]) + 1.7 * light.clouds - 0.85;
    if thickness <= 0.0 || light.clouds == 0.0 {
        return clear;
    }
    let sunward = (0.75 + 2.2 * (broad - billows(at * 0.97 + to_sun.xz() * 0.004)) - 0.5 * thickness).clamp(0.2, 1.0);
    let cloud = light.shade.lerp(light.horizon, 0.5) + light.sunlight * (0.34 * sunward);
    clear.lerp(cloud.min(Vec3::ONE), ramp(0.0, 0.22, thickness) * ramp(0.0, 0.16, direction.y))
}
