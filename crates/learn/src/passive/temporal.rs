//! Mines temporal properties by templates: Synoptic's three (Beschastnikh and others, 2011), and the stricter patterns
//! of response (Yang and Evans, 2004). Every trace that the automaton accepts keeps Synoptic's properties.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use itertools::{Itertools, iproduct};
use rustc_hash::{FxBuildHasher, FxHashMap};
use strum::Display;

use self::TemporalRelation::*;
use super::{LearnedModel, MinedFacts};
use crate::automata::AutomatonBuilder;
use crate::traces::symbols::Symbol;
use crate::{AbstractTrace, Automaton, InputError, Letter, Result, TraceCorpus, TraceSample};

/// The events are limited, because each pair of them is a candidate.
const MAX_EVENTS: usize = 1000;

/// How a cause P relates to an effect S. Of the patterns of response, only the strictest that holds is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum TemporalRelation {
    AlwaysFollowedBy,
    AlwaysPrecedes,
    NeverFollowedBy,
    /// `(PS)*`
    Alternating,
    /// `(PS+)*`
    MultiEffect,
    /// `(P+S)*`
    MultiCause,
    /// `S*(PS)*`
    EffectFirst,
    /// `(P+S+)*`
    CauseFirst,
    /// `S*(PS+)*`
    OneCause,
    /// `S*(P+S)*`
    OneEffect,
}

/// The bits of an index say, from the lowest: the cause comes first, causes come alone, effects come alone.
const STRICTER: [TemporalRelation; 8] =
    [AlwaysFollowedBy, CauseFirst, OneCause, MultiEffect, OneEffect, MultiCause, EffectFirst, Alternating];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TemporalInvariant {
    /// `None` is the start of a trace.
    pub first: Option<Letter>,
    pub relation: TemporalRelation,
    pub second: Letter,
}

impl TemporalRelation {
    pub fn is_stricter(self) -> bool {
        self > Self::NeverFollowedBy
    }
}

/// Where each event of a trace stands.
struct EventPositions(FxHashMap<Letter, Vec<usize>>);

impl EventPositions {
    fn of(events: &[Letter]) -> Self {
        Self(events.iter().copied().zip(0..).into_group_map_with_hasher(FxBuildHasher))
    }

    fn at(&self, event: Letter) -> &[usize] {
        self.0.get(&event).map_or(&[], Vec::as_slice)
    }

    /// The bits of [`STRICTER`] that hold.
    fn strictness(&self, cause: Letter, effect: Letter) -> usize {
        let (causes, effects) = (self.at(cause), self.at(effect));
        let early = effects.partition_point(|index| causes.first().is_none_or(|first| index < first));
        let are_apart = |ours: &[usize], others: &[usize]| {
            ours.is_sorted_by(|one, next| {
                others.partition_point(|at| at < one) < others.partition_point(|at| at < next)
            })
        };
        usize::from(early == 0)
            | usize::from(are_apart(causes, effects)) << 1
            | usize::from(are_apart(&effects[early..], causes)) << 2
    }

    fn keep(&self, invariant: &TemporalInvariant) -> bool {
        let seconds = self.at(invariant.second);
        let Some(first) = invariant.first else { return !seconds.is_empty() };
        let firsts = self.at(first);
        match invariant.relation {
            AlwaysFollowedBy => firsts.is_empty() || firsts.last() < seconds.last(),
            AlwaysPrecedes => seconds.is_empty() || (!firsts.is_empty() && firsts[0] < seconds[0]),
            NeverFollowedBy => firsts.is_empty() || seconds.last() <= firsts.first(),
            stricter => {
                let bits = STRICTER.iter().position(|&known| known == stricter).unwrap_or(0);
                self.strictness(first, invariant.second) & bits == bits
            }
        }
    }
}

impl TemporalInvariant {
    /// Writes the invariant as Synoptic does.
    pub fn describe(&self, corpus: &TraceCorpus) -> String {
        let first = self.first.map_or("INITIAL", |first| corpus.name(first));
        format!("{first} {}(t) {}", self.relation, corpus.name(self.second))
    }
}

pub fn rejection(all: &[TemporalInvariant], corpus: &TraceCorpus, trace: &AbstractTrace) -> Option<String> {
    let indices = EventPositions::of(&trace.events);
    let broken = all.iter().find(|invariant| !indices.keep(invariant))?;
    Some(format!("it breaks {}", broken.describe(corpus)))
}

pub fn learn(sample: &TraceSample<'_>) -> Result<LearnedModel> {
    let kinds = sample.corpus.alphabet.len();
    if kinds > MAX_EVENTS {
        let hint = "make them fewer with --abstract signature or --abstract filter:REGEX";
        let cause = format!("{kinds} kinds of event are too many for temporal ({MAX_EVENTS})");
        return Err(InputError::new(format!("{cause}; {hint}")));
    }
    let words: BTreeSet<_> = sample.possible().map(|trace| &trace.events[..]).collect();
    let letters: BTreeSet<_> = words.iter().copied().flatten().copied().collect();
    let mut invariants = Vec::new();
    for &second in &letters {
        invariants.push(TemporalInvariant { first: None, relation: AlwaysFollowedBy, second });
        for (relation, &first) in iproduct!([AlwaysFollowedBy, AlwaysPrecedes, NeverFollowedBy], &letters) {
            invariants.push(TemporalInvariant { first: Some(first), relation, second });
        }
    }
    // If traces were cut off, nothing has to follow an event.
    invariants.retain(|known| !sample.corpus.has_prefixes || known.relation != AlwaysFollowedBy);
    let mut invariants: Vec<_> =
        invariants.into_iter().map(|invariant| (invariant, STRICTER.len() - 1)).collect();
    for indices in words.into_iter().map(EventPositions::of) {
        invariants.retain_mut(|(invariant, bits)| {
            if let (Some(first), AlwaysFollowedBy, 1..) = (invariant.first, invariant.relation, *bits) {
                *bits &= indices.strictness(first, invariant.second);
            }
            indices.keep(invariant)
        });
    }
    let stricter = invariants.iter().filter_map(|&(known, bits)| {
        let is_response = known.first.is_some() && known.relation == AlwaysFollowedBy;
        (is_response && bits > 0).then_some(TemporalInvariant { relation: STRICTER[bits], ..known })
    });
    let mut invariants = invariants.iter().map(|&(invariant, _)| invariant).chain(stricter).collect_vec();
    invariants.sort_by_key(|&invariant| (invariant.relation.is_stricter(), invariant));
    Ok(LearnedModel { automaton: automaton(sample, &invariants), facts: MinedFacts::Invariants(invariants) })
}

/// A state is the last event, with all that the invariants remember: what has been seen, and what is still owed.
fn automaton(sample: &TraceSample<'_>, invariants: &[TemporalInvariant]) -> Automaton {
    let none = FixedBitSet::with_capacity(sample.corpus.alphabet.len());
    let (mut remembered, mut at_start, mut obligations) =
        (none.clone(), none.clone(), vec![none.clone(); none.len()]);
    for invariant in invariants {
        match (invariant.first, invariant.relation) {
            (None, _) => at_start.insert(invariant.second.index()),
            (Some(first), AlwaysFollowedBy) => obligations[first.index()].insert(invariant.second.index()),
            (Some(first), _) if !invariant.relation.is_stricter() => remembered.insert(first.index()),
            _ => {}
        }
    }
    let (mut builder, mut memories) = (AutomatonBuilder::new(), vec![(none, at_start)]);
    let mut moves = FxHashMap::default();
    let start = builder.state((None, memories[0].clone()), String::new);
    builder.states[start].is_initial = true;
    for trace in sample.possible() {
        let mut from = start;
        for &event in &trace.events {
            let to = *moves.entry((from, event)).or_insert_with(|| {
                let (mut seen, mut owed) = memories[from].clone();
                seen.set(event.index(), remembered.contains(event.index()));
                owed.remove(event.index());
                owed.union_with(&obligations[event.index()]);
                let to = builder.state((Some(event), (seen.clone(), owed.clone())), String::new);
                if to == memories.len() {
                    memories.push((seen, owed));
                }
                to
            });
            builder.link(from, event, to, Symbol::BLANK);
            from = to;
        }
        builder.states[from].is_final = true;
    }
    builder.finish(sample).reduced(sample)
}
