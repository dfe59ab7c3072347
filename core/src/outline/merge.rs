//! Merges pieces until no two could validly be one.

use std::collections::BTreeMap;

use glam::DVec2;

use super::{
    ring::{self, Ring},
    rules::Rules,
};

/// Two convex pieces have a convex union only if they share a whole edge, so edges are all that is compared.
pub(super) fn neighbours(pieces: &mut Vec<Ring>, rules: &Rules) {
    // A point reached by two cuts differs in its last bits. The odd offset keeps round numbers off the boundaries.
    let key = |from: DVec2, to: DVec2| [from.x, from.y, to.x, to.y].map(|at| (at / rules.straight + 0.37) as i64);
    let mut owners: BTreeMap<[i64; 4], (usize, usize)> = BTreeMap::new();
    for index in 0..pieces.len() {
        loop {
            let piece = &pieces[index];
            let merged = ring::edges(piece).enumerate().find_map(|(edge, (from, to))| {
                let &(other, other_edge) = owners.get(&key(to, from))?;
                if pieces[other].is_empty() {
                    return None;
                }
                let mut union: Ring = around(piece, edge).chain(around(&pieces[other], other_edge)).collect();
                rules.straighten(&mut union);
                rules.accept(&union).then_some((other, union))
            });
            let Some((other, union)) = merged else { break };
            pieces[other].clear();
            pieces[index] = union;
        }
        owners.extend(ring::edges(&pieces[index]).enumerate().map(|(edge, (from, to))| (key(from, to), (index, edge))));
    }
    pieces.retain(|piece| !piece.is_empty());
}

/// The vertices from the end of an edge round to the one before its start.
fn around(piece: &[DVec2], edge: usize) -> impl Iterator<Item = DVec2> {
    (1..piece.len()).map(move |step| piece[(edge + step) % piece.len()])
}
