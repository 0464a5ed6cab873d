//! Collects what a program says of its first states, and of the steps of each process.

use std::rc::Rc;

use statewalk_diagnostic::Result;

use super::compiling::{ExprContext, ONLY_IN_STEPS};
use super::modules::Timing;
use super::scopes::{ResolvedName, SymbolTable};
use super::terms::{CompiledExpr, CompiledKind};
use crate::Expr;

/// How one variable gets its value in a new state. With no term it may take any value.
pub struct AssignmentRule {
    pub variable: usize,
    pub term: Option<Rc<CompiledExpr>>,
}

/// Says which states may follow the present one, or which may be the first. Either way it sets the slots of the next state.
pub struct TransitionRelation {
    pub process: usize,
    /// There is one for each variable, and it comes after those that it reads.
    pub rules: Vec<AssignmentRule>,
    /// For each variable, the place of its rule.
    pub rule_places: Vec<usize>,
    pub constraints: Rc<[CompiledExpr]>,
}

struct CompiledAssignment<'p> {
    target: &'p Expr,
    variable: usize,
    /// There is none if it holds whichever process runs.
    process: Option<usize>,
    term: Rc<CompiledExpr>,
}

/// Makes one relation for `Timing::Init`, and one for each process for `Timing::Next`.
pub fn relations(table: &mut SymbolTable<'_>, when: Timing) -> Result<Vec<TransitionRelation>> {
    let mut constraints = Vec::new();
    for (scope, (timing, expr)) in table.each(|module| &module.constraints) {
        if [when, Timing::Always].contains(timing) {
            constraints.push(table.compile(expr, ExprContext { scope, is_next: *timing != Timing::Next })?);
        }
    }
    let (constraints, assignments): (Rc<[_]>, _) = (constraints.into(), assignments(table, when)?);
    let relation = |process| {
        let rules = in_order(&terms(table, &assignments, when, process)?, &assignments, table)?;
        let mut rule_places = vec![0; rules.len()];
        rules.iter().enumerate().for_each(|(place, rule)| rule_places[rule.variable] = place);
        Ok(TransitionRelation { process, rules, rule_places, constraints: constraints.clone() })
    };
    (0..if when == Timing::Next { table.processes.len() } else { 1 }).map(relation).collect()
}

fn assignments<'p>(table: &mut SymbolTable<'p>, when: Timing) -> Result<Vec<CompiledAssignment<'p>>> {
    let mut all = Vec::new();
    for (scope, each) in table.each(|module| &module.assignments) {
        if ![when, Timing::Always].contains(&each.timing) {
            continue;
        }
        let (target, is_step) = (&each.variable, each.timing == Timing::Next);
        let variable = match table.fixed_referent(target, scope)? {
            Some(ResolvedName::Variable(index))
                if table.variables[index].is_frozen && each.timing != Timing::Init =>
            {
                return Err(target.error("a FROZENVAR takes only an `init` assignment"));
            }
            Some(ResolvedName::Variable(index)) => index,
            Some(ResolvedName::Input(_)) => return Err(target.error("an input takes no assignment")),
            _ => {
                // Compiling it names a misspelling.
                table.compile(target, ExprContext { scope, is_next: false })?;
                return Err(target.error("this is no variable"));
            }
        };
        let term = Rc::new(table.compile(&each.value, ExprContext { scope, is_next: !is_step })?);
        let process = is_step.then_some(table.instances[scope].process);
        all.push(CompiledAssignment { target, variable, process, term });
    }
    Ok(all)
}

/// The term of each variable. One that only other processes assign keeps its value.
fn terms(
    table: &SymbolTable<'_>,
    assignments: &[CompiledAssignment<'_>],
    when: Timing,
    process: usize,
) -> Result<Vec<Option<Rc<CompiledExpr>>>> {
    let mut terms = vec![None; table.variables.len()];
    let mut is_kept: Vec<bool> =
        table.variables.iter().map(|each| each.is_frozen && when == Timing::Next).collect();
    for each in assignments {
        if each.process.is_some_and(|owner| owner != process) {
            is_kept[each.variable] = true;
        } else if terms[each.variable].replace(each.term.clone()).is_some() {
            return Err(each
                .target
                .error(format!("`{}` is assigned twice", table.variables[each.variable].name)));
        }
    }
    for (variable, term) in terms.iter_mut().enumerate().filter(|(variable, _)| is_kept[*variable]) {
        let span = table.variables[variable].declared.span.clone();
        term.get_or_insert_with(|| Rc::new(CompiledExpr { kind: CompiledKind::Slot(variable), span }));
    }
    Ok(terms)
}

fn in_order(
    terms: &[Option<Rc<CompiledExpr>>],
    assignments: &[CompiledAssignment<'_>],
    table: &SymbolTable<'_>,
) -> Result<Vec<AssignmentRule>> {
    let width = terms.len();
    let (mut readers, mut waiting) = (vec![Vec::new(); width], vec![0; width]);
    for (variable, term) in terms.iter().enumerate() {
        for slot in term.iter().flat_map(|term| term.reads()).filter(|slot| (width..2 * width).contains(slot))
        {
            readers[slot - width].push(variable);
            waiting[variable] += 1;
        }
    }
    let mut ready: Vec<usize> = (0..width).rev().filter(|&variable| waiting[variable] == 0).collect();
    let mut rules = Vec::new();
    while let Some(variable) = ready.pop() {
        rules.push(AssignmentRule { variable, term: terms[variable].clone() });
        for &reader in &readers[variable] {
            waiting[reader] -= 1;
            if waiting[reader] == 0 {
                ready.push(reader);
            }
        }
    }
    match assignments.iter().find(|each| waiting[each.variable] > 0) {
        Some(each) => Err(each
            .target
            .error(format!("the value of `{}` rests on itself", table.variables[each.variable].name))),
        None => Ok(rules),
    }
}

/// Whether a fairness constraint is about a step, since it names `running` or an input.
pub fn is_about_step(term: &CompiledExpr, table: &SymbolTable<'_>) -> Result<bool> {
    let reads = term.reads();
    if reads.iter().any(|slot| (table.variables.len()..table.process_slot()).contains(slot)) {
        return Err(term.error(ONLY_IN_STEPS));
    }
    Ok(reads.last().is_some_and(|&slot| slot >= table.process_slot()))
}
