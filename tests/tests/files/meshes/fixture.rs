//! Writes glTF files and height maps.

#![allow(dead_code, reason = "the benchmark uses a part")]

use std::f32::consts::TAU;

use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use serde_json::{Value, json};

pub const FLOAT: u32 = 5126;
pub type Shape = (Vec<[f32; 3]>, Vec<u32>);

/// A level square about the origin that faces up, cut into so many cells each way.
pub fn grid(width: f32, cells: u32, height: impl Fn(f32, f32) -> f32) -> Shape {
    let (place, row) = (|line: u32| (line as f32 / cells as f32 - 0.5) * width, cells + 1);
    let positions = (0..row * row).map(|n| (place(n % row), place(n / row))).map(|(x, z)| [x, height(x, z), z]);
    let firsts = (0..cells * cells).map(|cell| cell / cells * row + cell % cells);
    (positions.collect(), firsts.flat_map(|n| [n, n + row, n + 1, n + 1, n + row, n + row + 1]).collect())
}

pub fn square(width: f32) -> Shape {
    grid(width, 1, |_, _| 0.0)
}

/// It reaches 1 m to each side, and faces outwards.
pub fn cube() -> Shape {
    let positions = (0..8).map(|corner| [1, 2, 4].map(|axis| if corner & axis == 0 { -1.0 } else { 1.0 })).collect();
    let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    (positions, sides.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect())
}

/// A lumpy ball of about 1 m in radius that stands on the origin, of six times so many triangles as `rings` squared.
pub fn boulder(rings: u32) -> Shape {
    let (positions, indices) = grid(1.0, rings, |_, _| 0.0);
    let count = positions.len() as u32;
    let third = |third: u32| {
        positions.iter().map(move |&[x, _, z]| {
            let (round, down) = ((x + third as f32) * TAU / 3.0, (z + 0.5) * TAU / 2.0);
            let [x, y, z] = [down.sin() * round.sin(), down.cos(), down.sin() * round.cos()];
            let radius = 0.85 + 0.15 * (4.0 * x + 1.0).sin() * (5.0 * y).cos();
            [x * radius, y * radius + 1.0, z * radius]
        })
    };
    let indices = (0..3).flat_map(|third| indices.iter().map(move |index| index + third * count));
    ((0..3).flat_map(third).collect(), indices.collect())
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn png(width: u32, pixels: &[u8], kind: ExtendedColorType) -> Vec<u8> {
    let (mut file, height) = (Vec::new(), pixels.len() as u32 / u32::from(kind.bits_per_pixel() / 8) / width);
    PngEncoder::new(&mut file).write_image(pixels, width, height, kind).unwrap();
    file
}

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}), binary: Vec::new() }
    }

    /// With one node, of one mesh.
    pub fn of(shape: &Shape) -> Self {
        let mut file = Self::new();
        let mesh = file.mesh(shape, None);
        file.node(json!({"mesh": mesh}));
        file
    }

    pub fn add(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.add("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.add("accessors", json!({"bufferView": view, "componentType": component, "type": kind, "count": count}))
    }

    pub fn mesh(&mut self, (positions, indices): &Shape, material: Option<&str>) -> usize {
        let positions = self.accessor(&floats(positions.as_flattened()), FLOAT, "VEC3", positions.len());
        let bytes: Vec<u8> = indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        let mut primitive = json!({"attributes": {"POSITION": positions}});
        primitive["indices"] = self.accessor(&bytes, 5125, "SCALAR", indices.len()).into();
        if let Some(name) = material {
            primitive["material"] = self.add("materials", json!({"name": name})).into();
        }
        self.add("meshes", json!({"primitives": [primitive]}))
    }

    /// The first mesh's first.
    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds a node at the top of the scene.
    pub fn node(&mut self, node: Value) -> usize {
        let node = self.add("nodes", node);
        self.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(node.into());
        node
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [version, whole, json, binary] =
            [2, 28 + text.len() + self.binary.len(), text.len(), self.binary.len()].map(|it| (it as u32).to_le_bytes());
        [b"glTF", &version[..], &whole, &json, b"JSON", &text, &binary, b"BIN\0", &self.binary].concat()
    }

    /// As text, with its buffer at a URI.
    pub fn text(&self, uri: &str) -> Vec<u8> {
        self.clone().with(|file| file.json["buffers"][0]["uri"] = uri.into()).json.to_string().into_bytes()
    }

    pub fn embedded(&self) -> Vec<u8> {
        const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let digits = self.binary.chunks(3).flat_map(|bytes| {
            let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(*bytes.get(at).unwrap_or(&0)));
            (0..4).map(move |at| if at > bytes.len() { '=' } else { DIGITS[bits >> (18 - 6 * at) & 63].into() })
        });
        self.text(&format!("data:application/octet-stream;base64,{}", digits.collect::<String>()))
    }

    /// Packs a view as meshoptimizer's exporter does, in the first version of its format.
    pub fn pack(&mut self, view: usize, stride: usize, mode: &str) {
        use optimesh::{indexcodec, vertexcodec};
        let [start, length] =
            ["byteOffset", "byteLength"].map(|key| self.json["bufferViews"][view][key].as_u64().unwrap() as usize);
        let (bytes, count, mut packed) = (&self.binary[start..][..length], length / stride, vec![0; 2 * length + 1024]);
        let indices: Vec<u32> = bytes.as_chunks().0.iter().map(|&index| u32::from_le_bytes(index)).collect();
        let length = match mode {
            "INDICES" => indexcodec::encode_index_sequence(&mut packed, &indices),
            "TRIANGLES" => indexcodec::encode_index_buffer(&mut packed, &indices),
            _ => vertexcodec::encode_vertex_buffer_level(&mut packed, bytes, count, stride, 2, 0),
        };
        let offset = self.binary.len();
        self.view(&packed[..length]);
        let packing = json!({"buffer": 0, "byteOffset": offset, "byteLength": length, "byteStride": stride, "count": count, "mode": mode});
        self.json["bufferViews"][view]["extensions"] = json!({"EXT_meshopt_compression": packing});
        self.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
        self.binary[start..][..count * stride].fill(0xff);
    }
}
