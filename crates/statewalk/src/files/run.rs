//! Finds and creates run folders, and rebuilds from a run's trace what an operation needs of it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use statewalk_inquiry::operators::LearnedOperators;
use statewalk_model::moves::MoveHistory;
use statewalk_model::queries::{CtlQuestion, PlanGoal, StateVisits, UsabilityLimits};
use statewalk_model::{AbstractionSettings, Model, StepLog};
use statewalk_store::{RunFolder, Trace};
use statewalk_ui::{Finding, RunStopReason, is_default};

use super::source::SourceText;
use crate::settings::AppOptions;
use crate::settings::property::{Property, PropertyText, questions, read_stored};
use crate::targets::Target;
use crate::{Error, Result};

/// Where runs and reports go by default.
pub const OUTPUT_FOLDER: &str = "statewalk-out";

/// What `run.json` says of a run.
#[derive(Clone, Serialize, Deserialize)]
pub struct RunMetadata {
    /// The version that made it.
    pub statewalk: String,
    pub target: Target,
    pub seed: u64,
    #[serde(default)]
    pub app: AppOptions,
    #[serde(flatten)]
    pub abstraction: AbstractionSettings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub properties: Vec<PropertyText>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub checks: UsabilityLimits,
}

impl RunMetadata {
    pub fn properties(&self) -> Result<Vec<Property>> {
        read_stored(&self.properties, "the run's property")
    }
}

/// Opens the named run, or else the latest.
pub fn open_run(named: Option<&Path>) -> Result<RunFolder> {
    Ok(named.map_or_else(|| RunFolder::latest(Path::new(OUTPUT_FOLDER)), RunFolder::open)?)
}

/// Creates the named folder, or else the next numbered one. No secret is stored in it.
pub fn create_run(out: Option<&Path>, metadata: &RunMetadata) -> Result<RunFolder> {
    let (target, app) = (metadata.target.without_secrets(), metadata.app.clone().without_secrets());
    let stored = RunMetadata { target, app, ..metadata.clone() };
    Ok(match out {
        Some(out) => RunFolder::create(out, &stored)?,
        None => RunFolder::create_next(Path::new(OUTPUT_FOLDER), &stored)?,
    })
}

fn no_states(folder: &RunFolder) -> Error {
    usage!("{} has no states: the app never showed anything", folder.path().display())
}

/// A run's model, with the order of its steps.
pub struct RebuiltRun {
    pub metadata: RunMetadata,
    pub model: Model,
    pub step_log: StepLog,
    pub findings: Vec<Finding>,
}

impl RebuiltRun {
    pub fn read(folder: &RunFolder) -> Result<Self> {
        let (metadata, trace) = (folder.about::<RunMetadata>()?, Trace::read(folder)?);
        let (model, step_log) = Model::with_log(trace.entries(), metadata.abstraction);
        Ok(Self { metadata, model, step_log, findings: trace.findings })
    }
}

/// A run's model, with the values that the queries of some formulas had at each step.
pub struct QueriedRun {
    pub metadata: RunMetadata,
    pub model: Model,
    pub visits: StateVisits,
    pub findings: Vec<Finding>,
}

impl QueriedRun {
    /// The queries of the built-in checks are always included.
    pub fn new(folder: &RunFolder, trace: &Trace, questions: &[CtlQuestion]) -> Result<Self> {
        let metadata: RunMetadata = folder.about()?;
        let visits = UsabilityLimits::default().visits(questions);
        let (model, visits) = Model::with_visits(trace.entries(), metadata.abstraction, visits);
        Ok(Self { metadata, model, visits, findings: trace.findings.clone() })
    }

    /// Fails if the run has no states, or a property names something that it never showed.
    pub fn read(folder: &RunFolder, properties: &[Property]) -> Result<Self> {
        let trace = Trace::read(folder)?;
        let run = Self::new(folder, &trace, &questions(properties))?;
        if run.visits.is_empty() || (trace.end().stopped == RunStopReason::Error && run.model.steps == 0) {
            return Err(no_states(folder));
        }
        properties.iter().try_for_each(|property| property.check_names(&run.visits))?;
        Ok(run)
    }
}

/// A run, with the planning operators that are learned from it.
pub struct RunWithOperators {
    pub run: RebuiltRun,
    pub history: MoveHistory,
    pub operators: LearnedOperators,
    pub goals: Vec<PlanGoal>,
}

impl RunWithOperators {
    /// Fails if the run has no states, or a goal names something that it never showed.
    pub fn read(folder: &RunFolder, sources: &[SourceText]) -> Result<Self> {
        let goals: Vec<_> = sources.iter().map(|text| text.parse(PlanGoal::new)).collect::<Result<_>>()?;
        let (metadata, trace) = (folder.about::<RunMetadata>()?, Trace::read(folder)?);
        let mut history = MoveHistory::new(goals.iter().flat_map(|goal| goal.formula.atoms()));
        let (model, step_log) = Model::with_move_history(trace.entries(), metadata.abstraction, &mut history);
        if history.states.is_empty() {
            return Err(no_states(folder));
        }
        for (goal, source) in goals.iter().zip(sources) {
            if let Some(fault) = goal.formula.atoms().into_iter().find_map(|query| history.fault(query)) {
                return Err(source.error(fault));
            }
        }
        let operators = LearnedOperators::learn(&history, step_log.keeps_data);
        let run = RebuiltRun { metadata, model, step_log, findings: trace.findings };
        Ok(Self { run, history, operators, goals })
    }
}
