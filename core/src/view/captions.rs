//! Words that belong to places in the world: players' names, and a scene's signs.

use glam::{Vec2, Vec3};

use super::Viewer;
use crate::{
    collision::{Id, Layers, Query, Sweep},
    scene::Sign,
    simulation::{Frame, Simulation},
};

const MOST_TAGS: usize = 32;

/// The name that the link gives to the player of this number. The scene's own is the first.
pub(crate) fn player_name(number: u32) -> String {
    format!("player {number}")
}

/// Which player a character is, counting from 1.
pub(crate) fn player_number(frame: &Frame, id: Id) -> Option<u32> {
    let named = || frame.names.binary_search_by_key(&id, |(named, _)| *named).ok().map(|index| &frame.names[index].1);
    if id == Simulation::PLAYER { Some(1) } else { named()?.strip_prefix("player ")?.parse().ok() }
}

impl Viewer {
    /// The name of each other player in sight, and the place over its head: from -1 to 1, rightwards and upwards.
    pub fn name_tags(&self) -> Vec<(Vec2, String)> {
        let (camera, frame, space) = (self.pose(), self.frame(), self.space());
        let others = frame.characters.iter().filter(|other| Some(other.id) != self.subject());
        let tags = others.filter_map(|other| {
            let number = player_number(frame, other.id)?;
            let head = self.now.stance(other).centre + Vec3::Y * other.shape.half().y;
            let seen = camera.view_projection_gl() * (head + Vec3::Y * 0.3).extend(1.0);
            let place = Vec2::new(seen.x, seen.y) / seen.w;
            let is_in_sight = || space.ray(camera.eye, head - camera.eye, Layers::SOLID.into()) == Sweep::Clear;
            (seen.w > 0.0 && place.abs().max_element() < 1.0 && is_in_sight()).then(|| (place, player_name(number)))
        });
        tags.take(MOST_TAGS).collect()
    }

    /// The nearest of the signs that the subject is within reach of.
    pub(crate) fn sign(&self) -> Option<&Sign> {
        let distance = |sign: &Sign| sign.at.distance(self.focus());
        let near = self.stage().scene().signs.iter().filter(|sign| distance(sign) < sign.reach);
        near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}
