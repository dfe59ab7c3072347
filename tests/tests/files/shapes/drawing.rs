//! The draw mode, through a seat as a front-end has it.

use std::time::Duration;

use gardariki_core::{
    controls::{Action, Bindings},
    formats::GameFiles,
    glam::Vec2,
    link::{Link, Role, Seat},
    scene::Stage,
    simulation::Simulation,
    view::Viewer,
};

fn until(seat: &mut Seat, done: impl Fn(&Viewer) -> bool) {
    for _ in 0..3000 {
        seat.client().wait(Duration::from_millis(10));
        seat.update(1.0 / 60.0, 16.0 / 9.0).unwrap();
        if seat.viewer().is_some_and(&done) {
            return;
        }
    }
    panic!("it never happened: {:?}", seat.hud());
}

/// A floor, and a wall 2 m in front of the player.
fn drawing_seat() -> (Link, Seat) {
    let scene = "(solids: [(shape: Box(60, 1, 60), at: (0, -1, 0)), (shape: Box(60, 9, 1), at: (0, 0, -2.5))],
        spawns: [(at: (0, 0, 0))])";
    let stage = Stage::from_ron("yard", scene.as_bytes(), GameFiles::default()).unwrap();
    let link = Link::start(Simulation::new(&stage));
    let mut seat = Seat::new(link.client(), Bindings::default(), Role::Play);
    until(&mut seat, |viewer| viewer.frame().tick > 5);
    assert_eq!(seat.press(Action::DrawMode), None);
    (link, seat)
}

#[test]
fn a_stroke_is_previewed_and_falls_in_front_of_the_wall() {
    let (_link, mut seat) = drawing_seat();
    let lobed = |step: u8| {
        let angle = f32::from(step) * 0.1;
        Vec2::new(0.5, 0.3) + Vec2::from_angle(angle) * (0.2 + 0.07 * (3.0 * angle).sin())
    };
    (0..63).map(lobed).for_each(|at| seat.pen(at.x, at.y, true, 0.002));
    until(&mut seat, |viewer| viewer.draw_list().lines.len() > 62 + 6);
    let pose = seat.viewer().unwrap().pose();
    let ink = seat.viewer().unwrap().draw_list().lines.last().unwrap().to;
    assert!((ink - pose.eye).normalize().distance(pose.direction_through(lobed(62).x, lobed(62).y)) < 0.01);

    seat.pen(lobed(0).x, lobed(0).y, false, 0.002);
    until(&mut seat, |viewer| viewer.frame().solids.len() == 1);
    let viewer = seat.viewer().unwrap();
    let body = viewer.frame().solids[0].clone();
    assert!(viewer.draw_list().lines.is_empty() && body.collider.solid_pieces(body.layers).len() > 1);
    assert!(body.collider.bounds_at(body.pose).min.z > -2.0 && body.pose.position.x > 1.0, "{:?}", body.pose);
    until(&mut seat, |viewer| viewer.frame().solids[0].pose.position.y < 1.2);
}

#[test]
fn a_click_or_a_lost_pointer_adds_nothing_and_says_so() {
    let (_link, mut seat) = drawing_seat();
    for (x, down) in [(0.0, true), (f32::NAN, true), (1e30, true), (0.0, false)] {
        seat.pen(x, 0.0, down, f32::NAN);
    }
    assert!(seat.hud().iter().any(|line| line.contains("encloses too little")), "{:?}", seat.hud());
    seat.press(Action::DrawMode);
    assert!(!seat.is_drawing());
}
