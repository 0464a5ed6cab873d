//! The states that a program's assignments can reach.

use std::collections::HashMap;
use std::rc::Rc;

use statewalk_diagnostic::Fault;

use super::modules::{Name, When};
use super::scopes::{Domain, Scopes, Variable};
use super::terms::{Scalar, Term, Value};
use crate::{Set, State, Structure, set_of};

const MOST_STATES: usize = 2_000_000;
/// The values of all variables in all states.
const MOST_VALUES: usize = 50_000_000;
const MOST_EDGES: usize = 30_000_000;

#[derive(Default)]
pub struct Space {
    states: Vec<Rc<[Scalar]>>,
}

/// How one variable gets its value in a new state. With no term it takes any.
struct Rule {
    variable: usize,
    term: Option<Term>,
}

impl Space {
    pub fn explore(scopes: &mut Scopes<'_>) -> Result<(Self, Structure), Fault> {
        let (first, later) = (rules(scopes, When::Init)?, rules(scopes, When::Next)?);
        let (width, mut space, mut edges) = (scopes.variables.len(), Self::default(), Vec::new());
        let mut numbers: HashMap<Rc<[Scalar]>, State> = HashMap::new();
        let mut slots = vec![Scalar::Number(0); 2 * width];
        let mut number = |space: &mut Self, values: &[Scalar], edges: usize| {
            let most_states = MOST_STATES.min(MOST_VALUES / width.max(1));
            if space.states.len() > most_states || edges > MOST_EDGES {
                let message =
                    format!("the model has more than {most_states} states or {MOST_EDGES} transitions");
                return Err(scopes.variables[0].declared.fault(message + ", too many to list"));
            }
            Ok(numbers.get(values).copied().unwrap_or_else(|| {
                space.states.push(values.into());
                numbers.insert(Rc::clone(&space.states[numbers.len()]), numbers.len() as State);
                numbers.len() as State - 1
            }))
        };
        each_outcome(&first, scopes, &mut slots, &mut |values| number(&mut space, values, 0).map(drop))?;
        let (initial, mut from) = (space.states.len(), 0);
        while from < space.states.len() {
            slots[..width].copy_from_slice(&space.states[from]);
            each_outcome(&later, scopes, &mut slots, &mut |values| {
                number(&mut space, values, edges.len()).map(|to| edges.push((from as State, to)))
            })
            .map_err(|fault| space.placed(fault, from, scopes))?;
            from += 1;
        }
        let structure = Structure::new(from, &edges, set_of(from, |state| state < initial));
        Ok((space, structure))
    }

    pub fn state(&self, state: State) -> &[Scalar] {
        &self.states[state as usize]
    }

    pub fn states_where(&self, term: &Term, scopes: &Scopes<'_>) -> Result<Set, Fault> {
        if term.reads().last().is_some_and(|&slot| slot >= scopes.variables.len()) {
            return Err(Fault::new(term.span.clone(), "`next` stands only in a `next` assignment"));
        }
        let mut set = Set::with_capacity(self.states.len());
        for (state, values) in self.states.iter().enumerate() {
            set.set(state, term.is_true(values).map_err(|fault| self.placed(fault, state, scopes))?);
        }
        Ok(set)
    }

    fn placed(&self, fault: Fault, state: usize, scopes: &Scopes<'_>) -> Fault {
        let values = scopes.variables.iter().zip(&*self.states[state]).take(8);
        let values: Vec<_> =
            values.map(|(variable, &value)| format!("{} = {}", variable.name, scopes.show(value))).collect();
        Fault { message: format!("{} (where {})", fault.message, values.join(", ")), ..fault }
    }
}

/// A rule for each variable, each after those that it reads. All of them set the slots of the next state.
fn rules(scopes: &mut Scopes<'_>, when: When) -> Result<Vec<Rule>, Fault> {
    let width = scopes.variables.len();
    let mut terms: Vec<Option<(&Name, Term)>> = vec![None; width];
    for (scope, (own, name, expr)) in scopes.each(|module| &module.assignments) {
        if [when, When::Always].contains(own) {
            let (variable, term) =
                (scopes.variable(name, scope)?, scopes.compile(expr, scope, *own != When::Next)?);
            if terms[variable].replace((name, term)).is_some() {
                return Err(name.fault(format!("`{}` is assigned twice", name.text)));
            }
        }
    }
    let mut readers = vec![Vec::new(); width];
    let mut waiting = vec![0; width];
    for (variable, (_, term)) in
        terms.iter().enumerate().filter_map(|(index, each)| Some((index, each.as_ref()?)))
    {
        for read in term.reads().into_iter().filter_map(|slot| slot.checked_sub(width)) {
            readers[read].push(variable);
            waiting[variable] += 1;
        }
    }
    let mut ready: Vec<usize> = (0..width).rev().filter(|&variable| waiting[variable] == 0).collect();
    let mut rules = Vec::new();
    while let Some(variable) = ready.pop() {
        rules.push(Rule { variable, term: terms[variable].take().map(|(_, term)| term) });
        for &reader in &readers[variable] {
            waiting[reader] -= 1;
            ready.extend((waiting[reader] == 0).then_some(reader));
        }
    }
    match terms.into_iter().flatten().next() {
        Some((name, _)) => Err(name.fault(format!("the value of `{}` rests on itself", name.text))),
        None => Ok(rules),
    }
}

/// The values that a variable can take.
enum Choices<'v> {
    Any(&'v Domain),
    Given(Value),
}

impl Choices<'_> {
    fn get(&self, index: usize) -> Option<Scalar> {
        match self {
            Self::Given(value) => value.members().get(index).copied(),
            Self::Any(Domain::Values(values)) => values.get(index).copied(),
            Self::Any(Domain::Range(least, most)) => {
                least.checked_add(index as i64).filter(|number| number <= most).map(Scalar::Number)
            }
        }
    }
}

impl Rule {
    fn choices<'v>(&self, scopes: &'v Scopes<'_>, slots: &[Scalar]) -> Result<Choices<'v>, Fault> {
        let Variable { name, domain, .. } = &scopes.variables[self.variable];
        let Some(term) = &self.term else { return Ok(Choices::Any(domain)) };
        let value = term.value(slots)?;
        let fits = |member: &Scalar| match (domain, member) {
            (Domain::Range(least, most), Scalar::Number(number)) => (least..=most).contains(&number),
            (Domain::Values(values), _) => values.binary_search(member).is_ok(),
            _ => false,
        };
        match value.members().iter().find(|member| !fits(member)) {
            Some(&misfit) => {
                Err(Fault::new(term.span.clone(), format!("`{name}` cannot be {}", scopes.show(misfit))))
            }
            None => Ok(Choices::Given(value)),
        }
    }
}

/// Counts through every choice of every rule, as an odometer does.
fn each_outcome(
    rules: &[Rule],
    scopes: &Scopes<'_>,
    slots: &mut [Scalar],
    take: &mut dyn FnMut(&[Scalar]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut wheels: Vec<(Choices<'_>, usize)> = Vec::with_capacity(rules.len());
    loop {
        match rules.get(wheels.len()) {
            Some(rule) => wheels.push((rule.choices(scopes, slots)?, 0)),
            None => take(&slots[rules.len()..])?,
        }
        loop {
            let Some((choices, turned)) = wheels.last_mut() else { return Ok(()) };
            *turned += 1;
            if let Some(value) = choices.get(*turned - 1) {
                slots[rules.len() + rules[wheels.len() - 1].variable] = value;
                break;
            }
            wheels.pop();
        }
    }
}
