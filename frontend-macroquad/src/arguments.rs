//! The command line.

use std::path::PathBuf;

use clap::Parser;
use gardariki_core::{save::ReplayArgs, scene::Source, view::PictureArgs};

const EXAMPLES: &str = "\
Examples:
  gardariki-demo                        The built-in town
  gardariki-demo yard.ron               A scene, which is reloaded whenever it is saved
  gardariki-demo keep.map               A map from TrenchBroom or Radiant, likewise
  gardariki-demo baseoa                 Choose from a game folder's maps
  gardariki-demo baseoa --map oa_dm1 --screenshot out.png --size 800x600 --eye=8,-2.5,-44 --yaw=90

In the window: click to look with the mouse, W A S D to walk, H for every key, Q to quit.
Without a display, `gardariki` shows the same in a terminal.";

/// Walk a scene or a Quake III map in a window.
#[derive(Parser)]
#[command(name = "gardariki-demo", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    pub source: Source,
    /// A RON file of key bindings and mouse settings [default: gardariki/keys.ron in the configuration folder]
    #[arg(long, value_name = "FILE")]
    pub keys: Option<PathBuf>,
    /// Multiplies the speed of mouse look
    #[arg(long, value_name = "FACTOR", value_parser = sensitivity)]
    pub sensitivity: Option<f32>,
    /// Push the mouse forward to look down
    #[arg(long)]
    pub invert_mouse: bool,
    /// The gamepad to read on Linux, such as /dev/input/js1 [default: the first]
    #[arg(long, value_name = "DEVICE")]
    pub gamepad: Option<PathBuf>,
    /// Start in full screen
    #[arg(long)]
    pub full_screen: bool,
    /// Smooth the window's edges with four samples a pixel
    #[arg(long)]
    pub antialias: bool,
    /// Let others join with `gardariki attach PATH`
    #[arg(long, value_name = "PATH")]
    pub socket: Option<PathBuf>,
    #[command(flatten)]
    pub replays: ReplayArgs,
    /// Write one picture without the HUD, and quit
    #[arg(long, value_name = "OUT.png", conflicts_with_all = ["frames", "socket", "record", "replay"])]
    pub screenshot: Option<PathBuf>,
    /// Draw this many frames as fast as possible, print their timing as JSON, and quit
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    pub frames: Option<u32>,
    /// Print the completion script for a shell, and quit
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,
    #[command(flatten)]
    pub picture: PictureArgs,
}

fn sensitivity(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|factor| (0.01..=100.0).contains(factor)).ok_or("expected a number from 0.01 to 100")
}
