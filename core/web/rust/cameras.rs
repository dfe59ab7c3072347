//! Telling a camera things, and reading it.

use gardariki_motion::{
    cameras::{CameraCommand, Lens, Rig, Status},
    collision::Id,
    math::Gaze,
};

use crate::{
    boundary::{Mail, Outcome, export, json, solid_number},
    hosts::{Order, tell, with_host},
};

fn command(host: u32, id: u32, command: CameraCommand) -> Outcome {
    tell(host, id, Order::Camera(command))
}

export! {
    fn camera_add(host: u32, target: u32) {
        let settings = json()?;
        with_host(host, |host| Ok(host.add_camera(Id(target), settings)?.0))
    }

    fn camera_switch(host: u32, id: u32) {
        command(host, id, CameraCommand::Switch { to: json()?, seconds: Mail::default().number() })
    }

    fn camera_zoom(host: u32, id: u32) {
        command(host, id, CameraCommand::Zoom(Mail::default().number()))
    }

    fn camera_shake(host: u32, id: u32) {
        command(host, id, CameraCommand::Shake(Mail::default().number()))
    }

    fn camera_turn(host: u32, id: u32) {
        command(host, id, CameraCommand::Turn(Mail::default().gaze()))
    }

    fn camera_fly(host: u32, id: u32) {
        command(host, id, CameraCommand::Fly(Mail::default().vector()))
    }

    fn camera_lock_on(host: u32, id: u32, other: i32) {
        tell(host, id, Order::LockOn(other.try_into().ok().map(Id)))
    }

    /// The shot at a fraction of the last tick, for a picture of some aspect. Zero keeps the settings' own.
    fn camera_read(host: u32, id: u32, target: u32) {
        let mut mail = Mail::default();
        let (fraction, aspect) = (mail.number(), mail.number());
        let shot = with_host(host, |host| {
            let camera = host.camera(Id(id))?;
            let lens = camera.settings.lens;
            let lens = if aspect == 0.0 { lens } else { Lens { aspect, ..lens } };
            lens.validate()?;
            // The character may have been turned since the tick, and the picture need not wait for the next.
            let (gaze, turn) = (host.character(Id(target))?.character.gaze, camera.turn());
            let look = match camera.settings.rig {
                Rig::FirstPerson => gaze,
                Rig::Follow(_) => Gaze { yaw: gaze.yaw + turn.yaw, pitch: gaze.pitch + turn.pitch },
                _ => turn,
            };
            Ok(camera.shot_between(&host.space(), fraction, Some(look), lens))
        })?;
        let (mut mail, Lens { fov, near, far, .. }) = (Mail::default(), shot.pose.lens);
        mail.put(shot.pose.eye).put(shot.pose.rotation).put([fov, near, far, shot.fade]);
        mail.put_words([solid_number(shot.blocker), matches!(shot.status, Status::Clear | Status::Cramped).into()]);
        Ok(())
    }
}
