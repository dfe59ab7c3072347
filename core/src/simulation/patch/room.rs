//! Getting characters and bodies out of what a patch has put where they stand.

use std::{collections::BTreeSet, sync::Arc};

use glam::Vec3;

use crate::{
    bodies::{Character, CharacterSettings, JointState, Mode, RigidBody, find_room, middle},
    collision::{DynamicSet, Filter, Id, Layers, Query, Shape, SolidId, Space, Sweep, Velocity},
    math::{Bounds, Pose},
    simulation::{Command, Life, Obstacle, Simulation, characters},
};

/// Metres above and below something within which ground is looked for.
const REACH: f32 = 1000.0;
/// Metres a second below which a body is taken to have lain on something.
const RESTING: f32 = 0.3;

/// The nearest centre with room, or else the lowest one above. `None` if there is none.
fn free_centre(character: &Character, settings: &CharacterSettings, space: &Space) -> Option<Vec3> {
    let (up, solid) = (character.up(), Layers::SOLID | Layers::ONE_WAY | Layers::PLAYER_CLIP | Layers::BODY);
    let below = space.sweep(character.shape(settings), character.centre, -up * REACH, solid.into());
    // Terrain is a sheet, so one that has risen over its head does not touch it.
    let buried = match (character.floor, below, space.ray(character.centre, up * REACH, solid.into())) {
        (Some(_), Sweep::Clear, Sweep::Hit(roof)) => roof.fraction * REACH + settings.height,
        _ => 0.0,
    };
    let mut heights =
        (0..).map(|step| buried + step as f32 * settings.height.max(0.5)).take_while(|&height| height <= REACH);
    heights.find_map(|height| {
        let mut raised = *character;
        raised.centre += up * height;
        find_room(&raised, settings, space)
    })
}

/// A body that may have been buried.
struct Buried {
    id: Id,
    pose: Pose,
    bounds: Bounds,
    up: Vec3,
    solid: Layers,
    /// Metres up to what may have risen over it. `None` if it is inside a solid.
    depth: Option<f32>,
}

impl Buried {
    /// Whether anything is under any part of it. Only its lower half is swept, since the top may still show.
    fn is_held_up(&self, space: &Space, filter: Filter) -> bool {
        let half = self.bounds.size() / 2.0;
        let (slab, drop) = (Shape::Box { half: half * (1.0 - self.up.abs()) }, self.up.abs().dot(half) / 2.0);
        space.sweep(slab, self.bounds.centre() - self.up * drop, -self.up * REACH, filter) != Sweep::Clear
    }

    /// Puts it at the lowest place above with room.
    fn lift(&self, space: &Space) -> Option<Command> {
        let (size, centre) = (self.bounds.size(), self.bounds.centre());
        let heights = (1..).map(|step| self.depth.unwrap_or(0.0) + step as f32 * (size.min_element() / 4.0).max(0.1));
        let mut ways = heights.take_while(|&height| height <= REACH).map(|height| self.up * height);
        let way = ways
            .find(|&way| space.overlap(Shape::Box { half: size / 2.0 }, centre + way, self.solid.into()).is_none())?;
        Some(Command::PlaceSolid { id: self.id, pose: Pose { position: self.pose.position + way, ..self.pose } })
    }
}

impl Simulation {
    /// Lifts each body that is in a solid, or that lay on ground which has risen over it, unless a joint or a carrier holds it.
    fn lift_bodies(&mut self) {
        let (space, mut buried) = (self.sets.solid_space(&self.stage), Vec::new());
        let joints = self.world.query_mut::<&JointState>().into_iter();
        let jointed: BTreeSet<Id> = joints.flat_map(|joint| joint.to.into_iter().chain([joint.body])).collect();
        let bodies = self.world.query_mut::<(&Id, &RigidBody, &Obstacle, &Pose, &Velocity)>().into_iter();
        for (&id, body, Obstacle { collider, .. }, &pose, velocity) in bodies {
            let piece =
                collider.solid_pieces(Layers::BODY).next().filter(|_| body.hold.is_none() && !jointed.contains(&id));
            let Some(middle) = piece.map(|(piece, _)| pose.to_world(middle(piece))) else { continue };
            let up = -body.gravity.unwrap_or(self.state.gravity).down_at(middle);
            let solid = body.collides_with & (Layers::SOLID | Layers::ONE_WAY);
            let rests = velocity.linear.length() < RESTING && space.contents(middle, Layers::LIQUID) == Layers::NONE;
            let depth = match space.ray(middle, up * REACH, solid.into()) {
                Sweep::Inside(_) => None,
                Sweep::Hit(roof) if rests => Some(roof.fraction * REACH),
                _ => continue,
            };
            let body = Buried { id, pose, bounds: collider.bounds_at(pose), up, solid, depth };
            buried.extend((depth.is_none() || !body.is_held_up(&space, solid.into())).then_some(body));
        }
        // A buried stack rises whole, and one that stands on a body which stays does not.
        loop {
            let ids = Vec::from_iter(buried.iter().map(|body| SolidId::Entity(body.id)));
            buried.retain(|body| {
                body.depth.is_none() || !body.is_held_up(&space, Filter::from(Layers::BODY).ignoring_all(&ids))
            });
            if buried.len() == ids.len() {
                break;
            }
        }
        let lifts = Vec::from_iter(buried.iter().filter_map(|body| body.lift(&space)));
        lifts.iter().for_each(|command| _ = self.execute(command));
    }

    /// Moves each body and character out of any solid. Those that overlap one another part in the next ticks.
    pub(in crate::simulation) fn make_room(&mut self) {
        self.lift_bodies();
        let (nobody, mut stuck) = (DynamicSet::default(), Vec::new());
        let space = self.sets.space(&self.stage).with_characters(&nobody);
        for (&id, character, settings, life) in
            self.world.query_mut::<(&Id, &mut Character, &Arc<CharacterSettings>, &mut Life)>()
        {
            match (character.mode != Mode::NoClip).then(|| free_centre(character, settings, &space)) {
                Some(Some(centre)) if centre != character.centre => {
                    (character.centre, character.floor) = (centre, None);
                    (life.feet_before, life.just_placed) = (character.feet(settings), true);
                }
                Some(None) => stuck.push(id),
                _ => {}
            }
        }
        stuck.sort_unstable();
        stuck.into_iter().for_each(|id| _ = self.execute(&Command::NextSpawn { id }));
        characters::index(self);
    }
}
