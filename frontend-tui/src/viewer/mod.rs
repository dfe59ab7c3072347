//! The terminal viewer: a loop that turns input into a seat's actions and its views into frames.

mod holds;
mod keyboard;
mod menu;
mod meter;
mod painter;
mod panels;
mod plan;
mod session;

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::anyhow;
use gardariki_core::{
    controls::{Action, Bindings, Choice, Menu},
    link::{Client, Role, Seat},
    save::ReplayArgs,
    scene::{Source, Stage},
    view::Loader,
};

use self::{meter::Meter, painter::Painter, session::Session};
use crate::{
    host::Host,
    screen::{Colors, Glyphs, Grid},
    terminal::{Abilities, Pacer, Terminal, Wake, input::Input, thread_time},
};

/// How often the simulation is asked for news: while there is some, and once there has been none for a while.
const POLLS: (Duration, Duration) = (Duration::from_millis(8), Duration::from_millis(40));
const A_WHILE: Duration = Duration::from_millis(300);
/// The most warnings that are kept, to be printed on leaving.
const MOST_WARNINGS: usize = 100;

#[derive(clap::Args)]
#[command(next_help_heading = "Terminal", about = None, long_about = None)]
pub struct Options {
    /// How many colours to use [default: detected]
    #[arg(long, alias = "colours")]
    colors: Option<Colors>,
    /// What the picture is made of [default: half, or ascii without colour or UTF-8]
    #[arg(long)]
    glyphs: Option<Glyphs>,
    /// The most frames a second
    #[arg(long, default_value_t = 60, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=240))]
    fps: u32,
    /// The most kilobits a second to send; needed under tmux, which hides the link [default: measured]
    #[arg(long, value_name = "KBIT", value_parser = clap::value_parser!(u32).range(10..))]
    bandwidth: Option<u32>,
    /// A file of key bindings [default: gardariki/keys.ron in your configuration folder]
    #[arg(long, value_name = "FILE")]
    keys: Option<PathBuf>,
    /// Write a line of JSON for each frame: its size, and the time that it took
    #[arg(long, value_name = "FILE")]
    frame_log: Option<PathBuf>,
}

/// Where the simulation is.
pub enum Origin {
    Host(Host),
    /// It starts once the terminal is open.
    Stage(Source, ReplayArgs, Stage),
    Socket(Client, Role),
    /// It starts when one of these maps is picked.
    Choice(Source, ReplayArgs, Vec<String>),
}

struct Viewer<'a> {
    terminal: Terminal,
    bindings: Bindings,
    host: Option<Host>,
    /// The game folder whose first map is still to be picked.
    folder: Option<(Source, ReplayArgs)>,
    /// Why the host's file was not reloaded, or its map not opened.
    error: Option<String>,
    session: Option<Session>,
    loader: Loader,
    menu: Option<Menu>,
    meter: Meter,
    warnings: &'a mut Vec<String>,
    /// Whether the picture on the screen is out of date.
    stale: bool,
    /// The last screen made, which is sent again until it has arrived exactly.
    grid: Option<Grid>,
    last_update: Instant,
    /// The last input, or frame with something in it.
    last_news: Instant,
    last_drawn: Instant,
}

/// Shows a simulation until the user leaves.
pub fn run(options: &Options, origin: Origin) -> anyhow::Result<()> {
    let (bindings, meter) = (Bindings::load(options.keys.as_deref())?, Meter::new(options.frame_log.as_deref())?);
    let abilities = Abilities::detect(options.colors, options.glyphs, |name| std::env::var(name).ok());
    let (now, mut warnings) = (Instant::now(), Vec::new());
    let pacer = Pacer::new(options.fps, options.bandwidth.map(|kilobits| f64::from(kilobits) * 125.0), now);
    let result = Viewer {
        terminal: Terminal::open(abilities, pacer)?,
        bindings,
        host: None,
        folder: None,
        error: None,
        session: None,
        loader: Loader::default(),
        menu: None,
        meter,
        warnings: &mut warnings,
        stale: true,
        grid: None,
        last_update: now,
        last_news: now,
        last_drawn: now,
    }
    .run(origin);
    crate::warn(warnings);
    result
}

impl Viewer<'_> {
    fn run(mut self, origin: Origin) -> anyhow::Result<()> {
        self.join(origin)?;
        self.show()?;
        Ok(self.host.take().map_or(Ok(()), |host| host.link.finish())?)
    }

    fn show(&mut self) -> anyhow::Result<()> {
        loop {
            self.update()?;
            if self.next_frame().is_some_and(|at| at <= Instant::now()) {
                self.draw()?;
            }
            let poll = if self.last_news.elapsed() < A_WHILE { POLLS.0 } else { POLLS.1 };
            let release = self.session.as_ref().and_then(|session| session.keyboard.next_release());
            let mut deadline = self.next_frame().into_iter().chain(release).fold(Instant::now() + poll, Instant::min);
            // All input that is waiting goes into one frame, but a flood of it must not hold frames back for ever.
            for _ in 0..256 {
                match self.terminal.wait(deadline) {
                    Wake::Time => break,
                    Wake::Quit => return Ok(()),
                    Wake::Repaint => self.session.iter_mut().for_each(|session| session.keyboard.release_all()),
                    Wake::Input(input) => {
                        if !self.input(input)? {
                            return Ok(());
                        }
                    }
                }
                (self.stale, self.last_news, deadline) = (true, Instant::now(), Instant::now());
            }
        }
    }

    fn join(&mut self, origin: Origin) -> anyhow::Result<()> {
        let (client, role) = match origin {
            Origin::Host(host) => (self.host.insert(host).link.client(), Role::Play),
            Origin::Stage(source, replays, stage) => {
                return self.join(Origin::Host(Host::start(source, &stage, &replays)?));
            }
            Origin::Socket(client, role) => (client, role),
            Origin::Choice(folder, replays, maps) => {
                (self.folder, self.menu) = (Some((folder, replays)), Some(Menu::new(maps)));
                return Ok(());
            }
        };
        self.session = Some(Session::new(Seat::new(client, self.bindings.clone(), role)));
        Ok(())
    }

    fn stage(&self) -> Option<&Stage> {
        Some(self.session.as_ref()?.seat.viewer()?.stage())
    }

    /// Gives false to quit.
    fn input(&mut self, input: Input) -> anyhow::Result<bool> {
        if let Some(menu) = &mut self.menu {
            match menu::input(menu, input) {
                Some(Choice::Picked(map)) => self.open(&map)?,
                Some(Choice::Cancelled) => self.menu = None,
                None => {}
            }
            return Ok(self.menu.is_some() || self.session.is_some());
        }
        let Some(session) = &mut self.session else { return Ok(false) };
        match session.input(input, self.terminal.abilities.releases, self.terminal.size()) {
            Some(Action::Quit) => return Ok(false),
            Some(Action::Maps) => {
                session.keyboard.release_all();
                let own = self.host.as_ref().zip(session.seat.viewer());
                self.menu = own.map(|(host, viewer)| Menu::new(host.reloader.choices(viewer.stage().files())));
                if self.menu.is_none() {
                    session.seat.notify("only the program that serves can open another level");
                }
            }
            _ => {}
        }
        Ok(true)
    }

    fn open(&mut self, map: &str) -> anyhow::Result<()> {
        self.menu = None;
        if let Some((mut source, replays)) = self.folder.take() {
            source.map = Some(map.to_owned());
            let stage = source.open(gardariki_scenes::ALL)?;
            self.join(Origin::Stage(source, replays, stage))?;
        } else if let Some((host, stage)) = self.host.as_ref().zip(self.stage()) {
            host.reloader.open_map(map, stage.files());
        }
        Ok(())
    }

    fn update(&mut self) -> anyhow::Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let now = Instant::now();
        let seconds = (now - std::mem::replace(&mut self.last_update, now)).as_secs_f32();
        let changes = session.seat.update(seconds, session.aspect(self.terminal.size())).map_err(|closed| {
            // The last notices may say why.
            anyhow!(session.seat.hud().into_iter().skip(1).fold(closed.to_string(), |all, line| all + "\n" + &line))
        })?;
        session.keyboard.tell(&mut session.seat, now);
        self.stale |= changes.picture || session.painter.as_ref().is_some_and(Painter::is_adapting);
        if let Some(viewer) = session.seat.viewer().filter(|_| changes.stage) {
            if !self.loader.start(viewer.stage()) {
                session.painter = None;
            }
            // The warnings of an earlier save no longer apply.
            *self.warnings = viewer.stage().warnings().map(str::to_owned).collect();
        }
        if let Some(visuals) = self.loader.poll() {
            (session.painter, self.stale) = (Some(Painter::new(visuals)), true);
        }
        let error = self.host.as_ref().and_then(|host| host.reloader.error()).map(|error| error.to_string());
        self.stale |= std::mem::replace(&mut self.error, error) != self.error;
        if let Some(painter) = &mut session.painter {
            let fresh = painter.visuals.take_warnings().into_iter().filter(|warning| !self.warnings.contains(warning));
            self.warnings.extend(fresh.collect::<Vec<_>>());
            self.warnings.truncate(MOST_WARNINGS);
        }
        Ok(())
    }

    /// When the next frame is due, if one is.
    fn next_frame(&self) -> Option<Instant> {
        // Time passes in a still scene too. Drawing it at the full rate, only to send nothing, would be a waste.
        let idle = self.last_news < self.last_drawn && self.session.as_ref().is_none_or(|it| it.keyboard.is_idle());
        let ready = self.terminal.pacer.ready_at(Instant::now());
        (self.stale || !self.terminal.encoder.is_settled())
            .then(|| ready.max(self.last_drawn + if idle { POLLS.1 } else { POLLS.0 / 2 }))
    }

    fn draw(&mut self) -> anyhow::Result<()> {
        self.last_drawn = Instant::now();
        let started = thread_time();
        let kept = if std::mem::take(&mut self.stale) { None } else { self.grid.take() };
        let grid = kept.unwrap_or_else(|| {
            self.meter.refresh(&self.terminal);
            let mut grid = Grid::new(self.terminal.size(), self.terminal.abilities.style);
            match (&mut self.menu, &mut self.session) {
                (Some(menu), _) => menu::draw(menu, &mut grid),
                (_, Some(session)) => {
                    session.draw(&mut grid, self.terminal.abilities.releases, self.meter.facts(), self.error.as_deref())
                }
                _ => {}
            }
            grid
        });
        let bytes = self.terminal.encode(self.grid.insert(grid));
        let making = thread_time() - started;
        self.terminal.send();
        if bytes > 0 {
            self.last_news = Instant::now();
            self.meter.frame(bytes, making, &self.terminal)?;
        }
        Ok(())
    }
}
