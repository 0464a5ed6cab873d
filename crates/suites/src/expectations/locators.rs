//! Makes the locators that a test keeps. Each says no more than it must, so that it survives a harmless change.

use statewalk_engine::has_address;
use statewalk_model::ObservedScreen;
use statewalk_ui::{Handle, Locator, NthMatch, Pattern, Role, row_texts};

use crate::TypedWords;

/// Leaves out a count in a name, as in `Cart (2)`. An expectation checks that instead.
pub fn step_locator(observed: &ObservedScreen, handle: Handle, words: &TypedWords) -> Locator {
    let (snapshot, widget) = (&observed.snapshot, &observed.snapshot[handle]);
    // What stands around the test's own word may be a date or a number of the server's.
    let by_key =
        words.key_in(&widget.name).map(|key| Locator::new(widget.role, Some(Pattern::containing(key))));
    let by_key = by_key.map(|locator| narrowed(locator, observed, handle, words));
    if let Some(locator) = by_key.filter(|it| it.place.is_none_or(|place| place == NthMatch::FIRST_OF_ANY)) {
        return locator;
    }
    let like = Pattern::like(&widget.name);
    let is_alone = || Locator::new(widget.role, Some(like.clone())).candidates(snapshot).len() == 1;
    let has_wording = like.text().contains(char::is_alphabetic);
    let is_exact =
        words.has_own(&widget.name) || (words.is_exact(&widget.name) && !(has_wording && is_alone()));
    let name = if is_exact { Pattern::Exact(widget.name.clone()) } else { like };
    narrowed(Locator::new(widget.role, (!observed.is_noise(handle)).then_some(name)), observed, handle, words)
}

/// Adds whatever tells the widget from others that match.
fn narrowed(mut locator: Locator, observed: &ObservedScreen, handle: Handle, words: &TypedWords) -> Locator {
    let (snapshot, widget) = (&observed.snapshot, &observed.snapshot[handle]);
    let twins = |locator: &Locator| locator.candidates(snapshot).len();
    let in_row = |text: &str| {
        let row = words.key_in(text).map_or_else(|| Pattern::Exact(text.to_owned()), Pattern::containing);
        Locator { row: Some(row), ..locator.clone() }
    };
    let texts = row_texts(snapshot, handle).take(if words.has_own(&widget.name) { 0 } else { 8 });
    let is_telling =
        |text: &&str| words.has_own(text) || (words.is_exact(text) && twins(&in_row(text)) < twins(&locator));
    let telling = texts.filter(is_telling).min_by_key(|text| (twins(&in_row(text)), !words.has_own(text)));
    if let Some(text) = telling {
        locator = in_row(text);
    }
    if let Some(dialog) = snapshot.enclosing(handle, Role::Dialog).map(|dialog| &snapshot[dialog])
        && !dialog.modal
        && !dialog.name.is_empty()
        && twins(&locator) > 1
    {
        locator.dialog = Some(Pattern::like(&dialog.name));
    }
    let within = |area: Role| Locator { within: Some(area), ..locator.clone() };
    let mut areas = snapshot.ancestors(handle).map(|outer| snapshot[outer].role);
    if twins(&locator) > 1
        && let Some(area) = areas.find(|&area| {
            (area.is_furniture() || matches!(area, Role::Main | Role::Form)) && twins(&within(area)) == 1
        })
    {
        return within(area);
    }
    let alike = locator.candidates(snapshot);
    let leads_there = |&other: &Handle| snapshot[other].link == widget.link && snapshot[other].is_usable();
    if alike.len() > 1 && has_address(widget) && alike.iter().all(leads_there) {
        return Locator { place: Some(NthMatch::FIRST_OF_ANY), ..locator };
    }
    if widget.name.is_empty() && !widget.hint.is_empty() && observed.has_steady_hints && twins(&locator) > 1 {
        locator.unhinted = Some(locator.place_of(snapshot, handle));
        locator.hint = Some(Pattern::like(&widget.hint));
    }
    locator.placed(snapshot, handle)
}
