//! What becomes of a map's text.

use gardariki_core::{
    collision::{Layers, Query},
    glam::{Vec3, vec3},
    math::{Random, from_map},
    scene::{Stage, Up},
};

use super::fixture::*;

const BLOCK: [[i32; 3]; 2] = [[64, 32, 0], [128, 96, 48]];
const IN_BLOCK: [f32; 3] = [96.0, 64.0, 24.0];

fn primitives() -> String {
    let faces = planes(BLOCK[0], BLOCK[1]).map(|plane| format!("{plane} ( ( 0.01 0 0 ) ( 0 0.01 0 ) ) a/b 0 0 0\n"));
    format!("{{\nbrushDef\n{{\n{}}}\n}}\n", faces.concat())
}

fn arch() -> String {
    let column = |x, z| format!("( ( {x} 200 {z} 0 0 ) ( {x} 232 {z} 0 1 ) ( {x} 264 {z} 0 2 ) )\n");
    format!("{{\npatchDef2\n{{\na/b\n( 3 3 0 0 0 )\n(\n{}{}{})\n}}\n}}\n", column(0, 0), column(32, 64), column(64, 0))
}

fn height_at(stage: &Stage, [x, y]: [f32; 2]) -> f32 {
    200.0
        - 400.0
            * stage.level().solids().ray(from_map([x, y, 200.0]), Vec3::NEG_Y * 12.5, Layers::SOLID.into()).fraction()
}

fn about_brushes(stage: &Stage) -> Vec<&str> {
    stage.warnings().filter(|warning| !warning.contains("missing")).collect()
}

#[test]
fn every_format_gives_the_same_brush_however_the_file_was_saved() {
    let looks = [
        "a 0 0 0 1 1",
        "{a [ 1 0 0 0 ] [ 0 -1 6e-17 0 ] 0 1 1",
        "a 0 0 0 .5 .5 0 0 0",
        "\"a b\" [1 0 0 0] [0 1 0 0] 0 1 1 0 0 0",
    ];
    for block in looks.map(|look| brush_with(BLOCK[0], BLOCK[1], look)).into_iter().chain([primitives()]) {
        let text =
            format!("// Game: Ours\n{}", yard(&block, &entity("info_null", r#"message|a \"b\" c|path|C:\d\"#, "")));
        let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin = [b"// caf\xe9\r\n", text.replace('\n', "\r\n").as_bytes()].concat();
        for bytes in [text.as_bytes(), &wide, &latin, text.replace(' ', "\t").as_bytes()] {
            let stage = try_open(bytes, &[], |_| ()).unwrap();
            assert!((height_at(&stage, [96.0, 64.0]) - 48.0).abs() < 0.2, "{block}");
            assert_eq!(stage.level().bounds().max, vec3(16.0, 1.5, 16.0));
            assert_eq!((about_brushes(&stage), stage.level().entities()[2].get("path")), (vec![], Some(r"C:\d\")));
        }
    }
}

#[test]
fn a_patch_is_solid_along_its_curve() {
    assert!((height_at(&open(&yard(&arch(), "")), [32.0, 232.0]) - 32.0).abs() < 2.2);
}

#[test]
fn contents_come_from_scripts_then_flags_then_names() {
    let script: &[u8] = b"textures/goo { surfaceparm slime }\ntextures/clip { surfaceparm nodraw }";
    let cases = [
        ("clip 0 0 0 1 1", Layers::PLAYER_CLIP, false),
        ("clip 0 0 0 1 1 0 0 0", Layers::SOLID, true),
        ("goo 0 0 0 1 1 8 0 0", Layers::SLIME, true),
        ("e1u1/a 0 0 0 1 1 8 0 0", Layers::LAVA, false),
        ("e1u1/a 0 0 0 1 1 65536 0 0", Layers::PLAYER_CLIP, false),
        ("*04water1 0 0 0 1 1", Layers::WATER, false),
        ("*LAVA1 0 0 0 1 1", Layers::LAVA, false),
        ("Pack/Water_02 0 0 0 1 1", Layers::WATER, false),
        ("waterside_wall 0 0 0 1 1", Layers::SOLID, false),
        ("skip 0 0 0 1 1", Layers::SOLID, false),
        ("common/skip 0 0 0 1 1 0 0 0", Layers::NONE, false),
        ("hint 0 0 0 1 1", Layers::NONE, false),
        ("sky4 0 0 0 1 1", Layers::SOLID, false),
    ];
    for (look, layers, scripted) in cases {
        let beside = [("scripts/a.shader", if scripted { script } else { b"" })];
        assert_eq!(
            contents(&open_with(&yard(&brush_with(BLOCK[0], BLOCK[1], look), ""), &beside), IN_BLOCK),
            layers,
            "{look}"
        );
    }
}

#[test]
fn a_face_without_flags_takes_those_of_its_wal() {
    let mut wal = vec![0; 100];
    wal[92] = 0x20;
    let pool = |x: i32, flags: &str| brush_with([x, 0, 0], [x + 32, 32, 32], &format!("e1/blue {STANDARD}{flags}"));
    let is_water = |stage: &Stage, x: f32| contents(stage, [x, 16.0, 16.0]) == Layers::WATER;
    let open = |world: &str| open_with(&yard(world, ""), &[("textures/e1/blue.wal", &wal)]);
    assert!(is_water(&open(&pool(64, "")), 80.0));
    let mixed = open(&(pool(64, "") + &pool(128, " 1 0 0")));
    assert_eq!([is_water(&mixed, 80.0), is_water(&mixed, 144.0)], [true, false]);
}

#[test]
fn a_hit_gives_the_texture_of_its_own_face() {
    let names = ["west", "east", "south", "north", "below", "above"];
    let faces = planes([-32, -32, 96], [32, 32, 160]).into_iter().zip(names);
    let faces: String = faces.map(|(plane, name)| format!("{plane} {name} {STANDARD}\n")).collect();
    let stage = open(&yard(&format!("{{\n{faces}}}\n"), ""));
    for (out, name) in [Vec3::NEG_X, Vec3::X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y, Vec3::Y].into_iter().zip(names) {
        let sweep = stage.level().solids().ray(Vec3::Y * 4.0 + out * 2.0, out * -2.0, Layers::SOLID.into());
        let gardariki_core::collision::Sweep::Hit(hit) = sweep else { panic!("{name}") };
        assert_eq!(stage.level().material_name(hit.material), Some(&*format!("textures/{name}")));
    }
}

#[test]
fn an_origin_may_have_decimal_commas() {
    let start =
        |origin: &str| open(&(entity("worldspawn", "", &floor()) + &START.replace("0 0 24", origin))).spawns()[0];
    assert_eq!(start("-100,5 7 24,5"), start("-100.5 7 24.5"));
}

#[test]
fn groups_join_the_world_unless_their_layer_is_omitted() {
    let block = brush(BLOCK[0], BLOCK[1], "a");
    for (omitted, layers) in [("0", Layers::SOLID), ("1", Layers::NONE)] {
        let layer =
            entity("func_group", &format!("_tb_type|_tb_layer|_tb_id|1|_tb_layer_omit_from_export|{omitted}"), "");
        let group = entity("func_group", "_tb_type|_tb_group|_tb_id|2|_tb_layer|1", "");
        let stage = open(&yard("", &(layer + &group + &entity("func_detail", "_tb_group|2", &block))));
        assert_eq!(contents(&stage, IN_BLOCK), layers);
    }
    assert_eq!(contents(&open(&yard("", &entity("func_illusionary", "", &block))), IN_BLOCK), Layers::NONE);
}

#[test]
fn a_broken_brush_is_skipped_with_its_line_and_cause() {
    let sound = brush([200, 0, 0], [232, 32, 32], "a");
    let lines: Vec<&str> = sound.split_inclusive('\n').collect();
    let cases = [
        ([&lines[..2], &lines[3..]].concat().concat(), "line 11: skipped a brush: its faces leave it open on one side"),
        (brush([200, 0, 0], [190, 32, 32], "a"), "line 11: skipped a brush: its faces enclose no space"),
        ([&lines[..3], &lines[7..]].concat().concat(), "line 11: skipped a brush: it has 2 faces"),
        (
            sound.replace("( 232 0 1 )", "( 232 0 0 )"),
            "line 13: skipped a brush: the three points of this face are in a line",
        ),
        (sound.replace("( 232 0 1 )", "( 232 nan 1 )"), "line 13: skipped a brush: expected a number, found `nan`"),
        (brush([200, 0, 0], [9_000_000, 32, 32], "a"), "line 11: skipped a brush: it is more than 100 km"),
        (arch().replace("( 3 3", "( 4 3"), "line 15: skipped a brush: a patch of 4 by 3 points"),
    ];
    for (broken, wanted) in cases {
        let stage = open(&yard(&(broken + &brush(BLOCK[0], BLOCK[1], "a")), ""));
        assert!(matches!(about_brushes(&stage)[..], [only] if only.starts_with(wanted)), "{:?}", about_brushes(&stage));
        assert_eq!(contents(&stage, IN_BLOCK), Layers::SOLID);
    }
}

#[test]
fn a_file_that_is_no_map_is_refused_with_its_line() {
    let whole = yard("", "");
    let cases = [
        (&whole[..100], "a.map:5: expected"),
        ("", "a.map:1: there is no entity"),
        ("{\n\"classname\"\n\"a\" \"b\"\n}", "a.map:2: the key `classname` has no value"),
        ("Version 2\n{", "Doom 3"),
        ("IBSP.", "a compiled map"),
    ];
    for (text, wanted) in cases {
        let error = try_open(text, &[], |_| ()).unwrap_err();
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn scale_and_up_move_the_entities_with_the_brushes() {
    let stage = try_open(yard(&brush(BLOCK[0], BLOCK[1], "a"), ""), &[], |source| source.scale = Some(0.5)).unwrap();
    assert!((height_at(&stage, [48.0, 32.0]) - 24.0).abs() < 0.2);
    assert_eq!(stage.spawns(), open(&yard("", "")).spawns());
    let turned = try_open(yard("", ""), &[], |source| source.up = Some(Up::Y)).unwrap();
    assert_eq!((turned.level().bounds().max, turned.spawns()[0].at.z), (vec3(16.0, 16.0, 0.0), 0.75));
}

#[test]
fn no_slip_of_the_hand_makes_it_panic() {
    let door =
        entity("func_door", "angle|-1", &(brush([0, 64, 0], [64, 72, 96], "{a") + &brush([0; 3], [8; 3], "origin")));
    let text = yard(
        &(primitives() + &arch() + &brush([-99, 0, 0], [0, 99, 9], "*a")),
        &(door + &entity("light", "origin|0 0 99", "")),
    );
    let words: Vec<&str> = text.split_inclusive([' ', '\n']).collect();
    let (slips, mut random) = (["", "0 ", "-1e11 ", "1e-9 ", "99999 ", "} ", "{ ", "\" ", ") ", "é "], Random::new(1));
    let opened = (0..150).filter(|round| {
        let mut words = words.clone();
        (0..2).for_each(|_| {
            *words.get_mut(random.below(text.split_whitespace().count())).unwrap() = slips[random.below(slips.len())]
        });
        let stage = try_open(words.concat(), &[], |_| ());
        stage.is_ok_and(|stage| round % 30 > 0 || gardariki_core::view::Visuals::unlit(&stage, &|_, _| ()).is_some())
    });
    assert!(opened.count() > 75);
}
