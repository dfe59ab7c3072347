//! Telling a camera things, and reading it.

use gardariki_core::{
    bodies::Character,
    cameras::{Camera, CameraCommand, Lens, Rig, Status},
    collision::Id,
    math::Gaze,
    simulation::{Command, Follows},
};

use crate::{
    boundary::{Mail, Outcome, export, json, solid_number},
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

    /// The shot at a fraction of the last tick, for a picture of some aspect. Zero keeps the settings' own.
    fn camera_read(world: u32, id: u32) {
        let mut mail = Mail::default();
        let (fraction, aspect) = (mail.number(), mail.number());
        let shot = with(world, |simulation| {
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
            Ok(camera.shot_between(&simulation.space(), fraction, look, lens))
        })?;
        let (mut mail, Lens { fov, near, far, .. }) = (Mail::default(), shot.pose.lens);
        mail.put(shot.pose.eye).put(shot.pose.rotation).put([fov, near, far, shot.fade]);
        mail.put_words([solid_number(shot.blocker), matches!(shot.status, Status::Clear | Status::Cramped).into()]);
        Ok(())
    }
}
