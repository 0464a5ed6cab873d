//! A formula over queries, and its answer on the walks as they stand.

use std::collections::HashMap;

use statewalk_ctl::{Confirmation, Formula, Proposition, Set, State, Verdict, parse, set_of};
use statewalk_diagnostic::Fault;
use statewalk_ui::{Digest, Failure, FailureKind, Gesture};

use super::answer::{Answer, Evidence};
use super::graph::{StateGraph, Trail};
use super::query::Query;
use super::walks::Walks;
use crate::Scene;

#[derive(Clone, Debug)]
pub struct Question {
    pub name: Option<String>,
    pub text: String,
    pub formula: Formula<Query>,
    pub fairness: Vec<Formula<Query>>,
    pub(super) scope: Scope,
}

/// The states of which a formula `AG f` asks `f`.
#[derive(Clone, Debug)]
pub(super) enum Scope {
    All,
    /// Those where `f` fails whatever their untried actions do, or whatever the untried exits of their screens do.
    Explored,
    /// Those of the first visits.
    Visits(usize),
    /// As `All`, but a value that was never typed could make it hold.
    AnyValue,
}

/// An answer, with what is needed to take it further.
pub struct Examined {
    pub answer: Answer,
    pub graph: StateGraph,
    /// Where the graph's own path for it ends.
    pub end: Option<State>,
    pub hinges: Set,
    /// What the app could be sent along to confirm the answer or to shorten its evidence, the most promising first.
    pub proposals: Vec<Trail>,
    /// Its evidence, if only the stored run has taken that.
    pub unrepeated: Option<Trail>,
}

impl Question {
    pub fn new(text: &str) -> Result<Self, Fault> {
        let formula = Formula::of(&parse(text)?, &mut |leaf| Query::of(leaf, text))?;
        Ok(Self { name: None, text: text.to_owned(), formula, fairness: Vec::new(), scope: Scope::All })
    }

    /// Counts only the paths on which this holds again and again.
    pub fn assume(&mut self, text: &str) -> Result<(), Fault> {
        self.fairness.push(Formula::of_constraint(&parse(text)?, &mut |leaf| Query::of(leaf, text))?);
        Ok(())
    }

    /// As asked only of the states that have been visited so far.
    pub fn about(&self, walks: &Walks) -> Self {
        Self { scope: Scope::Visits(walks.visits.len()), ..self.clone() }
    }

    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        [&self.formula].into_iter().chain(&self.fairness).flat_map(Formula::atoms)
    }

    /// Whether one scene can show that it fails.
    pub fn is_invariant(&self) -> bool {
        let is_local = |inner: &Formula<Query>| !inner.is_temporal() && self.queries().all(Query::is_local);
        self.fairness.is_empty() && self.formula.everywhere().is_some_and(is_local)
    }

    pub fn is_broken_by(&self, scene: &Scene, is_home: bool) -> bool {
        self.formula.everywhere().and_then(|inner| inner.value(&|query| query.read(scene, is_home)))
            == Some(false)
    }

    /// Its name and its formula.
    pub fn title(&self) -> String {
        let formula = self.text.split_whitespace().collect::<Vec<_>>().join(" ");
        self.name.as_ref().map_or(formula.clone(), |name| format!("{name}: {formula}"))
    }

    /// The id rests on the formula and its constraints, whatever their spacing.
    pub fn failure(&self) -> Failure {
        let formulas = [&self.formula].into_iter().chain(&self.fairness);
        let digest = formulas
            .fold(Digest::of("property"), |all, formula| all.text(&formula.to_string().replace(' ', "")));
        Failure {
            id: digest.to_string()[..8].to_owned(),
            kind: FailureKind::Property,
            message: format!("Does not hold: {}", self.title()),
            stack: Vec::new(),
            trigger: None,
        }
    }

    pub fn examine(&self, walks: &Walks) -> Examined {
        let graph = StateGraph::new(walks, self.queries());
        let fairness: Vec<_> = self.fairness.iter().map(|each| graph.labelled(walks, each)).collect();
        let (formula, verdict) = self.verdict(walks, &graph, &fairness);
        let places: HashMap<_, _> =
            self.queries().map(|query| (query.to_string(), walks.place_of(query))).collect();
        let was_seen = |atom: &Proposition, visit| {
            places.get(&atom.text).is_none_or(|&place| graph.was_seen(place, visit))
        };
        let confirmation = graph.structure.confirm(&formula, &fairness, &graph.history(walks), &was_seen);

        let own = verdict.path.as_ref().map(|path| {
            let trail = Trail { first: path.states[0], hops: graph.hops(walks, &path.states) };
            let loop_start = path.loop_start.map(|start| graph.hops(walks, &path.states[..=start]).len());
            (walks.walked(&graph, &trail), trail, loop_start)
        });
        let (mut proposals, mut unrepeated) = (Vec::new(), None);
        if let Some((walked, trail, _)) = &own
            && walked.is_none_or(|visit| visit < walks.stored)
        {
            proposals.push(trail.clone());
        }
        let mut answer = Answer {
            holds: verdict.holds,
            conclusive: false,
            is_unconfirmed: false,
            vacuity: None,
            evidence: None,
        };
        if let Confirmation::Shown { holds, path } = &confirmation {
            (answer.holds, answer.conclusive) = (*holds, *holds || !self.may_need_a_value(walks));
            if let Some(path) = path {
                answer.evidence = Some(Evidence::taken(walks, &graph, path.visit, path.loop_start));
                unrepeated = (path.visit < walks.stored).then(|| graph.trail_to(walks, path.visit));
            }
        } else {
            answer.evidence = own.as_ref().map(|(walked, trail, loop_start)| match walked {
                Some(visit) if !verdict.conclusive => Evidence::taken(walks, &graph, *visit, *loop_start),
                _ => Evidence::proposed(walks, &graph, trail, *loop_start),
            });
            answer.is_unconfirmed =
                verdict.conclusive || answer.evidence.as_ref().is_some_and(|evidence| !evidence.is_confirmed);
        }
        if let Confirmation::Lacks { visit, states } = &confirmation {
            proposals.extend(ways_to_confirm(walks, &graph, *visit, states));
        }
        if answer.holds {
            let unseen = self.queries().find(|query| !query.needs_finding() && !walks.has_found(query));
            answer.vacuity = unseen.map(|query| format!("{query} was never true")).or(verdict.vacuity);
        }
        let end = own.map(|(_, trail, _)| trail.end());
        Examined { answer, end, hinges: verdict.hinges, proposals, unrepeated, graph }
    }

    fn may_need_a_value(&self, walks: &Walks) -> bool {
        matches!(self.scope, Scope::AnyValue)
            && walks.ways.iter().any(|way| matches!(way.step.gesture, Gesture::Type { .. }))
    }

    /// With the formula that it is of, which says the scope too.
    fn verdict(
        &self,
        walks: &Walks,
        graph: &StateGraph,
        fairness: &[Formula<Proposition>],
    ) -> (Formula<Proposition>, Verdict) {
        let formula = graph.labelled(walks, &self.formula);
        let check = |formula: Formula<Proposition>| {
            let verdict = graph.structure.check(&formula, fairness);
            (formula, verdict)
        };
        let within = |inner: &Formula<Proposition>, states: Set| {
            check(inner.clone().wherever(Proposition::new("", states)))
        };
        match (&self.scope, formula.everywhere().zip(self.formula.everywhere())) {
            (Scope::Visits(count), Some((inner, _))) => {
                within(inner, set_of(graph.size(), |node| graph.node_of[..*count].contains(&(node as State))))
            }
            (Scope::Explored, Some((inner, asked))) => {
                let screens = StateGraph::of_screens(walks, self.queries());
                let on_screens = screens.structure.settled(&screens.labelled(walks, asked)).no;
                let mut failing = graph.structure.settled(inner).no;
                let visits = graph.node_of.iter().zip(&screens.node_of);
                failing.extend(
                    visits
                        .filter(|(_, screen)| on_screens.contains(**screen as usize))
                        .map(|(&node, _)| node as usize),
                );
                match within(inner, failing) {
                    failed if !failed.1.holds => failed,
                    _ => {
                        let (formula, verdict) = check(formula);
                        (formula, Verdict { holds: true, vacuity: None, path: None, ..verdict })
                    }
                }
            }
            _ => check(formula),
        }
    }
}

/// To a visit and on through these states. A replay looks into closed menus only at its end, so where those hide
/// anything, each beginning of the path is one more.
fn ways_to_confirm(walks: &Walks, graph: &StateGraph, visit: usize, states: &[State]) -> Vec<Trail> {
    let mut whole = graph.trail_to(walks, visit);
    let known = whole.hops.len();
    whole.hops.extend(graph.hops(walks, states));
    let mut trails = vec![whole.clone()];
    if graph.has_guesses() {
        trails.extend((known..whole.hops.len()).map(|hops| whole.beginning(hops)));
    }
    trails
}
