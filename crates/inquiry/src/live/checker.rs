//! Takes steps on the app for a live check, and adds each to the visits that questions are asked of.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;

use statewalk_ctl::StateIndex;
use statewalk_engine::{
    FollowPolicy, FollowResult, FoundStep, Observation, ObservedAfter, PathEnd, PathObserver, PathStep,
    Result, Session, follow,
};
use statewalk_model::queries::{PathEdge, StateGraph, StatePath, StateVisits, VisitCursor};
use statewalk_model::{ControlId, EventId, ObservedScreen, TakenStep, offers, only_unfolds};
use statewalk_ui::{Action, Gesture, Path, Step, ValueClass};

/// The most menus that are opened to see what a path has led to.
const MOST_PEEKS: usize = 8;

pub struct LiveChecker<'s, 'a> {
    session: &'s mut Session<'a>,
    pub visits: &'s mut StateVisits,
    /// The session's place among the visits.
    cursor: VisitCursor,
    /// Steps that follow each reset, and count as a part of it.
    pub lead_in: Path,
}

impl<'s, 'a> LiveChecker<'s, 'a> {
    pub fn new(session: &'s mut Session<'a>, visits: &'s mut StateVisits) -> Self {
        Self { session, visits, cursor: VisitCursor::default(), lead_in: Path::new() }
    }

    /// Where it stands, in a graph of all its visits.
    pub fn node(&self, graph: &StateGraph) -> Option<StateIndex> {
        self.cursor.visit().map(|visit| graph.node(visit))
    }

    fn reset(&mut self) -> Result<()> {
        self.session.reset()?;
        self.visits.start(&mut self.cursor, self.session.observed());
        if !self.lead_in.is_empty() && self.take_all(&self.lead_in.clone())?.is_none() {
            self.visits.start_here(&self.cursor);
        }
        Ok(())
    }

    /// From a reset. Where the app first leaves the path, the visits are refined. The other steps are still taken, as they
    /// may show the same by other states. Returns whether the app kept to the path.
    pub fn replay(&mut self, graph: &StateGraph, path: &StatePath) -> Result<bool> {
        let mut strayed = self.follow_edges(graph, path.first, &path.edges, true)?;
        if let Some(end) = self.cursor.visit() {
            self.peek(graph, end)?;
            if strayed.is_none() && self.visits.contradicts(end, graph, path.end()) {
                strayed = Some(path.edges.len());
            }
        }
        if let Some(taken) = strayed {
            self.visits.refute(graph, path.first, &path.edges[..taken]);
        }
        Ok(strayed.is_none())
    }

    /// Opens the menus that hide what the graph asks of a visit.
    fn peek(&mut self, graph: &StateGraph, visit: usize) -> Result<()> {
        for _ in 0..MOST_PEEKS {
            let Some(observed) = self.session.observed() else { break };
            let Some(action) = self.visits.peek(&observed, graph, visit) else { break };
            let is_harmless = only_unfolds(&observed.snapshot, &action) && self.session.allows(&action);
            if !is_harmless || !self.perform(&observed, &action, ValueClass::Valid)? {
                break;
            }
        }
        Ok(())
    }

    /// Returns how many edges it had begun when the app left the path, if it did.
    pub fn follow_edges(
        &mut self,
        graph: &StateGraph,
        first: StateIndex,
        edges: &[PathEdge],
        resets: bool,
    ) -> Result<Option<usize>> {
        let mut strayed = None;
        if resets {
            self.reset()?;
            strayed = (!self.lands(graph, first)?).then_some(0);
        }
        for (index, edge) in edges.iter().enumerate() {
            let is_taken = edge.taken.as_ref().map_or(Ok(true), |way| self.take(way))?;
            if strayed.is_none() && !(is_taken && self.lands(graph, edge.to)?) {
                strayed = Some(index + 1);
            }
            if !is_taken {
                break;
            }
            sign_in_if_asked(self.session, self.visits, &mut self.cursor)?;
        }
        Ok(strayed)
    }

    /// From a reset. Returns the index of the step that cannot be taken, if there is one.
    pub fn retrace(&mut self, steps: &[Step]) -> Result<Option<usize>> {
        self.reset()?;
        self.take_all(steps)
    }

    fn take_all(&mut self, steps: &[Step]) -> Result<Option<usize>> {
        let end = self.follow(&PathStep::all(steps), None)?;
        Ok(if let PathEnd::Diverged(index) = end { Some(index) } else { None })
    }

    fn follow(&mut self, path: &[PathStep], controls: Option<&Action<ControlId>>) -> Result<PathEnd> {
        // A server that is not restored may refuse a name that it has seen.
        let policy = FollowPolicy { renews_words: !self.session.restores_server(), ..FollowPolicy::CONTINUE };
        let mut observer = VisitRecorder { visits: self.visits, cursor: &mut self.cursor, controls };
        follow(self.session, path, policy, &mut observer)
    }

    /// Those among the `likely` go first. What may not be tried, or is not on offer now, is passed over for good.
    pub fn try_one(&mut self, untried: &BTreeSet<EventId>, likely: &[HashSet<EventId>; 2]) -> Result<()> {
        let Some(observed) = self.session.observed() else { return Ok(()) };
        let mut open = offers(&observed);
        open.retain(|offer| untried.contains(&offer.event) && self.session.allows(&offer.action));
        let rank = |event| likely.iter().position(|events| events.contains(event)).unwrap_or(likely.len());
        let Some(offer) = open.iter().min_by_key(|offer| (rank(&offer.event), !offer.is_exit)) else {
            untried.iter().for_each(|&event| self.visits.pass_over(&self.cursor, event, false));
            return Ok(());
        };
        let mut action = offer.action.clone();
        if let (Gesture::Type { .. }, Some(field)) = (&action.gesture, action.target) {
            self.session.new_word();
            action.gesture = self.session.typing(&observed, field, offer.class);
        }
        if !self.perform(&observed, &action, offer.class)? {
            self.visits.pass_over(&self.cursor, offer.event, true);
        }
        sign_in_if_asked(self.session, self.visits, &mut self.cursor)
    }

    /// Whether the app is at the node, at the latest once its late work is done.
    fn lands(&mut self, graph: &StateGraph, node: StateIndex) -> Result<bool> {
        let Self { visits, cursor, .. } = self;
        if !visits.lands(cursor, graph, node) && self.session.wait()?.is_some() {
            visits.look_again(cursor, self.session.observed());
        }
        Ok(visits.lands(cursor, graph, node))
    }

    /// Returns whether the step could be taken, by its locators or else on a widget that is the same control.
    fn take(&mut self, way: &TakenStep) -> Result<bool> {
        let step = PathStep { class: way.class, ..Step::clone(&way.step).into() };
        Ok(self.follow(&[step], Some(&way.controls))? == PathEnd::Completed)
    }

    /// Returns whether the action could be taken on the screen that is shown.
    fn perform(&mut self, observed: &ObservedScreen, action: &Action, class: ValueClass) -> Result<bool> {
        let is_taken = !self.session.act(action, class)?.refused;
        if is_taken {
            let step = TakenStep::new(observed, action, class);
            self.visits.step(&mut self.cursor, step, self.session.observed());
        }
        Ok(is_taken)
    }
}

fn sign_in_if_asked(session: &mut Session, visits: &mut StateVisits, cursor: &mut VisitCursor) -> Result<()> {
    if session.sign_in_if_asked()? {
        visits.sign_in(cursor, session.observed());
    }
    Ok(())
}

/// Adds each step of a path to the visits.
struct VisitRecorder<'r> {
    visits: &'r mut StateVisits,
    cursor: &'r mut VisitCursor,
    /// The controls of the path's one step, if any of their rows may stand in. Signing in is then left to the caller.
    controls: Option<&'r Action<ControlId>>,
}

impl PathObserver for VisitRecorder<'_> {
    fn stand_in(&self, step: &Step, observed: &ObservedScreen) -> Option<Action> {
        Some(Action { gesture: step.gesture.clone(), ..on_any_row(self.controls?, observed)? })
    }

    fn observe(&mut self, session: &mut Session, after: ObservedAfter, _: &Observation) -> FollowResult {
        let Self { visits, cursor, controls } = self;
        match after {
            ObservedAfter::Step(FoundStep { step, action, class, before }) => {
                let mut way = TakenStep::new(before, action, *class);
                if step.resolve(&before.snapshot).is_some() {
                    way = way.with_locators(step.clone());
                }
                visits.step(cursor, way, session.observed());
                if controls.is_none() {
                    sign_in_if_asked(session, visits, cursor)?;
                }
            }
            ObservedAfter::Wait => visits.look_again(cursor, session.observed()),
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }
}

fn on_any_row(controls: &Action<ControlId>, observed: &ObservedScreen) -> Option<Action> {
    let usable = observed.snapshot.iter().filter(|(_, widget)| widget.is_usable()).map(|(handle, _)| handle);
    controls.try_map(|&control| usable.clone().find(|&handle| observed.identity(handle).control == control))
}
