//! `doctor`: what is installed, what is missing, and whether it works.

use std::path::Path;

use serde_json::json;
use statewalk_drivers::chromium::{Venue, version};
use statewalk_drivers::mobile::Adb;
use statewalk_drivers::webdriver::Provider;
use statewalk_drivers::without_credentials;
use statewalk_ui::Cancel;

use super::Answer;
use crate::Error;
use crate::config::{Config, FILE_NAME};
use crate::desktop;
use crate::launch::launch;
use crate::options::AppOptions;
use crate::remote::Engine;
use crate::solver::Installed;
use crate::target::Target;

/// Exploring a web app needs none of these, so their lack is no error.
const OPTIONAL: [&str; 3] = ["desktop", "android", "solver"];

pub fn doctor(flags: AppOptions, named: Option<&Path>) -> Answer {
    let config = Config::load(named);
    let options = flags.over(config.as_ref().map(Config::app).unwrap_or_default().for_any_app());
    let file = named.unwrap_or(Path::new(FILE_NAME));
    let settings = config.map(|_| {
        if file.exists() {
            format!("{} is valid", file.display())
        } else {
            format!("no {FILE_NAME} here; none is needed")
        }
    });
    let mut checks = vec![("settings", settings)];
    match Engine::choose(&Target::Url(String::new()), &options) {
        Ok(engine) => {
            checks.extend([("browser", Ok(described(&engine))), ("driving", try_driving(&options))])
        }
        Err(error) => checks.push(("browser", Err(error))),
    }
    checks.push(("desktop", desktop::readiness()));
    let adb = Adb::find(&Cancel::default()).map(|adb| format!("adb at {}", adb.program.display()));
    checks.push(("android", adb.map_err(Error::from)));
    checks.push((
        "solver",
        Installed::find(None).map(|found| format!("{} at {}", found.name, found.path.display())),
    ));
    let rows: Vec<_> = checks
        .iter()
        .map(|(name, result)| {
            (name, result.is_ok(), result.as_ref().map_or_else(Error::to_string, String::clone))
        })
        .collect();
    let text = rows
        .iter()
        .map(|(name, ok, detail)| {
            let mark = if *ok {
                "ok"
            } else if OPTIONAL.contains(name) {
                "lacking"
            } else {
                "PROBLEM"
            };
            format!("{mark:<8}{name:<10}{detail}\n")
        })
        .collect();
    let json = json!({ "checks": rows.iter().map(|(name, ok, detail)| json!({ "name": name, "ok": ok, "detail": detail })).collect::<Vec<_>>() });
    let error =
        checks.into_iter().filter(|(name, _)| !OPTIONAL.contains(name)).find_map(|(_, result)| result.err());
    Answer { text, json, found_fault: false, error }
}

fn described(engine: &Engine) -> String {
    let at = |path: &Path| {
        format!("{} at {}", version(path).unwrap_or("unknown version".to_owned()), path.display())
    };
    match engine {
        Engine::Chromium(Venue::Own(path)) => at(path),
        Engine::WebDriver(Provider::Firefox(firefox), _) => {
            format!("{}, with {}", at(&firefox.browser), firefox.driver.display())
        }
        Engine::Chromium(Venue::Running(url) | Venue::OpenPage(url))
        | Engine::WebDriver(Provider::Server(url), _) => {
            format!("from {}", without_credentials(url))
        }
    }
}

fn try_driving(options: &AppOptions) -> Result<String, Error> {
    let (mut app, _, _servers) = launch(&Target::Demo, options, &Cancel::default())?;
    app.driver.reset()?;
    match app.driver.observe()?.usable().count() {
        0 => Err(Error::environment("the browser started, but showed no control of the demo page")),
        controls => Ok(format!("the browser opened the demo page and showed {controls} controls")),
    }
}
