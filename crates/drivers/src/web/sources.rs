//! Reads what no snapshot holds: the app's own files, for their addresses and source maps, and a window's whole text.

use std::collections::{HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sourcemap::DecodedMap;
use statewalk_ui::{Digest, Signal, StackFrame};
use url::Url;

use super::protocol::BrowserPages;
use crate::Result;
use crate::http::DownloadedFile;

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
    /// The source map of each script that has been looked up, by its address. `None` means that it has no map.
    maps: HashMap<String, Option<DecodedMap>>,
    read: HashSet<String>,
}

impl SourceReader {
    pub fn map_stacks(&mut self, browser: &mut impl BrowserPages, signals: &mut [Signal]) {
        for signal in signals {
            if let Signal::Exception { stack, .. } | Signal::ConsoleError { stack, .. } = signal {
                self.map_stack(browser, stack);
            }
        }
    }

    /// Returns the texts of the top window's scripts and of the sitemap. Each text is returned only once.
    pub fn read_new(&mut self, browser: &mut impl BrowserPages) -> Result<Vec<String>> {
        let (Some(window), None) = (browser.top(), browser.dialog()) else { return Ok(Vec::new()) };
        let scripts: Vec<(String, String)> = browser.ask(&window, "scripts", json!([]))?.unwrap_or_default();
        let sitemap = browser.settings().start.join("/sitemap.xml").map(|url| (url.into(), String::new()));
        let is_new = |(url, text): &(String, String)| self.read.insert(format!("{url}{}", Digest::of(text)));
        let unread = scripts.into_iter().chain(sitemap).filter(is_new);
        let text = |(url, text): (String, String)| {
            if url.is_empty() { Some(text) } else { Some(browser.download(&url)?.text) }
        };
        Ok(unread.filter_map(text).collect())
    }

    /// Rewrites stack frames to places in the app's original source code.
    fn map_stack(&mut self, browser: &mut impl BrowserPages, stack: &mut [StackFrame]) {
        // The name that a map has at a call is that of the function called, one frame further in.
        let mut called_as = None;
        for frame in stack.iter_mut().rev() {
            let map = self.maps.entry(frame.file.clone()).or_insert_with(|| load(&frame.file, browser));
            let place = frame.line.checked_sub(1).zip(frame.column.checked_sub(1));
            let token = place.and_then(|(line, column)| map.as_ref()?.lookup_token(line, column));
            let name = called_as;
            called_as = token.and_then(|token| token.get_name().map(str::to_owned));
            let Some(token) = token else { continue };
            let Some(source) = token.get_source() else { continue };
            frame.file = source.to_owned();
            (frame.line, frame.column) = (token.get_src_line() + 1, token.get_src_col() + 1);
            if let Some(name) = name
                && !frame.function.is_empty()
            {
                frame.function = name;
            }
        }
    }
}

fn load(script: &str, browser: &mut impl BrowserPages) -> Option<DecodedMap> {
    let url = Url::parse(script).ok()?;
    // An inline script has its page's address, and asking for a page again may do something.
    let extension = url.path().rsplit_once('.')?.1;
    if !["js", "mjs", "cjs", "jsx", "ts", "tsx", "vue", "svelte"].contains(&extension) {
        return None;
    }
    let DownloadedFile { text, source_map } = browser.download(script)?;
    let comment = || Some(text.rsplit_once("# sourceMappingURL=")?.1.split_whitespace().next()?.to_owned());
    fetch_map(script, &source_map.or_else(comment)?, browser)
}

/// Fetches the map at the address that a script names.
pub fn fetch_map(script: &str, address: &str, browser: &mut impl BrowserPages) -> Option<DecodedMap> {
    let json = match address.strip_prefix("data:") {
        Some(data) => BASE64_STANDARD.decode(data.split_once(";base64,")?.1).ok()?,
        None => browser.download(Url::parse(script).ok()?.join(address).ok()?.as_str())?.text.into_bytes(),
    };
    match sourcemap::decode_slice(&json).ok()? {
        DecodedMap::Index(sections) => sections.flatten().ok().map(DecodedMap::Regular),
        plain => Some(plain),
    }
}
