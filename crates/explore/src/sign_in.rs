//! Signs in whenever the app asks for it: after a reset, when a session expires, or after signing out.
//!
//! The password is typed only here, and only into a form that is recognised as the sign-in form or named
//! by the user's steps.

use std::collections::HashSet;
use std::sync::Arc;

use statewalk_model::{ControlId, Scene, ScreenId};
use statewalk_ui::text::one_line;
use statewalk_ui::{
    Abilities, Action, Gesture, Handle, Note, Purpose, Role, Snapshot, Transcribed, ValueClass, Widget,
};

use crate::forms::{is_username, label_of};
use crate::guard::{leads_to_sign_in, signs_out};
use crate::secrets::HIDDEN;
use crate::session::{Seen, Session};
use crate::words::Ideas;
use crate::{Account, ExploreError, Result, SignInStep};

/// A sign-in of several pages may have this many.
const MOST_PAGES: usize = 3;

/// What has been learned about the way in.
#[derive(Default)]
pub struct Entrance {
    /// Controls that show only to someone who is signed out. A field counts on its own screen alone.
    signs: HashSet<(ControlId, Option<ScreenId>)>,
    has_worked: bool,
    /// Where the steps of signing in are written down, if they are wanted.
    pub transcript: Option<Vec<Transcribed>>,
}

impl Entrance {
    fn sign(scene: &Scene, handle: Handle) -> (ControlId, Option<ScreenId>) {
        (scene.identity(handle).control, scene.snapshot[handle].role.is_field().then_some(scene.screen))
    }

    fn knows(&self, scene: &Scene, handle: Handle) -> bool {
        self.signs.contains(&Self::sign(scene, handle))
    }
}

/// One page of signing in. It has at least one of its two fields.
struct Form {
    username: Option<Handle>,
    password: Option<Handle>,
    scope: Handle,
}

impl Form {
    /// `expected` says that something has just led to signing in, so that the form need not say so.
    fn find(scene: &Scene, entrance: &Entrance, expected: bool) -> Option<Self> {
        let snapshot = &scene.snapshot;
        let mut fields = snapshot.usable().filter(|(_, widget)| widget.is_password() || is_username(widget));
        fields.find_map(|(field, _)| {
            let scope = snapshot.enclosing(field, Role::Form).or(snapshot.modal()).unwrap_or(Handle::ROOT);
            let typed = snapshot
                .subtree(scope)
                .filter(|(_, widget)| widget.can.contains(Abilities::TYPE) && widget.is_usable());
            let (passwords, others): (Vec<_>, Vec<_>) = typed.partition(|(_, widget)| widget.is_password());
            let is_new = |widget: &Widget| {
                widget.field.as_ref().is_some_and(|field| field.autocomplete == "new-password")
            };
            if passwords.len() > 1
                || others.len() > passwords.len() + 1
                || passwords.iter().any(|(_, widget)| is_new(widget))
            {
                return None;
            }
            let username = others.iter().find(|(_, widget)| is_username(widget)).or(others.first());
            let form = Self {
                username: username.map(|(handle, _)| *handle),
                password: passwords.first().map(|(handle, _)| *handle),
                scope,
            };
            let button =
                form.button(snapshot).map(|button| Ideas::of(&snapshot[button].name)).unwrap_or_default();
            let is_whole = form.username.is_some() && form.password.is_some();
            let is_titled = Ideas::of(scene.name()).contains(Ideas::SIGN_IN);
            let is_likely = (is_titled && (is_whole || button.contains(Ideas::GO_ON)))
                || (expected && form.password.is_some());
            // The account's own pages ask for the password too, and there it would confirm a change.
            let changes = Ideas::CHANGE | Ideas::DELETE | Ideas::CLOSE | Ideas::LEAVE;
            let has_other_purpose = || {
                button.intersects(changes | Ideas::CREATE)
                    || snapshot.usable().any(|(_, widget)| signs_out(widget))
            };
            let says_so = button.contains(Ideas::SIGN_IN) && !button.intersects(changes | Ideas::SIGN_OUT);
            (says_so || (is_likely && !has_other_purpose()) || entrance.knows(scene, field)).then_some(form)
        })
    }

    fn button(&self, snapshot: &Snapshot) -> Option<Handle> {
        let last_field = self.password.max(self.username)?;
        let buttons = snapshot.subtree(self.scope).filter(|&(handle, widget)| {
            handle > last_field && widget.role == Role::Button && !widget.covered
        });
        let says_so =
            |widget: &Widget| leads_to_sign_in(widget) || Ideas::of(&widget.name).contains(Ideas::GO_ON);
        buttons
            .rev()
            .filter(|(_, widget)| widget.submits || says_so(widget))
            .max_by_key(|(_, widget)| (widget.submits, says_so(widget)))
            .map(|(handle, _)| handle)
    }
}

impl Session<'_> {
    /// Adds what signing in brought to `seen`.
    pub fn sign_in_if_asked(&mut self, seen: &mut Seen, after_reset: bool) -> Result<()> {
        let (Some(account), Some(_)) = (&self.settings.account, &self.scene) else { return Ok(()) };
        let refusal = match account.steps.as_slice() {
            [] => self.sign_in_by_form(account, seen, after_reset)?,
            steps => self.sign_in_by_steps(account, steps, seen, after_reset)?,
        };
        let has_worked = self.entrance.has_worked;
        match refusal {
            None if seen.signed_in => {
                self.entrance.has_worked = true;
                self.app.driver.save_session()?;
            }
            // The server may only have been busy, or the form stale: the next reset will tell.
            Some(_) if has_worked && !after_reset => self.scene = None,
            _ if has_worked && after_reset => self.use_earlier_session(refusal, seen)?,
            Some(reason) => return Err(ExploreError::SignIn(reason)),
            None if after_reset => {
                self.note(Note::new("sign-in", "The start page has no sign-in form and no link to one"))?
            }
            None => {}
        }
        Ok(())
    }

    /// Exploring can break the way in, by what it deletes on the server. The last session may still be good.
    fn use_earlier_session(&mut self, refusal: Option<String>, seen: &mut Seen) -> Result<()> {
        if self.scene.is_some() && self.app.driver.restore_session()? {
            self.note(Note::new("sign-in", "Signing in stopped working, so an earlier session was used"))?;
            self.enter(Action::global(Gesture::Home), seen)?;
        }
        let is_asked = self.scene.as_ref().is_some_and(|scene| {
            scene.snapshot.usable().any(|(control, _)| self.entrance.knows(scene, control))
        });
        refusal.filter(|_| is_asked).map_or(Ok(()), |reason| Err(ExploreError::SignIn(reason)))
    }

    /// Returns the reason if the app would not have it.
    fn sign_in_by_form(
        &mut self,
        account: &Account,
        seen: &mut Seen,
        after_reset: bool,
    ) -> Result<Option<String>> {
        let (mut expected, mut sent_password) = (after_reset, false);
        for page in 0..=MOST_PAGES {
            let Some(scene) = self.scene.clone() else { break };
            let Some(form) = Form::find(&scene, &self.entrance, expected && !sent_password) else {
                let is_way_in = |&(handle, widget): &(Handle, &Widget)| {
                    if after_reset { leads_to_sign_in(widget) } else { self.entrance.knows(&scene, handle) }
                };
                let Some((link, _)) = scene.snapshot.usable().find(is_way_in).filter(|_| page == 0) else {
                    break;
                };
                self.enter(Action::on(link, Gesture::Click), seen)?;
                if self.scene.as_ref().is_some_and(|next| Form::find(next, &self.entrance, true).is_some()) {
                    self.entrance.signs.insert(Entrance::sign(&scene, link));
                }
                expected = true;
                continue;
            };
            if sent_password || page == MOST_PAGES {
                // A slow answer may still be on its way.
                if self.app.driver.wait()?
                    && self
                        .look_again(seen)?
                        .is_none_or(|now| Form::find(&now, &self.entrance, false).is_none())
                {
                    break;
                }
                return Ok(Some(refusal(&scene.snapshot, account)));
            }
            self.entrance.signs.extend(
                form.username.iter().chain(&form.password).map(|&field| Entrance::sign(&scene, field)),
            );
            sent_password = form.password.is_some();
            (expected, seen.signed_in) = (true, true);
            self.send_form(account, seen)?;
        }
        Ok(None)
    }

    /// Each step may redraw the page, so the form is looked for again before the next.
    fn send_form(&mut self, account: &Account, seen: &mut Seen) -> Result<()> {
        for part in 0..3 {
            let Some(scene) = self.scene.clone() else { break };
            let Some(form) = Form::find(&scene, &self.entrance, false) else { break };
            let action = match (part, form.button(&scene.snapshot)) {
                (0, _) => form.username.map(|field| Action::on(field, Gesture::typing(&account.username))),
                (1, _) => form.password.map(|field| Action::on(field, Gesture::typing(&account.password))),
                (_, Some(button)) => Some(Action::on(button, Gesture::Click)),
                (_, None) => {
                    form.password.or(form.username).map(|field| Action::on(field, Gesture::key("Enter")))
                }
            };
            action.into_iter().try_for_each(|action| self.enter(action, seen))?;
        }
        Ok(())
    }

    fn sign_in_by_steps(
        &mut self,
        account: &Account,
        steps: &[SignInStep],
        seen: &mut Seen,
        after_reset: bool,
    ) -> Result<Option<String>> {
        let first_control = |scene: &Scene| given_action(&scene.snapshot, &steps[0], account)?.target;
        let is_asked = |session: &Self| {
            let scene = session.scene.as_ref();
            scene.is_some_and(|scene| {
                first_control(scene).is_some_and(|control| session.entrance.knows(scene, control))
            })
        };
        if !after_reset && !is_asked(self) {
            return Ok(None);
        }
        self.entrance
            .signs
            .extend(self.scene.iter().filter_map(|scene| Some(Entrance::sign(scene, first_control(scene)?))));
        seen.signed_in = true;
        for (index, step) in steps.iter().enumerate() {
            let find = |scene: Option<Arc<Scene>>| given_action(&scene?.snapshot, step, account);
            let mut action = find(self.scene.clone());
            if action.is_none() && self.app.driver.wait()? {
                action = find(self.look_again(seen)?);
            }
            let Some(action) = action else {
                let names = self
                    .scene
                    .iter()
                    .flat_map(|scene| scene.snapshot.usable())
                    .map(|(_, widget)| format!("{:?}", widget.name));
                let shown = one_line(&names.collect::<Vec<_>>().join(", "), 300);
                return Ok(Some(format!(
                    "sign-in step {} names no control on the page, which has: {shown}",
                    index + 1
                )));
            };
            self.enter(action, seen)?;
        }
        Ok(self.scene.as_ref().filter(|_| is_asked(self)).map(|scene| refusal(&scene.snapshot, account)))
    }

    fn enter(&mut self, action: Action, seen: &mut Seen) -> Result<()> {
        let mut told = action.clone();
        let password = self.settings.account.as_ref().map_or("", |account| &account.password);
        if let (Gesture::Type { text, .. }, false) = (&mut told.gesture, password.is_empty()) {
            *text = text.replace(password, HIDDEN);
        }
        let purpose = if self.purpose == Purpose::Explore { Purpose::SignIn } else { self.purpose };
        let wanted = self.scene.clone().filter(|_| self.entrance.transcript.is_some());
        let line = wanted.map(|scene| self.transcribe(&action, told.located(&scene.snapshot))).transpose()?;
        let done = self.perform(&action, &told, ValueClass::Valid, purpose)?;
        if let Some((transcript, line)) = self.entrance.transcript.as_mut().zip(line) {
            transcript.push(Transcribed { loads: done.loaded, ..line });
        }
        seen.failures.extend(done.failures);
        Ok(())
    }

    fn look_again(&mut self, seen: &mut Seen) -> Result<Option<Arc<Scene>>> {
        seen.failures.extend(self.look()?.failures);
        Ok(self.scene.clone())
    }
}

fn given_action(snapshot: &Snapshot, step: &SignInStep, account: &Account) -> Option<Action> {
    let (name, ability, gesture) = match step {
        SignInStep::Click { click } => (click, Abilities::CLICK, Gesture::Click),
        SignInStep::Choose { choose, r#in } => {
            (r#in, Abilities::SELECT, Gesture::Select { option: choose.clone() })
        }
        SignInStep::Press { press } => return Some(Action::global(Gesture::key(press))),
        SignInStep::Type { r#type, into } => {
            let text =
                r#type.replace("{username}", &account.username).replace("{password}", &account.password);
            (into, Abilities::TYPE, Gesture::typing(text))
        }
    };
    let bare = |text: &str| text.trim_end_matches([':', '*', ' ']).to_lowercase();
    let mut able = snapshot.usable().filter(|(_, widget)| widget.can.contains(ability));
    let by_name = able.clone().filter(|(_, widget)| bare(&widget.name) == bare(name));
    let by_key = || {
        able.find(|(_, widget)| widget.hint == *name || label_of(widget).split(' ').any(|word| word == name))
    };
    // A link that opens the form often has the name of the button that sends it.
    by_name
        .max_by_key(|(handle, widget)| (widget.submits, std::cmp::Reverse(*handle)))
        .or_else(by_key)
        .map(|(handle, _)| Action::on(handle, gesture))
}

fn refusal(snapshot: &Snapshot, account: &Account) -> String {
    let alert = snapshot.iter().find(|(_, widget)| widget.role == Role::Alert);
    let said =
        alert.and_then(|(alert, _)| snapshot.subtree(alert).find(|(_, widget)| !widget.name.is_empty()));
    let quote = said
        .map(|(_, widget)| format!(" (the app says {:?})", one_line(&widget.name, 200)))
        .unwrap_or_default();
    format!(
        "the sign-in form came back for {:?}{quote}; check the username and the password",
        account.username
    )
}
