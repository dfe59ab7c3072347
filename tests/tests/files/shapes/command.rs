//! `gardariki polygon`, as a user runs it.

use std::{
    io::Write,
    process::{Command, Output, Stdio},
};

use serde_json::{Value, json};

pub fn polygon(input: &str, flags: &[&str]) -> Output {
    let mut command = Command::new(gardariki_tests::binary("gardariki"));
    command.args(["polygon", "-"]).args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

#[test]
fn pieces_are_printed_as_json_about_their_centre() {
    let output = polygon("x,y\n0,0\n0,300\n300,0\n", &["--scale", "100"]);
    let mut body: Value = serde_json::from_slice(&output.stdout).unwrap();
    let piece = body["pieces"][0].as_array_mut().unwrap();
    let first = piece.iter().position(|point| *point == json!([-1.0, -1.0])).unwrap();
    piece.rotate_left(first);
    let wanted = json!({
        "position": [1.0, 1.0], "pieces": [[[-1.0, -1.0], [2.0, -1.0], [-1.0, 2.0]]], "area": 4.5, "lost_area": 0.0,
        "repairs": [{"kind": "reversed", "count": 1}],
    });
    assert_eq!(body, wanted);
}

#[test]
fn the_picture_shows_each_piece_and_the_outline() {
    let output = polygon("0 0\n2 0\n2 1\n0 1\n", &["--format", "svg", "--no-merge"]);
    assert_eq!(String::from_utf8(output.stdout).unwrap().matches("<polygon").count(), 3);
}

#[test]
fn bad_input_exits_1_and_says_why() {
    for (input, cause) in [("0 0\n1 1\n2 2", "no area"), ("", "too few points"), ("0 0\n1 nan\n", "line 2: a coord")] {
        let output = polygon(input, &[]);
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(error.starts_with(&format!("error: standard input: {cause}")), "{error}");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    }
}
