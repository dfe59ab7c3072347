//! Paths and bots on levels of triangles, judged by Recast and Detour. `LEVELS=FOLDER` runs them on levels of your own.

use std::process::Command;

use gardariki_tests::{
    binary,
    maps::{json_lines, output_of},
    meshes, repository,
};

#[test]
#[ignore = "needs the OpenArena maps, librecast-dev and trimesh"]
fn bots_arrive_wherever_detour_finds_a_way() {
    let (folder, mut levels) = (tempfile::tempdir().unwrap(), meshes::chosen());
    if levels.is_empty() {
        levels.push(meshes::drawn(folder.path(), "oa_dm4"));
    }
    for (path, scale) in levels {
        let judge = |verb: &str| {
            let mut referee = Command::new(repository().join("tests/route-referee/referee"));
            referee.env("GARDARIKI", binary("gardariki")).arg(verb).arg(&path).arg(format!("--scale={scale}"));
            let result = json_lines(&output_of(referee.arg("--count=50"), b"")).remove(0);
            println!("{} {verb} {result}", path.display());
            move |key: &str| result[key].as_f64().unwrap()
        };
        let (paths, alone, crowd) = (judge("race"), judge("arrive"), judge("crowd"));
        assert!(paths("found") == paths("ways") && paths("stretch") <= 1.03);
        assert!(alone("arrived") >= 0.98 * alone("journeys") && alone("stretch") <= 1.03);
        assert!(crowd("arrived") >= crowd("detour_arrived"));
    }
}
