//! Quake III's animated models: MD3 meshes, and the skins and `animation.cfg` that make players of them.

mod clips;
mod player;
mod skin;

use glam::{Affine3A, Vec2, Vec3};

pub(crate) use clips::{CLIP_NAMES, Clip};
pub use player::ModelError;
pub(crate) use player::{ModelAllowance, ModelFiles, Part, error as model_error};

use super::fields::{Record, unpack_direction};
use crate::math::from_map;

const HEADER_BYTES: usize = 108;
const MOST_FRAMES: usize = 1 << 12;
const MOST_TAGS: usize = 64;
const MOST_SURFACES: usize = 256;
/// Limits on all surfaces together: triangles or vertices in one frame, and vertices in all frames.
const MOST_IN_A_FRAME: usize = 1 << 17;
const MOST_POSED_VERTICES: usize = 1 << 23;

/// Points are in metres along the world's axes, so the model faces +X with +Y up.
#[derive(Clone, Debug)]
pub(crate) struct Md3 {
    /// At least one.
    pub frames: usize,
    tag_names: Vec<String>,
    /// All of frame 0's, then frame 1's. Their axes may be of any length.
    tags: Vec<Affine3A>,
    /// Those that have triangles.
    pub surfaces: Vec<Surface>,
}

#[derive(Clone, Debug)]
pub(crate) struct Surface {
    pub name: String,
    /// Its own first shader, which is often stale. May be empty.
    pub material: String,
    /// Anticlockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    pub uvs: Vec<Vec2>,
    /// All of frame 0's, then frame 1's. There is at least one frame.
    vertices: Vec<PackedVertex>,
}

/// As the file has it, since a player has about a million.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PackedVertex {
    sixty_fourths: [i16; 3],
    polar_and_azimuth: [u8; 2],
}

impl PackedVertex {
    pub fn position(self) -> Vec3 {
        from_map(self.sixty_fourths.map(|part| f32::from(part) / 64.0))
    }

    pub fn normal(self) -> Vec3 {
        unpack_direction(self.polar_and_azimuth)
    }
}

impl Surface {
    /// A frame that it lacks is its last.
    pub fn frame(&self, frame: usize) -> &[PackedVertex] {
        let count = self.uvs.len();
        &self.vertices[frame.min(self.vertices.len() / count - 1) * count..][..count]
    }
}

impl Md3 {
    pub fn parse(file: &[u8]) -> Result<Self, String> {
        let mut header = Record(file);
        match (&header.bytes(), header.int()) {
            (b"IDP3", _) if file.len() < HEADER_BYTES => return Err("the file ends inside its header".to_owned()),
            (b"IDP3", 15) => {}
            (b"IDP3", version) => return Err(format!("this is MD3 version {version}; only 15 can be read")),
            (b"IDP2", _) => return Err("this is a Quake 2 model; only MD3 can be read".to_owned()),
            (b"IDPO", _) => return Err("this is a Quake 1 model; only MD3 can be read".to_owned()),
            _ => return Err("this is not an MD3 model".to_owned()),
        }
        header.bytes::<68>();
        let frames = count("frames", header.int(), MOST_FRAMES)?.max(1);
        let tags = count("tags", header.int(), MOST_TAGS)?;
        let surfaces = count("surfaces", header.int(), MOST_SURFACES)?;
        let [_skins, _frames_at, tags_at, surfaces_at] = [(); 4].map(|()| header.int());

        let mut model = Self { frames, tag_names: Vec::new(), tags: Vec::new(), surfaces: Vec::new() };
        for (number, mut tag) in records("tags", file, tags_at, frames * tags, 112)?.enumerate() {
            let name = tag.name().to_ascii_lowercase();
            let (origin, [forward, left, up]) = (tag.point(), [(); 3].map(|()| tag.direction()));
            let place = Affine3A::from_cols(forward.into(), up.into(), (-left).into(), origin.into());
            if !place.to_cols_array().iter().all(|number| number.abs() < 1e6) {
                return Err(format!("tag `{name}` of frame {} is not finite, or is huge", number / tags));
            }
            model.tags.push(place);
            model.tag_names.extend((number < tags).then_some(name));
        }
        let (mut rest, mut next, mut room) = (file, surfaces_at, [MOST_IN_A_FRAME, MOST_POSED_VERTICES]);
        for number in 1..=surfaces {
            let start = usize::try_from(next).ok().filter(|&start| start >= HEADER_BYTES);
            rest = start
                .and_then(|start| rest.get(start..))
                .filter(|rest| rest.len() >= HEADER_BYTES)
                .ok_or_else(|| format!("surface {number} lies outside the file"))?;
            let surface;
            (surface, next) = Surface::parse(rest, &mut room).map_err(|cause| format!("surface {number}: {cause}"))?;
            model.surfaces.extend((!surface.triangles.is_empty() && !surface.vertices.is_empty()).then_some(surface));
        }
        Ok(model)
    }

    /// Roughly the memory that it takes.
    fn bytes(&self) -> usize {
        let surface = |it: &Surface| size_of_val(&*it.vertices) + size_of_val(&*it.uvs) + size_of_val(&*it.triangles);
        size_of_val(&*self.tags) + self.surfaces.iter().map(surface).sum::<usize>()
    }

    /// Where a tag is in a weighted blend of frames, with axes of unit length. A missing tag is at the origin.
    pub fn tag(&self, name: &str, blend: &[(usize, f32)]) -> Affine3A {
        let Some(tag) = self.tag_names.iter().position(|own| own == name) else { return Affine3A::IDENTITY };
        let mut sum = Affine3A::ZERO;
        for &(frame, weight) in blend {
            let place = self.tags[frame.min(self.frames - 1) * self.tag_names.len() + tag];
            sum.matrix3 += place.matrix3 * weight;
            sum.translation += place.translation * weight;
        }
        let [x, y, z] = [0, 1, 2].map(|axis| sum.matrix3.col(axis).normalize_or(Vec3::AXES[axis].into()));
        Affine3A::from_cols(x, y, z, sum.translation)
    }
}

impl Surface {
    /// The surface at the start of `bytes`, and the offset of the next. `room` is what the limits still allow.
    fn parse(bytes: &[u8], room: &mut [usize; 2]) -> Result<(Self, i32), String> {
        let mut header = Record(&bytes[4..]);
        let (name, _flags) = (header.name(), header.int());
        let frames = count("frames", header.int(), MOST_FRAMES)?;
        let shaders = count("shaders", header.int(), 1 << 16)?;
        let vertices = count("vertices", header.int(), room[0].min(room[1] / frames.max(1)))?;
        let triangles = count("triangles", header.int(), room[0])?;
        *room = [room[0] - vertices.max(triangles), room[1] - vertices * frames];
        let [triangles_at, shaders_at, uvs_at, vertices_at, next] = [(); 5].map(|()| header.int());

        let triangle = |mut record: Record| {
            let [a, b, c] = [(); 3].map(|()| record.int() as u32);
            match a.max(b).max(c) {
                last if last as usize >= vertices => Err(format!("a triangle names vertex {last} of {vertices}")),
                _ => Ok([a, c, b]),
            }
        };
        let vertex = |mut record: Record| PackedVertex {
            sixty_fourths: [(); 3].map(|()| i16::from_le_bytes(record.bytes())),
            polar_and_azimuth: record.bytes(),
        };
        let shader = records("shaders", bytes, shaders_at, shaders, 68)?.next();
        let surface = Self {
            name,
            material: shader.map(|mut shader| shader.name().replace('\\', "/")).unwrap_or_default(),
            triangles: records("triangles", bytes, triangles_at, triangles, 12)?
                .map(triangle)
                .collect::<Result<_, _>>()?,
            uvs: records("texture coordinates", bytes, uvs_at, vertices, 8)?.map(|mut uv| uv.uv()).collect(),
            vertices: records("vertices", bytes, vertices_at, vertices * frames, 8)?.map(vertex).collect(),
        };
        Ok((surface, next))
    }
}

fn count(what: &str, count: i32, limit: usize) -> Result<usize, String> {
    let sound = usize::try_from(count).ok().filter(|&count| count <= limit);
    sound.ok_or_else(|| format!("it claims {count} {what}, and the limit is {limit}"))
}

fn records<'a>(
    what: &str,
    bytes: &'a [u8],
    offset: i32,
    count: usize,
    size: usize,
) -> Result<impl Iterator<Item = Record<'a>> + use<'a>, String> {
    let start = if count == 0 { Some(0) } else { usize::try_from(offset).ok() };
    let found = start.and_then(|start| bytes.get(start..)?.get(..count * size));
    Ok(found
        .ok_or_else(|| format!("its {count} {what} at byte {offset} lie outside the file"))?
        .chunks(size)
        .map(Record))
}
