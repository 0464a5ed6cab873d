//! Reads what no snapshot holds: the app's own files, for their addresses and source maps, and a window's whole text.

use std::collections::HashSet;

use serde_json::json;
use statewalk_ui::{Digest, Signal};

use super::Tabs;
use super::source_maps::SourceMaps;
use crate::Result;

/// The text of the top window and of every frame that it draws, whoever's that is.
pub fn visible_text(tabs: &mut impl Tabs) -> Result<String> {
    let (mut text, mut unread) = (String::new(), Vec::from_iter(tabs.top()));
    while let Some(frame) = unread.pop() {
        if tabs.dialog().is_some() {
            break;
        }
        let (own, inner): (String, Vec<String>) =
            tabs.ask(&frame, "visibleText", json!([]))?.unwrap_or_default();
        text.push_str(&own);
        for inner in inner {
            // WebDriver learns the way into a frame from this question.
            tabs.is_own(&inner, &frame)?;
            unread.push(inner);
        }
    }
    Ok(text)
}

#[derive(Default)]
pub struct Reading {
    maps: SourceMaps,
    read: HashSet<String>,
}

impl Reading {
    pub fn map_stacks(&mut self, tabs: &mut impl Tabs, signals: &mut [Signal]) {
        for signal in signals {
            if let Signal::Exception { stack, .. } | Signal::ConsoleError { stack, .. } = signal {
                self.maps.apply(stack, |url| tabs.download(url));
            }
        }
    }

    /// The top window's scripts and the sitemap, each once.
    pub fn sources(&mut self, tabs: &mut impl Tabs) -> Result<Vec<String>> {
        let Some(window) = tabs.top().filter(|_| tabs.dialog().is_none()) else { return Ok(Vec::new()) };
        let scripts: Vec<(String, String)> = tabs.ask(&window, "scripts", json!([]))?.unwrap_or_default();
        let sitemap = tabs.settings().start.join("/sitemap.xml").map(|url| (url.into(), String::new()));
        let unread = scripts
            .into_iter()
            .chain(sitemap)
            .filter(|(url, text)| self.read.insert(format!("{url}{}", Digest::of(text))));
        let text = |(url, text): (String, String)| {
            if url.is_empty() { Some(text) } else { Some(tabs.download(&url)?.0) }
        };
        Ok(unread.filter_map(text).collect())
    }
}
