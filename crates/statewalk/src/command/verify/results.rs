//! Verdicts and paths, for a person and as JSON.

use serde_json::{Map, Value, json};
use statewalk_jobs::Replayed;
use statewalk_nets::fill::{Event, Model, Variable};
use statewalk_nets::reference::Simulator;
use statewalk_nets::smt::{Verdict, Verified};
use statewalk_ui::text::{count, one_line};

use crate::command::Answer;

const INDENT: &str = "          ";

fn values(model: &Model, simulator: &Simulator<'_>) -> Value {
    let value = |own: &Variable| (own.name.clone(), own.kind.json(&simulator.value(&own.name)));
    model.declarations.variables.iter().map(value).collect::<Map<_, _>>().into()
}

fn spelled(variable: &Variable, simulator: &Simulator<'_>) -> String {
    format!("{} = {}", variable.name, variable.kind.spell(&simulator.value(&variable.name)))
}

/// The events with what each changed, and the simulator after them.
fn walk<'m>(
    model: &'m Model,
    events: &[Event],
    shows_firings: bool,
) -> (Vec<String>, Vec<Value>, Simulator<'m>) {
    let (mut simulator, mut lines, mut path) = (Simulator::new(model), Vec::new(), Vec::new());
    for (number, event) in (1..).zip(events) {
        let (before, is_taken) = (simulator.clone(), simulator.perform(event));
        let changed = model
            .declarations
            .variables
            .iter()
            .filter(|own| simulator.value(&own.name) != before.value(&own.name));
        let changed = changed.map(|own| spelled(own, &simulator)).collect::<Vec<_>>().join(", ");
        let effect = if is_taken { changed } else { "not taken".to_owned() };
        lines.push(format!("{number:2}. {event}{}{effect}", if effect.is_empty() { "" } else { "  ->  " }));
        let mut entry = json!({
            "widget": event.widget, "value": event.kind.json(&event.value), "description": event.to_string(),
            "taken": is_taken, "values": values(model, &simulator),
        });
        if shows_firings {
            lines.extend(simulator.fired().map(|transition| format!("      {}", one_line(&transition, 200))));
            entry["fired"] = simulator.fired().collect();
        }
        path.push(entry);
    }
    (lines, path, simulator)
}

fn on_app(replayed: &Replayed) -> (String, Value) {
    match replayed {
        Replayed::Same { outputs } => (
            format!(
                "the app took every event, and showed what the model does in {}",
                count(*outputs, "output")
            ),
            json!({ "outcome": "same", "outputs": outputs }),
        ),
        Replayed::Unbound { widget } => (
            format!("not replayed: `{widget}` names no control; give it `at \"Name\"`"),
            json!({ "outcome": "unbound", "widget": widget }),
        ),
        Replayed::Differs { step, widget, model, app } => (
            format!(
                "THE APP DIFFERS {}: for `{widget}` the model has {}, and the app {}",
                if *step == 0 { "at the start".to_owned() } else { format!("at event {step}") },
                one_line(model, 300),
                one_line(app, 300)
            ),
            json!({ "outcome": "differs", "step": step, "widget": widget, "model": model, "app": app }),
        ),
    }
}

fn differs(replayed: Option<&Replayed>) -> bool {
    matches!(replayed, Some(Replayed::Differs { .. }))
}

pub fn verdicts(
    model: &Model,
    old: Option<&Model>,
    verified: &Verified,
    replayed: &[Option<Replayed>],
) -> Answer {
    let mut text: String =
        verified.stages.iter().map(|(title, text)| format!("== {title}\n{text}\n")).collect();
    let mut results = Vec::new();
    for (judgement, replayed) in verified.judgements.iter().zip(replayed) {
        let (mut lines, path, end) = walk(model, judgement.path.as_deref().unwrap_or_default(), false);
        let (kind, verdict) =
            (if judgement.is_goal { "goal" } else { "invariant" }, judgement.verdict.to_string());
        let mut result = json!({ "property": judgement.property, "kind": kind, "verdict": verdict, "reason": judgement.reason, "path": path });
        lines.extend(
            (judgement.path.as_deref() == Some(&[])).then(|| "at the start, before any event".to_owned()),
        );
        if let Some((old, events)) = old.zip(judgement.path.as_deref()) {
            let then = walk(old, events, false).2;
            let changed = model
                .declarations
                .shared_with(&old.declarations)
                .filter(|own| end.value(&own.name) != then.value(&own.name));
            lines.extend(
                changed.map(|own| format!("now {}, and before {}", spelled(own, &end), spelled(own, &then))),
            );
            result["before"] = values(old, &then);
        }
        if let Some((line, json)) = replayed.as_ref().map(on_app) {
            lines.push(line);
            result["app"] = json;
        }
        let (mark, reason) = match &judgement.verdict {
            Verdict::Violated if judgement.is_goal => {
                ("VIOLATED", format!("it cannot be reached: {}", judgement.reason))
            }
            Verdict::Violated => ("VIOLATED", judgement.reason.clone()),
            Verdict::Proved => ("proved", judgement.reason.clone()),
            Verdict::Unknown => ("unknown", judgement.reason.clone()),
            Verdict::NoViolationUpTo(_) => ("open", format!("{verdict}: {}", judgement.reason)),
        };
        let goal = if judgement.is_goal { "goal: " } else { "" };
        text += &format!("{mark:<10}{goal}{}\n", one_line(&judgement.property, 400));
        text.extend([reason].iter().chain(&lines).map(|line| format!("{INDENT}{line}\n")));
        results.push(result);
    }
    let having = |verdict: Verdict| verified.judgements.iter().filter(|own| own.verdict == verdict).count();
    let (proved, violated) = (having(Verdict::Proved), having(Verdict::Violated));
    text += &format!(
        "\n{proved} proved, {violated} violated, {} not settled.\n",
        results.len() - proved - violated
    );
    let mut json = json!({ "results": results });
    if !verified.stages.is_empty() {
        json["stages"] =
            verified.stages.iter().map(|(title, text)| json!({ "title": title, "text": text })).collect();
    }
    Answer {
        found_fault: violated > 0 || replayed.iter().any(|own| differs(own.as_ref())),
        ..Answer::fine(text, json)
    }
}

/// An event that its widget does not take, and an invariant that fails on the way, are faults.
pub fn simulation(
    model: &Model,
    events: &[Event],
    replayed: Option<&Replayed>,
    shows_firings: bool,
) -> Answer {
    let (mut lines, path, end) = walk(model, events, shows_firings);
    let (mut simulator, mut broken) = (Simulator::new(model), Vec::new());
    let mut open: Vec<_> =
        model.declarations.properties.iter().filter(|property| !property.is_goal).collect();
    for step in 0..=events.len() {
        broken.extend(
            open.extract_if(.., |property| !simulator.holds(&property.condition))
                .map(|own| (step, &own.name)),
        );
        events.get(step).map(|event| simulator.perform(event));
    }
    let all: Vec<_> = model.declarations.variables.iter().map(|own| spelled(own, &end)).collect();
    lines.push(format!("at the end: {}", all.join(", ")));
    lines.extend(
        broken
            .iter()
            .map(|(step, name)| format!("VIOLATED after {}: {}", count(*step, "event"), one_line(name, 400))),
    );
    let found_fault =
        !broken.is_empty() || path.iter().any(|entry| entry["taken"] == false) || differs(replayed);
    let broken: Vec<_> =
        broken.iter().map(|(step, name)| json!({ "property": name, "step": step })).collect();
    let mut json = json!({ "path": path, "values": values(model, &end), "violated": broken });
    if let Some((line, app)) = replayed.map(on_app) {
        lines.push(line);
        json["app"] = app;
    }
    Answer { found_fault, ..Answer::fine(lines.join("\n") + "\n", json) }
}
