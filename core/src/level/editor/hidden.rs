//! Which parts of brushes' faces can be seen.

use super::{
    Space,
    bits::{FOG, LIQUID},
    brush::{Brush, BrushIndex, Side},
    polygon::{self, Polygon},
};

/// A face that falls into more pieces than this is cut no further.
const MOST_PIECES: usize = 128;
/// The most polygon splits in one model. Beyond them, faces are kept whole.
const MOST_CUTS: usize = 1 << 25;

/// A polygon to draw, with the numbers of its brush and of that brush's side.
pub(super) type VisiblePolygon = (usize, usize, Polygon);

/// `space` also hides what faces away from everywhere that can be reached.
pub(super) fn visible_polygons(brushes: &[Brush], space: Option<&Space>) -> Vec<VisiblePolygon> {
    let (index, mut shown, mut cuts) = (BrushIndex::new(brushes.iter().enumerate()), Vec::new(), 0);
    for (number, brush) in brushes.iter().enumerate() {
        for (which, side) in brush.sides.iter().enumerate().filter(|(_, side)| brush.draws(side)) {
            let (mut seen, mut drawn) = (vec![side.corners.clone()], vec![side.corners.clone()]);
            for (other, cover) in index.near(&side.corners).into_iter().map(|other| (other, &brushes[other])) {
                let is_same_fluid = brush.contents & cover.contents & (LIQUID | FOG) != 0;
                if other == number || !(cover.is_opaque() || is_same_fluid) || seen.is_empty() || cuts > MOST_CUTS {
                    continue;
                }
                let flush =
                    cover.sides.iter().find(|own| own.plane.normal.dot(side.plane.normal) > 0.0 && lies_on(own, side));
                // Of two faces in one place, the opaque one is drawn, or else the later.
                if flush
                    .is_some_and(|own| !cover.draws(own) || (brush.is_opaque(), number) > (cover.is_opaque(), other))
                {
                    continue;
                }
                cuts += (seen.len() + drawn.len()) * cover.sides.len();
                cut_away(&mut seen, cover);
                // Cuts make cracks and seams, so parts that the depth test hides anyway are not cut off.
                if flush.is_some() || !brush.is_opaque() {
                    cut_away(&mut drawn, cover);
                }
            }
            if seen.into_iter().any(|piece| space.is_none_or(|space| space.is_reached(piece, side.plane.normal))) {
                shown.extend(drawn.into_iter().map(|polygon| (number, which, polygon)));
            }
        }
    }
    shown
}

fn lies_on(own: &Side, side: &Side) -> bool {
    own.plane.side_of(&side.corners) == polygon::Side::On
}

/// Removes what is in a brush or on it.
fn cut_away(pieces: &mut Vec<Polygon>, brush: &Brush) {
    if pieces.len() > MOST_PIECES {
        return;
    }
    for piece in std::mem::take(pieces) {
        let (mut inside, before) = (piece.clone(), pieces.len());
        for side in &brush.sides {
            let [front, back] = side.plane.split(inside);
            inside = back;
            pieces.extend((!front.is_empty()).then_some(front));
        }
        if inside.is_empty() {
            pieces.truncate(before);
            pieces.push(piece);
        }
    }
}
