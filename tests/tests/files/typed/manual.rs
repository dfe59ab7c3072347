//! The examples and references in the docs, and the help of both binaries.

use std::{collections::BTreeSet, fs, process::Command};

use gardariki_core::{controls::Bindings, simulation::Simulation};
use gardariki_tests::{binary, repository};

use super::shell::open;

#[test]
fn every_ron_example_in_the_docs_is_read() {
    let pages = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut examples = 0;
    for page in pages.chain([repository().join("README.md")]).filter(|path| path.is_file()) {
        let (text, name) = (fs::read_to_string(&page).unwrap(), page.display().to_string());
        for example in text.split("```ron").skip(1).filter_map(|rest| rest.split("```").next()) {
            examples += 1;
            if page.ends_with("keys.md") {
                Bindings::from_ron(&name, example.as_bytes()).unwrap();
                continue;
            }
            // Some show only a field.
            let scene = if example.trim_start().starts_with('(') { example.to_owned() } else { format!("({example})") };
            Simulation::new(&open(scene).expect(&name)).step(&[]);
        }
    }
    assert!(examples >= 12, "only {examples} were found");
}

/// Each variant of an enum in the simulation's source, as the manual writes it: `Look(id, gaze)`, `Rules(..)` or `Survey`.
fn variants(file: &str, name: &str) -> BTreeSet<String> {
    let source = fs::read_to_string(repository().join("core/src/simulation").join(file)).unwrap();
    let body = source.split(&format!("pub enum {name} {{")).nth(1).unwrap().lines().take_while(|line| *line != "}");
    let lines = body.map(str::trim).filter(|line| line.starts_with(char::is_uppercase));
    let written = |line: &str| match (line.split_once(" { "), line.split_once('(')) {
        (Some((variant, fields)), _) => {
            let names: Vec<_> = fields.split(' ').filter_map(|word| word.strip_suffix(':')).collect();
            format!("{variant}({})", names.join(", "))
        }
        (None, Some((variant, _))) => format!("{variant}(..)"),
        (None, None) => line.trim_end_matches(',').to_owned(),
    };
    lines.map(written).collect()
}

#[test]
fn the_reference_has_every_command_with_its_fields_and_every_event() {
    let page = fs::read_to_string(repository().join("docs/simulation.md")).unwrap();
    let (commands, events) = page.split_once("## Events").unwrap();
    let column = |text: &str, index: usize| -> BTreeSet<String> {
        let cells = text.lines().filter_map(|row| row.strip_prefix('|')?.split('|').nth(index));
        cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
    };
    let event_names =
        variants("events.rs", "Event").iter().map(|it| it.split('(').next().unwrap().to_owned()).collect();
    for (real, written) in [(variants("commands.rs", "Command"), column(commands, 0)), (event_names, column(events, 1))]
    {
        let differing: Vec<_> = real.symmetric_difference(&written).collect();
        assert!(real.len() > 30 && differing.is_empty(), "{differing:?}");
    }
}

fn printed(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(binary(program)).args(arguments).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{program} {arguments:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_help_names_every_built_in_scene_and_the_docs_every_flag() {
    let pages = fs::read_dir(repository().join("docs")).unwrap();
    let docs: String = pages.filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok()).collect();
    let commands = ["shot", "serve", "attach", "check", "query", "route", "run", "polygon", "completions"];
    let helps = commands.map(|command| printed("gardariki", &[command, "--help"]));
    let mains = ["gardariki", "gardariki-demo"].map(|program| printed(program, &["--help"]));
    for help in &mains {
        assert!(gardariki_scenes::ALL.iter().all(|(name, _)| help.contains(name)), "{help}");
    }
    let words = helps.iter().chain(&mains).flat_map(|help| help.split(|it: char| !it.is_alphabetic() && it != '-'));
    let missing: Vec<_> = words.filter(|word| word.starts_with("--") && !docs.contains(word)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn both_binaries_give_their_version_and_completions() {
    for (program, completions) in [("gardariki", "completions"), ("gardariki-demo", "--completions")] {
        assert_eq!(printed(program, &["--version"]), format!("{program} {}\n", env!("CARGO_PKG_VERSION")));
        for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
            assert!(printed(program, &[completions, shell]).contains("assets"), "{program} {shell}");
        }
    }
}
