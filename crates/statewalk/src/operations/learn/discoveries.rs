//! What a passive learner found besides its automaton: invariants, scenarios or clusters.

use itertools::Itertools;
use serde::Serialize;
use statewalk_learn::passive::{MinedFacts, PassiveLearner, Scenario, TemporalInvariant, TraceCluster};
use statewalk_learn::{AbstractTrace, InputError, TraceCorpus, TraceSample};
use statewalk_ui::text::count;

use crate::Context;
use crate::operations::result::first_lines;

const MOST_LISTED: usize = 200;
const MOST_TRACES: usize = 10;

/// The patterns are the invariants of the stricter kinds.
#[derive(Serialize)]
#[serde(untagged)]
pub enum LearnerDiscoveries {
    Invariants { invariants: Vec<String>, patterns: Vec<String> },
    Scenarios { scenarios: Vec<Scenario> },
    Clusters { clusters: Vec<TraceCluster>, classified: Vec<ClassifiedTrace> },
}

/// A trace that had no label, with that of the cluster which recognises it.
#[derive(Serialize)]
pub struct ClassifiedTrace {
    pub trace: String,
    pub label: Option<String>,
}

impl LearnerDiscoveries {
    pub(super) fn new(
        facts: MinedFacts,
        corpus: &TraceCorpus,
        name: impl Fn(&AbstractTrace) -> String,
    ) -> Option<Self> {
        Some(match facts {
            MinedFacts::None => return None,
            MinedFacts::Invariants(all) => {
                let (stricter, plain): (Vec<_>, Vec<_>) =
                    all.iter().partition(|each| each.relation.is_stricter());
                let describe = |invariant: &TemporalInvariant| invariant.describe(corpus);
                let lines = |some: Vec<_>| some.into_iter().map(describe).sorted().collect();
                Self::Invariants { invariants: lines(plain), patterns: lines(stricter) }
            }
            MinedFacts::Scenarios(scenarios) => Self::Scenarios { scenarios },
            MinedFacts::Classifier(classifier) => {
                let has_labels = classifier.clusters.iter().any(|cluster| !cluster.label.is_empty());
                let unlabelled =
                    corpus.traces.iter().filter(|trace| has_labels && is_unlabelled(corpus, trace));
                let label = |trace| classifier.classify(corpus, trace).map(|cluster| cluster.label.clone());
                let classify = |trace| ClassifiedTrace { trace: name(trace), label: label(trace) };
                let classified = unlabelled.map(classify).collect();
                Self::Clusters { clusters: classifier.clusters, classified }
            }
        })
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let section = |noun, lines: Vec<String>| headed_list(noun, "", lines, MOST_LISTED);
        match self {
            Self::Invariants { invariants, patterns } => {
                [section("invariant", invariants.clone()), section("stricter pattern", patterns.clone())]
                    .concat()
            }
            Self::Scenarios { scenarios } => {
                let line = |each: &Scenario| format!("{}: {}", count(each.traces, "trace"), each.expression);
                section("scenario", scenarios.iter().map(line).collect())
            }
            Self::Clusters { clusters, classified } => {
                let clusters = clusters.iter().map(|TraceCluster { label, traces, .. }| {
                    let label = if label.is_empty() { String::new() } else { format!("{label:?}, ") };
                    format!("{label}{}, such as {}", count(traces.len(), "trace"), traces[0])
                });
                let classified = classified.iter().map(|ClassifiedTrace { trace, label }| {
                    let label = label.as_deref().unwrap_or("unknown; give it a label, or add --ask");
                    format!("{trace}: {label}")
                });
                let classified = headed_list("trace", " with no label", classified.collect(), MOST_TRACES);
                [section("cluster", clusters.collect()), classified].concat()
            }
        }
    }
}

/// The first lines, under a heading that counts all of them. An empty list has no heading.
pub(super) fn headed_list(noun: &str, after_noun: &str, lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.is_empty() {
        return lines;
    }
    [vec![format!("{}{after_noun}:", count(lines.len(), noun))], first_lines(lines.iter(), most)].concat()
}

fn is_unlabelled(corpus: &TraceCorpus, trace: &AbstractTrace) -> bool {
    matches!(corpus.label(trace), "" | "?")
}

/// Asks the user for the class of each trace that is not recognised.
/// Each answer is learned at once, so that similar traces are not asked about again.
pub fn ask_for_labels(
    corpus: &mut TraceCorpus,
    learner: &PassiveLearner,
    context: &Context,
) -> Result<(), InputError> {
    let mut next = 0;
    loop {
        let labelled = corpus.traces.iter().filter(|trace| !is_unlabelled(corpus, trace)).collect();
        let facts = learner.learn(&TraceSample { corpus, traces: labelled })?.facts;
        let MinedFacts::Classifier(classifier) = facts else { return Ok(()) };
        let is_unknown = |trace: &AbstractTrace| {
            is_unlabelled(corpus, trace) && classifier.classify(corpus, trace).is_none()
        };
        let Some(place) = (next..corpus.traces.len()).find(|&place| is_unknown(&corpus.traces[place])) else {
            return Ok(());
        };
        let trace = &corpus.traces[place];
        let events = corpus.spell(&trace.events).join("; ");
        let question = format!("What class is trace {}? Enter skips it. {events}", trace.name);
        let Some(label) = context.frontend.ask(&question) else { return Ok(()) };
        corpus.classify(place, label.trim());
        next = place + 1;
    }
}
