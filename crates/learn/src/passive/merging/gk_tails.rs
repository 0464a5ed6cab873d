//! Learns by GK-tails (Lorenzoli, Mariani and Pezzè, 2006), which is k-tails on events with guards.
//!
//! The calls of an event are grouped by what came next, and a guard is inferred for each group. Groups whose guards
//! exclude each other are different events from then on. Where one guard implies or overlaps another, the groups
//! are one, which is the paper's merging by subsumption. Each edge then gets the guard of the calls that take it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::k_tails;
use super::prefix_tree::PrefixTree;
use crate::automata::guard::{ArgumentGuard, MIN_CALLS};
use crate::traces::symbols::Symbol;
use crate::{AbstractTrace, Automaton, Letter, TraceSample};

/// A call's output and the next event.
type OutputAndNextEvent = (Symbol, Option<Letter>);

struct GuardedGroup {
    continuations: Vec<OutputAndNextEvent>,
    guard: ArgumentGuard,
}

fn continuation(trace: &AbstractTrace, index: usize) -> OutputAndNextEvent {
    (trace.output(index), trace.events.get(index + 1).copied())
}

pub fn learn(sample: &TraceSample<'_>, k: usize) -> Automaton {
    let guard = |trace: &AbstractTrace, index: usize| {
        ArgumentGuard::of(trace.arguments.get(index).map_or(&[], Vec::as_slice), &sample.corpus.texts)
    };
    let mut guards = vec![BTreeMap::<OutputAndNextEvent, ArgumentGuard>::new(); sample.corpus.alphabet.len()];
    for trace in sample.possible() {
        for (index, event) in trace.events.iter().enumerate() {
            let joint = guards[event.index()].entry(continuation(trace, index)).or_default();
            joint.join(&guard(trace, index));
        }
    }
    let (mut letters, mut events) = (FxHashMap::default(), Vec::new());
    for (event, by_next) in (0..).map(Letter).zip(guards) {
        for group in groups(by_next) {
            let letter = Letter(events.len() as u32);
            letters.extend(group.continuations.into_iter().map(|next| ((event, next), letter)));
            events.push(event);
        }
    }
    let guarded = sample.possible().map(|trace| {
        let letter = |(index, &event)| letters[&(event, continuation(trace, index))];
        let events = trace.events.iter().enumerate().map(letter).collect();
        AbstractTrace { events, arguments: trace.arguments.clone(), ..AbstractTrace::default() }
    });
    let guarded: Vec<_> = guarded.collect();
    let guarded = TraceSample { corpus: sample.corpus, traces: guarded.iter().collect() };
    let mut automaton = k_tails::merged(&PrefixTree::of(&guarded.traces), sample, k).reduced(&guarded);
    let mut guards = vec![ArgumentGuard::default(); automaton.transitions()];
    automaton.replay(&guarded, |edge, trace, index| guards[edge].join(&guard(trace, index)));
    for (edge, guard) in automaton.edges.iter_mut().zip(guards) {
        (edge.letter, edge.guard) = (events[edge.letter.index()], guard);
    }
    // An edge that no trace needs has no guard, and would let anything pass.
    automaton.edges.retain(|edge| edge.guard.calls > 0);
    Automaton::new(automaton.states, automaton.edges)
}

/// Joins groups until each has enough calls, and a guard that excludes all others.
fn groups(guards: BTreeMap<OutputAndNextEvent, ArgumentGuard>) -> Vec<GuardedGroup> {
    let alone = |(continuation, guard)| GuardedGroup { continuations: vec![continuation], guard };
    let mut open: Vec<_> = guards.into_iter().map(alone).collect();
    open.sort_by_key(|group| group.guard.calls);
    let mut apart: Vec<GuardedGroup> = Vec::new();
    while let Some(mut group) = open.pop() {
        let overlapping = apart.iter().position(|other| !other.guard.excludes(&group.guard));
        let is_too_small = group.guard.calls < MIN_CALLS && !apart.is_empty();
        match if is_too_small { overlapping.or(Some(0)) } else { overlapping } {
            Some(index) => {
                let mut other = apart.remove(index);
                other.guard.join(&group.guard);
                other.continuations.append(&mut group.continuations);
                open.push(other);
            }
            None => apart.push(group),
        }
    }
    apart
}
