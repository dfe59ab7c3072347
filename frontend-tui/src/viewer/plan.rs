//! The level from above, cut at one height as an architect's plan is.
//!
//! It is probed, not rasterised: a map has no faces inside its walls, and those are what a plan shows.

use gardariki_core::{
    collision::{Layers, Query, Shape, SurfaceFlags, Sweep},
    glam::{Affine3A, Mat3, Vec2, Vec3, Vec3Swizzles},
    level::Level,
    view::{DrawList, Line, Viewer},
};

use crate::render::{Facing, Picture};

const WALL: [u8; 3] = [228, 222, 205];
const MOVER: [u8; 4] = [60, 220, 230, 255];
const MARKER: [u8; 4] = [255, 30, 110, 255];
const VOID: [u8; 3] = [0; 3];
/// Floors, from just under the cut to far below it.
const FLOORS: [[u8; 3]; 5] = [[175, 140, 95], [105, 135, 95], [60, 100, 110], [50, 60, 110], [35, 25, 65]];
/// Metres below the cut from each of those to the next, at first. Further down they are further apart.
const FLOOR_STEP: f32 = 1.6;
const LIQUIDS: [(Layers, [u8; 3]); 3] =
    [(Layers::LAVA, [215, 75, 20]), (Layers::SLIME, [70, 175, 40]), (Layers::WATER, [30, 110, 215])];
/// A change of height, in metres, that is drawn as a line.
const LEDGE: f32 = 0.11;
/// The least and most metres that one column may show.
const SCALES: (f32, f32) = (0.02, 200.0);

/// What part of the level is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// Metres from the subject to the middle of the screen, and above it to the cut.
    pub offset: Vec3,
    /// Metres across one column. A row has twice as many.
    pub scale: f32,
}

impl Default for Plan {
    fn default() -> Self {
        Self { offset: Vec3::Y * 0.6, scale: 0.6 }
    }
}

impl Plan {
    pub fn zoom(&mut self, notches: f32) {
        self.scale = (self.scale * 0.8_f32.powf(notches)).clamp(SCALES.0, SCALES.1);
    }

    /// Moves the view by columns and rows.
    pub fn pan(&mut self, cells: Vec2) {
        self.offset += Vec3::new(cells.x, 0.0, cells.y * 2.0) * self.scale;
    }

    /// The middle of the screen, at the height of the cut. It moves by whole cells, so that walls do not shimmer,
    /// and by quarter metres in height, so that every bump does not repaint the floors.
    pub fn centre(&self, subject: Vec3) -> Vec3 {
        let step = Vec3::new(self.scale, 0.25, self.scale * 2.0);
        ((subject + self.offset) / step).round() * step
    }

    /// The world to homogeneous points of a picture with `samples` to a cell. North, which is -Z, is up.
    pub fn to_picture(self, centre: Vec3, samples: Vec2) -> Affine3A {
        let per_metre = samples / Vec2::new(self.scale, self.scale * 2.0);
        let flatten = Mat3::from_cols(Vec3::X * per_metre.x, Vec3::ZERO, Vec3::Y * per_metre.y);
        Affine3A::from_mat3_translation(flatten, (-centre.xz() * per_metre).extend(1.0))
    }

    /// A ring round the subject, and a line the way that it looks. Their size on the screen never changes.
    pub fn marker(&self, at: Vec3, heading: Vec3) -> DrawList {
        const SIDES: usize = 16;
        let spoke = |index: usize| Mat3::from_rotation_y(std::f32::consts::TAU * index as f32 / SIDES as f32) * heading;
        let ring = (0..SIDES).map(|index| [spoke(index), spoke(index + 1)]);
        let mut list = DrawList::default();
        for ends in ring.chain([[heading, heading * 2.2]]) {
            let [from, to] = ends.map(|end| at + end * self.scale * 4.0);
            list.lines.push(Line { from, to, colour: MARKER, through_walls: true });
        }
        list
    }

    /// Fills a cleared picture, with one probe for each `block` of its samples.
    pub fn draw(&self, picture: &mut Picture, level: &Level, centre: Vec3, samples: Vec2, block: (usize, usize)) {
        let (columns, rows) = (picture.width / block.0, picture.height / block.1);
        let step = Vec2::new(block.0 as f32, block.1 as f32 * 2.0) * self.scale / samples;
        let corner = centre.xz() - step * Vec2::new(columns as f32 - 1.0, rows as f32 - 1.0) / 2.0;
        let spots: Vec<Spot> = (0..columns * rows)
            .map(|index| {
                let at = corner + step * Vec2::new((index % columns) as f32, (index / columns) as f32);
                probe(level, Vec3::new(at.x, centre.y, at.y), step / 2.0)
            })
            .collect();
        for (index, spot) in spots.iter().enumerate() {
            let (column, row) = (index % columns, index / columns);
            let around = [(0, 1), (2, 1), (1, 0), (1, 2)].map(|(x, y)| {
                &spots[(row + y).clamp(1, rows) * columns + (column + x).clamp(1, columns) - columns - 1]
            });
            let color = match *spot {
                Spot::Void => VOID,
                // Only the faces of walls are bright. Their insides, and those that face the void, would be clutter.
                Spot::Wall if around.iter().any(|other| matches!(other, Spot::Floor { .. })) => WALL,
                Spot::Wall => WALL.map(|channel| channel / 6),
                Spot::Floor { depth, slope, color } => {
                    let allowed = LEDGE + slope * step.max_element() * 1.5;
                    let above =
                        |other: &&Spot| matches!(other, Spot::Floor { depth: theirs, .. } if depth - theirs > allowed);
                    let shade = if around.iter().any(above) { 0.6 } else { 1.0 };
                    color.map(|channel| (f32::from(channel) * shade) as u8)
                }
            };
            let facing = if matches!(spot, Spot::Floor { .. }) { Facing::of(Vec3::Y) } else { Facing::NONE };
            for sample in 0..block.0 * block.1 {
                let at = (row * block.1 + sample / block.0) * picture.width + column * block.0 + sample % block.0;
                picture.colors[at] = u32::from_le_bytes([color[0], color[1], color[2], 0]);
                picture.facings[at] = facing;
            }
        }
    }
}

/// The boxes of the movers and bodies that reach below the cut.
pub fn outlines(viewer: &Viewer, cut: f32) -> DrawList {
    let mut list = DrawList::default();
    for solid in viewer.frame().solids.iter().filter(|solid| solid.collider.bounds_at(solid.pose).min.y < cut) {
        let corners = solid.collider.bounds().corners().map(|corner| solid.pose.to_world(corner));
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| (from, from | axis))).filter(|(from, to)| from != to);
        let line = |(from, to): (usize, usize)| Line {
            from: corners[from],
            to: corners[to],
            colour: MOVER,
            through_walls: true,
        };
        list.lines.extend(edges.map(line));
    }
    list
}

enum Spot {
    Void,
    Wall,
    Floor { depth: f32, slope: f32, color: [u8; 3] },
}

/// Drops a flat box, as wide as a pixel so that no thin wall is missed.
fn probe(level: &Level, from: Vec3, half: Vec2) -> Spot {
    let bounds = level.bounds();
    let fall = Vec3::NEG_Y * (from.y - bounds.min.y + 1.0).max(0.0);
    let shape = Shape::Box { half: Vec3::new(half.x, 0.0, half.y) };
    let mut sweep = level.solids().sweep(shape, from, fall, Layers::SOLID.with(Layers::LIQUID).into());
    let mut layers = Layers::NONE;
    if let Sweep::Inside(overlap) = sweep
        && !overlap.layers.meets(Layers::SOLID)
    {
        layers = overlap.layers;
        sweep = level.solids().sweep(shape, from, fall, Layers::SOLID.into());
    }
    match sweep {
        Sweep::Inside(_) => Spot::Wall,
        Sweep::Hit(hit) if !hit.surface.has(SurfaceFlags::SKY) => {
            let depth = -fall.y * hit.fraction;
            // Outside a map there are only the backs of its walls and roofs.
            if level.leaves()[level.leaf_at(from + fall * hit.fraction + Vec3::Y * 0.1)].cluster.is_none() {
                return Spot::Void;
            }
            let place = ((1.0 + depth / FLOOR_STEP).log2() * 1.2).min(FLOORS.len() as f32 - 1.001);
            let [high, low] = [0, 1].map(|next| Vec3::from(FLOORS[place as usize + next].map(f32::from)));
            let dry = high.lerp(low, place.fract()).to_array().map(|channel| channel as u8);
            let liquid = LIQUIDS.iter().find(|(liquid, _)| layers.with(hit.layers).meets(*liquid));
            let slope = hit.normal.xz().length() / hit.normal.y.max(0.1);
            Spot::Floor { depth, slope, color: liquid.map_or(dry, |liquid| liquid.1) }
        }
        _ => Spot::Void,
    }
}
