//! Primitives that Draco has packed.

use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use glam::Vec4;
use serde::Deserialize;

use super::buffers::Buffers;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compression {
    buffer_view: usize,
    /// Draco's own number for each of glTF's names.
    attributes: BTreeMap<String, u32>,
}

pub(super) struct Unpacked {
    mesh: Mesh,
    attributes: BTreeMap<String, u32>,
}

impl Unpacked {
    /// It refuses more than `most` triangles.
    pub fn of(packing: &serde_json::Value, buffers: &Buffers, most: usize) -> Result<Self, String> {
        let Compression { buffer_view, attributes } =
            Compression::deserialize(packing).map_err(|error| format!("its Draco packing makes no sense: {error}"))?;
        let limits = DecodeLimits::default().with_max_faces(most as u64).with_max_points(3 * most as u64);
        let (mut packed, mut mesh) = (DecoderBuffer::new(buffers.view(buffer_view)?).with_limits(limits), Mesh::new());
        MeshDecoder::new()
            .decode(&mut packed, &mut mesh)
            .map_err(|error| format!("its Draco data is damaged: {error}"))?;
        Ok(Self { mesh, attributes })
    }

    pub fn points(&self) -> usize {
        self.mesh.num_points()
    }

    pub fn triangles(&self) -> Result<Vec<[u32; 3]>, String> {
        let triangles: Vec<[u32; 3]> = self.mesh.faces().iter().map(|face| face.map(|point| point.0)).collect();
        match triangles.as_flattened().iter().find(|&&index| index as usize >= self.points()) {
            Some(index) => Err(format!("a triangle names vertex {index}, but there are {}", self.points())),
            None => Ok(triangles),
        }
    }

    /// A value for each point. The components that it lacks are those of (0, 0, 0, 1).
    pub fn attribute<T>(
        &self,
        name: &str,
        dequantise: impl Fn(f32) -> f32,
        convert: impl Fn(Vec4) -> T,
    ) -> Result<Vec<T>, String> {
        let attribute = self.attributes.get(name).and_then(|&id| self.mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| format!("its Draco data has no {name}"))?;
        let components = usize::from(attribute.num_components()).clamp(1, 4);
        let vector = |stored: &[f32]| {
            let mut vector = [0.0, 0.0, 0.0, 1.0];
            vector.iter_mut().zip(stored).for_each(|(value, &stored)| *value = dequantise(stored));
            convert(vector.into())
        };
        Ok(attribute.read_f32s(self.points(), components).chunks_exact(components).map(vector).collect())
    }
}
