//! Every kind of TGA, and the other formats.

use gardariki_core::formats::GameFiles;

use super::exercise::dress;

type Pixel = [u8; 4];

/// The pixels of an image, or the warning about it.
fn decoded(file: &[u8]) -> Result<Vec<Pixel>, String> {
    let (visuals, mut warnings) = dress(GameFiles::in_memory([("it.tga", file)]), &["it"]);
    warnings.pop().map_or_else(|| Ok(visuals.textures().last().unwrap().mips[0].pixels.clone()), Err)
}

/// A picture three wide and two high, from the top left, in what a pixel of `bits` can hold.
fn picture(grey: bool, bits: u8) -> Vec<Pixel> {
    let colours = [[255, 0, 0, 9], [255, 0, 0, 9], [0, 255, 0, 255], [0, 255, 0, 255], [0, 0, 255, 0], [255; 4]];
    let has_alpha = bits == if grey { 16 } else { 32 };
    let pixel = |[red, green, blue, alpha]: Pixel| {
        let ([red, green, blue], alpha) =
            (if grey { [red / 2 + blue / 4; 3] } else { [red, green, blue] }, if has_alpha { alpha } else { 255 });
        [red, green, blue, alpha]
    };
    colours.map(pixel).into()
}

fn stored([red, green, blue, alpha]: Pixel, grey: bool, bits: u8) -> Vec<u8> {
    let packed = [red, green, blue].into_iter().fold(0, |all, channel| all << 5 | u16::from(channel >> 3));
    match bits {
        _ if grey => [red, alpha][..usize::from(bits / 8)].to_vec(),
        15 | 16 => packed.to_le_bytes().to_vec(),
        _ => [blue, green, red, alpha][..usize::from(bits / 8)].to_vec(),
    }
}

/// `kind` is the file's own type. A palette's indices have `index_bits`, and count from 3.
fn tga(kind: u8, bits: u8, index_bits: u8, descriptor: u8) -> Vec<u8> {
    let (mapped, grey) = (kind & 7 == 1, kind & 7 == 3);
    let colours: Vec<_> = picture(grey, bits).into_iter().map(|pixel| stored(pixel, grey, bits)).collect();
    let pixel = |at: usize| {
        let (x, y) =
            (if descriptor & 0x10 == 0 { at % 3 } else { 2 - at % 3 }, (at / 3) ^ usize::from(descriptor & 0x20 == 0));
        let index = colours.iter().position(|colour| *colour == colours[3 * y + x]).unwrap();
        if mapped { [3 + index as u8, 0][..usize::from(index_bits / 8)].to_vec() } else { colours[index].clone() }
    };
    let pixels: Vec<_> = (0..6).map(pixel).collect();
    let packet =
        |run: &[Vec<u8>]| [vec![if run.len() > 1 { 0x7f + run.len() as u8 } else { 0 }], run[0].clone()].concat();
    let data = if kind > 8 { pixels.chunk_by(|a, b| a == b).flat_map(packet).collect() } else { pixels.concat() };
    let (palette, depth) =
        if mapped { ([1, kind, 3, 0, 6, 0, bits], index_bits) } else { ([0, kind, 0, 0, 0, 0, 0], bits) };
    let entries = if mapped { colours.concat() } else { Vec::new() };
    let footer = b"\0\0\0\0\0\0\0\0TRUEVISION-XFILE.\0";
    [&[2][..], &palette, &[9, 0, 9, 0, 3, 0, 2, 0, depth, descriptor], b"id", &entries, &data, footer].concat()
}

/// Each type, size of colour and size of index.
fn kinds() -> impl Iterator<Item = (u8, u8, u8)> {
    let colours = [15, 16, 24, 32].into_iter().flat_map(|bits| [(1, bits, 8), (1, bits, 16), (2, bits, 0)]);
    colours
        .chain([(3, 8, 0), (3, 16, 0)])
        .flat_map(|(kind, bits, index)| [(kind, bits, index), (kind + 8, bits, index)])
}

/// Images of every kind, to mutate.
pub fn samples() -> Vec<Vec<u8>> {
    let picture = image::RgbImage::from_fn(9, 8, |x, y| [x as u8 * 28, y as u8 * 30, 7].into());
    let others = [image::ImageFormat::Png, image::ImageFormat::Jpeg, image::ImageFormat::Bmp].map(|format| {
        let mut file = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut file, format).unwrap();
        file.into_inner()
    });
    others.into_iter().chain(kinds().map(|(kind, bits, index)| tga(kind, bits, index, 0))).collect()
}

#[test]
fn every_kind_of_tga_is_read_from_any_corner_whatever_alpha_it_declares() {
    for (kind, bits, index_bits) in kinds() {
        for descriptor in [0, 0x10, 0x20, 0x30].into_iter().flat_map(|corner| [0, 1, 8].map(|alpha| corner | alpha)) {
            let read = decoded(&tga(kind, bits, index_bits, descriptor));
            assert_eq!(
                read,
                Ok(picture(kind & 7 == 3, bits)),
                "type {kind}, {bits} and {index_bits} bits, {descriptor:#x}"
            );
        }
    }
}

#[test]
fn a_tga_may_have_an_unused_palette_or_a_run_past_its_end() {
    let header = |mapped: u8, kind| [0, mapped, kind, 0, 0, mapped, 0, 24, 0, 0, 0, 0, 1, 0, 2, 0, 24, 0];
    let red = Ok(vec![[255, 0, 0, 255]; 2]);
    assert_eq!(decoded(&[&header(1, 2)[..], &[1, 2, 3], &[0, 0, 255, 0, 0, 255]].concat()), red);
    assert_eq!(decoded(&[&header(0, 10)[..], &[0x85, 0, 0, 255]].concat()), red);
}

#[test]
fn the_contents_decide_the_format() {
    for file in &samples()[..3] {
        let [red, green, ..] = decoded(file).unwrap()[9 * 3 + 4];
        assert!(red.abs_diff(112) < 12 && green.abs_diff(90) < 12, "{red} {green}");
    }
}

#[test]
fn a_damaged_or_huge_image_is_a_warning_that_names_it() {
    let whole = tga(1, 24, 8, 0);
    let with = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    for file in [whole[..40].to_vec(), whole[..9].to_vec(), with(38, 77), with(2, 0), with(12, 0)] {
        assert!(decoded(&file).unwrap_err().starts_with("it.tga: "));
    }
    assert_eq!(decoded(&with(13, 16)).unwrap_err(), "it.tga: it is 4099 by 2 pixels; the limits are 1 and 4096 a side");
}
