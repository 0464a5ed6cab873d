//! `diff`: lists what changed between the apps that two runs explored.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::json;
use statewalk_model::{Difference, DifferenceSubject, Model, RunComparison, compare};
use statewalk_report::{DiffReport, diff_html, diff_markdown};
use statewalk_store::{RunFolder, Trace};
use statewalk_ui::text::one_line;

use super::result::{described, numbered, write_lines};
use super::{OperationResult, ReportFiles, WrittenFile};
use crate::files::run::RunMetadata;
use crate::{Context, Result};

const MOST_DETAILS: usize = 5;

#[derive(Serialize)]
pub struct DiffResult {
    #[serde(flatten, serialize_with = "comparison_json")]
    pub comparison: RunComparison,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<WrittenFile>,
    #[serde(skip)]
    headline: String,
}

fn comparison_json<S: Serializer>(comparison: &RunComparison, serializer: S) -> Result<S::Ok, S::Error> {
    let difference = |Difference { subject, verb, name, screen, only: [before, after], path, .. }: &_| {
        json!({
            "kind": subject, "change": verb, "name": name, "screen": screen,
            "before": before, "after": after, "path": described(path),
        })
    };
    let differences: Vec<_> = comparison.differences.iter().map(difference).collect();
    let not_compared = json!({ "before": comparison.not_compared[0], "after": comparison.not_compared[1] });
    json!({ "differences": differences, "compared": comparison.share(), "not_compared": not_compared })
        .serialize(serializer)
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
    let folders = runs.each_ref().map(|run| run.path().display().to_string());
    let compared = DiffReport { folders, comparison: &comparison };
    let shot = |run: usize, screen| runs[run].shot(step_logs[run].shots.get(&screen)?);
    let (report, error) =
        reports.write("diff", diff_html(&compared, &shot), diff_markdown(&compared), context);
    let headline = format!("{}.\n{}", compared.verdict(), compared.extent());
    let found_fault = !comparison.differences.is_empty();
    Ok(OperationResult { value: DiffResult { comparison, report, headline }, found_fault, error })
}

impl Display for DiffResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline)?;
        for Difference { subject: kind, verb, name, screen, only, path, .. } in &self.comparison.differences {
            let place =
                if *kind == DifferenceSubject::Screen { String::new() } else { format!(", on \"{screen}\"") };
            writeln!(f, "\n{}", one_line(&format!("[{kind} {verb}] {name}{place}"), 400))?;
            for (when, details) in ["before", "after"].into_iter().zip(only) {
                for detail in details.iter().take(MOST_DETAILS) {
                    writeln!(f, "  only {when}: it {}", one_line(detail, 300))?;
                }
                if details.len() > MOST_DETAILS {
                    writeln!(f, "  and {} more", details.len() - MOST_DETAILS)?;
                }
            }
            write_lines(f, numbered(path))?;
        }
        write_lines(f, self.report.iter().map(|report| format!("The report: {report}")))
    }
}
