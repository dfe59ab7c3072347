//! `gardariki query` and `gardariki run`, on a scene of their own.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use gardariki_tests::{
    binary,
    maps::{json_lines, output_of},
};
use tempfile::TempDir;

const SCENE: &str = r#"(spawns: [(at: (0, 0, 0))], cameras: [(settings: (rig: FirstPerson))], solids: [
    (shape: Box(99, 1, 99), at: (0, -1, 0)),
    (shape: Box(1, 9, 9), at: (10.5, 0, 0), layers: ["player_clip"]),
    (shape: Mesh(vertices: [(-9, 0, -20), (9, 0, -20), (0, 9, -20)], triangles: [(0, 1, 2)])),
])"#;

fn gardariki(verb: &str, options: &[&str]) -> (Command, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("yard.ron"), SCENE).unwrap();
    let mut command = Command::new(binary("gardariki"));
    command.current_dir(folder.path()).args([verb, "yard.ron"]).args(options);
    (command, folder)
}

fn output(verb: &str, options: &[&str], input: &str) -> String {
    let (mut command, _folder) = gardariki(verb, options);
    output_of(&mut command, input.as_bytes())
}

#[test]
fn query_answers_each_line_before_it_reads_the_next() {
    let (mut command, _folder) = gardariki("query", &[]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (question, answer) in [
        ("0 2 0  0 -2 0  0.5 0.99609375 0.5 solid", "hit 0.25 0 1 0 brush"),
        ("0 1 0  20 1 0  0 0 0 solid", "miss"),
        ("0.99609375 1 0  18.99609375 1 0  0 0 0 player", "hit 0.5 -1 0 0 brush"),
        ("0 -0.5 0  0 9 0  0 0 0 solid", "inside brush"),
        ("0 2 -20  0 2 0  1 1 1 solid", "inside curve"),
    ] {
        writeln!(child.stdin.as_ref().unwrap(), "{question}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    assert!(child.wait().unwrap().success());
    assert!(output("query", &["--time"], "0 1 0 0 2 0 0 0 0 solid").trim().parse::<f64>().is_ok());
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    let cases: [(&str, &[&str], &str, i32, &str); 4] = [
        ("query", &[], "\n0 0 nan 0 0 0 0 0 0 solid", 1, "line 2: `nan` is not a number"),
        ("run", &["--script", "-"], "10 fly", 1, "line 1: unknown word `fly`"),
        ("run", &["--map", "x"], "", 1, "yard.ron: --map"),
        ("run", &["--rate", "0"], "", 2, "from 1 to 10000"),
    ];
    for (verb, options, input, code, message) in cases {
        let (mut command, folder) = gardariki(verb, options);
        std::fs::write(folder.path().join("input"), input).unwrap();
        let result = command.stdin(std::fs::File::open(folder.path().join("input")).unwrap()).output().unwrap();
        let error = String::from_utf8(result.stderr).unwrap();
        assert!(result.status.code() == Some(code) && error.contains(message) && result.stdout.is_empty(), "{error}");
    }
}

#[test]
fn a_script_walks_the_player_and_the_camera_follows() {
    let trace = json_lines(&output("run", &["--script", "-", "--trace"], "30\n150 forward=1 yaw=-90\n10 jump"));
    let number = |tick: usize, path: &str| trace[tick - 1].pointer(path).unwrap().as_f64().unwrap();
    assert_eq!((trace.len(), number(190, "/tick")), (190, 190.0));
    assert!((number(180, "/characters/0/centre/0") - 9.696).abs() < 0.001);
    assert!((number(180, "/cameras/0/anchor/0") - number(180, "/cameras/0/eye/0") - 4.0).abs() < 0.001);
    assert_eq!([179, 189].map(|tick| trace[tick]["characters"][0]["grounded"].as_bool()), [Some(true), Some(false)]);
}

#[test]
fn the_hash_depends_on_the_seed_and_not_on_the_threads() {
    let hash = |seed, threads| {
        let options = ["--ticks", "50", "--wander", "400", "--chase", "--seed", seed, "--threads", threads];
        let summary = json_lines(&output("run", &options, "")).remove(0);
        assert_eq!((summary["ticks"].as_u64(), summary["characters"].as_u64()), (Some(50), Some(401)));
        summary["hash"].clone()
    };
    assert_eq!(hash("1", "1"), hash("1", "2"));
    assert_ne!(hash("1", "1"), hash("2", "1"));
}
