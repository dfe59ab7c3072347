//! The examples and the real hosts, built as their users would build them, and run.
#![cfg(target_os = "linux")]

use std::{
    fs,
    path::PathBuf,
    process::Command,
    sync::LazyLock,
    time::{Duration, Instant},
};

use gardariki_core::{
    controls::{Bindings, Key},
    link::{self, Role, Seat},
};
use gardariki_tests::{Running, Xvfb, binary, cargo, repository};
use tempfile::TempDir;

use crate::play::YARD;

/// Its standard output. It must succeed.
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [printed, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert!(output.status.success(), "{command:?}: {}\n{printed}\n{errors}", output.status);
    printed
}

/// Where the libraries are, freshly built.
fn libraries() -> PathBuf {
    binary("gardariki").parent().unwrap().to_owned()
}

/// A prefix in which those are installed.
static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    let (prefix, mut install) = (libraries().join("installed"), Command::new(repository().join("core/capi/install")));
    _ = fs::remove_dir_all(&prefix);
    output(install.arg(&prefix).env("GARDARIKI_ARCHIVE", libraries().join("libgardariki_capi.a")));
    prefix
});

/// A folder in which one of the examples has been built by CMake, on the installed package.
fn cmake(example: &str) -> TempDir {
    let (folder, prefix) = (tempfile::tempdir().unwrap(), format!("-DCMAKE_PREFIX_PATH={}", INSTALLED.display()));
    output(
        Command::new("cmake").current_dir(&folder).arg(repository().join("core/examples").join(example)).arg(prefix),
    );
    output(Command::new("cmake").current_dir(&folder).args(["--build", "."]));
    folder
}

/// A folder with the C program `host` in it, linked to the static library or the shared one.
pub fn compile(source: &str, library: &str) -> TempDir {
    let (folder, mut cc) = (tempfile::tempdir().unwrap(), Command::new("cc"));
    cc.current_dir(repository()).args(["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-Icore/capi/include"]);
    output(
        cc.arg(source)
            .arg(libraries().join(library))
            .args(["-lm", "-lpthread", "-ldl", "-o"])
            .arg(folder.path().join("host")),
    );
    fs::write(folder.path().join("yard.ron"), YARD).unwrap();
    folder
}

pub fn host(folder: &TempDir) -> Command {
    let mut host = Command::new(folder.path().join("host"));
    host.current_dir(folder);
    host
}

#[test]
fn the_c_example_climbs_the_stairs_twice_alike() {
    let printed = output(&mut host(&compile("core/examples/c/walk.c", "libgardariki_capi.a")));
    let runs: Vec<&str> = printed.lines().map(|line| &line["run 1: ".len()..]).collect();
    assert!(runs.len() == 2 && runs[0] == runs[1] && runs[0].starts_with("2.0 m up"), "{printed}");
}

#[test]
#[ignore = "needs cmake and pkgconf"]
fn the_installed_library_is_found_by_pkg_config_and_cmake() {
    let folder = cmake("c");
    for package in ["gardariki", "gardariki-static"] {
        let line = format!("cc \"$0\" $(pkg-config --cflags --libs {package}) -s -o {package}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &line]).arg(repository().join("core/examples/c/walk.c")).current_dir(&folder);
        output(shell.env("PKG_CONFIG_PATH", INSTALLED.join("lib/pkgconfig")));
    }
    for (program, is_shared) in
        [("walk", true), ("walk_static", false), ("gardariki", true), ("gardariki-static", false)]
    {
        let path = folder.path().join(program);
        assert!(output(Command::new(&path).env("LD_LIBRARY_PATH", INSTALLED.join("lib"))).contains("2.0 m up"));
        assert_eq!(output(Command::new("readelf").arg("-d").arg(path)).contains("[libgardariki.so.3]"), is_shared);
    }
    let size = |path: PathBuf| fs::metadata(path).unwrap().len();
    assert!(size(folder.path().join("gardariki")) < 100_000);
    let whole = size(INSTALLED.join("lib/libgardariki.so"));
    assert!(size(folder.path().join("gardariki-static")) < whole, "the program holds what it never calls");

    let exported = |path: PathBuf| {
        let symbols = output(Command::new("nm").args(["-D", "--defined-only", "--format=just-symbols"]).arg(path));
        Vec::from_iter(symbols.lines().filter(|name| name.starts_with("gk_")).map(str::to_owned))
    };
    assert_eq!(exported(INSTALLED.join("lib/libgardariki.so")), exported(libraries().join("libgardariki_capi.so")));
}

#[test]
fn every_c_function_works_and_refuses_misuse() {
    let [header, calls] = ["core/capi/include/gardariki.h", "tests/tests/embedding/api.c"]
        .map(|path| fs::read_to_string(repository().join(path)).unwrap());
    for function in header.lines().filter_map(|line| line.strip_prefix("GkStatus ")?.split_inclusive('(').next()) {
        assert!(calls.contains(function), "api.c never calls {function})");
    }
    output(&mut host(&compile("tests/tests/embedding/api.c", "libgardariki_capi.so")));
}

#[test]
#[ignore = "needs valgrind"]
fn c_is_clean_under_valgrind() {
    for source in ["core/examples/c/walk.c", "tests/tests/embedding/api.c"] {
        let (folder, mut valgrind) = (compile(source, "libgardariki_capi.so"), Command::new("valgrind"));
        fs::write(folder.path().join("known.supp"), include_str!("valgrind.supp")).unwrap();
        valgrind.arg("--suppressions=known.supp");
        output(valgrind.current_dir(&folder).args(["--quiet", "--error-exitcode=1", "--leak-check=full", "./host"]));
    }
}

#[test]
fn a_viewer_plays_in_a_c_hosts_simulation() {
    let folder = compile("tests/tests/embedding/api.c", "libgardariki_capi.so");
    let (mut running, socket) = (Running(host(&folder).arg("serve").spawn().unwrap()), folder.path().join("socket"));
    let start = Instant::now();
    while !socket.exists() && start.elapsed() < Duration::from_secs(20) {
        std::thread::sleep(Duration::from_millis(10));
    }
    let mut seat = Seat::new(link::attach(&socket).unwrap(), Bindings::default(), Role::Play);
    seat.key(Key::Char('w'), true);
    while seat.update(0.01, 1.5).is_ok() {
        seat.client().wait(Duration::from_millis(20));
    }
    assert!(running.0.wait().unwrap().success(), "the host never saw the viewer's character walk");
}

#[test]
#[ignore = "needs cbindgen 0.29 (cbindgen-web in Debian 12)"]
fn the_header_is_current() {
    let made = output(Command::new("cbindgen").current_dir(repository()).args(["--quiet", "core/capi"]));
    let kept = fs::read_to_string(repository().join("core/capi/include/gardariki.h")).unwrap();
    assert!(made == kept, "run: cbindgen core/capi --output core/capi/include/gardariki.h");
}

#[test]
#[ignore = "needs cmake, pkgconf, libogre-1.12-dev, libbullet-dev, xvfb and Mesa"]
fn ogre_draws_a_character_that_bullet_stops() {
    let (folder, display) = (cmake("ogre"), Xvfb::start(800, 600));
    let printed = output(display.command(folder.path().join("yard")).current_dir(&folder).arg("yard.png"));

    let numbers = |line: &str| line.split([' ', ',']).filter_map(|word| word.parse().ok()).collect::<Vec<f32>>();
    let legs: Vec<_> = printed.lines().map(numbers).collect();
    let (at_wall, at_rest) = (&legs[0], &legs[2]);
    assert!(
        (at_wall[1] - 1.0).abs() < 0.02 && (at_wall[2] + 7.7).abs() < 0.02,
        "up the stairs, at the wall: {printed}"
    );
    assert!((at_wall[5] - at_wall[2] - 4.0).abs() < 0.02, "the boom is free: {printed}");
    assert!(at_rest[2] < -5.0 && (-8.0..-7.7).contains(&at_rest[5]), "the wall holds the camera in: {printed}");

    let picture = image::open(folder.path().join("yard.png")).unwrap().into_rgb8();
    let ([red, green, _], [sky_red, _, sky_blue]) = (picture.get_pixel(320, 220).0, picture.get_pixel(320, 2).0);
    assert!(red > 2 * green && sky_blue > sky_red, "the red figure is below the middle, and the sky at the top");
}

#[test]
#[ignore = "needs the crates of Bevy, and a few minutes to build them"]
fn a_bevy_app_follows_the_simulation() {
    let mut cargo = cargo(&repository().join("core/examples/bevy"));
    let printed = output(cargo.args(["run", "--quiet", "--target-dir"]).arg(libraries().with_file_name("bevy")));
    assert!(printed.contains("the player is at"), "{printed}");
}

#[test]
#[ignore = "needs the crates of ggrs, and a few minutes to build them"]
fn ggrs_finds_no_desync_in_its_sync_test_or_with_a_late_joiner() {
    let netcode = |task: &str| {
        let mut cargo = cargo(&repository().join("core/examples/netcode"));
        cargo.args([task, "--quiet", "--target-dir"]).arg(libraries().with_file_name("netcode"));
        // Optimising takes far longer than it would save.
        cargo.args(["--config", "profile.dev.opt-level=0"]);
        cargo
    };
    assert!(output(&mut netcode("test")).contains("1 passed"));
    assert!(output(netcode("run").arg("900")).ends_with("no desync in 900 frames\n"));
}

#[test]
fn the_rust_examples_run() {
    let mut cargo = cargo(repository());
    cargo.args(["build", "--quiet", "--workspace", "--examples"]);
    output(cargo.args(libraries().ends_with("release").then_some("--release")));
    let run = |name| output(&mut Command::new(libraries().join("examples").join(name)));
    assert!(run("functions").ends_with("the wall holds the camera at z = 5.0\n"));
    let jumps = run("simulation");
    let distances: Vec<f32> = jumps.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    assert!(distances.len() == 2 && distances[0] == distances[1] && distances[0] > 1.0, "{jumps}");
    let terrain = output(Command::new(libraries().join("examples/terrain")).arg("0.6"));
    assert!(terrain.contains("0.6 km: ") && terrain.ends_with("loads alike\n"), "{terrain}");
    assert!(run("game").ends_with("the hero leaves by the new exit\n"));
    assert!(run("walk").starts_with("up the ramp"));
    assert!(run("link").starts_with("the watcher saw the player pass 2 m"));
}
