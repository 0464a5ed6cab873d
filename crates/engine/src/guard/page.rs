//! Whose account a page is about, by its address, its headings and its rows.

use statewalk_ui::{Handle, Role, Widget};

use super::address::{AddressSubject, ParsedAddress};
use super::groups::{GroupedScreen, is_button};
use super::identity::{SignedInUser, has_email_address};
use super::questions::ends_account;
use crate::words::{
    ACCOUNT, ACCOUNT_OR_PROFILE, ACCOUNT_PAGE, BANK, CHANGE, CREATE, DATA, EMAIL, ENDING, GREETING, LEAVE,
    Meanings, NEW, OTHER_THINGS, OWN, PASSWORD, PROFILE, PROTECTED_THING, SECOND_FACTOR, SETTINGS, STANDING,
    USERNAME, USERS, mentions, word_count,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageOwner {
    Own,
    /// Another user, or something that is no user.
    Other,
    Unknown,
}

/// What holds for a page, and so for the dialogs that it opens.
pub struct PageFacts {
    pub owner: PageOwner,
    pub lists_users: bool,
    /// Whether that list is what the page is for, by its address or its first heading, and not one of its sections.
    pub is_user_list: bool,
    /// Whether its address speaks of something else that has a password.
    pub is_about_protected_thing: bool,
    /// Whether a title, or a record's page, speaks of balances or savings, so that its accounts are those of a bank.
    pub is_about_money: bool,
    /// Whether its headings or its password fields are in a language whose words are known.
    pub is_readable: bool,
    /// Whether a title says that it is that of an account, and not merely of settings.
    pub is_titled_account: bool,
    /// What its rows are called, if it lists users. The own name is not among them.
    other_names: Vec<String>,
}

impl PageFacts {
    pub fn of(screen: &GroupedScreen<'_>, identity: &SignedInUser) -> Self {
        let snapshot = screen.snapshot;
        let modal = snapshot.modal().map_or(0..0, |modal| snapshot.span(modal));
        let content =
            snapshot.iter().filter(|&(handle, _)| !modal.contains(&handle.0) && !screen.is_in_frame(handle));
        let content: Vec<(Handle, &Widget)> = content.collect();
        let headings = content
            .iter()
            .filter(|&&(handle, widget)| widget.role == Role::Heading && !screen.is_greeting(handle));
        // The first heading may be the app's name, and the window's title counts if there is none.
        let mut titles: Vec<(Meanings, &str)> = headings
            .clone()
            .take(2)
            .map(|&(handle, widget)| (screen.says(handle), widget.name.as_str()))
            .collect();
        if titles.is_empty() {
            titles.push((screen.says(Handle::ROOT), snapshot.title()));
        }
        let address = ParsedAddress::parse(&snapshot.url);
        let subject = match address.subject(identity) {
            AddressSubject::Record if !address.has_id() && !bears_out_name(&address, &content) => {
                AddressSubject::Unknown
            }
            AddressSubject::Unknown | AddressSubject::Users
                if titles.iter().any(|&title| names_a_user(title, &snapshot.url, identity)) =>
            {
                AddressSubject::Record
            }
            subject => subject,
        };

        let rows = content.iter().filter(|(_, widget)| widget.role == Role::Row).map(|&(row, _)| row);
        let lists_users = rows.clone().next().is_some()
            && ((subject != AddressSubject::Own && address.is_about_users())
                || headings.clone().any(|&(handle, _)| is_about_users(screen.says(handle)))
                || rows.clone().any(|row| subject != AddressSubject::Own && is_user_row(screen, row)));
        let first_name = |row| {
            snapshot
                .subtree(row)
                .find(|(_, cell)| matches!(cell.role, Role::Text | Role::Link) && word_count(&cell.name) > 0)
        };
        let records =
            rows.filter(|&row| lists_users && snapshot.subtree(row).any(|(_, cell)| is_button(cell)));
        let names = records.filter_map(first_name).filter(|&(cell, _)| screen.says(cell).is_empty());
        let other_names =
            names.map(|(_, cell)| cell.name.clone()).filter(|name| !identity.is_mentioned_in(name)).collect();

        let is_about_a_user = address.meanings().contains(USERS)
            || titles.iter().any(|&(meanings, _)| is_about_users(meanings));
        let is_named = |&(handle, widget): &(Handle, &Widget)| match widget.role {
            Role::Heading if screen.is_greeting(handle) => false,
            Role::Heading => {
                identity.is_mentioned_in(&widget.name)
                    && (identity.is(&widget.name)
                        || is_about_a_user
                        || screen.says(handle).intersects(ACCOUNT_OR_PROFILE | PASSWORD))
            }
            Role::Textbox => screen.says(handle).contains(USERNAME) && identity.is(&widget.value),

            Role::Text => {
                let before = Handle(handle.0 - 1);
                let is_label = snapshot[before].role == Role::Heading
                    || screen.says(before).intersects(USERNAME | EMAIL);
                is_label && identity.is(&widget.name) && address.account_id().is_some()
            }
            _ => false,
        };
        let is_mine = |&(meanings, _): &(Meanings, &str)| {
            meanings.contains(OWN) && meanings.intersects(ACCOUNT_OR_PROFILE)
        };
        let is_about_money = content.iter().any(|&(handle, widget)| {
            screen.says(handle).contains(BANK)
                && (widget.role == Role::Heading || subject == AddressSubject::Record)
        });
        let offers_to_leave = |&(handle, widget): &(Handle, &Widget)| {
            is_button(widget) && screen.says(handle).contains(OWN) && ends_account(&widget.name)
        };
        let owner = if content.iter().any(is_named)
            || (subject == AddressSubject::Own && address.names(identity))
            || (!lists_users && content.iter().any(offers_to_leave))
        {
            PageOwner::Own
        } else if subject == AddressSubject::Record {
            let is_own =
                titles.iter().any(is_mine) || may_be_own_profile(screen, &titles, &address, identity);
            if is_own && !is_about_money { PageOwner::Own } else { PageOwner::Other }
        } else if titles.first().is_some_and(|&(meanings, _)| edits_a_user(meanings)) {
            PageOwner::Other
        } else if subject == AddressSubject::Own
            || titles.iter().any(|&(meanings, title)| is_account_title(meanings, title))
        {
            let is_settings = address.meanings().intersects(SETTINGS | PROFILE)
                || titles.iter().any(|(meanings, _)| meanings.intersects(SETTINGS | PROFILE));
            if is_settings || !is_about_money || titles.iter().any(is_mine) {
                PageOwner::Own
            } else {
                PageOwner::Unknown
            }
        } else {
            PageOwner::Unknown
        };
        Self {
            owner,
            lists_users,
            is_user_list: lists_users && (address.is_about_users() || is_about_users(titles[0].0)),
            is_about_money,
            is_about_protected_thing: address.meanings().contains(PROTECTED_THING)
                && subject != AddressSubject::Own,
            is_readable: titles.iter().any(|&(meanings, title)| is_account_title(meanings, title))
                || content
                    .iter()
                    .any(|(_, widget)| widget.is_password() && Meanings::of(&widget.name).contains(PASSWORD)),
            is_titled_account: titles.iter().any(|&(meanings, title)| {
                is_account_title(meanings, title) && meanings.intersects(ACCOUNT_OR_PROFILE | ACCOUNT_PAGE)
            }),
            other_names,
        }
    }

    pub fn names_another_user(&self, text: &str) -> bool {
        self.other_names.iter().any(|name| mentions(text, name))
    }
}

/// "Users" and "Add a member", but not "User settings".
pub fn is_about_users(meanings: Meanings) -> bool {
    meanings.contains(USERS) && !meanings.intersects(OWN | SETTINGS | ACCOUNT_PAGE | USERNAME | GREETING)
}

/// "Edit user", but not "Change user password", which some apps say of one's own.
pub fn edits_a_user(meanings: Meanings) -> bool {
    is_about_users(meanings) && meanings.intersects(CHANGE | CREATE | NEW) && !meanings.contains(PASSWORD)
}

/// "Edit profile" at `/users/7/edit`, when nothing tells that 7 is somebody else.
fn may_be_own_profile(
    screen: &GroupedScreen<'_>,
    titles: &[(Meanings, &str)],
    address: &ParsedAddress,
    identity: &SignedInUser,
) -> bool {
    let is_own_title = |&(meanings, _): &(Meanings, &str)| {
        meanings.intersects(ACCOUNT_OR_PROFILE)
            && meanings.intersects(ACCOUNT_PAGE | SETTINGS)
            && !meanings.contains(DATA)
    };
    let holds_name = |(field, widget): (Handle, &Widget)| {
        widget.role == Role::Textbox && screen.says(field).contains(USERNAME) && !widget.value.is_empty()
    };
    titles.iter().any(is_own_title)
        && address.has_id()
        && address.account_id().is_some()
        && !address.meanings().contains(STANDING)
        && !identity.knows_id()
        && !screen.snapshot.iter().any(holds_name)
}

/// In `/members/bo/edit` and on a page that shows it, the word is a name. In `/members/home` it is none.
fn bears_out_name(address: &ParsedAddress, content: &[(Handle, &Widget)]) -> bool {
    let shows = |name| {
        content
            .iter()
            .any(|(_, widget)| widget.value == name || (!widget.is_control() && mentions(&widget.name, name)))
    };
    address.meanings().intersects(CHANGE | PASSWORD | ENDING) || address.account_id().is_some_and(shows)
}

/// Whether a title such as "Password for bo" has the name that the address ends in, as `/edit?who=bo` does.
fn names_a_user((meanings, title): (Meanings, &str), url: &str, identity: &SignedInUser) -> bool {
    let name = url.rsplit(['/', '=']).next().unwrap_or_default();
    meanings.intersects(USERS | ACCOUNT | PASSWORD)
        && name.len() > 1
        && mentions(title, name)
        && Meanings::of(name).is_empty()
        && !identity.is(name)
}

fn is_account_title(meanings: Meanings, title: &str) -> bool {
    if meanings.intersects(OTHER_THINGS | CREATE | NEW) || is_about_users(meanings) {
        return meanings.contains(SECOND_FACTOR);
    }
    let is_account = meanings.intersects(ACCOUNT_OR_PROFILE) || meanings.contains(OWN | DATA);
    meanings.intersects(ACCOUNT_PAGE | LEAVE | SECOND_FACTOR)
        || (is_account && meanings.intersects(OWN | SETTINGS | ENDING))
        || (meanings.contains(SETTINGS) && meanings.intersects(OWN | USERS))
        || ((is_account || meanings.contains(SETTINGS))
            && word_count(title) <= if title.is_ascii() { 1 } else { 2 })
}

/// Whether a row stands for an account, by where its controls lead, what they are called, or an address after a name.
fn is_user_row(screen: &GroupedScreen<'_>, row: Handle) -> bool {
    let cells = screen.snapshot.subtree(row);
    let sends_to_user = cells
        .clone()
        .flat_map(|(_, cell)| &cell.clues)
        .any(|clue| clue.starts_with('/') && ParsedAddress::parse(clue).account_id().is_some());
    let acts_on_user = cells
        .clone()
        .any(|(handle, cell)| is_button(cell) && screen.says(handle).intersects(USERS | ACCOUNT));
    let mut texts = cells.filter(|(_, cell)| matches!(cell.role, Role::Text | Role::Link));
    let has_address = texts.next().is_some_and(|(_, name)| !has_email_address(&name.name))
        && texts.any(|(_, cell)| has_email_address(&cell.name));
    sends_to_user || ((acts_on_user || has_address) && screen.has_twin(row))
}
