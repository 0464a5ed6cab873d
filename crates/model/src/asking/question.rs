//! A formula over queries, and its answer on the walks as they stand.

use statewalk_ui::{Digest, Failure, FailureKind, Finding, Path};
use statewalk_verify::{Fault, Formula, Proposition, Set, State, Verdict, parse, set_of};

use super::graph::{Hop, StateGraph};
use super::query::Query;
use super::walks::Walks;
use crate::{Scene, ScreenId};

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
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub holds: bool,
    pub conclusive: bool,
    pub vacuity: Option<String>,
    pub evidence: Option<Evidence>,
}

impl Answer {
    /// A finding of the property settles it. Its steps may hold a reload or Back, which no graph does.
    pub fn given(self, question: &Question, findings: &[Finding]) -> Self {
        let own = findings.iter().find(|finding| finding.failure.id == question.failure().id);
        let Some(finding) = own.filter(|_| self.holds || !self.conclusive) else { return self };
        let evidence = Evidence {
            steps: finding.steps.clone(),
            loop_start: None,
            screen: None,
            screens: Vec::new(),
            untried: 0,
            is_confirmed: false,
        };
        Self { holds: false, conclusive: true, vacuity: None, evidence: Some(evidence) }
    }

    pub fn verdict(&self) -> &'static str {
        match (self.holds, self.conclusive) {
            (true, true) => "Holds",
            (true, false) => "Holds so far",
            (false, true) => "Fails",
            (false, false) => "Fails so far",
        }
    }
}

/// A counterexample or a witness.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub steps: Path,
    /// In a lasso, how many steps come before the loop.
    pub loop_start: Option<usize>,
    /// The name of the screen on which it ends.
    pub screen: Option<String>,
    /// That of each state on the way.
    pub screens: Vec<ScreenId>,
    /// How many actions have not been tried there.
    pub untried: usize,
    /// Whether the app has taken these steps from a reset since the run.
    pub is_confirmed: bool,
}

/// An answer, with what is needed to take it further.
pub struct Examined {
    pub answer: Answer,
    pub graph: StateGraph,
    /// The states of the evidence.
    pub path: Vec<State>,
    pub hinges: Set,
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
        let verdict = self.verdict(walks, &graph);
        let evidence = verdict.path.as_ref().map(|path| {
            let hops = graph.hops(walks, &path.states);
            let walked = walks.walked(&graph, path.states[0], &hops);
            let steps = |hops: &[Hop]| {
                hops.iter().filter_map(|hop| Some(hop.way.as_ref()?.step.clone())).collect::<Path>()
            };
            let end = path.states[path.states.len() - 1];
            Evidence {
                steps: steps(walked.as_ref().unwrap_or(&hops)),
                loop_start: path
                    .loop_start
                    .map(|start| steps(&graph.hops(walks, &path.states[..=start])).len()),
                screen: Some(graph.name(walks, end).to_owned()),
                screens: path.states.iter().map(|&state| graph.screen(state)).collect(),
                untried: graph.untried(end).len(),
                is_confirmed: walked.is_some(),
            }
        });
        let unseen = self.queries().find(|query| !query.needs_finding() && !walks.has_found(query));
        let vacuity = unseen
            .filter(|_| verdict.holds)
            .map(|query| format!("{query} was never true"))
            .or(verdict.vacuity);
        Examined {
            answer: Answer { holds: verdict.holds, conclusive: verdict.conclusive, vacuity, evidence },
            path: verdict.path.map(|path| path.states).unwrap_or_default(),
            hinges: verdict.hinges,
            graph,
        }
    }

    fn verdict(&self, walks: &Walks, graph: &StateGraph) -> Verdict {
        let formula = graph.labelled(walks, &self.formula);
        let fairness: Vec<_> = self.fairness.iter().map(|each| graph.labelled(walks, each)).collect();
        let check = |formula: &Formula<Proposition>| graph.structure.check(formula, &fairness);
        let within = |inner: &Formula<Proposition>, states: Set| {
            check(&inner.clone().wherever(Proposition::new("", states)))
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
                    failed if !failed.holds => failed,
                    _ => Verdict { holds: true, vacuity: None, path: None, ..check(&formula) },
                }
            }
            _ => check(&formula),
        }
    }
}
