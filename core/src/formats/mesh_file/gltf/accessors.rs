//! Typed lists in buffer views: packed or strided, quantised, and sparse.

use std::ops::Range;

use glam::{Mat4, Vec4};
use gltf_json::{
    Accessor,
    accessor::{ComponentType, GenericComponentType, IndexComponentType},
    validation::Checked::Valid,
};

use super::{buffers::Buffers, entry};

/// The most elements in an accessor without a view. They take memory, but no bytes of the file.
const MOST_ZEROS: u64 = 1 << 22;

/// How one element is stored.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    component: ComponentType,
    components: usize,
    normalized: bool,
}

impl Layout {
    pub fn of(accessor: &Accessor) -> Result<Self, String> {
        match (accessor.component_type, accessor.type_) {
            (Valid(GenericComponentType(component)), Valid(kind)) => {
                Ok(Self { component, components: kind.multiplicity(), normalized: accessor.normalized })
            }
            _ => Err("its type is unknown".to_owned()),
        }
    }

    fn size(self) -> usize {
        self.component.size() * self.components
    }

    /// Maps a normalized integer to 0..=1, or -1..=1 if it is signed.
    #[inline]
    pub fn dequantise(self, stored: f32) -> f32 {
        match self.component {
            _ if !self.normalized => stored,
            ComponentType::I8 => (stored / 127.0).max(-1.0),
            ComponentType::U8 => stored / 255.0,
            ComponentType::I16 => (stored / 32767.0).max(-1.0),
            ComponentType::U16 => stored / 65535.0,
            ComponentType::U32 | ComponentType::F32 => stored,
        }
    }

    /// The components that it lacks are those of (0, 0, 0, 1).
    #[inline]
    fn vector(self, element: &[u8]) -> Vec4 {
        let mut vector = [0.0, 0.0, 0.0, 1.0];
        for (value, bytes) in vector.iter_mut().zip(element.chunks_exact(self.component.size())) {
            let bits = read_unsigned(bytes);
            *value = self.dequantise(match self.component {
                ComponentType::F32 => f32::from_bits(bits),
                ComponentType::I8 => f32::from(bits as i8),
                ComponentType::I16 => f32::from(bits as i16),
                _ => bits as f32,
            });
        }
        vector.into()
    }
}

#[inline]
fn read_unsigned(bytes: &[u8]) -> u32 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        _ => bytes[0].into(),
    }
}

impl Buffers<'_, '_> {
    pub fn count(&self, accessor: usize) -> Result<usize, String> {
        Ok(usize::try_from(entry(&self.root.accessors, "accessor", accessor)?.count.0).unwrap_or(usize::MAX))
    }

    /// Some elements of an accessor with at least so many components.
    pub fn vectors<T: Clone>(
        &self,
        (accessor, components): (usize, usize),
        range: Range<usize>,
        convert: impl Fn(Vec4) -> T,
    ) -> Result<Vec<T>, String> {
        let fits = |layout: Layout| (components..=4).contains(&layout.components);
        self.elements(accessor, range, fits, |layout, element| convert(layout.vector(element)))
    }

    /// The first so many of an accessor's.
    pub fn matrices(&self, accessor: usize, count: usize) -> Result<Vec<Mat4>, String> {
        self.elements(
            accessor,
            0..count,
            |layout| layout.components == 16,
            |layout, element| {
                let [x, y, z, w] = [0, 1, 2, 3].map(|column| layout.vector(&element[column * element.len() / 4..]));
                Mat4::from_cols(x, y, z, w)
            },
        )
    }

    pub fn indices(&self, accessor: usize) -> Result<Vec<u32>, String> {
        let fits = |layout: Layout| layout.components == 1 && layout.component != ComponentType::F32;
        self.elements(accessor, 0..self.count(accessor)?, fits, |_, element| read_unsigned(element))
    }

    fn elements<T: Clone>(
        &self,
        index: usize,
        range: Range<usize>,
        fits: impl Fn(Layout) -> bool,
        convert: impl Fn(Layout, &[u8]) -> T,
    ) -> Result<Vec<T>, String> {
        let (accessor, count) = (entry(&self.root.accessors, "accessor", index)?, self.count(index)?);
        let read = || {
            let layout = Layout::of(accessor)?;
            if !fits(layout) {
                return Err("its type does not suit its use".to_owned());
            }
            if range.end > count {
                return Err(format!("it has {count} elements, but {} are needed", range.end));
            }
            let size = layout.size();
            let mut values: Vec<T> = match accessor.buffer_view {
                Some(view) => {
                    let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
                    let (bytes, stride) = self.run(view.value(), offset, count, size)?;
                    range.clone().map(|element| convert(layout, &bytes[element * stride..][..size])).collect()
                }
                None if accessor.count.0 > MOST_ZEROS => return Err(format!("it has no data for {count} elements")),
                None => {
                    self.charge_bytes(64 * range.len())?;
                    vec![convert(layout, &[0; 64][..size]); range.len()]
                }
            };
            let Some(sparse) = &accessor.sparse else { return Ok(values) };
            let Valid(IndexComponentType(kind)) = sparse.indices.component_type else {
                return Err("the type of its sparse indices is unknown".to_owned());
            };
            let (changes, at, to) =
                (usize::try_from(sparse.count.0).unwrap_or(usize::MAX), &sparse.indices, &sparse.values);
            let (places, place_stride) = self.run(at.buffer_view.value(), at.byte_offset.0, changes, kind.size())?;
            let (elements, stride) = self.run(to.buffer_view.value(), to.byte_offset.0, changes, size)?;
            self.charge_bytes(changes * size)?;
            for change in 0..changes {
                let place = read_unsigned(&places[change * place_stride..][..kind.size()]) as usize;
                if place >= count {
                    return Err(format!("it replaces element {place}, but has {count}"));
                }
                if range.contains(&place) {
                    values[place - range.start] = convert(layout, &elements[change * stride..][..size]);
                }
            }
            Ok(values)
        };
        read().map_err(|cause| format!("accessor {index}: {cause}"))
    }

    /// The bytes from the first of `count` elements in a view, which are all there, and the step between them.
    fn run(&self, view: usize, offset: u64, count: usize, size: usize) -> Result<(&[u8], usize), String> {
        let bytes = self.view(view)?;
        let stride = self.root.buffer_views[view].byte_stride.map_or(size, |stride| stride.0.max(size));
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        match usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..)?.get(..length)) {
            Some(bytes) => Ok((bytes, stride)),
            None => Err(format!("its {count} elements reach beyond the {} bytes of buffer view {view}", bytes.len())),
        }
    }
}
