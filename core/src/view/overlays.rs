//! The collision world made visible, as lines and points.

use glam::Vec3;

use super::{DrawList, Viewer, subject::character, wire::Wire};
use crate::{
    cameras::{Clearance, near_volume},
    collision::{Filter, Layers, Query, SolidId},
    math::Bounds,
};

/// Something about collision that can be drawn over the picture. Most show the surroundings of the viewer's subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlay {
    /// Probe points: green when free, red in contact.
    Probes,
    /// The bounds of the leaf at the subject's centre, and of the others that it touches.
    Leaves,
    /// Nearby brushes and curves.
    Brushes,
    /// Player clip, liquids and triggers.
    Volumes,
    /// The shapes of characters, movers and rigid bodies.
    Bodies,
    /// Where characters touch floors and walls, the normals there, and their velocities.
    Contacts,
    /// The camera's near plane, and its swept volume or rays.
    Camera,
    /// Where minds can go, and where each means to. A viewer without a seat knows only the routes at its stage's start.
    Routes,
}

impl Overlay {
    /// Every overlay.
    pub const ALL: &[Self] = &[
        Self::Probes,
        Self::Leaves,
        Self::Brushes,
        Self::Volumes,
        Self::Bodies,
        Self::Contacts,
        Self::Camera,
        Self::Routes,
    ];
}

/// Metres round the subject within which brushes are drawn, and within which all else is.
const NEAR: f32 = 4.0;
const FAR: f32 = 24.0;
/// Of the level's solids in one overlay, the nearest so many are drawn.
const MOST_SOLIDS: usize = 600;
/// Metres.
const NORMAL_LENGTH: f32 = 0.6;
/// Seconds of motion that a velocity's line shows.
const VELOCITY_SECONDS: f32 = 0.2;

const WHITE: [u8; 3] = [235, 235, 235];
const RED: [u8; 3] = [255, 60, 50];
const ORANGE: [u8; 3] = [255, 150, 30];
const BROWN: [u8; 3] = [120, 80, 40];
const YELLOW: [u8; 3] = [255, 235, 60];
const OLIVE: [u8; 3] = [150, 150, 50];
const GREEN: [u8; 3] = [70, 240, 90];
const TEAL: [u8; 3] = [40, 190, 170];
const CYAN: [u8; 3] = [70, 225, 255];
const BLUE: [u8; 3] = [70, 120, 255];
const VIOLET: [u8; 3] = [215, 90, 255];

pub(super) fn draw(overlay: Overlay, viewer: &Viewer, list: &mut DrawList) {
    let (now, far) = (&viewer.now, viewer.subject.bounds.grown(Vec3::splat(FAR)));
    let characters = now.frame.characters.iter().map(|found| (found, now.stance(found)));
    let characters = characters.filter(|(_, stance)| far.contains(stance.centre));
    match overlay {
        Overlay::Probes => {
            for (found, stance) in characters {
                for probe in &found.probes {
                    let at = probe.at + (stance.feet - found.feet);
                    let mut wire = Wire::on_top(list, if probe.contact.is_some() { RED } else { GREEN });
                    wire.point(at);
                    probe.contact.inspect(|&normal| wire.line(at, at + normal * (NORMAL_LENGTH / 3.0)));
                }
            }
        }
        Overlay::Leaves => leaves(viewer, list),
        Overlay::Brushes => level_solids(viewer, list, NEAR, Layers::SOLID),
        Overlay::Volumes => {
            level_solids(viewer, list, FAR, Layers::PLAYER_CLIP | Layers::LIQUID);
            for trigger in
                now.frame.triggers.iter().filter(|trigger| trigger.collider.bounds_at(trigger.pose).touches(far))
            {
                Wire::on_top(list, if trigger.off { BROWN } else { ORANGE }).collider(&trigger.collider, trigger.pose);
            }
        }
        Overlay::Bodies => {
            characters.for_each(|(found, stance)| Wire::on_top(list, GREEN).shape(found.shape, stance.centre));
            for solid in now.frame.solids.iter().filter(|solid| solid.collider.bounds_at(solid.pose).touches(far)) {
                Wire::on_top(list, CYAN).collider(&solid.collider, now.pose(solid));
            }
        }
        Overlay::Contacts => {
            for (found, stance) in characters {
                let state = &found.character;
                Wire::on_top(list, BLUE).line(stance.centre, stance.centre + state.velocity * VELOCITY_SECONDS);
                for normal in state.floor.map(|floor| floor.normal).into_iter().chain(state.wall) {
                    let (at, mut wire) = (stance.centre - normal * found.shape.reach(normal), Wire::on_top(list, RED));
                    wire.point(at);
                    wire.line(at, at + normal * NORMAL_LENGTH);
                }
            }
        }
        Overlay::Camera => camera(viewer, list),
        Overlay::Routes => super::routes::draw(viewer, list),
    }
}

/// Four arrowheads that point at what the camera is locked on to, of one size in the picture at any distance.
pub(super) fn mark_lock(viewer: &Viewer, list: &mut DrawList) {
    let Some(at) = viewer.camera().and_then(|camera| camera.locked_between(viewer.now.fraction)) else { return };
    let (pose, mut wire) = (viewer.pose(), Wire::on_top(list, YELLOW));
    let size = 0.04 * pose.eye.distance(at) * pose.lens.spread().1;
    let [right, up] = [pose.right(), pose.up()].map(|way| way * size);
    for (out, across) in [(right, up), (up, right), (-right, up), (-up, right)] {
        wire.ring(&[at + out, at + out * 2.5 + across * 0.7, at + out * 2.5 - across * 0.7]);
    }
}

fn leaves(viewer: &Viewer, list: &mut DrawList) {
    let level = viewer.stage().level();
    let current = level.leaf_at(viewer.focus());
    let mut touched = Vec::new();
    level.any_leaf_touching(viewer.subject.bounds, |leaf| {
        touched.push(leaf);
        false
    });
    let probes = character(viewer.frame(), viewer.subject()).into_iter().flat_map(|found| &found.probes);
    touched.extend(probes.filter_map(|probe| probe.leaf));
    touched.sort_unstable();
    touched.dedup();
    let others = touched.into_iter().filter(|&leaf| leaf != current).take(MOST_SOLIDS).map(|leaf| (leaf, OLIVE));
    for (leaf, colour) in others.chain([(current, YELLOW)]) {
        // A map's leaves inside its walls have no extent.
        if let Some(leaf) = level.leaves().get(leaf).filter(|leaf| leaf.bounds.size().min_element() > 0.0) {
            Wire::on_top(list, colour).bounds(leaf.bounds);
        }
    }
}

fn level_solids(viewer: &Viewer, list: &mut DrawList, metres: f32, layers: Layers) {
    let (focus, mut found) = (viewer.focus(), Vec::new());
    let (solids, near) = (viewer.stage().level().solids(), Bounds::around(focus, Vec3::splat(metres)));
    solids.convexes_near(near, layers, |solid| {
        let bounds = solid.convex.bounds();
        found.push((focus.distance(focus.max(bounds.min).min(bounds.max)), solid));
    });
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, solid) in found.into_iter().take(MOST_SOLIDS) {
        let colour = match solid.id {
            _ if solid.layers.meets(Layers::LIQUID) => BLUE,
            _ if !solid.layers.meets(Layers::SOLID) => VIOLET,
            SolidId::Curve(_) => TEAL,
            _ => WHITE,
        };
        // An edge lies in the very faces that are drawn, so it is moved along the line of sight to win over them.
        let eye = viewer.pose().eye;
        let mut wire = Wire::new(list, colour);
        solid.convex.edges().for_each(|[from, to]| wire.line(from.lerp(eye, 0.004), to.lerp(eye, 0.004)));
    }
    let mut triangles = Vec::new();
    solids.meshes_near(near, layers, |_, mesh| {
        let colour = if mesh.layers.meets(Layers::SOLID) { TEAL } else { VIOLET };
        mesh.placed.triangles_near(near, |_, corners| {
            let bounds = Bounds::of(corners);
            triangles.push((focus.distance(focus.clamp(bounds.min, bounds.max)), colour, corners));
        });
    });
    // A triangle has a quarter of the edges of a box.
    if triangles.len() > 4 * MOST_SOLIDS {
        triangles.select_nth_unstable_by(4 * MOST_SOLIDS, |a, b| a.0.total_cmp(&b.0));
    }
    for (_, colour, corners) in triangles.into_iter().take(4 * MOST_SOLIDS) {
        Wire::new(list, colour).ring(&corners.map(|corner| corner.lerp(viewer.pose().eye, 0.004)));
    }
}

fn camera(viewer: &Viewer, list: &mut DrawList) {
    let (shot, Some(camera)) = (viewer.shot(), viewer.camera()) else { return };
    let (eye, corners) = (shot.pose.eye, shot.pose.near_corners());
    Wire::on_top(list, YELLOW).point(shot.anchor);
    // From inside, the rest would only frame the picture.
    if viewer.pose().eye == eye {
        return;
    }
    let mut wire = Wire::on_top(list, YELLOW);
    wire.ring(&corners);
    corners.iter().for_each(|&corner| wire.line(eye, corner));
    if shot.wanted.distance(eye) > 0.01 {
        let mut wire = Wire::on_top(list, RED);
        wire.line(eye, shot.wanted);
        wire.point(shot.wanted);
    }
    match camera.settings.clearance {
        Clearance::Sweep => {
            let (volume, mut wire) = (near_volume(&shot.pose), Wire::on_top(list, GREEN));
            let stops =
                if shot.pivot == shot.anchor { &[shot.anchor, eye][..] } else { &[shot.anchor, shot.pivot, eye] };
            stops.iter().for_each(|&stop| wire.bounds(volume.shifted(stop)));
            for leg in stops.windows(2) {
                volume.corners().into_iter().for_each(|corner| wire.line(leg[0] + corner, leg[1] + corner));
            }
        }
        Clearance::CornerRays => {
            let filter = Filter::from(camera.settings.layers);
            let filter = viewer.subject().map_or(filter, |id| filter.ignoring(SolidId::Entity(id)));
            for corner in corners {
                let ray = corner + (shot.wanted - eye) - shot.anchor;
                let free = viewer.space().ray(shot.anchor, ray, filter).fraction();
                Wire::on_top(list, GREEN).line(shot.anchor, shot.anchor + ray * free);
                if free < 1.0 {
                    Wire::on_top(list, RED).point(shot.anchor + ray * free);
                }
            }
        }
        _ => Wire::on_top(list, GREEN).line(shot.anchor, eye),
    }
}
