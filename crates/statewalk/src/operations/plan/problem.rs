//! Solves a problem in PDDL. No app is involved.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::time::Instant;

use serde::{Serialize, Serializer};
use serde_json::json;
use statewalk_pddl::search::{NoPlan, solve};
use statewalk_pddl::{Domain, Grounding, GroundingError};
use statewalk_ui::text::{count, one_line};

use super::{PlanSettings, read_problem};
use crate::files::source::SourceText;
use crate::operations::OperationResult;
use crate::operations::result::write_lines;
use crate::{Context, Result};

pub struct PddlSolution {
    /// The names of the steps, or why there are none.
    pub plan: Result<Vec<String>, NoPlan>,
    pub is_optimal: bool,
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
    let plan = match Grounding::new(&domain, &read_problem(problem, &domain, context)?, &is_late) {
        Ok(Grounding { task, .. }) => solve(&task, settings.optimal, &is_late)
            .map(|plan| plan.iter().map(|&step| task.operators[step].name.clone()).collect()),
        Err(GroundingError::OutOfTime) => Err(NoPlan::OutOfTime { states: 0 }),
        Err(refusal) => return Err(usage!("{refusal}")),
    };
    Ok(OperationResult::new(plan.is_err(), PddlSolution { plan, is_optimal: settings.optimal }))
}

impl Serialize for PddlSolution {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let solution = match &self.plan {
            Ok(plan) => json!({ "plan": plan, "outcome": "found" }),
            Err(NoPlan::Unreachable { goal, with }) => {
                json!({ "outcome": "no-plan", "unreachable": goal, "together_with": with, "plan": null })
            }
            Err(NoPlan::OutOfTime { .. }) => json!({ "outcome": "out-of-time", "plan": null }),
            Err(NoPlan::OutOfMemory { .. }) => json!({ "outcome": "out-of-memory", "plan": null }),
        };
        solution.serialize(serializer)
    }
}

impl Display for PddlSolution {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.plan {
            Ok(plan) => {
                write_lines(f, plan.iter().map(|step| one_line(step, 10_000)))?;
                let claim = if self.is_optimal { ", and no plan has fewer" } else { "" };
                writeln!(f, "; {}{claim}", count(plan.len(), "step"))
            }
            Err(cause) => writeln!(f, "{}.", one_line(&cause.to_string(), 2000)),
        }
    }
}
