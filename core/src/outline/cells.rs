//! Triangulates an outline, merges the triangles into convex cells, and covers each with valid pieces.
//!
//! A cell that cannot be covered, such as a sliver, is joined to a neighbour and the two are cut anew. That flips the
//! edge between them, or splits them elsewhere.

use glam::DVec2;
use i_triangle::int::unchecked::IntUncheckedTriangulatable;

use super::{
    repair::{Grid, Island},
    ring::Ring,
    rules::{Corner, Rules},
    split::{Cover, Splitter},
};

/// The most vertices in a cell. Cutting one takes time as the square of this.
const LARGEST_CELL: usize = 160;
/// The most vertices that joining for a better cover may gather, unless one of the cells is larger already.
const LARGEST_JOIN: usize = 24;
/// The splitter's work for one careful search, and for the whole outline before it stops looking for better.
const SEARCH_WORK: usize = 1_500;
const LEAST_WORK: usize = 25_000;
const WORK_PER_CELL: usize = 60;
/// The part of its loss that a cell must win back to be worth cutting anew.
const LEAST_GAIN: f64 = 0.1;

/// Valid pieces that cover as much of the islands as can be found.
pub(super) fn pieces(islands: &[Island], grid: &Grid, rules: &Rules) -> Vec<Ring> {
    let mut splitter = Splitter { rules, work: 0 };
    let mut meshes: Vec<Mesh> = islands.iter().map(|island| Mesh::triangulate(island, grid)).collect();
    let mut losses = Vec::new();
    for (island, mesh) in meshes.iter_mut().enumerate() {
        mesh.merge_convex(rules);
        for cell in 0..mesh.cells.len() {
            if mesh.cells[cell].size > 0 {
                mesh.cells[cell].cover = splitter.quickly(&mesh.ring(cell, &[]));
                losses.push((mesh.cells[cell].cover.lost, island, cell));
            }
        }
    }

    // Jitter beyond the tolerance makes hundreds of losses that nothing mends, so the work goes to the largest.
    losses.sort_by(|one, other| other.0.total_cmp(&one.0));
    let deadline = splitter.work + LEAST_WORK + WORK_PER_CELL * losses.len();
    for (_, island, cell) in losses {
        let mesh = &mut meshes[island];
        while mesh.cells[cell].cover.lost > 0.0
            && splitter.work < deadline
            && mesh.improve(cell, &mut splitter, deadline)
        {}
    }
    meshes.into_iter().flat_map(|mesh| mesh.cells).flat_map(|cell| cell.cover.pieces).collect()
}

/// One side of an edge, with its cell on the left.
#[derive(Clone, Copy)]
struct Side {
    from: DVec2,
    next: usize,
    previous: usize,
    /// The other side, unless this is the outline.
    twin: Option<usize>,
    cell: usize,
}

#[derive(Default)]
struct Cell {
    side: usize,
    /// Its number of sides; zero once it is part of another.
    size: usize,
    cover: Cover,
}

struct Mesh {
    sides: Vec<Side>,
    cells: Vec<Cell>,
}

impl Mesh {
    fn triangulate(island: &Island, grid: &Grid) -> Self {
        let triangles = island.uncheck_triangulate().into_delaunay().triangles;
        let mut sides = Vec::with_capacity(3 * triangles.len());
        for (cell, triangle) in triangles.iter().enumerate() {
            for corner in 0..3 {
                // A triangle's neighbours are listed opposite its vertices.
                let (to, across) = (triangle.vertices[(corner + 1) % 3].point, triangle.neighbors[(corner + 2) % 3]);
                let twin = triangles.get(across).and_then(|other| other.vertices.iter().position(|at| at.point == to));
                sides.push(Side {
                    from: grid.point(triangle.vertices[corner].point),
                    next: 3 * cell + (corner + 1) % 3,
                    previous: 3 * cell + (corner + 2) % 3,
                    twin: twin.map(|corner| 3 * across + corner),
                    cell,
                });
            }
        }
        let cells =
            (0..triangles.len()).map(|cell| Cell { side: 3 * cell, size: 3, cover: Cover::default() }).collect();
        Self { sides, cells }
    }

    /// The sides round a cell, and round the neighbours behind the `opened` ones.
    fn boundary(&self, cell: usize, opened: &[usize]) -> Vec<usize> {
        let pass = |mut side: usize| {
            while let Some(twin) = self.sides[side].twin.filter(|twin| opened.contains(&side) || opened.contains(twin))
            {
                side = self.sides[twin].next;
            }
            side
        };
        let first = pass(self.cells[cell].side);
        std::iter::successors(Some(first), |&side| Some(pass(self.sides[side].next)).filter(|&next| next != first))
            .collect()
    }

    fn ring(&self, cell: usize, opened: &[usize]) -> Ring {
        self.boundary(cell, opened).into_iter().map(|side| self.sides[side].from).collect()
    }

    /// The other cell behind a side.
    fn neighbour(&self, side: usize) -> Option<usize> {
        self.sides[side].twin.map(|twin| self.sides[twin].cell).filter(|&other| other != self.sides[side].cell)
    }

    /// Removes an edge, so that the cell of `side` takes in its neighbour.
    fn open(&mut self, side: usize) {
        let Some(twin) = self.sides[side].twin else { return };
        let (cell, other) = (self.sides[side].cell, self.sides[twin].cell);
        for taken in self.boundary(other, &[]) {
            self.sides[taken].cell = cell;
        }
        for (one, other) in [(side, twin), (twin, side)] {
            let (previous, next) = (self.sides[one].previous, self.sides[other].next);
            (self.sides[previous].next, self.sides[next].previous) = (next, previous);
            self.sides[one].twin = None;
        }
        self.cells[cell].size += std::mem::take(&mut self.cells[other]).size - 2;
        self.cells[cell].side = self.sides[side].next;
    }

    /// The corner that removing an edge would leave at the start of one of its sides.
    fn joined_corner(&self, side: usize, twin: usize) -> [DVec2; 3] {
        let after = self.sides[self.sides[twin].next].next;
        [self.sides[side].previous, side, after].map(|side| self.sides[side].from)
    }

    /// Whether a side alone leaves both angles at its start convex, where the outline is reflex.
    fn resolves(&self, side: usize, rules: &Rules) -> bool {
        let (mut into, mut out) = (self.sides[side].previous, side);
        while let Some(twin) = self.sides[into].twin {
            into = self.sides[twin].previous;
        }
        while let Some(twin) = self.sides[out].twin {
            out = self.sides[twin].next;
        }
        let [from, at, to, end] =
            [into, side, self.sides[out].next, self.sides[side].next].map(|side| self.sides[side].from);
        let reflex = |corner| rules.judge(corner) == Corner::Reflex;
        reflex([from, at, to]) && !reflex([from, at, end]) && !reflex([end, at, to])
    }

    /// Hertel and Mehlhorn's merge, keeping for last the short edges that do most good.
    fn merge_convex(&mut self, rules: &Rules) {
        let mut edges: Vec<(u8, f64, usize, usize)> = (0..self.sides.len())
            .filter_map(|side| self.sides[side].twin.filter(|&twin| twin > side).map(|twin| (side, twin)))
            .map(|(side, twin)| {
                let good = u8::from(self.resolves(side, rules)) + u8::from(self.resolves(twin, rules));
                (good, self.sides[side].from.distance_squared(self.sides[twin].from), side, twin)
            })
            .collect();
        edges.sort_by(|one, other| one.0.cmp(&other.0).then(other.1.total_cmp(&one.1)));

        let is_valid = |mesh: &Self, cell| {
            let mut ring = mesh.ring(cell, &[]);
            rules.straighten(&mut ring);
            rules.accept(&ring)
        };
        // A merge that leaves a flat corner needs a cut again, so it is made only to save an invalid cell.
        for only_to_save in [false, true] {
            for &(_, _, side, twin) in &edges {
                let Some(other) = self.neighbour(side) else { continue };
                let cell = self.sides[side].cell;
                let corners =
                    [self.joined_corner(side, twin), self.joined_corner(twin, side)].map(|at| rules.judge(at));
                if corners.contains(&Corner::Reflex) || self.cells[cell].size + self.cells[other].size > LARGEST_CELL {
                    continue;
                }
                let worthwhile = match only_to_save {
                    false => !corners.contains(&Corner::Flat) && rules.max_vertices > 3,
                    true => !is_valid(self, cell) || !is_valid(self, other),
                };
                if worthwhile {
                    self.open(side);
                }
            }
        }
    }

    /// Looks for a cover that loses less, of the cell alone or with neighbours. Returns whether it took any in.
    fn improve(&mut self, cell: usize, splitter: &mut Splitter, deadline: usize) -> bool {
        let mut doors: Vec<(usize, usize)> = Vec::new();
        for side in self.boundary(cell, &[]) {
            if let Some(other) = self.neighbour(side).filter(|other| doors.iter().all(|(_, known)| known != other)) {
                doors.push((side, other));
            }
        }
        let mut choices: Vec<Vec<(usize, usize)>> = vec![Vec::new()];
        choices.extend(doors.iter().map(|&door| vec![door]));
        choices.extend((doors.len() > 1).then_some(doors));
        choices.retain(|choice| {
            let sizes = || choice.iter().map(|&(_, other)| other).chain([cell]).map(|cell| self.cells[cell].size);
            sizes().sum::<usize>() - sizes().max().unwrap_or(0) <= LARGEST_JOIN
                && sizes().sum::<usize>() <= 2 * LARGEST_CELL
        });

        let lost = self.cells[cell].cover.lost;
        let attempt = |splitter: &mut Splitter, choice: &[(usize, usize)], careful: bool| {
            let opened: Vec<usize> = choice.iter().map(|&(side, _)| side).collect();
            let ring = self.ring(cell, &opened);
            let cover = if careful { splitter.carefully(&ring, SEARCH_WORK) } else { splitter.quickly(&ring) };
            let others: f64 = choice.iter().map(|&(_, other)| self.cells[other].cover.lost).sum();
            (lost + others - cover.lost, opened, cover)
        };
        // Each choice is tried quickly, then the cell alone and the best of the others with care.
        let mut best = (lost * LEAST_GAIN, None);
        let mut promising = (f64::MIN, 0);
        for round in 1..choices.len() + 2 {
            let (choice, careful) = match round.checked_sub(choices.len()) {
                None => (round, false),
                Some(0) => (0, true),
                Some(_) if promising.1 > 0 => (promising.1, true),
                Some(_) => break,
            };
            let (saved, opened, cover) = attempt(splitter, &choices[choice], careful);
            let whole = cover.lost == 0.0;
            if !careful && saved > promising.0 {
                promising = (saved, choice);
            }
            if saved > best.0 || whole {
                best = (saved, Some((opened, cover)));
            }
            if whole || splitter.work >= deadline {
                break;
            }
        }
        let Some((opened, cover)) = best.1 else { return false };
        opened.iter().for_each(|&side| self.open(side));
        self.cells[cell].cover = cover;
        !opened.is_empty()
    }
}
