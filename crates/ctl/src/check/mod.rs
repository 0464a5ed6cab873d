//! Checks a formula on a Kripke structure, which may be partial.
//!
//! The verdict is that of the known graph. It is conclusive if it is also that of three-valued checking (Bruns and
//! Godefroid), in which each open state may lead to one more state, of which nothing is known.

pub mod circuit;
mod cycles;
mod inconclusive;
pub mod operators;
pub mod witness;

use std::fmt::{self, Display};
use std::rc::Rc;

use crate::check::circuit::{FormulaCircuit, GateSemantics};
use crate::check::operators::FairPaths;
use crate::graph::{StateIndex, StateSet, TransitionGraph, complement, everything, set_of, states};
use crate::{Formula, WitnessPath};
use witness::WitnessSearch;

/// Where something is known to be true, and where false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TruthSets {
    pub yes: StateSet,
    pub no: StateSet,
}

impl TruthSets {
    pub fn new(size: usize, value: impl Fn(usize) -> Option<bool>) -> Self {
        let where_it_is = |wanted| set_of(size, |state| value(state) == Some(wanted));
        Self { yes: where_it_is(true), no: where_it_is(false) }
    }

    pub(crate) fn constant(size: usize, value: bool) -> Self {
        Self::from(if value { everything(size) } else { StateSet::with_capacity(size) })
    }

    pub(crate) fn side(&self, value: bool) -> &StateSet {
        if value { &self.yes } else { &self.no }
    }

    pub(crate) fn unknown(&self) -> StateSet {
        complement(&(&self.yes | &self.no))
    }
}

impl From<StateSet> for TruthSets {
    fn from(yes: StateSet) -> Self {
        Self { no: complement(&yes), yes }
    }
}

/// An atom, with the states in which it holds.
#[derive(Clone, Debug)]
pub struct Proposition {
    pub text: String,
    pub label: Rc<TruthSets>,
}

impl Proposition {
    pub fn new(text: impl Into<String>, label: impl Into<TruthSets>) -> Self {
        Self { text: text.into(), label: Rc::new(label.into()) }
    }
}

impl Display for Proposition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[derive(Debug)]
pub struct CtlVerdict {
    /// Whether the formula holds in every fair initial state.
    pub holds: bool,
    /// Whether the verdict stays the same, however the unknown parts turn out.
    pub conclusive: bool,
    /// Why it holds for no good reason, if it does.
    pub vacuity: Option<String>,
    /// A counterexample or a witness, where one path can show anything.
    pub path: Option<WitnessPath>,
    /// More must be known about these states before the verdict is conclusive.
    pub states_to_explore: StateSet,
}

pub struct KripkeStructure {
    graph: TransitionGraph,
    initial: StateSet,
    open: StateSet,
    /// The states that are known to have no successor.
    pub(crate) terminal: StateSet,
    /// The graphs of the edges that must and that may exist, with one extra state. A closed structure has neither.
    bounds: Option<[TransitionGraph; 2]>,
}

impl KripkeStructure {
    /// A state with no successor stays as it is for ever.
    pub fn new(size: usize, edges: &[(StateIndex, StateIndex)], initial: StateSet) -> Self {
        Self::partial(size, edges, initial, StateSet::with_capacity(size))
    }

    /// Builds a structure in which the `open` states may have more successors.
    pub fn partial(
        size: usize,
        edges: &[(StateIndex, StateIndex)],
        initial: StateSet,
        open: StateSet,
    ) -> Self {
        let mut ends = everything(size);
        edges.iter().for_each(|&(from, _)| ends.remove(from as usize));
        let stays = |set: &StateSet| states(set).map(|state| (state, state)).collect::<Vec<_>>();
        let with = |size, more: &[(StateIndex, StateIndex)]| {
            TransitionGraph::new(size, edges.iter().chain(more).copied())
        };
        let terminal = &ends & &complement(&open);
        let bounds = (!open.is_clear()).then(|| {
            let exits = open.ones().chain([size]).map(|state| (state as StateIndex, size as StateIndex));
            let may: Vec<_> = stays(&ends).into_iter().chain(exits).collect();
            [with(size + 1, &stays(&terminal)), with(size + 1, &may)]
        });
        Self { graph: with(size, &stays(&ends)), initial, open, terminal, bounds }
    }

    pub fn graph(&self) -> &TransitionGraph {
        &self.graph
    }

    pub fn initial(&self) -> &StateSet {
        &self.initial
    }

    pub fn open(&self) -> &StateSet {
        &self.open
    }

    pub fn check(&self, formula: &Formula<Proposition>, fairness: &[Formula<Proposition>]) -> CtlVerdict {
        let constraints = self.constraints(fairness);
        let circuit = self.circuit(formula);
        let paths = FairPaths::new(&self.graph, constraints.iter().map(|label| label.yes.clone()).collect());
        let (logic, initial) = (GateSemantics::TwoValued(&paths), &self.initial & &paths.fair);
        let values = circuit.values(Vec::new(), logic);
        let holds = initial.is_subset(&values[circuit.root()].yes);
        let mut verdict = CtlVerdict {
            holds,
            conclusive: true,
            vacuity: if holds { circuit.vacuity(&values, logic, &initial) } else { None },
            path: WitnessSearch::new(&circuit, &values, &paths).find(&initial, holds),
            states_to_explore: StateSet::with_capacity(self.graph.size()),
        };
        let is_known = |label: &TruthSets| label.unknown().is_clear();
        if self.bounds.is_some() || !values.iter().chain(&constraints).all(is_known) {
            self.decide_conclusive(&mut verdict, &circuit, &constraints);
        }
        verdict
    }

    /// Finds where the formula is true and where it is false, however the unknown parts turn out.
    pub fn definite_values(&self, formula: &Formula<Proposition>) -> TruthSets {
        let ([must, may], circuit) = (self.must_and_may_paths(&[]), self.circuit(formula));
        let values = circuit.values(Vec::new(), GateSemantics::ThreeValued { must: &must, may: &may });
        let value = &values[circuit.root()];
        TruthSets { yes: self.known_states(&value.yes), no: self.known_states(&value.no) }
    }

    pub(crate) fn circuit<'f>(&self, formula: &'f Formula<Proposition>) -> FormulaCircuit<'f> {
        FormulaCircuit::new(formula, self.graph.size(), &|atom| TruthSets::clone(&atom.label))
    }

    pub(crate) fn constraints(&self, fairness: &[Formula<Proposition>]) -> Vec<TruthSets> {
        let paths = FairPaths::new(&self.graph, Vec::new());
        let values = |formula| self.circuit(formula).values(Vec::new(), GateSemantics::TwoValued(&paths));
        fairness.iter().filter_map(|formula| values(formula).pop()).collect()
    }

    /// Drops the extra state that stands for all unknown states.
    fn known_states(&self, set: &StateSet) -> StateSet {
        set_of(self.graph.size(), |state| set.contains(state))
    }

    pub(crate) fn must_and_may_paths(&self, constraints: &[TruthSets]) -> [FairPaths<'_>; 2] {
        let [must, may] = self.bounds.as_ref().map_or([&self.graph; 2], <[TransitionGraph; 2]>::each_ref);
        let sets = |fits: &dyn Fn(&TruthSets, usize) -> bool| {
            constraints.iter().map(|label| set_of(must.size(), |state| fits(label, state))).collect()
        };
        [
            FairPaths::new(must, sets(&|label, state| label.yes.contains(state))),
            FairPaths::new(may, sets(&|label, state| !label.no.contains(state))),
        ]
    }

    /// Finds out whether the verdict is conclusive. If it is, its path shows that too.
    fn decide_conclusive(
        &self,
        verdict: &mut CtlVerdict,
        circuit: &FormulaCircuit<'_>,
        constraints: &[TruthSets],
    ) {
        let [must, may] = self.must_and_may_paths(constraints);
        let values = circuit.values(Vec::new(), GateSemantics::ThreeValued { must: &must, may: &may });
        let initial = |paths: &FairPaths<'_>| {
            set_of(must.graph.size(), |state| self.initial.contains(state) && paths.fair.contains(state))
        };
        let (root, sure) = (&values[circuit.root()], initial(&must));
        verdict.conclusive =
            if verdict.holds { initial(&may).is_subset(&root.yes) } else { !sure.is_disjoint(&root.no) };
        if !verdict.conclusive {
            let mut states_to_explore =
                inconclusive::find(circuit, &values, must.graph, &self.open, initial(&may));
            // What is not known may make a path fair, too.
            states_to_explore.extend(self.open.ones().filter(|&state| !must.fair.contains(state)));
            verdict.states_to_explore = self.known_states(&states_to_explore);
        } else if verdict.path.is_some() {
            let starts = &sure & root.side(verdict.holds);
            let path = WitnessSearch::new(circuit, &values, &must).find(&starts, verdict.holds);
            verdict.path = path.or(verdict.path.take());
        }
    }
}
