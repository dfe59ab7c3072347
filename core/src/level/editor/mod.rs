//! Compiles an editor's `.map` to the data of a Quake III map, so that all else treats the two alike.

mod brush;
mod entities;
mod hidden;
mod materials;
mod output;
mod polygon;
mod space;

use std::sync::Arc;

use glam::{DVec3, Vec3};
pub(crate) use materials::{MISSING_TEXTURE_PHRASE, Texture, bits};
use serde::{Deserialize, Serialize};

use super::{Geometry, Level, LevelError, overlaps_exceed};
use crate::{
    formats::{
        Bsp, GameFiles, MapEntity,
        bsp::Authored,
        editor_map::{Family, MapFile},
        text::printable,
    },
    math::MAP_UNITS_PER_METRE,
};
use brush::Brush;
use materials::Kind;
use output::Output;
use space::Space;

/// Finding a brush's corners cuts each side by all the others.
const MOST_SIDE_PAIRS: usize = 1 << 25;
/// The most pairs of brushes whose boxes touch.
const MOST_NEIGHBOURS: usize = 1 << 24;
/// Brushes that are named in a warning of their own.
const MOST_SKIPPED_NAMED: usize = 20;

/// A `.map`, with all that compiling it needs to know of the game's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct EditorMap {
    pub text: Arc<str>,
    pub frame: Frame,
    /// In the order in which the text first names them.
    pub textures: Vec<Texture>,
    /// Warnings from opening the files beside it.
    pub warnings: Vec<String>,
    pub missing_wads: Vec<String>,
}

/// How a map's points become the world's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub scale: f32,
    pub y_up: bool,
}

impl Frame {
    pub const USUAL: Self = Self { scale: 1.0, y_up: false };

    fn turn(self, way: DVec3) -> DVec3 {
        if self.y_up { way } else { DVec3::new(way.x, way.z, -way.y) }
    }

    fn to_world(self, point: DVec3) -> DVec3 {
        self.turn(point) * f64::from(self.scale / MAP_UNITS_PER_METRE)
    }

    fn to_written(self, point: DVec3) -> DVec3 {
        let point = point / f64::from(self.scale / MAP_UNITS_PER_METRE);
        if self.y_up { point } else { DVec3::new(point.x, -point.z, point.y) }
    }
}

fn fault((line, cause): (usize, String)) -> LevelError {
    LevelError::Text { line, cause }
}

impl EditorMap {
    /// Looks up among `files` the textures of `file`, which is what `text` reads as.
    pub fn new(
        text: String,
        file: &MapFile,
        frame: Frame,
        files: &GameFiles,
        warnings: Vec<String>,
        missing_wads: Vec<String>,
    ) -> Self {
        Self { text: text.into(), frame, textures: materials::look_up(&file.textures, files), warnings, missing_wads }
    }

    pub(super) fn compile(&self) -> Result<Bsp, LevelError> {
        let mut file = MapFile::parse(&self.text).map_err(fault)?;
        if file.textures.len() != self.textures.len() || !(1e-6..=1e6).contains(&self.frame.scale) {
            return Err(fault((1, "the scale or the list of textures does not fit the map".to_owned())));
        }
        let pairs = file.entities.iter().flat_map(|entity| &entity.brushes).map(|brush| brush.faces.len().pow(2));
        if pairs.fold(0, usize::saturating_add) > MOST_SIDE_PAIRS {
            return Err(LevelError::TooLarge { what: "pairs of sides in its brushes", limit: MOST_SIDE_PAIRS });
        }
        let is_quake3 =
            self.textures.iter().any(|texture| texture.script.is_some() || texture.path.contains("/common/"));
        let family = match file.family {
            Some(Family::Quake) if self.textures.iter().any(|texture| texture.wal.is_some()) => Family::Quake2,
            told => told.unwrap_or(if is_quake3 { Family::Quake3 } else { Family::Quake2 }),
        };
        if family == Family::Quake2 {
            materials::inherit_flags(&mut file, &self.textures);
        }
        let kinds: Vec<Kind> = self.textures.iter().map(|texture| Kind::of(texture, family)).collect();
        let mut skipped = std::mem::take(&mut file.skipped);
        let (entities, models) = entities::sort(&file, self.frame, family, &kinds, &mut skipped);

        let boxes: Vec<_> = models.iter().flat_map(|model| &model.brushes).map(Brush::bounds).collect();
        if overlaps_exceed(MOST_NEIGHBOURS, &boxes, &boxes) {
            return Err(LevelError::TooLarge { what: "pairs of brushes that touch", limit: MOST_NEIGHBOURS });
        }
        let has_place = |keys: &&MapEntity| keys.get("origin").is_some() && keys.brush_model().is_none();
        let seeds = entities.iter().map(|(_, keys)| keys).filter(has_place).map(|keys| keys.origin() + Vec3::Y * 0.03);
        let space = Space::new(&models[0].brushes, seeds);

        let mut output = Output::new(self, family, &kinds);
        for (number, model) in models.iter().enumerate() {
            let shown = hidden::visible_polygons(&model.brushes, Some(&space).filter(|_| number == 0));
            output.add_model(model, shown);
        }
        let mut warnings = self.warnings.clone();
        warnings.extend(materials::missing(&self.textures, &kinds, &self.missing_wads));
        warnings.extend(skipped_warnings(skipped));
        let map = output.finish(&space, entities, warnings);
        map.check()?;
        Ok(map)
    }
}

fn skipped_warnings(mut skipped: Vec<(usize, String)>) -> Vec<String> {
    skipped.sort();
    let more =
        skipped.len().checked_sub(MOST_SKIPPED_NAMED + 1).map(|more| format!("{} more brushes are skipped", more + 1));
    let named =
        skipped.iter().take(MOST_SKIPPED_NAMED).map(|(line, cause)| format!("line {line}: skipped a brush: {cause}"));
    named.chain(more).map(|warning| printable(&warning)).collect()
}

impl Level {
    /// What is kept of an editor's map, if the level is one.
    pub(crate) fn authored(&self) -> Option<&Authored> {
        let Geometry::Map(map) = self.geometry() else { return None };
        map.authored.as_ref()
    }

    /// The line of an editor's map at which an entity starts.
    pub(crate) fn line_of(&self, entity: usize) -> Option<usize> {
        self.authored()?.lines.get(entity).copied()
    }
}
