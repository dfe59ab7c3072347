//! A file's animations.

use glam::Vec4;
use serde::Deserialize;

use super::{
    buffers::Buffers,
    entry,
    figure::{Limit, check_numbers},
};
use crate::formats::mesh_file::rigging::{Bone, Clip, Interpolation, Property, Track};

const MOST_CLIPS: usize = 1024;
const MOST_CHANNELS: usize = 1 << 19;
/// A key of morph targets counts once for each four of them.
const MOST_KEYS: usize = 1 << 23;

#[derive(Deserialize)]
struct Animation {
    name: Option<String>,
    #[serde(default)]
    channels: Vec<Channel>,
    #[serde(default)]
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Channel {
    sampler: usize,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
    path: Property,
}

#[derive(Deserialize)]
struct Sampler {
    input: usize,
    output: usize,
    #[serde(default)]
    interpolation: Interpolation,
}

/// `of_node` gives each node's bone. The tracks of a clip are in order of their bones.
pub(super) fn read(buffers: &Buffers, bones: &[Bone], of_node: &[usize]) -> Result<Vec<Clip>, String> {
    let written = buffers.root.animations.as_ref().map(|raw| serde_json::from_str::<Vec<Animation>>(raw.get()));
    let written = written.transpose().map_err(|error| format!("its animations: {:.300}", error.to_string()))?;
    let written = written.unwrap_or_default();
    Limit::new(MOST_CLIPS, "clips").take(written.len())?;
    Limit::new(MOST_CHANNELS, "channels").take(written.iter().map(|animation| animation.channels.len()).sum())?;
    let mut keys = Limit::new(MOST_KEYS, "keys");
    let clips = written.iter().enumerate().map(|(index, animation)| {
        let name = animation.name.as_deref().filter(|name| !name.is_empty());
        let name = name.map_or_else(|| format!("animation {index}"), |name| name.chars().take(200).collect());
        let mut clip = Clip { name, seconds: 0.0, tracks: Vec::new() };
        for (number, Channel { sampler, target }) in animation.channels.iter().enumerate() {
            let Some(node) = target.node else { continue };
            let mut add = || {
                let bone = *entry(of_node, "node", node)?;
                let width = match target.path {
                    Property::Translation | Property::Scale => 3,
                    Property::Rotation => 4,
                    Property::Weights => bones[bone].weights.len(),
                    Property::Other => 0,
                };
                let sampler = entry(&animation.samplers, "sampler", *sampler)?;
                track(buffers, sampler, (bone, target.path, width), &mut keys)
            };
            let added =
                add().map_err(|cause| format!("animation {index} (\"{:.80}\"), channel {number}: {cause}", clip.name));
            if let Some(mut track) = added? {
                clip.seconds = track.times.iter().fold(clip.seconds, |latest, &time| latest.max(time));
                drop_repeats(&mut track);
                clip.tracks.push(track);
            }
        }
        clip.tracks.sort_by_key(|track| track.bone);
        Ok(clip)
    });
    clips.collect()
}

fn track(
    buffers: &Buffers,
    &Sampler { input, output, interpolation }: &Sampler,
    (bone, property, width): (usize, Property, usize),
    keys: &mut Limit,
) -> Result<Option<Track>, String> {
    let count = buffers.count(input)?;
    if width == 0 || count == 0 {
        return Ok(None);
    }
    keys.take(count.saturating_mul(width.div_ceil(4)))?;
    let times = buffers.vectors((input, 1), 0..count, |time| time.x)?;
    check_numbers("a key's time", times.iter().copied())?;
    if let Some(key) = times.windows(2).position(|pair| pair[1] < pair[0]) {
        return Err(format!("key {} is earlier than the one before it", key + 1));
    }
    let count = if interpolation == Interpolation::CubicSpline { 3 * count } else { count };
    let values = match property {
        Property::Weights => buffers.vectors((output, 1), 0..count * width, |weight| weight.x)?,
        _ => {
            let values = buffers.vectors((output, width), 0..count, |value: Vec4| value.to_array())?;
            values.iter().flat_map(|value| &value[..width]).copied().collect()
        }
    };
    check_numbers("a key", values.iter().copied())?;
    Ok(Some(Track { bone, property, interpolation, times, values, width }))
}

/// Exporters key every bone in every frame. One key serves a bone that never moves, and needs no search.
fn drop_repeats(track: &mut Track) {
    let (first, rest) = track.values.split_at(track.width);
    if track.interpolation != Interpolation::CubicSpline && rest.chunks(track.width).all(|value| value == first) {
        (track.times, track.values) = (vec![0.0], first.to_vec());
    }
}
