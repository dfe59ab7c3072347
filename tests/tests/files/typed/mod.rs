//! What users type and what we store: scenes, scripts, queries, key bindings, outlines, saves and commands.

mod commands;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod mistakes;
mod mutations;
mod ordinary;
#[cfg(target_os = "linux")]
mod output;
#[cfg(target_os = "linux")]
mod replacing;
pub mod shell;
