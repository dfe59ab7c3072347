//! The materials that a solid can name without any game files.

use std::fmt::Write;

use glam::{Vec2, Vec3};

use super::{bytes, on_all_cores, patterns};
use crate::{
    collision::Layers,
    formats::{Image, text::near_matches},
    view::scenery::Scenery,
};

/// Texels along a texture.
const SIDE: usize = 256;

pub(super) struct Paint {
    pub name: &'static str,
    /// For solids that give none.
    pub colour: Vec3,
    pattern: fn(Vec2) -> Vec3,
    fit: Fit,
    finish: Finish,
}

/// How a texture lies on a face.
#[derive(Clone, Copy)]
enum Fit {
    /// It repeats after so many metres, and lines up from solid to solid.
    Tiled(f32),
    /// It is stretched so that a whole number fit, each about so many metres wide and high.
    Bays(f32, f32),
    /// One covers the face.
    Once,
}

#[derive(Clone, Copy)]
enum Finish {
    Matt,
    Liquid,
    Molten,
    Glowing,
    Misty,
}

const fn paint(name: &'static str, colour: [f32; 3], pattern: fn(Vec2) -> Vec3, fit: Fit, finish: Finish) -> Paint {
    Paint { name, colour: Vec3::from_array(colour), pattern, fit, finish }
}

/// The first stands in for a name that is not here.
static PAINTS: [Paint; 23] = {
    use Finish::*;
    use Fit::*;
    use patterns::*;
    [
        paint("checks", [0.82, 0.82, 0.8], checks, Tiled(2.0), Matt),
        paint("plain", [0.9, 0.9, 0.9], plain, Once, Matt),
        paint("stone", [0.92, 0.87, 0.77], stone, Tiled(4.0), Matt),
        paint("cobbles", [0.84, 0.79, 0.71], cobbles, Tiled(3.5), Matt),
        paint("brick", [0.82, 0.62, 0.54], brick, Tiled(2.5), Matt),
        paint("plaster", [1.0, 0.96, 0.87], plaster, Tiled(3.0), Matt),
        paint("timber", [1.0, 0.96, 0.87], timber, Bays(1.5, 2.7), Matt),
        paint("wood", [0.72, 0.53, 0.35], wood, Tiled(2.0), Matt),
        paint("crate", [0.82, 0.64, 0.42], packing_case, Once, Matt),
        paint("door", [0.6, 0.38, 0.24], door, Once, Matt),
        paint("window", [1.0, 1.0, 1.0], window, Once, Matt),
        paint("roof", [0.9, 0.44, 0.3], roof, Tiled(3.5), Matt),
        paint("metal", [0.6, 0.64, 0.7], metal, Tiled(2.0), Matt),
        paint("stripes", [0.95, 0.3, 0.27], stripes, Bays(2.0, 2.0), Matt),
        paint("grass", [0.5, 0.7, 0.31], grass, Tiled(7.0), Matt),
        paint("leaves", [0.42, 0.68, 0.28], leaves, Tiled(3.5), Matt),
        paint("sand", [0.9, 0.8, 0.6], sand, Tiled(4.0), Matt),
        paint("ice", [0.8, 0.93, 1.0], ice, Tiled(4.0), Matt),
        paint("water", [0.3, 0.7, 0.92], ripples, Tiled(6.0), Liquid),
        paint("slime", [0.45, 0.85, 0.2], ripples, Tiled(4.0), Liquid),
        paint("lava", [1.0, 0.62, 0.15], lava, Tiled(4.0), Molten),
        paint("glow", [1.0, 0.88, 0.55], glow, Once, Glowing),
        paint("mist", [0.9, 0.93, 1.0], ripples, Tiled(3.0), Misty),
    ]
};

/// Scripts for what lies under each liquid.
const DEPTHS: &str = "depths/water { fogParms ( 0.07 0.3 0.42 ) 260 }
    depths/slime { fogParms ( 0.15 0.35 0.05 ) 100 }
    depths/lava { fogParms ( 0.9 0.3 0.05 ) 40 }\n";

pub(super) fn depths_of(liquid: Layers) -> &'static str {
    let named = [(Layers::LAVA, "depths/lava"), (Layers::SLIME, "depths/slime")];
    named.iter().find(|(layer, _)| layer.meets(liquid)).map_or("depths/water", |(_, name)| name)
}

/// What is drawn for a solid with this material on these layers.
pub(super) fn name_for(material: &str, layers: Layers) -> &str {
    let by_layer = [(Layers::LAVA, "lava"), (Layers::SLIME, "slime"), (Layers::WATER, "water"), (Layers::FOG, "mist")];
    match material {
        "" => by_layer.iter().find(|(layer, _)| layer.meets(layers)).map_or("checks", |(_, name)| name),
        name => name,
    }
}

impl Paint {
    /// Metres after which the texture repeats on a mesh.
    pub fn metres(&self) -> f32 {
        match self.fit {
            Fit::Tiled(metres) | Fit::Bays(metres, _) => metres,
            Fit::Once => 1.0,
        }
    }

    pub fn is_matt(&self) -> bool {
        matches!(self.finish, Finish::Matt)
    }

    pub fn is_unlit(&self) -> bool {
        matches!(self.finish, Finish::Molten | Finish::Glowing | Finish::Misty)
    }

    /// At a place on a face, given the rectangle round the face. All are in metres.
    pub fn uv(&self, [low, high]: [Vec2; 2], place: Vec2) -> Vec2 {
        let size = (high - low).max(Vec2::splat(1e-4));
        let share = (place - low) / size;
        match self.fit {
            Fit::Tiled(metres) => place / metres,
            Fit::Bays(width, height) => share * (size / Vec2::new(width, height)).round().max(Vec2::ONE),
            Fit::Once => share,
        }
    }

    fn image(&self) -> Image {
        Image::from_fn(SIDE, SIDE, |x, y| bytes((self.pattern)((Vec2::new(x as f32, y as f32) + 0.5) / SIDE as f32)))
    }

    fn script(&self) -> String {
        let (map, light) = (format!("map {} rgbGen exactVertex", self.name), "{ map $lightmap blendFunc filter }");
        match self.finish {
            Finish::Matt => format!("{{ {map} }} {light}"),
            Finish::Liquid => format!(
                "cull none {{ {map} blendFunc blend alphaGen const 0.55 tcMod scroll 0.045 0.008\n}}
                {{ map {} blendFunc GL_DST_COLOR GL_ONE rgbGen const ( 0.62 0.5 0.42 ) tcMod scale -0.7 1.3
                tcMod scroll -0.02 -0.025\n}} {light}",
                self.name
            ),
            Finish::Molten => format!("cull none {{ {map} tcMod scroll 0.02 0.01\n}}"),
            Finish::Glowing => format!("{{ {map} tcMod stretch sin 1.1 0.1 0 0.7\n}}"),
            Finish::Misty => {
                format!("cull none {{ {map} blendFunc blend alphaGen const 0.35 tcMod scroll 0.05 0.3\n}}")
            }
        }
    }
}

impl Scenery {
    /// A material's number, and its paint unless it comes from the game's files.
    pub(super) fn add_material(&mut self, name: &str) -> (usize, Option<&'static Paint>) {
        let paint = (!name.contains(['/', '\\'])).then(|| {
            PAINTS.iter().find(|paint| paint.name.eq_ignore_ascii_case(name)).unwrap_or_else(|| {
                let meant = near_matches(name, PAINTS.iter().map(|paint| paint.name));
                let hint = meant.first().map(|meant| format!("; did you mean \"{meant}\"?")).unwrap_or(";".to_owned());
                let (names, there) =
                    (PAINTS.iter().map(|paint| paint.name), if meant.is_empty() { "there" } else { "There" });
                let hint = format!("{hint} {there} are {}", names.collect::<Vec<_>>().join(", "));
                self.warnings.push(format!("no material is named \"{name}\"{hint}"));
                &PAINTS[0]
            })
        });
        self.materials.push(paint.map_or(name, |paint| paint.name).to_owned());
        (self.materials.len() - 1, paint)
    }

    /// Makes the textures and scripts of some paints.
    pub(super) fn add_paints(&mut self, paints: &[&Paint]) {
        self.scripts.push_str(DEPTHS);
        for (paint, image) in paints.iter().zip(on_all_cores(paints, |paint| paint.image())) {
            self.images.insert(paint.name.to_owned(), image);
            let _ = writeln!(self.scripts, "{} {{ {} }}", paint.name, paint.script());
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_built_in_material_has_a_paint() {
        assert!(super::PAINTS.iter().map(|paint| paint.name).eq(crate::level::BUILT_IN_MATERIALS));
    }
}
