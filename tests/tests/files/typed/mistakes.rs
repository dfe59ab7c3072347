//! A mistake is named, with its place.

use gardariki_core::controls::Bindings;

use super::shell::{Folder, open};

#[test]
fn a_scene_error_shows_the_file_the_place_the_line_and_what_was_meant() {
    let folder = Folder::new();
    let ran = folder.write("двор.ron", "(\n    solids: [(color: (1, 0, 0))],\n)").run(&["run", "двор.ron"], "");
    let start = "error: двор.ron:2:15: unknown field `color`; did you mean `colour`? There are shape, at, ";
    let end = "
        solids: [(color: (1, 0, 0))],
                  ^
";
    assert_eq!((ran.code, ran.out.as_str(), ran.err.lines().count()), (Some(1), "", 3));
    assert!(ran.err.starts_with(start) && ran.err.ends_with(end), "{}", ran.err);
}

#[test]
fn the_habits_of_other_formats_are_named() {
    let cases = [
        ("", "a.ron: it is empty"),
        ("\u{feff}// soon\n/* a /* nested */ note */", "a.ron: it is empty"),
        ("solids: []", "a.ron:1:1: fields go between `(` and `)`"),
        ("{\"solids\": []}", "not JSON"),
        ("(\nsolids: [()]\n\n", "a.ron:2:13: the text ends too soon"),
        ("(bots = 3)", "write `:` after"),
        ("(bots: 3; version: 1)", "write `,` between"),
        ("(bots: 3.0)", "whole number"),
        ("(bots: 1, bots: 2)", "the field `bots` is given twice"),
        ("# a note\n()", "a comment starts with `//`"),
        ("(map: “keep”)", "straight double quotes"),
        ("(map: \"maps\\keep.bsp\")", "in a path write `/`"),
        ("(spawns: [(yaw: −90)])", "write a minus as `-`"),
        ("(spawns: [(yaw: 22,5)])", "decimals are written with a point"),
        ("(spawns: [(at: (1,5, 0, 2))])", "decimals are written with a point"),
        ("(spawns: [(at: [1, 0, 2])])", "the numbers of a point"),
        ("(bots:\u{a0}3)", "an unusual space"),
        ("(solids: [(shape: Cylinder(radius: 1))])", "the field `height` is missing"),
        ("(bodies: [(shape: Capsule(0.2, 1))])", "write `Capsule(radius: .., "),
        ("(movers: [(motion: Slide(2, 0, 0))])", "write `Slide(travel: .., speed: .., wait: ..)`"),
        ("(movers: [(motion: Slide((-2, 0, 0)))])", "write `Slide(travel: .."),
        ("(solids: [(shape: box(1, 1, 1))])", "did you mean `Box`?"),
        ("(props: [(paint: {\"a\": (1, 0, 0), \"a\": (0, 0, 0)})])", "\"a\" is given twice"),
    ];
    let errors = cases.map(|(text, cause)| (open(text).unwrap_err().to_string(), cause));
    let wrong: Vec<_> = errors.iter().filter(|(error, cause)| !error.contains(cause)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_mistake_in_a_camera_is_shown_at_its_field() {
    let cases = [
        ("settings: (framing: (screen: (-20, 0)))", "a.ron:2:12: `framing.screen` is -20"),
        (r#"group: {"player": -2}"#, "a.ron:2:1: `group`: "),
        (r#"group: {"playr": 2}"#, r#"did you mean "player"? There are player"#),
        (r#"group: ["player"]"#, "write `{key: value, ..}`"),
    ];
    for (field, cause) in cases {
        let error = open(format!("(cameras: [(name: \"main\",\n{field})])")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn other_encodings_are_named() {
    let utf32: Vec<u8> = "\u{feff}()".chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect();
    for (bytes, cause) in [(&b"(\n// caf\xe9\n)"[..], "line 2: not UTF-8"), (&utf32, "line 1: it holds zero bytes")] {
        assert!(open(bytes).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn comments_and_strings_do_not_move_a_fault() {
    let text = "#![enable(implicit_some)]\n(/* ( /* , */ , */ characters: [(name: r#\"\"),(\"#), (name: \"\\\\\"),\n(yaw: inf)])";
    assert!(open(text).unwrap_err().to_string().starts_with("a.ron:3:2: `yaw` is inf"));
}

/// One of everything that has a number, a size or a name.
const EVERYTHING: &str = r#"(
    solids: [
        (shape: Box(+9, +1, +9), at: (0, 0, 0), yaw: 1, pitch: 1, roll: 1, colour: (+1, +1, +1), spacing: (0, 0, 0)),
        (shape: Ramp(+1, +1, +1)), (shape: Stairs(size: (+1, +1, +1))),
        (shape: Cylinder(radius: +1, height: +1, top_radius: +1)),
        (shape: Arch(size: (+4, +4, +1), opening: (+1, +1))),
        (shape: Prism(outline: [(0, 0), (1, 0), (0, 1)], height: +1)),
        (shape: Hull([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)])),
        (shape: Mesh(vertices: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], triangles: [])),
    ],
    prefabs: [(name: "hut", solids: [(material: "wood", at: (0, 0, 0))])],
    props: [(prefab: "hut" /*name*/, at: (0, 0, 0), yaw: 1, spacing: (0, 0, 0), paint: {"wood" /*name*/: (+1, +1, +1)})],
    light: (sun: (yaw: 1, pitch: 1), sky: (+1, +1, +1), clouds: +1, lamps: [(at: (0, 0, 0), reach: +1)]),
    spawns: [(at: (0, 0, 0), yaw: 1)],
    player: (at: (0, 0, 0), yaw: 1, settings: (width: +1, height: +2, speed: +1, gravity: +1)),
    characters: [(name: "cat", mind: (goal: Follow("player" /*name*/), on_sight: Flee("cat" /*name*/), sight: +1))],
    cameras: [(target: "cat" /*name*/, settings: (rig: Follow(distance: +1, shoulder: 1), lens: (fov: +9, near: +1)))],
    movers: [(name: "door", at: (0, 0, 0), solids: [(shape: Box(+1, +1, +1))], damage: +1, starts: WhenNear(+1),
        motion: Slide(travel: (1, 0, 0), speed: +1, wait: 1), targets: ["bell" /*name*/])],
    triggers: [(name: "bell", at: (0, 0, 0), size: (+1, +1, +1), delay: +1, wait: 1, targets: ["door" /*name*/],
        effect: Teleport(to: [(at: (0, 0, 0), yaw: 1)], speed: +1))],
    bodies: [(shape: Capsule(radius: +1, height: +3), at: (0, 0, 0), yaw: 1, velocity: (0, 0, 0), spin: (0, 0, 0),
        mass: +1, friction: +1, parts: [(shape: Sphere(+1), at: (0, 0, 0))])],
)"#;

/// A size is marked with a plus, and a reference with a comment.
#[test]
fn every_nan_negative_size_and_reference_to_nothing_is_an_error() {
    open(EVERYTHING).unwrap();
    let digits = EVERYTHING.match_indices(|letter: char| letter.is_ascii_digit());
    let changes = (digits.flat_map(|(at, _)| [(at, 1, "NaN"), (at, 1, "inf")]))
        .chain(EVERYTHING.match_indices('+').map(|(at, _)| (at, 1, "-")))
        .chain(EVERYTHING.match_indices("\" /*name*/").map(|(at, _)| (at, 0, "s")));
    for (at, length, new) in changes {
        let text = [&EVERYTHING[..at], new, &EVERYTHING[at + length..]].concat();
        let error = open(&text).map(drop).expect_err(&text[at.saturating_sub(30)..at + 3]).to_string();
        // Two entries take two lines, and may be shown at their first.
        let line = 1 + text[..at].matches('\n').count();
        assert!([line, line - 1].iter().any(|line| error.starts_with(&format!("a.ron:{line}:"))), "{line}: {error}");
    }
}

#[test]
fn every_struct_refuses_an_unknown_field() {
    let has_fields = |rest: &str| rest.trim_start().trim_start_matches(|it: char| it.is_alphabetic()).starts_with(':');
    let starts = EVERYTHING.match_indices('(').map(|(at, _)| at + 1).filter(|&at| has_fields(&EVERYTHING[at..]));
    assert!(starts.clone().count() > 30);
    for at in starts {
        let text = [&EVERYTHING[..at], "nonsense: 1, ", &EVERYTHING[at..]].concat();
        assert!(open(&text).is_err_and(|error| error.to_string().contains("unknown field `nonsense`")), "{text}");
    }
}

#[test]
fn a_mistake_in_key_bindings_has_its_place() {
    for (text, wanted) in [
        ("(\n turn_speed: -1)", "keys.ron:2:2: `turn_speed` is -1"),
        ("(keys: {Jump: [\"j\"],\n Jump: [\"k\"]})", "keys.ron:2:2: Jump is given twice"),
        ("(keys: {\n Jump: [\"j\"], Quit: [\"J\"]})", "keys.ron:2:2: the key J is given to both"),
    ] {
        let error = Bindings::from_ron("keys.ron", text.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(wanted), "{error}");
    }
}

#[test]
fn an_ambiguous_line_is_named() {
    let folder = Folder::new();
    folder.write("a.ron", "()");
    let script = ["run", "a.ron", "--script", "-"];
    folder.run(&script, "1\r\n1.000 jump").refused("line 2: a line starts with a whole number of ticks");
    folder.run(&script, "1 yaw=1 yaw=2").refused("line 1: `yaw` is given twice");
    folder.run(&script, "1 \x1b[2J").refused("unknown word `?[2j`");
    folder.run(&["query", "a.ron"], "\r\n0 0,5 0 0 0 0 0 0 0 solid").refused("line 2: it has a comma");
    folder.run(&["query", "a.ron"], "0 nan 0 0 0 0 0 0 0 solid").refused("line 1: `nan` is not a number");
    folder.run(&["polygon", "-"], "0.5;0\n1,234;0").refused("line 2: numbers have both");
    folder.run(&["run", "--map", "keep"], "").refused("--map needs a .pk3 or a game folder");
}
