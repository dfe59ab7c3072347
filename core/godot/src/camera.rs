//! The camera's node.

mod subject;

use gardariki_core::{
    bodies::{Intent, Refusing},
    cameras::{
        Boom, Camera, CameraCommand, CameraSettings, Fixed, Group, GroupMember, Inertia, Lag, Lens, Overhead, Rig,
        Steering, Zone, update_camera,
    },
    collision::{Query, SolidId, Space},
    glam::Vec3,
    math::Gaze,
};
use gardariki_motion::internal::with;
use godot::{
    classes::{Camera3D, Engine, node::PhysicsInterpolationMode, notify::Node3DNotification},
    prelude::*,
};
use subject::Subject;

use crate::{
    character::{GardarikiCharacter, Walker},
    clock::PRIORITY,
    convert::{Complaint, Outcome, basis_of, is_editor, ours, strings, theirs},
    mirror::{self, Mirror, Shared, mirror_of},
    settings::value_of,
};

const NO_TARGET: &str = "It has nothing to follow. Set `target`, or make it the child of a Node3D.";
/// Metres from its target within which solids are read again in each tick, at most.
const FURTHEST_WATCHED: f32 = 24.0;
/// Metres round a node of a group that are kept in the picture.
const GROUP_RADIUS: f32 = 1.0;
const NO_LENS: &str = "It needs a Camera3D as its child.";

#[derive(GodotConvert, Var, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum RigKind {
    #[default]
    Follow,
    FirstPerson,
    Orbit,
    Overhead,
    Fixed,
}

/// Follows a node with its child `Camera3D`, and never lets that see through a wall.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct GardarikiCamera {
    /// Without one, its parent.
    #[export]
    #[var(get)]
    target: Option<Gd<Node3D>>,
    /// A second node to keep in the picture.
    #[export]
    #[var(get)]
    lock_on: Option<Gd<Node3D>>,
    #[export]
    rig: RigKind,
    /// Whether a follow rig turns when a script turns its target's node. A first-person one always does.
    #[export]
    turns_with_target: bool,
    /// Only bodies on these physics layers pull it in.
    #[export(flags_3d_physics)]
    #[init(val = u32::MAX)]
    collision_mask: u32,
    /// Metres behind the target.
    #[export(range = (0.0, 20.0, or_greater))]
    #[init(val = 4.0)]
    distance: f32,
    /// Metres to the right of the target's eye, and above it, at which the boom starts.
    #[export]
    shoulder: f32,
    #[export]
    height: f32,
    /// The yaw and pitch of an orbit or overhead rig, in degrees.
    #[export]
    #[init(val = Vector2::new(0.0, -45.0))]
    angles: Vector2,
    /// Seconds by which it trails the target.
    #[export(range = (0.0, 1.0, or_greater))]
    lag: f32,
    /// Seconds that a change of `rig` takes.
    #[export(range = (0.0, 2.0, or_greater))]
    #[init(val = 0.4)]
    blend: f32,
    /// These replace the `Camera3D`'s own. In a cramped place, the near plane comes closer.
    #[export(range = (1.0, 179.0))]
    #[init(val = Lens::default().fov)]
    fov: f32,
    #[export]
    #[init(val = 0.1)]
    near: f32,
    #[export]
    #[init(val = 2000.0)]
    far: f32,
    /// Whether it eases round obstacles. If not, it is a plain spring arm.
    #[export]
    #[init(val = true)]
    comfort: bool,
    /// Any settings by their names in a scene, over those above: `{"framing": {"screen": Vector2(-0.2, 0)}}`.
    #[export]
    overrides: VarDictionary,
    /// Places in which it takes other settings, each a dictionary of `region`, `priority`, `blend` and `settings`.
    #[export]
    zones: VarArray,
    /// Nodes that all stay in the picture, each with its weight. The target weighs 1.
    #[var]
    group: VarDictionary,

    /// What `camera` was last given: the properties, and the hashes of `overrides` and `zones`.
    taken: Option<(CameraSettings, u32, u32)>,
    steering: Steering,
    camera: Camera,
    mirror: Option<Shared>,
    /// Whom it followed at the last tick.
    followed: Option<Subject>,
    /// How far it has been turned from where a target that is no character faced at first.
    own_look: Gaze,
    #[init(val = 1.0)]
    fade: f32,
    complaint: Complaint,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for GardarikiCamera {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::READY => {
                let mut base = self.base_mut();
                base.set_process(true);
                if !is_editor() {
                    base.set_physics_process(true);
                    base.set_physics_process_priority(PRIORITY + 1);
                    base.set_process_priority(PRIORITY);
                    base.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
                }
            }
            // No signal tells of an edit in the inspector.
            Node3DNotification::PROCESS if is_editor() => {
                let has_changed = self.complaint.replace(self.get_problems());
                if has_changed {
                    self.base_mut().update_configuration_warnings();
                }
            }
            Node3DNotification::PROCESS => self.show(),
            Node3DNotification::PHYSICS_PROCESS if !is_editor() => {
                if let Err(error) = self.tick() {
                    self.complain(error);
                }
            }
            Node3DNotification::EXIT_TREE => {
                let node = self.base().instance_id();
                self.mirror.take().into_iter().for_each(|shared| shared.borrow_mut().unwatch(node));
                self.followed = None;
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_problems()
    }
}

#[godot_api]
impl GardarikiCamera {
    #[func]
    fn get_target(&self) -> Option<Gd<Node3D>> {
        self.target.as_ref().filter(|node| node.is_instance_valid()).cloned()
    }

    #[func]
    fn get_lock_on(&self) -> Option<Gd<Node3D>> {
        self.lock_on.as_ref().filter(|node| node.is_instance_valid()).cloned()
    }

    /// Adds to the shake's strength, which runs from 0 to 1.
    #[func]
    fn shake(&mut self, strength: f32) {
        if let Err(error) = self.camera.apply(&CameraCommand::Shake(strength)) {
            godot_error!("{error}");
        }
    }

    /// Looks further by so many degrees: positive is left, and up. A character that it follows turns with it.
    #[func]
    fn turn(&mut self, yaw: f32, pitch: f32) {
        let turned =
            |gaze: Gaze| Gaze { yaw: (gaze.yaw + yaw) % 360.0, pitch: (gaze.pitch + pitch).clamp(-90.0, 90.0) };
        let has_angles = match self.camera.zone().is_some() || self.overrides.contains_key("rig") {
            true => matches!(self.camera.settings.rig, Rig::Orbit(_)),
            false => matches!(self.rig, RigKind::Orbit | RigKind::Overhead),
        };
        match self.character() {
            _ if !(yaw + pitch).is_finite() => godot_error!("the turn is not a finite number"),
            _ if has_angles => {
                let Gaze { yaw, pitch } = turned(Gaze { yaw: self.angles.x, pitch: self.angles.y });
                self.angles = Vector2::new(yaw, pitch);
            }
            Some(character) => GardarikiCharacter::turn(character, yaw, pitch),
            None => self.own_look = turned(self.own_look),
        }
    }

    /// Turns its target if need be, and gives the input for its `walk` that takes it where `input` points in the picture.
    #[func]
    fn steer(&mut self, input: Vector2) -> Vector2 {
        let Some(target) = self.character() else { return input };
        let (intent, gaze) =
            self.steering.steer(&self.camera, Walker::of(&target, |own| own.gaze()), Intent::moving(-input.y, input.x));
        gaze.into_iter().for_each(|gaze| Walker::of(&target, |own| own.look(gaze)));
        Vector2::new(intent.right, -intent.forward)
    }

    /// The node that a player would lock on to, among these: one that is near and in sight. It may be null.
    #[func]
    fn choose_lock(&self, among: VarArray) -> Option<Gd<Node3D>> {
        let mut mirror = self.mirror.as_ref()?.borrow_mut();
        mirror.current();
        let solid_of = |node: &Gd<Node3D>, index| mirror.solid_of(node.instance_id()).unwrap_or(SolidId::Host(index));
        let nodes = among.iter_shared().filter_map(|node| in_tree(&node)).zip(0..);
        let nodes: Vec<_> = nodes.map(|(node, index)| (solid_of(&node, index), node)).collect();
        let middles = nodes.iter().map(|(solid, node)| (*solid, middle_of(node)));
        let chosen =
            self.camera.choose_lock(&obstacles(&mirror.simulation.space(), &mirror, self.collision_mask), middles)?;
        nodes.into_iter().find(|(solid, _)| *solid == chosen).map(|(_, node)| node)
    }

    /// The nodes that hide its target, for you to fade.
    #[func]
    fn get_hiding(&self) -> Array<Gd<Node3D>> {
        let Some(shared) = &self.mirror else { return Array::new() };
        let mut mirror = shared.borrow_mut();
        mirror.current();
        let hiding = self.camera.hiding(&obstacles(&mirror.simulation.space(), &mirror, self.collision_mask));
        hiding.iter().filter_map(|&solid| mirror.owner(solid)).collect()
    }

    /// How opaque to draw the target: 1, falling to 0 as the camera nears it.
    #[func]
    fn get_fade(&self) -> f32 {
        self.fade
    }

    /// What the editor warns of.
    #[func]
    fn get_problems(&self) -> PackedStringArray {
        let own = [(self.target().is_none(), NO_TARGET), (self.lens().is_none(), NO_LENS)];
        let own = own.into_iter().filter(|problem| problem.0).map(|problem| problem.1.to_owned());
        strings(own.chain(self.with_overrides(self.settings()).and(self.zones()).err().map(|error| error.to_string())))
    }
}

fn in_tree(node: &Variant) -> Option<Gd<Node3D>> {
    node.try_to::<Gd<Node3D>>().ok().filter(|node| node.is_inside_tree())
}

/// The solids on a mask's layers.
pub fn obstacles<'a>(space: &'a Space, mirror: &'a Mirror, mask: u32) -> impl Query {
    Refusing::new(space, move |hit| mask != u32::MAX && !mirror.pairs.is_on(hit.solid, mask))
}

/// A character's origin may be at its feet.
fn middle_of(node: &Gd<Node3D>) -> Vec3 {
    let character =
        node.clone().try_cast::<GardarikiCharacter>().ok().and_then(|it| Walker::of(&it, |own| own.centre()));
    character.unwrap_or_else(|| ours(node.get_global_position()))
}

impl GardarikiCamera {
    fn with_overrides(&self, settings: CameraSettings) -> Outcome<CameraSettings> {
        let mut all = serde_json::to_value(settings)?;
        self.overrides.iter_shared().for_each(|(name, value)| all[name.to_string()] = value_of(&value));
        let settings: CameraSettings = serde_json::from_value(all)?;
        Ok(settings.validate().map(|()| settings)?)
    }

    fn zones(&self) -> Outcome<Vec<Zone>> {
        let zones: Vec<Zone> = serde_json::from_value(value_of(&self.zones.to_variant()))?;
        Ok(Zone::validate_all(&zones).map(|()| zones)?)
    }

    /// Gives the camera what has changed among the properties.
    fn take_settings(&mut self) -> Outcome {
        let now = (self.settings(), self.overrides.hash_u32(), self.zones.hash_u32());
        if self.taken.as_ref() == Some(&now) {
            return Ok(());
        }
        now.0.validate()?;
        let settings = if self.overrides.is_empty() { now.0.clone() } else { self.with_overrides(now.0.clone())? };
        if self.taken.as_ref().is_none_or(|taken| taken.2 != now.2) {
            self.camera.apply(&CameraCommand::Zones(self.zones()?))?;
        }
        let is_like = std::mem::discriminant(&settings.rig) == std::mem::discriminant(&self.camera.settings.rig);
        if is_like || self.camera.zone().is_some() {
            *self.camera.own_settings_mut() = settings;
        } else {
            self.camera.apply(&CameraCommand::Switch { to: Box::new(settings), seconds: self.blend })?;
        }
        self.taken = Some(now);
        Ok(())
    }

    fn group(&self, target: Vec3) -> Option<Group> {
        let member = |at, weight| GroupMember { at, radius: GROUP_RADIUS, weight };
        let others = self
            .group
            .iter_shared()
            .filter_map(|(node, weight)| Some(member(middle_of(&in_tree(&node)?), weight.try_to_relaxed().ok()?)));
        let others: Vec<_> = others.collect();
        Group::of(others.iter().copied().chain([member(target, 1.0)])).filter(|_| !others.is_empty())
    }

    fn target(&self) -> Option<Gd<Node3D>> {
        self.get_target().or_else(|| self.base().get_parent()?.try_cast().ok())
    }

    fn character(&self) -> Option<Gd<GardarikiCharacter>> {
        self.target()?.try_cast().ok()
    }

    fn lens(&self) -> Option<Gd<Camera3D>> {
        self.base().get_children().iter_shared().find_map(|child| child.try_cast().ok())
    }

    /// Where it is to look now, with the newest turn of the mouse.
    fn look(&self, subject: &Subject) -> Gaze {
        match self.camera.settings.rig {
            Rig::Orbit(_) => Gaze { yaw: self.angles.x, pitch: self.angles.y },
            Rig::FirstPerson => subject.gaze(self.own_look, true),
            _ => subject.gaze(self.own_look, self.turns_with_target),
        }
    }

    fn complain(&mut self, trouble: impl ToString) {
        let node = self.to_gd().upcast::<Node>();
        self.complaint.make(&node, trouble);
    }

    fn settings(&self) -> CameraSettings {
        let Self { distance, shoulder, height, angles, fov, near, far, .. } = *self;
        let boom = with!(Boom::default(), distance = distance, shoulder = shoulder, height = height);
        let base = Some(self.base()).filter(|base| base.is_inside_tree());
        let rig = match self.rig {
            RigKind::Follow => Rig::Follow(boom),
            RigKind::FirstPerson => Rig::FirstPerson,
            RigKind::Orbit => Rig::Orbit(boom),
            RigKind::Overhead => {
                Rig::Overhead(with!(Overhead::default(), distance = distance, yaw = angles.x, pitch = angles.y))
            }
            RigKind::Fixed => {
                Rig::Fixed(Fixed::at(ours(base.as_ref().map_or(Vector3::ZERO, |base| base.get_global_position()))))
            }
        };
        let size = base.and_then(|base| base.get_viewport()).map(|viewport| viewport.get_visible_rect().size);
        let aspect = size.filter(|size| size.x > 0.0 && size.y > 0.0).map_or(1.0, |size| size.x / size.y);
        let lag = if self.lag == 0.0 { Lag::None } else { Lag::Inertia(with!(Inertia::default(), seconds = self.lag)) };
        let comfort = CameraSettings::default().comfort.filter(|_| self.comfort);
        with!(CameraSettings::from(rig), comfort = comfort, lag = lag, lens = Lens { fov, aspect, near, far })
    }

    fn tick(&mut self) -> Outcome {
        let (before, dt) = (self.followed.take(), self.base().get_physics_process_delta_time() as f32);
        let target = self.target().filter(|target| target.is_inside_tree()).ok_or(NO_TARGET)?;
        let shared = self.mirror.clone().map_or_else(|| mirror_of(&self.base()), Ok)?;
        mirror::tick(self.mirror.insert(shared.clone()), dt);
        self.take_settings()?;

        let (subject, mut aim) = Subject::of(target, before, &shared, dt)?;
        aim.gaze = subject.gaze(self.own_look, self.turns_with_target || self.camera.settings.rig == Rig::FirstPerson);
        let other = self.get_lock_on().filter(|other| other.is_inside_tree());
        aim.other = other.map(|other| middle_of(&other));
        aim.group = self.group(aim.centre);
        if matches!(self.camera.settings.rig, Rig::Orbit(_)) {
            self.camera.apply(&CameraCommand::Turn(self.look(&subject)))?;
        }
        let boom = match self.camera.settings.rig {
            Rig::FirstPerson => 0.0,
            _ if aim.teleported => self.distance,
            _ => self.distance.max(self.camera.shot().pose.eye.distance(aim.eye)),
        };
        let reach = (boom + self.shoulder.abs() + self.height.abs() + 1.0).min(FURTHEST_WATCHED);
        let mut mirror = shared.borrow_mut();
        mirror.watch(self.base().instance_id(), aim.eye, Vec3::splat(reach), self.collision_mask);
        update_camera(&mut self.camera, &aim, &obstacles(&mirror.simulation.space(), &mirror, self.collision_mask), dt);
        self.followed = Some(subject);
        Ok(())
    }

    /// Places the `Camera3D` for this picture.
    fn show(&mut self) {
        let (Some(shared), Some(subject)) = (self.mirror.clone(), &self.followed) else { return };
        let Some(mut lens) = self.lens() else { return self.complain(NO_LENS) };
        let is_smooth = self.base().get_tree().is_physics_interpolation_enabled();
        let fraction = if is_smooth { Engine::singleton().get_physics_interpolation_fraction() as f32 } else { 1.0 };
        let mut mirror = shared.borrow_mut();
        mirror.current();
        let shot = self.camera.shot_between(
            &obstacles(&mirror.simulation.space(), &mirror, self.collision_mask),
            fraction,
            Some(self.look(subject)),
            Lens { aspect: self.taken.as_ref().map_or(1.0, |taken| taken.0.lens.aspect), ..self.camera.settings.lens },
        );
        self.fade = shot.fade;
        // Or it would turn with its target until the next picture, and so would a script that steers by it.
        lens.set_as_top_level(true);
        lens.set_global_transform(Transform3D { basis: basis_of(shot.pose.rotation), origin: theirs(shot.pose.eye) });
        let Lens { fov, near, far, .. } = shot.pose.lens;
        lens.set_perspective(fov, near, far);
    }
}
