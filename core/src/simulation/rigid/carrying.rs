//! Picking up, carrying and throwing rigid bodies.
//!
//! A carried body stays an ordinary one, which its carrier pulls along with no more than its strength. So whatever stops
//! any other body stops it too.

use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::{
    bodies::{Character, CharacterSettings, Hold, Mode, RigidBody, limits},
    collision::{Id, Layers, Query, SolidId, Sweep, Velocity},
    math::{Bounds, Gaze, Pose},
    simulation::{Event, Obstacle, Refusal, Simulation, refusal::bad},
};

/// Metres from a character's hull within which it can pick a body up.
const REACH: f32 = 1.25;
/// The part of its strength that may go to a body's weight. It needs the rest to move it.
const LIFTING: f32 = 0.5;
/// Metres over which a throw is made, and the metres a second that no arm exceeds.
const THROW_METRES: f32 = 0.6;
const FASTEST_THROW: f32 = 13.0;
/// Degrees above the gaze at which a body is thrown.
const LOFT: f32 = 15.0;

/// A character that carries a body, or might.
struct Hands {
    character: Character,
    settings: Arc<CharacterSettings>,
}

impl Hands {
    /// Takes what it faces to the world.
    fn frame(&self) -> Quat {
        self.character.orientation() * Gaze { yaw: self.character.facing_yaw(), pitch: 0.0 }.rotation()
    }

    fn way(&self, pitch: f32) -> Vec3 {
        self.frame() * Gaze { yaw: 0.0, pitch }.forward()
    }

    fn velocity(&self) -> Vec3 {
        self.character.velocity + self.character.floor.map_or(Vec3::ZERO, |floor| floor.velocity)
    }

    /// Metres between its hull's bounds and these.
    fn distance(&self, bounds: Bounds) -> f32 {
        let hull = Bounds::around(self.character.centre, self.character.shape(&self.settings).half());
        (bounds.min - hull.max).max(hull.min - bounds.max).max(Vec3::ZERO).length()
    }
}

/// A body's components.
struct Load {
    id: Id,
    body: RigidBody,
    solid: Obstacle,
    pose: Pose,
}

impl Load {
    fn bounds(&self) -> Bounds {
        self.solid.collider.bounds_at(self.pose)
    }

    fn mass(&self) -> f32 {
        self.body.mass(&self.solid.collider)
    }
}

impl Simulation {
    /// The rigid body that a character carries.
    pub fn carried_by(&self, character: Id) -> Option<Id> {
        let mut bodies = self.world.query::<(&Id, &RigidBody)>();
        bodies.iter().filter(|(_, body)| body.carrier() == Some(character)).map(|(id, _)| *id).min()
    }

    /// Metres a second squared.
    pub(super) fn body_gravity(&self) -> f32 {
        self.state.rules.body_gravity.unwrap_or(self.stage.usual_character().gravity)
    }

    fn hands(&self, id: Id) -> Result<Hands, Refusal> {
        let found = self.get(id).zip(self.get(id)).ok_or(Refusal::NoSuchEntity(id));
        found.map(|(character, settings)| Hands { character, settings })
    }

    fn load(&self, id: Id) -> Option<Load> {
        Some(Load { id, body: self.get(id)?, solid: self.get(id)?, pose: self.get(id)? })
    }

    /// Why a character cannot have hold of a body that is within `reach` metres, if it cannot.
    fn hindrance(&self, hands: &Hands, load: &Load, reach: f32) -> Option<&'static str> {
        let (space, middle) = (self.sets.solid_space(&self.stage), load.bounds().centre());
        let is_hidden = |from: Vec3| matches!(space.ray(from, middle - from, Layers::SOLID.into()), Sweep::Hit(_));
        if hands.distance(load.bounds()) > reach {
            Some("it is out of reach")
        } else if hands.character.floor.is_some_and(|floor| floor.solid == SolidId::Entity(load.id)) {
            Some("the character stands on it")
        } else if hands.character.mode == Mode::NoClip {
            Some("the character passes through things")
        } else if load.body.is_waiting() {
            Some("it is buried in a pile")
        } else if is_hidden(hands.character.centre) && is_hidden(hands.character.eye(&hands.settings)) {
            Some("a wall is in the way")
        } else {
            None
        }
    }

    fn check_lift(&self, hands: &Hands, load: &Load) -> Result<(), Refusal> {
        let most = LIFTING * hands.settings.strength / self.body_gravity().max(1.0);
        match self.hindrance(hands, load, REACH) {
            Some(cause) => Err(bad(format_args!("the body cannot be picked up: {cause}"))),
            None if load.body.hold.is_some() => Err(bad("the body cannot be picked up: another character carries it")),
            None if load.mass() > most => Err(bad(format_args!(
                "the body weighs {:.0} kg, and the character lifts {most:.0}",
                load.mass().ceil()
            ))),
            None => Ok(()),
        }
    }

    /// The body that a character would mean: the nearest one before it that it can lift.
    fn choose_load(&self, hands: &Hands) -> Result<Load, Refusal> {
        let (centre, ahead, mut near) = (hands.character.centre, hands.way(0.0), Vec::new());
        let reach = Bounds::around(centre, hands.character.shape(&hands.settings).half() + REACH);
        self.sets.obstacles.each_near(reach, Layers::ALL, |member| near.extend(self.load(member.id())));
        let offset = |load: &Load| (load.bounds().centre() - centre).reject_from_normalized(hands.character.up());
        near.retain(|load| hands.distance(load.bounds()) <= REACH && offset(load).dot(ahead) >= 0.0);
        // A step aside counts for more than a step ahead.
        let cost = |load: &Load| offset(load).length() - 0.5 * offset(load).dot(ahead);
        near.sort_by(|one, other| cost(one).total_cmp(&cost(other)).then(one.id.cmp(&other.id)));
        let chosen = near.iter().position(|load| self.check_lift(hands, load).is_ok()).unwrap_or(0);
        near.into_iter().nth(chosen).ok_or_else(|| bad("there is no body within reach to pick up"))
    }

    pub(in crate::simulation) fn pick_up(&mut self, id: Id, body: Option<Id>) -> Result<(), Refusal> {
        let hands = self.hands(id)?;
        if self.carried_by(id).is_some() {
            return Err(bad("the character carries a body already"));
        }
        let load =
            body.map_or_else(|| self.choose_load(&hands), |id| self.load(id).ok_or(Refusal::NoSuchEntity(id)))?;
        self.check_lift(&hands, &load)?;
        let rotation = (hands.frame().conjugate() * load.pose.rotation).normalize();
        self.require::<&mut RigidBody>(load.id)?.hold = Some(Hold { by: id, rotation });
        self.events.push(Event::PickedUp { id, body: load.id });
        Ok(())
    }

    /// With no speed, as fast as it can.
    pub(in crate::simulation) fn throw(&mut self, id: Id, speed: Option<f32>) -> Result<(), Refusal> {
        let (hands, load) = (self.hands(id)?, self.carried_by(id).and_then(|body| self.load(body)));
        let load = load.ok_or_else(|| bad("the character carries nothing"))?;
        let most = (2.0 * hands.settings.strength * THROW_METRES / load.mass()).sqrt().min(FASTEST_THROW);
        let speed = speed.unwrap_or(most);
        limits::within("speed", speed, 0.0..=400.0).map_err(bad)?;
        let way = hands.way((hands.character.gaze.pitch + LOFT).clamp(-60.0, 80.0));
        self.require::<&mut Velocity>(load.id)?.linear = hands.velocity() + way * speed;
        self.release(id, load.id);
        Ok(())
    }

    pub(in crate::simulation) fn put_down(&mut self, id: Id) -> Result<(), Refusal> {
        self.hands(id)?;
        self.carried_by(id).map(|body| self.release(id, body)).ok_or_else(|| bad("the character carries nothing"))
    }

    fn release(&mut self, id: Id, body: Id) {
        if let Some(own) = self.components::<&mut RigidBody>(body) {
            own.hold = None;
            own.wake();
            self.events.push(Event::Released { id, body });
        }
    }
}

/// Pulls each carried body to its place before its carrier, or lets go of it.
#[cfg(feature = "rigid")]
pub(super) fn advance(simulation: &mut Simulation) {
    /// Metres between the hull and the body, so that the character does not run into it.
    const ROOM: f32 = 0.25;
    /// The part of the way to its place that a body goes in a second, and the most metres a second that this makes.
    const EAGERNESS: f32 = 14.0;
    const FASTEST: f32 = 9.0;
    /// The most metres and radians a second squared. More would work a light body into the wall that it is held against.
    const HARDEST: f32 = 150.0;
    const HARDEST_TURN: f32 = 80.0;

    let bodies = simulation.world.query_mut::<(&Id, &RigidBody)>().into_iter();
    let mut held: Vec<(Id, Hold)> = bodies.filter_map(|(id, body)| Some((*id, body.hold?))).collect();
    held.sort_unstable_by_key(|entry| entry.0);
    for (id, hold) in held {
        let found = simulation.hands(hold.by).ok().zip(simulation.load(id));
        let Some((hands, load)) =
            found.filter(|(hands, load)| simulation.hindrance(hands, load, 1.5 * REACH).is_none())
        else {
            simulation.release(hold.by, id);
            continue;
        };
        let (character, own) = (&hands.character, load.solid.collider.bounds());
        let (hull, up, middle) = (character.shape(&hands.settings), character.up(), load.pose.to_world(own.centre()));
        let chest = character.centre + up * 0.15 * hull.reach(up);
        // It goes round its carrier, and not through.
        let (mut way, now) = (hands.way(0.0), (middle - chest).reject_from_normalized(up).normalize_or_zero());
        if way.dot(now) < 0.5 {
            let aside = way.reject_from_normalized(now).try_normalize().unwrap_or(up.cross(now));
            way = (now + 1.7 * aside).normalize_or_zero();
        }
        let half = (load.pose.rotation.conjugate() * way).abs().dot(own.size() / 2.0);
        let raised = hull.reach(up) * 0.6 * hands.way(character.gaze.pitch).dot(up).max(-0.3);
        let place = chest + way * (hull.reach(way) + half + ROOM) + up * raised;

        let dt = simulation.state.tick_seconds;
        let (eagerness, most) = (EAGERNESS.min(0.7 / dt), (hands.settings.strength / load.mass()).min(HARDEST) * dt);
        let fall =
            load.body.gravity.unwrap_or(simulation.state.gravity).down_at(middle) * simulation.body_gravity() * dt;
        let wanted = hands.velocity() + ((place - middle) * eagerness).clamp_length_max(FASTEST);
        let turn = hands.frame() * hold.rotation * load.pose.rotation.conjugate();
        let spin = turn.xyz() * (2.0 * eagerness).copysign(turn.w);
        let Some((velocity, body)) = simulation.components::<(&mut Velocity, &mut RigidBody)>(id) else { continue };
        let arm = middle - load.pose.position;
        // Its weight is borne first.
        let left = (most - fall.length()).max(0.0);
        let linear =
            (velocity.linear + velocity.angular.cross(arm)).move_towards(wanted, left) - fall.clamp_length_max(most);
        velocity.angular =
            velocity.angular.move_towards(spin, (4.0 * left / own.size().max_element()).min(HARDEST_TURN * dt));
        velocity.linear = linear - velocity.angular.cross(arm);
        body.wake();
    }
}
