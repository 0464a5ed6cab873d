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
use crate::{Context, Result, Run};

/// With no run named, it takes the latest.
pub fn triage(
    run: Option<&Path>,
    older_build: &AppOptions,
    outputs: &RunOutputs,
    context: &Context,
) -> Result<OperationResult<RunSummary>> {
    let folder = open_run(run)?;
    let (findings, mut writer) = (Trace::read(&folder)?.findings, TraceWriter::resume(&folder)?);
    for finding in findings.into_iter().filter(is_new) {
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

/// A finding that no replay has shown cannot be looked for on another build, so nothing says that it is new.
fn is_new(finding: &Finding) -> bool {
    !finding.known && finding.reproduced > 0
}
