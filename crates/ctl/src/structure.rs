//! A Kripke structure that may be partial, and the verdict on a formula.
//!
//! The verdict is that of the known graph. It is conclusive if it is also that of three-valued checking (Bruns and
//! Godefroid), in which each open state may lead to one more state, of which nothing is known.

use std::fmt::{self, Display};
use std::rc::Rc;

use crate::circuit::{Circuit, Reading};
use crate::graph::{Graph, Set, State, complement, set_of};
use crate::operators::Paths;
use crate::{Formula, Path, evidence, hinges};

/// Each costs a check of its own.
const MOST_SUSPECTS: usize = 32;

/// Where something is known to be true, and where false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub yes: Set,
    pub no: Set,
}

impl Label {
    pub fn new(size: usize, value: impl Fn(usize) -> Option<bool>) -> Self {
        let where_it_is = |wanted| set_of(size, |state| value(state) == Some(wanted));
        Self { yes: where_it_is(true), no: where_it_is(false) }
    }

    pub(crate) fn constant(size: usize, value: bool) -> Self {
        let none = Set::with_capacity(size);
        Self::from(if value { complement(&none) } else { none })
    }

    pub(crate) fn side(&self, value: bool) -> &Set {
        if value { &self.yes } else { &self.no }
    }

    pub(crate) fn unknown(&self) -> Set {
        complement(&(&self.yes | &self.no))
    }
}

impl From<Set> for Label {
    fn from(yes: Set) -> Self {
        Self { no: complement(&yes), yes }
    }
}

/// An atom that knows its states.
#[derive(Clone, Debug)]
pub struct Proposition {
    pub text: String,
    pub label: Rc<Label>,
}

impl Proposition {
    pub fn new(text: impl Into<String>, label: impl Into<Label>) -> Self {
        Self { text: text.into(), label: Rc::new(label.into()) }
    }
}

impl Display for Proposition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[derive(Debug)]
pub struct Verdict {
    /// In every initial state that is fair.
    pub holds: bool,
    /// Whether it stays the same whatever is not known.
    pub conclusive: bool,
    /// Why it holds for no good reason, if it does.
    pub vacuity: Option<String>,
    /// A counterexample or a witness, where one path can show anything.
    pub path: Option<Path>,
    /// The states about which more must be known to make it conclusive.
    pub hinges: Set,
}

pub struct Structure {
    graph: Graph,
    initial: Set,
    open: Set,
    /// The states that are known to have no successor.
    pub(crate) staying: Set,
    /// The edges that must exist and those that may, with one state more. A closed structure has none.
    bounds: Option<[Graph; 2]>,
}

impl Structure {
    /// A state with no successor stays as it is for ever.
    pub fn new(size: usize, edges: &[(State, State)], initial: Set) -> Self {
        Self::partial(size, edges, initial, Set::with_capacity(size))
    }

    /// The `open` states may have more successors.
    pub fn partial(size: usize, edges: &[(State, State)], initial: Set, open: Set) -> Self {
        let mut ends = complement(&Set::with_capacity(size));
        edges.iter().for_each(|&(from, _)| ends.remove(from as usize));
        let stays = |set: Set| set.ones().map(|state| (state as State, state as State)).collect::<Vec<_>>();
        let with = |size, more: &[(State, State)]| Graph::new(size, edges.iter().chain(more).copied());
        let staying = &ends & &complement(&open);
        let bounds = (!open.is_clear()).then(|| {
            let exits = open.ones().chain([size]).map(|state| (state as State, size as State));
            let may: Vec<_> = stays(ends.clone()).into_iter().chain(exits).collect();
            [with(size + 1, &stays(staying.clone())), with(size + 1, &may)]
        });
        Self { graph: with(size, &stays(ends)), initial, open, staying, bounds }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn initial(&self) -> &Set {
        &self.initial
    }

    /// The states that may have more successors.
    pub fn open(&self) -> &Set {
        &self.open
    }

    pub fn check(&self, formula: &Formula<Proposition>, fairness: &[Formula<Proposition>]) -> Verdict {
        let constraints = self.constraints(fairness);
        let circuit = self.circuit(formula);
        let paths = Paths::new(&self.graph, constraints.iter().map(|label| label.yes.clone()).collect());
        let (reading, initial) = (Reading::Seen(&paths), &self.initial & &paths.fair);
        let values = circuit.values(Vec::new(), reading);
        let holds = initial.is_subset(&values[circuit.root()].yes);
        let mut verdict = Verdict {
            holds,
            conclusive: true,
            vacuity: holds.then(|| vacuity(&circuit, &values, reading, &initial)).flatten(),
            path: evidence::find(&circuit, &values, &paths, &initial, holds),
            hinges: Set::with_capacity(self.graph.size()),
        };
        let is_known = |label: &Label| label.unknown().is_clear();
        if self.bounds.is_some() || !values.iter().chain(&constraints).all(is_known) {
            self.weigh(&mut verdict, &circuit, &constraints);
        }
        verdict
    }

    /// Where the formula is true, and where false, whatever is not known.
    pub fn settled(&self, formula: &Formula<Proposition>) -> Label {
        let ([must, may], circuit) = (self.sure_paths(&[]), self.circuit(formula));
        let values = circuit.values(Vec::new(), Reading::Sure { must: &must, may: &may });
        let value = &values[circuit.root()];
        Label { yes: self.own(&value.yes), no: self.own(&value.no) }
    }

    pub(crate) fn circuit<'f>(&self, formula: &'f Formula<Proposition>) -> Circuit<'f> {
        Circuit::new(formula, self.graph.size(), &|atom| Label::clone(&atom.label))
    }

    pub(crate) fn constraints(&self, fairness: &[Formula<Proposition>]) -> Vec<Label> {
        let paths = Paths::new(&self.graph, Vec::new());
        let values =
            fairness.iter().map(|formula| self.circuit(formula).values(Vec::new(), Reading::Seen(&paths)));
        values.filter_map(|mut values| values.pop()).collect()
    }

    /// Without the state that stands for all that are not known.
    fn own(&self, set: &Set) -> Set {
        set_of(self.graph.size(), |state| set.contains(state))
    }

    pub(crate) fn sure_paths(&self, constraints: &[Label]) -> [Paths<'_>; 2] {
        let [must, may] = self.bounds.as_ref().map_or([&self.graph; 2], <[Graph; 2]>::each_ref);
        let sets = |fits: &dyn Fn(&Label, usize) -> bool| {
            constraints.iter().map(|label| set_of(must.size(), |state| fits(label, state))).collect()
        };
        [
            Paths::new(must, sets(&|label, state| label.yes.contains(state))),
            Paths::new(may, sets(&|label, state| !label.no.contains(state))),
        ]
    }

    /// Finds out whether the verdict is conclusive. If it is, its path shows that too.
    fn weigh(&self, verdict: &mut Verdict, circuit: &Circuit<'_>, constraints: &[Label]) {
        let [must, may] = self.sure_paths(constraints);
        let values = circuit.values(Vec::new(), Reading::Sure { must: &must, may: &may });
        let initial = |paths: &Paths<'_>| {
            set_of(must.graph.size(), |state| self.initial.contains(state) && paths.fair.contains(state))
        };
        let (root, sure) = (&values[circuit.root()], initial(&must));
        verdict.conclusive =
            if verdict.holds { initial(&may).is_subset(&root.yes) } else { !sure.is_disjoint(&root.no) };
        if !verdict.conclusive {
            let mut hinges = hinges::find(circuit, &values, must.graph, &self.open, initial(&may));
            // What is not known may make a path fair, too.
            hinges.extend(self.open.ones().filter(|&state| !must.fair.contains(state)));
            verdict.hinges = self.own(&hinges);
        } else if verdict.path.is_some() {
            let starts = &sure & root.side(verdict.holds);
            verdict.path =
                evidence::find(circuit, &values, &must, &starts, verdict.holds).or(verdict.path.take());
        }
    }
}

/// After Beer, Ben-David, Eisner and Rodeh: a part makes no difference if the formula holds with the worst value in
/// its place. The condition of an implication is not tried: that its demand is met everywhere is no fault.
fn vacuity(circuit: &Circuit<'_>, values: &[Label], reading: Reading<'_>, initial: &Set) -> Option<String> {
    if initial.is_clear() {
        return Some("no fair path starts in an initial state".to_owned());
    }
    let idle = circuit.suspects.iter().take(MOST_SUSPECTS).find(|suspect| {
        let mut known = values[..suspect.wire].to_vec();
        known.push(Label::constant(initial.len(), suspect.worst));
        initial.is_subset(&circuit.values(known, reading)[circuit.root()].yes)
    })?;
    Some(format!(
        "it holds even with {} in place of {}",
        if idle.worst { "TRUE" } else { "FALSE" },
        idle.text
    ))
}
