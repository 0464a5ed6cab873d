//! Finds the browser: by a setting, `$CHROME`, `PATH`, or where installers put it.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Result, failed};

const NAMES: [&str; 6] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"];

/// Builds with no browser window around the page. They load pages about twice as fast.
const HEADLESS_NAMES: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];

const UNIX_PLACES: [&str; 5] = [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "/opt/google/chrome/chrome",
    "/snap/bin/chromium",
];

const WINDOWS_PLACES: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];

/// `setting` is a path or a program's name; `chromium` and `chrome` mean whichever can be found. A browser
/// that is named and missing is an error, and never a reason to use another.
pub fn find_browser(setting: Option<&str>, headed: bool) -> Result<PathBuf> {
    let named = |name: &OsStr, source: &str| {
        let advice = "is missing or cannot be run; give the path of Chromium, Chrome or Edge";
        which::which(name).map_err(|_| failed(format!("the browser {} ({source}) {advice}", name.display())))
    };
    if let Some(name) = setting.filter(|name| !["chromium", "chrome"].contains(name)) {
        return named(name.as_ref(), "from --browser or statewalk.toml");
    }
    if let Some(name) = env::var_os("CHROME").filter(|name| !name.is_empty()) {
        return named(&name, "from $CHROME");
    }
    let roots = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"].into_iter().filter_map(env::var_os);
    let on_windows = roots.flat_map(|root| WINDOWS_PLACES.map(|place| Path::new(&root).join(place)));
    let mut places = UNIX_PLACES.into_iter().map(PathBuf::from).chain(on_windows);
    let headless = if headed { &[][..] } else { &HEADLESS_NAMES };
    let mut names = setting.into_iter().chain(headless.iter().copied()).chain(NAMES);
    let on_path = names.find_map(|name| which::which(name).ok());
    on_path.or_else(|| places.find(|place| place.is_file())).ok_or_else(|| {
        failed("no browser was found; install Chromium or Chrome, or give its path with --browser or $CHROME")
    })
}

/// Returns the browser's name and version. On Windows, browsers do not print them.
pub fn version(executable: &Path) -> Option<String> {
    if cfg!(windows) {
        return None;
    }
    let output = Command::new(executable).arg("--version").stdin(Stdio::null()).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).lines().next()?.trim().to_owned())
}
