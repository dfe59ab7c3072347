//! The scenery of hand-written solids: plain colours by material name, shaded by a fixed sun, under a clear sky.

use std::{collections::BTreeMap, fmt::Write};

use glam::{Vec2, Vec3};

use super::{Lighting, Scenery};
use crate::{
    collision::Layers,
    formats::{Image, bsp::Vertex, shader::SKY_SIDES},
    level::Polygon,
};

/// Metres that a texture covers before it repeats.
const TEXTURE_METRES: f32 = 2.0;

const COLOURS: [(&str, [u8; 3]); 12] = [
    ("stone", [190, 184, 172]),
    ("brick", [178, 104, 82]),
    ("plaster", [232, 222, 200]),
    ("wood", [164, 120, 76]),
    ("roof", [150, 70, 56]),
    ("metal", [140, 150, 162]),
    ("grass", [108, 152, 80]),
    ("sand", [214, 194, 146]),
    ("ice", [190, 224, 240]),
    ("water", [60, 130, 190]),
    ("slime", [90, 180, 60]),
    ("lava", [255, 110, 30]),
];

impl Scenery {
    /// A material with a slash in its name is looked for among the game's files. The rest are made here.
    pub(super) fn of_solids(polygons: &[Polygon], models: usize) -> Self {
        let mut scenery = Self::default();
        let mut materials = BTreeMap::new();
        let mut rest = polygons;
        for model in 0..models {
            let first = scenery.surfaces.len();
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|polygon| polygon.model == model));
            for polygon in own {
                let name = material_name(polygon);
                let material = *materials.entry(name).or_insert_with(|| scenery.add_material(name, polygon.layers));
                scenery.add_polygon(polygon, material);
            }
            scenery.models.push(first..scenery.surfaces.len());
        }
        scenery.add_sky();
        scenery
    }

    fn add_polygon(&mut self, &Polygon { normal, ref corners, .. }: &Polygon, material: usize) {
        let colour = (self.light_grid.fallback.on(normal).extend(1.0) * 255.0).to_array().map(|channel| channel as u8);
        let vertex =
            |&position| Vertex { position, normal, colour, uv: planar_uv(position, normal), lightmap_uv: Vec2::ZERO };
        let fan = (2..corners.len() as u32).map(|corner| [0, corner - 1, corner]);
        self.add_surface((material, Lighting::Vertex, None), corners.iter().map(vertex), fan);
    }

    fn add_material(&mut self, name: &str, layers: Layers) -> usize {
        if !name.contains('/') {
            let known = COLOURS.iter().find(|(known, _)| *known == name);
            self.images.insert(name.to_owned(), tiles(known.unwrap_or(&COLOURS[0]).1));
            if layers.meets(Layers::LIQUID | Layers::FOG) {
                let stage = format!("map \"{name}\" blendFunc blend alphaGen const 0.6 tcMod scroll 0.03 0.02");
                let _ = writeln!(self.scripts, "\"{name}\" {{ cull none {{ {stage} }} }}");
            }
        }
        self.materials.push(name.to_owned());
        self.materials.len() - 1
    }

    fn add_sky(&mut self) {
        const SIDE: usize = 64;
        for (ending, [middle, right, up]) in SKY_SIDES {
            let place = |pixel: usize| 2.0 * pixel as f32 / (SIDE - 1) as f32 - 1.0;
            let side =
                Image::from_fn(SIDE, SIDE, |x, y| sky_colour((middle + right * place(x) - up * place(y)).normalize()));
            self.images.insert(format!("sky/clear_{ending}"), side);
        }
        self.scripts.push_str("sky/clear { skyParms sky/clear - - }\n");
        self.open_sky = Some(self.materials.len());
        self.materials.push("sky/clear".to_owned());
    }
}

/// Texture coordinates that run along a face without stretching: level across it, and downhill.
pub(crate) fn planar_uv(point: Vec3, normal: Vec3) -> Vec2 {
    let across = if normal.y.abs() > 0.999 { Vec3::X } else { Vec3::Y.cross(normal).normalize_or(Vec3::X) };
    Vec2::new(point.dot(across), point.dot(across.cross(normal))) / TEXTURE_METRES
}

fn material_name(polygon: &Polygon) -> &str {
    let by_layer = [(Layers::LAVA, "lava"), (Layers::SLIME, "slime"), (Layers::WATER, "water"), (Layers::FOG, "ice")];
    match &*polygon.material {
        "" => by_layer.iter().find(|(layer, _)| layer.meets(polygon.layers)).map_or("stone", |(_, name)| name),
        name => name,
    }
}

/// Faint checks of a metre, which show size and speed.
fn tiles(colour: [u8; 3]) -> Image {
    Image::from_fn(64, 64, |x, y| {
        let shade = if x % 32 == 0 || y % 32 == 0 { 0.84 } else { 1.0 - 0.05 * ((x / 32 + y / 32) % 2) as f32 };
        let [red, green, blue] = colour.map(|channel| (f32::from(channel) * shade) as u8);
        [red, green, blue, 255]
    })
}

fn sky_colour(direction: Vec3) -> [u8; 4] {
    let horizon = Vec3::new(206.0, 222.0, 236.0);
    let pole = if direction.y > 0.0 { Vec3::new(82.0, 134.0, 208.0) } else { Vec3::new(128.0, 140.0, 150.0) };
    horizon.lerp(pole, direction.y.abs().sqrt()).extend(255.0).to_array().map(|channel| channel as u8)
}
