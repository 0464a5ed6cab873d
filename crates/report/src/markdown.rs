//! Writes Markdown for a pull request or a bug tracker. An app's text is escaped, and cannot mention anyone.

use itertools::Itertools;
use statewalk_ui::text::{count, one_line};
use statewalk_ui::{FailedTests, Finding, Step, TestOutcome};

use crate::{DiffReport, RunReport, SuiteReport, no_steps};

/// A comment on GitHub takes 65,536 characters.
const MOST_BYTES: usize = 55_000;
const MOST_STEPS: usize = 30;
const MOST_FRAMES: usize = 12;

fn text(text: &impl ToString) -> String {
    let escape = |c: char| match c {
        '@' | '#' => format!("\\{c}&#8203;"),
        '<' => "&lt;".to_owned(),
        '"' | '\'' | ',' | '?' | ';' | '%' | '/' => c.into(),
        _ if c.is_ascii_punctuation() => format!("\\{c}"),
        _ => c.into(),
    };
    one_line(&text.to_string(), 300).chars().map(escape).collect()
}

fn fenced(language: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().map(|line| one_line(&line, 1000) + "\n").collect();
    let fence = "`".repeat(body.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{body}{fence}\n")
}

fn steps(path: &[Step]) -> String {
    let skipped = path.len().saturating_sub(MOST_STEPS);
    let lead = (skipped > 0).then(|| format!("After {} that the report lists:\n\n", count(skipped, "step")));
    let numbered =
        path.iter().enumerate().skip(skipped).map(|(index, step)| format!("{}. {}\n", index + 1, text(step)));
    lead.into_iter().chain(numbered).collect()
}

/// Joins as many of the sections as fit.
fn joined(head: String, sections: impl Iterator<Item = String>) -> String {
    let (mut all, mut left_out) = (head, 0);
    for section in sections {
        if left_out == 0 && all.len() + section.len() < MOST_BYTES {
            all = all + "\n" + &section;
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 { format!("{all}\nThe report has {left_out} more.\n") } else { all }
}

pub fn bug_report(report: &RunReport, finding: &Finding) -> String {
    let failure = &finding.failure;
    let path =
        if finding.steps.is_empty() { format!("{}\n", no_steps(finding)) } else { steps(&finding.steps) };
    let title = format!("### {}: {}\n", failure.kind, text(&failure.message));
    let mut parts = vec![title, format!("In {}:\n", text(&report.target)), path];
    if !failure.stack.is_empty() {
        parts.push(fenced("", failure.stack.iter().take(MOST_FRAMES).map(ToString::to_string)));
    }
    parts.push(format!("It was {}. To see whether it is fixed:\n", finding.reliability()));
    parts.push(fenced("sh", [report.replay_command(finding)]));
    parts.join("\n")
}

pub fn run_markdown(report: &RunReport) -> String {
    let extent = [report.extent()].into_iter().chain(report.measures()).join(" ");
    let mut head = format!("## statewalk: {}\n\n{extent}\n", report.verdict());
    for warning in report.warnings().chain(report.error().map(str::to_owned)) {
        head += &format!("\n{}\n", text(&warning));
    }
    let findings =
        report.findings.iter().filter(|finding| !finding.known).map(|finding| bug_report(report, finding));
    let mut checks = String::new();
    for (question, answer) in report.checks.iter().filter(|(_, answer)| !answer.holds) {
        let doubt =
            if answer.is_unconfirmed { " (the app was not seen to do this in one piece)" } else { "" };
        let name = text(question.name.as_ref().unwrap_or(&question.text));
        checks += &format!("- {}: {name}{doubt}. {}\n", answer.verdict(), text(&question.complaint(answer)));
    }
    let checks = if checks.is_empty() { None } else { Some(format!("### Checks\n\n{checks}")) };
    joined(head, findings.chain(checks))
}

pub fn suite_markdown(report: &SuiteReport<'_>) -> String {
    let failures =
        TestOutcome::by_cause(report.outcomes).into_iter().map(|FailedTests { first, fault, others }| {
            let at = if fault.path.is_empty() { "" } else { "at " };
            let mut parts = vec![
                format!("### {}\n", text(&first.name)),
                fenced("", fault.lines().take(2)),
                format!("It failed {at}{}\n", text(&fault.place())),
                steps(&fault.path),
            ];
            if !others.is_empty() {
                parts.push(format!("{} failed for the same cause:\n", count(others.len(), "more test")));
                parts.push(
                    others
                        .iter()
                        .take(MOST_STEPS)
                        .map(|other| format!("- {}\n", text(&other.name)))
                        .collect(),
                );
            }
            parts.join("\n")
        });
    joined(format!("## statewalk: {}\n\nThe suite is {}.\n", report.verdict(), text(&report.suite)), failures)
}

pub fn diff_markdown(report: &DiffReport<'_>) -> String {
    let differences = report.comparison.differences.iter().map(|each| {
        let told = ["before", "after"].into_iter().zip(&each.only).flat_map(|(when, told)| {
            told.iter().take(MOST_FRAMES).map(move |said| format!("- Only {when}: it {}\n", text(said)))
        });
        let (name, screen) = (text(&each.name), text(&each.screen));
        let title = format!("### {} {}: {name}\n\nOn \"{screen}\".\n", each.subject, each.verb);
        [title, told.collect(), steps(&each.path)].iter().filter(|part| !part.is_empty()).join("\n")
    });
    joined(format!("## statewalk: {}\n\n{}\n", report.verdict(), report.extent()), differences)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_apps_text_makes_no_markup_link_or_mention() {
        assert_eq!(
            text(&"<b>*a*</b>\n[x](www.y) @ada `z`"),
            r"&lt;b\>\*a\*&lt;/b\> \[x\]\(www\.y\) \@&#8203;ada \`z\`"
        );
        assert_eq!(fenced("", ["a ```` b".to_owned()]), "`````\na ```` b\n`````\n");
    }
}
