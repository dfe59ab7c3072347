//! From nodes and edges to rectangles and the portals between them.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    Border, COMPASS, GAPS, Hop, NONE, Node, Portal, Region, SIDE, Stance, Stop, Tile, TileSurvey, left_first, tile_at,
};
use crate::{
    agents::{
        Way,
        features::{Dock, Feature, Role},
        path::Act,
        site::Site,
    },
    collision::{Shape, Sweep},
    math::Bounds,
};

impl TileSurvey {
    pub(super) fn finish(&mut self, site: &Site, features: &[&Feature]) -> Tile {
        site.charge(self.nodes.len() as u32 / 2);
        self.find_brinks(site);
        self.prune();
        let (mut tile, mut members) =
            (Tile { weight: self.weight, ..Tile::default() }, Vec::with_capacity(self.nodes.len()));
        let mut firsts = Vec::new();
        for seed in 0..self.nodes.len() as u32 {
            if self.nodes[seed as usize].region == NONE && !self.nodes[seed as usize].is_pruned {
                firsts.push(members.len());
                self.grow(seed, &mut tile, &mut members);
            }
        }
        let region_of = |node: u32| self.nodes[node as usize].region;
        let mut others: Vec<_> =
            self.others.iter().map(|&[from, to]| (region_of(from), region_of(to), from, to)).collect();
        others.retain(|&(from, to, ..)| from != to && from != NONE && to != NONE);
        others.sort_unstable();
        let mut others =
            others.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(|alike| alike[alike.len() / 2]).peekable();
        for (index, first) in (0..).zip(firsts) {
            let starts = [tile.portals.len(), tile.stops.len()];
            (0..4).for_each(|side| self.add_side(site, &mut tile, index, &members[first..], side, features));
            while let Some((from, to, one, other)) = others.next_if(|other| other.0 == index) {
                let [near, far] = [one, other].map(|node| [self.nodes[node as usize].feet; 2]);
                tile.portals.push(Portal { from, to, near, far, slides: self.nodes[one as usize].slope.is_some() });
            }
            let region = &mut tile.regions[index as usize];
            (region.portals, region.stops) =
                (starts[0] as u32..tile.portals.len() as u32, starts[1] as u32..tile.stops.len() as u32);
            region.throws = tile.stops[starts[1]..].iter().any(|stop| stop.throws);
        }
        tile.borders.iter_mut().for_each(|border| border.sort_by_key(|node| node.along));
        self.add_hops(site, &mut tile, features);
        tile.reaches = tile.regions.iter().map(|region| region.reach).collect();
        tile.regions.shrink_to_fit();
        tile.portals.shrink_to_fit();
        tile.stops.shrink_to_fit();
        tile.borders.iter_mut().for_each(Vec::shrink_to_fit);
        tile
    }

    /// Whether the square from a node along one side and the next has four plain edges.
    fn has_face(&self, node: u32, side: usize) -> bool {
        let plain =
            |node: u32, side: usize| self.next(node, side).filter(|_| self.nodes[node as usize].plain >> side & 1 != 0);
        let round = |first: usize, second: usize| plain(plain(node, first)?, second);
        round(side, (side + 1) % 4).is_some_and(|corner| round((side + 1) % 4, side) == Some(corner))
    }

    fn find_brinks(&mut self, site: &Site) {
        let (body, radius) = (site.body, site.body.width / 2.0);
        for index in 0..self.nodes.len() as u32 {
            let node = self.nodes[index as usize];
            if node.class.swims() || node.is_pushed || node.class.brink {
                continue;
            }
            let deck = site.deck(&node.class);
            let drops = |step: IVec2| {
                let from = node.feet + Node::towards(step) * 0.9 * radius + Vec3::Y * (body.step_height + radius);
                let down = Vec3::NEG_Y * 2.0 * (body.step_height + radius);
                Self::beside(node.column, step).is_some()
                    && site.sweep(deck, Shape::POINT, from, down, body.met()) == Sweep::Clear
            };
            let lacks = |side: usize| node.next[side] == NONE;
            self.nodes[index as usize].class.brink = (0..4).any(|side| match lacks(side) {
                true => drops(COMPASS[side]),
                false => {
                    let turn = (side + 1) % 4;
                    !lacks(turn) && self.next(node.next[side], turn).is_none() && drops(COMPASS[side] + COMPASS[turn])
                }
            });
        }
    }

    /// Removes the tight nodes that only fringe open ground. Those in doorways and on narrow bridges stay.
    fn prune(&mut self) {
        let mut is_needed = vec![false; self.nodes.len()];
        self.others.as_flattened().iter().for_each(|&node| is_needed[node as usize] = true);
        for node in &self.nodes {
            // An edge that can be taken only one way, or only by sliding, is not made up for by its neighbours.
            for side in (0..4).filter(|&side| node.next[side] != NONE && node.plain >> side & 1 == 0) {
                let back = self.nodes[node.next[side] as usize].next[(side + 2) % 4];
                is_needed[node.next[side] as usize] |= back == NONE;
            }
        }
        for index in (0..2).flat_map(|_| 0..is_needed.len() as u32) {
            let node = self.nodes[index as usize];
            if !node.is_tight() || node.is_pruned || is_needed[index as usize] {
                continue;
            }
            let is_open = |node: Option<u32>| node.is_some_and(|node| !self.nodes[node as usize].is_tight());
            let sides = || (0..4).filter(|&side| node.next[side] != NONE);
            let faces = || sides().filter(|&side| self.has_face(index, side));
            let fringes = match (0..4).find(|&side| Self::beside(node.column, COMPASS[side]).is_none()) {
                // The next tile may count on one that they share, unless it can get to the open ground along their line.
                Some(out) => {
                    let along = [(out + 1) % 4, (out + 3) % 4];
                    node.is_pushed
                        && along.iter().all(|&side| Self::beside(node.column, COMPASS[side]).is_some())
                        && along.iter().filter(|&&side| node.next[side] != NONE).count() == 1
                        && along.iter().any(|&side| node.plain >> side & 1 != 0 && is_open(self.next(index, side)))
                }
                None => {
                    sides().any(|side| is_open(self.next(index, side)))
                        || faces().any(|side| is_open(self.next(node.next[side], (side + 1) % 4)))
                }
            };
            let is_mutual = |side: usize| self.nodes[node.next[side] as usize].next[(side + 2) % 4] == index;
            // Its neighbours stay joined without it if faces lead from each to the next.
            if fringes && sides().count() == faces().count() + 1 && sides().all(is_mutual) {
                for side in sides() {
                    let other = &mut self.nodes[node.next[side] as usize];
                    other.next[(side + 2) % 4] = NONE;
                    other.plain &= !(1 << ((side + 2) % 4));
                }
                self.nodes[index as usize] = Node { is_pruned: true, next: [NONE; 4], plain: 0, ..node };
            }
        }
    }

    /// Makes the largest rectangle that has a node at its lowest corner, and lists its nodes row by row.
    fn grow(&mut self, seed: u32, tile: &mut Tile, members: &mut Vec<u32>) {
        let first = self.nodes[seed as usize];
        let step = |node: u32, side: usize| {
            let next = self.next(node, side).filter(|_| self.nodes[node as usize].plain >> side & 1 != 0)?;
            let other = &self.nodes[next as usize];
            (other.region == NONE && other.class == first.class && !other.is_pushed && !first.is_pushed).then_some(next)
        };
        let mut rows = [[NONE; SIDE]; SIDE];
        let mut width = std::iter::successors(Some(seed), |&node| step(node, 0))
            .zip(&mut rows[0])
            .map(|(node, room)| *room = node)
            .count();
        let mut best = [width, 1];
        for row in 1..SIDE {
            let mut across = 0;
            while across < width
                && let Some(node) = step(rows[row - 1][across], 1)
                && (across == 0 || step(rows[row][across - 1], 0) == Some(node))
            {
                (rows[row][across], across) = (node, across + 1);
            }
            width = across;
            if width == 0 {
                break;
            }
            // Squares make for fewer portals than strips do.
            let worth = |[width, depth]: [usize; 2]| width * depth * (2 + width.min(depth));
            best = if worth([width, row + 1]) > worth(best) { [width, row + 1] } else { best };
        }
        let (start, index) = (members.len(), tile.regions.len() as u32);
        members.extend(rows[..best[1]].iter().flat_map(|row| &row[..best[0]]));
        members[start..].iter().for_each(|&node| self.nodes[node as usize].region = index);
        let feet = || members[start..].iter().map(|&node| self.nodes[node as usize].feet);
        let Bounds { min, max } = Bounds::of(feet());
        let first_height = if max.y - min.y < 0.02 { NONE } else { tile.heights.len() as u32 };
        tile.heights.extend(feet().map(|feet| feet.y).filter(|_| first_height != NONE));
        tile.regions.push(Region {
            corners: [min.xz(), max.xz()],
            reach: [min.xz(), max.xz()],
            heights: [min.y, max.y],
            size: best.map(|count| count as u8),
            first_height,
            class: first.class,
            cost: first.class.cost(),
            is_tight: first.is_pushed || first.class.brink,
            exits: 0,
            throws: false,
            portals: 0..0,
            stops: 0..0,
            hops: 0..0,
        });
    }

    /// Adds the portals, stops and border nodes along one side of a region, whose nodes `members` begins with.
    fn add_side(&self, site: &Site, tile: &mut Tile, index: u32, members: &[u32], side: usize, features: &[&Feature]) {
        let region = &mut tile.regions[index as usize];
        let [width, depth] = region.size.map(usize::from);
        let (first, stride, count) =
            [(width - 1, width, depth), (width * (depth - 1), 1, width), (0, width, depth), (0, 1, width)][side];
        let nodes = (0..count).map(|along| &self.nodes[members[first + along * stride] as usize]);
        if nodes.clone().all(|node| Self::beside(node.column, COMPASS[side]).is_none()) {
            let along = |node: &Node| {
                if side.is_multiple_of(2) { usize::from(node.column) / SIDE } else { usize::from(node.column) % SIDE }
            };
            tile.borders[side].extend(nodes.map(|node| Border {
                along: along(node) as u8,
                feet: node.feet,
                region: index,
            }));
            region.exits |= 1 << side;
            return;
        }
        let heading = Node::towards(COMPASS[side]);
        let mut run: Option<(u32, [Vec3; 2], [Vec3; 2], bool)> = None;
        if nodes.clone().all(|node| node.plain >> side & 1 != 0) && !region.is_tight {
            region.reach[usize::from(side < 2)] += heading.xz() * site.spacing / 2.0;
        }
        let mut end = |run: Option<(u32, [Vec3; 2], [Vec3; 2], bool)>| {
            let portal = |(to, near, far, is_plain): (_, _, _, bool)| Portal {
                slides: !is_plain,
                from: index,
                to,
                near: left_first(side, near),
                far: left_first(side, far),
            };
            tile.portals.extend(run.map(portal));
        };
        for node in nodes {
            // An edge that goes only one way may lead to a node that has been pruned.
            let Some(next) = self.nodes.get(node.next[side] as usize).filter(|next| next.region != NONE) else {
                end(run.take());
                // Under water there is nothing to leap from, though a teleporter may be swum into.
                let (body, ahead) = (site.body, node.feet + heading * 1.5 * site.spacing);
                let half = Vec3::splat(site.spacing).with_y(body.height / 2.0 + body.step_height);
                let (shape, centre) = site.placed(Shape::Box { half }, ahead + Vec3::Y * body.height / 2.0);
                let throws =
                    features.iter().any(|it| matches!(it.role, Role::Thrower(..)) && it.touches(shape, centre));
                if (throws || node.class.stance != Stance::Submerged)
                    && (side.is_multiple_of(2) || !site.chart.is_row())
                {
                    tile.stops.push(Stop { feet: node.feet, heading, throws });
                }
                continue;
            };
            let is_plain = node.plain >> side & 1 != 0;
            match &mut run {
                Some((to, near, far, true)) if *to == next.region && is_plain => {
                    (near[1], far[1]) = (node.feet, next.feet)
                }
                _ => end(run.replace((next.region, [node.feet; 2], [next.feet; 2], is_plain))),
            }
        }
        end(run);
    }

    /// Adds a ride from each region on a carrier, and the host's links that start in the tile.
    fn add_hops(&self, site: &Site, tile: &mut Tile, features: &[&Feature]) {
        let (body, chart, mut hops) = (site.body, site.chart, Vec::new());
        for feature in features {
            let middle = chart.to_chart(feature.bounds.centre());
            let places =
                tile.regions.iter().enumerate().map(|(index, it)| (index, it, tile.nearest_in(it, it.corners, middle)));
            match feature.role {
                Role::Deck { next: Some((offset, seconds)), waits } => {
                    for (index, _, from) in places.filter(|(_, it, _)| it.class.deck == Some(feature.name)) {
                        let (dock, half) = (feature.dock(), body.shape(false).half());
                        let (to, ends) = (
                            chart.to_chart(chart.to_world(from) + offset),
                            [dock, Dock { position: dock.position + offset, ..dock }],
                        );
                        let centre = from + Vec3::Y * (half.y + 0.02);
                        if site.sweep_in(
                            site.world.level.solids(),
                            body.shape(false),
                            centre,
                            to - from,
                            body.collides_with,
                        ) == Sweep::Clear
                        {
                            let cost = body.speed * (seconds + 1.0) + 12.0 * (from - middle).xz().length();
                            let gate = waits.then_some(dock.mover);
                            hops.push((index, Hop { from, to, way: Way::Ride, act: Act::Ride(ends), cost, gate }));
                        }
                    }
                }
                Role::Link { to, cost } if tile_at(middle, site.spacing) * GAPS as i32 == self.corner => {
                    let distance = |at: Vec3| ((at - middle) * Vec3::new(1.0, 2.0, 1.0)).length();
                    let nearest = places.min_by(|a, b| distance(a.2).total_cmp(&distance(b.2)));
                    if let Some((index, _, from)) =
                        nearest.filter(|found| distance(found.2) < 3.0 * site.spacing + body.height)
                    {
                        let act = Act::Link(feature.name.0);
                        hops.push((index, Hop { from, to: chart.to_chart(to), way: Way::Link, act, cost, gate: None }));
                    }
                }
                _ => {}
            }
        }
        hops.sort_by_key(|hop| hop.0);
        for own in hops.chunk_by(|a, b| a.0 == b.0) {
            tile.regions[own[0].0].hops = tile.hops.len() as u32..(tile.hops.len() + own.len()) as u32;
            tile.hops.extend(own.iter().map(|hop| hop.1));
        }
    }
}

impl Region {
    /// Its middle on the map.
    pub fn middle(&self) -> Vec2 {
        self.corners[0].midpoint(self.corners[1])
    }
}
