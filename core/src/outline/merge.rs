//! Merges pieces until no two could validly be one.

use std::collections::BTreeSet;

use glam::DVec2;

use super::{
    ring::{self, Ring},
    rules::Rules,
};

/// Two convex pieces have a convex union only if they share a whole edge, so edges are all that is compared.
pub(super) fn neighbours(pieces: &mut Vec<Ring>, rules: &Rules) {
    // A point reached by two cuts differs by a hair, so edges are found by the square that holds their middle.
    let square = |from: DVec2, to: DVec2| (from.midpoint(to) / rules.straight).as_i64vec2();
    let same = |one: DVec2, other: DVec2| one.distance(other) <= rules.straight;
    let mut owners: BTreeSet<(i64, i64, usize, usize)> = BTreeSet::new();
    for index in 0..pieces.len() {
        loop {
            let piece = &pieces[index];
            let merged = ring::edges(piece).enumerate().find_map(|(edge, (from, to))| {
                let [x, y] = square(from, to).to_array();
                let mut near = (x - 1..=x + 1).flat_map(|x| owners.range((x, y - 1, 0, 0)..(x, y + 2, 0, 0)));
                near.find_map(|&(_, _, other, other_edge)| {
                    let (start, end) = ring::edges(&pieces[other]).nth(other_edge)?;
                    if !same(start, to) || !same(end, from) {
                        return None;
                    }
                    let mut union: Ring = around(piece, edge).chain(around(&pieces[other], other_edge)).collect();
                    rules.straighten(&mut union);
                    rules.accept(&union).then_some((other, union))
                })
            });
            let Some((other, union)) = merged else { break };
            pieces[other].clear();
            pieces[index] = union;
        }
        let squares = ring::edges(&pieces[index]).map(|(from, to)| square(from, to));
        owners.extend(squares.enumerate().map(|(edge, square)| (square.x, square.y, index, edge)));
    }
    pieces.retain(|piece| !piece.is_empty());
}

/// The vertices from the end of an edge round to the one before its start.
fn around(piece: &[DVec2], edge: usize) -> impl Iterator<Item = DVec2> {
    (1..piece.len()).map(move |step| piece[(edge + step) % piece.len()])
}
