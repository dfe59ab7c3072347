//! Model files made for the tests.

use gardariki_core::formats::GameFiles;

fn name(text: &str) -> Vec<u8> {
    // Real files have junk after the end of a name.
    text.bytes().chain([0]).chain(std::iter::repeat(0xcd)).take(64).collect()
}

fn ints<const N: usize>(numbers: [usize; N]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as i32).to_le_bytes()).collect()
}

/// Each surface is one triangle whose first corner is as many map units forward as the frame's number.
/// The tag is 16 units up, with axes 30 long.
pub fn md3(frames: usize, tag: Option<&str>, surfaces: &[&str]) -> Vec<u8> {
    let place = [0.0_f32, 0.0, 16.0, 30.0, 0.0, 0.0, 0.0, 30.0, 0.0, 0.0, 0.0, 30.0].map(f32::to_le_bytes).concat();
    let tags = tag.map_or(Vec::new(), |tag| [name(tag), place].concat().repeat(frames));
    let counts = [0, frames, usize::from(tag.is_some()), surfaces.len(), 0, 108, 108, 108 + tags.len(), 0];
    let mut file = [b"IDP3".to_vec(), ints([15]), name("test"), ints(counts), tags].concat();
    for surface in surfaces {
        let header = ints([0, frames, 1, 3, 1, 108, 120, 188, 212, 212 + 24 * frames]);
        file.extend(
            [b"IDP3".to_vec(), name(surface), header, ints([0, 1, 2]), name("own\\shader"), vec![0; 28]].concat(),
        );
        let corners = |frame: i16| [frame * 64, 0, 0, 0, 0, 0, 64, 0, 0, 64, 0, 0];
        file.extend((0..frames as i16).flat_map(corners).flat_map(i16::to_le_bytes));
    }
    file
}

/// The files of the player `doll`, which has no default skin. In `lower.md3`, row 13 + N starts at frame 20 + 4 N.
pub fn doll() -> Vec<(String, Vec<u8>)> {
    let mut cfg = "\u{feff}// a doll\r\nsex n\r\nheadoffset 0 -1 3\r\nfootsteps boot\r\n".to_owned();
    for row in 0..25 {
        cfg += &match row {
            0..6 => "0 10 0 10 // held\r\n".to_owned(),
            6..13 => "20 1 0 10\r\n".to_owned(),
            16 => "92 -4 4 10\r\n".to_owned(),
            24 => "124 0 0 0".to_owned(),
            _ => format!("{} 4 2 10\r\n", 80 + 4 * (row - 13)),
        };
    }
    let files = [
        ("lower.md3", md3(70, Some("tag_torso"), &["L_Legs_1", "l_cape", "l_belt"])),
        ("upper.md3", md3(21, Some("tag_head"), &[])),
        ("head.md3", md3(5, None, &["h_head"])),
        ("animation.cfg", cfg.into_bytes()),
        ("lower_red.skin", b"tag_torso\r\nl_legs,red/legs.tga\r\nl_cape,\r\nl_gone,x\r\n".to_vec()),
        ("head_red.skin", b"h_head, red/head".to_vec()),
    ];
    files.map(|(file, bytes)| (format!("models/players/doll/{file}"), bytes)).into()
}

/// The same, with one file changed.
pub fn doll_with(file: &str, change: impl Fn(&mut Vec<u8>)) -> GameFiles {
    let mut files = doll();
    files.iter_mut().filter(|(path, _)| path.ends_with(file)).for_each(|(_, bytes)| change(bytes));
    GameFiles::in_memory(files)
}
