//! How saves and replays are stored: a header that never changes, then MessagePack with every field and variant named.
//!
//! The names are what lets a later release read the file. So a stored type may gain variants, and fields that have a
//! `#[serde(default)]`; a renamed one needs a `#[serde(alias)]`.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeOwned},
};

/// The format of a file that is written whole.
const WHOLE: u32 = 1;
/// The format of a replay that is written as it runs: the same, followed by any number of [`block`]s.
const GROWING: u32 = 2;
/// Bytes in the largest file.
pub(crate) const LARGEST_FILE: usize = 1 << 30;
/// The magic, the version, and the length and checksum of what follows.
const HEADER_BYTES: usize = 16 + 4 + 8 + 8;
/// The length and checksum before a [`block`].
pub(crate) const BLOCK_HEADER_BYTES: usize = 8 + 8;
/// Lists and structs in one record. An empty struct is one byte in a file and hundreds in memory.
const MOST_CONTAINERS: usize = 1 << 22;
const DEEPEST: usize = 64;

/// FNV-1a, which is the same on every platform and in every release.
#[derive(Clone, Copy)]
pub(crate) struct Fnv(pub u64);

impl Fnv {
    pub const START: Self = Self(0xcbf2_9ce4_8422_2325);

    pub fn of(bytes: &[u8]) -> u64 {
        let mut hash = Self::START;
        hash.extend(bytes.iter().copied());
        hash.0
    }

    pub fn of_value<T: Serialize>(value: &T) -> u64 {
        let mut hash = Self::START;
        hash.mix(value);
        hash.0
    }

    /// Mixes in every bit of a value, but none of its names.
    pub fn mix(&mut self, value: &(impl Serialize + ?Sized)) {
        *self = postcard::to_extend(value, *self).unwrap_or(*self);
    }
}

impl Extend<u8> for Fnv {
    #[inline]
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        self.0 = bytes.into_iter().fold(self.0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }
}

/// What a file holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Contents {
    Save,
    Replay,
}

impl Contents {
    /// It ends in CRLF, so that a transfer that converts line endings is detected.
    fn magic(self) -> &'static [u8; 16] {
        match self {
            Self::Save => b"gardariki save\r\n",
            Self::Replay => b"gardariki play\r\n",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Save => "save",
            Self::Replay => "replay",
        }
    }

    /// Whether a file that starts so is one, though perhaps damaged.
    #[cfg(feature = "files")]
    pub fn begins(self, start: &[u8]) -> bool {
        start.starts_with(&self.magic()[..14])
    }

    /// A whole file.
    pub fn wrap(self, body: &[u8]) -> Vec<u8> {
        [self.magic(), &WHOLE.to_le_bytes()[..], &length_and_checksum(body), body].concat()
    }

    /// The start of a file that [`block`]s are appended to.
    #[cfg(feature = "files")]
    pub fn wrap_growing(self, body: &[u8]) -> Vec<u8> {
        [self.magic(), &GROWING.to_le_bytes()[..], &length_and_checksum(body), body].concat()
    }

    /// The body of a file that is sound and of a known version. If it is one that grew, also what its blocks hold.
    pub fn unwrap(self, file: &[u8]) -> Result<(&[u8], Option<Vec<u8>>), String> {
        let (name, magic) = (self.name(), self.magic());
        if let Some(other) = [Self::Save, Self::Replay].iter().find(|other| file.starts_with(other.magic()))
            && *other != self
        {
            return Err(format!("it is a {}, not a {name}", other.name()));
        }
        if file.starts_with(&magic[..14]) && file.len() >= magic.len() && !file.starts_with(magic) {
            return Err(format!("the {name} is damaged: its line endings were changed, as if it were text"));
        }
        if file.is_empty() || !magic.starts_with(&file[..file.len().min(magic.len())]) {
            return Err(format!("it is {}not a Gardariki {name}", if file.is_empty() { "empty, so " } else { "" }));
        }
        let Some((header, body)) = file.split_at_checked(HEADER_BYTES) else {
            return Err(format!("the {name} is cut short: it ends within its header"));
        };
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let (version, length, checksum) = (number(&header[16..20]), number(&header[20..28]), number(&header[28..]));
        let (newest, grew) = (if self == Self::Replay { GROWING } else { WHOLE }, version == u64::from(GROWING));
        let (body, blocks) = body.split_at(if grew { length.min(body.len() as u64) as usize } else { body.len() });
        if !(1..=u64::from(newest)).contains(&version) {
            Err(format!("the {name} is of format version {version}, but this program reads 1 to {newest}"))
        } else if file.len() > LARGEST_FILE {
            Err(format!("the {name} is larger than the limit of {} MiB", LARGEST_FILE >> 20))
        } else if (body.len() as u64) < length {
            Err(format!("the {name} is cut short: {} of {length} bytes follow its header", body.len()))
        } else if body.len() as u64 > length {
            Err(format!("the {name} is damaged: {} bytes follow its end", body.len() as u64 - length))
        } else if Fnv::of(body) != checksum {
            Err(format!("the {name} is damaged: its checksum does not match"))
        } else {
            Ok((body, grew.then(|| intact_blocks(blocks))))
        }
    }
}

/// The length and the checksum of some bytes.
fn length_and_checksum(body: &[u8]) -> Vec<u8> {
    [body.len() as u64, Fnv::of(body)].map(u64::to_le_bytes).concat()
}

/// Bytes as they are appended to a file.
#[cfg(feature = "files")]
pub(crate) fn block(body: &[u8]) -> Vec<u8> {
    [&length_and_checksum(body), body].concat()
}

/// What blocks hold, up to the first that a crash has torn.
fn intact_blocks(mut blocks: &[u8]) -> Vec<u8> {
    let mut held = Vec::new();
    while let Some((length, _)) = blocks.split_first_chunk()
        && let Some((header, rest)) = blocks.split_at_checked(BLOCK_HEADER_BYTES)
        && let Some(body) = usize::try_from(u64::from_le_bytes(*length)).ok().and_then(|length| rest.get(..length))
        && length_and_checksum(body) == header
    {
        held.extend_from_slice(body);
        blocks = &rest[body.len()..];
    }
    held
}

/// Appends one record.
pub(crate) fn write(out: &mut Vec<u8>, record: &(impl Serialize + ?Sized)) -> Result<(), String> {
    rmp_serde::encode::write_named(out, record).map_err(|error| error.to_string())
}

/// Which floats a record may hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Floats {
    Finite,
    Any,
}

/// Takes one record off the front of `input`.
pub(crate) fn read<T: DeserializeOwned>(input: &mut &[u8], floats: Floats) -> Result<T, String> {
    let record;
    (record, *input) = input.split_at(measure(input, floats)?);
    let mut decoder = rmp_serde::Deserializer::from_read_ref(record);
    decoder.set_max_depth(DEEPEST);
    T::deserialize(&mut decoder).map_err(|error| error.to_string())
}

/// The length of the first record, found without allocating. One pass vets the floats of every stored type.
fn measure(input: &[u8], floats: Floats) -> Result<usize, String> {
    let mut rest = input;
    let mut take = |count: u64| {
        let taken = usize::try_from(count).ok().and_then(|count| rest.split_off(..count));
        taken.ok_or("a record ends too soon")
    };
    let number = |bytes: &[u8]| bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let (mut pending, mut containers) = (1_u64, 0);
    while pending > 0 {
        pending -= 1;
        let marker = take(1)?[0];
        let width = |first: u8| 1_u64 << (marker - first);
        containers += usize::from(matches!(marker, 0x80..=0x9f | 0xdc..=0xdf));
        if containers > MOST_CONTAINERS {
            return Err(format!("a record has more than {MOST_CONTAINERS} lists and structs"));
        }
        match marker {
            0x00..=0x7f | 0xe0..=0xff | 0xc0 | 0xc2 | 0xc3 => {}
            0x80..=0x8f => pending += 2 * u64::from(marker & 0xf),
            0x90..=0x9f => pending += u64::from(marker & 0xf),
            0xdc | 0xdd => pending += number(take(2 * width(0xdc))?),
            0xde | 0xdf => pending += 2 * number(take(2 * width(0xde))?),
            0xa0..=0xbf => _ = take(u64::from(marker & 0x1f))?,
            0xc4..=0xc6 | 0xd9..=0xdb => {
                let length = number(take(width(if marker < 0xd9 { 0xc4 } else { 0xd9 }))?);
                take(length)?;
            }
            0xcc..=0xcf => _ = take(width(0xcc))?,
            0xd0..=0xd3 => _ = take(width(0xd0))?,
            0xca | 0xcb => {
                let bits = number(take(4 * width(0xca))?);
                // A double may be read into a single, so it must fit one.
                let value = if marker == 0xca { f32::from_bits(bits as u32) } else { f64::from_bits(bits) as f32 };
                if floats == Floats::Finite && !value.is_finite() {
                    return Err(format!("a number is {value}"));
                }
            }
            0xc1 | 0xc7..=0xc9 | 0xd4..=0xd8 => return Err(format!("no value starts with the byte {marker:#04x}")),
        }
    }
    Ok(input.len() - rest.len())
}

/// Bytes that are stored as they are, not as a list of numbers.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Bytes(pub Vec<u8>);

impl fmt::Debug for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} bytes", self.0.len())
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Bytes;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("bytes")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Bytes, E> {
                Ok(Bytes(bytes.to_vec()))
            }
        }
        input.deserialize_bytes(Visitor)
    }
}
