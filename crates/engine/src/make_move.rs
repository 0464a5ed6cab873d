//! Makes a move on the app, step by step.

use std::time::Instant;

use statewalk_model::ObservedScreen;
use statewalk_ui::{Abilities, Action, Gesture, ValueClass, WindowKind};

use crate::forms::FormSending;
use crate::moves::{KeySequence, key_press, language_in_use};
use crate::{Move, MoveIntent, MoveResult, Result, Session};

/// The move must be one that [`moves`](crate::moves()) gave for the screen that is shown. It ends early at a failure,
/// or if its form goes away.
pub fn make_move(session: &mut Session<'_>, chosen: &Move) -> Result<MoveResult> {
    let (mut result, began) = (MoveResult::default(), Instant::now());
    session.new_word();
    if let Some(sending) = FormSending::new(session, chosen, &mut result) {
        sending.run()?;
    } else if let Some(observed) = session.observed() {
        let mut action = chosen.action.clone();
        if let (Gesture::Type { .. }, Some(field)) = (&action.gesture, action.target) {
            action.gesture = session.typing(&observed, field, chosen.class);
        }
        result.add_step(session.act_unguarded(&action, chosen.class)?);
        press_further_keys(session, chosen.further_keys, &mut result)?;
        if chosen.intent == MoveIntent::ChangeLanguage && !result.seen.has_failed() {
            put_language_back(session, &observed, &action, &mut result)?;
        }
    }
    Ok(MoveResult { time: began.elapsed(), ..result })
}

/// It stops once the keys would go to another page or window than the first did.
fn press_further_keys(session: &mut Session<'_>, keys: KeySequence, result: &mut MoveResult) -> Result<()> {
    for key in keys {
        let (press, last) = (Action::global(key_press(key)), &result.seen);
        let is_there = session.observed().is_some_and(|now| now.snapshot.window != WindowKind::Native);
        let has_ended = last.refused || last.loaded || last.ends_move() || session.is_out_of_steps();
        if has_ended || !is_there || !session.allows(&press) {
            break;
        }
        result.add_step(session.act_unguarded(&press, ValueClass::Valid)?);
    }
    Ok(())
}

/// Every label changes with the language, and the app may keep it in the account. Only the names of the languages stay
/// the same. The control that opens their menu then mostly bears the name of the new one.
fn put_language_back(
    session: &mut Session<'_>,
    before: &ObservedScreen,
    change: &Action,
    result: &mut MoveResult,
) -> Result<()> {
    let Some(changed) = change.target else { return Ok(()) };
    let Some(former) = language_in_use(&before.snapshot, changed) else { return Ok(()) };
    for _ in 0..2 {
        let Some(now) = session.observed() else { break };
        let named = |name: &str| {
            let mut controls =
                now.snapshot.usable().filter(|(_, widget)| widget.can.contains(Abilities::CLICK));
            controls
                .find(|(_, widget)| widget.name == name)
                .map(|(handle, _)| Action::on(handle, Gesture::Click))
        };
        let list = now.snapshot.usable().find(|(_, widget)| {
            widget.field.iter().flat_map(|field| &field.options).any(|option| option == former)
        });
        let choice = list
            .map(|(list, _)| Action::on(list, Gesture::Select { option: former.to_owned() }))
            .or(named(former));
        let Some(step) = choice.clone().or(named(&before.snapshot[changed].name)) else { break };
        if !session.allows(&step) {
            break;
        }
        result.add_step(session.act_unguarded(&step, ValueClass::Valid)?);
        if choice.is_some() || result.seen.has_failed() {
            break;
        }
    }
    Ok(())
}
