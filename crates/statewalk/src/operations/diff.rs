//! `diff`: lists what changed between the apps that two runs explored.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use serde::Serialize;
use statewalk_model::{Difference, DifferenceKind, DifferenceSubject, Model, compare};
use statewalk_report::{DiffReport, diff_html, diff_markdown};
use statewalk_store::{RunFolder, Trace};
use statewalk_ui::text::one_line;

use super::result::{described, numbered, write_lines};
use super::{DescribedStep, OperationResult, ReportFiles, WrittenFile};
use crate::files::run::RunMetadata;
use crate::{Context, Result};

const MOST_DETAILS: usize = 5;

#[derive(Serialize)]
pub struct DiffResult {
    pub differences: Vec<RunDifference>,
    /// The share of the two runs that could be compared.
    pub compared: f64,
    pub not_compared: OnlyInOneRun,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<WrittenFile>,
    #[serde(skip)]
    headline: String,
}

#[derive(Serialize)]
pub struct RunDifference {
    pub kind: DifferenceSubject,
    pub change: DifferenceKind,
    pub name: String,
    pub screen: String,
    #[serde(flatten)]
    pub only: OnlyInOneRun,
    pub path: Vec<DescribedStep>,
}

/// What only the earlier run has, and what only the later one has.
#[derive(Serialize)]
pub struct OnlyInOneRun {
    pub before: Vec<String>,
    pub after: Vec<String>,
}

pub fn diff(
    before: &Path,
    after: &Path,
    reports: &ReportFiles,
    context: &Context,
) -> Result<OperationResult<DiffResult>> {
    let runs = [RunFolder::open(before)?, RunFolder::open(after)?];
    let weights = runs[0].about::<RunMetadata>()?.abstraction.weights;
    let traces = [Trace::read(&runs[0])?, Trace::read(&runs[1])?];
    let (model, step_logs) = Model::of_both(traces.each_ref().map(Trace::entries), weights);
    let comparison = compare(&model, &step_logs);
    let compared = DiffReport {
        folders: runs.each_ref().map(|run| run.path().display().to_string()),
        comparison: &comparison,
    };
    let shot = |run: usize, screen| runs[run].shot(step_logs[run].shots.get(&screen)?);
    let (report, error) =
        reports.write("diff", diff_html(&compared, &shot), diff_markdown(&compared), context);

    let (headline, share) = (format!("{}.\n{}", compared.verdict(), compared.extent()), comparison.share());
    let sides = |[before, after]: [Vec<String>; 2]| OnlyInOneRun { before, after };
    let difference = |Difference { subject, verb, name, screen, only, path, .. }| RunDifference {
        kind: subject,
        change: verb,
        name,
        screen,
        only: sides(only),
        path: described(&path),
    };
    let differences: Vec<_> = comparison.differences.into_iter().map(difference).collect();
    let (found_fault, not_compared) = (!differences.is_empty(), sides(comparison.not_compared));
    let value = DiffResult { differences, compared: share, not_compared, report, headline };
    Ok(OperationResult { value, found_fault, error })
}

impl Display for DiffResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline)?;
        for RunDifference { kind, change, name, screen, only, path } in &self.differences {
            let place =
                if *kind == DifferenceSubject::Screen { String::new() } else { format!(", on \"{screen}\"") };
            writeln!(f, "\n{}", one_line(&format!("[{kind} {change}] {name}{place}"), 400))?;
            for (when, details) in [("before", &only.before), ("after", &only.after)] {
                for detail in details.iter().take(MOST_DETAILS) {
                    writeln!(f, "  only {when}: it {}", one_line(detail, 300))?;
                }
                if details.len() > MOST_DETAILS {
                    writeln!(f, "  and {} more", details.len() - MOST_DETAILS)?;
                }
            }
            write_lines(f, numbered(path.iter().map(|step| &step.description)))?;
        }
        write_lines(f, self.report.iter().map(|report| format!("The report: {report}")))
    }
}
