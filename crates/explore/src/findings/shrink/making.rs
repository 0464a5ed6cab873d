//! Cuts a long history down to the steps on its last pages, after those that made the records which they use.

use std::ops::RangeInclusive;

use itertools::Itertools;
use statewalk_engine::{HistoryStep, StepHistory};
use statewalk_model::records::{own_words, searches};
use statewalk_model::{Model, Route};
use statewalk_ui::text::without_origin;
use statewalk_ui::{Action, Gesture, WindowKind};

use super::guesses::{CandidatePath, SHORT, model_path};

/// A page that the model reaches in no more steps than this is reached so, as a person would, and not by its address.
const LONGEST_WAY: usize = 3;

/// The first candidate keeps the last form that was filled in, if that was a moment ago.
pub fn from_making(model: &Model, history: &StepHistory) -> Vec<CandidatePath> {
    let Some(last) = history.len().checked_sub(1).filter(|&last| last >= SHORT) else { return Vec::new() };
    let last_entry = (last - SHORT..=last).rfind(|&index| is_entry(&history.0[index]));
    let starts = last_entry.into_iter().chain([last]).map(|needed| arrival_before(history, needed)).dedup();
    let paths = starts.flat_map(|start| {
        let stretches = with_makings(history, start..=last);
        [false, true].map(|by_address| {
            let each = stretches.iter().enumerate().map(|(number, stretch)| {
                [
                    way_to(model, history, *stretch.start(), by_address || number > 0),
                    history.path_steps(stretch.clone()),
                ]
                .concat()
            });
            each.concat()
        })
    });
    paths.dedup().collect()
}

fn is_entry(taken: &HistoryStep) -> bool {
    taken.edits() && taken.target().is_some_and(|field| !searches(field))
}

/// The index of the last step up to `needed` that was the first on a page which any server has at its address.
pub fn arrival_before(history: &StepHistory, needed: usize) -> usize {
    let is_arrival = |&index: &usize| {
        let (page, previous) = (&history.0[index].before.snapshot, &history.0[index - 1]);
        let is_lasting =
            page.has_browser() && page.window == WindowKind::Main && !Route::of(&page.url).has_id();
        is_lasting && page.modal().is_none() && previous.before.snapshot.url != page.url
    };
    (1..=needed).rfind(is_arrival).unwrap_or(0)
}

/// The stretch, after those in which the made-up words that it relies on were typed and sent.
fn with_makings(history: &StepHistory, stretch: RangeInclusive<usize>) -> Vec<RangeInclusive<usize>> {
    let mut stretches = vec![stretch];
    loop {
        let start = *stretches[0].start();
        let used = stretches
            .iter()
            .flat_map(|stretch| &history.0[stretch.clone()])
            .map(|taken| taken.step().to_string())
            .join(" ");
        let makes_it =
            |taken: &HistoryStep| taken.typed_word().is_some_and(|word| own_words(&used).contains(&word));
        let Some(entry) = history.0[..start].iter().rposition(makes_it) else { return stretches };
        let sending = (entry..start).find(|&index| !history.0[index].edits()).unwrap_or(start - 1);
        stretches.insert(0, arrival_before(history, entry)..=sending);
    }
}

pub fn way_to(model: &Model, history: &StepHistory, index: usize, by_address: bool) -> CandidatePath {
    let page = &history.0[index].before;
    let by_clicks = || model_path(model, &history.0[0].before, page).filter(|way| way.len() <= LONGEST_WAY);
    let open = || {
        vec![Action::global(Gesture::Open { address: without_origin(&page.snapshot.url).to_owned() }).into()]
    };
    match index {
        0 => Vec::new(),
        _ if by_address => open(),
        _ => by_clicks().unwrap_or_else(open),
    }
}
