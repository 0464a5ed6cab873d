//! Records what a person does as steps like any other. A password that they type is a secret from then on.

use statewalk_ui::{
    Action, DriverError, Gesture, ObservationCause, PersonActivity, Role, Snapshot, StepPurpose, ValueClass,
    Widget,
};

use super::stepper::Stepper;
use crate::history::HistoryStep;
use crate::observation::Observation;
use crate::secrets::{HIDDEN, Secrets};
use crate::{Result, wording};

/// A shorter password is left out of its step, but not looked for in the app's texts, which it would garble.
const SHORTEST_SECRET: usize = 4;

wording!(
    SECRET = r"password|passphrase|passcode|passwort|mot de passe|contraseña|\bpin\b|one-time-code|cc-(number|csc)"
);

/// What a person did while the session watched them for a moment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PersonTurn {
    Idle,
    /// They are in the middle of a gesture, such as typing.
    Busy,
    Stepped,
    /// They closed the app, or it has stopped.
    Left,
}

/// The label counts too, since a password that is shown in the clear is in a plain field.
fn is_secret(widget: &Widget) -> bool {
    widget.field.as_ref().is_some_and(|field| {
        widget.is_password()
            || [&widget.name, &field.autocomplete, &field.key].iter().any(|text| SECRET.is_match(text))
    })
}

/// Whether the action is on a small form with one password field. A form for a new password has two.
fn is_sign_in(snapshot: &Snapshot, action: &Action) -> bool {
    let form = action.target.map(|target| snapshot.enclosing(target, Role::Form));
    let passwords = snapshot.usable().filter(|(_, widget)| widget.is_password());
    let own = passwords.filter(|&(handle, _)| Some(snapshot.enclosing(handle, Role::Form)) == form);
    let fields = snapshot.usable().filter(|(_, widget)| widget.role == Role::Textbox).count();
    let is_link = action.target.is_some_and(|target| !snapshot[target].link.is_empty());
    own.count() == 1 && fields <= 3 && !is_link
}

/// Waits a moment for the person. Returns what they did, what came of it, and the step if they took one.
pub fn watch(stepper: &mut Stepper<'_>) -> Result<(PersonTurn, Observation, Option<HistoryStep>)> {
    let usual = stepper.mode.purpose;
    let (turn, seen, taken) = match (stepper.app.driver.watch_person(), stepper.observed.clone()) {
        (Ok(PersonActivity::Nothing), _) => return Ok((PersonTurn::Idle, Observation::default(), None)),
        (Ok(PersonActivity::Busy), _) => return Ok((PersonTurn::Busy, Observation::default(), None)),
        (Ok(PersonActivity::Left), _) => return Ok((PersonTurn::Left, Observation::default(), None)),
        (Err(error @ (DriverError::Hung | DriverError::Crashed)), _) => {
            (PersonTurn::Left, stepper.observe(Err(error), ObservationCause::Wait, usual)?, None)
        }
        (Err(error), _) => return Err(error.into()),
        (Ok(PersonActivity::Changed), _) | (_, None) => (PersonTurn::Idle, stepper.look()?, None),
        (Ok(PersonActivity::Did(mut action)), Some(before)) => {
            let class = hide_secrets(&mut action, &before.snapshot, &mut stepper.secrets);
            let purpose = if is_sign_in(&before.snapshot, &action) { StepPurpose::SignIn } else { usual };
            let cause = ObservationCause::Act { action: action.clone(), class };
            let seen = stepper.observe(Ok(()), cause, purpose)?;
            let Observation { wrote, loaded, .. } = seen;
            (PersonTurn::Stepped, seen, Some(HistoryStep { before, action, class, wrote, loaded }))
        }
    };
    Ok((if stepper.observed.is_some() { turn } else { PersonTurn::Left }, seen, taken))
}

/// Takes passwords and known secrets out of the action, and returns the class of what it typed.
fn hide_secrets(action: &mut Action, before: &Snapshot, secrets: &mut Secrets) -> ValueClass {
    if let (Gesture::Type { text, .. }, Some(field)) = (&mut action.gesture, action.target) {
        if text.is_empty() {
            return ValueClass::Empty;
        } else if is_secret(&before[field]) {
            let secret = std::mem::replace(text, HIDDEN.to_owned());
            if secret.len() >= SHORTEST_SECRET {
                secrets.add(&secret);
            }
        }
    }
    if let Gesture::Type { text, .. } | Gesture::Open { address: text } = &mut action.gesture {
        secrets.hide([text]);
    }
    ValueClass::Valid
}
