//! The drivers: each turns one kind of app into the snapshots, actions and signals of `statewalk-ui`.
//!
//! A driver knows how to see and act, and nothing about what to do next or what counts as a failure.
//!
//! - [`chromium`] and [`webdriver`] drive browsers. Both rest on [`web`], which rests on the script in `page/`.
//! - `linux` drives desktop programs through AT-SPI and X11.
//! - [`native`] is one driver over the devices in [`mobile`] and [`windows`].

mod area;
pub mod chromium;
mod http;
mod keyboard;
#[cfg(target_os = "linux")]
pub mod linux;
pub mod mobile;
pub mod native;
mod page;
mod picture;
pub mod process;
mod scratch;
pub mod web;
pub mod webdriver;
pub mod windows;

use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;
use statewalk_ui::{DriverError, StackFrame};

pub use http::{status_of, without_credentials};

type Result<T> = std::result::Result<T, DriverError>;

fn failed(error: impl ToString) -> DriverError {
    DriverError::Environment(error.to_string())
}

/// Parses JSON from a browser. A page's strings may hold half of a surrogate pair, which is no valid text.
fn json_of<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let whole = || String::from_utf8_lossy(bytes).replace("\\ud", "\\u2");
    serde_json::from_slice(bytes).or_else(|_| serde_json::from_str(&whole())).ok()
}

/// Returns a string field of a message, or an empty string.
fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

/// Returns the items of a list in a message. Any other value has none.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed")
}

/// Reads a line of a printed stack, from the groups `function`, `file` and perhaps `line`.
fn stack_frame(found: Captures<'_>) -> StackFrame {
    let line = found.name("line").and_then(|line| line.as_str().parse().ok()).unwrap_or(1);
    StackFrame { function: found["function"].to_owned(), file: found["file"].to_owned(), line, column: 1 }
}
