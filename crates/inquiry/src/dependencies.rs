//! Shortens the steps that show each dependency. A shorter path counts only once the app has shown the dependency after it.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::time::Instant;

use itertools::Itertools;
use statewalk_engine::{
    FollowPolicy, FollowResult, Observation, ObservedAfter, PathObserver, PathStep, Result, Session, follow,
};
use statewalk_model::{DependencyPath, GraphView, ViewEdge};
use statewalk_ui::{ObservationCause, ResetKind, Snapshot, Step, StepPurpose, TraceEntry};

/// Keeps a replay as the lines of a trace.
#[derive(Default)]
struct ReplayTrace(Vec<(TraceEntry, Option<Snapshot>)>);

impl PathObserver for ReplayTrace {
    fn observe(&mut self, session: &mut Session, after: ObservedAfter, _: &Observation) -> FollowResult {
        let cause = match after {
            ObservedAfter::Reset => ObservationCause::Reset(ResetKind::Client),
            ObservedAfter::Wait | ObservedAfter::Refusal => ObservationCause::Wait,
            ObservedAfter::Step(found) => {
                ObservationCause::Act { action: found.action.clone(), class: found.class }
            }
        };
        let (purpose, signals) = (StepPurpose::Explore, Vec::new());
        let entry = TraceEntry { worker: 0, episode: 1, ms: 0, purpose, cause, signals, shot: None };
        self.0.push((entry, session.observed().map(|now| now.snapshot.clone())));
        Ok(ControlFlow::Continue(()))
    }
}

pub struct DependencyShrinker {
    shortest: BTreeMap<ViewEdge, DependencyPath>,
    /// Many dependencies share a path, and one replay serves them all.
    tried: HashSet<Vec<Step>>,
}

impl DependencyShrinker {
    pub fn new(paths: Vec<DependencyPath>) -> Self {
        let shortest = paths.into_iter().map(|path| (path.edge.clone(), path)).collect();
        Self { shortest, tried: HashSet::new() }
    }

    /// Leaves ever smaller parts out of each path. The short paths come first, since their replays are quick.
    pub fn shrink(&mut self, session: &mut Session<'_>, deadline: Instant) -> Result<()> {
        let paths = self.shortest.values().sorted_by_key(|path| path.steps.len());
        for edge in paths.map(|path| path.edge.clone()).collect_vec() {
            let mut size = self.shortest[&edge].steps.len().saturating_sub(1);
            while size > 0 && Instant::now() < deadline {
                if !self.drop_any_part(session, &edge, size, deadline)? {
                    size /= 2;
                }
            }
        }
        Ok(())
    }

    /// Returns whether the path can do without some `size` steps in a row. Its last step always stays.
    fn drop_any_part(
        &mut self,
        session: &mut Session<'_>,
        edge: &ViewEdge,
        size: usize,
        deadline: Instant,
    ) -> Result<bool> {
        let steps = self.shortest[edge].steps.clone();
        let last = steps.len() - 1;
        for first in (0..last).step_by(size) {
            let candidate = [&steps[..first], &steps[last.min(first + size)..]].concat().concat();
            if Instant::now() < deadline && self.tried.insert(candidate.clone()) {
                self.replay(session, &candidate, deadline)?;
            }
            if self.shortest[edge].steps.len() < steps.len() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn replay(&mut self, session: &mut Session<'_>, steps: &[Step], deadline: Instant) -> Result<()> {
        let policy = FollowPolicy { waits: false, deadline: Some(deadline), ..FollowPolicy::LENIENT };
        let mut trace = ReplayTrace::default();
        follow(session, &PathStep::all(steps), policy, &mut trace)?;
        let lines = trace.0.iter().map(|(entry, snapshot)| (entry, snapshot.clone()));
        for seen in DependencyPath::all(lines, session.settings().abstraction) {
            if let Some(known) =
                self.shortest.get_mut(&seen.edge).filter(|known| seen.steps.len() < known.steps.len())
            {
                *known = seen;
            }
        }
        Ok(())
    }

    /// Gives each of the view's dependencies the shortest steps that are known for it.
    pub fn apply_to(&self, view: &mut GraphView) {
        let shortened = |edge: ViewEdge| {
            let bare = ViewEdge { after: None, ..edge };
            let shrunk = self.shortest.get(&bare).map(|path| path.descriptions.clone());
            ViewEdge { after: edge.after.into_iter().chain(shrunk).min_by_key(Vec::len), ..bare }
        };
        view.edges = std::mem::take(&mut view.edges).into_iter().map(shortened).collect();
    }
}
