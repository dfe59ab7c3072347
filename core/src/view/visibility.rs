//! What can be seen: by the level's potentially visible sets, and by the camera's frustum.

use glam::{Vec3, Vec3A};

use crate::{cameras::CameraPose, level::Level, math::Bounds, view::scenery::Scenery};

/// The four sides of what a camera sees.
pub(super) struct Frustum {
    eye: Vec3A,
    /// Pointing inwards.
    normals: [Vec3A; 4],
}

impl Frustum {
    pub fn of(camera: &CameraPose) -> Self {
        let (wide, high) = camera.lens.spread();
        let normals = [[1.0, 0.0, -wide], [-1.0, 0.0, -wide], [0.0, 1.0, -high], [0.0, -1.0, -high]];
        Self { eye: camera.eye.into(), normals: normals.map(|normal| camera.rotation * Vec3A::from(normal)) }
    }

    /// Never false for bounds in sight, and seldom true for others.
    pub fn sees(&self, bounds: Bounds) -> bool {
        let (centre, half) = (Vec3A::from(bounds.centre()) - self.eye, Vec3A::from(bounds.size()) * 0.5);
        self.normals.iter().all(|normal| normal.dot(centre) + normal.abs().dot(half) >= 0.0)
    }
}

/// The world's surfaces that may be seen from the eye's cluster. Worked out again only when the eye leaves it.
#[derive(Default)]
pub(super) struct VisibleSet {
    cluster: Option<u32>,
    surfaces: Option<Vec<u32>>,
}

impl VisibleSet {
    pub fn from(&mut self, eye: Vec3, level: &Level, scenery: &Scenery) -> &[u32] {
        let cluster = level.leaves()[level.leaf_at(eye)].cluster.filter(|_| !scenery.clusters.is_empty());
        if std::mem::replace(&mut self.cluster, cluster) != cluster {
            self.surfaces = None;
        }
        self.surfaces.get_or_insert_with(|| {
            let world = scenery.models.first().cloned().unwrap_or_default();
            if cluster.is_none() {
                return world.map(|surface| surface as u32).collect();
            }
            let mut seen = vec![false; scenery.surfaces.len()];
            let in_sight = scenery.clusters.iter().filter(|&(&there, _)| level.cluster_sees(cluster, Some(there)));
            in_sight.flat_map(|(_, surfaces)| surfaces).for_each(|&surface| seen[surface as usize] = true);
            world.filter(|&surface| seen[surface]).map(|surface| surface as u32).collect()
        })
    }

    /// Whether something within these bounds may be seen from the eye last given.
    pub fn includes(&self, bounds: Bounds, level: &Level) -> bool {
        /// What reaches into more leaves is taken to be in sight.
        const MOST_LEAVES: usize = 256;
        let mut leaves = 0;
        let sees = |leaf: usize| {
            leaves += 1;
            leaves > MOST_LEAVES || level.cluster_sees(self.cluster, level.leaves()[leaf].cluster)
        };
        self.cluster.is_none() || level.any_leaf_touching(bounds, sees)
    }
}
