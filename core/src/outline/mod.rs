//! A drawn outline to convex pieces that a physics engine accepts.
//!
//! ```
//! use gardariki_core::outline::{Settings, decompose};
//!
//! let letter_l = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]];
//! let body = decompose(&[letter_l], &Settings::default())?;
//! assert_eq!((body.pieces.len(), body.area), (2, 3.0));
//! # Ok::<(), gardariki_core::outline::OutlineError>(())
//! ```

mod cells;
mod crossings;
mod limits;
mod merge;
mod picture;
mod read;
mod repair;
mod report;
mod ring;
mod rules;
mod simplify;
mod split;
#[cfg(test)]
mod tests;
mod trim;

pub(crate) use crossings::crossings_of;
use glam::DVec2;
use limits::MAX_CORNERS;
pub(crate) use limits::MAX_POINTS;
pub use picture::picture;
pub use read::{MAX_FILE_BYTES, ReadError, read};
use repair::Grid;
pub use report::{Decomposition, OutlineError, Repair};
use ring::Ring;
use rules::Rules;
pub use rules::Settings;

/// The part of its area that simplifying may add or take away before it is done again, more finely.
const AREA_DRIFT: f64 = 0.004;

/// Cuts an outline into convex pieces that all meet `settings`. Equal input gives equal bits on every platform.
///
/// Points are in metres, and each ring is closed from its last point to its first. Fill is non-zero within a ring and
/// even-odd between rings. Islands form one body.
pub fn decompose(rings: &[impl AsRef<[[f64; 2]]>], settings: &Settings) -> Result<Decomposition, OutlineError> {
    settings.check()?;
    let rings: Vec<&[[f64; 2]]> = rings.iter().map(AsRef::as_ref).collect();
    let grid = Grid::around(&rings)?;
    let rules = Rules::new(settings, &grid);
    let mut repairs = Vec::new();

    let filled = repair::fill(&rings, &grid, settings.tolerance, &mut repairs)?;
    let filled_area = ring::total_area(&filled);
    let mut simple = simplified(&filled, &grid, settings, &mut repairs)?;
    let simple_area = ring::total_area(&simple);

    simple.iter_mut().for_each(|ring| trim::blunt(ring, &rules));
    let mut pieces = cells::pieces(&grid.untangle(&simple), &grid, &rules);
    if settings.merge {
        merge::neighbours(&mut pieces, &rules);
    }
    if pieces.is_empty() {
        return Err(OutlineError::TooThin { area: tidy(filled_area) });
    }

    let area = ring::total_area(&pieces);
    // Snapping to the grid moves each edge by a hair, which is no loss.
    let hair = rules.straight * simple.iter().map(|ring| ring::perimeter(ring)).sum::<f64>() / 4.0;
    debug_assert!(area <= simple_area + 4.0 * hair, "the pieces cover more than the outline");
    let lost = |area: f64| if area > hair { area } else { 0.0 };
    let trimmed = lost(simple_area - area);
    if trimmed > 0.0 {
        repairs.push(Repair::Trimmed { area: tidy(trimmed) });
    }
    let centre = pieces.iter().map(|piece| ring::moment(piece)).sum::<DVec2>() / area;
    Ok(Decomposition {
        position: (grid.origin + centre).map(tidy),
        pieces: pieces
            .iter()
            .map(|piece| piece.iter().map(|&at| (at - centre).map(tidy).as_vec2()).collect())
            .collect(),
        area: tidy(area),
        lost_area: tidy(trimmed + lost(filled_area - simple_area)),
        repairs,
    })
}

/// The outline with fewer corners and nearly the same area.
fn simplified(
    filled: &[Ring],
    grid: &Grid,
    settings: &Settings,
    log: &mut Vec<Repair>,
) -> Result<Vec<Ring>, OutlineError> {
    let corners = |rings: &[Ring]| rings.iter().map(Vec::len).sum::<usize>();
    let within = |tolerance| filled.iter().map(|ring| simplify::within(ring, tolerance)).collect::<Vec<Ring>>();
    let area = ring::total_area(filled);
    let mut tolerance = settings.tolerance;
    let mut simple = within(tolerance);

    // Jitter just beyond the tolerance leaves a fringe of edges that no piece can hold. Trimming it off would move the
    // outline farther than smoothing does, and only inwards.
    let coarser = (2.0 * tolerance).min(settings.weld_distance / 2.0);
    let edges = simple.iter().flat_map(|ring| ring::edges(ring));
    let short = edges.filter(|(from, to)| from.distance(*to) < settings.weld_distance).count();
    if coarser > tolerance && short > (corners(&simple) / 30).max(6) {
        (tolerance, simple) = (coarser, within(coarser));
    }

    let mut finer = [settings.tolerance / 3.0, settings.tolerance / 10.0, 0.0].into_iter();
    loop {
        if corners(&simple) > MAX_CORNERS {
            return Err(OutlineError::TooDetailed { corners: corners(&simple) });
        }
        simple = grid.rings(&grid.untangle(&simple));
        match finer.next().filter(|_| (ring::total_area(&simple) - area).abs() > AREA_DRIFT * area) {
            Some(finer) => (tolerance, simple) = (finer, within(finer)),
            None => break,
        }
    }
    if corners(&simple) < corners(filled) {
        let area_change = tidy(ring::total_area(&simple) - area);
        log.push(Repair::Simplified { from: corners(filled), to: corners(&simple), tolerance, area_change });
    }
    Ok(simple)
}

/// Rounds off the noise of arithmetic, so that an area of 3 reads as 3.
fn tidy(value: f64) -> f64 {
    libm::round(value * 1e10) / 1e10 + 0.0
}
