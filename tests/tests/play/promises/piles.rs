//! What the solver is given stays small: of a pile in one place, and of a dense mesh. A trusted save shows its size.

use std::sync::Arc;

use gardariki_core::{
    bodies::RigidBody,
    collision::{Collider, Layers, Mesh, PlacedMesh},
    glam::{Affine3A, Vec2, vec3},
    math::{Pose, Random},
    save::Save,
    scene::Look,
    simulation::{Chunk, Command, Simulation},
};

use super::{FLOOR, order, pose, run, start};

fn solver_bytes(simulation: &Simulation) -> usize {
    let save = Save::of(simulation).unwrap();
    save.to_bytes().unwrap().len() - save.without_solver().to_bytes().unwrap().len()
}

fn count(simulation: &Simulation, is: fn(&RigidBody) -> bool) -> usize {
    simulation.world().query::<&RigidBody>().iter().filter(|body| is(body)).count()
}

#[test]
fn a_pile_from_a_scene_commands_or_a_save_waits_for_room() {
    let body = "(shape: Box(0.5, 0.5, 0.5), at: (0, 1, 0))";
    let ground = format!("spawns: [(at: (30, 0, 30))], solids: [{FLOOR}]");
    let written = start(60.0, &format!("{ground}, bodies: [{}]", [body; 400].join(", ")));
    let [mut added, mut placed, mut loaded] = [(); 3].map(|()| start(60.0, &ground));
    (0..400).for_each(|_| _ = order(&mut added, &format!("AddBody{body}")));
    let apart = (0..400).map(|n| format!("AddBody(shape: Box(0.5, 0.5, 0.5), at: ({}, 5, {}))", n % 20, n / 20));
    let ids = Vec::from_iter(apart.map(|text| order(&mut placed, &text).unwrap()));
    placed.step(&[]);
    assert_eq!(count(&placed, RigidBody::is_waiting), 0);
    ids.into_iter().for_each(|id| _ = placed.apply(&Command::PlaceSolid { id, pose: Pose::at([0.0, 1.0, 0.0]) }));
    Save::of(&added).unwrap().load(&mut loaded).unwrap();
    for mut simulation in [written, added, placed, loaded] {
        simulation.step(&[]);
        assert_eq!(count(&simulation, RigidBody::is_waiting), 398);
        run(&mut simulation, 0.1);
        assert!(solver_bytes(&simulation) < 200_000, "{}", solver_bytes(&simulation));
    }
}

#[test]
fn a_pile_wells_up_until_all_are_out() {
    for shape in ["Box(0.5, 0.5, 0.5)", "Sphere(0.25)"] {
        let bodies = vec![format!("(shape: {shape}, at: (0, 0.25, 0))"); 20].join(", ");
        let mut simulation =
            start(60.0, &format!("spawns: [(at: (30, 0, 30))], solids: [{FLOOR}], bodies: [{bodies}]"));
        run(&mut simulation, 8.0);
        assert_eq!(count(&simulation, RigidBody::is_waiting), 0, "{shape}");
        let places = Vec::from_iter(simulation.frame().solids.iter().map(|solid| solid.pose.position));
        let is_apart = |(n, at): (usize, &_)| places[..n].iter().all(|other| other.distance(*at) > 0.45);
        assert!(places.len() == 20 && places.iter().enumerate().all(is_apart), "{shape}: {places:?}");
    }
}

#[test]
fn a_tight_stack_does_not_wait() {
    let crates = (0..125).map(|n| format!("(shape: Box(1, 1, 1), at: ({}, {}.5, {})),", n % 5, n / 25, n / 5 % 5));
    let cards =
        (0..60).map(|n| format!("(shape: Box(1, 0.01, 1), at: (9, {}, 0), yaw: {n}),", 0.005 + 0.01 * n as f32));
    let bodies = String::from_iter(crates.chain(cards));
    let mut simulation = start(60.0, &format!("spawns: [(at: (30, 0, 30))], solids: [{FLOOR}], bodies: [{bodies}]"));
    simulation.step(&[]);
    assert_eq!(count(&simulation, RigidBody::is_waiting), 0);
}

#[test]
fn bodies_rest_on_dense_ground_and_the_solver_sees_few_contacts() {
    for (cell, roughness) in [(0.01, 0.0), (0.02, 0.003), (0.1, 0.02)] {
        let (side, mut random) = ((3.0 / cell) as usize + 1, Random::new(1));
        let heights = (0..side * side).map(|_| -random.between(0.0, roughness)).collect();
        let field = Arc::new(Mesh::height_field(side, heights, Vec2::splat(cell)).unwrap());
        let placed = PlacedMesh::new(field, Affine3A::from_translation(vec3(-1.5, 0.0, -1.5))).unwrap();
        let chunk = Chunk::new("field", Collider::new([]).with_meshes(vec![(placed, Layers::NONE)])).unwrap();
        for (shape, height) in [
            ("Box(0.5, 0.3, 0.5), roll: 12, yaw: 30", 0.15),
            ("Hull([(-0.3, 0, -0.3), (0.3, 0, -0.3), (0, 0, 0.3), (0, 0.3, 0)]), pitch: 9", 0.0),
            ("Capsule(radius: 0.1, height: 0.6), roll: 80", 0.1),
            ("Sphere(0.15)", 0.15),
        ] {
            let mut simulation = start(60.0, "spawns: [(at: (0, -9, 90))], solids: [(at: (0, -10, 90))]");
            simulation
                .apply(&Command::AddChunk { chunk: chunk.clone(), pose: Pose::default(), look: Look::Hidden })
                .unwrap();
            order(&mut simulation, &format!("AddBody(name: \"it\", at: (0, 0.6, 0), shape: {shape})"));
            run(&mut simulation, 3.0);
            let (at, bytes) = (pose(&simulation, "it").position, solver_bytes(&simulation));
            let rests =
                (-roughness - 0.003..0.003).contains(&(at.y - height)) && count(&simulation, RigidBody::is_asleep) == 1;
            assert!(rests && bytes < 20_000, "{shape} on cells of {cell} m: {at}, {bytes} bytes");
        }
    }
}
