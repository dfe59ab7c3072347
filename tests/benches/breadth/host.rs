//! The features through Rust. `host.c`, `core/web/bench/breadth.mjs` and `core/godot/demo/tests/breadth.gd` do the same.

use std::{fs, path::Path, time::Instant};

use gardariki_core::{
    agents::{Goal, MindSettings},
    bodies::{Body, BodyShape, Intent},
    cameras::{Camera, CameraSettings},
    collision::{Id, Layers, Query, Shape, Sweep},
    feet::{Feet, Leg, Stance, place_feet},
    formats::GameFiles,
    glam::{Vec3, vec3},
    level::Solid,
    math::{Gaze, Pose},
    save::Save,
    scene::{SceneCharacter, SceneTrigger, Stage},
    simulation::{Command, Simulation},
};

/// Prints the microseconds for one of `items` in the median round, and the sum of the rounds' tallies.
fn measure(rounds: usize, items: usize, mut round: impl FnMut(usize) -> usize) {
    let (mut seconds, mut tally) = (Vec::new(), 0);
    for number in 0..rounds {
        let start = Instant::now();
        tally += round(number);
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    println!("{} {tally}", seconds[rounds / 2] * 1e6 / items as f64);
}

fn tell(simulation: &mut Simulation, command: Command) -> Id {
    simulation.apply(&command).expect("a sound command").unwrap_or(Id(0))
}

fn add_crowd(simulation: &mut Simulation, ways: &[[Vec3; 2]]) -> Vec<Id> {
    let add = |&[from, _]: &[Vec3; 2]| {
        let mut character = Box::<SceneCharacter>::default();
        character.at = Some(from);
        tell(simulation, Command::AddCharacter(character))
    };
    ways.iter().map(add).collect()
}

/// A tick, in which those who are `steered` run in circles. Gives the sum of their whole metres along X.
fn tick(simulation: &mut Simulation, crowd: &[Id], round: usize, steered: bool) -> usize {
    for (who, &id) in crowd.iter().enumerate().filter(|_| steered) {
        tell(simulation, Command::Look { id, gaze: Gaze { yaw: ((who * 37 + round * 2) % 360) as f32, pitch: 0.0 } });
        tell(simulation, Command::Intent { id, intent: Intent::moving(1.0, 0.0) });
    }
    simulation.step(&[]);
    crowd.iter().map(|&id| simulation.feet(id).expect("a character").x as usize).sum()
}

pub fn run(folder: &Path, feature: &str) {
    let [scene, ways] = ["scene.ron", "ways"].map(|name| fs::read(folder.join(name)).expect("a generated file"));
    let floats = Vec::from_iter(ways.as_chunks().0.iter().copied().map(f32::from_le_bytes));
    let ways = Vec::from_iter(floats.chunks(6).map(|way| [Vec3::from_slice(way), Vec3::from_slice(&way[3..])]));
    let open = || Simulation::new(&Stage::from_ron("scene", &scene, GameFiles::default()).expect("a scene"));
    let (count, layers) = (ways.len(), (Layers::SOLID | Layers::BODY).into());
    if feature == "loading" {
        let has_ground = |it: Simulation| it.space().sweep(Shape::POINT, ways[0][0], -Vec3::Y, layers) != Sweep::Clear;
        return measure(3, 2 * count, |_| has_ground(open()).into());
    }
    let simulation = &mut open();
    let is_peopled = ["characters", "cameras", "triggers", "minds", "checkpoints", "saves"].contains(&feature);
    let crowd = &add_crowd(simulation, if is_peopled { &ways } else { &[] });
    match feature {
        "characters" => measure(120, count, |round| tick(simulation, crowd, round, true)),
        "cameras" => {
            let add = |&id: &Id| simulation.add_local_camera(id, CameraSettings::default()).expect("a camera");
            let cameras = Vec::from_iter(crowd.iter().map(add));
            measure(120, count, |round| {
                let feet = tick(simulation, crowd, round, true);
                let eye = |&id: &Id| simulation.read::<&Camera>(id).expect("a camera").shot().pose.eye;
                feet + cameras.iter().map(eye).filter(|eye| eye.is_finite()).count()
            });
        }
        "triggers" => {
            for &[from, _] in &ways {
                let mut trigger = Box::<SceneTrigger>::default();
                (trigger.at, trigger.size) = (from, Some(Vec3::splat(2.0)));
                tell(simulation, Command::AddTrigger(trigger));
            }
            measure(120, count, |round| tick(simulation, crowd, round, true) + simulation.events().len());
        }
        "minds" => {
            for (&id, &[from, to]) in crowd.iter().zip(&ways) {
                let mind = Some(Box::new(MindSettings::new(Goal::Patrol([to, from].into()))));
                tell(simulation, Command::Mind { id, mind });
            }
            measure(300, count, |round| tick(simulation, crowd, round, false));
        }
        "spawning" => measure(15, count, |round| {
            let crowd = add_crowd(simulation, &ways);
            let feet = tick(simulation, &crowd, round, true);
            crowd.into_iter().for_each(|id| _ = tell(simulation, Command::Remove { id }));
            feet
        }),
        "solids" => measure(15, count, |_| {
            let add = |way: &[Vec3; 2]| {
                tell(simulation, Command::AddSolid { solids: vec![Solid::default()], pose: Pose::at(way[0]) })
            };
            let solids = Vec::from_iter(ways.iter().map(add));
            simulation.step(&[]);
            solids.into_iter().for_each(|id| _ = tell(simulation, Command::Remove { id }));
            count
        }),
        "bodies" => {
            let body = |way: &[Vec3; 2]| Body::new(BodyShape::Box(0.5, 0.5, 0.5), way[0] + Vec3::Y).into();
            let crates = Vec::from_iter(ways.iter().map(|way| tell(simulation, Command::AddBody(body(way)))));
            measure(60, count, |_| {
                simulation.step(&[]);
                crates.iter().map(|&id| simulation.get::<Pose>(id).expect("a crate").position.x as usize).sum()
            });
        }
        "rays" | "sweeps" => {
            let capsule = Shape::Capsule { radius: 0.25, half_height: 0.75 };
            let (shape, part) = if feature == "rays" { (Shape::POINT, 1.0) } else { (capsule, 0.1) };
            let sweep = |&[from, to]: &[Vec3; 2]| {
                simulation.space().sweep(shape, from + Vec3::Y, (to - from) * part, layers) != Sweep::Clear
            };
            measure(120, count, |_| ways.iter().filter(|way| sweep(way)).count());
        }
        "paths" => {
            let body = simulation.stage().usual_character().clone();
            let mut corners = |&[from, to]: &[Vec3; 2]| Some(simulation.routes(&body).path(from, to)?.corners.len());
            measure(7, count, |_| ways.iter().filter_map(&mut corners).sum());
        }
        "feet" => {
            let mut all = vec![Feet::default(); count];
            measure(60, count, |_| {
                let place = |(feet, &[root, _]): (&mut Feet, &[Vec3; 2])| {
                    let mut legs = [-0.125, 0.125].map(|x| {
                        let at = |y: f32, z: f32| root + vec3(x, y, z);
                        Leg::new(at(0.875, 0.0), at(0.5, -0.125), at(0.125, 0.0), [at(0.0, 0.0625), at(0.0, -0.125)])
                    });
                    place_feet(feet, &mut legs, &Stance::new(Pose::at(root), true), &simulation.space(), 1.0 / 60.0);
                    legs.iter().filter(|leg| leg.planted).count()
                };
                all.iter_mut().zip(&ways).map(place).sum()
            });
        }
        _ => {
            let feet = tick(simulation, crowd, 0, true);
            measure(if feature == "saves" { 7 } else { 60 }, count, |_| {
                if feature == "saves" {
                    let bytes = Save::of(simulation).and_then(|save| save.to_bytes()).expect("a save");
                    Save::from_bytes(&bytes).and_then(|save| save.load(simulation)).expect("its own");
                } else {
                    simulation.restore(&simulation.checkpoint()).expect("its own");
                }
                feet
            });
        }
    }
}
