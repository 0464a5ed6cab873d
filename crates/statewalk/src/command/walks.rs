//! `generate` on a learned model: walks that take each of its transitions.

use serde_json::{Value, json};
use statewalk_learn::diagram::Diagram;
use statewalk_model::Journal;
use statewalk_store::write_whole;
use statewalk_testgen::{Script, Scripted};
use statewalk_ui::text::count;

use super::Answer;
use super::suite_arguments::{Generate, SuiteFormat};
use crate::Error;

/// A walk takes on no more transitions once it has this many.
const LONG: usize = 10;
const START: &str = "{\"test\":";

/// With the events of the run that the model was learned from.
pub fn scripts(model: &Diagram, journal: &Journal) -> Result<Vec<Script>, Error> {
    let wishes = Scripted::wishes_by_name(journal);
    let step = |link: usize| {
        let link = &model.links[link];
        let whole = link.output.as_ref().map(|output| format!("{} / {output}", link.event));
        whole.and_then(|whole| wishes.get(&whole)).or(wishes.get(&link.event)).cloned().ok_or_else(|| {
            Error::usage(format!("the model's event {:?} is not one of its run's; learn it with no --abstract that renames events", link.event))
        })
    };
    model.tour(LONG).into_iter().map(|walk| walk.into_iter().map(step).collect()).collect()
}

/// Where there is no app to run them on, they are JSON Lines for a harness of the user's.
pub fn write(model: &Diagram, flags: &Generate) -> Result<Answer, Error> {
    if flags.format != SuiteFormat::Json {
        return Err(Error::usage(
            "only a model that was learned from a run gives Playwright tests; name it with --run",
        ));
    }
    if std::fs::read(&flags.out).is_ok_and(|old| !old.is_empty() && !old.starts_with(START.as_bytes())) {
        return Err(Error::usage(format!(
            "{} holds something else; choose another --out",
            flags.out.display()
        )));
    }
    let mut walks = model.tour(LONG);
    walks.truncate(flags.max_tests.map_or(usize::MAX, Into::into));
    let event = |&link: &usize| {
        let link = &model.links[link];
        let mut event = json!({ "event": link.event });
        link.output.iter().for_each(|output| event["output"] = output.as_str().into());
        event
    };
    let line = |(number, walk): (usize, &Vec<usize>)| {
        format!("{}\n", json!({ "test": number, "events": walk.iter().map(event).collect::<Value>() }))
    };
    write_whole(&flags.out, (1..).zip(&walks).map(line).collect::<String>())?;
    let (steps, total) = (walks.iter().map(Vec::len).sum(), model.links.len());
    let covered = walks.iter().flatten().collect::<std::collections::HashSet<_>>().len();
    let text = format!(
        "{} with {}, for {covered} of {}: {}\n",
        count(walks.len(), "test"),
        count(steps, "step"),
        count(total, "transition"),
        flags.out.display()
    );
    let coverage = json!({ "transition": { "covered": covered, "total": total } });
    Ok(Answer::fine(
        text,
        json!({ "tests": walks.len(), "steps": steps, "coverage": coverage, "out": flags.out }),
    ))
}
