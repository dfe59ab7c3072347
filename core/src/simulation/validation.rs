//! Validating a state from a file, or a frame from a socket, so that nothing panics or hangs later.
//!
//! Reading has made sure already that every number is finite and that every convex solid is whole.

use std::{fmt::Display, sync::Arc};

use glam::Vec3;
use hecs::EntityRef;

use super::{Life, Obstacle, Simulation, State, components::MOST_ENTITIES, moves::Overrides};
use crate::{
    agents::{Mark, Mind},
    bodies::{Character, CharacterSettings, JointState, Mover, RigidBody, Trigger},
    cameras::Camera,
    collision::{Collider, Finish, Id, Layers, Piece, Velocity},
    math::Pose,
    scene::{Look, Stage, Volume},
};

/// Metres from the origin. A character that gets a tenth as far is respawned.
const FURTHEST: f32 = 1.0e7;
/// Metres or radians a second: a solid that crosses all of space in the shortest tick.
const FASTEST: f32 = 1.0e12;

fn ensure(holds: bool, otherwise: impl Display) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_string()) }
}

fn near(point: Vec3) -> Result<(), String> {
    ensure(point.abs().cmple(Vec3::splat(FURTHEST)).all(), "a place is too far from the origin")
}

fn slow(velocity: Vec3) -> Result<(), String> {
    ensure(velocity.abs().cmple(Vec3::splat(FASTEST)).all(), "a velocity is too high")
}

fn pose(pose: &Pose) -> Result<(), String> {
    near(pose.position).and(ensure((pose.rotation.length() - 1.0).abs() < 0.01, "a rotation is not a unit quaternion"))
}

pub(crate) fn check_collider(collider: &Collider) -> Result<(), String> {
    let meshes = collider.meshes().iter().map(|(placed, _)| placed.bounds()).filter(|bounds| !bounds.is_empty());
    meshes.flat_map(|bounds| [bounds.min, bounds.max]).try_for_each(near)?;
    // Turning a belt may lengthen it by a rounding.
    let is_sound =
        |it: &Finish| (0.0..=FURTHEST).contains(&it.grip) && it.belt.length() <= 1.001 * Finish::FASTEST_BELT;
    ensure(collider.finishes().iter().all(is_sound), "a grip or a belt's speed is out of range")?;
    collider.solid_pieces(Layers::NONE).try_for_each(|(piece, _)| match *piece {
        Piece::Round { ends: [from, to], radius } => {
            near(from).and(near(to)).and(ensure(radius > 0.0 && radius <= FURTHEST, "a radius is out of range"))
        }
        _ => Ok(()),
    })
}

fn check_clock(tick: u64, tick_seconds: f32) -> Result<(), String> {
    ensure(tick < 1 << 62, "the count of ticks is too high")?;
    ensure((1.0 / 10_000.0..=1.0).contains(&tick_seconds), "the tick rate is not from 1 to 10000")
}

/// Checks all of a frame but its colliders, which seldom change.
#[cfg(all(feature = "threads", unix))]
pub(crate) fn check_frame(frame: &super::Frame) -> Result<(), String> {
    check_clock(frame.tick, frame.tick_seconds)?;
    ensure(frame.origin.iter().all(|part| part.abs() < 1.0e30), "the origin is out of range")?;
    for seen in &frame.characters {
        check_character(&seen.character)
            .and(near(seen.feet))
            .and(near(seen.feet_before))
            .and(seen.figure.validate())?;
        let sizes = seen.shape.half().to_array().into_iter().chain([seen.height, seen.eye_height]);
        ensure(sizes.into_iter().all(|size| (0.0..=FURTHEST).contains(&size)), "a character's size is out of range")?;
    }
    frame.solids.iter().try_for_each(|solid| pose(&solid.pose).and(pose(&solid.pose_before)))?;
    frame.triggers.iter().try_for_each(|trigger| pose(&trigger.pose))?;
    frame.cameras.iter().try_for_each(|seen| seen.camera.validate().map_err(|error| error.to_string()))
}

pub(super) fn check_state(state: &State, ids: &[Id]) -> Result<(), String> {
    check_clock(state.tick, state.tick_seconds)?;
    state.gravity.validate().map_err(|error| error.to_string())?;
    ensure(state.routes.is_sound(), "the list of surveyed routes makes no sense")?;
    state.rules.validate().map_err(|error| error.to_string())?;
    ensure(ids.len() <= MOST_ENTITIES, format_args!("there are more than {MOST_ENTITIES} entities"))?;
    let in_order = ids.is_sorted_by(|one, next| one < next) && ids.last().is_none_or(|last| last.0 < state.next_id);
    ensure(in_order, "the ids are out of order")
}

pub(super) fn check_entities(simulation: &Simulation) -> Result<(), String> {
    simulation.entities.iter().try_for_each(|&(id, entity)| {
        let entity = simulation.world.entity(entity).map_err(|error| error.to_string())?;
        let checked = check_roles(entity).and_then(|()| check_values(entity, &simulation.stage));
        checked.map_err(|cause| format!("entity {}: {cause}", id.0))
    })
}

/// Two systems that both moved one entity could undo each other's work for ever.
fn check_roles(entity: EntityRef) -> Result<(), String> {
    let rides = entity.get::<&Volume>().is_some_and(|volume| volume.rides.is_some());
    let roles = [entity.has::<Character>(), entity.has::<Mover>(), entity.has::<RigidBody>(), rides];
    let is_solid_twice = entity.has::<Obstacle>() && (entity.has::<Character>() || rides);
    ensure(roles.iter().filter(|&&has| has).count() <= 1 && !is_solid_twice, "its components do not go together")?;
    let is_character = entity.satisfies::<(&Character, &Arc<CharacterSettings>, &crate::bodies::Intent, &Life)>();
    ensure(is_character || !entity.has::<Character>(), "it is only part of a character")?;
    let is_solid = entity.satisfies::<(&Obstacle, &Pose, &Velocity)>();
    ensure(is_solid || !(entity.has::<Obstacle>() || entity.has::<RigidBody>()), "it is only part of a solid")
}

fn check_values(entity: EntityRef, stage: &Stage) -> Result<(), String> {
    fn with<T: hecs::Component, E: Display>(
        entity: EntityRef,
        check: impl FnOnce(&T) -> Result<(), E>,
    ) -> Result<(), String> {
        entity.get::<&T>().map_or(Ok(()), |component| check(&component).map_err(|cause| cause.to_string()))
    }
    with(entity, check_character)?;
    with(entity, Overrides::validate)?;
    with(entity, |settings: &Arc<CharacterSettings>| settings.validate())?;
    with(entity, |life: &Life| near(life.feet_before))?;
    with(entity, |mind: &Mind| {
        mind.settings().validate().map_err(|error| error.to_string())?;
        mind.destination().map_or(Ok(()), near)?;
        ensure(mind.is_sound(), "its mind's way is out of range")
    })?;
    with(entity, super::Figure::validate)?;
    with(entity, Mark::validate)?;
    with(entity, Camera::validate)?;
    with(entity, super::cameras::Filmed::validate)?;
    with(entity, pose)?;
    with(entity, |velocity: &Velocity| slow(velocity.linear).and(slow(velocity.angular)))?;
    with(entity, |mover: &Mover| mover.motion.validate())?;
    with(entity, |mover: &Mover| pose(&mover.rest).and(pose(&mover.pose())))?;
    with(entity, Trigger::validate)?;
    with(entity, |body: &RigidBody| {
        ensure(cfg!(feature = "rigid"), "it is a rigid body, and this build lacks the `rigid` feature")?;
        body.plane().iter().try_for_each(pose)?;
        body.validate().map_err(|error| error.to_string())
    })?;
    with(entity, |joint: &JointState| {
        ensure(entity.has::<Pose>() && !entity.has::<Obstacle>(), "a joint's components do not go together")?;
        joint.frames.iter().try_for_each(pose).and(joint.validate().map_err(|error| error.to_string()))
    })?;
    with(entity, |volume: &Volume| check_collider(&volume.collider))?;
    with(entity, |obstacle: &Obstacle| {
        let is_drawn = !matches!(obstacle.look, Look::Model(model) if model >= stage.level().models().len());
        ensure(is_drawn, "the level has no such model")?;
        pose(&obstacle.before).and(pose(&obstacle.after)).and(check_collider(&obstacle.collider))
    })
}

pub(crate) fn check_character(character: &Character) -> Result<(), String> {
    near(character.centre)?;
    ensure(character.velocity.length().is_finite(), "a velocity is too high")?;
    ensure(character.gaze.yaw.abs() <= 360.0 && character.gaze.pitch.abs() <= 90.0, "its gaze is out of range")?;
    ensure(character.is_sound(), "its frame or its moves are out of range")?;
    ensure(character.immersion <= 3, "its depth in liquid is out of range")?;
    character.floor.iter().try_for_each(|floor| slow(floor.velocity))?;
    let mut normals = character.floor.iter().map(|floor| floor.normal).chain(character.wall);
    ensure(normals.all(|normal| normal.length() < 1.01), "a normal is too long")
}
