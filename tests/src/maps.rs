//! The OpenArena maps, and the referee that holds us against ioquake3 on them.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use gardariki_core::{
    formats::GameFiles,
    scene::{Source, Stage},
};
use serde_json::Value;

use crate::{binary, openarena, repository};

/// The maps that `$MAPS` names: `all`, or names split by commas. Without it, the `usual` ones.
pub fn chosen(usual: &[&str]) -> Vec<String> {
    match std::env::var("MAPS").as_deref() {
        Ok("all") => all(),
        Ok(names) => names.split(',').map(str::to_owned).collect(),
        Err(_) => usual.iter().map(|&name| name.to_owned()).collect(),
    }
}

/// The names of all 72.
pub fn all() -> Vec<String> {
    GameFiles::open(openarena()).expect("the game folder opens").maps()
}

/// The archive of `openarena-oacmp1`, whose maps come with their sources. Installing it would add them to the 72.
pub fn with_sources() -> std::path::PathBuf {
    let archive = repository().join("target/oacmp/usr/share/games/openarena/baseoa/z_oacmp-volume1-v3.pk3");
    assert!(archive.exists(), "openarena-oacmp1 is not unpacked: see docs/testing.md");
    archive
}

/// One of them, loaded.
pub fn stage(map: &str) -> Stage {
    Source::new(openarena(), Some(map)).open(&[]).unwrap_or_else(|error| panic!("{error}"))
}

/// What a command prints for some input. Panics if it fails.
pub fn output_of(command: &mut Command, input: &[u8]) -> String {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the command starts");
    let mut pipe = child.stdin.take().expect("standard input is piped");
    let output = std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output().expect("the command ends")
    });
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8(output.stdout).expect("the output is text")
}

/// What the referee prints for a verb on a map.
pub fn referee(verb: &str, map: &str, options: &[&str], input: &[u8]) -> String {
    let mut command = Command::new(repository().join("tests/referee/referee"));
    command.arg(verb).arg(openarena()).args(["--map", map]).args(options);
    if matches!(verb, "compare" | "race") {
        let ours = format!("'{}' query '{}' --map '{map}'", binary("gardariki").display(), openarena().display());
        command.args(["--command", &ours]);
    }
    output_of(&mut command, input)
}

/// Each line of some text, as JSON.
pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).expect("a line of JSON")).collect()
}
