//! Checks a formula over queries against the visits so far, and proposes paths that would confirm the answer.

use std::collections::HashMap;

use itertools::Itertools;
use statewalk_ctl::{
    CtlVerdict, Formula, Proposition, StateIndex, StateSet, VerdictConfirmation, parse, set_of,
};
use statewalk_diagnostic::Diagnostic;
use statewalk_ui::{Digest, Failure, FailureKind, Gesture};

use super::answer::CtlAnswer;
use super::graph::{StateGraph, StatePath};
use super::query::Query;
use super::visits::StateVisits;
use crate::ObservedScreen;

#[derive(Clone, Debug)]
pub struct CtlQuestion {
    pub name: Option<String>,
    pub text: String,
    pub formula: Formula<Query>,
    pub fairness: Vec<Formula<Query>>,
    pub(super) scope: QuestionScope,
    /// For a built-in check, what is wrong where it fails.
    pub(super) fault: Option<String>,
}

/// The states in which a formula `AG f` requires `f`.
#[derive(Clone, Debug)]
pub(super) enum QuestionScope {
    All,
    /// The states in which `f` fails whatever their untried actions do, or whatever their screens' untried exits do.
    Explored,
    /// The states of this many first visits.
    Visits(usize),
    /// All states, but a value that was never typed could make the formula hold.
    AnyValue,
}

/// An answer, with what a live check needs to confirm it.
pub struct CheckedQuestion {
    pub answer: CtlAnswer,
    pub graph: StateGraph,
    /// The state in which the graph's own counterexample or witness ends.
    pub end: Option<StateIndex>,
    pub hinges: StateSet,
    /// Paths on which the app could confirm the answer or shorten its evidence. The most promising is first.
    pub proposals: Vec<StatePath>,
    /// The path of the evidence, if only the stored run has taken it.
    pub unrepeated: Option<StatePath>,
}

impl CtlQuestion {
    pub fn new(text: &str) -> Result<Self, Diagnostic> {
        let formula = Formula::of(&parse(text)?, &mut |leaf| Query::of(leaf, text))?;
        let text = text.to_owned();
        Ok(Self { name: None, text, formula, fairness: Vec::new(), scope: QuestionScope::All, fault: None })
    }

    /// Counts only the paths on which this holds again and again.
    pub fn assume(&mut self, text: &str) -> Result<(), Diagnostic> {
        self.fairness.push(Formula::of_constraint(&parse(text)?, &mut |leaf| Query::of(leaf, text))?);
        Ok(())
    }

    /// Restricts the question to the states that have been visited so far.
    pub fn about(&self, visits: &StateVisits) -> Self {
        Self { scope: QuestionScope::Visits(visits.all.len()), ..self.clone() }
    }

    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        [&self.formula].into_iter().chain(&self.fairness).flat_map(Formula::atoms)
    }

    /// Whether one screen can show that it fails.
    pub fn is_invariant(&self) -> bool {
        let is_local = |inner: &Formula<Query>| !inner.is_temporal() && self.queries().all(Query::is_local);
        self.fairness.is_empty() && self.formula.as_invariant().is_some_and(is_local)
    }

    pub fn is_broken_by(&self, observed: &ObservedScreen, is_home: bool) -> bool {
        self.formula.as_invariant().and_then(|inner| inner.value(&|query| query.read(observed, is_home)))
            == Some(false)
    }

    /// Returns its name and its formula.
    pub fn title(&self) -> String {
        let formula = self.text.split_whitespace().join(" ");
        self.name.as_ref().map_or(formula.clone(), |name| format!("{name}: {formula}"))
    }

    /// The failure's id depends on the formula and its constraints, but not on their spacing.
    pub fn failure(&self) -> Failure {
        let formulas = [&self.formula].into_iter().chain(&self.fairness);
        let digest = formulas
            .fold(Digest::of("property"), |all, formula| all.text(&formula.to_string().replace(' ', "")));
        Failure {
            id: digest.to_string()[..8].to_owned(),
            kind: FailureKind::PROPERTY,
            message: format!("Does not hold: {}", self.title()),
            stack: Vec::new(),
            trigger: None,
        }
    }

    pub fn examine(&self, visits: &StateVisits) -> CheckedQuestion {
        let graph = StateGraph::new(visits, self.queries());
        let fairness: Vec<_> = self.fairness.iter().map(|each| graph.labelled(visits, each)).collect();
        let (formula, verdict) = self.verdict(visits, &graph, &fairness);
        let places: HashMap<_, _> =
            self.queries().map(|query| (query.to_string(), visits.index_of(query))).collect();
        let was_seen = |atom: &Proposition, visit| {
            places.get(&atom.text).is_none_or(|&place| graph.was_seen(place, visit))
        };
        let confirmation = graph.structure.confirm(&formula, &fairness, &graph.history(visits), &was_seen);

        let own = verdict.path.as_ref().map(|path| {
            let loop_start = path.loop_start.map(|start| graph.edges(visits, &path.states[..=start]).len());
            let path = StatePath { first: path.states[0], edges: graph.edges(visits, &path.states) };
            (visits.last_taken(&graph, &path), path, loop_start)
        });
        let (mut proposals, mut unrepeated) = (Vec::new(), None);
        if let Some((last_taken, path, _)) = &own
            && last_taken.is_none_or(|visit| visit < visits.stored)
        {
            proposals.push(path.clone());
        }
        let mut answer = CtlAnswer { holds: verdict.holds, ..CtlAnswer::default() };
        if let VerdictConfirmation::Confirmed { holds, path } = &confirmation {
            (answer.holds, answer.conclusive) = (*holds, *holds || !self.may_need_a_value(visits));
            if let Some(path) = path {
                answer.evidence = Some(graph.taken(visits, path.visit, path.loop_start));
                unrepeated = (path.visit < visits.stored).then(|| graph.path_to(visits, path.visit));
            }
        } else {
            answer.evidence = own.as_ref().map(|(last_taken, path, loop_start)| match last_taken {
                Some(visit) if !verdict.conclusive => graph.taken(visits, *visit, *loop_start),
                _ => graph.proposed(visits, path, *loop_start),
            });
            answer.is_unconfirmed =
                verdict.conclusive || answer.evidence.as_ref().is_some_and(|evidence| !evidence.is_confirmed);
        }
        if let VerdictConfirmation::NeedsRun { visit, states } = &confirmation {
            proposals.extend(graph.continuations(visits, *visit, states));
        }
        if answer.holds {
            let mut unnamed = self.queries().filter(|query| !query.needs_finding());
            let unseen = unnamed.find(|query| !visits.lookups[visits.index_of(query)].has_found);
            answer.vacuity = unseen.map(|query| format!("{query} was never true")).or(verdict.vacuity);
        }
        let end = own.map(|(_, path, _)| path.end());
        CheckedQuestion { answer, end, hinges: verdict.states_to_explore, proposals, unrepeated, graph }
    }

    fn may_need_a_value(&self, visits: &StateVisits) -> bool {
        matches!(self.scope, QuestionScope::AnyValue)
            && visits.taken_steps.iter().any(|taken| matches!(taken.step.gesture, Gesture::Type { .. }))
    }

    /// Returns the formula that was checked, which includes the scope, and the verdict on it.
    fn verdict(
        &self,
        visits: &StateVisits,
        graph: &StateGraph,
        fairness: &[Formula<Proposition>],
    ) -> (Formula<Proposition>, CtlVerdict) {
        let formula = graph.labelled(visits, &self.formula);
        let check = |formula: Formula<Proposition>| {
            let verdict = graph.structure.check(&formula, fairness);
            (formula, verdict)
        };
        let within = |inner: &Formula<Proposition>, states: StateSet| {
            check(inner.clone().always_when(Proposition::new("", states)))
        };
        match (&self.scope, formula.as_invariant().zip(self.formula.as_invariant())) {
            (QuestionScope::Visits(count), Some((inner, _))) => {
                let visited = &graph.node_of[..*count];
                within(inner, set_of(graph.size(), |node| visited.contains(&(node as StateIndex))))
            }
            (QuestionScope::Explored, Some((inner, asked))) => {
                let screens = StateGraph::of_screens(visits, self.queries());
                let on_screens = screens.structure.definite_values(&screens.labelled(visits, asked)).no;
                let mut failing = graph.structure.definite_values(inner).no;
                let visits = screens.node_of.iter().positions(|&screen| on_screens.contains(screen as usize));
                failing.extend(visits.map(|visit| graph.node_of[visit] as usize));
                let (restricted, verdict) = within(inner, failing);
                if !verdict.holds {
                    return (restricted, verdict);
                }
                let (formula, verdict) = check(formula);
                (formula, CtlVerdict { holds: true, vacuity: None, path: None, ..verdict })
            }
            _ => check(formula),
        }
    }
}
