//! Finds the route through the graph to the move that is most worth going to.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

use statewalk_engine::MoveKind;

use super::{AddressId, GraphEdge, MoveId, NavigationGraph, NodeId, RouteStep, ScreenMoveId};

/// A search looks at no more nodes than this, so a step costs no more as a run grows.
const MOST_SEARCHED: usize = 300;
/// Beyond this many nodes, a move is weighed only where it is first met, whatever leads up to it elsewhere.
const NEAR: usize = 40;
/// In steps, for each time that a move has led a route astray.
const STRAYING_COST: u32 = 4;
/// A hover or a guess has less.
const LEAST_PRIOR_OF_CONTROL: f32 = 0.9;

/// The ways in which a route may begin, besides the moves whose ends are known and a reset.
#[derive(Clone, Copy, Default)]
pub struct Jumps {
    pub may_open: bool,
    /// The move that goes back, and where that would now lead.
    pub back: Option<(ScreenMoveId, GraphEdge)>,
}

impl NavigationGraph {
    /// The route to the move with the highest `score`, which is given the cost of getting there, the last real move before it, and
    /// the number of untried controls beside it. The search ends at the cost for which `is_hopeless` holds of the best so far.
    ///
    /// This is Dijkstra's search. A library's would not do, since a move's score depends on the moves that lead up to it.
    pub fn best_route(
        &self,
        from: NodeId,
        jumps: Jumps,
        last_real: Option<MoveId>,
        mut score: impl FnMut(ScreenMoveId, u32, Option<MoveId>, usize) -> f32,
        is_hopeless: impl Fn(u32, f32) -> bool,
    ) -> Option<(f32, VecDeque<RouteStep>)> {
        let mut reached = HashMap::from([(from, CheapestArrival { cost: 0, by: None, last_real })]);
        let mut open = BinaryHeap::from([Reverse((0, from))]);
        let mut best: Option<(f32, NodeId, ScreenMoveId)> = None;
        let (mut searched, mut weighed) = (0, vec![false; self.screen_moves.len()]);
        while searched < MOST_SEARCHED
            && let Some(Reverse((cost, node))) = open.pop()
        {
            let arrival = reached[&node];
            if arrival.cost < cost {
                continue;
            }
            if best.is_some_and(|(best, ..)| is_hopeless(cost, best)) {
                break;
            }
            searched += 1;
            let mut follow = |edge: GraphEdge, steps: EdgeSteps, last_real| {
                let cost = cost + edge.cost;
                if reached.get(&edge.to).is_none_or(|known| cost < known.cost) {
                    reached.insert(edge.to, CheapestArrival { cost, by: Some((node, steps)), last_real });
                    open.push(Reverse((cost, edge.to)));
                }
            };
            if node == from {
                self.start.into_iter().for_each(|edge| follow(edge, (None, RouteStep::Reset), None));
            }
            if node == from
                && let Some((back, edge)) = jumps.back
            {
                follow(edge, (None, RouteStep::Move(back)), None);
            }
            if node == from && jumps.may_open {
                for (number, (_, edge)) in self.addresses.values().enumerate() {
                    edge.iter()
                        .for_each(|&edge| follow(edge, (None, RouteStep::Open(AddressId(number))), None));
                }
            }
            let untried_controls = self.untried_controls(node);
            for &(id, exact) in &self.nodes[node.0].screen_moves {
                let (screen_move, stats) = self.screen_move(id);
                let is_open =
                    node != from && !(std::mem::replace(&mut weighed[id.number], true) && searched > NEAR);
                let value = if is_open { score(id, cost, arrival.last_real, untried_controls) } else { 0.0 };
                if value > best.map_or(0.0, |(best, ..)| best) {
                    best = Some((value, node, id));
                }
                let expected =
                    exact.or(screen_move.edge).or(if screen_move.tries == 0 { stats.edge } else { None });
                if !matches!(stats.kind, MoveKind::Return | MoveKind::SignOut)
                    && !stats.intent.is_odd()
                    && let Some(edge) = expected
                {
                    let last_real = if edge.is_real { Some(id.move_id) } else { arrival.last_real };
                    let cost = edge.cost + STRAYING_COST * screen_move.strayed;
                    follow(GraphEdge { cost, ..edge }, (None, RouteStep::Move(id)), last_real);
                }
                if node == from {
                    for (item, edge) in self.menu_links(id) {
                        follow(edge, (Some(id), RouteStep::Move(item)), Some(item.move_id));
                    }
                }
            }
        }
        let (value, node, goal) = best?;
        let mut route = VecDeque::from([RouteStep::Move(goal)]);
        let backwards = std::iter::successors(reached[&node].by, |(node, _)| reached[node].by);
        for (_, (opener, step)) in backwards {
            route.push_front(step);
            opener.into_iter().for_each(|opener| route.push_front(RouteStep::Move(opener)));
        }
        Some((value, route))
    }

    /// A menu of the page's frame leads to the same pages from every screen, even one on which it has never been opened.
    fn menu_links(&self, opener: ScreenMoveId) -> impl Iterator<Item = (ScreenMoveId, GraphEdge)> {
        let (on_screen, stats) = self.screen_move(opener);
        let links = stats.shows.iter().filter(|item| {
            let item = self.stats(item.move_id);
            !item.address_parts.is_empty() && item.kind != MoveKind::SignOut
        });
        links.filter_map(move |&item| {
            let edge = self.stats(item.move_id).edge?;
            Some((item, GraphEdge { cost: edge.cost + STRAYING_COST * on_screen.strayed, ..edge }))
        })
    }

    /// Counts the buttons and the like, and not the links, which lead away from the others.
    fn untried_controls(&self, node: NodeId) -> usize {
        let all = self.nodes[node.0].screen_moves.iter().map(|(id, _)| self.stats(id.move_id));
        all.filter(|stats| stats.tries == 0 && stats.kind == MoveKind::Ordinary)
            .filter(|stats| stats.address_parts.is_empty() && stats.prior >= LEAST_PRIOR_OF_CONTROL)
            .count()
    }
}

/// A step, and the move that first opens the menu which it is in.
type EdgeSteps = (Option<ScreenMoveId>, RouteStep);

#[derive(Clone, Copy)]
struct CheapestArrival {
    cost: u32,
    by: Option<(NodeId, EdgeSteps)>,
    last_real: Option<MoveId>,
}
