//! Refuses solids that are stacked in one place, where no index could keep a query from testing them all.

use super::LevelError;
use crate::math::Bounds;

/// The most solids whose bounds may reach into one cube of `CELL` metres.
const MOST_TOGETHER: usize = 1 << 13;
const CELL: f32 = 2.0;
/// The most tests of a solid against a cell. Only solids that are nearly too crowded over a wide space need as many.
const MOST_TESTS: usize = 1 << 27;

/// Halves space until each part holds few enough of the solids, given as their bounds.
pub(super) fn check(solids: Vec<Bounds>) -> Result<(), LevelError> {
    let all = solids.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    let (mut waiting, mut tests) = (vec![(all, solids)], 0);
    while let Some((cell, inside)) = waiting.pop() {
        if inside.len() <= MOST_TOGETHER {
            continue;
        }
        tests += 2 * inside.len();
        if cell.size().max_element() <= CELL || tests > MOST_TESTS {
            return Err(LevelError::TooLarge { what: "solids in one place", limit: MOST_TOGETHER });
        }
        let (axis, mut halves) = (cell.size().max_position(), [cell; 2]);
        (halves[0].max[axis], halves[1].min[axis]) = (cell.centre()[axis], cell.centre()[axis]);
        waiting.extend(halves.map(|half| (half, inside.iter().copied().filter(|solid| solid.touches(half)).collect())));
    }
    Ok(())
}
