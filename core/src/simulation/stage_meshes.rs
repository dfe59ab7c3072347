//! A save names the meshes that the stage holds, and does not hold them again.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::Affine3A;
use serde::{Deserialize, Serialize};

use super::Obstacle;
use crate::{
    collision::{Collider, Id, Layers, Material, Mesh, PlacedMesh, SurfaceFlags},
    level::Level,
};

/// A copy of one of the stage's meshes in an obstacle's collider.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct NamedMesh {
    pub obstacle: Id,
    /// Its index among the collider's meshes.
    place: usize,
    triangles: usize,
    hash: u64,
    transform: Affine3A,
    surface: SurfaceFlags,
    first_material: Material,
    layers: Layers,
}

fn with_meshes(collider: &Collider, meshes: Vec<(PlacedMesh, Layers)>) -> Arc<Collider> {
    Arc::new(collider.clone().with_meshes(meshes))
}

/// The obstacles without the stage's meshes, whose names are added to `named`.
pub(super) fn take_out(obstacles: &[(Id, Obstacle)], level: &Level, named: &mut Vec<NamedMesh>) -> Vec<(Id, Obstacle)> {
    let shared: BTreeSet<_> = level.shared_meshes().map(Arc::as_ptr).collect();
    let mut obstacles = obstacles.to_vec();
    for (id, obstacle) in obstacles.iter_mut().filter(|(_, obstacle)| obstacle.chunk().is_none()) {
        let (before, mut own) = (named.len(), Vec::new());
        for (place, &(ref placed, layers)) in obstacle.collider.meshes().iter().enumerate() {
            let mesh = placed.mesh();
            if !shared.contains(&Arc::as_ptr(mesh)) {
                own.push((placed.clone(), layers));
                continue;
            }
            named.push(NamedMesh {
                obstacle: *id,
                place,
                triangles: mesh.triangle_count(),
                hash: mesh.content_hash(),
                transform: placed.transform(),
                surface: placed.surface(),
                first_material: Material(placed.material(0).0.wrapping_sub(mesh.material(0).0)),
                layers,
            });
        }
        if named.len() > before {
            obstacle.collider = with_meshes(&obstacle.collider, own);
        }
    }
    obstacles
}

/// The stage's meshes by their number of triangles, which spares hashing those that no save names.
pub(super) struct StageMeshes<'a>(BTreeMap<usize, Vec<&'a Arc<Mesh>>>);

impl<'a> StageMeshes<'a> {
    pub fn of(level: &'a Level) -> Self {
        let (mut by_count, mut seen) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for mesh in level.shared_meshes().filter(|mesh| seen.insert(Arc::as_ptr(mesh))) {
            by_count.entry(mesh.triangle_count()).or_default().push(mesh);
        }
        Self(by_count)
    }

    /// Gives an obstacle back what [`take_out`] took.
    pub fn put_back(&self, obstacle: &mut Obstacle, named: &[NamedMesh]) -> Result<(), String> {
        let (mut own, mut meshes) = (obstacle.collider.meshes().iter().cloned(), Vec::new());
        for &NamedMesh { place, triangles, hash, transform, surface, first_material, layers, .. } in named {
            meshes.extend(own.by_ref().take(place.saturating_sub(meshes.len())));
            let mesh = self.0.get(&triangles).into_iter().flatten().find(|mesh| mesh.content_hash() == hash);
            let mesh =
                mesh.ok_or("it places a mesh that this stage has not loaded, or whose file has changed since")?;
            let placed = PlacedMesh::new(Arc::clone(mesh), transform).ok_or("a placed mesh is damaged")?;
            meshes.push((placed.with_surface(surface).with_first_material(first_material), layers));
        }
        meshes.extend(own);
        obstacle.collider = with_meshes(&obstacle.collider, meshes);
        Ok(())
    }
}
