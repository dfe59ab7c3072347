//! A move that is not built in: running along a wall, with a jump off it.
use gardariki_motion::{bodies::*, collision::*, glam::*, math::Bounds};

const DT: f32 = 1.0 / 60.0;

/// Call it in place of `move_character`. `left` is the seconds that the run may still last.
fn wall_run(me: &mut Character, settings: &CharacterSettings, keys: &Intent, world: &impl Query, left: &mut f32) {
    *left = if me.ground == Ground::Ground { 1.5 } else { *left };
    let able = me.ground == Ground::Air && keys.forward > 0.0 && me.velocity.dot(me.up()) <= 0.0 && *left > 0.0;
    let mut drive = Drive::NONE;
    if able && let Some(wall) = Sensor::of(me, settings).wall(world, 0.3) {
        let along = me.facing().reject_from(wall.contact.normal).normalize_or_zero() * 7.0;
        if keys.jump {
            me.launch(along + wall.contact.normal * 4.0 + me.up() * settings.jump_speed);
        } else {
            (drive, *left) = (Drive::at(along).weightless(), *left - DT);
        }
    }
    drive_character(me, settings, keys, &drive, world, DT);
}

fn main() {
    // Two floors with a pit of 12 m between them, and a wall beside it.
    let blocks = [[-2., -1., -2., 2., 0., 2.], [-2., -1., -40., 2., 0., -14.], [0.5, -9., -20., 2., 5., 0.]];
    let convexes = blocks.map(|[a, b, c, x, y, z]| Convex::cuboid(Bounds { min: vec3(a, b, c), max: vec3(x, y, z) }));
    let solid = |(convex, index)| StaticSolid { id: SolidId::Host(index), layers: Layers::SOLID, convex };
    let world = StaticSet::new(convexes.into_iter().zip(0..).map(solid).collect());

    let settings = CharacterSettings::modern();
    let (mut me, mut left) = (Character::standing([0.0, 0.0, 0.0], &settings), 0.0);
    for tick in 0..240 {
        wall_run(&mut me, &settings, &Intent::moving(1.0, 0.0).with_jump(tick == 25), &world, &mut left);
    }
    assert!(me.ground == Ground::Ground && me.centre.z < -14.0, "it is at {:.1}", me.centre);
}
