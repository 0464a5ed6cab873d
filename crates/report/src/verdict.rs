//! Sums a run up: its findings, the checks that fail, and whether it ran to its end.

use statewalk_model::queries::{CtlAnswer, CtlQuestion};
use statewalk_ui::RunStopReason;
use statewalk_ui::text::{count, one_line};

use crate::RunReport;

impl RunReport {
    /// Counts the findings that the baseline lacks.
    pub fn new_findings(&self) -> usize {
        self.findings.iter().filter(|finding| !finding.known).count()
    }

    /// The checks that do not hold. One that has given a finding counts as that.
    pub fn failing_checks(&self) -> impl Iterator<Item = &(CtlQuestion, CtlAnswer)> {
        self.checks.iter().filter(|(question, answer)| {
            !answer.holds && self.findings.iter().all(|finding| finding.failure.id != question.failure().id)
        })
    }

    /// Those of the failing checks that no further exploring could change.
    pub fn failed_checks(&self) -> impl Iterator<Item = &(CtlQuestion, CtlAnswer)> {
        self.failing_checks().filter(|(_, answer)| answer.conclusive)
    }

    /// A sentence for each property that could not be judged, and for each check that has failed.
    pub fn complaints(&self) -> impl Iterator<Item = String> {
        let on_properties = self.notes.iter().filter(|note| note.kind == "property");
        let failed = self.failed_checks().map(|(question, answer)| {
            let name = question.name.as_ref().unwrap_or(&question.text);
            format!("The check \"{name}\" failed. {}", question.complaint(answer))
        });
        on_properties.map(|note| note.message.clone()).chain(failed).map(|text| one_line(&text, 400))
    }

    fn was_cut_short(&self) -> bool {
        matches!(self.stopped, RunStopReason::Interrupted | RunStopReason::FailFast | RunStopReason::Error)
    }

    pub fn verdict(&self) -> String {
        let new = self.new_findings();
        let mut verdict = match (new, self.findings.len() - new) {
            (0, _) if self.stopped == RunStopReason::Error => {
                return "No verdict, since the run could not go on".to_owned();
            }
            (0, 0) => "No findings".to_owned(),
            (new, 0) => count(new, "finding"),
            (0, known) => format!("No new findings, and {known} that the baseline has"),
            (new, known) => format!("{}, and {known} that the baseline has", count(new, "new finding")),
        };
        let failed = self.failed_checks().count();
        if failed > 0 {
            verdict +=
                &format!(", {} {} failed", if new == 0 { "but" } else { "and" }, count(failed, "check"));
        }
        if self.was_cut_short() {
            verdict += "; the run was cut short";
        }
        verdict
    }

    /// The verdict's CSS class. It is good only if nothing is wrong or in doubt.
    pub(crate) fn tone(&self) -> &'static str {
        let new = || self.findings.iter().filter(|finding| !finding.known);
        if new().any(|finding| finding.reproduced > 0)
            || self.failed_checks().count() > 0
            || self.error().is_some()
        {
            "bad"
        } else if new().count() > 0 || self.failing_checks().count() > 0 || self.was_cut_short() {
            "warn"
        } else {
            "good"
        }
    }
}
