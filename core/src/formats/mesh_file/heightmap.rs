//! Heights, from the grey levels of an image.

/// Samples row by row.
pub(crate) struct Heights {
    pub columns: usize,
    /// From 0 to 1. NaN is a hole.
    pub samples: Vec<f32>,
}

impl Heights {
    /// A colour image gives its red. A pixel that is less than half opaque is a hole.
    #[cfg(feature = "images")]
    pub(super) fn of_png(bytes: &[u8]) -> Result<Self, String> {
        use image::{ImageDecoder, codecs::png::PngDecoder};
        const MOST_SIDE: usize = 8193;
        /// No deflate stream packs tighter, even at one bit a pixel.
        const MOST_PIXELS_A_BYTE: usize = 8 * 1032;

        let decoder = PngDecoder::new(std::io::Cursor::new(bytes)).map_err(|error| error.to_string())?;
        let [columns, rows] = <[u32; 2]>::from(decoder.dimensions()).map(|side| side as usize);
        if columns.min(rows) < 2 || columns.max(rows) > MOST_SIDE {
            return Err(format!("it is {columns} by {rows} pixels; the limits are 2 and {MOST_SIDE} a side"));
        }
        if columns * rows / MOST_PIXELS_A_BYTE > bytes.len() {
            return Err(format!("it is cut short: {} bytes cannot hold {columns} by {rows} pixels", bytes.len()));
        }
        let (colour, mut pixels) = (decoder.color_type(), vec![0; decoder.total_bytes() as usize]);
        decoder.read_image(&mut pixels).map_err(|error| error.to_string())?;
        let width = usize::from(colour.bytes_per_pixel() / colour.channel_count());
        let level = |channel: &[u8]| match *channel {
            [first, second] => f32::from(u16::from_ne_bytes([first, second])) / 65535.0,
            _ => f32::from(channel[0]) / 255.0,
        };
        let sample = |pixel: &[u8]| match colour.has_alpha() && level(&pixel[pixel.len() - width..]) < 0.5 {
            true => f32::NAN,
            false => level(&pixel[..width]),
        };
        Ok(Self { columns, samples: pixels.chunks_exact(colour.bytes_per_pixel().into()).map(sample).collect() })
    }

    #[cfg(not(feature = "images"))]
    pub(super) fn of_png(_: &[u8]) -> Result<Self, String> {
        Err("this program was built without the `images` feature, which reads it".to_owned())
    }

    pub fn rows(&self) -> usize {
        self.samples.len() / self.columns
    }
}
