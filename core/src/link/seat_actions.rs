//! What the keys that are not held do.

use super::{
    Request, Seat,
    hub::{FASTEST, SLOWEST},
};
use crate::{
    bodies::Mode,
    cameras::{
        Boom, CameraCommand, CameraSettings, Clearance, Flight, Inertia, Lag, Overhead, Recentre, Rig, SpeedLimit,
    },
    collision::SolidId,
    controls::Action,
    internal::with,
    simulation::Command,
    view::{Overlay, Viewer},
};

const BLEND_SECONDS: f32 = 0.35;

impl Seat {
    /// Does an action, or returns it if it is the front-end's own.
    pub(super) fn act(&mut self, action: Action) -> Option<Action> {
        self.changed = true;
        match action {
            Action::Fly => self.next_mode(),
            Action::PickUp | Action::Throw => self.use_hands(action),
            Action::NextSpawn => match self.player() {
                Some(id) => self.send(Command::NextSpawn { id }),
                None => self.viewer.iter_mut().for_each(Viewer::visit_next_spawn),
            },
            Action::NextEntity => {
                self.viewer.iter_mut().for_each(Viewer::visit_next);
                self.asked = None;
            }
            Action::PlayOrWatch => self.request(if self.player().is_some() { Request::Watch } else { Request::Play }),
            Action::LockOn => self.toggle_lock(),
            Action::NextRig => self.next_rig(),
            Action::NextLag => self.switch(|settings| {
                settings.lag = match settings.lag {
                    Lag::None => Lag::SpeedLimited(SpeedLimit::default()),
                    Lag::SpeedLimited(_) => Lag::Inertia(Inertia::default()),
                    _ => Lag::None,
                }
            }),
            Action::NextClearance => self.switch(|settings| {
                settings.clearance = match settings.clearance {
                    Clearance::Sweep => Clearance::CornerRays,
                    Clearance::CornerRays => Clearance::Off,
                    _ => Clearance::Sweep,
                }
            }),
            Action::DrawMode => self.toggle_drawing(),
            Action::ReleaseMouse if self.drawing => self.toggle_drawing(),
            Action::Tune => self.tuning = !self.tuning,
            Action::ZoomIn => self.zoom(1.0),
            Action::ZoomOut => self.zoom(-1.0),
            Action::Detach => self.viewer.iter_mut().for_each(Viewer::next_detachment),
            Action::ShowProbes => self.toggle(Overlay::Probes),
            Action::ShowLeaves => self.toggle(Overlay::Leaves),
            Action::ShowBrushes => self.toggle(Overlay::Brushes),
            Action::ShowVolumes => self.toggle(Overlay::Volumes),
            Action::ShowBodies => self.toggle(Overlay::Bodies),
            Action::ShowContacts => self.toggle(Overlay::Contacts),
            Action::ShowCamera => self.toggle(Overlay::Camera),
            Action::ShowRoutes => self.toggle(Overlay::Routes),
            Action::HideOverlays => {
                self.viewer.iter_mut().for_each(|viewer| Overlay::ALL.iter().for_each(|&one| viewer.show(one, false)));
            }
            Action::Pause => {
                self.paused = !self.paused;
                self.send_turn();
                self.request(Request::Pause(self.paused));
            }
            Action::Step => {
                self.paused = true;
                self.send_turn();
                self.request(Request::Step);
            }
            Action::Slower | Action::Faster => {
                self.speed = (self.speed * if action == Action::Faster { 2.0 } else { 0.5 }).clamp(SLOWEST, FASTEST);
                self.request(Request::Speed(self.speed));
            }
            _ => return Some(action),
        }
        None
    }

    fn toggle(&mut self, overlay: Overlay) {
        if let Some(viewer) = &mut self.viewer {
            viewer.show(overlay, !viewer.shows(overlay));
        }
    }

    /// Locks on to a character or a body, or lets go.
    fn toggle_lock(&mut self) {
        let viewer = self.viewer.as_ref().filter(|viewer| viewer.is_at_home());
        let Some((viewer, camera)) = viewer.and_then(|viewer| viewer.shared_camera().map(|camera| (viewer, camera)))
        else {
            return self.notify("only a player can lock on");
        };
        let frame = viewer.frame();
        let bodies = frame.solids.iter().filter(|solid| solid.is_body && solid.carrier.is_none());
        let others = frame.characters.iter().map(|other| (other.id, other.character.centre));
        let others = others.chain(bodies.map(|body| (body.id, body.pose.position)));
        let chosen = camera.camera.choose_lock(&viewer.space(), others.map(|(id, at)| (SolidId::Entity(id), at)));
        match (camera.id, camera.camera.locked_between(1.0), chosen) {
            (id, Some(_), _) => self.send(Command::LockOn { id, other: None }),
            (id, None, Some(SolidId::Entity(other))) => self.send(Command::LockOn { id, other: Some(other) }),
            _ => self.notify("there is nothing near and in sight to lock on to"),
        }
    }

    fn use_hands(&mut self, action: Action) {
        let Some(id) = self.player() else { return self.notify("only a player can carry things") };
        let carries = self.snapshot.iter().flat_map(|snapshot| &snapshot.frame.solids).any(|it| it.carrier == Some(id));
        self.send_turn();
        self.send(match action {
            Action::Throw => Command::Throw { id, speed: None },
            _ if carries => Command::Drop { id },
            _ => Command::PickUp { id, body: None },
        });
    }

    fn next_mode(&mut self) {
        let own = self.snapshot.as_ref().and_then(|snapshot| snapshot.own());
        let Some((id, mode)) = own.map(|own| (own.id, own.character.mode)) else {
            return self.notify("only a player can fly; try the free camera");
        };
        let mode = match mode {
            Mode::Walk => Mode::Fly,
            Mode::Fly => Mode::NoClip,
            _ => Mode::Walk,
        };
        self.send(Command::Mode { id, mode });
    }

    /// Offers the scene's own cameras, then each usual rig that is not among them.
    fn next_rig(&mut self) {
        let Some(viewer) = &self.viewer else { return };
        let scene: Vec<_> = viewer.stage().scene().cameras.iter().map(|camera| camera.settings.clone()).collect();
        let usual = [
            Rig::default(),
            Rig::Follow(with!(Boom::default(), distance = 2.2, shoulder = 0.6, height = 0.1)),
            Rig::FirstPerson,
            Rig::Orbit(with!(Boom::default(), recentre = Some(with!(Recentre::default(), wait = 4.0, seconds = 1.0)))),
            Rig::Overhead(Overhead::default()),
            Rig::Free(Flight::default()),
        ];
        let mut more: Vec<Rig> =
            usual.into_iter().filter(|rig| scene.iter().all(|own| own.rig.name() != rig.name())).collect();
        self.rig = (self.rig + 1) % (scene.len() + more.len());
        let chosen = self.rig;
        self.switch(|settings| match scene.get(chosen) {
            Some(own) => settings.clone_from(own),
            None => settings.rig = more.swap_remove(chosen - scene.len()),
        });
    }

    fn switch(&mut self, change: impl FnOnce(&mut CameraSettings)) {
        let Some(camera) = self.asked.as_ref().or(self.viewer.as_ref().and_then(Viewer::camera)) else { return };
        let mut to = Box::new(camera.settings.clone());
        change(&mut to);
        self.tell_camera(CameraCommand::Switch { to, seconds: BLEND_SECONDS });
    }

    /// A player's camera belongs to the simulation. A watcher changes only a copy, and so does a pause until it ends.
    pub(super) fn tell_camera(&mut self, command: CameraCommand) {
        let Some(viewer) = &mut self.viewer else { return };
        let shared = viewer.shared_camera().filter(|_| viewer.is_at_home()).cloned();
        let mut outcome = if shared.is_none() || self.paused { viewer.tell_camera(&command) } else { Ok(()) };
        if let Some(shared) = shared {
            outcome = outcome.and(self.asked.get_or_insert(shared.camera).apply(&command));
            self.send(Command::Camera { id: shared.id, command });
        }
        if let Err(error) = outcome {
            self.notify(error.to_string());
        }
    }
}
