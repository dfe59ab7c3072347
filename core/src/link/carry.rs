//! Carries a player's state over to the new simulation when a scene is reloaded.

use std::sync::Arc;

use crate::{
    bodies::{Character, CharacterSettings},
    cameras::Camera,
    collision::Id,
    level::Spawn,
    simulation::{Command, Follows, Simulation, patch_camera, patched},
};

fn camera_on(simulation: &Simulation, player: Id) -> Option<(Id, hecs::Entity)> {
    let mut cameras = simulation.world().query::<hecs::With<(&Id, hecs::Entity, &Follows), &Camera>>();
    cameras.iter().filter(|(.., follows)| follows.0 == player).map(|(&id, entity, _)| (id, entity)).min()
}

/// Each setting that was changed in play is kept, unless the file has changed it too.
pub(super) fn player((old, was): (&Simulation, Id), new: &mut Simulation, id: Id) -> Option<()> {
    let (character, settings) = (old.get::<Character>(was)?, old.get::<Arc<CharacterSettings>>(was)?);
    let [(old_player, old_camera), (new_player, new_camera)] = [old, &*new].map(|simulation| {
        let (stage, scene) = (simulation.stage(), simulation.stage().scene());
        (scene.player.settings.settings(stage.usual_character()), scene.cameras.first().cloned().unwrap_or_default())
    });
    let (feet, entity) = (character.feet(&settings), new.entity(id)?);
    let settings = patched(&*settings, [&old_player, &new_player], &new_player);
    if settings.validate().is_ok() {
        new.world_mut().insert_one(entity, Arc::new(settings)).ok()?;
    }
    // A teleport finds room, if the place has been built over.
    let commands = [
        Command::Mode { id, mode: character.mode },
        Command::Teleport { id, to: Spawn::new(feet, character.gaze.yaw) },
        Command::Look { id, gaze: character.gaze },
    ];
    commands.iter().for_each(|command| _ = new.apply(command));
    let (mut own, settings) = (new.get::<Character>(id)?, new.get::<Arc<CharacterSettings>>(id)?);
    // A gaze is in the character's frame, which twists as it walks round a planet.
    if own.orientation() != glam::Quat::IDENTITY && own.up().dot(character.up()) > 0.999 {
        let feet = own.feet(&settings);
        own = character;
        own.teleport(feet, &settings);
    }
    own.velocity = character.velocity;
    *new.world_mut().get::<&mut Character>(entity).ok()? = own;

    let mut camera = old.get::<Camera>(camera_on(old, was)?.0)?;
    patch_camera(&mut camera, [&old_camera, &new_camera], &new_camera.camera()).ok()?;
    let (_, entity) = camera_on(new, id)?;
    new.world_mut().insert_one(entity, camera).ok()
}
