//! What a character is drawn as.

use std::sync::Arc;

use glam::Vec3;

use super::{DrawList, Mesh, MeshDraw, timeline::Stance};
use crate::{
    math::{Gaze, Pose},
    simulation::CharacterFrame,
};

const COATS: [[u8; 3]; 6] =
    [[214, 76, 58], [66, 133, 214], [226, 178, 62], [84, 168, 98], [160, 104, 196], [72, 184, 188]];
const VISOR: [u8; 3] = [34, 38, 48];
/// Sizes whose meshes are kept. A scene has a few, standing and crouched.
const MOST_SIZES: usize = 32;

/// Draws characters as pawns with a visor that shows where they look.
#[derive(Default)]
pub(super) struct Figures {
    /// The body and the visor, by the hull's half-size.
    meshes: Vec<(Vec3, [Arc<Mesh>; 2])>,
}

impl Figures {
    /// `opacity` is above zero.
    pub fn draw(&mut self, list: &mut DrawList, character: &CharacterFrame, stance: &Stance, opacity: u8) {
        let half = character.shape.half();
        let radius = (half.x * 0.8).min(half.y);
        let index = self.meshes.iter().position(|(size, _)| *size == half).unwrap_or_else(|| {
            self.meshes.truncate(MOST_SIZES - 1);
            let meshes = [Mesh::capsule(radius, half.y - radius), Mesh::cuboid(Vec3::new(0.62, 0.2, 0.4) * radius)];
            self.meshes.push((half, meshes.map(Arc::new)));
            self.meshes.len() - 1
        });
        let centre = stance.centre + Vec3::Y * stance.step_offset;
        let heading = Gaze { pitch: 0.0, ..stance.gaze };
        let nod = Gaze { pitch: stance.gaze.pitch * 0.4 + 12.0, ..stance.gaze };
        let face = centre + Vec3::Y * (half.y - radius) + nod.forward() * (radius * 0.66);
        let coat = COATS[character.id.0 as usize % COATS.len()];
        for (mesh, (position, gaze, [red, green, blue])) in
            self.meshes[index].1.iter().zip([(centre, heading, coat), (face, nod, VISOR)])
        {
            let (pose, colour) = (Pose { position, rotation: gaze.rotation() }, [red, green, blue, opacity]);
            list.meshes.push(MeshDraw { mesh: mesh.clone(), pose, colour, material: None });
        }
    }
}
