//! What must not be pressed: links out of the app, what `avoid` rules name, and whatever would change or
//! delete the account that is signed in.
//!
//! The account is judged from one snapshot. `identity` finds who is signed in, `groups` cuts the screen into fields
//! and their buttons, `page` tells whose account the page is about, `credentials` which fields hold the own password
//! and address, and `account` what is forbidden. Where nothing tells, a control of the own page is left alone.

mod account;
mod address;
mod control;
mod credentials;
mod groups;
mod identity;
mod others;
mod own_page;
mod page;
mod questions;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use statewalk_ui::text::{without_origin, words};
use statewalk_ui::{Action, Gesture, Handle, Role, Snapshot, Widget, WindowKind};
use url::Url;

use crate::{Settings, wording};
use address::ParsedAddress;
use identity::SignedInUser;

pub use identity::{leads_to_sign_in, signs_out};

wording!(CAMEL = r"(?-i)([a-z])([A-Z])");

/// Those of these controls that must not be worked.
pub fn forbidden(snapshot: &Snapshot, controls: &[Handle], settings: &Settings) -> Vec<Handle> {
    let guard = Guard::new(snapshot, settings);
    controls.iter().copied().filter(|&control| guard.forbids(control)).collect()
}

/// The rules as they apply to one snapshot.
pub struct Guard<'a> {
    snapshot: &'a Snapshot,
    settings: &'a Settings,
    /// The widgets that would harm the account, in their order.
    harmful: Vec<Handle>,
}

impl<'a> Guard<'a> {
    pub fn new(snapshot: &'a Snapshot, settings: &'a Settings) -> Self {
        let identity = SignedInUser::of(snapshot.page_behind.as_deref().unwrap_or(snapshot), settings);
        let harmful = identity.map(|identity| account::harmful(snapshot, &identity)).unwrap_or_default();
        Self { snapshot, settings, harmful }
    }

    pub fn allows(&self, action: &Action) -> bool {
        if let Gesture::Open { address } = &action.gesture {
            return self.may_open_address(address);
        }
        let Some(target) = action.target else {
            // A shortcut could do what a forbidden control does.
            let is_shortcut =
                matches!(&action.gesture, Gesture::Key { key } if key != "Escape" && key != "Back");
            let is_forbidden = |(handle, widget): (Handle, &Widget)| match widget.role {
                // The arrow keys may have marked it.
                Role::Option | Role::MenuItem => self.forbids(handle),
                _ => self.harms_account(handle) || self.is_avoided(widget),
            };
            return !is_shortcut || !self.snapshot.usable().any(is_forbidden);
        };
        // Enter in a field presses its form's first button.
        let is_key = matches!(action.gesture, Gesture::Key { .. });
        let form = if is_key { self.snapshot.enclosing(target, Role::Form) } else { None };
        let pressed = form.and_then(|form| self.snapshot.subtree(form).find(|(_, widget)| widget.submits));
        let touched = [Some(target), action.onto, pressed.map(|(button, _)| button)];
        touched.into_iter().flatten().all(|handle| self.may_touch(handle))
    }

    /// No control stands before an address to say what it does, so its words must, or a control that sends to it.
    pub fn may_open_address(&self, address: &str) -> bool {
        let spoken = words(&CAMEL.replace_all(address, "$1 $2")).join(" ");
        let mut patterns = self.settings.avoid.iter().flat_map(|rule| rule.url.iter().chain(&rule.control));
        let is_here = without_origin(&self.snapshot.url) == address;
        let is_sent_to = |&handle: &Handle| self.snapshot[handle].clues.iter().any(|clue| clue == address);
        !(patterns.any(|pattern| pattern.matches(address) || pattern.matches(&spoken))
            || ParsedAddress::parse(address).may_do_harm()
            || (!is_here && self.harmful.iter().any(is_sent_to)))
    }

    /// Whether the window has an address bar that a person could use now.
    pub fn may_open(&self) -> bool {
        self.snapshot.window == WindowKind::Main && self.snapshot.has_browser()
    }

    pub fn may_touch(&self, handle: Handle) -> bool {
        self.stays_inside(&self.snapshot[handle].link) && !self.forbids(handle)
    }

    /// By an avoid rule, or for the account's sake. What is done to a part of a control is done to the control.
    fn forbids(&self, handle: Handle) -> bool {
        let widget = &self.snapshot[handle];
        let mut around = self.snapshot.ancestors(handle).filter(|&outer| self.snapshot[outer].is_control());
        (self.settings.has_given_session && signs_out(widget))
            || self.harms_account(handle)
            || self.is_avoided(widget)
            || around.any(|outer| {
                self.is_avoided(&self.snapshot[outer]) || (!widget.is_control() && self.harms_account(outer))
            })
    }

    fn harms_account(&self, handle: Handle) -> bool {
        self.harmful.binary_search(&handle).is_ok()
    }

    fn is_avoided(&self, widget: &Widget) -> bool {
        let here = &self.snapshot.url;
        self.settings.avoid.iter().any(|rule| match (&rule.control, &rule.url) {
            (Some(control), url) => {
                (control.matches(&widget.name) || control.matches(&widget.hint))
                    && url.as_ref().is_none_or(|url| url.matches(here))
            }
            (None, Some(url)) => url.matches(here) || url.matches(&widget.link),
            (None, None) => false,
        })
    }

    fn stays_inside(&self, link: &str) -> bool {
        link.is_empty()
            || Url::parse(link).ok().is_none_or(|url| match url.scheme() {
                "http" | "https" => self.settings.origins.contains(&url.origin()),
                scheme => matches!(scheme, "javascript" | "blob" | "data" | "about"),
            })
    }
}
