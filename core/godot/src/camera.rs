//! The camera's node.

use std::{rc::Rc, sync::Arc};

use gardariki_core::{
    bodies::CharacterSettings,
    cameras::{
        Boom, Camera, CameraCommand, CameraSettings, Fixed, Inertia, Lag, Lens, Overhead, Rig, Target, update_camera,
    },
    collision::{Id, SolidId},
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
    world::{PRIORITY, Shared},
};

const NO_TARGET: &str = "It has nothing to follow. Set `target`, or make it the child of a GardarikiCharacter.";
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
    #[init(val = 0.08)]
    lag: f32,
    /// Seconds that a change of `rig` takes.
    #[export(range = (0.0, 2.0, or_greater))]
    #[init(val = 0.4)]
    blend: f32,
    /// These replace the `Camera3D`'s own. In a cramped place, the near plane comes closer.
    #[export(range = (1.0, 179.0))]
    #[init(val = 65.0)]
    fov: f32,
    #[export]
    #[init(val = 0.1)]
    near: f32,
    #[export]
    #[init(val = 2000.0)]
    far: f32,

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
        strings(own.chain(self.settings().validate().err().map(|error| error.to_string())))
    }
}

impl GardarikiCamera {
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
        with!(CameraSettings::from(rig), lag = lag, lens = Lens { fov, aspect, near, far })
    }

    fn tick(&mut self) -> Outcome {
        let before = self.followed.take();
        let Some(mut target) = self.target() else {
            self.complain(NO_TARGET);
            return Ok(());
        };
        let Some((shared, id)) = target.bind_mut().join() else { return Ok(()) };
        let settings = self.settings();
        settings.validate()?;
        if std::mem::discriminant(&settings.rig) == std::mem::discriminant(&self.camera.settings.rig) {
            self.camera.settings = settings;
        } else {
            self.camera.apply(&CameraCommand::Switch { to: Box::new(settings), seconds: self.blend })?;
        }

        let mut mirror = shared.borrow_mut();
        let simulation = mirror.current();
        let mut aim = Target::of(&component(simulation, id)?, &*component::<Arc<CharacterSettings>>(simulation, id)?);
        let teleports = component::<Life>(simulation, id)?.teleports;
        aim.solid = Some(SolidId::Entity(id));
        aim.teleported = !before.is_some_and(|old| Rc::ptr_eq(&old.0, &shared) && (old.1, old.2) == (id, teleports));
        let other = self.get_lock_on().filter(|other| other.is_inside_tree());
        aim.other = other.map(|other| ours(other.get_global_position()));
        if self.rig == RigKind::Orbit {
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
        let look = if self.rig == RigKind::Orbit {
            Gaze { yaw: self.angles.x, pitch: self.angles.y }
        } else {
            target.bind().gaze()
        };
        let shot = self.camera.shot_between(
            &shared.borrow_mut().current().space(),
            fraction,
            Some(look),
            self.camera.settings.lens,
        );
        self.fade = shot.fade;
        lens.set_global_transform(Transform3D { basis: basis_of(shot.pose.rotation), origin: theirs(shot.pose.eye) });
        let Lens { fov, near, far, .. } = shot.pose.lens;
        lens.call("set_perspective", &[fov, near, far].map(|value| value.to_variant()));
    }
}
