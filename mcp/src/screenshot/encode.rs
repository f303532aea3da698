//! Makes the file and the inline image from what Chrome captured. The usual screenshot is both, untouched.

use std::error::Error;
use std::io::{Cursor, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use image::{GenericImage, ImageFormat, ImageReader, RgbImage, imageops};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Area, mask};
use crate::agent::Image;
use crate::error::{Code, Result};

/// What model APIs take.
const MAX_INLINE_SIDE_PX: u32 = 2000;
const MAX_INLINE_BYTES: usize = 3_700_000;

type Fallible<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Png,
    Jpeg,
}

impl Format {
    pub fn extension(self) -> &'static str {
        if self == Self::Png { "png" } else { "jpg" }
    }

    fn image(self, base64: String) -> Image {
        Image { base64, mime_type: if self == Self::Png { "image/png" } else { "image/jpeg" } }
    }
}

pub struct Shot {
    pub file: Vec<u8>,
    pub inline: Image,
    /// The sizes, and how to turn a position in the inline image into one for `click`.
    pub caption: String,
}

/// `strips` are base64 images, top to bottom.
pub(super) async fn finish(
    strips: Vec<String>,
    masks: Vec<Area>,
    format: Format,
    quality: u8,
    css_width: f64,
) -> Result<Shot> {
    let finished = tokio::task::spawn_blocking(move || {
        if masks.is_empty() {
            return assemble(strips, format, quality, css_width);
        }
        let shot = assemble(masked(strips, &masks, format, quality, css_width)?, format, quality, css_width)?;
        Ok(Shot { caption: shot.caption + "; grey areas hide frames of sites that are not allowed", ..shot })
    })
    .await;
    finished
        .unwrap_or_else(|error| Err(error.into()))
        .map_err(|error| Code::TooLarge.error(format!("The image could not be made: {error}. Pass a smaller scale.")))
}

fn reader(bytes: &[u8]) -> Fallible<ImageReader<Cursor<&[u8]>>> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.no_limits();
    Ok(reader)
}

fn masked(strips: Vec<String>, masks: &[Area], format: Format, quality: u8, css_width: f64) -> Fallible<Vec<String>> {
    let (format, mut top) = (if strips.len() == 1 { format } else { Format::Png }, 0);
    let repaint = |encoded: String| {
        let mut strip = reader(&BASE64_STANDARD.decode(encoded)?)?.decode()?.into_rgb8();
        let scale = f64::from(strip.width()) / css_width;
        masks.iter().for_each(|area| mask::paint(&mut strip, top, area, scale));
        top += strip.height();
        Ok(BASE64_STANDARD.encode(write(&strip, format, quality)?))
    };
    strips.into_iter().map(repaint).collect()
}

fn assemble(mut encoded: Vec<String>, format: Format, quality: u8, css_width: f64) -> Fallible<Shot> {
    let mut strips = encoded.iter().map(|strip| BASE64_STANDARD.decode(strip)).collect::<Result<Vec<_>, _>>()?;
    let sizes = strips.iter().map(|strip| Ok(reader(strip)?.into_dimensions()?)).collect::<Fallible<Vec<_>>>()?;
    let (width, height) = (sizes[0].0, sizes.iter().map(|(_, height)| height).sum::<u32>());
    let shrink = (f64::from(MAX_INLINE_SIDE_PX) / f64::from(width.max(height))).min(1.0);
    let shrunk = |length: u32| ((f64::from(length) * shrink).round() as u32).max(1);
    let mut caption = format!("{width}×{height} px");
    if shrink < 1.0 {
        caption += &format!(", shown at {}×{}", shrunk(width), shrunk(height));
    }
    let css_per_pixel = css_width / f64::from(shrunk(width));
    if (css_per_pixel - 1.0).abs() > 0.01 {
        caption += &format!("; one pixel shown is {css_per_pixel:.2} CSS px");
    }
    if shrink == 1.0 && strips.len() == 1 && strips[0].len() <= MAX_INLINE_BYTES {
        return Ok(Shot { file: strips.swap_remove(0), inline: format.image(encoded.swap_remove(0)), caption });
    }
    drop(encoded);

    let mut small = RgbImage::new(shrunk(width), shrunk(height));
    let mut done = 0;
    let mut decoded = strips.iter().map(|strip| {
        let strip = reader(strip)?.decode()?.into_rgb8();
        let top = if done == 0 { 0 } else { shrunk(done) };
        done += strip.height();
        let part = imageops::thumbnail(&strip, small.width(), (shrunk(done) - top).max(1));
        imageops::replace(&mut small, &part, 0, top.into());
        Ok(strip)
    });
    let joined = if strips.len() == 1 {
        decoded.try_for_each(|strip: Fallible<RgbImage>| strip.map(drop)).map(|()| None)?
    } else {
        Some(join(decoded, (width, height), format, quality)?)
    };
    let mut inline = (format, write(&small, format, quality)?);
    if inline.1.len() > MAX_INLINE_BYTES {
        inline = (Format::Jpeg, write(&small, Format::Jpeg, quality.min(70))?);
    }
    let file = joined.unwrap_or_else(|| strips.swap_remove(0));
    Ok(Shot { file, inline: inline.0.image(BASE64_STANDARD.encode(inline.1)), caption })
}

/// A PNG is written strip by strip, so that only one is ever held as pixels.
fn join(
    strips: impl Iterator<Item = Fallible<RgbImage>>,
    (width, height): (u32, u32),
    format: Format,
    quality: u8,
) -> Fallible<Vec<u8>> {
    if format == Format::Jpeg {
        let (mut whole, mut top) = (RgbImage::new(width, height), 0);
        for strip in strips {
            let strip = strip?;
            whole.copy_from(&strip, 0, top)?;
            top += strip.height();
        }
        return write(&whole, format, quality);
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let mut rows = writer.stream_writer()?;
    for strip in strips {
        rows.write_all(strip?.as_raw())?;
    }
    rows.finish()?;
    writer.finish()?;
    Ok(file)
}

fn write(picture: &RgbImage, format: Format, quality: u8) -> Fallible<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    match format {
        Format::Png => picture.write_to(&mut bytes, ImageFormat::Png)?,
        Format::Jpeg => picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality))?,
    }
    Ok(bytes.into_inner())
}
