use gardariki_core::{
    bodies::{Character, CharacterSettings, Intent},
    glam::Vec3,
    simulation::Simulation,
};

use super::{FLOOR, order, player, press, run, sheet, start};

const HULLS: [&str; 3] = ["hull: Capsule", "hull: Box", "probes: Fitted"];

/// The player's centre in each tick of two seconds, while it goes from a terrace towards its side. That falls by `drop`
/// metres while it goes `out` metres along -Z from Z = 0.
fn leave_terrace(hull: &str, [drop, out]: [f32; 2], yaw: f32) -> Vec<Vec3> {
    let corners = [-30, 30].map(|x| format!("({x}, 0, 9), ({x}, {drop}, 9), ({x}, {drop}, 0), ({x}, 0, -{out})"));
    let player_ = format!("(at: (0, {drop}, 1), yaw: {yaw}, settings: ({hull}, stops_at_ledges: true))");
    let mut simulation =
        start(60.0, &format!("solids: [{FLOOR}, (shape: Hull([{}]))], player: {player_}", corners.join(", ")));
    press(&mut simulation, Intent::moving(1.0, 0.0));
    let tick = |simulation: &mut Simulation| (simulation.step(&[]), player(simulation)).1;
    (0..120).map(|_| tick(&mut simulation)).collect()
}

#[test]
fn one_who_stops_at_ledges_does_not_slip_down_a_cliff_that_leans() {
    for hull in HULLS {
        for (out, yaw) in [0.1, 0.4, 1.5].into_iter().flat_map(|out| [0.0, 35.0, 70.0].map(|yaw| (out, yaw))) {
            let way = leave_terrace(hull, [3.0, out], yaw);
            let sunk = way.iter().map(|at| way[0].y - at.y).fold(0.0, f32::max);
            assert!(sunk < 0.02 && way[119].z < 0.2, "{hull}, {out} m out, at {yaw}: {sunk} m, to {}", way[119]);
        }
    }
}

#[test]
fn one_who_stops_at_ledges_goes_down_a_steep_kerb() {
    for hull in HULLS {
        let way = leave_terrace(hull, [0.3, 0.2], 20.0);
        assert!(way[119].z < -5.0, "{hull}: {}", way[119]);
    }
}

#[test]
fn one_who_is_put_deep_in_a_rock_never_leaves_through_the_ground() {
    let ground = format!("(shape: {})", sheet([4, 4], 20.0));
    let mut simulation = start(60.0, &format!("solids: [{ground}, (shape: Box(9, 9, 9))], player: (at: (20, 0, 0))"));
    order(&mut simulation, "Teleport(id: 0, to: (at: (0, 0.01, 0)))");
    run(&mut simulation, 0.2);
    assert!(player(&simulation).y > 0.0, "{}", player(&simulation));
}

#[test]
fn one_who_is_wedged_never_turns_out_through_the_ground() {
    let (ground, slab) = (sheet([4, 4], 20.0), "(shape: Box(30, 0.5, 30), at: (0, 0.3, 0))");
    let mut character = Character::standing(Vec3::ZERO, &CharacterSettings::default());
    let simulation = start(60.0, &format!("solids: [(shape: {ground}), {slab}], player: (at: (20, 0, 0))"));
    character.centre = Vec3::Y * 0.15;
    assert!(!character.set_up(Vec3::X, &CharacterSettings::default(), &simulation.space()));
    assert_eq!(character.centre, Vec3::Y * 0.15);
}

#[test]
fn one_whose_middle_is_put_in_a_narrow_gap_finds_room_by_its_feet() {
    let shelves = [0.6, 1.1].map(|y| format!("(shape: Box(30, 0.05, 30), at: (0, {y}, 0))")).join(", ");
    for hull in &HULLS[..2] {
        let player_ = format!("(at: (0, 0, 0), settings: ({hull}))");
        let mut simulation =
            start(60.0, &format!("solids: [(shape: Box(99, 1, 99), at: (0, -4, 0)), {shelves}], player: {player_}"));
        run(&mut simulation, 1.0);
        assert!((player(&simulation).y + 2.1).abs() < 0.01, "{hull}: {}", player(&simulation));
    }
}
