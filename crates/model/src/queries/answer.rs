//! Holds the verdict on a question about a run, with the steps that show it.

use statewalk_ui::{Finding, Path};

use super::question::CtlQuestion;
use crate::ScreenId;

#[derive(Clone, Debug, Default)]
pub struct CtlAnswer {
    pub holds: bool,
    pub conclusive: bool,
    /// Whether it depends on a path that the app was never seen to take whole from a reset. It is then not conclusive.
    pub is_unconfirmed: bool,
    pub vacuity: Option<String>,
    pub evidence: Option<EvidencePath>,
}

impl CtlAnswer {
    /// Lets a finding of the property settle the answer. A finding's steps were shortened, and so may be fewer.
    pub fn given(self, question: &CtlQuestion, findings: &[Finding]) -> Self {
        let own = findings.iter().find(|finding| finding.failure.id == question.failure().id);
        let Some(finding) = own else { return self };
        let steps = self.evidence.as_ref().map_or(0, |evidence| evidence.steps.len());
        if !self.holds && self.conclusive && steps <= finding.steps.len() {
            return self;
        }
        let evidence =
            EvidencePath { steps: finding.steps.clone(), is_confirmed: true, ..Default::default() };
        Self { holds: false, conclusive: true, evidence: Some(evidence), ..Self::default() }
    }

    pub fn verdict(&self) -> &'static str {
        match (self.holds, self.conclusive) {
            (true, _) if self.is_unconfirmed => "Holds, unconfirmed",
            (false, _) if self.is_unconfirmed => "Fails, unconfirmed",
            (true, true) => "Holds",
            (true, false) => "Holds so far",
            (false, true) => "Fails",
            (false, false) => "Fails so far",
        }
    }
}

/// A counterexample or a witness.
#[derive(Clone, Debug, Default)]
pub struct EvidencePath {
    pub steps: Path,
    /// In a lasso, how many steps come before the loop.
    pub loop_start: Option<usize>,
    /// The name of the screen on which it ends.
    pub screen: Option<String>,
    /// The screen of each state on the path.
    pub screens: Vec<ScreenId>,
    /// How many actions have not been tried at its end.
    pub untried: usize,
    /// Whether the app has taken these steps in one piece from a reset, and they did what they claim.
    pub is_confirmed: bool,
    /// Whether the app has taken them again since the stored run.
    pub is_replayed: bool,
}
