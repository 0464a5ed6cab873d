//! Finds Firefox and geckodriver, starts the latter for one session, and gives the browser an add-on.

use std::fs::{self, File};
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use statewalk_ui::text::one_line;
use tempfile::TempDir;
use url::Url;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::client::WebDriverSession;
use crate::process::{Ending, Supervised};
use crate::scratch::{is_snap, scratch_folder};
use crate::web::Settings;
use crate::web::network::writes;
use crate::{Result, failed, page};

const PLACES: [&str; 4] = [
    "firefox-esr",
    "firefox",
    "/Applications/Firefox.app/Contents/MacOS/firefox",
    r"C:\Program Files\Mozilla Firefox\firefox.exe",
];
/// geckodriver refuses the snap's launcher. It needs the real program, and must itself run inside the snap.
const SNAP_BROWSER: &str = "/snap/firefox/current/usr/lib/firefox/firefox";
const SNAP_DRIVER: &str = "/snap/bin/geckodriver";
const START_LIMIT: Duration = Duration::from_secs(20);

#[derive(Clone, Debug)]
pub struct Firefox {
    pub browser: PathBuf,
    pub driver: PathBuf,
}

/// A running geckodriver. Dropping it ends the browser too.
pub struct Geckodriver {
    pub url: Url,
    _process: Supervised,
    _scratch: TempDir,
}

impl Firefox {
    /// Whether a name or a path means Firefox.
    pub fn is_named(setting: &str) -> bool {
        let name = Path::new(setting).file_name().unwrap_or_default();
        name.to_string_lossy().to_lowercase().contains("firefox")
    }

    pub fn find(setting: &str) -> Result<Self> {
        let places = if setting.eq_ignore_ascii_case("firefox") { &PLACES[..] } else { &[setting] };
        let browser = places.iter().find_map(|place| which::which(place).ok());
        let advice = "is missing or cannot be run; install Firefox, or give its path";
        let browser = browser.ok_or_else(|| failed(format!("the browser {setting} {advice}")))?;
        let (browser, usual_driver) = if is_snap(&browser, "firefox") {
            (SNAP_BROWSER.into(), SNAP_DRIVER)
        } else {
            (browser, "geckodriver")
        };
        let name =
            std::env::var_os("GECKODRIVER").filter(|name| !name.is_empty()).unwrap_or(usual_driver.into());
        let driver = which::which(&name).map_err(|_| {
            failed(format!("Firefox needs Mozilla's {}, which is missing; put it on the PATH, or name it in $GECKODRIVER", name.display()))
        })?;
        Ok(Self { browser, driver })
    }

    pub(super) fn start_driver(&self) -> Result<Geckodriver> {
        self.spawn().map_err(|error| failed(format!("cannot start {}: {error}", self.driver.display())))
    }

    fn spawn(&self) -> io::Result<Geckodriver> {
        let scratch = scratch_folder((self.browser == Path::new(SNAP_BROWSER)).then_some("firefox"))?;
        let (mut command, log) = (Command::new(&self.driver), scratch.path().join("log"));
        command.args(["--port", "0", "--websocket-port", "0", "--profile-root"]).arg(scratch.path());
        // Only with this does Firefox let a preference keep it from fetching its remote settings.
        command.env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1");
        // Firefox keeps the add-on, with the values of the headers, in its temporary folder.
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, scratch.path())));
        let file = File::create(&log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        let (mut process, began) =
            (Supervised::spawn(&mut command, Ending::Kill { scratch: scratch.path() })?, Instant::now());
        loop {
            let has_ended = process.status().is_some() || began.elapsed() > START_LIMIT;
            let output = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
            let place = output.split_once("Listening on ").and_then(|(_, rest)| rest.split_once('\n'));
            match place.and_then(|(place, _)| Url::parse(&format!("http://{}", place.trim())).ok()) {
                Some(url) => return Ok(Geckodriver { url, _process: process, _scratch: scratch }),
                None if has_ended => {
                    let reason = output.lines().next().unwrap_or("it said nothing");
                    return Err(io::Error::other(one_line(reason, 300)));
                }
                None => std::thread::sleep(Duration::from_millis(5)),
            }
        }
    }
}

/// Installs the add-on that guards the requests of shared and service workers, which BiDi does not show.
pub fn install_add_on(session: &mut WebDriverSession, settings: &Settings) -> Result<()> {
    let add_on = BASE64_STANDARD.encode(archive(settings).map_err(failed)?);
    let body = json!({ "addon": add_on, "temporary": true });
    session.send("POST", "moz/addon/install", body, START_LIMIT)?.map(drop).map_err(|error| {
        failed(format!("Firefox refused the add-on that keeps writes on this machine: {}", error.message))
    })
}

fn archive(settings: &Settings) -> zip::result::ZipResult<Vec<u8>> {
    let manifest = json!({
        "manifest_version": 2,
        "name": "statewalk",
        "version": "1",
        "permissions": ["webRequest", "webRequestBlocking", "<all_urls>"],
        "background": { "scripts": ["background.js"] },
    });
    let module = page::link(&[("add_on.js", include_str!("add_on.js"))]);
    let mut rules = writes::rules(settings, true);
    (rules["avoided"], rules["headers"]) = (json!(settings.avoided), json!(settings.headers));
    rules["origin"] = settings.start.origin().ascii_serialization().into();
    let script = format!("{module}.guardRequests({rules});");
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [("manifest.json", manifest.to_string()), ("background.js", script)] {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(content.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}
