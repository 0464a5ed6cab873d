//! A formula as a list of gates, each after those that it reads, with no operator but the existential ones.
//!
//! A gate's value is where it is true and where it is false. In a partial structure some states are in neither.

use std::fmt::Display;

use crate::graph::{Set, complement};
use crate::operators::Paths;
use crate::{Bounds, Formula, Label, Quantifier, Tense};

/// A gate's place in its circuit.
pub type Wire = usize;

pub enum Gate {
    Given(Label),
    Not(Wire),
    All(Vec<Wire>),
    Next(Wire),
    Until { hold: Wire, goal: Wire, bounds: Option<Bounds> },
    Release { stop: Wire, keep: Wire, bounds: Option<Bounds> },
}

impl Gate {
    pub fn is_truth(&self) -> bool {
        matches!(self, Self::All(parts) if parts.is_empty())
    }
}

/// A part of the formula that may make no difference to it.
pub struct Suspect<'f> {
    pub wire: Wire,
    /// The value of it with which the formula is hardest to meet.
    pub worst: bool,
    pub text: &'f dyn Display,
}

pub struct Circuit<'f> {
    pub gates: Vec<Gate>,
    /// The outer ones first.
    pub suspects: Vec<Suspect<'f>>,
}

/// How the temporal gates are worked out.
#[derive(Clone, Copy)]
pub enum Reading<'p> {
    /// A gate is true where a path of known states shows it, and else false.
    Seen(&'p Paths<'p>),
    /// It is true where a path that must exist shows it, and false where none that may exist could.
    Sure { must: &'p Paths<'p>, may: &'p Paths<'p> },
}

impl<'p> Reading<'p> {
    /// Those that can show something.
    pub fn paths(self) -> &'p Paths<'p> {
        match self {
            Self::Seen(paths) | Self::Sure { must: paths, .. } => paths,
        }
    }
}

impl<'f> Circuit<'f> {
    pub fn new<A: Display>(formula: &'f Formula<A>, size: usize, label: &dyn Fn(&A) -> Label) -> Self {
        let mut builder = Builder { circuit: Self { gates: Vec::new(), suspects: Vec::new() }, size, label };
        builder.add(formula, Some(true));
        builder.circuit.suspects.sort_by_key(|suspect| std::cmp::Reverse(suspect.wire));
        builder.circuit
    }

    pub fn root(&self) -> Wire {
        self.gates.len() - 1
    }

    /// Whether the gate, or one that it reads, speaks of more than one state.
    pub fn is_temporal(&self, wire: Wire) -> bool {
        let mut all: Vec<bool> = Vec::new();
        for gate in &self.gates[..=wire] {
            all.push(match gate {
                Gate::Given(_) => false,
                Gate::Not(inner) => all[*inner],
                Gate::All(parts) => parts.iter().any(|&part| all[part]),
                _ => true,
            });
        }
        all[wire]
    }

    /// The values of all gates, of which the first are `known`.
    pub fn values(&self, mut known: Vec<Label>, reading: Reading<'_>) -> Vec<Label> {
        for gate in &self.gates[known.len()..] {
            known.push(value(gate, &known, reading));
        }
        known
    }
}

pub fn value(gate: &Gate, values: &[Label], reading: Reading<'_>) -> Label {
    let size = reading.paths().graph.size();
    match *gate {
        Gate::Given(ref label) => {
            let mut label = label.clone();
            label.yes.grow(size);
            label.no.grow(size);
            label
        }
        Gate::Not(wire) => Label { yes: values[wire].no.clone(), no: values[wire].yes.clone() },
        Gate::All(ref wires) => wires.iter().fold(Label::constant(size, true), |mut all, &wire| {
            all.yes.intersect_with(&values[wire].yes);
            all.no.union_with(&values[wire].no);
            all
        }),
        _ => {
            let yes = temporal(gate, reading.paths(), |wire| values[wire].yes.clone());
            let Reading::Sure { may, .. } = reading else { return Label::from(yes) };
            Label { yes, no: complement(&temporal(gate, may, |wire| complement(&values[wire].no))) }
        }
    }
}

pub fn temporal(gate: &Gate, paths: &Paths<'_>, input: impl Fn(Wire) -> Set) -> Set {
    match *gate {
        Gate::Next(goal) => paths.next(&input(goal)),
        Gate::Until { hold, goal, bounds } => paths.until(&input(hold), &input(goal), bounds),
        Gate::Release { stop, keep, bounds } => paths.release(&input(stop), &input(keep), bounds),
        _ => unreachable!("a connective needs no paths"),
    }
}

struct Builder<'f, 'l, A> {
    circuit: Circuit<'f>,
    size: usize,
    label: &'l dyn Fn(&A) -> Label,
}

impl<'f, A: Display> Builder<'f, '_, A> {
    fn push(&mut self, gate: Gate) -> Wire {
        self.circuit.gates.push(gate);
        self.circuit.root()
    }

    fn not(&mut self, wire: Wire) -> Wire {
        self.push(Gate::Not(wire))
    }

    /// An empty conjunction is true in states that are not known, too.
    fn constant(&mut self, value: bool) -> Wire {
        let truth = self.push(Gate::All(Vec::new()));
        if value { truth } else { self.not(truth) }
    }

    fn any(&mut self, wires: Vec<Wire>) -> Wire {
        let negated = wires.into_iter().map(|wire| self.not(wire)).collect();
        let none = self.push(Gate::All(negated));
        self.not(none)
    }

    /// Adds a part of which `is_optional` says whether its whole could be met without it.
    fn add_part(&mut self, part: &'f Formula<A>, wanted: Option<bool>, is_optional: bool) -> Wire {
        let wire = self.add(part, wanted);
        if let Some(wanted) = wanted.filter(|_| is_optional && !matches!(part, Formula::Constant(_))) {
            self.circuit.suspects.push(Suspect { wire, worst: !wanted, text: part });
        }
        wire
    }

    /// `wanted` is the value that helps the whole formula. A condition, or a side of `<->`, has none.
    fn add(&mut self, formula: &'f Formula<A>, wanted: Option<bool>) -> Wire {
        match formula {
            Formula::Constant(value) => self.constant(*value),
            Formula::Atom(atom) => {
                let label = (self.label)(atom);
                assert_eq!(
                    (label.yes.len(), label.no.len()),
                    (self.size, self.size),
                    "{atom} has all states"
                );
                self.push(Gate::Given(label))
            }
            Formula::Not(inner) => {
                let inner = self.add(inner, wanted.map(|wanted| !wanted));
                self.not(inner)
            }
            Formula::All(parts) | Formula::Any(parts) => {
                let is_any = matches!(formula, Formula::Any(_));
                let wires =
                    parts.iter().map(|part| self.add_part(part, wanted, wanted == Some(is_any))).collect();
                if is_any { self.any(wires) } else { self.push(Gate::All(wires)) }
            }
            Formula::Implies(sides) => {
                let condition = self.add(&sides[0], None);
                let wires = vec![self.not(condition), self.add_part(&sides[1], wanted, wanted == Some(true))];
                self.any(wires)
            }
            Formula::Iff(sides) => {
                let wires = vec![self.add(&sides[0], None), self.add(&sides[1], None)];
                let (both, one) = (self.push(Gate::All(wires.clone())), self.any(wires));
                let neither = self.not(one);
                self.any(vec![both, neither])
            }
            Formula::Temporal(quantifier, tense, inner) => {
                let inner = self.add(inner, wanted);
                self.temporal(*quantifier, *tense, inner)
            }
            Formula::Until(quantifier, bounds, sides) => {
                let hold = self.add_part(&sides[0], wanted, wanted == Some(true));
                let goal = self.add(&sides[1], wanted);
                self.until(*quantifier, hold, goal, *bounds)
            }
        }
    }

    fn temporal(&mut self, quantifier: Quantifier, tense: Tense, inner: Wire) -> Wire {
        let dual = if quantifier == Quantifier::Some { Quantifier::Every } else { Quantifier::Some };
        match (quantifier, tense) {
            (Quantifier::Some, Tense::Next) => self.push(Gate::Next(inner)),
            (_, Tense::Finally(bounds)) => {
                let hold = self.constant(true);
                self.until(quantifier, hold, inner, bounds)
            }
            (_, Tense::Next | Tense::Globally(_)) => {
                let tense = if let Tense::Globally(bounds) = tense { Tense::Finally(bounds) } else { tense };
                let negated = self.not(inner);
                let opposite = self.temporal(dual, tense, negated);
                self.not(opposite)
            }
        }
    }

    fn until(&mut self, quantifier: Quantifier, hold: Wire, goal: Wire, bounds: Option<Bounds>) -> Wire {
        if quantifier == Quantifier::Some {
            return self.push(Gate::Until { hold, goal, bounds });
        }
        let (stop, keep) = (self.not(hold), self.not(goal));
        let escapes = self.push(Gate::Release { stop, keep, bounds });
        self.not(escapes)
    }
}
