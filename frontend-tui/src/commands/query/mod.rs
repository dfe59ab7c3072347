//! `gardariki query`: sweeps from standard input.

mod lines;
mod question;

use std::{
    hint::black_box,
    io::{self, Write},
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use gardariki_core::{
    collision::{SolidId, Sweep},
    scene::Source,
};

pub use self::question::{number, words};
use self::{lines::Lines, question::Question};

/// The most queries that are kept to be timed.
const MOST_TIMED: usize = 1 << 22;

#[derive(clap::Args)]
#[command(mut_args(|flag| super::hidden_if(flag, &["bots", "model", "clips", "at"])))]
#[command(after_help = "\
In:  FROM_X FROM_Y FROM_Z TO_X TO_Y TO_Z HALF_X HALF_Y HALF_Z solid|player [capsule]
Out: miss | hit FRACTION NORMAL_X NORMAL_Y NORMAL_Z brush|curve | inside brush|curve

Lengths are metres with Y up. HALF is half the box's size; zeros make a ray.
A capsule's radius is HALF_X, and HALF_Y reaches from its centre to its top. Example:
  echo 0 50 0  0 -50 0  0.3 0.9 0.3 player | gardariki query town")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Print only the nanoseconds that a query takes, on one thread
    #[arg(long)]
    time: bool,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<()> {
        let stage = super::open(&self.source)?;
        let solids = stage.level().solids();
        let ask = |question: &Question| question.ask(solids);
        answer_lines(self.time, Question::parse, ask, write_answer)
    }
}

/// Answers each line of standard input, or prints the nanoseconds that an answer takes if it is to `time` them.
pub fn answer_lines<Q, A>(
    time: bool,
    parse: impl Fn(&str) -> anyhow::Result<Q>,
    mut ask: impl FnMut(&Q) -> A,
    write: impl Fn(&mut dyn Write, A) -> io::Result<()>,
) -> anyhow::Result<()> {
    let (mut input, mut output, mut kept) = (Lines::new(io::stdin().lock()), crate::output::buffered(), Vec::new());
    for number in 1_u64.. {
        // Whoever waits for an answer before asking again must get it.
        if input.may_wait() {
            output.flush()?;
        }
        let place = || format!("standard input, line {number}");
        let Some(line) = input.next().with_context(place)? else { break };
        let text = line.split('#').next().unwrap_or_default().trim();
        if text.is_empty() {
            continue;
        }
        let question = parse(text).with_context(place)?;
        ensure!(kept.len() < MOST_TIMED, "{}: at most {MOST_TIMED} queries can be timed", place());
        if time { kept.push(question) } else { write(&mut output, ask(&question))? }
    }
    if time {
        ensure!(!kept.is_empty(), "standard input holds no query to time");
        writeln!(output, "{:.1}", nanoseconds_each(&kept, ask))?;
    }
    Ok(output.flush()?)
}

fn write_answer(output: &mut dyn Write, sweep: Sweep) -> io::Result<()> {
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
fn nanoseconds_each<Q, A>(questions: &[Q], mut ask: impl FnMut(&Q) -> A) -> f64 {
    let pass = |_| {
        let start = Instant::now();
        questions.iter().for_each(|question| _ = black_box(&ask(question)));
        start.elapsed()
    };
    (0..3).map(pass).min().unwrap_or(Duration::ZERO).as_secs_f64() * 1e9 / questions.len() as f64
}
