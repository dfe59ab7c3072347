//! Meshes, held against the same triangles as convex solids.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};

use crate::{
    collision::*,
    math::{Bounds, Pose, Random, turn},
};

const BODY: Shape = Shape::Capsule { radius: 0.3, half_height: 0.9 };
const CRATE: Shape = Shape::Box { half: vec3(0.3, 0.9, 0.3) };

fn point(random: &mut Random, reach: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| random.between(-reach, reach)))
}

fn rotation(random: &mut Random) -> Quat {
    turn(point(random, 1.0).normalize(), random.between(0.0, 360.0))
}

fn unwelded(corners: &[Vec3]) -> Mesh {
    let triangles: Vec<_> = (0..corners.len() as u32 / 3).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    Mesh::new(corners, &triangles).unwrap()
}

/// Ordinary triangles, needles, flat slivers, and some along the axes.
fn soup(random: &mut Random, count: usize) -> Mesh {
    let triangle = |number: usize| {
        let [a, b, c] = [point(random, 8.0), point(random, 2.0), point(random, 2.0)];
        match number % 5 {
            0 => [a, a + b * 3.0, a + b * 3.0 + c * 0.002],
            1 => [a, a + b * 3.0, a + b + c * 0.002],
            2 => [a, a + b * Vec3::AXES[number % 3], a + c * Vec3::AXES[(number + 1) % 3]],
            _ => [a, a + b, a + c],
        }
    };
    unwelded(&(0..count).flat_map(triangle).collect::<Vec<_>>())
}

fn hills(random: &mut Random, side: usize) -> Mesh {
    let heights = (0..side * side).map(|_| if random.below(40) == 0 { f32::NAN } else { random.between(-0.6, 0.6) });
    Mesh::height_field(side, heights.collect(), Vec2::new(0.7, 0.5)).unwrap()
}

fn set_of(copies: impl IntoIterator<Item = (Arc<Mesh>, Affine3A)>) -> StaticSet {
    let placed = copies.into_iter().map(|(mesh, transform)| PlacedMesh::new(mesh, transform).unwrap());
    let meshes = placed.zip(0..).map(|(placed, index)| StaticMesh::new(SolidId::Curve(index), Layers::SOLID, placed));
    StaticSet::with_meshes(Vec::new(), meshes.collect())
}

/// Each triangle as a convex solid.
fn expanded(set: &StaticSet) -> StaticSet {
    let mut solids = Vec::new();
    for &StaticMesh { id, layers, ref placed } in set.meshes() {
        placed.triangles_near(placed.bounds().grown(Vec3::ONE), |_, corners| {
            solids.extend(Convex::polygon(&corners).map(|convex| StaticSolid { id, layers, convex }));
        });
    }
    StaticSet::new(solids)
}

fn resized(shape: Shape, by: f32) -> Shape {
    match shape {
        Shape::Box { half } => Shape::Box { half: (half + by).max(Vec3::ZERO) },
        Shape::Capsule { radius, half_height } => Shape::Capsule { radius: radius + by, half_height: half_height + by },
        Shape::Tilted { radius, axis } => Shape::Tilted { radius: radius + by, axis },
    }
}

fn mixed_world(random: &mut Random) -> StaticSet {
    let (soup, hills) = (Arc::new(soup(random, 150)), Arc::new(hills(random, 27)));
    let odd = Affine3A::from_scale_rotation_translation(vec3(-0.7, 1.3, 0.9), rotation(random), point(random, 3.0));
    let centred = Affine3A::from_translation(vec3(-9.0, -2.0, -6.0));
    set_of([(soup.clone(), Affine3A::IDENTITY), (soup, odd), (hills.clone(), centred), (hills, odd * centred)])
}

fn any_sweep(random: &mut Random, case: usize) -> (Shape, Vec3, Vec3) {
    let tilted = Shape::Tilted { radius: 0.25, axis: point(random, 0.4) };
    let shape = [Shape::POINT, BODY, Shape::Box { half: point(random, 0.5).abs() + 0.05 }, tilted][case % 4];
    let motion = point(random, [0.5, 4.0, 30.0][case % 3]);
    (shape, point(random, 10.0), if case.is_multiple_of(5) { motion * Vec3::AXES[case / 5 % 3] } else { motion })
}

#[test]
fn every_shape_stops_at_the_triangles_of_every_kind_of_copy() {
    let mut random = Random::new(1);
    let set = mixed_world(&mut random);
    let (judge, filter, mut outcomes) = (expanded(&set), Layers::SOLID.into(), [0; 3]);
    for case in 0..24_000 {
        let (shape, from, motion) = any_sweep(&mut random, case);
        let sweep = set.sweep(shape, from, motion, filter);
        let free = motion * sweep.fraction();
        let touches = |at: Vec3, margin: f32| judge.overlap(resized(shape, margin), at, filter).is_some();
        if let Sweep::Inside(overlap) = sweep {
            assert!(touches(from, 1e-3) && overlap.normal.is_normalized(), "case {case}: {overlap:?}");
            outcomes[2] += 1;
            continue;
        }
        if shape == Shape::POINT {
            for solid in judge.convexes() {
                let [a, b, c] = [0, 1, 2].map(|corner| (solid.convex.vertices()[corner] - from).as_dvec3());
                let (way, normal) = (free.as_dvec3(), (b - a).cross(c - a));
                let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(way) * normal.dot(way) > 0.0);
                assert!(
                    sides != [true; 3] || !(0.0..1.0).contains(&(normal.dot(a) / normal.dot(way))),
                    "case {case} went through"
                );
            }
        } else {
            let smaller = resized(shape, -2.0 * GAP);
            assert_eq!(judge.sweep(smaller, from, free, filter), Sweep::Clear, "case {case} went through: {sweep:?}");
            assert!(!touches(from + free, -1e-4), "case {case} ends inside: {sweep:?}");
        }
        let Sweep::Hit(hit) = sweep else {
            outcomes[0] += 1;
            continue;
        };
        assert!(touches(from + free, 3.0 * GAP), "case {case} stopped early: {hit:?}");
        assert!(hit.normal.is_normalized() && hit.normal.dot(motion) < 0.0, "case {case}: {hit:?}");
        assert!(
            Bounds::around(from + free, shape.half() + if case % 4 == 0 { 0.26 } else { 0.6 }).contains(hit.point),
            "case {case}"
        );
        let (SolidId::Curve(copy), mut on_it) = (hit.solid, false) else { panic!() };
        set.meshes()[copy as usize].placed.triangles_near(
            Bounds::around(hit.point, Vec3::splat(2.0 * GAP)),
            |number, corners| {
                on_it |= Some(number) == hit.triangle
                    && distance::nearest_on_triangle(hit.point, corners).distance(hit.point) < 2.0 * GAP;
            },
        );
        assert!(on_it, "case {case}: the point is not on the triangle: {hit:?}");
        outcomes[1] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "clear, hit, inside: {outcomes:?}");
}

/// A plane of unwelded, doubled and sliver triangles with T-junctions, in two copies, with walls behind it whose edges are flush.
fn patchwork(random: &mut Random, place: Affine3A) -> StaticSet {
    let mut corners = Vec::new();
    for row in 0..8 {
        let (mut x, [near, far]) = (0.0_f32, [row as f32, row as f32 + 1.0]);
        while x < 4.0 {
            let next = (x + [0.003, 0.3, 1.1][random.below(3)]).min(4.0);
            let [a, b, c, d] = [vec3(x, 0.0, near), vec3(next, 0.0, near), vec3(next, 0.0, far), vec3(x, 0.0, far)];
            corners.extend([a, b, c, a, d, c, c, b, a, a, d, a - Vec3::Y, a, b, b - Vec3::Y]);
            x = next;
        }
    }
    let mesh = Arc::new(unwelded(&corners));
    set_of([(mesh.clone(), place), (mesh, place * Affine3A::from_scale(vec3(-1.0, 1.0, 1.0)))])
}

#[test]
fn nothing_feels_a_seam() {
    let mut random = Random::new(2);
    for case in 0..60 {
        let turn = [Quat::IDENTITY, turn(Vec3::Y, case as f32) * turn(Vec3::X, 90.0), rotation(&mut random)][case % 3];
        let place = Affine3A::from_rotation_translation(turn, point(&mut random, 60.0));
        let (set, out) = (patchwork(&mut random, place), turn * Vec3::Y);
        for shape in [Shape::POINT, BODY, CRATE].repeat(200) {
            let on = place.transform_point3(vec3(random.between(-1.5, 1.5), 0.0, random.between(2.5, 5.5)));
            let (from, along) = (on + out * (shape.reach(out) + GAP), turn * point(&mut random, 1.0).with_y(0.0));
            assert_eq!(set.sweep(shape, from, along, Layers::ALL.into()), Sweep::Clear, "case {case}, {shape:?}");
            let (lift, down) = (random.between(0.0, 1.0).powi(4) * 0.2, random.between(0.22, 1.0));
            let sweep = set.sweep(shape, from + out * lift, along - out * down, Layers::ALL.into());
            let Sweep::Hit(hit) = sweep else { panic!("case {case}, {shape:?}: {sweep:?}") };
            assert!(hit.normal.dot(out) > 0.9995, "case {case}, {shape:?}: met {} on {out}", hit.normal);
            assert!(case % 3 != 0 || hit.normal == Vec3::Y, "case {case}, {shape:?}: {hit:?}");
        }
    }
}

#[test]
fn every_shape_meets_a_long_sliver_where_it_is_and_nowhere_else() {
    let mut random = Random::new(7);
    for case in 0..240 {
        let (long, wide) = ([10.0, 100.0, 500.0][case % 3], [0.002, 0.01, 0.05, 1.0][case % 4]);
        let turn = if case < 120 { turn(Vec3::Y, 1.7 * case as f32) } else { rotation(&mut random) };
        let at = |x: f32, z: f32| turn * vec3(x * long, 0.0, z * wide);
        // Two needles, or three triangles of which one is blunt.
        let [a, b, c, d, e] = [at(-1.0, 0.0), at(1.0, 0.0), at(1.0, 1.0), at(-1.0, 1.0), at(0.3, 1.0)];
        let strip = if case % 5 < 3 { unwelded(&[a, b, c, a, c, d]) } else { unwelded(&[a, b, e, b, c, e, a, e, d]) };
        let (set, up) = (set_of([(Arc::new(strip), Affine3A::IDENTITY)]), turn * Vec3::Y);
        for shape in [Shape::POINT, Shape::POINT, BODY, CRATE].repeat(25) {
            let (on, far) = (at(random.between(-0.99, 0.99), random.between(0.0, 1.0)), [1.0, 20.0][random.below(2)]);
            let drop =
                |on: Vec3| set.sweep(shape, on + up * (shape.reach(up) + far), up * -2.0 * far, Layers::SOLID.into());
            let Sweep::Hit(hit) = drop(on) else { panic!("case {case}: {shape:?} passed through at {on}") };
            assert!((hit.point - on).dot(up).abs() < GAP, "case {case}: {shape:?} met it at {}, not {on}", hit.point);
            let side = turn * Vec3::Z;
            let beside = on - side * (on.dot(side) + shape.reach(side) + 3.0 * GAP);
            assert_eq!(drop(beside), Sweep::Clear, "case {case}: {shape:?} at {beside}");
        }
    }
}

#[test]
fn a_mesh_that_moves_answers_as_one_that_is_placed_there() {
    let mut random = Random::new(3);
    let (mesh, scale) = (Arc::new(soup(&mut random, 200)), Affine3A::from_scale(vec3(1.0, -1.0, 0.5)));
    let pose = Pose { position: point(&mut random, 2.0), rotation: rotation(&mut random) };
    let still = set_of([(mesh.clone(), Affine3A::from_rotation_translation(pose.rotation, pose.position) * scale)]);
    let collider = Collider::new([]).with_meshes(vec![(PlacedMesh::new(mesh, scale).unwrap(), Layers::NONE)]);
    let (mut moving, mut hits) = (DynamicSet::default(), 0);
    moving.add(Id(1), Layers::SOLID, Arc::new(collider), pose, Velocity { linear: Vec3::X, angular: Vec3::ZERO });
    moving.refresh();
    for case in 0..4000 {
        let (shape, from, motion) = any_sweep(&mut random, case);
        match [&still as &dyn Query, &moving].map(|set| set.sweep(shape, from, motion, Layers::SOLID.into())) {
            [Sweep::Hit(one), Sweep::Hit(other)] => {
                assert!((one.fraction - other.fraction).abs() * motion.length() < GAP, "case {case}");
                assert!(one.point.distance(other.point) < 0.01 && other.velocity == Vec3::X, "case {case}");
                hits += 1;
            }
            [one, other] => assert_eq!(one.fraction(), other.fraction(), "case {case}"),
        }
    }
    assert!(hits > 300, "only {hits} hits");
}

#[test]
fn a_hit_names_its_triangle_and_material_and_holes_are_open() {
    let mut heights = vec![1.0; 25];
    heights[18] = f32::NAN;
    let field =
        Mesh::height_field(5, heights, Vec2::splat(2.0)).unwrap().with_materials([(8, Material(2)), (0, Material(1))]);
    let placed = PlacedMesh::new(Arc::new(field), Affine3A::IDENTITY).unwrap().with_first_material(Material(10));
    let set = StaticSet::with_meshes(Vec::new(), vec![StaticMesh::new(SolidId::Host(0), Layers::SOLID, placed)]);
    let drop = |shape, x, z| match set.sweep(shape, vec3(x, 5.0, z), Vec3::NEG_Y * 9.0, Layers::SOLID.into()) {
        Sweep::Hit(hit) => Some((hit.triangle.unwrap(), hit.material.0, (hit.point * 1e3).round() / 1e3)),
        _ => None,
    };
    for shape in [Shape::POINT, BODY, CRATE] {
        assert_eq!(drop(shape, 2.5, 0.5), Some((2, 11, vec3(2.5, 1.0, 0.5))));
        assert_eq!(drop(shape, 1.5, 3.5), Some((9, 12, vec3(1.5, 1.0, 3.5))));
        assert_eq!(drop(shape, 6.0, 6.0), None);
    }
}

#[test]
fn a_stored_collider_holds_each_mesh_once_and_answers_with_the_same_bits() {
    let mut random = Random::new(4);
    let copies = mixed_world(&mut random).meshes().iter().map(|mesh| (mesh.placed.clone(), Layers::NONE)).collect();
    let collider = Collider::new([]).with_meshes(copies);
    let bytes = postcard::to_stdvec(&collider).unwrap();
    let back: Collider = postcard::from_bytes(&bytes).unwrap();
    assert!(back == collider && bytes.len() < 150 * 36 + 27 * 27 * 5 + 400, "{} bytes", bytes.len());
    let sets = [collider, back].map(|collider| {
        let mut set = DynamicSet::default();
        set.add(Id(0), Layers::SOLID, Arc::new(collider), Pose::default(), Velocity::default());
        set.refresh();
        set
    });
    for case in 0..2000 {
        let (shape, from, motion) = any_sweep(&mut random, case);
        assert_eq!(
            sets[0].sweep(shape, from, motion, Layers::ALL.into()),
            sets[1].sweep(shape, from, motion, Layers::ALL.into())
        );
    }
}

#[test]
fn memory_stays_within_its_bounds() {
    let mut random = Random::new(5);
    assert!(soup(&mut random, 20_000).bytes() < 64 * 20_000);
    assert!(hills(&mut random, 257).bytes() < 6 * 256 * 256);
}

#[test]
fn nonsense_is_refused() {
    let refusal = |mesh: Result<Mesh, MeshError>| mesh.unwrap_err().to_string();
    assert!(refusal(Mesh::new(&[Vec3::ZERO; 3], &[[0, 1, 3]])).contains("vertex 3"));
    assert!(refusal(Mesh::new(&[Vec3::X, Vec3::Y, Vec3::NAN], &[[0, 1, 2]])).contains("triangle 0"));
    assert!(refusal(Mesh::height_field(0, vec![0.0; 4], Vec2::ONE)).contains("rows of 0"));
    assert!(refusal(Mesh::height_field(2, vec![0.0; 4], Vec2::NAN)).contains("cells"));
    let empty = Arc::new(Mesh::new(&[Vec3::ONE], &[[0; 3]]).unwrap());
    assert_eq!(PlacedMesh::new(empty.clone(), Affine3A::from_scale(Vec3::X)), None);
    let set = set_of([(empty, Affine3A::IDENTITY), (Arc::new(hills(&mut Random::new(6), 9)), Affine3A::IDENTITY)]);
    for shape in [Shape::POINT, BODY, CRATE] {
        assert_eq!(set.sweep(shape, Vec3::NAN, Vec3::ONE, Layers::ALL.into()), Sweep::Clear);
    }
}

#[test]
fn a_cache_of_triangles_changes_no_answer() {
    let (mut random, none, mut cache, mut hits) = (Random::new(9), DynamicSet::default(), TriangleCache::default(), 0);
    let sets = [0.0, 5000.0].map(|far| {
        let [soup, hills] = [soup(&mut random, 250), hills(&mut random, 24)].map(Arc::new);
        let turned =
            Affine3A::from_scale_rotation_translation(vec3(0.7, -1.0, 1.3), rotation(&mut random), Vec3::X * far);
        let shifted = |by: Vec3| Affine3A::from_translation(by + Vec3::X * far);
        (far, set_of([(soup.clone(), shifted(Vec3::ZERO)), (soup, turned), (hills, shifted(vec3(-8.0, 0.0, -6.0)))]))
    });
    let mut at = Vec3::ZERO;
    for tick in 0..1500 {
        // One cache serves both levels in turn.
        let (far, set) = &sets[tick / 100 % 2];
        at = if tick % 20 == 0 { point(&mut random, 7.0) + Vec3::X * *far } else { at + point(&mut random, 0.1) };
        let around = Space::new(set, &none).around(Bounds::around(at, vec3(0.6, 1.4, 0.6)), Layers::SOLID, None);
        let around = around.with_cache(&mut cache, point(&mut random, 0.5));
        for shape in [BODY, CRATE, Shape::POINT, Shape::Tilted { radius: 0.2, axis: vec3(0.2, 0.3, 0.0) }] {
            let (from, motion) = (at + point(&mut random, 0.2), point(&mut random, 0.5));
            let sweep = set.sweep(shape, from, motion, Layers::SOLID.into());
            assert_eq!(around.sweep(shape, from, motion, Layers::SOLID.into()), sweep, "{shape:?} in tick {tick}");
            hits += usize::from(sweep != Sweep::Clear);
        }
    }
    assert!(hits > 600, "{hits}");
}

#[test]
fn a_cache_of_an_added_solids_triangles_changes_no_answer() {
    let (mut random, level, mut cache, mut hits) = (Random::new(4), set_of([]), TriangleCache::default(), 0);
    let [soup, hills] = [soup(&mut random, 250), hills(&mut random, 24)].map(Arc::new);
    let turned = Affine3A::from_scale_rotation_translation(vec3(0.7, -1.0, 1.3), rotation(&mut random), Vec3::ZERO);
    let collider = |copies: &[(&Arc<Mesh>, Affine3A)]| {
        let placed = copies.iter().map(|&(mesh, at)| (PlacedMesh::new(mesh.clone(), at).unwrap(), Layers::NONE));
        Arc::new(Collider::new([]).with_meshes(placed.collect()))
    };
    let field = (&hills, Affine3A::from_translation(vec3(-8.0, 0.0, -6.0)));
    let colliders = [collider(&[(&soup, Affine3A::IDENTITY)]), collider(&[(&soup, turned), field])];
    let (mut set, mut at) = (DynamicSet::default(), Vec3::ZERO);
    for tick in 0..3000 {
        let far = Vec3::X * [0.0, 5000.0][tick / 100 % 2];
        at = if tick % 20 == 0 { point(&mut random, 7.0) + far } else { at + point(&mut random, 0.1) };
        // Two solids are moved, turned and swapped, with the asker among them.
        for id in (0..2).filter(|_| tick % 10 == 0) {
            let rotation = if random.below(4) == 0 { rotation(&mut random) } else { Quat::IDENTITY };
            let pose = Pose { position: far + point(&mut random, 1.0), rotation };
            set.put(Id(id), Layers::SOLID, &colliders[random.below(2)], pose, Velocity::default());
        }
        let space = Space::new(&level, &set);
        let around = space.around(Bounds::around(at, vec3(0.6, 1.4, 0.6)), Layers::SOLID, None);
        let around = around.with_cache(&mut cache, point(&mut random, 0.5));
        for shape in [BODY, CRATE, Shape::POINT, Shape::Tilted { radius: 0.2, axis: vec3(0.2, 0.3, 0.0) }] {
            let (from, motion) = (at + point(&mut random, 0.2), point(&mut random, 0.5));
            let sweep = space.sweep(shape, from, motion, Layers::SOLID.into());
            assert_eq!(around.sweep(shape, from, motion, Layers::SOLID.into()), sweep, "{shape:?} in tick {tick}");
            hits += usize::from(sweep != Sweep::Clear);
        }
    }
    assert!(hits > 600, "{hits}");
}
