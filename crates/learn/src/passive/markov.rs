//! Learns models whose state is the last event or two: methods as states (Whaley, Martin and Lam, 2002), and Markov
//! chains (Cook and Wolf, 1998).

use crate::automata::AutomatonBuilder;
use crate::traces::symbols::Symbol;
use crate::{Automaton, TraceSample};

pub fn chain(sample: &TraceSample<'_>, order: usize) -> Automaton {
    let mut builder = AutomatonBuilder::new();
    let start = builder.state(&[][..], || "start".to_owned());
    builder.states[start].is_initial = true;
    for trace in sample.possible() {
        let mut from = start;
        for (index, &event) in trace.events.iter().enumerate() {
            let recent = &trace.events[(index + 1).saturating_sub(order)..=index];
            let to = builder.state(recent, || sample.corpus.spell(recent).join(", "));
            builder.link(from, event, to, Symbol::BLANK);
            from = to;
        }
        builder.states[from].is_final = true;
    }
    builder.finish(sample)
}
