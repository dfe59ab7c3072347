//! The character's node: what scripts and the inspector see of it.

mod collision;
pub mod hull;
mod joining;
mod moving;

use std::sync::Arc;

use collision::GardarikiCollision;
use gardariki_core::{
    bodies::{Character, CharacterSettings, Intent, Move},
    collision::Id,
    glam::Vec3,
    math::Gaze,
    simulation::{Command, Figure},
};
use gardariki_motion::bodies::limits;
use godot::{
    classes::{CharacterBody3D, ICharacterBody3D, notify::Node3DNotification},
    prelude::*,
};
use hull::{Offer, StandIn};
use joining::Told;
use moving::{Steering, Touches};

use crate::{
    clock::GardarikiClock,
    convert::{Complaint, is_editor, ours, strings, theirs},
    mirror::Shared,
    settings::{GardarikiSettings, Latest},
};

/// Metres by which Godot's own physics is made to feel for a surface that we have met. It is more than our gap.
const PROBE: f32 = 0.02;

/// A `CharacterBody3D` that also steps, jumps, swims and climbs. Its methods of the same names hide the engine's.
#[derive(GodotClass)]
#[class(init, tool, base = CharacterBody3D)]
pub struct GardarikiCharacter {
    /// Without any, and without a collision shape, it is a capsule of human size.
    #[export]
    #[var(set)]
    settings: Option<Gd<GardarikiSettings>>,
    /// Whether it stops, and is stopped by, other characters.
    #[export]
    #[init(val = true)]
    collides_with_characters: bool,

    latest: Latest,
    /// What its settings were last to be made from, and the last that made sense.
    offered: Option<Offer>,
    used: Arc<CharacterSettings>,
    stand_in: StandIn,
    /// All its collision shapes are disabled.
    is_ghost: bool,
    joined: Option<(Shared, Id)>,
    told: Told,
    /// As of its last move, and carried or turned since.
    state: Character,
    /// How it was last steered.
    last_move: Option<Steering>,
    touches: Touches,
    /// Metres that it has been carried since then.
    carried: Vec3,
    /// Metres that its last move took it, with what carried it, and in how many seconds.
    travel: (Vec3, f32),
    /// Degrees by which turning the node has changed its yaw since it last walked.
    node_turn: f32,
    /// How often it has been put somewhere else.
    teleports: u32,
    /// What its transform and velocity were last set to here. If they differ now, a script has changed them.
    written: (Transform3D, Vector3),
    has_clock: bool,
    complaint: Complaint,
    base: Base<CharacterBody3D>,
}

#[godot_api]
impl ICharacterBody3D for GardarikiCharacter {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.show_hull(),
            Node3DNotification::CHILD_ORDER_CHANGED if is_editor() && self.base().is_inside_tree() => self.show_hull(),
            Node3DNotification::READY if !is_editor() && !std::mem::replace(&mut self.has_clock, true) => {
                GardarikiClock::add_to(&mut self.base_mut());
            }
            Node3DNotification::EXIT_TREE => self.leave(),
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

    /// Puts it on a floor that is within `floor_snap_length` below it.
    #[func(gd_self)]
    fn apply_floor_snap(this: Gd<Self>) {
        if !this.bind().is_on_floor() {
            moving::advance(this, Steering::Snap);
        }
    }

    /// Sets where it looks, and so which way is forward. In degrees: positive is left, and up.
    #[func]
    pub fn look(&mut self, yaw: f32, pitch: f32) {
        self.join();
        self.state.look(Gaze { yaw, pitch });
        self.node_turn = 0.0;
    }

    /// Looks further by so many degrees.
    #[func]
    pub fn turn(&mut self, yaw: f32, pitch: f32) {
        self.join();
        self.state.look(Gaze { yaw: self.state.gaze.yaw + yaw, pitch: self.state.gaze.pitch + pitch });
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
        self.base_mut().set_velocity(velocity);
        (self.written.1, self.touches.floor) = (velocity, false);
    }

    /// Its yaw and pitch, in degrees.
    #[func]
    fn get_look(&self) -> Vector2 {
        Vector2::new(self.state.gaze.yaw, self.state.gaze.pitch)
    }

    #[func]
    fn is_on_floor(&self) -> bool {
        self.touches().floor
    }

    #[func]
    fn is_on_wall(&self) -> bool {
        self.touches().wall
    }

    #[func]
    fn is_on_ceiling(&self) -> bool {
        self.touches().ceiling
    }

    #[func]
    fn is_on_floor_only(&self) -> bool {
        self.touches() == Touches { floor: true, ..Touches::default() }
    }

    #[func]
    fn is_on_wall_only(&self) -> bool {
        self.touches() == Touches { wall: true, ..Touches::default() }
    }

    #[func]
    fn is_on_ceiling_only(&self) -> bool {
        self.touches() == Touches { ceiling: true, ..Touches::default() }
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

    /// What its figure is doing, to drive an `AnimationTree` from.
    #[func]
    fn get_animation(&self) -> VarDictionary {
        let figure = self.joined.as_ref().and_then(|(mirror, id)| mirror.borrow().simulation.get::<Figure>(*id));
        let own = figure.unwrap_or_default().animation;
        vdict! {
            "movement" => &name_of(own.movement), "seconds" => own.seconds, "previous" => &name_of(own.previous),
            "previous_seconds" => own.previous_seconds, "legs_yaw" => own.legs_yaw, "stride" => own.stride,
            "velocity" => theirs(own.velocity), "distance" => own.distance,
        }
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

    /// In radians, from its own up unless another is given.
    #[func]
    fn get_floor_angle(&self, #[opt(default = Vector3::ZERO)] up: Vector3) -> f32 {
        let up = ours(up).try_normalize().unwrap_or(self.state.up());
        self.state.floor.map_or(0.0, |floor| floor.normal.angle_between(up))
    }

    #[func]
    fn get_floor_node(&self) -> Option<Gd<Node3D>> {
        self.joined.as_ref()?.0.borrow().owner(self.state.floor?.solid)
    }

    #[func]
    fn get_wall_normal(&self) -> Vector3 {
        theirs(self.wall().unwrap_or_default())
    }

    #[func]
    fn get_platform_velocity(&self) -> Vector3 {
        theirs(self.state.floor.map_or(Vec3::ZERO, |floor| {
            floor.velocity + self.turntable().map_or(Vec3::ZERO, |(middle, spin)| spin.cross(floor.point - middle))
        }))
    }

    #[func]
    fn get_platform_angular_velocity(&self) -> Vector3 {
        theirs(self.state.floor.map_or(Vec3::ZERO, |floor| floor.spin + self.turntable().unwrap_or_default().1))
    }

    /// How fast its last move really took it: up slopes and steps too, and with what carried it.
    #[func]
    fn get_real_velocity(&self) -> Vector3 {
        theirs(if self.travel.1 > 0.0 { self.travel.0 / self.travel.1 } else { Vec3::ZERO })
    }

    #[func]
    fn get_position_delta(&self) -> Vector3 {
        theirs(self.travel.0)
    }

    #[func]
    fn get_last_motion(&self) -> Vector3 {
        theirs(self.state.velocity * self.travel.1)
    }

    #[func]
    fn get_slide_collision_count(&self) -> i64 {
        self.contacts().len() as i64
    }

    /// A surface that its last move met, with the floor last.
    #[func]
    fn get_slide_collision(&self, index: i64) -> Option<Gd<GardarikiCollision>> {
        let contact = *self.contacts().get(usize::try_from(index).ok()?)?;
        Some(GardarikiCollision::of(&contact, &self.joined.as_ref()?.0.borrow(), self.to_gd().upcast()))
    }

    /// The last surface that its last move met besides the floor, or else the floor.
    #[func]
    fn get_last_slide_collision(&self) -> Option<Gd<GardarikiCollision>> {
        let count = self.get_slide_collision_count();
        self.get_slide_collision(count - if count > 1 && self.state.floor.is_some() { 2 } else { 1 })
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
        strings(self.offer().settings().err().map(|error| error.to_string()))
    }
}

/// `WallSlide` as `wall_slide`.
fn name_of(variant: impl std::fmt::Debug) -> StringName {
    StringName::from(&GString::from(&format!("{variant:?}")).to_snake_case())
}
