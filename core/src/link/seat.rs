//! A client, its controls and its viewer: all of a front-end but its input device and its renderer.

use std::{collections::VecDeque, sync::Arc};

use glam::{Vec2, Vec3};

use super::{Client, Closed, Message, Request, Snapshot, Update, look::Turns};
use crate::{
    bodies::{CharacterSettings, Intent},
    cameras::{Camera, CameraCommand, Rig, Steering},
    collision::Id,
    controls::{Action, Bindings, Gamepad, Held, Key, Tuner},
    formats::text::printable,
    math::Gaze,
    scene::Stage,
    simulation::{Command, Event},
    view::{Overlay, ROUTES_LEGEND, ViewInput, Viewer},
};

/// Seconds for which a notice is shown, and the extra seconds for each of its letters.
const NOTICE_SECONDS: (f32, f32) = (2.0, 0.06);
const MOST_NOTICES: usize = 4;
const MOST_SIGN_LETTERS: usize = 400;
const MOST_NOTICE_LINES: usize = 8;
/// One notch of the wheel multiplies the boom's length by this.
const ZOOM_STEP: f32 = 0.85;
/// Seconds between two requests for the routes, while their overlay is on.
const ROUTES_SECONDS: f32 = 0.1;

/// What a seat asks for on joining.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// A character of its own.
    Play,
    /// Only to look.
    Watch,
}

/// What an update changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// There is a new stage, and so a new level to load.
    pub stage: bool,
    /// The picture or the HUD differs, or is still moving. If not, a front-end may sleep until input or an update.
    pub picture: bool,
}

/// One person's place at a simulation. Give it keys and time, and draw what its [`Viewer`] holds.
pub struct Seat {
    client: Client,
    bindings: Bindings,
    held: Held,
    /// The keys that are down. An action lasts until all of its own are up.
    keys: Vec<Key>,
    /// A stage whose first frame has not come.
    arriving: Option<Stage>,
    pub(super) viewer: Option<Viewer>,
    pub(super) snapshot: Option<Arc<Snapshot>>,
    events: Vec<Event>,
    turns: Turns,
    steering: Steering,
    /// Whether it has had a character yet.
    has_played: bool,
    /// Seconds until it asks for the routes again.
    routes_wait: f32,
    /// What the simulation was last told: the character with its intent, and how its camera flies.
    told: (Option<(Id, Intent)>, Vec3),
    /// The last value requested or received, so that two quick presses both count.
    pub(super) paused: bool,
    pub(super) speed: f32,
    /// The camera as it will be when the commands on their way arrive.
    pub(super) asked: Option<Camera>,
    /// Which of the rigs on offer was chosen last.
    pub(super) rig: usize,
    /// Each with its seconds left.
    notices: VecDeque<(String, f32)>,
    pub(super) drawing: bool,
    pub(super) tuning: bool,
    pub(super) tuner: Tuner,
    /// The player's settings as just tuned, until a frame shows them.
    pub(super) character: Option<CharacterSettings>,
    pad: Gamepad,
    pub(super) changed: bool,
    /// The first failure to send since the last update.
    failure: Option<Closed>,
}

impl Seat {
    /// Takes a seat. It has no viewer until an update has brought the first frame.
    pub fn new(client: Client, bindings: Bindings, role: Role) -> Self {
        let mut seat = Self {
            client,
            bindings,
            held: Held::default(),
            keys: Vec::new(),
            arriving: None,
            viewer: None,
            snapshot: None,
            events: Vec::new(),
            turns: Turns::default(),
            steering: Steering::default(),
            has_played: false,
            routes_wait: 0.0,
            told: (None, Vec3::ZERO),
            paused: false,
            speed: 1.0,
            asked: None,
            rig: 0,
            notices: VecDeque::new(),
            drawing: false,
            tuning: false,
            tuner: Tuner::default(),
            character: None,
            pad: Gamepad::default(),
            changed: false,
            failure: None,
        };
        if role == Role::Play {
            seat.request(Request::Play);
        }
        seat
    }

    /// For sleeping until there is news. Leave polling to the seat.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Its keys.
    pub fn bindings(&self) -> &Bindings {
        &self.bindings
    }

    /// What to draw, as of the last update.
    pub fn viewer(&self) -> Option<&Viewer> {
        self.viewer.as_ref()
    }

    /// The character that it plays.
    pub fn player(&self) -> Option<Id> {
        self.snapshot.as_ref()?.player
    }

    /// The events that the last update received.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// A key went down or came up. An action that is the front-end's own to do, such as quitting, is returned.
    pub fn key(&mut self, key: Key, down: bool) -> Option<Action> {
        let action = self.bindings.action(key)?;
        self.keys.retain(|&other| other != key);
        if down {
            self.keys.push(key);
            return self.press(action);
        }
        if self.keys.iter().all(|&other| self.bindings.action(other) != Some(action)) {
            self.release(action);
        }
        None
    }

    /// Starts a held action, or does another kind once. One that is the front-end's own to do is returned.
    pub fn press(&mut self, action: Action) -> Option<Action> {
        if !action.is_held() {
            return self.act(action);
        }
        self.held.press(action);
        None
    }

    /// Ends a held action.
    pub fn release(&mut self, action: Action) {
        self.held.release(action);
    }

    /// Ends every held action, as when the window loses the keyboard.
    pub fn release_all(&mut self) {
        (self.held, self.keys, self.pad) = Default::default();
    }

    /// Takes a gamepad's current state. Returns the actions that the front-end must do itself.
    pub fn gamepad(&mut self, pad: &Gamepad) -> Vec<Action> {
        let actions =
            |pad: &Gamepad| Vec::from_iter(pad.down.iter().filter_map(|&button| self.bindings.pad.action(button)));
        let (before, now) = (actions(&self.pad), actions(pad));
        self.pad.clone_from(pad);
        before.iter().filter(|action| !now.contains(action)).for_each(|&action| self.release(action));
        now.iter().filter(|action| !before.contains(action)).filter_map(|&action| self.press(action)).collect()
    }

    /// Turns by these degrees: left and up.
    pub fn look(&mut self, yaw: f32, pitch: f32) {
        let (by, Some(viewer)) = (Gaze { yaw, pitch }, &mut self.viewer) else { return };
        match (yaw + pitch).is_finite() && by != Gaze::default() {
            true if viewer.takes_input() => viewer.turn(by),
            true => self.turns.add(by),
            false => {}
        }
    }

    /// The mouse moved by these pixels: right and down.
    pub fn mouse(&mut self, right: f32, down: f32) {
        let (rate, up) = (self.bindings.mouse_sensitivity, if self.bindings.invert_mouse { down } else { -down });
        self.look(-right * rate, up * rate);
    }

    /// The wheel turned by these notches. Positive zooms in.
    pub fn zoom(&mut self, notches: f32) {
        if notches != 0.0 && notches.is_finite() {
            self.tell_camera(CameraCommand::Zoom(libm::powf(ZOOM_STEP, notches.clamp(-20.0, 20.0))));
        }
    }

    /// Sends a command. If it is refused, the HUD says why.
    pub fn send(&mut self, command: Command) {
        self.request(Request::Command(command));
    }

    /// Shows a message in the HUD for a few seconds.
    pub fn notify(&mut self, text: impl Into<String>) {
        let text = text.into();
        let seconds = NOTICE_SECONDS.0 + NOTICE_SECONDS.1 * text.len().min(400) as f32;
        self.notices.retain(|(shown, _)| *shown != text);
        self.notices.drain(..(self.notices.len() + 1).saturating_sub(MOST_NOTICES));
        self.notices.push_back((text, seconds));
        self.changed = true;
    }

    pub(super) fn request(&mut self, request: Request) {
        self.failure = self.failure.or(self.client.send(request).err());
    }

    /// Reads what has arrived, sends what is held, and moves the view on by `dt` real seconds. `aspect` is the
    /// picture's width over its height.
    pub fn update(&mut self, dt: f32, aspect: f32) -> Result<Changes, Closed> {
        let dt = if dt.is_finite() { dt.max(0.0) } else { 0.0 };
        let shown = self.notices.len();
        self.notices.iter_mut().for_each(|(_, seconds)| *seconds -= dt.min(1.0));
        self.notices.retain(|&(_, seconds)| seconds > 0.0);
        self.changed |= self.notices.len() != shown;
        let stage = self.receive()?;
        self.ask_for_routes(dt);

        let [walk, look] = self.bindings.pad.read(&self.pad);
        let (intent, turn) = self.held.read(dt, self.bindings.turn_speed, [walk, look * self.bindings.pad.turn_speed]);
        self.changed |= [walk, look] != [Vec2::ZERO; 2];
        self.look(turn.yaw, turn.pitch);
        if let Some(snapshot) = self.snapshot.clone() {
            self.start_looking_down(&snapshot);
            let look = self.turns.predict(&snapshot);
            let flight = Vec3::new(intent.right, f32::from(intent.jump) - f32::from(intent.crouch), intent.forward);
            if self.arriving.is_none() {
                self.steer(&snapshot, intent, flight, look);
            }
            let speed = if snapshot.paused { 0.0 } else { snapshot.speed };
            let input = ViewInput { aspect, speed, player: snapshot.player, look, flight };
            self.changed |= self.viewer.as_mut().is_some_and(|viewer| viewer.update(dt, &input));
        }
        let picture = std::mem::take(&mut self.changed) || self.held.any();
        self.failure.take().map_or(Ok(Changes { stage, picture }), Err)
    }

    /// Whether a new stage is now shown.
    fn receive(&mut self) -> Result<bool, Closed> {
        self.events.clear();
        while let Some(update) = self.client.poll()? {
            match update {
                Update::Stage(stage) => self.arriving = Some(stage),
                Update::Message(Message::Frame(snapshot)) => return Ok(self.show(snapshot)),
                Update::Message(Message::Notice(text)) => self.notify(text),
                Update::Message(Message::Routes(links)) => {
                    self.viewer.iter_mut().for_each(|viewer| viewer.live_routes = Some(links.clone()))
                }
                Update::Message(Message::Missed(count)) => {
                    self.notify(format!("fell behind, and missed {count} events"))
                }
                Update::Message(Message::Events(events)) => {
                    for event in events.iter() {
                        if let Event::Refused { reason, .. } = event {
                            self.notify(format!("refused: {reason}"));
                        }
                    }
                    self.events.extend_from_slice(&events);
                }
            }
        }
        Ok(false)
    }

    fn show(&mut self, snapshot: Arc<Snapshot>) -> bool {
        let (frame, stage) = (snapshot.frame.clone(), self.arriving.take());
        let is_other = stage.is_some() || snapshot.player != self.player();
        self.character.take_if(|asked| is_other || snapshot.settings.as_deref() == Some(asked));
        (self.paused, self.speed, self.snapshot, self.changed) =
            (snapshot.paused, snapshot.speed, Some(snapshot), true);
        let Some(stage) = stage else {
            self.viewer.iter_mut().for_each(|viewer| viewer.push(frame.clone()));
            self.asked.take_if(|asked| frame.cameras.iter().any(|shown| shown.camera.settings == asked.settings));
            return false;
        };
        let (mut viewer, mut rig) = (Viewer::new(stage, frame), 0);
        if let Some(mut old) = self.viewer.take() {
            old.overlays().for_each(|overlay| viewer.show(overlay, true));
            if old.stage().name() == viewer.stage().name() {
                rig = self.rig;
                viewer.take_over(&mut old);
            }
            // An error about the old scene, most likely, which has now been put right.
            self.notices.retain(|(text, _)| !text.contains('\n'));
        }
        if viewer.stage().level().authored().is_some() {
            let warnings: Vec<_> =
                viewer.stage().warnings().take(MOST_NOTICES).map(|text| format!("{text:.160}")).collect();
            self.notices.retain(|(text, _)| !text.starts_with("line "));
            warnings.into_iter().for_each(|warning| self.notify(warning));
        }
        (self.viewer, self.told, self.asked, self.rig) = (Some(viewer), (None, Vec3::ZERO), None, rig);
        true
    }

    /// Frames do not hold all that routes depend on, so only the simulation knows them.
    fn ask_for_routes(&mut self, dt: f32) {
        let Some(viewer) = self.viewer.as_mut().filter(|viewer| viewer.shows(Overlay::Routes)) else { return };
        viewer.live_routes.get_or_insert_default();
        let request = Request::Routes(viewer.focus());
        self.routes_wait -= dt;
        if self.routes_wait <= 0.0 {
            self.routes_wait = ROUTES_SECONDS;
            self.request(request);
        }
    }

    /// Seen from straight behind, the figure would hide the next landing.
    fn start_looking_down(&mut self, snapshot: &Snapshot) {
        let Some(own) = snapshot.own() else { return };
        let rig = self.viewer.as_ref().and_then(Viewer::camera).map(|camera| &camera.settings.rig);
        let is_behind = matches!(rig, Some(Rig::Follow(_) | Rig::Orbit(_)));
        if !std::mem::replace(&mut self.has_played, true) && is_behind && own.character.gaze.pitch == 0.0 {
            self.turns.add(Gaze { yaw: 0.0, pitch: Camera::FIRST_PITCH });
        }
    }

    /// Tells the simulation what has changed in the held keys and the gaze.
    fn steer(&mut self, snapshot: &Snapshot, intent: Intent, flight: Vec3, look: Option<Gaze>) {
        if !snapshot.paused {
            self.send_turn();
        }
        let (Some(id), Some(viewer)) = (snapshot.player, &self.viewer) else { return self.told.0 = None };
        let camera = viewer.shared_camera().filter(|camera| camera.target == id && !viewer.takes_input());
        let rig = camera.map(|camera| &camera.camera.settings.rig);
        let flies = matches!(rig, Some(Rig::Free(_)));
        let intent = if flies || viewer.takes_input() { Intent::default() } else { intent };
        let flight = if flies { flight } else { Vec3::ZERO };
        let own = snapshot.own();
        let (intent, heading) = camera.zip(own).filter(|_| !snapshot.paused).map_or((intent, None), |(shown, own)| {
            let mut camera = shown.camera.clone();
            if let (Some(look), Rig::Orbit(_)) = (look, &camera.settings.rig) {
                _ = camera.apply(&CameraCommand::Turn(look));
            }
            self.steering.steer(&camera, own.character.gaze, intent)
        });
        let camera = viewer.shared_camera().map(|camera| camera.id);

        if let Some(gaze) = heading {
            self.send(Command::Look { id, gaze });
        }
        if self.told.0.replace((id, intent)) != Some((id, intent)) {
            self.send(Command::Intent { id, intent });
        }
        if let Some(id) = camera.filter(|_| std::mem::replace(&mut self.told.1, flight) != flight) {
            self.send(Command::Camera { id, command: CameraCommand::Fly(flight) });
        }
    }

    pub(super) fn send_turn(&mut self) {
        if let Some(by) = self.turns.take() {
            self.request(Request::Turn(by));
        }
    }

    /// A line of status, then any notices. Every line is safe to print.
    pub fn hud(&self) -> Vec<String> {
        let mut status = self.viewer.as_ref().map_or_else(|| "loading".into(), Viewer::status);
        if self.speed != 1.0 {
            status += &format!("  speed {}", self.speed_text());
        }
        if self.drawing {
            status += "  drawing";
        }
        if self.paused {
            status += "  paused";
        }
        let notices = self.notices.iter().flat_map(|(text, _)| text.lines().take(MOST_NOTICE_LINES).map(printable));
        let routes = self.viewer.as_ref().filter(|viewer| viewer.shows(Overlay::Routes));
        let legend = routes.map(|_| ROUTES_LEGEND.to_owned());
        std::iter::once(status).chain(notices).chain(legend).collect()
    }

    /// What the scene's sign says where the player now is, with this seat's own keys in it. It is safe to print.
    pub fn sign(&self) -> Option<String> {
        let text: String = self.viewer.as_ref()?.sign()?.text.chars().take(MOST_SIGN_LETTERS).collect();
        Some(printable(&self.bindings.with_keys(&text)))
    }

    fn speed_text(&self) -> String {
        if self.speed < 1.0 { format!("1/{:.0}", 1.0 / self.speed) } else { format!("x{}", self.speed) }
    }

    /// For an inspector: names and values about the subject, the camera and the simulation, safe to print.
    pub fn facts(&self) -> Vec<(String, String)> {
        let (Some(viewer), Some(snapshot)) = (&self.viewer, &self.snapshot) else { return Vec::new() };
        let pace = if self.paused { "paused".into() } else { self.speed_text() };
        let tick = format!("{} at {:.0} Hz, {pace}", snapshot.frame.tick, 1.0 / snapshot.frame.tick_seconds);
        let cost = format!("{:.3} ms", snapshot.step_seconds * 1e3);
        [viewer.facts(), vec![("tick".into(), tick), ("tick time".into(), cost)]].concat()
    }

    /// For an inspector: see [`Viewer::entities`].
    pub fn entities(&self) -> Vec<String> {
        self.viewer.as_ref().map(Viewer::entities).unwrap_or_default()
    }
}
