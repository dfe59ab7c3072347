//! Whether a level has room for what a scene puts in it. A tick's work grows with the square of a heap's size.

use glam::Vec3;

use super::{
    Stage,
    check::{Fault, each},
};
use crate::{
    collision::{Collider, Layers},
    level::{ShapeBudget, overlaps_exceed},
    math::{Bounds, Pose, Random},
};

/// The most times that the bounds of a character, or of a piece of a body, meet anything at the start.
const MOST_OVERLAPS: usize = 1 << 19;
const MOST_BOTS: usize = 100_000;
/// Bots that may start at the spawn points, beyond those that have a place of their own.
const SPARE_BOTS: usize = 500;

fn bounds_of_pieces(collider: &Collider, pose: Pose) -> impl Iterator<Item = Bounds> {
    let pieces = collider.solid_pieces(Layers::SOLID).map(|(piece, _)| piece.bounds());
    let all = pieces.chain(collider.meshes().iter().map(|(placed, _)| placed.bounds()));
    all.map(move |bounds| Bounds::of(bounds.corners().map(|corner| pose.to_world(corner))))
}

impl Stage {
    /// Builds each rigid body, and checks that bodies, characters and bots are not heaped.
    pub(super) fn check_room(&self, budget: &mut ShapeBudget) -> Result<(), Fault> {
        let (scene, mut free) = (self.scene(), self.bounds_of_characters());
        let list = if scene.bodies.len() > scene.characters.len() { "bodies" } else { "characters" };
        each("bodies", &scene.bodies, |body| {
            let (_, collider, pose, _) = body.build().map_err(|error| error.to_string())?;
            free.extend(bounds_of_pieces(&collider, pose));
            budget.add_collider(&collider)
        })?;
        let mut all = free.clone();
        all.extend(self.level().solids().convexes().iter().map(|solid| solid.convex.bounds()));
        for fixture in self.fixtures() {
            let volume = fixture.volume.iter().map(|volume| &volume.collider);
            let colliders = fixture.solid.iter().map(|(collider, _)| collider).chain(volume);
            all.extend(colliders.flat_map(|collider| bounds_of_pieces(collider, fixture.pose)));
        }
        if overlaps_exceed(MOST_OVERLAPS, &free, &all) {
            let cause =
                format!("characters and bodies start in a heap, with over {MOST_OVERLAPS} overlaps; spread them out");
            return Err(Fault::of(list, cause));
        }
        self.room_for_bots(scene.bots as usize).map_err(|cause| Fault::of("bots", cause))
    }

    /// The bounds of the solid characters. Those with no place of their own take the spawn points in turn.
    fn bounds_of_characters(&self) -> Vec<Bounds> {
        let mut spawns = (0..).map(|turn| self.spawns()[turn % self.spawn_count()].at);
        let bounds = self.scene().characters.iter().filter_map(|character| {
            let (feet, settings) =
                (character.at.or_else(|| spawns.next())?, character.settings.settings(self.usual_character()));
            let half = settings.shape(false).half();
            (settings.layers != Layers::NONE).then(|| Bounds::around(feet + Vec3::Y * half.y, half))
        });
        bounds.collect()
    }

    /// Refuses more bots than can stand in the level. Only for a crowd does it have the level surveyed.
    pub(crate) fn room_for_bots(&self, bots: usize) -> Result<(), String> {
        if bots <= SPARE_BOTS {
            return Ok(());
        }
        if bots > MOST_BOTS {
            return Err(format!("there may be {MOST_BOTS} bots at most"));
        }
        let spawns = Vec::from_iter(self.spawns().iter().map(|spawn| spawn.at));
        let room =
            SPARE_BOTS + self.routes(self.usual_character()).standing_room(&spawns, bots, &mut Random::new(0)).len();
        if bots <= room { Ok(()) } else { Err(format!("the level has room for {room} bots, not {bots}")) }
    }
}
