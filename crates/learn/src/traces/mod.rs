//! Defines the abstract traces that every passive learner starts from.

pub(crate) mod loops;
pub mod sequence_diagram;
pub(crate) mod symbols;

use crate::traces::symbols::{Symbol, SymbolTable};

/// An event's index in the alphabet. The alphabet is sorted, so no model depends on the order of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Letter(pub u32);

impl Letter {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The name and the value of each argument of a call.
pub(crate) type CallArguments = Vec<(Symbol, Symbol)>;

#[derive(Clone, Debug, Default)]
pub struct AbstractTrace {
    pub name: String,
    /// Which of the logs it is from.
    pub log: usize,
    pub events: Vec<Letter>,
    pub(crate) label: Symbol,
    /// The state at the start, and after each event. This list and the next two are empty if the log has none.
    pub(crate) states: Vec<Symbol>,
    pub(crate) outputs: Vec<Symbol>,
    pub(crate) arguments: Vec<CallArguments>,
}

impl AbstractTrace {
    /// The state after so many events. The last output stands in where the log has no states, and else it is blank.
    pub(crate) fn state_after(&self, events: usize) -> Symbol {
        let output = || self.outputs.get(events.checked_sub(1)?);
        self.states.get(events).or_else(output).copied().unwrap_or_default()
    }

    /// The output of one event, which is blank where the log has none.
    pub(crate) fn output(&self, index: usize) -> Symbol {
        self.outputs.get(index).copied().unwrap_or_default()
    }
}

#[derive(Default)]
pub struct TraceCorpus {
    pub alphabet: Vec<String>,
    pub traces: Vec<AbstractTrace>,
    /// Whether traces were cut off at any point, so that each prefix of one is a trace too.
    pub has_prefixes: bool,
    /// Whether the alphabet has each event with its output, as an edge's label does.
    pub(crate) names_outputs: bool,
    pub(crate) texts: SymbolTable,
}

/// Some of a corpus's traces.
#[derive(Clone)]
pub struct TraceSample<'c> {
    pub corpus: &'c TraceCorpus,
    pub traces: Vec<&'c AbstractTrace>,
}

impl TraceCorpus {
    pub fn all(&self) -> TraceSample<'_> {
        TraceSample { corpus: self, traces: self.traces.iter().collect() }
    }

    pub fn name(&self, letter: Letter) -> &str {
        &self.alphabet[letter.index()]
    }

    pub fn spell(&self, events: &[Letter]) -> Vec<&str> {
        events.iter().map(|&letter| self.name(letter)).collect()
    }

    pub fn label(&self, trace: &AbstractTrace) -> &str {
        self.texts.text(trace.label)
    }

    /// Gives a trace its class, as a person who is asked about it does.
    pub fn classify(&mut self, trace: usize, label: &str) {
        self.traces[trace].label = self.texts.of(label);
    }

    /// Says by its label whether the system has the trace, and `None` for `?`. A trace labelled `failed` did happen.
    pub fn is_possible(&self, trace: &AbstractTrace) -> Option<bool> {
        Some(self.label(trace)).filter(|&label| label != "?").map(|label| !is_denial(label))
    }
}

/// Whether a label says that its trace is impossible.
pub(crate) fn is_denial(label: &str) -> bool {
    let denials = ["0", "-", "false", "no", "reject", "rejected", "negative", "invalid", "impossible"];
    denials.iter().any(|word| word.eq_ignore_ascii_case(label))
}

impl<'c> TraceSample<'c> {
    pub(crate) fn possible(&self) -> impl Iterator<Item = &'c AbstractTrace> {
        self.traces.iter().copied().filter(|trace| self.corpus.is_possible(trace) == Some(true))
    }
}
