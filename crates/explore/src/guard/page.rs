//! Whose account a page is about, by its address, its headings and its rows.

use statewalk_ui::{Handle, Role, Widget};

use super::address::{ACCOUNT, Address, ENDING, OTHER_THINGS, Subject};
use super::groups::{Screen, is_button};
use super::identity::{Identity, has_email_address};
use super::questions::ends_account;
use crate::words::{Ideas, mentions, word_count};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Own,
    /// Another user, or something that is no user.
    Other,
    Unknown,
}

/// What holds for a page, and so for the dialogs that it opens.
pub struct Page {
    pub owner: Owner,
    pub lists_users: bool,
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

impl Page {
    pub fn of(screen: &Screen<'_>, identity: &Identity) -> Self {
        let snapshot = screen.snapshot;
        let modal = snapshot.modal().map_or(0..0, |modal| snapshot.span(modal));
        let content =
            snapshot.iter().filter(|&(handle, _)| !modal.contains(&handle.0) && !screen.is_in_frame(handle));
        let content: Vec<(Handle, &Widget)> = content.collect();
        let headings = content
            .iter()
            .filter(|&&(handle, widget)| widget.role == Role::Heading && !screen.is_greeting(handle));
        // The first heading may be the app's name, and the window's title counts if there is none.
        let mut titles: Vec<(Ideas, &str)> = headings
            .clone()
            .take(2)
            .map(|&(handle, widget)| (screen.says(handle), widget.name.as_str()))
            .collect();
        if titles.is_empty() {
            titles.push((screen.says(Handle::ROOT), snapshot.title()));
        }
        let address = Address::parse(&snapshot.url);
        let subject = match address.subject(identity) {
            Subject::Record if !address.has_id() && !bears_out_name(&address, &content) => Subject::Unknown,
            Subject::Unknown | Subject::Users
                if titles.iter().any(|&title| names_a_user(title, &snapshot.url, identity)) =>
            {
                Subject::Record
            }
            subject => subject,
        };

        let rows = content.iter().filter(|(_, widget)| widget.role == Role::Row).map(|&(row, _)| row);
        let lists_users = rows.clone().next().is_some()
            && ((subject != Subject::Own && address.is_about_users())
                || headings.clone().any(|&(handle, _)| is_about_users(screen.says(handle)))
                || rows.clone().any(|row| subject != Subject::Own && is_user_row(screen, row)));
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

        let is_about_a_user =
            address.ideas().contains(Ideas::USERS) || titles.iter().any(|&(ideas, _)| is_about_users(ideas));
        let is_named = |&(handle, widget): &(Handle, &Widget)| match widget.role {
            Role::Heading if screen.is_greeting(handle) => false,
            Role::Heading => {
                identity.is_mentioned_in(&widget.name)
                    && (identity.is(&widget.name)
                        || is_about_a_user
                        || screen.says(handle).intersects(ACCOUNT | Ideas::PASSWORD))
            }
            Role::Textbox => screen.says(handle).contains(Ideas::USERNAME) && identity.is(&widget.value),

            Role::Text => {
                let before = Handle(handle.0 - 1);
                let is_label = snapshot[before].role == Role::Heading
                    || screen.says(before).intersects(Ideas::USERNAME | Ideas::EMAIL);
                is_label && identity.is(&widget.name) && address.account_id().is_some()
            }
            _ => false,
        };
        let is_mine = |&(ideas, _): &(Ideas, &str)| ideas.contains(Ideas::OWN) && ideas.intersects(ACCOUNT);
        let is_about_money = content.iter().any(|&(handle, widget)| {
            screen.says(handle).contains(Ideas::BANK)
                && (widget.role == Role::Heading || subject == Subject::Record)
        });
        let offers_to_leave = |&(handle, widget): &(Handle, &Widget)| {
            is_button(widget) && screen.says(handle).contains(Ideas::OWN) && ends_account(&widget.name)
        };
        let owner = if content.iter().any(is_named)
            || (subject == Subject::Own && address.names(identity))
            || (!lists_users && content.iter().any(offers_to_leave))
        {
            Owner::Own
        } else if subject == Subject::Record {
            let is_own =
                titles.iter().any(is_mine) || may_be_own_profile(screen, &titles, &address, identity);
            if is_own && !is_about_money { Owner::Own } else { Owner::Other }
        } else if titles.first().is_some_and(|&(ideas, _)| edits_a_user(ideas)) {
            Owner::Other
        } else if subject == Subject::Own
            || titles.iter().any(|&(ideas, title)| is_account_title(ideas, title))
        {
            let is_settings = address.ideas().intersects(Ideas::SETTINGS | Ideas::PROFILE)
                || titles.iter().any(|(ideas, _)| ideas.intersects(Ideas::SETTINGS | Ideas::PROFILE));
            if is_settings || !is_about_money || titles.iter().any(is_mine) {
                Owner::Own
            } else {
                Owner::Unknown
            }
        } else {
            Owner::Unknown
        };
        Self {
            owner,
            lists_users,
            is_about_money,
            is_about_protected_thing: address.ideas().contains(Ideas::PROTECTED_THING)
                && subject != Subject::Own,
            is_readable: titles.iter().any(|&(ideas, title)| is_account_title(ideas, title))
                || content.iter().any(|(_, widget)| {
                    widget.is_password() && Ideas::of(&widget.name).contains(Ideas::PASSWORD)
                }),
            is_titled_account: titles.iter().any(|&(ideas, title)| {
                is_account_title(ideas, title) && ideas.intersects(ACCOUNT | Ideas::ACCOUNT_PAGE)
            }),
            other_names,
        }
    }

    pub fn names_another_user(&self, text: &str) -> bool {
        self.other_names.iter().any(|name| mentions(text, name))
    }
}

/// "Users" and "Add a member", but not "User settings".
pub fn is_about_users(ideas: Ideas) -> bool {
    ideas.contains(Ideas::USERS)
        && !ideas.intersects(
            Ideas::OWN | Ideas::SETTINGS | Ideas::ACCOUNT_PAGE | Ideas::USERNAME | Ideas::GREETING,
        )
}

/// "Edit user", but not "Change user password", which some apps say of one's own.
pub fn edits_a_user(ideas: Ideas) -> bool {
    is_about_users(ideas)
        && ideas.intersects(Ideas::CHANGE | Ideas::CREATE | Ideas::NEW)
        && !ideas.contains(Ideas::PASSWORD)
}

/// "Edit profile" at `/users/7/edit`, when nothing tells that 7 is somebody else.
fn may_be_own_profile(
    screen: &Screen<'_>,
    titles: &[(Ideas, &str)],
    address: &Address,
    identity: &Identity,
) -> bool {
    let is_own_title = |&(ideas, _): &(Ideas, &str)| {
        ideas.intersects(ACCOUNT)
            && ideas.intersects(Ideas::ACCOUNT_PAGE | Ideas::SETTINGS)
            && !ideas.contains(Ideas::DATA)
    };
    let holds_name = |(field, widget): (Handle, &Widget)| {
        widget.role == Role::Textbox
            && screen.says(field).contains(Ideas::USERNAME)
            && !widget.value.is_empty()
    };
    titles.iter().any(is_own_title)
        && address.has_id()
        && address.account_id().is_some()
        && !address.ideas().contains(Ideas::STANDING)
        && !identity.knows_id()
        && !screen.snapshot.iter().any(holds_name)
}

/// In `/members/bo/edit` and on a page that shows it, the word is a name. In `/members/home` it is none.
fn bears_out_name(address: &Address, content: &[(Handle, &Widget)]) -> bool {
    let shows = |name| {
        content
            .iter()
            .any(|(_, widget)| widget.value == name || (!widget.is_control() && mentions(&widget.name, name)))
    };
    address.ideas().intersects(Ideas::CHANGE | Ideas::PASSWORD | ENDING)
        || address.account_id().is_some_and(shows)
}

/// Whether a title such as "Password for bo" has the name that the address ends in, as `/edit?who=bo` does.
fn names_a_user((ideas, title): (Ideas, &str), url: &str, identity: &Identity) -> bool {
    let name = url.rsplit(['/', '=']).next().unwrap_or_default();
    ideas.intersects(Ideas::USERS | Ideas::ACCOUNT | Ideas::PASSWORD)
        && name.len() > 1
        && mentions(title, name)
        && Ideas::of(name).is_empty()
        && !identity.is(name)
}

fn is_account_title(ideas: Ideas, title: &str) -> bool {
    if ideas.intersects(OTHER_THINGS | Ideas::CREATE | Ideas::NEW) || is_about_users(ideas) {
        return ideas.contains(Ideas::SECOND_FACTOR);
    }
    let is_account = ideas.intersects(ACCOUNT) || ideas.contains(Ideas::OWN | Ideas::DATA);
    ideas.intersects(Ideas::ACCOUNT_PAGE | Ideas::LEAVE | Ideas::SECOND_FACTOR)
        || (is_account && ideas.intersects(Ideas::OWN | Ideas::SETTINGS | ENDING))
        || (ideas.contains(Ideas::SETTINGS) && ideas.intersects(Ideas::OWN | Ideas::USERS))
        || ((is_account || ideas.contains(Ideas::SETTINGS))
            && word_count(title) <= if title.is_ascii() { 1 } else { 2 })
}

/// Whether a row stands for an account, by where its controls lead, what they are called, or an address after a name.
fn is_user_row(screen: &Screen<'_>, row: Handle) -> bool {
    let cells = screen.snapshot.subtree(row);
    let sends_to_user = cells
        .clone()
        .flat_map(|(_, cell)| &cell.clues)
        .any(|clue| clue.starts_with('/') && Address::parse(clue).account_id().is_some());
    let acts_on_user = cells.clone().any(|(handle, cell)| {
        is_button(cell) && screen.says(handle).intersects(Ideas::USERS | Ideas::ACCOUNT)
    });
    let mut texts = cells.filter(|(_, cell)| matches!(cell.role, Role::Text | Role::Link));
    let has_address = texts.next().is_some_and(|(_, name)| !has_email_address(&name.name))
        && texts.any(|(_, cell)| has_email_address(&cell.name));
    sends_to_user || ((acts_on_user || has_address) && screen.has_twin(row))
}
