//! The open layer, the moves, surfaces and any up, over hand-made worlds.

mod cameras;
mod open;
mod platforms;
mod random;
mod settings;
mod up;

use gardariki_motion::{
    bodies::*,
    collision::*,
    glam::{Quat, Vec3, vec3},
    internal::with,
    math::{Bounds, Gaze, Pose, turn},
};

const IDLE: Intent = Intent::moving(0.0, 0.0);
const FORWARD: Intent = Intent::moving(1.0, 0.0);
const JUMP: Intent = IDLE.with_jump(true);

fn block(min: [f32; 3], max: [f32; 3]) -> Convex {
    Convex::cuboid(Bounds { min: min.into(), max: max.into() })
}

fn ground() -> Convex {
    block([-60.0, -1.0, -60.0], [60.0, 0.0, 60.0])
}

/// Across the way of one who walks forward from the origin, 2 m off.
fn wall(height: f32) -> Convex {
    block([-30.0, 0.0, -30.0], [30.0, height, -2.0])
}

fn rotated(convex: &Convex, rotation: Quat) -> Convex {
    convex.placed(Pose { position: Vec3::ZERO, rotation })
}

fn set(solids: impl IntoIterator<Item = (Convex, Layers)>) -> StaticSet {
    let solid = |((convex, layers), index)| StaticSolid { id: SolidId::Host(index), layers, convex };
    StaticSet::new(solids.into_iter().zip(0..).map(solid).collect())
}

/// A character at the origin of a world that is turned with it. All that it says is as if neither were turned.
struct Fixture {
    world: StaticSet,
    settings: CharacterSettings,
    character: Character,
    turned: Quat,
    dt: f32,
    began: Vec<Move>,
    ended: Vec<Move>,
}

/// Runs a test for a box, a capsule, and capsules with other ups, at three tick rates.
fn each(solids: &[Convex], tune: impl Fn(&mut CharacterSettings), test: impl Fn(&mut Fixture)) {
    let solids: Vec<_> = solids.iter().map(|solid| (solid.clone(), Layers::SOLID)).collect();
    each_on_layers(&solids, tune, test);
}

fn each_on_layers(solids: &[(Convex, Layers)], tune: impl Fn(&mut CharacterSettings), test: impl Fn(&mut Fixture)) {
    let capsules = [Vec3::Y, Vec3::X, Vec3::NEG_Y, vec3(0.3, -0.5, 0.8)].map(|up| (Hull::Capsule, up));
    for (hull, up) in capsules.into_iter().chain([(Hull::Box, Vec3::Y)]) {
        for rate in [60.0, 30.0, 240.0] {
            println!("{hull:?}, up {up}, {rate} Hz");
            let (mut settings, mut character) = (with!(CharacterSettings::modern(), hull = hull), Character::default());
            tune(&mut settings);
            settings.validate().unwrap();
            character.place(Vec3::ZERO, up, &settings);
            let turned = character.orientation();
            let world = set(solids.iter().map(|(solid, layers)| (rotated(solid, turned), *layers)));
            let mut fixture =
                Fixture { world, settings, character, turned, dt: 1.0 / rate, began: vec![], ended: vec![] };
            fixture.run(IDLE, 0.2);
            test(&mut fixture);
        }
    }
}

impl Fixture {
    fn drive(&mut self, intent: Intent, drive: Drive) -> (Moved, Contacts) {
        let Self { world, settings, character, turned, dt, .. } = self;
        let (velocity, displacement) = (drive.velocity.map(|way| *turned * way), *turned * drive.displacement);
        let drive = with!(drive, velocity = velocity, displacement = displacement);
        let (moved, contacts) = drive_character(character, settings, &intent, &drive, world, *dt);
        assert_eq!(world.overlap(character.shape(settings), character.centre, Layers::SOLID.into()), None);
        self.began.extend(moved.began.iter());
        self.ended.extend(moved.ended.iter());
        (moved, contacts)
    }

    fn tick(&mut self, intent: Intent) -> Moved {
        self.drive(intent, Drive::NONE).0
    }

    /// Gives the greatest height reached.
    fn run(&mut self, intent: Intent, seconds: f32) -> f32 {
        (0..self.ticks(seconds)).fold(f32::MIN, |highest, _| {
            self.tick(intent);
            highest.max(self.feet().y)
        })
    }

    fn ticks(&self, seconds: f32) -> u32 {
        (seconds / self.dt).round() as u32
    }

    fn own(&self, vector: Vec3) -> Vec3 {
        self.turned.conjugate() * vector
    }

    fn feet(&self) -> Vec3 {
        self.own(self.character.feet(&self.settings))
    }

    fn velocity(&self) -> Vec3 {
        self.own(self.character.velocity)
    }

    fn put(&mut self, feet: [f32; 3]) {
        self.character.teleport(self.turned * Vec3::from(feet), &self.settings);
    }

    fn look(&mut self, yaw: f32) {
        self.character.look(Gaze { yaw, pitch: 0.0 });
    }

    fn sensor(&self) -> Sensor {
        Sensor::of(&self.character, &self.settings)
    }
}

#[track_caller]
fn near(value: f32, expected: f32, within: f32) {
    assert!((value - expected).abs() <= within, "{value} is not within {within} of {expected}");
}
