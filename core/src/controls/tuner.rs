//! A character's and a camera's settings as a list of values to change. It is made from their RON, so it has every
//! setting that a scene has.

use std::ops::Range;

use ron::{Error, extensions::Extensions, ser::PrettyConfig};
use serde::Serialize;

use super::{Key, tuner_labels as labels};
use crate::{
    bodies::{CharacterSettings, CharacterTuning},
    cameras::CameraSettings,
    formats::text::{ron_options, ron_words, wrap},
};

/// The unit of a setting whose name is, or ends in, one of these words. The first that fits counts.
const UNITS: [(&str, &[&str]); 8] = [
    ("deg/s", &["turn_speed"]),
    ("m/s", &["speed"]),
    ("m/s2", &["gravity"]),
    (
        "s",
        &["time", "seconds", "buffer", "cooldown", "wait", "hold", "smoothing", "look_ahead", "foresight", "damping"],
    ),
    ("deg", &["slope_limit", "fov", "pitch", "yaw", "degrees", "swing", "rise"]),
    ("/s", &["acceleration", "friction", "hertz"]),
    ("N", &["strength"]),
    (
        "m",
        &[
            "height",
            "width",
            "distance",
            "shoulder",
            "zoom",
            "fade",
            "near",
            "far",
            "metres",
            "dead_zone",
            "at",
            "from",
            "reach",
            "thin",
            "size",
        ],
    ),
];
/// The aspect comes from the picture's size, so it cannot be tuned.
const NOT_SHOWN: &str = "lens.aspect";
/// Columns across the panel.
const WIDTH: usize = 46;
/// Rows kept for what is said of the chosen setting.
const HELP_ROWS: usize = 4;

/// What is tuned.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tuned {
    pub character: CharacterSettings,
    pub camera: CameraSettings,
}

/// One value in the text of some settings.
struct Knob {
    of_camera: bool,
    path: String,
    label: String,
    /// Its heading's place in the panel, and that heading.
    group: (usize, &'static str),
    /// A number, `true`, `false`, or the name of a choice.
    word: String,
    /// That word as the panel gives it.
    shown: String,
    /// With the brackets of a choice that has any.
    span: Range<usize>,
}

/// A line of the panel.
pub(crate) struct Line {
    pub text: String,
    pub row: Row,
}

/// What a line shows. A number is a setting's place in the list: for a heading, that of its first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Row {
    Heading(usize),
    Setting(usize),
    Chosen,
    Help,
}

/// What a key did.
pub(crate) enum KeyOutcome {
    /// The panel does not use this key.
    Ignored,
    Handled,
    Changed(Box<Tuned>),
    Refused(String),
    Write,
    Close,
}

/// The panel's cursor, and a number that is being typed.
#[derive(Default)]
pub(crate) struct Tuner {
    chosen: usize,
    typed: String,
}

/// As a scene is written, on one line. `Some` is spelled out, so that it is a choice like any other.
fn text_of(value: &impl Serialize) -> String {
    let style = PrettyConfig::new().compact_structs(true).compact_arrays(true).compact_maps(true);
    let options = ron_options().without_default_extension(Extensions::IMPLICIT_SOME);
    options.to_string_pretty(value, style.extensions(Extensions::empty())).unwrap_or_default()
}

/// The values in the text of a struct, but for those in lists.
fn knobs_in(text: &str, of_camera: bool) -> Vec<Knob> {
    let (words, mut knobs) = (ron_words(text), Vec::<Knob>::new());
    // For each bracket that is open: the field or the count reached in it, and the knob whose choice it belongs to.
    let (mut open, mut lists) = (Vec::<(String, Option<usize>)>::new(), 0);
    for (index, &(at, word)) in words.iter().enumerate() {
        let next = words.get(index + 1).map(|&(_, next)| next);
        match (word, open.last_mut()) {
            ("[", _) => lists += 1,
            ("]", _) => lists -= 1,
            _ if lists > 0 => {}
            ("(", _) => {
                open.push(("1".to_owned(), knobs.len().checked_sub(1).filter(|&last| knobs[last].span.end == at)))
            }
            (")", _) => {
                open.pop().and_then(|(_, choice)| choice).into_iter().for_each(|choice| knobs[choice].span.end = at + 1)
            }
            (",", Some((place, _))) => {
                *place = place.parse().map_or(String::new(), |count: u32| (count + 1).to_string())
            }
            (":", _) => {}
            (_, Some((place, _))) if next == Some(":") => *place = word.to_owned(),
            _ => {
                let path = open.iter().map(|(place, _)| place.as_str()).collect::<Vec<_>>().join(".");
                // RON writes a choice of ours that is called `None` as `r#None`.
                let shown = match word {
                    "None" | "false" => "off",
                    "Some" | "true" => "on",
                    _ => word.trim_start_matches("r#"),
                };
                let is_in_choice = open.last().is_some_and(|(_, choice)| choice.is_some());
                let is_alone = is_in_choice && next == Some(")") && path.ends_with(".1");
                let (label, group) = (labels::label(&path, is_alone), labels::group(&path, of_camera));
                let (span, word, shown) = (at..at + word.len(), word.to_owned(), shown.to_owned());
                knobs.push(Knob { of_camera, path, label, group, word, shown, span });
            }
        }
    }
    knobs.retain(|knob| knob.path != NOT_SHOWN);
    knobs
}

/// Each field of a struct's text, with its name.
fn fields_in(text: &str) -> Vec<&str> {
    let (mut fields, mut depth, mut start) = (Vec::new(), 0, 1);
    for (at, word) in ron_words(text) {
        depth += i32::from(matches!(word, "(" | "[")) - i32::from(matches!(word, ")" | "]"));
        if depth == 0 || depth == 1 && word == "," {
            fields.push(text[std::mem::replace(&mut start, at + 1)..at].trim());
        }
    }
    fields
}

fn unit_of(knob: &Knob) -> &'static str {
    let name = knob.path.rsplit('.').find(|part| part.parse::<u32>().is_err()).unwrap_or_default();
    let fits = |word: &&str| name.strip_suffix(word).is_some_and(|start| start.is_empty() || start.ends_with('_'));
    let unit = UNITS.iter().find(|(_, words)| words.iter().any(fits));
    // That one is a part of the picture.
    let has_unit = knob.word.parse::<f32>().is_ok() && !knob.path.starts_with("framing.dead_zone");
    unit.filter(|_| has_unit).map_or("", |(unit, _)| unit)
}

/// The next round number up or down, about a twentieth away.
fn stepped(value: f64, up: bool) -> f64 {
    let size = (value.abs() * if up == (value > 0.0) { 1.001 } else { 0.999 }).max(0.1);
    let decade = libm::pow(10.0, libm::floor(libm::log10(size)));
    let step =
        decade / [(2.0, 10.0), (5.0, 5.0)].iter().find(|(below, _)| size < below * decade).map_or(2.0, |it| it.1);
    let steps = if up { libm::floor(value / step + 1.001) } else { libm::ceil(value / step - 1.001) };
    libm::round(steps * step * 1e4) / 1e4
}

impl Tuned {
    pub fn text(&self, of_camera: bool) -> String {
        if of_camera { text_of(&self.camera) } else { text_of(&self.character) }
    }

    fn knobs(&self) -> Vec<Knob> {
        let mut knobs = Vec::from_iter([false, true].into_iter().flat_map(|own| knobs_in(&self.text(own), own)));
        knobs.sort_by_key(|knob| knob.group);
        knobs
    }

    fn parse(&self, knob: &Knob, value: &str) -> Result<Self, Error> {
        let (mut text, mut changed) = (self.text(knob.of_camera), self.clone());
        text.replace_range(knob.span.clone(), value);
        match knob.of_camera {
            true => changed.camera = ron_options().from_str(&text)?,
            false => changed.character = ron_options().from_str::<CharacterTuning>(&text)?.settings(&self.character),
        }
        Ok(changed)
    }

    fn with(&self, knob: &Knob, value: &str) -> Result<Self, String> {
        let changed = self.parse(knob, value).map_err(|_| format!("`{}` cannot be {value}", knob.label))?;
        changed.character.validate().and(changed.camera.validate()).map_err(|error| error.to_string())?;
        Ok(changed)
    }

    fn nudged(&self, knob: &Knob, up: bool) -> Result<Self, String> {
        let values = match (knob.word.parse::<i64>(), knob.word.parse::<f64>(), knob.word.parse::<bool>()) {
            (Ok(count), ..) => vec![(count + if up { 1 } else { -1 }).to_string()],
            (_, Ok(number), _) => vec![stepped(number, up).to_string()],
            (.., Ok(on)) => vec![(!on).to_string()],
            // The reader lists the choices when it is given a wrong one.
            _ => match self.parse(knob, "Unheard") {
                Err(Error::NoSuchEnumVariant { expected, .. }) => {
                    let mut names = expected.to_vec();
                    names.rotate_left(expected.iter().position(|&name| name == knob.shown).unwrap_or(0));
                    names.remove(0);
                    if !up {
                        names.reverse();
                    }
                    names.iter().flat_map(|name| [name.to_string(), format!("{name}()")]).collect()
                }
                _ if knob.word == "Some" => vec!["None".to_owned()],
                _ => vec!["Some()".to_owned(), "Some(1)".to_owned()],
            },
        };
        let first_sound = values
            .iter()
            .map(|value| self.with(knob, value))
            .reduce(|first, later| first.or_else(|error| later.or(Err(error))));
        first_sound.unwrap_or_else(|| Ok(self.clone()))
    }

    /// A scene with the fields that differ from a level's `usual` character, and from the default camera.
    pub fn scene_text(&self, usual: &CharacterSettings) -> String {
        let base = Self { character: usual.clone(), camera: CameraSettings::default() };
        let [character, camera] = [false, true].map(|of_camera| {
            let (own, base) = (self.text(of_camera), base.text(of_camera));
            let differing = fields_in(&own).into_iter().filter(|field| !fields_in(&base).contains(field));
            differing.map(|field| format!("        {field},\n")).collect::<String>()
        });
        format!("(\n    player: (settings: (\n{character}    )),\n    cameras: [(settings: (\n{camera}    ))],\n)\n")
    }
}

impl Tuner {
    pub const HINT: &str = "arrows adjust  PgUp/PgDn group  digits type  Bksp reset  Enter write  Esc close";

    /// `first` is what the scene has, which Backspace goes back to.
    pub fn key(&mut self, key: Key, now: &Tuned, first: &Tuned) -> KeyOutcome {
        let knobs = now.knobs();
        self.chosen = self.chosen.min(knobs.len() - 1);
        let (knob, typed) = (&knobs[self.chosen], std::mem::take(&mut self.typed));
        let changed = |outcome: Result<Tuned, String>| {
            outcome.map_or_else(KeyOutcome::Refused, |new| KeyOutcome::Changed(new.into()))
        };
        let step = match key {
            Key::Left | Key::Right => return changed(now.nudged(knob, key == Key::Right)),
            Key::Enter if typed.is_empty() => return KeyOutcome::Write,
            Key::Enter => return changed(now.with(knob, &typed)),
            Key::Escape if typed.is_empty() => return KeyOutcome::Close,
            Key::Backspace if typed.is_empty() => {
                let same =
                    first.knobs().into_iter().find(|old| (old.of_camera, &old.path) == (knob.of_camera, &knob.path));
                return same
                    .map_or(KeyOutcome::Handled, |old| changed(now.with(knob, &first.text(old.of_camera)[old.span])));
            }
            Key::Backspace => {
                self.typed = typed[..typed.len() - 1].to_owned();
                0
            }
            Key::Char(digit @ ('0'..='9' | '.' | ',' | '-')) => {
                self.typed = format!("{typed:.9}{}", if digit == ',' { '.' } else { digit });
                0
            }
            Key::Escape => 0,
            Key::Up => -1,
            Key::Down => 1,
            Key::PageUp | Key::PageDown => {
                let group = knob.group.0.saturating_add_signed(if key == Key::PageUp { -1 } else { 1 });
                knobs.partition_point(|other| other.group.0 < group) as isize - self.chosen as isize
            }
            Key::Home => isize::MIN,
            Key::End => isize::MAX,
            _ => {
                self.typed = typed;
                return KeyOutcome::Ignored;
            }
        };
        self.chosen = self.chosen.saturating_add_signed(step).min(knobs.len() - 1);
        KeyOutcome::Handled
    }

    /// Goes to the setting at a place in the list.
    pub fn choose(&mut self, setting: usize) {
        (self.chosen, self.typed) = (setting, String::new());
    }

    /// Up to `rows` lines: the headings, the settings under the chosen one's, and what that one means. A star marks what
    /// differs from `first`.
    pub fn lines(&self, now: &Tuned, first: &Tuned, rows: usize) -> Vec<Line> {
        let (knobs, first) = (now.knobs(), first.knobs());
        let chosen = self.chosen.min(knobs.len() - 1);
        let star = |knobs: &[Knob]| {
            let is_same =
                |old: &Knob, new: &Knob| (old.group, &old.path, &old.word) == (new.group, &new.path, &new.word);
            if knobs.iter().all(|knob| first.iter().any(|old| is_same(old, knob))) { ' ' } else { '*' }
        };
        let line = |text: String, row| Line { text: format!("{text:WIDTH$.WIDTH$}"), row };
        let (mut lines, mut open, mut start) = (Vec::new(), 0..0, 0);
        for group in knobs.chunk_by(|a, b| a.group == b.group) {
            let is_open = group[0].group == knobs[chosen].group;
            let heading = format!("{} {:43}{}", if is_open { '-' } else { '+' }, group[0].group.1, star(group));
            lines.push(line(heading, Row::Heading(start)));
            for (index, knob) in (start..).zip(group).filter(|_| is_open) {
                let value = match knob.word.parse::<f64>() {
                    _ if index == chosen && !self.typed.is_empty() => format!("{}_", self.typed),
                    Ok(number) => (libm::round(number * 1e3) / 1e3).to_string(),
                    Err(_) => knob.shown.clone(),
                };
                let (cursor, star) = (if index == chosen { '>' } else { ' ' }, star(std::slice::from_ref(knob)));
                let value = format!("{value:>room$}", room = 36_usize.saturating_sub(knob.label.len()));
                let text = format!(" {cursor} {}{value} {:5}{star}", knob.label, unit_of(knob));
                lines.push(line(text, if index == chosen { Row::Chosen } else { Row::Setting(index) }));
                open = lines.len() - (index - start) - 2..lines.len();
            }
            start += group.len();
        }
        // With too few rows, it shows the open group and those after it, or else a page of that group.
        let help_rows = if rows > 2 * HELP_ROWS { HELP_ROWS + 1 } else { 0 };
        let (room, at) = ((rows - help_rows).max(1), lines.iter().position(|it| it.row == Row::Chosen).unwrap_or(0));
        let top = match open.len() <= room {
            true => (open.end + 1).min(lines.len()).saturating_sub(room).min(open.start),
            false => open.start + (at - open.start) / room * room,
        };
        let mut help = wrap(&labels::help(&knobs[chosen].path, knobs[chosen].of_camera), WIDTH - 2).into_iter();
        let help =
            (0..help_rows).map(|row| format!(" {}", (row > 0).then(|| help.next()).flatten().unwrap_or_default()));
        lines.into_iter().skip(top).take(room).chain(help.map(|text| line(text, Row::Help))).collect()
    }
}
