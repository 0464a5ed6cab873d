//! `replay`: is a finding still there?

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::json;
use statewalk_explore::{Settings, Verdict};
use statewalk_store::{RunFolder, Trace};
use statewalk_ui::Finding;
use statewalk_ui::text::{count, one_line};

use super::arguments::App;
use super::{Answer, ask_if_remote, cancel_on_interrupt, tell};
use crate::Error;
use crate::config::Config;
use crate::launch::launch;
use crate::options::{About, AppOptions};
use crate::target::Target;

pub fn replay(folder: &RunFolder, id: &str, flags: App, config: &Config) -> Result<Answer, Error> {
    let finding = find(folder, id)?;
    let about: About = folder.about()?;
    let given = flags.target.as_ref().map(|text| Target::parse(text, Path::new(""))).transpose()?;
    let target = given.unwrap_or(about.target.clone());
    // The commands that the run remembers serve and restore the old target.
    let remembered =
        if target == about.target { about.app } else { AppOptions { start: None, reset: None, ..about.app } };
    let configured = if target == Target::Demo { config.app().for_any_app() } else { config.app() };
    let mut options = flags.options().over(remembered).over(configured);
    ask_if_remote(&target, &mut options);
    for line in options.start.iter().chain(&options.reset) {
        tell(&format!("using the command: {line}"));
    }

    let (app, settings, _servers) = launch(&target, &options, &cancel_on_interrupt())?;
    // Made-up names must differ from those of any earlier replay, which the server may have kept.
    let seed = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64);
    let replayed = statewalk_explore::replay(
        app,
        &Settings { seed, abstraction: about.abstraction, ..settings },
        &finding,
    )?;
    let message = one_line(&finding.failure.message, 400);
    let (outcome, text, step) = match replayed.verdict {
        Verdict::Reproduced => ("reproduced", format!("Reproduced: {message}"), None),
        Verdict::Fixed => (
            "fixed",
            format!(
                "Fixed: {} took every step, and none showed {message}",
                count(replayed.attempts as usize, "attempt")
            ),
            None,
        ),
        Verdict::Diverged(index) => (
            "diverged",
            format!("Diverged: step {} could not be taken: {}", index + 1, finding.steps[index]),
            Some(index + 1),
        ),
    };
    if finding.needs_data && replayed.verdict == Verdict::Fixed {
        tell("warning: these steps may fail only with the data that exploring left on the server");
    }
    Ok(Answer {
        text: text + "\n",
        json: json!({ "outcome": outcome, "id": finding.failure.id, "attempts": replayed.attempts, "step": step }),
        found_fault: replayed.verdict != Verdict::Fixed,
        error: None,
    })
}

fn find(folder: &RunFolder, id: &str) -> Result<Finding, Error> {
    let findings = Trace::read(folder)?.findings;
    let fitting: Vec<_> = findings.iter().filter(|finding| finding.failure.id.starts_with(id)).collect();
    if let [only] = fitting[..] {
        return Ok(only.clone());
    }
    let ids: Vec<_> = findings.iter().map(|finding| finding.failure.id.as_str()).collect();
    let has = if ids.is_empty() { "none".to_owned() } else { ids.join(", ") };
    let how_many = if fitting.is_empty() { "no" } else { "more than one" };
    Err(Error::usage(format!(
        "{id:?} names {how_many} finding of {}, which has {has}",
        folder.path().display()
    )))
}
