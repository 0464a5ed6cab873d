//! Lists the states that a program can reach, and makes a Kripke structure of them.
//!
//! A fairness constraint such as `running` is about steps, and the checker knows only constraints on states. So a node of
//! the structure is a state together with the constraints that the step to it has met. Without those, it is just a state.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use statewalk_diagnostic::{Diagnostic, Result};

use super::compiling::ONLY_IN_STEPS;
use super::modules::Timing;
use super::relation::{TransitionRelation, relations};
use super::scopes::SymbolTable;
use super::solving::{MAX_WORK, Solver};
use super::states::StateTable;
use super::terms::{CompiledExpr, NoValue};
use super::values::Scalar;
use crate::{KripkeStructure, StateIndex, StateSet, TransitionGraph, set_of};

const MAX_STATES: usize = 2_000_000;
/// This limits the number of variables times the number of states.
const MAX_VALUES: usize = 100_000_000;
const MAX_EDGES: usize = 30_000_000;
/// The rate at which a model uses up a limit is trusted after this many states, and once one part in so many has gone.
const LEAST_SAMPLE: usize = 16;
const FIRST_LOOK: usize = 100;

/// The constraints that a step has met, as bits.
type MetConstraints = u64;
type Edges = Vec<(StateIndex, StateIndex)>;

pub struct StateSpace {
    pub states: StateTable,
    nodes: IndexSet<(StateIndex, MetConstraints), FxBuildHasher>,
    /// There is one for each process.
    steps: Vec<TransitionRelation>,
    step_constraints: Vec<CompiledExpr>,
}

/// What it has taken to list the steps of some states.
#[derive(Clone, Copy, Default)]
struct SearchEffort {
    states: usize,
    edges: usize,
    work: usize,
}

impl StateSpace {
    pub fn explore(
        table: &mut SymbolTable<'_>,
        step_constraints: Vec<CompiledExpr>,
    ) -> Result<(Self, KripkeStructure)> {
        if let Some(extra) = step_constraints.get(MetConstraints::BITS as usize) {
            return Err(extra.error("at most 64 fairness constraints may name `running` or an input"));
        }
        let (first, steps) = (relations(table, Timing::Init)?, relations(table, Timing::Next)?);
        let mut space = Self {
            states: StateTable::new(&table.variables),
            nodes: IndexSet::default(),
            steps,
            step_constraints,
        };
        let width = table.variables.len();
        Solver::new(table, &[]).solve(&first[0], &mut |slots| {
            space.nodes.insert((space.states.number(&slots[width..]), 0));
            check_size(space.states.len(), 0, table)
        })?;
        let initial = space.nodes.len();
        let mut edges = space.list_steps(table)?;
        if !space.step_constraints.is_empty() {
            edges = space.steps_of_nodes(&edges, table)?;
        }
        let size = space.nodes.len();
        Ok((space, KripkeStructure::new(size, &edges, set_of(size, |node| node < initial))))
    }

    /// Each edge leads from a state to a node.
    fn list_steps(&mut self, table: &SymbolTable<'_>) -> Result<Edges> {
        let (mut solver, width) = (Solver::new(table, &self.step_constraints), table.variables.len());
        let (mut edges, mut targets, mut from) = (Edges::new(), Vec::new(), 0);
        let mut earlier = SearchEffort::default();
        while (from as usize) < self.states.len() {
            solver.slots.splice(..width, self.states.values(from));
            for relation in &self.steps {
                let solved = solver.solve(relation, &mut |slots| {
                    let state = self.states.number(&slots[width..]);
                    targets.push(
                        self.nodes.insert_full((state, met(&self.step_constraints, slots))).0 as StateIndex,
                    );
                    check_size(self.states.len(), edges.len() + targets.len(), table)
                });
                solved.map_err(|error| with_state(error, &solver.slots, table))?;
            }
            targets.sort_unstable();
            edges.extend(targets.drain(..).dedup().map(|node| (from, node)));
            from += 1;
            if from.is_power_of_two() {
                let effort = SearchEffort { states: from as usize, edges: edges.len(), work: solver.work };
                check_outlook(effort, earlier, self.states.len(), table)?;
                earlier = effort;
            }
        }
        Ok(edges)
    }

    /// Gives each node the edges of its state.
    fn steps_of_nodes(&self, edges: &Edges, table: &SymbolTable<'_>) -> Result<Edges> {
        let of_states = TransitionGraph::new(self.states.len(), edges.iter().copied());
        let successors = || self.nodes.iter().map(|&(state, _)| of_states.successors(state));
        check_size(0, successors().map(<[_]>::len).sum(), table)?;
        Ok(successors().zip(0..).flat_map(|(all, from)| all.iter().map(move |&to| (from, to))).collect())
    }

    pub fn state_of(&self, node: StateIndex) -> StateIndex {
        self.nodes[node as usize].0
    }

    /// For each constraint on steps, the nodes that are reached by a step that meets it.
    pub fn fair_nodes(&self) -> impl Iterator<Item = StateSet> {
        (0..self.step_constraints.len())
            .map(|bit| set_of(self.nodes.len(), |node| self.nodes[node].1 >> bit & 1 == 1))
    }

    pub fn nodes_where(&self, term: &CompiledExpr, table: &SymbolTable<'_>) -> Result<StateSet> {
        let (reads, mut slots) = (term.reads(), vec![Scalar::Unset; table.variables.len()]);
        if reads.last().is_some_and(|&slot| slot >= slots.len()) {
            return Err(term.error(ONLY_IN_STEPS));
        }
        let mut states = StateSet::with_capacity(self.states.len());
        for state in 0..self.states.len() as StateIndex {
            reads.iter().for_each(|&slot| slots[slot] = self.states.value(state, slot));
            match term.is_true(&slots) {
                Err(NoValue::Fault(fault)) => {
                    return Err(with_state(*fault, &self.states.values(state).collect_vec(), table));
                }
                value => states.set(state as usize, matches!(value, Ok(true))),
            }
        }
        Ok(set_of(self.nodes.len(), |node| states.contains(self.nodes[node].0 as usize)))
    }

    /// The slots of a step between two nodes. A node with no successor has no step to itself.
    pub fn step_between(
        &self,
        from: StateIndex,
        to: StateIndex,
        table: &SymbolTable<'_>,
    ) -> Option<Vec<Scalar>> {
        let (mut solver, width) = (Solver::new(table, &self.step_constraints), table.variables.len());
        solver.slots.splice(..width, self.states.values(self.state_of(from)));
        let ((state, constraints), mut found) = (self.nodes[to as usize], None);
        for relation in &self.steps {
            let solved = solver.solve(relation, &mut |slots| {
                let is_there = self.states.values(state).eq(slots[width..2 * width].iter().copied());
                if found.is_none() && is_there && met(&self.step_constraints, slots) == constraints {
                    found = Some(slots.to_vec());
                }
                Ok(())
            });
            solved.ok()?;
        }
        found
    }
}

fn met(constraints: &[CompiledExpr], slots: &[Scalar]) -> MetConstraints {
    let bits = constraints.iter().enumerate().filter(|(_, each)| matches!(each.is_true(slots), Ok(true)));
    bits.map(|(bit, _)| 1 << bit).sum()
}

fn check_size(states: usize, edges: usize, table: &SymbolTable<'_>) -> Result<()> {
    let max_states = MAX_STATES.min(MAX_VALUES / table.variables.len().max(1));
    if states > max_states {
        Err(table.too_large(&format!("has more than {max_states} states")))
    } else if edges > MAX_EDGES {
        Err(table.too_large(&format!("has more than {MAX_EDGES} transitions")))
    } else {
        Ok(())
    }
}

/// Refuses a model early if the states that are known already would take it past a limit. The rate is taken from the
/// later states, since the first often make a choice for the whole run.
fn check_outlook(
    now: SearchEffort,
    earlier: SearchEffort,
    known: usize,
    table: &SymbolTable<'_>,
) -> Result<()> {
    let sample = now.states - earlier.states;
    let is_hopeless =
        |spent: usize, limit: usize| spent > limit / FIRST_LOOK && spent / sample * known > limit;
    let (edges, work) = (now.edges - earlier.edges, now.work - earlier.work);
    if sample >= LEAST_SAMPLE && (is_hopeless(edges, MAX_EDGES) || is_hopeless(work, MAX_WORK)) {
        return Err(table
            .too_large(&format!("has over {known} states with about {} transitions each", edges / sample)));
    }
    Ok(())
}

/// Adds the state in which an expression has failed.
fn with_state(error: Diagnostic, state: &[Scalar], table: &SymbolTable<'_>) -> Diagnostic {
    if error.span == table.too_large("").span {
        return error;
    }
    let values = table.variables.iter().zip(state).take(8);
    let mut values = values.map(|(variable, &value)| format!("{} = {}", variable.name, table.show(value)));
    Diagnostic { message: format!("{} (where {})", error.message, values.join(", ")), ..error }
}
