//! Files that would take all memory or time, under a cap on both.

use super::shell::{FLOOR, Folder};

#[track_caller]
fn scene_refused(text: &str, cause: &str) {
    Folder::new().write("a.ron", text).capped("gardariki run a.ron --ticks 1 --threads 1").refused(cause);
}

#[test]
fn an_endless_device_is_refused_wherever_a_file_is_read() {
    let folder = Folder::new();
    folder.write("a.ron", "()").write("b.ron", "(map: \"/dev/zero\")").write("c.ron", "(assets: [\"/dev/zero\"])");
    for (line, cause) in [
        ("gardariki run /dev/zero", "/dev/zero: larger than the limit of 256 MiB"),
        ("ln -s /dev/zero zero.ron; gardariki run zero.ron", "zero.ron: larger than the limit of 32 MiB"),
        ("gardariki run b.ron", "b.ron:1:"),
        ("gardariki run c.ron", "c.ron:1:"),
        ("gardariki run a.ron --script - < /dev/zero", "standard input: larger than the limit of 64 MiB"),
        ("gardariki run a.ron --replay /dev/zero", "not a Gardariki replay"),
        ("gardariki query a.ron < /dev/zero", "line 1: longer than 4096 bytes"),
        ("gardariki polygon /dev/zero", "larger than the limit of 128 MiB"),
        ("gardariki a.ron --keys /dev/zero", "larger than the limit of 1 MiB"),
        ("gardariki-demo a.ron --keys /dev/zero", "larger than the limit of 1 MiB"),
        (
            "printf gardariki > r; truncate -s 9G r; gardariki run a.ron --replay r",
            "r: larger than the limit of 1024 MiB",
        ),
        ("gardariki polygon .", ".: Is a directory"),
    ] {
        folder.capped(line).refused(cause);
    }
}

#[test]
fn a_named_pipe_works_and_a_dead_one_is_given_up() {
    let folder = Folder::new();
    folder
        .write("a.ron", "(map: \"dead.bsp\")")
        .write("b.ron", "()")
        .capped("mkfifo live.ron dead.ron dead.bsp dead.png")
        .results();
    assert!(folder.capped("cat b.ron > live.ron & gardariki run live.ron --ticks 2").results().contains("\"ticks\":2"));
    folder.capped("gardariki run a.ron").refused("a.ron:1:");
    let ran = folder.capped("gardariki run dead.ron & gardariki shot b.ron --size 8x8 -o dead.png; wait");
    assert_eq!(ran.err.matches("a pipe with no program at its other end").count(), 2, "{}", ran.err);
}

#[test]
fn deep_nesting_is_refused() {
    scene_refused(&"(".repeat(1_000_000), "a.ron:1:");
    scene_refused(&format!("(solids: {})", "[".repeat(1_000_000)), "a.ron:1:");
    scene_refused(&"/*".repeat(1_000_000), "it is empty");
    for (text, cause) in [("[", "recursion limit"), ("{\"points\":", "recursion limit")] {
        Folder::new().write("a", text.repeat(100_000)).capped("gardariki polygon a").refused(cause);
    }
}

#[test]
fn long_lists_are_refused() {
    scene_refused(&format!("(characters: [{}])", "(),".repeat(5_000_000)), "more than 500000 structs");
    scene_refused(&format!("(cameras: [{}])", "(),".repeat(10_001)), "`cameras` has more than 10000 entries");
    let folder = Folder::new();
    let script = |text: String| folder.write("a.ron", "()").write("a", text).capped("gardariki run a.ron --script a");
    script("1\n".repeat(20_000_000)).refused("more than 2000000 lines");
    script("=".repeat(20_000_000)).refused("line 1: longer than 1000 bytes");
    let outline = |text: String| folder.write("a", text).capped("gardariki polygon a");
    outline(format!("[{}]", "{\"\":0},".repeat(2_400_000))).refused("too many points");
    outline("\n".repeat(20_000_000)).refused("more than 4000000 lines");
}

#[test]
fn counts_that_multiply_are_refused() {
    let stairs = "(shape: Stairs(size: (1, 9, 9), steps: 256), copies: 256, spacing: (2, 0, 0)),";
    let corners = "more than 3000000 corners";
    scene_refused(&format!("(solids: [{}])", stairs.repeat(1000)), corners);
    scene_refused(&format!("(prefabs: [(solids: [{}])])", stairs.repeat(1000)), corners);
    scene_refused(
        &format!("(prefabs: [(name: \"a\", solids: [{stairs}])], props: [(prefab: \"a\", copies: 256)])"),
        corners,
    );
    let round = "(shape: Cylinder(radius: 9, height: 1, sides: 256), yaw: 1, copies: 256),";
    scene_refused(&format!("(solids: [{}])", round.repeat(1000)), "give them fewer sides");
    let star: String =
        (0..1001).map(|at| at as f32 * 3.138_454).map(|turn| format!("({}, {}),", turn.sin(), turn.cos())).collect();
    scene_refused(&format!("(solids: [(shape: Prism(outline: [{star}], height: 1))])"), "crosses itself");
    let relays = "(name: \"a\", targets: [\"a\"]),".repeat(3000);
    scene_refused(&format!("(triggers: [{relays}])"), "over four million targets");
}

#[test]
fn heaps_are_refused() {
    scene_refused(&format!("(solids: [{}])", "(copies: 256),".repeat(200)), "overlaps between solids");
    scene_refused(&format!("(bodies: [{}])", "(shape: Sphere(1)),".repeat(20_000)), "start in a heap");
    scene_refused(&format!("(characters: [{}])", "(),".repeat(10_000)), "start in a heap");
    scene_refused(&format!("(solids: [{FLOOR}], bots: 100000)"), "bots, not 100000");
    Folder::new().write("a.ron", "()").capped("gardariki run a.ron --bots 100000").refused("bots, not 100000");
}

#[test]
fn a_heap_within_the_limits_and_a_vast_level_are_still_lit() {
    let lamps = "(at: (0, 3, 0), reach: 100000),".repeat(64);
    for solids in ["(copies: 256, spacing: (0.001, 0.001, 0.001)),".repeat(8), "(shape: Box(1e5, 1e5, 1e5))".to_owned()]
    {
        let folder = Folder::new();
        folder.write("a.ron", format!("(light: (lamps: [{lamps}]), solids: [{solids}])"));
        folder.capped("gardariki shot a.ron --size 8x8 -o a.png").results();
        assert!(folder.path("a.png").is_file());
    }
}

#[test]
fn triggers_that_fire_one_another_for_ever_only_tick() {
    let relays = "(name: \"a\", targets: [\"a\", \"door\"], at_start: true, size: (9, 9, 9), delay: 0.1),".repeat(300);
    let door = "(name: \"door\", solids: [()], motion: Slide(travel: (0, 0, 0), wait: 0), targets: [\"door\", \"a\"])";
    let folder = Folder::new();
    folder.write("a.ron", format!("(solids: [{FLOOR}], bots: 1, movers: [{door}], triggers: [{relays}])"));
    assert!(folder.capped("gardariki run a.ron --ticks 30 --threads 1").results().contains("\"ticks\":30"));
}

#[test]
fn a_crowd_in_one_place_beside_a_body_runs() {
    let scene = "(solids: [(shape: Box(40, 1, 40), at: (0, -1, 0))], spawns: [(at: (0, 0, 0))], \
        bodies: [(shape: Sphere(0.5), at: (1, 0.5, 0))])";
    let folder = Folder::new();
    let summary = folder.write("a.ron", scene).capped("gardariki run a.ron --wander 100000 --ticks 3").results();
    assert!(summary.contains("\"characters\":100001"), "{summary}");
}

#[test]
fn drawings_that_multiply_are_refused() {
    let svg = |inside: &str| format!("<svg xmlns=\"http://www.w3.org/2000/svg\">{inside}</svg>");
    let path = format!("<path id=\"g0\" d=\"M0 0{}\"/>", "h1v1".repeat(20_000));
    let tenfold = |step| format!("<g id=\"g{step}\">{}</g>", format!("<use href=\"#g{}\"/>", step - 1).repeat(10));
    let entity = format!("<!DOCTYPE svg [<!ENTITY a \"{}\">]>", "x".repeat(100_000));
    let rule = format!("<style>x {}{{fill: red}}</style>", "g ".repeat(12));
    for (text, cause) in [
        (svg(&(1..6).map(tenfold).fold(path, |all, more| all + &more)), "with each `use` written out"),
        (svg("<g id=\"a\"><use href=\"#a\"/></g>"), "refers to itself"),
        (entity + &svg(&"&a;".repeat(100_000)), "with its entities written out"),
        (svg(&format!("{rule}{}{}", "<g>".repeat(90), "</g>".repeat(90))), "too intricate"),
        (svg("<path d=\"M0 0L1 2e60A1 1 0 0 1 0 2z\"/>"), "line 1: an arc is too large"),
        (svg("\n<circle r=\"1e38\"/>"), "line 2: an arc is too large"),
        (svg("<ellipse font-size=\"1e30\" rx=\"1\" ry=\"1e8em\"/>"), "a radius is relative"),
        (
            svg(&format!("<path d=\"M0 0{}\"/>", "A9e14 9e14 0 1 1 9 0A9e14 9e14 0 1 1 0 0".repeat(20_000))),
            "MiB of shapes",
        ),
    ] {
        Folder::new().write("a", text).capped("gardariki polygon a").refused(cause);
    }
}
