//! Remembers the app's scripts as the browser compiles them, so that coverage can be traced to their files.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use crate::page::SCRIPT_URL;
use crate::text;
use crate::web::Settings;

/// What the browser says of a script as it compiles it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ParsedScript {
    pub url: String,
    pub hash: String,
    /// Lines count from 0. Only an inline script starts on a later one.
    pub start_line: u32,
    pub start_column: u32,
    #[serde(rename = "sourceMapURL")]
    pub source_map_url: String,
}

/// Code with no address was made at run time and has no file to report on, so it is left out.
pub fn remember(scripts: &mut HashMap<String, ParsedScript>, params: &Value, settings: &Settings) {
    let url = text(params, "url");
    let is_own = !url.is_empty() && url != SCRIPT_URL && settings.is_own(url);
    if is_own && let Ok(script) = ParsedScript::deserialize(params) {
        scripts.insert(text(params, "scriptId").to_owned(), script);
    }
}
