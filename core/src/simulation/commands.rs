//! What a simulation can be told. A run is its stage and its commands, so all that changes one is here.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Chunk, Event, Follows, Input, Life, Obstacle, Refusal, Simulation,
    cameras::Placed,
    components::{FIRST_LOCAL, MOST_ENTITIES},
    moves::Overrides,
    placing::{face, settle},
    query_one,
    refusal::bad,
    triggers,
};
use crate::{
    agents::{Mark, Mind, MindSettings},
    animation::Play,
    bodies::{
        Body, Character, CharacterSettings, CharacterTuning, Drive, Gravity, Intent, Joint, Mode, Motor, Mover,
        RigidBody,
    },
    cameras::{Camera, CameraCommand, CameraSettings},
    collision::{Collider, Id, Layers, Space},
    level::{ShapeBudget, Solid, Spawn},
    math::{Gaze, Pose},
    scene::{Look, Rules, SceneCharacter, SceneMover, SceneTrigger, check_place},
};

/// An order to a simulation. `id` is the entity that it is for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Command {
    /// Sets what a character's keys ask for. It holds until it is replaced.
    Intent { id: Id, intent: Intent },
    /// Sets where a character looks.
    Look { id: Id, gaze: Gaze },
    /// Makes a character walk, fly or pass through walls.
    Mode { id: Id, mode: Mode },
    /// Puts a character at rest somewhere, or at the nearest place with room.
    Teleport { id: Id, to: Spawn },
    /// Puts a character at the next spawn point.
    NextSpawn { id: Id },
    /// Throws a character at a velocity in metres a second.
    Launch { id: Id, velocity: Vec3 },
    /// Changes some of a character's settings.
    Tune { id: Id, settings: Box<CharacterTuning> },
    /// Tells a camera something.
    Camera { id: Id, command: CameraCommand },
    /// Makes a camera follow another character, or anything with a pose.
    Follow { id: Id, target: Id },
    /// Fires a mover or a trigger.
    Fire { id: Id },
    /// Adds a character.
    AddCharacter(Box<SceneCharacter>),
    /// Adds characters over the spawn points that pass through one another and run about on seeded random input.
    AddWanderers { count: u32, seed: u64 },
    /// Adds characters of the level's usual kind that roam. The seed varies where they start and go.
    AddBots { count: u32, seed: u64 },
    /// Gives a character a new mind, which overrules its `Intent` and `Look`. With none, it stands still.
    Mind { id: Id, mind: Option<Box<MindSettings>> },
    /// Adds a camera that follows `target`: a character, or anything with a pose.
    AddCamera { target: Id, settings: Box<CameraSettings> },
    /// Adds one solid that can be moved, made of `solids` about the origin of `pose`.
    AddSolid { solids: Vec<Solid>, pose: Pose },
    /// Moves an added solid over the next tick. It carries and pushes characters, and stays put if it would crush one.
    /// If it suddenly goes over 2 m in a tick, it passes whoever is on the way. A rigid body is put there at once.
    MoveSolid { id: Id, pose: Pose },
    /// Removes an entity, and the cameras that follow it.
    Remove { id: Id },
    /// Sets the ticks in a second, from 1 to 10,000.
    TickRate(f32),
    /// Adds a rigid body. Without the `rigid` feature it is refused.
    AddBody(Box<Body>),
    /// Strikes a rigid body with an impulse in newton seconds, at a point of the world or else at its centre of mass.
    Strike { id: Id, impulse: Vec3, at: Option<Vec3> },
    /// Changes the rules. Another seed starts the random numbers afresh; `player` and `cameras` count only at the start.
    Rules(Rules),
    /// Sets a character's health.
    Health { id: Id, health: f32 },
    /// Puts a character at any spawn point, with full health.
    Respawn { id: Id },
    /// Sets an entity's [`Input`]. It holds until it is replaced.
    Input { id: Id, input: Input },
    /// One of the host's own, which [`Command::host`] makes.
    Host { name: String, data: Vec<u8> },
    /// Adds a mover. Its targets must be there already.
    AddMover(Box<SceneMover>),
    /// Adds a trigger. Its targets must be there already.
    AddTrigger(Box<SceneTrigger>),
    /// Adds a chunk of ground, which `Remove` takes away again.
    AddChunk { chunk: Chunk, pose: Pose, look: Look },
    /// Makes the point `to` the origin, by moving everything the other way. The level must be empty.
    MoveOrigin { to: Vec3 },
    /// Drops all that the rigid bodies' solver remembers, so that a peer who lacks that goes on with the same bits.
    RebuildSolver,
    /// Gives a character a whole state, such as a server has sent.
    SetCharacter { id: Id, character: Box<Character> },
    /// Puts an added solid or a rigid body somewhere at once. It carries nobody, and meets nothing on the way.
    PlaceSolid { id: Id, pose: Pose },
    /// Adds a joint. `Remove` takes it away, and so does the loss of either end.
    AddJoint(Box<Joint>),
    /// Gives a hinge or a slider another motor, or none.
    Motor { id: Id, motor: Option<Motor> },
    /// Moves a character in a way of the host's own, for the next tick only.
    Drive { id: Id, drive: Drive },
    /// Starts or stops keeping a character's [contacts](Simulation::contacts).
    KeepContacts { id: Id, keep: bool },
    /// Changes which way things fall.
    Gravity(Gravity),
    /// Gives a character a gravity of its own, and so its own up, until it respawns. With none, it has the world's again.
    OwnGravity { id: Id, gravity: Option<Gravity> },
    /// Makes a camera keep a second entity in its picture, or lets go of that.
    LockOn { id: Id, other: Option<Id> },
    /// Adds a solid of any shape, on some layers. It is moved and removed as one from `AddSolid` is.
    AddCollider { collider: Arc<Collider>, layers: Layers, pose: Pose },
    /// Puts a character at rest with its feet at a point, or at the nearest place with room. It keeps its gaze and its up.
    PlaceCharacter { id: Id, feet: Vec3 },
    /// Makes a camera keep some entities in its picture, each with the weight by which it draws the middle. Its own
    /// target weighs 1 unless it is listed. With none, it films that alone again.
    Group { id: Id, members: Vec<(Id, f32)> },
    /// Adds a trigger of any shape, about the origin of the solid `on`, with which it moves and is removed. As one that a
    /// level marks, it fires the movers and triggers that there are of its `targets` and of its own `name`.
    AddVolume { on: Id, collider: Arc<Collider>, name: String, targets: Arc<[String]> },
    /// Plays a clip on a character's figure, in place of any that it plays from the same bone.
    Play { id: Id, play: Box<Play> },
    /// Fades out the clip of a name that a figure plays, or with none, all of them.
    StopPlaying { id: Id, clip: Option<String> },
    /// Makes a character pick up a rigid body that is within its reach and its strength: this one, or else the nearest
    /// before it.
    PickUp { id: Id, body: Option<Id> },
    /// Makes a character let go of the body that it carries.
    Drop { id: Id },
    /// Makes it throw that a little above its gaze: at this many metres a second, or as hard as it can. One with a
    /// `turn_speed` throws the way that its body faces, since it carries the body on that side.
    Throw { id: Id, speed: Option<f32> },
    /// Adds an entity that closes a place to routes, makes one costly, or links two. `Remove` takes it away.
    AddMark(Mark),
    /// Says that the host's [own ground](Simulation::set_ground) has changed within a box, so that routes follow it.
    GroundChanged { min: Vec3, max: Vec3 },
    /// Makes all the routes that minds can reach now, as a loading screen would, so that none waits for them later.
    Survey,
}

impl std::str::FromStr for Command {
    type Err = Refusal;

    /// Reads RON, written as in a scene: `AddBody(shape: Sphere(0.5), at: (0, 4, 0))`.
    fn from_str(text: &str) -> Result<Self, Refusal> {
        crate::formats::text::from_ron("command", text.as_bytes()).map_err(bad)
    }
}

fn finite(what: &str, sum: f32) -> Result<(), Refusal> {
    if sum.is_finite() { Ok(()) } else { Err(bad(format_args!("{what} is not a finite number"))) }
}

pub(super) fn checked(pose: &Pose) -> Result<Pose, Refusal> {
    check_place(pose.position, 0.0).map_err(bad)?;
    if (pose.rotation.length() - 1.0).abs() < 0.01 {
        return Ok(Pose { rotation: pose.rotation.normalize(), ..*pose });
    }
    Err(bad("the rotation is not a unit quaternion"))
}

impl Simulation {
    /// The work of [`Self::apply`].
    pub(super) fn execute(&mut self, command: &Command) -> Result<Option<Id>, Refusal> {
        use Command as C;
        // These come in every tick, and neither ask nor change the collision sets.
        let is_routine = matches!(command, C::Intent { .. } | C::Input { .. } | C::Look { .. } | C::Camera { .. });
        if self.sets.obstacles_changed && !is_routine {
            self.index_obstacles();
        }
        let added = self.carry_out(command)?;
        if let C::MoveSolid { id, .. }
        | C::PlaceSolid { id, .. }
        | C::Mode { id, .. }
        | C::Tune { id, .. }
        | C::Teleport { id, .. }
        | C::NextSpawn { id }
        | C::Respawn { id }
        | C::SetCharacter { id, .. }
        | C::PlaceCharacter { id, .. } = *command
            && let Some(entity) = self.entity(id)
        {
            self.index_entity(id, entity);
        }
        Ok(added)
    }

    fn carry_out(&mut self, command: &Command) -> Result<Option<Id>, Refusal> {
        match *command {
            Command::AddWanderers { .. }
            | Command::AddBots { .. }
            | Command::Mind { .. }
            | Command::AddMark(_)
            | Command::GroundChanged { .. }
            | Command::Survey
            | Command::AddSolid { .. }
            | Command::AddMover(_)
            | Command::AddChunk { .. }
            | Command::AddBody(_)
            | Command::AddJoint(_)
            | Command::Motor { .. }
            | Command::Strike { .. }
            | Command::PickUp { .. }
            | Command::Drop { .. }
            | Command::Throw { .. }
            | Command::MoveOrigin { .. }
            | Command::SetCharacter { .. }
            | Command::Host { .. }
            | Command::AddCamera { .. }
            | Command::Follow { .. }
            | Command::Input { .. }
            | Command::Teleport { .. }
            | Command::NextSpawn { .. }
            | Command::Respawn { .. }
            | Command::Health { .. }
            | Command::Play { .. }
            | Command::StopPlaying { .. }
            | Command::Rules(_)
                if crate::LEAN =>
            {
                return Err(bad("this build lacks that command"));
            }
            Command::Intent { id, intent } => {
                finite("the intent", intent.forward + intent.right)?;
                *self.require::<&mut Intent>(id)? = intent;
            }
            Command::Look { id, gaze } => {
                finite("the gaze", gaze.yaw + gaze.pitch)?;
                self.require::<&mut Character>(id)?.look(gaze);
            }
            Command::Mode { id, mode } => self.require::<&mut Character>(id)?.mode = mode,
            Command::Teleport { id, to } => {
                check_place(to.at, to.yaw).map_err(bad)?;
                self.teleport(id, to)?;
                self.require::<&mut Character>(id)?.gaze.pitch = 0.0;
            }
            Command::PlaceCharacter { id, feet } => {
                check_place(feet, 0.0).map_err(bad)?;
                self.place_character(id, |character, settings, _| character.teleport(feet, settings))?;
            }
            Command::NextSpawn { id } => {
                let count = self.stage.spawns().len();
                let life = self.require::<&mut Life>(id)?;
                life.spawn = (life.spawn % count + 1) % count;
                let spawn = life.spawn;
                let to = self.state.spawn_point(&self.stage, spawn);
                let place = self.state.built_place(&self.stage, to, self.get::<Overrides>(id).as_ref());
                self.place_character(id, |character, settings, space| face(character, settings, place, space))?;
            }
            Command::Launch { id, velocity } => {
                finite("the velocity", velocity.length())?;
                self.require::<&mut Character>(id)?.launch(velocity);
            }
            Command::Tune { id, ref settings } => {
                let new = settings.settings(self.require::<&Arc<CharacterSettings>>(id)?);
                new.validate().map_err(bad)?;
                self.retune_mind(id);
                let (character, old) = self.require::<(&mut Character, &mut Arc<CharacterSettings>)>(id)?;
                character.resize(old, &new);
                *old = Arc::new(new);
            }
            Command::Camera { id, ref command } => self.require::<&mut Camera>(id)?.apply(command).map_err(bad)?,
            Command::Follow { id, target } => {
                self.require::<Placed>(target)?;
                let (camera, follows) = self.require::<(&mut Camera, &mut Follows)>(id)?;
                (*camera, *follows) = (camera.restarted(), Follows(target));
                if self.get(id).is_some_and(|super::cameras::LockedOn(other)| other == target) {
                    self.lock_on(id, None)?;
                }
            }
            Command::Fire { id } => {
                self.require::<&Id>(id)?;
                triggers::signal(&mut self.state, 0.0, id, None);
            }
            Command::AddCharacter(ref character) => {
                self.room_for(1)?;
                let settings = character.checked(self.stage.usual_character()).map_err(bad)?;
                let mind = self.mind_for(character)?;
                let shared = self.scratch.settings.take().filter(|last| super::storing::identical(last, &settings));
                let settings = self.scratch.settings.insert(shared.unwrap_or_else(|| Arc::new(settings))).clone();
                let id = self.spawn_character(character, settings);
                mind.into_iter().for_each(|mind| self.give_mind(id, mind));
                return Ok(Some(id));
            }
            Command::AddBots { count, seed } => {
                self.room_for(count as usize)?;
                let minds = self.world.query_mut::<&Mind>().into_iter().len();
                self.stage.room_for_bots(minds + count as usize).map_err(bad)?;
                return Ok(self.spawn_bots(count, seed));
            }
            Command::Mind { id, ref mind } => self.set_mind(id, mind.as_deref())?,
            Command::AddMark(mark) => return self.add_mark(mark).map(Some),
            Command::GroundChanged { min, max } => self.ground_changed(min, max)?,
            Command::Survey => self.survey(),
            Command::AddWanderers { count, seed } => {
                self.room_for(count as usize)?;
                return Ok(self.spawn_wanderers(count, seed));
            }
            Command::AddCamera { target, ref settings } => {
                self.room_for(1)?;
                self.require::<Placed>(target)?;
                settings.validate().map_err(bad)?;
                return Ok(Some(self.spawn("", (Camera::new(CameraSettings::clone(settings)), Follows(target)))));
            }
            Command::AddSolid { ref solids, ref pose } => {
                self.room_for(1)?;
                let (pose, collider) = (
                    checked(pose)?,
                    Arc::new(self.stage.level().library().collider(solids, &mut ShapeBudget::default()).map_err(bad)?),
                );
                self.room_for_shape(&collider)?;
                return Ok(Some(self.spawn_obstacle("", Obstacle::new(collider, Layers::SOLID, Look::GREY, pose))));
            }
            Command::AddCollider { ref collider, layers, ref pose } => {
                return self.add_collider(collider, layers, pose).map(Some);
            }
            Command::MoveSolid { id, ref pose } => {
                *self.require::<hecs::Without<hecs::With<&mut Pose, &Obstacle>, &Mover>>(id)? = checked(pose)?;
            }
            Command::PlaceSolid { id, ref pose } => self.place_solid(id, pose)?,
            Command::AddJoint(ref joint) => return self.spawn_joint(joint, joint.body, joint.to).map(Some),
            Command::Motor { id, motor } => self.set_motor(id, motor)?,
            Command::AddBody(ref body) => return self.spawn_body(body).map(Some),
            Command::Strike { id, impulse, at } => {
                self.require::<&mut RigidBody>(id)?.strike(impulse, at).map_err(bad)?
            }
            Command::PickUp { id, body } => self.pick_up(id, body)?,
            Command::Drop { id } => self.put_down(id)?,
            Command::Throw { id, speed } => self.throw(id, speed)?,
            Command::Rules(rules) => self.set_rules(rules)?,
            Command::Health { id, health } => self.set_health(id, health)?,
            Command::Respawn { id } => {
                self.respawn(id)?;
                self.require::<&mut Life>(id)?.just_placed = true;
            }
            Command::Input { id, input } => self.set_input(id, input)?,
            Command::Host { ref name, ref data } => return self.run_handler(name, data),
            Command::AddMover(ref mover) => return self.add_mover(mover).map(Some),
            Command::AddTrigger(ref trigger) => return self.add_trigger(trigger).map(Some),
            Command::AddVolume { on, ref collider, ref name, ref targets } => {
                return self.add_volume(on, collider, name, targets).map(Some);
            }
            Command::AddChunk { ref chunk, ref pose, look } => return self.add_chunk(chunk, pose, look).map(Some),
            Command::MoveOrigin { to } => self.move_origin(to)?,
            Command::RebuildSolver => self.forget_solver(),
            Command::SetCharacter { id, ref character } => {
                *self.require::<&mut Character>(id)? = super::storing::validated(character).map_err(bad)?;
            }
            Command::Drive { id, drive } => {
                drive.validate().map_err(bad)?;
                self.set_overrides(id, |own| own.drive = drive)?;
            }
            Command::KeepContacts { id, keep } => {
                self.set_overrides(id, |own| own.contacts = keep.then(|| own.contacts.unwrap_or_default()))?
            }
            Command::Gravity(gravity) => self.set_gravity(gravity)?,
            Command::OwnGravity { id, gravity } => self.set_own_gravity(id, gravity)?,
            Command::Group { id, ref members } => self.set_group(id, members)?,
            Command::Play { id, ref play } => self.play_clip(id, play)?,
            Command::StopPlaying { id, ref clip } => self.stop_clips(id, clip.as_deref())?,
            Command::LockOn { id, other } => self.lock_on(id, other)?,
            Command::Remove { id } => {
                self.require::<()>(id)?;
                self.remove_local_camera(id);
                self.sets.despawn(&mut self.world, &mut self.entities, id);
            }
            Command::TickRate(rate) if (1.0..=10_000.0).contains(&rate) => self.state.tick_seconds = 1.0 / rate,
            Command::TickRate(rate) => {
                return Err(bad(format_args!("the tick rate is {rate}, but must be from 1 to 10000")));
            }
        }
        Ok(None)
    }

    pub(super) fn require<Q: hecs::Query>(&mut self, id: Id) -> Result<Q::Item<'_>, Refusal> {
        self.components::<Q>(id).ok_or(Refusal::NoSuchEntity(id))
    }

    pub(super) fn room_for(&self, more: usize) -> Result<(), Refusal> {
        let fits =
            self.entities.len() + more <= MOST_ENTITIES && self.state.next_id < FIRST_LOCAL - MOST_ENTITIES as u32;
        if fits { Ok(()) } else { Err(bad(format_args!("a simulation holds at most {MOST_ENTITIES} entities"))) }
    }

    /// Refuses a large shape if it and the other obstacles exceed a level's limits, since a short command can ask for
    /// one.
    pub(super) fn room_for_shape(&mut self, collider: &Collider) -> Result<(), Refusal> {
        const FEW_CORNERS: usize = 64;
        let mut budget = ShapeBudget::default();
        budget.add_collider(collider).map_err(bad)?;
        if budget.corners() <= FEW_CORNERS {
            return Ok(());
        }
        let mut all = self.tallies().shapes;
        all.add_collider(collider).map_err(bad)
    }

    fn teleport(&mut self, id: Id, to: Spawn) -> Result<(), Refusal> {
        let place = self.state.named_place(&self.stage, to, self.get::<Overrides>(id).as_ref());
        self.place_character(id, |character, settings, space| face(character, settings, place, space))
    }

    fn place_character(
        &mut self,
        id: Id,
        place: impl FnOnce(&mut Character, &CharacterSettings, &Space),
    ) -> Result<(), Refusal> {
        let found =
            query_one::<(&mut Character, &Arc<CharacterSettings>, &mut Life)>(&mut self.world, &self.entities, id);
        let ((character, settings, life), space) =
            (found.ok_or(Refusal::NoSuchEntity(id))?, self.sets.space(&self.stage));
        place(character, settings, &space);
        settle(character, settings, life, &space);
        life.just_placed = true;
        self.events.push(Event::Teleported { id });
        Ok(())
    }
}
