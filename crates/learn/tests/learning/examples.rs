//! Ways to write traces, and the survey's stack of up to three elements.

use statewalk_learn::abstraction::AbstractionSettings;
use statewalk_learn::logs::formats::LogFormat;
use statewalk_learn::passive::{LearnedModel, PassiveAlgorithm, PassiveSettings};
use statewalk_learn::{EventLog, InputError, Letter, TraceCorpus};

pub fn log(ending: &str, text: &str, columns: &[&str]) -> Result<EventLog, InputError> {
    let columns: Vec<_> = columns.iter().map(|choice| choice.parse().unwrap()).collect();
    EventLog::new(LogFormat::of(ending, text).read(text)?, &columns, None)
}

pub fn recipe(abstractions: &[&str]) -> AbstractionSettings {
    AbstractionSettings {
        abstractions: abstractions.iter().map(|each| each.parse().unwrap()).collect(),
        ..AbstractionSettings::default()
    }
}

pub fn corpus(text: &str, recipe: &AbstractionSettings) -> TraceCorpus {
    recipe.apply(&[log("", text, &[]).unwrap()]).unwrap()
}

pub fn spelled(corpus: &TraceCorpus) -> Vec<String> {
    corpus.traces.iter().map(|trace| corpus.spell(&trace.events).join(" ")).collect()
}

pub fn learn(algorithm: PassiveAlgorithm, corpus: &TraceCorpus) -> LearnedModel {
    algorithm.learner(PassiveSettings::default()).learn(&corpus.all()).unwrap()
}

pub fn word(corpus: &TraceCorpus, events: &str) -> Vec<Letter> {
    let letter = |name| Letter(corpus.alphabet.iter().position(|own| own == name).unwrap() as u32);
    events.split_whitespace().map(letter).collect()
}

/// Each edge as `from -label-> to`, in order.
pub fn edges(learned: &LearnedModel, corpus: &TraceCorpus) -> Vec<String> {
    let diagram = learned.automaton.diagram(corpus);
    let name = |place: usize| &diagram.states[place].name;
    let edges = diagram
        .edges
        .iter()
        .map(|link| format!("{} -{}-> {}", name(link.from), link.label().replace('\n', " "), name(link.to)));
    let mut edges: Vec<_> = edges.collect();
    edges.sort();
    edges
}

pub fn size_after(calls: &[&str]) -> Option<usize> {
    calls.iter().try_fold(0, |size, call| match *call {
        "Push" => (size < 3).then_some(size + 1),
        "Pop" => (size > 0).then(|| size - 1),
        _ => (size > 0).then_some(size),
    })
}

/// Every sequence of calls up to a length, possible or not.
pub fn all_calls(length: usize) -> Vec<Vec<&'static str>> {
    let longer = |last: &Vec<Vec<&'static str>>| {
        Some(
            last.iter()
                .flat_map(|calls| ["Push", "Pop", "Top"].map(|call| [&calls[..], &[call]].concat()))
                .collect(),
        )
    };
    std::iter::successors(Some(vec![vec![]]), longer).take(length + 1).flatten().collect()
}

#[track_caller]
pub fn assert_is_the_stack(learned: &LearnedModel, corpus: &TraceCorpus, method: PassiveAlgorithm) {
    assert_eq!((learned.automaton.states(), learned.automaton.transitions()), (4, 9), "{method}");
    for calls in all_calls(9) {
        let accepts = learned.automaton.accepts(&word(corpus, &calls.join(" ")));
        assert_eq!(accepts, size_after(&calls).is_some(), "{method}: {calls:?}");
    }
}
