//! Looking away from the player: at others, at spawn points, and at the camera from outside.

use super::{Viewer, Visit};
use crate::{cameras::*, collision::Layers, internal::with, math::Gaze, scene::Look, view::subject::home_camera};

impl Viewer {
    /// Whether looking and moving are for the viewer's own cameras, and not for a player.
    pub(crate) fn takes_input(&self) -> bool {
        !self.is_at_home() || self.observer_flies()
    }

    /// Changes the viewer's own copy of the camera, and shows that from now on.
    pub(crate) fn tell_camera(&mut self, command: &CameraCommand) -> Result<(), crate::bodies::SettingError> {
        self.own_camera().camera.apply(command)
    }

    /// Looks at the next character, then at each solid, and then goes back to its own player.
    pub(crate) fn visit_next(&mut self) {
        let (frame, home) = (&self.now.frame, home_camera(&self.now.frame, self.player).map(|camera| camera.target));
        let solids = frame.solids.iter().filter(|solid| solid.look != Look::Hidden).map(|solid| solid.id);
        let mut others =
            frame.characters.iter().map(|character| character.id).chain(solids).filter(|&id| Some(id) != home);
        if let Some(Visit::Entity(visited)) = self.visit {
            others.find(|&id| id == visited);
        }
        let next = others.next().map(Visit::Entity);
        self.go_to(next);
    }

    /// Looks at the next spawn point.
    pub(crate) fn visit_next_spawn(&mut self) {
        let next = if let Some(Visit::Spawn(spawn)) = self.visit { (spawn + 1) % self.stage.spawns().len() } else { 0 };
        self.go_to(Some(Visit::Spawn(next)));
    }

    /// Cycles through flying an observer camera, leaving it parked while playing, and having none.
    pub(crate) fn next_detachment(&mut self) {
        let Shot { anchor, pose, .. } = self.shot;
        let outside = |rig| {
            let settings =
                with!(CameraSettings::default(), rig = rig, clearance = Clearance::Off, lens = self.pose.lens);
            Camera::new(settings)
        };
        self.observer = match self.observer {
            Some(_) if self.observer_flies() => Some(outside(Rig::Fixed(Fixed::at(self.pose.eye)))),
            Some(_) => None,
            None => {
                // From whichever side of the boom has more room.
                let middle = anchor.midpoint(pose.eye);
                let [left, right] = [-75.0, 75.0].map(|yaw| {
                    let wanted =
                        Boom::default().place(middle, Gaze { yaw: pose.gaze().yaw + yaw, pitch: -20.0 }, pose.lens);
                    clear_by_sweep(&self.space(), middle, wanted, Layers::SOLID.into()).pose
                });
                let start = if left.eye.distance(middle) > right.eye.distance(middle) { left } else { right };
                let flight = with!(Flight::default(), from = Some(start.eye), collision = FlightCollision::None);
                let mut observer = outside(Rig::Free(flight));
                update_camera(&mut observer, &Target::new(middle, middle, start.gaze()), &self.space(), 0.0);
                Some(observer)
            }
        };
    }
}
