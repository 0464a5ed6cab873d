//! Runs bounded model checking and k-induction (Sheeran, Singh and Stålmarck, 2000), one event deeper in each round.
//!
//! One solver unrolls from the start, so the first violation that it finds is a shortest one. The other unrolls from any
//! marking, through markings that all differ. Claims are proved together, so one may rest on the others.

use itertools::{Itertools, iproduct};

use super::claims::{ProofObligation, ProofStatus, VerificationProblem};
use super::encoding::{self, SymbolicMarking, same};
use super::script::{all, not};
use super::session::{SolverSession, SymbolicEvent};
use super::{Result, Solver, SolverError, VerificationReport};
use crate::fill::{SmtSort, WidgetEvent};

/// It has one marking for each of the models.
type SymbolicState = Vec<SymbolicMarking>;

struct Unrolling<'u, 'm> {
    problem: &'u VerificationProblem<'m>,
    session: SolverSession<'u>,
    states: Vec<SymbolicState>,
    /// For each event, the constant that says which it is, and those of each widget's value.
    choices: Vec<(String, Vec<SymbolicEvent>)>,
    /// For each state, each claim's formula there.
    claims: Vec<Vec<String>>,
}

impl<'u, 'm> Unrolling<'u, 'm> {
    fn new(problem: &'u VerificationProblem<'m>, solver: &'u mut dyn Solver, is_from_start: bool) -> Self {
        let session = SolverSession::new(solver, problem.logic());
        let mut this = Self { problem, session, states: Vec::new(), choices: Vec::new(), claims: Vec::new() };
        let first = problem.sides.iter().map(|side| match is_from_start {
            true => encoding::initial(side),
            false => encoding::unknown(side, &mut this.session.script, "0"),
        });
        let first = first.collect();
        this.push_state(first);
        this
    }

    fn push_state(&mut self, state: SymbolicState) {
        let (scope, script) = (self.states.len().to_string(), &mut self.session.script);
        let claims = self.problem.claims.iter().map(|claim| {
            let formula = self.problem.formula(claim, script, &scope, &state);
            script.define("claim", &scope, SmtSort::Bool, formula)
        });
        self.claims.push(claims.collect());
        self.states.push(state);
    }

    fn extend(&mut self) {
        let (scope, script, widgets) =
            (self.states.len().to_string(), &mut self.session.script, &self.problem.widgets);
        let mut listed = widgets.iter().enumerate().map(|(number, (name, _))| format!("{number} {name}"));
        script.comment(&format!("event {scope}: {}", listed.join(", ")));
        let chosen = script.declare("event", &scope, SmtSort::Below(widgets.len().max(1)));
        let inputs = self.problem.inputs(script, &scope);
        let sides = self.problem.sides.iter().zip(&self.states[self.states.len() - 1]);
        let next = sides
            .map(|(side, before)| encoding::after(side, script, &scope, before, &chosen, &inputs))
            .collect();
        self.choices.push((chosen, inputs));
        self.push_state(next);
    }

    /// Asserts that the last state is none of those before it.
    fn assert_new_state(&mut self) {
        let Some((last, earlier)) = self.states.split_last() else { return };
        for state in earlier.iter().rev() {
            self.session.script.assert(&not(&same_state(state, last)));
        }
    }

    fn last(&self, claim: usize) -> &str {
        &self.claims[self.claims.len() - 1][claim]
    }
}

fn same_state(one: &SymbolicState, other: &SymbolicState) -> String {
    all(one.iter().flatten().zip(other.iter().flatten()).map(|(one, other)| same(one, other)))
}

/// Reads the events of the path that the solver has just found.
fn path(
    session: &mut SolverSession<'_>,
    choices: &[(String, Vec<SymbolicEvent>)],
) -> Result<Option<Vec<WidgetEvent>>> {
    let (mut taken, mut pinned) = (Vec::new(), Vec::new());
    for (chosen, inputs) in choices {
        let number =
            session.value(std::slice::from_ref(chosen), &[SmtSort::Int])?.and_then(|value| value[0].index());
        let Some((number, input)) = number.and_then(|number| Some((number, inputs.get(number)?))) else {
            return Ok(None);
        };
        pinned.push(format!("(= {chosen} {number})"));
        taken.push(input.clone());
    }
    session.typable_events(&taken, &all(pinned))
}

struct InductionProver<'u, 'm> {
    base: Unrolling<'u, 'm>,
    step: Unrolling<'u, 'm>,
    /// What is known of each claim, and the reason. An open claim has no reason yet.
    statuses: Vec<(ProofStatus, Option<String>)>,
    /// Whether the solver of the induction has given up at any depth.
    was_undecided: bool,
}

/// The first solver searches for violations, and the second does the induction.
pub fn prove(
    problem: &VerificationProblem<'_>,
    [base, step]: [&mut dyn Solver; 2],
    depth: usize,
) -> VerificationReport {
    let mut prover = InductionProver {
        base: Unrolling::new(problem, base, true),
        step: Unrolling::new(problem, step, false),
        statuses: problem.claims.iter().map(|_| (ProofStatus::Unknown, None)).collect(),
        was_undecided: false,
    };
    let ended = prover.run(depth);
    let why = match (&ended, prover.was_undecided) {
        (Err(SolverError::Timeout), _) => "the time was up",
        (Err(SolverError::Failed(_)), _) => "the solver failed",
        (Ok(()), true) => "the solver could not decide the induction",
        (Ok(()), false) => "induction gives no proof; a stronger invariant or more --depth may",
    };
    let results = problem.claims.iter().zip(prover.statuses).filter_map(|(claim, (status, reason))| {
        let searched = match status {
            ProofStatus::HoldsUpTo(depth) => format!("searched to depth {depth}; "),
            _ => String::new(),
        };
        claim.result_of(status, reason.unwrap_or(searched + why))
    });
    VerificationReport {
        results: results.collect(),
        stages: vec![
            ("the search, in SMT-LIB", prover.base.session.transcript),
            ("the induction, in SMT-LIB", prover.step.session.transcript),
        ],
        failure: if let Err(SolverError::Failed(cause)) = ended { Some(cause) } else { None },
    }
}

impl InductionProver<'_, '_> {
    fn open(&self) -> Vec<usize> {
        (0..self.statuses.len()).filter(|&claim| self.statuses[claim].1.is_none()).collect()
    }

    fn is_done(&self) -> bool {
        let claims = &self.base.problem.claims;
        self.open().iter().all(|&claim| matches!(claims[claim], ProofObligation::Lemma(_)))
    }

    fn run(&mut self, max: usize) -> Result<()> {
        for depth in 0..=max {
            if depth > 0 {
                self.base.extend();
            }
            self.open().into_iter().try_for_each(|claim| self.search(claim, depth))?;
            if !self.is_done() {
                self.try_induction(depth)?;
            }
            if self.is_done() {
                break;
            }
        }
        Ok(())
    }

    fn search(&mut self, claim: usize, depth: usize) -> Result<()> {
        let (holds, base) = (self.base.last(claim).to_owned(), &mut self.base);
        let answer = base.session.assuming(&not(&holds), |session| match session.check()? {
            Some(true) => Ok((Some(true), path(session, &base.choices)?)),
            other => Ok((other, None)),
        })?;
        let unknown = |why: &str| (ProofStatus::Unknown, Some(format!("at depth {depth}, {why}")));
        self.statuses[claim] = match answer {
            (Some(false), _) => {
                base.session.script.assert(&holds);
                (ProofStatus::HoldsUpTo(depth), None)
            }
            (_, Some(events)) if base.problem.is_violated_by(&base.problem.claims[claim], &events) => (
                ProofStatus::Violated(events),
                Some("a shortest path, which the simulator has confirmed".to_owned()),
            ),
            (Some(true), _) => unknown("the solver gave values that the simulator could not confirm"),
            (None, _) => unknown("the solver could not decide"),
        };
        Ok(())
    }

    /// Whether the solver shows that the induction's path cannot meet this formula.
    fn excludes(&mut self, formula: &str) -> Result<bool> {
        let answer = self.step.session.assuming(formula, SolverSession::check)?;
        self.was_undecided |= answer.is_none();
        Ok(answer == Some(false))
    }

    /// Tries to prove the open claims, which are known to hold up to this depth.
    fn try_induction(&mut self, depth: usize) -> Result<()> {
        self.step.extend();
        self.step.assert_new_state();
        let is_proved = |claim: &usize| matches!(self.statuses[*claim].0, ProofStatus::Holds);
        for claim in (0..self.statuses.len()).filter(is_proved) {
            self.step.claims.iter().for_each(|state| self.step.session.script.assert(&state[claim]));
        }
        let mut candidates = self.open();
        loop {
            let earlier = iproduct!(&self.step.claims[..=depth], &candidates);
            let assumed = all(earlier.map(|(state, &claim)| &state[claim]));
            let mut kept = Vec::new();
            for &claim in &candidates {
                let fails = not(self.step.last(claim));
                if self.excludes(&all([&assumed, &fails]))? {
                    kept.push(claim);
                }
            }
            if std::mem::replace(&mut candidates, kept).len() == candidates.len() {
                break;
            }
        }
        self.mark_proved(candidates, &format!("by {}-induction", depth + 1));
        let starts = same_state(&self.base.states[0], &self.step.states[0]);
        if !self.is_done() && self.excludes(&starts)? {
            self.mark_proved(self.open(), &format!("no state is over {depth} events from the start"));
        }
        Ok(())
    }

    fn mark_proved(&mut self, claims: Vec<usize>, reason: &str) {
        for claim in claims {
            self.statuses[claim] = (ProofStatus::Holds, Some(reason.to_owned()));
        }
    }
}
