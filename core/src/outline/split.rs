//! Cuts one small polygon into valid pieces, from its faulty corners to vertices or to new points on its edges.

use glam::DVec2;

use super::{
    ring::{self, Ring, after},
    rules::{Corner, Rules},
    trim,
};

/// How many of the most promising cuts a careful search follows to the end.
const BREADTH: usize = 6;
/// Cuts within cuts, beyond which a part is given up.
const DEEPEST: usize = 200;

/// Valid pieces, and the square metres that they leave uncovered.
#[derive(Clone, Default)]
pub(super) struct Cover {
    pub pieces: Vec<Ring>,
    pub lost: f64,
}

impl Cover {
    fn nothing(ring: &[DVec2]) -> Self {
        Self { pieces: Vec::new(), lost: ring::area(ring).max(0.0) }
    }

    fn and(mut self, other: Self) -> Self {
        self.pieces.extend(other.pieces);
        Self { lost: self.lost + other.lost, ..self }
    }
}

/// A straight cut from a vertex to a point on an edge, which may be the edge's start.
#[derive(Clone, Copy, PartialEq)]
struct Cut {
    vertex: usize,
    edge: usize,
    end: DVec2,
}

impl Cut {
    fn apply(self, ring: &[DVec2], rules: &Rules, [ahead, behind]: &mut [Ring; 2]) {
        let walk = |side: &mut Ring, from: usize, to: usize| {
            if from <= to {
                side.extend(&ring[from..=to]);
            } else {
                side.extend(ring[from..].iter().chain(&ring[..=to]));
            }
        };
        ahead.clear();
        walk(ahead, self.vertex, self.edge);
        if self.end != ring[self.edge] {
            ahead.push(self.end);
        }
        behind.clear();
        behind.push(self.end);
        walk(behind, after(self.edge, ring.len()), self.vertex);
        rules.straighten(ahead);
        rules.straighten(behind);
    }
}

pub(super) struct Splitter<'a> {
    pub rules: &'a Rules,
    /// Vertices of all the parts weighed so far: a clock that is the same on every machine.
    pub work: usize,
}

impl Splitter<'_> {
    /// Takes the most promising cut each time.
    pub fn quickly(&mut self, ring: &[DVec2]) -> Cover {
        self.cover(ring.to_vec(), 0, 0)
    }

    /// Tries other cuts wherever the first loses area, for about as much `work` as is given.
    pub fn carefully(&mut self, ring: &[DVec2], work: usize) -> Cover {
        self.cover(ring.to_vec(), self.work + work, 0)
    }

    fn cover(&mut self, mut ring: Ring, deadline: usize, depth: usize) -> Cover {
        let rules = self.rules;
        rules.straighten(&mut ring);
        let mut trimmed = Cover::default();
        // Trimming a concave part could cut across it.
        if !rules.accept(&ring) && self.faults(&ring, Corner::Reflex).is_empty() {
            let area = ring::area(&ring);
            trim::blunt(&mut ring, rules);
            rules.straighten(&mut ring);
            trimmed.lost = Some(area - ring::area(&ring)).filter(|&lost| lost > area * 1e-12).unwrap_or(0.0);
        }
        if rules.accept(&ring) {
            return Cover { pieces: vec![ring], ..trimmed };
        }
        if ring.len() <= 3 || depth > DEEPEST || ring::area(&ring) < rules.spacing * rules.height / 2.0 {
            return trimmed.and(Cover::nothing(&ring));
        }

        let mut best: Option<([Ring; 2], [Cover; 2])> = None;
        let lost = |covers: &[Cover; 2]| covers[0].lost + covers[1].lost;
        for cut in self.promising_cuts(&mut ring).into_iter().take(BREADTH) {
            let mut sides = Default::default();
            cut.apply(&ring, rules, &mut sides);
            let covers = [0, 1].map(|side| self.cover(sides[side].clone(), 0, depth + 1));
            let done = lost(&covers) == 0.0 || self.work >= deadline;
            if best.as_ref().is_none_or(|(_, best)| lost(&covers) < lost(best)) {
                best = Some((sides, covers));
            }
            if done {
                break;
            }
        }
        let Some((sides, covers)) = best else { return trimmed.and(Cover::nothing(&ring)) };
        sides.into_iter().zip(covers).fold(trimmed, |all, (side, cover)| {
            let again = cover.lost > 0.0 && self.work < deadline;
            all.and(if again { self.cover(side, deadline, depth + 1) } else { cover })
        })
    }

    fn faults(&self, ring: &[DVec2], kind: Corner) -> Vec<usize> {
        (0..ring.len()).filter(|&index| self.rules.judge(ring::corner(ring, index)) == kind).collect()
    }

    /// The edge of a convex ring that is so long that diagonals along it would make slivers.
    fn overlong_edge(&self, ring: &[DVec2]) -> Option<usize> {
        let lengths = ring::edges(ring).map(|(from, to)| from.distance(to)).enumerate();
        let (edge, length) = lengths.max_by(|one, other| one.1.total_cmp(&other.1))?;
        (length * length * self.rules.slope > ring::area(ring) && length > 4.0 * self.rules.spacing).then_some(edge)
    }

    /// Cuts that mend one fault of the ring, the best first. The ring may gain a vertex for them to start from.
    fn promising_cuts(&mut self, ring: &mut Ring) -> Vec<Cut> {
        let count = ring.len();
        let mut cuts = Vec::new();
        let reflex = self.faults(ring, Corner::Reflex);
        if let Some(&vertex) = reflex.get(reflex.len() / 2) {
            cuts_from(ring, vertex, &mut cuts);
        } else if let flat @ [_, ..] = &self.faults(ring, Corner::Flat)[..] {
            let vertex = flat[flat.len() / 2];
            cuts_from(ring, vertex, &mut cuts);
            cuts.extend([count - 2, count - 1, 0].map(|offset| diagonal(ring, vertex + offset, 2)));
        } else if let Some(edge) = self.overlong_edge(ring) {
            ring.insert(edge + 1, ring[edge].midpoint(ring[after(edge, count)]));
            cuts_from(ring, edge + 1, &mut cuts);
        } else {
            let spans = [2, count / 2, (self.rules.max_vertices - 1).min(count - 2)];
            let starts = (0..count).step_by(count.div_ceil(8));
            cuts.extend(starts.flat_map(|start| spans.map(|span| diagonal(ring, start, span))));
            (0..count).step_by(count.div_ceil(4)).for_each(|vertex| cuts_from(ring, vertex, &mut cuts));
        }

        let mut sides = Default::default();
        let mut weighed: Vec<(f64, Cut)> = Vec::with_capacity(cuts.len());
        let size = ring::perimeter(ring);
        for cut in cuts {
            if weighed.iter().all(|(_, other)| *other != cut) {
                cut.apply(ring, self.rules, &mut sides);
                let new_point = if cut.end == ring[cut.edge] { 0.0 } else { 0.2 };
                let length = cut.end.distance(ring[cut.vertex]) / size;
                weighed.push((self.trouble(&sides[0]) + self.trouble(&sides[1]) + new_point + length, cut));
                self.work += count;
            }
        }
        weighed.sort_by(|one, other| one.0.total_cmp(&other.0));
        weighed.into_iter().map(|(_, cut)| cut).collect()
    }

    /// A guess at the cuts that a part still needs, plus a heavy price on the area that it will lose.
    fn trouble(&self, ring: &[DVec2]) -> f64 {
        /// Cuts worth making to save a square as wide as the spacing.
        const PRICE: f64 = 50.0;
        let rules = self.rules;
        let count = ring.len();
        if count < 3 {
            return PRICE;
        }
        let square = rules.spacing * rules.spacing;
        let (mut cuts, mut lost) = (0.0, 0.0);
        let mut last = rules.judge(ring::corner(ring, count - 1));
        for index in 0..count {
            let corner @ [from, at, to] = ring::corner(ring, index);
            let kind = rules.judge(corner);
            match kind {
                Corner::Reflex | Corner::Flat => cuts += 1.0,
                Corner::Sharp => lost += square * (from - at).dot(to - at) / ring::turn(corner) / 2.0,
                Corner::Sound | Corner::Straight => {}
            }
            if rules.welds(from, at) {
                lost += if kind == Corner::Reflex || last == Corner::Reflex { square / 50.0 } else { square / 2.0 };
            }
            last = kind;
        }
        if cuts == 0.0 && lost == 0.0 && count <= rules.max_vertices {
            return if rules.accept(ring) { 0.0 } else { PRICE };
        }
        // Cuts across a thin part make short edges.
        let area = ring::area(ring).max(0.0);
        let width = 2.0 * area / ring::perimeter(ring);
        lost += if count == 3 && cuts > 0.0 { area } else { area * (1.0 - width / rules.spacing).max(0.0) };
        let crowded = ((count - 3) / (rules.max_vertices - 2)) as f64;
        f64::max(cuts, crowded) * (1.0 + rules.spacing / width.max(rules.spacing)) + PRICE * lost.min(area) / square
    }
}

/// The cut from a vertex to the one `span` further on.
fn diagonal(ring: &[DVec2], start: usize, span: usize) -> Cut {
    let edge = (start + span) % ring.len();
    Cut { vertex: start % ring.len(), edge, end: ring[edge] }
}

/// Adds the cuts along a fan of rays from a vertex, and to the ends of the edges that they meet.
fn cuts_from(ring: &[DVec2], vertex: usize, cuts: &mut Vec<Cut>) {
    let corner @ [from, at, to] = ring::corner(ring, vertex);
    let (into, out) = ((at - from).normalize_or_zero(), (to - at).normalize_or_zero());
    let bisector = if into.dot(out) > 0.0 { (into + out).perp() } else { (out - into) * ring::turn(corner).signum() };
    let bisector = bisector.normalize_or_zero();
    let aside = bisector.perp();
    let fan = [0.0, 0.4, -0.4, 1.0, -1.0].map(|slope| bisector + aside * slope);
    let extensions = if ring::turn(corner) <= 0.0 { &[into, -out][..] } else { &[] };
    for &direction in fan.iter().chain(extensions) {
        let Some(hit) = cast(ring, vertex, direction) else { continue };
        cuts.push(hit);
        for end in [hit.edge, after(hit.edge, ring.len())] {
            let cut = Cut { vertex, edge: end, end: ring[end] };
            if !cuts.contains(&cut) && cast(ring, vertex, ring[end] - at) == Some(cut) {
                cuts.push(cut);
            }
        }
    }
}

/// Whether a direction leads from a corner into the polygon, clear of both its edges.
fn leads_inside(corner @ [from, at, to]: [DVec2; 3], direction: DVec2) -> bool {
    let left_of = |edge: DVec2| edge.perp_dot(direction) > 1e-9 * edge.dot(direction).abs();
    let (left_of_in, left_of_out) = (left_of(at - from), left_of(to - at));
    if ring::turn(corner) > 0.0 { left_of_in && left_of_out } else { left_of_in || left_of_out }
}

/// The cut from a vertex to where a ray from it first leaves the polygon.
fn cast(ring: &[DVec2], vertex: usize, direction: DVec2) -> Option<Cut> {
    /// The part of an edge within which a hit is on its end.
    const END: f64 = 1e-9;
    if !leads_inside(ring::corner(ring, vertex), direction) {
        return None;
    }
    let start = ring[vertex];
    let mut nearest: Option<(f64, Option<Cut>)> = None;
    for (edge, (from, to)) in ring::edges(ring).enumerate() {
        let facing = direction.perp_dot(to - from);
        let (across, ahead) = ((from - start).perp_dot(direction), (from - start).perp_dot(to - from));
        let fraction = across / facing;
        if !(-END..=1.0 + END).contains(&fraction) || ahead * facing <= 0.0 || from == start || to == start {
            continue;
        }
        let edge = if fraction > 1.0 - END { after(edge, ring.len()) } else { edge };
        let on_edge = (END..=1.0 - END).contains(&fraction);
        let end = if on_edge { from + (to - from) * fraction } else { ring[edge] };
        // Where a ring touches itself, one place is on it twice, and only one of the two faces the ray.
        let faces = if on_edge { facing > 0.0 } else { leads_inside(ring::corner(ring, edge), -direction) };
        let distance = ahead / facing * if faces { 1.0 } else { 1.0 + 1e-6 };
        if nearest.is_none_or(|(least, _)| distance < least) {
            nearest = Some((distance, faces.then_some(Cut { vertex, edge, end })));
        }
    }
    nearest?.1
}
