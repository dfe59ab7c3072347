use gardariki_motion::math::Random;

use super::*;

#[test]
fn no_move_puts_a_hull_in_a_solid_or_outside_a_cluttered_room() {
    for seed in 0..24 {
        let mut random = Random::new(seed);
        let vector = |random: &mut Random, most: f32| Vec3::from_array([(); 3].map(|()| random.between(-most, most)));
        let sides = [Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [axis, -axis]);
        let side = |axis: Vec3| Convex::cuboid(Bounds::around(axis * 6.05, 6.1 - axis.abs() * 6.05));
        let mut solids: Vec<_> = sides.map(|axis| (side(axis), Layers::SOLID)).collect();
        for index in 0..30 {
            let rotation = turn(vector(&mut random, 1.0).normalize(), random.between(0.0, 90.0) * (index % 2) as f32);
            let solid = Convex::cuboid(Bounds::around(Vec3::ZERO, vector(&mut random, 1.5).abs() + 0.01));
            let position = vector(&mut random, 1.0).normalize() * random.between(4.0, 8.0);
            let layers = if index % 5 == 0 { Layers::ONE_WAY } else { Layers::SOLID };
            solids.push((solid.placed(Pose { position, rotation }), layers));
        }
        let (world, mut settings) = (set(solids), CharacterSettings::modern());
        (settings.sprint_speed, settings.jump_cut, settings.air_jumps, settings.dash_speed) = (9.0, 0.5, 2, 30.0);
        (settings.wall_slide_speed, settings.wall_jump_speed, settings.max_fall_speed) = (2.0, 5.0, 15.0);
        (settings.mantle_height, settings.turn_speed, settings.stops_at_ledges) = (2.2, 600.0, seed % 3 == 0);
        settings.hull = if seed % 4 == 0 { Hull::Box } else { Hull::Capsule };
        settings.plane_normal = if seed % 5 == 0 { vec3(1.0, 0.0, 0.5) } else { Vec3::ZERO };

        let (mut character, dt) = (Character::default(), 1.0 / [60.0, 20.0, 144.0][seed as usize / 8]);
        let (mut intent, mut drive, mut up, mut made) = (IDLE, Drive::NONE, Vec3::Y, 0);
        for tick in 0..4000 {
            if random.below(12) == 0 {
                let [jump, crouch, sprint, dash] = [2, 5, 2, 6].map(|one_in| random.below(one_in) == 0);
                let way = Intent::moving(random.between(-0.3, 2.0), random.between(-1.0, 1.0));
                intent = way.with_jump(jump).with_crouch(crouch).with_sprint(sprint).with_dash(dash);
                character.look(Gaze { yaw: character.gaze.yaw + random.between(-60.0, 60.0), pitch: 0.0 });
                drive = if random.below(15) == 0 { Drive::by(vector(&mut random, 2.0)) } else { Drive::NONE };
                up = if seed % 2 == 1 && random.below(10) == 0 { vector(&mut random, 1.0) } else { up };
            }
            character.set_up(up, &settings, &world);
            let (moved, _) = drive_character(&mut character, &settings, &intent, &drive, &world, dt);
            let inside = world.overlap(character.shape(&settings), character.centre, Layers::SOLID.into());
            assert_eq!((inside, moved.crushed), (None, None), "seed {seed}, tick {tick}");
            assert!(character.centre.abs().max_element() < 6.0, "seed {seed}, tick {tick}");
            made |= moved.began.bits();
        }
        assert!(made.count_ones() >= 6, "seed {seed} made only the moves {made:b}");
    }
}
