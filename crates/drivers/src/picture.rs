//! Turns a screenshot into the small JPEG that a run stores.

use jpeg_encoder::{ColorType, Encoder};

const QUALITY: u8 = 55;
/// A picture that is larger than this both ways is shrunk by a whole factor.
const LONGEST_SHORT_SIDE: usize = 800;

pub fn of_png(png: &[u8]) -> Option<Vec<u8>> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let info = reader.next_frame(&mut pixels).ok()?;
    of_pixels(&pixels, (info.width as usize, info.height as usize), info.color_type.samples())
}

/// A pixel is grey or red, green and blue, with or without alpha.
pub fn of_pixels(pixels: &[u8], (width, height): (usize, usize), channels: usize) -> Option<Vec<u8>> {
    let factor = width.min(height).div_ceil(LONGEST_SHORT_SIDE).max(1);
    let (across, down) = (width / factor, height / factor);
    let mut small = Vec::with_capacity(across * down * 3);
    for (y, x, colour) in (0..down).flat_map(|y| (0..across * 3).map(move |place| (y, place / 3, place % 3)))
    {
        let channel = if channels < 3 { 0 } else { colour };
        let sample = |part: usize| {
            let pixel = (y * factor + part / factor) * width + x * factor + part % factor;
            pixels.get(pixel * channels + channel).map(|&value| usize::from(value))
        };
        small.push(((0..factor * factor).map(sample).sum::<Option<usize>>()? / (factor * factor)) as u8);
    }
    let mut jpeg = Vec::new();
    let (across, down) = (across.try_into().ok()?, down.try_into().ok()?);
    Encoder::new(&mut jpeg, QUALITY).encode(&small, across, down, ColorType::Rgb).ok()?;
    Some(jpeg)
}
