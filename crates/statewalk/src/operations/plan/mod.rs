//! `plan`: makes tests that end at a goal, or solves a problem in PDDL.

mod goal;
mod problem;
mod result;

use std::path::Path;

use serde::Serialize;
use statewalk_pddl::search::NoPlan;
use statewalk_pddl::{Domain, Problem};

use crate::files::source::SourceText;
use crate::{Context, Result};
pub use goal::{PlanSettings, plan_tests};
pub use problem::{PddlSettings, PddlSolution, solve_pddl};
pub use result::{OperatorTotals, PlanResult, PlannedTest};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlanOutcome {
    Found,
    NoPlan,
    OutOfTime,
    OutOfMemory,
}

/// A part of the goal that no step leads to, alone or together with some other parts.
#[derive(Serialize)]
pub struct UnreachableGoal {
    pub unreachable: String,
    pub together_with: Vec<String>,
}

impl UnreachableGoal {
    fn of(cause: &NoPlan) -> Option<Self> {
        let NoPlan::Unreachable { goal, with } = cause else { return None };
        Some(Self { unreachable: goal.clone(), together_with: with.clone() })
    }
}

fn read_problem(file: &Path, domain: &Domain, context: &Context) -> Result<Problem> {
    SourceText::read(file, context)?.parse(|text| Problem::read(text, domain))
}
