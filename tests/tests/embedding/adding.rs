//! Solids, movers, triggers and characters that come and go, and a tick in parts.

use std::sync::Arc;

use gardariki_core::{
    bodies::*,
    collision::*,
    formats::GameFiles,
    glam::{Quat, Vec3, vec3},
    math::{Bounds, Gaze, Pose, Random},
    prediction::Prediction,
    scene::Stage,
    simulation::{Command, Event, Simulation},
};

const DT: f32 = 1.0 / 60.0;

fn slab(half: Vec3) -> Collider {
    Convex::cuboid(Bounds::around(Vec3::ZERO, half)).into()
}

fn add(simulation: &mut Simulation, collider: Collider, at: Vec3) -> Id {
    let command = Command::AddCollider { collider: Arc::new(collider), layers: Layers::SOLID, pose: Pose::at(at) };
    simulation.apply(&command).unwrap().unwrap()
}

fn tell(simulation: &mut Simulation, command: &str) -> Option<Id> {
    simulation.apply(&command.parse().unwrap()).unwrap()
}

/// A floor at height zero, and someone on it.
fn floor_and_walker(floor: Finish) -> (Simulation, Id, Id) {
    let mut simulation = Simulation::bare(&Stage::empty());
    let floor = add(&mut simulation, slab(vec3(30.0, 0.5, 30.0)).with_finish(floor), Vec3::NEG_Y * 0.5);
    let walker = tell(&mut simulation, "AddCharacter(at: (3, 0, 0))").unwrap();
    (0..5).for_each(|_| simulation.step(&[]));
    (simulation, floor, walker)
}

fn under(simulation: &Simulation, at: Vec3) -> Option<Hit> {
    let sweep = simulation.space().ray(at.with_y(50.0), Vec3::NEG_Y * 60.0, Layers::ALL.into());
    if let Sweep::Hit(hit) = sweep { Some(hit) } else { None }
}

fn centre(simulation: &Simulation, id: Id) -> Vec3 {
    simulation.get::<Character>(id).unwrap().centre
}

#[test]
fn what_is_added_placed_or_removed_is_in_the_space_at_once() {
    let mut simulation = Simulation::bare(&Stage::empty());
    let at = vec3(5.0, 0.0, 0.0);
    for command in [
        "AddSolid(solids: [()], pose: (position: (5, 0, 0), rotation: (0, 0, 0, 1)))",
        "AddMover(solids: [()], at: (5, 0, 0))",
        "AddBody(shape: Sphere(0.5), at: (5, 0, 0))",
        "AddCharacter(at: (5, 0, 0))",
    ] {
        let id = tell(&mut simulation, command).unwrap();
        assert_eq!(under(&simulation, at).map(|hit| hit.solid), Some(SolidId::Entity(id)), "{command}");
        let places = [Command::PlaceSolid { id, pose: Pose::at(-at) }, Command::PlaceCharacter { id, feet: -at }];
        let is_placed = places.iter().any(|place| simulation.apply(place).is_ok());
        assert_eq!((under(&simulation, at).is_none(), under(&simulation, -at).is_some()), (is_placed, is_placed));
        assert_eq!(is_placed, !command.starts_with("AddMover"));
        simulation.apply(&Command::Remove { id }).unwrap();
        assert_eq!([at, -at].map(|at| under(&simulation, at)), [None; 2], "{command}");
    }
}

#[test]
fn sets_that_are_kept_up_answer_as_those_of_a_restored_twin_do() {
    let (mut simulation, _, walker) = floor_and_walker(Finish::PLAIN);
    let (mut random, mut added) = (Random::new(3), Vec::new());
    tell(&mut simulation, "AddBody(shape: Box(1, 1, 1), at: (0, 3, 0))");
    for round in 0..40 {
        let mut twin = Simulation::bare(simulation.stage());
        twin.restore(&simulation.checkpoint()).unwrap();
        for tick in 0..20 {
            let place = vec3(random.below(120) as f32 / 10.0 - 6.0, 0.0, random.below(120) as f32 / 10.0 - 6.0);
            let (pose, index) = (Pose::at(place), random.below(added.len().max(1)));
            let change = match (random.below(8), added.get(index)) {
                (0, Some(_)) => Command::Remove { id: added.swap_remove(index) },
                (1, Some(&id)) => Command::PlaceSolid { id, pose },
                (2 | 3, Some(&id)) => {
                    let now = simulation.get::<Pose>(id).unwrap();
                    Command::MoveSolid { id, pose: Pose::at(now.position + place / 50.0) }
                }
                _ => {
                    added.push(simulation.next_id());
                    let collider = Arc::new(slab(vec3(0.4, 0.1 + 0.02 * tick as f32, 0.4)));
                    Command::AddCollider { collider, layers: Layers::SOLID, pose }
                }
            };
            let look = Command::Look { id: walker, gaze: Gaze { yaw: (round * 20 + tick) as f32 * 3.0, pitch: 0.0 } };
            let commands = [change, look, Command::Intent { id: walker, intent: Intent::moving(1.0, 0.0) }];
            [&mut simulation, &mut twin].into_iter().for_each(|one| one.step(&commands));
            assert_eq!(simulation.hash(), twin.hash(), "round {round}: {:?}", simulation.first_difference(&twin));
            assert_eq!(under(&simulation, place), under(&twin, place));
        }
    }
    assert!(added.len() > 200);
}

#[test]
fn a_pose_that_is_set_through_the_world_wakes_a_resting_solid() {
    for through_world_mut in [false, true] {
        let (mut simulation, floor, walker) = floor_and_walker(Finish::PLAIN);
        let (start, entity) = (centre(&simulation, walker), simulation.entity(floor).unwrap());
        let world = if through_world_mut { &*simulation.world_mut() } else { simulation.world() };
        world.get::<&mut Pose>(entity).unwrap().position.x += 0.25;
        simulation.step(&[]);
        assert!(centre(&simulation, walker).abs_diff_eq(start + Vec3::X * 0.25, 1e-4));
    }
}

#[test]
fn every_kind_of_part_has_its_colliders_finish() {
    let finish = Finish { surface: SurfaceFlags::LADDER, material: Material(7), grip: 0.25, belt: Vec3::X };
    let triangle = Mesh::new(&[vec3(-1.0, 0.0, 1.0), vec3(1.0, 0.0, 1.0), Vec3::NEG_Z], &[[0, 1, 2]]).unwrap();
    let placed = PlacedMesh::new(Arc::new(triangle), Default::default()).unwrap();
    let ball = Collider::new([Piece::Round { ends: [Vec3::ZERO; 2], radius: 1.0 }]);
    for collider in [slab(Vec3::ONE), ball, Collider::new([]).with_meshes(vec![(placed, Layers::NONE)])] {
        let mut simulation = Simulation::bare(&Stage::empty());
        let id = add(&mut simulation, collider.with_finish(finish), Vec3::ZERO);
        let pose = Pose { position: Vec3::ZERO, rotation: Quat::from_rotation_y(90_f32.to_radians()) };
        simulation.apply(&Command::PlaceSolid { id, pose }).unwrap();
        let mut loaded = Simulation::bare(simulation.stage());
        gardariki_core::save::Save::of(&simulation).unwrap().load(&mut loaded).unwrap();
        for hit in [simulation, loaded].map(|it| under(&it, Vec3::ZERO).unwrap()) {
            assert!(hit.surface.has(SurfaceFlags::LADDER) && hit.belt.abs_diff_eq(Vec3::NEG_Z, 1e-5), "{hit:?}");
            assert_eq!((hit.material, hit.grip), (Material(7), 0.25));
        }
    }
    let broken = slab(Vec3::ONE).with_finish(Finish { grip: f32::NAN, ..Finish::PLAIN });
    let command = Command::AddCollider { collider: Arc::new(broken), layers: Layers::SOLID, pose: Pose::default() };
    assert!(Simulation::bare(&Stage::empty()).apply(&command).unwrap_err().to_string().contains("grip"));
}

#[test]
fn a_tick_in_parts_gives_the_bits_of_a_whole_one_but_lets_a_lid_crush() {
    let [(mut whole, floor, id), (mut parts, ..)] =
        [(); 2].map(|()| floor_and_walker(Finish { grip: 0.2, ..Finish::PLAIN }));
    let lid = [&mut whole, &mut parts].map(|it| add(it, slab(vec3(30.0, 0.1, 30.0)), Vec3::Y * 6.0))[0];
    let (mut stopped_at, mut crushed_at) = (None, None);
    for tick in 1..=100 {
        let rotation = Quat::from_rotation_y(tick as f32 / 100.0);
        let commands = [
            Command::MoveSolid { id: floor, pose: Pose { position: Vec3::NEG_Y * 0.5, rotation } },
            Command::MoveSolid { id: lid, pose: Pose::at(Vec3::Y * (6.0 - tick as f32 / 20.0)) },
            Command::Intent { id, intent: Intent::moving(0.5, 0.0).with_jump(tick == 2) },
        ];
        whole.step(&commands);
        commands.iter().for_each(|command| _ = parts.apply(command).unwrap());
        parts.step_solids(DT).unwrap();
        let moved = parts.step_character(id, DT).unwrap();
        assert_eq!(parts.events().contains(&Event::Jumped { id }), tick == 2);
        stopped_at = stopped_at.or(whole.moved(id).unwrap().crushed.map(|by| (tick, by)));
        crushed_at = crushed_at.or(moved.crushed.map(|by| (tick, by)));
        if stopped_at.is_none() {
            assert_eq!(whole.get::<Character>(id), parts.get::<Character>(id), "tick {tick}");
        }
    }
    assert!(stopped_at == crushed_at && stopped_at.is_some_and(|(_, by)| by == SolidId::Entity(lid)), "{crushed_at:?}");
    let heights = [whole, parts].map(|it| it.get::<Pose>(lid).unwrap().position.y);
    assert!(heights[0] > 1.8 && heights[1] == 1.0, "{heights:?}");
}

#[test]
fn a_bare_character_keeps_its_place_on_a_turntable() {
    let (settings, level, table) =
        (CharacterSettings::modern(), StaticSet::default(), Arc::new(slab(vec3(9.0, 0.5, 9.0))));
    let (mut character, mut set) = (Character::standing([5.0, 0.5, 0.0], &settings), DynamicSet::default());
    let (velocity, mut start) = (Velocity { linear: Vec3::ZERO, angular: Vec3::Y * 2.0 }, Vec3::ZERO);
    for tick in 0..1200 {
        let pose = Pose { position: Vec3::ZERO, rotation: Quat::from_rotation_y(2.0 * DT * tick as f32) };
        set.put(Id(0), Layers::SOLID, &table, pose, velocity);
        move_character(&mut character, &settings, &Intent::default(), &Space::new(&level, &set), DT);
        let place = pose.to_local(character.centre);
        // It lands with the table's speed against it, and takes a moment to stop sliding.
        if tick == 200 {
            start = place;
        }
        assert!(tick < 200 || place.distance(start) < 0.02, "tick {tick}: {place}, from {start}");
    }
    assert!(start.with_y(0.0).length() > 4.0 && character.floor.is_some());
}

#[test]
fn prediction_is_exact_on_ice_and_belts_under_any_gravity() {
    for gravity in ["Along(0, -1, 0)", "Along(0.2, -1, 0.1)", "Towards(0, -80, -10)"] {
        let scene = format!(
            r#"(gravity: {gravity}, frictions: {{"ice": 0.1}}, spawns: [(at: (0, 0.1, 0))], solids: [
                (shape: Box(90, 1, 10), at: (0, -1, 0), material: "ice"),
                (shape: Box(90, 1, 90), at: (0, -1, -50), conveyor: (2, 0, 0))])"#
        );
        let stage = Stage::from_ron("rink", scene.as_bytes(), GameFiles::default()).unwrap();
        let (mut server, id) = (Simulation::new(&stage), Simulation::PLAYER);
        let mut client = Prediction::new(server.get(id).unwrap(), stage.usual_character().clone(), DT);
        client.gravity = server.gravity();
        let (mut slid, mut rode) = (false, false);
        for tick in 0..300 {
            let intent = Intent::moving(f32::from(tick % 100 < 80), 0.0).with_jump(tick % 110 == 109);
            server.step(&[Command::Intent { id, intent }]);
            client.advance(tick, intent, Gaze::default(), stage.level().solids());
            assert_eq!(Some(client.character), server.get(id), "{gravity}, tick {tick}");
            slid |= client.character.floor.is_some_and(|floor| floor.grip == 0.1);
            rode |= client.character.floor.is_some_and(|floor| floor.belt.x > 1.5);
        }
        assert!(slid && rode, "{gravity}");
    }
}

#[test]
fn a_shared_level_has_the_frictions_of_each_scene_that_uses_it() {
    let text = br#"(frictions: {"ice": 0.1}, solids: [(material: "ice")])"#;
    let icy = Stage::from_ron("rink", text, GameFiles::default()).unwrap();
    let plain = Stage::from_level("thawed", icy.level().clone(), GameFiles::default()).unwrap();
    assert_eq!([icy, plain].map(|stage| under(&Simulation::bare(&stage), Vec3::ZERO).unwrap().grip), [0.1, 1.0]);
}

#[test]
fn a_name_and_a_large_shape_are_free_again_once_their_entity_has_gone() {
    let mut simulation = Simulation::bare(&Stage::empty());
    let targeting = r#"AddTrigger(size: (1, 1, 1), targets: ["DOOR"])"#.parse().unwrap();
    let large = r#"AddMover(name: "door", solids: [(shape: Cylinder(radius: 1, height: 1, sides: 256), copies: 130, spacing: (3, 0, 0))])"#;
    assert!(simulation.apply(&targeting).is_err());
    let id = tell(&mut simulation, large).unwrap();
    assert!(simulation.apply(&targeting).is_ok());
    assert!(simulation.apply(&large.parse().unwrap()).unwrap_err().to_string().contains("many corners"));
    simulation.apply(&Command::Remove { id }).unwrap();
    assert!(simulation.apply(&targeting).is_err());
    tell(&mut simulation, large);
}
