//! A level's floors, sampled on a grid and joined into the regions that a walker can get about in.

use std::{collections::VecDeque, ops::Range};

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use crate::{
    collision::{Layers, Query, Shape, StaticSet, Sweep},
    math::Bounds,
};

/// The most columns that are sampled, and floors in one of them.
const MOST_COLUMNS: usize = 40_000;
const MOST_STOREYS: usize = 32;
/// The most planes and triangles tested. Only a level with a great many in one place reaches it.
const MOST_WORK: usize = 1 << 25;
/// Metres.
const STEP: f32 = 0.45;
const HEADROOM: f32 = 1.8;

struct Cell {
    feet: Vec3,
    /// How much it counts for: less if it looks like a roof, or the inside of something closed.
    weight: f32,
    neighbours: Vec<usize>,
    region: Option<usize>,
}

/// A connected set of cells. `weight` and `heights` are sums over them.
struct Region {
    first: usize,
    cells: f32,
    weight: f32,
    heights: f32,
    bounds: Bounds,
}

impl Region {
    /// Some levels are cut out of a block, whose top is wider than all that is meant to be walked.
    fn is_carved_below(&self, top: &Self) -> bool {
        self.weight > top.weight / 4.0
            && self.weight > 0.6 * self.cells
            && self.heights / self.cells < top.heights / top.cells - 2.0 * HEADROOM
            && top.bounds.contains(self.bounds.centre().with_y(top.bounds.centre().y))
    }
}

pub(super) struct Regions<'a> {
    solids: &'a StaticSet,
    corner: Vec2,
    spacing: f32,
    counts: [usize; 2],
    cells: Vec<Cell>,
    columns: Vec<Range<usize>>,
    best: Option<usize>,
}

/// Where an upright line crosses a face.
struct Crossing {
    height: f32,
    /// The Y of the face's outward normal.
    up: f32,
    is_triangle: bool,
}

impl<'a> Regions<'a> {
    /// `admits` says whether a body's centre may be at a point.
    pub fn of(solids: &'a StaticSet, bounds: Bounds, admits: impl Fn(Vec3) -> bool) -> Self {
        let parts = solids.meshes().iter().map(|mesh| mesh.placed.mesh().triangle_count());
        let wanted =
            parts.fold(solids.convexes().len(), usize::saturating_add).saturating_mul(128).clamp(1024, MOST_COLUMNS);
        let size = bounds.size().xz();
        let spacing = (size.element_product() / wanted as f32).sqrt().max(size.max_element() / 2048.0).max(0.5);
        let counts = size.to_array().map(|side| (side / spacing) as usize + 1);
        // Off the middle, since seams tend to lie on round numbers.
        let corner = bounds.centre().xz() - Vec2::from(counts.map(|count| count as f32 - 1.0)) * spacing / 2.0
            + Vec2::new(0.013, 0.029);
        let mut regions = Self { solids, corner, spacing, counts, cells: Vec::new(), columns: Vec::new(), best: None };
        let (mut crossings, mut work) = (Vec::new(), 0);
        for column in 0..counts[0] * counts[1] {
            let first = regions.cells.len();
            if work < MOST_WORK {
                let place = corner + Vec2::new((column % counts[0]) as f32, (column / counts[0]) as f32) * spacing;
                work += cross(solids, place, bounds, &mut crossings);
                regions.add_floors(place, &crossings, bounds.max.y, &admits);
            }
            regions.columns.push(first..regions.cells.len());
        }
        regions.join();
        regions
    }

    /// `crossings` run upwards.
    fn add_floors(&mut self, place: Vec2, crossings: &[Crossing], top: f32, admits: impl Fn(Vec3) -> bool) {
        let body = Shape::Capsule { radius: 0.3, half_height: (HEADROOM - STEP) / 2.0 };
        let (first, mut any_sound) = (self.cells.len(), false);
        for (index, floor) in crossings.iter().enumerate() {
            let (ceiling, feet) = (crossings.get(index + 1), vec3(place.x, floor.height, place.y));
            let centre = feet + Vec3::Y * (HEADROOM + STEP) / 2.0;
            if (if floor.is_triangle { floor.up.abs() } else { floor.up }) < 0.7
                || ceiling.is_some_and(|ceiling| ceiling.height - floor.height < HEADROOM)
                || self.cells.len() - first == MOST_STOREYS
                || !admits(centre)
                || self.solids.overlap(body, centre, (Layers::PLAYER | Layers::LIQUID).into()).is_some()
            {
                continue;
            }
            // Triangles block from both sides, but their fronts tell which side was meant to be seen.
            let flush = |other: &&Crossing| floor.height - other.height < 0.01;
            let is_sound = crossings[..=index].iter().rev().take_while(flush).any(|face| face.up > 0.0)
                && ceiling.is_none_or(|ceiling| !ceiling.is_triangle || ceiling.up < 0.0);
            let is_roof = ceiling.is_none() && (any_sound || self.cells.len() > first && floor.height > top - 0.5);
            let weight = if is_sound { 1.0 } else { 0.3 } * if is_roof { 0.1 } else { 1.0 };
            any_sound |= is_sound;
            self.cells.push(Cell { feet, weight, neighbours: Vec::new(), region: None });
        }
    }

    fn can_walk(&self, from: Vec3, to: Vec3) -> bool {
        let (eye, layers) = (from + Vec3::Y * 2.0 * STEP, Layers::PLAYER.into());
        (to.y - from.y).abs() <= STEP + 0.7 * self.spacing && self.solids.ray(eye, to - from, layers) == Sweep::Clear
    }

    fn join(&mut self) {
        let width = self.counts[0];
        for column in 0..self.columns.len() {
            let beside = [(column % width > 0).then(|| column - 1), column.checked_sub(width)];
            for other in beside.into_iter().flatten().flat_map(|beside| self.columns[beside].clone()) {
                for cell in self.columns[column].clone() {
                    if self.can_walk(self.cells[cell].feet, self.cells[other].feet) {
                        self.cells[cell].neighbours.push(other);
                        self.cells[other].neighbours.push(cell);
                    }
                }
            }
        }
        let mut regions = Vec::new();
        for first in 0..self.cells.len() {
            let (mut waiting, mut region) =
                (vec![first], Region { first, cells: 0.0, weight: 0.0, heights: 0.0, bounds: Bounds::EMPTY });
            while let Some(cell) = waiting.pop() {
                let cell = &mut self.cells[cell];
                if cell.region.is_none() {
                    (cell.region, region.bounds) = (Some(first), region.bounds.union(Bounds::of([cell.feet])));
                    (region.cells, region.weight) = (region.cells + 1.0, region.weight + cell.weight);
                    region.heights += cell.feet.y;
                    waiting.extend(&cell.neighbours);
                }
            }
            regions.extend((region.cells > 0.0).then_some(region));
        }
        let by_weight = |a: &&Region, b: &&Region| a.weight.total_cmp(&b.weight);
        let largest = regions.iter().rev().max_by(by_weight);
        let carved =
            largest.and_then(|top| regions.iter().filter(|region| region.is_carved_below(top)).max_by(by_weight));
        self.best = carved.or(largest).map(|region| region.first);
    }

    /// Whether a walker can get from a spot into the largest region.
    pub fn is_in_best(&self, feet: Vec3) -> bool {
        let [x, z] = ((feet.xz() - self.corner) / self.spacing).to_array().map(|place| place as usize);
        let around = [(x, z), (x + 1, z), (x, z + 1), (x + 1, z + 1)].into_iter();
        let columns = around.filter(|&(x, z)| x < self.counts[0] && z < self.counts[1]);
        let mut cells = columns.flat_map(|(x, z)| &self.cells[self.columns[x + z * self.counts[0]].clone()]);
        cells.any(|cell| {
            cell.region == self.best && (cell.feet.y - feet.y).abs() < HEADROOM && self.can_walk(feet, cell.feet)
        })
    }

    /// The floors of the largest region. Those with room around them come first, and of those the most central.
    pub fn best_spots(&self) -> Vec<Vec3> {
        let members: Vec<usize> = (0..self.cells.len()).filter(|&cell| self.cells[cell].region == self.best).collect();
        let middle = members.iter().map(|&cell| self.cells[cell].feet).sum::<Vec3>() / members.len() as f32;
        // Cells from the region's edge, up to as many as make about 3 m.
        let mut room = vec![(3.0 / self.spacing) as u32 + 1; self.cells.len()];
        let mut waiting: VecDeque<_> =
            members.iter().filter(|&&cell| self.cells[cell].neighbours.len() < 4).map(|&cell| (cell, 0)).collect();
        while let Some((cell, steps)) = waiting.pop_front() {
            if steps < room[cell] {
                room[cell] = steps;
                waiting.extend(self.cells[cell].neighbours.iter().map(|&other| (other, steps + 1)));
            }
        }
        let mut ranked: Vec<_> = members
            .iter()
            .map(|&cell| (self.cells[cell].weight * (1 + room[cell]) as f32, self.cells[cell].feet))
            .collect();
        ranked.sort_by(|a, b| {
            b.0.total_cmp(&a.0).then(a.1.distance_squared(middle).total_cmp(&b.1.distance_squared(middle)))
        });
        ranked.into_iter().map(|(_, feet)| feet).collect()
    }
}

/// Fills `crossings` for the upright line at a place, from the lowest up, and says how many things it looked at.
fn cross(solids: &StaticSet, place: Vec2, bounds: Bounds, crossings: &mut Vec<Crossing>) -> usize {
    let at = |height: f32| vec3(place.x, height, place.y);
    let (line, mut work) = (Bounds { min: at(bounds.min.y - 1.0), max: at(bounds.max.y + 1.0) }, 0);
    crossings.clear();
    solids.convexes_near(line, Layers::SOLID, |solid| {
        let (mut low, mut high) = ((f32::MIN, -1.0), (f32::MAX, 1.0));
        for plane in solid.convex.planes() {
            let (beyond, up) = (plane.height_of(at(0.0)), plane.normal.y);
            work += 1;
            match -beyond / up {
                _ if up == 0.0 && beyond > 0.0 => return,
                height if up > 0.0 && height < high.0 => high = (height, up),
                height if up < 0.0 && height > low.0 => low = (height, up),
                _ => {}
            }
        }
        if low.0 <= high.0 + 0.01 {
            let ends = [(low.0.min(high.0), low.1), high];
            crossings.extend(ends.map(|(height, up)| Crossing { height, up, is_triangle: false }));
        }
    });
    solids.meshes_near(line, Layers::SOLID, |_, mesh| {
        mesh.placed.triangles_near(line, |_, corners| {
            let [a, b, c] = corners.map(|corner| corner.xz() - place);
            let weights = vec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let weights = weights / weights.element_sum();
            work += 1;
            if weights.cmpge(Vec3::ZERO).all() && weights.is_finite() {
                let up = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero().y;
                crossings.push(Crossing { height: weights.dot(corners.map(|it| it.y).into()), up, is_triangle: true });
            }
        });
    });
    crossings.sort_by(|a, b| a.height.total_cmp(&b.height).then(a.up.total_cmp(&b.up)));
    work
}
