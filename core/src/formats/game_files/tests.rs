use std::{fs, io::Write, path::Path};

use super::*;

fn write_pk3(path: &Path, files: &[(&str, &[u8])]) {
    let mut zip = zip::ZipWriter::new(fs::File::create(path).unwrap());
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
}

#[test]
fn loose_files_win_and_then_the_last_archive() {
    let root = tempfile::tempdir().unwrap();
    let at = |name: &str| root.path().join(name);
    write_pk3(&at("a_.pk3"), &[("x/one.txt", b"a_"), ("x/two.txt", b"a_"), ("X/Three.txt", b"a_")]);
    write_pk3(&at("aZ.pk3"), &[("x/three.txt", b"aZ"), ("x/four.txt", b"aZ")]);
    for (folder, name) in [("b.pk3dir/x", "two.txt"), ("X", "ONE.txt")] {
        fs::create_dir_all(at(folder)).unwrap();
        fs::write(at(folder).join(name), folder).unwrap();
    }
    fs::write(at("broken.pk3"), "junk").unwrap();
    let files = GameFiles::open(root.path()).unwrap();
    let read = ["x/one.txt", "x\\two.txt", "/x//THREE.txt", "x/four.txt"].map(|path| files.read(path).unwrap());
    assert_eq!(read, [&b"X"[..], b"b.pk3dir/x", b"a_", b"aZ"]);
    assert_eq!(files.list("x", "txt"), ["x/one.txt", "x/two.txt", "x/three.txt", "x/four.txt"]);
    assert!(matches!(files.warnings(), [warning] if warning.contains("broken.pk3")));
}

#[test]
fn no_path_climbs_out() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("game")).unwrap();
    let outside = root.path().join("outside.txt");
    fs::write(&outside, "x").unwrap();
    write_pk3(&root.path().join("game/a.pk3"), &[("../outside.txt", b"x")]);
    let files = GameFiles::open(root.path().join("game")).unwrap();
    for path in ["../outside.txt", "a/../..\\outside.txt", outside.to_str().unwrap()] {
        assert_eq!(files.read(path), Err(FileError::Missing(path.to_owned())));
    }
}

#[test]
fn a_stream_is_not_trusted_beyond_its_size_or_the_limit() {
    assert!(read_bounded(std::io::repeat(0), 10).unwrap_err().to_string().contains("more than the 10 bytes"));
    assert!(read_bounded(std::io::repeat(0), 1 << 40).unwrap_err().to_string().contains("beyond the limit"));
}

#[test]
fn a_wrong_map_name_lists_the_near_matches() {
    let files = GameFiles::in_memory([("maps/Keep1.bsp", "k"), ("maps/harbour.bsp", "h"), ("maps/keep1.aas", "")]);
    assert_eq!(files.maps(), ["harbour", "keep1"]);
    assert_eq!(files.read_map("maps/KEEP1.bsp").unwrap(), b"k");
    assert_eq!(files.read_map("keep2").unwrap_err().to_string(), "no map named keep2; did you mean keep1?");
}
