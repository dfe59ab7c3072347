//! The paletted textures of Quake, Half-Life and Quake 2, served as TGA files so that they are found like any image.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    FileError, GameFiles,
    fields::Record,
    game_files::{Store, canonical},
};

const PALETTE_BYTES: usize = 768;
const LONGEST_SIDE: usize = 4096;
const MOST_LUMPS: usize = 1 << 16;

/// What a Quake 2 texture gives the faces that have no flags of their own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WalFlags {
    pub surface: u32,
    pub contents: u32,
    pub value: i32,
}

impl WalFlags {
    /// `path` has no extension.
    pub fn of(path: &str, files: &GameFiles) -> Option<Self> {
        let file = files.read(&format!("{path}.wal")).ok()?;
        // They follow its name, its size, four offsets and the name of its next frame.
        let mut flags = Record(file.get(88..100)?);
        Some(Self { surface: flags.int() as u32, contents: flags.int() as u32, value: flags.int() })
    }
}

/// The textures of some WADs, and the `.wal` files of a game, as `textures/NAME.tga`.
pub(crate) struct Paletted {
    wads: Vec<Vec<u8>>,
    /// For each path: its WAD, and where its lump starts.
    lumps: BTreeMap<String, (usize, usize)>,
    game: GameFiles,
    /// For textures that have none of their own.
    palette: Option<Vec<u8>>,
}

impl Paletted {
    pub fn new(game: GameFiles) -> Self {
        let tail = |path: &str| game.read(path).ok()?.last_chunk::<PALETTE_BYTES>().map(|palette| palette.to_vec());
        let palette = ["gfx/palette.lmp", "palette.lmp", "pics/colormap.pcx"].into_iter().find_map(tail);
        Self { wads: Vec::new(), lumps: BTreeMap::new(), game, palette }
    }

    /// Of two textures with one name, the first wins.
    pub fn add_wad(&mut self, wad: Vec<u8>) -> Result<(), &'static str> {
        let mut header = Record(&wad);
        if !matches!(&header.bytes(), b"WAD2" | b"WAD3") {
            return Err("it is no WAD2 or WAD3 file");
        }
        let (count, start) = (header.int() as u32 as usize, header.int() as u32 as usize);
        let directory = wad.get(start..).filter(|_| count <= MOST_LUMPS).and_then(|rest| rest.get(..count * 32));
        for mut entry in directory.ok_or("its directory is damaged")?.chunks(32).map(Record) {
            let (at, _, [kind, ..]) = (entry.int() as u32 as usize, entry.bytes::<8>(), entry.bytes::<4>());
            let name = entry.bytes::<16>();
            let name = String::from_utf8_lossy(name.split(|&byte| byte == 0).next().unwrap_or_default());
            match (kind, canonical(&format!("textures/{name}.tga"))) {
                (b'C' | b'D', Some(path)) => _ = self.lumps.entry(path).or_insert((self.wads.len(), at)),
                (b'@', _) if self.palette.is_none() => {
                    self.palette = wad.get(at..).and_then(|rest| rest.get(..PALETTE_BYTES)).map(<[u8]>::to_vec);
                }
                _ => {}
            }
        }
        self.wads.push(wad);
        Ok(())
    }

    /// Whether a WAD2's textures will be grey.
    pub fn lacks_palette(&self) -> bool {
        self.palette.is_none() && self.wads.iter().any(|wad| wad.starts_with(b"WAD2"))
    }

    fn wal(path: &str) -> Option<String> {
        Some(format!("{}.wal", path.strip_suffix(".tga")?))
    }

    /// Both kinds of texture are a name, a size, and the offsets of four mipmaps.
    fn tga(&self, path: &str, lump: &[u8], name_bytes: usize, own_palette: bool) -> Option<Vec<u8>> {
        let mut header = Record(lump.get(name_bytes..)?);
        let [width, height, first, _, _, last] = [(); 6].map(|()| header.int() as u32 as usize);
        let pixels = lump.get(first..).filter(|_| width.max(height) <= LONGEST_SIDE)?.get(..width * height)?;
        let palette = match own_palette {
            true => Some(lump.get(last..)?.get(width * height / 64 + 2..)?.get(..PALETTE_BYTES)?),
            false => self.palette.as_deref(),
        };
        let has_holes = path.contains("/{");
        let pixel = |&index: &u8| match palette.map(|palette| &palette[3 * usize::from(index)..]) {
            _ if has_holes && index == 255 => [0; 4],
            Some(colour) => [colour[2], colour[1], colour[0], 255],
            // Quake's palette is rows of sixteen shades, which run from light to dark in its second half.
            None => {
                let grey = 24 + 12 * if (128..224).contains(&index) { 15 - index % 16 } else { index % 16 };
                [grey, grey, grey, 255]
            }
        };
        let mut file = vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0];
        file.extend([width, height].into_iter().flat_map(|side| (side as u16).to_le_bytes()).chain([32, 0x28]));
        file.extend(pixels.iter().flat_map(pixel));
        Some(file)
    }
}

impl Store for Paletted {
    fn has(&self, path: &str) -> bool {
        self.lumps.contains_key(path) || Self::wal(path).is_some_and(|wal| self.game.contains(&wal))
    }

    fn read(&self, path: &str) -> Option<Result<Vec<u8>, FileError>> {
        let file = match self.lumps.get(path) {
            Some(&(wad, at)) => {
                let wad = &self.wads[wad];
                wad.get(at..).and_then(|lump| self.tga(path, lump, 16, wad.starts_with(b"WAD3")))
            }
            None => self.tga(path, &self.game.read(&Self::wal(path)?).ok()?, 32, false),
        };
        let path = path.trim_end_matches(".tga").to_owned();
        Some(file.ok_or_else(|| FileError::Unreadable { path, cause: "the texture is damaged".to_owned() }))
    }

    fn list(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}
