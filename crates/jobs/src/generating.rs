//! Makes a suite: drafts tests on the app until no goal is in reach, and then checks them.

use std::time::{Duration, Instant};

use statewalk_engine::{EngineError, Session};
use statewalk_testgen::{Chart, Errand, Expecter, Goals, Guide, Move, Route};
use statewalk_ui::{Suite, Test};

use crate::checking::{CandidateTest, check};
use crate::draft::TestDraft;
use crate::{JobProgress, Result};

/// A test takes on no more errands once it has this many steps. A long test costs fewer resets, and a short one is
/// easier to read when it fails.
const FULL: usize = 25;
const LONGEST: usize = 45;

#[derive(Clone, Copy, Debug, Default)]
pub struct GenerateLimits {
    pub tests: Option<usize>,
    /// For drafting. Checking follows it.
    pub time: Option<Duration>,
    /// Whether a test may end with a reload, which meets no goal.
    pub reloads: bool,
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
    pub ending: GenerateStop,
}

struct SuiteBuilder<'t> {
    chart: &'t Chart<'t>,
    goals: &'t mut dyn Goals,
    guide: Guide<'t>,
    deadline: Option<Instant>,
}

pub fn generate(
    session: &mut Session<'_>,
    chart: &Chart<'_>,
    goals: &mut dyn Goals,
    limits: GenerateLimits,
    show: &mut dyn FnMut(JobProgress),
) -> Result<GeneratedSuite> {
    let mut suite =
        Suite { keeps_data: chart.journal.keeps_data && !session.restores_server(), ..Suite::default() };
    let (total, deadline) = (goals.count(), limits.time.map(|time| Instant::now() + time));
    let mut builder = SuiteBuilder { guide: Guide::new(chart, goals), chart, goals, deadline };
    let (mut expecter, mut drafted) = (Expecter::new(chart), Vec::<CandidateTest>::new());
    let ending = loop {
        let done = drafted.iter().map(|each| each.purpose.met.len()).sum();
        show(JobProgress::Drafting { tests: drafted.len(), met: done, goals: total });
        match limits.tests {
            _ if done == total => break GenerateStop::Exhausted,
            Some(most) if drafted.len() >= most => break GenerateStop::Tests,
            _ if builder.is_late() => break GenerateStop::Time,
            _ => {}
        }
        let Some(mut draft) = TestDraft::begin(session, chart, suite.keeps_data)? else {
            return Err(EngineError::Unusable("it hangs or crashes as it opens".to_owned()));
        };
        let goes_on = builder.fill(&mut draft)?;
        tracing::debug!(steps = draft.len(), met = draft.met.len(), "drafted");
        let steps = draft.close(limits.reloads)?;
        if let Some(steps) = steps {
            let test = draft.test(steps, &mut expecter, &mut []);
            drafted.push(CandidateTest::new(test, draft.purpose()));
        }
        if !goes_on {
            break GenerateStop::Exhausted;
        }
    };
    let mut unsteady: Vec<_> =
        drafted.iter().flat_map(|each| &each.purpose.met).map(|&(_, goal)| goal).collect();
    let mut is_met = vec![false; total];
    for CandidateTest { test, purpose, .. } in check(session, suite.keeps_data, drafted, show)? {
        purpose.met.iter().for_each(|&(_, goal)| is_met[goal] = true);
        suite.tests.push(Test { name: purpose.name(&test, chart, &suite.tests), ..test });
    }
    unsteady.retain(|&goal| !is_met[goal]);
    Ok(GeneratedSuite { suite, unsteady, unmet: (0..total).filter(|&goal| !is_met[goal]).collect(), ending })
}

impl SuiteBuilder<'_> {
    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    /// Runs errands until the test is long enough. Returns whether another test may find more to do.
    fn fill(&mut self, draft: &mut TestDraft<'_, '_>) -> Result<bool> {
        self.guide.start_test();
        let met = self.goals.note(&draft.episode);
        draft.meet(met);
        while let Some(scene) = draft.scene().filter(|_| !self.is_late()) {
            let next = match self.goals.sequel(&draft.episode) {
                Some(errand) if draft.len() < LONGEST => Some((Route::new(), errand)),
                _ if draft.len() >= FULL => break,
                _ => self.guide.nearest(&scene, &draft.words, |state| self.goals.errand(state)),
            };
            let (route, errand) = match next {
                Some((route, errand))
                    if draft.is_fresh || draft.len() + route.len() + errand.moves.len() <= LONGEST =>
                {
                    (route, errand)
                }
                _ if !draft.is_fresh => break,
                _ if self.goals.try_harder() => continue,
                _ => match self.goals.replay() {
                    Some(errand) => (Route::new(), errand),
                    None => return Ok(false),
                },
            };
            let has_arrived = self.travel(draft, &route)?;
            draft.cut_detours();
            if has_arrived {
                let whole = self.run(draft, &errand)?;
                tracing::trace!(
                    route = route.len(),
                    moves = errand.moves.len(),
                    whole,
                    met = draft.met.len(),
                    "errand"
                );
                let met = self.goals.close(&errand, whole);
                draft.meet(met);
                draft.cut_detours();
            }
        }
        Ok(true)
    }

    /// Goes on even where a step leads to another state than it should, since most differences do not matter.
    fn travel(&mut self, draft: &mut TestDraft<'_, '_>, route: &Route) -> Result<bool> {
        for (place, (state, wish)) in route.iter().enumerate() {
            if !draft.take(wish, self.goals)? {
                self.guide.close(*state, wish.event);
                // The step before may be the one that went astray.
                route[..place]
                    .last()
                    .into_iter()
                    .for_each(|(state, wish)| self.guide.doubt(*state, wish.event));
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn run(&mut self, draft: &mut TestDraft<'_, '_>, errand: &Errand) -> Result<bool> {
        for each in &errand.moves {
            let is_done = match each {
                Move::Prepare(wish) if draft.is_needless(wish) => true,
                // A box that is already as the step would leave it is first turned the other way.
                Move::Do(wish) if wish.ticks.is_some() && draft.is_needless(wish) => {
                    draft.take(wish, self.goals)? && draft.take(wish, self.goals)?
                }
                Move::Prepare(wish) | Move::Do(wish) => draft.take(wish, self.goals)?,
                Move::OneOf(wishes) => {
                    let mut tries = wishes.iter().map(|wish| draft.take(wish, self.goals));
                    tries.find(|taken| !matches!(taken, Ok(false))).unwrap_or(Ok(false))?
                }
                Move::Change(wishes) => {
                    let wish =
                        wishes.iter().find(|wish| !draft.has_changed(wish) && !draft.is_needless(wish));
                    wish.map_or(Ok(true), |wish| draft.take(wish, self.goals))?
                }
                Move::Return(screen) => {
                    let is_there = |state| (self.chart.screen(state) == Some(*screen)).then_some(());
                    let way =
                        draft.scene().and_then(|scene| self.guide.nearest(&scene, &draft.words, is_there));
                    way.map_or(Ok(false), |(route, ())| self.travel(draft, &route))?
                        && draft.episode.end().screen == *screen
                }
            };
            if !is_done {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
