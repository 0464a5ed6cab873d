//! Classifies traces (Bowring, Rehg and Harrold, 2004). Each trace is a Markov chain over its branches, or else over
//! its events. Close chains of one class are merged, until the spread of their distances would jump. A trace belongs to
//! the chain under which it is likeliest. If no chain can produce it, a person must judge it.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{groups, variants};
use crate::passive::{LearnedModel, MinedFacts, markov};
use crate::{AbstractTrace, Result, TraceCorpus, TraceSample};

/// Chains within `CLOSE` are always merged, and chains beyond `FAR` never are.
const CLOSE: f64 = 0.3;
const FAR: f64 = 0.7;
/// What stands before the first statement, and after the last.
const EDGE: u32 = u32::MAX;

type MarkovStep = (u32, u32);

#[derive(Default, serde::Serialize)]
pub struct TraceCluster {
    /// It is empty if no trace has a label.
    pub label: String,
    /// The names of the traces.
    pub traces: Vec<String>,
    #[serde(skip)]
    counts: FxHashMap<MarkovStep, u32>,
    #[serde(skip)]
    departures: FxHashMap<u32, u32>,
}

pub struct TraceClassifier {
    pub clusters: Vec<TraceCluster>,
}

fn pairs(corpus: &TraceCorpus, trace: &AbstractTrace) -> Vec<MarkovStep> {
    let statements: Vec<_> = match trace.states.is_empty() {
        true => trace.events.iter().map(|event| event.0).collect(),
        false => trace.states.iter().map(|state| state.0).collect(),
    };
    let end = (!corpus.has_prefixes).then_some(EDGE);
    [EDGE].into_iter().chain(statements.iter().copied()).zip(statements.iter().copied().chain(end)).collect()
}

/// The share of the steps in two sorted sets that only one of them has.
fn distance(one: &[MarkovStep], other: &[MarkovStep]) -> f64 {
    let shared = one.iter().filter(|pair| other.binary_search(pair).is_ok()).count();
    1.0 - shared as f64 / (one.len() + other.len() - shared).max(1) as f64
}

fn merges_before_jump(heights: &[f64]) -> usize {
    // The standard deviation of the first `count` distances, and of the 0 between a chain and itself.
    let spread = |count: usize| {
        let mean = |power| {
            heights[..count].iter().map(|height| height.powi(power)).sum::<f64>() / (count + 1) as f64
        };
        (mean(2) - mean(1).powi(2)).max(0.0).sqrt()
    };
    let leaps =
        |at: usize| heights[at] > FAR || (heights[at] > CLOSE && at > 0 && spread(at + 1) > 1.5 * spread(at));
    (0..heights.len()).find(|&at| leaps(at)).unwrap_or(heights.len())
}

pub fn learn(sample: &TraceSample<'_>, max_distance: Option<f64>) -> Result<LearnedModel> {
    let corpus = sample.corpus;
    let mut classes = BTreeMap::<&str, Vec<&AbstractTrace>>::new();
    sample.traces.iter().for_each(|&trace| classes.entry(corpus.label(trace)).or_default().push(trace));
    classes.remove("?");
    if classes.len() > 1 {
        classes.remove("");
    }
    let mut clusters = Vec::new();
    for (label, traces) in classes {
        let steps = |trace| pairs(corpus, trace).into_iter().sorted_unstable().dedup().collect_vec();
        let chains = variants(traces.iter().copied().map(steps));
        let joins = |heights: &[f64]| match max_distance {
            Some(max) => heights.partition_point(|&height| height <= max),
            None => merges_before_jump(heights),
        };
        for group in groups(chains.len(), |one, other| distance(&chains[one].0, &chains[other].0), joins) {
            let members = group.into_iter().flat_map(|chain| &chains[chain].1).map(|&index| traces[index]);
            clusters.push(TraceCluster::of(corpus, label, members));
        }
    }
    let mut automaton = markov::chain(sample, 1);
    automaton.is_stochastic = true;
    Ok(LearnedModel { automaton, facts: MinedFacts::Classifier(TraceClassifier { clusters }) })
}

impl TraceCluster {
    fn of<'t>(corpus: &TraceCorpus, label: &str, traces: impl Iterator<Item = &'t AbstractTrace>) -> Self {
        let mut cluster = Self { label: label.to_owned(), ..Self::default() };
        for trace in traces {
            cluster.traces.push(trace.name.clone());
            for pair in pairs(corpus, trace) {
                *cluster.counts.entry(pair).or_default() += 1;
                *cluster.departures.entry(pair.0).or_default() += 1;
            }
        }
        cluster
    }

    /// Returns the log-likelihood, or `None` if the chain lacks a step.
    fn likelihood(&self, pairs: &[MarkovStep]) -> Option<f64> {
        let step = |pair: &MarkovStep| {
            Some((f64::from(*self.counts.get(pair)?) / f64::from(self.departures[&pair.0])).ln())
        };
        pairs.iter().map(step).sum()
    }
}

impl TraceClassifier {
    pub fn classify(&self, corpus: &TraceCorpus, trace: &AbstractTrace) -> Option<&TraceCluster> {
        let pairs = pairs(corpus, trace);
        let scored = self.clusters.iter().filter_map(|cluster| Some((cluster.likelihood(&pairs)?, cluster)));
        scored.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, cluster)| cluster)
    }

    /// Says why a trace is rejected. An impossible trace that is classified correctly counts as rejected.
    pub(crate) fn rejection(&self, corpus: &TraceCorpus, trace: &AbstractTrace) -> Option<String> {
        let (label, is_possible) = (corpus.label(trace), corpus.is_possible(trace) != Some(false));
        let reason = match self.classify(corpus, trace) {
            None => Some("no cluster can produce it".to_owned()),
            Some(cluster) if label.is_empty() || cluster.label == label => None,
            Some(cluster) => Some(format!("it is labelled {label:?}, and looks like {:?}", cluster.label)),
        };
        if is_possible { reason } else { reason.is_none().then(String::new) }
    }
}
