//! The scenery of solids and meshes: generated textures, baked light and a sky.

mod meshes;
mod noise;
mod paints;
mod patterns;
mod sky;

use std::collections::BTreeMap;

use glam::Vec3;

use self::{meshes::Meshes, paints::Paint};
use super::{
    FogVolume, Lighting, Scenery,
    bake::{Baker, LANDSCAPE, Lights, Sampling, extent},
    bytes, on_all_cores,
};
use crate::{
    collision::{Layers, Query, Shape, StaticSet, StaticSolid},
    formats::{
        Vertex,
        mesh::{TEXTURE_METRES, unwrapped},
    },
    level::{Blueprint, Level, Polygon, overlaps_exceed},
    math::Bounds,
};

/// With more faces than this, nothing casts a shadow, so that loading stays quick.
const MOST_SHADOWED_FACES: usize = 100_000;
/// The most liquids that get a fog volume.
const MOST_POOLS: usize = 256;

impl Scenery {
    /// A material with a slash in its name is looked for among the game's files. The rest are made here.
    pub(super) fn of_solids(level: &Level, of_movers: &[Polygon], blueprint: &Blueprint) -> Self {
        let mut scenery = Self::default();
        let of_world = blueprint.polygons(level.solids().convexes());
        let polygons: Vec<_> =
            of_world.iter().chain(of_movers).filter(|polygon| !is_buried(polygon, level.solids())).collect();
        let rest_of = |model: usize| model.checked_sub(1).map_or(Vec3::ZERO, |mover| blueprint.models[mover].0);

        let nothing = StaticSet::default();
        let is_light_work = polygons.len() <= MOST_SHADOWED_FACES && !is_crowded(level.solids());
        let shadows = if is_light_work { level.solids() } else { &nothing };
        let baker = Baker::new(Lights::of_day(&blueprint.light), shadows, Sampling::SOLIDS);
        // Terrain and landscape are left out, since their light is even and they would make the grid coarse.
        let meshes = level.solids().meshes().iter().map(|mesh| mesh.placed.bounds());
        let faces = polygons.iter().map(|face| Bounds::of(face.corners.iter().copied()).shifted(rest_of(face.model)));
        let faces = faces.filter(|face| face.size().max_element() < 2.0 * LANDSCAPE);
        let detailed = meshes.filter(|mesh| mesh.size().max_element() < 200.0).chain(faces);
        scenery.light_grid = baker.grid(level, detailed.reduce(Bounds::union).unwrap_or(level.bounds()));

        let pools = level.solids().convexes().iter().filter(|solid| solid.layers.meets(Layers::LIQUID));
        pools.take(MOST_POOLS).for_each(|pool| scenery.add_pool(pool));
        let (mut materials, mut rest) = (BTreeMap::new(), &polygons[..]);
        let mut meshes = Meshes::new(level, blueprint, &baker);
        for (model, solids) in blueprint.groups().enumerate() {
            let first = scenery.surfaces.len();
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|polygon| polygon.model == model));
            for polygon in own {
                let name = paints::name_for(&polygon.material, polygon.layers);
                let (material, paint) = *materials.entry(name).or_insert_with(|| scenery.add_material(name));
                scenery.add_polygon(polygon, material, paint);
            }
            solids.iter().filter(|it| it.shape.is_mesh()).for_each(|it| meshes.add(&mut scenery, it, rest_of(model)));
            scenery.models.push(first..scenery.surfaces.len());
            scenery.copies.push(meshes.finish_model(rest_of(model)));
        }
        baker.light(&mut scenery, rest_of);
        let paints = materials.values().filter_map(|&(_, paint)| paint).chain(meshes.paints());
        let paints: BTreeMap<_, _> = paints.map(|paint| (paint.name, paint)).collect();
        scenery.add_paints(&paints.into_values().collect::<Vec<_>>());
        scenery.add_sky(&blueprint.light);
        scenery
    }

    fn add_polygon(&mut self, polygon: &Polygon, material: usize, paint: Option<&Paint>) {
        let &Polygon { normal, ref corners, colour, .. } = polygon;
        let colour = bytes(colour.or(paint.map(|paint| paint.colour)).unwrap_or(Vec3::ONE));
        let face = extent(corners.iter().map(|&corner| unwrapped(corner, normal)));
        let vertex = |&position| {
            let lightmap_uv = unwrapped(position, normal);
            let uv = paint.map_or(lightmap_uv / TEXTURE_METRES, |paint| paint.uv(face, lightmap_uv));
            Vertex { position, normal, colour, uv, lightmap_uv }
        };
        let fan = (2..corners.len() as u32).map(|corner| [0, corner - 1, corner]);
        let look = (material, Lighting::Lightmap(0), self.pool_over(polygon));
        self.add_surface(look, corners.iter().map(vertex), fan);
    }

    /// A liquid is also a fog, which gives it depth from above and from within.
    fn add_pool(&mut self, pool: &StaticSolid) {
        let bounds = pool.convex.bounds();
        let material = self.material_index(paints::depths_of(pool.layers));
        self.fogs.push(FogVolume { material, bounds, top: Some(Vec3::Y.extend(-bounds.max.y)) });
    }

    /// A fog has no sides, so a face that reaches far beyond the pool is left clear.
    fn pool_over(&self, polygon: &Polygon) -> Option<usize> {
        let face = Bounds::of(polygon.corners.iter().copied());
        let wet = face.centre().with_y(face.min.y) + polygon.normal * 0.05;
        let covers = |pool: &FogVolume| {
            let column = Bounds { min: pool.bounds.min.with_y(f32::MIN), ..pool.bounds };
            let near = pool.bounds.grown(Vec3::new(1.0, f32::MAX, 1.0));
            let reaches = face.max.y >= pool.bounds.min.y - 0.05;
            reaches && column.contains(wet) && near.contains(face.min) && near.contains(face.max)
        };
        self.fogs.iter().position(covers).filter(|_| polygon.model == 0 && polygon.layers.meets(Layers::SOLID))
    }
}

/// Whether so many solids overlap that shadow rays would be too slow.
fn is_crowded(solids: &StaticSet) -> bool {
    const USUAL_NEIGHBOURS: usize = 128;
    let meshes = solids.meshes().iter().map(|mesh| mesh.placed.bounds());
    let bounds: Vec<_> = solids.convexes().iter().map(|solid| solid.convex.bounds()).chain(meshes).collect();
    overlaps_exceed(USUAL_NEIGHBOURS * bounds.len(), &bounds, &bounds)
}

/// Whether a face of the world is wholly covered.
fn is_buried(polygon: &Polygon, solids: &StaticSet) -> bool {
    const SLACK: f32 = 0.002;
    let lifted = || polygon.corners.iter().map(|&corner| corner + polygon.normal * 2.0 * SLACK);
    if polygon.model == 0 && polygon.layers.meets(Layers::LIQUID) && polygon.normal.y < 0.5 {
        // A liquid's side is seldom against one solid alone, and would flicker through those that it is against.
        let middle = lifted().sum::<Vec3>() / polygon.corners.len() as f32;
        let covered = |point: Vec3| solids.overlap(Shape::POINT, point, Layers::SOLID.into()).is_some();
        return covered(middle) && lifted().all(|corner| covered(corner.lerp(middle, 0.01)));
    }
    let mut buried = false;
    if let Some(first) = lifted().next().filter(|_| polygon.model == 0) {
        solids.convexes_near(Bounds::around(first, Vec3::splat(SLACK)), Layers::SOLID, |solid| {
            let holds =
                |point: Vec3| solid.convex.planes().all(|plane| plane.normal.dot(point) - plane.distance < SLACK);
            buried = buried || lifted().all(holds);
        });
    }
    buried
}
