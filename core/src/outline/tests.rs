use std::f64::consts::TAU;

use glam::Vec2;

use super::*;
use crate::math::Random;

type Points = Vec<[f64; 2]>;

fn body(rings: &[Points]) -> Decomposition {
    decompose(rings, &Settings::default()).unwrap()
}

fn rectangle(x: f64, y: f64, width: f64, height: f64) -> Points {
    vec![[x, y], [x + width, y], [x + width, y + height], [x, y + height]]
}

fn arc(radius: f64, count: usize, turns: f64) -> Points {
    let angles = (0..count).map(|index| TAU * turns * index as f64 / count as f64);
    angles.map(|angle| [radius * angle.cos(), radius * angle.sin()]).collect()
}

#[test]
fn a_bow_tie_is_two_triangles() {
    let body = body(&[vec![[0.0, 0.0], [2.0, 2.0], [2.0, 0.0], [0.0, 2.0]]]);
    assert_eq!(body.pieces.iter().map(Vec::len).collect::<Vec<_>>(), [3, 3]);
    assert_eq!((body.area, body.position, body.repairs), (2.0, DVec2::ONE, vec![Repair::Crossings { count: 1 }]));
}

#[test]
fn a_loop_may_overshoot_or_stop_short() {
    let mut overshoot = arc(1.0, 200, 1.15);
    overshoot.iter_mut().zip(0..).for_each(|(point, index)| point[1] += f64::from(index) * 1e-4);
    assert!((body(&[overshoot]).area / (TAU / 2.0) - 1.0).abs() < 0.01);
    assert!(matches!(body(&[arc(1.0, 200, 0.9)]).repairs[0], Repair::Closed { ring: 1, gap } if gap > 0.6));
}

#[test]
fn an_l_is_two_pieces_however_it_is_drawn() {
    let mut letter = vec![[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]];
    for _ in 0..4 {
        for start in 0..12 {
            let body = body(std::slice::from_ref(&letter));
            assert_eq!((body.pieces.len(), body.area, body.lost_area), (2, 3.0, 0.0), "{letter:?}");
            letter.rotate_left(1);
            if start == 5 {
                letter.reverse();
            }
        }
        letter.iter_mut().for_each(|point| *point = [-point[1], point[0]]);
    }
}

#[test]
fn a_hole_stays_empty_and_islands_share_a_centre() {
    let frame = body(&[rectangle(0.0, 0.0, 4.0, 4.0), rectangle(1.0, 1.0, 2.0, 2.0)]);
    assert_eq!((frame.area, frame.pieces.len()), (12.0, 4));
    let middle = |piece: &Vec<Vec2>| piece.iter().sum::<Vec2>() / piece.len() as f32;
    assert!(frame.pieces.iter().all(|piece| middle(piece).abs().max_element() > 1.0));
    let pair = body(&[rectangle(0.0, 0.0, 1.0, 1.0), rectangle(3.0, 0.0, 1.0, 1.0)]);
    assert_eq!((pair.area, pair.position), (2.0, DVec2::new(2.0, 0.5)));
}

#[test]
fn regular_polygons_keep_their_area_in_small_pieces() {
    for (sides, radius) in [9, 64, 1000].into_iter().flat_map(|sides| [0.5, 1.0, 2.0, 30.0].map(|r| (sides, r))) {
        let body = body(&[arc(radius, sides, 1.0)]);
        let area = sides as f64 * radius * radius * (TAU / sides as f64).sin() / 2.0;
        assert!(body.pieces.iter().all(|piece| piece.len() <= 8));
        assert!((body.area / area - 1.0).abs() < 0.001, "{sides} sides, radius {radius}: {} of {area}", body.area);
    }
}

#[test]
fn a_noisy_square_is_one_quad() {
    for seed in 0..200 {
        let mut random = Random::new(seed);
        let corners: Ring = rectangle(0.0, 0.0, 1.0, 1.0).into_iter().map(DVec2::from).collect();
        let points =
            ring::edges(&corners).flat_map(|(from, to)| (0..20).map(move |i| from.lerp(to, f64::from(i) / 20.0)));
        let noisy =
            points.map(|at| at.to_array().map(|axis| axis + f64::from(random.between(-0.003, 0.003)))).collect();
        assert_eq!(body(&[noisy]).pieces.iter().map(Vec::len).collect::<Vec<_>>(), [4], "seed {seed}");
    }
}

#[test]
fn simplifying_keeps_within_the_tolerance() {
    let mut random = Random::new(1);
    for noise in [0.0, 0.002, 0.005, 0.02] {
        let mut jitter = || f64::from(random.between(-noise, noise));
        let noisy: Ring = arc(0.7, 400, 1.0).iter().map(|at| DVec2::new(at[0] + jitter(), at[1] + jitter())).collect();
        let simple = simplify::within(&noisy, 0.005);
        for (one, other) in [(&noisy, &simple), (&simple, &noisy)] {
            let near =
                |&point: &DVec2| ring::edges(other).any(|(a, b)| ring::distance_squared(point, a, b).sqrt() < 0.00501);
            assert!(one.iter().all(near), "noise {noise}");
        }
    }
}

#[test]
fn a_far_triangle_is_centred_on_itself() {
    let body = body(&[vec![[200.0, 200.0], [200.1, 200.0], [200.0, 200.1]]]);
    assert!(body.position.distance(DVec2::splat(200.0 + 0.1 / 3.0)) < 1e-6);
    assert!(body.pieces[0].iter().sum::<Vec2>().length() < 1e-6);
}

#[test]
fn a_plank_is_whole_though_its_triangles_would_be_slivers() {
    let plank = [rectangle(0.0, 0.0, 10.0, 0.05)];
    assert_eq!(body(&plank).pieces.len(), 1);
    let triangles = decompose(&plank, &Settings { merge: false, ..Default::default() }).unwrap();
    assert!(triangles.pieces.iter().all(|piece| piece.len() == 3));
    assert_eq!((triangles.area, triangles.lost_area), (0.5, 0.0));
}

#[test]
fn a_needle_loses_only_its_tip_and_says_so() {
    let body = body(&[vec![[0.0, 0.0], [4.0, 0.1], [0.0, 0.2]]]);
    assert!(body.lost_area > 0.0 && body.lost_area < 0.005);
    assert!((body.area + body.lost_area - 0.4).abs() < 1e-6);
    assert_eq!(body.repairs, [Repair::Trimmed { area: body.lost_area }]);
}

#[test]
fn what_makes_no_body_says_why() {
    let error = |points: Points| decompose(&[points], &Settings::default()).unwrap_err();
    assert_eq!(error(vec![[0.0, 0.0], [1.0, 1.0]]), OutlineError::TooFewPoints { longest: 2 });
    assert_eq!(error(vec![[0.0, 0.0], [0.3, 0.1], [1.0, 1.0 / 3.0]]), OutlineError::NoArea);
    assert_eq!(error(vec![[1.0; 2]; 5]), OutlineError::NoArea);
    assert_eq!(error(vec![[0.0, 0.0], [f64::NAN, 0.0], [1.0, 1.0]]), OutlineError::NotFinite { ring: 1, point: 2 });
    assert_eq!(error(vec![[0.0; 2]; MAX_POINTS + 1]), OutlineError::TooManyPoints);
    assert_eq!(error(rectangle(0.0, 0.0, 1e300, 1.0)), OutlineError::TooLarge);
    assert_eq!(error(rectangle(0.0, 0.0, 0.01, 0.01)), OutlineError::TooThin { area: 0.0001 });
    let mut random = Random::new(2);
    let tangle = (0..50_000).map(|_| [0; 2].map(|_| f64::from(random.between(0.0, 9.0)))).collect();
    assert_eq!(error(tangle), OutlineError::TooTangled);
    let settings = Settings { tolerance: f64::NAN, ..Default::default() };
    assert!(matches!(decompose(&[arc(1.0, 5, 1.0)], &settings), Err(OutlineError::Setting { name: "tolerance", .. })));
}
