//! What lights a map: `light` entities, faces that shine, suns and the sky.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::{
    formats::{Bsp, GameFiles, Image, MapEntity, editor_map::Family, image::Allowance, shader::Script},
    math::{MAP_UNITS_PER_METRE, sin_cos},
    view::scenery::{
        Scenery, Surface,
        bake::{Falloff, Lamp, Lights},
    },
};

/// One step of a Quake III lightmap, and of the older games' light.
const QUAKE3_STEP: f32 = 4.0 / 255.0;
const QUAKE_STEP: f32 = 1.0 / 170.0;
/// Quake III's lamps give this many steps for each unit of `light`, one map unit away.
const QUAKE3_LAMP: f32 = 7500.0;
/// Steps that a face gives for each unit of its brightness, where it fills the view.
const GLOW: f32 = 0.75;
/// No light is bounced, so this stands in for it. The older games' compilers bounce more, and their players raise the gamma.
const QUAKE3_AMBIENT: f32 = 0.1;
const QUAKE_AMBIENT: f32 = 0.24;
/// Map units across the pieces that a shining face is cut into.
const GLOW_PIECE: f32 = 96.0;
const MOST_LAMPS: usize = 1 << 14;
const MOST_SUNS: usize = 8;

/// Colours are written from 0 to 1 or to 255.
fn colour_of(entity: &MapEntity, key: &str) -> Vec3 {
    hue(entity.vector(key).map_or(Vec3::ONE, Vec3::from))
}

fn hue(colour: Vec3) -> Vec3 {
    if colour.max_element() > 0.0 { colour.max(Vec3::ZERO) / colour.max_element() } else { Vec3::ONE }
}

/// From a bearing and an elevation in degrees, as a map has them.
fn direction(bearing: f32, elevation: f32) -> Vec3 {
    let ((sin, cos), (rise, run)) = (sin_cos(bearing % 360.0), sin_cos(elevation % 360.0));
    Vec3::new(cos * run, rise, -sin * run)
}

fn first_number(entity: &MapEntity, keys: &[&str]) -> Option<f32> {
    keys.iter().find_map(|key| entity.number(key)).map(|number| number.clamp(0.0, 1e6))
}

impl Lights {
    /// `drawn` is the scenery, and the face of each of its surfaces.
    pub(super) fn of_map(
        map: &Bsp,
        scale: f32,
        (scenery, faces): (&Scenery, &[usize]),
        scripts: &BTreeMap<String, Script>,
        files: &GameFiles,
    ) -> Self {
        let (mut lights, unit) = (Self::default(), scale / MAP_UNITS_PER_METRE);
        let (Some(authored), Some(world)) = (&map.authored, map.entities.first()) else { return lights };
        let is_quake3 = authored.family == Family::Quake3;
        let (step, bounced) = if is_quake3 { (QUAKE3_STEP, QUAKE3_AMBIENT) } else { (QUAKE_STEP, QUAKE_AMBIENT) };
        lights.wrap = if authored.family == Family::Quake { 0.5 } else { 0.0 };
        lights.least = first_number(world, &["_minlight", "light"]).unwrap_or(0.0) * step;
        lights.ambient = Vec3::splat(first_number(world, &["_ambient", "ambient"]).unwrap_or(0.0) * step + bounced);
        if let Some(sunlight) = first_number(world, &["_sunlight"]) {
            let [yaw, pitch, _] =
                world.vector("_sun_mangle").or(world.vector("_sunlight_mangle")).unwrap_or([0.0, -90.0, 0.0]);
            lights.suns.push((-direction(yaw, pitch), colour_of(world, "_sunlight_color") * sunlight * step));
        }
        lights.sky = colour_of(world, "_sunlight2_color") * first_number(world, &["_sunlight2"]).unwrap_or(0.0) * step;

        let named: BTreeMap<_, _> =
            map.entities.iter().filter_map(|it| Some((it.get("targetname")?, it.origin()))).collect();
        let mut glowing: BTreeMap<String, Vec3> = BTreeMap::new();
        for entity in map.entities.iter().filter(|it| it.class().starts_with("light") && it.is_in_world()) {
            let aim = entity.get("target").and_then(|name| named.get(name)).map(|&at| at - entity.origin());
            let power = first_number(entity, &["_light", "light"]).filter(|&power| power > 0.0).unwrap_or(300.0);
            match (entity.class(), entity.get("_surface")) {
                ("light_environment" | "light_directional", _) => {
                    let [pitch, yaw, _] = entity.angles();
                    let elevation = entity.number("pitch").unwrap_or(pitch).abs();
                    lights.suns.push((direction(yaw + 180.0, elevation), colour_of(entity, "_color") * 0.5));
                    lights.sky += Vec3::new(0.36, 0.4, 0.46);
                }
                (_, Some(texture)) => {
                    let light = colour_of(entity, "_color") * power * step * 2.0;
                    glowing.insert(format!("textures/{}", texture.to_lowercase()), light);
                }
                // It waits to be switched on.
                _ if !is_quake3 && entity.get("targetname").is_some() && flags_of(entity) & 1 != 0 => {}
                _ if is_quake3 => lights.lamps.push(quake3_lamp(entity, power, aim, unit)),
                _ => lights.lamps.push(quake_lamp(entity, power, aim, unit)),
            }
        }

        let allowance = Allowance::new(16 << 20);
        for name in &scenery.materials {
            let Some(script) = scripts.get(name) else { continue };
            let hints = &script.compiler;
            let colour = || {
                let names = hints.light_image.iter().chain(&hints.editor_image).chain([name]).chain(script.images());
                mean_hue(names, files, &allowance)
            };
            if script.sky.is_some() {
                let sun = |&[red, green, blue, power, bearing, elevation]: &[f32; 6]| {
                    (direction(bearing, elevation), Vec3::new(red, green, blue).normalize_or(Vec3::ONE) * power * step)
                };
                lights.suns.extend(hints.suns.iter().map(sun));
                lights.sky = lights.sky.max(colour() * (hints.surface_light + hints.sky_light) * GLOW * step);
            } else if hints.surface_light > 0.0 {
                glowing.insert(name.clone(), colour() * hints.surface_light * GLOW * step);
            }
        }
        let flagged: BTreeMap<usize, f32> = authored.emissive.iter().copied().collect();
        for (surface, face) in scenery.surfaces[scenery.models[0].clone()].iter().zip(faces) {
            let by_flag = flagged.get(face).map(|&value| Vec3::splat(value.clamp(0.0, 1e6) * step));
            if let Some(colour) = glowing.get(&scenery.materials[surface.material]).copied().or(by_flag) {
                lights.add_glow(scenery, surface, colour, unit);
            }
        }
        lights.lamps.truncate(MOST_LAMPS);
        lights.suns.truncate(MOST_SUNS);
        if lights.lamps.is_empty() && lights.suns.is_empty() && lights.sky == Vec3::ZERO {
            // The map has no lights, so it gets a default sun.
            lights.suns.push((direction(50.0, 55.0), Vec3::new(0.35, 0.33, 0.28)));
            lights.ambient = Vec3::splat(0.65);
        }
        Self { ground: lights.sky, ..lights }
    }

    /// One lamp for each piece of a surface that faces one way.
    fn add_glow(&mut self, scenery: &Scenery, surface: &Surface, colour: Vec3, unit: f32) {
        let (piece, mut pieces) = (GLOW_PIECE * unit, BTreeMap::new());
        let piece = piece.max(surface.bounds.size().max_element() / 8.0);
        let corners = |triangle: &[u32; 3]| triangle.map(|index| scenery.vertices[index as usize].position);
        let mut waiting: Vec<_> = scenery.indices[surface.indices.clone()].as_chunks().0.iter().map(corners).collect();
        while let Some(mut corners) = waiting.pop().filter(|_| self.lamps.len() < MOST_LAMPS) {
            let lengths = Vec3::from([0, 1, 2].map(|edge| corners[edge].distance(corners[(edge + 1) % 3])));
            corners.rotate_left(lengths.max_position());
            let [a, b, c] = corners;
            if lengths.max_element() > piece {
                waiting.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]]);
                continue;
            }
            let (middle, area) = ((a + b + c) / 3.0, (b - a).cross(c - a) / 2.0);
            let cell = ((middle - surface.bounds.min) / piece).as_ivec3().to_array();
            let way = area.normalize_or_zero().round().as_ivec3().to_array();
            let sums = pieces.entry((cell, way)).or_insert((Vec3::ZERO, Vec3::ZERO, 0.0));
            *sums = (sums.0 + middle * area.length(), sums.1 + area, sums.2 + area.length());
        }
        for (weighted, facing, area) in pieces.into_values().filter(|&(.., area)| area > 0.0) {
            let normal = facing.normalize_or_zero();
            let at = weighted / area + normal * unit;
            self.lamps.push(Lamp { at, colour, falloff: Falloff::Area(normal, area), cone: None });
        }
    }
}

fn flags_of(entity: &MapEntity) -> u32 {
    entity.number("spawnflags").unwrap_or(0.0) as u32
}

fn quake3_lamp(entity: &MapEntity, power: f32, aim: Option<Vec3>, unit: f32) -> Lamp {
    let power = power * first_number(entity, &["scale"]).filter(|&scale| scale > 0.0).unwrap_or(1.0);
    let (steps, falloff) = match flags_of(entity) & 1 {
        0 => (power * QUAKE3_LAMP, Falloff::Square(unit, 16.0 * unit)),
        _ => (power, Falloff::Linear(power * unit / first_number(entity, &["fade"]).unwrap_or(1.0).max(0.01))),
    };
    // `radius` is that of the spot where it is aimed.
    let radius = (first_number(entity, &["radius"]).unwrap_or(64.0) + 16.0) * unit;
    let cone = aim.and_then(|aim| Some((aim.try_normalize()?, aim.length() / aim.length().hypot(radius))));
    Lamp { at: entity.origin(), colour: colour_of(entity, "_color") * steps * QUAKE3_STEP, falloff, cone }
}

fn quake_lamp(entity: &MapEntity, mut power: f32, aim: Option<Vec3>, unit: f32) -> Lamp {
    let mut colour = colour_of(entity, "_color");
    // Half-Life writes a colour and a brightness in one key.
    if let [red, green, blue, brightness] =
        entity.get("_light").unwrap_or_default().split_whitespace().collect::<Vec<_>>()[..]
    {
        let [red, green, blue, brightness] = [red, green, blue, brightness].map(|word| word.parse().unwrap_or(0.0_f32));
        (colour, power) = (hue(Vec3::new(red, green, blue)), brightness.clamp(1.0, 1e6));
    }
    let unit = unit / first_number(entity, &["wait"]).filter(|&wait| wait > 0.0).unwrap_or(1.0);
    let falloff = match entity.number("delay").unwrap_or(0.0) as u32 {
        1 => Falloff::Inverse(128.0 * unit),
        2 => Falloff::Square(128.0 * unit, 16.0 * unit),
        3 | 4 => Falloff::Linear(f32::MAX),
        5 => Falloff::Square(90.0 * unit, 90.0 * unit),
        _ => Falloff::Linear(power * unit),
    };
    let axis =
        aim.and_then(Vec3::try_normalize).or(entity.vector("mangle").map(|[yaw, pitch, _]| direction(yaw, pitch)));
    let width = first_number(entity, &["angle"]).filter(|&angle| angle >= 1.0).unwrap_or(40.0).min(359.0);
    Lamp {
        at: entity.origin(),
        colour: colour * power * QUAKE_STEP,
        falloff,
        cone: axis.map(|axis| (axis, sin_cos(width / 2.0).1)),
    }
}

/// The mean hue of the first of these images that loads.
fn mean_hue<'a>(mut names: impl Iterator<Item = &'a String>, files: &GameFiles, allowance: &Allowance) -> Vec3 {
    let Some(image) = names.find_map(|name| Image::load(files, name, allowance).ok()) else { return Vec3::ONE };
    hue(image
        .pixels
        .iter()
        .step_by(7)
        .map(|&[red, green, blue, _]| Vec3::from([red, green, blue].map(f32::from)))
        .sum())
}
