//! Makes a suite: drafts tests on the app until nothing is left in reach or the time is up, and then checks them.
//!
//! The default suite begins with the tests of [`jobs`](crate::jobs), and has a `single` test for each other thing that
//! the app does. The suite of a criterion chains its goals into longer tests.

mod budget;
mod checking;
mod draft;
mod drafting;
mod naming;
mod purpose;
mod single;

use std::time::{Duration, Instant};

use itertools::Itertools;
use statewalk_engine::{EngineError, Result, Session};
use statewalk_model::criteria::AppModel;
use statewalk_ui::{Suite, Test};

use crate::jobs::JobQueue;
use crate::{ExpectationBuilder, SuiteGoals, SuiteProgress};
use budget::TimeBudget;
use drafting::GoalDrafter;
use single::SingleTests;

pub use checking::{CandidateTest, keep_stable};
pub use draft::TestDraft;
pub use purpose::TestPurpose;

/// The jobs of records leave about twice this share of the time to the rest of the app.
const RESERVE: u32 = 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct GenerateLimits {
    pub tests: Option<usize>,
    /// When all must be done.
    pub end: Option<Instant>,
    /// Whether the tests are then run once more, to write them for Playwright.
    pub exports: bool,
    /// Whether it is the default suite, in which each test does one thing.
    pub is_default: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GenerateStop {
    /// Every goal that was not met has been tried, or has no way to it.
    Exhausted,
    Tests,
    Time,
}

pub struct GeneratedSuite {
    pub suite: Suite,
    /// The goals that no test meets.
    pub unmet: Vec<usize>,
    /// Those of them that a draft had met, though its test was not steady.
    pub unsteady: Vec<usize>,
    /// The names of the tests of records that were not drafted.
    pub jobs_left: Vec<String>,
    pub ending: GenerateStop,
}

struct SuiteBuilder<'b, 'a> {
    session: &'b mut Session<'a>,
    app: &'b AppModel<'b>,
    keeps_data: bool,
    limits: GenerateLimits,
    budget: TimeBudget,
    drafted: Vec<CandidateTest>,
    show: &'b mut dyn FnMut(SuiteProgress),
}

pub fn generate(
    session: &mut Session<'_>,
    app: &AppModel<'_>,
    goals: &mut dyn SuiteGoals,
    limits: GenerateLimits,
    show: &mut dyn FnMut(SuiteProgress),
) -> Result<GeneratedSuite> {
    let (keeps_data, total) = (app.log.keeps_data && !session.restores_server(), goals.count());
    let mut jobs = limits.is_default.then(|| JobQueue::new(session, app, keeps_data));
    let budget = TimeBudget::new(limits.end, limits.exports);
    let mut builder = SuiteBuilder { session, app, keeps_data, limits, budget, drafted: Vec::new(), show };
    let reserve =
        limits.end.map_or(Duration::ZERO, |end| end.saturating_duration_since(Instant::now()) / RESERVE);
    builder.draft_jobs(jobs.as_mut(), goals, reserve)?;
    let single = jobs.as_ref().map(|jobs| SingleTests::new(app, jobs, !builder.drafted.is_empty()));
    let ending = builder.draft_goals(GoalDrafter::new(app, goals, single), total)?;
    let ending = builder.draft_jobs(jobs.as_mut(), goals, Duration::ZERO)?.unwrap_or(ending);

    let SuiteBuilder { drafted, budget, .. } = builder;
    let mut unsteady = drafted.iter().flat_map(|each| &each.purpose.met).map(|&(_, goal)| goal).collect_vec();
    let (mut suite, mut is_met) = (Suite { keeps_data, ..Suite::default() }, vec![false; total]);
    let deadline = budget.end_of_checking(&drafted);
    for CandidateTest { test, purpose, .. } in keep_stable(session, keeps_data, drafted, deadline, show)? {
        purpose.met.iter().for_each(|&(_, goal)| is_met[goal] = true);
        let name =
            if purpose.is_one_job { test.name.clone() } else { purpose.name(&test, app, &suite.tests) };
        suite.tests.push(Test { name, ..test });
    }
    let areas = suite.tests.iter().map(|test| test.area.clone()).unique().collect_vec();
    suite.tests.sort_by_key(|test| areas.iter().position(|area| *area == test.area));
    unsteady.retain(|&goal| !is_met[goal]);
    let (unmet, jobs_left) =
        ((0..total).filter(|&goal| !is_met[goal]).collect(), jobs.iter().flat_map(JobQueue::left).collect());
    Ok(GeneratedSuite { suite, unmet, unsteady, jobs_left, ending })
}

impl SuiteBuilder<'_, '_> {
    /// Shows the progress, and returns why no other test may be drafted. `reserve` is time that is to be left over.
    fn limit(&mut self, goals: usize, reserve: Duration) -> Option<GenerateStop> {
        let progress = SuiteProgress::Drafting { tests: self.drafted.len(), met: self.met(), goals };
        (self.show)(progress);
        if self.limits.tests.is_some_and(|most| self.drafted.len() >= most) {
            return Some(GenerateStop::Tests);
        }
        self.budget.is_spent(&self.drafted, reserve).then_some(GenerateStop::Time)
    }

    fn met(&self) -> usize {
        self.drafted.iter().map(|each| each.purpose.met.len()).sum()
    }

    /// Returns the limit that has left jobs without a test.
    fn draft_jobs(
        &mut self,
        jobs: Option<&mut JobQueue<'_>>,
        goals: &mut dyn SuiteGoals,
        reserve: Duration,
    ) -> Result<Option<GenerateStop>> {
        let Some(jobs) = jobs else { return Ok(None) };
        while !jobs.is_empty() {
            if let Some(limit) = self.limit(goals.count(), reserve) {
                return Ok(Some(limit));
            }
            let drafted = jobs.draft_next(self.session, goals, self.budget.end_of_draft(&self.drafted))?;
            self.drafted.extend(drafted);
        }
        Ok(None)
    }

    fn draft_goals(&mut self, mut drafter: GoalDrafter<'_>, total: usize) -> Result<GenerateStop> {
        let mut expectations = ExpectationBuilder::new(self.app);
        while self.met() < total {
            if let Some(limit) = self.limit(total, Duration::ZERO) {
                return Ok(limit);
            }
            drafter.deadline = self.budget.end_of_draft(&self.drafted);
            let Some(mut draft) = TestDraft::begin(self.session, self.app, self.keeps_data)? else {
                return Err(EngineError::Unusable("it hangs or crashes as it opens".to_owned()));
            };
            let goes_on = drafter.fill(&mut draft)?;
            tracing::debug!(steps = draft.step_count(), met = draft.met.len(), "drafted");
            if let Some(single) = &drafter.single {
                single.add(draft, &mut expectations, &mut self.drafted)?;
            } else if let Some(steps) = draft.useful_steps() {
                let test = draft.test(steps, &mut expectations, &mut []);
                self.drafted.push(draft.into_candidate(test));
            }
            if !goes_on {
                break;
            }
        }
        Ok(GenerateStop::Exhausted)
    }
}
