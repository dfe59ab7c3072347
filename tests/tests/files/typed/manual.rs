//! The examples in the docs, and the help of both binaries.

use std::{fs, process::Command};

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

fn printed(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(binary(program)).args(arguments).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{program} {arguments:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_help_names_every_built_in_scene_and_the_docs_every_flag() {
    let pages = fs::read_dir(repository().join("docs")).unwrap();
    let docs: String = pages.filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok()).collect();
    let commands = ["shot", "serve", "attach", "check", "query", "run", "polygon", "completions"];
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
