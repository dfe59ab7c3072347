//! One seat at a simulation: what its keys do, and what its screen shows.

use std::time::Instant;

use gardariki_core::{
    controls::{Action, Key},
    glam::Vec2,
    link::Seat,
};

use super::{
    keyboard::Keyboard,
    painter::Painter,
    panels::{self, Layout},
    plan::Plan,
};
use crate::{
    screen::Grid,
    terminal::input::{Input, KeyEvent, MouseAction, MouseEvent, Stroke},
};

/// The pixels of a window that one column of dragging counts as.
const PIXELS_A_COLUMN: f32 = 16.0;
/// Columns that an arrow key moves the plan, and metres that a page key moves its cut.
const PLAN_STEPS: (f32, f32) = (4.0, 1.0);
const LINES_A_PAGE: isize = 10;

pub struct Session {
    pub seat: Seat,
    pub keyboard: Keyboard,
    pub painter: Option<Painter>,
    /// Each is open if it has a scroll position.
    help: Option<usize>,
    inspector: Option<usize>,
    plan: Option<Plan>,
    /// Where the pointer was last seen with a button down.
    grip: Option<Vec2>,
}

impl Session {
    pub fn new(seat: Seat) -> Self {
        Self { seat, keyboard: Keyboard::default(), painter: None, help: None, inspector: None, plan: None, grip: None }
    }

    /// Width over height of the picture, taking a cell to be twice as high as wide.
    pub fn aspect(&self, size: (usize, usize)) -> f32 {
        let area = Layout::new(size, self.inspector.is_some()).picture;
        area.columns.max(1) as f32 / (2 * area.rows) as f32
    }

    /// Gives back the actions that only the viewer as a whole can do.
    pub fn input(&mut self, input: Input, releases: bool, size: (usize, usize)) -> Option<Action> {
        let mut request = None;
        match input {
            Input::Key(KeyEvent { key, stroke: Stroke::Release, .. }) => self.keyboard.release(key),
            Input::Key(event) => request = self.key(event, releases),
            Input::Mouse(event) => request = self.mouse(event, size),
            Input::FocusLost => self.keyboard.release_all(),
            Input::Reply(_) => {}
        }
        // At once, so that a tap counts even if its release is next in line.
        self.keyboard.tell(&mut self.seat, Instant::now());
        request
    }

    fn key(&mut self, event: KeyEvent, releases: bool) -> Option<Action> {
        // With Shift, the arrows still look around.
        let key = event.typed.map_or(event.key, Key::Char);
        if self.help.is_none() && (!event.shift || event.typed.is_some()) && self.seat.tuning_key(key) {
            return None;
        }
        let action = Keyboard::action(self.seat.bindings(), event);
        let pages = match event.key {
            Key::PageUp => -1,
            Key::PageDown => 1,
            _ => 0,
        };
        let look = match action {
            Some(Action::LookLeft) => Vec2::NEG_X,
            Some(Action::LookRight) => Vec2::X,
            Some(Action::LookUp) => Vec2::NEG_Y,
            Some(Action::LookDown) => Vec2::Y,
            _ => Vec2::ZERO,
        };
        match (&mut self.help, &mut self.plan, action) {
            (Some(scroll), ..) if pages != 0 || look.y != 0.0 => {
                *scroll = scroll.saturating_add_signed(pages * LINES_A_PAGE + look.y as isize);
            }
            (_, Some(plan), None) if pages != 0 => plan.offset.y -= pages as f32 * PLAN_STEPS.1,
            (_, Some(plan), None) if event.key == Key::Home => plan.offset = Plan::default().offset,
            (_, Some(plan), _) if look != Vec2::ZERO && !event.shift => {
                plan.pan(look * Vec2::new(1.0, 0.5) * PLAN_STEPS.0)
            }
            (_, Some(plan), Some(Action::ZoomIn)) => plan.zoom(1.0),
            (_, Some(plan), Some(Action::ZoomOut)) => plan.zoom(-1.0),
            (.., None) => self.scroll_inspector(pages * LINES_A_PAGE),
            (.., Some(action)) if action.is_held() => self.keyboard.hold(event, action, releases, Instant::now()),
            (.., Some(action)) => {
                let repeats = matches!(action, Action::Step | Action::ZoomIn | Action::ZoomOut);
                return (repeats || event.stroke == Stroke::Press).then(|| self.act(action))?;
            }
        }
        None
    }

    fn act(&mut self, action: Action) -> Option<Action> {
        fn toggle<T: Default>(view: &mut Option<T>) {
            *view = view.is_none().then(T::default);
        }
        match action {
            Action::Quit | Action::Maps => return Some(action),
            Action::Help => toggle(&mut self.help),
            Action::Inspector => toggle(&mut self.inspector),
            Action::Plan => toggle(&mut self.plan),
            Action::ReleaseMouse => {
                if self.help.take().is_none() && self.inspector.take().is_none() && self.plan.take().is_none() {
                    self.seat.press(action);
                }
            }
            Action::Screenshot => self.screenshot(),
            _ => _ = self.seat.press(action),
        }
        None
    }

    fn mouse(&mut self, event: MouseEvent, size: (usize, usize)) -> Option<Action> {
        let at = Vec2::new(event.column.into(), event.row.into());
        let area = Layout::new(size, self.inspector.is_some()).picture;
        match event.action {
            MouseAction::Down(Key::MouseLeft) | MouseAction::Drag(Key::MouseLeft) | MouseAction::Up(Key::MouseLeft)
                if self.seat.is_drawing() && self.plan.is_none() =>
            {
                let size = Vec2::new(area.columns as f32, area.rows as f32).max(Vec2::ONE);
                let at = (at + 0.5) / size * 2.0 - 1.0;
                self.seat.pen(at.x, -at.y, !matches!(event.action, MouseAction::Up(_)), 2.0 / size.y);
            }
            MouseAction::Wheel(notches) => match (&mut self.help, &mut self.plan) {
                (Some(scroll), _) => *scroll = scroll.saturating_add_signed(-isize::from(notches)),
                _ if usize::from(event.column) >= area.columns => self.scroll_inspector(-3 * isize::from(notches)),
                (_, Some(plan)) => plan.zoom(notches.into()),
                _ => self.seat.zoom(notches.into()),
            },
            MouseAction::Down(button) => {
                self.grip = Some(at);
                return self.key(KeyEvent::press(button), true);
            }
            MouseAction::Drag(_) => {
                let moved = at - self.grip.replace(at).unwrap_or(at);
                match &mut self.plan {
                    Some(plan) => plan.pan(-moved),
                    None => self.seat.mouse(moved.x * PIXELS_A_COLUMN, moved.y * PIXELS_A_COLUMN * 2.0),
                }
            }
            MouseAction::Up(button) => {
                self.grip = None;
                self.keyboard.release(button);
            }
        }
        None
    }

    fn scroll_inspector(&mut self, lines: isize) {
        self.inspector = self.inspector.map(|scroll| scroll.saturating_add_signed(lines));
    }

    fn screenshot(&mut self) {
        let Some((painter, viewer)) = self.painter.as_mut().zip(self.seat.viewer()) else { return };
        let mut names = (1..).map(|number| format!("gardariki-{number:03}.png"));
        let name = names.find(|name| !std::path::Path::new(name).exists()).unwrap_or_default();
        let saved = painter.screenshot(viewer).save_png(&name);
        self.seat.notify(saved.map_or_else(|error| error.to_string(), |()| format!("saved {name}")));
    }

    pub fn draw(&mut self, grid: &mut Grid, releases: bool, link_facts: &[(String, String)], error: Option<&str>) {
        if let Some(scroll) = &mut self.help {
            return *scroll = panels::help(grid, self.seat.bindings(), releases, *scroll);
        }
        let Some((painter, viewer)) = self.painter.as_mut().zip(self.seat.viewer()) else {
            return panels::message(grid, "Loading");
        };
        let layout = Layout::new((grid.columns, grid.rows), self.inspector.is_some());
        let (mut lines, mut hint) = (self.seat.hud(), self.seat.bindings().hint());
        lines.extend(error.map(str::to_owned));
        match self.plan {
            _ if layout.picture.columns == 0 => {}
            None => {
                painter.perspective(grid, layout.picture, viewer);
                panels::name_tags(grid, layout.picture, &viewer.name_tags());
            }
            Some(plan) => {
                let height = painter.plan(grid, layout.picture, viewer, plan);
                lines.push(format!(
                    "Plan, {:.0} m across, cut at {height:.2} m",
                    plan.scale * layout.picture.columns as f32
                ));
                hint = "arrows pan  Shift+arrows look  +/- zoom  PgUp/PgDn cut  Home centre  Esc back".into();
            }
        }
        match self.seat.tuning_lines(layout.picture.rows.saturating_sub(panels::TUNING_TOP)) {
            Some((lines, chosen)) => {
                panels::tuning(grid, &lines, chosen);
                hint = Seat::TUNING_HINT.into();
            }
            None if self.plan.is_none() => {
                self.seat.sign().iter().for_each(|text| panels::sign(grid, layout.picture, text))
            }
            None => {}
        }
        panels::status(grid, layout.picture.columns, &lines, &hint);
        if let Some(scroll) = &mut self.inspector {
            let facts = [&self.seat.facts(), link_facts].concat();
            *scroll = panels::inspector(grid, layout.inspector, &facts, &self.seat.entities(), *scroll);
        }
    }
}
