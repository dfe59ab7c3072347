//! A map's header, and checked access to the records of its lumps.

use std::ops::Range;

use super::BspError;
use crate::formats::fields::Record;

/// Nothing in a map may be further from its origin, in metres. Quake III's own limit is 4,096.
pub(super) const MAX_REACH: f32 = 65_536.0;

/// A lump's place in the header, its name, the bytes of one record, and the most records.
#[derive(Clone, Copy)]
pub(super) struct Lump(pub usize, &'static str, usize, usize);

pub(super) const ENTITIES: Lump = Lump(0, "entities", 1, 16 << 20);
pub(super) const SHADERS: Lump = Lump(1, "shaders", 72, 1 << 14);
pub(super) const PLANES: Lump = Lump(2, "planes", 16, 1 << 22);
pub(super) const NODES: Lump = Lump(3, "nodes", 36, 1 << 20);
pub(super) const LEAVES: Lump = Lump(4, "leaves", 48, 1 << 20);
pub(super) const LEAF_FACES: Lump = Lump(5, "leaf-faces", 4, 1 << 22);
pub(super) const LEAF_BRUSHES: Lump = Lump(6, "leaf-brushes", 4, 1 << 22);
pub(super) const MODELS: Lump = Lump(7, "models", 40, 1 << 14);
pub(super) const BRUSHES: Lump = Lump(8, "brushes", 12, 1 << 18);
pub(super) const SIDES: Lump = Lump(9, "brush sides", 8, 1 << 22);
pub(super) const VERTICES: Lump = Lump(10, "vertices", 44, 1 << 22);
pub(super) const INDICES: Lump = Lump(11, "indices", 4, 1 << 24);
pub(super) const FOGS: Lump = Lump(12, "fogs", 72, 1 << 12);
pub(super) const FACES: Lump = Lump(13, "faces", 104, 1 << 20);
pub(super) const LIGHTMAPS: Lump = Lump(14, "lightmaps", 3 * super::LIGHTMAP_SIDE * super::LIGHTMAP_SIDE, 1 << 12);
pub(super) const LIGHT_GRID: Lump = Lump(15, "light grid", 8, 1 << 24);
pub(super) const VISIBILITY: Lump = Lump(16, "visibility", 1, 256 << 20);

#[rustfmt::skip]
const ALL: [Lump; 17] = [
    ENTITIES, SHADERS, PLANES, NODES, LEAVES, LEAF_FACES, LEAF_BRUSHES, MODELS, BRUSHES, SIDES, VERTICES, INDICES,
    FOGS, FACES, LIGHTMAPS, LIGHT_GRID, VISIBILITY,
];
const HEADER_BYTES: usize = 8 + 8 * ALL.len();

impl Lump {
    pub fn error(self, cause: impl Into<String>) -> BspError {
        BspError::Lump { lump: self.1, cause: cause.into() }
    }

    /// The same text, for what is repaired or left out.
    pub fn warning(self, cause: impl Into<String>) -> String {
        self.error(cause).to_string()
    }

    /// The most records.
    pub fn limit(self) -> usize {
        self.3
    }
}

/// The bytes of each lump, cut to whole records.
pub(super) struct Lumps<'a> {
    bytes: [&'a [u8]; 17],
    pub warnings: Vec<String>,
}

impl<'a> Lumps<'a> {
    pub fn find(file: &'a [u8]) -> Result<Self, BspError> {
        recognise(file).map_err(BspError::Foreign)?;
        let mut header = Record(&file[8..HEADER_BYTES]);
        let mut lumps = Self { bytes: [&[]; 17], warnings: Vec::new() };
        for lump in ALL {
            let (offset, length) = (header.int(), header.int());
            let Some(range) = span(offset, length, file.len()) else {
                let size = file.len();
                return Err(lump.error(format!("{length} bytes at {offset} lie outside the file of {size} bytes")));
            };
            let (count, spare) = (range.len() / lump.2, range.len() % lump.2);
            if count > lump.limit() {
                return Err(lump.error(format!("{count} records, beyond the limit of {}", lump.limit())));
            }
            if spare != 0 {
                lumps.warnings.push(lump.warning(format!("ignored {spare} bytes after the last record")));
            }
            lumps.bytes[lump.0] = &file[range.start..range.end - spare];
        }
        Ok(lumps)
    }

    pub fn bytes(&self, lump: Lump) -> &'a [u8] {
        self.bytes[lump.0]
    }

    pub fn count(&self, lump: Lump) -> usize {
        self.bytes(lump).len() / lump.2
    }

    /// Reads each record of a lump. An error gains the lump's name and the record's number.
    pub fn read<T>(&self, lump: Lump, mut one: impl FnMut(Record) -> Result<T, String>) -> Result<Vec<T>, BspError> {
        let mut all = Vec::with_capacity(self.count(lump));
        for (number, bytes) in self.bytes(lump).chunks_exact(lump.2).enumerate() {
            all.push(one(Record(bytes)).map_err(|cause| lump.error(format!("record {number}: {cause}")))?);
        }
        Ok(all)
    }

    /// A number that must name a record of `lump`.
    pub fn index(&self, number: i32, lump: Lump) -> Result<usize, String> {
        let count = self.count(lump);
        let index = usize::try_from(number).ok().filter(|&index| index < count);
        index.ok_or_else(|| format!("refers to number {number} of the {count} {}", lump.1))
    }

    /// Reads a first record and a count, which must lie within `lump`.
    pub fn range(&self, record: &mut Record, lump: Lump) -> Result<Range<usize>, String> {
        let (first, length, count) = (record.int(), record.int(), self.count(lump));
        span(first, length, count)
            .ok_or_else(|| format!("refers to {length} from number {first} of the {count} {}", lump.1))
    }
}

/// Compilers leave anything in the start of an empty range.
fn span(first: i32, length: i32, limit: usize) -> Option<Range<usize>> {
    if length == 0 {
        return Some(0..0);
    }
    let (first, length) = (usize::try_from(first).ok()?, usize::try_from(length).ok()?);
    first.checked_add(length).filter(|&end| end <= limit).map(|end| first..end)
}

fn recognise(file: &[u8]) -> Result<(), String> {
    let (magic, version) = (file.get(..4).unwrap_or_default(), Record(file.get(4..).unwrap_or_default()).int());
    let other = match (magic, version) {
        (b"IBSP", _) if file.len() < HEADER_BYTES && matches!(version, 0 | 46 | 47) => {
            return Err(format!("the file ends inside its header, after {} bytes", file.len()));
        }
        (b"IBSP", 46 | 47) => return Ok(()),
        (b"IBSP", 38) | (b"QBSP", _) => "a Quake 2 map".to_owned(),
        (b"IBSP", _) => format!("an IBSP map of version {version}"),
        ([29, 0, 0, 0] | b"BSP2" | b"2PSB", _) => "a Quake 1 map".to_owned(),
        ([30, 0, 0, 0], _) => "a Half-Life map".to_owned(),
        (b"VBSP", _) => "a Source engine map".to_owned(),
        (b"RBSP", _) => "a Raven map (Jedi Knight or Soldier of Fortune 2)".to_owned(),
        (b"FBSP", _) => "a QFusion map, in Raven's format".to_owned(),
        ([b'P', b'K', ..], _) => "a zip or pk3 archive".to_owned(),
        (b"PACK", _) => "a Quake 1 or Quake 2 archive".to_owned(),
        _ if file.starts_with(b"{") || file.starts_with(b"//") => "text, perhaps a map still to be compiled".to_owned(),
        _ if file.is_empty() => "an empty file".to_owned(),
        _ => "not a map".to_owned(),
    };
    let cure = match other.as_str() {
        "a Quake 1 map" | "a Quake 2 map" | "a Half-Life map" => ". Open its .map source, or export it as .glb or .obj",
        "not a map" => ", and files named .glb, .gltf or .obj",
        _ => "",
    };
    Err(format!("this is {other}; only Quake III maps (IBSP 46 and 47) can be read{cure}"))
}
