//! Reports as text and as JSON.

use std::{fmt::Write, path::Path, sync::Arc};

use gardariki_core::{
    animation::{Casting, RiggedModel},
    audit::Finding,
    formats::text::printable,
    glam::Vec3,
    level::Spawn,
    math::{Bounds, to_map},
    scene::Source,
};
use serde_json::{Value, json};

use super::{Checked, counted};

const DOES_NOT_LOAD: &str = "does-not-load";

fn severity(finding: &Finding) -> &'static str {
    if finding.fault.is_error() { "error" } else { "warning" }
}

/// To the centimetre, and never negative zero.
fn metres(point: Vec3) -> [f64; 3] {
    point.to_array().map(|part| (f64::from(part) * 100.0).round() / 100.0 + 0.0)
}

fn map_units(point: Vec3) -> [i64; 3] {
    to_map(point).map(|part| part.round() as i64)
}

fn joined(parts: [impl ToString; 3], by: &str) -> String {
    parts.map(|part| part.to_string()).join(by)
}

/// The lowest and highest corners. The map's Y runs against the world's Z.
fn map_corners(bounds: Bounds) -> [[i64; 3]; 2] {
    [bounds.min.with_z(bounds.max.z), bounds.max.with_z(bounds.min.z)].map(map_units)
}

/// A word as a POSIX shell needs it.
fn quoted(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "_-+./:@".contains(letter));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn viewer_command(source: &Source, view: Spawn) -> String {
    let path = |path: &Path| quoted(&path.to_string_lossy());
    let mut words = vec!["gardariki".to_owned()];
    words.extend(source.path.as_deref().map(path));
    words.extend(source.map.iter().map(|map| format!("--map {}", quoted(map))));
    words.extend(source.assets.iter().map(|folder| format!("--assets {}", path(folder))));
    words.extend(source.scale.map(|scale| format!("--scale {scale}")));
    words.extend(source.up.map(|up| format!("--up {up:?}").to_lowercase()));
    words.push(format!("--at={},{}", joined(metres(view.at), ","), view.yaw.round() + 0.0));
    words.join(" ")
}

/// What was found in a glTF model.
fn model_lines(name: &str, model: &RiggedModel) -> Vec<String> {
    let role = |Casting { role, clip, stands_in, speed, .. }: Casting| {
        let clip =
            clip.map_or("none".to_owned(), |clip| format!("`{clip}`{}", if stands_in { " stands in" } else { "" }));
        let speed = speed.map(|speed| format!(", at {speed:.2} heights a second"));
        format!("    {role:?}: {clip}{}", speed.unwrap_or_default())
    };
    let legs = model.leg_bones().map(|[thigh, shin, foot]| match thigh == shin {
        true => format!("    leg: `{thigh}`, with no knee"),
        false => format!("    leg: `{thigh}`, `{shin}`, `{foot}`"),
    });
    let title = format!(
        "  model {name}: {} and {}",
        counted(model.clips().count(), "clip"),
        counted(model.leg_bones().count(), "leg")
    );
    [title].into_iter().chain(legs).chain(model.cast().map(role)).collect()
}

fn model_json((name, model): &(String, Arc<RiggedModel>)) -> Value {
    let role = |it: Casting| {
        (format!("{:?}", it.role), json!({ "clip": it.clip, "stands_in": it.stands_in, "speed": it.speed }))
    };
    json!({
        "name": name,
        "clips": model.clips().map(|(name, _)| name).collect::<Value>(),
        "legs": model.leg_bones().collect::<Vec<_>>(),
        "roles": model.cast().map(role).collect::<Value>(),
    })
}

pub(super) fn text(levels: &[Checked], summary: &str) -> String {
    let mut out = String::new();
    let mut line = |text: String| _ = writeln!(out, "{}", printable(&text));
    for level in levels {
        line(level.name.clone());
        match &level.report {
            Err(error) => {
                line(format!("  error[{DOES_NOT_LOAD}]:"));
                error.lines().for_each(|cause| line(format!("    {cause}")));
            }
            Ok(report) => {
                let counts: Vec<String> = report.counts.iter().map(|(what, count)| format!("{what} {count}")).collect();
                line(format!("  {}", counts.join(", ")));
                let [low, high] = [report.bounds.min, report.bounds.max].map(|corner| joined(metres(corner), ", "));
                let [map_low, map_high] = map_corners(report.bounds).map(|corner| joined(corner, " "));
                line(format!("  bounds ({low}) to ({high}) m, or ({map_low}) to ({map_high}) in map units"));
                level.models.iter().flat_map(|(name, model)| model_lines(name, model)).for_each(&mut line);
                for finding in &report.findings {
                    line(format!("  {}[{}]: {}", severity(finding), finding.fault.name(), finding.message));
                    finding.source.iter().for_each(|source| line(format!("    see {source}")));
                    if let (Some(at), Some(view)) = (finding.at, finding.view) {
                        let (at, in_map) = (joined(metres(at), ", "), joined(map_units(at), " "));
                        line(format!("    at ({at}) m, or ({in_map}) in map units"));
                        line(format!("    {}", viewer_command(&level.source, view)));
                    }
                }
            }
        }
        line(String::new());
    }
    line(summary.to_owned());
    out
}

pub(super) fn json(levels: &[Checked], errors: usize, warnings: usize) -> String {
    let levels: Vec<Value> = levels.iter().map(level_json).collect();
    let report = json!({ "errors": errors, "warnings": warnings, "levels": levels });
    crate::output::printable_json(report.to_string()) + "\n"
}

fn level_json(level: &Checked) -> Value {
    let finding_json = |severity: &str, kind: &str, message: &str, at: Option<Vec3>, view: Option<Spawn>| {
        let command = view.map(|view| viewer_command(&level.source, view));
        json!({
            "severity": severity, "kind": kind, "message": message,
            "at": at.map(metres), "map_at": at.map(map_units), "command": command, "source": null,
        })
    };
    let report = match &level.report {
        Ok(report) => report,
        Err(error) => {
            let findings = [finding_json("error", DOES_NOT_LOAD, error, None, None)];
            return json!({ "name": level.name, "counts": null, "bounds": null, "map_bounds": null, "findings": findings });
        }
    };
    let counts: Value = report.counts.iter().copied().collect();
    let findings = report.findings.iter().map(|it| {
        let mut finding = finding_json(severity(it), it.fault.name(), &it.message, it.at, it.view);
        finding["source"] = json!(it.source);
        finding
    });
    json!({
        "name": level.name,
        "counts": counts,
        "bounds": [metres(report.bounds.min), metres(report.bounds.max)],
        "map_bounds": map_corners(report.bounds),
        "findings": findings.collect::<Value>(),
        "models": level.models.iter().map(model_json).collect::<Value>(),
    })
}
