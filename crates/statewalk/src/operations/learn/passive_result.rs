//! The result of learning from traces, as JSON and as text.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use statewalk_learn::active::feedback::ModelRefutation;
use statewalk_learn::passive::fitness::UnusualTrace;
use statewalk_ui::text::count;

use super::discoveries::headed_list;
use super::{LearnerDiscoveries, LogSummary, size, write_text};
use crate::operations::WrittenFile;

const MOST_LISTED: usize = 10;

#[derive(Serialize)]
pub struct PassiveLearningResult {
    pub algorithm: String,
    pub states: usize,
    pub transitions: usize,
    pub traces: usize,
    pub events: usize,
    pub alphabet: Vec<String>,
    pub read: Vec<LogSummary>,
    /// The share of the held-out traces that the model accepts.
    pub fitness: Option<f64>,
    pub held_out: usize,
    /// How many of them it accepts.
    #[serde(skip)]
    pub fitting: usize,
    pub unusual: Vec<UnusualTrace>,
    #[serde(flatten)]
    pub discoveries: Option<LearnerDiscoveries>,
    #[serde(flatten)]
    pub feedback: Option<FeedbackSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out: Option<WrittenFile>,
}

/// The experiments that gave the learner more traces.
#[derive(Serialize)]
pub struct FeedbackSummary {
    pub queries: usize,
    pub steps: u64,
    pub refuted: Vec<ModelRefutation>,
    /// A test that even the last model fails.
    pub still_refuted: Option<ModelRefutation>,
    /// Whether all experiments were made, and no test refutes the model.
    pub complete: bool,
}

impl Display for PassiveLearningResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (traces, events) = (count(self.traces, "trace"), count(self.events, "event"));
        let size = size(self.states, self.transitions);
        writeln!(f, "{}: {size}, from {traces} with {events}.", self.algorithm)?;
        if let Self { fitness: Some(fitness), fitting, held_out, .. } = self {
            writeln!(f, "Fitness on held-out traces: {fitting} of {held_out} ({:.1}%).", 100.0 * fitness)?;
        }
        let mut lines = self.discoveries.as_ref().map(LearnerDiscoveries::lines).unwrap_or_default();
        let unusual = self.unusual.iter().map(|each| format!("{}: {}", each.name, each.reason));
        lines.extend(headed_list("unusual trace", "", unusual.collect(), MOST_LISTED));
        if let Some(FeedbackSummary { queries, steps, refuted, still_refuted, .. }) = &self.feedback {
            lines.push(format!("{} with {}.", count(*queries, "experiment"), count(*steps as usize, "step")));
            let said = |ModelRefutation { inputs, expected, seen }: &_| {
                format!("{}: expected {expected}, and saw {seen}", inputs.join("; "))
            };
            lines.extend(headed_list(
                "test",
                " refuted a model on the way",
                refuted.iter().map(said).collect(),
                MOST_LISTED,
            ));
            if let Some(test) = still_refuted {
                lines.push(format!("The model is still wrong: {}", said(test)));
                lines.push(
                    "More traces do not correct it. Try rpni, or --active with no --feedback.".to_owned(),
                );
            }
        }
        write_text(f, &lines, self.out.as_ref())
    }
}
