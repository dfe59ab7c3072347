//! The window's loop: input to the seat, and the seat's view to the screen.

use std::{
    io::{self, Write},
    time::Instant,
};

use anyhow::Result;
use gardariki_core::{
    controls::{Action, Bindings, Choice, Key, Menu},
    link::{Link, Role, Seat, Signals},
    scene::{Reloader, Source, Stage},
    simulation::Simulation,
    view::{Loader, Plan, Viewer, Visuals},
};
use macroquad::window::{next_frame, set_fullscreen};

use crate::{
    arguments::Arguments,
    gamepad::Gamepads,
    gpu::Gpu,
    input::{Input, Inputs},
    pace::{Pace, Stopwatch},
    panels, report_warnings,
    screen::Screen,
    screenshot,
};

/// The width of overlay lines, as a share of the picture's height.
const LINE_THICKNESS: f32 = 1.0 / 480.0;

/// What the command line named.
pub enum Start {
    Stage(Stage),
    /// A game folder, with these maps.
    Choose(Vec<String>),
}

/// What covers the picture.
enum Panel {
    /// With the lines that it is scrolled by.
    Help(usize),
    Maps(Menu),
}

struct Game {
    seat: Seat,
    reloader: Reloader,
    inputs: Inputs,
    gpu: Gpu,
    plan: Plan,
    gamepads: Gamepads,
    has_gamepad: bool,
    loader: Loader,
    /// None while those of another level are loading.
    visuals: Option<Visuals>,
    /// Shown in place of the seat's view, for timing one view.
    fixed_view: Option<Viewer>,
    panel: Option<Panel>,
    inspecting: bool,
    /// What the last press typed.
    typed: Option<char>,
    dragging: bool,
    /// Whether the left button is down in the draw mode.
    sketching: bool,
    full_screen: bool,
    wants_screenshot: bool,
    quitting: bool,
}

pub async fn run(start: Start, mut arguments: Arguments, bindings: Bindings, launch: Instant) -> Result<()> {
    let (mut inputs, mut pace) = (Inputs::new(), Pace::new());
    let stage = match start {
        Start::Stage(stage) => stage,
        Start::Choose(maps) => match choose_map(maps, &mut arguments.source, &mut inputs, &mut pace).await {
            Some(stage) => stage,
            None => return Ok(()),
        },
    };
    let signals = Signals::catch()?;
    let link = Link::start_with(Simulation::new(&stage), &arguments.replays)?;
    let server = arguments.socket.as_deref().map(|path| link.serve(path)).transpose()?;
    let handle = link.handle();
    let replace = move |stage: Stage| handle.reload(Simulation::new(&stage));
    let mut game = Game {
        seat: Seat::new(link.client(), bindings, Role::Play),
        reloader: Reloader::start(arguments.source, gardariki_scenes::ALL, replace).watching(&stage),
        inputs,
        gpu: Gpu::default(),
        plan: Gpu::plan(),
        gamepads: Gamepads::new(arguments.gamepad),
        has_gamepad: false,
        loader: Loader::default(),
        visuals: None,
        fixed_view: arguments.picture.chooses_view().then(|| arguments.picture.compose(&stage)),
        panel: None,
        inspecting: false,
        typed: None,
        dragging: false,
        sketching: false,
        full_screen: arguments.full_screen,
        wants_screenshot: false,
        quitting: false,
    };
    let mut stopwatch = arguments.frames.map(|frames| Stopwatch::new(launch, frames as usize));
    while !game.quitting && !signals.caught() {
        let (dt, screen) = (pace.next(stopwatch.is_none() || game.visuals.is_none()), Screen::measure());
        game.inputs.take(game.seat.bindings()).into_iter().for_each(|input| game.take(input, &screen));
        game.update(dt)?;
        game.draw_level()?;
        game.draw_panels(&screen, pace.rate);
        next_frame().await;
        if let Some(report) = stopwatch.as_mut().filter(|_| game.visuals.is_some()).and_then(Stopwatch::lap) {
            crate::printed(writeln!(io::stdout(), "{report}"))?;
            break;
        }
    }
    link.finish()?;
    drop(server);
    signals.pass_on();
    Ok(())
}

/// Shows the list until a map that opens is picked, or the user leaves.
async fn choose_map(maps: Vec<String>, source: &mut Source, inputs: &mut Inputs, pace: &mut Pace) -> Option<Stage> {
    let (mut menu, mut error) = (Menu::new(maps), None);
    loop {
        pace.next(true);
        let screen = Screen::measure();
        for input in inputs.take(&Bindings::default()) {
            let Some(choice) = panels::steer_maps(&screen, &mut menu, input, inputs.pointer()) else { continue };
            let Choice::Picked(name) = choice else { return None };
            source.map = Some(name);
            match source.open(gardariki_scenes::ALL) {
                Ok(stage) => return Some(stage),
                Err(cause) => error = Some(cause.to_string()),
            }
        }
        panels::maps(&screen, &mut menu);
        error.iter().for_each(|error| panels::error(&screen, error));
        next_frame().await;
    }
}

impl Game {
    fn take(&mut self, input: Input, screen: &Screen) {
        let typed =
            std::mem::replace(&mut self.typed, if let Input::Typed(letter) = input { Some(letter) } else { None });
        if let Some(Panel::Maps(menu)) = &mut self.panel {
            let choice = panels::steer_maps(screen, menu, input, self.inputs.pointer());
            if let (Some(Choice::Picked(name)), Some(viewer)) = (&choice, self.seat.viewer()) {
                self.reloader.open_map(name, viewer.stage().files());
            }
            self.panel.take_if(|_| choice.is_some());
            return;
        }
        if let (Some(Panel::Help(scroll)), Some(lines)) = (&mut self.panel, panels::lines_scrolled(screen, input)) {
            *scroll = scroll.saturating_add_signed(lines);
            return;
        }
        if self.panel.is_none() && self.tune(input, typed, screen) {
            return;
        }
        match input {
            Input::Down(Key::MouseLeft) if self.seat.is_drawing() => self.pen(true),
            Input::Up(Key::MouseLeft) if self.sketching => self.pen(false),
            Input::Moved(_) if self.sketching => self.pen(true),
            Input::Down(Key::MouseLeft) if !self.inputs.is_captured() => self.inputs.capture(true),
            Input::Down(key) | Input::Up(key) => {
                let down = matches!(input, Input::Down(_));
                if key == Key::MouseRight {
                    self.dragging = down;
                }
                // A panel closes before the draw mode does.
                let closes =
                    down && self.panel.is_some() && self.seat.bindings().action(key) == Some(Action::ReleaseMouse);
                if let Some(action) = if closes { Some(Action::ReleaseMouse) } else { self.seat.key(key, down) } {
                    self.act(action);
                }
                if self.seat.is_drawing() {
                    self.inputs.capture(false);
                }
            }
            Input::Moved(by) if self.inputs.is_captured() || self.dragging => self.seat.mouse(by.x, by.y),
            Input::Wheel(notches) => self.seat.zoom(notches),
            Input::FocusLost => self.let_go(),
            Input::Moved(_) | Input::Repeat(_) | Input::Typed(_) => {}
        }
    }

    /// Says whether the tuning panel took an input. A free pointer chooses a line, and its wheel changes the value.
    fn tune(&mut self, input: Input, typed: Option<char>, screen: &Screen) -> bool {
        let change = match input {
            Input::Down(Key::MouseLeft) => None,
            Input::Wheel(notches) if notches != 0.0 => Some(if notches > 0.0 { Key::Right } else { Key::Left }),
            Input::Down(key) | Input::Repeat(key) => return self.seat.tuning_key(typed.map_or(key, Key::Char)),
            _ => return false,
        };
        let rows = panels::tuning_rows(screen);
        let lines = self.seat.tuning_lines(rows).filter(|_| !self.inputs.is_captured());
        let pointed = lines.and_then(|(lines, _)| panels::tuning_line_at(screen, &lines, self.inputs.pointer()));
        if let (Some(true), Some(key)) =
            (pointed.map(|line| self.seat.choose_tuning_line(rows, line, change.is_none())), change)
        {
            self.seat.tuning_key(key);
        }
        pointed.is_some()
    }

    fn pen(&mut self, down: bool) {
        let size = Screen::pixels();
        let at = self.inputs.pointer() / size * 2.0 - 1.0;
        self.seat.pen(at.x, -at.y, down, 2.0 / size.y);
        self.sketching = down;
    }

    /// Does an action that the seat leaves to its front-end.
    fn act(&mut self, action: Action) {
        match action {
            Action::Quit => self.quitting = true,
            Action::Help => self.panel = self.panel.is_none().then_some(Panel::Help(0)),
            Action::Inspector => self.inspecting = !self.inspecting,
            Action::Screenshot => self.wants_screenshot = true,
            Action::ReleaseMouse if self.panel.is_some() => self.panel = None,
            Action::ReleaseMouse => self.inputs.capture(false),
            Action::FullScreen => {
                self.full_screen = !self.full_screen;
                set_fullscreen(self.full_screen);
            }
            Action::Maps => {
                self.let_go();
                let choices = self.seat.viewer().map(|viewer| self.reloader.choices(viewer.stage().files()));
                self.panel = choices.map(Menu::new).map(Panel::Maps);
            }
            _ => {}
        }
    }

    fn let_go(&mut self) {
        self.seat.release_all();
        self.inputs.capture(false);
        (self.dragging, self.sketching) = (false, false);
    }

    fn update(&mut self, dt: f32) -> Result<()> {
        let size = Screen::pixels();
        let pad = self.gamepads.read();
        if std::mem::replace(&mut self.has_gamepad, pad.is_some()) != pad.is_some() {
            self.seat.notify(if pad.is_some() { "a gamepad is connected" } else { "the gamepad is gone" });
        }
        self.seat.gamepad(&pad.unwrap_or_default()).into_iter().for_each(|action| self.act(action));
        let is_new = self.seat.update(dt, size.x / size.y)?.stage;
        if let Some(stage) = self.seat.viewer().map(Viewer::stage).filter(|_| is_new) {
            stage.warnings().for_each(|warning| crate::tell("warning", warning));
            if !self.loader.start(stage) {
                self.visuals = None;
            }
        }
        if let Some(loaded) = self.loader.poll() {
            self.visuals = Some(loaded);
            self.gpu.forget_level();
        }
        Ok(())
    }

    fn draw_level(&mut self) -> Result<()> {
        let viewer = self.fixed_view.as_ref().or(self.seat.viewer());
        let (Some(viewer), Some(visuals)) = (viewer, &mut self.visuals) else { return Ok(()) };
        let (camera, size) = (viewer.pose(), Screen::pixels());
        visuals.set_rows(size.y as usize);
        visuals.plan(&camera, viewer.draw_list(), viewer.time(), &mut self.plan);
        self.plan.add_strokes(viewer.draw_list(), &camera, LINE_THICKNESS.max(1.0 / size.y));
        report_warnings(visuals);
        self.gpu.draw(visuals, &self.plan, &camera)?;
        if std::mem::take(&mut self.wants_screenshot) {
            let picture = self.gpu.capture(visuals, &self.plan, &camera, (size.x as usize, size.y as usize));
            let saved = picture.and_then(|picture| screenshot::save_next(&picture, &camera));
            self.seat.notify(saved.map_or_else(|error| error.to_string(), |name| format!("saved {name}")));
        }
        Ok(())
    }

    fn draw_panels(&mut self, screen: &Screen, frame_rate: f32) {
        match (&mut self.panel, self.loader.progress(), self.seat.viewer()) {
            (Some(Panel::Maps(menu)), ..) => panels::maps(screen, menu),
            (_, Some(share), Some(viewer)) if self.visuals.is_none() => {
                panels::progress(screen, viewer.stage().name(), share)
            }
            (Some(Panel::Help(scroll)), ..) => panels::help(screen, self.seat.bindings(), self.has_gamepad, scroll),
            (None, loading, viewer) => {
                let (mut lines, tuning) = (self.seat.hud(), self.seat.tuning_lines(panels::tuning_rows(screen)));
                lines[0] += if loading.is_some() { "  loading..." } else { "" };
                viewer.iter().for_each(|viewer| panels::name_tags(screen, &viewer.name_tags()));
                match &tuning {
                    Some((lines, chosen)) => panels::tuning(screen, lines, *chosen),
                    None => self.seat.sign().iter().for_each(|text| panels::sign(screen, text)),
                }
                panels::hud(screen, &lines, &if tuning.is_some() { Seat::TUNING_HINT.to_owned() } else { self.hint() });
            }
        }
        if self.inspecting && self.panel.is_none() {
            let drawn = format!(
                "{frame_rate:.0} fps, {} batches, {} triangles",
                self.plan.batches.len(),
                self.plan.triangle_count()
            );
            let facts = [self.seat.facts(), vec![("drawing".to_owned(), drawn)]].concat();
            panels::inspector(screen, &facts, &self.seat.entities());
        }
        if let Some(error) = self.reloader.error() {
            panels::error(screen, &error.to_string());
        }
    }

    fn hint(&self) -> String {
        let bindings = self.seat.bindings();
        match bindings.keys(Action::ReleaseMouse).next() {
            Some(key) if self.inputs.is_captured() => format!("{key} frees the mouse  {}", bindings.hint()),
            _ if self.seat.is_drawing() => format!("Drag to draw  {}", bindings.hint()),
            _ => format!("Click for mouse look  {}", bindings.hint()),
        }
    }
}
