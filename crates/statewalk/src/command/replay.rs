//! `replay`: is a finding still there?

use serde_json::json;
use statewalk_explore::{Met, Replayed, Settings, Verdict};
use statewalk_model::Model;
use statewalk_model::asking::Walks;
use statewalk_store::{RunFolder, Trace};
use statewalk_ui::text::{count, one_line};
use statewalk_ui::{FailureKind, Finding};

use super::arguments::App;
use super::{Answer, cancel_on_interrupt, failures, reach};
use crate::Error;
use crate::asking::LIVE_TIME;
use crate::config::Config;
use crate::launch::{launch, unused_seed};
use crate::options::About;
use crate::property::questions;
use crate::tester::play;

pub fn replay(folder: &RunFolder, id: &str, flags: App, config: &Config) -> Result<Answer, Error> {
    let findings = Trace::read(folder)?.findings;
    let finding = find(&findings, folder, id)?;
    let about: About = folder.about()?;
    let mut property = questions(&about.properties()?);
    property.retain(|question| question.failure().id == finding.failure.id);
    let (target, mut options) = reach(flags, about.target, about.app, config)?;
    options.bounds = about.abstraction.equivalence.needs_bounds();
    let mut doubt = doubt(&finding);
    let replayed = match property.first().filter(|question| !question.is_invariant()) {
        Some(question) => play(&target, &options, config, &cancel_on_interrupt(), |player| {
            player.read_with(Model::rebuild(Trace::read(folder)?.records(), about.abstraction));
            let walks = Walks::new(question.queries());
            let verdict = statewalk_jobs::ask_again(player, walks, question, &finding.steps, LIVE_TIME)?;
            if verdict.is_none() {
                doubt = Some("The property still seems to fail, by a path that the app has not confirmed.");
            }
            Ok(Replayed {
                verdict: verdict.unwrap_or(Verdict::Fixed),
                attempts: 1,
                others: Vec::new(),
                was_unserved: false,
            })
        })?,
        None if property.is_empty() && finding.failure.kind == FailureKind::Property => {
            return Err(Error::usage("the run's run.json no longer has the property of this finding"));
        }
        None => {
            let (app, settings, _servers) = launch(&target, &options, &cancel_on_interrupt())?;
            let (seed, abstraction) = (unused_seed(), about.abstraction);
            let baseline = findings.into_iter().map(|known| known.failure).collect();
            let ignore = config.ignore.clone();
            statewalk_explore::replay(
                app,
                &Settings { seed, abstraction, invariants: property, baseline, ignore, ..settings },
                &finding,
            )?
        }
    };
    if replayed.was_unserved {
        doubt = Some("A request of the last step was turned away or got no answer, so that says nothing.");
    }
    let message = one_line(&finding.failure.message, 400);
    let (outcome, text, step) = match replayed.verdict {
        Verdict::Reproduced => ("reproduced", format!("Reproduced: {message}"), None),
        Verdict::Fixed => {
            let missed = format!(
                "{} took every step, and none showed {message}",
                count(replayed.attempts as usize, "attempt")
            );
            match doubt {
                Some(doubt) => ("inconclusive", format!("Inconclusive: {missed}\n{doubt}"), None),
                None => ("fixed", format!("Fixed: {missed}"), None),
            }
        }
        Verdict::Diverged(index) => (
            "diverged",
            format!("Diverged: step {} could not be taken: {}", index + 1, finding.steps[index]),
            Some(index + 1),
        ),
    };
    let json =
        json!({ "outcome": outcome, "id": finding.failure.id, "attempts": replayed.attempts, "step": step });
    let mut answer = Answer { found_fault: outcome != "fixed", ..Answer::fine(text + "\n", json) };
    let others = replayed.others.into_iter().map(|failure| Met { failure, steps: Vec::new() });
    failures::add(&mut answer, &others.collect::<Vec<_>>());
    Ok(answer)
}

/// Why steps that do not show the failure are no proof that it is gone, if they are none.
fn doubt(finding: &Finding) -> Option<&'static str> {
    if finding.reproduced == 0 {
        Some("No replay of these steps has ever shown it, so that says nothing.")
    } else if finding.needs_data {
        Some(
            "They may show it only with the data that exploring left on the server; explore with --reset for steps that need none.",
        )
    } else {
        None
    }
}

fn find(findings: &[Finding], folder: &RunFolder, id: &str) -> Result<Finding, Error> {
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
