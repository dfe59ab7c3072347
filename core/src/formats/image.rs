//! Pictures, and finding them among a game's files.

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

    /// Writes a PNG without alpha, whole or not at all.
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
        super::write_atomically(path, file)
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
    pub(crate) fn load(files: &GameFiles, name: &str) -> Result<Self, String> {
        let path = find(files, name).ok_or_else(|| format!("no image {name}"))?;
        Self::decode(files.read(&path).map_err(|error| error.to_string())?).map_err(|cause| format!("{path}: {cause}"))
    }

    /// The contents say what kind it is, as names often lie. A TGA has no signature, and is what is left.
    #[cfg(feature = "images")]
    pub(crate) fn decode(mut bytes: Vec<u8>) -> Result<Self, String> {
        use image::{ImageFormat, ImageReader, Limits};
        const MAX_SIDE: u32 = 4096;
        let format = match &mut bytes[..] {
            [0xff, 0xd8, 0xff, ..] => ImageFormat::Jpeg,
            [0x89, b'P', b'N', b'G', ..] => ImageFormat::Png,
            [b'B', b'M', ..] => ImageFormat::Bmp,
            [_, _, kind, _, _, _, _, palette_bits, _, _, _, _, _, _, _, _, bits, descriptor, ..] => {
                // Tools often declare the wrong number of alpha bits. The size of a pixel is the better witness.
                let has_alpha = matches!((*kind & 7, *palette_bits, *bits), (1, 32, _) | (2, _, 32) | (3, _, 16));
                *descriptor = *descriptor & 0xf0 | if has_alpha { 8 } else { 0 };
                ImageFormat::Tga
            }
            _ => return Err("too short to be an image".to_owned()),
        };
        let mut reader = ImageReader::with_format(std::io::Cursor::new(bytes), format);
        let mut limits = Limits::default();
        (limits.max_image_width, limits.max_image_height, limits.max_alloc) =
            (Some(MAX_SIDE), Some(MAX_SIDE), Some(256 << 20));
        reader.limits(limits);
        let decoded = reader.decode().map_err(|error| match error {
            image::ImageError::Limits(_) => format!("larger than the limit of {MAX_SIDE} pixels a side"),
            error => error.to_string(),
        })?;
        let (width, height) = (decoded.width() as usize, decoded.height() as usize);
        if width * height == 0 {
            return Err("it has no pixels".to_owned());
        }
        Ok(Self { width, height, pixels: decoded.into_rgba8().as_chunks().0.to_vec() })
    }

    #[cfg(not(feature = "images"))]
    pub(crate) fn decode(_: Vec<u8>) -> Result<Self, String> {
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

#[cfg(all(test, feature = "images"))]
mod tests {
    use super::*;

    const WHITE: [u8; 4] = [255; 4];
    const BLACK: [u8; 4] = [0, 0, 0, 255];
    const RED: [u8; 4] = [255, 0, 0, 255];

    /// Decodes a TGA of one column and two rows, with an ID field, and with a palette of red and white if its type has one.
    fn tga(kind: u8, bits: u8, descriptor: u8, data: &[u8]) -> Result<Vec<[u8; 4]>, String> {
        let mapped = u8::from(kind & 7 == 1);
        let header = [2, mapped, kind, 0, 0, 2 * mapped, 0, 24 * mapped, 0, 0, 0, 0, 1, 0, 2, 0, bits, descriptor];
        let palette = [0, 0, 255, 255, 255, 255].repeat(mapped.into());
        Image::decode([&header[..], b"id", &palette, data].concat()).map(|image| image.pixels)
    }

    #[test]
    fn every_kind_of_tga_is_read() {
        let red_above_white = Ok(vec![RED, WHITE]);
        assert_eq!(tga(2, 24, 0, &[255, 255, 255, 0, 0, 255]), red_above_white, "bottom up");
        assert_eq!(tga(2, 24, 0x20, &[0, 0, 255, 255, 255, 255]), red_above_white, "top down");
        assert_eq!(tga(10, 24, 0, &[0x80, 255, 255, 255, 0, 0, 0, 255]), red_above_white, "run lengths");
        assert_eq!(tga(1, 8, 0, &[1, 0]), red_above_white, "palette");
        assert_eq!(tga(9, 8, 0, &[1, 1, 0]), red_above_white, "palette with a packet across rows");
        assert_eq!(tga(2, 16, 0, &[0xff, 0x7f, 0, 0x7c]), red_above_white, "16 bits");
        assert_eq!(tga(2, 16, 1, &[0xff, 0xff, 0, 0xfc]), red_above_white, "16 bits with one of alpha");
        assert_eq!(tga(2, 15, 0, &[0xff, 0x7f, 0, 0x7c]), red_above_white, "15 bits");
        assert_eq!(tga(2, 24, 8, &[255, 255, 255, 0, 0, 255]), red_above_white, "alpha declared but absent");
        assert_eq!(tga(3, 8, 0, &[255, 0]), Ok(vec![BLACK, WHITE]), "grey");
        assert_eq!(tga(3, 8, 8, &[255, 0]), Ok(vec![BLACK, WHITE]), "grey declared as alpha");
        assert_eq!(tga(11, 16, 8, &[0x81, 9, 7]), Ok(vec![[9, 9, 9, 7]; 2]), "grey with alpha");
        assert_eq!(tga(10, 32, 0, &[0x81, 1, 2, 3, 4]), Ok(vec![[3, 2, 1, 4]; 2]), "alpha present but not declared");
        assert_eq!(tga(10, 24, 0, &[0x85, 0, 0, 255]), Ok(vec![RED; 2]), "a run past the end");
    }

    #[test]
    fn damaged_and_huge_images_are_errors() {
        assert!(tga(2, 24, 0, &[1, 2]).is_err());
        assert!(tga(1, 8, 0, &[7, 0]).is_err());
        let mut huge = plain_tga(RED);
        huge[12..16].fill(255);
        assert!(Image::decode(huge).unwrap_err().contains("limit"));
    }

    #[test]
    fn the_name_as_written_comes_first_and_then_each_extension() {
        let files = GameFiles::in_memory([("a.jpg", ""), ("a.tga", ""), ("b.c.png", "")]);
        let found = ["a.JPG", "a.png", "a", "b.c", "b"].map(|name| find(&files, name).unwrap_or_default());
        assert_eq!(found, ["a.JPG", "a.tga", "a.tga", "b.c.png", ""]);
    }

    #[test]
    fn halving_averages_each_channel() {
        let image = Image { width: 3, height: 1, pixels: vec![[255, 0, 10, 255], [255, 100, 20, 1], BLACK] };
        assert_eq!(image.halved().pixels, [[255, 50, 15, 128]]);
    }
}
