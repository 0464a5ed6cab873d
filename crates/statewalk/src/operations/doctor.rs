//! `doctor`: says what is installed, what is missing, and whether it works.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use serde::Serialize;
use statewalk_drivers::chromium::{BrowserSource, version};
use statewalk_drivers::mobile::Adb;
use statewalk_drivers::webdriver::SessionProvider;
use statewalk_drivers::without_credentials;

use super::OperationResult;
use crate::processes::solver::InstalledSolver;
use crate::settings::{AppOptions, BrowserOptions, FILE_NAME};
use crate::targets::browser::BrowserChoice;
use crate::targets::{AppUnderTest, Target, desktop};
use crate::{Context, Error, Result};

/// Exploring a web app needs none of these, so it is no error if they are missing.
const OPTIONAL: [&str; 3] = ["desktop", "android", "solver"];

#[derive(Serialize)]
pub struct DoctorResult {
    pub checks: Vec<InstallationCheck>,
}

#[derive(Serialize)]
pub struct InstallationCheck {
    pub name: &'static str,
    pub ok: bool,
    pub detail: String,
}

pub fn doctor(browser: BrowserOptions, context: &Context) -> OperationResult<DoctorResult> {
    let file = context.read_settings();
    let browser = browser.over(file.as_ref().map(|file| file.app().browser).unwrap_or_default());
    let options = AppOptions { browser, ..AppOptions::default() };
    let settings = file.map(|_| match &context.settings_file {
        Some(file) => format!("{} is valid", file.display()),
        None => format!("no {FILE_NAME} here; none is needed"),
    });
    let mut results = vec![("settings", settings)];
    match BrowserChoice::new(&AppUnderTest::new(Target::Url(String::new()), options.clone())) {
        Ok(choice) => {
            results.extend([("browser", Ok(described(&choice))), ("driving", try_driving(options, context))])
        }
        Err(error) => results.push(("browser", Err(error))),
    }
    results.push(("desktop", desktop::readiness()));
    let adb = Adb::find(&context.cancel).map(|adb| format!("adb at {}", adb.program.display()));
    let solver =
        InstalledSolver::find(None).map(|found| format!("{} at {}", found.name, found.path.display()));
    results.extend([("android", adb.map_err(Error::from)), ("solver", solver)]);

    let (mut checks, mut error) = (Vec::new(), None);
    for (name, result) in results {
        let detail = result.as_ref().map_or_else(Error::to_string, String::clone);
        checks.push(InstallationCheck { name, ok: result.is_ok(), detail });
        if !OPTIONAL.contains(&name) {
            error = error.or(result.err());
        }
    }
    OperationResult { value: DoctorResult { checks }, found_fault: false, error }
}

impl Display for DoctorResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for InstallationCheck { name, ok, detail } in &self.checks {
            let problem = if OPTIONAL.contains(name) { "lacking" } else { "PROBLEM" };
            writeln!(f, "{:<8}{name:<10}{detail}", if *ok { "ok" } else { problem })?;
        }
        Ok(())
    }
}

fn described(choice: &BrowserChoice) -> String {
    let at = |path: &Path| {
        format!("{} at {}", version(path).unwrap_or("unknown version".to_owned()), path.display())
    };
    match choice {
        BrowserChoice::Chromium(BrowserSource::Own(path)) => at(path),
        BrowserChoice::WebDriver(SessionProvider::Firefox(firefox), _) => {
            format!("{}, with {}", at(&firefox.browser), firefox.driver.display())
        }
        BrowserChoice::Chromium(BrowserSource::Running(url) | BrowserSource::OpenPage(url))
        | BrowserChoice::WebDriver(SessionProvider::Server(url), _) => {
            format!("from {}", without_credentials(url))
        }
    }
}

fn try_driving(options: AppOptions, context: &Context) -> Result<String> {
    let (mut app, _, _servers) = AppUnderTest::new(Target::Demo, options).launch(context)?;
    app.driver.reset()?;
    match app.driver.observe()?.usable().count() {
        0 => Err(environment!("the browser started, but showed no control of the demo page")),
        controls => Ok(format!("the browser opened the demo page and showed {controls} controls")),
    }
}
