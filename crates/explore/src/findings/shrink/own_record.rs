//! Turns steps on a row that happened to be there into steps on a record that the path itself makes.
//!
//! A server that is not restored keeps what each replay did to the row, and a fresh server may not have the row at all.
//! A path with its own record does the same each time, and on any server.

use itertools::Itertools;
use statewalk_engine::lists::{row_name, row_names, row_of, rows_beside};
use statewalk_engine::{HistoryStep, PathStep, Session, StepHistory};
use statewalk_model::records::own_words;
use statewalk_ui::{Gesture, Handle, Pattern, Role};

use super::guesses::CandidatePath;
use super::joined_paths;
use super::making::{arrival_before, way_to};

const MOST_MAKINGS: usize = 2;

/// The row of data that the step is on. A form may be laid out in rows too, and so may a list of links.
fn row_at(taken: &HistoryStep) -> Option<Handle> {
    let row = row_of(&taken.before, taken.action.target?)?;
    (taken.before.snapshot.span(row).len() > 2 && !taken.edits()).then_some(row)
}

/// The name of the last step's row, unless the steps before it have made that row.
fn foreign_name(steps: &[HistoryStep]) -> Option<&str> {
    let (last, earlier) = steps.split_last()?;
    let name = row_name(&last.before.snapshot, row_at(last)?);
    (!earlier.iter().filter_map(HistoryStep::typed_word).any(|word| name.contains(word))).then_some(name)
}

pub fn uses_foreign_row(history: &StepHistory) -> bool {
    (1..=history.len()).any(|end| foreign_name(&history.0[..end]).is_some())
}

/// Whether the path names something by a made-up word that it has not typed. No fresh server has that.
pub fn uses_leftover(path: &[PathStep]) -> bool {
    let mut typed = Vec::new();
    path.iter().any(|step| {
        if let Gesture::Type { fresh: Some(word), .. } = &step.exact.gesture {
            typed.push(word.as_str());
        }
        quoted_by(step).flat_map(own_words).any(|word| !typed.contains(&word))
    })
}

fn quoted_by(step: &PathStep) -> impl Iterator<Item = &str> {
    step.exact.target.iter().flat_map(|target| target.name.iter().chain(&target.row)).map(Pattern::text)
}

/// The steps from the index `from` on, without those on rows that they do not make, except the one that is `kept`.
pub fn without_foreign_rows(history: &StepHistory, from: usize, kept: Option<&str>) -> CandidatePath {
    let stays = |&index: &usize| foreign_name(&history.0[from..=index]).is_none_or(|name| Some(name) == kept);
    history.path_steps((from..history.len()).filter(stays))
}

/// The making of a record of the list that the history last used, and then the history with that record as its row.
pub fn with_own_record(session: &Session<'_>, history: &StepHistory) -> Vec<CandidatePath> {
    let mut rows = history.0.iter().enumerate().filter_map(|(index, taken)| Some((index, row_at(taken)?)));
    let Some((index, row)) = rows.next_back() else { return Vec::new() };
    let (snapshot, recorder) = (&history.0[index].before.snapshot, session.recorder());
    let (old, listed) = (row_name(snapshot, row), row_names(snapshot, rows_beside(snapshot, row)));
    let making = |name: &str| {
        let way = recorder.provenance.way_to_word(own_words(name).next()?)?;
        // A way that begins at another row only renames it.
        let renames = way
            .iter()
            .flat_map(quoted_by)
            .any(|text| listed.contains(&text) || own_words(text).next().is_some());
        (!renames).then_some(way)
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
