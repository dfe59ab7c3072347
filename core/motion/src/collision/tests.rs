//! The fast path, held against a brute-force sweep in double precision and against parry.

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use parry3d::{math::Pose as Placement, shape::SharedShape};

use super::*;
use crate::math::{Bounds, Pose, Random, turn};

fn point(random: &mut Random, reach: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| random.between(-reach, reach)))
}

fn rotation(random: &mut Random) -> Quat {
    turn(point(random, 1.0).normalize(), random.between(0.0, 360.0))
}

fn random_convex(random: &mut Random, spread: f32) -> Convex {
    let centre = point(random, spread);
    let cloud: Vec<Vec3> = (0..10).map(|_| centre + point(random, 1.5)).collect();
    match random.below(4) {
        0 => Convex::cuboid(Bounds::of(cloud[..2].iter().copied())),
        1 => Convex::cuboid(Bounds::around(Vec3::ZERO, point(random, 1.0).abs() + 0.01))
            .placed(Pose { position: centre, rotation: rotation(random) }),
        2 => Convex::polygon(&cloud[..3]).unwrap(),
        _ => Convex::hull(&cloud).unwrap(),
    }
}

fn set_of(solids: impl IntoIterator<Item = Convex>) -> StaticSet {
    let layers = [Layers::SOLID, Layers::PLAYER_CLIP, Layers::SOLID, Layers::WATER];
    let solid = |(index, convex)| StaticSolid { id: SolidId::Brush(index), layers: layers[index as usize % 4], convex };
    StaticSet::new((0..).zip(solids).map(solid).collect())
}

/// When a box first enters any solid grown by `margin`: every plane of every solid, with no tree.
fn brute_force(set: &StaticSet, half: Vec3, from: Vec3, motion: Vec3, layers: Layers, margin: f32) -> f64 {
    let entry = |solid: &StaticSolid| {
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for plane in solid.convex.planes() {
            let normal = plane.normal.as_dvec3();
            let reach = normal.abs().dot(half.as_dvec3()) + f64::from(margin);
            let height = normal.dot(from.as_dvec3()) - f64::from(plane.distance) - reach;
            match -normal.dot(motion.as_dvec3()) {
                0.0 if height > 0.0 => return 1.0,
                0.0 => {}
                approach if approach > 0.0 => enter = enter.max(height / approach),
                approach => leave = leave.min(height / approach),
            }
        }
        if enter <= leave { enter } else { 1.0 }
    };
    set.convexes().iter().filter(|solid| solid.layers.meets(layers)).map(entry).fold(1.0, f64::min)
}

fn parry_distance(shape: Shape, at: Vec3, piece: &Piece, pose: Pose) -> f32 {
    let ours = match shape {
        Shape::Box { half } => SharedShape::cuboid(half.x, half.y, half.z),
        Shape::Capsule { radius, half_height } => SharedShape::capsule_y(half_height - radius, radius),
        Shape::Tilted { radius, axis } => SharedShape::capsule(-axis, axis, radius),
    };
    let relative = |point: Vec3| pose.to_world(point) - at;
    let theirs = match piece {
        Piece::Round { ends, radius } => SharedShape::capsule(relative(ends[0]), relative(ends[1]), *radius),
        Piece::Convex(convex) => match convex.vertices().iter().copied().map(relative).collect::<Vec<_>>()[..] {
            [a, b, c] => SharedShape::triangle(a, b, c),
            ref points => SharedShape::convex_hull(points).unwrap(),
        },
    };
    let here = Placement::IDENTITY;
    parry3d::query::contact(&here, &*ours, &here, &*theirs, 100.0).unwrap().unwrap().dist
}

#[test]
fn the_tree_agrees_with_brute_force() {
    let mut random = Random::new(1);
    let set = set_of((0..400).map(|_| random_convex(&mut random, 14.0)));
    let mut outcomes = [0; 3];
    for case in 0..12_000 {
        let half = if case % 3 == 0 { Vec3::ZERO } else { point(&mut random, 0.8).abs() };
        let (from, mut motion) = (point(&mut random, 15.0), point(&mut random, [0.5, 4.0, 40.0, 1.0][case % 4]));
        if case % 5 == 0 {
            motion *= Vec3::AXES[case % 3];
        }
        let layers = [Layers::SOLID, Layers::PLAYER, Layers::LIQUID, Layers::ALL][case / 4 % 4];
        let sweep = set.sweep(Shape::Box { half }, from, motion, layers.into());
        if !layers.meets(Layers::LIQUID) {
            let (cast, mut nearest) =
                (cast::Cast::new(Shape::Box { half }, from, motion, layers.into()), cast::Nearest::none());
            lanes::run_portably(static_set::AgainstBlocking { set: &set, cast: &cast, nearest: &mut nearest });
            assert_eq!(format!("{:?}", nearest.finish()), format!("{sweep:?}"), "case {case} depends on the processor");
        }
        let bound = |margin| brute_force(&set, half, from, motion, layers, margin);
        let fraction = f64::from(sweep.fraction());
        assert!(fraction <= bound(0.0) + 1e-6, "case {case} went through: {sweep:?}");
        assert!(fraction >= bound(1.01 * GAP) - 1e-6, "case {case} stopped early: {sweep:?}");
        match sweep {
            Sweep::Clear => outcomes[0] += 1,
            Sweep::Hit(hit) => {
                assert!(hit.normal.dot(motion) < 0.0 && hit.normal.is_normalized(), "case {case}: {hit:?}");
                assert!(bound(-1e-5) > 0.0, "case {case} started inside");
                outcomes[1] += 1;
            }
            Sweep::Inside(_) => {
                assert_eq!(bound(1e-5), 0.0, "case {case} did not start inside");
                outcomes[2] += 1;
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "clear, hit, inside: {outcomes:?}");
}

#[test]
fn shapes_stop_at_the_true_surface_of_turned_pieces() {
    let mut random = Random::new(2);
    let mut hits = 0;
    for case in 0..6000 {
        let piece = match case % 5 {
            0 => Piece::Round { ends: [point(&mut random, 1.0), point(&mut random, 1.0)], radius: 0.4 },
            _ => Piece::Convex(random_convex(&mut random, 0.2)),
        };
        let pose = Pose { position: point(&mut random, 30.0), rotation: rotation(&mut random) };
        let shape = [
            Shape::Box { half: vec3(0.3, 0.9, 0.4) },
            Shape::Capsule { radius: 0.3, half_height: 0.9 },
            Shape::Tilted { radius: 0.3, axis: point(&mut random, 0.5) },
        ][case % 3];
        let mut set = DynamicSet::default();
        set.add(Id(0), Layers::BODY, Arc::new(Collider::new([piece.clone()])), pose, Velocity::default());
        set.refresh();
        let from = pose.position + point(&mut random, 4.0);
        let motion = pose.position + point(&mut random, 2.0) - from;
        let distance = |at| parry_distance(shape, at, &piece, pose);
        let sweep = set.sweep(shape, from, motion, Layers::BODY.into());
        if let Sweep::Inside(overlap) = sweep {
            assert!(distance(from) < 1e-3, "case {case} is not inside");
            assert!(distance(from + overlap.normal * (overlap.depth + GAP)) > 0.0, "case {case}: no way out");
            continue;
        }
        for step in 0..=8 {
            assert!(distance(from + motion * sweep.fraction() * (step as f32 / 8.0)) > 0.0, "case {case} went through");
        }
        if let Sweep::Hit(hit) = sweep {
            let left = distance(from + motion * hit.fraction);
            assert!(left < 2.5 * GAP, "case {case} stopped {left} m short");
            hits += 1;
        }
    }
    assert!(hits > 1000, "only {hits} hits");
}

#[test]
fn a_flush_face_beats_the_hidden_side_of_its_neighbour() {
    let mut random = Random::new(3);
    for heading in 0..90 {
        let rotation = turn(Vec3::Y, heading as f32 + 0.37);
        let panel = |x: f32| {
            Convex::cuboid(Bounds { min: vec3(x, -2.0, -0.2), max: vec3(x + 1.0, 2.0, 0.0) })
                .placed(Pose { position: vec3(40.0, 0.0, -70.0), rotation })
        };
        let (set, out) = (set_of((0..3).map(|x| panel(x as f32))), rotation * Vec3::Z);
        let shape = Shape::Box { half: vec3(0.3, 0.9, 0.3) };
        for _ in 0..2000 {
            let height = shape.reach(out) + GAP * random.between(0.2, 2.0);
            let from = vec3(40.0, 0.0, -70.0) + rotation * vec3(random.between(0.6, 2.2), 0.0, height);
            let motion = rotation * vec3(random.between(-0.1, 0.1), 0.0, -random.between(0.0, 0.1).powi(2) * 10.0);
            if let Sweep::Hit(hit) = set.sweep(shape, from, motion, Layers::ALL.into()) {
                assert!(hit.normal.dot(out) > 0.9999, "heading {heading}: {from} by {motion} met {}", hit.normal);
            }
        }
    }
}

#[test]
fn a_pile_too_deep_for_the_walk_gives_the_same_answers() {
    let mut random = Random::new(5);
    // Every slab's bounds hold the whole of every way, so a walk can rule none of them out.
    let slab = Convex::cuboid(Bounds::around(Vec3::ZERO, vec3(100.0, 100.0, 0.01)));
    let rotation = turn(Vec3::Y, 45.0);
    let slabs = (0..60_000).map(|_| slab.placed(Pose { position: point(&mut random, 5.0), rotation }));
    let (set, out) = (set_of(slabs), rotation * Vec3::Z);
    for layers in [Layers::PLAYER, Layers::LIQUID].repeat(5) {
        let (from, motion) = (out * 20.0 + point(&mut random, 3.0), out * -40.0);
        let fraction = f64::from(set.ray(from, motion, layers.into()).fraction());
        let bound = |margin| brute_force(&set, Vec3::ZERO, from, motion, layers, margin);
        assert!((bound(1.01 * GAP) - 1e-6..=bound(0.0) + 1e-6).contains(&fraction), "{from} stopped at {fraction}");
    }
}

#[test]
fn contents_name_every_layer_at_a_point() {
    let cube = |half: f32| Convex::cuboid(Bounds::around(Vec3::ZERO, Vec3::splat(half)));
    let set = set_of([cube(1.0), cube(2.0), cube(0.5), cube(3.0)]);
    assert_eq!(set.contents(Vec3::ZERO, Layers::ALL), Layers::PLAYER | Layers::WATER);
    assert_eq!(set.contents(Vec3::X * 1.5, Layers::SOLID | Layers::LIQUID), Layers::WATER);
    assert_eq!(set.contents(Vec3::X * 4.0, Layers::ALL), Layers::NONE);
}

#[test]
fn a_hit_carries_the_velocity_where_it_touches() {
    let table = Arc::new(Collider::from(Convex::cuboid(Bounds::around(Vec3::ZERO, vec3(5.0, 0.5, 5.0)))));
    let mut set = DynamicSet::default();
    set.add(Id(7), Layers::SOLID, table, Pose::default(), Velocity { linear: Vec3::Y, angular: Vec3::Y * 2.0 });
    set.refresh();
    let Sweep::Hit(hit) = set.ray(vec3(3.0, 2.0, 0.0), Vec3::NEG_Y * 2.0, Layers::SOLID.into()) else { panic!() };
    assert_eq!((hit.solid, hit.velocity), (SolidId::Entity(Id(7)), vec3(0.0, 1.0, -6.0)));
    let blind = Filter::from(Layers::SOLID).ignoring(hit.solid);
    assert_eq!(set.ray(vec3(3.0, 2.0, 0.0), Vec3::NEG_Y * 2.0, blind), Sweep::Clear);
}

#[test]
fn points_with_no_volume_make_no_hull() {
    let square = [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z];
    for points in [
        &square[..],
        &[Vec3::ONE; 5],
        &[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::NAN],
        &[0.0, 1.0, 2.0, 3.0].map(Vec3::splat),
    ] {
        assert_eq!(Convex::hull(points), None);
    }
    assert_eq!(Convex::hull(&Bounds::around(Vec3::ONE, Vec3::ONE).corners()).unwrap().planes().len(), 6);
}

#[test]
fn a_stored_collider_comes_back_equal() {
    let mut random = Random::new(4);
    let collider = Collider::new((0..8).map(|_| Piece::Convex(random_convex(&mut random, 3.0))));
    assert_eq!(postcard::from_bytes::<Collider>(&postcard::to_stdvec(&collider).unwrap()).unwrap(), collider);
}

/// Holds a hull against its points: in each direction it reaches as far as they do, and each shape stops at it.
#[track_caller]
fn assert_wraps(points: &[Vec3], random: &mut Random, ups: &[Vec3], case: usize) {
    let hull = Convex::hull(points).unwrap_or_else(|| panic!("case {case} was refused"));
    let slack = 1e-3 + 2e-6 * hull.bounds().size().length();
    let reach = |points: &[Vec3], way: Vec3| points.iter().map(|point| point.dot(way)).fold(f32::MIN, f32::max);
    assert!(points.iter().all(|&at| hull.planes().all(|side| side.height_of(at) < slack)), "case {case} is too small");
    for way in (0..50).map(|_| point(random, 1.0).normalize()).chain(ups.iter().copied()) {
        let excess = reach(hull.vertices(), way) - reach(points, way);
        // Rounding moves a plane by micrometres, and so the knife edge of a wide lens by a thousand times that.
        assert!(
            excess.abs() < slack + 2e-4 * hull.bounds().size().length(),
            "case {case} is {excess} m too large along {way}"
        );
    }
    let set = set_of([hull]);
    let middle = points.iter().sum::<Vec3>() / points.len() as f32;
    for &up in ups {
        for shape in
            [Shape::POINT, Shape::Box { half: Vec3::splat(0.02) }, Shape::Capsule { radius: 0.3, half_height: 0.32 }]
        {
            let top = middle + up * (reach(points, up) - middle.dot(up));
            let sweep = set.sweep(shape, top + up * (shape.reach(up) + 1.0), up * -2.0, Layers::SOLID.into());
            assert!((2.0 * sweep.fraction() - 1.0).abs() < 2.0 * GAP + slack, "case {case}, {shape:?}: {sweep:?}");
        }
    }
}

#[test]
fn hulls_of_thin_slabs_and_needles_keep_their_faces() {
    let mut random = Random::new(6);
    for case in 0..600 {
        let (wide, thick) = ([20.0, 100.0, 1000.0][case % 3], [0.005, 0.05, 0.5, 2.0][case % 4]);
        let half = vec3(wide, thick, if case % 5 == 0 { thick + 0.5 } else { wide * random.between(0.2, 1.0) });
        let rotation = [Quat::IDENTITY, turn(Vec3::Y, case as f32), rotation(&mut random)][case / 12 % 3];
        let mut points = Bounds::around(Vec3::ZERO, half).corners().to_vec();
        // Exports also have points on the faces.
        points.extend((0..case % 7 * 20).map(|_| (point(&mut random, 1.0) * half).with_y(thick)));
        let position = point(&mut random, 50.0);
        points.iter_mut().for_each(|point| *point = position + rotation * *point);
        assert_wraps(&points, &mut random, &[rotation * Vec3::Y, rotation * Vec3::NEG_Y], case);
    }
}

#[test]
fn dense_round_hulls_keep_their_shape() {
    let mut random = Random::new(7);
    for case in 0..72 {
        let ring = |count: usize, radius: f32, y: f32| {
            (0..count).map(move |at| turn(Vec3::Y, 360.0 * at as f32 / count as f32) * vec3(radius, y, 0.0))
        };
        let latitude = |row: usize| turn(Vec3::Z, 180.0 * row as f32 / 17.0 - 90.0) * Vec3::X;
        let mut points: Vec<Vec3> = match case % 4 {
            0 => (1..17).flat_map(|row| ring(32, latitude(row).x, latitude(row).y)).collect(),
            1 => ring(256, 1.0, -1.0).chain(ring(256, 1.0, 1.0)).collect(),
            2 => ring(256, 1.0, -1.0).chain(ring(128, 0.5, 1.0)).collect(),
            _ => (0..400).map(|_| point(&mut random, 1.0).normalize()).collect(),
        };
        let size = [0.2, 3.0, 100.0][case / 4 % 3];
        let scale = vec3(size, [size, 0.002 * size, 0.02][case / 12 % 3], size);
        let rotation = if case < 36 { Quat::IDENTITY } else { rotation(&mut random) };
        points.iter_mut().for_each(|point| *point = rotation * (*point * scale));
        let ups = [rotation * Vec3::Y, rotation * Vec3::NEG_Y];
        assert_wraps(&points, &mut random, if case % 4 == 3 { &[] } else { &ups }, case);
    }
}

#[test]
fn a_hit_gives_the_material_of_the_face_that_it_meets() {
    let wedge = Convex::from_planes(
        &[Vec3::X, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z, vec3(0.0, 0.8, 0.6)].map(|normal| Plane::new(normal, 2.0)),
    );
    for solid in [wedge.unwrap(), Convex::cuboid(Bounds::around(Vec3::ZERO, Vec3::splat(2.0)))] {
        let solid = solid.with_face_materials(|side| Material(10 + side as u32));
        let collider = postcard::from_bytes(&postcard::to_stdvec(&Collider::from(solid.clone())).unwrap()).unwrap();
        let (mut moving, rotation) = (DynamicSet::default(), turn(Vec3::Z, 100.0));
        moving.add(
            Id(0),
            Layers::SOLID,
            Arc::new(collider),
            Pose { position: Vec3::ZERO, rotation },
            Velocity::default(),
        );
        moving.refresh();
        for (set, rotation) in [(&set_of([solid.clone()]) as &dyn Query, Quat::IDENTITY), (&moving, rotation)] {
            for ((plane, _), number) in solid.faces().zip(10..) {
                for shape in [
                    Shape::POINT,
                    Shape::Box { half: Vec3::splat(0.2) },
                    Shape::Capsule { radius: 0.2, half_height: 0.4 },
                ] {
                    let out = rotation * plane.normal * 9.0;
                    let Sweep::Hit(hit) = set.sweep(shape, out, -out, Layers::SOLID.into()) else { panic!() };
                    assert_eq!(hit.material, Material(number), "{shape:?} from {out}");
                }
            }
        }
    }
}

#[test]
fn a_shifted_character_is_met_on_its_new_layers_by_all_but_itself() {
    let (still, moving, mut characters) = (StaticSet::default(), DynamicSet::default(), DynamicSet::default());
    let (shape, filter, mut found) = (Shape::Box { half: Vec3::ONE }, Layers::CHARACTER.into(), Vec::new());
    characters.add_upright(Id(7), Layers::NONE, shape, Vec3::ZERO);
    characters.refresh();
    characters.shift(0, Layers::CHARACTER, shape, Vec3::X);
    for (asker, count) in [(Id(7), 0), (Id(8), 1)] {
        let space = Space::new(&still, &moving).with_characters(&characters).seen_by(asker);
        space.overlap_all(shape, Vec3::X, filter, &mut found);
        assert_eq!((found.len(), space.overlap(shape, Vec3::X, filter).iter().count()), (count, count));
    }
}
