//! Moves on surfaces that lean, move, turn or let one through, at three tick rates.

use super::*;

const FLOOR: &str = "(shape: Box(60, 1, 60), at: (0, -1, 0))";
const RATES: [f32; 3] = [30.0, 60.0, 144.0];

/// A character, and what it has been through.
struct Run {
    play: Play,
    rate: f32,
    /// Its feet and its ground after each tick.
    path: Vec<(Vec3, Ground)>,
}

impl Run {
    fn hold(&mut self, intent: Intent, seconds: f32) -> &mut Self {
        for _ in 0..((seconds * self.rate).round() as u32).max(1) {
            self.play.hold(intent, 1);
            self.path.push((self.play.feet(), self.play.player().ground));
        }
        self
    }

    fn pitch(&mut self, pitch: f32) -> &mut Self {
        self.play.step(&[Command::Look { id: PLAYER, gaze: Gaze { pitch, ..self.play.player().gaze } }]);
        self
    }

    fn highest(&self) -> f32 {
        self.path.iter().map(|(feet, _)| feet.y).fold(f32::MIN, f32::max)
    }

    /// Its velocity over the last half second.
    fn pace(&self) -> Vec3 {
        (self.play.feet() - self.path[self.path.len() - 1 - self.rate as usize / 2].0) * 2.0
    }

    #[track_caller]
    fn expect(&self, is_right: bool, what: impl std::fmt::Display) {
        let (ground, feet) = (self.play.player().ground, self.play.feet());
        assert!(
            is_right,
            "{what}: at {} Hz it ends {ground:?} at {feet}, after {} m at most",
            self.rate,
            self.highest()
        );
    }
}

fn runs(scene: &str) -> [Run; 3] {
    let stage = stage(&format!("({scene})"));
    RATES.map(|rate| {
        let mut simulation = Simulation::new(&stage);
        simulation.apply(&Command::TickRate(rate)).unwrap();
        Run { play: Play { simulation, events: Vec::new() }, rate, path: Vec::new() }
    })
}

fn jumping(mut intent: Intent) -> Intent {
    intent.jump = true;
    intent
}

#[test]
fn a_ladder_is_climbed_at_its_speed_however_it_leans() {
    for (pitch, hull) in [-25, -14, -3, 0, 10].into_iter().flat_map(|pitch| [(pitch, "Capsule"), (pitch, "Box")]) {
        let ladder = format!("(shape: Box(1, 12, 0.2), pitch: {pitch}, ladder: true)");
        let scene =
            format!("solids: [{FLOOR}, {ladder}], spawns: [(at: (0, 0, 1.5))], player: (settings: (hull: {hull}))");
        for mut run in runs(&scene) {
            run.hold(FORWARD, 2.5);
            run.expect(run.play.feet().y > 4.0 && (run.pace().length() - 2.5).abs() < 0.05, format!("{pitch}° {hull}"));
            run.hold(Intent::moving(-1.0, 0.0), 3.0);
            run.expect(run.play.stands() && run.play.feet().y < 0.01, format!("down, {pitch}° {hull}"));
        }
    }
}

#[test]
fn a_ladder_is_taken_from_a_slope() {
    for (pitch, hull) in [-20, 5, 30].into_iter().flat_map(|pitch| [(pitch, "Capsule"), (pitch, "Box")]) {
        let solids = format!("(shape: Box(9, 0.1, 9), pitch: {pitch}), (shape: Box(1, 12, 0.2), ladder: true)");
        for mut run in
            runs(&format!("solids: [{solids}], spawns: [(at: (0, 0.8, 1))], player: (settings: (hull: {hull}))"))
        {
            run.hold(IDLE, 0.5).hold(FORWARD, 1.0);
            run.expect((run.pace().y - 2.5).abs() < 0.05, format!("{pitch}° {hull}"));
        }
    }
}

#[test]
fn a_ladder_is_taken_from_the_roof() {
    let tower = "(shape: Box(8, 9, 8), at: (0, 0, -4), ladder: true)";
    let scene = format!("solids: [{FLOOR}, {tower}], spawns: [(at: (0, 9, -0.5))]");
    for (pitch, back) in [(0.0, -1.0), (0.0, -0.3), (-60.0, -0.5)] {
        for mut run in runs(&scene) {
            run.pitch(pitch).hold(Intent::moving(back, 0.0), 1.6);
            let has_fallen = run.path.iter().any(|&(feet, ground)| ground == Ground::Air && feet.y < 8.9);
            run.expect(run.play.player().ground == Ground::Ladder && !has_fallen, format!("{pitch}°, {back}"));
            run.expect(run.pace().y < -0.5, "it goes down");
        }
    }
    for mut run in runs(&scene.replace("-0.5))", "-0.5), yaw: 180)")) {
        run.hold(FORWARD, 1.6);
        run.expect(run.play.feet().z > 4.0, "one who runs off the roof is let go");
    }
}

#[test]
fn a_one_way_lift_catches_one_who_falls_on_it() {
    let sheet = "Mesh(vertices: [(-5, 0, 5), (5, 0, 5), (0, 0, -5)], triangles: [(0, 1, 2)])";
    for (shape, top) in [(sheet, 0.0), ("Box(5, 0.02, 5)", 0.02)] {
        for (speed, height) in [(1, 2.0), (3, 2.7), (3, 3.4), (8, 3.0)] {
            let path = format!("Path(stops: [(at: (0, 0, 0), speed: {speed}), (at: (0, 50, 0), speed: {speed})])");
            let lift = format!("(at: (0, 1, 0), motion: {path}, solids: [(shape: {shape}, one_way: true)])");
            for mut run in runs(&format!("solids: [{FLOOR}], spawns: [(at: (0, {height}, 0))], movers: [{lift}]")) {
                run.hold(IDLE, 2.0);
                run.expect((run.play.feet().y - (1.0 + top + 2.0 * speed as f32)).abs() < 0.02, format!("{speed} m/s"));
            }
        }
    }
}

#[test]
fn a_dash_in_the_air_gains_no_height_on_a_steep_slope() {
    for depth in [2.4, 1.8, 0.8] {
        let cliff = format!("(shape: Ramp(10, 3, {depth}), at: (0, 0, {}))", -depth / 2.0);
        let scene =
            format!("solids: [{FLOOR}, {cliff}], spawns: [(at: (0, 0, 0.7))], player: (settings: (dash_speed: 20))");
        for mut run in runs(&scene) {
            let mut dash = FORWARD;
            dash.dash = true;
            run.hold(IDLE, 0.1).hold(jumping(IDLE), 0.3).hold(dash, 0.2);
            run.expect((0.9..1.1).contains(&run.highest()), depth);
        }
    }
}

#[test]
fn a_spring_is_never_cut_short_by_a_press_and_gives_back_the_air_jump() {
    let spring = "triggers: [(size: (2, 0.3, 2), effect: Push(0, 20, 0))], player: (settings: (air_jumps: 1))";
    let scene = format!("solids: [{FLOOR}], spawns: [(at: (0, 2, 0))], {spring}");
    for ((mut plain, mut pressed), mut spent) in runs(&scene).into_iter().zip(runs(&scene)).zip(runs(&scene)) {
        plain.hold(IDLE, 2.0);
        pressed.hold(IDLE, 0.6).hold(jumping(IDLE), 0.0).hold(IDLE, 1.4);
        pressed.expect(pressed.highest() >= plain.highest(), "a press on the way up");
        spent.hold(IDLE, 0.1).hold(jumping(IDLE), 0.0).hold(IDLE, 2.1).hold(jumping(IDLE), 0.0);
        spent.expect(spent.play.player().velocity.y > 5.0, "a second air jump");
    }
}

#[test]
fn a_swimmer_rests_at_the_surface() {
    let pool = r#"(shape: Box(30, 1, 30), at: (0, -6, 0)), (shape: Box(30, 5, 30), at: (0, -5, 0), layers: ["water"])"#;
    for (pitch, intent) in [(0.0, jumping(IDLE)), (60.0, FORWARD)] {
        for mut run in runs(&format!("solids: [{pool}], spawns: [(at: (0, -3, 5))]")) {
            run.pitch(pitch).hold(intent, 3.0);
            run.expect(run.path.iter().all(|step| step.1 == Ground::Swimming), "it never leaves the water");
            run.expect(run.pace().y.abs() < 0.01 && (run.play.feet().y + 0.86).abs() < 0.02, "its waist is just under");
        }
    }
}

#[test]
fn a_jump_clears_an_escalator_as_it_does_still_ground() {
    for (pitch, speed) in [(0, 0), (25, -4), (25, 3), (-15, -4)] {
        let belt = format!("(shape: Box(3, 1, 80), at: (0, -1, 0), pitch: {pitch}, conveyor: (0, 0, {speed}))");
        for mut run in runs(&format!("solids: [{belt}], spawns: [(at: (0, 0.4, 0))]")) {
            let start = run.hold(IDLE, 0.7).play.feet();
            run.path.clear();
            run.hold(jumping(IDLE), 0.8);
            let above = |feet: Vec3| (feet - start).y + (feet - start).z * (pitch as f32).to_radians().tan();
            let most = run.path.iter().map(|step| above(step.0)).fold(0.0, f32::max);
            run.expect((most - 1.06).abs() < 0.03, format!("{pitch}°, {speed} m/s: it clears {most} m"));
        }
    }
}

#[test]
fn a_mantle_ends_on_top_of_what_turns() {
    for speed in [0, 40, -80] {
        let drum =
            format!("(solids: [(shape: Cylinder(radius: 2.5, height: 2, sides: 32))], motion: Spin(speed: {speed}))");
        let climber = "spawns: [(at: (0, 0, 3))], player: (settings: (mantle_height: 2.2))";
        for mut run in runs(&format!("solids: [{FLOOR}], {climber}, movers: [{drum}]")) {
            run.hold(IDLE, 0.05).hold(jumping(FORWARD), 0.4).hold(IDLE, 1.5);
            run.expect(run.play.stands() && (run.play.feet().y - 2.0).abs() < 0.01, speed);
        }
    }
}

#[test]
fn a_wall_slide_keeps_its_speed_on_a_wall_that_leans() {
    for pitch in [0.0_f32, -6.0, -12.0] {
        let wall = format!("(shape: Box(80, 30, 1), at: (0, 0, -0.5), pitch: {pitch})");
        let start = format!("(at: (0, 20, {}), yaw: 60)", 20.0 * pitch.to_radians().tan() + 0.4);
        let scene = format!("solids: [{FLOOR}, {wall}], spawns: [{start}], player: (settings: (wall_slide_speed: 1))");
        for mut run in runs(&scene) {
            run.hold(FORWARD, 2.0);
            run.expect((run.pace().y + 1.0).abs() < 0.05, format!("{pitch}°: {}", run.pace()));
        }
    }
}

#[test]
fn a_box_that_pushes_between_two_domes_comes_to_rest() {
    for sides in [16, 24, 48] {
        let rings = sides / 4;
        let corner = |index: u32| {
            let [rise, round] =
                [index / sides, index % sides].map(|step| (360.0 * step as f32 / sides as f32).to_radians());
            format!("({}, {}, {})", 4.0 * rise.cos() * round.cos(), 4.0 * rise.sin(), 4.0 * rise.cos() * round.sin())
        };
        let quad = |one: u32| {
            let next = one - one % sides + (one + 1) % sides;
            format!("({one}, {0}, {next}), ({next}, {0}, {1})", one + sides, next + sides)
        };
        let corners = Vec::from_iter((0..(rings + 1) * sides).map(corner)).join(", ");
        let triangles = Vec::from_iter((0..rings * sides).map(quad)).join(", ");
        let shape = format!("Mesh(vertices: [{corners}], triangles: [{triangles}])");
        let domes = format!("(shape: {shape}, at: (-4.2, 0, 0), copies: 2, spacing: (8.4, 0, 0))");
        let player = "spawns: [(at: (0, 0, 5))], player: (settings: (hull: Box))";
        for mut run in runs(&format!("solids: [{FLOOR}, {domes}], {player}")) {
            run.hold(FORWARD, 4.0).path.clear();
            let way: f32 = run.hold(FORWARD, 1.0).path.windows(2).map(|pair| pair[0].0.distance(pair[1].0)).sum();
            run.expect(way < 0.005, format!("{sides} sides: it goes {way} m in a second"));
        }
    }
}

#[test]
fn gravity_that_flips_aboard_a_ship_leaves_one_in_step_with_it() {
    let decks = "[(shape: Box(12, 0.3, 12), at: (0, -0.3, 0)), (shape: Box(12, 0.3, 12), at: (0, 4, 0))]";
    let path = "Path(stops: [(at: (0, 0, 0), wait: 0.2, speed: 30), (at: (600, 0, 0), speed: 30)])";
    let ship = format!("movers: [(solids: {decks}, motion: {path})]");
    for mut run in runs(&format!("solids: [(at: (0, -40, 0))], spawns: [(at: (0, 0, 0))], {ship}")) {
        run.hold(IDLE, 1.0).play.simulation.apply(&Command::Gravity(Gravity::Along(0.0, 1.0, 0.0))).unwrap();
        run.path.drain(..run.path.len() - 1);
        run.hold(IDLE, 1.5);
        let is_in_step = run.path.windows(2).all(|pair| (pair[1].0.x - pair[0].0.x - 30.0 / run.rate).abs() < 0.01);
        run.expect(is_in_step && run.play.stands() && run.play.feet().y > 3.9, "on the ceiling");
    }
}
