//! A world as text, made from a seed.
//!
//! A way from one tick to the next may bend, so no ray can tell whether it crossed something. Instead the room is sealed,
//! and is cut up by thin things that leave no way round: what is named `wall` fills the room where its own X is zero, and
//! what is named `cabin` is closed.

use std::{fmt, ops::Range};

use gardariki_core::{
    glam::{Vec3, vec3},
    math::{Bounds, Random},
};

pub const HEIGHT: f32 = 7.0;
/// A cabin's inside, about its origin.
pub const CABIN: Bounds = Bounds { min: vec3(-1.5, 0.0, -1.5), max: vec3(1.5, 3.0, 1.5) };

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// Of one of the scene's lists.
    Listed(&'static str, String),
    /// A field of the scene.
    Field(String),
    /// A command for each of some ticks. `$character`, `$presser`, `$solid`, `$body`, `$joint` and `$mover` stand for the id of the
    /// `pick`th of their kind, and `$onward` for its pose after a tick at `velocity`. `$keys` is a random intent, and
    /// `$hills` adds a height field at `velocity`.
    Order { ticks: Range<u64>, text: String, pick: usize, velocity: Vec3 },
}

#[derive(Clone, Debug)]
pub struct Recipe {
    pub seed: u64,
    pub room: Bounds,
    pub shell: String,
    pub rate: f32,
    pub threads: usize,
    pub ticks: u64,
    /// Metres by which characters are put higher. Where a scene's own up is down, its floor is a ceiling to stand on.
    pub lift: f32,
    /// What can be left out.
    pub entries: Vec<Entry>,
}

pub fn ron(Vec3 { x, y, z }: Vec3) -> String {
    format!("({x}, {y}, {z})")
}

/// The six sides of a box, from outside.
fn shell(inside: Bounds, thickness: Option<f32>) -> String {
    let Some(thickness) = thickness else {
        let corners = inside.corners().map(ron).join(", ");
        let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = quads.map(|[a, b, c, d]| format!("({a}, {b}, {c}), ({a}, {c}, {d})")).join(", ");
        return format!("(shape: Mesh(vertices: [{corners}], triangles: [{triangles}]))");
    };
    let outside = inside.grown(Vec3::splat(thickness));
    let pair = |axis: usize| {
        let (mut size, mut spacing) = (outside.size(), Vec3::ZERO);
        (size[axis], spacing[axis]) = (thickness, inside.size()[axis] + thickness);
        let at = outside.min + (size / 2.0).with_y(0.0);
        format!("(shape: Box{}, at: {}, copies: 2, spacing: {})", ron(size), ron(at), ron(spacing))
    };
    [0, 1, 2].map(pair).join(", ")
}

struct Maker {
    random: Random,
    recipe: Recipe,
}

impl Recipe {
    pub fn new(seed: u64) -> Self {
        let recipe = Self::lifted(seed, 0.0);
        let is_tilted =
            recipe.entries.iter().any(|it| matches!(it, Entry::Field(field) if field.starts_with("gravity")));
        if is_tilted { Self::lifted(seed, 1.0) } else { recipe }
    }

    fn lifted(seed: u64, lift: f32) -> Self {
        let mut random = Random::new(seed);
        let rate = [10.0, 20.0, 30.0, 60.0, 60.0, 60.0, 144.0, 1000.0][random.below(8)];
        let far = [0.0, 0.0, 900.0, if rate > 60.0 { 0.0 } else { 10_000.0 }][random.below(4)];
        let (origin, half) = (vec3(far, 0.0, -far / 2.0), (6 + random.below(7)) as f32);
        let room = Bounds { min: origin - vec3(half, 0.0, half), max: origin + vec3(half, HEIGHT, half) };
        let shell = shell(room, [None, Some(0.0625), Some(1.0)][random.below(3)]);
        let (threads, ticks) = (1 + random.below(3), 150 + random.below(250) as u64);
        let mut maker =
            Maker { random, recipe: Self { seed, room, shell, rate, threads, ticks, lift, entries: Vec::new() } };
        maker.fill();
        super::bodies::add_play(&mut maker.recipe);
        maker.recipe
    }

    pub fn scene(&self) -> String {
        let floor = self.room.centre().with_y(self.lift);
        let spawns = [vec3(4.0, 0.0, 4.0), vec3(-4.0, 0.0, -3.0)].map(|at| format!("(at: {})", ron(floor + at)));
        let mut text = format!("(\n  spawns: [{}],\n", spawns.join(", "));
        for list in ["solids", "movers", "triggers", "characters", "bodies", "joints"] {
            let own = self.entries.iter().filter_map(|entry| match entry {
                Entry::Listed(name, text) if *name == list => Some(text),
                _ => None,
            });
            let lines = (list == "solids").then_some(&self.shell).into_iter().chain(own);
            text += &format!("  {list}: [\n{}  ],\n", String::from_iter(lines.map(|line| format!("    {line},\n"))));
        }
        for entry in &self.entries {
            if let Entry::Field(field) = entry {
                text += &format!("  {field},\n");
            }
        }
        text + ")"
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ticks at {} Hz, twins on {} threads\n{}", self.ticks, self.rate, self.threads, self.scene())?;
        let mut orders = self.entries.iter().filter(|entry| matches!(entry, Entry::Order { .. }));
        orders.try_for_each(|order| write!(out, "\n{order:?}"))
    }
}

impl Maker {
    /// With two decimals, so that a scene is easy to read.
    fn number(&mut self, low: f32, high: f32) -> f32 {
        (self.random.between(low, high) * 100.0).round() / 100.0
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len())]
    }

    fn vector(&mut self, most: f32) -> Vec3 {
        vec3(self.number(-most, most), self.number(-most, most), self.number(-most, most))
    }

    fn size(&mut self, low: f32, high: f32) -> String {
        ron(vec3(self.number(low, high), self.number(low, high), self.number(low, high)))
    }

    /// Within the room, and up to this high.
    fn place(&mut self, low: f32, high: f32) -> Vec3 {
        let half = self.recipe.room.size().x / 2.0 - 1.5;
        self.recipe.room.centre().with_y(0.0)
            + vec3(self.number(-half, half), self.number(low, high), self.number(-half, half))
    }

    /// A place for a character. One that is exactly on a sheet might mean its underside.
    fn feet(&mut self, high: f32) -> Vec3 {
        let at = self.place(0.0, high);
        at.with_y(at.y.max(0.01) + self.recipe.lift)
    }

    fn angles(&mut self) -> String {
        let (yaw, tilt) = (self.one_of(&[0.0, 180.0]), self.one_of(&[0.0, 0.0, 10.0, 60.0]));
        format!(
            "yaw: {}, pitch: {}, roll: {}",
            self.number(-yaw, yaw),
            self.number(-tilt, tilt),
            self.number(-tilt, tilt)
        )
    }

    fn speed(&mut self) -> f32 {
        self.one_of(&[1.0, 3.0, 6.0, 25.0, 100.0, 400.0]) * self.number(0.5, 1.0)
    }

    fn list(&mut self, list: &'static str, most: usize, make: impl Fn(&mut Self, usize) -> String) -> usize {
        let count = self.random.below(most + 1);
        for index in 0..count {
            let text = make(self, index);
            self.recipe.entries.push(Entry::Listed(list, text));
        }
        count
    }

    fn fill(&mut self) {
        self.list("solids", 10, |maker, _| {
            let (form, at) = (maker.form(), maker.place(0.0, 1.0));
            let (at, flags) = (at.with_y(maker.one_of(&[0.0, at.y])), maker.flags());
            format!("(shape: {form}, at: {}, {}{flags})", ron(at), maker.angles())
        });
        self.list("movers", 4, |maker, _| maker.mover());
        self.list("movers", 1, |maker, _| maker.wall());
        self.cabin();
        self.list("triggers", 3, |maker, _| maker.trigger());
        self.list("characters", 12, |maker, _| format!("({})", maker.character()));
        let most = self.one_of(&[0, 5, 5, 25]);
        let bodies = self.list("bodies", most, |maker, index| format!("(name: \"b{index}\", {})", maker.body()));
        self.list("joints", bodies / 3, |maker, index| {
            let to = if maker.random.below(2) == 0 { format!("to: \"b{}\", ", 3 * index + 1) } else { String::new() };
            format!("(body: \"b{}\", {to}{})", 3 * index, maker.freedom())
        });
        if self.random.below(6) == 0 {
            self.recipe.entries.push(Entry::Field(format!("bots: {}", 1 + self.random.below(12))));
        }
        if self.random.below(6) == 0 {
            let gravity = format!("gravity: {}", self.gravity());
            self.recipe.entries.push(Entry::Field(gravity));
        }
        // Threads share only crowds of over 256.
        let count = if bodies == 0 && self.random.below(16) == 0 { 270 } else { self.random.below(20) };
        self.order(0..1, format!("AddWanderers(count: {count}, seed: {})", self.recipe.seed), Vec3::ZERO);
        (0..self.random.below(25)).for_each(|_| self.command());
        // Some who press on for ever, and so end in corners and wedges.
        for index in 0..self.random.below(5) {
            let (at, yaw, settings) = (ron(self.feet(1.0)), self.number(-180.0, 180.0), self.settings());
            let presser = format!("(name: \"presser\", at: {at}, yaw: {yaw}, settings: ({settings}))");
            let text = "Intent(id: $presser, intent: (forward: 1, right: 0, jump: false, crouch: false))".to_owned();
            let order = Entry::Order { ticks: 0..1, text, pick: index, velocity: Vec3::ZERO };
            self.recipe.entries.extend([Entry::Listed("characters", presser), order]);
        }
        for _ in 0..self.random.below(3) {
            let (tick, way) =
                (self.random.below(self.recipe.ticks as usize) as u64, self.one_of(&["Respawn", "NextSpawn"]));
            let gravity = format!("Gravity({})", self.gravity());
            if self.random.below(4) == 0 {
                self.order(tick..tick + 1, gravity, Vec3::ZERO);
            }
            self.order(tick + 5..tick + 6, format!("{way}(id: $character)"), Vec3::ZERO);
        }
    }

    fn form(&mut self) -> String {
        match self.random.below(8) {
            0 => format!("Ramp{}", self.size(0.5, 4.0)),
            1 => format!("Stairs(size: ({}, {}, 3))", self.number(1.0, 4.0), self.number(0.3, 2.0)),
            2 => format!("Cylinder(radius: {}, height: {}, sides: 7)", self.number(0.05, 2.0), self.number(0.1, 3.0)),
            3 => format!("Box({}, {}, 0.04)", self.number(1.0, 6.0), self.number(0.2, 4.0)),
            4 => format!("Box({}, 0.05, {})", self.number(1.0, 6.0), self.number(1.0, 6.0)),
            5 | 6 => {
                let (cell, rise) = (self.number(0.3, 2.0), self.one_of(&[0.0, 0.2, 1.5]));
                let mut corner =
                    |n: u32| ron(vec3((n % 4) as f32 * cell, self.number(0.0, rise), (n / 4) as f32 * cell));
                let corners = Vec::from_iter((0..16).map(&mut corner)).join(", ");
                let cells = (0..11).filter(|n| n % 4 < 3);
                let triangles = cells.map(|n| format!("({n}, {}, {}), ({1}, {0}, {})", n + 4, n + 1, n + 5));
                format!("Mesh(vertices: [{corners}], triangles: [{}])", Vec::from_iter(triangles).join(", "))
            }
            _ => format!("Box{}", self.size(0.1, 3.0)),
        }
    }

    fn flags(&mut self) -> &'static str {
        self.one_of(&[
            "",
            "",
            "",
            "",
            "",
            ", slick: true",
            ", ladder: true",
            ", layers: [\"water\"]",
            ", one_way: true",
            ", conveyor: (3, 0, -9)",
        ])
    }

    /// Along these axes.
    fn travel(&mut self, axes: Vec3) -> String {
        let (travel, speed) = (self.vector(8.0) * axes, self.speed());
        match self.random.below(3) {
            0 => format!(
                "Bob(travel: {}, period: {})",
                ron(travel),
                0.05 + (travel.length() * 600.0 / speed).round() / 100.0
            ),
            1 => format!("Slide(travel: {}, speed: {speed}, wait: 0.2), starts: WhenNear(3)", ron(travel)),
            _ => {
                let stops = [Vec3::ZERO, travel, self.vector(8.0) * axes];
                let stops =
                    stops.map(|at| format!("(at: {}, speed: {speed}, wait: {})", ron(at), self.one_of(&[0.0, 0.3])));
                format!("Path(stops: [{}])", stops.join(", "))
            }
        }
    }

    fn turning(&mut self, axis: Vec3) -> String {
        let (axis, speed) = (ron(axis), self.one_of(&[20.0, -90.0, 240.0, -1000.0]));
        match self.random.below(4) {
            0 => format!("Swing(axis: {axis}, angle: {}, period: {})", self.number(10.0, 170.0), self.number(0.3, 4.0)),
            1 => format!(
                "Turn(axis: {axis}, angle: {}, speed: {}, wait: 0.2), starts: WhenNear(3)",
                self.number(-170.0, 170.0),
                f32::abs(speed)
            ),
            _ => format!("Spin(axis: {axis}, speed: {speed})"),
        }
    }

    fn mover(&mut self) -> String {
        let axes = self.one_of(&[Vec3::Y * 0.4, vec3(1.0, 0.0, 1.0), vec3(1.0, 0.3, 1.0)]);
        let axis = self.one_of(&[Vec3::Y, Vec3::Y, Vec3::X, vec3(1.0, 2.0, -1.0)]);
        let motion = if self.random.below(3) == 0 { self.turning(axis) } else { self.travel(axes) };
        let (at, crushes) = (self.place(0.0, 1.0), self.random.below(2) == 0);
        let (at, solid) =
            (at.with_y(self.one_of(&[0.0, at.y])), format!("(shape: {}, {})", self.form(), self.angles()));
        format!("(name: \"m\", at: {}, solids: [{solid}], crushes: {crushes}, damage: 500, motion: {motion})", ron(at))
    }

    fn wall(&mut self) -> String {
        let motion = match self.random.below(4) {
            0 => "Still".to_owned(),
            1 => self.turning(Vec3::Y),
            _ => self.travel(Vec3::X),
        };
        let sheet =
            "Mesh(vertices: [(0, 0, -40), (0, 0, 40), (0, 9, 40), (0, 9, -40)], triangles: [(0, 1, 2), (0, 2, 3)])";
        let (shape, at) = (self.one_of(&["Box(0.02, 9, 80)", "Box(0.3, 9, 80)", sheet]), self.place(-1.0, -1.0));
        format!("(name: \"wall\", at: {}, solids: [(shape: {shape})], damage: 500, motion: {motion})", ron(at))
    }

    fn cabin(&mut self) {
        if self.random.below(3) > 0 {
            return;
        }
        let (sides, at) = (shell(CABIN, self.one_of(&[None, Some(0.0625)])), self.place(0.2, 2.0));
        let at = at.clamp(self.recipe.room.min + vec3(2.0, 0.0, 2.0), self.recipe.room.max - 2.0);
        let axis = self.one_of(&[Vec3::Y, Vec3::Z]);
        let motion = if self.random.below(4) == 0 { self.turning(axis) } else { self.travel(vec3(0.7, 0.1, 0.7)) };
        let cabin = format!("(name: \"cabin\", at: {}, solids: [{sides}], damage: 0, motion: {motion})", ron(at));
        let rider =
            format!("(at: {}, wander: 1, settings: ({}))", ron(at + Vec3::Y * self.recipe.lift), self.settings());
        self.recipe.entries.extend([Entry::Listed("movers", cabin), Entry::Listed("characters", rider)]);
    }

    fn trigger(&mut self) -> String {
        let effect = match self.random.below(4) {
            0 => format!("Push{}", ron(self.vector(60.0))),
            1 => format!("Teleport(to: [(at: {})], speed: 5)", ron(self.feet(2.0))),
            2 => format!("Throw(to: [{}])", ron(self.place(3.0, 6.0))),
            _ => "Hurt(30)".to_owned(),
        };
        format!("(at: {}, size: {}, effect: {effect}, wait: 0.1)", ron(self.place(0.0, 0.0)), self.size(0.5, 3.0))
    }

    fn settings(&mut self) -> String {
        let body =
            self.one_of(&["", "", "hull: Box,", "preset: Quake,", "width: 0.2,", "speed: 20,", "probes: Fitted,"]);
        let layers = self.one_of(&["", "", "", "", "", "layers: [],", "layers: [\"character\", \"user0\"],"]);
        let moves = self.one_of(&[
            "",
            "",
            "mantle_height: 2.2, air_jumps: 2, jump_cut: 0.5, turns_with_floor: true,",
            "dash_speed: 60, sprint_speed: 12, wall_slide_speed: 1, wall_jump_speed: 7,",
            "stops_at_ledges: true, strength: 50000,",
        ]);
        format!("{body}{layers}{moves}")
    }

    fn character(&mut self) -> String {
        format!("at: {}, wander: {}, settings: ({})", ron(self.feet(2.0)), self.random.below(1000), self.settings())
    }

    fn body(&mut self) -> String {
        let shape = match self.random.below(6) {
            0 | 1 => format!("Sphere({})", self.number(0.03, 0.5)),
            2 => format!("Capsule(radius: {}, height: 0.9)", self.number(0.05, 0.3)),
            3 => "Box(0.8, 0.1, 0.1), parts: [(shape: Sphere(0.15), at: (0.4, 0, 0))]".to_owned(),
            _ => format!("Box{}", self.size(0.05, 1.0)),
        };
        let (speed, continuous) = (self.one_of(&[0.0, 5.0, 100.0]), self.random.below(4) == 0);
        let (at, velocity) = (ron(self.place(1.0, 5.0)), ron(self.vector(speed)));
        format!(
            "shape: {shape}, at: {at}, {}, velocity: {velocity}, continuous: {continuous}, report_contacts: true",
            self.angles()
        )
    }

    fn gravity(&mut self) -> String {
        match self.random.below(3) {
            0 => format!("Towards{}", ron(self.place(-9.0, 3.0))),
            1 => format!("Along{}", ron(self.vector(1.0) + Vec3::X * 0.005)),
            _ => "Along(0, -1, 0)".to_owned(),
        }
    }

    fn freedom(&mut self) -> &'static str {
        self.one_of(&[
            "kind: Fixed",
            "kind: Ball, limits: (-40, 40)",
            "kind: Hinge, motor: (speed: 200, force: 300)",
            "kind: Hinge, axis: (1, 0, 0), limits: (-90, 20)",
            "kind: Slider, limits: (-1, 1), motor: (speed: 2, target: -0.5)",
        ])
    }

    fn order(&mut self, ticks: Range<u64>, text: String, velocity: Vec3) {
        self.recipe.entries.push(Entry::Order { ticks, text, pick: self.random.below(1000), velocity });
    }

    fn command(&mut self) {
        let (tick, at) = (self.random.below(self.recipe.ticks as usize) as u64, ron(self.feet(2.0)));
        let pose = format!("(position: {at}, rotation: (0, 0, 0, 1))");
        let text = match self.random.below(24) {
            0 => format!("Teleport(id: $character, to: (at: {at}))"),
            1 => format!("Launch(id: $character, velocity: {})", ron(self.vector(200.0))),
            2 => format!("Tune(id: $character, settings: ({}))", self.settings()),
            3 => format!("AddCharacter({})", self.character()),
            4 | 5 => {
                let velocity = self.vector(1.0) * vec3(1.0, 0.2, 1.0) * self.speed().min(100.0);
                let ticks = tick + 1..tick + 2 + self.random.below(60) as u64;
                self.order(ticks, "MoveSolid(id: $solid, pose: $onward)".to_owned(), velocity);
                format!("AddSolid(solids: [(shape: {})], pose: {pose})", self.form())
            }
            6 => format!("{}(id: $solid, pose: {pose})", self.one_of(&["PlaceSolid", "MoveSolid"])),
            7 => format!("AddBody({})", self.body()),
            8 => format!("Strike(id: $body, impulse: {}, at: {at})", ron(self.vector(500.0))),
            9 => format!("Remove(id: {})", self.one_of(&["$character", "$solid", "$body", "$joint"])),
            10 => format!("AddJoint(body: $body, {})", self.freedom()),
            11 => format!("TickRate({})", self.one_of(&[15, 60])),
            12 => self.one_of(&["Fire(id: $mover)", "RebuildSolver", "Motor(id: $joint, motor: None)"]).to_owned(),
            13 => format!("Mode(id: $character, mode: {})", self.one_of(&["Fly", "Walk"])),
            14 => format!("AddMover{}", self.mover()),
            15 => format!("AddTrigger{}", self.trigger()),
            18 => format!("Gravity({})", self.gravity()),
            19 => format!("OwnGravity(id: $character, gravity: Some({}))", self.gravity()),
            20 => {
                let drive = format!("Drive(id: $character, drive: (displacement: {}))", ron(self.vector(0.5)));
                return self.order(tick..tick + 20, drive, Vec3::ZERO);
            }
            16 => "Respawn(id: $character)".to_owned(),
            17 => {
                let at = self.place(-0.5, 0.5);
                return self.order(tick..tick + 1, "$hills".to_owned(), at);
            }
            _ => {
                return self.order(
                    tick / 2..tick + 100,
                    "Intent(id: $character, intent: $keys)".to_owned(),
                    Vec3::ZERO,
                );
            }
        };
        self.order(tick..tick + 1, text, Vec3::ZERO);
    }
}
