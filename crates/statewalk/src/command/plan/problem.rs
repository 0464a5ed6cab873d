//! A plan for a problem in PDDL.

use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};
use statewalk_pddl::search::{NoPlan, solve};
use statewalk_pddl::{Domain, Grounding, Refusal};
use statewalk_ui::text::{count, one_line};

use super::{Answer, Plan, lack_as_json, read_problem};
use crate::Error;
use crate::source::Source;

pub fn plan(domain: &Path, problem_file: &Path, flags: &Plan) -> Result<Answer, Error> {
    let began = Instant::now();
    let (is_late, source) = (|| began.elapsed() > flags.time, Source::read(domain)?);
    let domain = Domain::read(source.text()).map_err(|fault| source.error(fault))?;
    let found = match Grounding::new(&domain, &read_problem(problem_file, &domain)?, &is_late) {
        Ok(Grounding { task, .. }) => solve(&task, flags.optimal, &is_late)
            .map(|plan| plan.iter().map(|&step| task.operators[step].name.clone()).collect::<Vec<_>>()),
        Err(Refusal::OutOfTime) => Err(NoPlan::OutOfTime { states: 0 }),
        Err(refusal) => return Err(Error::usage(refusal.to_string())),
    };
    Ok(match found {
        Ok(plan) => {
            let lines = plan.iter().map(|step| one_line(step, 10_000) + "\n").collect::<String>();
            let text = format!(
                "{lines}; {}{}\n",
                count(plan.len(), "step"),
                if flags.optimal { ", and no plan has fewer" } else { "" }
            );
            Answer::fine(text, json!({ "plan": plan, "outcome": "found" }))
        }
        Err(lack) => {
            let mut json = lack_as_json(&lack);
            json["plan"] = Value::Null;
            Answer {
                found_fault: true,
                ..Answer::fine(format!("{}.\n", one_line(&lack.to_string(), 2000)), json)
            }
        }
    })
}
