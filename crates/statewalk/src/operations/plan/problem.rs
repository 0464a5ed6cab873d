//! Solves a problem in PDDL. No app is involved.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use serde::{Serialize, Serializer};
use serde_json::json;
use statewalk_inquiry::planning::PlanSource;
use statewalk_pddl::search::{NoPlan, Plan, solve_in_several_ways};
use statewalk_pddl::{Domain, Grounding, GroundingError};
use statewalk_ui::text::{count, one_line};

use super::{PlanSettings, read_problem};
use crate::files::source::SourceText;
use crate::operations::OperationResult;
use crate::operations::result::write_lines;
use crate::{Context, Result};

pub struct PddlSolution {
    /// There is at least one, or else a reason why there is none.
    pub plans: Result<Vec<PddlPlan>, NoPlan>,
    pub wanted: usize,
    pub is_optimal: bool,
    pub has_metric: bool,
}

#[derive(Serialize)]
pub struct PddlPlan {
    /// `plan`, or `linearisation` if an earlier one has the same steps in another order.
    pub source: String,
    pub steps: Vec<String>,
    /// With no metric, each step costs 1.
    pub cost: u64,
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
    let (problem, wanted) = (read_problem(problem, &domain, context)?, settings.alternatives.get());
    let has_metric = problem.minimises_cost;
    let plans = match Grounding::new(&domain, &problem, &is_late) {
        Ok(Grounding { task, .. }) => {
            solve_in_several_ways(&task, wanted, settings.optimal, &is_late).map(|plans| {
                let described = plans.iter().enumerate().map(|(index, plan)| PddlPlan {
                    source: source_of(plan, &plans[..index]).to_string(),
                    steps: plan.iter().map(|&step| task.operators[step].name.clone()).collect(),
                    cost: if has_metric { task.cost_of(plan) } else { plan.len() as u64 },
                });
                described.collect()
            })
        }
        Err(GroundingError::OutOfTime) => Err(NoPlan::OutOfTime { states: 0 }),
        Err(refusal) => return Err(usage!("{refusal}")),
    };
    Ok(OperationResult::new(
        plans.is_err(),
        PddlSolution { plans, wanted, is_optimal: settings.optimal, has_metric },
    ))
}

fn source_of(plan: &Plan, earlier: &[Plan]) -> PlanSource {
    let has_same_steps = |other: &Plan| other.iter().sorted().eq(plan.iter().sorted());
    if earlier.iter().any(has_same_steps) { PlanSource::Linearisation } else { PlanSource::Plan }
}

impl Serialize for PddlSolution {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let solution = match &self.plans {
            Ok(plans) => {
                json!({ "plan": plans[0].steps, "cost": plans[0].cost, "plans": plans, "outcome": "found" })
            }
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
        let plans = match &self.plans {
            Ok(plans) => plans,
            Err(cause) => return writeln!(f, "{}.", one_line(&cause.to_string(), 2000)),
        };
        for (index, plan) in plans.iter().enumerate() {
            if self.wanted > 1 {
                writeln!(f, "{}; way {} ({})", if index == 0 { "" } else { "\n" }, index + 1, plan.source)?;
            }
            write_lines(f, plan.steps.iter().map(|step| one_line(step, 10_000)))?;
            let cost = if self.has_metric { format!(" at a cost of {}", plan.cost) } else { String::new() };
            let claim = match self.has_metric {
                _ if !self.is_optimal || index > 0 => "",
                true => ", and no plan costs less",
                false => ", and no plan has fewer",
            };
            writeln!(f, "; {}{cost}{claim}", count(plan.steps.len(), "step"))?;
        }
        if plans.len() < self.wanted {
            writeln!(f, "\n; No further plan was found.")?;
        }
        Ok(())
    }
}
