//! Whole simulations: every pose at a tick, and every pose that a viewer shows between ticks, against brushes, curves,
//! movers and bodies.

use gardariki_core::{
    cameras::*,
    collision::{Convex, Id, Layers, Piece, SolidId},
    formats::GameFiles,
    glam::Vec3,
    level::Level,
    math::{Bounds, Gaze},
    scene::Stage,
    simulation::{Command, Frame, Simulation},
    view::{ViewInput, Viewer},
};
use gardariki_tests::meshes::moving_pieces;

use super::{judge, world::*};

#[derive(Debug, Default)]
struct Tally {
    at_ticks: usize,
    between_ticks: usize,
    by_curves: usize,
    by_movers: usize,
    cramped: usize,
    buried: usize,
}

/// The judge knows only flat sides, so a round piece is judged by a hull of 52 points on it.
fn flat_sided(piece: &Piece) -> Convex {
    let spokes = Bounds::around(Vec3::ZERO, Vec3::ONE).corners().into_iter().flat_map(|corner| {
        [Vec3::ONE, Vec3::X, Vec3::Y, Vec3::Z, 1.0 - Vec3::X, 1.0 - Vec3::Y, 1.0 - Vec3::Z]
            .map(|axes| (corner * axes).normalize())
    });
    match piece {
        Piece::Convex(convex) => convex.clone(),
        Piece::Round { ends, radius } => {
            Convex::hull(&spokes.flat_map(|spoke| ends.map(|end| end + spoke * *radius)).collect::<Vec<_>>()).unwrap()
        }
        _ => unreachable!("a new kind of piece needs judging"),
    }
}

/// The solid that the hull of the points enters, a `fraction` of the way through a frame's tick.
fn entered(stage: &Stage, frame: &Frame, fraction: f32, points: &[Vec3]) -> Option<SolidId> {
    let moving = frame.solids.iter().find(|solid| {
        let pose = solid.pose_before.blend(&solid.pose, fraction);
        let local: Vec<Vec3> = points.iter().map(|&point| pose.to_local(point)).collect();
        moving_pieces(&solid.collider, solid.layers, Layers::SOLID | Layers::BODY).iter().any(|piece| {
            piece.bounds().touches(Bounds::of(local.iter().copied())) && judge::enters(&local, &flat_sided(piece))
        })
    });
    moving.map(|solid| SolidId::Entity(solid.id)).or_else(|| judge::entered(stage.level().solids(), points))
}

impl Tally {
    fn judge(&mut self, stage: &Stage, frame: &Frame, fraction: f32, shot: &Shot) {
        let place = || format!("{} at tick {} and {fraction}: {shot:?}", stage.name(), frame.tick);
        if shot.status == Status::Buried {
            let around = Bounds::around(shot.anchor, Vec3::splat(0.005)).corners();
            assert!(entered(stage, frame, fraction, &around).is_some(), "not really buried in {}", place());
            self.buried += 1;
            return;
        }
        let sight = judge::sight(shot.anchor, &shot.pose);
        assert_eq!(entered(stage, frame, fraction, &sight), None, "{}", place());
        self.cramped += usize::from(shot.status == Status::Cramped);
        self.by_curves += usize::from(matches!(shot.blocker, Some(SolidId::Curve(_))));
        self.by_movers += usize::from(matches!(shot.blocker, Some(SolidId::Entity(_))));
    }

    fn run(&mut self, stage: &Stage, wanderers: u32, ticks: u32, rate: f32) {
        let mut simulation = Simulation::new(stage);
        simulation.apply(&Command::TickRate(rate)).unwrap();
        let first = simulation.apply(&Command::AddWanderers { count: wanderers, seed: 7 }).unwrap().unwrap();
        let targets: Vec<Id> = (0..wanderers).map(|index| Id(first.0 + index)).collect();
        for &target in &targets {
            let mut settings = Box::new(follow(|boom| boom.shoulder = if target.0 % 2 == 0 { 0.0 } else { 0.6 }));
            settings.lag = [Lag::None, Lag::Inertia(Inertia::default()), Lag::SpeedLimited(SpeedLimit::default())]
                [target.0 as usize % 3];
            simulation.apply(&Command::AddCamera { target, settings }).unwrap();
        }
        simulation.step(&[]);
        let mut viewers: Vec<_> =
            targets.iter().take(4).map(|&id| (id, Viewer::new(stage.clone(), simulation.frame()))).collect();
        for _ in 0..ticks {
            simulation.step(&[]);
            let frame = std::sync::Arc::new(simulation.frame());
            frame.cameras.iter().for_each(|camera| self.judge(stage, &frame, 1.0, camera.camera.shot()));
            self.at_ticks += frame.cameras.len();
            for (id, viewer) in &mut viewers {
                viewer.push(frame.clone());
                for picture in 0..2 {
                    // A wider lens than the simulation cleared, and a gaze that it has not heard of.
                    let gaze = viewer.camera().unwrap().gaze();
                    let mut input = ViewInput::new(21.0 / 9.0);
                    (input.speed, input.player) = (1.0, Some(*id));
                    input.look = (picture == 1).then_some(Gaze { yaw: gaze.yaw + 25.0, ..gaze });
                    viewer.update(0.5 / rate, &input);
                    let shown = viewer.frame();
                    let fraction = viewer.time() / f64::from(shown.tick_seconds) - (shown.tick - 1) as f64;
                    assert_eq!((viewer.subject(), viewer.pose().lens.aspect), (Some(*id), input.aspect));
                    self.judge(stage, shown, fraction as f32, viewer.shot());
                    self.between_ticks += 1;
                }
            }
        }
    }
}

#[test]
fn poses_are_clear_among_movers_that_spin_swing_and_press() {
    let stage = stage(
        "(
        spawns: [(at: (5, 0, 5)), (at: (-5, 0, 5)), (at: (0, 0, -6))],
        solids: [
            (shape: Box(16, 1, 16), at: (0, -1, 0), copies: 2, spacing: (0, 6, 0)),
            (shape: Box(16, 5, 1), at: (0, 0, -8), copies: 2, spacing: (0, 0, 16)),
            (shape: Box(1, 5, 16), at: (-8, 0, 0), copies: 2, spacing: (16, 0, 0)),
            (shape: Stairs(size: (3, 2, 3)), at: (-6, 0, -6)),
        ],
        movers: [
            (solids: [(shape: Box(7, 4, 0.1))], motion: Spin(speed: 120)),
            (at: (5, 1.9, -4), solids: [(shape: Box(4, 1, 4))], motion: Bob(travel: (0, 1.5, 0), period: 2)),
            (at: (0, 4.5, 5), solids: [(shape: Box(0.3, 3.5, 2), at: (0, -3.5, 0))], motion: Swing(axis: (0, 0, 1), angle: 60, period: 1.5)),
        ],
    )",
    );
    let mut tally = Tally::default();
    tally.run(&stage, 12, 600, 60.0);
    tally.run(&stage, 4, 600, 11.0);
    assert!(tally.by_movers > 1000 && tally.buried * 200 < tally.at_ticks, "{tally:?}");
}

#[test]
fn poses_are_clear_in_the_built_in_scenes() {
    let mut tally = Tally::default();
    for (name, text) in gardariki_scenes::ALL {
        tally.run(&Stage::from_ron(name, text.as_bytes(), GameFiles::default()).unwrap(), 8, 300, 60.0);
    }
    assert!(tally.buried * 1000 < tally.at_ticks, "{tally:?}");
}

#[test]
#[ignore = "needs OpenArena's data"]
fn poses_are_clear_on_every_map() {
    let (files, mut tally) = (GameFiles::open(gardariki_tests::openarena()).unwrap(), Tally::default());
    for map in files.maps() {
        let level = Level::from_map(files.read_map(&map).unwrap()).unwrap();
        tally.run(&Stage::from_level(&map, level, files.clone()).unwrap(), 15, 400, 60.0);
    }
    println!("{tally:?}");
    assert!(tally.by_curves > 1000 && tally.by_movers > 100 && tally.buried * 1000 < tally.at_ticks, "{tally:?}");
}
