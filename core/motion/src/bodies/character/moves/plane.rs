//! Keeping to one plane, for side views. The world is met as its cross-section, so no slanted wall deflects out of it.

use glam::Vec3;

use super::Request;
use crate::{
    bodies::{Character, CharacterSettings, Mode, character::steering},
    collision::{Filter, Hit, Layers, Overlap, Query, Shape, Sweep},
    math::Gaze,
};

/// Metres off the plane that are not corrected.
const ON_PLANE: f32 = 1e-4;
/// A surface whose normal has less than this in the plane lies along it, and has no cross-section.
const LEAST_SECTION: f32 = 1e-3;

/// A world whose normals all lie in a plane.
pub struct CrossSection<'a> {
    world: &'a dyn Query,
    pub normal: Vec3,
}

/// Brings a character back to its plane if it was pushed off, and gives the world as it is there. The plane is the one
/// that it was in at its first tick, or after its last teleport.
pub fn enter<'a>(
    character: &mut Character,
    settings: &CharacterSettings,
    world: &'a dyn Query,
) -> Option<CrossSection<'a>> {
    let Some(normal) = settings.plane_normal.try_normalize().filter(|_| character.mode == Mode::Walk) else {
        character.moves.plane = None;
        return None;
    };
    let off = character.moves.plane.map_or(0.0, |point| (point - character.centre).dot(normal));
    character.moves.plane = Some(character.centre + normal * off);
    if off.abs() > ON_PLANE {
        let (back, shape) = (normal * off.clamp(-settings.width, settings.width), character.shape(settings));
        character.centre += back * world.sweep(shape, character.centre, back, settings.collides_with.into()).fraction();
    }
    Some(CrossSection { world, normal })
}

/// Leaves the part of the keys' wish that is along the plane.
pub(super) fn steer(character: &Character, request: &mut Request) {
    let Some(across) = request.across else { return };
    let wish = steering::level_wish(character, &request.intent).reject_from_normalized(across);
    let (wish, heading) = (if wish.length() < 1e-3 { Vec3::ZERO } else { wish }, Gaze { pitch: 0.0, ..character.gaze });
    (request.intent.forward, request.intent.right) = (wish.dot(heading.forward()), wish.dot(heading.right()));
}

/// The same for its velocity and its drive.
pub(super) fn confine(character: &mut Character, request: &mut Request) {
    let Some(across) = request.across.and_then(|across| across.with_y(0.0).try_normalize()) else { return };
    let drive = &mut request.drive;
    let inherited = character.platform.iter_mut().map(|platform| &mut platform.velocity);
    for vector in
        [&mut character.velocity, &mut drive.displacement].into_iter().chain(&mut drive.velocity).chain(inherited)
    {
        *vector = vector.reject_from_normalized(across);
    }
}

impl Query for CrossSection<'_> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let section = |normal: Vec3| match normal.reject_from_normalized(self.normal).normalize_and_length() {
            (flat, part) if (LEAST_SECTION..1.0).contains(&part) => (flat, part),
            _ => (normal, 1.0),
        };
        match self.world.sweep(shape, from, motion, filter) {
            Sweep::Clear => Sweep::Clear,
            Sweep::Hit(hit) => Sweep::Hit(Hit { normal: section(hit.normal).0, ..hit }),
            // What presses in from the side must still be able to push it off the plane.
            Sweep::Inside(overlap) => Sweep::Inside(match section(overlap.normal) {
                (normal, part) if part > 0.5 => Overlap { normal, depth: overlap.depth / part, ..overlap },
                _ => overlap,
            }),
        }
    }

    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        self.world.contents(point, among)
    }
}
