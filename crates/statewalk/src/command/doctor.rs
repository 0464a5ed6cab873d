//! `doctor`: what is installed, what is missing, and whether it works.

use std::path::Path;

use serde_json::json;
use statewalk_drivers::chromium::{find_browser, version};
use statewalk_ui::Cancel;

use super::Answer;
use crate::Error;
use crate::config::{Config, FILE_NAME};
use crate::desktop;
use crate::launch::launch;
use crate::options::AppOptions;
use crate::solver::Installed;
use crate::target::Target;

/// Exploring a web app needs none of these, so their lack is no error.
const OPTIONAL: [&str; 2] = ["desktop", "solver"];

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
    match find_browser(options.browser.as_deref(), options.headed) {
        Ok(path) => checks.extend([
            (
                "browser",
                Ok(format!(
                    "{} at {}",
                    version(&path).unwrap_or("unknown version".to_owned()),
                    path.display()
                )),
            ),
            ("driving", try_driving(&options)),
        ]),
        Err(error) => checks.push(("browser", Err(error.into()))),
    }
    checks.push(("desktop", desktop::readiness()));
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

fn try_driving(options: &AppOptions) -> Result<String, Error> {
    let (mut app, _, _servers) = launch(&Target::Demo, options, &Cancel::default())?;
    app.driver.reset()?;
    match app.driver.observe()?.usable().count() {
        0 => Err(Error::environment("the browser started, but showed no control of the demo page")),
        controls => Ok(format!("the browser opened the demo page and showed {controls} controls")),
    }
}
