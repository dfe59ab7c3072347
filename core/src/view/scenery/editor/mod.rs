//! The scenery of an editor's `.map`: what its compiler and its lighting tool would have added.

mod lights;

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::{
    Lighting, Scenery,
    bake::{Baker, Lights, Sampling},
    on_all_cores,
};
use crate::{
    collision::{Convex, Layers, SolidId, StaticSet, StaticSolid, SurfaceFlags},
    formats::{
        Bsp, GameFiles, Image,
        patch::CURVE_TOLERANCE,
        shader::{Library, Script},
        stored::Fnv,
    },
    level::{
        Daylight, Geometry, Level, LevelSource,
        editor::{Texture, bits::*},
        facets, planes_of,
    },
};

/// Texels along each side of the checks, which is also the size that a missing texture is taken to have.
const CHECKS_SIDE: usize = 64;

impl Scenery {
    /// `None` unless the level is an editor's map. Unless it is `lit`, faces are only shaded by the way they face.
    pub fn of_editor_map(level: &Level, files: &GameFiles, lit: bool) -> Option<Self> {
        let (Geometry::Map(map), LevelSource::Editor(source)) = (level.geometry(), level.source()) else { return None };
        let (authored, mut library, mut ignored) = (map.authored.as_ref()?, Library::default(), Vec::new());
        library.add_files(files, &mut ignored);
        let with_script =
            |texture: &'_ Texture| Some((texture.path.clone(), library.script(&texture.path, &mut ignored)?));
        let scripts: BTreeMap<String, Script> = source.textures.iter().filter_map(with_script).collect();

        let sizes = on_all_cores(&source.textures, |texture| size_of(texture, scripts.get(&texture.path), files));
        let sizes: BTreeMap<&String, Vec2> = source.textures.iter().map(|texture| &texture.path).zip(sizes).collect();
        let mut map = Bsp::clone(map);
        for face in authored.in_texels.iter().map(|&face| &map.faces[face]) {
            let (size, vertices) = (sizes[&map.shaders[face.shader].name], &mut map.vertices[face.vertices.clone()]);
            // Small numbers keep their precision on a GPU.
            let repeats = (vertices[0].uv / size).floor();
            vertices.iter_mut().for_each(|vertex| vertex.uv = vertex.uv / size - repeats);
        }
        let mut scenery = Self::of_map(&map, "", files);
        scenery.warnings.clear();
        scenery.stand_in_for_scripts(&map, &source.textures);

        let is_drawn =
            |&(_, face): &(usize, &crate::formats::bsp::Face)| map.shaders[face.shader].surface_flags & HIDDEN == 0;
        let faces: Vec<usize> = map.faces.iter().enumerate().filter(is_drawn).map(|(number, _)| number).collect();
        for (surface, &face) in scenery.surfaces.iter_mut().zip(&faces) {
            let shader = &map.shaders[map.faces[face].shader];
            let by_vertex = scripts.get(&shader.name).is_some_and(|script| script.sky.is_none());
            surface.lighting = match shader.surface_flags & UNLIT {
                0 => Lighting::Lightmap(0),
                _ if by_vertex => Lighting::Vertex,
                _ => Lighting::Unlit,
            };
        }
        if lit {
            let reach = level.bounds().size().length() + 1.0;
            let lights = Lights::of_map(&map, source.frame.scale, (&scenery, &faces), &scripts, files);
            scenery.bake(level, &map, Lights { sun_reach: reach, sky_reach: reach, ..lights });
        } else {
            scenery.shade_by_facing();
        }
        Some(scenery.with_props(&map, Some(source.frame.scale), files))
    }

    /// Lights every surface that is not `Unlit`.
    fn bake(&mut self, level: &Level, map: &Bsp, lights: Lights) {
        let shadows = shadows_of(map);
        let baker = Baker::new(lights, &shadows, Sampling::MAP);
        let movers = map.entities.iter().filter_map(|it| Some((it.brush_model().filter(|&it| it > 0)?, it.origin())));
        let rests: BTreeMap<usize, Vec3> = movers.collect();
        let asked: Vec<Lighting> = self.surfaces.iter().map(|surface| surface.lighting).collect();
        let by_vertex = self.surfaces.iter_mut().filter(|surface| surface.lighting == Lighting::Vertex);
        by_vertex.for_each(|surface| surface.lighting = Lighting::Lightmap(0));
        baker.light(self, |model| rests.get(&model).copied().unwrap_or_default());
        for (surface, asked) in self.surfaces.iter_mut().zip(asked) {
            let Lighting::Lightmap(page) = surface.lighting else { continue };
            let Image { width, height, pixels } = &self.lightmaps[page];
            for vertex in &mut self.vertices[surface.vertices.clone()] {
                let at = (vertex.lightmap_uv * Vec2::new(*width as f32, *height as f32)).as_usizevec2();
                vertex.colour = pixels[at.y * width + at.x];
            }
            if asked == Lighting::Vertex {
                surface.lighting = asked;
            }
        }
        self.light_grid = baker.grid(level, level.bounds());
    }

    /// Textures that are known only by their names get the scripts that the names imply, and missing ones get checks.
    fn stand_in_for_scripts(&mut self, map: &Bsp, textures: &[Texture]) {
        let flags: BTreeMap<_, _> = map.shaders.iter().map(|shader| (&shader.name, shader)).collect();
        let is_sky = |texture: &Texture| flags.get(&texture.path).is_some_and(|shader| shader.surface_flags & SKY != 0);
        if !textures.iter().any(|texture| is_sky(texture) && texture.script.is_some()) {
            self.add_sky(&Daylight::default());
        }
        for (texture, shader) in textures.iter().filter_map(|texture| Some((texture, flags.get(&texture.path)?))) {
            let path = &texture.path;
            let script = match path.rsplit('/').next().unwrap_or_default() {
                _ if texture.script.is_some() => String::new(),
                _ if is_sky(texture) => "skyParms sky/open - -".to_owned(),
                _ if shader.contents & LIQUID != 0 => {
                    let veil = if shader.contents & WATER != 0 { "blendFunc blend alphaGen const 0.7" } else { "" };
                    format!("cull none {{ map \"{path}\" {veil} tcMod turb 0 0.06 0 0.2\n}}")
                }
                name if name.starts_with('{') => {
                    format!("{{ map \"{path}\" alphaFunc GE128 }} {{ map $lightmap blendFunc filter depthFunc equal }}")
                }
                _ => String::new(),
            };
            if !script.is_empty() {
                self.scripts += &format!("\"{path}\" {{ {script} }}\n");
            }
            if !texture.found {
                self.images.insert(path.clone(), checks(path, shader.contents));
            }
        }
    }

    fn shade_by_facing(&mut self) {
        const SHADES: usize = 64;
        let grey = |x: usize| (255 * x / SHADES) as u8;
        self.lightmaps = vec![Image::from_fn(SHADES, 1, |x, _| [grey(x), grey(x), grey(x), 255])];
        for vertex in &mut self.vertices {
            vertex.lightmap_uv = Vec2::new(0.62 + vertex.normal.dot(Vec3::new(0.08, 0.2, 0.13)), 0.5);
        }
    }
}

/// What is opaque in the world, and its sky.
fn shadows_of(map: &Bsp) -> StaticSet {
    let is_opaque = |shader: usize| map.shaders[shader].contents & (SOLID | TRANSLUCENT) == SOLID;
    let mut solids = Vec::new();
    for brush in &map.brushes[map.models[0].brushes.clone()] {
        let planes = planes_of(map, brush);
        if is_opaque(brush.shader) || planes.iter().any(|plane| plane.surface.has(SurfaceFlags::SKY)) {
            solids.extend(Convex::from_stored_planes(&planes));
        }
    }
    for face in map.faces[map.models[0].faces.clone()].iter().filter(|face| is_opaque(face.shader)) {
        if let Some(curve) = map.patch(face).map(|patch| patch.tessellate(CURVE_TOLERANCE)) {
            solids.extend(facets(&curve));
        }
    }
    let solid = |(number, convex)| StaticSolid { id: SolidId::Brush(number), layers: Layers::SOLID, convex };
    StaticSet::new((0..).zip(solids).map(solid).collect())
}

/// In texels, as the editor had it.
fn size_of(texture: &Texture, script: Option<&Script>, files: &GameFiles) -> Vec2 {
    let shown = script.and_then(|script| script.compiler.editor_image.as_ref());
    let mut names = shown.into_iter().chain([&texture.path]).chain(script.into_iter().flat_map(Script::images));
    let size = names.find_map(|name| Image::size_of(files, name)).unwrap_or([CHECKS_SIDE; 2]);
    Vec2::from(size.map(|side| side.max(1) as f32))
}

/// Each name has its own tint, so that a map without its textures still shows where one gives way to the next.
fn checks(name: &str, contents: u32) -> Image {
    let [red, green, blue, ..] = Fnv::of(name.as_bytes()).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes();
    let tint = match contents & LIQUID {
        0 => [red, green, blue].map(|byte| 160 + byte / 5),
        SLIME => [110, 190, 70],
        LAVA => [250, 120, 40],
        _ => [80, 140, 210],
    };
    Image::from_fn(CHECKS_SIDE, CHECKS_SIDE, |x, y| {
        let [red, green, blue] = tint.map(|light| if (x < 32) == (y < 32) { light } else { light - light / 6 });
        [red, green, blue, 255]
    })
}
