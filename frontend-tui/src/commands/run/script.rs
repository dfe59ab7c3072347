//! The player's input, as lines of `TICKS [forward=F] [right=F] [yaw=D] [pitch=D] [jump] [crouch] [sprint] [dash]`.

use anyhow::{Context, bail, ensure};
use gardariki_core::{
    bodies::{Character, Intent},
    formats::text,
    math::Gaze,
    simulation::{Command, Simulation},
};

/// A line for each tick of nine hours.
const MOST_LINES: usize = 2_000_000;
/// Bytes in the longest line, less its comment.
const LONGEST_LINE: usize = 1000;

#[derive(Debug, Default, PartialEq)]
struct Line {
    /// How many ticks run before it.
    start: u64,
    intent: Intent,
    yaw: Option<f32>,
    pitch: Option<f32>,
}

/// The last line is an idle one, added at the end.
#[derive(Debug, PartialEq)]
pub struct Script(Vec<Line>);

impl Script {
    /// Blank lines are skipped, and `#` starts a comment.
    pub fn parse(name: &str, bytes: &[u8]) -> anyhow::Result<Self> {
        let (mut lines, mut start) = (Vec::new(), 0_u64);
        for (number, line) in (1..).zip(text::decode(bytes).with_context(|| name.to_owned())?.lines()) {
            ensure!(number <= MOST_LINES, "{name}: more than {MOST_LINES} lines");
            let line = line.split('#').next().unwrap_or_default().trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                let (ticks, line) = parse_line(line).with_context(|| format!("{name}, line {number}"))?;
                lines.push(Line { start, ..line });
                start += u64::from(ticks);
            }
        }
        lines.push(Line { start, ..Line::default() });
        Ok(Self(lines))
    }

    pub fn ticks(&self) -> u64 {
        self.0.last().map_or(0, |end| end.start)
    }

    /// Adds the commands for one of its ticks, which count from the start of this run, even after a load.
    pub fn commands(&self, tick: u64, simulation: &Simulation, commands: &mut Vec<Command>) {
        let id = Simulation::PLAYER;
        let mut gaze = simulation.get::<Character>(id).unwrap_or_default().gaze;
        let first = self.0.partition_point(|line| line.start < tick);
        for line in self.0[first..].iter().take_while(|line| line.start == tick) {
            commands.push(Command::Intent { id, intent: line.intent });
            if line.yaw.or(line.pitch).is_some() {
                gaze = Gaze { yaw: line.yaw.unwrap_or(gaze.yaw), pitch: line.pitch.unwrap_or(gaze.pitch) };
                commands.push(Command::Look { id, gaze });
            }
        }
    }
}

fn parse_line(text: &str) -> anyhow::Result<(u32, Line)> {
    ensure!(text.len() <= LONGEST_LINE, "longer than {LONGEST_LINE} bytes");
    let text = text.replace('−', "-").split('=').map(str::trim).collect::<Vec<_>>().join("=").to_lowercase();
    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or_default();
    // A program that writes the lines may give `60.0`. In `1.000` the point may as well mark thousands.
    let ticks = first.strip_suffix(".0").unwrap_or(first).parse().ok();
    let ticks = ticks.with_context(|| format!("a line starts with a whole number of ticks, not `{first}`"))?;
    let (mut line, mut given) = (Line::default(), Vec::new());
    for word in words {
        let name = word.split('=').next().unwrap_or(word);
        ensure!(!given.contains(&name), "`{name}` is given twice");
        given.push(name);
        let number = |value: &str, most: f32| {
            let number = value.parse::<f32>().ok().with_context(|| match value.contains(',') {
                true => format!("`{word}` has a comma; write decimals with a point, and put spaces between words"),
                false => format!("`{word}` needs a number after the ="),
            })?;
            ensure!(number.abs() <= most, "`{word}` must be from -{most} to {most}");
            Ok(number)
        };
        match word.split_once('=') {
            Some(("forward", value)) => line.intent.forward = number(value, 1.0)?,
            Some(("right", value)) => line.intent.right = number(value, 1.0)?,
            Some(("yaw", value)) => line.yaw = Some(number(value, 1.0e6)?),
            Some(("pitch", value)) => line.pitch = Some(number(value, 1.0e6)?),
            None if word == "jump" => line.intent.jump = true,
            None if word == "crouch" => line.intent.crouch = true,
            None if word == "sprint" => line.intent.sprint = true,
            None if word == "dash" => line.intent.dash = true,
            _ => bail!(
                "unknown word `{word}`; expected forward=F, right=F, yaw=D, pitch=D, jump, crouch, sprint or dash"
            ),
        }
    }
    Ok((ticks, line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_does_not_change_a_script() {
        let plain = Script::parse("a", b"10 forward=1 jump\n5 yaw=90").unwrap();
        let loose = "\u{feff}# walk\r\n\r\n10\tForward = +1.0  JUMP # go\r\n 5 yaw=9e1\r\n";
        assert_eq!(Script::parse("b", loose.as_bytes()).unwrap(), plain);
        assert_eq!(plain.ticks(), 15);
    }

    #[test]
    fn a_fault_names_its_line_and_cause() {
        let cases =
            [("x", "whole number"), ("1 yaw=nan", "must be from"), ("1 right=0,5", "comma"), ("1 fly", "unknown word")];
        for (line, cause) in cases {
            let error = format!("{:#}", Script::parse("walk.txt", format!("1\n{line}").as_bytes()).unwrap_err());
            assert!(error.starts_with("walk.txt, line 2: ") && error.contains(cause), "{error}");
        }
    }
}
