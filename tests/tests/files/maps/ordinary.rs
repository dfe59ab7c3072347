//! Maps from other games and compilers load, draw, pass the check and play.

use gardariki_core::glam::Vec3;
use serde_json::Value;

use super::{builder::*, fixture::*};

/// Draws, checks and walks a room. There must be one warning for each of `warnings`, and no other.
#[track_caller]
fn plays(game: Game, warnings: &[&str]) {
    let ([red, green, blue], told) = game.shoot();
    assert!(red > 100 && green.max(blue) < 20, "the wall is {red} {green} {blue}");
    assert!(told.lines().count() == warnings.len() && warnings.iter().all(|it| told.contains(it)), "{told}");

    let report: Value = serde_json::from_str(&game.run("check . --map room --json").output).unwrap();
    assert_eq!(report["errors"], usize::from(told.contains("no spawn point")), "{report}");

    let ran = game.with("walk.txt", "90 forward=1 yaw=0").run("run . --map room --script walk.txt --trace");
    let last: Value = serde_json::from_str(ran.output.lines().last().unwrap()).unwrap();
    let [y, z] = [1, 2].map(|axis| last["characters"][0]["centre"][axis].as_f64().unwrap());
    assert!((y - 0.875).abs() < 0.02 && (z + 3.53).abs() < 0.02, "it is not on the floor at the wall: {last}");
}

fn changed(mut map: MapBuilder, change: impl FnOnce(&mut MapBuilder)) -> Game {
    change(&mut map);
    Game::new(map.build())
}

#[test]
fn a_tidy_map_gives_no_warning() {
    plays(Game::new(room().build()), &[]);
}

#[test]
fn visibility_and_light_may_be_missing_or_wrong() {
    plays(changed(room(), |map| map.lump(VISIBILITY).clear()), &["no visibility"]);
    plays(changed(room(), |map| map.lump(VISIBILITY).truncate(9)), &["do not fit", "no visibility"]);
    plays(changed(room(), |map| map.lump(LIGHTMAPS).clear()), &["lit by their vertices"]);
    plays(changed(room(), |map| map.lump(LIGHT_GRID).clear()), &["no light grid"]);
    plays(changed(room(), |map| map.lump(LIGHT_GRID).truncate(80)), &["no light grid"]);
}

#[test]
fn a_map_from_the_first_stage_of_a_compiler_plays() {
    let mut map = empty_room();
    [VISIBILITY, LIGHTMAPS, LIGHT_GRID].into_iter().for_each(|lump| map.lump(lump).clear());
    set(map.lump(FACES), 28, -3);
    map.lump(VERTICES).chunks_mut(44).for_each(|vertex| vertex[40..43].fill(0));
    let mut file = map.build();
    // No leaf is in a cluster.
    let leaves = u32::from_le_bytes(file[8 + 8 * LEAVES..][..4].try_into().unwrap()) as usize;
    [leaves, leaves + 48].into_iter().for_each(|leaf| set(&mut file, leaf, -1));
    plays(Game::new(file), &["no visibility", "full brightness", "no light grid", "no spawn point"]);
}

#[test]
fn lumps_may_be_unaligned_out_of_order_padded_or_extra() {
    let mut map = room();
    map.lump(PLANES).extend([1, 2, 3]);
    let tidy = map.build();
    // Version 47, with an eighteenth lump and the compiler's signature.
    let mut file = [&tidy[..144], &[152, 0, 0, 0, 128, 0, 0, 0], &[7; 128], b"compiled by"].concat();
    file[4] = 47;
    for entry in (8..144).step_by(8).rev() {
        let [start, length] =
            [entry, entry + 4].map(|at| u32::from_le_bytes(tidy[at..at + 4].try_into().unwrap()) as usize);
        file.resize((file.len() + 1) | 1, 0xee);
        let offset = if length == 0 { -77 } else { file.len() as i32 };
        set(&mut file, entry, offset);
        file.extend(&tidy[start..start + length]);
    }
    plays(Game::new([&file[..], b"trailer"].concat()), &["planes lump: ignored 3 bytes"]);
}

#[test]
fn counts_may_pass_those_of_quake_iii() {
    let mut map = room();
    let hidden = (0..1100).map(|number| map.shader(&format!("textures/{number}"), 0x80, 1)).last().unwrap();
    for brush in 0..33_000 {
        let corner = Vec3::new((brush % 200) as f32 / 21.0 - 5.0, -1.0, (brush / 200) as f32 / 21.0 - 5.0);
        map.cuboid(corner, corner + 0.04, hidden);
    }
    (0..5000).for_each(|_| map.entity(&[("classname", "light"), ("origin", "0 0 99")]));
    for _ in 0..1100 {
        let model = crate_model(&mut map);
        map.entity(&[("classname", "func_static"), ("model", &model), ("origin", "0 9000 0")]);
    }
    plays(Game::new(map.build()), &[]);
}

#[test]
fn unknown_flags_keys_classes_and_faces_are_passed_over() {
    let mut map = room();
    set(map.lump(SHADERS), 64, 0x7ff8_0000);
    set(map.lump(SHADERS), 68, 0x0c00_7f87);
    map.quad(wall(), 0);
    set(map.lump(FACES), 104 + 8, 5);
    map.entity(&[("classname", "team_WOLF_objective"), ("_Größe", "\u{1b}[2J"), ("spawnflags", "-1"), ("", "")]);
    map.entity(&[]);
    let model = crate_model(&mut map);
    map.entity(&[("classname", "func_\u{1b}[2Jexplosive"), ("model", &model)]);
    map.entity(&[("classname", "func_door"), ("model", "*99")]);
    map.entity(&[("classname", "func_train"), ("model", &model), ("target", "nothing")]);
    map.entity(&[("classname", "info_player_start"), ("origin", "1e30 0 0")]);
    let warnings = ["faces of unknown type", "func_?[2Jexplosive", "the map lacks", "kept still", "too far"];
    plays(Game::new(map.build()), &warnings);
}

#[test]
fn another_games_wall_is_solid() {
    let mut map = room();
    // The room's own wall at Z = -4 stops nothing.
    let air = map.shader("air", 0, 0);
    set(map.lump(BRUSHES), 2 * 12 + 8, air);
    let model = format!("*{}", map.model());
    map.cuboid([-5.0, 0.0, -5.0], [5.0, 4.0, -4.0], 0);
    map.entity(&[("classname", "func_wall"), ("model", &model)]);
    plays(Game::new(map.build()), &[]);
}

#[test]
fn any_kind_of_spawn_point_serves_or_none() {
    for class in ["info_player_start", "team_CTF_bluespawn", "team_CTF_redplayer", "INFO_PLAYER_TEAM1"] {
        let game = changed(empty_room(), |map| map.entity(&[("classname", class), ("origin", "-64 0 24")]));
        let first: Value = serde_json::from_str(&game.run("run . --map room --ticks 1 --trace").output).unwrap();
        assert_eq!(first["characters"][0]["centre"][0], -2.0, "{class}");
        plays(game, &[]);
    }
    plays(Game::new(empty_room().build()), &["no spawn point"]);
    plays(changed(empty_room(), |map| map.lump(ENTITIES).clear()), &["no spawn point"]);
}

#[test]
fn entity_text_and_its_numbers_may_be_loose() {
    for origin in ["-64. .0 24.000000", " -6.4e1,\t+0, 24units ", "( -64 -0 2.4E+1 )", "-64 x 24 99"] {
        let text = format!("// by hand\r\n{{\"Origin\"\"{origin}\" classname info_player_start \"angle\" \"\"}}\0junk");
        let game = changed(empty_room(), |map| map.lump(ENTITIES).extend(text.bytes()));
        let first: Value = serde_json::from_str(&game.run("run . --map room --ticks 1 --trace").output).unwrap();
        assert_eq!(first["characters"][0]["centre"][0], -2.0, "{origin}");
    }
    plays(changed(room(), |map| map.lump(ENTITIES).extend(b"{ \"message\" \"caf\xe9\" \"wait\"")), &["not closed"]);
}

#[test]
fn unknown_shader_keywords_cost_only_their_lines() {
    let script = b"// caf\xe9\r\ntextures/stone\r\n{\r\ndp_refract 1 2\r\nq3map_novel\r\nsurfaceparm landmine\r\n\
        {\r\nmap textures/stone.jpg\r\nglow\r\nrgbGen const (1 1 1)\r\n}\r\n{\r\nvideoMap a.roq\r\n}\r\n}\r\n";
    let game = Game::new(room().build()).with("scripts/a.shader", script);
    plays(game, &["scripts/a.shader, line 4: textures/stone: left out \"dp_refract\""]);
}

#[test]
fn other_engines_maps_are_named() {
    let files: [(&[u8], _); 7] = [
        (b"\x1d\0\0\0", "a Quake 1 map"),
        (b"BSP2", "a Quake 1 map"),
        (b"\x1e\0\0\0", "a Half-Life map"),
        (b"IBSP\x26\0\0\0", "a Quake 2 map"),
        (b"VBSP\x14\0\0\0", "a Source engine map"),
        (b"RBSP\x01\0\0\0", "a Raven map"),
        (b"// entity 0\n{", "still to be compiled"),
    ];
    for (start, name) in files {
        let ran = Game::new([start, &[0; 200]].concat()).run("run maps/room.bsp");
        assert!(ran.code == 1 && ran.errors.contains("room.bsp: this is") && ran.errors.contains(name), "{ran:?}");
    }
}

#[test]
fn a_wrong_map_name_lists_the_near_matches() {
    let archive = pk3(zip::CompressionMethod::Deflated, &["Maps/Room2.BSP", "maps/harbour.bsp"].map(|it| (it, vec![])));
    let ran = Game::new(room().build()).with("more.pk3", archive).run("run . --map room1");
    assert!(ran.code == 1 && ran.errors.ends_with("no map named room1; did you mean room, room2?\n"), "{ran:?}");
}
