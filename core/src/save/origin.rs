//! Which level, and which rules, a file was made with.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::SaveError;
use crate::{
    formats::stored::Fnv,
    level::{Form, Level, LevelSource, Solid},
    scene::Stage,
    simulation::Simulation,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Origin {
    /// The stage's name, without its folder.
    stage: String,
    level: u64,
    pub simulation_version: u32,
    /// Whether the build had the `deterministic` feature.
    deterministic: bool,
}

impl Origin {
    pub fn of(stage: &Stage) -> Self {
        Self {
            stage: stage.name().rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
            level: *stage.level().fingerprint.get_or_init(|| fingerprint(stage.level())),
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

    pub fn check_level(&self, stage: &Stage) -> Result<(), SaveError> {
        let (theirs, ours) = (&self.stage, Self::of(stage));
        match (self.level == ours.level, *theirs == ours.stage) {
            (true, _) => Ok(()),
            (_, true) => Err(format!("it was made on a different level: `{theirs}` has changed since")),
            (_, false) => Err(format!("it was made on a different level: `{theirs}`, and this is `{}`", ours.stage)),
        }
        .map_err(SaveError::new)
    }
}

/// Stored files hold the result, so it must never change for a given source. It is made from what was written, not from
/// what is built, and field by field, so that a new field counts only if it is added here. Looks do not count.
fn fingerprint(level: &Level) -> u64 {
    let blueprint = match level.source() {
        LevelSource::Map(bytes) => return Fnv::of(bytes),
        LevelSource::Editor(map) => {
            let mut hash = Fnv(Fnv::of(map.text.as_bytes()));
            hash.mix(&(map.frame.scale, map.frame.y_up));
            return hash.0;
        }
        LevelSource::Solids(blueprint) => blueprint,
    };
    // A file counts by what it holds, since its path depends on where the program was started.
    let files = level.library().files.iter().map(|(path, file)| (path.as_str(), file.fingerprint())).collect();
    let mut hash = Fnv::START;
    for solids in blueprint.groups() {
        hash.mix(&solids.len());
        for Solid {
            shape,
            at,
            yaw,
            pitch,
            roll,
            layers,
            slick,
            ladder,
            copies,
            spacing,
            scale,
            one_way,
            conveyor,
            ..
        } in solids
        {
            hash.mix(&(at, yaw, pitch, roll, layers, slick, ladder, copies, spacing));
            mix_form(shape, &files, &mut hash);
            if *scale != glam::Vec3::ONE {
                hash.mix(&("scale", scale));
            }
            if *one_way || *conveyor != glam::Vec3::ZERO {
                hash.mix(&("surface", one_way, conveyor));
            }
        }
    }
    hash.0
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
