//! The failures that a command met on its way, and that nobody knew of.

use serde_json::json;
use statewalk_explore::Met;
use statewalk_ui::text::one_line;

use super::Answer;

/// Lists them under `failures`, after any that are there. They give status 1.
pub fn add(answer: &mut Answer, failures: &[Met]) {
    list(answer, "The app has a new failure", failures);
    answer.found_fault |= !failures.is_empty();
}

pub fn list(answer: &mut Answer, lead: &str, failures: &[Met]) {
    let mut all = answer.json["failures"].as_array().cloned().unwrap_or_default();
    for Met { failure, steps } in failures {
        let steps: Vec<_> = steps.iter().map(ToString::to_string).collect();
        answer.text += &format!("{lead} ({}): {}\n", failure.kind, one_line(&failure.message, 200));
        answer.text.extend((1..).zip(&steps).map(|(number, step)| format!("  {number}. {step}\n")));
        all.push(
            json!({ "id": failure.id, "kind": failure.kind, "message": failure.message, "steps": steps }),
        );
    }
    answer.json["failures"] = all.into();
}
