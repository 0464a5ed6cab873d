//! A run in a few lines for a person, and as JSON for a program.

use serde_json::{Value, json};
use statewalk_report::{Account, no_steps};
use statewalk_ui::text::{count, one_line};
use statewalk_ui::{Finding, Step};

use crate::Run;

/// Of a path that could not be shortened, the terminal shows only the end.
const MOST_STEPS: usize = 20;

pub fn text(run: &Run, has_report: bool) -> String {
    let account = &run.account;
    let mut lines = vec![format!("{}.", account.verdict()), account.extent()];
    lines.extend(account.measures());
    lines.extend(account.warnings());
    lines.extend(
        account.notes.iter().filter(|note| note.kind == "property").map(|note| one_line(&note.message, 400)),
    );
    for finding in account.findings.iter().filter(|finding| !finding.known) {
        lines.push(String::new());
        lines.extend(finding_lines(account, finding));
    }
    let notes = if account.notes.is_empty() {
        String::new()
    } else {
        format!(" and {}", count(account.notes.len(), "note"))
    };
    let report = if has_report {
        format!("The report, with the map{notes}: {}", run.report().display())
    } else {
        "The report could not be written.".to_owned()
    };
    lines.extend([String::new(), report, String::new()]);
    lines.join("\n")
}

fn finding_lines(account: &Account, finding: &Finding) -> Vec<String> {
    let failure = &finding.failure;
    let mut lines = vec![format!("[{}] {}", failure.kind, one_line(&failure.message, 400))];
    lines.extend(failure.stack.first().map(|frame| format!("    {}", one_line(&frame.to_string(), 200))));
    let left_out = finding.steps.len().saturating_sub(MOST_STEPS);
    if finding.steps.is_empty() {
        lines.push(format!("  {}", no_steps(finding)));
    } else if left_out > 0 {
        lines.push(format!("  After {} that the report lists:", count(left_out, "step")));
    }
    lines.extend(
        finding
            .steps
            .iter()
            .enumerate()
            .skip(left_out)
            .map(|(index, step)| format!("  {}. {step}", index + 1)),
    );
    lines.push(format!("  {}: {}", finding.reliability(), account.replay_command(finding)));
    lines
}

pub fn json(run: &Run) -> Value {
    let account = &run.account;
    json!({
        "run": account.folder,
        "steps": account.survey.model.steps,
        "seconds": account.time.as_secs_f64(),
        "screens": account.survey.model.screens.len(),
        "states": account.survey.model.states.len(),
        "transitions": account.survey.model.transitions().count(),
        "accuracy": account.survey.model.accuracy().share(),
        "repeated_steps": account.survey.model.accuracy().repeated,
        "code_coverage": account.coverage.as_ref().map(|coverage| json!({ "covered": coverage.lines_run(), "total": coverage.lines() })),
        "stopped": account.stopped,
        "notes": account.notes,
        "findings": account.findings.iter().map(finding_json).collect::<Vec<_>>(),
    })
}

pub fn step_json(step: &Step) -> Value {
    let mut value = json!(step);
    value["description"] = step.to_string().into();
    value
}

fn finding_json(finding: &Finding) -> Value {
    let mut value = json!(finding);
    value["stack"] = json!(finding.failure.stack);
    value["steps"] = finding.steps.iter().map(step_json).collect();
    value
}
