//! Other people's files, from Debian's `assimp-testmodels`.

use std::path::{Path, PathBuf};

use gardariki_core::{scene::Source, view::Visuals};

const MODELS: &str = "/usr/share/assimp/models";

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().expect("assimp-testmodels is installed").map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
#[ignore = "needs assimp-testmodels"]
fn sound_samples_load_and_draw_and_broken_ones_are_refused() {
    let modes = [0, 1, 2, 3, 7, 8, 9, 10].map(|mode| format!("PrimitiveMode_{mode:02}"));
    let empty =
        ["point_cloud", "testline", "testpoints", "TestNoRootNode"].into_iter().chain(modes.iter().map(String::as_str));
    let damaged = ["number_formats", "Infinites", "OutOfRange", "MissingBin", "Recursive", "SchemaFailures"];
    let mistyped = ["badArray", "badExtension", "badNumber", "badObject", "badUint"];
    let broken: Vec<&str> = empty.chain(damaged).chain(mistyped).collect();
    let all = ["glTF2", "OBJ"].into_iter().flat_map(|folder| files_in(&Path::new(MODELS).join(folder)));
    let (mut loaded, mut wrong) = (0, Vec::new());
    for path in
        all.filter(|path| path.extension().is_some_and(|it| ["glb", "gltf", "obj"].iter().any(|known| it == *known)))
    {
        let opened = Source::new(&path, None).open(&[]).map(|stage| Visuals::load(&stage, &|_, _| ()).vertices().len());
        loaded += usize::from(opened.is_ok());
        if broken.iter().any(|name| path.to_string_lossy().contains(name))
            == opened.as_ref().is_ok_and(|&vertices| vertices > 0)
        {
            wrong.push((path, opened));
        }
    }
    assert!(wrong.is_empty() && loaded > 40, "{loaded} loaded; {wrong:#?}");
}

#[test]
#[ignore = "needs assimp-testmodels"]
fn draco_gives_the_shape_that_was_packed() {
    let [packed, plain] = ["draco/2CylinderEngine.gltf", "2CylinderEngine-glTF-Binary/2CylinderEngine.glb"]
        .map(|name| Source::new(format!("{MODELS}/glTF2/{name}"), None).open(&[]).unwrap().level().bounds());
    assert!(packed.min.distance(plain.min) + packed.max.distance(plain.max) < plain.size().length() / 500.0);
}
