use super::*;
use crate::{
    bodies::{CharacterSettings, Handling},
    formats::{GameFiles, bsp::builder::MapBuilder},
};

fn open(text: &str) -> Result<Stage, StageError> {
    Stage::from_ron("a.ron", text.as_bytes(), GameFiles::default())
}

fn small_map() -> Vec<u8> {
    let mut map = MapBuilder::new();
    let stone = map.shader("stone", 0, 0x1);
    map.cuboid([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0], stone);
    map.build()
}

#[test]
fn everything_has_a_default() {
    let stage = open("()").unwrap();
    assert_eq!((stage.scene(), stage.spawns().len()), (&Scene::default(), 1));
    assert_eq!(stage.usual_character(), &CharacterSettings::modern());
}

#[test]
fn settings_change_a_preset() {
    let stage = open("(player: (settings: (preset: Quake, speed: 7)))").unwrap();
    let settings = stage.scene().player.settings.settings(stage.usual_character());
    assert_eq!((settings.handling, settings.speed, settings.gravity), (Handling::Quake, 7.0, 25.0));
}

#[test]
fn a_fault_is_shown_where_it_is() {
    let cases = [
        ("(solids: [(), // (,\n  (shape: Box(1, -1, 1))])", "a.ron:2:4: the height is -1"),
        (
            "Scene(movers: [(name: \"\\\"(\", solids: [()]),\n(solids: [(),\n (copies: 0)])])",
            "a.ron:3:3: `copies` is 0",
        ),
        ("(player: (name: \"é\", settings: (\n  speed: NaN)))", "a.ron:2:3: `speed` is NaN"),
        (
            "(triggers: [(name: \"gate\"),\n(targets: [\"gaet\"])])",
            "a.ron:2:12: no mover or trigger is named `gaet`; did you mean \"gate\"?",
        ),
        ("(cameras: [(target: \"nobody\")])", "a.ron:1:21: no body, mover or character is named `nobody`"),
        ("(\n  spawns: [(at: (0, inf, 0))])", "a.ron:2:13: `at` is [0, inf, 0]"),
        ("(\nsolid: [])", "a.ron:2:1: unknown field `solid`; did you mean `solids`?"),
        ("(version: 9, novelty: 1)", "the scene is of version 9"),
        ("(\n map: \"nowhere\")", "a.ron:2:2: "),
    ];
    for (text, expected) in cases {
        let error = open(text).unwrap_err().to_string();
        assert!(error.contains(expected) && error.lines().count() == 3, "{error}");
    }
}

#[test]
fn a_scene_can_add_to_a_map() {
    let files = GameFiles::in_memory([("maps/flat.bsp", small_map())]);
    let stage = Stage::from_ron("a.ron", br#"(map: "flat", solids: [()], spawns: [(at: (3, 0, 0))])"#, files).unwrap();
    assert_eq!((stage.map_name(), stage.spawns()[0].at.x, stage.fixtures().len()), (Some("flat"), 3.0, 1));
    assert_eq!(stage.usual_character(), &CharacterSettings::quake());
}

#[cfg(feature = "files")]
#[test]
fn every_kind_of_source_opens() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("maps")).unwrap();
    for (name, bytes) in
        [("maps/one.bsp", small_map()), ("maps/twö.bsp", small_map()), ("s.ron", br#"(map: "maps/one.bsp")"#.to_vec())]
    {
        std::fs::write(path(name), bytes).unwrap();
    }
    let built_in = [("yard", "()")];
    let open = |source: Source| source.open(&built_in).map(|stage| stage.map_name().unwrap_or(stage.name()).to_owned());
    assert_eq!(open(Source::default()).unwrap(), "yard");
    assert_eq!(open(Source::new(path("maps/twö.bsp"), None)).unwrap(), "twö");
    assert_eq!(open(Source::new(path("s.ron"), None)).unwrap(), "one");
    assert_eq!(open(Source::new(folder.path(), Some("one"))).unwrap(), "one");
    assert!(
        matches!(open(Source::new(folder.path(), None)), Err(StageError::NeedsMap { maps, .. }) if maps.len() == 2)
    );
    assert!(
        open(Source::new("yrad", None)).unwrap_err().to_string().contains("did you mean the built-in scene `yard`")
    );
}
