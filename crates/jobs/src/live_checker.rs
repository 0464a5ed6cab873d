//! Takes steps on the app for a live check, and adds each to the visits that questions are asked of.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;

use statewalk_ctl::State;
use statewalk_engine::{
    FollowPolicy, FoundStep, Observation, ObservedAfter, PathEnd, PathObserver, PathStep, Session, follow,
};
use statewalk_model::asking::{Hop, StateGraph, Trail, Walker, Walks, Way, offers};
use statewalk_model::{ControlId, EventId, Scene, only_unfolds};
use statewalk_ui::{Action, Gesture, Path, Step, ValueClass};

use crate::Result;

/// The most menus that are opened to see what a path has led to.
const MOST_PEEKS: usize = 8;

pub struct LiveChecker<'s, 'a> {
    session: &'s mut Session<'a>,
    visits: Visits<'s>,
    /// Steps that follow each reset, and count as a part of it.
    pub lead_in: Path,
}

impl<'s, 'a> LiveChecker<'s, 'a> {
    pub fn new(session: &'s mut Session<'a>, walks: &'s mut Walks) -> Self {
        Self { session, visits: Visits { walks, walker: Walker::default() }, lead_in: Path::new() }
    }

    pub fn walks(&mut self) -> &mut Walks {
        self.visits.walks
    }

    /// Where it stands, in a graph of all its visits.
    pub fn node(&self, graph: &StateGraph) -> Option<State> {
        self.visits.walker.visit().map(|visit| graph.node(visit))
    }

    fn reset(&mut self) -> Result<()> {
        self.session.reset()?;
        self.visits.walks.start(&mut self.visits.walker, self.session.scene());
        if !self.lead_in.is_empty() && self.take_all(&self.lead_in.clone())?.is_none() {
            self.visits.walks.start_here(&self.visits.walker);
        }
        Ok(())
    }

    /// From a reset. Where the app first leaves the path, the walks are refined. The other steps are still taken, as they
    /// may show the same by other states. Returns whether the app kept to the path.
    pub fn replay(&mut self, graph: &StateGraph, trail: &Trail) -> Result<bool> {
        let mut strayed = self.follow_hops(graph, trail.first, &trail.hops, true)?;
        if let Some(end) = self.visits.walker.visit() {
            self.peek(graph, end)?;
            if strayed.is_none() && self.visits.walks.belies(end, graph, trail.end()) {
                strayed = Some(trail.hops.len());
            }
        }
        if let Some(taken) = strayed {
            self.visits.walks.refute(graph, trail.first, &trail.hops[..taken]);
        }
        Ok(strayed.is_none())
    }

    /// Opens the menus that hide what the graph asks of a visit.
    fn peek(&mut self, graph: &StateGraph, visit: usize) -> Result<()> {
        for _ in 0..MOST_PEEKS {
            let Some(scene) = self.session.scene() else { break };
            let Some(action) = self.visits.walks.peek(&scene, graph, visit) else { break };
            let is_harmless = only_unfolds(&scene.snapshot, &action) && self.session.allows(&action);
            if !is_harmless || !self.perform(&scene, &action, ValueClass::Valid)? {
                break;
            }
        }
        Ok(())
    }

    /// Returns how many hops it had begun when the app left the path, if it did.
    pub fn follow_hops(
        &mut self,
        graph: &StateGraph,
        first: State,
        hops: &[Hop],
        resets: bool,
    ) -> Result<Option<usize>> {
        let mut strayed = None;
        if resets {
            self.reset()?;
            strayed = (!self.lands(graph, first)?).then_some(0);
        }
        for (index, hop) in hops.iter().enumerate() {
            let is_taken = match &hop.way {
                Some(way) => self.take(way)?,
                None => true,
            };
            if strayed.is_none() && !(is_taken && self.lands(graph, hop.to)?) {
                strayed = Some(index + 1);
            }
            if !is_taken {
                break;
            }
            self.visits.sign_in_if_asked(self.session)?;
        }
        Ok(strayed)
    }

    /// From a reset. Returns the index of the step that cannot be taken, if there is one.
    pub fn retrace(&mut self, steps: &[Step]) -> Result<Option<usize>> {
        self.reset()?;
        self.take_all(steps)
    }

    fn take_all(&mut self, steps: &[Step]) -> Result<Option<usize>> {
        let mut observer = VisitRecorder { visits: &mut self.visits, controls: None, signs_in: true };
        let policy = policy(self.session);
        Ok(match follow(self.session, &PathStep::all(steps), policy, &mut observer)? {
            PathEnd::Diverged(index) => Some(index),
            _ => None,
        })
    }

    /// Those among the `likely` go first. What may not be tried, or is not on offer now, is passed over for good.
    pub fn try_one(&mut self, untried: &BTreeSet<EventId>, likely: &[HashSet<EventId>; 2]) -> Result<()> {
        let Some(scene) = self.session.scene() else { return Ok(()) };
        let mut open = offers(&scene);
        open.retain(|offer| untried.contains(&offer.event) && self.session.allows(&offer.action));
        let rank = |event| likely.iter().position(|events| events.contains(event)).unwrap_or(likely.len());
        let Some(offer) = open.iter().min_by_key(|offer| (rank(&offer.event), !offer.is_exit)) else {
            untried.iter().for_each(|&event| self.visits.walks.pass_over(&self.visits.walker, event, false));
            return Ok(());
        };
        let mut action = offer.action.clone();
        if let (Gesture::Type { .. }, Some(field)) = (&action.gesture, action.target) {
            self.session.new_word();
            action.gesture = self.session.typing(&scene, field, offer.class);
        }
        if !self.perform(&scene, &action, offer.class)? {
            self.visits.walks.pass_over(&self.visits.walker, offer.event, true);
        }
        self.visits.sign_in_if_asked(self.session)
    }

    /// Whether the app is at the node, at the latest once its late work is done.
    fn lands(&mut self, graph: &StateGraph, node: State) -> Result<bool> {
        let Visits { walks, walker } = &mut self.visits;
        if !walks.lands(walker, graph, node) && self.session.wait()?.is_some() {
            walks.look_again(walker, self.session.scene());
        }
        Ok(walks.lands(walker, graph, node))
    }

    /// Returns whether the step could be taken, by its locators or else on a widget that is the same control.
    fn take(&mut self, way: &Way) -> Result<bool> {
        let mut observer =
            VisitRecorder { visits: &mut self.visits, controls: Some(&way.controls), signs_in: false };
        let (step, policy) = (PathStep { class: way.class, ..way.step.clone().into() }, policy(self.session));
        Ok(follow(self.session, &[step], policy, &mut observer)? == PathEnd::Completed)
    }

    /// Returns whether the action could be taken on the scene that is shown.
    fn perform(&mut self, scene: &Scene, action: &Action, class: ValueClass) -> Result<bool> {
        let is_taken = !self.session.act(action, class)?.refused;
        if is_taken {
            self.visits.walks.step(
                &mut self.visits.walker,
                Way::new(scene, action, class),
                self.session.scene(),
            );
        }
        Ok(is_taken)
    }
}

/// A server that is not restored may refuse a name that it has seen.
fn policy(session: &Session<'_>) -> FollowPolicy {
    FollowPolicy { renews_words: !session.restores_server(), ..FollowPolicy::CONTINUE }
}

/// The visits so far, and the session's place among them.
struct Visits<'v> {
    walks: &'v mut Walks,
    walker: Walker,
}

impl Visits<'_> {
    fn sign_in_if_asked(&mut self, session: &mut Session<'_>) -> Result<()> {
        if session.sign_in_if_asked()? {
            self.walks.sign_in(&mut self.walker, session.scene());
        }
        Ok(())
    }
}

/// Adds each step of a path to the visits.
struct VisitRecorder<'r, 'v> {
    visits: &'r mut Visits<'v>,
    /// The controls of the path's one step, if any of their rows may stand in.
    controls: Option<&'r Action<ControlId>>,
    signs_in: bool,
}

impl PathObserver for VisitRecorder<'_, '_> {
    fn stand_in(&self, step: &Step, scene: &Scene) -> Option<Action> {
        Some(Action { gesture: step.gesture.clone(), ..on_any_row(self.controls?, scene)? })
    }

    fn observe(
        &mut self,
        session: &mut Session<'_>,
        after: ObservedAfter<'_>,
        _: &Observation,
    ) -> Result<ControlFlow<()>> {
        let Visits { walks, walker } = self.visits;
        let ObservedAfter::Step(FoundStep { step, action, class, before }) = after else {
            walks.look_again(walker, session.scene());
            return Ok(ControlFlow::Continue(()));
        };
        let (way, is_exact) = (Way::new(before, action, *class), step.resolve(&before.snapshot).is_some());
        walks.step(walker, if is_exact { way.told_as(step.clone()) } else { way }, session.scene());
        if self.signs_in {
            self.visits.sign_in_if_asked(session)?;
        }
        Ok(ControlFlow::Continue(()))
    }
}

fn on_any_row(controls: &Action<ControlId>, scene: &Scene) -> Option<Action> {
    let usable = scene.snapshot.iter().filter(|(_, widget)| widget.is_usable()).map(|(handle, _)| handle);
    controls.try_map(|&control| usable.clone().find(|&handle| scene.identity(handle).control == control))
}
