//! Tells a Playwright file how to reach a target, and writes a finding's test from its filmstrip.

use std::path::Path;

use itertools::Itertools;
use statewalk_drivers::web::{TRACKING, VIEWPORT};
use statewalk_engine::{HARMLESS, HIDDEN};
use statewalk_suites::playwright::{self, PlaywrightSetup, PlaywrightStep, PlaywrightTest, ShellCommand};
use statewalk_ui::{Filmstrip, Finding, Gesture, TranscribedStep, WindowKind};

use crate::Result;
use crate::settings::AppOptions;
use crate::settings::secrets::{hidden, is_incomplete};
use crate::targets::Target;

/// Files are served by routing requests, so nothing listens there.
const FILES_ORIGIN: &str = "http://app.localhost/";
pub const DEMO_FOLDER: &str = "statewalk-demo";

/// `from_spec` says how the file is to name a path.
pub fn setup(
    target: &Target,
    app: &AppOptions,
    from_spec: impl Fn(&Path) -> String + Copy,
) -> Result<PlaywrightSetup> {
    let (start, folder) = match target {
        Target::Url(url) => (url.clone(), None),
        Target::Files(path) if path.is_dir() => (FILES_ORIGIN.to_owned(), Some(from_spec(path))),
        Target::Files(path) => {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let name = percent_encoding::utf8_percent_encode(&name, percent_encoding::NON_ALPHANUMERIC);
            (format!("{FILES_ORIGIN}{name}").replace("%2E", "."), path.parent().map(from_spec))
        }
        Target::Program(_) | Target::Attached(_) => {
            return Err(usage!("Playwright drives web apps, and the target is a desktop program"));
        }
        Target::Android(_) | Target::Appium(_) | Target::OpenPage(_) => {
            return Err(usage!("Playwright needs an address to open, and the target is {target}"));
        }
        Target::Demo => (FILES_ORIGIN.to_owned(), Some(DEMO_FOLDER.to_owned())),
    };
    let has_secret = |text: &str| is_incomplete(&hidden(text));
    let command = |line: &String, variable| {
        if has_secret(line) { ShellCommand::Variable(variable) } else { ShellCommand::Line(line.clone()) }
    };
    let allowed = app.allow_origin.iter().filter_map(|text| url::Url::parse(text).ok());
    Ok(PlaywrightSetup {
        start: Some(start).filter(|start| !has_secret(start)),
        folder,
        start_command: app.start.as_ref().map(|line| command(line, "START_COMMAND")),
        reset_command: app.reset.as_ref().map(|line| command(line, "RESET_COMMAND")),
        username: app.username.clone(),
        sign_in: Vec::new(),
        shares_sign_in: false,
        password: app.password_env.clone().map(|variable| (HIDDEN.to_owned(), variable)),
        header_variables: app.header_variables.clone().into_iter().collect(),
        storage_state: app.storage_state.as_deref().map(from_spec),
        allowed: allowed.map(|url| url.origin().ascii_serialization()).collect(),
        blocks_third_parties: app.block_third_party,
        tracking: TRACKING.to_owned(),
        harmless: HARMLESS.map(str::to_owned).to_vec(),
        known: Vec::new(),
        insecure: app.insecure,
        viewport: VIEWPORT,
    })
}

/// Gives no test if Playwright could not find a step's control, or cannot judge the failure.
pub fn test_of_finding(setup: &PlaywrightSetup, finding: &Finding, film: &Filmstrip) -> Option<String> {
    let failure = &finding.failure;
    if !playwright::can_judge(failure) {
        return None;
    }
    let (mut stops, mut last) = (Vec::new(), None::<&TranscribedStep>);
    for (index, still) in film.stills.iter().enumerate() {
        let is_native = still.window == WindowKind::Native;
        let (window, leaves_page) = (still.window, still.title == "beforeunload");
        let popups = usize::from(window == WindowKind::Popup);
        stops.push(PlaywrightStep {
            step: last.cloned(),
            window,
            popups,
            leaves_page,
            ..PlaywrightStep::default()
        });
        last = still.step.as_ref().filter(|it| it.step.target.is_none() || it.target.is_some() || is_native);
        if last.is_none() && index + 1 < film.stills.len() {
            return None;
        }
    }
    let typed = stops.iter().filter_map(|stop| match &stop.step.as_ref()?.step.gesture {
        Gesture::Type { fresh, .. } if setup.reset_command.is_none() => fresh.clone(),
        _ => None,
    });
    let words = typed.sorted().dedup().collect();
    let script = PlaywrightTest {
        name: failure.title(),
        words,
        stops,
        failure: Some(failure.clone()),
        ..PlaywrightTest::default()
    };
    Some(playwright::spec(&PlaywrightSetup { sign_in: film.sign_in.clone(), ..setup.clone() }, &[script]))
}
