//! Paths that may show a failure in fewer steps, and which no cutting of steps would give.

use std::ops::Range;

use itertools::Itertools;
use statewalk_engine::{EditScope, PathStep, StepHistory, drop_zones};
use statewalk_model::{Model, ObservedScreen, Route};
use statewalk_ui::text::without_origin;
use statewalk_ui::{Abilities, Action, Gesture, Path, Step, WindowKind};

/// In a path up to this long, every run of steps is tried for removal.
pub const SHORT: usize = 12;
/// The shortest way to a control may rest on state that does not show, so this many are tried.
const OTHER_WAYS: usize = 3;

pub type CandidatePath = Vec<PathStep>;

/// Bold guesses, shortest first: the causes of the last step, the history without its loops, and the
/// model's way to each of its last stretches.
pub fn short_cuts(model: &Model, history: &StepHistory) -> Vec<CandidatePath> {
    let Some(last) = history.len().checked_sub(1) else { return Vec::new() };
    let exactly = |observed: &ObservedScreen| observed.state.0.and(observed.wording);
    let picks = [
        history.causes(last, EditScope::None),
        history.causes(last, EditScope::ThisVisit),
        history.causes(last, EditScope::Ever),
        history.without_loops(|observed| observed.state.0),
        history.without_loops(exactly),
        history.without_glances(),
    ];
    let mut cuts: Vec<CandidatePath> = picks.into_iter().map(|indices| history.path_steps(indices)).collect();
    for from in (0..).map(|power| 1 << power).map_while(|stretch| history.len().checked_sub(stretch)) {
        let causes = || history.causes(from, EditScope::Ever).into_iter().filter(|&index| index < from);
        let way = model_path(model, &history.0[0].before, &history.0[from].before);
        let stretch = history.path_steps(from..history.len());
        cuts.push([&way.unwrap_or_else(|| history.path_steps(causes()))[..], &stretch].concat());
        // What was done on one page of many may do as well on the first.
        if stretch.len() <= SHORT && history.0[from].is_possible_on(&history.0[0].before) {
            cuts.push(stretch);
        }
    }
    cuts.extend(aimed_drags(history));
    cuts.sort_by_key(Vec::len);
    cuts
}

/// The steps on the last page, after opening its address. The way there may have been open only once, as the way to a
/// list of blocked users is by blocking the only other user.
pub fn from_address(history: &StepHistory) -> Option<CandidatePath> {
    let page = &history.0.last()?.before.snapshot;
    let arrival = history.0.iter().rposition(|taken| taken.before.snapshot.url != page.url)? + 1;
    let open = Action::global(Gesture::Open { address: without_origin(&page.url).to_owned() });
    let can_open = page.has_browser() && page.window == WindowKind::Main && !Route::of(&page.url).has_id();
    can_open.then(|| [vec![open.into()], history.path_steps(arrival..history.len())].concat())
}

/// The history with one stretch replaced by a shorter way that the model knows: to the same state, or from
/// the start to any state that allows the next step.
pub fn detours(model: &Model, history: &StepHistory, all: &[PathStep]) -> Vec<CandidatePath> {
    let ends = if all.len() <= SHORT { all.len() } else { 0 };
    let stretches = (0..ends).flat_map(|from| (from + 2..ends).rev().map(move |to| (from, to)));
    let mut detours = Vec::new();
    for (from, to) in stretches {
        let way = model_path(model, &history.0[from].before, &history.0[to].before);
        if let Some(way) = way.filter(|way| way.len() < to - from) {
            detours.push([&all[..from], &way, &all[to..]].concat());
        }
    }
    for (to, control) in (2..ends).rev().filter_map(|to| Some((to, history.0[to].control()?))) {
        let ways = model.paths_to_control(history.0[0].before.state, control).take(OTHER_WAYS);
        let shorter = ways.filter(|way| way.len() < to);
        detours.extend(shorter.map(|way| [&candidate_of(model, way), &all[to..]].concat()));
    }
    detours.into_iter().chain(typed_instead(history, all)).collect()
}

/// The history with typing in place of a visit to a dialog, which may only have filled the screen's one field.
fn typed_instead(history: &StepHistory, all: &[PathStep]) -> Vec<CandidatePath> {
    let visits_dialog =
        |trip: &Range<usize>| trip.clone().any(|step| history.0[step].before.snapshot.modal().is_some());
    let trips = if all.len() <= SHORT { history.round_trips() } else { Vec::new() };
    let typed = trips.into_iter().filter(visits_dialog).filter_map(|trip| {
        let snapshot = &history.0[trip.start].before.snapshot;
        let fields = snapshot.usable().filter(|(_, widget)| widget.can.contains(Abilities::TYPE));
        let (field, _) = fields.exactly_one().ok()?;
        let typing = Action::on(field, Gesture::typing("Text")).located(snapshot);
        Some([&all[..trip.start], &[typing.into()], &all[trip.end..]].concat())
    });
    typed.collect()
}

pub fn model_path(model: &Model, from: &ObservedScreen, to: &ObservedScreen) -> Option<CandidatePath> {
    model.shortest_path(from.state, to.state).map(|path| candidate_of(model, path))
}

fn candidate_of(model: &Model, path: Path) -> CandidatePath {
    let step = |exact: Step| {
        let mut loose = exact.clone();
        model.generalise(&mut loose);
        PathStep { loose: Some(loose), ..exact.into() }
    };
    path.into_iter().map(step).collect()
}

/// A last drag may have reached the place that matters by chance, from wherever earlier steps had left it.
fn aimed_drags(history: &StepHistory) -> Vec<CandidatePath> {
    let Some(last) = history.0.last().filter(|last| last.action.gesture == Gesture::Drag) else {
        return Vec::new();
    };
    let mut before = history.path_steps(history.causes(history.len() - 1, EditScope::None));
    before.pop();
    let aimed =
        drop_zones(&last.before).into_iter().map(|zone| Action { onto: Some(zone), ..last.action.clone() });
    aimed.map(|drag| [&before[..], &[drag.located(&last.before.snapshot).into()]].concat()).collect()
}
