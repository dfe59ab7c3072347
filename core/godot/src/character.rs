//! The character's node: what scripts and the inspector see of it.

mod moving;

use std::sync::Arc;

use gardariki_core::{
    bodies::{Character, CharacterSettings, Ground, Intent, Move},
    collision::Id,
    glam::Vec3,
    math::Gaze,
    simulation::Command,
};
use gardariki_motion::bodies::limits;
use godot::{classes::notify::Node3DNotification, prelude::*};
use moving::{Steering, Told};

use crate::{
    convert::{Complaint, is_editor, ours, strings, theirs},
    proxy::Proxy,
    settings::{GardarikiSettings, Latest},
    world::{Shared, world_of},
};

/// The cosine of the angle from straight down within which a surface is a ceiling.
const CEILING: f32 = 0.7;

/// A character that walks, steps, jumps, swims and climbs in a `GardarikiWorld`. Its origin is at its feet.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct GardarikiCharacter {
    /// Without any, it is a capsule of human size.
    #[export]
    #[var(set)]
    settings: Option<Gd<GardarikiSettings>>,
    /// It falls the other way. Any direction will do for a capsule.
    #[export]
    #[init(val = Vector3::UP)]
    up_direction: Vector3,
    /// Whether it stops, and is stopped by, other characters.
    #[export]
    #[init(val = true)]
    collides_with_characters: bool,
    /// Where Godot's areas, rays and bodies find it.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_mask: u32,
    /// Metres a second, relative to the floor that it stands on or has just left.
    #[var]
    velocity: Vector3,

    latest: Latest,
    /// The settings that were last looked at, and the last that made sense.
    offered: Arc<CharacterSettings>,
    used: Arc<CharacterSettings>,
    joined: Option<(Shared, Id)>,
    told: Told,
    /// As of its last move, and carried or turned since.
    state: Character,
    real_velocity: Vec3,
    /// What its transform and velocity were last set to here. If they differ now, a script has changed them.
    written: (Transform3D, Vector3),
    proxy: Option<Proxy>,
    complaint: Complaint,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for GardarikiCharacter {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::READY if !is_editor() && self.proxy.is_none() => {
                let node = self.to_gd().upcast();
                let guard = self.base_mut();
                let mut proxy = Proxy::under(node);
                drop(guard);
                let settings = Some(self.latest.borrow().clone()).filter(|settings| settings.validate().is_ok());
                proxy.fit(settings.unwrap_or_default().shape(false), self.collision_layer, self.collision_mask);
                self.proxy = Some(proxy);
            }
            Node3DNotification::EXIT_TREE => self.leave(),
            Node3DNotification::LOCAL_TRANSFORM_CHANGED if is_editor() => {
                self.base_mut().update_configuration_warnings()
            }
            Node3DNotification::ENTER_TREE if is_editor() => self.base_mut().set_notify_local_transform(true),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_problems()
    }
}

#[godot_api]
impl GardarikiCharacter {
    #[signal]
    fn landed(speed: f32);
    #[signal]
    fn jumped();
    #[signal]
    fn stepped(height: f32);
    #[signal]
    fn hit_wall(normal: Vector3, speed: f32);
    #[signal]
    fn crushed(by: Option<Gd<Node3D>>);
    #[signal]
    fn entered_liquid();
    #[signal]
    fn left_liquid();
    #[signal]
    fn move_began(name: StringName);
    #[signal]
    fn move_ended(name: StringName);

    /// Moves by `velocity`, sliding, climbing steps and keeping to the ground. Gravity and jumps are yours to add.
    /// Says whether it touched anything.
    #[func(gd_self)]
    fn move_and_slide(this: Gd<Self>) -> bool {
        moving::advance(this, Steering::Velocity)
    }

    /// Runs, jumps and falls by its settings. `input` is as `Input.get_vector` gives it: +X is right, and -Y forward.
    #[func(gd_self)]
    fn walk(
        this: Gd<Self>,
        input: Vector2,
        #[opt(default = false)] jump: bool,
        #[opt(default = false)] crouch: bool,
        #[opt(default = false)] sprint: bool,
        #[opt(default = false)] dash: bool,
    ) -> bool {
        let intent = Intent::moving(-input.y, input.x).with_jump(jump).with_crouch(crouch);
        moving::advance(this, Steering::Intent(intent.with_sprint(sprint).with_dash(dash)))
    }

    /// Sets where it looks, and so which way is forward. In degrees: positive is left, and up.
    #[func]
    pub fn look(&mut self, yaw: f32, pitch: f32) {
        self.join();
        self.state.look(Gaze { yaw, pitch });
    }

    /// Looks further by so many degrees.
    #[func]
    fn turn(&mut self, yaw: f32, pitch: f32) {
        self.join();
        self.look(self.state.gaze.yaw + yaw, self.state.gaze.pitch + pitch);
    }

    /// Throws it, as a jump pad does.
    #[func]
    fn launch(&mut self, velocity: Vector3) {
        if let Err(error) = limits::vector("velocity", ours(velocity)) {
            return godot_error!("{error}");
        }
        if let Some((mirror, id)) = self.join() {
            _ = mirror.borrow_mut().simulation.apply(&Command::Launch { id, velocity: ours(velocity) });
        }
        self.state.launch(ours(velocity));
        (self.velocity, self.written.1) = (velocity, velocity);
    }

    /// Its yaw and pitch, in degrees.
    #[func]
    fn get_look(&self) -> Vector2 {
        Vector2::new(self.state.gaze.yaw, self.state.gaze.pitch)
    }

    #[func]
    fn is_on_floor(&self) -> bool {
        self.state.ground == Ground::Ground
    }

    #[func]
    fn is_on_wall(&self) -> bool {
        self.state.wall.is_some()
    }

    #[func]
    fn is_on_ceiling(&self) -> bool {
        self.contacts().iter().any(|contact| contact.normal.dot(self.state.up()) < -CEILING)
    }

    #[func]
    fn is_crouched(&self) -> bool {
        self.state.crouched
    }

    /// `ground`, `steep`, `air`, `swimming` or `ladder`.
    #[func]
    fn get_ground(&self) -> StringName {
        name_of(self.state.ground)
    }

    /// Whether it made a move, such as `dash` or `wall_slide`, in the last tick.
    #[func]
    fn is_making(&self, name: StringName) -> bool {
        self.state.moves().iter().any(|kind: Move| name_of(kind) == name)
    }

    #[func]
    fn get_floor_normal(&self) -> Vector3 {
        theirs(self.state.floor.map_or(Vec3::ZERO, |floor| floor.normal))
    }

    /// In radians.
    #[func]
    fn get_floor_angle(&self) -> f32 {
        self.state.floor.map_or(0.0, |floor| floor.normal.angle_between(self.state.up()))
    }

    #[func]
    fn get_floor_node(&self) -> Option<Gd<Node3D>> {
        self.joined.as_ref()?.0.borrow().owner(self.state.floor?.solid)
    }

    #[func]
    fn get_wall_normal(&self) -> Vector3 {
        theirs(self.state.wall.unwrap_or_default())
    }

    #[func]
    fn get_platform_velocity(&self) -> Vector3 {
        theirs(self.state.floor.map_or(Vec3::ZERO, |floor| floor.velocity))
    }

    /// How fast its last move really took it, up slopes and steps too.
    #[func]
    fn get_real_velocity(&self) -> Vector3 {
        theirs(self.real_velocity)
    }

    #[func]
    fn get_slide_collision_count(&self) -> i64 {
        self.contacts().len() as i64
    }

    /// A surface that its last move met, with the floor last: `position`, `normal`, `collider` and `collider_velocity`.
    #[func]
    fn get_slide_collision(&self, index: i64) -> VarDictionary {
        let mut answer = VarDictionary::new();
        if let (Some(contact), Some((mirror, _))) =
            (usize::try_from(index).ok().and_then(|at| self.contacts().get(at).copied()), &self.joined)
        {
            answer.set("position", theirs(contact.point));
            answer.set("normal", theirs(contact.normal));
            answer.set("collider", &mirror.borrow().owner(contact.solid).to_variant());
            answer.set("collider_velocity", theirs(contact.velocity));
        }
        answer
    }

    #[func]
    fn set_settings(&mut self, settings: Option<Gd<GardarikiSettings>>) {
        self.latest = settings.as_ref().map(|settings| settings.bind().latest.clone()).unwrap_or_default();
        let old = std::mem::replace(&mut self.settings, settings);
        if is_editor() {
            let refresh = Callable::from_object_method(&self.to_gd(), "update_configuration_warnings");
            old.into_iter().for_each(|mut old| old.disconnect("changed", &refresh));
            self.settings.iter_mut().for_each(|new| _ = new.connect("changed", &refresh));
            self.base_mut().update_configuration_warnings();
        }
    }

    /// What the editor warns of.
    #[func]
    fn get_problems(&self) -> PackedStringArray {
        let node: Gd<Node> = self.to_gd().upcast();
        // A scene of its own gets its world where it is put.
        let is_placed = node.is_inside_tree() && (!is_editor() || node.get_owner().is_some());
        let own = [
            (is_placed && world_of(&node).is_none(), moving::NO_WORLD),
            (
                !ours(self.base().get_scale()).abs_diff_eq(Vec3::ONE, 1e-4),
                "Scale does not change its hull. Set `width` and `height`.",
            ),
            (ours(self.up_direction).try_normalize().is_none(), moving::NO_UP),
            (
                node.get_children().iter_shared().any(|child| child.is_class("CollisionShape3D")),
                "Its CollisionShape3D is not used. Its settings give its hull.",
            ),
        ];
        let own = own.into_iter().filter(|problem| problem.0).map(|problem| problem.1.to_owned());
        strings(own.chain(self.latest.borrow().validate().err().map(|error| error.to_string())))
    }
}

/// `WallSlide` as `wall_slide`.
fn name_of(variant: impl std::fmt::Debug) -> StringName {
    StringName::from(&GString::from(&format!("{variant:?}")).to_snake_case())
}
