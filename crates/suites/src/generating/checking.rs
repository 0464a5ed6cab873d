//! Runs new tests again, and takes out whatever does not hold a second time.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use itertools::Itertools;
use statewalk_engine::{Result, SameFailure, Session};
use statewalk_model::ObservedScreen;
use statewalk_model::records::own_words;
use statewalk_ui::text::mask;
use statewalk_ui::{Expectation, Pattern, Role, Test};

use crate::expectations::may_leave_page;
use crate::generating::TestPurpose;
use crate::running::TestRun;
use crate::{SuiteProgress, TypedWords};

/// A test that still changes after this many runs is dropped.
const MOST_ROUNDS: usize = 6;

/// The texts that came in one run and not in another. They may have held elsewhere only by luck.
type UnstableTexts = HashSet<String>;

fn text_of(expectation: &Expectation) -> Option<String> {
    let locator = expectation.locator().filter(|locator| locator.role == Role::Text)?;
    let text = locator.name.as_ref()?.text();
    Some(mask(text)).filter(|masked| masked.contains(char::is_alphabetic) && own_words(text).next().is_none())
}

/// How often each masked text shows in the rows of a screen.
pub(super) type RowTexts = HashMap<String, usize>;

pub(super) fn row_texts(observed: &ObservedScreen) -> RowTexts {
    let in_rows = observed.snapshot.iter().filter(|&(handle, widget)| {
        widget.role == Role::Text && observed.snapshot.enclosing(handle, Role::Row).is_some()
    });
    in_rows.counts_by(|(_, widget)| mask(&widget.name))
}

/// The texts that two runs of a test show unequally often. Among random rows, such a text is there only by luck.
fn differing_texts<'t>(one: &'t RowTexts, other: &'t RowTexts) -> impl Iterator<Item = String> {
    one.keys().chain(other.keys()).filter(|&text| one.get(text) != other.get(text)).cloned()
}

/// A test that is being checked.
pub struct CandidateTest {
    pub test: Test,
    pub purpose: TestPurpose,
    /// Whether its last run changed nothing of it.
    pub(super) is_steady: bool,
    /// Whether its last run took all of its steps.
    pub(super) is_whole: bool,
    /// How long its last run took.
    pub(super) run_time: Duration,
    /// What its last run showed at the start, and after each step.
    pub(super) row_texts: Vec<RowTexts>,
}

impl CandidateTest {
    pub fn new(test: Test, purpose: TestPurpose) -> Self {
        Self {
            test,
            purpose,
            is_steady: false,
            is_whole: false,
            run_time: Duration::ZERO,
            row_texts: Vec::new(),
        }
    }

    #[must_use]
    pub(crate) fn for_one_job(mut self) -> Self {
        self.purpose.is_one_job = true;
        self
    }

    fn has_use(&self) -> bool {
        if self.purpose.is_one_job {
            return self.is_whole && !self.test.expected(self.test.steps.len()).is_empty();
        }
        !self.purpose.met.is_empty()
    }

    /// Runs it once more, and takes out what does not hold.
    fn check(
        &mut self,
        session: &mut Session<'_>,
        keeps_data: bool,
        unstable: &mut UnstableTexts,
    ) -> Result<()> {
        let began = Instant::now();
        let mut run = TestRun::begin(session, &self.test)?;
        let shown = mend(&mut run, keeps_data, self.purpose.is_one_job, unstable)?;
        // Rows that the server keeps differ from run to run anyway, and only the test's own are expected.
        if !keeps_data {
            let pairs = self.row_texts.iter().zip(&shown);
            unstable.extend(pairs.flat_map(|(before, now)| differing_texts(before, now)));
        }
        self.row_texts = shown;
        let met = run.session.seen_failures().to_vec();
        run.probe(|failure| met.iter().any(|met| met.failure.is_same(failure)))?;
        let test = self.purpose.trim(run.finish());
        (self.is_steady, self.is_whole) = (test == self.test, test.steps.len() == self.test.steps.len());
        (self.test, self.run_time) = (test, began.elapsed());
        Ok(())
    }
}

/// Repeats each test until a run changes nothing of it, and returns those that get there.
///
/// Where tests share the server's data, each meets what the others have left. So all are run in their own order, and
/// then backwards. No run is begun that would end after the deadline. A test that has by then only lost expectations is
/// kept, and one that has not been run again is not.
pub fn keep_stable(
    session: &mut Session<'_>,
    keeps_data: bool,
    mut candidates: Vec<CandidateTest>,
    deadline: Option<Instant>,
    show: &mut dyn FnMut(SuiteProgress),
) -> Result<Vec<CandidateTest>> {
    let (mut unstable, mut is_late) = (UnstableTexts::new(), false);
    for round in 0..MOST_ROUNDS {
        let is_due = |each: &&mut CandidateTest| (keeps_data && round < 2) || !each.is_steady;
        let mut due: Vec<_> = candidates.iter_mut().filter(is_due).collect();
        if round == 1 {
            due.reverse();
        }
        let tests = due.len();
        for (done, candidate) in due.into_iter().enumerate() {
            if deadline.is_some_and(|deadline| Instant::now() + candidate.run_time > deadline) {
                is_late = true;
                continue;
            }
            show(SuiteProgress::Checking { done, tests });
            candidate.check(session, keeps_data, &mut unstable)?;
        }
        candidates.iter_mut().for_each(|each| distrust(&mut each.test, &unstable));
        candidates.retain(|each| {
            each.has_use() && !(each.purpose.is_one_job && takes_unstable_row(&each.test, &unstable))
        });
        let unsteady = candidates.iter().filter(|each| !each.is_steady).count();
        tracing::debug!(round, tests = candidates.len(), unsteady, "checked");
        if is_late || (unsteady == 0 && (!keeps_data || round >= 1)) {
            break;
        }
    }
    candidates.retain(|each| each.is_steady || (is_late && each.is_whole));
    Ok(candidates)
}

fn takes_unstable_row(test: &Test, unstable: &UnstableTexts) -> bool {
    let mut rows = test.steps.iter().filter_map(|each| each.step.target.as_ref()?.row.as_ref());
    rows.any(|row| own_words(row.text()).next().is_none() && unstable.contains(&mask(row.text())))
}

fn distrust(test: &mut Test, unstable: &UnstableTexts) {
    for steps in 0..=test.steps.len() {
        test.expected_mut(steps).retain(|each| text_of(each).is_none_or(|text| !unstable.contains(&text)));
    }
}

/// Takes the step, and tells whether later runs can be expected to.
fn can_take(run: &mut TestRun<'_, '_>, index: usize, words: &TypedWords) -> Result<bool> {
    let mut taken = run.step(index)?;
    if taken.is_none() {
        run.test.steps[index].step.patterns_mut().for_each(Pattern::loosen);
        taken = run.step(index)?;
    }
    let Some((action, observed)) = taken else { return Ok(false) };
    Ok(!action.target.is_some_and(|target| may_leave_page(&observed, target, words)))
}

/// What fails with its exact numbers is kept without them, if it then holds. A test ends before a step that fails.
/// Returns the texts of the rows at the start, and after each step.
fn mend(
    run: &mut TestRun<'_, '_>,
    keeps_data: bool,
    is_one_job: bool,
    unstable: &mut UnstableTexts,
) -> Result<Vec<RowTexts>> {
    let mut shown = Vec::new();
    let (words, name) = (TypedWords { own: run.test.words(), keeps_data }, run.test.name.clone());
    for steps in 0..=run.test.steps.len() {
        let is_taken = steps == 0 || can_take(run, steps - 1, &words)?;
        let broken = if is_taken { run.unmet_expectations(steps)? } else { Vec::new() };
        let is_astray = steps > 0
            && (!is_one_job || steps == run.test.steps.len())
            && broken.iter().any(|each| matches!(each, Expectation::Screen(_) | Expectation::Dialog(_)));
        let (Some(observed), true) = (run.session.observed(), is_taken && !is_astray) else {
            let step = steps.checked_sub(1).map(|index| run.test.steps[index].step.to_string());
            tracing::debug!(
                name,
                steps,
                step,
                is_taken,
                broken = broken.first().map(ToString::to_string),
                "cut"
            );
            run.test.steps.truncate(steps.saturating_sub(1));
            break;
        };
        shown.push(row_texts(&observed));
        let has_wording = |pattern: &&mut Pattern| pattern.text().contains(char::is_alphabetic);
        run.test.expected_mut(steps).retain_mut(|each| {
            if !broken.contains(each) {
                let seen =
                    each.locator().map(|locator| locator.candidates(&observed.snapshot)).unwrap_or_default();
                return seen.is_empty()
                    || !seen.iter().all(|&handle| may_leave_page(&observed, handle, &words));
            }
            tracing::debug!(name, %each, seen = each.seen(&observed.snapshot), "did not hold");
            each.patterns_mut().into_iter().for_each(Pattern::loosen);
            let holds = !matches!(each, Expectation::Number { .. })
                && each.holds(&observed.snapshot)
                && each.patterns_mut().iter().all(has_wording);
            if !holds && matches!(each, Expectation::Shows(_)) {
                unstable.extend(text_of(each));
            }
            holds
        });
    }
    run.test.writes |= run.log.has_written;
    Ok(shown)
}
