//! A mesh's materials, as scripts and images.

use std::{collections::BTreeMap, fmt::Write};

use glam::{Vec3, Vec4};

use super::super::{
    TEXTURE_METRES, on_all_cores,
    paints::{self, Paint},
};
use crate::{
    collision::Layers,
    formats::{
        Image,
        image::Allowance,
        mesh_file::{Alpha, Description, FileMaterial},
        stored::Fnv,
    },
    level::Solid,
    view::scenery::Scenery,
};

/// The most pixels decoded for a level, and the most kept for one file after shrinking.
const MOST_DECODED_PIXELS: usize = 1 << 30;
const MOST_KEPT_PIXELS: usize = 96 << 20;

/// How some triangles are drawn.
#[derive(Clone, Copy)]
pub(super) struct Appearance {
    /// An index into the scenery's materials.
    pub material: usize,
    pub tint: Vec4,
    pub unlit: bool,
    /// Metres after which the texture repeats. If set, the file's texture coordinates are ignored.
    pub tile: Option<f32>,
}

/// A decoded image among the scenery's.
#[derive(Clone)]
pub(super) struct Texture {
    name: String,
    /// The shares of its pixels that are see-through at all, and that are partly so.
    not_opaque: f32,
    translucent: f32,
}

pub(super) struct Appearances {
    scripts: BTreeMap<String, usize>,
    by_name: BTreeMap<String, (usize, Option<&'static Paint>)>,
    pixels: Allowance,
}

impl Scenery {
    /// Adds the materials of figures' files. For each it gives the names of its script and of one that is
    /// one-sided if it is opaque, its tint, and whether it is unlit.
    pub(in crate::view) fn add_figure_materials<'a>(
        &mut self,
        files: impl Iterator<Item = (&'a str, Description<'a>)>,
    ) -> Vec<Vec<([String; 2], Vec4, bool)>> {
        let mut appearances = Appearances::new();
        let of_file = |(path, file): (&str, Description)| {
            let textures = appearances.textures(self, path, &file);
            let of_material = |written: &FileMaterial| {
                // Without its texture a figure is plain, since checks would show that it has no place for them.
                let written =
                    FileMaterial { picture: written.picture.filter(|&it| textures[it].is_some()), ..written.clone() };
                let Appearance { material, tint, unlit, .. } =
                    appearances.of_file_material(self, &written, &textures, false);
                let front = FileMaterial { two_sided: written.two_sided && written.alpha != Alpha::Opaque, ..written };
                let front = appearances.of_file_material(self, &front, &textures, false).material;
                ([material, front].map(|script| self.materials[script].clone()), tint, unlit)
            };
            file.materials.iter().map(of_material).collect()
        };
        files.map(of_file).collect()
    }
}

impl Appearances {
    pub fn new() -> Self {
        Self { scripts: BTreeMap::new(), by_name: BTreeMap::new(), pixels: Allowance::new(MOST_DECODED_PIXELS) }
    }

    pub fn paints(&self) -> impl Iterator<Item = &'static Paint> {
        self.by_name.values().filter_map(|&(_, paint)| paint)
    }

    /// Decodes a file's images into the scenery.
    pub fn textures(&self, scenery: &mut Scenery, path: &str, file: &Description) -> Vec<Option<Texture>> {
        let count = file.pictures.iter().filter(|picture| picture.bytes.is_some()).count();
        let side = 1 << (MOST_KEPT_PIXELS / count.max(1)).isqrt().clamp(16, 4096).ilog2();
        let mut decoded = on_all_cores(&file.pictures, |picture| {
            picture.bytes.as_ref().map(|bytes| Image::decode_within(bytes.to_vec(), side, &self.pixels))
        });
        // The renderers test alpha against 0.5. A higher cutoff scales the tint, and a lower one the image.
        let mut scaled = vec![false; decoded.len()];
        for written in &file.materials {
            if let (Some(picture), Alpha::Cut(cut @ ..0.5)) = (written.picture, written.alpha)
                && let Some(Ok(image)) = &mut decoded[picture]
                && !std::mem::replace(&mut scaled[picture], true)
            {
                image
                    .pixels
                    .iter_mut()
                    .for_each(|[.., alpha]| *alpha = ((f32::from(*alpha) + 0.01) * 0.5 / cut.max(1e-6)) as u8);
            }
        }
        let keep = |(image, picture): (Option<Result<Image, String>>, &crate::formats::mesh_file::EncodedImage)| {
            let image =
                image?.map_err(|cause| scenery.warnings.push(format!("{path}: {}: {cause}", picture.name))).ok()?;
            let share = |test: fn(u8) -> bool| {
                image.pixels.iter().filter(|pixel| test(pixel[3])).count() as f32 / image.pixels.len() as f32
            };
            let name = format!("mesh/image{}", scenery.images.len());
            let texture = Texture {
                name: name.clone(),
                not_opaque: share(|alpha| alpha < 255),
                translucent: share(|alpha| (16..240).contains(&alpha)),
            };
            scenery.images.insert(name, image);
            Some(texture)
        };
        decoded.into_iter().zip(&file.pictures).map(keep).collect()
    }

    fn script(&mut self, scenery: &mut Scenery, two_sided: bool, stage: &str) -> usize {
        let body = format!("{}{{ {stage} rgbGen vertex\n}}", if two_sided { "cull none " } else { "" });
        *self.scripts.entry(body).or_insert_with_key(|body| {
            let name = format!("mesh/coat{}", scenery.materials.len());
            let _ = writeln!(scenery.scripts, "{name} {{ {body} }}");
            scenery.materials.push(name);
            scenery.materials.len() - 1
        })
    }

    /// A built-in material, or one of a game's.
    pub fn named(&mut self, scenery: &mut Scenery, name: &str, colour: Option<Vec3>, two_sided: bool) -> Appearance {
        let (mut material, paint) = *self.by_name.entry(name.to_owned()).or_insert_with(|| scenery.add_material(name));
        if let Some(paint) = paint.filter(|paint| paint.is_matt()) {
            material = self.script(scenery, two_sided, &format!("map {}", paint.name));
        }
        let tint = colour.or(paint.map(|paint| paint.colour)).unwrap_or(Vec3::ONE).extend(1.0);
        Appearance {
            material,
            tint,
            unlit: paint.is_some_and(|paint| paint.is_unlit()),
            tile: Some(paint.map_or(TEXTURE_METRES, Paint::metres)),
        }
    }

    /// For triangles with no material of their own.
    pub fn of_solid(&mut self, scenery: &mut Scenery, solid: &Solid, layers: Layers, has_colours: bool) -> Appearance {
        match paints::name_for(&solid.material, layers) {
            "checks" if has_colours && solid.material.is_empty() => Appearance {
                material: self.script(scenery, true, "map $whiteimage"),
                tint: Vec4::ONE,
                unlit: false,
                tile: None,
            },
            name => self.named(scenery, name, solid.colour, true),
        }
    }

    /// `textures` are the file's. `see_through` says whether any vertex is see-through.
    pub fn of_file_material(
        &mut self,
        scenery: &mut Scenery,
        written: &FileMaterial,
        textures: &[Option<Texture>],
        see_through: bool,
    ) -> Appearance {
        let texture = written.picture.map(|picture| textures[picture].as_ref());
        let Some(mut tint) = written.colour.filter(|_| !matches!(texture, Some(None))) else {
            // A pale colour for each name tells apart the materials that are missing.
            let [red, green, blue, ..] =
                Fnv::of(format!("{} pale", written.name).as_bytes()).to_le_bytes().map(f32::from);
            return self.named(
                scenery,
                "checks",
                Some(0.68 + Vec3::new(red, green, blue) / 255.0 * 0.2),
                written.two_sided,
            );
        };
        let texture = texture.flatten();
        let see_through = see_through || tint.w < 1.0;
        let (not_opaque, translucent) = texture.map_or((0.0, 0.0), |texture| (texture.not_opaque, texture.translucent));
        let alpha = match written.alpha {
            _ if !see_through && not_opaque == 0.0 => "",
            Alpha::Opaque => "",
            // Leaves are often exported as blended, but only a cut-out hides what is behind it.
            Alpha::Blended if see_through || translucent > 0.1 => "blendFunc blend",
            Alpha::Blended => "alphaFunc GE128",
            Alpha::Cut(cut) => {
                tint.w = (tint.w * 0.5 / cut.max(if texture.is_some() { 0.5 } else { 1e-6 })).min(1.0);
                "alphaFunc GE128"
            }
        };
        let (verb, image) =
            (if written.clamp { "clampMap" } else { "map" }, texture.map_or("$whiteimage", |it| &it.name));
        let material = self.script(scenery, written.two_sided, &format!("{verb} {image} {alpha}"));
        Appearance { material, tint, unlit: written.unlit, tile: None }
    }
}
