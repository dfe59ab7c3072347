//! A mesh's primitives, as lists of triangles.

use std::ops::Range;

use glam::Vec4;
use gltf_json::{
    mesh::{self, Mode, Semantic},
    validation::Checked::Valid,
};

use super::{
    Root,
    buffers::Buffers,
    entry,
    materials::{Mapping, gamma_encoded},
    posing::Pose,
};
use crate::formats::{
    colour_bytes,
    mesh_file::{Detail, Primitive, description::Budget},
};

pub(super) struct Reader<'a, 'file> {
    pub buffers: &'a Buffers<'a, 'file>,
    /// For each material.
    pub mappings: &'a [Mapping],
    pub detail: Detail,
    pub budget: Budget,
}

/// The count that the file declares, known before any buffer is read.
pub(super) fn triangles_in(root: &Root, primitive: &mesh::Primitive) -> usize {
    let corners = primitive.indices.or(primitive.attributes.get(&Valid(Semantic::Positions)).copied());
    let count = corners.and_then(|corners| root.accessors.get(corners.value())).map_or(0, |corners| corners.count.0);
    let count = usize::try_from(count).unwrap_or(usize::MAX);
    match primitive.mode {
        Valid(Mode::Triangles) => count / 3,
        Valid(Mode::TriangleStrip | Mode::TriangleFan) => count.saturating_sub(2),
        _ => 0,
    }
}

/// Where a primitive's vertices come from.
pub(super) enum Vertices {
    /// This range of its accessors' elements. Primitives may share long accessors, and each use a little.
    Stored(Range<usize>),
    #[cfg(feature = "draco")]
    Draco(Box<super::draco::Unpacked>),
}

impl Reader<'_, '_> {
    /// `None` for points and lines.
    pub fn primitive(&mut self, primitive: &mesh::Primitive, pose: &Pose) -> Result<Option<Primitive>, String> {
        let Some((mut read, vertices)) = self.at_rest(primitive)? else { return Ok(None) };
        self.morph(primitive, &vertices, pose.weights, &mut read)?;
        self.skin(primitive, &vertices, &pose.joints, &mut read)?;
        Ok(Some(read))
    }

    /// The same before morph targets and skins.
    pub fn at_rest(&mut self, primitive: &mesh::Primitive) -> Result<Option<(Primitive, Vertices)>, String> {
        let positions = primitive.attributes.get(&Valid(Semantic::Positions));
        let Some(positions) = positions.filter(|_| triangles_in(self.buffers.root, primitive) > 0) else {
            return Ok(None);
        };
        let material = primitive.material.map(|material| material.value());
        let mapping = material.map(|material| entry(self.mappings, "material", material)).transpose()?;
        let (triangles, vertices) = self.triangles(primitive, self.buffers.count(positions.value())?)?;

        let positions = self.attribute(primitive, &vertices, (Semantic::Positions, 3), Vec4::truncate)?;
        let mut read = Primitive { positions, triangles, material, ..Primitive::default() };
        if self.detail == Detail::Looks {
            // The level has loaded by now, and can be drawn without any of these.
            let Mapping { set, transform } = mapping.copied().unwrap_or_default();
            let uv = |uv: Vec4| transform.transform_point2(uv.truncate().truncate());
            let colour = |colour| colour_bytes(gamma_encoded(colour));
            read.normals =
                self.attribute(primitive, &vertices, (Semantic::Normals, 3), Vec4::truncate).unwrap_or_default();
            read.uvs = self.attribute(primitive, &vertices, (Semantic::TexCoords(set), 2), uv).unwrap_or_default();
            read.colours = self.attribute(primitive, &vertices, (Semantic::Colors(0), 3), colour).unwrap_or_default();
        }
        Ok(Some((read, vertices)))
    }

    fn triangles(&mut self, primitive: &mesh::Primitive, count: usize) -> Result<(Vec<[u32; 3]>, Vertices), String> {
        #[cfg_attr(not(feature = "draco"), expect(unused_variables))]
        if let Some(packing) = primitive.extensions.as_ref().and_then(|it| it.others.get("KHR_draco_mesh_compression"))
        {
            #[cfg(feature = "draco")]
            {
                // An encoder may split or join a few, but the file's own counts bound the work.
                let most = 2 * triangles_in(self.buffers.root, primitive) + 64;
                let unpacked = super::draco::Unpacked::of(packing, self.buffers, most)?;
                self.budget.take(0, unpacked.points())?;
                return Ok((unpacked.triangles()?, Vertices::Draco(Box::new(unpacked))));
            }
            #[cfg(not(feature = "draco"))]
            return Err("it is packed with Draco, and this program was built without the `draco` feature".to_owned());
        }
        let indices = match primitive.indices {
            Some(indices) => self.buffers.indices(indices.value())?,
            None => {
                // Reading the last position checks `count` before memory is taken for it.
                let positions = primitive.attributes[&Valid(Semantic::Positions)].value();
                self.buffers.vectors((positions, 3), count - 1..count, drop)?;
                (0..count as u32).collect()
            }
        };
        let (first, last) = indices.iter().fold((u32::MAX, 0), |(low, high), &index| (low.min(index), high.max(index)));
        if last as usize >= count {
            return Err(format!("a triangle names vertex {last}, but there are {count}"));
        }
        self.budget.take(0, (last - first) as usize + 1)?;
        let at = |corners: [usize; 3]| corners.map(|corner| indices[corner] - first);
        let triangles = match primitive.mode {
            Valid(Mode::TriangleStrip) => (2..indices.len()).map(|n| at([n - 2, n - 1 + n % 2, n - n % 2])).collect(),
            Valid(Mode::TriangleFan) => (2..indices.len()).map(|n| at([n - 1, n, 0])).collect(),
            _ => (0..indices.len() / 3).map(|n| at([3 * n, 3 * n + 1, 3 * n + 2])).collect(),
        };
        Ok((triangles, Vertices::Stored(first as usize..last as usize + 1)))
    }

    /// Empty if the primitive has no such attribute.
    pub fn attribute<T: Clone>(
        &self,
        primitive: &mesh::Primitive,
        vertices: &Vertices,
        (semantic, components): (Semantic, usize),
        convert: impl Fn(Vec4) -> T,
    ) -> Result<Vec<T>, String> {
        let Some(accessor) = primitive.attributes.get(&Valid(semantic.clone())) else { return Ok(Vec::new()) };
        match vertices {
            Vertices::Stored(range) => self.buffers.vectors((accessor.value(), components), range.clone(), convert),
            #[cfg(feature = "draco")]
            Vertices::Draco(unpacked) => {
                let layout =
                    super::accessors::Layout::of(entry(&self.buffers.root.accessors, "accessor", accessor.value())?)?;
                unpacked.attribute(&semantic.to_string(), |stored| layout.dequantise(stored), convert)
            }
        }
    }
}
