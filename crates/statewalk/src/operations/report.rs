//! `report`: writes a run's reports from its trace. Exploring and merging end with the same summary.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use statewalk_model::records::RecordKind;
use statewalk_report::{AccessibilityEntry, junit, no_steps, run_markdown};
use statewalk_ui::text::{count, one_line};
use statewalk_ui::{Finding, RunStopReason};

use super::coverage::CoveredCount;
use super::result::{described, numbered, write_lines};
use super::{OperationResult, WrittenFile};
use crate::files::run::open_run;
use crate::{Error, Result, Run};

/// Of a path that could not be shortened, the text shows only this many steps at the end.
const MOST_STEPS: usize = 20;

/// The files to write besides those in the run's folder. To `open` the report is left to the frontend.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct RunOutputs {
    /// Also write the findings as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Also write a summary in Markdown, as for a pull request; the run's folder always has one
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Open the report in the browser
    #[arg(long)]
    pub open: bool,
}

pub struct RunSummary {
    pub run: Run,
    pub stopped: RunStopReason,
    /// The HTML report, unless it could not be written.
    pub report: Option<WrittenFile>,
}

/// With no run named, it takes the latest.
pub fn report(run: Option<&Path>, outputs: &RunOutputs) -> Result<OperationResult<RunSummary>> {
    let run = Run::read(open_run(run)?)?;
    let error = run.write_report().err();
    Ok(summarize(run, outputs, error))
}

pub(super) fn summarize(run: Run, outputs: &RunOutputs, error: Option<Error>) -> OperationResult<RunSummary> {
    let data = &run.report_data;
    let junit = outputs.junit.as_deref().and_then(|file| WrittenFile::write(file, junit(data)).err());
    let markdown =
        outputs.markdown.as_deref().and_then(|file| WrittenFile::write(file, run_markdown(data)).err());
    // The error may or may not have kept the report from being written, and an older one may be there.
    let has_report = error.is_none() || run.write_report().is_ok();
    OperationResult {
        found_fault: data.new_findings() > 0,
        error: error.or(junit).or(markdown).or(data.error().map(Error::environment)),
        value: RunSummary {
            stopped: data.stopped,
            report: has_report.then(|| WrittenFile(run.report())),
            run,
        },
    }
}

impl Serialize for RunSummary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (data, model) = (&self.run.report_data, &self.run.report_data.analysis.model);
        let summary = json!({
            "run": data.folder, "steps": model.steps, "seconds": data.time.as_secs_f64(),
            "screens": model.screens.len(), "states": model.states.len(), "transitions": model.transitions().count(),
            "accuracy": model.accuracy().share(), "repeated_steps": model.accuracy().repeated,
            "code_coverage": data.coverage.as_ref().map(CoveredCount::of_code), "stopped": self.stopped,
            "records": model.records.kinds.iter().map(record_kind_json).collect::<Value>(),
            "accessibility": { "screens": data.accessibility.screens, "violations": data.accessibility.entries.iter().map(violation_json).collect::<Value>() },
            "notes": data.notes, "findings": data.findings.iter().map(finding_json).collect::<Value>(),
        });
        summary.serialize(serializer)
    }
}

fn record_kind_json((name, kind): (&String, &RecordKind)) -> Value {
    json!({ "kind": name, "fields": Vec::from_iter(&kind.fields), "made": kind.made, "finished": kind.finished })
}

fn violation_json(entry: &AccessibilityEntry) -> Value {
    let mut violation = json!(entry.violation);
    violation["screens"] =
        entry.screens.iter().map(|(name, address)| json!({ "name": name, "address": address })).collect();
    violation
}

/// A finding as the trace has it, but always with a `stack`, and with each step in plain words too.
fn finding_json(finding: &Finding) -> Value {
    let mut stored = json!(finding);
    (stored["stack"], stored["steps"]) = (json!(finding.failure.stack), json!(described(&finding.steps)));
    stored
}

impl Display for RunSummary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let data = &self.run.report_data;
        writeln!(f, "{}.\n{}", data.verdict(), data.extent())?;
        write_lines(f, data.measures().into_iter().chain(data.warnings()))?;
        write_lines(f, data.complaints())?;
        let mut has_heading = false;
        for finding in data.findings.iter().filter(|finding| !finding.known) {
            if finding.reproduced == 0 && !std::mem::replace(&mut has_heading, true) {
                writeln!(f, "\nSeen while exploring, and not in a replay:")?;
            }
            let failure = &finding.failure;
            writeln!(f, "\n[{}] {}", failure.kind, one_line(&failure.message, 400))?;
            if let Some(frame) = failure.stack.first() {
                writeln!(f, "    {}", one_line(&frame.to_string(), 200))?;
            }
            let left_out = finding.steps.len().saturating_sub(MOST_STEPS);
            if finding.steps.is_empty() {
                writeln!(f, "  {}", no_steps(finding))?;
            } else if left_out > 0 {
                writeln!(f, "  After {} that the report and --json list:", count(left_out, "step"))?;
            }
            write_lines(f, numbered(&finding.steps).skip(left_out))?;
            writeln!(f, "  {}: {}", finding.reliability(), data.replay_command(finding))?;
        }
        match (&self.report, data.notes.len()) {
            (None, _) => writeln!(f, "\nThe report could not be written."),
            (Some(report), 0) => writeln!(f, "\nThe report, with the map: {report}"),
            (Some(report), notes) => {
                writeln!(f, "\nThe report, with the map and {}: {report}", count(notes, "note"))
            }
        }
    }
}
