//! Pictures, and finding them among a game's files.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::GameFiles;

/// In the order that the game tries them.
const EXTENSIONS: [&str; 5] = ["tga", "jpg", "jpeg", "png", "bmp"];

/// A picture: rows from the top, each pixel red, green, blue and alpha.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
    /// Width times height of them.
    pub pixels: Vec<[u8; 4]>,
}

/// The pixels that a set of images may have in all. Threads can share it.
pub(crate) struct Allowance {
    limit: usize,
    left: AtomicUsize,
}

impl Allowance {
    pub fn new(limit: usize) -> Self {
        Self { limit, left: AtomicUsize::new(limit) }
    }

    fn take(&self, pixels: usize) -> Result<(), String> {
        let left = self.left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(pixels));
        left.map(drop).map_err(|_| format!("left out, beyond the limit of {} pixels in all", self.limit))
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Image({}x{})", self.width, self.height)
    }
}

impl Image {
    /// The picture whose pixel in each column and row is given by a function.
    pub fn from_fn(width: usize, height: usize, mut pixel: impl FnMut(usize, usize) -> [u8; 4]) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            pixels.extend((0..width).map(|x| pixel(x, y)));
        }
        Self { width, height, pixels }
    }

    /// Writes a PNG without alpha, whole or not at all. It replaces no file of another kind.
    #[cfg(all(feature = "files", feature = "images"))]
    pub fn save_png(&self, path: impl AsRef<std::path::Path>) -> std::io::Result<()> {
        use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
        if self.width.checked_mul(self.height) != Some(self.pixels.len()) {
            return Err(std::io::Error::other("the picture's size does not match its pixels"));
        }
        let colours: Vec<u8> = self.pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        let mut file = Vec::new();
        PngEncoder::new(&mut file)
            .write_image(&colours, self.width as u32, self.height as u32, ExtendedColorType::Rgb8)
            .map_err(std::io::Error::other)?;
        super::Output::PNG.write(path, file)
    }

    /// Half as wide and high, rounded down but at least one pixel, as the next mipmap level must be.
    pub(crate) fn halved(&self) -> Self {
        // Two channels at a time, each with room above it for the sum of four.
        const LANES: u32 = 0x00ff_00ff;
        let (right, down) = (usize::from(self.width > 1), if self.height > 1 { self.width } else { 0 });
        Self::from_fn((self.width / 2).max(1), (self.height / 2).max(1), |x, y| {
            let at = 2 * (y * self.width + x);
            let [a, b, c, d] = [at, at + right, at + down, at + down + right];
            let [a, b, c, d] = [self.pixels[a], self.pixels[b], self.pixels[c], self.pixels[d]];
            let mean = |shift: u32| {
                let lanes = |pixel| (u32::from_le_bytes(pixel) >> shift) & LANES;
                (((lanes(a) + lanes(b) + lanes(c) + lanes(d) + 0x0002_0002) >> 2) & LANES) << shift
            };
            (mean(0) | mean(8)).to_le_bytes()
        })
    }

    /// Finds and decodes an image: under its name as written, or else with each known extension.
    pub(crate) fn load(files: &GameFiles, name: &str, allowance: &Allowance) -> Result<Self, String> {
        let path = find(files, name).ok_or_else(|| format!("no image {name}"))?;
        let bytes = files.read(&path).map_err(|error| error.to_string())?;
        Self::decode(bytes, 4096, |[width, height]| allowance.take(width * height))
            .map_err(|cause| format!("{path}: {cause}"))
    }

    /// The width and height of the image of a name, without decoding it.
    pub(crate) fn size_of(files: &GameFiles, name: &str) -> Option<[usize; 2]> {
        let mut size = None;
        let note = |sides| {
            size = Some(sides);
            Err(String::new())
        };
        Self::decode(files.read(&find(files, name)?).ok()?, 4096, note).err().and(size)
    }

    /// Decodes a texture of a glTF or an OBJ, and halves it until no side is longer than `side`.
    pub(crate) fn decode_within(bytes: Vec<u8>, side: usize, allowance: &Allowance) -> Result<Self, String> {
        let mut image = Self::decode(bytes, 8192, |[width, height]| allowance.take(width * height))?;
        while image.width.max(image.height) > side {
            image = image.halved();
        }
        Ok(image)
    }

    /// `admit` is asked before any pixel is decoded, so that a file which fails late still counts against the limit.
    #[cfg(feature = "images")]
    fn decode(
        mut bytes: Vec<u8>,
        most_side: usize,
        admit: impl FnOnce([usize; 2]) -> Result<(), String>,
    ) -> Result<Self, String> {
        use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};
        // The contents say what kind it is, as names often lie. A TGA has no signature, only its type.
        let format = match &mut bytes[..] {
            [0xff, 0xd8, 0xff, ..] => ImageFormat::Jpeg,
            [0x89, b'P', b'N', b'G', ..] => ImageFormat::Png,
            [b'R', b'I', b'F', b'F', ..] => ImageFormat::WebP,
            [b'B', b'M', ..] => ImageFormat::Bmp,
            [_, _, kind @ (1..=3 | 9..=11), _, _, _, _, palette_bits, _, _, _, _, _, _, _, _, bits, descriptor, ..] => {
                // Tools often declare the wrong number of alpha bits. The size of a pixel is more reliable.
                let has_alpha = matches!((*kind & 7, *palette_bits, *bits), (1, 32, _) | (2, _, 32) | (3, _, 16));
                *descriptor = *descriptor & 0xf0 | if has_alpha { 8 } else { 0 };
                if (*kind & 7, *palette_bits) == (1, 15) {
                    // The entries are the same, but the decoder takes wide indices only for 16.
                    *palette_bits = 16;
                }
                ImageFormat::Tga
            }
            _ => return Err("this is not a TGA, JPEG, PNG or BMP image".to_owned()),
        };
        let (mut reader, mut limits) =
            (ImageReader::with_format(std::io::Cursor::new(bytes), format), Limits::default());
        limits.max_alloc = Some(256 << 20);
        reader.limits(limits);
        let decoder = reader.into_decoder().map_err(|error| error.to_string())?;
        let [width, height] = <[u32; 2]>::from(decoder.dimensions()).map(|side| side as usize);
        if width.min(height) == 0 || width.max(height) > most_side {
            return Err(format!("it is {width} by {height} pixels; the limits are 1 and {most_side} a side"));
        }
        admit([width, height])?;
        let decoded = DynamicImage::from_decoder(decoder).map_err(|error| error.to_string())?;
        Ok(Self { width, height, pixels: decoded.into_rgba8().as_chunks().0.to_vec() })
    }

    #[cfg(not(feature = "images"))]
    fn decode(_: Vec<u8>, _: usize, _: impl FnOnce([usize; 2]) -> Result<(), String>) -> Result<Self, String> {
        Err("built without the `images` feature".to_owned())
    }
}

/// The path of the file that an image's name stands for.
pub(crate) fn find(files: &GameFiles, name: &str) -> Option<String> {
    let bare = without_extension(name);
    let as_written = (bare != name).then(|| name.to_owned());
    as_written
        .into_iter()
        .chain(EXTENSIONS.map(|extension| format!("{bare}.{extension}")))
        .find(|path| files.contains(path))
}

/// Only an image's extension is dropped: `lamp.blend` keeps its own.
pub(crate) fn without_extension(name: &str) -> &str {
    let known = |extension: &str| EXTENSIONS.iter().chain(&["pcx"]).any(|known| known.eq_ignore_ascii_case(extension));
    name.rsplit_once('.').filter(|(_, extension)| known(extension)).map_or(name, |(bare, _)| bare)
}

/// A TGA file of one colour, for tests.
#[cfg(test)]
pub(crate) fn plain_tga([red, green, blue, alpha]: [u8; 4]) -> Vec<u8> {
    vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, 8, blue, green, red, alpha]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_as_written_comes_first_and_then_each_extension() {
        let files = GameFiles::in_memory([("a.jpg", ""), ("a.tga", ""), ("b.c.png", "")]);
        let found = ["a.JPG", "a.png", "a", "b.c", "b"].map(|name| find(&files, name).unwrap_or_default());
        assert_eq!(found, ["a.JPG", "a.tga", "a.tga", "b.c.png", ""]);
    }

    #[test]
    fn halving_averages_each_channel() {
        let image = Image { width: 3, height: 1, pixels: vec![[255, 0, 10, 255], [255, 100, 20, 1], [0; 4]] };
        assert_eq!(image.halved().pixels, [[255, 50, 15, 128]]);
    }
}
