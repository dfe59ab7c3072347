//! Counts overlaps between boxes, to catch input whose cost grows with the square of its size.

use crate::{
    collision::{DynamicSet, Id, Layers, Shape},
    math::Bounds,
};

/// Whether the boxes `of` touch those `among` more than `most` times in all. It stops counting there.
pub(crate) fn overlaps_exceed(most: usize, of: &[Bounds], among: &[Bounds]) -> bool {
    if of.len().saturating_mul(among.len()) <= most {
        return false;
    }
    let (mut set, mut count) = (DynamicSet::default(), 0);
    let shape = |bounds: &Bounds| Shape::Box { half: bounds.size() / 2.0 };
    among.iter().for_each(|bounds| set.add_upright(Id(0), Layers::SOLID, shape(bounds), bounds.centre()));
    set.refresh();
    of.iter().any(|bounds| {
        set.each_overlap(shape(bounds), bounds.centre(), Layers::SOLID.into(), |_| count += 1);
        count > most
    })
}
