//! Our answers from a map's source, against ioquake3's from the map that its authors compiled.

use std::{os::unix::fs::symlink, path::PathBuf, process::Command};

use gardariki_core::formats::GameFiles;
use gardariki_tests::{binary, maps, openarena, repository};

/// `$SOURCES` names the maps, split by commas, or is `all`.
#[test]
#[ignore = "needs ioquake3-server, the OpenArena packages, and openarena-oacmp1 unpacked: see docs/testing.md"]
fn a_source_collides_as_its_compiled_map_does() {
    let (folder, archive) = (tempfile::tempdir().unwrap(), maps::with_sources());
    let all = GameFiles::open(&archive).unwrap().maps();
    let base = openarena().read_dir().unwrap().map(|entry| entry.unwrap().path());
    base.chain([archive])
        .for_each(|path: PathBuf| symlink(&path, folder.path().join(path.file_name().unwrap())).unwrap());
    let (chosen, count) = match std::env::var("SOURCES").as_deref() {
        Ok("all") => (all, "30000"),
        Ok(names) => (names.split(',').map(str::to_owned).collect(), "30000"),
        Err(_) => (vec!["oacmpdm7".to_owned()], "3000"),
    };
    for map in chosen {
        let ours = format!(
            "'{}' query '{}' --map sources/maps/{map}.map",
            binary("gardariki").display(),
            folder.path().display()
        );
        let mut referee = Command::new(repository().join("tests/referee/referee"));
        referee.arg("compare").arg(folder.path()).args(["--map", &map, "--count", count, "--command", &ours]);
        for counts in maps::json_lines(&maps::output_of(&mut referee, b"")) {
            println!("{map} {counts}");
            assert!(counts["through"] == 0 && counts["early"] == 0, "{map}: {counts}");
        }
    }
}
