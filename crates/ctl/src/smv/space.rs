//! Lists the states that a program's assignments can reach.

use indexmap::IndexSet;
use itertools::Itertools;
use statewalk_diagnostic::{Diagnostic, Identifier, Result};

use super::compiling::ExprContext;
use super::modules::AssignmentKind;
use super::scopes::{StateVariable, SymbolTable, VariableDomain};
use super::terms::{CompiledExpr, Scalar};
use crate::{KripkeStructure, StateIndex, StateSet, set_of};

const MAX_STATES: usize = 2_000_000;
/// This limits the number of variables times the number of states.
const MAX_VALUES: usize = 50_000_000;
const MAX_EDGES: usize = 30_000_000;

/// Each state holds a value for each variable.
pub type StateSpace = IndexSet<Box<[Scalar]>>;

/// How one variable gets its value in a new state. With no term it may take any value.
struct AssignmentRule {
    variable: usize,
    term: Option<CompiledExpr>,
}

pub fn explore(table: &mut SymbolTable<'_>) -> Result<(StateSpace, KripkeStructure)> {
    let (first, later) = (rules(table, AssignmentKind::Init)?, rules(table, AssignmentKind::Next)?);
    let (width, mut states, mut edges) = (table.variables.len(), StateSpace::new(), Vec::new());

    let mut slots = vec![Scalar::Number(0); 2 * width];
    let number = |states: &mut StateSpace, values: &[Scalar], edges: usize| {
        let max_states = MAX_STATES.min(MAX_VALUES / width.max(1));
        if states.len() > max_states || edges > MAX_EDGES {
            let message = format!("the model has more than {max_states} states or {MAX_EDGES} transitions");
            return Err(table.variables[0].declared.error(message + ", too many to list"));
        }
        Ok(states.get_index_of(values).unwrap_or_else(|| states.insert_full(values.into()).0) as StateIndex)
    };
    each_outcome(&first, table, &mut slots, &mut |values| number(&mut states, values, 0).map(drop))?;
    let (initial, mut from) = (states.len(), 0);
    while from < states.len() {
        slots[..width].copy_from_slice(&states[from]);
        each_outcome(&later, table, &mut slots, &mut |values| {
            number(&mut states, values, edges.len()).map(|to| edges.push((from as StateIndex, to)))
        })
        .map_err(|error| with_state(error, &states[from], table))?;
        from += 1;
    }
    Ok((states, KripkeStructure::new(from, &edges, set_of(from, |state| state < initial))))
}

pub fn states_where(term: &CompiledExpr, states: &StateSpace, table: &SymbolTable<'_>) -> Result<StateSet> {
    if term.reads().last().is_some_and(|&slot| slot >= table.variables.len()) {
        return Err(term.error("`next` stands only in a `next` assignment"));
    }
    let mut set = StateSet::with_capacity(states.len());
    for (state, values) in states.iter().enumerate() {
        set.set(state, term.is_true(values).map_err(|error| with_state(error, values, table))?);
    }
    Ok(set)
}

fn with_state(error: Diagnostic, state: &[Scalar], table: &SymbolTable<'_>) -> Diagnostic {
    let values = table.variables.iter().zip(state).take(8);
    let mut values = values.map(|(variable, &value)| format!("{} = {}", variable.name, table.show(value)));
    Diagnostic { message: format!("{} (where {})", error.message, values.join(", ")), ..error }
}

/// Makes a rule for each variable, after the rules that it reads. Every rule sets a slot of the next state.
fn rules(table: &mut SymbolTable<'_>, when: AssignmentKind) -> Result<Vec<AssignmentRule>> {
    let width = table.variables.len();
    let mut terms: Vec<Option<(&Identifier, CompiledExpr)>> = vec![None; width];
    for (scope, (timing, name, expr)) in table.each(|module| &module.assignments) {
        if [when, AssignmentKind::Always].contains(timing) {
            let at = ExprContext { scope, is_next: *timing != AssignmentKind::Next };
            let (variable, term) = (table.variable(name, scope)?, table.compile(expr, at)?);
            if terms[variable].replace((name, term)).is_some() {
                return Err(name.error(format!("`{}` is assigned twice", name.text)));
            }
        }
    }
    let mut readers = vec![Vec::new(); width];
    let mut waiting = vec![0; width];
    for (variable, term) in terms.iter().enumerate() {
        let Some((_, term)) = term else { continue };
        for read in term.reads().into_iter().filter_map(|slot| slot.checked_sub(width)) {
            readers[read].push(variable);
            waiting[variable] += 1;
        }
    }
    let mut ready: Vec<usize> = (0..width).rev().filter(|&variable| waiting[variable] == 0).collect();
    let mut rules = Vec::new();
    while let Some(variable) = ready.pop() {
        rules.push(AssignmentRule { variable, term: terms[variable].take().map(|(_, term)| term) });
        for &reader in &readers[variable] {
            waiting[reader] -= 1;
            if waiting[reader] == 0 {
                ready.push(reader);
            }
        }
    }
    match terms.into_iter().flatten().next() {
        Some((name, _)) => Err(name.error(format!("the value of `{}` rests on itself", name.text))),
        None => Ok(rules),
    }
}

impl VariableDomain {
    fn get(&self, index: usize) -> Option<Scalar> {
        match self {
            Self::Values(values) => values.members().get(index).copied(),
            Self::Range(min, max) => {
                min.checked_add(index as i64).filter(|sum| sum <= max).map(Scalar::Number)
            }
        }
    }
}

impl AssignmentRule {
    /// The values that the variable can take.
    fn choices(&self, table: &SymbolTable<'_>, slots: &[Scalar]) -> Result<VariableDomain> {
        let StateVariable { name, domain, .. } = &table.variables[self.variable];
        let Some(term) = &self.term else { return Ok(domain.clone()) };
        let value = term.value(slots)?;
        let fits = |member: &Scalar| match (domain, member) {
            (VariableDomain::Range(min, max), Scalar::Number(number)) => (min..=max).contains(&number),
            (VariableDomain::Values(values), _) => values.members().binary_search(member).is_ok(),
            _ => false,
        };
        match value.members().iter().find(|member| !fits(member)) {
            Some(&misfit) => Err(term.error(&format!("`{name}` cannot be {}", table.show(misfit)))),
            None => Ok(VariableDomain::Values(value)),
        }
    }
}

/// Counts through every choice of every rule, as an odometer does.
fn each_outcome(
    rules: &[AssignmentRule],
    table: &SymbolTable<'_>,
    slots: &mut [Scalar],
    take: &mut dyn FnMut(&[Scalar]) -> Result<()>,
) -> Result<()> {
    let mut digits: Vec<(VariableDomain, usize)> = Vec::with_capacity(rules.len());
    loop {
        match rules.get(digits.len()) {
            Some(rule) => digits.push((rule.choices(table, slots)?, 0)),
            None => take(&slots[rules.len()..])?,
        }
        loop {
            let Some((choices, tried)) = digits.last_mut() else { return Ok(()) };
            *tried += 1;
            if let Some(value) = choices.get(*tried - 1) {
                slots[rules.len() + rules[digits.len() - 1].variable] = value;
                break;
            }
            digits.pop();
        }
    }
}
