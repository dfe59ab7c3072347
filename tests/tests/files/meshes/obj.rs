//! OBJ as exporters write it.

use gardariki_core::{formats::GameFiles, level::Level};

use super::probe::*;

const CORNERS: &str = "v 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\n";

#[test]
fn every_way_of_writing_a_face_reads_alike() {
    let faces = [
        "f 1 2 3 4",
        "f -4 -3 -2 -1 # the floor",
        "vt 0.5\nvn 0 1 0\nf 1/1/1 2//1 3/-1\n\tf\t1/1   3/1 4/1",
        "f 1 2 \\\n 3 4\nl 1 2\np 1\ns off\nf 1 2",
        "vn -1.#IND 0 nan\nf 1/1/1 2/2/1 3/3/1 4/4/1",
    ];
    for face in faces {
        let text = format!("# made by hand\n{CORNERS}{face}");
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin = [b"# cr\xe9\xe9\n", text.as_bytes()].concat();
        for bytes in [text.replace('\n', "\r\n").into_bytes(), text.replace('\n', "\r").into_bytes(), utf16, latin] {
            assert_eq!(upward_area(&level(bytes)), 16.0, "{face}");
        }
    }
}

#[test]
fn a_concave_polygon_covers_only_itself_from_whichever_corner() {
    let shapes: [(&[(i32, i32)], f32); 2] =
        [(&[(0, 0), (0, 4), (2, 4), (2, 2), (4, 2), (4, 0)], 12.0), (&[(0, 0), (0, 8), (2, 2), (8, 0)], 16.0)];
    for (corners, area) in shapes {
        for first in 0..corners.len() {
            let vertices: String = corners.iter().map(|(x, z)| format!("v {x} 0 {z}\n")).collect();
            let face: String = (0..corners.len()).map(|at| format!(" {}", (first + at) % corners.len() + 1)).collect();
            let level = level(format!("{vertices}f{face}"));
            assert_eq!((upward_area(&level), height(&level, 2.8, 2.8)), (area, None), "from corner {first}");
        }
    }
}

#[test]
fn materials_keep_their_names_without_a_library_and_what_is_missing_is_a_warning() {
    let text = format!("mtllib my stuff.mtl\n{CORNERS}g west\nusemtl old wood\nf 1 2 3\nusemtl snow\nf 1 3 4\n");
    let bare = level(text.as_str());
    assert_eq!([(1.0, 3.0), (3.0, 1.0)].map(|(x, z)| material(&bare, x, z)), [Some("old wood"), Some("snow")]);
    assert_eq!(
        bare.warnings(),
        ["a: no material library \"my stuff.mtl\", so checks are drawn; put it beside the .obj"]
    );

    let with = |library: &str| Level::from_file("a", text.as_str(), &GameFiles::in_memory([("My Stuff.mtl", library)]));
    let level = with("newmtl snow\nKd 0.5\nmap_Kd -s 2 2 1 -bm 0.5 C:\\art\\deep snow.png").unwrap();
    assert!(
        matches!(level.warnings(), [only] if only.contains("no texture \"deep snow.png\"")),
        "{:?}",
        level.warnings()
    );
    let error = with("newmtl snow\nmap_Kd ../up.png").unwrap_err().to_string();
    assert!(error.starts_with("a: my stuff.mtl: the path \"../up.png\" leaves"), "{error}");
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    for (line, cause) in [
        ("f 1 2 5", "a face names vertex 5, but there are 4"),
        ("f 0 1 2", "a face names vertex 0"),
        ("f -5 1 2", "a face names vertex -5"),
        ("f 1 2 x", "`x` is not the number of a vertex"),
        ("v 1,5 2 3", "`1,5` is not a number; decimals need a point"),
        ("v 1 2", "it needs 3 numbers"),
        ("v 1 nan 2", "a vertex is at"),
        ("mtllib /etc/a.mtl", "the path \"/etc/a.mtl\" leaves"),
    ] {
        refused(format!("{CORNERS}{line}"), &format!("line 5: {cause}"));
    }
    refused(format!("{CORNERS}f{}", " 1 2 3".repeat(2000)), "more than the limit of 4096 corners");
    refused("Dear diary,", "it holds no triangles");
}
