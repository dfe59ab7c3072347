//! Small worlds of boxes, and a camera in them.

use gardariki_core::{
    cameras::{Boom, Camera, CameraSettings, Rig, Shot, Status, Target, update_camera},
    collision::{Convex, Layers, SolidId, StaticSet, StaticSolid},
    formats::GameFiles,
    glam::Vec3,
    math::{Bounds, Gaze},
    scene::Stage,
};

use super::judge;

pub const TICK: f32 = 1.0 / 60.0;

pub fn block(min: [f32; 3], max: [f32; 3]) -> Convex {
    Convex::cuboid(Bounds { min: min.into(), max: max.into() })
}

/// A thin wall across the boom of a camera at the origin that looks along -Z.
pub fn wall_behind(metres: f32) -> Convex {
    block([-50.0, -50.0, metres], [50.0, 50.0, metres + 0.02])
}

pub fn layered(solids: impl IntoIterator<Item = (Convex, Layers)>) -> StaticSet {
    let solid = |((convex, layers), index)| StaticSolid { id: SolidId::Brush(index), layers, convex };
    StaticSet::new(solids.into_iter().zip(0..).map(solid).collect())
}

pub fn world(solids: impl IntoIterator<Item = Convex>) -> StaticSet {
    layered(solids.into_iter().map(|convex| (convex, Layers::SOLID)))
}

pub fn target(eye: impl Into<Vec3>, yaw: f32, pitch: f32) -> Target {
    let eye = eye.into();
    Target::new(eye, eye, Gaze { yaw, pitch })
}

pub fn follow(change: impl FnOnce(&mut Boom)) -> CameraSettings {
    let mut boom = Boom::default();
    change(&mut boom);
    Rig::Follow(boom).into()
}

pub fn plain_arm(mut settings: CameraSettings) -> Camera {
    settings.comfort = None;
    Camera::new(settings)
}

pub fn boom_length(shot: &Shot) -> f32 {
    shot.pose.eye.distance(shot.pivot)
}

#[track_caller]
pub fn assert_clear(world: &StaticSet, shot: &Shot) {
    assert!(matches!(shot.status, Status::Clear | Status::Cramped), "{shot:?}");
    assert_eq!(judge::clipped_by(world, shot.anchor, &shot.pose), None, "{shot:?}");
}

/// One tick, which must be clear.
#[track_caller]
pub fn tick(camera: &mut Camera, target: &Target, world: &StaticSet) -> Shot {
    update_camera(camera, target, world, TICK);
    assert_clear(world, camera.shot());
    *camera.shot()
}

/// Where the anchor is in a 1080p picture, in pixels from the middle.
pub fn pixels_off(shot: &Shot, point: Vec3) -> f32 {
    let clip = shot.pose.view_projection_gl().project_point3(point);
    (clip.x * 960.0).hypot(clip.y * 540.0)
}

pub fn stage(scene: &str) -> Stage {
    Stage::from_ron("yard", scene.as_bytes(), GameFiles::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// A floor, a wall 3 m behind the first spawn point, and one of everything that an overlay shows.
pub fn yard() -> Stage {
    stage(
        r#"(
        spawns: [(at: (0, 0, 0)), (at: (10, 0, -10), yaw: 90)],
        solids: [
            (shape: Box(80, 1, 80), at: (0, -1, 0)),
            (shape: Box(8, 6, 1), at: (0, 0, 3.5)),
            (shape: Box(1, 2, 1), at: (6, 0, 0), layers: ["player_clip"]),
        ],
        characters: [(name: "olga\u{1b}[2J", at: (-6, 0, -6))],
        movers: [(at: (-10, 0, 0), solids: [(shape: Box(2, 1, 2))], motion: Spin(speed: 90))],
        triggers: [(at: (12, 0, 5), size: (2, 2, 2))],
    )"#,
    )
}
