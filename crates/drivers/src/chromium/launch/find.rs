//! Finds the browser: by a setting, `$CHROME`, `PATH`, where installers put it, or among Playwright's downloads.

use std::cmp::Reverse;
use std::env;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use itertools::Itertools;

use crate::{Result, failed};

/// Builds with no browser window around the page. They load pages about twice as fast.
const HEADLESS_NAMES: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const CHROMIUM_NAMES: [&str; 2] = ["chromium", "chromium-browser"];
const BRANDED_NAMES: [&str; 4] =
    ["google-chrome", "google-chrome-stable", "microsoft-edge", "microsoft-edge-stable"];
const LINUX_PLACES: [&str; 3] =
    ["/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge", "/snap/bin/chromium"];
const MACOS_APPS: [&str; 3] = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PLACES: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];
/// The programs in the one folder of a download of Playwright's, whose name changes with the system and the version.
const PLAYWRIGHT_PROGRAMS: [&str; 8] = [
    "chrome-headless-shell",
    "chrome-headless-shell.exe",
    "headless_shell",
    "headless_shell.exe",
    "chrome",
    "chrome.exe",
    "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
    "Chromium.app/Contents/MacOS/Chromium",
];
/// Where this is 1, as on Ubuntu since 23.10, only the browsers that AppArmor knows can set up their sandbox.
const APPARMOR_RESTRICTION: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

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
    let is_restricted = fs::read_to_string(APPARMOR_RESTRICTION).is_ok_and(|value| value.trim() == "1");
    let on_path =
        setting.into_iter().chain(names(headed, is_restricted)).find_map(|name| which::which(name).ok());
    let installed = || installed_places().find(|place| place.is_file());
    on_path.or_else(installed).or_else(|| playwright_download(&playwright_folder()?, headed)).ok_or_else(
        || {
            let command = install_command();
            failed(format!(
                "no browser was found; get one with `{command}`, or give its path with --browser or $CHROME"
            ))
        },
    )
}

fn names(headed: bool, is_restricted: bool) -> Vec<&'static str> {
    let known_to_apparmor = if is_restricted { &BRANDED_NAMES[..] } else { &[] };
    let headless = if headed { &[][..] } else { &HEADLESS_NAMES };
    [known_to_apparmor, headless, &CHROMIUM_NAMES, &BRANDED_NAMES, &["chrome"]].concat()
}

fn installed_places() -> impl Iterator<Item = PathBuf> {
    let homes = [PathBuf::from("/")].into_iter().chain(env::home_dir());
    let on_macos = MACOS_APPS.into_iter().cartesian_product(homes.collect_vec());
    let roots = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"].into_iter().filter_map(env::var_os);
    let on_windows = WINDOWS_PLACES.into_iter().cartesian_product(roots.collect_vec());
    (on_macos.map(|(app, home)| home.join(format!("Applications/{app}.app/Contents/MacOS/{app}"))))
        .chain(on_windows.map(|(place, root)| Path::new(&root).join(place)))
        .chain(LINUX_PLACES.map(PathBuf::from))
}

fn playwright_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = match variable("PLAYWRIGHT_BROWSERS_PATH") {
        Some(zero) if zero == Path::new("0") => {
            return Some("node_modules/playwright-core/.local-browsers".into());
        }
        Some(folder) => return Some(folder),
        None if cfg!(windows) => variable("LocalAppData")?,
        None if cfg!(target_os = "macos") => env::home_dir()?.join("Library/Caches"),
        None => variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))?,
    };
    Some(cache.join("ms-playwright"))
}

/// The newest download, and of two that are as new the one with no window. They are named like `chromium-1200`.
fn playwright_download(folder: &Path, headed: bool) -> Option<PathBuf> {
    let entries =
        |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let ranked = entries(folder).filter_map(|download| {
        let (kind, revision) = download.file_name()?.to_str()?.rsplit_once('-')?;
        let is_headless = kind == "chromium_headless_shell" && !headed;
        let rank = (is_headless || kind == "chromium")
            .then_some(Reverse((revision.parse::<u32>().ok()?, is_headless)))?;
        Some((rank, download))
    });
    let inner_folders = ranked.sorted().flat_map(|(_, download)| entries(&download));
    let mut programs = inner_folders.flat_map(|inner| PLAYWRIGHT_PROGRAMS.map(|program| inner.join(program)));
    programs.find(|program| program.is_file())
}

fn install_command() -> &'static str {
    let is_ubuntu = fs::read_to_string("/etc/os-release").is_ok_and(|release| release.contains("ubuntu"));
    let managers = [
        ("winget", "winget install Google.Chrome", true),
        ("brew", "brew install --cask google-chrome", cfg!(target_os = "macos")),
        // Ubuntu's package only leads to the snap.
        ("snap", "sudo snap install chromium", is_ubuntu),
        ("apt-get", "sudo apt-get install chromium", !is_ubuntu),
        ("dnf", "sudo dnf install chromium", true),
        ("pacman", "sudo pacman -S chromium", true),
        ("zypper", "sudo zypper install chromium", true),
    ];
    let own = managers.into_iter().find(|(program, _, fits)| *fits && which::which(program).is_ok());
    own.map_or("npx playwright install --with-deps chromium", |(_, command, _)| command)
}

/// Returns the browser's name and version. On Windows, browsers do not print them.
pub fn version(executable: &Path) -> Option<String> {
    if cfg!(windows) {
        return None;
    }
    let output = Command::new(executable).arg("--version").stdin(Stdio::null()).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).lines().next()?.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chrome_comes_before_chromium_only_where_apparmor_would_stop_the_other() {
        assert_eq!(names(false, false)[0], "chromium-headless-shell");
        assert_eq!(names(false, true)[0], "google-chrome");
    }

    #[test]
    fn the_newest_whole_download_of_playwright_is_taken_on_each_system() {
        let cache = tempfile::tempdir().unwrap();
        let add = |program: &str| {
            let path = cache.path().join(program);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, "")).unwrap();
            Some(path)
        };
        add("firefox-9999/firefox/chrome");
        add("chromium-9999/chrome-linux64/half-unpacked");
        assert_eq!(playwright_download(cache.path(), false), None);
        for program in [
            "chromium-999/chrome-linux/chrome",
            "chromium-1100/chrome-mac/Chromium.app/Contents/MacOS/Chromium",
            "chromium_headless_shell-1150/chrome-win/headless_shell.exe",
            "chromium-1200/chrome-mac-arm64/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
        ] {
            assert_eq!(add(program), playwright_download(cache.path(), false));
        }
        let full = playwright_download(cache.path(), false);
        let shell = add("chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell");
        assert_eq!([false, true].map(|headed| playwright_download(cache.path(), headed)), [shell, full]);
    }
}
