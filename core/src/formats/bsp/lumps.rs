//! A map's header, and checked access to the records of its lumps.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::BspError;
use crate::math::from_map;

/// Nothing in a map may be further from its origin, in metres. Quake III's own limit is 4,096.
pub(super) const MAX_REACH: f32 = 65_536.0;
const MAX_RECORDS: usize = 1 << 22;
const MAX_ENTITY_BYTES: usize = 16 << 20;

/// A lump's place in the header, its name, and the bytes of one record.
#[derive(Clone, Copy)]
pub(super) struct Lump(pub usize, &'static str, pub usize);

pub(super) const ENTITIES: Lump = Lump(0, "entities", 1);
pub(super) const SHADERS: Lump = Lump(1, "shaders", 72);
pub(super) const PLANES: Lump = Lump(2, "planes", 16);
pub(super) const NODES: Lump = Lump(3, "nodes", 36);
pub(super) const LEAVES: Lump = Lump(4, "leaves", 48);
pub(super) const LEAF_FACES: Lump = Lump(5, "leaf-faces", 4);
pub(super) const LEAF_BRUSHES: Lump = Lump(6, "leaf-brushes", 4);
pub(super) const MODELS: Lump = Lump(7, "models", 40);
pub(super) const BRUSHES: Lump = Lump(8, "brushes", 12);
pub(super) const SIDES: Lump = Lump(9, "brush sides", 8);
pub(super) const VERTICES: Lump = Lump(10, "vertices", 44);
pub(super) const INDICES: Lump = Lump(11, "indices", 4);
pub(super) const FOGS: Lump = Lump(12, "fogs", 72);
pub(super) const FACES: Lump = Lump(13, "faces", 104);
pub(super) const LIGHTMAPS: Lump = Lump(14, "lightmaps", 3 * super::LIGHTMAP_SIDE * super::LIGHTMAP_SIDE);
pub(super) const LIGHT_GRID: Lump = Lump(15, "light grid", 8);
pub(super) const VISIBILITY: Lump = Lump(16, "visibility", 1);

#[rustfmt::skip]
const ALL: [Lump; 17] = [
    ENTITIES, SHADERS, PLANES, NODES, LEAVES, LEAF_FACES, LEAF_BRUSHES, MODELS, BRUSHES, SIDES, VERTICES, INDICES,
    FOGS, FACES, LIGHTMAPS, LIGHT_GRID, VISIBILITY,
];
pub(super) const HEADER_BYTES: usize = 8 + 8 * ALL.len();

impl Lump {
    pub fn error(self, cause: impl Into<String>) -> BspError {
        BspError::Lump { lump: self.1, cause: cause.into() }
    }

    fn max_records(self) -> usize {
        match self.0 {
            0 => MAX_ENTITY_BYTES,
            1 | 7 | 12 => 1 << 16,
            11 | 15 => 4 * MAX_RECORDS,
            16 => usize::MAX,
            _ => MAX_RECORDS,
        }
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
            if count > lump.max_records() {
                return Err(lump.error(format!("{count} records, beyond the limit of {}", lump.max_records())));
            }
            if spare != 0 {
                lumps.warnings.push(lump.error(format!("ignored {spare} bytes after the last record")).to_string());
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
        _ if file.is_empty() => "an empty file".to_owned(),
        _ => "not a map".to_owned(),
    };
    Err(format!("this is {other}; only Quake III maps (IBSP 46 and 47) can be read"))
}

/// Reads little-endian fields in order. Past the end they are zero.
pub(in crate::formats) struct Record<'a>(pub &'a [u8]);

impl Record<'_> {
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let Some((&taken, rest)) = self.0.split_first_chunk() else { return [0; N] };
        self.0 = rest;
        taken
    }

    pub fn int(&mut self) -> i32 {
        i32::from_le_bytes(self.bytes())
    }

    pub fn float(&mut self) -> f32 {
        f32::from_le_bytes(self.bytes())
    }

    pub fn name(&mut self) -> String {
        let field = self.bytes::<64>();
        String::from_utf8_lossy(field.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
    }

    /// A map point, in the world.
    pub fn point(&mut self) -> Vec3 {
        from_map([self.float(), self.float(), self.float()])
    }

    /// A map direction in the world, keeping its length.
    pub fn direction(&mut self) -> Vec3 {
        self.point() * crate::math::MAP_UNITS_PER_METRE
    }

    /// Texture coordinates. Compilers leave NaN and huge numbers in those that are not used, which become zero.
    pub fn uv(&mut self) -> Vec2 {
        Vec2::from([self.float(), self.float()].map(|value| if value.abs() < 1e6 { value } else { 0.0 }))
    }
}
