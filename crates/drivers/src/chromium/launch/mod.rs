//! Starts a browser, or connects to one that is running.

mod attach;
mod find;
mod process;

use std::path::PathBuf;

use url::Url;

pub use attach::{connect, open_page, socket_address};
pub use find::{find_browser, version};
pub use process::{BrowserProcess, proxy};

/// Where the browser comes from.
#[derive(Clone, Debug)]
pub enum BrowserSource {
    /// A browser is started from this executable.
    Own(PathBuf),
    /// A private window is opened in the browser with this DevTools address.
    Running(Url),
    /// The page that is open in that browser is used. A reset loads it again, and clears nothing.
    OpenPage(Url),
}
