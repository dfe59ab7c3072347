//! Scene files: the manual's examples, props, and errors.

use gardariki_core::{
    collision::{Layers, Query},
    formats::GameFiles,
    glam::vec3,
    scene::Stage,
    simulation::Simulation,
    view::Visuals,
};

use super::walker::stage;

#[test]
fn the_examples_in_the_manual_and_the_built_in_scenes_load_without_warnings() {
    let page = std::fs::read_to_string(gardariki_tests::repository().join("docs/scenes.md")).unwrap();
    let examples: Vec<_> = page.split("```ron").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 6);
    for text in examples.into_iter().chain(gardariki_scenes::ALL.iter().map(|scene| scene.1)) {
        let stage = stage(text);
        Simulation::new(&stage).step(&[]);
        assert_eq!(Visuals::load(&stage, &|_, _| ()).take_warnings(), [""; 0], "{text}");
    }
}

#[test]
fn a_prop_turns_its_prefab_about_its_own_origin() {
    let stage = stage(
        r#"(prefabs: [(name: "row", solids: [(shape: Box(1, 1, 3), at: (0, 0, -4), copies: 2, spacing: (2, 0, 0))])],
            props: [(prefab: "row", at: (10, 0, 0), yaw: 90, copies: 2, spacing: (0, 5, 0))])"#,
    );
    let filled = |x, y, z| stage.level().solids().contents(vec3(x, y, z), Layers::SOLID) == Layers::SOLID;
    assert!(filled(7.4, 0.5, 0.0) && filled(4.6, 0.5, -2.0) && filled(6.0, 5.5, -2.0));
    assert!(!filled(6.0, 0.5, -1.0) && !filled(10.0, 0.5, -4.0));
}

#[test]
fn mistakes_in_props_and_light_are_named_with_their_line() {
    let hut = r#"prefabs: [(name: "hut", solids: [(material: "wood")])],"#;
    let many = r#"(prefab: "hut", copies: 256),"#.repeat(600);
    for (line, cause) in [
        (r#"props: [(prefab: "hat")]"#, "did you mean \"hut\""),
        (r#"props: [(prefab: "hut", paint: {"roof": (1, 0, 0)})]"#, "`roof`"),
        (r#"props: [(prefab: "hut", copies: 0)]"#, "`copies` is 0"),
        (&format!("props: [{many}]"), "props add more than"),
        ("solids: [(colour: (255, 0, 0))]", "from 0 to 1"),
        ("light: (sun: (pitch: NaN))", "`sun`"),
        ("light: (lamps: [(reach: -1)])", "`reach`"),
        (r#"characters: [(model: "nobody")]"#, "no model `nobody`"),
    ] {
        let error = Stage::from_ron("a.ron", format!("({hut}\n{line})").as_bytes(), GameFiles::default()).unwrap_err();
        assert!(error.to_string().contains(cause) && error.to_string().contains("a.ron:2:"), "{error}");
    }
}

#[test]
fn a_misspelt_material_is_a_warning() {
    let warnings = Visuals::load(&stage(r#"(solids: [(material: "stome")])"#), &|_, _| ()).take_warnings();
    assert!(
        matches!(&warnings[..], [only] if only.starts_with(r#"no material is named "stome"; did you mean "stone"? There are checks"#)),
        "{warnings:?}"
    );
}
