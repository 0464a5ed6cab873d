//! Learners that only read traces. Each is a module behind [`Learner`], and names its source.

mod biermann;
mod clustering;
mod edsm;
mod equivalence;
mod gk_tails;
mod k_tails;
mod markov;
mod markov_clusters;
mod merging;
mod rpni;
mod scenarios;
mod sk_strings;
mod temporal;
mod tree;

use strum::{Display, EnumIter, EnumString, VariantNames};

use crate::{Automaton, Corpus, Fault, Sample, Trace};
pub use markov_clusters::{Classifier, Cluster};
pub use scenarios::Scenario;
pub use temporal::{Invariant, Relation};

pub trait Learner: Sync {
    fn learn(&self, sample: &Sample<'_>) -> Result<Learned, Fault>;
}

pub struct Learned {
    pub automaton: Automaton,
    pub facts: Facts,
}

/// What a learner finds beside its automaton.
pub enum Facts {
    None,
    Invariants(Vec<Invariant>),
    Scenarios(Vec<Scenario>),
    Classifier(Classifier),
}

impl From<Automaton> for Learned {
    fn from(automaton: Automaton) -> Self {
        Self { automaton, facts: Facts::None }
    }
}

impl Facts {
    /// What speaks against a trace. It is `None` where the automaton is the judge.
    pub(crate) fn objection(&self, corpus: &Corpus, trace: &Trace) -> Option<Option<String>> {
        match self {
            Self::Invariants(invariants) => Some(temporal::objection(invariants, corpus, trace)),
            Self::Classifier(classifier) => Some(classifier.objection(corpus, trace)),
            Self::None | Self::Scenarios(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, EnumIter, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Algorithm {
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
pub struct Settings {
    /// How many events a tail has.
    pub k: usize,
    /// How much of a state's probability its likeliest strings must hold.
    pub share: f64,
    /// An edge with less of its state's departures is dropped. Unset, each learner has its own.
    pub rare: Option<f64>,
    /// How many events a Markov chain remembers.
    pub order: usize,
    /// How far apart, from 0 to 1, the traces of one cluster may be.
    pub distance: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { k: 2, share: 0.9, rare: None, order: 1, distance: None }
    }
}

impl Algorithm {
    pub fn learner(self, settings: Settings) -> Box<dyn Learner> {
        let Settings { k, share, rare, order, distance } = settings;
        match self {
            Self::Equivalence => Box::new(equivalence::Equivalence),
            Self::MethodsAsStates => Box::new(markov::MethodsAsStates),
            Self::Biermann => Box::new(biermann::Biermann),
            Self::KTails => Box::new(k_tails::KTails { k }),
            Self::CookWolf => Box::new(k_tails::CookWolf { k }),
            Self::SkStrings => Box::new(sk_strings::SkStrings { k, share, rare: rare.unwrap_or(0.01) }),
            Self::GkTails => Box::new(gk_tails::GkTails { k }),
            Self::Rpni => Box::new(rpni::Rpni),
            Self::Edsm => Box::new(edsm::Edsm),
            Self::Markov => Box::new(markov::Markov { order, rare: rare.unwrap_or(0.0) }),
            Self::MarkovClusters => Box::new(markov_clusters::MarkovClusters { distance }),
            Self::Scenarios => Box::new(scenarios::Scenarios { distance: distance.unwrap_or(0.5) }),
            Self::Temporal => Box::new(temporal::Temporal),
        }
    }

    /// See [`crate::abstraction::Recipe::keeps_arguments`].
    pub fn reads_arguments(self) -> bool {
        self == Self::GkTails
    }

    /// What the user should know of this method on these traces.
    pub fn caveat(self, sample: &Sample<'_>) -> Option<String> {
        let has = |own: &dyn Fn(&Trace) -> bool| sample.traces.iter().any(|trace| own(trace));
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

/// Drops the edges that have under this share of their state's departures.
fn without_rare_edges(automaton: Automaton, rare: f64) -> Automaton {
    let shares = automaton.shares();
    let kept =
        automaton.edges.into_iter().zip(shares).filter(|&(_, share)| share >= rare).map(|(edge, _)| edge);
    Automaton::new(automaton.states, kept.collect())
}
