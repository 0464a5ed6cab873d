//! A modal dialog that neither its controls nor Escape close.

use std::collections::{HashMap, HashSet};

use statewalk_model::{ObservedScreen, ScreenId};
use statewalk_ui::text::{mask, one_line};
use statewalk_ui::{Digest, Failure, FailureKind, Gesture, Role, WindowKind};

use super::{CompletedMove, Oracle, Probe, ProbedApp, failure};
use crate::{Filling, Guard, Move, MoveKind, Result, moves, wording};

wording!(DISMISSAL = r"^(cancel|close|dismiss|back|no|[x×✕✖]|)$");

/// A dialog with more to press than this is not tried through.
const MOST_TRIES: usize = 40;

/// Whether it is a dialog that ought to have a way out. One that asks for a password need not.
fn is_closable(observed: &ObservedScreen) -> bool {
    let asks_for_password =
        |dialog| observed.snapshot.subtree(dialog).any(|(_, widget)| widget.is_password());
    observed.snapshot.window != WindowKind::Native
        && observed.snapshot.modal().is_some_and(|dialog| !asks_for_password(dialog))
}

fn may_close(observed: &ObservedScreen, each: &Move) -> bool {
    let on_field = each.action.target.is_some_and(|target| observed.snapshot[target].role.is_field());
    match &each.action.gesture {
        Gesture::Click if on_field || each.kind == MoveKind::Sample => false,
        Gesture::Click => each.filling.is_none_or(|filling| filling == Filling::VALID),
        key @ Gesture::Key { .. } => *key == observed.snapshot.way_out(),
        Gesture::CloseWindow => observed.snapshot.is_desktop(),
        _ => false,
    }
}

#[derive(Clone, Default)]
pub struct DeadEndOracle {
    /// For each dialog, the moves that have left it open since one last closed it.
    failed: HashMap<ScreenId, HashSet<Digest>>,
    probed: HashSet<ScreenId>,
}

impl Oracle for DeadEndOracle {
    fn kind(&self) -> FailureKind {
        FailureKind::DEAD_END
    }

    /// A dialog is suspected once, when every likely way out of it has failed.
    fn suspects(&mut self, &CompletedMove { before, made, after, next_moves }: &CompletedMove<'_>) -> bool {
        if !is_closable(before) || made.action.gesture.is_jump() {
            return false;
        }
        if after.screen != before.screen {
            self.failed.remove(&before.screen);
            return false;
        }
        let failed = self.failed.entry(after.screen).or_default();
        failed.insert(made.id);
        let is_likely_way_out = |each: &&Move| {
            may_close(after, each)
                && each.action.target.is_none_or(|target| after.snapshot[target].role != Role::Backdrop)
        };
        next_moves.iter().filter(is_likely_way_out).all(|each| failed.contains(&each.id))
            && self.probed.insert(after.screen)
    }

    fn probe(&self) -> Option<Probe> {
        Some(Box::new(try_to_close_dialog))
    }

    fn needs_replay(&self) -> bool {
        true
    }
}

/// Tries every control of the dialog that is shown, and Escape. Returns the failure if none closes it.
fn try_to_close_dialog(app: &mut dyn ProbedApp) -> Result<Option<Failure>> {
    let Some(dialog) = app.observed().filter(|observed| is_closable(observed)) else { return Ok(None) };
    let mut tried = HashSet::new();
    while tried.len() < MOST_TRIES
        && let Some(observed) = app.observed().filter(|observed| observed.screen == dialog.screen)
    {
        let guard = Guard::new(&observed.snapshot, app.settings());
        let mut controls = observed.snapshot.usable().filter(|(_, widget)| widget.role != Role::Link);
        // A forbidden control may be the way out.
        if controls.any(|(handle, _)| !guard.may_touch(handle)) {
            break;
        }
        match next_try(&observed, &guard, &tried) {
            Some(next) => {
                tried.insert(next.id);
                app.make(&next)?;
            }
            None if tried.insert(Digest::of("wait")) => app.wait()?,
            None => {
                let name = one_line(dialog.name(), 100);
                let message = format!("The \"{name}\" dialog cannot be closed by its controls or by Escape");
                return Ok(Some(failure(FailureKind::DEAD_END, message, &mask(dialog.name()))));
            }
        }
    }
    Ok(None)
}

/// What changes nothing comes first. Edits come next, since a choice may be all that a button is waiting for.
fn next_try(observed: &ObservedScreen, guard: &Guard<'_>, tried: &HashSet<Digest>) -> Option<Move> {
    let is_plain_click = |each: &Move| {
        each.action.target.is_some_and(|target| observed.snapshot[target].is_control())
            && each.action.gesture == Gesture::Click
            && each.filling.is_none()
    };
    let is_dismissal = |each: &Move| {
        each.action.target.is_none_or(|target| DISMISSAL.is_match(&observed.snapshot[target].name))
    };
    moves(observed, guard)
        .into_iter()
        .filter(|each| (may_close(observed, each) || is_plain_click(each)) && !tried.contains(&each.id))
        .min_by_key(|each| (!is_dismissal(each), each.kind != MoveKind::Edit))
}
