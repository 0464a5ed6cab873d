//! `learn`: makes a state model from traces, from experiments, or from both.

mod active;
mod discoveries;
mod feedback;
mod laws;
mod passive;
mod passive_result;
mod settings;
mod system;

use std::fmt::{self, Formatter};

use statewalk_learn::active::ActiveAlgorithm::Lsharp;
use statewalk_learn::automata::diagram::StateDiagram;
use statewalk_learn::passive::PassiveAlgorithm::{Equivalence, KTails};
use statewalk_ui::text::count;

use super::export::{ExportFormat, graph_text};
use super::result::write_lines;
use super::{OperationResult, TextOutput, WrittenFile};
use crate::files::learned_model;
pub use crate::files::logs::{LogOptions, LogSummary};
use crate::{Context, Result};
pub use active::{ActiveLearningOutcome, ActiveLearningResult, InputAndOutput, LearnedMachine};
pub use discoveries::{ClassifiedTrace, LearnerDiscoveries};
pub use laws::{LawCounterexample, LawSummary, LawsResult};
pub use passive_result::{FeedbackSummary, PassiveLearningResult};
pub use settings::{
    EquivalenceOracleName, ExperimentSettings, LearnSettings, LearningAlgorithm, TraceLearningSettings,
};

one_of_results! {
    pub enum LearnResult {
        SequenceDiagram(TextOutput),
        Passive(PassiveLearningResult),
        Active(ActiveLearningResult),
        Laws(LawsResult),
    }
}

pub fn learn(settings: &LearnSettings, context: &Context) -> Result<OperationResult<LearnResult>> {
    if let Some(out) = settings.out.as_ref().filter(|out| out.is_dir()) {
        return Err(usage!("{} is a folder; --out names a file", out.display()));
    }
    if let Some(trace) = &settings.sequence {
        return Ok(LearnResult::SequenceDiagram(passive::draw(settings, trace, context)?).into());
    }
    let (is_active, has_traces) = (settings.experiments.active.is_some(), !settings.traces.is_empty());
    let has_feedback = !settings.experiments.feedback.is_empty();
    let usual = match (is_active, has_traces, has_feedback) {
        (true, false, false) => LearningAlgorithm::Active(Lsharp),
        (true, false, true) => LearningAlgorithm::Passive(Equivalence),
        _ => LearningAlgorithm::Passive(KTails),
    };
    match settings.algorithm.unwrap_or(usual) {
        LearningAlgorithm::Passive(algorithm) if is_active => {
            Ok(feedback::learn(settings, algorithm, context)?.map(LearnResult::Passive))
        }
        LearningAlgorithm::Passive(algorithm) => {
            Ok(LearnResult::Passive(passive::learn(settings, algorithm, context)?).into())
        }
        LearningAlgorithm::Active(algorithm) if !is_active || has_traces || has_feedback => {
            Err(usage!("{algorithm} experiments on --active TARGET, and takes no traces or --feedback"))
        }
        LearningAlgorithm::Active(algorithm) => {
            Ok(active::learn(settings, algorithm, context)?.map(LearnResult::Active))
        }
        LearningAlgorithm::Laws => Ok(laws::learn(settings, context)?.map(LearnResult::Laws)),
    }
}

/// Writes the model if there is a file for it, in the format that the file's extension names.
fn write_model(diagram: &StateDiagram, settings: &LearnSettings) -> Result<Option<WrittenFile>> {
    let Some(file) = &settings.out else { return Ok(None) };
    let graph = |format| graph_text(&learned_model::view(diagram), format);
    let run = settings.traces.iter().find(|path| path.is_dir());
    let text = match file.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "svg" => graph(ExportFormat::Svg)?,
        "mmd" | "mermaid" => graph(ExportFormat::Mermaid)?,
        "graphml" => graph(ExportFormat::Graphml)?,
        "json" => graph(ExportFormat::Json)?,
        _ => learned_model::text(diagram, file, run.map(AsRef::as_ref)),
    };
    WrittenFile::write(file, text).map(Some)
}

fn size(states: usize, transitions: usize) -> String {
    format!("{} and {}", count(states, "state"), count(transitions, "transition"))
}

/// Writes lines in which nothing from a log or an app can act on a terminal, and then names the model's file.
fn write_text(f: &mut Formatter<'_>, lines: &[String], model: Option<&WrittenFile>) -> fmt::Result {
    write_lines(f, lines.iter().map(|line| line.replace(char::is_control, " ")))?;
    write_lines(f, model.map(|file| format!("The model: {file}")))
}
