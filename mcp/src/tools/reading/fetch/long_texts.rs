//! The latest texts that were cut, so that their later pages come from the same load as the first.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use url::Url;

use super::Style;
use crate::browser::Browser;

const MOST_TEXTS: usize = 16;
const MOST_BYTES: usize = 64 << 20;
const LIFE: Duration = Duration::from_secs(600);

struct Kept {
    browser: Weak<Browser>,
    url: Url,
    style: Style,
    text: Arc<str>,
    at: Instant,
}

impl Kept {
    fn is(&self, browser: &Arc<Browser>, url: &Url, style: Style) -> bool {
        self.browser.as_ptr() == Arc::as_ptr(browser) && self.url == *url && self.style == style
    }
}

static TEXTS: Mutex<VecDeque<Kept>> = Mutex::new(VecDeque::new());

pub fn recall(browser: &Arc<Browser>, url: &Url, style: Style) -> Option<Arc<str>> {
    let texts = TEXTS.lock();
    texts.iter().find(|kept| kept.is(browser, url, style) && kept.at.elapsed() < LIFE).map(|kept| kept.text.clone())
}

/// Replaces what was kept of an earlier load.
pub fn keep(browser: &Arc<Browser>, url: Url, style: Style, text: Option<String>) {
    let mut texts = TEXTS.lock();
    texts.retain(|kept| !kept.is(browser, &url, style) && kept.at.elapsed() < LIFE);
    if let Some(text) = text {
        texts.push_front(Kept { browser: Arc::downgrade(browser), url, style, text: text.into(), at: Instant::now() });
    }
    while texts.len() > MOST_TEXTS || texts.iter().map(|kept| kept.text.len()).sum::<usize>() > MOST_BYTES {
        texts.pop_back();
    }
}
