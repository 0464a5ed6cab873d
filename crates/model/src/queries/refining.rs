//! Refines the visits when the app is sent along a path of their graph and does not follow it.
//!
//! A path joins steps of different episodes, so it may be spurious. The visits that really took its failed step are
//! then split from the rest of their state. So are the visits that led to them, back to where they and the path
//! diverge. This is the refinement of Clarke, Grumberg, Jha, Lu and Veith, with visits as the concrete states.

use itertools::Itertools;
use statewalk_ctl::StateIndex;
use statewalk_ui::{Action, Gesture};

use super::graph::{PathEdge, StateGraph, StatePath};
use super::hidden;
use super::visits::{StateVisits, VisitArrival, VisitCursor};
use crate::ObservedScreen;

impl StateVisits {
    /// Whether the cursor's visit, which is newer than the graph, matches this node. If so, the visit joins the node.
    pub fn lands(&mut self, cursor: &VisitCursor, graph: &StateGraph, node: StateIndex) -> bool {
        let Some(index) = cursor.visit() else { return false };
        let here = &self.all[index];
        let is_alike = |other: usize| {
            let other = &self.all[other];
            (other.state, other.measures(&graph.places)) == (here.state, here.measures(&graph.places))
                && graph.places.iter().all(|&place| other.readings[place] == here.readings[place])
        };
        let lands = graph.node_of.iter().positions(|&own| own == node).any(is_alike);
        if lands {
            self.all[index].part = graph.nodes[node as usize].part;
        }
        lands
    }

    /// Returns the next click towards a menu item whose value at this visit the graph needs and does not know.
    pub fn peek(&self, observed: &ObservedScreen, graph: &StateGraph, visit: usize) -> Option<Action> {
        let seen = hidden::seen(self, &graph.places).swap_remove(visit);
        let hidden = graph.places.iter().zip(seen).filter(|(_, value)| value.is_none());
        let mut openers =
            hidden.filter_map(|(&place, _)| self.queries[place].name.as_ref()?.opener(&observed.snapshot));
        Some(Action::on(openers.find(|&opener| observed.snapshot[opener].is_usable())?, Gesture::Click))
    }

    /// Whether an opened menu has shown that a visit does not belong to the node that it seemed to match.
    pub fn contradicts(&self, visit: usize, graph: &StateGraph, node: StateIndex) -> bool {
        let seen = hidden::seen(self, &graph.places).swap_remove(visit);
        let mut pairs = seen.iter().zip(&graph.nodes[node as usize].readings);
        pairs.any(|(seen, expected)| seen.is_some() && expected.is_some() && seen != expected)
    }

    /// Notes that the app followed these edges from `first`, except the last. With no edges, it started elsewhere.
    pub fn refute(&mut self, graph: &StateGraph, first: StateIndex, edges: &[PathEdge]) {
        let last = edges.last().map_or(first, |edge| edge.to);
        // These are the first and last visit of each chain that took the last edges of the path.
        let ends = graph.node_of.iter().positions(|&node| node == last);
        let mut chains = ends.map(|visit| (visit, visit)).collect_vec();
        let mut splits = Vec::new();
        for (index, edge) in edges.iter().enumerate().rev() {
            let source = index.checked_sub(1).map_or(first, |earlier| edges[earlier].to);
            chains.retain_mut(|(head, _)| match self.all[*head].came_by.source() {
                Some((from, taken)) if graph.node_of[from] == source => {
                    *head = from;
                    taken.map(|taken| self.taken_steps[taken].event)
                        == edge.taken.as_ref().map(|taken| taken.event)
                }
                _ => false,
            });
            splits.push(chains.iter().map(|&(head, _)| head).collect::<Vec<_>>());
        }
        // The very same steps from a reset once led there and now do not, so no split can tell the two apart.
        chains.retain(|&(head, _)| self.all[head].came_by == VisitArrival::Start);
        for &(_, end) in &chains {
            let came_by = std::mem::replace(&mut self.all[end].came_by, VisitArrival::Gap);
            if let Some((from, _)) = came_by.source() {
                self.all[from].is_erratic = true;
            }
        }
        let latest_start = self.all.iter_mut().rev().find(|visit| visit.came_by == VisitArrival::Start);
        latest_start.into_iter().for_each(|start| start.is_erratic |= edges.is_empty());
        if chains.is_empty() {
            for visits in splits {
                self.parts += 1;
                visits.into_iter().for_each(|visit| self.all[visit].part = self.parts);
            }
        }
    }

    /// Returns the last visit of the latest episode that went through the nodes of the path, if there is one.
    pub(super) fn last_taken(&self, graph: &StateGraph, path: &StatePath) -> Option<usize> {
        let start_of = |end: usize| {
            path.edges.iter().rev().try_fold(end, |visit, edge| match self.all[visit].came_by {
                VisitArrival::From(from, _) if graph.node_of[visit] == edge.to => Some(from),
                _ => None,
            })
        };
        let is_first = |visit: usize| {
            graph.node_of[visit] == path.first && self.all[visit].came_by == VisitArrival::Start
        };
        (0..self.all.len()).rev().find(|&end| start_of(end).is_some_and(is_first))
    }
}
