//! A save names the meshes that the stage holds, and does not hold them again.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::Affine3A;
use serde::{Deserialize, Serialize};

use super::Obstacle;
use crate::{
    collision::{Collider, Id, Layers, Material, Mesh, PlacedMesh, SurfaceFlags},
    level::Level,
    scene::file_name,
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
    /// By this it is found once its file has been edited.
    #[serde(default)]
    source: Option<MeshSource>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct MeshSource {
    /// The file's name, and the mesh's number in it.
    file: (String, usize),
    /// Takes the mesh to the file's own space.
    frame: Affine3A,
}

/// The meshes of a level's files.
fn sources(level: &Level) -> impl Iterator<Item = (&Arc<Mesh>, MeshSource)> {
    level
        .library()
        .mesh_sources()
        .map(|(path, number, mesh, frame)| (mesh, MeshSource { file: (file_name(path).to_owned(), number), frame }))
}

fn with_meshes(collider: &Collider, meshes: Vec<(PlacedMesh, Layers)>) -> Arc<Collider> {
    Arc::new(collider.clone().with_meshes(meshes))
}

/// The obstacles without the stage's meshes, whose names are added to `named`.
pub(super) fn take_out(obstacles: &[(Id, Obstacle)], level: &Level, named: &mut Vec<NamedMesh>) -> Vec<(Id, Obstacle)> {
    let shared: BTreeSet<_> = level.shared_meshes().map(Arc::as_ptr).collect();
    let (mut obstacles, by_address) = (obstacles.to_vec(), OnceCell::<BTreeMap<_, _>>::new());
    let by_address = || by_address.get_or_init(|| sources(level).map(|(mesh, own)| (Arc::as_ptr(mesh), own)).collect());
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
                source: by_address().get(&Arc::as_ptr(mesh)).cloned(),
            });
        }
        if named.len() > before {
            obstacle.collider = with_meshes(&obstacle.collider, own);
        }
    }
    obstacles
}

/// The stage's meshes by their number of triangles, which spares hashing those that no save names.
pub(super) struct StageMeshes<'a>(BTreeMap<usize, Vec<&'a Arc<Mesh>>>, &'a Level);

impl<'a> StageMeshes<'a> {
    pub fn of(level: &'a Level) -> Self {
        let (mut by_count, mut seen) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for mesh in level.shared_meshes().filter(|mesh| seen.insert(Arc::as_ptr(mesh))) {
            by_count.entry(mesh.triangle_count()).or_default().push(mesh);
        }
        Self(by_count, level)
    }

    /// Gives an obstacle back what [`take_out`] took, and says whether all of it is as it was. A mesh whose file has been
    /// edited takes its new shape, and one that the stage no longer has is left out.
    pub fn put_back(&self, obstacle: &mut Obstacle, named: &[NamedMesh]) -> Result<bool, String> {
        let (mut own, mut meshes, mut is_whole) = (obstacle.collider.meshes().iter().cloned(), Vec::new(), true);
        for &NamedMesh { place, triangles, hash, transform, surface, first_material, layers, ref source, .. } in named {
            meshes.extend(own.by_ref().take(place.saturating_sub(meshes.len())));
            let placed = match self.0.get(&triangles).into_iter().flatten().find(|mesh| mesh.content_hash() == hash) {
                Some(mesh) => Some(PlacedMesh::new(Arc::clone(mesh), transform).ok_or("a placed mesh is damaged")?),
                None => {
                    is_whole = false;
                    source.as_ref().and_then(|old| {
                        let (mesh, new) = sources(self.1).find(|(_, new)| new.file == old.file)?;
                        PlacedMesh::new(mesh.clone(), transform * old.frame.inverse() * new.frame)
                    })
                }
            };
            meshes.extend(placed.map(|own| (own.with_surface(surface).with_first_material(first_material), layers)));
        }
        meshes.extend(own);
        obstacle.collider = with_meshes(&obstacle.collider, meshes);
        Ok(is_whole)
    }
}
