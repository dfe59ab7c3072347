//! `gardariki run`: ticks without a display.

mod script;
mod trace;

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::bail;
use gardariki_core::{
    cameras::{Camera, CameraCommand, CameraSettings},
    formats::read_argument,
    link::Signals,
    save::{Playback, ReplayArgs},
    scene::Source,
    simulation::{Command, Event, Simulation},
};
use script::Script;

/// Ticks that run when nothing says how many: ten seconds' worth at the usual rate.
const USUAL_TICKS: u64 = 600;
/// Bytes in the longest script.
const LONGEST_SCRIPT: usize = 64 << 20;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  printf '60 forward=1\\n30 yaw=90 jump\\n' | gardariki run town --script - --trace")]
#[command(mut_arg("replay", |replay| replay.conflicts_with_all(["rate", "script", "wander", "seed", "chase", "bots"])))]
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
    /// Give every character a follow camera
    #[arg(long)]
    chase: bool,
    #[command(flatten)]
    replays: ReplayArgs,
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
        if script.is_some() && !simulation.rules().player {
            bail!("a script steers the player, and the scene's `rules` leave that out");
        }
        simulation.set_threads(self.threads);
        self.populate(&mut simulation)?;
        let signals = self.replays.record.is_some().then(Signals::catch).transpose()?;
        let mut playback = self.replays.begin(&mut simulation)?;
        crate::warn(self.replays.replay.as_deref().zip(playback.as_ref()).and_then(|(path, it)| caveat(path, it)));
        let length = script.as_ref().map(Script::ticks).or(playback.as_ref().map(Playback::ticks_left));
        let ticks = self.ticks.or(length).unwrap_or(USUAL_TICKS);

        let played = self.play(&mut simulation, ticks, script.as_ref(), playback.as_mut(), signals.as_ref());
        // What has run is recorded even if nobody reads the trace any more.
        self.replays.finish(&simulation, playback.as_ref())?;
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
        for _ in 0..ticks {
            commands.clear();
            script.iter().for_each(|script| script.commands(simulation, &mut commands));
            let start = Instant::now();
            if !playback.as_mut().is_some_and(|playback| playback.step(simulation)) {
                simulation.step(&commands);
            }
            stepping += start.elapsed();
            if let Some(Event::Refused { reason, .. }) = simulation.events().first().filter(|_| playback.is_none()) {
                bail!("tick {}: {reason}", simulation.tick());
            }
            if self.trace {
                trace::write(&mut output, &simulation.frame(), simulation.stage().level())?;
            }
            if !has_warned && let Some(warning) = simulation.range_warning() {
                crate::warn([warning]);
                has_warned = true;
            }
            if signals.is_some_and(Signals::caught) {
                break;
            }
        }
        output.flush()?;
        Ok(stepping)
    }

    /// Gives the player the usual follow camera, whatever the scene's is, and adds what the flags ask for.
    fn populate(&self, simulation: &mut Simulation) -> anyhow::Result<()> {
        let (id, usual) = (Simulation::PLAYER_CAMERA, Box::<CameraSettings>::default());
        let mut commands = Vec::from_iter(self.rate.map(Command::TickRate));
        let scene_cameras = simulation.frame().cameras.into_iter().filter(|camera| camera.id != id);
        commands.extend(scene_cameras.map(|camera| Command::Remove { id: camera.id }));
        if simulation.get::<Camera>(id).is_some_and(|camera| camera.settings != *usual) {
            commands.push(Command::Camera { id, command: CameraCommand::Switch { to: usual.clone(), seconds: 0.0 } });
        }
        if simulation.entity(id).and(simulation.entity(Simulation::PLAYER)).is_some() {
            commands.push(Command::Follow { id, target: Simulation::PLAYER });
        }
        commands.push(Command::AddWanderers { count: self.wander, seed: self.seed });
        commands.iter().try_for_each(|command| simulation.apply(command).map(drop))?;
        if self.chase {
            for character in simulation.frame().characters.iter().filter(|own| own.id != Simulation::PLAYER) {
                simulation.apply(&Command::AddCamera { target: character.id, settings: usual.clone() })?;
            }
        }
        Ok(())
    }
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
