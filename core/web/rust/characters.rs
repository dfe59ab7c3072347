//! Telling a character things, and reading it.

use std::sync::Arc;

use gardariki_core::{
    bodies::{Character, CharacterContact, CharacterSettings, Drive, Gravity, Ground, Intent, Moved},
    collision::Id,
    glam::Vec3,
    math::Gaze,
    scene::SceneCharacter,
    simulation::{Command, Life},
};
use gardariki_motion::bodies::limits;

use crate::{
    boundary::{Mail, Outcome, export, json, reply, solid_number},
    worlds::{no_such, read, tell, with},
};

fn vector(name: &str) -> Outcome<Vec3> {
    let vector = Mail::default().vector();
    Ok(limits::vector(name, vector).map(|()| vector)?)
}

fn put_contact(mail: &mut Mail, contact: &CharacterContact) {
    mail.put(contact.point).put(contact.normal).put(contact.velocity);
    mail.put_words([solid_number(Some(contact.solid)), contact.material.0]);
}

/// What follows a character's feet and velocity. `character.ts` names each word.
fn put_rest(mail: &mut Mail, character: &Character, settings: &CharacterSettings, life: &Life, moved: &Moved) {
    let floor = character.floor;
    mail.put(life.feet_before()).put(character.eye(settings));
    mail.put(character.up()).put(floor.map_or(Vec3::ZERO, |floor| floor.normal));
    mail.put(character.wall.unwrap_or_default());
    mail.put(character.orientation() * Gaze { yaw: character.facing_yaw(), pitch: 0.0 }.rotation());
    let (landed, stepped) = (moved.landed.unwrap_or_default(), moved.stepped.unwrap_or_default());
    let height = settings.shape(character.crouched).half().y * 2.0;
    mail.put([character.gaze.yaw, character.gaze.pitch, height, character.step_offset, landed, stepped]);
    let grounds = [Ground::Ground, Ground::Steep, Ground::Air, Ground::Swimming, Ground::Ladder];
    let ground = grounds.iter().position(|&ground| ground == character.ground).unwrap_or(2) as u32;
    mail.put_words([
        ground,
        character.crouched.into(),
        moved.jumped.into(),
        character.moves().bits(),
        moved.began.bits(),
        moved.ended.bits(),
    ]);
    let (solid, material) = (solid_number(floor.map(|floor| floor.solid)), floor.map_or(0, |floor| floor.material.0));
    mail.put_words([solid, material, solid_number(moved.crushed), life.teleported.into()]);
}

/// The axes are in the mail.
#[inline]
pub fn intent(buttons: u32) -> Outcome<Intent> {
    let (mut mail, held) = (Mail::default(), |bit: u32| buttons >> bit & 1 != 0);
    let (forward, right) = (mail.number(), mail.number());
    limits::number("forward", forward).and(limits::number("right", right))?;
    Ok(Intent::moving(forward, right).with_jump(held(0)).with_crouch(held(1)).with_sprint(held(2)).with_dash(held(3)))
}

export! {
    fn character_add(world: u32) {
        let mut character = Box::<SceneCharacter>::default();
        (character.settings, character.at) = (json()?, Some(vector("position")?));
        tell(world, Command::AddCharacter(character))
    }

    fn character_intend(world: u32, id: u32, buttons: u32) {
        tell(world, Command::Intent { id: Id(id), intent: intent(buttons)? })
    }

    fn character_look(world: u32, id: u32, further: bool) {
        let Gaze { yaw, pitch } = Mail::default().gaze();
        limits::within("yaw", yaw, f32::MIN..=f32::MAX).and(limits::within("pitch", pitch, f32::MIN..=f32::MAX))?;
        with(world, |simulation| {
            let from = match further {
                true => read::<&Character>(simulation, "character", id)?.gaze,
                false => Gaze::default(),
            };
            Ok(simulation.apply(&Command::Look { id: Id(id), gaze: Gaze { yaw: from.yaw + yaw, pitch: from.pitch + pitch } })?)
        })
    }

    fn character_teleport(world: u32, id: u32) {
        tell(world, Command::PlaceCharacter { id: Id(id), feet: vector("position")? })
    }

    fn character_launch(world: u32, id: u32) {
        tell(world, Command::Launch { id: Id(id), velocity: vector("velocity")? })
    }

    fn character_up(world: u32, id: u32, own: bool) {
        let up = vector("up")?;
        if own {
            limits::within("the length of `up`", up.length(), 1e-6..=f32::MAX)?;
        }
        tell(world, Command::OwnGravity { id: Id(id), gravity: own.then_some(Gravity::Along(-up.x, -up.y, -up.z)) })
    }

    fn character_drive(world: u32, id: u32, flags: u32) {
        let [has_velocity, has_speed, weightless] = [1, 2, 4].map(|bit| flags & bit != 0);
        let (mut mail, mut drive) = (Mail::default(), Drive::NONE);
        (drive.velocity, drive.displacement) = (Some(mail.vector()).filter(|_| has_velocity), mail.vector());
        (drive.speed, drive.grip, drive.weightless) = (Some(mail.number()).filter(|_| has_speed), mail.number(), weightless);
        tell(world, Command::Drive { id: Id(id), drive })
    }

    fn character_keep_contacts(world: u32, id: u32, keep: bool) {
        tell(world, Command::KeepContacts { id: Id(id), keep })
    }

    fn character_mode(world: u32, id: u32) {
        tell(world, Command::Mode { id: Id(id), mode: json()? })
    }

    fn character_tune(world: u32, id: u32) {
        tell(world, Command::Tune { id: Id(id), settings: json()? })
    }

    fn character_settings(world: u32, id: u32) {
        with(world, |simulation| {
            let settings = read::<&Arc<CharacterSettings>>(simulation, "character", id)?;
            Ok(serde_json::to_vec(&**settings).map(reply)?)
        })
    }

    /// Only the first words, which are the most wanted, unless `all` are.
    fn character_read(world: u32, id: u32, all: bool) {
        with(world, |simulation| {
            let rest = all.then(|| simulation.moved(Id(id)).zip(simulation.get::<Life>(Id(id)))).flatten();
            let (character, settings) = read::<(&Character, &Arc<CharacterSettings>)>(simulation, "character", id)?;
            let mut mail = Mail::default();
            mail.put(character.feet(settings)).put(character.velocity);
            rest.iter().for_each(|(moved, life)| put_rest(&mut mail, character, settings, life, moved));
            Ok(())
        })
    }

    /// Gives how many.
    fn character_contacts(world: u32, id: u32) {
        let contacts = with(world, |simulation| {
            read::<&Character>(simulation, "character", id)?;
            Ok(simulation.contacts(Id(id)))
        });
        let (contacts, mut mail) = (contacts?.unwrap_or_default(), Mail::default());
        contacts.iter().for_each(|contact| put_contact(&mut mail, contact));
        Ok(contacts.len() as u32)
    }

    /// The nearest wall, or else the ledge in a direction. Gives whether there is one.
    fn character_sense(world: u32, id: u32, ledge: bool) {
        let mut mail = Mail::default();
        let (reach, direction) = (mail.number(), mail.vector());
        limits::size("reach", reach).and(limits::vector("direction", direction))?;
        let found = with(world, |simulation| {
            let (sensor, space) = (simulation.sensor(Id(id)).ok_or_else(|| no_such("character", id))?, simulation.space());
            Ok(match ledge {
                true => sensor.ledge(&space, direction, reach).map(|ledge| (ledge.top, ledge.height)),
                false => sensor.wall(&space, reach).map(|wall| (wall.contact, wall.distance)),
            })
        })?;
        let Some((contact, metres)) = found else { return Ok(0) };
        put_contact(Mail::default().put([metres]), &contact);
        Ok(1)
    }
}
