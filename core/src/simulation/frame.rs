//! What a tick looks like from outside: plain data that can cross a channel or a socket.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Figure, Follows, Life, Name, Obstacle, Simulation};
use crate::{
    agents::{Activity, Mind},
    animation::Cue,
    bodies::{Character, CharacterSettings, Ground, ProbeReading, ProbeRig, RigidBody, Trigger},
    cameras::Camera,
    collision::{Collider, GAP, Id, Layers, Shape, SolidId},
    internal::with,
    math::{Pose, turn},
    scene::{Look, Volume},
};

/// All that can be seen of a simulation after one tick. Each list is in order of id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// How many ticks have run.
    pub tick: u64,
    /// The length of one.
    pub tick_seconds: f32,
    /// The characters.
    pub characters: Vec<CharacterFrame>,
    /// Movers, rigid bodies and added solids.
    pub solids: Vec<SolidFrame>,
    /// The triggers that have a volume.
    pub triggers: Vec<TriggerFrame>,
    /// The cameras.
    pub cameras: Vec<CameraFrame>,
    /// The entities that have names.
    pub names: Vec<(Id, String)>,
    /// [`Simulation::origin`]. When it changes, every place has moved the other way.
    pub origin: [f64; 3],
}

/// A character in a [`Frame`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CharacterFrame {
    /// Its id.
    pub id: Id,
    /// Its state.
    pub character: Character,
    /// Its hull.
    pub shape: Shape,
    /// Its layers.
    pub layers: Layers,
    /// Its model and animation.
    pub figure: Figure,
    /// Metres tall when it stands.
    pub height: f32,
    /// Metres from its feet to its eye.
    pub eye_height: f32,
    /// Where its feet are, and where they were a tick ago. After a teleport the two are equal.
    pub feet: Vec3,
    /// See `feet`.
    pub feet_before: Vec3,
    /// Of 100, unless the rules say otherwise.
    pub health: f32,
    /// Whether it teleported in this tick.
    pub teleported: bool,
    /// How often it has, for those who skip frames.
    pub teleports: u32,
    /// Its rig's probes, if it has a rig. The player always shows them, as sensors.
    pub probes: Vec<ProbeReading>,
    /// The next few points of the way that its mind means to take.
    pub way_ahead: Vec<Vec3>,
    /// What that mind is doing.
    pub activity: Option<Activity>,
}

impl Frame {
    /// The character that has an id.
    pub fn character(&self, id: Id) -> Option<&CharacterFrame> {
        self.characters.iter().find(|character| character.id == id)
    }
}

impl CharacterFrame {
    /// What an [`Animator`](crate::animation::Animator) poses its model by, at the end of the tick. Stairs are eased.
    pub fn cue(&self) -> Cue<'_> {
        let Self { character, figure, .. } = self;
        let (orientation, facing) = (character.orientation(), character.facing_yaw());
        let root = Pose {
            position: self.feet + character.up() * character.step_offset,
            rotation: orientation * turn(Vec3::Y, facing),
        };
        let mut cue = Cue::new(figure.animation, &figure.clips, root, self.height, character.ground == Ground::Ground);
        cue.twist = figure.animation.twist(facing);
        cue
    }

    /// Metres from its centre to each side of its hull, in its own frame.
    pub fn half(&self) -> Vec3 {
        match self.shape {
            Shape::Tilted { radius, axis } => Vec3::new(radius, radius + axis.length(), radius),
            shape => shape.half(),
        }
    }
}

/// A solid that can move, in a [`Frame`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SolidFrame {
    /// Its id.
    pub id: Id,
    /// Its shape.
    pub collider: Arc<Collider>,
    /// Its layers.
    pub layers: Layers,
    /// What it is drawn as.
    pub look: Look,
    /// Where it is.
    pub pose: Pose,
    /// Where it was a tick ago.
    pub pose_before: Pose,
    /// Whether it is a rigid body.
    pub is_body: bool,
    /// The character that carries it.
    pub carrier: Option<Id>,
}

/// A trigger's volume in a [`Frame`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TriggerFrame {
    /// Its id.
    pub id: Id,
    /// Its shape.
    pub collider: Arc<Collider>,
    /// Where it is.
    pub pose: Pose,
    /// Whether it is switched off.
    pub off: bool,
}

/// A camera in a [`Frame`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CameraFrame {
    /// Its id.
    pub id: Id,
    /// What it follows.
    pub target: Id,
    /// Its settings and state.
    pub camera: Camera,
}

impl Simulation {
    /// A copy of all that can be seen now.
    pub fn frame(&self) -> Frame {
        let characters = self.listed::<(&Character, &Arc<CharacterSettings>, &Life, Option<&Figure>), _>(
            |id, (character, settings, life, figure)| CharacterFrame {
                id,
                character: *character,
                shape: character.shape(settings),
                layers: settings.layers,
                figure: figure.cloned().unwrap_or_default(),
                height: settings.height,
                eye_height: settings.eye_above_feet(character.crouched),
                feet: character.feet(settings),
                feet_before: life.feet_before,
                health: life.health,
                teleported: life.teleported,
                teleports: life.teleports,
                way_ahead: self.of_mind(id, |mind| mind.path().map(|corner| corner.at).collect()).unwrap_or_default(),
                activity: self.of_mind(id, Mind::activity),
                probes: self.read_probes(id, character, settings),
            },
        );
        let solids = self.listed::<(&Obstacle, Option<&RigidBody>), _>(|id, (obstacle, body)| {
            let Obstacle { collider, layers, look, before, after, .. } = obstacle.clone();
            let (is_body, carrier) = (body.is_some(), body.and_then(RigidBody::carrier));
            SolidFrame { id, collider, layers, look, pose: after, pose_before: before, is_body, carrier }
        });
        let triggers = self.listed::<(&Trigger, &Volume, &Pose), _>(|id, (trigger, volume, pose)| TriggerFrame {
            id,
            collider: volume.collider.clone(),
            pose: *pose,
            off: trigger.off,
        });
        let mut cameras = self.listed::<(&Camera, &Follows), _>(|id, (camera, follows)| CameraFrame {
            id,
            target: follows.0,
            camera: camera.clone(),
        });
        cameras.extend(self.local_camera_frames());
        let names = self.listed::<&Name, _>(|id, name| (id, name.0.clone()));
        Frame {
            tick: self.state.tick,
            tick_seconds: self.state.tick_seconds,
            characters,
            solids,
            triggers,
            cameras,
            names,
            origin: self.state.origin,
        }
    }

    /// Something made from each entity that has some components, in order of id.
    pub(super) fn listed<Q: hecs::Query, T>(&self, mut make: impl FnMut(Id, Q::Item<'_>) -> T) -> Vec<T> {
        let mut view = self.world.view::<Q>();
        self.entities.iter().filter_map(|&(id, entity)| Some(make(id, view.get_mut(entity)?))).collect()
    }

    fn read_probes(&self, id: Id, character: &Character, settings: &CharacterSettings) -> Vec<ProbeReading> {
        let rig = settings.probes.rig(settings).or_else(|| (id == Self::PLAYER).then(|| ProbeRig::fitted(settings)));
        let Some(rig) = rig else { return Vec::new() };
        let filter = crate::collision::Filter::from(settings.collides_with).ignoring(SolidId::Entity(id));
        let (rig, eye) = rig.worn_by(character, settings);
        let located = |reading: ProbeReading| with!(reading, leaf = Some(self.stage.level().leaf_at(reading.at)));
        rig.read(eye, 3.0 * GAP, &self.space(), filter).map(located).collect()
    }
}
