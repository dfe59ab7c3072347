//! `gardariki check` and `--bots`, as a user runs them.

use std::{fs, path::Path, process::Command};

use serde_json::Value;

use super::yard_text;

/// The exit code and the standard output.
fn gardariki(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let output =
        Command::new(gardariki_tests::binary("gardariki")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn an_error_fails_the_check_and_says_where_to_look() {
    let folder = tempfile::tempdir().unwrap();
    let gate = "triggers: [(at: (-5, 0, 8), size: (1, 2, 1), effect: Teleport(to: [(at: (4, 1, 2))]))]";
    fs::write(folder.path().join("my yard.ron"), yard_text("(shape: Box(3, 4, 3), at: (4, 0, 2)),", gate)).unwrap();
    let (code, text) = gardariki(folder.path(), &["check", "my yard.ron"]);
    assert_eq!(code, 1, "{text}");
    for part in
        ["error[arrives-in-solid]", "at (4, 1, 2) m, or (128 -64 32) in map units", "gardariki 'my yard.ron' --at="]
    {
        assert!(text.contains(part), "{text}");
    }

    let report: Value = serde_json::from_str(&gardariki(folder.path(), &["check", "my yard.ron", "--json"]).1).unwrap();
    let finding = &report["levels"][0]["findings"][0];
    assert_eq!((&report["errors"], &finding["map_at"]), (&1.into(), &[128, -64, 32].into()));
    let at = finding["command"].as_str().unwrap().rsplit(' ').next().unwrap();
    let trace: Value =
        serde_json::from_str(&gardariki(folder.path(), &["run", "my yard.ron", at, "--ticks=1", "--trace"]).1).unwrap();
    let [x, z] = [0, 2].map(|axis| trace["characters"][0]["centre"][axis].as_f64().unwrap());
    assert!((2.0..4.0).contains(&(x - 4.0).hypot(z - 2.0)), "the player starts at {x}, {z}");
}

#[test]
fn warnings_fail_only_a_strict_check() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("raft.ron"), "(spawns: [(at: (0, 1, 0))], solids: [(shape: Box(6, 1, 6))])").unwrap();
    let (code, text) = gardariki(folder.path(), &["check", "raft.ron"]);
    assert!(
        code == 0 && text.contains("warning[leak]") && text.ends_with("0 errors and 1 warning in 1 level\n"),
        "{text}"
    );
    assert_eq!(gardariki(folder.path(), &["check", "raft.ron", "--strict"]).0, 1);
}

#[test]
fn every_map_of_a_folder_is_reported_even_if_it_does_not_load() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("maps")).unwrap();
    for name in ["maps/a.bsp", "maps/b.bsp"] {
        fs::write(folder.path().join(name), "IBSP").unwrap();
    }
    let (code, json) = gardariki(folder.path(), &["check", ".", "--json"]);
    let report: Value = serde_json::from_str(&json).unwrap();
    assert_eq!((code, &report["errors"], &report["levels"][1]["name"]), (1, &2.into(), &"b".into()), "{json}");
    assert_eq!(report["levels"][1]["findings"][0]["kind"], "does-not-load");
}

#[test]
fn bots_join_a_run() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("yard.ron"), yard_text("", "")).unwrap();
    let (_, trace) = gardariki(folder.path(), &["run", "yard.ron", "--bots", "5", "--ticks", "60", "--trace"]);
    let last: Value = serde_json::from_str(trace.lines().last().unwrap()).unwrap();
    let moves = |character: &Value| {
        character["velocity"] != serde_json::json!([0, 0, 0])
            && character["velocity"] != serde_json::json!([0.0, 0.0, 0.0])
    };
    assert_eq!(
        last["characters"].as_array().unwrap().iter().map(moves).collect::<Vec<_>>(),
        [false, true, true, true, true, true]
    );
}
