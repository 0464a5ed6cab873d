//! Embeds the pictures of a report. Each is written once, in a table from which the script loads those in view.

use std::cell::RefCell;
use std::io::Cursor;

use askama::Template;
use image::codecs::jpeg::{JpegDecoder, JpegEncoder};
use image::{DynamicImage, ImageDecoder};
use indexmap::IndexMap;
use itertools::Itertools;
use statewalk_ui::{Digest, WidgetOutline};

use super::address;

/// If all large pictures together take more than this, each is made smaller.
const MOST_BYTES: usize = 4_000_000;
const THUMBNAIL_WIDTH: u32 = 324;
const MOST_PIXELS: u64 = 50_000_000;
/// A still is enlarged until about this many pixels of its width are visible.
const CLOSE_UP: f32 = 560.0;

pub struct PictureTable {
    /// How much of its width a large picture keeps.
    share: f64,
    /// The key is the hash of a file, and the width that it was given.
    addresses: RefCell<IndexMap<(Digest, u32), String>>,
}

#[derive(Clone, Template)]
#[template(path = "picture.html")]
pub struct Picture {
    pub number: usize,
    width: u32,
    height: u32,
    outline: Option<WidgetOutline>,
}

impl askama::filters::HtmlSafe for Picture {}

impl Picture {
    pub fn with(self, outline: Option<WidgetOutline>) -> Self {
        let is_sane =
            |outline: &WidgetOutline| outline.iter().all(|share| share.is_finite()) && outline[2] > 0.0;
        Self { outline: outline.filter(is_sane), ..self }
    }

    /// Whether a card can crop it. That suits a browser's window, but not a narrow dialog.
    pub fn fills_card(&self) -> bool {
        (1.25..1.9).contains(&(self.width as f32 / self.height as f32))
    }

    /// Returns what the style sheet needs to mark the control and to zoom in on it.
    fn style(&self) -> String {
        let Some([left, top, width, height]) = self.outline else { return String::new() };
        let zoom = (self.width as f32 / CLOSE_UP).min(0.9 / width.max(height)).max(1.0);
        let shift = |start: f32, size: f32| (0.5 - (start + size / 2.0) * zoom).clamp(1.0 - zoom, 0.0);
        let (x, y) = (shift(left, width), shift(top, height));
        format!(
            "--left:{left:.4};--top:{top:.4};--width:{width:.4};--height:{height:.4};--zoom:{zoom:.2};--x:{x:.4};--y:{y:.4}"
        )
    }
}

impl PictureTable {
    /// Takes each of the files that will be shown large.
    pub fn new(jpegs: impl Iterator<Item: AsRef<[u8]>>) -> Self {
        let bytes: usize = jpegs.map(|jpeg| jpeg.as_ref().len()).sum();
        let share = (MOST_BYTES as f64 / bytes.max(1) as f64).powf(0.7).min(1.0);
        Self { share, addresses: RefCell::default() }
    }

    /// A file that is no JPEG gives no picture.
    pub fn large(&self, jpeg: &[u8]) -> Option<Picture> {
        self.add(jpeg, |width| match (f64::from(width) * self.share) as u32 {
            narrow if narrow < 3 * THUMBNAIL_WIDTH / 2 && narrow < width => self.thumbnail_width(),
            narrow => narrow,
        })
    }

    pub fn thumbnail(&self, jpeg: &[u8]) -> Option<Picture> {
        self.add(jpeg, |_| self.thumbnail_width())
    }

    /// With hundreds of screens, the thumbnails alone would fill the file.
    fn thumbnail_width(&self) -> u32 {
        if self.share < 0.2 { 2 * THUMBNAIL_WIDTH / 3 } else { THUMBNAIL_WIDTH }
    }

    fn add(&self, jpeg: &[u8], narrow: impl Fn(u32) -> u32) -> Option<Picture> {
        let (width, height) = decoder(jpeg)?.dimensions();
        let wanted = narrow(width).min(width);
        let key = (Digest::default().bytes(jpeg), wanted);
        let mut addresses = self.addresses.borrow_mut();
        if !addresses.contains_key(&key) {
            addresses.insert(key, address("image/jpeg", &scaled_to_fit(jpeg, wanted, u32::MAX)?));
        }
        Some(Picture { number: addresses.get_index_of(&key)?, width, height, outline: None })
    }

    /// Returns one line for each picture.
    pub fn table(&self) -> String {
        self.addresses.borrow().values().join("\n")
    }
}

fn decoder(jpeg: &[u8]) -> Option<JpegDecoder<Cursor<&[u8]>>> {
    let decoder = JpegDecoder::new(Cursor::new(jpeg)).ok()?;
    let (width, height) = decoder.dimensions();
    (u64::from(width) * u64::from(height) <= MOST_PIXELS).then_some(decoder)
}

/// Returns a JPEG that is no larger than this. One that already fits stays as it is.
pub fn scaled_to_fit(jpeg: &[u8], most_width: u32, most_height: u32) -> Option<Vec<u8>> {
    let decoder = decoder(jpeg)?;
    let (width, height) = decoder.dimensions();
    if width <= most_width && height <= most_height {
        return Some(jpeg.to_vec());
    }
    let (image, mut smaller) =
        (DynamicImage::from_decoder(decoder).ok()?.thumbnail(most_width, most_height), Vec::new());
    JpegEncoder::new_with_quality(&mut smaller, 55).encode_image(&image.to_rgb8()).ok()?;
    Some(smaller)
}
