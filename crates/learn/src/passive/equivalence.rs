//! Makes a state for each abstract state, and an edge for each event that leads from one to another (Xie and Notkin).

use rustc_hash::FxHashMap;

use super::LearnedModel;
use crate::automata::{AutomatonBuilder, Edge};
use crate::traces::symbols::Symbol;
use crate::{Automaton, InputError, Result, TraceSample};

const START: &str = "start";

pub fn learn(sample: &TraceSample<'_>) -> Result<LearnedModel> {
    if sample.traces.iter().all(|trace| trace.states.is_empty() && trace.outputs.is_empty()) {
        return Err(InputError::new(
            "equivalence needs the state after each event, and these traces have only events; name its column \
                 with --column state=COLUMN, or try methods-as-states or k-tails",
        ));
    }
    // Where a trace does not say what an event led to, another may.
    let mut known = FxHashMap::default();
    for trace in sample.possible() {
        for (index, &event) in trace.events.iter().enumerate() {
            let (from, to) = (trace.state_after(index), trace.state_after(index + 1));
            if !to.is_blank() {
                known.insert((from, event), to);
            }
        }
    }
    let mut builder = AutomatonBuilder::new();
    let number =
        |builder: &mut AutomatonBuilder<_>, state: Symbol, unnamed: &'static str| match state.is_blank() {
            true => builder.state(Err(unnamed), || unnamed.to_owned()),
            false => builder.state(Ok(state), || sample.corpus.texts.text(state).to_owned()),
        };
    for trace in sample.possible() {
        let mut here = trace.state_after(0);
        let mut from = number(&mut builder, here, START);
        builder.states[from].is_initial = true;
        for (index, &event) in trace.events.iter().enumerate() {
            let told = Some(trace.state_after(index + 1)).filter(|state| !state.is_blank());
            here = told.or_else(|| known.get(&(here, event)).copied()).unwrap_or_default();
            let to = number(&mut builder, here, "unknown");
            let output = if trace.states.is_empty() { Symbol::BLANK } else { trace.output(index) };
            builder.link(from, event, to, output);
            from = to;
        }
        builder.states[from].is_final = true;
    }
    Ok(with_known_start(builder.finish(sample)).into())
}

/// A log seldom gives the state before its first event. That start is merged with the state that has the same edges, or
/// else with the only state that has those edges among others.
fn with_known_start(mut automaton: Automaton) -> Automaton {
    let is_entered = |state| automaton.edges.iter().any(|edge| edge.to == state);
    let start =
        automaton.initial().find(|&state| automaton.states[state].name == START && !is_entered(state));
    let Some(start) = start else { return automaton };
    let first = automaton.leaving(start);
    let has_edge =
        |state, edge: &Edge| automaton.by(state, edge.letter).any(|same| automaton.edges[same].to == edge.to);
    let has_all = |&state: &usize| state != start && first.iter().all(|edge| has_edge(state, edge));
    let alike: Vec<_> = (0..automaton.states()).filter(has_all).collect();
    let same: Vec<_> = alike.iter().filter(|&&state| automaton.leaving(state).len() == first.len()).collect();
    let ((&[&twin], _) | (_, &[twin])) = (&same[..], &alike[..]) else { return automaton };
    let mut classes: Vec<_> = (0..automaton.states()).collect();
    classes[start] = twin;
    automaton.states[start].name.clear();
    automaton.quotient(&classes)
}
