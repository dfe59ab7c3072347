//! OBJ as exporters write it.

use gardariki_core::{formats::GameFiles, level::Level, view::Visuals};
use image::ExtendedColorType;

use super::{fixture::png, probe::*};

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
        matches!(level.warnings(), [only] if only.contains("no texture \"C:\\art\\deep snow.png\"")),
        "{:?}",
        level.warnings()
    );
    let level = with("newmtl snow\nKd red").unwrap();
    assert_eq!(level.warnings(), ["a: my stuff.mtl: line 2: `Kd red` needs numbers"]);
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    for (line, cause) in [
        ("f 1 2 5", "a face names vertex 5, but there are 4"),
        ("f 0 1 2", "a face names vertex 0"),
        ("f -5 1 2", "a face names vertex -5"),
        ("f 1 2 x", "`x` is not the number of a vertex"),
        ("v 1,5,2 2 3", "`1,5,2` is not a number"),
        ("v 1 2", "it needs 3 numbers"),
        ("v 1 nan 2", "a vertex is at"),
    ] {
        refused(format!("{CORNERS}{line}"), &format!("line 5: {cause}"));
    }
    refused(format!("{CORNERS}f{}", " 1 2 3".repeat(2000)), "more than the limit of 4096 corners");
    refused("# empty\no Scene\n", "it holds no triangles");
}

#[test]
fn what_is_no_model_is_named() {
    refused("404: Not Found", "but text that starts `404: Not Found`");
    refused("\n\n<!DOCTYPE html>\n<html lang=\"en\">", "this is a web page (HTML)");
    refused("{\"message\": \"Not Found\"}", "this is JSON, but no glTF");
    refused(CORNERS.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "without a byte order mark");
}

#[test]
fn a_file_that_ends_inside_a_face_says_so() {
    let whole = format!("{CORNERS}vn 0 1 0\n{}", "f 1//1 2//1 3//1 4//1\n".repeat(3));
    for lost in 2..21 {
        let level = level(&whole[..whole.len() - lost]);
        assert!(level.warnings()[0].starts_with("a: line 8: the file ends inside this face"), "{lost} bytes short");
    }
    assert_eq!(level(whole.trim_end()).warnings(), [""; 0]);
    assert!(level(format!("{CORNERS}f 1 2\nf 1 2 3\n")).warnings()[0].contains("line 5: a face has fewer"));
    refused(format!("{CORNERS}f 1 2"), "line 5: the file ends inside this face");
}

#[test]
fn a_spawn_is_in_the_middle_of_its_mesh() {
    let level = level(format!("{CORNERS}f 1 2 3 4\no Spawn\nv 2 0 1\nv 3 1 1\nv 2 0 3\nf 5 6 7\n"));
    assert_eq!(level.spawns()[0].at.to_array(), [2.5, 0.5, 2.0]);
}

#[test]
fn tiling_and_decimal_commas_are_read() {
    let drawn = |decimal: &str| {
        let obj = format!("mtllib a.mtl\n{CORNERS}vt 0.5 0.25\nusemtl tiles\nf 1/1 2/1 3/1\nusemtl red\nf 1 3 4\n");
        let mtl = "newmtl red\nKd 1.000 0.000 0.000\nnewmtl tiles\nmap_Kd -o 0.125 -s 8 2.5 1 a";
        let spelled = |text: &str| text.replace('.', decimal).replace(",mtl", ".mtl").into_bytes();
        let image = png(1, &[255], ExtendedColorType::L8);
        let files = [("a.obj", spelled(&obj)), ("a.mtl", spelled(mtl)), ("a", image)];
        let stage = stage("(solids: [(shape: File(\"a.obj\"))])", &files).unwrap();
        assert_eq!(stage.level().warnings(), [""; 0]);
        let visuals = Visuals::load(&stage, &|_, _| ());
        visuals.vertices().iter().map(|vertex| (vertex.uv.to_array(), vertex.colour)).collect::<Vec<_>>()
    };
    assert!(drawn(".").iter().any(|(uv, _)| *uv == [4.125, 0.375]), "{:?}", drawn("."));
    assert_eq!(drawn(","), drawn("."));
}
