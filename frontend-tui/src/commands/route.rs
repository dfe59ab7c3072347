//! `gardariki route`: paths from standard input.

use std::io::{self, Write};

use anyhow::ensure;
use gardariki_core::{agents::Path, glam::Vec3, scene::Source};

use super::{
    counted,
    query::{answer_lines, number, words},
};

#[derive(clap::Args)]
#[command(mut_args(|flag| super::hidden_if(flag, &["bots", "model", "clips", "at"])))]
#[command(after_help = "\
In:  FROM_X FROM_Y FROM_Z TO_X TO_Y TO_Z
Out: path METRES X Y Z X Y Z ... | none

Each point is the floor at or near it, in metres with Y up. The path is for the level's usual
character, and METRES is its length on the map, without height. Example:
  echo 0 0 30  0 0 -8 | gardariki route town")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Print only the nanoseconds that a path takes, on one thread and with the routes already made
    #[arg(long)]
    time: bool,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<()> {
        let stage = super::open(&self.source)?;
        let mut routes = stage.routes(stage.usual_character());
        answer_lines(self.time, parse, |&[from, to]| routes.path(from, to), write_answer)
    }
}

fn parse(line: &str) -> anyhow::Result<[Vec3; 2]> {
    let words = words(line)?;
    ensure!(words.len() == 6, "expected six numbers, but found {}", counted(words.len(), "word"));
    let numbers = words.iter().map(number).collect::<anyhow::Result<Vec<f32>>>()?;
    Ok([0, 3].map(|start| Vec3::from_slice(&numbers[start..])))
}

fn write_answer(output: &mut dyn Write, path: Option<Path>) -> io::Result<()> {
    let Some(path) = path else { return writeln!(output, "none") };
    write!(output, "path {}", path.length + 0.0)?;
    // Adding zero turns -0 into 0.
    path.corners
        .iter()
        .flat_map(|corner| (corner.at + 0.0).to_array())
        .try_for_each(|part| write!(output, " {part}"))?;
    writeln!(output)
}
