//! Records what a person does as steps like any other. A password that they type is a secret from then on.

use statewalk_ui::{
    Action, Cause, DriverError, Followed, Gesture, Purpose, Role, Snapshot, Stop, ValueClass, Widget,
};

use crate::secrets::HIDDEN;
use crate::session::Session;
use crate::trail::Taken;
use crate::worker::Worker;
use crate::{Result, wording};

/// A shorter password is left out of its step, but not looked for in the app's texts, which it would garble.
const SHORTEST_SECRET: usize = 4;

wording!(
    SECRET = r"password|passphrase|passcode|passwort|mot de passe|contraseña|\bpin\b|one-time-code|cc-(number|csc)"
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Idle,
    Busy,
    Stepped,
    Left,
}

/// A password that is shown in the clear is in a plain field.
fn is_secret(widget: &Widget) -> bool {
    widget.field.as_ref().is_some_and(|field| {
        widget.is_password()
            || [&widget.name, &field.autocomplete, &field.key].iter().any(|text| SECRET.is_match(text))
    })
}

/// A form for a new password has two such fields.
fn is_sign_in(snapshot: &Snapshot, action: &Action) -> bool {
    let form = action.target.map(|target| snapshot.enclosing(target, Role::Form));
    let passwords = snapshot.usable().filter(|(_, widget)| widget.is_password());
    let own: Vec<_> =
        passwords.filter(|&(handle, _)| Some(snapshot.enclosing(handle, Role::Form)) == form).collect();
    let fields = snapshot.usable().filter(|(_, widget)| widget.role == Role::Textbox).count();
    let is_link = action.target.is_some_and(|target| !snapshot[target].link.is_empty());
    own.len() == 1 && fields <= 3 && !is_link
}

impl Session<'_> {
    pub fn hand_over(&mut self, to_person: bool) -> Result<bool> {
        let can = self.app.driver.hand_over(to_person)?;
        self.is_handed_over = can && to_person;
        Ok(can)
    }
}

impl<'a> Worker<'_, 'a> {
    /// Until the person leaves, or the time is up.
    pub fn record(&mut self, show: &mut dyn FnMut(&Session<'a>)) -> Result<()> {
        let mut has_left = !self.session.hand_over(true)?;
        loop {
            show(&self.session);
            if let Some(stop) = has_left.then_some(Stop::Closed).or(self.reason_to_stop()) {
                self.crew.stop.get_or_init(|| stop);
                return Ok(());
            }
            has_left = self.follow()? == Turn::Left;
        }
    }

    pub fn follow(&mut self) -> Result<Turn> {
        let session = &mut self.session;
        let (seen, turn) = match (session.app.driver.follow(), session.scene.clone()) {
            (Ok(Followed::Nothing), _) => return Ok(Turn::Idle),
            (Ok(Followed::Busy), _) => return Ok(Turn::Busy),
            (Ok(Followed::Left), _) => return Ok(Turn::Left),
            (Err(error @ (DriverError::Hung | DriverError::Crashed)), _) => {
                (session.record(Err(error), Cause::Wait, session.purpose)?, Turn::Left)
            }
            (Err(error), _) => return Err(error.into()),
            (Ok(Followed::Changed), _) | (_, None) => (session.look()?, Turn::Idle),
            (Ok(Followed::Did(action)), Some(before)) => {
                let (mut told, mut class) = (action, ValueClass::Valid);
                if let (Gesture::Type { text, .. }, Some(field)) = (&mut told.gesture, told.target) {
                    if text.is_empty() {
                        class = ValueClass::Empty;
                    } else if is_secret(&before.snapshot[field]) {
                        let secret = std::mem::replace(text, HIDDEN.to_owned());
                        session.secrets.add(if secret.len() < SHORTEST_SECRET { "" } else { &secret });
                    }
                }
                if let Gesture::Type { text, .. } | Gesture::Open { address: text } = &mut told.gesture {
                    session.secrets.hide([text]);
                }
                let purpose =
                    if is_sign_in(&before.snapshot, &told) { Purpose::SignIn } else { session.purpose };
                let mut seen = session.record(Ok(()), Cause::Act { action: told.clone(), class }, purpose)?;
                session.trail.0.push(Taken { before, action: told, class, wrote: seen.wrote });
                session.take_stock(&mut seen, true);
                (seen, Turn::Stepped)
            }
        };
        self.sight(seen.failures)?;
        Ok(if self.session.scene.is_some() { turn } else { Turn::Left })
    }
}
