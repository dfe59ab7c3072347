//! The guarantee, over thousands of seeded outlines.

use std::{fmt::Write, fs, process::Command, sync::LazyLock};

use gardariki_core::{
    glam::Vec2,
    outline::{Decomposition, OutlineError, Settings, decompose},
};

use super::{
    box2d, judge,
    strokes::{Hand, Stroke},
};

const SCRIBBLES: u64 = 10_000;

/// Half of the seeds use the default angle, and the rest go from 1° to 10°.
fn settings(seed: u64) -> Settings {
    let mut settings = Settings::default();
    if seed % 2 == 1 {
        settings.min_angle = (1 + seed / 2 % 10) as f64;
    }
    settings
}

/// The first seeds that make a body. One that does not must have next to no area.
static BODIES: LazyLock<Vec<(u64, Vec<Stroke>, Decomposition)>> = LazyLock::new(|| {
    let body = |seed| {
        let strokes = Hand::new(seed).scribble();
        match decompose(&strokes, &settings(seed)) {
            Ok(body) => Some((seed, strokes, body)),
            Err(OutlineError::TooThin { area }) if area < 0.005 => None,
            Err(error) => panic!("seed {seed}: {error}"),
        }
    };
    (0..).filter_map(body).take(SCRIBBLES as usize).collect()
});

fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(12)].join("\n"));
}

#[test]
fn the_judge_refuses_what_box2d_would_alter() {
    let piece = |points: &[[f32; 2]]| box2d::hull(&points.iter().map(|&point| point.into()).collect::<Vec<Vec2>>());
    assert!(piece(&[[0.0, 0.0], [1.0, 0.0], [0.5, 0.011]]).is_some());
    assert!(piece(&[[0.0, 0.0], [1.0, 0.0], [0.5, 0.009]]).is_none());
    assert!(piece(&[[0.0, 0.0], [1.0, 0.0], [1.0, 0.019], [0.0, 1.0]]).is_none());
    assert!(piece(&[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]]).is_none());
}

#[test]
fn every_scribble_makes_a_body_in_box2d_3() {
    let fault = |(seed, strokes, body): &(u64, Vec<Stroke>, Decomposition)| {
        judge::check(strokes, body, settings(*seed).min_angle, true).err().map(|fault| format!("seed {seed}: {fault}"))
    };
    assert_none(BODIES.iter().filter_map(fault).collect());
    let pieces: usize = BODIES.iter().map(|(.., body)| body.pieces.len()).sum();
    let mut losses: Vec<f64> = BODIES.iter().map(|(.., body)| body.lost_area / (body.area + body.lost_area)).collect();
    losses.sort_by(f64::total_cmp);
    let seeds = BODIES[BODIES.len() - 1].0 + 1;
    println!("{pieces} pieces from {seeds} seeds; the median loss is {:.3}%", losses[losses.len() / 2] * 100.0);
}

#[test]
#[ignore = "needs libbox2d-dev and a C++ compiler"]
fn every_scribble_makes_a_body_in_box2d_2_4() {
    let folder = tempfile::tempdir().unwrap();
    let (program, input) = (folder.path().join("judge"), folder.path().join("bodies"));
    let source = gardariki_tests::repository().join("tests/tests/files/shapes/box2d_2_4.cpp");
    assert!(Command::new("c++").arg(source).args(["-O1", "-lbox2d", "-o"]).arg(&program).status().unwrap().success());
    let run = |text: &str| {
        fs::write(&input, text).unwrap();
        Command::new(&program).stdin(fs::File::open(&input).unwrap()).output().unwrap()
    };
    assert!(!run("1 4  0 0  2 0  0.5 0.5  0 2").status.success(), "a concave piece passed");

    let mut text = String::new();
    for (.., body) in BODIES.iter() {
        writeln!(text, "{}", body.pieces.len()).unwrap();
        for piece in &body.pieces {
            write!(text, "{}", piece.len()).unwrap();
            piece.iter().for_each(|point| writeln!(text, " {} {}", point.x, point.y).unwrap());
        }
    }
    let output = run(&text);
    let lines = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{} near body {}", output.status, lines.lines().count());
    assert_eq!(lines.lines().count(), BODIES.len());
    for (line, (seed, _, body)) in lines.lines().zip(BODIES.iter()) {
        let numbers: Vec<f64> = line.split(' ').map(|number| number.parse().unwrap()).collect();
        assert!((numbers[0] / body.area - 1.0).abs() < 1e-3 && numbers[1] > 0.0, "seed {seed}: {line}");
    }
}

#[test]
fn sturdy_shapes_keep_their_area() {
    let mut worst: f64 = 0.0;
    let fault = |seed| {
        let strokes = Hand::new(seed).sturdy();
        let body = decompose(&strokes, &settings(seed)).unwrap();
        let error = (body.area / judge::filled_area(&strokes) - 1.0).abs();
        worst = worst.max(error);
        let fault = judge::check(&strokes, &body, settings(seed).min_angle, true).err();
        let fault = fault.or((error > 0.01).then(|| format!("the area is off by {error}")));
        fault.map(|fault| format!("seed {seed}: {fault}"))
    };
    assert_none((0..2000).filter_map(fault).collect());
    println!("the area is off by {:.3}% at worst", worst * 100.0);
}

#[test]
fn strokes_that_touch_themselves_on_a_lattice_make_pieces_that_do_not_overlap() {
    let grazing = [5., 0., 1., 2., 4., 0., 0., 29., 0., 0., 2., 0., 0., 5., 2., 2., 0., 1., 2., 3., 2., 0., 0.02, 0.];
    let grazing = [grazing.as_chunks::<2>().0, &[[3.0, 11.0], [0.3, 0.9], [0.3, 10.3]]].concat();
    let mut random = gardariki_core::math::Random::new(7);
    let scribble = |_| (0..5 + random.below(20)).map(|_| [(); 2].map(|()| random.below(6) as f64)).collect();
    let fault = |stroke: Stroke| {
        let strokes = [stroke];
        let fault = match decompose(&strokes, &Settings::default()) {
            Ok(body) => judge::check(&strokes, &body, 5.0, true).err(),
            Err(error) => (judge::filled_area(&strokes) > 0.005).then(|| error.to_string()),
        };
        fault.map(|fault| format!("{strokes:?}: {fault}"))
    };
    assert_none((0..5000).map(scribble).chain([grazing]).filter_map(fault).collect());
}

#[test]
fn unmerged_pieces_are_valid_triangles() {
    let fault = |seed| {
        let (strokes, mut settings) = (Hand::new(seed).sturdy(), settings(seed));
        settings.merge = false;
        let body = decompose(&strokes, &settings).unwrap();
        assert!(body.pieces.iter().all(|piece| piece.len() == 3));
        let fault = judge::check(&strokes, &body, settings.min_angle, false).err();
        let fault =
            fault.or((body.lost_area > 0.01 * body.area).then(|| format!("{} lost", body.lost_area / body.area)));
        fault.map(|fault| format!("seed {seed}: {fault}"))
    };
    assert_none((0..300).filter_map(fault).collect());
}

#[test]
fn jitter_as_large_as_the_tolerance_is_smoothed_and_not_trimmed() {
    for seed in 0..20 {
        let strokes = [Hand::new(seed).blob(0.6, 1500, 1.0, 0.006)];
        let body = decompose(&strokes, &Settings::default()).unwrap();
        assert_eq!(judge::check(&strokes, &body, 5.0, true), Ok(()), "seed {seed}");
        assert!(body.lost_area < 0.002 * body.area && body.pieces.len() < 40, "seed {seed}: {body:?}");
    }
}

#[test]
fn a_noisy_spiral_is_kept() {
    for seed in 0..20 {
        let strokes = [Hand::new(seed).spiral(2000, 0.003)];
        let body = decompose(&strokes, &Settings::default()).unwrap();
        assert_eq!(judge::check(&strokes, &body, 5.0, true), Ok(()), "seed {seed}");
        assert!(body.lost_area < 0.001 * body.area, "seed {seed}: {}", body.lost_area);
    }
}
