//! Learns from traces alone. Each [`PassiveAlgorithm`] has a module, which names the paper that it is from.

mod clustering;
mod equivalence;
pub mod fitness;
mod markov;
mod merging;
mod temporal;

use strum::{Display, EnumIter, EnumString, VariantNames};

use crate::{AbstractTrace, Automaton, Result, TraceCorpus, TraceSample};
use clustering::{markov_clusters, scenarios};
use merging::{biermann, edsm, gk_tails, k_tails, rpni, sk_strings};

pub use markov_clusters::{TraceClassifier, TraceCluster};
pub use scenarios::Scenario;
pub use temporal::{TemporalInvariant, TemporalRelation};

pub struct LearnedModel {
    pub automaton: Automaton,
    pub facts: MinedFacts,
}

/// What a learner finds beside its automaton.
pub enum MinedFacts {
    None,
    Invariants(Vec<TemporalInvariant>),
    Scenarios(Vec<Scenario>),
    Classifier(TraceClassifier),
}

impl From<Automaton> for LearnedModel {
    fn from(automaton: Automaton) -> Self {
        Self { automaton, facts: MinedFacts::None }
    }
}

impl MinedFacts {
    /// Says why the facts reject a trace, if they do. The outer `None` leaves the decision to the automaton.
    pub(crate) fn rejection(&self, corpus: &TraceCorpus, trace: &AbstractTrace) -> Option<Option<String>> {
        match self {
            Self::Invariants(invariants) => Some(temporal::rejection(invariants, corpus, trace)),
            Self::Classifier(classifier) => Some(classifier.rejection(corpus, trace)),
            Self::None | Self::Scenarios(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, EnumIter, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum PassiveAlgorithm {
    Equivalence,
    MethodsAsStates,
    Biermann,
    KTails,
    CookWolf,
    SkStrings,
    GkTails,
    Rpni,
    Edsm,
    Markov,
    MarkovClusters,
    Scenarios,
    Temporal,
}

#[derive(Clone, Copy, Debug)]
pub struct PassiveSettings {
    /// How many events a tail has.
    pub k: usize,
    /// How much of a state's probability its likeliest strings must hold.
    pub share: f64,
    /// An edge with a smaller share of its state's departures is dropped. Each learner has a default of its own.
    pub rare: Option<f64>,
    /// How many events a Markov chain remembers.
    pub order: usize,
    /// How far apart, from 0 to 1, the traces of one cluster may be.
    pub distance: Option<f64>,
}

impl Default for PassiveSettings {
    fn default() -> Self {
        Self { k: 2, share: 0.9, rare: None, order: 1, distance: None }
    }
}

pub struct PassiveLearner {
    pub algorithm: PassiveAlgorithm,
    settings: PassiveSettings,
}

impl PassiveLearner {
    pub fn learn(&self, sample: &TraceSample<'_>) -> Result<LearnedModel> {
        use PassiveAlgorithm::*;
        let PassiveSettings { k, share, rare, order, distance } = self.settings;
        match self.algorithm {
            Equivalence => equivalence::learn(sample),
            MethodsAsStates => Ok(markov::chain(sample, 1).into()),
            Biermann => Ok(biermann::learn(sample).into()),
            KTails => Ok(k_tails::learn(sample, k).into()),
            CookWolf => Ok(k_tails::cook_wolf(sample, k).into()),
            SkStrings => Ok(sk_strings::learn(sample, k, share, rare.unwrap_or(0.01)).into()),
            GkTails => Ok(gk_tails::learn(sample, k).into()),
            Rpni => rpni::learn(sample),
            Edsm => edsm::learn(sample),
            Markov => Ok(markov::chain(sample, order).stochastic(rare.unwrap_or(0.0)).into()),
            MarkovClusters => markov_clusters::learn(sample, distance),
            Scenarios => scenarios::learn(sample, distance.unwrap_or(0.5)),
            Temporal => temporal::learn(sample),
        }
    }
}

impl PassiveAlgorithm {
    pub fn learner(self, settings: PassiveSettings) -> PassiveLearner {
        PassiveLearner { algorithm: self, settings }
    }

    /// See [`crate::abstraction::AbstractionSettings::keeps_arguments`].
    pub fn reads_arguments(self) -> bool {
        self == Self::GkTails
    }

    /// Whether it compares all that follows two states, and so is misled by a trace that shows only a part of that.
    pub fn compares_tails(self) -> bool {
        matches!(self, Self::KTails | Self::CookWolf | Self::SkStrings | Self::GkTails)
    }

    /// What the user should know of this method on these traces.
    pub fn caveat(self, sample: &TraceSample<'_>) -> Option<String> {
        let has = |test: &dyn Fn(&AbstractTrace) -> bool| sample.traces.iter().any(|trace| test(trace));
        let has_outputs = has(&|trace| !trace.outputs.is_empty());
        let has_impossible = has(&|trace| sample.corpus.is_possible(trace) == Some(false));
        Some(match self {
            Self::Rpni | Self::Edsm if !has_outputs && !has_impossible => format!(
                "{self} keeps states apart only by outputs or impossible traces, and these have neither; try k-tails"
            ),
            Self::Biermann if !has_outputs && !has(&|trace| !trace.states.is_empty()) => {
                "the traces have no states or outputs, so each state is named by the event before it"
                    .to_owned()
            }
            _ => return None,
        })
    }
}
