//! Telling a camera things, and reading it.

use gardariki_core::{
    bodies::Character,
    cameras::{Camera, CameraCommand, Lens, Rig, Status},
    collision::Id,
    math::Gaze,
    simulation::{Command, Follows},
};

use crate::{
    boundary::{Mail, Outcome, export, json, solid_number, words},
    characters::intent,
    worlds::{read, tell, with},
};

fn command(world: u32, id: u32, command: CameraCommand) -> Outcome<Option<Id>> {
    tell(world, Command::Camera { id: Id(id), command })
}

export! {
    fn camera_add(world: u32, target: u32) {
        let settings = json()?;
        with(world, |simulation| Ok(Some(simulation.add_local_camera(Id(target), settings)?)))
    }

    fn camera_switch(world: u32, id: u32) {
        command(world, id, CameraCommand::Switch { to: json()?, seconds: Mail::default().number() })
    }

    fn camera_zoom(world: u32, id: u32) {
        command(world, id, CameraCommand::Zoom(Mail::default().number()))
    }

    fn camera_shake(world: u32, id: u32) {
        command(world, id, CameraCommand::Shake(Mail::default().number()))
    }

    fn camera_turn(world: u32, id: u32) {
        command(world, id, CameraCommand::Turn(Mail::default().gaze()))
    }

    fn camera_fly(world: u32, id: u32) {
        command(world, id, CameraCommand::Fly(Mail::default().vector()))
    }

    fn camera_lock_on(world: u32, id: u32, other: i32) {
        tell(world, Command::LockOn { id: Id(id), other: other.try_into().ok().map(Id) })
    }

    fn camera_steer(world: u32, id: u32, buttons: u32) {
        let stick = intent(buttons)?;
        with(world, |simulation| Ok(simulation.steer(Id(id), stick)?))
    }

    fn camera_zones(world: u32, id: u32) {
        command(world, id, CameraCommand::Zones(json()?))
    }

    /// The bytes are the ids, and then their weights.
    fn camera_group(world: u32, id: u32) {
        let (ids, weights) = (words(u32::from_le_bytes), words(f32::from_le_bytes));
        tell(world, Command::Group { id: Id(id), members: ids.into_iter().map(Id).zip(weights).collect() })
    }

    /// The bytes are the ids to choose among.
    fn camera_choose_lock(world: u32, id: u32, is_listed: bool) {
        let among = words(|bytes| Id(u32::from_le_bytes(bytes)));
        with(world, |simulation| {
            read::<&Camera>(simulation, "camera", id)?;
            Ok(simulation.choose_lock(Id(id), is_listed.then_some(&among)))
        })
    }

    /// Gives how many.
    fn camera_hiding(world: u32, id: u32) {
        let hiding = with(world, |simulation| Ok(read::<&Camera>(simulation, "camera", id)?.clone().hiding(&simulation.space())))?;
        let mut mail = Mail::default();
        hiding.iter().for_each(|&solid| _ = mail.put_words([solid_number(Some(solid))]));
        Ok(hiding.len() as u32)
    }

    /// The shot at a fraction of the last tick, for a picture of some aspect. Zero keeps the settings' own.
    fn camera_read(world: u32, id: u32) {
        let mut mail = Mail::default();
        let (fraction, aspect) = (mail.number(), mail.number());
        let (shot, locked) = with(world, |simulation| {
            let (camera, &follows) = read::<(&Camera, &Follows)>(simulation, "camera", id)?;
            let camera = camera.clone();
            let lens = camera.settings.lens;
            let lens = if aspect == 0.0 { lens } else { Lens { aspect, ..lens } };
            lens.validate()?;
            // A character may have been turned since the tick, and the picture need not wait for the next.
            let (gaze, turn) = (simulation.read::<&Character>(follows.0).map(|target| target.gaze), camera.turn());
            let look = match camera.settings.rig {
                Rig::FirstPerson => gaze,
                Rig::Follow(_) => gaze.map(|gaze| Gaze { yaw: gaze.yaw + turn.yaw, pitch: gaze.pitch + turn.pitch }),
                _ => Some(turn),
            };
            Ok((camera.shot_between(&simulation.space(), fraction, look, lens), camera.locked_between(fraction)))
        })?;
        let (mut mail, Lens { fov, near, far, .. }) = (Mail::default(), shot.pose.lens);
        mail.put(shot.pose.eye).put(shot.pose.rotation).put([fov, near, far, shot.fade]);
        mail.put_words([solid_number(shot.blocker), matches!(shot.status, Status::Clear | Status::Cramped).into()]);
        mail.put_words([locked.is_some().into()]).put(locked.unwrap_or_default());
        Ok(())
    }
}
