//! The routes round a viewer's subject, and the way that each mind means to go.

use glam::Vec3;

use super::{DrawList, Viewer, wire::Wire};
use crate::agents::Way;

/// Metres round the subject within which routes are drawn, and within which minds' ways are.
pub(crate) const ROUTES_RADIUS: f32 = 8.0;
const FAR: f32 = 24.0;
/// Lifts lines clear of the floor that they lie on.
const LIFT: Vec3 = Vec3::new(0.0, 0.08, 0.0);
const AHEAD: [u8; 3] = [255, 255, 255];

/// What the colours mean.
pub(crate) const ROUTES_LEGEND: &str = "routes: green walk, olive crouch, blue swim, orange drop, yellow jump or climb, \
    red pad, violet teleporter, cyan ride, white a mind's way";

fn colour(way: Way) -> [u8; 3] {
    match way {
        Way::Walk => [60, 190, 90],
        Way::Crouch => [150, 150, 50],
        Way::Swim => [70, 120, 255],
        Way::Drop => [255, 150, 30],
        Way::Jump | Way::Climb => [255, 235, 60],
        Way::Pad => [255, 60, 50],
        Way::Teleport | Way::Link => [215, 90, 255],
        Way::Ride => [70, 225, 255],
    }
}

/// The routes are those of the level's usual character.
pub(super) fn draw(viewer: &Viewer, list: &mut DrawList) {
    let (stage, focus) = (viewer.stage(), viewer.focus());
    let at_start = || {
        let mut routes = viewer.first_routes.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        routes.get_or_insert_with(|| stage.routes(stage.usual_character())).links_near(focus, ROUTES_RADIUS).into()
    };
    for &(from, to, way) in viewer.live_routes.clone().unwrap_or_else(at_start).iter() {
        let (from, to, mut wire) = (from + LIFT, to + LIFT, Wire::new(list, colour(way)));
        let top = match way {
            Way::Jump | Way::Pad => from.midpoint(to).with_y(from.y.max(to.y) + 0.15 * from.distance(to)),
            Way::Drop => from.midpoint(to).with_y(from.y),
            _ => to,
        };
        wire.line(from, top);
        if top != to {
            wire.line(top, to);
        }
    }
    for character in viewer.frame().characters.iter().filter(|character| character.feet.distance(focus) < FAR) {
        let (mut wire, mut last) = (Wire::on_top(list, AHEAD), character.feet);
        for &next in &character.way_ahead {
            wire.line(std::mem::replace(&mut last, next) + LIFT, next + LIFT);
        }
    }
}
