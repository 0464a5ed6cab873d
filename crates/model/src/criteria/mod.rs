//! Defines the coverage criteria, and measures how much of each a run or a suite has covered.

mod app_model;
#[cfg(test)]
mod counting_tests;
mod path_set;
pub mod requirements;
mod sequence_counts;
mod transition_path;

use std::str::FromStr;

pub use app_model::AppModel;
pub use num_bigint::BigUint;
pub use requirements::{CoverageMeasure, CoverageRequirements};
pub use sequence_counts::{SequenceCounts, sequence_counts};
pub use transition_path::{StateTransition, TransitionPath};

/// Counts grow by a digit or two with each event, and no suite could cover sequences that are longer.
pub const LONGEST: usize = 100;

/// The first six are Memon's, on the event-flow graphs. The others are MobiGUITAR's, on the state graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Criterion {
    Event,
    EventInteraction,
    /// Sequences of this many events within one component.
    #[strum(to_string = "length-{0}")]
    Length(usize),
    Invocation,
    InvocationTermination,
    /// Sequences of this many events that start in one component and end in another.
    #[strum(to_string = "inter-length-{0}")]
    InterLength(usize),
    Screen,
    Transition,
    EdgePair,
}

impl Criterion {
    /// These are measured unless others are named.
    pub const USUAL: [Self; 10] = [
        Self::Event,
        Self::EventInteraction,
        Self::Length(3),
        Self::Invocation,
        Self::InvocationTermination,
        Self::InterLength(2),
        Self::InterLength(3),
        Self::Screen,
        Self::Transition,
        Self::EdgePair,
    ];
}

impl FromStr for Criterion {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let length = |text: &str, least: usize| {
            let length = text.parse().ok().filter(|length| (least..=LONGEST).contains(length));
            length.ok_or_else(|| format!("its length must be a number from {least} to {LONGEST}"))
        };
        match (name.strip_prefix("length-"), name.strip_prefix("inter-length-")) {
            (Some(text), _) => length(text, 1).map(Self::Length),
            (_, Some(text)) => length(text, 2).map(Self::InterLength),
            _ => Self::USUAL.into_iter().find(|known| known.to_string() == name).ok_or_else(|| {
                "the criteria are event, event-interaction, length-N, invocation, invocation-termination, \
                 inter-length-N, screen, transition and edge-pair"
                    .to_owned()
            }),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum SuiteKind {
    /// It checks once each thing that the app was seen to do.
    #[default]
    Regression,
    #[strum(transparent)]
    Cover(Criterion),
    /// It takes the likeliest paths of recorded use.
    Usage,
    /// It strays from recorded use as a beginner would.
    Novice,
}

impl FromStr for SuiteKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let own =
            [Self::Regression, Self::Usage, Self::Novice].into_iter().find(|aim| aim.to_string() == name);
        own.map_or_else(|| name.parse().map(Self::Cover), Ok)
    }
}
