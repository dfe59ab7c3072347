//! A hidden node that runs the mirror's tick for its parent, whose own processing belongs to its script.

use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

use godot::{classes::node::InternalMode, prelude::*};

use crate::{
    character::GardarikiCharacter,
    mirror::{self, Mirror},
};

/// Scripts move platforms and characters at 0. Riders are carried after that, so the two are drawn together.
pub const PRIORITY: i32 = 1000;

#[derive(GodotClass)]
#[class(init, internal, base = Node)]
pub struct GardarikiClock {
    /// Its parent's, once that has joined one.
    mirror: Weak<RefCell<Mirror>>,
    base: Base<Node>,
}

impl GardarikiClock {
    pub fn add_to(character: &mut Node) {
        let mut clock = Self::new_alloc();
        clock.set_physics_process_priority(PRIORITY);
        character.add_child_ex(&clock).internal(InternalMode::BACK).done();
    }
}

#[godot_api]
impl INode for GardarikiClock {
    fn physics_process(&mut self, seconds: f32) {
        if let Some(shared) = self.mirror.upgrade() {
            return mirror::tick(&shared, seconds);
        }
        let character = self.base().get_parent().and_then(|parent| parent.try_cast::<GardarikiCharacter>().ok());
        if let Some((shared, _)) = character.and_then(|mut character| character.bind_mut().join()) {
            self.mirror = Rc::downgrade(&shared);
            mirror::tick(&shared, seconds);
        }
    }

    fn exit_tree(&mut self) {
        self.mirror = Weak::new();
    }
}
