//! The course that every host plays, and what must happen on it.

use std::{fmt::Write, ops::Range};

use gardariki_core::{
    bodies::Intent,
    glam::{Mat3A, Quat, Vec3},
    math::Pose,
};

/// A box's half size, its centre, its grip and its belt.
type Still = ([f32; 3], [f32; 3], f32, [f32; 3]);

const ICE: f32 = 0.1;
pub const STILL: [Still; 4] = [
    ([20.0, 0.5, 12.0], [0.0, -0.5, 8.0], 1.0, [0.0; 3]),
    ([10.0, 0.5, 10.0], [-10.0, -0.5, -14.0], ICE, [0.0; 3]),
    ([10.0, 0.5, 10.0], [10.0, -0.5, -14.0], 1.0, [2.0, 0.0, -0.75]),
    ([0.5, 10.0, 12.0], [20.5, 10.0, 8.0], 1.0, [0.0; 3]),
];
/// The half size and the first centre of a ferry, a ram, a turntable and a lid.
pub const MOVERS: [([f32; 3], [f32; 3]); 4] = [
    ([3.0, 0.25, 3.0], [-14.0, 1.0, 8.0]),
    ([0.5, 1.0, 2.0], [-4.0, 1.0, 16.0]),
    ([3.0, 0.25, 3.0], [8.0, 1.0, 8.0]),
    ([1.5, 0.25, 1.5], [0.0, 3.0, 5.0]),
];

#[derive(Clone, Copy)]
pub enum Line {
    /// Teleports the character.
    Place(Vec3),
    /// Gives it an up of its own.
    Up(Vec3),
    /// Moves a mover over the next tick. The cosine and sine of its turn about Y are for a host that takes matrices.
    Move(usize, Pose, [f32; 2]),
    /// Runs a tick with these keys and this yaw.
    Tick(Intent, f32),
}

/// A character after a tick.
#[derive(Clone, Copy, Debug)]
pub struct Seen {
    pub feet: Vec3,
    pub velocity: Vec3,
    pub crushed: bool,
}

pub struct Leg {
    pub name: &'static str,
    pub ticks: Range<usize>,
    pub has_mover: bool,
    /// Whether what the leg is there for really happens.
    pub happens: fn(&[Seen]) -> bool,
}

#[derive(Default)]
pub struct Course {
    pub lines: Vec<Line>,
    pub legs: Vec<Leg>,
}

/// A cosine and a sine whose squares add up to exactly 1, so that no host's normalising changes their matrix.
fn exact_turn(radians: f32) -> (Quat, [f32; 2]) {
    let nearby = (0..).map(|nudge| (radians + nudge as f32 * 1e-6).sin_cos());
    let (sin, cos) = nearby.into_iter().find(|(sin, cos)| sin * sin + cos * cos == 1.0).unwrap();
    let matrix = Mat3A::from_cols_array(&[cos, 0.0, -sin, 0.0, 1.0, 0.0, sin, 0.0, cos]);
    (Quat::from_mat3a(&matrix).normalize(), [cos, sin])
}

fn shifted(mover: usize, by: Vec3) -> Option<Line> {
    Some(Line::Move(mover, Pose { position: Vec3::from(MOVERS[mover].1) + by, rotation: Quat::IDENTITY }, [1.0, 0.0]))
}

fn keys(tick: usize, forward: Range<usize>, jump: Range<usize>) -> Intent {
    Intent::moving(forward.contains(&tick).into(), 0.0).with_jump(jump.contains(&tick))
}

impl Course {
    pub fn new() -> Self {
        let mut course = Self::default();
        course.leg(
            ("ground", [-10.0, 0.0, 1.0], 110),
            |tick| (None, keys(tick, 0..60, 10..12), -90.0 - 0.3 * tick as f32),
            |seen| seen[30].feet.y > 0.9 && seen[109].feet.x > -6.0 && seen[109].velocity == Vec3::ZERO,
        );
        course.leg(
            ("ice", [-10.0, 0.0, -1.0], 120),
            |tick| (None, keys(tick, 0..60, 0..0), 0.4 * tick as f32),
            |seen| seen[119].feet.distance(seen[60].feet) > 2.0 && seen[119].velocity.length() > 0.3,
        );
        course.leg(
            ("belt", [3.0, 0.0, -8.0], 150),
            |tick| (None, keys(tick, 100..150, 45..47), 60.0),
            |seen| seen[44].feet.x > 4.3 && seen[65].feet.y > 0.9 && (seen[99].feet.x - 6.3).abs() < 0.2,
        );
        course.leg(
            ("ferry", [-14.0, 1.25, 8.0], 150),
            |tick| {
                let gone = tick.saturating_sub(5) as f32;
                (shifted(0, Vec3::new(0.03, 0.01, 0.0) * gone), keys(tick, 110..130, 45..47), 20.0)
            },
            |seen| seen[65].feet.y > 2.6 && seen[105].feet.distance(Vec3::new(-11.0, 2.25, 8.0)) < 0.05,
        );
        course.leg(
            ("ram", [-2.5, 0.0, 16.0], 80),
            |tick| (shifted(1, Vec3::X * 0.04 * tick as f32), keys(tick, 60..80, 0..0), 50.0),
            |seen| seen[10].feet.x == -2.5 && (seen[59].feet.x + 0.84).abs() < 0.02,
        );
        course.leg(
            ("turntable", [10.0, 1.25, 8.0], 200),
            |tick| {
                let (rotation, turn) = exact_turn(tick.saturating_sub(5) as f32 * std::f32::consts::PI / 120.0);
                let pose = Pose { position: MOVERS[2].1.into(), rotation };
                (Some(Line::Move(2, pose, turn)), keys(tick, 130..150, 150..152), -90.0)
            },
            |seen| seen[125].feet.distance(Vec3::new(6.0, 1.25, 8.0)) < 0.05,
        );
        course.leg(
            ("wall", [17.0, 0.0, 12.0], 200),
            |tick| {
                let up = [(5, Vec3::NEG_X), (130, Vec3::Y)].into_iter().find(|up| up.0 == tick);
                (up.map(|up| Line::Up(up.1)), keys(tick, 50..120, 70..72), -25.0)
            },
            |seen| (seen[125].feet.x - 20.0).abs() < 0.01 && seen[125].feet.y > 2.0 && seen[199].feet.y < 0.01,
        );
        course.leg(
            ("crusher", [0.0, 0.0, 5.0], 60),
            |tick| (shifted(3, Vec3::Y * -0.03 * tick as f32), Intent::default(), 0.0),
            |seen| !seen[25].crushed && seen[40..].iter().all(|seen| seen.crushed && seen.feet.y.abs() < 0.01),
        );
        course
    }

    fn leg(
        &mut self,
        (name, start, count): (&'static str, [f32; 3], usize),
        each: impl Fn(usize) -> (Option<Line>, Intent, f32),
        happens: fn(&[Seen]) -> bool,
    ) {
        let (first, mut has_mover) = (self.legs.last().map_or(0, |leg| leg.ticks.end), false);
        self.lines.push(Line::Place(start.into()));
        for (line, intent, yaw) in (0..count).map(each) {
            has_mover |= matches!(line, Some(Line::Move(..)));
            self.lines.extend(line.into_iter().chain([Line::Tick(intent, yaw)]));
        }
        self.legs.push(Leg { name, ticks: first..first + count, has_mover, happens });
    }

    /// The still solids, for a host that reads scenes.
    pub fn scene() -> String {
        let solids = STILL.map(|([x, y, z], [at_x, at_y, at_z], grip, [belt_x, belt_y, belt_z])| {
            let (size, material) = ((x * 2.0, y * 2.0, z * 2.0), if grip == ICE { "ice" } else { "" });
            let (at, belt) = ((at_x, at_y - y, at_z), (belt_x, belt_y, belt_z));
            format!("(shape: Box{size:?}, at: {at:?}, material: {material:?}, conveyor: {belt:?})")
        });
        let rules = "(player: false, cameras: false)";
        format!("(rules: {rules}, frictions: {{\"ice\": {ICE}}}, solids: [{}])", solids.join(", "))
    }

    /// A word and some numbers on each line. They have a double's digits, so that any reader gets the same singles.
    pub fn script(&self) -> String {
        let mut text = String::new();
        let mut write = |word: &str, numbers: &[&[f32]]| {
            let numbers: Vec<_> = numbers.concat().into_iter().map(|number| f64::from(number).to_string()).collect();
            writeln!(text, "{word} {}", numbers.join(" ")).unwrap();
        };
        STILL.iter().for_each(|(half, centre, grip, belt)| write("still", &[half, centre, belt, &[*grip]]));
        MOVERS.iter().for_each(|(half, centre)| write("mover", &[half, centre]));
        for line in &self.lines {
            match *line {
                Line::Place(feet) => write("place", &[&feet.to_array()]),
                Line::Up(up) => write("up", &[&up.to_array()]),
                Line::Move(mover, Pose { position, rotation }, turn) => {
                    write("move", &[&position.to_array(), &rotation.to_array(), &turn, &[mover as f32]]);
                }
                Line::Tick(intent, yaw) => write("tick", &[&[intent.forward, intent.jump.into(), yaw]]),
            }
        }
        text
    }
}
