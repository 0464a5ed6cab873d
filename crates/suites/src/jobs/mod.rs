//! Drafts a test for each job that a person does with a kind of record, such as making one or changing a field.
//!
//! The run only says which kinds there are, and which controls lead where. All else is learned on the app: the first
//! job of a kind finds a `recipe` that makes a record, and each job proposes those that its screens make possible.
//!
//! A test makes the records that it needs, and touches and expects nothing else. So it does not depend on what
//! exploring or another test has left on the server.

mod catalogue;
mod creating;
mod draft;
mod editing;
mod effects;
mod fields;
mod finding;
mod kind;
mod listing;
mod recipe;
mod removing;
mod ways;

use std::collections::HashSet;
use std::time::Instant;

use statewalk_engine::{Result, Session};
use statewalk_model::ScreenId;
use statewalk_model::criteria::AppModel;

use crate::SuiteGoals;
use crate::expectations::FirstSights;
use crate::generating::{CandidateTest, TestDraft};
use catalogue::TestJob;
use draft::{JobDraft, JobError};
use kind::Kind;
use ways::Ways;

/// A draft that has learned something about its kind, or has taken a detour, is begun again.
const MOST_DRAFTS: usize = 4;

/// What is known of the app.
struct AppKnowledge<'j> {
    app: &'j AppModel<'j>,
    ways: Ways,
    sights: FirstSights<'j>,
    kinds: Vec<Kind>,
}

struct QueuedJob {
    /// The lower it is, the sooner the job's turn comes.
    rank: usize,
    kind: usize,
    job: TestJob,
}

/// The jobs that have no test yet. Each kind gets its most telling tests before any kind gets the others.
pub struct JobQueue<'j> {
    known: AppKnowledge<'j>,
    keeps_data: bool,
    queue: Vec<QueuedJob>,
    /// The name of each job that has been queued.
    names: HashSet<String>,
    /// The screens with forms that the tests fill in.
    pub form_screens: HashSet<ScreenId>,
}

impl<'j> JobQueue<'j> {
    pub fn new(session: &Session<'_>, app: &'j AppModel<'j>, keeps_data: bool) -> Self {
        let model = &session.recorder().model;
        let ways = Ways::new(model, app.log, keeps_data);
        let kinds = Kind::all(model, &ways);
        let first_job = |(index, kind): (usize, &Kind)| {
            let job = if kind.is_settings { TestJob::ReadSettings } else { TestJob::Learn };
            QueuedJob { rank: job.rank() + usize::from(!ways.is_open(kind.form)), kind: index, job }
        };
        let queue = kinds.iter().enumerate().filter(|(_, kind)| !kind.is_repeat).map(first_job).collect();
        let known = AppKnowledge { app, ways, sights: FirstSights::of(app.log), kinds };
        Self { known, keeps_data, queue, names: HashSet::new(), form_screens: HashSet::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// The screens that list the kinds of which a record can be made.
    pub fn lists(&self) -> HashSet<ScreenId> {
        let made = self.known.kinds.iter().filter(|kind| !kind.recipes.is_empty());
        made.flat_map(|kind| &kind.lists).copied().collect()
    }

    /// The names that the tests of the remaining jobs would have.
    pub fn left(&self) -> Vec<String> {
        self.queue.iter().map(|each| each.job.name(&self.known.kinds[each.kind])).collect()
    }

    /// Drafts the test of the next job, if the app allows one. `goals` are told of its steps.
    pub fn draft_next(
        &mut self,
        session: &mut Session<'_>,
        goals: &mut dyn SuiteGoals,
        deadline: Option<Instant>,
    ) -> Result<Option<CandidateTest>> {
        let Some(place) = (0..self.queue.len()).min_by_key(|&place| self.queue[place].rank) else {
            return Ok(None);
        };
        let QueuedJob { rank, kind, job } = self.queue.remove(place);
        let name = job.name(&self.known.kinds[kind]);
        for drafts in 1..=MOST_DRAFTS {
            let Some(steps) = TestDraft::begin(session, self.known.app, self.keeps_data)? else { break };
            let mut draft = JobDraft::new(steps, &mut self.known, deadline);
            match job.take(&mut draft, kind) {
                Ok(()) if draft.has_detour && drafts < MOST_DRAFTS => {}
                Ok(()) => {
                    let proposed = std::mem::take(&mut draft.proposed);
                    self.form_screens.extend(draft.form_screens());
                    let candidate = draft.into_candidate(name, kind, goals);
                    self.add(kind, proposed);
                    return Ok(candidate);
                }
                Err(JobError::Learned(lesson)) => {
                    tracing::debug!(name, lesson, steps = draft.described(), "drafting again");
                }
                Err(JobError::NeedsOtherKind) => {
                    // Those that wait for each other end up with no job of a lower rank before them.
                    let is_awaited =
                        |other: &QueuedJob| matches!(other.job, TestJob::Learn | TestJob::Create);
                    self.known.kinds[kind].is_last =
                        !self.queue.iter().any(is_awaited) || rank >= TestJob::LATE;
                    self.queue.push(QueuedJob { rank: rank + 1, kind, job });
                    break;
                }
                Err(JobError::Impossible(reason)) => {
                    tracing::debug!(name, reason, steps = draft.described(), "no test");
                    break;
                }
                Err(JobError::Late) => {
                    self.queue.push(QueuedJob { rank, kind, job });
                    break;
                }
                Err(JobError::Engine(error)) => return Err(error),
            }
        }
        Ok(None)
    }

    /// Of several jobs of one sort, such as the changes of each field, the later ones wait longer.
    fn add(&mut self, kind: usize, jobs: Vec<TestJob>) {
        let mut sorts = Vec::new();
        for job in jobs {
            if self.names.insert(job.name(&self.known.kinds[kind])) {
                let sort = std::mem::discriminant(&job);
                let earlier = sorts.iter().filter(|&&other| other == sort).count();
                sorts.push(sort);
                self.queue.push(QueuedJob { rank: job.rank() + 2 * earlier, kind, job });
            }
        }
    }
}
