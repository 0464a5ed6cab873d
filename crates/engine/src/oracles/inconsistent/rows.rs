//! Removing a row removes another, or a switch does not switch back.

use itertools::Itertools;
use statewalk_model::ObservedScreen;
use statewalk_model::words::{ALL, Meanings};
use statewalk_ui::text::{is_made_up, mask, words};
use statewalk_ui::{Action, Gesture, Handle, Role};

use super::KIND;
use crate::history::{find_widget, widget_key};
use crate::lists::{data_rows, row_name, row_names, row_of, rows_beside};
use crate::oracles::suspicion::{called, quoted, shows_after_wait};
use crate::oracles::{CompletedStep, ProbedApp, Suspicion, failure};
use crate::{HistoryStep, MoveIntent};

/// The press in a row that began the removal with which the history ends, and that row. A question may lie between.
fn last_removal(history: &[HistoryStep]) -> Option<(&HistoryStep, Handle)> {
    let row = |press: &HistoryStep| {
        row_of(&press.before, press.clicked()?).filter(|_| press.intent() == MoveIntent::Remove)
    };
    let (last, earlier) = history.split_last()?;
    let answers = || matches!(last.intent(), MoveIntent::Confirm | MoveIntent::Remove);
    let press = if row(last).is_some() { last } else { earlier.last().filter(|_| answers())? };
    Some((press, row(press)?))
}

/// Rows called "Line 1" and "Line 2" are numbered anew when one goes.
fn without_numbers(name: &str) -> String {
    words(name).filter(|word| is_made_up(word) || !word.contains(char::is_numeric)).join(" ")
}

pub fn wrong_row_removed(step: &CompletedStep<'_>) -> Option<Suspicion> {
    let (press, row) =
        last_removal(step.history).filter(|(press, _)| press.before.screen == step.after.screen)?;
    let (before, after) = (&press.before.snapshot, &step.after.snapshot);
    let (listed, now) = (row_names(before, rows_beside(before, row)), row_names(after, data_rows(after)));
    let meant = row_name(before, row).to_owned();
    let gone = listed.iter().filter(|name| !now.contains(name)).exactly_one().ok()?.to_string();
    let is_one_of_a_kind = listed.iter().filter(|name| **name == meant).count() == 1;
    if !is_one_of_a_kind || !now.contains(&&*meant) || without_numbers(&meant) == without_numbers(&gone) {
        return None;
    }
    let control = called(press.target()?);
    let message = format!(
        "The {control} removes another row: expected {} to go, and {} went",
        quoted(&meant),
        quoted(&gone)
    );
    let kept = data_rows(after).find(|&row| row_name(after, row) == meant)?;
    let still_shows = move |now: &ObservedScreen| {
        let names = row_names(&now.snapshot, data_rows(&now.snapshot));
        names.contains(&&*meant) && now.snapshot.widgets().iter().all(|widget| widget.name != gone)
    };
    let failure = failure(KIND, message, &format!("wrong row {}", step.place()));
    Some(Suspicion::lasting(failure, step.seen.wrote, still_shows).at(kept))
}

/// The recheck presses it once more, after the app's late work.
pub fn stuck_toggle(step: &CompletedStep<'_>) -> Option<Suspicion> {
    let [.., first, second] = step.history else { return None };
    let (toggle, again) = (first.clicked()?, second.clicked()?);
    let (widget, key) = (&first.before.snapshot[toggle], widget_key(&first.before, toggle));
    let start = widget.checked.filter(|_| widget_key(&second.before, again) == key)?;
    // One of a group of buttons stays pressed, and a box for all rows has a third state.
    let is_lone_button = || {
        let row =
            row_of(&first.before, toggle).into_iter().flat_map(|row| first.before.snapshot.subtree(row));
        second.wrote
            && row.filter(|(_, other)| other.role == Role::Button && other.checked.is_some()).count() == 1
    };
    let is_box =
        widget.role == Role::Checkbox && !widget.heads_column && !Meanings::of(&widget.name).contains(ALL);
    let stuck = move |now: &ObservedScreen| {
        find_widget(now, key).filter(|&toggle| now.snapshot[toggle].checked == Some(!start))
    };
    let shown = stuck(&second.before).and(stuck(step.after)).filter(|_| is_box || is_lone_button())?;
    // A new text may say why it stays.
    if !step.after.reads_as(&second.before) {
        return None;
    }
    let [expected, came] = if start { ["on", "off"] } else { ["off", "on"] };
    let message = format!(
        "The {} does not switch back: expected it {expected} after two presses, and got it {came}",
        called(widget)
    );
    let recheck = move |app: &mut dyn ProbedApp| {
        app.wait()?;
        let Some(toggle) = app.observed().and_then(|now| stuck(&now)) else { return Ok(false) };
        Ok(!app.act(&Action::on(toggle, Gesture::Click))?.refused
            && shows_after_wait(app, |now| stuck(now).is_some())?)
    };
    Some(
        Suspicion::new(failure(KIND, message, &format!("toggle {}", mask(&called(widget)))), recheck)
            .at(shown),
    )
}
