//! Turns steps on a row that happened to be there into steps on a record that the path itself makes.
//!
//! A server that is not restored keeps what each replay did to the row, and a fresh server may not have the row at all.
//! A path with its own record does the same each time, and on any server.

use itertools::Itertools;
use statewalk_engine::lists::{row_name, row_names, row_of, rows_beside};
use statewalk_engine::{HistoryStep, Session, StepHistory};
use statewalk_model::records::own_words;
use statewalk_ui::{Handle, Pattern, Role};

use super::guesses::CandidatePath;
use super::joined_paths;
use super::making::{arrival_before, way_to};

const MOST_MAKINGS: usize = 2;

/// The row of data that the step with this index is on, unless the history has made it.
fn foreign_row_at(history: &StepHistory, index: usize) -> Option<Handle> {
    let taken = &history.0[index];
    let (snapshot, target) = (&taken.before.snapshot, taken.action.target?);
    // A form may be laid out in rows, and so may a list of links.
    let row = row_of(&taken.before, target).filter(|&row| snapshot.span(row).len() > 2 && !taken.edits())?;
    let mut typed = history.0[..index].iter().filter_map(HistoryStep::typed_word);
    (!typed.any(|word| row_name(snapshot, row).contains(word))).then_some(row)
}

/// The index of the last step on such a row, and that row.
pub fn foreign_row(history: &StepHistory) -> Option<(usize, Handle)> {
    (0..history.len()).rev().find_map(|index| Some((index, foreign_row_at(history, index)?)))
}

/// The steps from the index `from` on, without those on foreign rows but the one that is `kept`.
pub fn without_foreign_rows(history: &StepHistory, from: usize, kept: Option<&str>) -> CandidatePath {
    let name_at = |index: usize| {
        foreign_row_at(history, index).map(|row| row_name(&history.0[index].before.snapshot, row))
    };
    history.path_steps(
        (from..history.len()).filter(|&index| name_at(index).is_none_or(|name| Some(name) == kept)),
    )
}

/// The making of another record of the foreign row's list, and then the history with that record in the row's place.
pub fn with_own_record(session: &Session<'_>, history: &StepHistory) -> Vec<CandidatePath> {
    let Some((index, row)) = foreign_row(history) else { return Vec::new() };
    let (snapshot, recorder) = (&history.0[index].before.snapshot, session.recorder());
    let (old, listed) = (row_name(snapshot, row), row_names(snapshot, rows_beside(snapshot, row)));
    let making = |name: &str| {
        let way = recorder.provenance.way_to_word(own_words(name).next()?)?;
        // A way that begins at another row only renames it.
        let targets = way.iter().filter_map(|step| step.exact.target.as_ref());
        let mut quoted = targets.flat_map(|target| target.name.iter().chain(&target.row)).map(Pattern::text);
        (!quoted.any(|text| listed.contains(&text) || own_words(text).next().is_some())).then_some(way)
    };
    // The same record is likeliest to do.
    let makings = listed.iter().filter_map(|&name| Some((name, making(name)?)));
    let makings = makings.sorted_by_key(|(name, way)| (*name != old, way.len())).take(MOST_MAKINGS);
    let arrival = arrival_before(history, index);
    let from_arrival =
        [way_to(&recorder.model, history, arrival, true), without_foreign_rows(history, arrival, Some(old))]
            .concat();
    let stretches = [from_arrival, without_foreign_rows(history, 0, Some(old))];
    let paths = makings.cartesian_product(stretches).flat_map(|((name, way), mut steps)| {
        for step in &mut steps {
            step.exact
                .patterns_mut()
                .filter(|pattern| pattern.text() == old)
                .for_each(|pattern| pattern.replace(old, name));
        }
        let once = joined_paths(way, &steps);
        // A box that the steps untick may have to be ticked first.
        let ticks = steps
            .iter()
            .any(|step| step.exact.target.as_ref().is_some_and(|target| target.role == Role::Checkbox));
        let twice = ticks.then(|| joined_paths(&once, &steps));
        [once].into_iter().chain(twice)
    });
    paths.collect()
}
