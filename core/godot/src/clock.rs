//! One hidden node under the root that runs every mirror's tick, since a character's own processing belongs to its script.

use std::cell::{Cell, RefCell};

use godot::{
    classes::node::{InternalMode, ProcessMode},
    prelude::*,
};

use crate::{
    character::{GardarikiCharacter, Walker},
    mirror,
};

/// Scripts move platforms and characters at 0. Riders are carried after that, so the two are drawn together.
pub const PRIORITY: i32 = 1000;

thread_local! {
    static CLOCK: Cell<Option<InstanceId>> = const { Cell::new(None) };
    /// The characters that have entered the tree, and may have joined no mirror yet.
    static WAITING: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

#[derive(GodotClass)]
#[class(init, internal, base = Node)]
pub struct GardarikiClock;

/// Has a character join its mirror at the end of a tick, if nothing has made it do so by then.
pub fn enlist(character: &Gd<GardarikiCharacter>) {
    WAITING.with_borrow_mut(|all| all.push(character.instance_id()));
    let is_running = || CLOCK.get().is_some_and(InstanceId::lookup_validity);
    if is_running() {
        return;
    }
    // The root takes no child while a scene is entering it.
    let tree = character.get_tree();
    let start = Callable::from_fn("start_clock", move |_| {
        if let Some(mut root) = (!is_running() && tree.is_instance_valid()).then(|| tree.get_root()).flatten() {
            let mut clock = GardarikiClock::new_alloc();
            clock.set_process_mode(ProcessMode::ALWAYS);
            clock.set_physics_process_priority(PRIORITY);
            root.add_child_ex(&clock).internal(InternalMode::BACK).done();
            CLOCK.set(Some(clock.instance_id()));
        }
    });
    start.call_deferred(&[]);
}

#[godot_api]
impl INode for GardarikiClock {
    fn physics_process(&mut self, seconds: f32) {
        let mut waiting = WAITING.take();
        waiting.retain(|&id| {
            let node = Gd::<GardarikiCharacter>::try_from_instance_id(id).ok().filter(|node| node.is_inside_tree());
            node.is_some_and(|node| !node.can_process() || Walker::of(&node, Walker::join).is_none())
        });
        WAITING.with_borrow_mut(|all| all.append(&mut waiting));
        for shared in mirror::all() {
            if shared.borrow().is_running() {
                mirror::tick(&shared, seconds);
            }
        }
    }
}
