//! What must not be pressed: links out of the app, what `avoid` rules name, and whatever would change or
//! delete the account that is signed in.

use std::ops::Range;

use regex::Regex;
use statewalk_ui::text::words;
use statewalk_ui::{Action, Gesture, Handle, Role, Snapshot, Widget, WindowKind};
use url::Url;

use crate::forms::is_username;
use crate::{Settings, wording};

wording!(
    SIGN_OUT = r"\b(log|sign) ?-?(out|off)\b|abmelden|ausloggen|d[ée]connex|déconnecter|cerrar ses|выйти|ログアウト|退出"
);
wording!(
    ENDS_ACCOUNT =
        r"\b(delete|remove|close|deactivate|disable|cancel|terminate|erase)\b.{0,12}\b(account|profile)\b",
    r"|\b(enable|disable|set ?up|turn o\w+)\b.{0,4}\b(2fa|mfa|two.factor)"
);
wording!(REMOVES = r"\b(delet|remov|destroy|deactivat|suspend|disabl|ban\b)");
wording!(ABOUT_ACCOUNTS = r"user|account|member|people|staff|team|profile");
wording!(
    OWN_ACCOUNT =
        r"\b(my|your|edit|update) (account|profile)\b|\baccount (settings|details)\b|^(account|profile)$"
);
wording!(GREETING = r"^(?:welcome(?: back)?|hello|hi|(?:logged|signed) in as)\b[\s,:]*([\w.@+-]*\w)?");
wording!(IN_BRACKETS = r"\(\s*([\w.@+-]+)?\s*\)");
wording!(CAMEL = r"(?-i)([a-z])([A-Z])");
wording!(BACKS_OUT = r"^(cancel|close|back|no\b|not now|dismiss|[x×✕]$)");

/// In widgets.
const GREETING_DISTANCE: usize = 10;

pub fn signs_out(widget: &Widget) -> bool {
    widget.name.len() < 40 && SIGN_OUT.is_match(&widget.name)
}

/// Those of these controls that must not be worked.
pub fn forbidden(snapshot: &Snapshot, controls: &[Handle], settings: &Settings) -> Vec<Handle> {
    let guard = Guard::new(snapshot, settings);
    controls.iter().copied().filter(|&control| guard.forbids(control)).collect()
}

/// The rules as they apply to one snapshot.
pub struct Guard<'a> {
    snapshot: &'a Snapshot,
    settings: &'a Settings,
    is_signed_in: bool,
    /// Runs of widgets that are about the account. Only links and ways out are worked there.
    account_parts: Vec<Range<usize>>,
}

impl<'a> Guard<'a> {
    pub fn new(snapshot: &'a Snapshot, settings: &'a Settings) -> Self {
        let is_signed_in = settings.account.is_some() || settings.has_given_session;
        let username = settings
            .account
            .as_ref()
            .map(|account| account.username.as_str())
            .filter(|name| !name.is_empty());
        let username = username.or_else(|| greeted(snapshot));
        let account_parts = match username {
            _ if is_signed_in => account_parts(snapshot, username),
            // An app that lets anyone in may be changed at will, but is not to lose the account that it does so
            // with, nor that account's name and password.
            Some(name) if asks_to_remove(snapshot, name) => {
                vec![snapshot.span(snapshot.modal().unwrap_or(Handle::ROOT))]
            }
            Some(name) => {
                let is_credential =
                    |widget: &Widget| widget.is_password() || (is_username(widget) && widget.value == name);
                let about = account_parts(snapshot, username).into_iter().flatten();
                about
                    .filter(|&index| is_credential(&snapshot[Handle(index)]))
                    .map(|index| index..index + 1)
                    .collect()
            }
            None => Vec::new(),
        };
        Self { snapshot, settings, is_signed_in, account_parts }
    }

    pub fn allows(&self, action: &Action) -> bool {
        if let Gesture::Open { address } = &action.gesture {
            return self.may_open_address(address);
        }
        let Some(target) = action.target else {
            // A shortcut could do what a forbidden control does.
            let is_shortcut =
                matches!(&action.gesture, Gesture::Key { key } if key != "Escape" && key != "Back");
            return !is_shortcut || self.snapshot.usable().all(|(_, widget)| !self.is_avoided(widget));
        };
        // Enter in a field presses its form's first button.
        let pressed = matches!(action.gesture, Gesture::Key { .. }).then(|| {
            let form = self.snapshot.enclosing(target, Role::Form)?;
            self.snapshot.subtree(form).find(|(_, widget)| widget.submits).map(|(handle, _)| handle)
        });
        [Some(target), action.onto, pressed.flatten()]
            .into_iter()
            .flatten()
            .all(|handle| self.may_touch(handle))
    }

    /// No control stands before an address to say what it does, so its words must.
    pub fn may_open_address(&self, address: &str) -> bool {
        let spaced = CAMEL.replace_all(address, "$1 $2");
        let forwards = words(&spaced).collect::<Vec<_>>().join(" ");
        let backwards = forwards.rsplit(' ').collect::<Vec<_>>().join(" ");
        let mut patterns = self.settings.avoid.iter().flat_map(|rule| rule.url.iter().chain(&rule.control));
        let harms =
            |words: &str| [&SIGN_OUT, &REMOVES, &ENDS_ACCOUNT].iter().any(|wording| wording.is_match(words));
        !(patterns.any(|pattern| pattern.matches(address) || pattern.matches(&forwards))
            || harms(&forwards)
            || harms(&backwards))
    }

    /// Whether the window has an address bar that a person could use now.
    pub fn may_open(&self) -> bool {
        self.snapshot.window == WindowKind::Main && self.snapshot.has_browser()
    }

    pub fn may_touch(&self, handle: Handle) -> bool {
        self.stays_inside(&self.snapshot[handle].link) && !self.forbids(handle)
    }

    /// By an avoid rule, or for the account's sake.
    fn forbids(&self, handle: Handle) -> bool {
        let widget = &self.snapshot[handle];
        let is_harmless = || {
            let only_leads = matches!(widget.role, Role::Link | Role::Tab | Role::Backdrop)
                && !REMOVES.is_match(&widget.name);
            only_leads || BACKS_OUT.is_match(&widget.name) || self.snapshot.in_furniture(handle)
        };
        let harms_account = (self.is_signed_in && ENDS_ACCOUNT.is_match(&widget.name))
            || (self.settings.has_given_session && signs_out(widget))
            || (self.account_parts.iter().any(|part| part.contains(&handle.0)) && !is_harmless());
        let around = || {
            self.snapshot
                .ancestors(handle)
                .map(|outer| &self.snapshot[outer])
                .filter(|outer| outer.is_control())
        };
        harms_account || self.is_avoided(widget) || around().any(|outer| self.is_avoided(outer))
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

/// The name by which the app greets someone, just before its control for signing out.
fn greeted(snapshot: &Snapshot) -> Option<&str> {
    let (out, _) = snapshot.iter().find(|(_, widget)| widget.is_control() && signs_out(widget))?;
    let near = &snapshot.widgets()[out.0.saturating_sub(GREETING_DISTANCE)..out.0];
    let (index, found) = near
        .iter()
        .enumerate()
        .find_map(|(index, widget)| Some((index, GREETING.captures(&widget.name)?)))?;
    // A full name may be followed by the one that signs in. What has markup of its own comes after the text.
    let bracketed = IN_BRACKETS.captures(&near[index].name);
    let marked_up = near.get(index + 1 + usize::from(bracketed.is_some()));
    let name = match &bracketed {
        Some(bracketed) => bracketed.get(1).map(|name| name.as_str()),
        None => found.get(1).map(|name| name.as_str()),
    };
    name.or_else(|| Some(marked_up?.name.as_str())).filter(|name| !name.is_empty())
}

/// The top dialog or the page, without its furniture.
fn content(snapshot: &Snapshot) -> impl Iterator<Item = (Handle, &Widget)> {
    snapshot
        .subtree(snapshot.modal().unwrap_or(Handle::ROOT))
        .filter(|(handle, _)| !snapshot.in_furniture(*handle))
}

fn is_titled(snapshot: &Snapshot, wording: &Regex) -> bool {
    content(snapshot).any(|(_, widget)| {
        matches!(widget.role, Role::Window | Role::Dialog | Role::Heading) && wording.is_match(&widget.name)
    })
}

fn lists_accounts(snapshot: &Snapshot) -> bool {
    ABOUT_ACCOUNTS.is_match(&snapshot.url) || is_titled(snapshot, &ABOUT_ACCOUNTS)
}

fn asks_to_remove(snapshot: &Snapshot, username: &str) -> bool {
    content(snapshot).any(|(_, widget)| {
        mentions(&widget.name, username)
            && !widget.role.is_field()
            && (REMOVES.is_match(&widget.name) || is_titled(snapshot, &REMOVES))
            && (snapshot.modal().is_some()
                || ABOUT_ACCOUNTS.is_match(&widget.name)
                || lists_accounts(snapshot))
    })
}

fn account_parts(snapshot: &Snapshot, username: Option<&str>) -> Vec<Range<usize>> {
    let top = snapshot.modal().unwrap_or(Handle::ROOT);
    if username.is_some_and(|name| asks_to_remove(snapshot, name)) {
        return vec![snapshot.span(top)];
    }
    let form_of = |handle| snapshot.enclosing(handle, Role::Form).unwrap_or(top);
    let (is_own_page, lists_accounts) = (is_titled(snapshot, &OWN_ACCOUNT), lists_accounts(snapshot));
    let mut parts = Vec::new();
    for (handle, widget) in content(snapshot) {
        if widget.is_password() {
            // A form that asks for a password and for no name is about the one who is signed in.
            let form = form_of(handle);
            if !snapshot.subtree(form).any(|(_, other)| is_username(other)) {
                parts.push(snapshot.span(form));
            }
        } else if is_username(widget)
            && !widget.value.is_empty()
            && (is_own_page || Some(widget.value.as_str()) == username)
        {
            parts.push(snapshot.span(form_of(handle)));
        } else if matches!(widget.role, Role::Dialog | Role::Heading)
            && ENDS_ACCOUNT.is_match(&widget.name)
            && handle.0 <= top.0 + 1
        {
            parts.push(snapshot.span(top));
        } else if username.is_some_and(|name| mentions(&widget.name, name))
            && !widget.role.is_field()
            && let Some(row) = snapshot.enclosing(handle, Role::Row).filter(|_| lists_accounts)
        {
            parts.push(snapshot.span(row));
            parts.extend(select_all_boxes(snapshot, row).map(|each| snapshot.span(each)));
        }
    }
    parts
}

/// Whether the name stands in the text as a word of its own.
pub fn mentions(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + name.len()..].starts_with(char::is_alphanumeric)
    })
}

/// The controls that would select a row along with all the others: those that say so, and a box in the head.
fn select_all_boxes(snapshot: &Snapshot, row: Handle) -> impl Iterator<Item = Handle> {
    wording!(ALL = r"\ball\b");
    let head = snapshot.parent(row).and_then(|list| snapshot.children(list).next());
    let in_head = move |handle: Handle| head.is_some_and(|head| snapshot.span(head).contains(&handle.0));
    snapshot
        .usable()
        .filter(move |&(handle, widget)| {
            ALL.is_match(&widget.name) || (widget.role == Role::Checkbox && in_head(handle))
        })
        .map(|(handle, _)| handle)
}

#[cfg(test)]
mod tests {
    use statewalk_ui::{Abilities, Field};

    use super::*;

    /// The controls that may not be touched on a page with this greeting, whose texts are parted by bars.
    fn forbidden(greeting: &str, content: &[Widget]) -> Vec<String> {
        let banner = [
            Widget::new(0, Role::Window, "Club", Abilities::empty()),
            Widget::new(1, Role::Banner, "", Abilities::empty()),
        ];
        let texts = greeting.split('|').map(|text| Widget::new(2, Role::Text, text, Abilities::empty()));
        let out = Widget::new(2, Role::Button, "Log out", Abilities::CLICK);
        let widgets = banner.into_iter().chain(texts).chain([out]).chain(content.iter().cloned());
        let snapshot = Snapshot::new("http://a/page".into(), WindowKind::Main, widgets.collect());
        let settings = Settings::default();
        let guard = Guard::new(&snapshot, &settings);
        let forbidden = snapshot.usable().filter(|(handle, _)| !guard.may_touch(*handle));
        forbidden.map(|(_, widget)| widget.name.clone()).collect()
    }

    #[test]
    fn the_account_that_the_app_greets_is_not_removed() {
        let asking = |question: &str| {
            [
                Widget::new(1, Role::Text, question, Abilities::empty()),
                Widget::new(1, Role::Button, "Yes", Abilities::CLICK),
            ]
        };
        assert_eq!(forbidden("Signed in as ada.", &asking("Delete the user ada?")), ["Yes"]);
        assert!(forbidden("Signed in as ada.", &asking("Delete the user adam?")).is_empty());
    }

    #[test]
    fn the_account_that_the_app_greets_keeps_its_name_and_password() {
        let field = |name: &str, kind: &str, value: &str| Widget {
            value: value.into(),
            field: Some(Box::new(Field { kind: kind.into(), ..Field::default() })),
            ..Widget::new(2, Role::Textbox, name, Abilities::TYPE)
        };
        let form_of = |user: &str| {
            [
                Widget::new(1, Role::Form, "", Abilities::empty()),
                field("Username", "text", user),
                field("Password", "password", ""),
                field("Town", "text", ""),
                Widget::new(2, Role::Button, "Save", Abilities::CLICK),
            ]
        };
        for greeting in
            ["Welcome, ada", "Hi, !|ada", "Logged in as Ada King (ada)", "Logged in as ( )|Ada King|ada"]
        {
            assert_eq!(forbidden(greeting, &form_of("ada")), ["Username", "Password"]);
            assert!(forbidden(greeting, &form_of("bo")).is_empty());
        }
    }

    #[test]
    fn an_address_that_says_it_does_harm_is_not_opened() {
        let (snapshot, settings) =
            (Snapshot::new(String::new(), WindowKind::Main, Vec::new()), Settings::default());
        let guard = Guard::new(&snapshot, &settings);
        for address in
            ["/sign_out", "/userLogout", "/?do=delete", "/account/close", "/2fa/enable", "/user/destroy"]
        {
            assert!(!guard.may_open_address(address), "{address}");
        }
        assert!(guard.may_open_address("/account/orders?tab=open"));
    }
}
