//! Telling a character things, and reading it.

use gardariki_motion::{
    bodies::{CharacterContact, Drive, Ground, Intent, Sensor},
    collision::{Id, SolidId},
    glam::Vec3,
    internal::limits,
    math::Gaze,
};

use crate::{
    boundary::{Mail, export, json, reply, solid_number},
    hosts::{Order, Seen, tell, with_host},
};

fn put_contact(mail: &mut Mail, contact: &CharacterContact) {
    mail.put(contact.point).put(contact.normal).put(contact.velocity);
    mail.put_words([solid_number(Some(contact.solid)), contact.material.0]);
}

export! {
    fn character_intend(host: u32, id: u32, buttons: u32) {
        let (mut mail, held) = (Mail::default(), |bit: u32| buttons >> bit & 1 != 0);
        let (forward, right) = (mail.number(), mail.number());
        limits::number("forward", forward).and(limits::number("right", right))?;
        let intent = Intent::moving(forward, right).with_jump(held(0)).with_crouch(held(1));
        tell(host, id, Order::Intent(intent.with_sprint(held(2)).with_dash(held(3))))
    }

    fn character_look(host: u32, id: u32, further: bool) {
        let Gaze { yaw, pitch } = Mail::default().gaze();
        limits::within("yaw", yaw, f32::MIN..=f32::MAX).and(limits::within("pitch", pitch, f32::MIN..=f32::MAX))?;
        with_host(host, |host| {
            let from = if further { host.character(Id(id))?.character.gaze } else { Gaze::default() };
            host.order(Id(id), Order::Look(Gaze { yaw: from.yaw + yaw, pitch: from.pitch + pitch }))
        })
    }

    fn character_teleport(host: u32, id: u32) {
        tell(host, id, Order::Teleport(Mail::default().vector()))
    }

    fn character_launch(host: u32, id: u32) {
        let velocity = Mail::default().vector();
        limits::vector("velocity", velocity)?;
        tell(host, id, Order::Launch(velocity))
    }

    fn character_up(host: u32, id: u32) {
        tell(host, id, Order::Up(Mail::default().vector()))
    }

    fn character_drive(host: u32, id: u32, has_velocity: bool, has_speed: bool, weightless: bool) {
        let (mut mail, mut drive) = (Mail::default(), Drive::NONE);
        (drive.velocity, drive.displacement) = (Some(mail.vector()).filter(|_| has_velocity), mail.vector());
        (drive.speed, drive.grip, drive.weightless) = (Some(mail.number()).filter(|_| has_speed), mail.number(), weightless);
        drive.validate()?;
        tell(host, id, Order::Drive(drive))
    }

    fn character_keep_contacts(host: u32, id: u32, keep: bool) {
        tell(host, id, Order::KeepContacts(keep))
    }

    fn character_mode(host: u32, id: u32) {
        tell(host, id, Order::Mode(json()?))
    }

    fn character_tune(host: u32, id: u32) {
        tell(host, id, Order::Tune(json()?))
    }

    fn character_settings(host: u32, id: u32) {
        reply(serde_json::to_vec(&*with_host(host, |host| host.character(Id(id)))?.settings)?);
        Ok(())
    }

    /// `character.ts` names each word.
    fn character_read(host: u32, id: u32) {
        let Seen { character, settings, feet_before, news } = with_host(host, |host| host.character(Id(id)))?;
        let (mut mail, floor) = (Mail::default(), character.floor);
        mail.put(character.feet(&settings)).put(feet_before).put(character.velocity).put(character.eye(&settings));
        mail.put(character.up()).put(floor.map_or(Vec3::ZERO, |floor| floor.normal));
        mail.put(character.wall.unwrap_or_default());
        mail.put(character.orientation() * Gaze { yaw: character.facing_yaw(), pitch: 0.0 }.rotation());
        let height = settings.shape(character.crouched).half().y * 2.0;
        mail.put([character.gaze.yaw, character.gaze.pitch, height, character.step_offset, news.landed, news.stepped]);
        let grounds = [Ground::Ground, Ground::Steep, Ground::Air, Ground::Swimming, Ground::Ladder];
        let ground = grounds.iter().position(|&ground| ground == character.ground).unwrap_or(2) as u32;
        mail.put_words([ground, character.crouched.into(), news.jumped.into(), character.moves().bits(), news.began, news.ended]);
        let (solid, material) = (solid_number(floor.map(|floor| floor.solid)), floor.map_or(0, |floor| floor.material.0));
        mail.put_words([solid, material, solid_number(news.crushed)]);
        Ok(())
    }

    /// Gives how many.
    fn character_contacts(host: u32, id: u32) {
        let (contacts, mut mail) = (with_host(host, |host| host.contacts(Id(id)))?, Mail::default());
        contacts.iter().for_each(|contact| put_contact(&mut mail, contact));
        Ok(contacts.len() as u32)
    }

    /// The nearest wall, or else the ledge in a direction. Gives whether there is one.
    fn character_sense(host: u32, id: u32, ledge: bool) {
        let mut mail = Mail::default();
        let (reach, direction) = (mail.number(), mail.vector());
        limits::size("reach", reach).and(limits::vector("direction", direction))?;
        let found = with_host(host, |host| {
            let Seen { character, settings, .. } = host.character(Id(id))?;
            let (sensor, space) = (Sensor::of(&character, &settings).ignoring(SolidId::Entity(Id(id))), host.space());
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
