//! Writes the HTML reports. Each is one file that needs nothing from the network.
//!
//! Templates write all text. The script only shows and moves what they have written, and the page's policy lets no
//! other script run.

mod checks;
mod diff;
mod finding;
mod map;
mod overview;
mod pictures;
mod run;
mod suite;
mod views;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use statewalk_ui::text::one_line;

pub use diff::diff_html;
pub use pictures::scaled_to_fit;
pub use run::html;
pub use suite::suite_html;

const STYLE: &str = concat!(
    include_str!("../../assets/base.css"),
    include_str!("../../assets/pages.css"),
    include_str!("../../assets/stage.css"),
);
const SCRIPT: &str = concat!(
    include_str!("../../assets/page.js"),
    include_str!("../../assets/stage.js"),
    include_str!("../../assets/map.js"),
    include_str!("../../assets/routes.js"),
);

const LONGEST_NAME: usize = 160;
const LONGEST_TEXT: usize = 600;

/// Gives the screenshot of a name that the trace holds.
type Shots<'s> = &'s dyn Fn(&str) -> Option<Vec<u8>>;

fn script_hash() -> String {
    BASE64_STANDARD.encode(Sha256::digest(SCRIPT))
}

fn address(kind: &str, content: impl AsRef<[u8]>) -> String {
    format!("data:{kind};base64,{}", BASE64_STANDARD.encode(content))
}

fn name(text: &str) -> String {
    one_line(text, LONGEST_NAME)
}

fn said(text: &impl ToString) -> String {
    one_line(&text.to_string(), LONGEST_TEXT)
}
