//! What came of planning tests, in words and as JSON.

use std::path::Path;

use serde_json::json;
use statewalk_jobs::Planned;
use statewalk_pddl::search::NoPlan;
use statewalk_testgen::operators::Census;
use statewalk_testgen::planning::{Itinerary, Planner, Setback};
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

/// Why there is no test, and what may help.
fn reasons(planned: &Planned, planner: &Planner) -> Vec<String> {
    let mut lines = vec![match (&planned.lack, planned.is_out_of_time) {
        (_, true) => "Out of time; a plan may exist.".to_owned(),
        (Some(lack @ NoPlan::Unreachable { .. }), _) => {
            format!("{}, by any step that was seen.", one_line(&lack.to_string(), 2000))
        }
        _ => "No plan was found that works.".to_owned(),
    }];
    if let Some(NoPlan::Unreachable { goal, .. }) = planned.lack.as_ref().filter(|_| planned.is_out_of_time) {
        lines.push(format!("No step that was seen so far leads to {}.", one_line(goal, 1000)));
    }
    if let Some((itinerary, Setback { stage, at })) = &planned.first_failure {
        let moves = itinerary.stages[*stage].moves();
        let goal = one_line(&planner.goals[*stage].text, 300);
        lines.push(if at.is_some() {
            format!("The likeliest plan for {goal} stopped at the last of these:")
        } else {
            format!("After the likeliest plan, {goal} did not hold:")
        });
        let taken = moves.iter().take(at.map_or(moves.len(), |at| at + 1));
        lines.extend(
            taken.map(|&made| format!("  {}", planner.chronicle.describe(&planner.chronicle.moves[made]))),
        );
    }
    lines.push("If the app has a way, name a state on it with --from, explore for longer, or correct the operators (--domain).".to_owned());
    lines
}

/// `out` is where the tests were written, if they were.
pub fn summary(
    planned: &Planned,
    planner: &Planner,
    census: Census,
    (out, wanted): (Option<&Path>, usize),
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
            "\n{} ({}; {} with the menus and the look at the goal)",
            one_line(&test.name, 300),
            itinerary.source,
            count(test.steps.len(), "step")
        ));
        lines.extend(operators.is_empty().then(|| "      It holds from the start.".to_owned()));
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
    let is_known = |lack: &&NoPlan| plans.is_empty() && matches!(lack, NoPlan::Unreachable { .. });
    let mut json =
        planned.lack.as_ref().filter(is_known).map_or(json!({ "outcome": "no-plan" }), lack_as_json);
    lines.push(String::new());
    match plans.len() {
        0 => lines.extend(reasons(planned, planner)),
        made if made < wanted && planned.is_out_of_time => {
            lines.push("The time was up before there were more.".to_owned())
        }
        made if made < wanted => lines.push("No other plan worked.".to_owned()),
        _ => {}
    }
    lines.push(format!("On the way, {tries}."));
    if let Some(out) = out {
        lines.push(format!("{}: {}", count(plans.len(), "test"), out.display()));
    }
    if !plans.is_empty() || planned.is_out_of_time {
        json["outcome"] = if plans.is_empty() { "out-of-time" } else { "found" }.into();
    }
    json["out"] = json!(out);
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
