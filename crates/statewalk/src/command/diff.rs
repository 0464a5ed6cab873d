//! `diff`: what changed between the apps that two runs explored.

use std::path::Path;

use serde_json::{Value, json};
use statewalk_model::{Difference, Model, Subject, compare};
use statewalk_report::{Compared, diff_html, diff_markdown};
use statewalk_store::{RunFolder, Trace};
use statewalk_ui::text::one_line;

use super::Answer;
use super::reports::Reports;
use super::summary::step_json;
use crate::Error;
use crate::options::About;

const MOST_DETAILS: usize = 5;

pub fn diff(before: &Path, after: &Path, reports: &Reports) -> Result<Answer, Error> {
    let (before, after) = (RunFolder::open(before)?, RunFolder::open(after)?);
    let (weights, traces) =
        (before.about::<About>()?.abstraction.weights, [Trace::read(&before)?, Trace::read(&after)?]);
    let (model, journals) = Model::of_both(traces.each_ref().map(Trace::records), weights);
    let comparison = compare(&model, &journals);
    let (differences, [only_before, only_after]) = (&comparison.differences, &comparison.not_compared);
    let compared = Compared {
        folders: [&before, &after].map(|run| run.path().display().to_string()),
        comparison: &comparison,
    };
    let mut lines = vec![format!("{}.", compared.verdict()), compared.extent()];
    lines.extend(differences.iter().flat_map(difference_lines));
    let json = json!({
        "differences": differences.iter().map(difference_json).collect::<Vec<_>>(),
        "compared": comparison.share(),
        "not_compared": { "before": only_before, "after": only_after },
    });
    let shot = |run: usize, screen| [&before, &after][run].shot(journals[run].shots.get(&screen)?);
    let answer =
        Answer { found_fault: !differences.is_empty(), ..Answer::fine(lines.join("\n") + "\n", json) };
    Ok(reports.write("diff", diff_html(&compared, &shot), diff_markdown(&compared), answer))
}

fn difference_lines(difference: &Difference) -> Vec<String> {
    let Difference { subject, verb, name, screen, only, path, .. } = difference;
    let place = if *subject == Subject::Screen { String::new() } else { format!(", on \"{screen}\"") };
    let mut lines = vec![String::new(), one_line(&format!("[{subject} {verb}] {name}{place}"), 400)];
    for (when, told) in ["before", "after"].iter().zip(only) {
        lines.extend(
            told.iter().take(MOST_DETAILS).map(|said| format!("  only {when}: it {}", one_line(said, 300))),
        );
        lines
            .extend((told.len() > MOST_DETAILS).then(|| format!("  and {} more", told.len() - MOST_DETAILS)));
    }
    lines.extend(path.iter().enumerate().map(|(index, step)| format!("  {}. {step}", index + 1)));
    lines
}

fn difference_json(difference: &Difference) -> Value {
    json!({
        "kind": difference.subject,
        "change": difference.verb,
        "name": difference.name,
        "screen": difference.screen,
        "before": difference.only[0],
        "after": difference.only[1],
        "path": difference.path.iter().map(step_json).collect::<Vec<_>>(),
    })
}
