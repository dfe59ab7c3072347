//! What the end-to-end tests and the benchmarks share.

pub mod maps;
pub mod meshes;
mod xvfb;

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

pub use xvfb::{Running, Xvfb};

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests crate is inside the workspace")
}

/// Cargo, without what it set for the caller: build scripts that watch those variables would run again.
pub fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    let inherited = std::env::vars().filter(|(key, _)| key.starts_with("CARGO_PKG") || key.starts_with("CARGO_MANI"));
    inherited.for_each(|(key, _)| _ = cargo.env_remove(key));
    cargo.current_dir(folder);
    cargo
}

/// The path of one of the workspace's binaries, built first in the caller's own profile.
pub fn binary(name: &str) -> PathBuf {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    let folder = FOLDER.get_or_init(|| {
        let caller = std::env::current_exe().expect("the caller's own path");
        let folder = caller.ancestors().nth(2).expect("a test or benchmark is in target/PROFILE/deps");
        let mut cargo = cargo(repository());
        cargo.args(["build", "--quiet", "--workspace"]);
        if folder.ends_with("release") {
            cargo.arg("--release");
        }
        assert!(cargo.status().expect("cargo runs").success(), "the binaries did not build");
        folder.to_owned()
    });
    folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

/// OpenArena's `baseoa` folder: `$OA`, or where Debian's packages put it. Panics if they are not installed.
pub fn openarena() -> PathBuf {
    let folder =
        std::env::var_os("OA").map_or_else(|| PathBuf::from("/usr/share/games/openarena/baseoa"), PathBuf::from);
    assert!(folder.join("pak0.pk3").exists(), "no OpenArena data in {}: see docs/testing.md", folder.display());
    folder
}

/// Compiles and runs the examples of these pages.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/bodies.md")]
#[doc = include_str!("../../docs/cameras.md")]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/figures.md")]
#[doc = include_str!("../../docs/frontends.md")]
#[doc = include_str!("../../docs/moves.md")]
#[doc = include_str!("../../docs/netcode.md")]
#[doc = include_str!("../../docs/outlines.md")]
#[doc = include_str!("../../docs/recipes.md")]
#[doc = include_str!("../../docs/streaming.md")]
#[doc = include_str!("../../docs/tutorial.md")]
struct Pages;
