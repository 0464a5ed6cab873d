//! `triage`: replays a run's new findings on an older build. Those that show there too become known.
//!
//! No run finds everything. So a finding that a baseline lacks may still be old, and only the older build can tell.

use std::path::Path;

use statewalk_store::{Trace, TraceWriter};
use statewalk_ui::{Finding, Note};

use super::OperationResult;
use super::replay::{ReplayOutcome, replay};
use super::report::{RunOutputs, RunSummary, summarize};
use crate::files::run::open_run;
use crate::settings::AppOptions;
use crate::targets::AppUnderTest;
use crate::{Context, Result, Run};

/// With no run named, it takes the latest.
pub fn triage(
    run: Option<&Path>,
    older_build: &AppOptions,
    outputs: &RunOutputs,
    context: &Context,
) -> Result<OperationResult<RunSummary>> {
    let folder = open_run(run)?;
    let app = AppUnderTest::of_run(&folder.about()?, older_build, &context.read_settings()?, context)?;
    if older_build.target.is_none() && app.is_served_already() {
        return Err(usage!(
            "something listens at {} already, and may be the new build; stop it so that the start command can serve the older one, or name it with --target",
            app.target
        ));
    }
    let (findings, mut writer) = (Trace::read(&folder)?.findings, TraceWriter::resume(&folder)?);
    for finding in findings.into_iter().filter(|finding| !finding.known && finding.reproduced > 0) {
        let id = &finding.failure.id;
        if replay(Some(folder.path()), id, older_build, context)?.value.outcome == ReplayOutcome::Reproduced {
            writer.note(&Note::new("triage", format!("The older build shows the finding {id} too")))?;
            writer.finding(&Finding { known: true, ..finding })?;
        }
    }
    drop(writer);
    let run = Run::read(folder)?;
    let (found_fault, error) = (run.report_data.findings.iter().any(is_new), run.write_report().err());
    Ok(OperationResult { found_fault, ..summarize(run, outputs, error) })
}

/// Steps that have never shown their failure, or only with the run's data, miss it on any build. That says nothing.
fn is_new(finding: &Finding) -> bool {
    !finding.known && finding.reproduced > 0 && !finding.needs_data
}
