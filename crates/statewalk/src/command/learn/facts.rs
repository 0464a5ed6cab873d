//! Tells what a passive learner found beside its automaton, and asks about the traces that a classifier does not know.

use std::io;

use serde_json::{Value, json};
use statewalk_learn::passive::{Classifier, Facts, Invariant, Learner};
use statewalk_learn::{Corpus, Fault, Sample, Trace};
use statewalk_ui::text::count;

use super::listed;
use crate::command;

const MOST_LISTED: usize = 200;
const MOST_TRACES: usize = 10;

/// Returns lines of text, and adds the same to `json`.
pub fn tell(
    facts: &Facts,
    corpus: &Corpus,
    json: &mut Value,
    name: impl Fn(&Trace) -> String,
) -> Vec<String> {
    let section = |noun: &str, lines: Vec<String>| {
        let heading = (!lines.is_empty()).then(|| format!("{}:", count(lines.len(), noun)));
        heading.into_iter().chain(listed(lines.into_iter(), MOST_LISTED)).collect::<Vec<_>>()
    };
    match facts {
        Facts::None => Vec::new(),
        Facts::Invariants(all) => {
            let (stricter, plain): (Vec<_>, Vec<_>) =
                all.iter().partition(|each| each.relation.is_stricter());
            let [plain, stricter] = [plain, stricter].map(|own: Vec<&Invariant>| {
                let mut lines: Vec<_> = own.iter().map(|each| each.describe(corpus)).collect();
                lines.sort();
                lines
            });
            (json["invariants"], json["patterns"]) = (json!(plain), json!(stricter));
            [section("invariant", plain), section("stricter pattern", stricter)].concat()
        }
        Facts::Scenarios(all) => {
            json["scenarios"] = all
                .iter()
                .map(|each| json!({ "expression": each.expression, "traces": each.traces }))
                .collect();
            section(
                "scenario",
                all.iter()
                    .map(|each| format!("{}: {}", count(each.traces, "trace"), each.expression))
                    .collect(),
            )
        }
        Facts::Classifier(classifier) => {
            let clusters = &classifier.clusters;
            json["clusters"] =
                clusters.iter().map(|each| json!({ "label": each.label, "traces": each.traces })).collect();
            let lines = clusters.iter().map(|each| {
                let label = if each.label.is_empty() { String::new() } else { format!("{:?}, ", each.label) };
                format!("{label}{}, such as {}", count(each.traces.len(), "trace"), each.traces[0])
            });
            [section("cluster", lines.collect()), classes(classifier, corpus, json, name)].concat()
        }
    }
}

fn is_unlabelled(corpus: &Corpus, trace: &Trace) -> bool {
    matches!(corpus.label(trace), "" | "?")
}

/// What the traces without a label are taken for, where others have one.
fn classes(
    classifier: &Classifier,
    corpus: &Corpus,
    json: &mut Value,
    name: impl Fn(&Trace) -> String,
) -> Vec<String> {
    let has_labels = classifier.clusters.iter().any(|cluster| !cluster.label.is_empty());
    let open = corpus.traces.iter().filter(|trace| has_labels && is_unlabelled(corpus, trace));
    let classes: Vec<_> = open
        .map(|trace| (name(trace), classifier.classify(corpus, trace).map(|cluster| &cluster.label)))
        .collect();
    json["classified"] =
        classes.iter().map(|(trace, label)| json!({ "trace": trace, "label": label })).collect();
    let lines = classes.iter().map(|(trace, label)| match label {
        Some(label) => format!("{trace}: {label}"),
        None => format!("{trace}: unknown; give it a label, or add --ask"),
    });
    let heading = (!classes.is_empty()).then(|| format!("{} with no label:", count(classes.len(), "trace")));
    heading.into_iter().chain(listed(lines, MOST_TRACES)).collect()
}

/// Each answer is learned at once, so that like traces are not asked about again.
pub fn ask(corpus: &mut Corpus, learner: &dyn Learner) -> Result<(), Fault> {
    let mut next = 0;
    loop {
        let labelled = corpus.traces.iter().filter(|trace| !is_unlabelled(corpus, trace)).collect();
        let Facts::Classifier(classifier) = learner.learn(&Sample { corpus, traces: labelled })?.facts else {
            return Ok(());
        };
        let is_unknown =
            |trace: &Trace| is_unlabelled(corpus, trace) && classifier.classify(corpus, trace).is_none();
        let Some(place) = (next..corpus.traces.len()).find(|&place| is_unknown(&corpus.traces[place])) else {
            return Ok(());
        };
        let trace = &corpus.traces[place];
        command::tell(&format!(
            "What class is trace {}? Enter skips it. {}",
            trace.name,
            corpus.spell(&trace.events).join("; ")
        ));
        let Some(Ok(label)) = io::stdin().lines().next() else { return Ok(()) };
        corpus.classify(place, label.trim());
        next = place + 1;
    }
}
