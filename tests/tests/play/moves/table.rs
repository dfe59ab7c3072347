//! Every move on every kind of surface, still, moving and turning, must give what it does on level ground.

use gardariki_core::math::Pose;

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Convex,
    Mesh,
    /// Across the way, by [`TILT`].
    Tilted,
    /// Its floor is.
    OneWay,
}

/// Degrees.
const TILT: f32 = 8.0;
const MOTIONS: [&str; 3] = [
    "Still",
    "Path(stops: [(at: (0, 0, 0), wait: 0.1, speed: 6), (at: (400, 100, -300), speed: 6)])",
    "Spin(speed: 12)",
];

/// A character on a course, which is a mover. It starts at the origin, and looks along the course's -Z.
struct Course {
    simulation: Simulation,
    form: Form,
    /// Its feet after each tick, in the course's frame and as if that were level.
    path: Vec<Vec3>,
}

impl Course {
    /// `thing` is a box that stands before it: its height, how far off it begins, and its other fields.
    fn stage(form: Form, motion: &str, settings: &str, thing: Option<(f32, f32, &str)>) -> Stage {
        let block = |size: Vec3, at: Vec3, fields: &str| {
            let Vec3 { x, y, z } = size;
            let corners = (0..8).map(|n| [n & 1, n >> 1 & 1, n >> 2].map(|bit| bit as f32));
            let corners = corners.map(|[i, j, k]| format!("({}, {}, {}),", (i - 0.5) * x, j * y, (k - 0.5) * z));
            let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
            let triangles = quads.map(|[a, b, c, d]| format!("({a}, {b}, {c}), ({a}, {c}, {d}),")).concat();
            let shape = match form {
                Form::Mesh if !fields.contains("water") => {
                    format!("Mesh(vertices: [{}], triangles: [{triangles}])", String::from_iter(corners))
                }
                _ => format!("Box({x}, {y}, {z})"),
            };
            let roll = if form == Form::Tilted && !fields.contains("water") { TILT } else { 0.0 };
            format!("(shape: {shape}, at: ({}, {}, {}), roll: {roll}, {fields}),", at.x, at.y, at.z)
        };
        let floor =
            block(vec3(24.0, 0.1, 24.0), Vec3::NEG_Y * 0.1, if form == Form::OneWay { "one_way: true" } else { "" });
        // Water reaches under the low side of a tilted floor.
        let sunk = if thing == WATER { 2.0 } else { 0.0 };
        let thing = thing
            .map(|(high, off, fields)| block(vec3(20.0, high + sunk, 20.0), vec3(0.0, -sunk, -off - 10.0), fields));
        let course = format!("(name: \"course\", motion: {motion}, solids: [{floor}{}])", thing.unwrap_or_default());
        stage(&format!(
            "(solids: [(at: (0, -90, 0))], spawns: [(at: (0, 0.08, 0))], movers: [{course}], player: (settings: ({settings})))"
        ))
    }

    fn hold(&mut self, intent: Intent, seconds: f32) -> &mut Self {
        let course = self.simulation.find("course").unwrap();
        for _ in 0..((seconds / self.simulation.tick_seconds()).round() as u32).max(1) {
            let gaze = Gaze::along(self.simulation.get::<Pose>(course).unwrap().rotation * Vec3::NEG_Z);
            self.simulation.step(&[Command::Look { id: PLAYER, gaze }, Command::Intent { id: PLAYER, intent }]);
            let feet = self.simulation.get::<Pose>(course).unwrap().to_local(self.simulation.feet(PLAYER).unwrap());
            let slope = if self.form == Form::Tilted { TILT.to_radians().tan() } else { 0.0 };
            self.path.push(feet - Vec3::Y * slope * feet.x);
        }
        self
    }

    /// Metres from where it stood at first.
    fn gone(&self) -> Vec3 {
        self.path[self.path.len() - 1] - self.path[0]
    }

    fn highest(&self) -> f32 {
        self.path.iter().map(|feet| feet.y - self.path[0].y).fold(0.0, f32::max)
    }

    /// Its velocity over the last sixth of a second.
    fn pace(&self) -> Vec3 {
        let ticks = (1.0 / 6.0 / self.simulation.tick_seconds()).round() as usize;
        (self.path[self.path.len() - 1] - self.path[self.path.len() - 1 - ticks]) * 6.0
    }
}

/// A name, settings, what stands before it, what it does and measures, the right value, and how near it must come.
type Row = (&'static str, &'static str, Option<(f32, f32, &'static str)>, fn(&mut Course) -> f32, f32, f32);

const JUMP: Intent = IDLE.with_jump(true);
const LEAP: Intent = FORWARD.with_jump(true);
const WATER: Option<(f32, f32, &str)> = Some((3.0, -9.0, "layers: [\"water\"]"));
const LADDER: Option<(f32, f32, &str)> = Some((3.0, 0.5, "ladder: true"));
const WALL: Option<(f32, f32, &str)> = Some((9.0, 0.5, ""));

const ROWS: &[Row] = &[
    ("stand", "", None, |run| run.hold(IDLE, 0.5).gone().length(), 0.0, 0.005),
    ("walk", "", None, |run| run.hold(FORWARD, 0.4).pace().z, -5.0, 0.02),
    ("sprint", "sprint_speed: 9", None, |run| run.hold(FORWARD.with_sprint(true), 0.5).pace().z, -9.0, 0.03),
    ("crouch", "", None, |run| run.hold(FORWARD.with_crouch(true), 0.4).pace().z, -2.0, 0.02),
    ("step", "", Some((0.3, 0.6, "")), |run| run.hold(FORWARD, 0.5).gone().y, 0.3, 0.02),
    ("jump", "", None, |run| run.hold(JUMP, 0.5).highest(), 1.056, 0.02),
    ("land in place", "", None, |run| run.hold(JUMP, 0.8).gone().length(), 0.0, 0.02),
    ("short jump", "jump_cut: 0.5", None, |run| run.hold(JUMP, 1.0 / 6.0).hold(IDLE, 0.2).highest(), 0.868, 0.02),
    ("air jump", "air_jumps: 1", None, |run| run.hold(JUMP, 0.0).hold(IDLE, 0.3).hold(JUMP, 0.4).highest(), 2.11, 0.03),
    ("fall limit", "jump_speed: 9, max_fall_speed: 2", None, |run| run.hold(JUMP, 0.8).pace().y, -2.0, 0.02),
    ("dash", "dash_speed: 15", None, |run| run.hold(IDLE.with_dash(true), 0.4).gone().z, -3.0, 0.03),
    (
        "air dash",
        "dash_speed: 15",
        None,
        |run| run.hold(JUMP, 0.3).hold(IDLE.with_dash(true), 0.7).gone().z,
        -3.0,
        0.05,
    ),
    (
        "mantle",
        "mantle_height: 2.2",
        Some((2.0, 0.5, "")),
        |run| run.hold(LEAP, 0.3).hold(IDLE, 0.8).gone().y,
        2.0,
        0.05,
    ),
    ("wall slide", "jump_speed: 9, wall_slide_speed: 1", WALL, |run| run.hold(LEAP, 0.8).pace().y, -1.0, 0.03),
    (
        "wall jump",
        "wall_jump_speed: 7",
        WALL,
        |run| run.hold(LEAP, 0.3).hold(FORWARD, 0.0).hold(JUMP, 0.2).pace().z,
        7.0,
        0.05,
    ),
    (
        "ledge stop",
        "stops_at_ledges: true, speed: 12",
        None,
        |run| run.hold(FORWARD, 1.4).gone().with_x(0.0).distance(Vec3::NEG_Z * 12.0),
        0.0,
        // A box may hang by a corner.
        0.43,
    ),
    ("ladder", "", LADDER, |run| run.hold(FORWARD, 0.6).pace().y, 2.5, 0.03),
    ("ladder's top", "", LADDER, |run| run.hold(FORWARD, 1.8).hold(IDLE, 0.3).gone().y, 3.0, 0.06),
    (
        "hang on a ladder",
        "",
        LADDER,
        |run| run.hold(FORWARD, 0.5).hold(IDLE, 0.5).pace().truncate().length(),
        0.0,
        0.02,
    ),
    ("swim", "", WATER, |run| run.hold(FORWARD, 1.2).pace().z, -3.0, 0.05),
    ("float", "", WATER, |run| run.hold(JUMP, 2.0).pace().length(), 0.0, 0.05),
];

#[test]
fn every_move_gives_the_same_on_every_surface() {
    let mut faults = Vec::new();
    for (number, &(name, settings, thing, measure, right, within)) in ROWS.iter().enumerate() {
        for (form, motion) in [Form::Convex, Form::Mesh, Form::Tilted, Form::OneWay]
            .iter()
            .flat_map(|&form| MOTIONS.map(|motion| (form, motion)))
        {
            let stage = Course::stage(form, motion, settings, thing);
            for (index, rate) in [30.0, 60.0, 144.0].into_iter().enumerate() {
                let hull = ["Capsule", "Box"][(number + index) % 2];
                let mut course = Course { simulation: Simulation::new(&stage), form, path: Vec::new() };
                for text in
                    [format!("TickRate({rate})"), format!("Tune(id: (0), settings: (hull: {hull}, {settings}))")]
                {
                    course.simulation.apply(&text.parse().unwrap()).unwrap();
                }
                course.hold(IDLE, if thing == WATER { 1.0 } else { 0.2 });
                course.path.drain(..course.path.len() - 1);
                let found = measure(&mut course);
                if (found - right).abs() > within {
                    faults.push(format!("{name}: {found}, not {right}: {form:?}, {}, {rate} Hz, {hull}", &motion[..4]));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_drop_goes_through_a_one_way_floor_however_that_moves() {
    for (motion, rate) in MOTIONS.into_iter().flat_map(|motion| [30.0, 60.0, 144.0].map(|rate| (motion, rate))) {
        let simulation = Simulation::new(&Course::stage(Form::OneWay, motion, "", None));
        let mut course = Course { simulation, form: Form::OneWay, path: Vec::new() };
        course.simulation.apply(&Command::TickRate(rate)).unwrap();
        let gone = course.hold(IDLE, 0.3).hold(JUMP.with_crouch(true), 0.5).gone();
        assert!((-2.9..-2.3).contains(&gone.y), "{motion}, {rate} Hz: {gone}");
    }
}
