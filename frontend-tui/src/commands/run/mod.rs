//! `gardariki run`: ticks without a display.

mod script;
mod trace;

use std::{
    collections::HashSet,
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use gardariki_core::{
    cameras::{Camera, CameraCommand, CameraSettings},
    collision::Id,
    formats::{Output, read_argument},
    link::Signals,
    save::{Playback, ReplayArgs, Save},
    scene::Source,
    simulation::{Command, Event, Follows, Frame, Simulation},
};
use script::Script;

/// Ticks that run when nothing says how many: ten seconds' worth at the usual rate.
const USUAL_TICKS: u64 = 600;
/// Bytes in the longest script.
const LONGEST_SCRIPT: usize = 64 << 20;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  printf '60 forward=1\\n30 yaw=90 jump\\n' | gardariki run town --script - --trace")]
#[command(mut_arg("replay", |replay| replay.conflicts_with_all(["rate", "script", "wander", "seed", "chase", "camera", "bots", "load", "survey"])))]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// How many ticks to run [default: the length of the script or replay, else 600]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Ticks in a simulated second [default: 60]
    #[arg(long, value_name = "HZ", value_parser = rate)]
    rate: Option<f32>,
    /// Threads that share a tick; 0 is one for each core. The results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    /// The player's input, a line each: TICKS [forward=F] [right=F] [yaw=D] [pitch=D] [jump] [crouch] [sprint] [dash]; - is standard input
    #[arg(long, value_name = "FILE")]
    #[expect(rustdoc::broken_intra_doc_links, reason = "the brackets are help text")]
    script: Option<PathBuf>,
    /// Add this many characters, spread over the spawn points, on seeded random input
    #[arg(long, value_name = "N", default_value_t = 0)]
    wander: u32,
    /// The seed of their input
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Trace this camera of the scene, in place of the standard one
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
    /// Give every character a follow camera
    #[arg(long)]
    chase: bool,
    /// Make all the routes that minds can reach before the first tick, as a loading screen would
    #[arg(long)]
    survey: bool,
    #[command(flatten)]
    replays: ReplayArgs,
    /// Start from a save, which may be of an earlier version of the level
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Vouch that you made that save, so that rigid bodies too go on bit for bit; a forged one could crash the program
    #[arg(long, requires = "load")]
    trusted: bool,
    /// Write a save after the last tick
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print a line of JSON after each tick, in place of the summary
    #[arg(long)]
    trace: bool,
}

fn rate(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|rate| (1.0..=10_000.0).contains(rate)).ok_or("must be a number from 1 to 10000")
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<()> {
        let script = self.script.as_deref().map(read_script).transpose()?;
        let mut simulation = Simulation::new(&super::open(&self.source)?);
        if let Some(path) = &self.load {
            self.load(path, &mut simulation)?;
        }
        if script.is_some() && !simulation.rules().player {
            bail!("a script steers the player, and the scene's `rules` leave that out");
        }
        simulation.set_threads(self.threads);
        self.populate(&mut simulation)?;
        let signals = self.replays.record.as_ref().or(self.save.as_ref()).map(|_| Signals::catch()).transpose()?;
        let check_save = || self.save.iter().try_for_each(|path| Output::SAVE.check(path));
        check_save()?;
        let mut playback = self.replays.begin(&mut simulation)?;
        // The recording may have taken its path.
        check_save()?;
        crate::warn(self.replays.replay.as_deref().zip(playback.as_ref()).and_then(|(path, it)| caveat(path, it)));
        crate::warn(playback.as_ref().and_then(Playback::warning).map(str::to_owned));
        let length = script.as_ref().map(Script::ticks).or(playback.as_ref().map(Playback::ticks_left));
        let ticks = self.ticks.or(length).unwrap_or(USUAL_TICKS);

        let played = self.play(&mut simulation, ticks, script.as_ref(), playback.as_mut(), signals.as_ref());
        // What has run is recorded even if nobody reads the trace any more.
        let recorded = self.replays.finish(&simulation, playback.as_ref());
        self.save.iter().try_for_each(|path| Save::of(&simulation)?.write(path))?;
        recorded?;
        signals.into_iter().for_each(Signals::pass_on);
        let seconds = played?.as_secs_f64();
        crate::warn(playback.and_then(|playback| playback.divergence()).map(|divergence| divergence.to_string()));
        if !self.trace {
            let (characters, hash) = (simulation.frame().characters.len(), simulation.hash());
            let fields = format!(
                r#""ticks":{ticks},"characters":{characters},"step_seconds":{seconds:.6},"hash":"{hash:016x}""#
            );
            crate::output::print(format!("{{{fields}}}\n"))?;
        }
        Ok(())
    }

    /// Runs the ticks, and gives the time spent in them.
    fn play(
        &self,
        simulation: &mut Simulation,
        ticks: u64,
        script: Option<&Script>,
        mut playback: Option<&mut Playback>,
        signals: Option<&Signals>,
    ) -> anyhow::Result<Duration> {
        let (mut output, mut commands, mut stepping) = (crate::output::buffered(), Vec::new(), Duration::ZERO);
        let mut has_warned = false;
        for tick in 0..ticks {
            commands.clear();
            script.iter().for_each(|script| script.commands(tick, simulation, &mut commands));
            let start = Instant::now();
            if !playback.as_mut().is_some_and(|playback| playback.step(simulation)) {
                simulation.step(&commands);
            }
            stepping += start.elapsed();
            let refused = simulation.events().iter().find(|event| matches!(event, Event::Refused { .. }));
            if let Some(Event::Refused { reason, .. }) = refused.filter(|_| playback.is_none()) {
                bail!("tick {}: {reason}", simulation.tick());
            }
            if self.trace {
                trace::write(&mut output, &simulation.frame(), simulation.stage().level())?;
            }
            if !has_warned && let Some(warning) = simulation.range_warning() {
                crate::warn([warning]);
                has_warned = true;
            }
            if let Some(path) = self.replays.keep_recording(simulation)? {
                crate::warn([format!("the recording is full, and goes on in {}", path.display())]);
            }
            if signals.is_some_and(Signals::caught) {
                break;
            }
        }
        output.flush()?;
        Ok(stepping)
    }

    fn load(&self, path: &Path, simulation: &mut Simulation) -> anyhow::Result<()> {
        let (save, name) = (Save::read(path)?, path.display());
        let save = if self.trusted { save.trusted() } else { save };
        save.load(simulation).with_context(|| name.to_string())?;
        crate::warn(
            simulation
                .scene_changes()
                .iter()
                .map(|change| format!("{name}: since it was saved, the scene has {change}")),
        );
        if self.wander > 0 || self.source.bots > 0 || self.source.at.is_some() {
            crate::warn([format!("{name} says who is there and where, so --wander, --bots and --at are ignored")]);
        }
        if self.trusted && self.replays.record.is_some() {
            crate::warn(["a recording starts without the solver's state, so --trusted is ignored".to_owned()]);
        }
        Ok(())
    }

    /// Gives the player the usual follow camera, or keeps the scene's that is named, and adds what the flags ask for.
    /// What a save has of that already is left alone, so that its run goes on as it would have.
    fn populate(&self, simulation: &mut Simulation) -> anyhow::Result<()> {
        let (id, usual, is_new) = (Simulation::PLAYER_CAMERA, Box::<CameraSettings>::default(), self.load.is_none());
        let mut commands = Vec::from_iter(self.rate.map(Command::TickRate));
        let frame = simulation.frame();
        let saved = frame.cameras.first().filter(|_| !is_new).map_or(id, |camera| camera.id);
        let source = if is_new { "scene" } else { "save" };
        let kept = self.camera.as_deref().map_or(Ok(saved), |name| camera_named(&frame, name, source))?;
        let others = frame.cameras.iter().filter(|camera| camera.id != kept);
        let (chasing, others): (Vec<_>, Vec<_>) = others.partition(|own| !is_new && own.camera.settings == *usual);
        commands.extend(others.iter().map(|camera| Command::Remove { id: camera.id }));
        if let Some(camera) = simulation.get::<Camera>(id).filter(|_| self.camera.is_none()) {
            let unzoned = (!camera.zones().is_empty()).then(|| CameraCommand::Zones(Vec::new()));
            let is_usual = camera.settings == *usual && unzoned.is_none();
            let cut = (!is_usual).then(|| CameraCommand::Switch { to: usual.clone(), seconds: 0.0 });
            commands.extend(unzoned.into_iter().chain(cut).map(|command| Command::Camera { id, command }));
            commands.push(Command::Group { id, members: Vec::new() });
            if simulation.entity(Simulation::PLAYER).is_some()
                && simulation.get(id).is_some_and(|Follows(target)| is_new || target != Simulation::PLAYER)
            {
                commands.push(Command::Follow { id, target: Simulation::PLAYER });
            }
        }
        commands.extend(is_new.then_some(Command::AddWanderers { count: self.wander, seed: self.seed }));
        commands.extend(self.survey.then_some(Command::Survey));
        commands.iter().try_for_each(|command| simulation.apply(command).map(drop))?;
        if self.chase {
            let chased: HashSet<_> = chasing.iter().map(|camera| camera.target).chain([Simulation::PLAYER]).collect();
            for character in simulation.frame().characters.iter().filter(|own| !chased.contains(&own.id)) {
                simulation.apply(&Command::AddCamera { target: character.id, settings: usual.clone() })?;
            }
        }
        Ok(())
    }
}

fn camera_named(frame: &Frame, wanted: &str, source: &str) -> anyhow::Result<Id> {
    let named = frame.names.iter().filter(|(id, _)| frame.cameras.iter().any(|camera| camera.id == *id));
    if let Some((id, _)) = named.clone().find(|(_, name)| name == wanted) {
        return Ok(*id);
    }
    let known: Vec<_> = named.map(|(_, name)| format!("{name:?}")).collect();
    bail!(
        "no camera is named {wanted:?}; the {source} has {}",
        if known.is_empty() { "none".into() } else { known.join(", ") }
    )
}

/// Why a replay may not be the whole of its run.
fn caveat(path: &Path, playback: &Playback) -> Option<String> {
    let (name, ticks) = (path.display(), playback.ticks_left());
    if playback.is_cut_short() {
        return Some(format!("{name}: the recording was never finished, and ends after {ticks} ticks"));
    }
    (ticks == 0).then(|| format!("{name}: the replay holds no ticks"))
}

fn read_script(path: &Path) -> anyhow::Result<Script> {
    let (name, bytes) = read_argument(path, LONGEST_SCRIPT)?;
    let script = Script::parse(&name, &bytes)?;
    crate::warn((script.ticks() == 0).then(|| format!("{name}: the script holds no ticks")));
    Ok(script)
}
