//! A failure as exploring has seen it, before any replay.

use statewalk_engine::{PathStep, Session, StepHistory, oracle_of};
use statewalk_ui::{Failure, Finding, Locator, Path, ResetKind};

/// Of the histories that led to a failure, this many are kept.
const MOST_HISTORIES: usize = 2;

pub struct UnconfirmedFinding {
    pub failure: Failure,
    /// The histories that led to it, shortest first.
    pub histories: Vec<StepHistory>,
    /// The paths to the writes between the last time that its step went well and the first time that it failed.
    pub suspected_writes: Vec<Vec<PathStep>>,
    /// How many writes there had been when it was first seen, with one under way for each other worker.
    pub writes: usize,
    /// Whether it has shown only in steps that moved the app's clock on.
    pub moved_clock: bool,
    /// Whether its step took too long, as each replay of it then will.
    pub is_slow: bool,
    /// Whether the end of the run's time cut its step short, so that it is a mere suspicion.
    pub is_cut_short: bool,
}

impl UnconfirmedFinding {
    /// The failure is one of the session's last step.
    pub fn new(failure: Failure, session: &Session<'_>) -> Self {
        let (provenance, status) = (&session.recorder().provenance, session.status());
        Self {
            failure,
            histories: vec![session.history().clone()],
            suspected_writes: provenance.suspects(session.history()),
            writes: provenance.count() + usize::from(session.settings().jobs) - 1,
            moved_clock: status.step_moved_clock,
            is_slow: status.step_was_too_slow,
            is_cut_short: status.cut_short_after.is_some(),
        }
    }

    /// The session's last step has shown the failure again.
    pub fn add_occurrence(&mut self, session: &Session<'_>) {
        self.moved_clock &= session.status().step_moved_clock;
        let place = self.histories.partition_point(|known| known.len() <= session.history().len());
        if place < MOST_HISTORIES {
            self.histories.insert(place, session.history().clone());
            self.histories.truncate(MOST_HISTORIES);
        }
    }

    pub fn is_silent(&self) -> bool {
        oracle_of(self.failure.kind).is_some_and(|oracle| oracle.is_silent())
    }

    pub fn as_finding(&self, session: &Session<'_>) -> Finding {
        Finding {
            failure: self.failure.clone(),
            steps: path_of(session, &self.histories[0], false),
            reproduced: 0,
            attempts: 0,
            reset: if session.restores_server() { ResetKind::Server } else { ResetKind::Client },
            needs_data: false,
            known: session.settings().is_known(&self.failure),
            diverged: None,
        }
    }
}

/// The steps of a history, with exact or `loose` locators. A wildcard goes in wherever a name was seen to change, if
/// the locator then still finds the same widget.
pub fn path_of(session: &Session<'_>, history: &StepHistory, loose: bool) -> Path {
    let steps = history.0.iter().map(|taken| {
        let snapshot = &taken.before.snapshot;
        let step =
            if loose { taken.action.map(|&handle| Locator::loose(snapshot, handle)) } else { taken.step() };
        let mut general = step.clone();
        session.recorder().model.generalise(&mut general);
        if general.resolve(snapshot).as_ref() == Some(&taken.action) { general } else { step }
    });
    steps.collect()
}
