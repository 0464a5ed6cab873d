//! Makes tests that end at a goal: plans, tries the plan on the app, learns from what went wrong, and plans again.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use statewalk_engine::{Result, Session};
use statewalk_model::criteria::AppModel;
use statewalk_pddl::search::NoPlan;
use statewalk_suites::{CandidateTest, ExpectationBuilder, TestPurpose, keep_stable};
use statewalk_ui::{Suite, Test};

use super::attempt::PlanAttempt;
use crate::InquiryProgress;
use crate::planning::{DeadlineCheck, FailedPlanStep, Planner, StagedPlan};

/// After this many plans in a row have failed, the next comes from another source.
const PATIENCE: usize = 8;
/// How many new moves follow the one that an experiment is for.
const FURTHER: usize = 10;

#[derive(Default)]
pub struct PlannedTests {
    pub suite: Suite,
    /// By test.
    pub plans: Vec<StagedPlan>,
    /// Why there are fewer tests than were wanted. With no reason, the plans that there are have all been tried.
    pub lack: Option<NoPlan>,
    pub is_out_of_time: bool,
    pub failed_plans: usize,
    /// The first of them, which was the likeliest.
    pub first_failure: Option<(StagedPlan, FailedPlanStep)>,
    pub experiments: usize,
    /// What each call of the planner took.
    pub times: Vec<Duration>,
}

pub struct PlanSearch<'q, 'a> {
    pub session: &'q mut Session<'a>,
    pub app: &'q AppModel<'q>,
    pub planner: &'q mut Planner,
    /// It is filled as the search goes, so that an error loses nothing.
    pub planned: &'q mut PlannedTests,
    pub is_late: DeadlineCheck<'q>,
}

impl PlanSearch<'_, '_> {
    pub fn run(&mut self, wanted: usize, show: &mut dyn FnMut(InquiryProgress)) -> Result<()> {
        self.planned.suite.keeps_data = self.app.log.keeps_data && !self.session.restores_server();
        let (mut misses, mut may_detour, mut variations) = (0, false, 0..wanted + 2 * PATIENCE);
        while self.planned.suite.tests.len() < wanted && !(self.is_late)() {
            let (tests, failed) = (self.planned.suite.tests.len(), self.planned.failed_plans);
            show(InquiryProgress::Planning { tests, failed, experiments: self.planned.experiments });
            match self.propose(may_detour, misses) {
                Some(plan) if misses < PATIENCE => misses = if self.attempt(plan)? { 0 } else { misses + 1 },
                _ if may_detour => match self.planner.variation() {
                    Some(plan) if variations.next().is_some() => _ = self.attempt(plan)?,
                    _ => break,
                },
                _ if misses < PATIENCE && self.planner.hope() => {}
                _ if tests > 0 => {
                    (misses, may_detour) = (0, true);
                    self.planner.learn();
                }
                _ if let Some(stages) = self.planner.precedent() => {
                    misses = if self.retrace(&stages)? { 0 } else { misses }
                }
                _ if self.experiment()? || misses == PATIENCE => misses = misses.min(PATIENCE - 1),
                _ => break,
            }
        }
        self.planned.is_out_of_time = self.planned.suite.tests.len() < wanted && (self.is_late)();
        Ok(())
    }

    fn propose(&mut self, may_detour: bool, misses: usize) -> Option<StagedPlan> {
        let began = Instant::now();
        let proposal = self.planner.propose(may_detour, misses, self.is_late);
        self.planned.times.push(began.elapsed());
        self.planned.lack = proposal.as_ref().err().cloned();
        proposal.ok().flatten()
    }

    /// Leaves out ever smaller parts of a way that has led to the goals. Returns whether the rest has become a test.
    fn retrace(&mut self, whole: &[Vec<usize>]) -> Result<bool> {
        let Some(mut stages) = self.retraced(whole)? else { return Ok(false) };
        for stage in 0..stages.len() {
            let mut size = stages[stage].len();
            while size > 0 {
                let mut end = stages[stage].len();
                while end > 0 && !(self.is_late)() {
                    let (start, mut shorter) = (end.saturating_sub(size), stages.clone());
                    shorter[stage].drain(start..end);
                    stages = self.retraced(&shorter)?.unwrap_or(stages);
                    end = start.min(stages[stage].len());
                }
                size = if size == 3 { 2 } else { size / 2 };
            }
        }
        self.planner.learn();
        self.attempt(self.planner.staged_plan_of(&stages))
    }

    fn retraced(&mut self, stages: &[Vec<usize>]) -> Result<Option<Vec<Vec<usize>>>> {
        let made = PlanAttempt::begin(self)?.map_or(Ok(None), |mut attempt| attempt.retrace(stages))?;
        tracing::debug!(moves = ?self.names(&stages.concat()), works = made.is_some(), "retraced");
        Ok(made)
    }

    fn names(&self, moves: &[usize]) -> Vec<String> {
        moves.iter().map(|&made| self.planner.history.describe(&self.planner.history.moves[made])).collect()
    }

    /// Returns whether there was one to make.
    fn experiment(&mut self) -> Result<bool> {
        let Some(moves) = self.planner.experiment(self.is_late) else { return Ok(false) };
        tracing::debug!(moves = ?self.names(&moves), "experiment");
        self.planned.experiments += 1;
        PlanAttempt::begin(self)?.map_or(Ok(()), |mut attempt| attempt.wander(&moves, FURTHER))?;
        self.planner.learn();
        Ok(true)
    }

    /// Returns whether it has become a test.
    fn attempt(&mut self, plan: StagedPlan) -> Result<bool> {
        let moves: Vec<_> = plan.stages.iter().flat_map(|stage| stage.moves()).collect();
        tracing::debug!(source = %plan.source, moves = ?self.names(&moves), "plan");
        let outcome = self.test_of(&plan)?;
        let is_test = outcome.is_ok();
        match outcome {
            Ok(test) => {
                self.planner.has_worked(&plan);
                let goal = self.planner.goals.last().map_or("", |goal| &goal.text);
                let name = format!("{goal}, way {}", self.planned.suite.tests.len() + 1);
                self.planned.suite.tests.push(Test { name, ..test });
                self.planned.plans.push(plan);
            }
            Err(failure) => {
                tracing::debug!(?failure, "failed");
                self.planned.failed_plans += 1;
                self.planned.first_failure.get_or_insert_with(|| (plan.clone(), failure));
                self.planner.has_failed(&plan, failure);
                if !plan.probes.is_empty()
                    && let Some(mut attempt) = PlanAttempt::begin(self)?
                {
                    attempt.follow(&plan, &plan.probes)?;
                }
            }
        }
        self.planner.learn();
        Ok(is_test)
    }

    /// A plan has worked once its test has shown the goal again, from another reset.
    fn test_of(&mut self, plan: &StagedPlan) -> Result<std::result::Result<Test, FailedPlanStep>> {
        let (app, keeps_data) = (self.app, self.planned.suite.keeps_data);
        let unsteady = FailedPlanStep { stage: plan.stages.len() - 1, at: None };
        let Some(mut attempt) = PlanAttempt::begin(self)? else { return Ok(Err(unsteady)) };
        if let Some(failure) = attempt.follow(plan, &BTreeSet::new())? {
            return Ok(Err(failure));
        }
        let PlanAttempt { draft, mut proofs, .. } = attempt;
        let test = draft.test(draft.step_count(), &mut ExpectationBuilder::new(app), &mut proofs);
        let (steps, purpose) = (test.steps.len(), TestPurpose::of_each_step(&test));
        let candidates = vec![CandidateTest::new(test, purpose)];
        let checked = keep_stable(self.session, keeps_data, candidates, None, &mut |_| {})?.pop();
        let is_whole = |test: &Test| {
            test.steps.len() == steps
                && proofs.iter().all(|(steps, proof)| test.expected(*steps).contains(proof))
        };
        Ok(checked.map(|candidate| candidate.test).filter(is_whole).ok_or(unsteady))
    }
}
