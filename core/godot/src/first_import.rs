//! Keeps `godot --headless --import` from crashing in a project that has just been given the add-on.
//!
//! On finding a new extension the editor reloads its help on a thread, which ends by queuing a call. If the editor has quit by
//! then, that call runs on help that has been freed (godotengine/godot#111048). The inspector waits for the thread.

use godot::{classes::Engine, prelude::*};

fn singleton(name: &str) -> Option<Gd<Object>> {
    Engine::singleton().get_singleton(name)
}

/// To be called as the add-on is loaded. If the editor runs already, it has only now found it.
pub fn wait_for_help() {
    let is_headless =
        || singleton("DisplayServer").is_some_and(|mut it| it.call("get_name", &[]) == "headless".to_variant());
    if Engine::singleton().get_main_loop().is_some() && crate::convert::is_editor() && is_headless() {
        let inspect = Callable::from_fn("wait_for_help", |_| {
            let Some(mut editor) = singleton("EditorInterface") else { return };
            for object in [Resource::new_gd().to_variant(), Variant::nil()] {
                editor.call("inspect_object", &[object, "".to_variant(), true.to_variant()]);
            }
        });
        inspect.call_deferred(&[]);
    }
}
