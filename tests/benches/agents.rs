//! On each OpenArena map: how long routes take to build, how often a bot arrives, and what 200 bots cost.
//!
//! `cargo bench --bench agents -- [--pairs N] [--seed S] [--why] [--no-crowd] [MAP...]`
//!
//! With `--far`, the slowest ticks on two made-up levels that are too large to search whole.

#[path = "../tests/play/agents/journey.rs"]
mod journey;

use std::time::Instant;

use gardariki_core::{
    formats::GameFiles,
    glam::Vec3,
    level::{Level, Spawn},
    math::Random,
    scene::Stage,
    simulation::{Command, Event, Simulation},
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
    simulation.step(&[Command::AddBots { count: BOTS, seed: 1 }]);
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
fn time_ticks(what: &str, scene: &str, ticks: usize) {
    let stage = Stage::from_ron("far", scene.as_bytes(), GameFiles::default()).expect("a scene");
    let ((mut simulation, start), mut arrivals) = (timed(|| Simulation::new(&stage)), 0);
    let tick = |_| {
        let seconds = timed(|| simulation.step(&[])).1;
        arrivals += simulation.events().iter().filter(|event| matches!(event, Event::Arrived { .. })).count();
        (seconds * 1000.0, format!("tick {}", simulation.tick()))
    };
    summarise(&format!("{what}: milliseconds a tick"), (0..ticks).map(tick).collect());
    let places = stage.routes(stage.usual_character()).places();
    println!("  {places} places, surveyed in {start:.1} s at the start; {arrivals} arrivals");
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
    time_ticks("100 bots on 500 m with 300 walls", &format!("(bots: 100, {} {walls}])", floor(500)), 4000);
    let beyond = "(shape: Box(1, 4, 30), at: (1470, 0, 0))], player: (mind: (goal: GoTo(2000, 0, 0)))";
    time_ticks("a goal 2 km away", &format!("({} {beyond})", floor(5000)), 30_000);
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
    println!(
        "{:<20} {:>7} {:>8} {:>8} {:>9} {:>7} {:>8}",
        "map", "places", "links", "build s", "arrived", "mean s", "tick ms"
    );
    for map in if maps.is_empty() { files.maps() } else { maps } {
        let level = Level::from_map(files.read_map(&map).expect("the map is there")).expect("the map loads");
        let stage = Stage::from_level(&map, level, files.clone()).expect("a map is a stage");
        let (routes, build) = timed(|| stage.routes(stage.usual_character()));

        let (spawns, mut random, mut times) = (spawns_of(&stage), Random::new(seed), Vec::new());
        let pairs = if spawns.len() > 1 { pairs } else { 0 };
        for _ in 0..pairs {
            let from = random.below(spawns.len());
            let to = (from + 1 + random.below(spawns.len() - 1)) % spawns.len();
            match journey::travel(&stage, spawns[from], spawns[to].at) {
                Ok(seconds) => times.push(seconds),
                Err(failure) if why => {
                    println!("  {from} {:.1} to {to} {:.1}: {failure}", spawns[from].at, spawns[to].at)
                }
                Err(_) => {}
            }
        }
        let (mean, tick) = (times.iter().sum::<f32>() / times.len().max(1) as f32, crowd.then(|| crowd_tick(&stage)));
        let (places, links, shown) = (routes.places(), routes.links().len(), tick.map(|tick| format!("{tick:.3}")));
        let rate = format!("{}/{pairs}", times.len());
        println!(
            "{map:<20} {places:>7} {links:>8} {build:>8.2} {rate:>9} {mean:>7.1} {:>8}",
            shown.unwrap_or_default()
        );
        (arrived, tried) = (arrived + times.len(), tried + pairs);
        ticks.extend(tick.map(|tick| (tick, map.clone())));
        builds.push((build, map));
    }
    println!("arrived in {arrived} of {tried} pairs: {:.1}%", 100.0 * arrived as f64 / tried as f64);
    summarise("seconds to build routes", builds);
    summarise(&format!("milliseconds a tick with {BOTS} bots"), ticks);
}
