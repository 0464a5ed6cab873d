//! Takes steps on the app for an inquiry, and tells the walks of each.

use std::collections::{BTreeSet, HashSet};

use statewalk_ctl::State;
use statewalk_explore::Player;
use statewalk_model::asking::{Hop, StateGraph, Trail, Walker, Walks, Way, offers};
use statewalk_model::{ControlId, EventId, Scene, only_unfolds};
use statewalk_ui::{Action, Gesture, Path, Step, ValueClass};

use crate::Result;

/// The most menus that are opened to see what a path has led to.
const MOST_PEEKS: usize = 8;

pub struct Scout<'s, 'a> {
    player: &'s mut Player<'a>,
    pub walks: &'s mut Walks,
    walker: Walker,
    /// Since the last reset: each stored word, and the one that stands in for it.
    renamed: Vec<(String, String)>,
    /// Steps that follow each reset, and count as a part of it.
    pub lead_in: Path,
}

impl<'s, 'a> Scout<'s, 'a> {
    pub fn new(player: &'s mut Player<'a>, walks: &'s mut Walks) -> Self {
        Self { player, walks, walker: Walker::default(), renamed: Vec::new(), lead_in: Path::new() }
    }

    /// Where it stands, in a graph of all its visits.
    pub fn node(&self, graph: &StateGraph) -> Option<State> {
        self.walker.visit().map(|visit| graph.node(visit))
    }

    fn reset(&mut self) -> Result<()> {
        self.player.restore_server()?;
        self.player.start()?;
        self.renamed.clear();
        self.walks.start(&mut self.walker, self.player.scene());
        if !self.lead_in.is_empty() && self.take_all(&self.lead_in.clone())?.is_none() {
            self.walks.start_here(&self.walker);
        }
        Ok(())
    }

    /// From a reset. Where the app first leaves the path, the walks are refined. The other steps are still taken, as they
    /// may show the same by other states. Returns whether the app kept to the path.
    pub fn replay(&mut self, graph: &StateGraph, trail: &Trail) -> Result<bool> {
        let mut strayed = self.follow(graph, trail.first, &trail.hops, true)?;
        if let Some(end) = self.walker.visit() {
            self.peek(graph, end)?;
            if strayed.is_none() && self.walks.belies(end, graph, trail.end()) {
                strayed = Some(trail.hops.len());
            }
        }
        if let Some(taken) = strayed {
            self.walks.refute(graph, trail.first, &trail.hops[..taken]);
        }
        Ok(strayed.is_none())
    }

    /// Opens the menus that hide what the graph asks of a visit.
    fn peek(&mut self, graph: &StateGraph, visit: usize) -> Result<()> {
        for _ in 0..MOST_PEEKS {
            let Some(scene) = self.player.scene() else { break };
            let Some(action) = self.walks.peek(&scene, graph, visit) else { break };
            let is_harmless = only_unfolds(&scene.snapshot, &action) && self.player.may(&action);
            if !is_harmless || !self.perform(&action, Way::new(&scene, &action, ValueClass::Valid))? {
                break;
            }
        }
        Ok(())
    }

    /// Returns how many hops it had begun when the app left the path, if it did.
    pub fn follow(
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
                Some(way) => self.take(&way.step, way.class, Some(&way.controls))?,
                None => true,
            };
            if strayed.is_none() && !(is_taken && self.lands(graph, hop.to)?) {
                strayed = Some(index + 1);
            }
            if !is_taken {
                break;
            }
            self.sign_in()?;
        }
        Ok(strayed)
    }

    /// From a reset. Returns the index of the step that cannot be taken, if there is one.
    pub fn retrace(&mut self, steps: &[Step]) -> Result<Option<usize>> {
        self.reset()?;
        self.take_all(steps)
    }

    fn take_all(&mut self, steps: &[Step]) -> Result<Option<usize>> {
        for (index, step) in steps.iter().enumerate() {
            if !self.take(step, ValueClass::Valid, None)? {
                return Ok(Some(index));
            }
            self.sign_in()?;
        }
        Ok(None)
    }

    /// Those among the `likely` go first. What may not be tried, or is not on offer now, is passed over for good.
    pub fn try_one(&mut self, untried: &BTreeSet<EventId>, likely: &[HashSet<EventId>; 2]) -> Result<()> {
        let Some(scene) = self.player.scene() else { return Ok(()) };
        let mut open = offers(&scene);
        open.retain(|offer| untried.contains(&offer.event) && self.player.may(&offer.action));
        let rank = |event| likely.iter().position(|events| events.contains(event)).unwrap_or(likely.len());
        let Some(offer) = open.iter().min_by_key(|offer| (rank(&offer.event), !offer.is_exit)) else {
            untried.iter().for_each(|&event| self.walks.pass_over(&self.walker, event, false));
            return Ok(());
        };
        let mut action = offer.action.clone();
        if let (Gesture::Type { .. }, Some(field)) = (&action.gesture, action.target) {
            self.player.new_word();
            action.gesture = self.player.typing(&scene, field, offer.class);
        }
        if !self.perform(&action, Way::new(&scene, &action, offer.class))? {
            self.walks.pass_over(&self.walker, offer.event, true);
        }
        self.sign_in()
    }

    fn lands(&mut self, graph: &StateGraph, node: State) -> Result<bool> {
        Ok(self.walks.lands(&self.walker, graph, node)
            || (self.waits()? && self.walks.lands(&self.walker, graph, node)))
    }

    /// Returns whether there was late work to wait for.
    fn waits(&mut self) -> Result<bool> {
        let has_waited = self.player.wait()?.is_some();
        if has_waited {
            self.walks.look_again(&mut self.walker, self.player.scene());
        }
        Ok(has_waited)
    }

    fn sign_in(&mut self) -> Result<()> {
        if self.player.sign_in_if_asked()? {
            self.walks.sign_in(&mut self.walker, self.player.scene());
        }
        Ok(())
    }

    /// Returns whether the step could be taken: by its locators, or else on a widget that is the same control.
    fn take(&mut self, step: &Step, class: ValueClass, controls: Option<&Action<ControlId>>) -> Result<bool> {
        let step = self.freshened(step);
        for _ in 0..2 {
            let Some(scene) = self.player.scene() else { break };
            let exact = step.resolve(&scene.snapshot);
            let alike = || Some(Action { gesture: step.gesture.clone(), ..on_any_row(controls?, &scene)? });
            if let Some(action) = exact.clone().or_else(alike) {
                let way = Way::new(&scene, &action, class);
                return self.perform(&action, if exact.is_some() { way.told_as(step) } else { way });
            } else if !self.waits()? {
                break;
            }
        }
        Ok(false)
    }

    fn perform(&mut self, action: &Action, way: Way) -> Result<bool> {
        let is_taken = self.player.take(action, way.class)?.is_some();
        if is_taken {
            self.walks.step(&mut self.walker, way, self.player.scene());
        }
        Ok(is_taken)
    }

    /// A server that is not restored may refuse a name that it has seen.
    fn freshened(&mut self, step: &Step) -> Step {
        if self.player.restores_server() {
            step.clone()
        } else {
            step.freshened(&mut self.renamed, || self.player.new_word())
        }
    }
}

fn on_any_row(controls: &Action<ControlId>, scene: &Scene) -> Option<Action> {
    let usable = scene.snapshot.iter().filter(|(_, widget)| widget.is_usable()).map(|(handle, _)| handle);
    controls.try_map(|&control| usable.clone().find(|&handle| scene.identity(handle).control == control))
}
