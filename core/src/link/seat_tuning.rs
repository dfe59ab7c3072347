//! The tuning panel, as a front-end sees it.

use super::Seat;
use crate::{
    bodies::CharacterTuning,
    cameras::CameraCommand,
    controls::{Key, KeyOutcome, Line, Row, Tuned, Tuner},
    formats::text::ron_options,
    simulation::Command,
};

impl Seat {
    /// The keys of the tuning panel, in one line.
    pub const TUNING_HINT: &str = Tuner::HINT;

    /// The settings in force or on their way, and the scene's own.
    fn tuned(&self) -> Option<[Tuned; 2]> {
        let viewer = self.viewer.as_ref()?;
        let (stage, camera) = (viewer.stage(), self.asked.as_ref().or(viewer.camera())?);
        let first = Tuned {
            character: stage.scene().player.settings.settings(stage.usual_character()),
            camera: stage.scene().cameras.first().map(|camera| camera.settings.clone()).unwrap_or_default(),
        };
        let told = self.snapshot.as_ref().and_then(|snapshot| snapshot.settings.as_deref());
        let character = self.character.as_ref().or(told).unwrap_or(&first.character).clone();
        let mut camera = camera.settings.clone();
        camera.lens.aspect = first.camera.lens.aspect;
        Some([Tuned { character, camera }, first])
    }

    fn panel(&self, rows: usize) -> Option<Vec<Line>> {
        let [now, first] = self.tuning.then(|| self.tuned())??;
        Some(self.tuner.lines(&now, &first, rows))
    }

    /// If the tuning panel is open: up to `rows` of its lines, all as long, and which of those is chosen.
    pub fn tuning_lines(&self, rows: usize) -> Option<(Vec<String>, usize)> {
        let lines = self.panel(rows)?;
        let chosen = lines.iter().position(|line| line.row == Row::Chosen)?;
        Some((lines.into_iter().map(|line| line.text).collect(), chosen))
    }

    /// Chooses the setting on one of those lines, and says whether it has one. A heading is opened if `opens`.
    pub fn choose_tuning_line(&mut self, rows: usize, line: usize, opens: bool) -> bool {
        let row = self.panel(rows).and_then(|lines| Some(lines.get(line)?.row));
        match row {
            Some(Row::Setting(setting)) => self.tuner.choose(setting),
            Some(Row::Heading(first)) if opens => self.tuner.choose(first),
            _ => {}
        }
        self.changed = true;
        matches!(row, Some(Row::Setting(_) | Row::Chosen))
    }

    /// Offers a key's press or repeat to the tuning panel, and says whether that took it.
    pub fn tuning_key(&mut self, key: Key) -> bool {
        let Some([now, first]) = self.tuning.then(|| self.tuned()).flatten() else { return false };
        match self.tuner.key(key, &now, &first) {
            KeyOutcome::Ignored => return false,
            KeyOutcome::Handled => {}
            KeyOutcome::Close => self.tuning = false,
            KeyOutcome::Refused(cause) => self.notify(cause),
            KeyOutcome::Write => self.write_tuning(),
            KeyOutcome::Changed(new) if new.camera != now.camera => {
                self.tell_camera(CameraCommand::Switch { to: Box::new(new.camera), seconds: 0.0 });
            }
            KeyOutcome::Changed(new) => match (self.player(), full_tuning(&new)) {
                (Some(id), Some(settings)) => {
                    self.send(Command::Tune { id, settings });
                    self.character = Some(new.character);
                }
                _ => self.notify("only a player has a character to tune"),
            },
        }
        self.changed = true;
        true
    }

    /// A scene that gives its player and its camera the settings in force. Paste its two fields into another.
    pub fn tuning_text(&self) -> Option<String> {
        let [now, _] = self.tuned()?;
        Some(now.scene_text(self.viewer.as_ref()?.stage().usual_character()))
    }

    fn write_tuning(&mut self) {
        #[cfg(feature = "files")]
        if let Some(text) = self.tuning_text() {
            let mut names = (1..).map(|number| format!("tuning-{number:03}.ron"));
            let name = names.find(|name| !std::path::Path::new(name).exists()).unwrap_or_default();
            let written = crate::formats::write_atomically(&name, text);
            self.notify(
                written.map_or_else(|error| error.to_string(), |()| format!("saved {name}; paste it into a scene")),
            );
        }
    }
}

/// A tuning that names every setting.
fn full_tuning(tuned: &Tuned) -> Option<Box<CharacterTuning>> {
    ron_options().from_str::<CharacterTuning>(&tuned.text(false)).ok().map(Box::new)
}
