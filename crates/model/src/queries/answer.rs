//! Holds the verdict on a question about a run, with the steps that show it.

use statewalk_ui::{Finding, Path};

use super::graph::{StateGraph, StatePath};
use super::question::CtlQuestion;
use super::visits::StateVisits;
use crate::ScreenId;

#[derive(Clone, Debug)]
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
        let evidence = EvidencePath {
            steps: finding.steps.clone(),
            loop_start: None,
            screen: None,
            screens: Vec::new(),
            untried: 0,
            is_confirmed: true,
            is_replayed: false,
        };
        Self {
            holds: false,
            conclusive: true,
            is_unconfirmed: false,
            vacuity: None,
            evidence: Some(evidence),
        }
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
#[derive(Clone, Debug)]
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

impl EvidencePath {
    /// `loop_start` counts the edges of the path.
    pub(super) fn proposed(
        visits: &StateVisits,
        graph: &StateGraph,
        path: &StatePath,
        loop_start: Option<usize>,
    ) -> Self {
        let states = std::iter::once(path.first).chain(path.edges.iter().map(|edge| edge.to));
        Self {
            steps: path.steps(path.edges.len()),
            loop_start: loop_start.map(|edges| path.steps(edges).len()),
            screen: Some(graph.name(visits, path.end()).to_owned()),
            screens: states.map(|state| graph.screen(state)).collect(),
            untried: graph.untried(path.end()).len(),
            is_confirmed: false,
            is_replayed: false,
        }
    }

    /// Returns the steps that led to a visit.
    pub(super) fn taken(
        visits: &StateVisits,
        graph: &StateGraph,
        visit: usize,
        loop_start: Option<usize>,
    ) -> Self {
        let steps = Self::proposed(visits, graph, &graph.path_to(visits, visit), loop_start);
        Self { is_confirmed: true, is_replayed: visit >= visits.stored, ..steps }
    }
}
