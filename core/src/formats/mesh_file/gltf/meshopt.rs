//! Buffer views that meshoptimizer has packed.

use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;

use super::buffers::Buffers;

/// No valid stream is compressed by more than this.
const MOST_RATIO: usize = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compression {
    buffer: usize,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

pub(super) fn unpack(packing: &serde_json::Value, buffers: &Buffers) -> Result<Vec<u8>, String> {
    let Compression { buffer, byte_offset, byte_length, byte_stride: stride, count, mode, filter } =
        Compression::deserialize(packing).map_err(|error| format!("its meshopt packing makes no sense: {error}"))?;
    let (packed, length) = (buffers.part(buffer, byte_offset, byte_length)?, count.saturating_mul(stride));
    let damaged = || "its meshopt data is damaged".to_owned();
    if length / MOST_RATIO > packed.len() {
        return Err(damaged());
    }
    buffers.charge_bytes(length)?;
    match (mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => {
            let mut bytes = vec![0; length];
            vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, packed).map_err(|_| damaged())?;
            undo_filter(filter.as_deref().unwrap_or("NONE"), stride, &mut bytes);
            Ok(bytes)
        }
        ("TRIANGLES" | "INDICES", 2 | 4) if mode == "INDICES" || count % 3 == 0 => {
            let mut indices = vec![0_u32; count];
            match mode.as_str() {
                "INDICES" => indexcodec::decode_index_sequence(&mut indices, packed).map_err(|_| damaged())?,
                _ => indexcodec::decode_index_buffer(&mut indices, packed).map_err(|_| damaged())?,
            }
            Ok(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
        }
        _ => Err(format!("meshopt cannot pack {count} of {stride} bytes as {mode:.20}")),
    }
}

fn undo_filter(filter: &str, stride: usize, bytes: &mut [u8]) {
    match (filter, stride) {
        ("OCTAHEDRAL", 4) => as_words(bytes, i8::from_le_bytes, vertexfilter::decode_filter_oct8, i8::to_le_bytes),
        ("OCTAHEDRAL", 8) => as_words(bytes, i16::from_le_bytes, vertexfilter::decode_filter_oct16, i16::to_le_bytes),
        ("QUATERNION", 8) => as_words(bytes, i16::from_le_bytes, vertexfilter::decode_filter_quat, i16::to_le_bytes),
        ("EXPONENTIAL", _) => as_words(bytes, u32::from_le_bytes, vertexfilter::decode_filter_exp, u32::to_le_bytes),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(bytes),
        ("COLOR", 8) => as_words(bytes, u16::from_le_bytes, vertexfilter::decode_filter_color16, u16::to_le_bytes),
        _ => {}
    }
}

fn as_words<T, const N: usize>(
    bytes: &mut [u8],
    read: fn([u8; N]) -> T,
    change: fn(&mut [T]),
    write: fn(T) -> [u8; N],
) {
    let chunks = bytes.as_chunks_mut().0;
    let mut words: Vec<T> = chunks.iter().copied().map(read).collect();
    change(&mut words);
    chunks.iter_mut().zip(words).for_each(|(chunk, word)| *chunk = write(word));
}
