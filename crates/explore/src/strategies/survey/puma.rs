//! PUMA goes through states depth first. Its strategies differ in the order of the moves within one.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use statewalk_engine::Move;
use statewalk_model::{ObservedScreen, ScreenId, StateId};
use statewalk_ui::{Digest, Handle};

use super::{DecisionContext, MovePolicy, PolicyDecision};
use crate::strategies::AvailableMoves;

/// This state if it has untried moves, and else the newest that has.
pub fn deepest(context: &DecisionContext<'_>) -> Option<StateId> {
    let is_through = context.graph.untried(context.at()).is_empty();
    if is_through { context.graph.frontier().next_back() } else { Some(context.at()) }
}

/// From the top of the screen to its bottom.
pub fn sequential(context: &mut DecisionContext<'_>) -> PolicyDecision {
    let task = deepest(context).and_then(|state| Some((state, context.graph.claim_first(state)?)));
    task.map_or(PolicyDecision::Done, |(state, id)| PolicyDecision::Fetch { state, id, restart: false })
}

/// The type of widget that has been used least comes first.
#[derive(Default)]
pub struct WidgetTypes {
    types: HashMap<Digest, Digest>,
    uses: HashMap<Digest, u32>,
}

impl MovePolicy for WidgetTypes {
    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision {
        for each in &context.here.moves {
            let widget = &context.here.observed.snapshot[each.action.target.unwrap_or(Handle::ROOT)];
            let input = widget.field.as_ref().map_or("", |field| &field.kind);
            self.types.insert(each.id, Digest::of(widget.role.noun()).text(input));
        }
        let type_of = |id: &Digest| self.types.get(id).copied().unwrap_or_default();
        let Some(state) = deepest(context) else { return PolicyDecision::Done };
        let rarest = context.graph.untried(state).iter().min_by_key(|id| self.uses.get(&type_of(id)));
        let Some(&id) = rarest else { return PolicyDecision::Done };
        *self.uses.entry(type_of(&id)).or_default() += 1;
        PolicyDecision::Fetch { state, id: context.graph.claim(state, id), restart: false }
    }
}

/// Says which moves come first. Those with a rank of 0 wait for their turn.
pub trait MoveRanking: Send {
    fn read_sources(&mut self, _sources: &[String]) {}

    fn rank(&self, observed: &ObservedScreen, each: &Move) -> u32;
}

/// Makes each move that has a rank once on its screen: the highest of this state, or else the highest of any. With none
/// left, it is [`sequential`].
pub struct Ranked<R> {
    ranking: R,
    waiting: IndexMap<(StateId, Digest), u32>,
    made: HashSet<(ScreenId, Digest)>,
}

impl<R> Ranked<R> {
    pub fn by(ranking: R) -> Self {
        Self { ranking, waiting: IndexMap::new(), made: HashSet::new() }
    }
}

impl<R: MoveRanking> MovePolicy for Ranked<R> {
    fn see(&mut self, now: &AvailableMoves) {
        self.ranking.read_sources(&now.sources);
        let ranks = now
            .moves
            .iter()
            .map(|each| ((now.observed.part, each.id), self.ranking.rank(&now.observed, each)));
        self.waiting.extend(ranks.filter(|&(_, rank)| rank > 0));
    }

    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision {
        self.waiting.retain(|&(state, id), _| !self.made.contains(&(context.graph.screen(state), id)));
        let best =
            self.waiting.iter().rev().max_by_key(|&(&(state, _), &rank)| (state == context.at(), rank));
        let Some((&(state, id), _)) = best else { return sequential(context) };
        self.made.insert((context.graph.screen(state), id));
        PolicyDecision::Fetch { state, id: context.graph.claim(state, id), restart: false }
    }
}
