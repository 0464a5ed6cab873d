//! Finds the controls for signing in on a screen: the form itself, or those that the user's own steps name.

use std::collections::HashSet;

use statewalk_model::words::{CHANGE, CREATE, ENDING, GO_ON, Meanings, SIGN_IN, SIGN_OUT};
use statewalk_model::{ControlId, ObservedScreen, ScreenId};
use statewalk_ui::{Abilities, Action, Gesture, Handle, Role, Snapshot, Widget};

use crate::forms::{is_username, label_of};
use crate::guard::{leads_to_sign_in, signs_out};
use crate::{Account, SignInStep};

/// The controls that are known to show only to someone who is signed out. A field counts on its own screen alone.
#[derive(Default)]
pub struct SignedOutControls(HashSet<(ControlId, Option<ScreenId>)>);

impl SignedOutControls {
    fn key(observed: &ObservedScreen, handle: Handle) -> (ControlId, Option<ScreenId>) {
        let is_field = observed.snapshot[handle].role.is_field();
        (observed.identity(handle).control, is_field.then_some(observed.screen))
    }

    pub fn add(&mut self, observed: &ObservedScreen, handle: Handle) {
        self.0.insert(Self::key(observed, handle));
    }

    pub fn has(&self, observed: &ObservedScreen, handle: Handle) -> bool {
        self.0.contains(&Self::key(observed, handle))
    }

    /// The first of them that can be used on the screen.
    pub fn first_on(&self, observed: &ObservedScreen) -> Option<Handle> {
        observed.snapshot.usable().map(|(control, _)| control).find(|&control| self.has(observed, control))
    }
}

/// One page of signing in. It has at least one of its two fields.
pub struct SignInForm {
    pub username: Option<Handle>,
    pub password: Option<Handle>,
    scope: Handle,
}

impl SignInForm {
    /// `expected` says that something has just led to signing in, so that the form need not say so.
    pub fn find(observed: &ObservedScreen, known: &SignedOutControls, expected: bool) -> Option<Self> {
        let snapshot = &observed.snapshot;
        let mut fields = snapshot.usable().filter(|(_, widget)| widget.is_password() || is_username(widget));
        fields.find_map(|(field, _)| {
            let scope = snapshot.enclosing(field, Role::Form).or(snapshot.modal()).unwrap_or(Handle::ROOT);
            let takes_text = |widget: &Widget| widget.can.contains(Abilities::TYPE) && widget.is_usable();
            let typed = snapshot.subtree(scope).filter(|(_, widget)| takes_text(widget));
            let (passwords, others): (Vec<_>, Vec<_>) = typed.partition(|(_, widget)| widget.is_password());
            let sets_password = passwords.iter().any(|(_, widget)| widget.autocompletes("new-password"));
            if passwords.len() > 1 || others.len() > passwords.len() + 1 || sets_password {
                return None;
            }
            let username = others.iter().find(|(_, widget)| is_username(widget)).or(others.first());
            let [username, password] = [username, passwords.first()].map(|found| Some(found?.0));
            let form = Self { username, password, scope };
            let button = Meanings::of(form.button(snapshot).map_or("", |button| &snapshot[button].name));
            let is_whole = form.username.is_some() && form.password.is_some();
            let is_titled = Meanings::of(observed.name()).contains(SIGN_IN);
            let is_likely =
                (is_titled && (is_whole || button.contains(GO_ON))) || (expected && form.password.is_some());
            // The account's own pages ask for the password too, and there it would confirm a change.
            let changes = CHANGE | ENDING;
            let has_other_purpose = || {
                button.intersects(changes | CREATE) || snapshot.usable().any(|(_, widget)| signs_out(widget))
            };
            let says_so = button.contains(SIGN_IN) && !button.intersects(changes | SIGN_OUT);
            (says_so || (is_likely && !has_other_purpose()) || known.has(observed, field)).then_some(form)
        })
    }

    /// The button that sends the form.
    pub fn button(&self, snapshot: &Snapshot) -> Option<Handle> {
        let last_field = self.password.max(self.username)?;
        let buttons = snapshot.subtree(self.scope).filter(|&(handle, widget)| {
            handle > last_field && widget.role == Role::Button && !widget.covered
        });
        let says_so =
            |widget: &Widget| leads_to_sign_in(widget) || Meanings::of(&widget.name).contains(GO_ON);
        buttons
            .rev()
            .filter(|(_, widget)| widget.submits || says_so(widget))
            .max_by_key(|(_, widget)| (widget.submits, says_so(widget)))
            .map(|(handle, _)| handle)
    }
}

/// The action for one of the user's own steps, if its control is shown.
pub fn given_action(snapshot: &Snapshot, step: &SignInStep, account: &Account) -> Option<Action> {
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
