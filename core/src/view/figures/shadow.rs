//! Soft dark discs on the floor, which show where a thing stands and where it will land.

use std::{collections::BTreeMap, sync::Arc};

use glam::{FloatExt, Quat, Vec3};
use smallvec::SmallVec;

use crate::{
    collision::{Filter, Query, Sweep},
    math::{Pose, sin_cos},
    view::{DrawList, Mesh, MeshDraw, Vertex},
};

/// Metres of height at which a shadow has faded away.
const REACH: f32 = 6.0;
const DARKEST: f32 = 0.42;
/// Metres. Radii are rounded to steps of the first, up to the second, so that few meshes serve.
const RADIUS_STEP: f32 = 0.04;
const LARGEST: f32 = 4.0;
const SIDES: u32 = 10;
/// Metres that it lies above the ground, and by which two places may miss each other's planes and be one surface.
const LIFT: f32 = 0.015;
const UNEVEN: f32 = 0.04;
/// How often the way to the edge of a surface is halved.
const HALVINGS: usize = 5;

#[derive(Default)]
pub(super) struct Shadows(BTreeMap<u32, Arc<Mesh>>);

/// What casts a shadow, straight down.
pub(super) struct Caster<'a> {
    /// Its lowest point, and which way is up there.
    pub point: Vec3,
    pub up: Vec3,
    pub radius: f32,
    pub opacity: u8,
    pub world: &'a dyn Query,
    pub filter: Filter<'a>,
    /// Whether the shadow follows steps and edges, which takes some tens of rays. Otherwise it is flat, and takes one.
    pub is_draped: bool,
}

/// The ground under a point of the disc, in the caster's frame.
#[derive(Clone, Copy)]
struct Spot {
    at: Vec3,
    normal: Vec3,
}

impl Spot {
    fn is_within(&self, other: &Self, metres: f32) -> bool {
        let way = other.at - self.at;
        way.dot(self.normal).abs().min(way.dot(other.normal).abs()) < metres
    }

    fn vertex(&self, alpha: f32) -> Vertex {
        let alpha = alpha * (1.0 + self.at.y.min(0.0) / REACH);
        black(self.at + Vec3::Y * LIFT, alpha as u8)
    }
}

impl Shadows {
    pub fn draw(&mut self, list: &mut DrawList, caster: &Caster) {
        let steps = (caster.radius.min(LARGEST) / RADIUS_STEP) as u32 + 1;
        let disc = self.0.entry(steps).or_insert_with(|| Arc::new(disc(steps as f32 * RADIUS_STEP)));
        let frame = Pose { position: caster.point, rotation: Quat::from_rotation_arc(Vec3::Y, caster.up) };
        // Ground may be higher than the point, on the stairs ahead or where a hull hangs below an edge.
        let spot = |point: Vec3| {
            let above = if caster.is_draped { 0.3 + 0.6 * point.length() } else { 0.0 };
            let (from, length) = (frame.to_world(point.with_y(above)), above + REACH);
            let Sweep::Hit(hit) = caster.world.ray(from, caster.up * -length, caster.filter) else { return None };
            let (at, normal) = (point.with_y(above - length * hit.fraction), frame.rotation.conjugate() * hit.normal);
            (normal.y > 0.5).then_some(Spot { at, normal })
        };
        let (middle, alpha) = (spot(Vec3::ZERO), f32::from(caster.opacity) * DARKEST);
        let spots: SmallVec<[_; 2 * SIDES as usize + 1]> =
            disc.vertices().iter().filter(|_| caster.is_draped).map(|vertex| spot(vertex.position)).collect();
        let is_flat = |middle: &Spot| {
            spots
                .iter()
                .all(|spot| spot.is_some_and(|spot| (spot.at - middle.at).dot(middle.normal).abs() < LIFT / 2.0))
        };
        match middle.filter(is_flat) {
            Some(middle) => {
                let (Vertex { position, colour, .. }, tilt) =
                    (middle.vertex(alpha), Quat::from_rotation_arc(Vec3::Y, middle.normal));
                let pose = Pose { position: frame.to_world(position), rotation: frame.rotation * tilt };
                list.meshes.push(MeshDraw::new(disc.clone(), pose, colour));
            }
            None if spots.iter().any(Option::is_some) => {
                list.meshes.push(MeshDraw::new(Arc::new(draped(disc, &spots, spot)), frame, [0, 0, 0, alpha as u8]))
            }
            None => {}
        }
    }
}

/// The disc on the ground under its vertices. A triangle that spans several surfaces is cut at their edges.
fn draped(disc: &Mesh, spots: &[Option<Spot>], spot: impl Fn(Vec3) -> Option<Spot>) -> Mesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for triangle in disc.indices().as_chunks::<3>().0 {
        let corners = triangle.map(|index| (disc.vertices()[index as usize], spots[index as usize]));
        let mut is_drawn = [false; 3];
        for leader in 0..3 {
            let Some(surface) = corners[leader].1.filter(|_| !is_drawn[leader]) else { continue };
            let own = |spot: Option<Spot>| spot.filter(|spot| surface.is_within(spot, UNEVEN));
            let edge = |(inner, mut last): (&Vertex, Spot), outer: &Vertex| {
                let (mut inside, mut outside) = (0.0, 1.0);
                for _ in 0..HALVINGS {
                    let part = f32::midpoint(inside, outside);
                    match own(spot(inner.position.lerp(outer.position, part))) {
                        Some(found) => (inside, last) = (part, found),
                        None => outside = part,
                    }
                }
                last.vertex(f32::from(inner.colour[3]).lerp(outer.colour[3].into(), inside))
            };
            let first = vertices.len() as u32;
            for (corner, is_drawn) in is_drawn.iter_mut().enumerate() {
                let [(from, here), (to, next)] =
                    [corner, (corner + 1) % 3].map(|it| (&corners[it].0, own(corners[it].1)));
                vertices.extend(here.map(|here| here.vertex(from.colour[3].into())));
                match (here, next) {
                    (Some(here), None) => vertices.push(edge((from, here), to)),
                    (None, Some(next)) => vertices.push(edge((to, next), from)),
                    _ => {}
                }
                *is_drawn |= here.is_some();
            }
            triangles.extend((first + 2..vertices.len() as u32).map(|last| [first, last - 1, last]));
        }
    }
    Mesh::new(vertices, triangles)
}

fn black(position: Vec3, alpha: u8) -> Vertex {
    Vertex { position, normal: Vec3::Y, colour: [0, 0, 0, alpha], ..Vertex::default() }
}

fn disc(radius: f32) -> Mesh {
    let rings = (0..SIDES).flat_map(|side| {
        let (sin, cos) = sin_cos(360.0 * side as f32 / SIDES as f32);
        [(0.5, 210), (1.0, 0)].map(|(share, alpha)| black(Vec3::new(sin, 0.0, cos) * radius * share, alpha))
    });
    let triangles = (0..SIDES).flat_map(|side| {
        let (inner, next) = (2 * side, 2 * ((side + 1) % SIDES));
        [[2 * SIDES, inner, next], [inner, inner + 1, next + 1], [inner, next + 1, next]]
    });
    Mesh::new(rings.chain([black(Vec3::ZERO, 255)]).collect(), triangles)
}
