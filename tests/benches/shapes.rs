//! Outlines beside plain `i_triangle` and parry2d's Hertel-Mehlhorn, with Box2D 3 as the judge of their pieces.
//! Then 500 rigid bodies in `oa_dm1`.

#[allow(dead_code, reason = "shared with the tests")]
#[path = "../tests/files/shapes/box2d.rs"]
mod box2d;
#[path = "../tests/files/shapes/rain.rs"]
mod rain;
#[allow(dead_code, reason = "shared with the tests")]
#[path = "../tests/files/shapes/strokes.rs"]
mod strokes;

use std::time::{Duration, Instant};

use gardariki_core::{
    glam::{DVec2, Vec2},
    outline::{Settings, decompose},
    scene::Source,
    simulation::{Command, Simulation},
};
use i_triangle::float::{triangulatable::Triangulatable, triangulation::Triangulation};
use strokes::{Hand, Stroke};

type Pieces = Vec<Vec<Vec2>>;
type Method = fn(&Stroke) -> Pieces;

const METHODS: &[(&str, Method)] = &[
    ("gardariki", ours),
    ("i_triangle", triangles),
    #[cfg(feature = "parry2d")]
    ("i_triangle + parry2d", hertel_mehlhorn),
];

fn ours(stroke: &Stroke) -> Pieces {
    decompose(&[stroke], &Settings::default()).expect("a body").pieces
}

fn triangulate(stroke: &Stroke) -> (Vec<Vec2>, Vec<[u32; 3]>) {
    let mesh: Triangulation<[f64; 2], u32> = stroke.triangulate().to_triangulation();
    (mesh.points.iter().map(|&point| DVec2::from(point).as_vec2()).collect(), mesh.indices.as_chunks().0.to_vec())
}

fn triangles(stroke: &Stroke) -> Pieces {
    let (points, triangles) = triangulate(stroke);
    triangles.iter().map(|corners| corners.map(|index| points[index as usize]).to_vec()).collect()
}

#[cfg(feature = "parry2d")]
fn hertel_mehlhorn(stroke: &Stroke) -> Pieces {
    let (points, triangles) = triangulate(stroke);
    parry2d::transformation::hertel_mehlhorn(&points, &triangles)
}

/// The shortest of the runs that fit in about half a second, and their result.
fn best_of<T>(mut run: impl FnMut() -> T) -> (Duration, T) {
    let (began, mut best) = (Instant::now(), Duration::MAX);
    loop {
        let start = Instant::now();
        let result = run();
        best = best.min(start.elapsed());
        if began.elapsed() > Duration::from_millis(500) {
            return (best, result);
        }
    }
}

fn outlines() {
    let spiral = |points| Hand::new(1).spiral(points, 0.003);
    let blob = |points| Hand::new(1).blob(1.0, points, 1.05, 0.002);
    println!("| Stroke | Points | Method | ms | Pieces | Invalid |\n|---|---|---|---|---|---|");
    for (name, draw) in [("spiral", &spiral as &dyn Fn(usize) -> Stroke), ("loop", &blob)] {
        let mut own = Vec::new();
        for points in [2_000, 20_000] {
            let stroke = draw(points);
            for (index, (method, cut)) in METHODS.iter().enumerate() {
                let (time, pieces) = best_of(|| cut(&stroke));
                let invalid = pieces.iter().filter(|piece| box2d::hull(piece).is_none()).count();
                let milliseconds = time.as_secs_f64() * 1e3;
                println!("| {name} | {points} | {method} | {milliseconds:.2} | {} | {invalid} |", pieces.len());
                own.extend((index == 0).then_some(milliseconds));
            }
        }
        eprintln!("{name}: ten times the points take {:.1} times as long", own[1] / own[0]);
    }
}

/// Each run is the same bit for bit, so a tick's least time over several is its time without the machine's noise.
fn bodies() {
    let stage = Source::new(gardariki_tests::openarena(), Some("oa_dm1")).open(&[]).expect("the map opens");
    let commands: Vec<_> = rain::bodies(stage.level(), 500).into_iter().map(Box::new).map(Command::AddBody).collect();
    let mut ticks = [f64::MAX; 600];
    for _ in 0..7 {
        let mut simulation = Simulation::new(&stage);
        commands.iter().for_each(|command| _ = simulation.apply(command).expect("a valid body"));
        for least in &mut ticks {
            let start = Instant::now();
            simulation.step(&[]);
            *least = least.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    let (first, slowest) = (ticks[0], ticks[1..].iter().copied().fold(0.0, f64::max));
    let (falling, resting) = (ticks[1..121].iter().sum::<f64>() / 120.0, ticks[599]);
    println!("\n500 bodies, ms a tick: first {first:.2}, slowest other {slowest:.2}, ");
    println!("mean of the first two seconds {falling:.2}, at rest {resting:.2}");
}

fn main() {
    outlines();
    bodies();
}
