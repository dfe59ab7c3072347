//! Endless terrain: chunks are built on a thread as a character walks, and the origin follows it.
//!
//! `--example terrain -- [KILOMETRES [SOCKET]]`. With a socket it runs in real time, and `gardariki attach SOCKET` takes the walker over.

use std::{
    collections::BTreeMap,
    error::Error,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use gardariki_core::{
    bodies::{Character, Intent},
    collision::{Id, Mesh},
    formats::GameFiles,
    glam::{DVec3, Vec2, Vec3},
    level::Spawn,
    link::Hub,
    math::{Gaze, Pose, Random},
    save::Save,
    scene::{Look, Stage},
    simulation::{Chunk, Command, Event, Simulation},
};

/// Samples along a chunk's side, less one, and the metres between them.
const CELLS: i64 = 32;
const CELL: f32 = 2.0;
const SIDE: f64 = CELLS as f64 * CELL as f64;
/// Chunks are asked for this many chunks away. Those next to the walker are waited for.
const REACH: i64 = 2;
/// Metres from the origin at which it is moved.
const STRAY: f32 = 512.0;

/// Smooth hills about `width` samples apart, from 0 to 1. Whole numbers go in, so neighbours agree on their border.
fn hills(x: i64, z: i64, width: i64) -> f32 {
    let corner = |dx: i64, dz: i64| {
        let seed = ((x.div_euclid(width) + dx) << 32) ^ (z.div_euclid(width) + dz) ^ (width << 24);
        Random::new(seed as u64).between(0.0, 1.0)
    };
    let blend = |from: f32, to: f32, along: i64| {
        let part = along.rem_euclid(width) as f32 / width as f32;
        from + (to - from) * part * part * (3.0 - 2.0 * part)
    };
    blend(blend(corner(0, 0), corner(1, 0), x), blend(corner(0, 1), corner(1, 1), x), z)
}

fn height(x: i64, z: i64) -> f32 {
    30.0 * hills(x, z, 64) + 4.0 * hills(x, z, 11)
}

/// A chunk's name is its place, which is all that it takes to build it again.
fn build(name: &str) -> Option<Chunk> {
    let (x, z) = name.split_once(' ')?;
    let (x, z) = (i64::from(x.parse::<i32>().ok()?) * CELLS, i64::from(z.parse::<i32>().ok()?) * CELLS);
    let heights = (z..=z + CELLS).flat_map(|z| (x..=x + CELLS).map(move |x| height(x, z))).collect();
    Chunk::from_mesh(name, Mesh::height_field(CELLS as usize + 1, heights, Vec2::splat(CELL)).ok()?).ok()
}

/// Keeps the chunks round a place in a simulation.
struct Streamer {
    orders: mpsc::Sender<[i64; 2]>,
    built: mpsc::Receiver<([i64; 2], Option<Chunk>)>,
    /// Those that have been asked for, with their ids once they are in.
    chunks: BTreeMap<[i64; 2], Option<Id>>,
    added: u32,
    spent: Duration,
}

impl Streamer {
    fn start() -> Self {
        let ((orders, wanted), (done, built)) = (mpsc::channel::<[i64; 2]>(), mpsc::channel());
        thread::spawn(move || wanted.iter().try_for_each(|[x, z]| done.send(([x, z], build(&format!("{x} {z}"))))));
        Self { orders, built, chunks: BTreeMap::new(), added: 0, spent: Duration::ZERO }
    }

    fn surround(&mut self, place: DVec3, simulation: &mut Simulation) -> Result<(), Box<dyn Error>> {
        let [x, z] = [place.x, place.z].map(|metres| (metres / SIDE).floor() as i64);
        let distance = |cell: &[i64; 2]| (cell[0] - x).abs().max((cell[1] - z).abs());
        for cell in (-REACH..=REACH).flat_map(|dx| (-REACH..=REACH).map(move |dz| [x + dx, z + dz])) {
            self.chunks.entry(cell).or_insert_with(|| self.orders.send(cell).ok().and(None));
        }
        loop {
            let is_urgent = self.chunks.iter().any(|(cell, id)| id.is_none() && distance(cell) <= 1);
            let next = if is_urgent { Some(self.built.recv()?) } else { self.built.try_recv().ok() };
            let Some((cell, chunk)) = next else { break };
            let corner = DVec3::new(cell[0] as f64, 0.0, cell[1] as f64) * SIDE - simulation.origin();
            let (pose, look) = (Pose::at(corner.as_vec3()), Look::Plain([110, 160, 90]));
            let (add, start) = (Command::AddChunk { chunk: chunk.ok_or("no chunk")?, pose, look }, Instant::now());
            self.chunks.insert(cell, simulation.apply(&add)?);
            (self.added, self.spent) = (self.added + 1, self.spent + start.elapsed());
        }
        for (_, id) in self.chunks.extract_if(.., |cell, id| id.is_some() && distance(cell) > REACH + 1) {
            id.map(|id| simulation.apply(&Command::Remove { id })).transpose()?;
        }
        Ok(())
    }
}

/// What the process holds, where the system tells.
fn memory() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?.trim().to_owned())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let metres = 1000.0 * arguments.next().map_or(Ok(200.0), |kilometres| kilometres.parse::<f64>())?;
    let mut hub = Hub::new();
    let server = arguments.next().map(|path| hub.handle().serve(path)).transpose()?;

    // The level is empty, so that the origin can move.
    let stage = Stage::from_ron("terrain", b"(rules: (respawn: false))", GameFiles::default())?;
    let (mut simulation, mut streamer, id) = (Simulation::new(&stage), Streamer::start(), Simulation::PLAYER);
    streamer.surround(DVec3::ZERO, &mut simulation)?;
    simulation.apply(&Command::Teleport { id, to: Spawn::new(Vec3::Y * (height(0, 0) + 0.5), 0.0) })?;
    simulation.apply(&Command::Look { id, gaze: Gaze { yaw: -60.0, pitch: -10.0 } })?;
    simulation.apply(&Command::Intent { id, intent: Intent::moving(1.0, 0.0) })?;

    let (mut reported, mut bumps) = (0.0, 0);
    while reported < metres {
        let centre = simulation.get::<Character>(id).ok_or("the walker has gone")?.centre;
        let place = simulation.origin() + centre.as_dvec3();
        if centre.length() > STRAY {
            // By whole chunks, which shifts every border exactly.
            simulation.apply(&Command::MoveOrigin { to: (centre.with_y(0.0) / SIDE as f32).round() * SIDE as f32 })?;
        }
        streamer.surround(place, &mut simulation)?;
        hub.step(&mut simulation, &[]);
        for event in simulation.events() {
            match event {
                Event::Died { id: Simulation::PLAYER, .. } => {
                    return Err(format!("the walker fell through at {place}").into());
                }
                Event::HitWall { .. } | Event::Landed { .. } => bumps += u32::from(simulation.tick() > 60),
                _ => {}
            }
        }
        if place.with_y(0.0).length() >= (reported + metres / 10.0).min(metres) {
            reported = place.with_y(0.0).length();
            let (chunks, memory) = (streamer.chunks.len(), memory().unwrap_or_else(|| "unknown".to_owned()));
            println!("{:.1} km: {chunks} chunks, {bumps} bumps, memory {memory}", reported / 1000.0);
        }
        server.iter().for_each(|_| thread::sleep(Duration::from_secs_f32(simulation.tick_seconds())));
    }

    let (bytes, mut later) = (Save::of(&simulation)?.to_bytes()?, Simulation::new(&stage));
    later.supply_chunks(build);
    Save::from_bytes(&bytes)?.load(&mut later)?;
    if let Some(difference) = later.first_difference(&simulation) {
        return Err(difference.to_string().into());
    }
    println!("{} chunks were added, in {:.1?} each", streamer.added, streamer.spent / streamer.added);
    println!("a save of {} kB loads alike", bytes.len() / 1000);
    Ok(())
}
