//! `replay`: takes a finding's steps on the app again, to see whether the failure is still there.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use serde::Serialize;
use statewalk_engine::{ReplayResult, ReplayVerdict, Settings};
use statewalk_model::Model;
use statewalk_model::queries::StateVisits;
use statewalk_store::Trace;
use statewalk_ui::text::{count, one_line};
use statewalk_ui::{FailureKind, Finding};

use super::result::write_lines;
use super::{LIVE_CHECK_TIME, NewFailure, OperationResult};
use crate::files::run::{RunMetadata, open_run};
use crate::settings::AppOptions;
use crate::settings::property::questions;
use crate::targets::{AppUnderTest, unused_seed};
use crate::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReplayOutcome {
    Reproduced,
    Fixed,
    /// The failure did not show, but that is no proof that it is gone.
    Inconclusive,
    /// A step could not be taken.
    Diverged,
}

#[derive(Serialize)]
pub struct ReplaySummary {
    pub outcome: ReplayOutcome,
    pub id: String,
    pub attempts: u32,
    /// The number of the step that could not be taken.
    pub step: Option<usize>,
    pub failures: Vec<NewFailure>,
    /// The outcome in plain words.
    #[serde(skip)]
    pub explanation: String,
}

/// Replays the finding whose id starts with `id`. With no run named, it takes the latest.
pub fn replay(
    run: Option<&Path>,
    id: &str,
    app: &AppOptions,
    context: &Context,
) -> Result<OperationResult<ReplaySummary>> {
    let (folder, file) = (open_run(run)?, context.read_settings()?);
    let findings = Trace::read(&folder)?.findings;
    let finding = find(&findings, folder.path(), id)?;
    let run: RunMetadata = folder.about()?;
    let mut property = questions(&run.properties()?);
    property.retain(|question| question.failure().id == finding.failure.id);
    let app = AppUnderTest::of_run(&run, app, &file, context)?;
    let mut doubt = doubt(&finding);
    let replayed = match property.first().filter(|question| !question.is_invariant()) {
        Some(question) => app.with_session(&[], &file, context, |session| {
            session.use_model(Model::rebuild(Trace::read(&folder)?.entries(), run.abstraction));
            let visits = StateVisits::new(question.queries());
            let verdict =
                statewalk_inquiry::ask_again(session, visits, question, &finding.steps, LIVE_CHECK_TIME)?;
            if verdict.is_none() {
                doubt = Some("The property still seems to fail, by a path that the app has not confirmed.");
            }
            let verdict = verdict.unwrap_or(ReplayVerdict::Fixed);
            Ok(ReplayResult {
                verdict,
                attempts: 1,
                others: Vec::new(),
                was_unserved: false,
                hindrance: None,
            })
        })?,
        None if property.is_empty() && finding.failure.kind == FailureKind::PROPERTY => {
            return Err(usage!("the run's run.json no longer has the property of this finding"));
        }
        None => {
            context.graceful_cancel();
            let (app, settings, _servers) = app.launch(context)?;
            let (seed, abstraction, ignore) = (unused_seed(), run.abstraction, file.ignore);
            let baseline = findings.into_iter().map(|known| known.failure).collect();
            let settings = Settings { seed, abstraction, invariants: property, baseline, ignore, ..settings };
            statewalk_engine::replay(app, &settings, &finding)?
        }
    };
    if replayed.was_unserved {
        doubt = Some("A request of the last step was turned away or got no answer, so that says nothing.");
    }
    let value = ReplaySummary::new(finding, &replayed, doubt);
    let found_fault = value.outcome != ReplayOutcome::Fixed || !value.failures.is_empty();
    Ok(OperationResult::new(found_fault, value))
}

impl ReplaySummary {
    fn new(finding: Finding, replayed: &ReplayResult, doubt: Option<&str>) -> Self {
        let (message, attempts) = (one_line(&finding.failure.message, 400), replayed.attempts);
        let missed =
            format!("{} took every step, and none showed {message}", count(attempts as usize, "attempt"));
        let (outcome, explanation, step) = match (replayed.verdict, doubt) {
            (ReplayVerdict::Reproduced, _) => (ReplayOutcome::Reproduced, message, None),
            (ReplayVerdict::Fixed, None) => (ReplayOutcome::Fixed, missed, None),
            (ReplayVerdict::Fixed, Some(doubt)) => {
                (ReplayOutcome::Inconclusive, format!("{missed}\n{doubt}"), None)
            }
            (ReplayVerdict::Diverged(index), _) => {
                let reason =
                    replayed.hindrance.as_ref().map(|reason| format!(" ({})", one_line(reason, 200)));
                let (step, reason) = (&finding.steps[index], reason.unwrap_or_default());
                let explanation = format!("step {} could not be taken: {step}{reason}", index + 1);
                (ReplayOutcome::Diverged, explanation, Some(index + 1))
            }
        };
        let failures = replayed.others.iter().map(|failure| NewFailure::new(failure, &[])).collect();
        Self { outcome, id: finding.failure.id, attempts, step, failures, explanation }
    }
}

impl Display for ReplaySummary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:?}: {}", self.outcome, self.explanation)?;
        write_lines(f, &self.failures)
    }
}

/// Says why a replay that does not show the failure would prove nothing, if that is so.
fn doubt(finding: &Finding) -> Option<&'static str> {
    if finding.reproduced == 0 {
        return Some("No replay of these steps has ever shown it, so that says nothing.");
    }
    finding.needs_data.then_some(
        "They may show it only with the data that exploring left on the server; explore with --reset for steps that need none.",
    )
}

pub(super) fn find(findings: &[Finding], run: &Path, id: &str) -> Result<Finding> {
    let matching: Vec<_> = findings.iter().filter(|finding| finding.failure.id.starts_with(id)).collect();
    if let [only] = matching[..] {
        return Ok(only.clone());
    }
    let ids: Vec<_> = findings.iter().map(|finding| finding.failure.id.as_str()).collect();
    let has = if ids.is_empty() { "none".to_owned() } else { ids.join(", ") };
    let how_many = if matching.is_empty() { "no" } else { "more than one" };
    Err(usage!("{id:?} names {how_many} finding of {}, which has {has}", run.display()))
}
