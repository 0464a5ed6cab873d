//! Checks the properties of the settings file once exploring has ended.

use statewalk_engine::Settings;
use statewalk_inquiry::CheckDepth;
use statewalk_model::queries::{CtlAnswer, CtlQuestion};
use statewalk_store::{RunFolder, Trace, TraceWriter};
use statewalk_ui::{Finding, Note, ResetKind, RunStopReason};

use super::{Exploration, MergedSettings};
use crate::files::run::QueriedRun;
use crate::operations::LIVE_CHECK_TIME;
use crate::settings::property::questions;
use crate::{Context, Result};

impl Exploration<'_> {
    /// Writes a finding or a note for each property that has no finding yet. One that is false or unconfirmed is first
    /// tried on the app. It is a finding if that try or the run has shown it to be false.
    pub(super) fn check_properties(
        &self,
        folder: &RunFolder,
        writer: &mut TraceWriter,
        settings: &MergedSettings,
        context: &Context,
    ) -> Result<()> {
        let (trace, properties) = (Trace::read(folder)?, &self.file.properties);
        let QueriedRun { model, mut visits, .. } = QueriedRun::new(folder, &trace, &questions(properties))?;
        if visits.is_empty() {
            return Ok(());
        }
        let has_finding = |question: &CtlQuestion| {
            trace.findings.iter().any(|finding| finding.failure.id == question.failure().id)
        };
        let (mut open, mut unknown_name) = (Vec::new(), None);
        for property in properties.iter().filter(|property| !has_finding(&property.question)) {
            match property.check_names(&visits) {
                Ok(()) => open.push(property.question.clone()),
                Err(error) => {
                    writer.note(&Note::new("property", format!("Not checked: {error}")))?;
                    unknown_name.get_or_insert(error);
                }
            }
        }
        use RunStopReason::{Error, FailFast, Interrupted};
        let stopped_early = matches!(trace.end().stopped, FailFast | Interrupted | Error);
        let is_doubtful = |question: &&CtlQuestion| {
            let answer = question.examine(&visits).answer;
            !answer.holds || answer.is_unconfirmed
        };
        let doubtful: Vec<_> = open.iter().filter(is_doubtful).cloned().collect();
        let mut tried = Ok(());
        if !stopped_early && !doubtful.is_empty() {
            tried = self.app.with_session(&[], self.file, context, |session| {
                session.use_model(model);
                let limits = (CheckDepth::Refute, settings.confirm_time.min(LIVE_CHECK_TIME));
                let done =
                    statewalk_inquiry::check_live(session, &mut visits, &doubtful, limits, &mut |_| {});
                done.or_else(|error| if error.is_cancelled() { Ok(()) } else { Err(error.into()) })
            });
        }
        let reset = if self.app.options.reset.is_some() { ResetKind::Server } else { ResetKind::Client };
        for question in &open {
            write_verdict(question, question.examine(&visits).answer, reset, &settings.session, writer)?;
        }
        match unknown_name {
            // A run that stopped early may simply not have come to that name.
            Some(error) if !stopped_early => Err(error),
            _ => tried,
        }
    }
}

fn write_verdict(
    question: &CtlQuestion,
    answer: CtlAnswer,
    reset: ResetKind,
    settings: &Settings,
    writer: &mut TraceWriter,
) -> Result<()> {
    let failure = question.failure();
    if answer.holds || !answer.conclusive {
        let vacuity = answer.vacuity.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        let message = format!("{}: {}{vacuity}", answer.verdict(), question.title());
        return Ok(writer.note(&Note::new("property", message))?);
    } else if settings.ignores(&failure) {
        return Ok(writer.note(&Note::new("ignored", format!("Ignored by a rule: {}", failure.message)))?);
    }
    let replays = u32::from(answer.evidence.as_ref().is_some_and(|evidence| evidence.is_replayed));
    Ok(writer.finding(&Finding {
        diverged: None,
        known: settings.is_known(&failure),
        failure,
        steps: answer.evidence.map(|evidence| evidence.steps).unwrap_or_default(),
        reproduced: replays,
        attempts: replays,
        reset,
        needs_data: false,
    })?)
}
