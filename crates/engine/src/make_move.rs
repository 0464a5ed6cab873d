//! Makes a move on the app, step by step.

use std::collections::HashSet;
use std::time::Instant;

use statewalk_ui::{Action, Gesture, ValueClass};

use crate::forms::FormFilling;
use crate::history::{find_widget, widget_key};
use crate::{Guard, Move, MoveResult, Result, Session};

const MOST_FIELDS: usize = 40;

/// The move must be one that [`moves`](crate::moves()) gave for the screen that is shown. It ends early at a failure,
/// or if its form goes away.
pub fn make_move(session: &mut Session<'_>, chosen: &Move) -> Result<MoveResult> {
    let (mut result, began) = (MoveResult::default(), Instant::now());
    session.new_word();
    let action = match chosen.filling {
        Some(class) => fill_form(session, &chosen.action, class, &mut result)?,
        None => Some(chosen.action.clone()),
    };
    if let Some((mut action, observed)) = action.zip(session.observed()) {
        if let (Gesture::Type { .. }, Some(field)) = (&action.gesture, action.target) {
            action.gesture = session.typing(&observed, field, chosen.class);
        }
        result.add_step(session.act_unguarded(&action, chosen.class)?);
    }
    Ok(MoveResult { time: began.elapsed(), ..result })
}

/// Returns the action that sends the form on the screen that is then shown, if that can still be taken.
fn fill_form(
    session: &mut Session<'_>,
    sending: &Action,
    class: ValueClass,
    result: &mut MoveResult,
) -> Result<Option<Action>> {
    let Some((mut observed, mut sender)) = session.observed().zip(sending.target) else { return Ok(None) };
    let (sender_key, mut filled) = (widget_key(&observed, sender), HashSet::new());
    loop {
        let guard = Guard::new(&observed.snapshot, session.settings());
        let is_open = |field| {
            filled.len() < MOST_FIELDS
                && !filled.contains(&widget_key(&observed, field))
                && guard.may_touch(field)
        };
        let filling = FormFilling { snapshot: &observed.snapshot, sender, class };
        let Some((action, class)) = filling.next(session.values(), is_open) else {
            let sending = Action::on(sender, sending.gesture.clone());
            return Ok((observed.snapshot[sender].is_usable() && guard.allows(&sending)).then_some(sending));
        };
        filled.extend(action.target.map(|field| widget_key(&observed, field)));
        result.events.push(observed.event(&action, class).0);
        if session.is_out_of_steps() {
            return Ok(None);
        }
        result.add_step(session.act_unguarded(&action, class)?);
        if result.seen.has_failed() || session.is_out_of_steps() {
            return Ok(None);
        }
        let Some(next) = session.observed() else { return Ok(None) };
        let Some(found) = find_widget(&next, sender_key) else { return Ok(None) };
        (sender, observed) = (found, next);
    }
}
