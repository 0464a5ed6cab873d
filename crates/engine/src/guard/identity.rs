//! Whether somebody is signed in, and what the app calls them.

use itertools::Itertools;
use statewalk_model::words::{
    CHANGE, CREATE, DELETE, GREETING, Meanings, OWN, PASSWORD, PROFILE, SETTINGS, SIGN_IN, SIGN_OUT,
    is_greeting_word, is_spaceless, mentions, word_count,
};
use statewalk_ui::{Abilities, Handle, Role, Snapshot, Widget};

use super::address::ParsedAddress;
use crate::secrets::HIDDEN;
use crate::{Settings, wording};

wording!(IN_BRACKETS = r"[(（]\s*([\w.@+-]+)?\s*[)）]");
wording!(EMAIL_ADDRESS = r"[\w.+-]+@[\w-]+(\.[\w-]+)*");

/// In widgets: from a greeting to the control for signing out, or from the top of a page that has none.
const GREETING_DISTANCE: usize = 10;
const TOP_OF_PAGE: usize = 40;
/// In words.
const LONGEST_LABEL: usize = 6;
const LONGEST_GREETING: usize = 8;

pub fn has_email_address(text: &str) -> bool {
    EMAIL_ADDRESS.is_match(text)
}

/// What a control's short label says, and the end of the address that it leads to.
fn purpose(widget: &Widget) -> Meanings {
    let path = widget.link.trim_end_matches('/').split('?').next().unwrap_or_default();
    let mut meanings = Meanings::of(path.rsplit('/').next().unwrap_or_default());
    if word_count(&widget.name) <= LONGEST_LABEL {
        meanings |= Meanings::of(&widget.name);
    }
    meanings | widget.clues.iter().map(|clue| Meanings::of(clue) & (SIGN_IN | SIGN_OUT)).collect()
}

pub fn signs_out(widget: &Widget) -> bool {
    !widget.role.is_field() && purpose(widget).contains(SIGN_OUT)
}

pub fn leads_to_sign_in(widget: &Widget) -> bool {
    let (meanings, label) = (purpose(widget), Meanings::of(&widget.name));
    // "Sign up" and "Forgot your password?" often have the sign-in link's class.
    let is_neighbour = label.intersects(CREATE | PASSWORD) && !label.contains(SIGN_IN);
    !is_neighbour
        && widget.can.contains(Abilities::CLICK)
        && !widget.role.is_field()
        && meanings.contains(SIGN_IN)
        && !meanings.intersects(SIGN_OUT | GREETING | DELETE | CHANGE)
}

/// The account that is signed in. With a stored session that the app does not greet, it has no name.
pub struct SignedInUser {
    names: Vec<String>,
    /// What stands for it in addresses, such as the 7 of `/users/7`.
    ids: Vec<String>,
}

impl SignedInUser {
    /// Nothing if nobody is signed in.
    pub fn of(snapshot: &Snapshot, settings: &Settings) -> Option<Self> {
        let sign_out = snapshot.iter().find(|(_, widget)| widget.is_control() && signs_out(widget));
        let sign_out = sign_out.map(|(handle, _)| handle);
        let mut names = greeted(snapshot, sign_out, settings.account.is_none());
        let is_greeted =
            || !names.is_empty() && !snapshot.usable().any(|(_, widget)| leads_to_sign_in(widget));
        if settings.account.is_none() && !settings.has_given_session && sign_out.is_none() && !is_greeted() {
            return None;
        }
        if let Some(account) = settings.account.as_ref().filter(|account| !account.username.is_empty()) {
            names.push(account.username.clone());
            // A password that is part of the name has been hidden in the snapshot.
            if !account.password.is_empty() {
                names.push(account.username.replace(&account.password, HIDDEN));
            }
        }
        if names.is_empty() {
            names.extend(listed_names_in_header(snapshot));
        }
        let mut identity = Self { names, ids: Vec::new() };
        identity.ids = identity.linked_ids(snapshot, sign_out);
        Some(identity)
    }

    /// The ids in the links that bear the own name, or that lead from the account's menu to its page.
    fn linked_ids(&self, snapshot: &Snapshot, sign_out: Option<Handle>) -> Vec<String> {
        let menu = sign_out
            .and_then(|out| snapshot.ancestors(out).find(|&outer| snapshot[outer].role.is_furniture()));
        let is_own = |&(handle, link): &(Handle, &Widget)| {
            let is_in_menu = menu.is_some_and(|menu| snapshot.span(menu).contains(&handle.0));
            self.is(&link.name)
                || (is_in_menu && Meanings::of(&link.name).intersects(OWN | PROFILE | SETTINGS))
        };
        let links = snapshot.iter().filter(|(_, widget)| !widget.link.is_empty()).filter(is_own);
        links.filter_map(|(_, own)| Some(ParsedAddress::parse(&own.link).account_id()?.to_owned())).collect()
    }

    /// Whether the text is the own name. `ada` and `ada@example.org` are taken for the same person.
    pub fn is(&self, text: &str) -> bool {
        let is_local_part = |name: &str, address: &str| {
            address.split_once('@').is_some_and(|(local, _)| local.eq_ignore_ascii_case(name))
        };
        self.names.iter().any(|name| {
            name.eq_ignore_ascii_case(text) || is_local_part(name, text) || is_local_part(text, name)
        })
    }

    pub fn knows_id(&self) -> bool {
        !self.ids.is_empty()
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.ids.iter().any(|own| own == id)
    }

    pub fn is_mentioned_in(&self, text: &str) -> bool {
        self.names.iter().any(|name| mentions(text, name))
    }
}

/// The names by which the app greets someone: before its control for signing out, or at the top of the page.
fn greeted(snapshot: &Snapshot, sign_out: Option<Handle>, is_name_unknown: bool) -> Vec<String> {
    let widgets = snapshot.widgets();
    let near = sign_out
        .map_or(&[][..], |out| &widgets[out.0.saturating_sub(GREETING_DISTANCE).max(1).min(out.0)..out.0]);
    let top = &widgets[1..widgets.len().min(TOP_OF_PAGE)];
    let is_greeting = |widget: &Widget| {
        word_count(&widget.name) <= LONGEST_GREETING && Meanings::of(&widget.name).contains(GREETING)
    };
    let greeting = [near, top].into_iter().find_map(|part| part.get(part.iter().position(is_greeting)?..));
    let mut names = greeting.map(names_in_greeting).unwrap_or_default();
    if names.is_empty() && is_name_unknown {
        names.extend(bare_name(near));
    }
    if names.is_empty() {
        names.extend(sign_out.and_then(|out| full_name_before(snapshot, out)));
    }
    names
}

/// The first widget is the greeting. A name with markup of its own comes after it.
fn names_in_greeting(widgets: &[Widget]) -> Vec<String> {
    let text = &widgets[0].name;
    // A bare "Welcome" is followed by anything.
    let leads_on = widgets[0].role == Role::Text
        && (word_count(text) > 1 || text.contains([',', ':', '，', '、', '：']));
    let marked_up = |place: usize| {
        let next = widgets.get(place).filter(|next| leads_on && matches!(next.role, Role::Text | Role::Link));
        next.filter(|next| (1..=3).contains(&word_count(&next.name)) && !signs_out(next))
            .map(|next| next.name.clone())
    };
    let clauses = text.split(|c: char| is_spaceless(c) || ",:!()，、：！（）".contains(c));
    let is_name = |word: &&str| word.contains(char::is_alphanumeric) && !is_greeting_word(word);
    let mut names = clauses
        .map(|clause| clause.split_whitespace().filter(is_name).join(" ").trim_end_matches('.').to_owned());
    let name = names.find(|name| !name.is_empty()).or_else(|| marked_up(1));
    // "Welcome to the shop" names nobody.
    let name = name.filter(|name| !name.contains(' ') || name.starts_with(char::is_uppercase));
    // A full name may be followed by the one that signs in.
    let in_brackets = IN_BRACKETS
        .captures(text)
        .and_then(|found| found.get(1).map(|name| name.as_str().to_owned()).or_else(|| marked_up(2)));
    name.into_iter().chain(in_brackets).collect()
}

/// A name or an address that stands alone before the control for signing out.
fn bare_name(near: &[Widget]) -> Option<String> {
    let address = near.iter().find_map(|widget| EMAIL_ADDRESS.find(&widget.name)).map(|found| found.as_str());
    let text = near.last().filter(|last| last.role == Role::Text && word_count(&last.name) == 1);
    address.or(text.map(|text| text.name.as_str())).map(str::to_owned)
}

/// Such as "Ada King" in the header, just before the control for signing out. The app's own name is in its title.
fn full_name_before(snapshot: &Snapshot, sign_out: Handle) -> Option<String> {
    let before = Handle(sign_out.0.checked_sub(1)?);
    let name = &snapshot[before].name;
    let is_name = snapshot[before].role == Role::Text
        && snapshot.in_furniture(before)
        && (2..=3).contains(&word_count(name))
        && name.split(' ').all(|word| word.starts_with(char::is_uppercase))
        && Meanings::of(name).is_empty()
        && !snapshot.title().contains(name);
    is_name.then(|| name.clone())
}

/// What the header says that a row of the page says too, as it does when the own name is in a list of users.
fn listed_names_in_header(snapshot: &Snapshot) -> Vec<String> {
    let named = |is_there: &dyn Fn(Handle) -> bool| -> Vec<&String> {
        let widgets = snapshot.iter().filter(|&(handle, _)| is_there(handle));
        widgets.map(|(_, widget)| &widget.name).filter(|name| word_count(name) > 0).collect()
    };
    let mut names = named(&|handle| snapshot.enclosing(handle, Role::Banner).is_some());
    let listed =
        named(&|handle| snapshot.enclosing(handle, Role::Row).is_some() && !snapshot.in_furniture(handle));
    names.retain(|name| listed.contains(name) && Meanings::of(name).is_empty());
    names.into_iter().cloned().collect()
}
