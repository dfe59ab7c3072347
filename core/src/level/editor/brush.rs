//! A written brush as a solid, or why it is none.

use glam::{DVec3, Vec3};

use super::{
    Frame, Kind,
    bits::*,
    polygon::{Plane, Polygon},
};
use crate::{
    collision::{self, Convex, DynamicSet, Id, Layers, Shape, SurfaceFlags},
    formats::editor_map::{self, Face, Family},
    math::{Bounds, MAX_DISTANCE},
};

pub(super) struct Brush<'a> {
    /// In place of surface flags, each plane has the number of its face in `faces`.
    pub convex: Convex,
    pub faces: Vec<(&'a Face, Kind)>,
    pub sides: Vec<Side>,
    pub contents: u32,
}

/// A face that has an area.
pub(super) struct Side {
    pub face: usize,
    pub plane: Plane,
    pub corners: Polygon,
}

impl<'a> Brush<'a> {
    /// `origin` is that of its model, in the world. An error is a line number and a cause.
    pub fn new(
        written: &'a editor_map::Brush,
        (frame, origin): (Frame, DVec3),
        family: Family,
        kinds: &[Kind],
    ) -> Result<Self, (usize, String)> {
        let (mut planes, mut faces, mut flat) = (Vec::new(), Vec::new(), None);
        for face in &written.faces {
            // Editors leave such faces in brushes that are whole without them.
            let Some(normal) = face.normal() else {
                flat.get_or_insert(face.line);
                continue;
            };
            let normal = frame.turn(DVec3::select(normal.abs().cmplt(DVec3::splat(1e-7)), DVec3::ZERO, normal));
            let distance = normal.dot(frame.to_world(face.points[0]) - origin) as f32;
            planes.push(collision::Plane {
                normal: normal.as_vec3(),
                distance,
                surface: SurfaceFlags(faces.len() as u32),
            });
            faces.push((face, kinds[face.texture].on(face, family)));
        }
        let is_near =
            |convex: &Convex| convex.bounds().min.abs().max(convex.bounds().max.abs()).max_element() < MAX_DISTANCE;
        let Some(convex) = Convex::from_planes(&planes).filter(is_near) else {
            return Err(match flat {
                Some(line) => (line, "the three points of this face are in a line".to_owned()),
                None => (written.line, why_not_solid(planes)),
            });
        };
        let side = |(plane, corners): (collision::Plane, Vec<Vec3>)| Side {
            face: plane.surface.0 as usize,
            plane: plane.into(),
            corners: corners.iter().copied().map(Vec3::as_dvec3).collect(),
        };
        let sides = convex.faces().map(side).collect();
        Ok(Self { convex, contents: contents_of(&faces, family), faces, sides })
    }

    pub fn bounds(&self) -> Bounds {
        self.convex.bounds()
    }

    /// Whether nothing is seen through it.
    pub fn is_opaque(&self) -> bool {
        self.contents & (SOLID | TRANSLUCENT) == SOLID
    }

    pub fn draws(&self, side: &Side) -> bool {
        self.faces[side.face].1.surface & HIDDEN == 0
    }
}

/// Quake III's compiler goes by the first face. The older ones go by any face that is no plain wall.
fn contents_of(faces: &[(&Face, Kind)], family: Family) -> u32 {
    let kinds = || faces.iter().map(|(_, kind)| kind);
    let hollow = kinds().find(|kind| kind.contents & SOLID == 0);
    let deciding = hollow.filter(|_| family != Family::Quake3).or(kinds().next()).map_or(0, |kind| kind.contents);
    // One can see into a brush through a face that is left out, but not through caulk.
    let gap = if hollow.is_some() { TRANSLUCENT } else { 0 };
    kinds().fold(deciding | gap, |all, kind| all | kind.contents & (DETAIL | TRANSLUCENT | ORIGIN))
}

fn why_not_solid(mut planes: Vec<collision::Plane>) -> String {
    if planes.len() < 4 {
        return format!("it has {} faces, and a solid needs four", planes.len());
    }
    if planes.iter().any(|plane| plane.distance.abs() >= MAX_DISTANCE) {
        return format!("it is more than {} km from the origin", MAX_DISTANCE / 1000.0);
    }
    let far = 2.0 * planes.iter().map(|plane| plane.distance.abs()).fold(1.0, f32::max);
    planes.extend(Vec3::AXES.iter().flat_map(|&axis| [axis, -axis]).map(|way| collision::Plane::new(way, far)));
    match Convex::from_planes(&planes) {
        Some(_) => "its faces leave it open on one side".to_owned(),
        None => "its faces enclose no space: it is flat, or one of them faces inwards".to_owned(),
    }
}

/// Finds brushes by their boxes.
pub(super) struct BrushIndex(DynamicSet);

impl BrushIndex {
    pub fn new<'a, 'map: 'a>(brushes: impl Iterator<Item = (usize, &'a Brush<'map>)>) -> Self {
        let mut set = DynamicSet::default();
        for (number, bounds) in brushes.map(|(number, brush)| (number, brush.bounds())) {
            set.add_upright(
                Id(number as u32),
                Layers::SOLID,
                Shape::Box { half: bounds.size() / 2.0 },
                bounds.centre(),
            );
        }
        set.refresh();
        Self(set)
    }

    /// The numbers of those that touch the box round some points, in order.
    pub fn near(&self, points: &[DVec3]) -> Vec<usize> {
        let (bounds, mut found) = (Bounds::of(points.iter().copied().map(DVec3::as_vec3)), Vec::new());
        let shape = Shape::Box { half: bounds.size() / 2.0 + 0.02 };
        self.0.each_overlap(shape, bounds.centre(), Layers::SOLID.into(), |id| found.push(id.0 as usize));
        found.sort_unstable();
        found
    }
}
