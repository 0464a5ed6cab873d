//! Reads the app's own files: for the addresses that they name, and for the source maps of stack traces.

use std::collections::HashSet;

use serde_json::json;
use statewalk_ui::{Digest, Signal};

use super::Tabs;
use super::source_maps::SourceMaps;
use crate::Result;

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
