//! A collider in a save or a message: a list of its parts, each with its layers.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

use super::{Collider, Piece};
use crate::collision::{Convex, Finish, Layers, Material, Mesh, PlacedMesh, SurfaceFlags};

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Stored(Vec<(Part, Layers)>);

#[derive(Serialize, Deserialize)]
enum Part {
    Convex(Convex),
    Round {
        ends: [Vec3; 2],
        radius: f32,
    },
    /// Triangles that the copies after it can name, counting from zero.
    Mesh(Arc<Mesh>),
    Copy {
        mesh: usize,
        transform: Affine3A,
        surface: SurfaceFlags,
        first_material: Material,
    },
    Finishes(Vec<Finish>),
}

impl From<Collider> for Stored {
    fn from(collider: Collider) -> Self {
        let part = |piece| match piece {
            Piece::Convex(convex) => Part::Convex(convex),
            Piece::Round { ends, radius } => Part::Round { ends, radius },
        };
        let mut parts: Vec<_> = collider.pieces.into_iter().map(|(piece, layers)| (part(piece), layers)).collect();
        let mut known = BTreeMap::new();
        for (placed, layers) in collider.meshes.all {
            let count = known.len();
            let mesh = *known.entry(placed.mesh().content_hash()).or_insert_with(|| {
                parts.push((Part::Mesh(placed.mesh().clone()), Layers::NONE));
                count
            });
            let (transform, surface, first_material) = (placed.transform(), placed.surface, placed.first_material);
            parts.push((Part::Copy { mesh, transform, surface, first_material }, layers));
        }
        parts.extend((!collider.finishes.is_empty()).then_some((Part::Finishes(collider.finishes), Layers::NONE)));
        Self(parts)
    }
}

impl TryFrom<Stored> for Collider {
    type Error = &'static str;

    fn try_from(Stored(parts): Stored) -> Result<Self, Self::Error> {
        let (mut pieces, mut meshes, mut copies, mut finishes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (part, layers) in parts {
            match part {
                Part::Convex(convex) => pieces.push((Piece::Convex(convex), layers)),
                Part::Round { ends, radius } => pieces.push((Piece::Round { ends, radius }, layers)),
                Part::Mesh(mesh) => meshes.push(mesh),
                Part::Finishes(all) => finishes = all,
                Part::Copy { mesh, transform, surface, first_material } => {
                    let placed = meshes.get(mesh).and_then(|mesh| PlacedMesh::new(Arc::clone(mesh), transform));
                    let placed = placed.ok_or("a placed mesh is damaged")?;
                    copies.push((placed.with_surface(surface).with_first_material(first_material), layers));
                }
            }
        }
        let collider = Self::from(pieces).with_finishes(finishes);
        Ok(if copies.is_empty() { collider } else { collider.with_meshes(copies) })
    }
}
