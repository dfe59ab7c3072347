//! Fewer corners, within a tolerance, and with the same area.
//!
//! Keeping a subset of the vertices shrinks every curve, and a metre-wide disc by over 1%. So each run of vertices is
//! replaced by the line that fits it best, and the corners are put where those lines meet.

use glam::{DMat2, DVec2};

use super::ring::{self, Ring, after, before};

/// The simplified ring; empty if it is thinner than the tolerance all over.
pub(super) fn within(ring: &[DVec2], tolerance: f64) -> Ring {
    if tolerance == 0.0 {
        return ring.to_vec();
    }
    // Starting at an extreme makes the result the same from every starting vertex. Runs may wrap, so go round twice.
    let order = |&one: &usize, &other: &usize| {
        ring[one].x.total_cmp(&ring[other].x).then(ring[one].y.total_cmp(&ring[other].y))
    };
    let first = (0..ring.len()).min_by(order).unwrap_or(0);
    let stroke = Stroke { twice: [&ring[first..], ring, &ring[..first]].concat(), count: ring.len(), tolerance };

    let mut breaks = stroke.breaks();
    if breaks.len() < 3 {
        return Vec::new();
    }
    stroke.join_runs(&mut breaks);
    // A corner is a compromise between two lines, which now and then leaves a vertex too far away.
    loop {
        let corners = stroke.corners(&breaks);
        let strays: Vec<usize> = (0..breaks.len()).filter_map(|run| stroke.stray(&breaks, &corners, run)).collect();
        if strays.is_empty() {
            return corners;
        }
        breaks.extend(strays);
        breaks.sort_unstable();
    }
}

struct Stroke {
    twice: Vec<DVec2>,
    count: usize,
    tolerance: f64,
}

/// A line, as offsets from the two ends of a run.
struct Fit {
    normal: DVec2,
    offsets: [f64; 2],
}

impl Stroke {
    fn run(&self, from: usize, to: usize) -> &[DVec2] {
        &self.twice[from..=if to > from { to } else { to + self.count }]
    }

    /// The vertices that Douglas and Peucker's method keeps, in order.
    fn breaks(&self) -> Vec<usize> {
        /// Past this depth runs are halved, which bounds the time that a zigzag takes.
        const DEEPEST: usize = 40;
        let mut breaks = Vec::new();
        let mut runs = vec![(0, self.count, 0)];
        while let Some((from, to, depth)) = runs.pop() {
            let (start, end) = (self.twice[from], self.twice[to]);
            match self.farthest(from, to, |point| ring::distance_squared(point, start, end)) {
                Some(farthest) => {
                    let middle = if depth < DEEPEST { farthest } else { from.midpoint(to) };
                    runs.extend([(middle, to, depth + 1), (from, middle, depth + 1)]);
                }
                None => breaks.push(from),
            }
        }
        breaks
    }

    /// The vertex between two others that is farthest out of tolerance.
    fn farthest(&self, from: usize, to: usize, distance_squared: impl Fn(DVec2) -> f64) -> Option<usize> {
        let mut worst = (self.tolerance * self.tolerance, None);
        for index in from + 1..to {
            let distance = distance_squared(self.twice[index]);
            if distance > worst.0 {
                worst = (distance, Some(index));
            }
        }
        worst.1
    }

    /// Drops the breaks that only jitter made: those whose two runs one line fits.
    fn join_runs(&self, breaks: &mut Vec<usize>) {
        const PASSES: usize = 20;
        for _ in 0..PASSES {
            let count = breaks.len();
            let mut kept: Vec<usize> = Vec::with_capacity(count);
            let mut just_joined = false;
            for index in 0..count {
                let from = kept.last().copied().unwrap_or(breaks[count - 1]);
                let to = if index + 1 < count { breaks[index + 1] } else { kept[0] };
                just_joined = !just_joined && kept.len() + count - index > 3 && self.is_straight(self.run(from, to));
                if !just_joined {
                    kept.push(breaks[index]);
                }
            }
            *breaks = kept;
            if breaks.len() == count {
                break;
            }
        }
    }

    fn is_straight(&self, run: &[DVec2]) -> bool {
        let Fit { normal, offsets } = fit(run);
        let (from, to) = (run[0] + normal * offsets[0], run[run.len() - 1] + normal * offsets[1]);
        run.iter().all(|&point| ring::distance_squared(point, from, to) <= self.tolerance * self.tolerance)
    }

    /// Where the runs' lines meet, or as near to that as the tolerance allows.
    fn corners(&self, breaks: &[usize]) -> Ring {
        /// Keeps the meeting of nearly parallel lines from sliding along them.
        const STIFFNESS: f64 = 0.01;
        let count = breaks.len();
        let fits: Vec<Fit> = (0..count).map(|run| fit(self.run(breaks[run], breaks[after(run, count)]))).collect();
        let limit = |shift: DVec2| shift.clamp_length_max(self.tolerance);
        let shifts: Vec<DVec2> = (0..count)
            .map(|index| {
                let (into, out) = (&fits[before(index, count)], &fits[index]);
                let outer = |normal: DVec2| DMat2::from_cols(normal * normal.x, normal * normal.y);
                let system = outer(into.normal) + outer(out.normal) + DMat2::IDENTITY * STIFFNESS;
                limit(system.inverse() * (into.normal * into.offsets[1] + out.normal * out.offsets[0]))
            })
            .collect();
        let rough: Ring = (0..count).map(|index| self.twice[breaks[index]] + shifts[index]).collect();

        // The corners that have moved share what area is still missing. Exact corners stay exact.
        let outward = |index: usize| {
            let [from, _, to] = ring::corner(&rough, index);
            if shifts[index] == DVec2::ZERO { DVec2::ZERO } else { (from - to).perp() / 2.0 }
        };
        let reach: f64 = (0..count).map(|index| outward(index).length()).sum();
        let missing = ring::area(&self.twice[..self.count]) - ring::area(&rough);
        let growth = if reach > 0.0 { missing / reach } else { 0.0 };
        let place =
            |index| self.twice[breaks[index]] + limit(shifts[index] + outward(index).normalize_or_zero() * growth);
        (0..count).map(place).collect()
    }

    /// The vertex of a run that is farthest out of tolerance from its edge and the two beside that.
    fn stray(&self, breaks: &[usize], corners: &[DVec2], run: usize) -> Option<usize> {
        let next = after(run, breaks.len());
        let ([behind, from, to], ahead) = (ring::corner(corners, run), corners[after(next, breaks.len())]);
        let distance = |point| match ring::distance_squared(point, from, to) {
            near if near <= self.tolerance * self.tolerance => near,
            far => far.min(ring::distance_squared(point, behind, from)).min(ring::distance_squared(point, to, ahead)),
        };
        let end = breaks[next] + if next == 0 { self.count } else { 0 };
        self.farthest(breaks[run], end, distance).map(|index| index % self.count)
    }
}

/// The least-squares line of a run, which cuts off as much area as it adds.
fn fit(run: &[DVec2]) -> Fit {
    let (along, length) = (run[run.len() - 1] - run[0]).normalize_and_length();
    if run.len() == 2 || length == 0.0 {
        return Fit { normal: along.perp(), offsets: [0.0; 2] };
    }
    let (mut area, mut moment, mut last) = (0.0, 0.0, DVec2::ZERO);
    for &point in &run[1..] {
        let here = DVec2::new(along.dot(point - run[0]) / length, along.perp_dot(point - run[0]));
        area += (here.x - last.x) * (last.y + here.y) / 2.0;
        moment += (here.x - last.x) * (last.y * (2.0 * last.x + here.x) + here.y * (last.x + 2.0 * here.x)) / 6.0;
        last = here;
    }
    Fit { normal: along.perp(), offsets: [4.0 * area - 6.0 * moment, 6.0 * moment - 2.0 * area] }
}
