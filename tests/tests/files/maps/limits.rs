//! Small files that ask for endless work or memory. [`Game::run`] caps both.

use gardariki_core::glam::Vec3;
use zip::CompressionMethod;

use super::{builder::*, fixture::*, models::md3};

#[track_caller]
fn refused(mut map: MapBuilder, change: impl FnOnce(&mut MapBuilder), cause: &str) {
    change(&mut map);
    let ran = Game::new(map.build()).run("shot maps/room.bsp --out shot.png");
    assert!(ran.code == 1 && ran.errors.contains("room.bsp: ") && ran.errors.contains(cause), "{ran:?}");
}

/// Adds copies of a lump's last record.
fn repeat_last(map: &mut MapBuilder, lump: usize, copies: usize) {
    let (count, bytes) = (map.count(lump) as usize, map.lump(lump));
    bytes.extend(bytes[bytes.len() - bytes.len() / count..].repeat(copies));
}

/// Replaces the tree. Each node has the first plane and these children.
fn tree(map: &mut MapBuilder, children: impl IntoIterator<Item = [i32; 2]>) {
    map.lump(NODES).clear();
    children.into_iter().for_each(|[front, back]| map.ints(NODES, &[0, front, back, 0, 0, 0, 0, 0, 0]));
}

fn bushy_tree(map: &mut MapBuilder, nodes: i32) {
    tree(
        map,
        (0..nodes).map(|node| [1, 2].map(|side| Some(2 * node + side).filter(|&it| it < nodes).unwrap_or(-side))),
    );
}

fn entities(map: &mut MapBuilder, count: usize, pairs: &[(&str, &str)]) {
    (0..count).for_each(|_| map.entity(pairs));
}

#[test]
fn the_tree_must_be_one() {
    refused(room(), |map| tree(map, [[1, -1], [-1, 0]]), "record 0 is reached twice");
    refused(room(), |map| tree(map, (1..60).map(|next| [next; 2]).chain([[-1, -2]])), "is reached twice");
    refused(room(), |map| tree(map, (1..99_999).map(|next| [next, -1]).chain([[-1, -2]])), "deeper than the limit");
    let shared_leaves = |map: &mut MapBuilder| {
        repeat_last(map, FACES, 5000);
        bushy_tree(map, 5000);
    };
    refused(room(), shared_leaves, "nodes lump: as used, it adds up to more than the limit of 16777216");
}

#[test]
fn brushes_may_not_multiply_their_sides() {
    let sharing = |sides: usize, copies| {
        move |map: &mut MapBuilder| {
            map.brush(&vec![(Vec3::X, 1.0); sides], 0);
            repeat_last(map, BRUSHES, copies);
        }
    };
    refused(room(), sharing(1025, 0), "1025 sides, beyond the limit");
    refused(room(), sharing(1000, 100), "pairs of sides");
    refused(room(), sharing(20, 250_000), "limit of 4194304 sides");
    refused(room(), sharing(6, 300_000), "beyond the limit of 262144");
    refused(room(), |map| repeat_last(map, BRUSHES, 9000), "more than 8192 solids in one place");
}

#[test]
fn faces_may_not_multiply_their_vertices() {
    let sharing = |side: usize, copies| {
        move |map: &mut MapBuilder| {
            map.patch(&hills(side), side, 0);
            repeat_last(map, FACES, copies);
        }
    };
    refused(room(), sharing(255, 9999), "limit of 4194304 vertices");
    refused(room(), sharing(255, 20), "vertices on curves");
    refused(room(), sharing(3, 200_000), "vertices on curves");
}

#[test]
fn entities_may_not_multiply_a_model() {
    let of_faces = |map: &mut MapBuilder| {
        let model = crate_model(map);
        map.quad(wall(), 0);
        set(map.lump(FACES), 104 + 24, 300_000);
        map.ints(INDICES, &[0, 2, 1].repeat(100_000));
        entities(map, 1000, &[("classname", "func_static"), ("model", &model)]);
    };
    refused(room(), of_faces, "limit of 16777216 indices");
    let of_brushes = |copies, uses| {
        move |map: &mut MapBuilder| {
            let model = crate_model(map);
            repeat_last(map, BRUSHES, copies);
            entities(map, uses, &[("classname", "func_rotating"), ("model", &model)]);
        }
    };
    refused(room(), of_brushes(999, 999), "limit of 262144 brushes");
    refused(room(), of_brushes(99, 99), "solids in one place");
}

#[test]
fn entities_are_limited() {
    let text = |text: String| move |map: &mut MapBuilder| map.lump(ENTITIES).extend(text.bytes());
    refused(room(), text("{}".repeat(70_000)), "limit of 65536 entities");
    refused(room(), text(format!("{{{}}}", "a b ".repeat(2000))), "limit of 1024 keys");
    refused(room(), text(format!("{{{}}}", "a b ".repeat(1000)).repeat(4000)), "1048576 keys in all");
    refused(room(), text(format!("{{ origin \"{}\" }}", " ".repeat(70_000))), "limit of 65536 bytes");
    refused(room(), text("{ classname target_kill }".repeat(9000)), "limit of 8192 movers and triggers");
    refused(room(), text("{ classname target_push targetname a target a }".repeat(999)), "more than 65536 places");
    refused(room(), text("{ classname target_relay targetname a target a }".repeat(8000)), "four million targets");
}

#[test]
fn loops_of_targets_run_and_are_checked() {
    let mut map = room();
    let model = crate_model(&mut map);
    map.entity(&[("classname", "trigger_always"), ("target", "a")]);
    entities(&mut map, 250, &[("classname", "target_relay"), ("targetname", "a"), ("target", "a")]);
    entities(
        &mut map,
        500,
        &[("classname", "trigger_multiple"), ("model", &model), ("target", "a"), ("origin", "0 999 0")],
    );
    // Trains on a path of no length, whose corner is costly to read.
    let origin = format!("0 0{}", " ".repeat(60_000));
    map.entity(&[("classname", "path_corner"), ("targetname", "b"), ("target", "b"), ("origin", &origin)]);
    entities(&mut map, 500, &[("classname", "func_train"), ("model", &model), ("target", "b")]);
    let game = Game::new(map.build());
    assert!(game.run("run . --ticks 20").output.starts_with(r#"{"ticks":20,"#));
    assert!(game.run("check .").output.contains("0 errors"));
}

#[test]
fn an_intricate_brush_does_not_turn() {
    let mut map = room();
    let model = format!("*{}", map.model());
    let around = (0..900).map(|side| (side as f32 * 0.4).to_radians()).map(|it| Vec3::new(it.cos(), 0.0, it.sin()));
    map.brush(&Vec::from_iter(around.chain([Vec3::Y, Vec3::NEG_Y]).map(|normal| (normal, 0.5))), 0);
    map.entity(&[("classname", "func_rotating"), ("model", &model)]);
    let ran = Game::new(map.build()).run("run .");
    assert!(ran.code == 0 && ran.errors.contains("too many sides to turn"), "{ran:?}");
}

#[test]
fn a_survey_gives_up_among_stacked_solids() {
    let mut map = MapBuilder::new();
    map.cuboid([-500.0, -1.0, -500.0], [500.0, 0.0, 500.0], 0);
    repeat_last(&mut map, BRUSHES, 8000);
    map.entity(&[("classname", "info_player_start"), ("origin", "0 0 24")]);
    let ran = Game::new(map.build()).run("check .");
    assert!(ran.output.contains("too large to survey"), "{ran:?}");
}

#[test]
fn a_stack_of_triangles_is_drawn_only_so_deep() {
    let mut map = room();
    set(map.lump(FACES), 24, 6000);
    map.ints(INDICES, &[0, 2, 1, 0, 3, 2].repeat(1000));
    repeat_last(&mut map, FACES, 2000);
    let game = Game::new(map.build());
    assert_eq!(game.run("shot . --size 640x480 --eye 0,2,-3 --out shot.png").code, 0);
    assert_eq!(image::open(game.path("shot.png")).unwrap().into_rgb8()[(9, 9)].0, [160, 0, 0]);
}

/// Changes the unpacked size that each entry of an archive claims.
fn claiming(mut archive: Vec<u8>, size: i32) -> Vec<u8> {
    for at in 0..archive.len() - 4 {
        match &archive[at..at + 4] {
            b"PK\x01\x02" => set(&mut archive, at + 24, size),
            b"PK\x03\x04" => set(&mut archive, at + 22, size),
            _ => {}
        }
    }
    archive
}

#[test]
fn archives_are_not_unpacked_beyond_their_claims_or_the_limits() {
    let one = pk3(CompressionMethod::Deflated, &[("maps/a.bsp", vec![0; 1 << 20])]);
    let many = Vec::from_iter((0..9).map(|number| (format!("maps/{number}.bsp"), vec![0; 99])));
    for (archive, cause) in [
        (claiming(one.clone(), 999), "maps/a.bsp in bomb.pk3: "),
        (claiming(one.clone(), (256 << 20) + 1), "beyond the limit of 256 MiB"),
        (claiming(pk3(CompressionMethod::Deflated, &many), 200 << 20), "32 times its own size"),
        (b"PK\x05\x06".repeat(1 << 20), "bomb.pk3: "),
        (one[..one.len() - 30].to_vec(), "not a readable pk3"),
    ] {
        let ran = Game::new(Vec::new()).with("bomb.pk3", archive).run("run bomb.pk3");
        assert!(ran.code == 1 && ran.errors.contains(cause), "{ran:?}");
    }
}

#[test]
fn no_name_climbs_out_and_no_link_or_pipe_is_followed_for_ever() {
    let mut map = room();
    map.lump(SHADERS)[..18].copy_from_slice(b"../textures/stone\0");
    let climbers = ["../textures/stone.tga", "maps/../../out.bsp", "C:\\out.bsp"].map(|name| (name, red_tga()));
    let game = Game::new(Vec::new()).with("in/maps/room.bsp", map.build());
    let game = game.with("in/a.pk3", pk3(CompressionMethod::Stored, &climbers));
    for (target, link) in
        [(".", "in/scripts"), ("b.pk3", "in/b.pk3"), (".", "in/c.pk3dir"), ("/dev/zero", "in/z.shader")]
    {
        std::os::unix::fs::symlink(target, game.path(link)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(game.path("in/d.pk3")).status().unwrap().success());
    let ran = game.run("shot in --size 8x8 --out shot.png");
    assert_eq!(ran.code, 0, "{ran:?}");
    for warning in ["no image ../textures/stone", "skipped in/b.pk3", "skipped in/d.pk3"] {
        assert!(ran.errors.contains(warning), "{ran:?}");
    }
}

/// The room, with a wall of each of so many materials.
fn with_materials(names: impl Iterator<Item = String>) -> Game {
    let mut map = room();
    for name in names {
        let shader = map.shader(&name, 0, 0);
        map.quad(wall().map(|corner| corner - Vec3::Z), shader);
    }
    Game::new(map.build())
}

#[test]
fn many_spellings_of_one_script_are_not_parsed_without_end() {
    // Paths ignore case.
    let spelling = |number: usize| (0..14).map(|bit| if number >> bit & 1 == 0 { 'a' } else { 'A' }).collect();
    let frames = format!("{{ animMap 1 {}\n}}", "x ".repeat(64));
    for body in ["nopicmip ".repeat(100_000), frames.repeat(16)] {
        let game =
            with_materials((0..500).map(spelling)).with("scripts/a.shader", format!("{} {{ {body} }}", spelling(0)));
        let ([red, ..], warnings) = game.shoot();
        assert!(red == 160 && warnings.contains("some shader scripts are left out"), "{warnings:.999}");
    }
}

#[test]
fn images_that_fail_late_count_towards_the_limit() {
    let mut huge = red_tga();
    set(&mut huge, 12, 4096 << 16 | 4096);
    let game = (0..20)
        .fold(with_materials((0..20).map(|it| it.to_string())), |game, it| game.with(&format!("{it}.tga"), &huge));
    assert!(game.shoot().1.contains("left out, beyond the limit of 201326592 pixels in all"));
}

#[test]
fn lightmap_files_are_limited() {
    let mut map = room();
    for number in 1..5000 {
        map.lightmap = number;
        map.quad([Vec3::ZERO; 4], 0);
    }
    assert!(Game::new(map.build()).shoot().1.contains("limit of 4096 lightmap files"));
}

/// A model whose surfaces all share the same vertices.
fn shared_model(surfaces: usize, frames: i32, vertices: i32) -> Vec<u8> {
    let mut file = md3(1, None, &vec!["a"; surfaces]);
    let end = file.len();
    for start in (108..end).step_by(236) {
        let data = (end - start) as i32;
        for (field, value) in [(72, frames), (80, vertices), (96, data), (100, data)] {
            set(&mut file, start + field, value);
        }
    }
    file.resize(end + 8 * (frames * vertices).min(1 << 20) as usize, 0);
    file
}

#[test]
fn models_may_not_multiply_frames_vertices_and_names() {
    for (file, cause) in [
        (shared_model(1, 5000, 3), "5000 frames, and the limit is 4096"),
        (shared_model(1, 4096, 100_000), "100000 vertices, and the limit is 2048"),
        (shared_model(256, 256, 500), "surface 66: it claims 500 vertices"),
        (shared_model(256, 1, 100_000), "surface 2: it claims 100000 vertices"),
    ] {
        let ran = Game::new(room().build()).with("a.md3", file).run("run . --model a.md3");
        assert!(ran.code == 1 && ran.errors.contains("a.md3: ") && ran.errors.contains(cause), "{ran:?}");
    }
    let wearers: String = (0..200).map(|slashes| format!("(model: \"{}a.md3\"),", "/".repeat(slashes))).collect();
    let game = Game::new(room().build()).with("a.md3", shared_model(8, 1024, 1024));
    let ran = game.with("a.ron", format!("(map: \"room\", characters: [{wearers}])")).run("run a.ron --assets .");
    assert!(ran.code == 1 && ran.errors.contains("limit of 512 MiB in all"), "{ran:?}");
}

#[test]
fn a_crowd_in_a_large_model_is_drawn_within_bounds() {
    let game = Game::new(room().build()).with("a.md3", shared_model(1, 1, 130_000));
    assert_eq!(game.run("shot . --model a.md3 --bots 200 --size 8x8 --out shot.png").code, 0);
    assert!(game.path("shot.png").exists());
}
