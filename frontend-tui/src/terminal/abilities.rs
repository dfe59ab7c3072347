//! What the far end can show: from flags, then the environment, then its own answers.

use super::input::Reply;
use crate::screen::{Colors, Glyphs, Style};

pub struct Abilities {
    pub style: Style,
    /// Whether key releases are reported.
    pub releases: bool,
    /// Neither a flag nor the environment has settled these, so the terminal is asked.
    ask_truecolor: bool,
    ask_utf8: bool,
}

impl Abilities {
    pub fn detect(colors: Option<Colors>, glyphs: Option<Glyphs>, variable: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name| variable(name).filter(|value| !value.is_empty()).map(|value| value.to_lowercase());
        let term = variable("TERM").unwrap_or_default();
        let named = |parts: &[&str]| parts.iter().any(|part| term.contains(part));
        // GNU screen hands on the outer terminal's COLORTERM, but has no true colour. tmux often takes its name.
        let in_screen = variable("TMUX").is_none() && (variable("STY").is_some() || term.starts_with("screen"));
        let detected = if variable("NO_COLOR").is_some() {
            Colors::None
        } else if in_screen {
            if named(&["256"]) { Colors::Indexed } else { Colors::Basic }
        } else if matches!(variable("COLORTERM").as_deref(), Some("truecolor" | "24bit"))
            || named(&["direct", "truecolor", "kitty", "alacritty", "ghostty", "wezterm", "foot", "contour"])
            || cfg!(windows)
        {
            Colors::Truecolor
        } else if named(&["256"]) {
            Colors::Indexed
        } else if term == "dumb" || term.starts_with("vt") || term.ends_with("-m") || named(&["mono"]) {
            Colors::None
        } else {
            Colors::Basic
        };
        let may_be_better =
            !in_screen && named(&["xterm", "tmux"]) && matches!(detected, Colors::Indexed | Colors::Basic);
        let ask_truecolor = colors.is_none() && may_be_better;
        let colors = colors.unwrap_or(detected);

        // ssh often forwards no locale at all, which says nothing about the terminal.
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
        let utf8 = locale.as_ref().is_none_or(|locale| locale.replace('-', "").contains("utf8"));
        let best = if utf8 && colors != Colors::None { Glyphs::Half } else { Glyphs::Ascii };
        let ask_utf8 = glyphs.is_none() && locale.is_none() && best != Glyphs::Ascii;
        let console = colors == Colors::Basic && term.starts_with("linux");
        let style = Style { colors, glyphs: glyphs.unwrap_or(best), light_background: false, console };
        Self { style, releases: false, ask_truecolor, ask_utf8 }
    }

    /// The questions to send first. The cursor query that follows them shows when all have been answered.
    pub fn queries(&self) -> String {
        let mut queries = String::from("\x1b[?u");
        if self.ask_truecolor {
            queries += "\x1b[48;2;1;2;3m\x1bP$qm\x1b\\\x1b[m";
        }
        if self.style.colors == Colors::None {
            queries += "\x1b]11;?\x1b\\";
        }
        // A terminal that does not know UTF-8 takes a no-break space for two characters.
        queries + if self.ask_utf8 { "\x1b[H\u{a0}" } else { "\x1b[H" }
    }

    pub fn learn(&mut self, reply: Reply) {
        match reply {
            Reply::Releases => self.releases = true,
            Reply::Truecolor if self.ask_truecolor => self.style.colors = Colors::Truecolor,
            Reply::Truecolor => {}
            Reply::LightBackground => self.style.light_background = true,
            Reply::Cursor(column) => {
                if std::mem::take(&mut self.ask_utf8) && column == 2 {
                    self.style.glyphs = Glyphs::Ascii;
                }
            }
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn detect(colors: Option<Colors>, environment: &str) -> Abilities {
        let pairs = || environment.split(' ').filter_map(|pair| pair.split_once('='));
        Abilities::detect(colors, None, |name| pairs().find(|pair| pair.0 == name).map(|pair| pair.1.into()))
    }

    #[test]
    fn the_flag_beats_no_color_which_beats_colorterm_which_beats_term() {
        for (flag, environment, colors, glyphs) in [
            (Some(Colors::Indexed), "NO_COLOR=1", Colors::Indexed, Glyphs::Half),
            (None, "NO_COLOR=1 COLORTERM=truecolor", Colors::None, Glyphs::Ascii),
            (None, "NO_COLOR= COLORTERM=truecolor TERM=vt100", Colors::Truecolor, Glyphs::Half),
            (None, "TERM=screen-256color LANG=en_GB.UTF-8", Colors::Indexed, Glyphs::Half),
            (None, "TERM=linux LC_ALL=C LANG=en_GB.UTF-8", Colors::Basic, Glyphs::Ascii),
            (None, "TERM=screen.xterm-256color STY=7.pts COLORTERM=truecolor", Colors::Indexed, Glyphs::Half),
            (None, "TERM=screen COLORTERM=truecolor", Colors::Basic, Glyphs::Half),
            (None, "TERM=screen TMUX=/a COLORTERM=truecolor", Colors::Truecolor, Glyphs::Half),
            (None, "TERM=vt220", Colors::None, Glyphs::Ascii),
        ] {
            let style = detect(flag, environment).style;
            assert_eq!((style.colors, style.glyphs), (colors, glyphs), "{environment}");
        }
    }

    #[test]
    fn answers_settle_only_what_was_left_open() {
        for (flag, colors) in [(None, Colors::Truecolor), (Some(Colors::Basic), Colors::Basic)] {
            let mut abilities = detect(flag, "TERM=xterm-256color");
            [Reply::Truecolor, Reply::Cursor(1), Reply::Cursor(2)].into_iter().for_each(|reply| abilities.learn(reply));
            assert_eq!((abilities.style.colors, abilities.style.glyphs), (colors, Glyphs::Half));
        }
        let mut latin = detect(None, "TERM=xterm");
        latin.learn(Reply::Cursor(2));
        assert_eq!(latin.style.glyphs, Glyphs::Ascii);
    }
}
