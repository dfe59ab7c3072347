//! The character's node: what scripts and the inspector see of it.

mod collision;
pub mod hull;
mod joining;
mod moving;
mod walker;

use collision::GardarikiCollision;
use gardariki_core::{
    bodies::{Intent, Move},
    glam::Vec3,
    math::Gaze,
    simulation::{Command, Figure},
};
use gardariki_motion::bodies::limits;
use godot::{
    classes::{CharacterBody3D, ICharacterBody3D},
    prelude::*,
};
pub use joining::carry;
use moving::Touches;
pub use moving::{Steering, advance};
use walker::Exports;
pub use walker::Walker;

use crate::{
    clock,
    convert::{is_editor, ours, strings, theirs},
    settings::{GardarikiSettings, Latest},
};

/// Metres by which Godot's own physics is made to feel for a surface that we have met. It is more than our gap.
const PROBE: f32 = 0.02;

/// A `CharacterBody3D` that also steps, jumps, swims and climbs. Its methods of the same names hide the engine's.
#[derive(GodotClass)]
#[class(tool, base = CharacterBody3D)]
pub struct GardarikiCharacter {
    /// Without any, and without a collision shape, it is a capsule of human size.
    #[export]
    #[var(set)]
    settings: Option<Gd<GardarikiSettings>>,
    /// Whether it stops, and is stopped by, other characters.
    #[export]
    #[var(set)]
    collides_with_characters: bool,
    exports: Exports,
    id: InstanceId,
    base: Base<CharacterBody3D>,
}

#[godot_api]
impl ICharacterBody3D for GardarikiCharacter {
    /// It listens to its own signals. A script would replace its virtual methods, and `on_notification` would bind it
    /// several times in each tick.
    fn init(base: Base<CharacterBody3D>) -> Self {
        let mut node = base.to_init_gd();
        let id = node.instance_id();
        let mut listen = |signal: &'static str, handler: fn(InstanceId)| {
            node.connect(signal, &Callable::from_sync_fn(signal, move |_| handler(id)));
        };
        listen("tree_entered", enter);
        listen("tree_exiting", leave);
        // A script's handler of the last one may have made it join again.
        listen("tree_exited", leave);
        if is_editor() {
            listen("child_order_changed", enter);
        }
        let exports = Exports::default();
        exports.set(Latest::default(), true);
        Self { settings: None, collides_with_characters: true, exports, id, base }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        Self::get_problems(self.to_gd())
    }
}

impl Drop for GardarikiCharacter {
    fn drop(&mut self) {
        // Its signals may have been blocked.
        leave(self.id);
        Walker::forget(self.id);
    }
}

fn enter(id: InstanceId) {
    let Some(node) = Gd::<GardarikiCharacter>::try_from_instance_id(id).ok().filter(|it| it.is_inside_tree()) else {
        return;
    };
    Walker::of(&node, Walker::show_hull);
    if !is_editor() {
        clock::enlist(&node);
    }
}

fn leave(id: InstanceId) {
    Walker::find(id).into_iter().for_each(|walker| walker.borrow_mut().leave());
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
        advance(this, Steering::Velocity)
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
        advance(this, Steering::Intent(intent.with_sprint(sprint).with_dash(dash)))
    }

    /// Puts it on a floor that is within `floor_snap_length` below it.
    #[func(gd_self)]
    fn apply_floor_snap(this: Gd<Self>) {
        if !Self::is_on_floor(this.clone()) {
            advance(this, Steering::Snap);
        }
    }

    /// Sets where it looks, and so which way is forward. In degrees: positive is left, and up.
    #[func(gd_self)]
    fn look(this: Gd<Self>, yaw: f32, pitch: f32) {
        Walker::of(&this, |own| own.look(Gaze { yaw, pitch }));
    }

    /// Looks further by so many degrees.
    #[func(gd_self)]
    pub fn turn(this: Gd<Self>, yaw: f32, pitch: f32) {
        Walker::of(&this, |own| {
            own.join();
            own.state.look(Gaze { yaw: own.state.gaze.yaw + yaw, pitch: own.state.gaze.pitch + pitch });
        });
    }

    /// Throws it, as a jump pad does.
    #[func(gd_self)]
    fn launch(this: Gd<Self>, velocity: Vector3) {
        if let Err(error) = limits::vector("velocity", ours(velocity)) {
            return godot_error!("{error}");
        }
        Walker::of(&this, |own| {
            if let Some((mirror, id)) = own.join() {
                _ = mirror.borrow_mut().simulation.apply(&Command::Launch { id, velocity: ours(velocity) });
            }
            own.state.launch(ours(velocity));
            own.node.set_velocity(velocity);
            (own.written.1, own.touches.floor) = (velocity, false);
        });
    }

    /// Its yaw and pitch, in degrees.
    #[func(gd_self)]
    fn get_look(this: Gd<Self>) -> Vector2 {
        Walker::of(&this, |own| Vector2::new(own.state.gaze.yaw, own.state.gaze.pitch))
    }

    #[func(gd_self)]
    fn is_on_floor(this: Gd<Self>) -> bool {
        Walker::of(&this, |own| own.touches().floor)
    }

    #[func(gd_self)]
    fn is_on_wall(this: Gd<Self>) -> bool {
        Walker::of(&this, |own| own.touches().wall)
    }

    #[func(gd_self)]
    fn is_on_ceiling(this: Gd<Self>) -> bool {
        Walker::of(&this, |own| own.touches().ceiling)
    }

    #[func(gd_self)]
    fn is_on_floor_only(this: Gd<Self>) -> bool {
        Walker::of(&this, |own| own.touches() == Touches { floor: true, ..Touches::default() })
    }

    #[func(gd_self)]
    fn is_on_wall_only(this: Gd<Self>) -> bool {
        Walker::of(&this, |own| own.touches() == Touches { wall: true, ..Touches::default() })
    }

    #[func(gd_self)]
    fn is_on_ceiling_only(this: Gd<Self>) -> bool {
        Walker::of(&this, |own| own.touches() == Touches { ceiling: true, ..Touches::default() })
    }

    #[func(gd_self)]
    fn is_crouched(this: Gd<Self>) -> bool {
        Walker::of(&this, |own| own.state.crouched)
    }

    /// `ground`, `steep`, `air`, `swimming` or `ladder`.
    #[func(gd_self)]
    fn get_ground(this: Gd<Self>) -> StringName {
        Walker::of(&this, |own| name_of(own.state.ground))
    }

    /// What its figure is doing, to drive an `AnimationTree` from.
    #[func(gd_self)]
    fn get_animation(this: Gd<Self>) -> VarDictionary {
        Walker::of(&this, |own| {
            let figure = own.joined.as_ref().and_then(|(mirror, id)| mirror.borrow().simulation.get::<Figure>(*id));
            let own = figure.unwrap_or_default().animation;
            vdict! {
                "movement" => &name_of(own.movement), "seconds" => own.seconds, "previous" => &name_of(own.previous),
                "previous_seconds" => own.previous_seconds, "legs_yaw" => own.legs_yaw, "stride" => own.stride,
                "velocity" => theirs(own.velocity), "distance" => own.distance,
            }
        })
    }

    /// Whether it made a move, such as `dash` or `wall_slide`, in the last tick.
    #[func(gd_self)]
    fn is_making(this: Gd<Self>, name: StringName) -> bool {
        Walker::of(&this, |own| own.state.moves().iter().any(|kind: Move| name_of(kind) == name))
    }

    #[func(gd_self)]
    fn get_floor_normal(this: Gd<Self>) -> Vector3 {
        Walker::of(&this, |own| theirs(own.state.floor.map_or(Vec3::ZERO, |floor| floor.normal)))
    }

    /// In radians, from its own up unless another is given.
    #[func(gd_self)]
    fn get_floor_angle(this: Gd<Self>, #[opt(default = Vector3::ZERO)] up: Vector3) -> f32 {
        Walker::of(&this, |own| {
            let up = ours(up).try_normalize().unwrap_or(own.state.up());
            own.state.floor.map_or(0.0, |floor| floor.normal.angle_between(up))
        })
    }

    #[func(gd_self)]
    fn get_floor_node(this: Gd<Self>) -> Option<Gd<Node3D>> {
        Walker::of(&this, |own| own.joined.as_ref()?.0.borrow().owner(own.state.floor?.solid))
    }

    #[func(gd_self)]
    fn get_wall_normal(this: Gd<Self>) -> Vector3 {
        Walker::of(&this, |own| theirs(own.wall().unwrap_or_default()))
    }

    #[func(gd_self)]
    fn get_platform_velocity(this: Gd<Self>) -> Vector3 {
        Walker::of(&this, |own| {
            theirs(own.state.floor.map_or(Vec3::ZERO, |floor| {
                floor.velocity + own.turntable().map_or(Vec3::ZERO, |(middle, spin)| spin.cross(floor.point - middle))
            }))
        })
    }

    #[func(gd_self)]
    fn get_platform_angular_velocity(this: Gd<Self>) -> Vector3 {
        Walker::of(&this, |own| {
            theirs(own.state.floor.map_or(Vec3::ZERO, |floor| floor.spin + own.turntable().unwrap_or_default().1))
        })
    }

    /// How fast its last move really took it: up slopes and steps too, and with what carried it.
    #[func(gd_self)]
    fn get_real_velocity(this: Gd<Self>) -> Vector3 {
        Walker::of(&this, |own| theirs(if own.travel.1 > 0.0 { own.travel.0 / own.travel.1 } else { Vec3::ZERO }))
    }

    #[func(gd_self)]
    fn get_position_delta(this: Gd<Self>) -> Vector3 {
        Walker::of(&this, |own| theirs(own.travel.0))
    }

    #[func(gd_self)]
    fn get_last_motion(this: Gd<Self>) -> Vector3 {
        Walker::of(&this, |own| theirs(own.state.velocity * own.travel.1))
    }

    #[func(gd_self)]
    fn get_slide_collision_count(this: Gd<Self>) -> i64 {
        Walker::of(&this, |own| own.contacts().len() as i64)
    }

    /// A surface that its last move met, with the floor last.
    #[func(gd_self)]
    fn get_slide_collision(this: Gd<Self>, index: i64) -> Option<Gd<GardarikiCollision>> {
        Walker::of(&this, |own| own.collision(usize::try_from(index).ok()?))
    }

    /// The last surface that its last move met besides the floor, or else the floor.
    #[func(gd_self)]
    fn get_last_slide_collision(this: Gd<Self>) -> Option<Gd<GardarikiCollision>> {
        Walker::of(&this, |own| {
            let count = own.contacts().len();
            own.collision(count.checked_sub(if count > 1 && own.state.floor.is_some() { 2 } else { 1 })?)
        })
    }

    #[func]
    fn set_settings(&mut self, settings: Option<Gd<GardarikiSettings>>) {
        let old = std::mem::replace(&mut self.settings, settings);
        self.set_collides_with_characters(self.collides_with_characters);
        if is_editor() {
            let refresh = Callable::from_object_method(&self.to_gd(), "update_configuration_warnings");
            old.into_iter().for_each(|mut old| old.disconnect("changed", &refresh));
            self.settings.iter_mut().for_each(|new| _ = new.connect("changed", &refresh));
            self.base_mut().update_configuration_warnings();
        }
    }

    #[func]
    fn set_collides_with_characters(&mut self, collides: bool) {
        self.collides_with_characters = collides;
        self.exports.set(self.settings.as_ref().map(|it| it.bind().latest.clone()).unwrap_or_default(), collides);
    }

    /// What the editor warns of.
    #[func(gd_self)]
    fn get_problems(this: Gd<Self>) -> PackedStringArray {
        Walker::of(&this, |own| strings(own.offer().settings().err().map(|error| error.to_string())))
    }
}

/// `WallSlide` as `wall_slide`.
fn name_of(variant: impl std::fmt::Debug) -> StringName {
    StringName::from(&GString::from(&format!("{variant:?}")).to_snake_case())
}
