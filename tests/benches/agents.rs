//! On each OpenArena map: how long routes take to build, how often a bot arrives, and what 200 bots cost.
//!
//! `cargo bench --bench agents -- [--pairs N] [--seed S] [--why] [--no-crowd] [MAP...]`
//!
//! With `--far`, the slowest ticks on some large made-up worlds.

#[path = "../tests/play/agents/journey.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod journey;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Instant,
};

use gardariki_core::{
    bodies::Character,
    collision::Mesh,
    formats::GameFiles,
    glam::{IVec2, Vec2, Vec3, Vec3Swizzles},
    level::{Level, Spawn},
    math::{Pose, Random},
    scene::{Look, Stage},
    simulation::{Chunk, Command, Event, Simulation},
};

const BOTS: u32 = 200;
/// The crowd is timed over this many ticks, after as many to get going.
const CROWD_TICKS: u32 = 600;

/// Does the work, and gives the seconds that it took: of this thread's processor time on Linux, else by the clock.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let on_processor = || {
        // The count is brought up to date when the thread gives way.
        std::thread::yield_now();
        std::fs::read_to_string("/proc/thread-self/schedstat").ok()?.split(' ').next()?.parse::<f64>().ok()
    };
    let (before, start, result) = (on_processor(), Instant::now(), work());
    let by_clock = start.elapsed().as_secs_f64();
    (result, before.zip(on_processor()).map_or(by_clock, |(before, after)| (after - before) / 1.0e9))
}

/// Milliseconds in a whole tick with the bots in it.
fn crowd_tick(stage: &Stage) -> f64 {
    let mut simulation = Simulation::new(stage);
    simulation.step(&[Command::Survey, Command::AddBots { count: BOTS, seed: 1 }]);
    (0..CROWD_TICKS).for_each(|_| simulation.step(&[]));
    timed(|| (0..CROWD_TICKS).for_each(|_| simulation.step(&[]))).1 * 1000.0 / f64::from(CROWD_TICKS)
}

/// A map that is made for teams may have only one ordinary spawn point. Its teams' then count too.
fn spawns_of(stage: &Stage) -> Vec<Spawn> {
    let mut spawns = stage.spawns().to_vec();
    if spawns.len() < 2 {
        let is_spawn =
            |class: &str| class.starts_with("team_") && (class.ends_with("spawn") || class.ends_with("player"));
        let for_teams = stage.level().entities().iter().filter(|entity| is_spawn(entity.class()));
        spawns.extend(for_teams.map(|entity| Spawn::new(entity.origin() - Vec3::Y * (15.0 / 32.0), 0.0)));
    }
    spawns
}

fn summarise(what: &str, mut values: Vec<(f64, String)>) {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    if let Some((most, map)) = values.last() {
        println!("{what}: median {:.3}, most {most:.3} ({map})", values[values.len() / 2].0);
    }
}

/// Prints how long a scene takes to start, and how long its ticks take.
fn time_ticks(what: &str, scene: &str, ticks: usize, mut host: impl FnMut(&Simulation) -> Vec<Command>) {
    let stage = Stage::from_ron("far", scene.as_bytes(), GameFiles::default()).expect("a scene");
    let ((mut simulation, start), mut arrivals) = (timed(|| Simulation::new(&stage)), 0);
    let tick = |_| {
        let commands = host(&simulation);
        let seconds = timed(|| simulation.step(&commands)).1;
        arrivals += simulation.events().iter().filter(|event| matches!(event, Event::Arrived { .. })).count();
        (seconds * 1000.0, format!("tick {}", simulation.tick()))
    };
    summarise(&format!("{what}: milliseconds a tick"), (0..ticks).map(tick).collect());
    println!("  started in {:.1} ms; {arrivals} arrivals", start * 1000.0);
}

fn far() {
    let mut random = Random::new(1);
    let wall = |_| {
        let [x, z, yaw] = [240.0, 240.0, 180.0].map(|most| random.between(-most, most));
        format!("(shape: Box(15, 3, 1), at: ({x}, 0, {z}), yaw: {yaw}),")
    };
    let floor =
        |side: u32| format!("spawns: [(at: (0, 0, 0))], solids: [(shape: Box({side}, 1, {side}), at: (0, -1, 0)),");
    let walls: String = (0..300).map(wall).collect();
    time_ticks("100 bots on 500 m with 300 walls", &format!("(bots: 100, {} {walls}])", floor(500)), 4000, |_| {
        Vec::new()
    });
    let beyond = "(shape: Box(1, 4, 30), at: (1470, 0, 0))], player: (mind: (goal: GoTo(2000, 0, 0)))";
    time_ticks("a goal 2 km away", &format!("({} {beyond})", floor(5000)), 30_000, |_| Vec::new());

    let (look, bots) = (Look::Hidden, Command::AddBots { count: 100, seed: 1 });
    let add = |corner: IVec2, cells: i32| {
        let pose = Pose::at([corner.x as f32, 0.0, corner.y as f32]);
        Command::AddChunk { chunk: hills(corner, cells), pose, look }
    };
    let mut start = vec![add(IVec2::splat(-1000), 1000), bots.clone()];
    time_ticks("100 bots on a terrain of 2 km", ABOVE_HILLS, 12_000, |_| std::mem::take(&mut start));

    // Chunks of 64 m come and go round the bots, one in a tick.
    let mut loaded = BTreeMap::new();
    time_ticks("100 bots on streamed chunks", ABOVE_HILLS, 12_000, |simulation| {
        let mut characters = simulation.world().query::<&Character>();
        let cells = characters.iter().map(|it| (it.centre.xz() / 64.0 + 0.5).floor().as_ivec2());
        let near = |cell: IVec2| (0..9).map(move |index| (cell + IVec2::new(index % 3, index / 3) - 1).to_array());
        let wanted: BTreeSet<[i32; 2]> = cells.flat_map(near).collect();
        let missing =
            wanted.iter().filter(|cell| !loaded.contains_key(*cell)).min_by_key(|cell| cell[0].abs() + cell[1].abs());
        let command = match missing.copied() {
            Some(cell) => {
                loaded.insert(cell, simulation.next_id());
                Some(add(IVec2::from(cell) * 64 - 32, 32))
            }
            None => {
                loaded.extract_if(.., |cell, _| !wanted.contains(cell)).next().map(|(_, id)| Command::Remove { id })
            }
        };
        command.into_iter().chain((simulation.tick() == 0).then(|| bots.clone())).collect()
    });
}

const ABOVE_HILLS: &str = "(spawns: [(at: (0, 0.5, 0))])";

/// Rolling ground with crags, in cells of 2 m.
fn hills(corner: IVec2, cells: i32) -> Chunk {
    let height = |index: i32| {
        let at = (corner + 2 * IVec2::new(index % (cells + 1), index / (cells + 1))).as_vec2();
        let crag = ((at.x * 0.083).sin() * (at.y * 0.071).sin() - 0.85).max(0.0) * 90.0;
        6.0 * (at.x * 0.05).sin() * (at.y * 0.04).cos() + (at.x * 0.21 + at.y * 0.17).sin() + crag
    };
    let mesh = Mesh::height_field(cells as usize + 1, (0..(cells + 1).pow(2)).map(height).collect(), Vec2::splat(2.0));
    Chunk::from_mesh(&corner.to_string(), mesh.expect("a height field")).expect("a chunk")
}

fn main() {
    if std::env::args().any(|argument| argument == "--far") {
        return far();
    }
    let files = GameFiles::open(gardariki_tests::openarena()).expect("the game folder opens");
    let (mut pairs, mut seed, mut why, mut crowd, mut maps) = (20, 1, false, true, Vec::new());
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut number = || arguments.next().and_then(|text| text.parse::<u64>().ok()).expect("a number follows");
        match argument.as_str() {
            "--pairs" => pairs = number(),
            "--seed" => seed = number(),
            "--why" => why = true,
            "--no-crowd" => crowd = false,
            "--bench" => {}
            _ => maps.push(argument),
        }
    }
    let (mut arrived, mut tried, mut builds, mut ticks) = (0, 0, Vec::new(), Vec::new());
    println!("{:<20} {:>8} {:>9} {:>7} {:>8}", "map", "build s", "arrived", "mean s", "tick ms");
    for map in if maps.is_empty() { files.maps() } else { maps } {
        let level = Level::from_map(files.read_map(&map).expect("the map is there")).expect("the map loads");
        let stage = Stage::from_level(&map, level, files.clone()).expect("a map is a stage");
        let mut surveyed = Simulation::new(&stage);
        let (_, build) = timed(|| surveyed.apply(&Command::Survey));

        let start = surveyed.checkpoint();
        let (spawns, mut random, mut times) = (spawns_of(&stage), Random::new(seed), Vec::new());
        let pairs = if spawns.len() > 1 { pairs } else { 0 };
        for _ in 0..pairs {
            let from = random.below(spawns.len());
            let to = (from + 1 + random.below(spawns.len() - 1)) % spawns.len();
            surveyed.restore(&start).expect("its own checkpoint");
            match journey::travel_in(&mut surveyed, spawns[from], spawns[to].at) {
                Ok(seconds) => times.push(seconds),
                Err(failure) if why => {
                    println!("  {from} {:.1} to {to} {:.1}: {failure}", spawns[from].at, spawns[to].at)
                }
                Err(_) => {}
            }
        }
        let (mean, tick) = (times.iter().sum::<f32>() / times.len().max(1) as f32, crowd.then(|| crowd_tick(&stage)));
        let shown = tick.map(|tick| format!("{tick:.3}"));
        let rate = format!("{}/{pairs}", times.len());
        println!("{map:<20} {build:>8.2} {rate:>9} {mean:>7.1} {:>8}", shown.unwrap_or_default());
        (arrived, tried) = (arrived + times.len(), tried + pairs);
        ticks.extend(tick.map(|tick| (tick, map.clone())));
        builds.push((build, map));
    }
    println!("arrived in {arrived} of {tried} pairs: {:.1}%", 100.0 * arrived as f64 / tried as f64);
    summarise("seconds to build routes", builds);
    summarise(&format!("milliseconds a tick with {BOTS} bots"), ticks);
}
