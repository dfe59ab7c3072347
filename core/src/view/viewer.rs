//! One person's view of a simulation: a cleared pose and a draw list for each picture.

mod roaming;

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::{
    DrawList, Overlay,
    actors::{Actors, Fade},
    figures::Sight,
    overlays,
    subject::{Subject, character, home_camera},
    timeline::{Instant, Timeline},
};
use crate::{
    agents::Way,
    bodies::velocity_between,
    cameras::*,
    collision::{DynamicSet, Id, Layers, Space},
    feet::Leg,
    internal::with,
    math::{Gaze, wrap_degrees},
    scene::Stage,
    simulation::{CameraFrame, Frame},
};

/// Seconds. A viewer's own cameras take a stall, or a long sleep, as no more than this.
const LONGEST_STEP: f32 = 0.1;

/// A gaze turned by some degrees, but not past straight up or down.
pub(crate) fn turned(gaze: Gaze, by: Gaze) -> Gaze {
    Gaze { yaw: wrap_degrees(gaze.yaw + by.yaw), pitch: (gaze.pitch + by.pitch).clamp(-90.0, 90.0) }
}

/// What a viewer is told for each picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewInput {
    /// The picture's width over its height.
    pub aspect: f32,
    /// Simulated seconds for each real one. At zero, the newest frame is shown as it is.
    pub speed: f32,
    /// The character that this viewer plays.
    pub player: Option<Id>,
    /// The gaze of the player's camera, if that is ahead of the frames.
    pub look: Option<Gaze>,
    /// How a free camera of the viewer's own flies: rightwards, upwards and forwards, each from -1 to 1.
    pub flight: Vec3,
}

impl ViewInput {
    /// For a watcher of a paused simulation.
    pub fn new(aspect: f32) -> Self {
        Self { aspect, speed: 0.0, player: None, look: None, flight: Vec3::ZERO }
    }
}

/// What a viewer looks at instead of its player.
#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Entity(Id),
    Spawn(usize),
}

/// A camera that only this viewer has, moved by the display's own clock.
struct OwnCamera {
    camera: Camera,
    /// The watcher's own gaze, once they have looked around.
    gaze: Option<Gaze>,
    /// The newest tick when it was made.
    made_at: u64,
}

/// Turns frames into what to draw. It interpolates between ticks, and clears the camera again for its own lens and
/// gaze. Nothing that it does changes the simulation.
pub struct Viewer {
    stage: Stage,
    timeline: Timeline,
    pub(super) now: Instant,
    pub(super) player: Option<Id>,
    visit: Option<Visit>,
    pub(super) subject: Subject,
    own: Option<OwnCamera>,
    /// Looks at the camera from outside.
    pub(super) observer: Option<Camera>,
    overlays: Vec<Overlay>,
    /// The routes near the subject, as a seat has them from its simulation.
    pub(crate) live_routes: Option<Arc<[(Vec3, Vec3, Way)]>>,
    /// Without a seat: those of the stage as it starts, once their overlay has been drawn.
    pub(super) first_routes: std::sync::Mutex<Option<crate::simulation::Routes<'static>>>,
    /// The stroke that is being drawn.
    pub(crate) sketch: Option<super::Sketch>,
    moving: DynamicSet,
    actors: Actors,
    shot: Shot,
    pose: CameraPose,
    list: DrawList,
    last_list: DrawList,
}

impl Viewer {
    /// A viewer that shows a first frame, at 16:9 until it is updated.
    pub fn new(stage: Stage, frame: impl Into<Arc<Frame>>) -> Self {
        let mut timeline = Timeline::new(frame.into());
        let mut viewer = Self {
            now: timeline.advance(0.0, 0.0),
            subject: Subject::at(&stage.spawns()[0]),
            actors: Actors::new(stage.clone()),
            stage,
            timeline,
            player: None,
            visit: None,
            own: None,
            observer: None,
            overlays: Vec::new(),
            live_routes: None,
            first_routes: Default::default(),
            sketch: None,
            moving: DynamicSet::default(),
            shot: Shot::default(),
            pose: CameraPose::default(),
            list: DrawList::default(),
            last_list: DrawList::default(),
        };
        viewer.update(0.0, &ViewInput::new(Lens::default().aspect));
        viewer
    }

    /// Goes on looking where another viewer did, whose stage was an earlier save of this one.
    pub(crate) fn take_over(&mut self, old: &mut Self) {
        let is_there = |visit: &Visit| !matches!(*visit, Visit::Spawn(spawn) if spawn >= self.stage.spawns().len());
        (self.player, self.visit, self.observer) = (old.player, old.visit.filter(is_there), old.observer.take());
        self.own = old.own.take().filter(|_| !self.is_at_home());
    }

    /// Takes a newer frame of the same stage. Frames may be skipped.
    pub fn push(&mut self, frame: impl Into<Arc<Frame>>) {
        self.timeline.push(frame.into());
    }

    /// Moves on by `dt` real seconds, and says whether the picture has changed.
    pub fn update(&mut self, dt: f32, input: &ViewInput) -> bool {
        let before = (self.pose, self.time());
        if std::mem::replace(&mut self.player, input.player) != input.player {
            self.go_to(None);
        }
        let origin = DVec3::from(self.now.frame.origin);
        self.now = self.timeline.advance(dt, input.speed);
        let by = (origin - DVec3::from(self.now.frame.origin)).as_vec3();
        let own = self.own.iter_mut().map(|own| &mut own.camera).chain(&mut self.observer);
        own.filter(|_| by != Vec3::ZERO).for_each(|camera| camera.shift(by));
        let teleported = self.find_subject();
        self.place_obstacles();
        self.move_cameras(dt.min(LONGEST_STEP), input, teleported);
        std::mem::swap(&mut self.list, &mut self.last_list);
        self.fill_list(self.observer.is_none());
        let waiting = self.own.as_ref().is_some_and(|own| own.camera.is_recovering());
        (self.pose, self.time()) != before || self.list != self.last_list || waiting
    }

    /// Whether it has jumped in place since the last picture.
    fn find_subject(&mut self) -> bool {
        if matches!(self.visit, Some(Visit::Entity(id)) if Subject::find(&self.now, id).is_none()) {
            self.go_to(None);
        }
        let (id, spawn) = match self.visit {
            Some(Visit::Entity(id)) => (Some(id), 0),
            Some(Visit::Spawn(spawn)) => (None, spawn),
            None => (self.shared_camera().map(|camera| camera.target).or(self.player), 0),
        };
        let found = id.and_then(|id| Subject::find(&self.now, id));
        let old = std::mem::replace(&mut self.subject, found.unwrap_or(Subject::at(&self.stage.spawns()[spawn])));
        (old.id, old.teleports) != (self.subject.id, self.subject.teleports)
    }

    fn place_obstacles(&mut self) {
        let met = self.camera().map_or(Layers::NONE, |camera| camera.settings.layers | camera.settings.see_through);
        self.moving.clear();
        for solid in &self.now.frame.solids {
            let velocity = velocity_between(&solid.pose_before, &solid.pose, self.now.frame.tick_seconds);
            self.moving.add(solid.id, solid.layers, solid.collider.clone(), self.now.pose(solid), velocity);
        }
        for character in self.now.frame.characters.iter().filter(|character| character.layers.meets(met)) {
            self.moving.add_upright(character.id, character.layers, character.shape, self.now.stance(character).centre);
        }
        self.moving.refresh();
    }

    fn move_cameras(&mut self, dt: f32, input: &ViewInput, teleported: bool) {
        let (newest, at_home) = (self.timeline.newest(), self.is_at_home());
        // A gaze from after a teleport does not belong with a place from before it.
        let arrived = character(newest, self.subject.id).is_none_or(|later| later.teleports == self.subject.teleports);
        let look = input.look.filter(|_| at_home && arrived && self.subject.id == self.player);
        let shared = self.shared_camera().map(|shared| shared.camera.clone());
        // A player's copy stands in only until the commands that changed it have had a tick.
        self.own.take_if(|own| at_home && shared.is_some() && self.now.frame.tick > own.made_at);
        if shared.is_none() {
            self.own_camera();
        }

        let space = Space::new(self.stage.level().solids(), &self.moving);
        let aspect = if input.aspect > 0.0 { input.aspect.clamp(1e-3, 1e3) } else { 1.0 };
        let fly = |camera: &mut Camera, target: Target, steered: bool| {
            camera.settings.lens.aspect = aspect;
            _ = camera.apply(&CameraCommand::Fly(if steered { input.flight } else { Vec3::ZERO }));
            update_camera(camera, &target, &space, dt);
        };
        let (target, observing) = (with!(self.subject.target, teleported = teleported), self.observer_flies());
        if let Some(own) = &mut self.own {
            fly(&mut own.camera, with!(target, gaze = own.gaze.unwrap_or(target.gaze)), !observing && !at_home);
        }
        let shown = self
            .own
            .as_ref()
            .map(|own| (&own.camera, 1.0))
            .or(shared.as_ref().map(|camera| (camera, self.now.fraction)));
        if let Some((camera, fraction)) = shown {
            self.shot = camera.shot_between(&space, fraction, look, Lens { aspect, ..camera.settings.lens });
        }
        self.pose = self.observer.as_mut().map_or(self.shot.pose, |observer| {
            fly(observer, target, observing);
            observer.shot().pose
        });
    }

    fn fill_list(&mut self, through_camera: bool) {
        let mut list = std::mem::take(&mut self.list);
        list.clear();
        let fade = self.subject.id.zip(self.camera()).filter(|_| through_camera).map(|(target, camera)| Fade {
            target,
            opacity: self.shot.fade,
            range: camera.settings.fade,
        });
        let space = Space::new(self.stage.level().solids(), &self.moving);
        self.actors.draw(&mut list, &Sight { now: &self.now, space: &space, eye: self.pose.eye }, fade);
        for &overlay in Overlay::ALL {
            if self.shows(overlay) || overlay == Overlay::Camera && self.observer.is_some() {
                overlays::draw(overlay, self, &mut list);
            }
        }
        overlays::mark_lock(self, &mut list);
        self.sketch.iter_mut().for_each(|sketch| sketch.draw(&mut list));
        self.list = list;
    }

    /// Shows the same instant from a pose of the caller's, uncleared, until the next update.
    #[cfg(feature = "cli")]
    pub(crate) fn redraw_from(&mut self, pose: CameraPose) {
        let same_eye = pose.eye == self.shot.pose.eye;
        self.pose = pose;
        self.fill_list(same_eye);
    }

    /// The level and the scene.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// Where to draw from, and with which lens.
    pub fn pose(&self) -> CameraPose {
        self.pose
    }

    /// What the camera gave. While the view is detached, this is the camera that is being looked at.
    pub fn shot(&self) -> &Shot {
        &self.shot
    }

    /// What to draw beside the level.
    pub fn draw_list(&self) -> &DrawList {
        &self.list
    }

    /// A character's legs as they are drawn, for footprints and the sound of steps. A Quake III model has none, and nor
    /// has a figure that is not drawn, or is over 20 times its height from the eye.
    pub fn legs(&self, id: Id) -> &[Leg] {
        self.actors.figures.legs(id)
    }

    /// The simulated seconds that the picture shows, for animated materials.
    pub fn time(&self) -> f64 {
        self.now.seconds()
    }

    /// The frame whose tick the picture is in.
    pub fn frame(&self) -> &Frame {
        &self.now.frame
    }

    /// The level and what moves in it, at the instant shown.
    pub fn space(&self) -> Space<'_> {
        Space::new(self.stage.level().solids(), &self.moving)
    }

    /// The entity that is looked at.
    pub fn subject(&self) -> Option<Id> {
        self.subject.id
    }

    /// The middle of what is looked at.
    pub fn focus(&self) -> Vec3 {
        self.subject.target.centre
    }

    /// The camera in use: the viewer's own copy if it has one, or else the simulation's.
    pub fn camera(&self) -> Option<&Camera> {
        self.own.as_ref().map(|own| &own.camera).or(self.shared_camera().map(|shared| &shared.camera))
    }

    /// The simulation's camera on the subject.
    pub(crate) fn shared_camera(&self) -> Option<&CameraFrame> {
        match self.visit {
            None => home_camera(&self.now.frame, self.player),
            Some(visit) => self.now.frame.cameras.iter().find(|camera| visit == Visit::Entity(camera.target)),
        }
    }

    /// Whether it has a player, and is not looking at something else.
    pub(crate) fn is_at_home(&self) -> bool {
        self.player.is_some() && self.visit.is_none()
    }

    pub(super) fn observer_flies(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.settings.rig.turns_alone())
    }

    fn own_camera(&mut self) -> &mut OwnCamera {
        let (shared, made_at) = (self.shared_camera().map(|shared| shared.camera.clone()), self.timeline.newest().tick);
        let distance = Boom::default().distance.max(self.subject.bounds.size().length() * 1.2);
        let camera = || shared.unwrap_or_else(|| Camera::new(Rig::Follow(with!(Boom::default(), distance = distance))));
        self.own.get_or_insert_with(|| OwnCamera { camera: camera(), gaze: None, made_at })
    }

    /// Turns the viewer's own camera by some degrees. A turn that is not finite is ignored.
    pub fn turn(&mut self, by: Gaze) {
        let (observing, gaze) = (self.observer_flies(), self.subject.target.gaze);
        let camera = match &mut self.observer {
            _ if !(by.yaw + by.pitch).is_finite() => return,
            Some(observer) if observing => observer,
            _ => {
                let own = self.own_camera();
                own.gaze = Some(turned(own.gaze.unwrap_or(gaze), by));
                &mut own.camera
            }
        };
        if camera.settings.rig.turns_alone() {
            _ = camera.apply(&CameraCommand::Turn(turned(camera.turn(), by)));
        }
    }

    fn go_to(&mut self, visit: Option<Visit>) {
        (self.visit, self.own) = (visit, None);
    }

    /// The overlays that are on.
    pub(crate) fn overlays(&self) -> impl Iterator<Item = Overlay> {
        self.overlays.iter().copied()
    }

    /// Whether an overlay is on.
    pub fn shows(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }

    /// Turns an overlay on or off, from the next update.
    pub fn show(&mut self, overlay: Overlay, on: bool) {
        self.overlays.retain(|&shown| shown != overlay);
        self.overlays.extend(on.then_some(overlay));
    }
}
