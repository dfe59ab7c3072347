//! The camera's node.

use std::{rc::Rc, sync::Arc};

use gardariki_core::{
    bodies::{CharacterSettings, Intent},
    cameras::{
        Boom, Camera, CameraCommand, CameraSettings, Fixed, Group, GroupMember, Inertia, Lag, Lens, Overhead, Rig,
        Steering, Target, Zone, update_camera,
    },
    collision::{Id, SolidId},
    glam::Vec3,
    math::Gaze,
    simulation::Life,
};
use gardariki_motion::internal::with;
use godot::{
    classes::{Engine, node::PhysicsInterpolationMode, notify::Node3DNotification},
    prelude::*,
};

use crate::{
    character::GardarikiCharacter,
    convert::{Complaint, Outcome, basis_of, component, is_editor, ours, strings, theirs},
    settings::value_of,
    world::{PRIORITY, Shared},
};

const NO_TARGET: &str = "It has nothing to follow. Set `target`, or make it the child of a GardarikiCharacter.";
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

/// Follows a character with its child `Camera3D`, and never lets that see through a wall.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct GardarikiCamera {
    /// Without one, its parent.
    #[export]
    #[var(get)]
    target: Option<Gd<GardarikiCharacter>>,
    /// A second node to keep in the picture.
    #[export]
    #[var(get)]
    lock_on: Option<Gd<Node3D>>,
    #[export]
    rig: RigKind,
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
    /// Whom it followed at the last tick, and how often they had teleported.
    followed: Option<(Shared, Id, u32)>,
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
    fn get_target(&self) -> Option<Gd<GardarikiCharacter>> {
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

    /// Turns its target if need be, and gives the input for its `walk` that takes it where `input` points in the picture.
    #[func]
    fn steer(&mut self, input: Vector2) -> Vector2 {
        let Some(mut target) = self.target() else { return input };
        let (intent, gaze) = self.steering.steer(&self.camera, target.bind().gaze(), Intent::moving(-input.y, input.x));
        gaze.into_iter().for_each(|gaze| target.bind_mut().look(gaze.yaw, gaze.pitch));
        Vector2::new(intent.right, -intent.forward)
    }

    /// The node that a player would lock on to, among these: one that is near and in sight. It may be null.
    #[func]
    fn choose_lock(&self, among: VarArray) -> Option<Gd<Node3D>> {
        let mut mirror = self.followed.as_ref()?.0.borrow_mut();
        mirror.current();
        let solid_of = |node: &Gd<Node3D>, index| {
            let own = mirror.owners.iter().find(|(_, owner)| **owner == node.instance_id());
            own.map_or(SolidId::Host(index), |(&id, _)| SolidId::Entity(id))
        };
        let nodes = among.iter_shared().filter_map(|node| in_tree(&node)).zip(0..);
        let nodes: Vec<_> = nodes.map(|(node, index)| (solid_of(&node, index), node)).collect();
        let middles = nodes.iter().map(|(solid, node)| (*solid, middle_of(node)));
        let chosen = self.camera.choose_lock(&mirror.simulation.space(), middles)?;
        nodes.into_iter().find(|(solid, _)| *solid == chosen).map(|(_, node)| node)
    }

    /// The nodes that hide its target, for you to fade.
    #[func]
    fn get_hiding(&self) -> Array<Gd<Node3D>> {
        let Some((shared, ..)) = &self.followed else { return Array::new() };
        let mut mirror = shared.borrow_mut();
        let hiding = self.camera.hiding(&mirror.current().space());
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

/// A character's origin is at its feet.
fn middle_of(node: &Gd<Node3D>) -> Vec3 {
    let character = node.clone().try_cast::<GardarikiCharacter>().ok().and_then(|it| it.bind().centre());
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

    fn target(&self) -> Option<Gd<GardarikiCharacter>> {
        self.get_target().or_else(|| self.base().get_parent()?.try_cast().ok())
    }

    fn lens(&self) -> Option<Gd<Node3D>> {
        self.base().get_children().iter_shared().find(|child| child.is_class("Camera3D"))?.try_cast().ok()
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
        let before = self.followed.take();
        let Some(mut target) = self.target() else {
            self.complain(NO_TARGET);
            return Ok(());
        };
        let Some((shared, id)) = target.bind_mut().join() else { return Ok(()) };
        self.take_settings()?;

        let mut mirror = shared.borrow_mut();
        let simulation = mirror.current();
        let mut aim = Target::of(&component(simulation, id)?, &*component::<Arc<CharacterSettings>>(simulation, id)?);
        let teleports = component::<Life>(simulation, id)?.teleports;
        aim.solid = Some(SolidId::Entity(id));
        aim.teleported = !before.is_some_and(|old| Rc::ptr_eq(&old.0, &shared) && (old.1, old.2) == (id, teleports));
        let other = self.get_lock_on().filter(|other| other.is_inside_tree());
        aim.other = other.map(|other| middle_of(&other));
        aim.group = self.group(aim.centre);
        if matches!(self.camera.settings.rig, Rig::Orbit(_)) {
            self.camera.apply(&CameraCommand::Turn(Gaze { yaw: self.angles.x, pitch: self.angles.y }))?;
        }
        let dt = self.base().get_physics_process_delta_time() as f32;
        update_camera(&mut self.camera, &aim, &simulation.space(), dt);
        self.followed = Some((shared.clone(), id, teleports));
        Ok(())
    }

    /// Places the `Camera3D` for this picture, with the newest turn of the mouse.
    fn show(&mut self) {
        let (Some((shared, ..)), Some(target)) = (self.followed.clone(), self.target()) else { return };
        let Some(mut lens) = self.lens() else { return self.complain(NO_LENS) };
        let is_smooth = self.base().get_tree().is_physics_interpolation_enabled();
        let fraction = if is_smooth { Engine::singleton().get_physics_interpolation_fraction() as f32 } else { 1.0 };
        let look = if matches!(self.camera.settings.rig, Rig::Orbit(_)) {
            Gaze { yaw: self.angles.x, pitch: self.angles.y }
        } else {
            target.bind().gaze()
        };
        let shot = self.camera.shot_between(
            &shared.borrow_mut().current().space(),
            fraction,
            Some(look),
            Lens { aspect: self.taken.as_ref().map_or(1.0, |taken| taken.0.lens.aspect), ..self.camera.settings.lens },
        );
        self.fade = shot.fade;
        lens.set_global_transform(Transform3D { basis: basis_of(shot.pose.rotation), origin: theirs(shot.pose.eye) });
        let Lens { fov, near, far, .. } = shot.pose.lens;
        lens.call("set_perspective", &[fov, near, far].map(|value| value.to_variant()));
    }
}
