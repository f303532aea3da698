//! A recording as an animation: one picture before each step, with a ring where it clicked.

use std::error::Error;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::gif::{GifEncoder, Repeat};
use image::imageops::{self, FilterType};
use image::{Delay, Frame, Rgba, RgbaImage};

use crate::error::{Code, Result};

const STEP_MS: u32 = 900;
const LAST_MS: u32 = 2500;
const WIDTH_PX: u32 = 960;
/// Of the colour quantiser, from 1 (finest) to 30.
const SPEED: i32 = 20;
const RING: Rgba<u8> = Rgba([0xc2, 0x18, 0x5b, 0xff]);
const RING_RADII: std::ops::Range<f64> = 11.0..15.0;

#[derive(Clone)]
pub struct Picture {
    /// Base64.
    pub jpeg: Arc<str>,
    /// In widths of the window.
    pub click: Option<[f64; 2]>,
}

pub async fn animate(pictures: Vec<Picture>) -> Result<Vec<u8>> {
    let encoded =
        tokio::task::spawn_blocking(move || encode(&pictures)).await.unwrap_or_else(|error| Err(error.into()));
    encoded.map_err(|error| Code::NotFound.error(format!("The GIF could not be made: {error}. Record again.")))
}

fn encode(pictures: &[Picture]) -> Result<Vec<u8>, Box<dyn Error + Send + Sync>> {
    let mut bytes = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, SPEED);
    encoder.set_repeat(Repeat::Infinite)?;
    let mut size = None;
    for (index, Picture { jpeg, click }) in pictures.iter().enumerate() {
        let mut image = image::load_from_memory(&BASE64_STANDARD.decode(&**jpeg)?)?.into_rgba8();
        let narrowed = image.width().min(WIDTH_PX);
        let (width, height) = *size.get_or_insert((narrowed, image.height() * narrowed / image.width()));
        if image.dimensions() != (width, height) {
            image = imageops::resize(&image, width, height, FilterType::Triangle);
        }
        if let Some(at) = click {
            ring(&mut image, at.map(|share| share * f64::from(width)));
        }
        let delay = Delay::from_numer_denom_ms(if index + 1 == pictures.len() { LAST_MS } else { STEP_MS }, 1);
        encoder.encode_frame(Frame::from_parts(image, 0, 0, delay))?;
    }
    drop(encoder);
    size.map(|_| bytes).ok_or_else(|| "the page gave no pictures".into())
}

fn ring(image: &mut RgbaImage, [centre_x, centre_y]: [f64; 2]) {
    for (x, y, pixel) in image.enumerate_pixels_mut() {
        if RING_RADII.contains(&(f64::from(x) - centre_x).hypot(f64::from(y) - centre_y)) {
            *pixel = RING;
        }
    }
}
