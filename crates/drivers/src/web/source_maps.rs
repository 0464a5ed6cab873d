//! Uses source maps to rewrite stack frames to places in the app's original source code.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use sourcemap::DecodedMap;
use statewalk_ui::StackFrame;
use url::Url;

pub struct DownloadedFile {
    pub text: String,
    /// The value of its `SourceMap` header.
    pub source_map: Option<String>,
}

/// The source map of each script that has been looked up, by its address. `None` means that it has no map.
#[derive(Default)]
pub struct SourceMaps(HashMap<String, Option<DecodedMap>>);

impl SourceMaps {
    pub fn apply(
        &mut self,
        stack: &mut [StackFrame],
        mut download: impl FnMut(&str) -> Option<DownloadedFile>,
    ) {
        // The name that a map has at a call is that of the function called, one frame further in.
        let mut called_as = None;
        for frame in stack.iter_mut().rev() {
            let map = self.0.entry(frame.file.clone()).or_insert_with(|| load(&frame.file, &mut download));
            let token = map
                .as_ref()
                .and_then(|map| map.lookup_token(frame.line.checked_sub(1)?, frame.column.checked_sub(1)?));
            let name = called_as;
            called_as = token.and_then(|token| token.get_name().map(str::to_owned));
            let Some((token, source)) = token.and_then(|token| Some((token, token.get_source()?))) else {
                continue;
            };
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

fn load(script: &str, download: &mut impl FnMut(&str) -> Option<DownloadedFile>) -> Option<DecodedMap> {
    let url = Url::parse(script).ok()?;
    // An inline script has its page's address, and asking for a page again may do something.
    let extension = url.path().rsplit_once('.')?.1;
    if !["js", "mjs", "cjs", "jsx", "ts", "tsx", "vue", "svelte"].contains(&extension) {
        return None;
    }
    let DownloadedFile { text, source_map } = download(script)?;
    let comment = || Some(text.rsplit_once("# sourceMappingURL=")?.1.split_whitespace().next()?.to_owned());
    fetch_map(script, &source_map.or_else(comment)?, download)
}

/// Fetches the map at the address that a script names.
pub fn fetch_map(
    script: &str,
    address: &str,
    download: &mut impl FnMut(&str) -> Option<DownloadedFile>,
) -> Option<DecodedMap> {
    let json = match address.strip_prefix("data:") {
        Some(data) => BASE64_STANDARD.decode(data.split_once(";base64,")?.1).ok()?,
        None => download(Url::parse(script).ok()?.join(address).ok()?.as_str())?.text.into_bytes(),
    };
    sourcemap::decode_slice(&json).ok()
}
