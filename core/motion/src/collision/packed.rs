//! Still solids laid out for sweeps: one cache line each, and the planes that lie along no axis close together.
//!
//! Most brushes are boxes, and most sweeps miss a solid's box, so the other planes are seldom read.

use std::cell::Cell;

use glam::Vec3;
use wide::{f32x4, f32x8};

use super::{
    Layers, Material, Plane, SolidId, StaticSolid, SurfaceFlags,
    cast::{Cast, Clip, Nearest, Owner},
    lanes::Lanes,
    planes::Planes,
};

/// The normals of a record's planes.
const AXIAL: [Vec3; 8] = [Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z, Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::ZERO];

#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Record {
    /// The distances of the six planes along the axes. The two spare lanes are far away.
    axial: f32x8,
    id: SolidId,
    layers: Layers,
    /// Its run of blocks of other planes.
    first_block: u32,
    blocks: u16,
    /// For each axial plane, its place in the palette.
    surfaces: [u16; 7],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Packed {
    records: Vec<Record>,
    others: Planes,
    /// The material that faces the way of each of those. It spares a ray the search of a solid's faces.
    materials: Vec<Material>,
    /// The flags of axial planes, each with the material that faces its way.
    palette: Vec<(SurfaceFlags, Material)>,
}

/// A cast's part of the sums for axial planes, which is the same for every solid.
pub(super) struct Axial<L> {
    offsets: L,
    halves: L,
    approaches: L,
}

impl<L: Lanes> Axial<L> {
    #[inline(always)]
    pub fn of(cast: &Cast) -> Self {
        let (from, half, motion) = (cast.from, cast.half, cast.motion);
        Self { offsets: L::join(-from, from), halves: L::join(half, half), approaches: L::join(motion, -motion) }
    }
}

impl Packed {
    pub fn new(solids: &[StaticSolid]) -> Self {
        let (mut packed, mut places) = (Self::default(), std::collections::HashMap::new());
        // Growing would hold two copies at once. Room that is never written takes no memory.
        packed.records.reserve(solids.len());
        packed.others.reserve(solids.iter().map(|solid| solid.convex.planes.blocks.len()).sum());
        for StaticSolid { id, layers, convex } in solids {
            let (first_block, bounds) = (packed.others.blocks.len(), convex.bounds());
            let (mut axial, mut surfaces) = ([1e30; 8], [SurfaceFlags::NONE; 7]);
            for (index, plane) in convex.planes().enumerate() {
                match AXIAL.iter().position(|&normal| normal == plane.normal) {
                    Some(side) if plane.distance < axial[side] => {
                        (axial[side], surfaces[side]) = (plane.distance, plane.surface)
                    }
                    Some(_) => {}
                    None => {
                        packed.others.append(plane, convex.planes.is_slanted(index));
                        packed.materials.push(convex.material_facing(plane.normal));
                    }
                }
            }
            packed.others.finish_block();
            packed.materials.resize(packed.others.len(), Material::NONE);
            // The indexes cut off what lies outside the bounds, so a brush that lacks these planes gets them anyway.
            for (distance, normal) in
                axial.iter_mut().zip(AXIAL).filter(|(far, normal)| **far == 1e30 && *normal != Vec3::ZERO)
            {
                *distance = normal.dot(bounds.min).max(normal.dot(bounds.max));
            }
            let surfaces = std::array::from_fn(|side| {
                let (surface, material) = (surfaces[side], convex.material_facing(AXIAL[side]));
                *places.entry((surface.0, material)).or_insert_with(|| {
                    packed.palette.push((surface, material));
                    u16::try_from(packed.palette.len() - 1).unwrap_or(0)
                })
            });
            let blocks = (packed.others.blocks.len() - first_block) as u16;
            let axial = f32x8::from_array(axial);
            packed.records.push(Record {
                axial,
                id: *id,
                layers: *layers,
                first_block: first_block as u32,
                blocks,
                surfaces,
            });
        }
        packed
    }

    /// The layers of the solid at `index`, if a point within its bounds is inside it.
    #[inline(always)]
    pub fn contents(&self, index: u32, point: Vec3) -> Layers {
        let (record, point, zero) = (&self.records[index as usize], f32x8::spread(point), [f32x8::ZERO; 3]);
        let blocks = &self.others.blocks[record.first_block as usize..][..usize::from(record.blocks)];
        let outside = blocks.iter().any(|block| block.heights(&point, &zero).simd_gt(f32x8::ZERO).any());
        if outside { Layers::NONE } else { record.layers }
    }

    #[inline(never)]
    fn material_facing(&self, record: &Record, solid: &StaticSolid, normal: Vec3) -> Material {
        let axis = normal.abs().max_position();
        if record.blocks == 0 || normal[axis].abs() == 1.0 {
            self.palette[usize::from(record.surfaces[axis + 4 * usize::from(normal[axis] > 0.0)])].1
        } else {
            solid.convex.material_facing(normal)
        }
    }

    /// Holds a cast against the solid at `index` of those that this was made from.
    #[inline(always)]
    pub fn cast<L: Lanes>(
        &self,
        solids: &[StaticSolid],
        index: u32,
        cast: &Cast,
        axial: &Axial<L>,
        nearest: &mut Nearest,
    ) {
        let (record, mut clip) = (&self.records[index as usize], Clip::<L>::new());
        let heights = axial.offsets - L::load(&record.axial) - axial.halves;
        if !(clip.cut(cast, heights, axial.approaches) & record.layers.meets(cast.filter.layers)) {
            return;
        }
        let first_block = record.first_block as usize;
        let mut slant_in_front = false;
        if record.blocks > 0 {
            clip.any_in_front();
            if !clip.cut_by_blocks(
                cast,
                &self.others.blocks[first_block..][..usize::from(record.blocks)],
                nearest.limit(),
            ) {
                return;
            }
            slant_in_front = clip.any_in_front();
        }
        // The side that is entered, and its material. A capsule enters none, and mostly meets a level floor.
        let known = Cell::new((Vec3::Y, None));
        let side = |entered: usize| {
            let (plane, is_slanted, material) = match entered.checked_sub(8).map(|other| 8 * first_block + other) {
                Some(other) => (self.others.get(other), self.others.is_slanted(other), self.materials[other]),
                None => {
                    let (surface, material) = self.palette[usize::from(record.surfaces[entered])];
                    (
                        Plane { normal: AXIAL[entered], distance: record.axial.as_array()[entered], surface },
                        false,
                        material,
                    )
                }
            };
            known.set((plane.normal, Some(material)));
            (plane, is_slanted)
        };
        if let Some(contact) = clip.contact(cast, &solids[index as usize].convex, nearest.limit(), slant_in_front, side)
            && !cast.filter.ignores(record.id)
        {
            nearest.offer(
                contact,
                Owner { solid: record.id, layers: record.layers },
                index,
                #[inline(always)]
                |contact| {
                    let [low, high]: [f32x4; 2] = wide::bytemuck::cast(record.axial);
                    let material = match known.get() {
                        (normal, material) if normal == contact.normal => {
                            material.unwrap_or_else(|| self.palette[usize::from(record.surfaces[5])].1)
                        }
                        _ => self.material_facing(record, &solids[index as usize], contact.normal),
                    };
                    cast.place_of(contact, [-low, high], material)
                },
            );
        }
    }
}
