//! Captures part of a page, at any zoom, device scale and height.

mod encode;
mod labels;
mod mask;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::encode::{Format, Shot};
pub use self::labels::Labels;
pub use self::mask::without_closed_frames;
use crate::action::{Attempt, Element, Target};
use crate::agent::Call;
use crate::error::{Code, Result};
use crate::page::{Frame, Page};

const ADDON: &str = crate::assets::page_bundle!("capture");
/// Chrome's largest surface is 16,384 pixels a side; a taller picture is taken in strips.
const STRIP_PX: f64 = 8192.0;
const MAX_WIDTH_PX: f64 = 16_384.0;
const MAX_PIXELS: f64 = 400e6;
const MAX_JPEG_SIDE_PX: f64 = 65_000.0;

pub struct Request {
    pub subject: Subject,
    pub format: Format,
    pub quality: u8,
    pub scale: Option<f64>,
}

pub enum Subject {
    Window,
    FullPage,
    /// Relative to the window.
    Area(Area),
}

/// In CSS pixels.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metrics {
    css_visual_viewport: Viewport,
    css_content_size: Area,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Viewport {
    page_x: f64,
    page_y: f64,
    client_width: f64,
    client_height: f64,
    zoom: Option<f64>,
}

/// Scrolls the target into view and finds it in the main frame's window.
pub async fn area_of(call: &Call, target: &Target) -> Result<Area> {
    let measure = |element: Element| async move {
        let area: Area =
            match element.frame.call_addon(ADDON, "boxInView", json!({ "target": element.id }), &[]).await? {
                Attempt::Ready(area) => area,
                waiting => return Ok(waiting),
            };
        let area = in_main_window(element.frame.clone(), area).await?;
        if !element.frame.is_main() {
            // A frame is not drawn until it is in view.
            element.frame.call::<()>("painted", ()).await?;
        }
        Ok(if area.width > 0.0 && area.height > 0.0 {
            Attempt::Ready(area)
        } else {
            Attempt::Wait("The target's frame hides it".into())
        })
    };
    target.when_ready(call, measure).await
}

async fn in_main_window(mut frame: Frame, mut area: Area) -> Result<Area> {
    while let Some((parent, owner)) = frame.owner().await? {
        area = parent.call_addon(ADDON, "boxThroughFrame", area, &[owner]).await?;
        frame = parent;
    }
    Ok(area)
}

pub async fn take(page: &Arc<Page>, request: Request) -> Result<Shot> {
    let (format, quality) = (request.format, request.quality);
    // A frame may come, go or move during the capture.
    let mut closed = mask::closed_areas(page).await?;
    let (strips, shown) = capture_strips(page, request).await?;
    closed.extend(mask::closed_areas(page).await?);
    let masks =
        closed.into_iter().map(|area| Area { x: area.x - shown.x, y: area.y - shown.y, ..area }).filter(|area| {
            area.x.max(0.0) < shown.width.min(area.x + area.width)
                && area.y.max(0.0) < shown.height.min(area.y + area.height)
        });
    encode::finish(strips, masks.collect(), format, quality, shown.width).await
}

/// With the area that they show, relative to the window.
async fn capture_strips(page: &Arc<Page>, request: Request) -> Result<(Vec<String>, Area)> {
    let Request { subject, format, quality, scale } = request;
    let main = page.main_frame();
    let screen = main.call::<(f64, f64, f64)>("screenMetrics", ());
    if let (Subject::Window, None) = (&subject, scale) {
        let (screen, strip) = tokio::join!(screen, capture(page, format, quality, json!({})));
        let (strip, (width, height, _)) = (strip?, screen?);
        return Ok((vec![strip], Area { x: 0.0, y: 0.0, width, height }));
    }
    let ((window_width, window_height, device_ratio), metrics) =
        tokio::try_join!(screen, page.send::<Metrics>("Page.getLayoutMetrics", json!({})))?;
    let Metrics { css_visual_viewport: view, css_content_size: content } = metrics;
    let (area, fits) = match subject {
        Subject::Window => (Area { x: view.page_x, y: view.page_y, width: window_width, height: window_height }, true),
        Subject::FullPage => {
            (Area { x: 0.0, y: 0.0, ..content }, content.width <= window_width && content.height <= window_height)
        }
        Subject::Area(area) => {
            let fits = area.x >= 0.0
                && area.y >= 0.0
                && area.x + area.width <= view.client_width + 1.0
                && area.y + area.height <= view.client_height + 1.0;
            (Area { x: area.x + view.page_x, y: area.y + view.page_y, ..area }, fits)
        }
    };
    let scale = scale.unwrap_or(device_ratio);
    let (width, height) = (area.width * scale, area.height * scale);
    if width > MAX_WIDTH_PX || width * height > MAX_PIXELS || (format == Format::Jpeg && height > MAX_JPEG_SIDE_PX) {
        return Err(Code::TooLarge
            .error(format!("The image would be {width:.0}×{height:.0} pixels. Pass a smaller scale, or a target.")));
    }
    // A clip is in the pixels of an unzoomed page, and Chrome multiplies its scale by the screen's.
    let zoom = view.zoom.unwrap_or(1.0);
    let strip_height = (STRIP_PX / scale * zoom).floor();
    let (top, bottom) = ((area.y * zoom).round(), ((area.y + area.height) * zoom).round());
    let strip_format = if bottom - top > strip_height { Format::Png } else { format };
    let strips = async {
        let mut strips = Vec::new();
        while let y = top + strip_height * strips.len() as f64
            && (y < bottom || strips.is_empty())
        {
            let (width, height) = ((area.width * zoom).round().max(1.0), (bottom - y).clamp(1.0, strip_height));
            let clip = json!({ "x": (area.x * zoom).round(), "y": y, "width": width, "height": height, "scale": scale / device_ratio });
            strips.push(
                capture(page, strip_format, quality, json!({ "clip": clip, "captureBeyondViewport": !fits })).await?,
            );
        }
        Ok(strips)
    };
    let strips = if fits { strips.await? } else { without_closed_frames(page, strips).await? };
    Ok((strips, Area { x: area.x - view.page_x, y: area.y - view.page_y, ..area }))
}

/// Base64.
async fn capture(page: &Page, format: Format, quality: u8, mut params: Value) -> Result<String> {
    #[derive(Deserialize)]
    struct Captured {
        data: String,
    }
    params["format"] = json!(format);
    params["optimizeForSpeed"] = true.into();
    if format == Format::Jpeg {
        params["quality"] = quality.into();
    }
    Ok(page.send::<Captured>("Page.captureScreenshot", params).await?.data)
}
