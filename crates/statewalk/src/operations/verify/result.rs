//! The results of proving and of simulating, as JSON and as text.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use statewalk_inquiry::Conformance;
use statewalk_nets::fill::{FillModel, WidgetEvent};
use statewalk_nets::reference::NetSimulator;
use statewalk_nets::smt::{PropertyResult, PropertyVerdict};
use statewalk_ui::text::{count, one_line};

use super::SolverName;
use super::path::{SimulatedEvent, assignment, path_lines, simulate, values};
use crate::operations::result::write_lines;

#[derive(Serialize)]
pub struct ProofResults {
    pub results: Vec<VerifiedProperty>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<SolverStage>,
    #[serde(serialize_with = "as_text")]
    pub solver: SolverName,
}

#[derive(Serialize)]
pub struct VerifiedProperty {
    pub property: String,
    /// `goal` or `invariant`.
    pub kind: &'static str,
    #[serde(serialize_with = "as_text")]
    pub verdict: PropertyVerdict,
    pub reason: String,
    pub path: Vec<SimulatedEvent>,
    /// The values that the older model has at the end of the path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app: Option<Conformance>,
    /// The lines of text that follow the path.
    #[serde(skip)]
    remarks: Vec<String>,
}

/// One stage of the translation from a model to the text that the solver gets.
#[derive(Serialize)]
pub struct SolverStage {
    pub title: &'static str,
    pub text: String,
}

fn as_text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn differs(app: &Option<Conformance>) -> bool {
    matches!(app, Some(Conformance::Differs { .. }))
}

impl ProofResults {
    pub(super) fn has_fault(&self) -> bool {
        self.results.iter().any(|result| result.verdict == PropertyVerdict::Violated || differs(&result.app))
    }
}

impl VerifiedProperty {
    pub(super) fn new(model: &FillModel, old: Option<&FillModel>, proof: PropertyResult) -> Self {
        let PropertyResult { property, is_goal, verdict, reason, path: events } = proof;
        let (path, end) = simulate(model, events.as_deref().unwrap_or_default(), false);
        let (mut remarks, mut before) = (Vec::new(), None);
        if events.as_ref().is_some_and(Vec::is_empty) {
            remarks.push("at the start, before any event".to_owned());
        }
        if let Some((old, events)) = old.zip(events) {
            let (_, old_end) = simulate(old, &events, false);
            for variable in model.declarations.shared_with(&old.declarations) {
                if end.value(&variable.name) != old_end.value(&variable.name) {
                    let (now, then) = (assignment(variable, &end), assignment(variable, &old_end));
                    remarks.push(format!("now {now}, and before {then}"));
                }
            }
            before = Some(values(old, &old_end));
        }
        let kind = if is_goal { "goal" } else { "invariant" };
        Self { property, kind, verdict, reason, path, before, app: None, remarks }
    }
}

impl Display for ProofResults {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_lines(f, self.stages.iter().map(|stage| format!("== {}\n{}", stage.title, stage.text)))?;
        for VerifiedProperty { property, kind, verdict, reason, path, app, remarks, .. } in &self.results {
            let (mark, reason) = match verdict {
                PropertyVerdict::Violated if *kind == "goal" => {
                    ("VIOLATED", format!("it cannot be reached: {reason}"))
                }
                PropertyVerdict::Violated => ("VIOLATED", reason.clone()),
                PropertyVerdict::Proved => ("proved", reason.clone()),
                PropertyVerdict::Unknown => ("unknown", reason.clone()),
                PropertyVerdict::NoViolationUpTo(_) => ("open", format!("{verdict}: {reason}")),
            };
            let lead = if *kind == "goal" { "goal: " } else { "" };
            writeln!(f, "{mark:<10}{lead}{}", one_line(property, 400))?;
            let mut lines = [vec![reason], path_lines(path), remarks.clone()].concat();
            lines.extend(app.as_ref().map(ToString::to_string));
            write_lines(f, lines.iter().map(|line| format!("          {line}")))?;
        }
        let having =
            |verdict: PropertyVerdict| self.results.iter().filter(|result| result.verdict == verdict).count();
        let (proved, violated) = (having(PropertyVerdict::Proved), having(PropertyVerdict::Violated));
        let open = self.results.len() - proved - violated;
        writeln!(f, "\n{proved} proved, {violated} violated, {open} not settled.")
    }
}

#[derive(Serialize)]
pub struct SimulationResult {
    pub path: Vec<SimulatedEvent>,
    /// The value of each variable at the end.
    pub values: Map<String, Value>,
    pub violated: Vec<ViolatedInvariant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app: Option<Conformance>,
    #[serde(skip)]
    assignments: Vec<String>,
}

#[derive(Serialize)]
pub struct ViolatedInvariant {
    pub property: String,
    /// How many events had happened when it first failed.
    pub step: usize,
}

impl SimulationResult {
    pub(super) fn new(
        model: &FillModel,
        events: &[WidgetEvent],
        app: Option<Conformance>,
        shows_firings: bool,
    ) -> Self {
        let (mut simulator, mut violated) = (NetSimulator::new(model), Vec::new());
        let mut holding: Vec<_> =
            model.declarations.properties.iter().filter(|property| !property.is_goal).collect();
        for step in 0..=events.len() {
            for property in holding.extract_if(.., |property| !simulator.holds(&property.condition)) {
                violated.push(ViolatedInvariant { property: property.name.clone(), step });
            }
            if let Some(event) = events.get(step) {
                simulator.perform(event);
            }
        }
        let (path, end) = simulate(model, events, shows_firings);
        let assignments = model.declarations.variables.iter().map(|each| assignment(each, &end)).collect();
        Self { path, values: values(model, &end), violated, app, assignments }
    }

    /// An event that its widget does not take is a fault too.
    pub(super) fn has_fault(&self) -> bool {
        !self.violated.is_empty() || self.path.iter().any(|event| !event.taken) || differs(&self.app)
    }
}

impl Display for SimulationResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_lines(f, path_lines(&self.path))?;
        writeln!(f, "at the end: {}", self.assignments.join(", "))?;
        for ViolatedInvariant { property, step } in &self.violated {
            writeln!(f, "VIOLATED after {}: {}", count(*step, "event"), one_line(property, 400))?;
        }
        write_lines(f, &self.app)
    }
}
