//! However a file was saved, it gives the same result.

use gardariki_core::controls::{Action, Bindings, Key};

use super::shell::{FLOOR, Folder, open};

const SCENE: &str = r#"// Двор
(
    solids: [(shape: Box(20.0, 1.0, 20.0), at: (0.0, -1.0, 0.0))],
    spawns: [(at: (0.0, 0.0, 3.0), yaw: 15.0)],
    characters: [(name: "Ярослав", at: (2.0, 0.0, 0.0), wander: 3)],
    cameras: [(target: "Ярослав")],
    bodies: [(name: "球", shape: Sphere(1.0), at: (-3.0, 2.0, 0.0))],
)
"#;

/// Each way of saving a text, with its name. `spaced` says whether blank lines between its lines mean nothing.
fn ways(text: &str, spaced: bool) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = text.replace('\n', "\r\n");
    let wide = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    vec![
        ("byte order mark", format!("\u{feff}{text}").into()),
        ("CRLF", crlf.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("UTF-16 LE", wide(&format!("\u{feff}{crlf}"), u16::to_le_bytes)),
        ("UTF-16 BE", wide(&format!("\u{feff}{text}"), u16::to_be_bytes)),
        ("integers", text.replace(".0", "").into()),
        ("blank lines", format!("\n \n{}\n\n", text.replace('\n', if spaced { "\n\t\n" } else { "\n" })).into()),
        ("tabs and trailing spaces", text.replace(' ', "\t").replace('\n', "  \n").into()),
        ("no last line end", text.trim_end().into()),
    ]
}

#[test]
fn a_scene_is_the_same_however_it_was_saved() {
    let wanted = open(SCENE).unwrap();
    assert_eq!((wanted.scene().characters[0].name.as_str(), wanted.spawns()[0].yaw), ("Ярослав", 15.0));
    for (way, bytes) in ways(SCENE, true) {
        assert_eq!(open(bytes).expect(way).scene(), wanted.scene(), "{way}");
    }
}

#[test]
fn a_fault_is_on_the_same_line_however_the_scene_was_saved() {
    for (way, bytes) in ways(&SCENE.replace("Sphere(1", "Sphere(-1"), false) {
        let (error, line) = (open(bytes).unwrap_err().to_string(), if way == "blank lines" { 9 } else { 7 });
        assert!(error.starts_with(&format!("a.ron:{line}:")) && error.contains("\"球\""), "{way}: {error}");
    }
}

#[test]
fn a_scene_opens_under_any_name() {
    let folder = Folder::new();
    let trace = |name| folder.write(name, SCENE).run(&["run", name, "--ticks", "9", "--trace"], "").results();
    let wanted = trace("yard.ron");
    assert_eq!(wanted.lines().count(), 9);
    for name in ["мой город/двор 1.ron", "YARD.RON", "yard.ron.txt"] {
        assert_eq!(trace(name), wanted, "{name}");
    }
}

#[test]
fn a_script_is_the_same_however_it_was_saved() {
    let (folder, script) = (Folder::new(), "5 forward=1.0 # вперёд\n4.0 right=-1.0 yaw=90.0 jump\n");
    folder.write("yard.ron", SCENE);
    let trace = |name, bytes: &[u8]| folder.run(&["run", "yard.ron", "--trace", "--script", name], bytes).results();
    let wanted = trace("-", script.as_bytes());
    assert_eq!(wanted.lines().count(), 9);
    assert_ne!(wanted, trace("-", b"9"));
    for (way, bytes) in ways(script, true) {
        folder.write("шаги.txt", bytes);
        assert_eq!(trace("шаги.txt", b""), wanted, "{way}");
    }
}

#[test]
fn queries_are_the_same_however_they_were_saved() {
    let folder = Folder::new();
    folder.write("yard.ron", format!("(solids: [{FLOOR}])"));
    let queries = "0.0 -0.5 0.0 0.0 9.0 0.0 0.0 0.0 0.0 solid # ਊ\n0.0 5.0 0.0 0.0 2.0 0.0 1.0 1.0 1.0 Player\n";
    for (way, bytes) in ways(queries, true) {
        assert_eq!(folder.run(&["query", "yard.ron"], bytes).results(), "inside brush\nmiss\n", "{way}");
    }
}

#[test]
fn key_bindings_are_the_same_however_they_were_saved() {
    let text = "(\n turn_speed: 90.0,\n keys: {Forward: [\"Ц\"]},\n)\n";
    let mut wanted = Bindings::from_ron("keys.ron", b"(keys: {Forward: []})").unwrap();
    wanted.bind(Key::Char('ц'), Action::Forward);
    wanted.turn_speed = 90.0;
    let folder = Folder::new();
    for (way, bytes) in ways(text, true) {
        let path = folder.write("клавиши.ron", bytes).path("клавиши.ron");
        assert_eq!(Bindings::load(Some(&path)).expect(way), wanted, "{way}");
    }
    assert_eq!(Bindings::from_ron("keys.ron", b"// nothing yet\n"), Ok(Bindings::default()));
}

#[test]
fn an_outline_is_the_same_however_it_was_saved() {
    let svg =
        "<svg xmlns=\"http://www.w3.org/2000/svg\">\n<path id=\"é\" d=\"M0.0 0.0 L3.0 0.0 L0.0 -2.0 z\"/>\n</svg>\n";
    let json = "{\"name\": \"é\",\n\"points\": [[0.0, 0.0],\n[3.0, 0.0], [0.0, 2.0]]}\n";
    let folder = Folder::new();
    let wanted = folder.run(&["polygon", "-"], "0 0\n3 0\n0 2").results();
    assert!(wanted.contains("\"area\":3.0,"), "{wanted}");
    for (text, spaced) in [("# é\n0.0 0.0\n3.0 0.0\n0.0 2.0\n", false), (json, true), (svg, true)] {
        for (way, bytes) in ways(text, spaced) {
            assert_eq!(
                folder.write("контур", bytes).run(&["polygon", "контур"], "").results(),
                wanted,
                "{way}: {text}"
            );
        }
    }
}

#[test]
fn a_drawings_markers_are_no_part_of_its_outline() {
    let svg = r##"<svg xmlns="http://www.w3.org/2000/svg"><marker id="m"><rect width="2" height="2"/></marker>
        <path d="M0 0h3L0-2z" stroke="red" style="marker-mid: url(#m); marker-end: url(#m)"/></svg>"##;
    let rings = gardariki_core::outline::read(svg.as_bytes(), 1.0, 0.005).unwrap();
    assert_eq!(rings, [[[0.0, 0.0], [3.0, 0.0], [0.0, 2.0]]]);
}

#[test]
fn a_finely_curved_prism_is_whole() {
    use gardariki_core::{
        collision::{Layers, Query},
        math::Gaze,
    };
    let rim = |step: u16| Gaze { yaw: f32::from(step) * 0.3, pitch: 0.0 }.forward() * 400.0;
    let outline: String = (0..1200).map(rim).map(|at| format!("({}, {}),", at.x, at.z)).collect();
    let stage = open(format!("(solids: [(shape: Prism(outline: [{outline}], height: 2))])")).unwrap();
    for step in (0..1200).step_by(25) {
        let inside = (rim(step) * 0.99).with_y(1.0);
        assert_eq!(stage.level().solids().contents(inside, Layers::SOLID), Layers::SOLID, "{inside}");
    }
}
