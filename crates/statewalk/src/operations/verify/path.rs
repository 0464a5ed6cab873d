//! Describes a path of events through a model of interaction logic.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value};
use statewalk_nets::fill::{FillModel, ModelVariable, WidgetEvent};
use statewalk_nets::reference::NetSimulator;
use statewalk_ui::text::one_line;

#[derive(Serialize)]
pub struct SimulatedEvent {
    pub widget: String,
    pub value: Value,
    pub description: String,
    pub taken: bool,
    /// The value of each variable after the event.
    pub values: Map<String, Value>,
    /// The transitions that fired, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fired: Option<Vec<String>>,
    /// The variables that changed, with their new values.
    #[serde(skip)]
    changes: String,
}

/// Returns the events with what each of them changed, and the simulator after the last.
pub(super) fn simulate<'m>(
    model: &'m FillModel,
    events: &[WidgetEvent],
    shows_firings: bool,
) -> (Vec<SimulatedEvent>, NetSimulator<'m>) {
    let (mut simulator, mut path) = (NetSimulator::new(model), Vec::new());
    for event in events {
        let (before, taken) = (simulator.clone(), simulator.perform(event));
        let variables = model.declarations.variables.iter();
        let changed = variables.filter(|each| simulator.value(&each.name) != before.value(&each.name));
        path.push(SimulatedEvent {
            widget: event.widget.clone(),
            value: event.kind.json(&event.value),
            description: event.to_string(),
            taken,
            values: values(model, &simulator),
            fired: shows_firings.then(|| simulator.fired().collect()),
            changes: changed.map(|each| assignment(each, &simulator)).join(", "),
        });
    }
    (path, simulator)
}

pub(super) fn values(model: &FillModel, simulator: &NetSimulator<'_>) -> Map<String, Value> {
    let value = |each: &ModelVariable| (each.name.clone(), each.kind.json(&simulator.value(&each.name)));
    model.declarations.variables.iter().map(value).collect()
}

pub(super) fn assignment(variable: &ModelVariable, simulator: &NetSimulator<'_>) -> String {
    format!("{} = {}", variable.name, variable.kind.format(&simulator.value(&variable.name)))
}

pub(super) fn path_lines(path: &[SimulatedEvent]) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, event) in (1..).zip(path) {
        let effect = if event.taken { &event.changes } else { "not taken" };
        let arrow = if effect.is_empty() { "" } else { "  ->  " };
        lines.push(format!("{number:2}. {}{arrow}{effect}", event.description));
        lines.extend(event.fired.iter().flatten().map(|fired| format!("      {}", one_line(fired, 200))));
    }
    lines
}
