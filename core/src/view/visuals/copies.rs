//! Plans the copies of meshes that share their vertices.

use std::ops::Range;

use glam::Mat3;

use super::{Item, Look, Shape, Visuals, distance};
use crate::{
    cameras::CameraPose,
    math::Bounds,
    view::{
        DrawList, Instance, Plan,
        scenery::{Lighting, MeshCopy},
        visibility::Frustum,
    },
};

/// A picture whose copies have more triangles than this draws them all more coarsely.
const MOST_TRIANGLES: usize = 1 << 25;

/// A copy at a level of detail.
#[derive(Clone, Copy)]
pub(super) struct InSight {
    /// The draw list's model that it belongs to, and its number among that one's copies or the world's.
    owner: Option<u32>,
    number: u32,
    /// Its run of the scenery's indices.
    run: [u32; 2],
    is_mirrored: bool,
}

impl InSight {
    pub fn indices(&self) -> Range<usize> {
        self.run[0] as usize..self.run[1] as usize
    }
}

impl Item {
    /// What the instances of one batch have in common: their first index, and whether they are mirrored.
    pub(super) fn instanced(&self) -> Option<(u32, bool)> {
        match self.shape {
            Shape::Copy(copy) if !self.look.moving => Some((copy.run[0], copy.is_mirrored)),
            _ => None,
        }
    }
}

impl Visuals {
    pub(super) fn gather_copies(&mut self, camera: &CameraPose, frustum: &Frustum, list: &DrawList, instanced: bool) {
        let (first, error_per_metre) = (self.items.len(), self.error_per_metre(camera));
        for coarseness in [1.0, 4.0, 16.0, f32::INFINITY] {
            self.items.truncate(first);
            let (movers, mut triangles) = ((0..).zip(&list.models).map(|(owner, draw)| Some((owner, draw))), 0);
            for mover in [None].into_iter().chain(movers) {
                let copies = self.scenery.copies.get(mover.map_or(0, |(_, draw)| draw.model));
                for (number, copy) in (0..).zip(copies.into_iter().flatten()) {
                    let bounds = mover.map_or(copy.bounds, |(_, draw)| {
                        Bounds::of(copy.bounds.corners().map(|corner| draw.pose.to_world(corner)))
                    });
                    if !frustum.sees(bounds) {
                        continue;
                    }
                    let metres = distance(camera.eye, bounds).max(camera.lens.near);
                    let error = coarseness * error_per_metre * metres / copy.instance.stretch().max_element();
                    let indices = self.scenery.shared[copy.surface as usize].within(|| error);
                    triangles += indices.len() / 3;
                    let (material, fog) = (copy.material as usize, mover.and_then(|_| self.scenery.fog_at(bounds)));
                    let moving = !instanced || !self.materials.all[material].script.deforms.is_empty();
                    let shape = Shape::Copy(InSight {
                        owner: mover.map(|(owner, _)| owner),
                        number,
                        run: [indices.start as u32, indices.end as u32],
                        is_mirrored: copy.instance.is_mirrored(),
                    });
                    let look = Look { material, lighting: Lighting::Vertex, fog, moving };
                    self.items.push(Item::new(look, &self.materials.all, bounds, camera.eye, shape));
                }
            }
            if triangles <= MOST_TRIANGLES {
                return;
            }
        }
    }

    fn stored(&self, copy: InSight, list: &DrawList) -> &MeshCopy {
        &self.scenery.copies[copy.owner.map_or(0, |owner| list.models[owner as usize].model)][copy.number as usize]
    }

    /// In the world.
    pub(super) fn instance(&self, copy: InSight, list: &DrawList) -> Instance {
        let own = self.stored(copy, list).instance;
        copy.owner.map(|owner| list.models[owner as usize].pose).map_or(own, |pose| Instance {
            matrix: Mat3::from_quat(pose.rotation) * own.matrix,
            translation: pose.to_world(own.translation),
            ..own
        })
    }

    /// Appends the vertices that a copy's level of detail uses, and its indices counted from the first of them.
    /// `numbers` is room to work in.
    pub(super) fn expand(&self, plan: &mut Plan, copy: InSight, list: &DrawList, numbers: &mut Vec<Option<u32>>) {
        let shared = &self.scenery.shared[self.stored(copy, list).surface as usize].vertices;
        let (instance, first) = (self.instance(copy, list), plan.vertices.len());
        numbers.clear();
        numbers.resize(shared.len(), None);
        for triangle in self.scenery.indices[copy.indices()].as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| {
                *numbers[index as usize - shared.start].get_or_insert_with(|| {
                    plan.vertices.push(instance.vertex(&self.scenery.vertices[index as usize]));
                    (plan.vertices.len() - 1 - first) as u32
                })
            });
            plan.indices.extend(if copy.is_mirrored { [a, c, b] } else { [a, b, c] });
        }
    }
}
