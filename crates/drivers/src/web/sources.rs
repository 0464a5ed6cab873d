//! Reads what no snapshot holds: the app's own files, for their addresses and source maps, and a window's whole text.

use std::collections::HashSet;

use serde_json::json;
use statewalk_ui::{Digest, Signal};

use super::protocol::BrowserPages;
use super::source_maps::SourceMaps;
use crate::Result;

/// Returns the text of the top window and of every frame that it draws, a third party's frames included.
pub fn visible_text(browser: &mut impl BrowserPages) -> Result<String> {
    let (mut text, mut unread) = (String::new(), Vec::from_iter(browser.top()));
    while let Some(frame) = unread.pop() {
        if browser.dialog().is_some() {
            break;
        }
        let (own, inner): (String, Vec<String>) =
            browser.ask(&frame, "visibleText", json!([]))?.unwrap_or_default();
        text.push_str(&own);
        for inner in inner {
            // WebDriver learns the way into a frame from this question.
            browser.is_own(&inner, &frame)?;
            unread.push(inner);
        }
    }
    Ok(text)
}

#[derive(Default)]
pub struct SourceReader {
    maps: SourceMaps,
    read: HashSet<String>,
}

impl SourceReader {
    pub fn map_stacks(&mut self, browser: &mut impl BrowserPages, signals: &mut [Signal]) {
        for signal in signals {
            if let Signal::Exception { stack, .. } | Signal::ConsoleError { stack, .. } = signal {
                self.maps.apply(stack, |url| browser.download(url));
            }
        }
    }

    /// Returns the texts of the top window's scripts and of the sitemap. Each text is returned only once.
    pub fn read_new(&mut self, browser: &mut impl BrowserPages) -> Result<Vec<String>> {
        let (Some(window), None) = (browser.top(), browser.dialog()) else { return Ok(Vec::new()) };
        let scripts: Vec<(String, String)> = browser.ask(&window, "scripts", json!([]))?.unwrap_or_default();
        let sitemap = browser.settings().start.join("/sitemap.xml").map(|url| (url.into(), String::new()));
        let unread = scripts
            .into_iter()
            .chain(sitemap)
            .filter(|(url, text)| self.read.insert(format!("{url}{}", Digest::of(text))));
        let text = |(url, text): (String, String)| {
            if url.is_empty() { Some(text) } else { Some(browser.download(&url)?.text) }
        };
        Ok(unread.filter_map(text).collect())
    }
}
