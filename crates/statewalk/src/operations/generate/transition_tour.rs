//! Makes tests from a learned model: walks that together take each of its transitions.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;
use statewalk_learn::automata::diagram::{DiagramEdge, StateDiagram};
use statewalk_model::StepLog;
use statewalk_suites::{ScriptedGoals, ScriptedTest};
use statewalk_ui::text::count;

use super::{GenerateSettings, SuiteFormat, SuiteSize};
use crate::Result;
use crate::operations::WrittenFile;
use crate::operations::coverage::CoveredCount;

/// A walk takes on no more transitions once it has this many.
const LONG: usize = 10;
/// Every file of walks starts with this.
const START: &str = "{\"test\":";

/// The walks of a model that has no app, written for a harness of the user's.
#[derive(Serialize)]
pub struct TransitionTour {
    #[serde(flatten)]
    pub size: SuiteSize,
    pub out: WrittenFile,
    #[serde(skip)]
    covered: String,
}

impl Display for TransitionTour {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}, for {}: {}", self.size, self.covered, self.out)
    }
}

/// Spells the walks with the events of the run from which the model was learned.
pub fn scripts(model: &StateDiagram, step_log: &StepLog) -> Result<Vec<ScriptedTest>> {
    let planned = ScriptedGoals::steps_by_name(step_log);
    let step = |link: usize| {
        let link = &model.edges[link];
        let whole = link.output.as_ref().map(|output| format!("{} / {output}", link.event));
        whole.and_then(|whole| planned.get(&whole)).or(planned.get(&link.event)).cloned().ok_or_else(|| {
            usage!("the model's event {:?} is not one of its run's; learn it with no --abstract that renames events", link.event)
        })
    };
    model.tour(LONG).into_iter().map(|walk| walk.into_iter().map(step).collect()).collect()
}

/// Writes the walks as JSON Lines.
pub fn write(model: &StateDiagram, settings: &GenerateSettings) -> Result<TransitionTour> {
    if settings.format != SuiteFormat::Json {
        return Err(usage!(
            "only a model that was learned from a run gives Playwright tests; name it with --run"
        ));
    }
    if std::fs::read(&settings.out).is_ok_and(|old| !old.is_empty() && !old.starts_with(START.as_bytes())) {
        return Err(usage!("{} holds something else; choose another --out", settings.out.display()));
    }
    let mut walks = model.tour(LONG);
    walks.truncate(settings.max_tests.map_or(usize::MAX, Into::into));
    let event = |&link: &usize| match &model.edges[link] {
        DiagramEdge { event, output: Some(output), .. } => json!({ "event": event, "output": output }),
        DiagramEdge { event, .. } => json!({ "event": event }),
    };
    let line = |(test, walk): (usize, &Vec<_>)| json!({ "test": test, "events": walk.iter().map(event).collect_vec() });
    let text: String = (1..).zip(&walks).map(|walk| format!("{}\n", line(walk))).collect();
    let (covered, total) = (walks.iter().flatten().unique().count(), model.edges.len());
    let coverage = vec![("transition".to_owned(), CoveredCount::new(covered, total))];
    Ok(TransitionTour {
        size: SuiteSize { tests: walks.len(), steps: walks.iter().map(Vec::len).sum(), coverage },
        out: WrittenFile::write(&settings.out, text)?,
        covered: format!("{covered} of {}", count(total, "transition")),
    })
}
