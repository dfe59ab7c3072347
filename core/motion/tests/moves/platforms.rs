use std::sync::Arc;

use super::*;

/// A closed cabin, 8 m square and 4 m high, with a character in it.
struct Cabin {
    collider: Arc<Collider>,
    velocity: Velocity,
    pose: Pose,
    settings: CharacterSettings,
    character: Character,
}

const DT: f32 = 1.0 / 60.0;

impl Cabin {
    fn new(linear: Vec3, angular: Vec3, settings: CharacterSettings) -> Self {
        let sides = [
            block([-4.0, -0.2, -4.0], [4.0, 0.0, 4.0]),
            block([-4.0, 4.0, -4.0], [4.0, 4.2, 4.0]),
            block([-4.2, 0.0, -4.0], [-4.0, 4.0, 4.0]),
            block([4.0, 0.0, -4.0], [4.2, 4.0, 4.0]),
            block([-4.0, 0.0, -4.2], [4.0, 4.0, -4.0]),
            block([-4.0, 0.0, 4.0], [4.0, 4.0, 4.2]),
        ];
        let (collider, character) =
            (Arc::new(Collider::new(sides.map(Piece::Convex))), Character::standing([0.0; 3], &settings));
        let mut cabin = Self { collider, velocity: Velocity::default(), pose: Pose::default(), settings, character };
        cabin.tick(IDLE);
        cabin.velocity = Velocity { linear, angular };
        cabin.character.floor.as_mut().unwrap().velocity = linear;
        cabin
    }

    /// Gives where its feet are in the cabin.
    fn tick(&mut self, intent: Intent) -> Vec3 {
        self.pose.position += self.velocity.linear * DT;
        self.pose.rotation = turn(Vec3::Y, self.velocity.angular.y.to_degrees() * DT) * self.pose.rotation;
        let mut world = DynamicSet::default();
        world.add(Id(0), Layers::SOLID, self.collider.clone(), self.pose, self.velocity);
        world.refresh();
        assert_eq!(move_character(&mut self.character, &self.settings, &intent, &world, DT).crushed, None);
        self.pose.to_local(self.character.feet(&self.settings))
    }
}

#[test]
fn in_a_steady_cabin_all_goes_as_in_a_still_one() {
    let script = [(JUMP, 50), (FORWARD, 70), (JUMP, 50), (Intent::moving(1.0, -0.5).with_jump(true), 20), (IDLE, 30)];
    let script =
        script.into_iter().chain([(Intent::moving(-1.0, 0.3).with_jump(true), 130), (JUMP.with_dash(true), 60)]);
    let velocities =
        [vec3(0.0, 0.0, -5.0), vec3(0.0, 0.0, 100.0), vec3(60.0, 0.0, -80.0), Vec3::Y * 30.0, Vec3::Y * -30.0];
    for (velocity, hull) in
        velocities.into_iter().flat_map(|velocity| [(velocity, Hull::Box), (velocity, Hull::Capsule)])
    {
        let settings = with!(CharacterSettings::modern(), hull = hull, dash_speed = 10.0);
        let [mut still, mut moving] =
            [Vec3::ZERO, velocity].map(|velocity| Cabin::new(velocity, Vec3::ZERO, settings.clone()));
        for (tick, intent) in script.clone().flat_map(|(intent, ticks)| [intent].repeat(ticks)).enumerate() {
            let (expected, got) = (still.tick(intent), moving.tick(intent));
            assert!(got.abs_diff_eq(expected, 0.02), "{hull:?} at {velocity}, tick {tick}: {got}, not {expected}");
        }
    }
}

#[test]
fn one_in_the_air_meets_the_front_wall_of_a_cabin_that_stops() {
    let mut cabin = Cabin::new(Vec3::X * 100.0, Vec3::ZERO, CharacterSettings::modern());
    (0..10).for_each(|_| _ = cabin.tick(JUMP));
    cabin.velocity = Velocity::default();
    let feet = (0..60).map(|_| cabin.tick(IDLE)).last().unwrap();
    assert!(feet.abs_diff_eq(vec3(3.7, 0.0, 0.0), 0.01), "{feet}");
}

#[test]
fn it_turns_with_its_floor_only_if_set_to() {
    for (turns_with_floor, degrees) in [(true, 120.0), (false, 0.0)] {
        let settings = with!(CharacterSettings::modern(), turns_with_floor = turns_with_floor);
        let mut cabin = Cabin::new(Vec3::ZERO, Vec3::Y * 60_f32.to_radians(), settings);
        (0..120).for_each(|_| _ = cabin.tick(IDLE));
        near(cabin.character.gaze.yaw, degrees, 0.05);
    }
}

#[test]
fn it_keeps_pace_with_a_wall_that_moves_off_and_slides_along_it() {
    let (still, settings) = (set([(ground(), Layers::SOLID)]), CharacterSettings::modern());
    let (mut character, collider) = (Character::standing([0.0; 3], &settings), Arc::new(Collider::from(wall(3.0))));
    character.look(Gaze { yaw: 30.0, pitch: 0.0 });
    for tick in 0..180 {
        let (mut moving, linear) = (DynamicSet::default(), vec3(1.0, 0.0, -2.0));
        let pose = Pose::at(linear * DT * tick as f32);
        moving.add(Id(0), Layers::SOLID, collider.clone(), pose, Velocity { linear, angular: Vec3::ZERO });
        moving.refresh();
        move_character(&mut character, &settings, &FORWARD, &Space::new(&still, &moving), DT);
        assert!(tick < 90 || character.velocity.abs_diff_eq(vec3(-2.5, 0.0, -2.0), 0.01), "{}", character.velocity);
    }
}
