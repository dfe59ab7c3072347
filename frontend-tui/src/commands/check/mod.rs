//! `gardariki check`: audits a level, or every map of a pk3 or game folder.

mod print;

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use anyhow::{bail, ensure};
use gardariki_core::{
    animation::RiggedModel,
    audit::{self, Report},
    formats::text::printable,
    scene::{Source, StageError},
};
use indicatif::{ProgressBar, ProgressStyle};

use super::counted;

#[derive(clap::Args)]
#[command(after_help = "The exit code is 1 if it finds an error.")]
#[command(mut_args(|flag| super::hidden_if(flag, &["bots", "at"])))]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Print one JSON object, for scripts
    #[arg(long)]
    json: bool,
    /// Fail on warnings as well as on errors
    #[arg(long)]
    strict: bool,
}

/// One level, and what the check made of it or why it did not load.
struct Checked {
    name: String,
    source: Source,
    report: Result<Report, String>,
    /// Its glTF models, by name.
    models: Vec<(String, Arc<RiggedModel>)>,
}

impl Checked {
    fn new(source: &Source) -> Result<Self, Vec<String>> {
        let path = source.path.as_ref().map(|path| path.display().to_string());
        let opened = source.open(gardariki_scenes::ALL);
        let models = opened.iter().flat_map(|stage| stage.rigged_models());
        let models = models.map(|(name, model)| (name.to_owned(), model.clone())).collect();
        let (name, report) = match opened {
            Ok(stage) => (stage.name().to_owned(), Ok(audit::check(&stage))),
            Err(StageError::NeedsMap { maps, .. }) => return Err(maps),
            Err(error) => (source.map.clone().or(path).unwrap_or_default(), Err(error.to_string())),
        };
        Ok(Self { name, source: source.clone(), report, models })
    }

    /// How many errors and how many warnings.
    fn errors_and_warnings(&self) -> [usize; 2] {
        let Ok(report) = &self.report else { return [1, 0] };
        let errors = report.findings.iter().filter(|finding| finding.fault.is_error()).count();
        [errors, report.findings.len() - errors]
    }
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<()> {
        let levels = Checked::new(&self.source).map_or_else(|maps| check_all(&self.source, &maps), |one| vec![one]);
        let [errors, warnings] =
            [0, 1].map(|kind| levels.iter().map(|level| level.errors_and_warnings()[kind]).sum::<usize>());
        let summary = format!(
            "{} and {} in {}",
            counted(errors, "error"),
            counted(warnings, "warning"),
            counted(levels.len(), "level")
        );
        let text = if self.json { print::json(&levels, errors, warnings) } else { print::text(&levels, &summary) };
        let written = crate::output::print(text);
        // The verdict stands even if nobody read the report.
        ensure!(errors == 0, "the check found {}", counted(errors, "error"));
        if self.strict && warnings > 0 {
            bail!("the check found {}, and --strict allows none", counted(warnings, "warning"));
        }
        Ok(written?)
    }
}

/// Checks a map on each core. The bar is drawn only on a terminal.
fn check_all(folder: &Source, maps: &[String]) -> Vec<Checked> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}");
    let bar = ProgressBar::new(maps.len() as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = || {
        while let Some(map) = maps.get(next.fetch_add(1, Relaxed)) {
            bar.set_message(printable(map));
            let mut source = folder.clone();
            source.map = Some(map.clone());
            let checked = Checked::new(&source);
            done.lock().expect("no worker has panicked").extend(checked);
            bar.inc(1);
        }
    };
    std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(maps.len());
        (1..cores).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    bar.finish_and_clear();
    let mut levels = done.into_inner().expect("no worker has panicked");
    levels.sort_by(|a, b| a.source.map.cmp(&b.source.map));
    levels
}
