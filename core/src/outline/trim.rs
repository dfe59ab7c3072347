//! Gives up what no way of cutting could keep: sharp tips, and short edges between convex corners.

use glam::DVec2;

use super::{
    ring::{self, Ring},
    rules::{Corner, Rules},
};

/// New edges are this much longer than the least, so that snapping to the grid leaves them long enough.
const ROOM: f64 = 1.02;

/// Trims a ring, only ever on its left. A ring of which nothing can be kept is left with under three vertices.
pub(super) fn blunt(ring: &mut Ring, rules: &Rules) {
    // The ring turns past a fixed window, so each change costs the same however long the ring is.
    let mut ahead = std::collections::VecDeque::from(std::mem::take(ring));
    let (mut unchanged, mut changes_left) = (0, 4 * ahead.len());
    while unchanged < ahead.len() && ahead.len() >= 3 && changes_left > 0 {
        let window = [ahead[ahead.len() - 1], ahead[0], ahead[1], ahead[2]];
        match blunt_tip(window, rules).or_else(|| lengthen_edge(window, rules)) {
            Some(replacement) => {
                ahead.drain(..2);
                replacement.into_iter().rev().for_each(|point| ahead.push_front(point));
                ahead.rotate_right(1);
                (unchanged, changes_left) = (0, changes_left - 1);
            }
            None => {
                ahead.rotate_left(1);
                unchanged += 1;
            }
        }
    }
    *ring = ahead.into();
}

/// What replaces `tip` and `to`, if the first is sharp.
fn blunt_tip([from, tip, to, _]: [DVec2; 4], rules: &Rules) -> Option<Ring> {
    if rules.judge([from, tip, to]) != Corner::Sharp {
        return None;
    }
    let ((back, back_length), (on, on_length)) =
        ((from - tip).normalize_and_length(), (to - tip).normalize_and_length());
    let depth = (rules.spacing.max(rules.height) * ROOM / back.distance(on)).min(back_length).min(on_length);
    // A leg with no room left for an edge goes whole.
    let legs = [(back, back_length), (on, on_length)].into_iter().filter(|(_, length)| length - depth >= rules.spacing);
    Some(legs.map(|(leg, _)| tip + leg * depth).chain([to]).collect())
}

/// What replaces `one` and `other`, if both are convex and too close: the choice that loses least.
fn lengthen_edge([from, one, other, to]: [DVec2; 4], rules: &Rules) -> Option<Ring> {
    if !rules.welds(one, other) {
        return None;
    }
    let convex = |corner| rules.judge(corner) != Corner::Reflex;
    if !convex([from, one, other]) || !convex([one, other, to]) {
        return None;
    }
    let (back, on) = (slide(one, from, other, rules), slide(other, to, one, rules));
    let loses_less = ring::turn([back.unwrap_or(from), one, other]) <= ring::turn([one, other, on.unwrap_or(to)]);
    Some(if loses_less { back.into_iter().chain([other]).collect() } else { [one].into_iter().chain(on).collect() })
}

/// The first point from `start` towards `end` that is far enough from `other`, if that leaves room for an edge.
fn slide(start: DVec2, end: DVec2, other: DVec2, rules: &Rules) -> Option<DVec2> {
    let (along, length) = (end - start).normalize_and_length();
    let (offset, spacing) = (other - start, rules.spacing * ROOM);
    let aside = along.perp_dot(offset);
    let distance = along.dot(offset) + (spacing * spacing - aside * aside).sqrt();
    (length - distance >= spacing).then(|| start + along * distance)
}
