//! A mesh in a save or a message. Its index is built again, which changes no answer.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Form, Mesh, MeshError};
use crate::collision::Material;

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    form: StoredForm,
    materials: Vec<(u32, Material)>,
}

/// The lists are flat, since readers limit how many there are.
#[derive(Serialize, Deserialize)]
enum StoredForm {
    /// Nine numbers for each.
    Triangles(Vec<f32>),
    /// The heights are bits, since readers refuse the NaN of a hole.
    Field { columns: u32, heights: Vec<u32>, cell: Vec2 },
}

impl From<Mesh> for Stored {
    fn from(mesh: Mesh) -> Self {
        let form = match &mesh.form {
            Form::Triangles(_) => {
                let mut all = vec![[[0.0; 3]; 3]; mesh.triangle_count()];
                mesh.triangles_near(mesh.bounds, &mut |number, corners| all[number as usize] = corners.map(Vec3::into));
                StoredForm::Triangles(all.into_flattened().into_flattened())
            }
            Form::Field(field) => {
                let heights = field.heights.iter().map(|height| height.to_bits()).collect();
                StoredForm::Field { columns: field.cells.x + 1, heights, cell: field.cell }
            }
        };
        Self { form, materials: mesh.materials }
    }
}

impl TryFrom<Stored> for Mesh {
    type Error = MeshError;

    fn try_from(Stored { form, materials }: Stored) -> Result<Self, MeshError> {
        let mesh = match form {
            StoredForm::Triangles(numbers) => Self::of(numbers.len() / 9, &|number| {
                [0, 3, 6].map(|start| Vec3::from_slice(&numbers[9 * number as usize + start..]))
            }),
            StoredForm::Field { columns, heights, cell } => {
                Self::height_field(columns as usize, heights.into_iter().map(f32::from_bits).collect(), cell)
            }
        };
        Ok(mesh?.with_materials(materials))
    }
}
