//! Updating a camera allocates nothing.

use gardariki_core::{bodies::Probes, cameras::*, collision::Layers, glam::Vec3};

use crate::counting::ALLOCATIONS;

use super::world::*;

#[test]
fn no_rig_allocates_when_it_is_updated_interpolated_or_cloned() {
    let (world, mut flight) = (world([wall_behind(2.0)]), Flight::default());
    flight.collision = FlightCollision::Probes(Probes::Fitted);
    let rail = Rig::Rail(Rail::through([[0.0, 1.0, 4.0], [9.0, 1.0, -4.0]]));
    let mut cameras =
        [Rig::FirstPerson.into(), follow(|boom| boom.shoulder = 0.5), Rig::Free(flight).into(), rail.into()]
            .map(|settings: CameraSettings| Camera::new(settings));
    let before = ALLOCATIONS.get();
    assert!(before > 0, "the counter counts");
    for camera in &mut cameras {
        (camera.settings.lag, camera.settings.see_through) = (Lag::Inertia(Inertia::default()), Layers::user(0));
        camera.apply(&CameraCommand::Shake(1.0)).unwrap();
        camera.apply(&CameraCommand::Fly(Vec3::NEG_Z)).unwrap();
        for step in 0..100 {
            update_camera(camera, &target(Vec3::X * step as f32 * 0.1, step as f32 * 5.0, 0.0), &world, TICK);
            std::hint::black_box(camera.clone().shot_between(&world, 0.5, None, Lens::default()));
        }
    }
    assert_eq!(ALLOCATIONS.get(), before);
}
