//! What came of planning tests, in words and as JSON.

use std::path::Path;

use serde_json::json;
use statewalk_jobs::Planned;
use statewalk_testgen::operators::Census;
use statewalk_testgen::planning::{Itinerary, Planner};
use statewalk_testgen::search::NoPlan;
use statewalk_ui::text::{count, one_line};

use super::{Answer, lack_as_json};
use crate::command::summary::step_json;

/// Each operator in words. That of a dialog has several moves.
fn operators(itinerary: &Itinerary, planner: &Planner) -> Vec<Vec<String>> {
    let say = |&made: &usize| planner.chronicle.describe(&planner.chronicle.moves[made]);
    itinerary
        .stages
        .iter()
        .flat_map(|stage| &stage.operators)
        .map(|moves| moves.iter().map(say).collect())
        .collect()
}

pub fn summary(
    planned: &Planned,
    planner: &Planner,
    census: Census,
    (out, wanted): (&Path, usize),
) -> Answer {
    let Census { events, system_interaction, dialogs } = census;
    let mut lines = vec![format!(
        "{} before the hierarchy, and {} after it: {system_interaction} of system interaction and {dialogs} abstract.",
        count(events, "operator"),
        system_interaction + dialogs
    )];
    let mut plans = Vec::new();
    for (test, itinerary) in planned.suite.tests.iter().zip(&planned.itineraries) {
        let operators = operators(itinerary, planner);
        lines.push(format!(
            "\n{} ({}, {})",
            one_line(&test.name, 300),
            itinerary.source,
            count(test.steps.len(), "step")
        ));
        for (number, moves) in operators.iter().enumerate() {
            lines.push(format!("{:>4}. {}", number + 1, moves.join("\n        ")));
        }
        let steps: Vec<_> = test.steps.iter().map(|each| step_json(&each.step)).collect();
        plans.push(json!({ "name": test.name, "source": itinerary.source.to_string(), "operators": operators, "steps": steps }));
    }
    let tries = format!(
        "{} failed, and it made {}",
        count(planned.failed_plans, "plan"),
        count(planned.experiments, "experiment")
    );
    let mut json = planned
        .lack
        .as_ref()
        .filter(|_| plans.is_empty())
        .map_or(json!({ "outcome": "no-plan" }), lack_as_json);
    let reason = match &planned.lack {
        Some(lack @ NoPlan::Unreachable { .. }) if planned.is_out_of_time => {
            format!("Out of time, with controls left to try. By what is known so far: {lack}")
        }
        _ if planned.is_out_of_time => "Out of time; a plan may exist".to_owned(),
        Some(lack) if plans.is_empty() => lack.to_string(),
        _ if plans.is_empty() => "No plan worked".to_owned(),
        _ => "No other plan worked".to_owned(),
    };
    lines.push(String::new());
    lines.extend((plans.len() < wanted).then(|| format!("{}.", one_line(&reason, 2000))));
    lines.push(format!("On the way, {tries}."));
    lines.extend((!plans.is_empty()).then(|| format!("{}: {}", count(plans.len(), "test"), out.display())));
    if !plans.is_empty() || planned.is_out_of_time {
        json["outcome"] = if plans.is_empty() { "out-of-time" } else { "found" }.into();
    }
    json["out"] = json!((!plans.is_empty()).then_some(out));
    json["operators"] =
        json!({ "before": events, "after": system_interaction + dialogs, "abstract": dialogs });
    json["visited"] = planner.has_visited().into();
    (json["failed_plans"], json["experiments"]) = (planned.failed_plans.into(), planned.experiments.into());
    json["planning_ms"] =
        planned.times.iter().map(|time| (time.as_secs_f64() * 1e5).round() / 100.0).collect();
    let found_fault = plans.is_empty();
    json["plans"] = plans.into();
    Answer { found_fault, ..Answer::fine(lines.join("\n") + "\n", json) }
}
