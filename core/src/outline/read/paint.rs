//! What a drawing's shapes cover together.

use i_overlay::{
    core::{fill_rule::FillRule, overlay::Overlay, overlay_rule::OverlayRule},
    i_float::int::point::IntPoint,
};

use super::{ReadError, Rings};
use crate::outline::{OutlineError, crossings, ring::Contour};

/// How the rings of one shape are filled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fill {
    NonZero,
    EvenOdd,
    /// Only its line is drawn.
    None,
}

/// The union of the shapes. If none is filled they stay as drawn, so that one inside another makes a hole.
pub(super) fn covered(shapes: Vec<(Fill, Rings)>) -> Result<Rings, ReadError> {
    let is_one_ring = matches!(&shapes[..], [(Fill::NonZero, rings)] if rings.len() == 1);
    let points = || shapes.iter().flat_map(|(_, rings)| rings).flatten();
    let [low, high] =
        [f64::min, f64::max].map(|pick| [0, 1].map(|axis| points().map(|at| at[axis]).fold(f64::NAN, pick)));
    let extent = (high[0] - low[0]).max(high[1] - low[1]);
    if is_one_ring || shapes.iter().all(|(fill, _)| *fill == Fill::None) || !extent.is_normal() {
        return Ok(shapes.into_iter().flat_map(|(_, rings)| rings).collect());
    }
    // A power of two, so that round numbers stay round. The overlay's arithmetic is exact within 30 bits.
    let steps = libm::exp2(28.0 - libm::ceil(libm::log2(extent)));
    let snap = |at: &[f64; 2], axis: usize| libm::round((at[axis] - low[axis]) * steps) as i32;
    let contour =
        |ring: &Vec<[f64; 2]>| ring.iter().map(|at| IntPoint::new(snap(at, 0), snap(at, 1))).collect::<Contour>();
    let of_fill =
        |(fill, rings): &(Fill, Rings)| (*fill, rings.iter().filter(|ring| ring.len() > 2).map(contour).collect());
    let (lines, filled): (Vec<(Fill, Vec<Contour>)>, Vec<_>) =
        shapes.iter().map(of_fill).partition(|(fill, _)| *fill == Fill::None);
    let all: Vec<Contour> = lines.iter().chain(&filled).flat_map(|(_, contours)| contours.clone()).collect();
    crossings::count(&all).ok_or_else(|| ReadError::new(OutlineError::TooTangled))?;

    let resolved =
        |contours: &[Contour], rule| Overlay::from_subj(contours).overlay(OverlayRule::Subject, rule).concat();
    let lines: Vec<Contour> = lines
        .iter()
        .flat_map(|(_, contours)| contours.chunks(1))
        .flat_map(|one| resolved(one, FillRule::NonZero))
        .collect();
    let mut parts = resolved(&lines, FillRule::EvenOdd);
    for (fill, contours) in &filled {
        parts.extend(resolved(contours, if *fill == Fill::EvenOdd { FillRule::EvenOdd } else { FillRule::NonZero }));
    }
    let place = |at: &IntPoint<i32>| [f64::from(at.x) / steps + low[0], f64::from(at.y) / steps + low[1]];
    Ok(resolved(&parts, FillRule::NonZero).iter().map(|contour| contour.iter().map(place).collect()).collect())
}
