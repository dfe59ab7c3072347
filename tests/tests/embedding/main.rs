//! Embedding: determinism, saves, replays, a host's own components, the C library and three real hosts.

mod adding;
#[cfg(target_os = "linux")]
mod alike;
mod damage;
mod determinism;
mod extending;
mod hosts;
mod kept;
mod netcode;
mod patches;
mod play;
mod recordings;
mod replays;
mod rules;
mod streaming;
