//! The gamepad, from whatever the platform offers without a system package.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod other;

#[cfg(target_os = "linux")]
pub use linux::Gamepads;
#[cfg(not(target_os = "linux"))]
pub use other::Gamepads;
