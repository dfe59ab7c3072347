//! Every feature through Rust, C, JavaScript and Godot, at a usual size and at ten times it.
//!
//!     cargo bench --bench breadth -- [HOST | FEATURE]...
//!
//! It needs GNU time, `core/web/build` for `js`, and `core/godot/build` with the engine in `GODOT` for `godot`. `SEED` makes
//! other levels. Each cell is a process of its own, which is given a folder and a feature, and prints the microseconds
//! for one item in its median round, and a tally of what it saw. Rust, C and JavaScript must agree on that.

mod host;

use std::{env, fmt::Write, fs, path::Path, process::Command};

use gardariki_core::{
    glam::{Vec2, Vec3, vec3},
    math::Random,
};
use gardariki_tests::{binary, repository};

const HOSTS: [&str; 4] = ["rust", "c", "js", "godot"];
/// Each with its item, and whether the add-on has it.
const FEATURES: [(&str, &str, bool); 14] = [
    ("loading", "a box and 41 triangles", true),
    ("characters", "one's tick, steered and read", true),
    ("cameras", "the same with a camera", true),
    ("triggers", "the same with a trigger, and the events", false),
    ("minds", "one's tick, on patrol", true),
    ("spawning", "a character added, stepped and removed", true),
    ("solids", "the same for a box", true),
    ("bodies", "a crate's tick, read", false),
    ("rays", "one of 15 m", true),
    ("sweeps", "a capsule's, of 1.5 m", true),
    ("paths", "one of 15 m, asked again", true),
    ("feet", "a figure's frame", true),
    ("checkpoints", "a character copied and restored", false),
    ("saves", "a character saved and loaded", false),
];

fn write_floats(path: &Path, floats: impl IntoIterator<Item = f32>) {
    fs::write(path, Vec::from_iter(floats.into_iter().flat_map(f32::to_le_bytes))).expect("room on the disk");
}

/// Hills of 64 by 64 m with 200 turned cubes and 100 free ways of 15 m, or so many `times` that. The level is written
/// as a scene, and for Godot as numbers.
fn generate(folder: &Path, times: usize, seed: u64) {
    let (mut random, side) = (Random::new(seed), (4096 * times).isqrt());
    let waves = [(); 4].map(|()| Vec2::from_angle(random.between(0.0, 6.3)) * random.between(0.1, 0.4));
    let ground = |at: Vec2| vec3(at.x, waves.iter().map(|wave| 0.4 * wave.dot(at).sin()).sum(), at.y);
    let grid = (0..=side).flat_map(|z| (0..=side).map(move |x| Vec2::new(x as f32, z as f32)));
    let (vertices, row) = (Vec::from_iter(grid.map(ground)), side + 1);
    let cells = (0..row * side).filter(|at| at % row < side);
    let triangles = Vec::from_iter(cells.flat_map(|at| [[at, at + 1, at + row], [at + 1, at + row + 1, at + row]]));

    let mut scene = "(rules: (player: false), solids: [(shape: Mesh(vertices: [".to_owned();
    vertices.iter().for_each(|Vec3 { x, y, z }| _ = write!(scene, "({x}, {y}, {z}),"));
    scene += "], triangles: [";
    triangles.iter().for_each(|[a, b, c]| _ = write!(scene, "({a}, {b}, {c}),"));
    scene += "])),\n";
    let mut within = |edge: f32| Vec2::from_array([(); 2].map(|()| random.between(edge, side as f32 - edge)));
    let mut cubes = Vec::new();
    for number in 0..200 * times {
        let (Vec3 { x, y, z }, size, yaw) =
            (ground(within(1.0)) - Vec3::Y * 0.3, 0.6 + (number % 7) as f32 * 0.25, (number * 37 % 360) as f32);
        _ = writeln!(scene, "(shape: Box({size}, {size}, {size}), at: ({x}, {y}, {z}), yaw: {yaw}),");
        cubes.push([x, y, z, size, yaw]);
    }
    let is_free = |at: &Vec2| {
        cubes.iter().all(|&[x, _, z, size, _]| at.distance(Vec2::new(x, z)) > 0.71 * size + 0.5)
            && (6.0..side as f32 - 6.0).contains(&at.min_element())
            && at.max_element() < side as f32 - 6.0
    };
    let ways = (0..).map(|number| (within(6.0), Vec2::from_angle(number as f32) * 15.0));
    let ways = ways.map(|(from, way)| [from, from + way]).filter(|ends| ends.iter().all(is_free)).take(100 * times);
    let ends = ways.flatten().flat_map(|at| (ground(at) + Vec3::Y * 0.1).to_array());

    fs::create_dir(folder).expect("a folder");
    fs::write(folder.join("scene.ron"), scene + "])").expect("room on the disk");
    write_floats(&folder.join("ways"), ends);
    write_floats(&folder.join("cubes"), cubes.into_iter().flatten());
    write_floats(&folder.join("faces"), triangles.iter().flatten().flat_map(|&at| vertices[at].to_array()));
}

/// A host's program and its first arguments. That of C is compiled into `folder`.
fn program(host: &str, folder: &Path) -> Vec<String> {
    let text = |path: &Path| path.display().to_string();
    let own = |path: &str| text(&repository().join(path));
    match host {
        "rust" => vec![text(&env::current_exe().expect("its own path")), "--host".to_owned()],
        "c" => {
            let (libraries, made) = (text(binary("gardariki").parent().expect("a folder")), text(&folder.join("host")));
            let mut compiler = Command::new("cc");
            compiler.args(["-O2", "-Wall", "-Wextra", "-Werror", &own("tests/benches/breadth/host.c"), "-o", &made]);
            compiler.args(["-I", &own("core/capi/include"), "-L", &libraries, "-lgardariki_capi"]);
            assert!(compiler.arg(format!("-Wl,-rpath,{libraries}")).status().expect("a C compiler").success());
            vec![made]
        }
        "js" => vec!["node".to_owned(), own("core/web/bench/breadth.mjs")],
        _ => {
            let flags = "--headless --no-header --fixed-fps 60 --script tests/breadth.gd --".split(' ');
            let engine = env::var("GODOT").unwrap_or("godot".to_owned());
            [engine, "--path".to_owned(), own("core/godot/demo")].into_iter().chain(flags.map(str::to_owned)).collect()
        }
    }
}

/// Microseconds, the tally, and the peak in megabytes.
fn run(program: &[String], folder: &Path, feature: &str) -> [f64; 3] {
    let mut time = Command::new("/usr/bin/time");
    let output = time.args(["-f", "%M"]).args(program).arg(folder).arg(feature).output().expect("GNU time runs");
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    match said.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>().as_deref() {
        Ok(&[micros, tally, peak]) if tally > 0.0 => [micros, tally, peak * 1024.0 / 1e6],
        _ => panic!("{feature} by {program:?}: {said}"),
    }
}

fn main() {
    let words = Vec::from_iter(env::args().skip(1).filter(|word| word != "--bench"));
    if let [flag, folder, feature] = &words[..]
        && flag == "--host"
    {
        return host::run(Path::new(folder), feature);
    }
    let names = FEATURES.map(|feature| feature.0);
    let is_among = |all: &[&str], word: &String| all.contains(&word.as_str());
    assert!(words.iter().all(|it| is_among(&HOSTS, it) || is_among(&names, it)), "choose from {HOSTS:?} and {names:?}");
    let is_chosen =
        |all: &[&str], name: &str| words.iter().any(|it| it == name) || !words.iter().any(|it| is_among(all, it));

    let (folder, seed) = (tempfile::tempdir().expect("a folder"), env::var("SEED").map_or(Ok(1), |it| it.parse()));
    let sizes = [1, 10].map(|times| (folder.path().join(times.to_string()), times));
    sizes.iter().for_each(|(folder, times)| generate(folder, *times, seed.clone().expect("a whole number")));
    let hosts = Vec::from_iter(HOSTS.into_iter().filter(|host| is_chosen(&HOSTS, host)));
    let programs = Vec::from_iter(hosts.iter().map(|host| program(host, folder.path())));

    println!("Microseconds for one item among 100 and among 1,000, and in brackets the process's peak MB.");
    println!("| Feature | Item | {} |\n{}|", hosts.join(" | "), "|---".repeat(2 + hosts.len()));
    for (feature, item, is_in_godot) in FEATURES.into_iter().filter(|feature| is_chosen(&names, feature.0)) {
        let mut first = None;
        let cells = hosts.iter().zip(&programs).map(|(&host, program)| {
            if host == "godot" && !is_in_godot {
                return String::new();
            }
            let [few, many] = sizes.each_ref().map(|(folder, _)| run(program, folder, feature));
            let tallies = [few[1], many[1]];
            assert!(host == "godot" || *first.get_or_insert(tallies) == tallies, "{host} differs in {feature}");
            format!("{:.2}, {:.2} ({:.0}, {:.0})", few[0], many[0], few[2], many[2])
        });
        println!("| {feature} | {item} | {} |", Vec::from_iter(cells).join(" | "));
    }
}
