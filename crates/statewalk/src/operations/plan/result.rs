//! The tests that planning made, or the reasons why it made none.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use statewalk_inquiry::operators::OperatorCounts;
use statewalk_inquiry::planning::{FailedPlanStep, PlannedTests, Planner, StagedPlan};
use statewalk_pddl::search::NoPlan;
use statewalk_ui::Test;
use statewalk_ui::text::{count, one_line};

use crate::operations::generate::SuiteProblems;
use crate::operations::result::{described, write_lines};
use crate::operations::{DescribedStep, WrittenFile};

#[derive(Serialize)]
pub struct GoalTests {
    pub outcome: PlanOutcome,
    #[serde(flatten)]
    pub unreachable: Option<UnreachableGoal>,
    pub out: Option<WrittenFile>,
    pub operators: OperatorCounts,
    /// Whether the run itself had been at the goal.
    pub visited: bool,
    pub failed_plans: usize,
    pub experiments: usize,
    pub planning_ms: Vec<f64>,
    pub plans: Vec<PlannedTest>,
    #[serde(flatten)]
    pub problems: SuiteProblems,
    /// Why there are fewer tests than were asked for.
    #[serde(skip)]
    pub reasons: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlanOutcome {
    Found,
    NoPlan,
    OutOfTime,
}

/// A part of the goal that no step leads to, alone or together with some other parts.
#[derive(Serialize)]
pub struct UnreachableGoal {
    pub unreachable: String,
    pub together_with: Vec<String>,
}

#[derive(Serialize)]
pub struct PlannedTest {
    pub name: String,
    pub source: String,
    pub operators: Vec<Vec<String>>,
    pub steps: Vec<DescribedStep>,
}

impl GoalTests {
    pub(super) fn new(
        planned: &PlannedTests,
        planner: &Planner,
        counts: OperatorCounts,
        wanted: usize,
        problems: SuiteProblems,
        out: Option<WrittenFile>,
    ) -> Self {
        let plan = |(test, staged): (&Test, &StagedPlan)| PlannedTest {
            name: test.name.clone(),
            source: staged.source.to_string(),
            operators: operators(staged, planner),
            steps: described(test.steps.iter().map(|each| &each.step)),
        };
        let plans: Vec<_> = planned.suite.tests.iter().zip(&planned.plans).map(plan).collect();
        let (outcome, reasons) = match (plans.len(), planned.is_out_of_time) {
            (0, true) => (PlanOutcome::OutOfTime, reasons(planned, planner)),
            (0, false) => (PlanOutcome::NoPlan, reasons(planned, planner)),
            (made, _) if made >= wanted => (PlanOutcome::Found, Vec::new()),
            (_, true) => (PlanOutcome::Found, vec!["The time was up before there were more.".to_owned()]),
            (_, false) => (PlanOutcome::Found, vec!["No other plan worked.".to_owned()]),
        };
        let milliseconds = planned.times.iter().map(|time| (time.as_secs_f64() * 1e5).round() / 100.0);
        Self {
            outcome,
            unreachable: match planned.lack.clone() {
                Some(NoPlan::Unreachable { goal, with }) if plans.is_empty() => {
                    Some(UnreachableGoal { unreachable: goal, together_with: with })
                }
                _ => None,
            },
            out,
            operators: counts,
            visited: planner.has_visited(),
            failed_plans: planned.failed_plans,
            experiments: planned.experiments,
            planning_ms: milliseconds.collect(),
            plans,
            problems,
            reasons,
        }
    }
}

/// Describes each operator by its moves. The operator of a dialog has several.
fn operators(staged: &StagedPlan, planner: &Planner) -> Vec<Vec<String>> {
    let say = |&made: &usize| planner.history.describe(&planner.history.moves[made]);
    let operators = staged.stages.iter().flat_map(|stage| &stage.operators);
    operators.map(|moves| moves.iter().map(say).collect()).collect()
}

/// Says why there is no test, and what may help.
fn reasons(planned: &PlannedTests, planner: &Planner) -> Vec<String> {
    let mut lines = vec![match (&planned.lack, planned.is_out_of_time) {
        (_, true) => "Out of time; a plan may exist.".to_owned(),
        (Some(lack @ NoPlan::Unreachable { .. }), _) => {
            format!("{}, by any step that was seen.", one_line(&lack.to_string(), 2000))
        }
        _ => "No plan was found that works.".to_owned(),
    }];
    if planned.is_out_of_time
        && let Some(NoPlan::Unreachable { goal, .. }) = &planned.lack
    {
        lines.push(format!("No step that was seen so far leads to {}.", one_line(goal, 1000)));
    }
    if let Some((staged, FailedPlanStep { stage, at })) = &planned.first_failure {
        let moves = staged.stages[*stage].moves();
        let goal = one_line(&planner.goals[*stage].text, 300);
        lines.push(if at.is_some() {
            format!("The likeliest plan for {goal} stopped at the last of these:")
        } else {
            format!("After the likeliest plan, {goal} did not hold:")
        });
        for &made in moves.iter().take(at.map_or(moves.len(), |at| at + 1)) {
            lines.push(format!("  {}", planner.history.describe(&planner.history.moves[made])));
        }
    }
    lines.push("If the app has a way, name a state on it with --from, explore for longer, or correct the operators (--domain).".to_owned());
    lines
}

impl Display for GoalTests {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let OperatorCounts { before, after, dialogs } = self.operators;
        let (before, others) = (count(before, "operator"), after - dialogs);
        writeln!(
            f,
            "{before} before the hierarchy, and {after} after it: {others} of system interaction and {dialogs} abstract."
        )?;
        for PlannedTest { name, source, operators, steps } in &self.plans {
            let (name, steps) = (one_line(name, 300), count(steps.len(), "step"));
            writeln!(f, "\n{name} ({source}; {steps} with the menus and the look at the goal)")?;
            if operators.is_empty() {
                writeln!(f, "      It holds from the start.")?;
            }
            for (number, moves) in (1..).zip(operators) {
                writeln!(f, "{number:>4}. {}", moves.join("\n        "))?;
            }
        }
        writeln!(f)?;
        write_lines(f, &self.reasons)?;
        let (failed, experiments) = (count(self.failed_plans, "plan"), count(self.experiments, "experiment"));
        writeln!(f, "On the way, {failed} failed, and it made {experiments}.")?;
        if let Some(out) = &self.out {
            writeln!(f, "{}: {out}", count(self.plans.len(), "test"))?;
        }
        self.problems.fmt(f)
    }
}
