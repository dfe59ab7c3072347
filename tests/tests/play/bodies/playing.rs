//! Real maps in play, judged by parry and not by our own sweeps. `MAPS=all` runs these on every map.

use gardariki_core::{
    bodies::{Character, CharacterTuning, Effect, Intent, Probes, Trigger},
    collision::{Convex, Layers, Piece, Query, Shape, SolidId, Sweep},
    glam::Vec3,
    level::Spawn,
    math::{Bounds, Gaze, Pose},
    scene::Stage,
    simulation::{CharacterFrame, Command, Event, Frame, Simulation, TriggerFrame},
};
use gardariki_tests::{maps, meshes};
use parry3d::{
    math::Pose as Placement,
    query::{Ray, RayCast, intersection_test},
    shape::{Cuboid, Triangle},
};

const PLAYER: gardariki_core::collision::Id = Simulation::PLAYER;
const BUSY_MAPS: [&str; 6] = ["oa_dm1", "am_thornish", "delta", "oa_minia", "kaos2", "wrackdm17"];

/// Whether a box ends across any face of a solid, or its centre crossed one on the way. The box is shrunk by 5 mm.
fn crosses(solid: &Convex, [before, now]: [Pose; 2], [from, to]: [Vec3; 2], half: Vec3) -> bool {
    let (body, path) = (Cuboid::new(half - 0.005), Ray::new(now.to_world(before.to_local(from)) - to, Vec3::ZERO));
    let path = Ray::new(path.origin, -path.origin);
    solid.faces().any(|(_, corners)| {
        let corners: Vec<Vec3> = corners.into_iter().map(|corner| now.to_world(corner) - to).collect();
        corners[1..].windows(2).map(|edge| Triangle::new(corners[0], edge[0], edge[1])).any(|triangle| {
            let touches = intersection_test(&Placement::IDENTITY, &body, &Placement::IDENTITY, &triangle).unwrap();
            touches.intersecting || (path.dir != Vec3::ZERO && triangle.intersects_local_ray(&path, 1.0))
        })
    })
}

/// Whether a character crossed a curve or a mover in the last tick, and how many were near enough to judge.
fn crossings(stage: &Stage, frame: &Frame, before: &CharacterFrame, now: &CharacterFrame) -> (bool, usize) {
    let (to, half) = (now.character.centre, now.shape.half());
    let way = [if now.teleported { to } else { before.character.centre }, to];
    let (reach, mut verdicts) = (Bounds::of(way).grown(half + 0.01), Vec::new());
    for (id, convex) in meshes::still_pieces(stage.level().solids(), reach, Layers::PLAYER) {
        if matches!(id, SolidId::Curve(_)) {
            verdicts.push(crosses(&convex, [Pose::default(); 2], way, half));
        }
    }
    for mover in frame.solids.iter().filter(|mover| mover.collider.bounds_at(mover.pose).touches(reach)) {
        let poses = [if now.teleported { mover.pose } else { mover.pose_before }, mover.pose];
        for piece in meshes::moving_pieces(&mover.collider, mover.layers, Layers::PLAYER) {
            if let Piece::Convex(convex) = &piece {
                verdicts.push(crosses(convex, poses, way, half));
            }
        }
    }
    (verdicts.contains(&true), verdicts.len())
}

#[test]
#[ignore = "needs the OpenArena maps"]
fn wanderers_cross_no_curve_or_mover_and_never_stick() {
    let (mut ticks, mut judged, mut stuck, mut crossed) = (0, 0, 0, Vec::new());
    for map in maps::chosen(&BUSY_MAPS) {
        let stage = maps::stage(&map);
        let mut simulation = Simulation::new(&stage);
        simulation.step(&[Command::AddWanderers { count: 50, seed: 1 }]);
        let mut last = simulation.frame();
        for _ in 0..1200 {
            simulation.step(&[]);
            let frame = simulation.frame();
            for (before, now) in last.characters.iter().zip(&frame.characters).skip(1) {
                let (crossing, near) = crossings(&stage, &frame, before, now);
                crossed.extend(crossing.then(|| format!("{map}, tick {}: {}", frame.tick, now.character.centre)));
                let way = Gaze { pitch: 0.0, ..now.character.gaze }.forward() * 0.05;
                let is_free = || {
                    simulation.space().sweep(now.shape, now.character.centre, way, Layers::PLAYER.into())
                        == Sweep::Clear
                };
                if now.feet.distance(before.feet) < 1e-4 && is_free() {
                    println!("{map}, tick {}: stands still at {:?}", frame.tick, now.character);
                    stuck += 1;
                }
                (ticks, judged) = (ticks + 1, judged + near);
            }
            last = frame;
        }
    }
    println!("{ticks} character ticks, {judged} curve pieces and movers judged, {stuck} still with a free way");
    assert!(crossed.is_empty(), "{} crossings: {:#?}", crossed.len(), &crossed[..crossed.len().min(20)]);
    assert!(judged > 1000 && stuck * 10_000 < ticks);
}

/// A simulation whose player has just been put in the middle of each trigger that has such an effect.
fn entering<T>(
    stage: &Stage,
    aim: impl Fn(Effect) -> Option<T>,
) -> impl Iterator<Item = (Simulation, TriggerFrame, T)> {
    Simulation::new(stage).frame().triggers.into_iter().filter_map(move |volume| {
        let mut simulation = Simulation::new(stage);
        let aim = aim(simulation.get::<Trigger>(volume.id)?.effect)?;
        let at = volume.collider.bounds_at(volume.pose).centre() - Vec3::Y * 0.875;
        simulation.step(&[Command::Teleport { id: PLAYER, to: Spawn::new(at, 0.0) }]);
        let entered = Event::EnteredTrigger { id: PLAYER, trigger: volume.id };
        if !simulation.events().contains(&entered) {
            println!("{}: no room in the middle of the trigger at {at}", stage.name());
            return None;
        }
        Some((simulation, volume, aim))
    })
}

#[test]
#[ignore = "needs the OpenArena maps"]
fn jump_pads_bring_a_character_to_their_targets() {
    let (mut arrived, mut by_centre, mut blocked, mut missed) = (0, 0, 0, Vec::new());
    for map in maps::chosen(&BUSY_MAPS) {
        let works = |effect| match effect {
            Effect::Throw { to, from: Some(from) } if to.iter().all(|to| to.y > from.y) => Some(to),
            _ => None,
        };
        for (mut simulation, pad, targets) in entering(&maps::stage(&map), works) {
            let (mut nearest, mut nearest_centre, mut obstructed) = (f32::MAX, f32::MAX, false);
            for _ in 0..900 {
                let body = simulation.frame().characters.swap_remove(0);
                for &target in targets.iter() {
                    let offset = (target - body.character.centre).abs();
                    nearest = nearest.min((offset - body.shape.half()).max(Vec3::ZERO).length());
                    nearest_centre = nearest_centre.min(offset.length());
                }
                obstructed |= body.character.wall.is_some() || body.character.immersion > 1;
                simulation.step(&[]);
                let diverts = |event: &Event| {
                    matches!(event, Event::Teleported { .. } | Event::Respawned { .. } | Event::Landed { .. })
                };
                if simulation.events().iter().any(diverts) || body.character.velocity.y < -15.0 {
                    obstructed |= body.character.velocity.y > 0.0;
                    break;
                }
            }
            by_centre += usize::from(nearest_centre <= 1.0);
            match (nearest <= 1.0, obstructed) {
                (true, _) => arrived += 1,
                (false, true) => blocked += 1,
                (false, false) => missed.push(format!(
                    "{map}: {} m from {targets:?}, pad {:?}",
                    nearest,
                    pad.collider.bounds_at(pad.pose)
                )),
            }
        }
    }
    println!(
        "{arrived} pads arrive ({by_centre} with the body's centre within 1 m), {blocked} have something in the way"
    );
    assert!(missed.is_empty() && arrived > 5 * blocked, "{missed:#?}");
}

#[test]
#[ignore = "needs the OpenArena maps"]
fn teleporters_arrive_in_free_space() {
    let mut arrivals = 0;
    for map in maps::chosen(&BUSY_MAPS) {
        let stage = maps::stage(&map);
        let destinations = |effect| if let Effect::Teleport { to, .. } = effect { Some(to) } else { None };
        for (simulation, _, to) in entering(&stage, destinations) {
            let body = simulation.frame().characters.swap_remove(0);
            assert!(to.iter().any(|to| to.at.distance(body.feet) < 2.0), "{map}: {} is not at {to:?}", body.feet);
            assert_eq!(
                simulation.space().overlap(body.shape, body.character.centre, Layers::PLAYER.into()),
                None,
                "{map}"
            );
            arrivals += 1;
        }
    }
    println!("{arrivals} teleporters arrive");
    assert!(arrivals > 0);
}

#[test]
#[ignore = "needs the OpenArena maps"]
fn the_fitted_rig_climbs_the_stairs_that_the_box_climbs_and_meets_only_real_walls() {
    let stage = maps::stage("oa_dm1");
    let (level, mut open_leaves_with_brushes) = (stage.level(), 0);
    let mut walk = |probes: Probes, from: Spawn| {
        let (mut simulation, mut settings, mut steps) = (Simulation::new(&stage), Box::<CharacterTuning>::default(), 0);
        settings.probes = Some(probes);
        let intent = Intent::moving(1.0, 0.0);
        let id = PLAYER;
        simulation.step(&[
            Command::Tune { id, settings },
            Command::Teleport { id, to: from },
            Command::Intent { id, intent },
        ]);
        let mut straight = true;
        for _ in 0..45 {
            simulation.step(&[]);
            steps += simulation
                .events()
                .iter()
                .filter(|event| matches!(event, Event::Stepped { height: 0.1.., .. }))
                .count();
            let body = simulation.get::<Character>(id).unwrap();
            let (leaf, mut has_brushes) = (&level.leaves()[level.leaf_at(body.centre)], false);
            level.solids().convexes_near(leaf.bounds.grown(Vec3::splat(-0.05)), Layers::ALL, |_| has_brushes = true);
            open_leaves_with_brushes += usize::from(has_brushes);
            if body.wall.is_some() {
                let grown = Shape::Box { half: Vec3::new(0.49, 0.9, 0.49) };
                assert!(simulation.space().overlap(grown, body.centre, Layers::PLAYER.into()).is_some(), "{body:?}");
                straight = false;
            }
        }
        (steps, straight, simulation.get::<Character>(id).unwrap().centre)
    };

    let mut scouts = Simulation::new(&stage);
    scouts.step(&[Command::AddWanderers { count: 200, seed: 1 }]);
    (0..600).for_each(|_| scouts.step(&[]));
    let mut flights = 0;
    // A box can rest on an edge with its middle over nothing, where a rig would start with a fall.
    let stands = |scout: &&CharacterFrame| {
        level.solids().ray(scout.feet, Vec3::NEG_Y * 0.02, Layers::PLAYER.into()) != Sweep::Clear
    };
    for scout in scouts.frame().characters.iter().filter(stands) {
        for from in [0.0, 90.0, 180.0, 270.0].map(|yaw| Spawn::new(scout.feet, yaw)) {
            let ((steps, straight, end), (_, _, by_probes)) = (walk(Probes::Off, from), walk(Probes::Fitted, from));
            // The box also climbs a flight that it only overlaps with one side, which is beside the rig's feet.
            let on_flight = level.solids().ray(end, Vec3::NEG_Y * 1.45, Layers::PLAYER.into()) != Sweep::Clear;
            if steps >= 3 && straight && on_flight && end.y > from.at.y + 1.5 {
                // The rig's feet are under its middle, so it is up to a step behind the box.
                assert!((end - by_probes).with_y(0.0).length() < 0.5, "from {from:?}: {by_probes}, not {end}");
                flights += usize::from(end.y - by_probes.y < 0.6);
            }
        }
    }
    println!("{flights} flights climbed");
    assert!(flights >= 3 && open_leaves_with_brushes > 100);
}
