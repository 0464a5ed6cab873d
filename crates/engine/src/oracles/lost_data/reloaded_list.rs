//! A change that the server has taken shows in a list, and is gone once the page is loaded again.

use statewalk_model::ObservedScreen;
use statewalk_ui::text::mask;
use statewalk_ui::{Gesture, Role, Snapshot};

use super::KIND;
use crate::forms::SentForm;
use crate::history::{find_widget, widget_key};
use crate::lists::{data_rows, only_extra, row_names, row_of, row_says, rows_beside};
use crate::oracles::suspicion::{called, quoted};
use crate::oracles::{CompletedStep, Suspicion, failure};

/// A list whose length is a multiple of this may be one page of several, and the row may be on another.
const PAGE_SIZE_STEP: usize = 5;

pub fn lost_row(step: &CompletedStep<'_>, form: &SentForm<'_>) -> Option<Suspicion> {
    let [reload] = form.later else { return None };
    if reload.action.gesture != Gesture::Reload
        || !form.sending.wrote
        || form.is_cancelled()
        || form.is_refused()
    {
        return None;
    }
    let (before, after, word) =
        (&reload.before.snapshot, &step.after.snapshot, form.new_words().next()?.to_owned());
    let row = data_rows(before).find(|&row| row_says(before, row, &word))?;
    let (listed, all_now) = (row_names(before, rows_beside(before, row)), row_names(after, data_rows(after)));
    let left: Vec<&str> = listed.iter().copied().filter(|name| all_now.contains(name)).collect();
    // A list of messages is empty on the next page too.
    let was_listed = |name: &&str| form.opened.snapshot.widgets().iter().any(|widget| widget.name == **name);
    let name = only_extra(&listed, &left)
        .filter(|_| !left.len().is_multiple_of(PAGE_SIZE_STEP) && left.iter().all(was_listed))?;
    let message = format!(
        "A saved row is gone after a reload: expected {} in the list, and got the list without it",
        quoted(name)
    );
    let lacks_word = move |snapshot: &Snapshot| snapshot.widgets().iter().all(|widget| !widget.says(&word));
    let failure = failure(KIND, message, &format!("row {}", step.place()));
    (step.after.screen == reload.before.screen && lacks_word(after))
        .then(|| Suspicion::lasting(failure, true, move |now| lacks_word(&now.snapshot)))
}

pub fn lost_toggle(step: &CompletedStep<'_>) -> Option<Suspicion> {
    let [.., press, reload] = step.history else { return None };
    let toggle = press.clicked().filter(|_| press.wrote && reload.action.gesture == Gesture::Reload)?;
    let (widget, key) = (&press.before.snapshot[toggle], widget_key(&press.before, toggle));
    // Choosing a row or a view may ask the server too, and is not kept.
    let is_switch = row_of(&press.before, toggle).is_some() && !press.before.snapshot[toggle].heads_column;
    let old = widget.checked.filter(|_| is_switch)?;
    let is_old = move |now: &ObservedScreen| {
        find_widget(now, key).map(|toggle| now.snapshot[toggle].checked == Some(old))
    };
    if is_old(&reload.before)? || !is_old(step.after)? {
        return None;
    }
    let [expected, came] = if old { ["off", "on"] } else { ["on", "off"] };
    let message = format!(
        "The {} is back at its old value after a reload: expected it {expected}, and got it {came}",
        called(widget)
    );
    // If no row's switch is ever on when the page comes, it may only pick rows.
    let is_any_on = step.after.snapshot.usable().any(|(other, widget)| {
        widget.checked == Some(true)
            && step.after.identity(other).in_any_row == press.before.identity(toggle).in_any_row
    });
    let is_kept = is_any_on || widget.role == Role::Button;
    let failure = failure(KIND, message, &format!("toggle {} {}", mask(&called(widget)), step.place()));
    let suspicion = Suspicion::lasting(failure, true, move |now| is_old(now) == Some(true));
    Some(suspicion.at(find_widget(step.after, key)?).doubtful_if(!is_kept))
}
