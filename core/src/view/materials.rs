//! Materials: a name resolved to a script and its textures, and those to layers at a time.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};

use super::{
    Haze, Layer,
    textures::{Sampling, Textures},
};
use crate::{
    formats::shader::{
        AlphaSource, Blend, ColourSource, Factor, Library, Map, SKY_SIDES, Script, Stage, UvSource, sort,
    },
    view::scenery::Lighting,
};

#[derive(Clone)]
pub(super) struct Material {
    pub script: Script,
    /// For each of the script's stages, the textures of its frames. None for a lightmap.
    frames: Vec<Vec<usize>>,
    /// Whether it is a bare image, to be multiplied by whatever light the surface has.
    bare: bool,
    /// The textures of a sky's box, in the order of [`SKY_SIDES`].
    pub backdrop: Option<[usize; 6]>,
}

/// Fog around a surface.
#[derive(Clone, Copy)]
pub(super) struct Fog {
    pub colour: Vec3,
    pub depth: f32,
    pub plane: Vec4,
}

pub(super) struct Materials {
    pub all: Vec<Material>,
    pub textures: Textures,
    library: Library,
    /// Those of meshes, by name: the opaque one and the see-through one.
    named: BTreeMap<String, [usize; 2]>,
    depth_only: Option<usize>,
}

impl Materials {
    pub fn new(library: Library, textures: Textures) -> Self {
        Self { all: Vec::new(), textures, library, named: BTreeMap::new(), depth_only: None }
    }

    /// Adds a material. Its textures are requested, and still to be decoded.
    pub fn add(&mut self, name: &str, warnings: &mut Vec<String>) -> usize {
        let material = self.resolve(name, warnings);
        self.all.push(material);
        self.all.len() - 1
    }

    /// The material of a mesh, loaded when first asked for.
    pub fn for_mesh(&mut self, name: &str, see_through: bool, warnings: &mut Vec<String>) -> usize {
        if !self.named.contains_key(name) {
            let opaque = self.add(name, warnings);
            self.all.push(self.all[opaque].see_through());
            let pair = [opaque, opaque + 1];
            self.textures.decode(&|_, _| (), warnings);
            self.named.insert(name.to_owned(), pair);
        }
        self.named[name][usize::from(see_through)]
    }

    /// A material that changes no pixel, but hides what is drawn behind it later.
    pub fn depth_only(&mut self) -> usize {
        *self.depth_only.get_or_insert_with(|| {
            let blend = Some(Blend { source: Factor::Zero, destination: Factor::One });
            let script =
                Script { stages: vec![Stage { blend, depth_write: true, ..Stage::default() }], ..Script::default() };
            self.all.push(Material { script, frames: vec![vec![Layer::WHITE]], bare: false, backdrop: None });
            self.all.len() - 1
        })
    }

    fn resolve(&mut self, name: &str, warnings: &mut Vec<String>) -> Material {
        let script = self.library.script(name, warnings).filter(Script::is_complete);
        let Some(mut script) = script else { return self.bare(name, warnings) };
        let (mut frames, mipmaps) = (Vec::new(), !script.no_mipmaps);
        script.stages.retain(|stage| {
            let textures = match &stage.map {
                Map::White => vec![Layer::WHITE],
                Map::Lightmap => Vec::new(),
                Map::Images { names, .. } => {
                    let sampling = Sampling { clamp: stage.clamp, mipmaps };
                    let found: Vec<_> =
                        names.iter().filter_map(|name| self.texture(name, sampling, warnings)).collect();
                    match found.is_empty() {
                        // A glow or a stain can be done without, but something must stand in for a wall.
                        true if stage.blend.is_some_and(|blend| blend != Blend::FILTER) => return false,
                        true => vec![Textures::PLACEHOLDER],
                        false => found,
                    }
                }
            };
            frames.push(textures);
            true
        });
        let backdrop = script.sky.as_ref().and_then(|sky| self.backdrop(sky.backdrop.as_ref()?, warnings));
        Material { script, frames, bare: false, backdrop }
    }

    fn bare(&mut self, name: &str, warnings: &mut Vec<String>) -> Material {
        let texture = match name {
            "" => Layer::WHITE,
            _ => {
                self.texture(name, Sampling { clamp: false, mipmaps: true }, warnings).unwrap_or(Textures::PLACEHOLDER)
            }
        };
        let script = Script { stages: vec![Stage { depth_write: true, ..Stage::default() }], ..Script::default() };
        Material { script, frames: vec![vec![texture]], bare: true, backdrop: None }
    }

    /// Many skies name a box that was never made and rely on their clouds, so a missing first side is no fault.
    fn backdrop(&mut self, name: &str, warnings: &mut Vec<String>) -> Option<[usize; 6]> {
        let sampling = Sampling { clamp: true, mipmaps: false };
        let paths = SKY_SIDES.map(|(side, _)| format!("{name}_{side}"));
        let first = self.textures.request(&paths[0], sampling)?;
        Some(paths.map(|path| self.texture(&path, sampling, warnings).unwrap_or(first)))
    }

    fn texture(&mut self, name: &str, sampling: Sampling, warnings: &mut Vec<String>) -> Option<usize> {
        let texture = self.textures.request(name, sampling);
        warnings.extend(texture.is_none().then(|| format!("no image {name}")));
        texture
    }
}

impl Material {
    /// For a mesh that fades. Layers cannot fade as one, so the last that is no mere light stands for them all.
    fn see_through(&self) -> Self {
        let paints = |stage: &Stage| {
            stage.map != Map::Lightmap && matches!(stage.blend, None | Some(Blend::ALPHA | Blend::FILTER))
        };
        let mut stages = self.script.stages.iter().zip(&self.frames);
        let Some((stage, frames)) = stages.rfind(|(stage, _)| paints(stage)) else { return self.clone() };
        let stage = Stage {
            blend: Some(Blend::ALPHA),
            alpha: AlphaSource::Vertex,
            alpha_test: None,
            depth_write: false,
            depth_equal: false,
            ..stage.clone()
        };
        let script = Script { stages: vec![stage], sort: None, ..self.script.clone() };
        Self { script, frames: vec![frames.clone()], ..*self }
    }

    /// Appends the layers of a surface with this material.
    pub fn layers(&self, lighting: Lighting, fog: Option<Fog>, seconds: f64, layers: &mut Vec<Layer>) {
        let first = layers.len();
        let lightmap = match lighting {
            Lighting::Lightmap(page) => Textures::FIRST_LIGHTMAP + page,
            Lighting::Vertex | Lighting::Unlit => Layer::WHITE,
        };
        for (stage, frames) in self.script.stages.iter().zip(&self.frames) {
            let rate = if let Map::Images { per_second, .. } = stage.map { f64::from(per_second) } else { 0.0 };
            let frame = ((seconds * rate) as u64).checked_rem(frames.len() as u64);
            layers.push(Layer::of_stage(stage, frame.map_or(lightmap, |frame| frames[frame as usize]), seconds));
        }
        match lighting {
            Lighting::Lightmap(_) if self.bare => {
                let stage = Stage { blend: Some(Blend::FILTER), uv_source: UvSource::Lightmap, ..Stage::default() };
                layers.push(Layer::of_stage(&stage, lightmap, seconds));
            }
            Lighting::Vertex if self.bare => {
                let stage = Stage { colour: ColourSource::Vertex, ..self.script.stages[0].clone() };
                layers[first] = Layer::of_stage(&stage, layers[first].texture, seconds);
            }
            _ => {}
        }
        if let Some(fog) = fog {
            self.add_fog(fog, first, layers);
        }
    }

    /// An opaque surface gets a veil of fog. A see-through one fades instead, for what is behind it has been veiled.
    fn add_fog(&self, fog: Fog, first: usize, layers: &mut Vec<Layer>) {
        let haze = |clear, thick| Some(Haze { plane: fog.plane, depth: fog.depth, clear, thick });
        if layers.get(first).is_some_and(|base| base.blend.is_some()) {
            for layer in &mut layers[first..] {
                layer.haze = match layer.blend.map(|blend| (blend.source, blend.destination)) {
                    Some((Factor::SourceAlpha, _)) => haze(Vec4::ONE, Vec3::ONE.extend(0.0)),
                    Some((Factor::One, Factor::One) | (Factor::Zero, Factor::OneMinusSourceColour)) => {
                        haze(Vec4::ONE, Vec4::W)
                    }
                    Some((Factor::One, Factor::OneMinusSourceAlpha)) => haze(Vec4::ONE, Vec4::ZERO),
                    _ => None,
                };
            }
        }
        let opaque = self.script.sort() <= sort::OPAQUE;
        if opaque || self.script.fog.is_some() {
            let colour = fog.colour.clamp(Vec3::ZERO, Vec3::ONE);
            let veil = Layer {
                blend: Some(Blend::ALPHA),
                depth_write: false,
                depth_equal: opaque,
                ..Layer::plain(Layer::WHITE)
            };
            layers.push(Layer { haze: haze(colour.extend(0.0), colour.extend(1.0)), ..veil });
        }
    }
}
