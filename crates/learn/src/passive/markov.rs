//! Models whose state is the last event or two: methods as states (Whaley, Martin and Lam, 2002), and Markov chains
//! of first and second order (Cook and Wolf, 1998).

use super::{Learned, Learner, without_rare_edges};
use crate::automaton::Builder;
use crate::symbols::Symbol;
use crate::{Automaton, Fault, Sample};

pub struct MethodsAsStates;

pub struct Markov {
    pub order: usize,
    pub rare: f64,
}

impl Learner for MethodsAsStates {
    fn learn(&self, sample: &Sample<'_>) -> Result<Learned, Fault> {
        Ok(chain(sample, 1).into())
    }
}

impl Learner for Markov {
    fn learn(&self, sample: &Sample<'_>) -> Result<Learned, Fault> {
        let mut automaton = without_rare_edges(chain(sample, self.order), self.rare);
        automaton.is_stochastic = true;
        Ok(automaton.into())
    }
}

pub fn chain(sample: &Sample<'_>, order: usize) -> Automaton {
    let mut builder = Builder::new();
    let start = builder.state(&[][..], || "start".to_owned());
    builder.states[start].is_initial = true;
    for trace in sample.possible() {
        let mut from = start;
        for (place, &event) in trace.events.iter().enumerate() {
            let recent = &trace.events[(place + 1).saturating_sub(order)..=place];
            let to = builder.state(recent, || sample.corpus.spell(recent).join(", "));
            builder.link(from, event, to, Symbol::BLANK);
            from = to;
        }
        builder.states[from].is_final = true;
    }
    builder.finish(sample)
}
