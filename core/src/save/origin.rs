//! Which level, and which rules, a file was made with.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::SaveError;
use crate::{
    formats::stored::Fnv,
    level::{Form, Level, LevelSource, Solid},
    scene::{SolidHashes, Stage, file_name},
    simulation::{Likeness, Simulation},
};

/// The most solids of which a file holds hashes. They are those with the lowest, so a fair sample.
const MOST_SAMPLES: usize = 128;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Origin {
    /// The stage's name, without its folder.
    stage: String,
    level: u64,
    pub simulation_version: u32,
    /// Whether the build had the `deterministic` feature.
    deterministic: bool,
    /// The first two releases stored none.
    #[serde(default)]
    solids: Option<SolidHashes>,
}

impl Origin {
    pub fn of(stage: &Stage) -> Self {
        let SolidHashes { all, placed, shapes } = solid_hashes(stage);
        let [placed, shapes] = [placed, shapes].map(|hashes| hashes.iter().copied().take(MOST_SAMPLES).collect());
        Self {
            stage: file_name(stage.name()).to_owned(),
            level: fingerprint(stage.level()),
            solids: Some(SolidHashes { all: *all, placed, shapes }),
            simulation_version: Simulation::VERSION,
            deterministic: cfg!(feature = "deterministic"),
        }
    }

    pub fn stage(&self) -> &str {
        &self.stage
    }

    /// Whether this build gives the same bits as the one that made the file.
    pub fn has_our_rules(&self) -> bool {
        (self.simulation_version, self.deterministic) == (Simulation::VERSION, cfg!(feature = "deterministic"))
    }

    pub fn likeness(&self, stage: &Stage) -> Likeness {
        let (ours, has_same_name) = (solid_hashes(stage), self.stage == file_name(stage.name()));
        let is_same_level = self.level == fingerprint(stage.level());
        let has_same_solids = is_same_level || self.solids.as_ref().is_some_and(|theirs| theirs.all == ours.all);
        let meet = |theirs: &[u32], ours: &[u32]| theirs.iter().any(|hash| ours.binary_search(hash).is_ok());
        // Unrelated levels have boxes of the same size, so a shape alone counts only under the same name.
        let shares = |theirs: &SolidHashes| {
            meet(&theirs.placed, &ours.placed) || has_same_name && meet(&theirs.shapes, &ours.shapes)
        };
        let shares_solids = has_same_solids || self.solids.as_ref().map_or(has_same_name, shares);
        Likeness { has_same_name, is_same_level, has_same_solids, shares_solids }
    }

    /// The error for a stage that has nothing in common with this.
    pub fn refusal(&self, stage: &Stage) -> SaveError {
        let (theirs, ours) = (&self.stage, file_name(stage.name()));
        SaveError::new(if theirs == ours {
            format!("it was made on a different level: nothing of `{theirs}` is as it was")
        } else {
            format!("it was made on a different level: `{theirs}`, and this is `{ours}`")
        })
    }
}

/// Stored files hold these too, so the same holds for them as for [`fingerprint`].
fn solid_hashes(stage: &Stage) -> &SolidHashes {
    stage.solid_hashes.get_or_init(|| {
        let level = stage.level();
        let LevelSource::Solids(blueprint) = level.source() else {
            // A map that has been compiled again keeps little but its name.
            let name = Fnv::of(stage.map_name().unwrap_or_default().as_bytes()) as u32;
            return SolidHashes { all: fingerprint(level), placed: vec![name], shapes: Vec::new() };
        };
        // So does a model that has been exported again.
        let names =
            level.library().files.keys().map(|path| (path.as_str(), Fnv::of(file_name(path).as_bytes()))).collect();
        let (contents, mut all, mut placed, mut shapes) = (file_contents(level), Fnv::START, Vec::new(), Vec::new());
        for solid in &*blueprint.solids {
            mix_solid(solid, &contents, &mut all);
            for files in [&contents, &names].into_iter().take(if solid.shape.file().is_some() { 2 } else { 1 }) {
                let mut hash = Fnv::START;
                mix_form(&solid.shape, files, &mut hash);
                shapes.push(hash.0 as u32);
                hash.mix(&solid.at);
                placed.push(hash.0 as u32);
            }
            // Ground that is all one solid is the same ground when some of it is edited.
            match solid.shape {
                Form::Mesh { .. } => shapes.push(Fnv::of(b"mesh") as u32),
                Form::Hills { .. } => shapes.push(Fnv::of(b"hills") as u32),
                _ => {}
            }
        }
        for hashes in [&mut placed, &mut shapes] {
            hashes.sort_unstable();
            hashes.dedup();
        }
        SolidHashes { all: all.0, placed, shapes }
    })
}

/// Stored files hold the result, so it must never change for a given source. It is made from what was written, not from
/// what is built, and field by field, so that a new field counts only if it is added here. Looks do not count.
fn fingerprint(level: &Level) -> u64 {
    *level.fingerprint.get_or_init(|| match level.source() {
        LevelSource::Map(bytes) => Fnv::of(bytes),
        LevelSource::Editor(map) => {
            let mut hash = Fnv(Fnv::of(map.text.as_bytes()));
            hash.mix(&(map.frame.scale, map.frame.y_up));
            hash.0
        }
        LevelSource::Solids(blueprint) => {
            let (files, mut hash) = (file_contents(level), Fnv::START);
            for solids in blueprint.groups() {
                hash.mix(&solids.len());
                solids.iter().for_each(|solid| mix_solid(solid, &files, &mut hash));
            }
            hash.0
        }
    })
}

/// A file counts by what it holds, since its path depends on where the program was started.
fn file_contents(level: &Level) -> BTreeMap<&str, u64> {
    level.library().files.iter().map(|(path, file)| (path.as_str(), file.fingerprint())).collect()
}

fn mix_solid(solid: &Solid, files: &BTreeMap<&str, u64>, hash: &mut Fnv) {
    let Solid { shape, at, yaw, pitch, roll, layers, slick, ladder, copies, spacing, scale, one_way, conveyor, .. } =
        solid;
    hash.mix(&(at, yaw, pitch, roll, layers, slick, ladder, copies, spacing));
    mix_form(shape, files, hash);
    if *scale != glam::Vec3::ONE {
        hash.mix(&("scale", scale));
    }
    if *one_way || *conveyor != glam::Vec3::ZERO {
        hash.mix(&("surface", one_way, conveyor));
    }
}

fn mix_form(form: &Form, files: &BTreeMap<&str, u64>, hash: &mut Fnv) {
    match form {
        Form::Box(x, y, z) => hash.mix(&("box", x, y, z)),
        Form::Ramp(x, y, z) => hash.mix(&("ramp", x, y, z)),
        Form::Stairs { size, steps } => hash.mix(&("stairs", size, steps)),
        Form::Cylinder { radius, height, top_radius, sides } => {
            hash.mix(&("cylinder", radius, height, top_radius, sides))
        }
        Form::Arch { size, opening, segments } => hash.mix(&("arch", size, opening, segments)),
        Form::Prism { outline, height } => hash.mix(&("prism", outline, height)),
        Form::Hull(points) => hash.mix(&("hull", points)),
        Form::Curve(rows) => hash.mix(&("curve", rows)),
        Form::Mesh { vertices, triangles } => hash.mix(&("mesh", vertices, triangles)),
        Form::File(path) => hash.mix(&("file", files.get(path.as_str()))),
        Form::Heightmap { image, size } => hash.mix(&("heightmap", files.get(image.as_str()), size)),
        Form::Hills { size, cells, seed, clearing } => hash.mix(&("hills", size, cells, seed, clearing)),
    }
}
