//! A number disagrees with the list that it counts.
//!
//! "3 items left" and an unread badge count only some rows. So only two wordings are read: a range such as
//! "1 to 10 of 14", and a bare total such as "14 contacts", whose noun is the page's own.

use statewalk_model::ObservedScreen;
use statewalk_ui::text::{count, mask, words};
use statewalk_ui::{Handle, Role, Snapshot, Widget};

use super::KIND;
use crate::forms::{only_looks, searches};
use crate::lists::{main_list, only_extra, row_names};
use crate::oracles::suspicion::quoted;
use crate::oracles::{CompletedStep, Suspicion, failure};
use crate::{HistoryStep, MoveIntent, wording};

wording!(
    RANGE = r"^\D{0,20}(\d+) ?(?:[-–]|to|bis|à|a) ?(\d+) (?:of|von|sur|de|di|van|z|из) (\d+)\D{0,20}$";
    TOTAL = r"^(?:(\d+) (\pL+)\.?|(\pL+)(?: \((\d+)\)|:? (\d+)))$";
    ANY_ROWS = r"^(items?|results?|entry|entries|rows?|records?)$"
);

/// An earlier view of the list is looked for among this many steps.
const MOST_STEPS_BACK: usize = 12;
/// A snapshot may leave out rows of a longer list.
const MOST_ROWS: usize = 200;

fn text_of(widget: &Widget) -> &str {
    if widget.sentence.is_empty() { &widget.name } else { &widget.sentence }
}

fn texts_with_digits(snapshot: &Snapshot) -> impl Iterator<Item = (Handle, &Widget)> {
    snapshot.top().filter(|(_, widget)| {
        matches!(widget.role, Role::Text | Role::Heading)
            && text_of(widget).contains(|c: char| c.is_ascii_digit())
    })
}

/// The text that says which rows are shown, and how many those are.
fn range_on(snapshot: &Snapshot) -> Option<(Handle, usize)> {
    texts_with_digits(snapshot).find_map(|(handle, widget)| {
        let found = RANGE.captures(text_of(widget))?;
        let [first, last] = [1, 2].map(|group| found[group].parse::<usize>().ok());
        Some((handle, (last? + 1).checked_sub(first.filter(|&first| first > 0)?)?))
    })
}

/// The number and the noun of a total.
fn total_in(text: &str) -> Option<(usize, String)> {
    let found = TOTAL.captures(text)?;
    let number = [1, 4, 5].into_iter().find_map(|group| found.get(group))?.as_str().parse().ok()?;
    Some((number, found.get(2).or(found.get(3))?.as_str().to_lowercase()))
}

fn is_same_noun(one: &str, other: &str) -> bool {
    one.trim_end_matches('s').eq_ignore_ascii_case(other.trim_end_matches('s'))
}

/// The text that says how many rows there are, with its number and its noun.
fn total_on(observed: &ObservedScreen) -> Option<(Handle, usize, String)> {
    let outside_rows =
        texts_with_digits(&observed.snapshot).filter(|&(handle, _)| !observed.identity(handle).repeats);
    let mut totals = outside_rows.filter_map(|(handle, widget)| {
        total_in(text_of(widget)).map(|(number, noun)| (handle, number, noun))
    });
    totals.find(|(handle, _, noun)| {
        let is_in_title =
            || observed.titles().into_iter().flat_map(words).any(|word| is_same_noun(word, noun));
        !observed.snapshot.in_furniture(*handle) && (ANY_ROWS.is_match(noun) || is_in_title())
    })
}

/// A range promises more rows than there are, though it agreed with its list a moment ago.
pub fn wrong_range(step: &CompletedStep<'_>) -> Option<Suspicion> {
    let lacks_rows = |snapshot: &Snapshot| {
        let (text, promised) = range_on(snapshot).filter(|&(_, promised)| promised <= MOST_ROWS)?;
        Some((text, promised, main_list(snapshot).len())).filter(|&(_, promised, rows)| rows < promised)
    };
    let (snapshot, (text, promised, rows)) = (&step.after.snapshot, lacks_rows(&step.after.snapshot)?);
    let wording = mask(text_of(&snapshot[text]));
    let has_agreed =
        step.history.iter().rev().take(MOST_STEPS_BACK).map(|earlier| &earlier.before).any(|earlier| {
            let agrees = |(text, promised)| {
                mask(text_of(&earlier.snapshot[text])) == wording
                    && main_list(&earlier.snapshot).len() == promised
            };
            earlier.screen == step.after.screen && range_on(&earlier.snapshot).is_some_and(agrees)
        });
    let message = format!(
        "{} disagrees with its list: expected {}, and got {rows}",
        quoted(text_of(&snapshot[text])),
        count(promised, "row")
    );
    let has_folded_rows = step.taken?.target().is_some_and(|pressed| pressed.expanded == Some(true));
    (has_agreed && !has_folded_rows).then(|| {
        Suspicion::lasting(failure(KIND, message, &wording), true, move |now| {
            lacks_rows(&now.snapshot).is_some()
        })
        .at(text)
    })
}

/// One row has been made or removed, and the total is what it was.
pub fn stale_total(step: &CompletedStep<'_>) -> Option<Suspicion> {
    let (text, total, noun) = total_on(step.after)?;
    let recent = &step.history[step.history.len().saturating_sub(MOST_STEPS_BACK)..];
    let since = &recent[recent.iter().rposition(|earlier| earlier.before.screen == step.after.screen)?..];
    let earlier = &since[0].before;
    let (old, new) = (&earlier.snapshot, &step.after.snapshot);
    let sought = |snapshot: &Snapshot| -> String {
        snapshot
            .usable()
            .filter(|(_, field)| searches(field))
            .map(|(_, field)| field.value.as_str())
            .collect()
    };
    let has_changed_data =
        since.iter().any(|step| step.intent() == MoveIntent::Remove || (step.wrote && !step.edits()));
    if !has_changed_data || total_on(earlier)?.1 != total || sought(old) != sought(new) {
        return None;
    }
    let (were, are) = (row_names(old, main_list(old)), row_names(new, main_list(new)));
    let removed =
        only_extra(&were, &are).filter(|_| since.iter().any(|step| step.intent() == MoveIntent::Remove));
    let is_typed =
        |name: &&str| recent.iter().filter_map(HistoryStep::typed_word).any(|word| name.contains(word));
    let (expected, change) = match (removed, only_extra(&are, &were).filter(is_typed)) {
        (Some(_), _) if total >= were.len() => (total - 1, "removed"),
        (_, Some(_)) if total == were.len() => (total + 1, "added"),
        _ => return None,
    };
    let message = format!(
        "A count stays as it was when a row is {change}: expected {expected}, and got {}",
        quoted(text_of(&new[text]))
    );
    let failure = failure(KIND, message, &format!("total {}", noun.trim_end_matches('s')));
    Some(
        Suspicion::lasting(failure, false, move |now| {
            total_on(now).is_some_and(|(_, shown, _)| shown == total)
        })
        .at(text),
    )
}

/// A link counts more things than the page that it leads to. Fewer may be only the unread ones.
pub fn wrong_link(step: &CompletedStep<'_>) -> Option<Suspicion> {
    let link = step.taken.filter(|taken| only_looks(taken) && step.has_arrived())?.target()?;
    let ((promised, noun), (text, total, counted)) = (total_in(&link.name)?, total_on(step.after)?);
    let is_filtered = step.after.snapshot.url != link.link;
    if !is_same_noun(&noun, &counted) || promised <= total || is_filtered {
        return None;
    }
    let shown = quoted(text_of(&step.after.snapshot[text]));
    let message = format!(
        "The link {} disagrees with its page: expected {promised} there, and got {shown}",
        quoted(&link.name)
    );
    let failure = failure(KIND, message, &format!("link {}", mask(&link.name)));
    Some(
        Suspicion::lasting(failure, true, move |now| {
            total_on(now).is_some_and(|(_, shown, _)| shown == total)
        })
        .at(text),
    )
}
