//! All that is in a shape or on a way, filters that ignore many, and characters as they were.

use gardariki_core::{
    collision::{Filter, Layers, Query, Shape, SolidId, Sweep},
    glam::vec3,
    math::Random,
    save::Save,
};

use super::*;
use crate::counting::ALLOCATIONS;

/// A world that has only `sweep`, as a host's may.
struct Plain<'a, Q>(&'a Q);

impl<Q: Query> Query for Plain<'_, Q> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        self.0.sweep(shape, from, motion, filter)
    }
}

fn yard() -> Simulation {
    let posts = "(shape: Cylinder(radius: 0.4, height: 3, sides: 7), at: (-9, 0, 1), copies: 10, spacing: (2, 0, 0))";
    let sheets = format!("(shape: {}, at: (0, 1, -3), roll: 70), (shape: Stairs(size: (3, 2, 3)))", sheet([4, 4], 1.0));
    let pool = r#"(shape: Box(9, 1, 9), at: (4, 0, 4), layers: ["water"])"#;
    let people = "(at: (3, 0, -2)), (at: (4, 0, -2)), (at: (-5, 0, -2), settings: (hull: Box))";
    let things = "movers: [(at: (-4, 0, 4), solids: [(), (at: (2, 0, 0))], motion: Spin(speed: 30))], \
        bodies: [(shape: Sphere(0.5), at: (6, 1, -4))]";
    let mut simulation =
        start(60.0, &format!("solids: [{FLOOR}, {posts}, {sheets}, {pool}], characters: [{people}], {things}"));
    order(&mut simulation, "AddSolid(solids: [()], pose: (position: (-2, 0, -5), rotation: (0, 0, 0, 1)))");
    run(&mut simulation, 0.2);
    simulation
}

#[test]
fn all_on_a_way_is_what_one_sweep_after_another_finds() {
    let (simulation, mut random) = (yard(), Random::new(1));
    let (space, mut most) = (simulation.space(), 0);
    let (mut all, mut one_by_one, mut overlaps) = (Vec::with_capacity(256), Vec::new(), Vec::with_capacity(256));
    for round in 0..600 {
        let mut point = || vec3(random.between(-11.0, 11.0), random.between(-0.5, 2.5), random.between(-6.0, 6.0));
        let (from, to, size) = (point(), point(), [0.3, 5.0][round / 3 % 2]);
        let sphere = Shape::Capsule { radius: size, half_height: size };
        let shape = [Shape::POINT, Shape::Box { half: Vec3::splat(size) }, sphere][round % 3];
        let before = ALLOCATIONS.get();
        space.sweep_all(shape, from, to - from, Layers::ALL.into(), &mut all);
        space.overlap_all(shape, from, Layers::ALL.into(), &mut overlaps);
        assert!(round < 9 || ALLOCATIONS.get() == before);
        Plain(&space).sweep_all(shape, from, to - from, Layers::ALL.into(), &mut one_by_one);

        assert_eq!(all.len(), one_by_one.len(), "{round}");
        for (ours, theirs) in all.iter().zip(&one_by_one) {
            assert!((ours.fraction() - theirs.fraction()).abs() < 1e-3, "{round}: {ours:?}, {theirs:?}");
            assert!(all.iter().filter(|other| other.solid() == theirs.solid()).count() == 1, "{round}: {theirs:?}");
        }
        assert!(all.is_sorted_by(|one, next| one.order(next).is_le()));
        let inside = all.iter().filter(|sweep| matches!(sweep, Sweep::Inside(_))).copied();
        assert!(inside.eq(overlaps.iter().copied().map(Sweep::Inside)), "{round}");
        let solids = Vec::from_iter(all.iter().filter_map(Sweep::solid));
        assert_eq!(space.sweep(shape, from, to - from, Filter::from(Layers::ALL).ignoring_all(&solids)), Sweep::Clear);
        most = most.max(all.len());
    }
    assert!(most > 9, "{most}");
}

#[test]
fn a_contact_filter_lets_a_character_through_any_number_of_solids_but_not_the_wall_behind() {
    for count in [4, 9, 70] {
        let veils = format!("(shape: Box(9, 3, 0.001), at: (0, 0, -2), copies: {count}, spacing: (0, 0, -0.002))");
        let wall = "(shape: Box(9, 3, 1), at: (0, 0, -3))";
        let mut simulation = start(30.0, &format!("solids: [{FLOOR}, {wall}, {veils}], spawns: [(at: (0, 0, 0))]"));
        simulation.refuse_contacts(|_, hit| matches!(hit.solid, SolidId::Brush(2..)));
        press(&mut simulation, Intent::moving(1.0, 0.0));
        run(&mut simulation, 0.8);
        assert!(simulation.feet(PLAYER).unwrap().abs_diff_eq(vec3(0.0, 0.0, -2.2), 0.01), "{count}");
    }
}

#[test]
fn a_shot_meets_a_character_where_it_was() {
    let mut simulation = start(60.0, &format!("solids: [{FLOOR}], spawns: [(at: (0, 0, 0))]"));
    // Where a ray along its way meets the back of its hull.
    let seen = |simulation: &Simulation, ticks: f32| {
        let past = simulation.space_ago(ticks).unwrap();
        let (from, motion, mut all) = (vec3(0.0, 1.0, 9.0), Vec3::NEG_Z * 90.0, Vec::new());
        let Sweep::Hit(hit) = past.ray(from, motion, Layers::CHARACTER.into()) else { panic!("a miss") };
        past.sweep_all(Shape::POINT, from, motion, Layers::ALL.into(), &mut all);
        assert_eq!((hit.solid, all), (SolidId::Entity(PLAYER), vec![Sweep::Hit(hit)]));
        hit.point.z - 0.3
    };
    let is_at = |seen: f32, z: f32| assert!((seen - z).abs() < 1e-3, "{seen}, not {z}");
    assert!(simulation.space_ago(1.0).is_err() && simulation.keep_history(1001).is_err());
    simulation.keep_history(20).unwrap();
    is_at(seen(&simulation, 20.0), 0.0);
    press(&mut simulation, Intent::moving(1.0, 0.0));
    run(&mut simulation, 0.7);
    let mut way = [0.0; 40];
    for place in &mut way {
        let before = ALLOCATIONS.get();
        simulation.step(&[]);
        assert_eq!(ALLOCATIONS.get(), before);
        *place = player(&simulation).z;
    }
    way.reverse();
    (0..=20).for_each(|ago| is_at(seen(&simulation, ago as f32), way[ago]));
    is_at(seen(&simulation, 7.25), 0.75 * way[7] + 0.25 * way[8]);
    assert!([20.5, -1.0, f32::NAN].iter().all(|&ticks| simulation.space_ago(ticks).is_err()));

    let (checkpoint, save) = (simulation.checkpoint(), Save::of(&simulation).unwrap());
    simulation.step(&[Command::PlaceCharacter { id: PLAYER, feet: vec3(0.0, 0.0, -60.0) }]);
    assert!(seen(&simulation, 0.5) < -59.0, "nobody is half way through a teleport");
    simulation.restore(&checkpoint).unwrap();
    is_at(seen(&simulation, 9.0), way[9]);
    save.load(&mut simulation).unwrap();
    is_at(seen(&simulation, 9.0), way[0]);
}

#[test]
fn the_past_moves_with_the_origin() {
    let mut simulation = start(60.0, "spawns: [(at: (0, 0, 0))], player: (settings: (gravity: 0))");
    simulation.keep_history(5).unwrap();
    simulation.step(&[]);
    simulation.step(&[Command::MoveOrigin { to: Vec3::X * 100.0 }]);
    let found = simulation.space_ago(2.0).unwrap().overlap(Shape::POINT, vec3(-100.0, 1.0, 0.0), Layers::ALL.into());
    assert_eq!(found.map(|overlap| overlap.solid), Some(SolidId::Entity(PLAYER)));
}
