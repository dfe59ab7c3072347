use super::*;

const JUMP: Intent = FORWARD.with_jump(true);

fn built_in(name: &str) -> Play {
    Play::new(gardariki_scenes::ALL.iter().find(|scene| scene.0 == name).unwrap().1)
}

#[test]
fn the_parkour_course_can_be_finished_without_a_fall() {
    let mut play = built_in("parkour");
    let peak = |play: &Play| play.player().velocity.y < 0.0;
    play.until(FORWARD.with_sprint(true), |play| play.feet().z < -5.8);
    play.until(JUMP.with_sprint(true), Play::stands);
    play.until(FORWARD, |play| play.feet().z < -15.8);
    play.until(JUMP, |play| play.stands() && play.feet().y > 1.9);
    play.until(FORWARD, |play| play.feet().z < -21.8);
    play.until(JUMP, |play| play.stands() && play.feet().y > 4.9);

    play.until(FORWARD, |play| play.feet().z < -28.1);
    play.until(JUMP, |play| play.feet().y > 5.5 && play.player().velocity.y < -4.0);
    play.hold(FORWARD, 1);
    play.until(JUMP, peak);
    play.until(JUMP.with_dash(true), Play::stands);

    play.until(FORWARD, |play| play.feet().z < -49.0);
    play.hold(IDLE, 20);
    play.look(90.0);
    play.hold(JUMP, 1);
    for yaw in [-90.0, 90.0].repeat(9) {
        play.until(JUMP, |play| play.player().wall.is_some() || play.stands());
        if play.feet().y > 13.9 {
            break;
        }
        play.hold(FORWARD, 1);
        play.look(yaw);
        play.hold(JUMP, 2);
    }
    play.look(0.0);
    play.until(FORWARD, |play| play.feet().z < -51.0);
    play.until(Intent::moving(0.0, if play.feet().x > 0.0 { -1.0 } else { 1.0 }), |play| play.feet().x.abs() < 0.4);

    play.until(FORWARD, |play| play.feet().z < -79.0);
    while play.feet().z > -93.5 {
        play.look(Gaze::along(vec3(0.0, 0.0, -95.0) - play.feet()).yaw);
        play.hold(if play.simulation.tick().is_multiple_of(25) { FORWARD } else { JUMP }, 1);
        assert!(play.simulation.tick() < 3000, "{}", play.feet());
    }
    while play.feet().y < 21.0 || !play.stands() {
        let way = (vec3(0.0, 0.0, -95.0) - play.feet() - play.player().velocity * 0.4).with_y(0.0);
        play.look(Gaze::along(way).yaw);
        play.hold(Intent::moving(way.length().min(1.0), 0.0).with_jump(!play.simulation.tick().is_multiple_of(22)), 1);
        assert!(play.simulation.tick() < 4000, "{}", play.feet());
    }
    assert!(!play.events.contains(&Event::Teleported { id: PLAYER }));
    play.look(Gaze::along(vec3(0.0, 0.0, -99.0) - play.feet()).yaw);
    play.until(FORWARD, |play| play.feet().y > 25.0);
    for kind in [Move::Sprint, Move::Mantle, Move::AirJump, Move::Dash, Move::WallJump, Move::Turn] {
        assert!(play.began(kind), "{kind:?}");
    }
}

#[test]
fn the_planet_is_walked_round_and_its_moon_is_visited() {
    let mut play = built_in("planet");
    let head_for = |play: &mut Play, goal: Vec3, done: &dyn Fn(&Play) -> bool| {
        for _ in 0..900 {
            let player = play.player();
            play.look(Gaze::along(player.orientation().conjugate() * (goal - player.centre)).yaw);
            play.hold(if play.stands() { FORWARD } else { IDLE }, 1);
            if done(play) {
                return;
            }
        }
        panic!("it got no further than {} on its way to {goal}", play.feet());
    };
    for goal in [Vec3::Z, Vec3::NEG_Y, Vec3::Z].map(|way| way * 14.0) {
        head_for(&mut play, goal, &|play| play.feet().distance(goal) < 0.5);
    }
    head_for(&mut play, Vec3::Y * 14.0, &|play| play.stands() && play.feet().y > 25.0);
    head_for(&mut play, vec3(5.0, 31.0, 0.0), &|play| play.stands() && play.feet().y < 15.0);
    assert!(!play.events.iter().any(|event| matches!(event, Event::Respawned { .. } | Event::FellOut { .. })));
}
