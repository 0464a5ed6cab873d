//! Compiles a formula into a list of gates whose only temporal operators are the existential ones.
//!
//! Each gate comes after those that it reads. Its value says where it is true and where it is false, and in a partial
//! structure some states are in neither set.

use std::fmt::Display;

use crate::PathQuantifier::{Exists, ForAll};
use crate::TemporalOperator::{Finally, Globally, Next};
use crate::check::operators::FairPaths;
use crate::graph::{StateSet, complement};
use crate::{Formula, PathQuantifier, StepBounds, TemporalOperator, TruthSets};

/// Each one costs as much as a check of the formula.
const MAX_VACUITY_CHECKS: usize = 32;

pub type GateId = usize;

pub enum FormulaGate {
    Given(TruthSets),
    Not(GateId),
    All(Vec<GateId>),
    Next(GateId),
    Until { hold: GateId, goal: GateId, bounds: Option<StepBounds> },
    Release { stop: GateId, keep: GateId, bounds: Option<StepBounds> },
}

/// A part of the formula that may make no difference to it.
pub struct VacuityCandidate<'f> {
    pub id: GateId,
    /// The value of this part that makes the formula hardest to meet.
    pub worst: bool,
    pub text: &'f dyn Display,
}

pub struct FormulaCircuit<'f> {
    pub gates: Vec<FormulaGate>,
    /// Outer parts come before the parts within them.
    pub vacuity_candidates: Vec<VacuityCandidate<'f>>,
}

/// How the temporal gates are worked out.
#[derive(Clone, Copy)]
pub enum GateSemantics<'p> {
    /// A gate is true where a path of known states shows it, and false everywhere else.
    TwoValued(&'p FairPaths<'p>),
    /// A gate is true where a path that must exist shows it, and false where no path that may exist could.
    ThreeValued { must: &'p FairPaths<'p>, may: &'p FairPaths<'p> },
}

impl<'f> FormulaCircuit<'f> {
    pub fn new<A: Display>(formula: &'f Formula<A>, size: usize, label: &dyn Fn(&A) -> TruthSets) -> Self {
        let circuit = Self { gates: Vec::new(), vacuity_candidates: Vec::new() };
        let mut builder = CircuitBuilder { circuit, size, label };
        builder.add(formula, Some(true));
        builder.circuit.vacuity_candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.id));
        builder.circuit
    }

    pub fn root(&self) -> GateId {
        self.gates.len() - 1
    }

    /// Says of each gate whether a path can show it to be false, and whether a path can show it to be true.
    pub fn has_path(&self) -> Vec<[bool; 2]> {
        let mut all: Vec<[bool; 2]> = Vec::new();
        for gate in &self.gates {
            all.push(match gate {
                FormulaGate::Given(_) => [false; 2],
                FormulaGate::Not(inner) => [all[*inner][1], all[*inner][0]],
                FormulaGate::All(parts) => [0, 1].map(|value| parts.iter().any(|&part| all[part][value])),
                _ => [false, true],
            });
        }
        all
    }

    /// Computes the values of all gates, given those of the first gates in `known`.
    pub fn values(&self, mut known: Vec<TruthSets>, logic: GateSemantics<'_>) -> Vec<TruthSets> {
        for gate in &self.gates[known.len()..] {
            known.push(value(gate, &known, logic));
        }
        known
    }

    /// Says why a formula that holds does so for no good reason, after Beer, Ben-David, Eisner and Rodeh.
    ///
    /// A part makes no difference if the formula holds with the worst value in its place. The condition of an
    /// implication is not tried, because nothing is wrong with a demand that is met everywhere.
    pub fn vacuity(
        &self,
        values: &[TruthSets],
        logic: GateSemantics<'_>,
        start: &StateSet,
    ) -> Option<String> {
        if start.is_clear() {
            return Some("no fair path starts in an initial state".to_owned());
        }
        let idle = self.vacuity_candidates.iter().take(MAX_VACUITY_CHECKS).find(|candidate| {
            let mut known = values[..candidate.id].to_vec();
            known.push(TruthSets::constant(start.len(), candidate.worst));
            start.is_subset(&self.values(known, logic)[self.root()].yes)
        })?;
        let worst = if idle.worst { "TRUE" } else { "FALSE" };
        Some(format!("it holds even with {worst} in place of {}", idle.text))
    }
}

pub fn value(gate: &FormulaGate, values: &[TruthSets], logic: GateSemantics<'_>) -> TruthSets {
    let (GateSemantics::TwoValued(paths) | GateSemantics::ThreeValued { must: paths, .. }) = logic;
    let size = paths.graph.size();
    match *gate {
        FormulaGate::Given(ref label) => {
            let mut label = label.clone();
            label.yes.grow(size);
            label.no.grow(size);
            label
        }
        FormulaGate::Not(id) => TruthSets { yes: values[id].no.clone(), no: values[id].yes.clone() },
        FormulaGate::All(ref ids) => ids.iter().fold(TruthSets::constant(size, true), |mut all, &id| {
            all.yes.intersect_with(&values[id].yes);
            all.no.union_with(&values[id].no);
            all
        }),
        _ => {
            let yes = temporal(gate, paths, |id| values[id].yes.clone());
            let GateSemantics::ThreeValued { may, .. } = logic else { return TruthSets::from(yes) };
            TruthSets { yes, no: complement(&temporal(gate, may, |id| complement(&values[id].no))) }
        }
    }
}

pub fn temporal(gate: &FormulaGate, paths: &FairPaths<'_>, input: impl Fn(GateId) -> StateSet) -> StateSet {
    match *gate {
        FormulaGate::Next(goal) => paths.next(&input(goal)),
        FormulaGate::Until { hold, goal, bounds } => paths.until(&input(hold), &input(goal), bounds),
        FormulaGate::Release { stop, keep, bounds } => paths.release(&input(stop), &input(keep), bounds),
        _ => unreachable!("a connective needs no paths"),
    }
}

struct CircuitBuilder<'f, 'l, A> {
    circuit: FormulaCircuit<'f>,
    size: usize,
    label: &'l dyn Fn(&A) -> TruthSets,
}

impl<'f, A: Display> CircuitBuilder<'f, '_, A> {
    fn push(&mut self, gate: FormulaGate) -> GateId {
        self.circuit.gates.push(gate);
        self.circuit.root()
    }

    fn not(&mut self, id: GateId) -> GateId {
        self.push(FormulaGate::Not(id))
    }

    /// An empty conjunction is true in states that are not known, too.
    fn constant(&mut self, value: bool) -> GateId {
        let truth = self.push(FormulaGate::All(Vec::new()));
        if value { truth } else { self.not(truth) }
    }

    fn any(&mut self, ids: Vec<GateId>) -> GateId {
        let negated = ids.into_iter().map(|id| self.not(id)).collect();
        let none = self.push(FormulaGate::All(negated));
        self.not(none)
    }

    /// Adds a part of a formula. It `is_optional` if the formula around it could be met without it.
    fn add_part(&mut self, part: &'f Formula<A>, wanted: Option<bool>, is_optional: bool) -> GateId {
        let id = self.add(part, wanted);
        if let Some(wanted) = wanted
            && is_optional
            && !matches!(part, Formula::Constant(_))
        {
            self.circuit.vacuity_candidates.push(VacuityCandidate { id, worst: !wanted, text: part });
        }
        id
    }

    /// `wanted` is the value that helps the whole formula. A condition, or a side of `<->`, has none.
    fn add(&mut self, formula: &'f Formula<A>, wanted: Option<bool>) -> GateId {
        match formula {
            Formula::Constant(value) => self.constant(*value),
            Formula::Atom(atom) => {
                let label = (self.label)(atom);
                assert!(label.yes.len() == self.size && label.no.len() == self.size, "{atom} has all states");
                self.push(FormulaGate::Given(label))
            }
            Formula::Not(inner) => {
                let inner = self.add(inner, wanted.map(|wanted| !wanted));
                self.not(inner)
            }
            Formula::All(parts) | Formula::Any(parts) => {
                let is_any = matches!(formula, Formula::Any(_));
                let ids =
                    parts.iter().map(|part| self.add_part(part, wanted, wanted == Some(is_any))).collect();
                if is_any { self.any(ids) } else { self.push(FormulaGate::All(ids)) }
            }
            Formula::Implies(sides) => {
                let condition = self.add(&sides[0], None);
                let ids = vec![self.not(condition), self.add_part(&sides[1], wanted, wanted == Some(true))];
                self.any(ids)
            }
            Formula::Iff(sides) => {
                let ids = vec![self.add(&sides[0], None), self.add(&sides[1], None)];
                let (both, one) = (self.push(FormulaGate::All(ids.clone())), self.any(ids));
                let neither = self.not(one);
                self.any(vec![both, neither])
            }
            Formula::Temporal(quantifier, operator, inner) => {
                let inner = self.add(inner, wanted);
                self.temporal(*quantifier, *operator, inner)
            }
            Formula::Until(quantifier, bounds, sides) => {
                let hold = self.add_part(&sides[0], wanted, wanted == Some(true));
                let goal = self.add(&sides[1], wanted);
                self.until(*quantifier, hold, goal, *bounds)
            }
        }
    }

    fn temporal(&mut self, quantifier: PathQuantifier, operator: TemporalOperator, inner: GateId) -> GateId {
        let (dual_quantifier, dual_operator) = match (quantifier, operator) {
            (Exists, Next) => return self.push(FormulaGate::Next(inner)),
            (_, Finally(bounds)) => {
                let hold = self.constant(true);
                return self.until(quantifier, hold, inner, bounds);
            }
            (ForAll, Next) => (Exists, Next),
            (ForAll, Globally(bounds)) => (Exists, Finally(bounds)),
            (Exists, Globally(bounds)) => (ForAll, Finally(bounds)),
        };
        let negated = self.not(inner);
        let opposite = self.temporal(dual_quantifier, dual_operator, negated);
        self.not(opposite)
    }

    fn until(
        &mut self,
        quantifier: PathQuantifier,
        hold: GateId,
        goal: GateId,
        bounds: Option<StepBounds>,
    ) -> GateId {
        if quantifier == Exists {
            return self.push(FormulaGate::Until { hold, goal, bounds });
        }
        let (stop, keep) = (self.not(hold), self.not(goal));
        let escapes = self.push(FormulaGate::Release { stop, keep, bounds });
        self.not(escapes)
    }
}
