//! `gardariki query`: sweeps from standard input.

use std::{
    hint::black_box,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};
use gardariki_core::{
    collision::{Layers, Query, Shape, SolidId, StaticSet, Sweep},
    glam::Vec3,
    scene::Source,
};

/// Bytes in the longest line.
const LONGEST_LINE: u64 = 4096;
/// Metres. Beyond this, single precision cannot tell a wall from its far side.
const LARGEST_NUMBER: f32 = 1.0e7;

#[derive(clap::Args)]
#[command(after_help = "\
In:  FROM_X FROM_Y FROM_Z TO_X TO_Y TO_Z HALF_X HALF_Y HALF_Z solid|player
Out: miss | hit FRACTION NORMAL_X NORMAL_Y NORMAL_Z brush|curve | inside brush|curve")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Print only the nanoseconds that a query takes, on one thread
    #[arg(long)]
    time: bool,
}

struct Question {
    from: Vec3,
    motion: Vec3,
    half: Vec3,
    layers: Layers,
}

impl Question {
    fn parse(line: &str) -> anyhow::Result<Self> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let [numbers @ .., mask] = &words[..] else { bail!("the line is empty") };
        ensure!(words.len() == 10, "expected nine numbers and a mask, but found {} words", words.len());
        let number = |word: &&str| {
            let value = word.parse::<f32>().ok().filter(|value| value.abs() <= LARGEST_NUMBER);
            value.with_context(|| format!("`{word}` is not a number from -{LARGEST_NUMBER} to {LARGEST_NUMBER}"))
        };
        let numbers = numbers.iter().map(number).collect::<anyhow::Result<Vec<f32>>>()?;
        let [from, to, half] = [0, 3, 6].map(|start| Vec3::from_slice(&numbers[start..]));
        ensure!(half.min_element() >= 0.0, "a half-extent is negative");
        let layers = match *mask {
            "solid" => Layers::SOLID,
            "player" => Layers::PLAYER,
            _ => bail!("the mask is `{mask}`, but must be `solid` or `player`"),
        };
        Ok(Self { from, motion: to - from, half, layers })
    }

    #[inline]
    fn ask(&self, solids: &StaticSet) -> Sweep {
        solids.sweep(Shape::Box { half: self.half }, self.from, self.motion, self.layers.into())
    }
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<()> {
        let stage = super::open(&self.source)?;
        let solids = stage.level().solids();
        let (mut input, mut output) = (BufReader::new(io::stdin().lock()), BufWriter::new(io::stdout().lock()));
        let (mut line, mut kept) = (Vec::new(), Vec::new());
        for number in 1.. {
            // Whoever waits for an answer before asking again must get it.
            if !input.buffer().contains(&b'\n') {
                output.flush()?;
            }
            line.clear();
            if (&mut input).take(LONGEST_LINE).read_until(b'\n', &mut line).context("standard input")? == 0 {
                break;
            }
            ensure!(
                (line.len() as u64) < LONGEST_LINE,
                "standard input, line {number}: longer than {LONGEST_LINE} bytes"
            );
            let text = String::from_utf8_lossy(&line);
            let text = text.trim_start_matches('\u{feff}').trim();
            if text.is_empty() {
                continue;
            }
            let question = Question::parse(text).with_context(|| format!("standard input, line {number}"))?;
            if self.time { kept.push(question) } else { write_answer(&mut output, question.ask(solids))? }
        }
        if self.time {
            ensure!(!kept.is_empty(), "standard input holds no query to time");
            writeln!(output, "{:.1}", nanoseconds_each(&kept, solids))?;
        }
        Ok(output.flush()?)
    }
}

fn write_answer(output: &mut impl Write, sweep: Sweep) -> io::Result<()> {
    let kind = |solid: SolidId| if matches!(solid, SolidId::Curve(_)) { "curve" } else { "brush" };
    match sweep {
        Sweep::Clear => writeln!(output, "miss"),
        Sweep::Inside(overlap) => writeln!(output, "inside {}", kind(overlap.solid)),
        Sweep::Hit(hit) => {
            // Adding zero turns -0 into 0.
            let [x, y, z] = (hit.normal + 0.0).to_array();
            writeln!(output, "hit {} {x} {y} {z} {}", hit.fraction + 0.0, kind(hit.solid))
        }
    }
}

/// The best of three passes, since other work on the machine can only add time.
fn nanoseconds_each(questions: &[Question], solids: &StaticSet) -> f64 {
    let pass = |_| {
        let start = Instant::now();
        questions.iter().for_each(|question| _ = black_box(&question.ask(solids)));
        start.elapsed()
    };
    (0..3).map(pass).min().unwrap_or(Duration::ZERO).as_secs_f64() * 1e9 / questions.len() as f64
}
