//! Solves a problem in PDDL. No app is involved.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::time::Instant;

use serde::Serialize;
use statewalk_pddl::search::{NoPlan, solve};
use statewalk_pddl::{Domain, Grounding, GroundingError};
use statewalk_ui::text::{count, one_line};

use super::{PlanOutcome, PlanSettings, UnreachableGoal, read_problem};
use crate::files::source::SourceText;
use crate::operations::OperationResult;
use crate::operations::result::write_lines;
use crate::{Context, Error, Result};

#[derive(Serialize)]
#[serde(untagged)]
pub enum PddlSolution {
    Found {
        plan: Vec<String>,
        outcome: PlanOutcome,
        #[serde(skip)]
        is_optimal: bool,
    },
    NotFound {
        outcome: PlanOutcome,
        #[serde(flatten)]
        unreachable: Option<UnreachableGoal>,
        /// It is serialised as `null`.
        plan: (),
        #[serde(skip)]
        cause: NoPlan,
    },
}

pub(super) fn solve_pddl(
    domain: &Path,
    problem: &Path,
    settings: &PlanSettings,
    context: &Context,
) -> Result<OperationResult<PddlSolution>> {
    let began = Instant::now();
    let is_late = || began.elapsed() > settings.time || context.cancel.is_interrupted();
    let domain = SourceText::read(domain, context)?.parse(Domain::read)?;
    let cause = match Grounding::new(&domain, &read_problem(problem, &domain, context)?, &is_late) {
        Ok(Grounding { task, .. }) => match solve(&task, settings.optimal, &is_late) {
            Ok(plan) => {
                let plan = plan.iter().map(|&step| task.operators[step].name.clone()).collect();
                return Ok(PddlSolution::Found {
                    plan,
                    outcome: PlanOutcome::Found,
                    is_optimal: settings.optimal,
                }
                .into());
            }
            Err(cause) => cause,
        },
        Err(GroundingError::OutOfTime) => NoPlan::OutOfTime { states: 0 },
        Err(refusal) => return Err(Error::usage(refusal.to_string())),
    };
    let outcome = match cause {
        NoPlan::Unreachable { .. } => PlanOutcome::NoPlan,
        NoPlan::OutOfTime { .. } => PlanOutcome::OutOfTime,
        NoPlan::OutOfMemory { .. } => PlanOutcome::OutOfMemory,
    };
    let value = PddlSolution::NotFound { outcome, unreachable: UnreachableGoal::of(&cause), plan: (), cause };
    Ok(OperationResult { value, found_fault: true, error: None })
}

impl Display for PddlSolution {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Found { plan, is_optimal, .. } => {
                write_lines(f, plan.iter().map(|step| one_line(step, 10_000)))?;
                writeln!(
                    f,
                    "; {}{}",
                    count(plan.len(), "step"),
                    if *is_optimal { ", and no plan has fewer" } else { "" }
                )
            }
            Self::NotFound { cause, .. } => writeln!(f, "{}.", one_line(&cause.to_string(), 2000)),
        }
    }
}
