//! Whose account a page is about, by its address, its headings and its rows.

use statewalk_model::words::{
    ACCOUNT, ACCOUNT_OR_PROFILE, ACCOUNT_PAGE, BANK, CHANGE, CREATE, DATA, EMAIL, ENDING, GREETING, LEAVE,
    Meanings, NEW, OTHER_THINGS, OWN, PASSWORD, PROFILE, PROTECTED_THING, SECOND_FACTOR, SETTINGS, STANDING,
    USERNAME, USERS, is_terse, mentions, word_count,
};
use statewalk_ui::{Handle, Role};

use super::address::{AddressSubject, ParsedAddress};
use super::groups::{GroupedScreen, Labelled, is_button};
use super::identity::{SignedInUser, has_email_address};
use super::questions::ends_account;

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
        let is_content =
            |each: &&Labelled| !modal.contains(&each.handle.0) && !screen.is_in_frame(each.handle);
        let content: Vec<Labelled> = screen.widgets.iter().filter(is_content).copied().collect();
        let mut headings = content.iter().filter(|each| each.role == Role::Heading && !each.is_greeting);
        // The first heading may be the app's name, and the window's title counts if there is none.
        let mut titles: Vec<Labelled> = headings.clone().take(2).copied().collect();
        if titles.is_empty() {
            titles.push(screen[Handle::ROOT]);
        }
        let address = ParsedAddress::parse(&snapshot.url);
        let is_named_in_title = titles.iter().any(|title| names_a_user(title, &snapshot.url, identity));
        let (is_own_address, is_record) = match address.subject(identity) {
            AddressSubject::Own => (true, false),
            AddressSubject::Record => (false, address.has_id() || bears_out_name(&address, &content)),
            AddressSubject::Unknown => (false, is_named_in_title),
        };

        let rows = content.iter().filter(|each| each.role == Role::Row).map(|row| row.handle);
        let lists_users = rows.clone().next().is_some()
            && ((!is_own_address && address.is_about_users())
                || headings.any(|heading| is_about_users(heading.says))
                || (!is_own_address && rows.clone().any(|row| is_user_row(screen, row))));
        let is_name =
            |cell: &&Labelled| matches!(cell.role, Role::Text | Role::Link) && word_count(&cell.name) > 0;
        let records = rows.filter(|&row| lists_users && screen.subtree(row).any(|cell| is_button(cell)));
        let names = records.filter_map(|row| screen.subtree(row).find(is_name));
        let other_names = names.filter(|cell| cell.says.is_empty() && !identity.is_mentioned_in(&cell.name));

        let is_about_a_user =
            address.meanings.contains(USERS) || titles.iter().any(|title| is_about_users(title.says));
        let is_named = |each: &Labelled| match each.role {
            Role::Heading if each.is_greeting => false,
            Role::Heading => {
                let is_of_account = is_about_a_user || each.says.intersects(ACCOUNT_OR_PROFILE | PASSWORD);
                identity.is_mentioned_in(&each.name) && (identity.is(&each.name) || is_of_account)
            }
            Role::Textbox => each.says.contains(USERNAME) && identity.is(&each.value),
            Role::Text => {
                let before = screen[Handle(each.handle.0 - 1)];
                let is_label = before.role == Role::Heading || before.says.intersects(USERNAME | EMAIL);
                is_label && identity.is(&each.name) && address.account_id().is_some()
            }
            _ => false,
        };
        let is_titled_mine = titles.iter().any(|title| title.says.is_own(ACCOUNT_OR_PROFILE));
        let has_account_title = titles.iter().any(is_account_title);
        let is_about_money =
            content.iter().any(|each| each.says.contains(BANK) && (each.role == Role::Heading || is_record));
        let offers_to_leave =
            |each: &Labelled| is_button(each) && each.says.contains(OWN) && ends_account(&each.name);
        let owner = if content.iter().any(is_named)
            || (is_own_address && address.names(identity))
            || (!lists_users && content.iter().any(offers_to_leave))
        {
            PageOwner::Own
        } else if is_record {
            let is_own = is_titled_mine || may_be_own_profile(screen, &titles, &address, identity);
            if is_own && !is_about_money { PageOwner::Own } else { PageOwner::Other }
        } else if edits_a_user(titles[0].says) {
            PageOwner::Other
        } else if is_own_address || has_account_title {
            let is_settings = address.meanings.intersects(SETTINGS | PROFILE)
                || titles.iter().any(|title| title.says.intersects(SETTINGS | PROFILE));
            if is_settings || !is_about_money || is_titled_mine { PageOwner::Own } else { PageOwner::Unknown }
        } else {
            PageOwner::Unknown
        };
        let says_password =
            |each: &Labelled| each.is_password() && Meanings::of(&each.name).contains(PASSWORD);
        let says_account = |title: &Labelled| title.says.intersects(ACCOUNT_OR_PROFILE | ACCOUNT_PAGE);
        Self {
            owner,
            lists_users,
            is_user_list: lists_users && (address.is_about_users() || is_about_users(titles[0].says)),
            is_about_money,
            is_about_protected_thing: address.meanings.contains(PROTECTED_THING) && !is_own_address,
            is_readable: has_account_title || content.iter().any(says_password),
            is_titled_account: titles.iter().any(|title| is_account_title(title) && says_account(title)),
            other_names: other_names.map(|cell| cell.name.clone()).collect(),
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
    titles: &[Labelled],
    address: &ParsedAddress,
    identity: &SignedInUser,
) -> bool {
    let is_own_title = |&Labelled { says, .. }: &Labelled| {
        says.intersects(ACCOUNT_OR_PROFILE)
            && says.intersects(ACCOUNT_PAGE | SETTINGS)
            && !says.contains(DATA)
    };
    let holds_name = |each: &Labelled| {
        each.role == Role::Textbox && each.says.contains(USERNAME) && !each.value.is_empty()
    };
    titles.iter().any(is_own_title)
        && address.has_id()
        && address.account_id().is_some()
        && !address.meanings.contains(STANDING)
        && !identity.knows_id()
        && !screen.widgets.iter().any(holds_name)
}

/// In `/members/bo/edit` and on a page that shows it, the word is a name. In `/members/home` it is none.
fn bears_out_name(address: &ParsedAddress, content: &[Labelled]) -> bool {
    let shows = |each: &Labelled, name: &str| {
        each.value == name || (!each.is_control() && mentions(&each.name, name))
    };
    address.meanings.intersects(CHANGE | PASSWORD | ENDING)
        || address.account_id().is_some_and(|name| content.iter().any(|each| shows(each, name)))
}

/// Whether a title such as "Password for bo" has the name that the address ends in, as `/edit?who=bo` does.
fn names_a_user(title: &Labelled, url: &str, identity: &SignedInUser) -> bool {
    let name = url.rsplit(['/', '=']).next().unwrap_or_default();
    title.says.intersects(USERS | ACCOUNT | PASSWORD)
        && name.len() > 1
        && mentions(&title.name, name)
        && Meanings::of(name).is_empty()
        && !identity.is(name)
}

fn is_account_title(title: &Labelled) -> bool {
    let says = title.says;
    if says.intersects(OTHER_THINGS | CREATE | NEW) || is_about_users(says) {
        return says.contains(SECOND_FACTOR);
    }
    let is_account = says.intersects(ACCOUNT_OR_PROFILE) || says.is_own(DATA);
    says.intersects(ACCOUNT_PAGE | LEAVE | SECOND_FACTOR)
        || (is_account && says.intersects(OWN | SETTINGS | ENDING))
        || (says.contains(SETTINGS) && says.intersects(OWN | USERS))
        || ((is_account || says.contains(SETTINGS)) && is_terse(&title.name))
}

/// Whether a row stands for an account, by where its controls lead, what they are called, or an address after a name.
fn is_user_row(screen: &GroupedScreen<'_>, row: Handle) -> bool {
    let mut clues = screen.subtree(row).flat_map(|cell| &cell.clues);
    let sends_to_user =
        clues.any(|clue| clue.starts_with('/') && ParsedAddress::parse(clue).account_id().is_some());
    let acts_on_user =
        screen.subtree(row).any(|cell| is_button(cell) && cell.says.intersects(USERS | ACCOUNT));
    let mut texts = screen.subtree(row).filter(|cell| matches!(cell.role, Role::Text | Role::Link));
    let has_address = texts.next().is_some_and(|first| !has_email_address(&first.name))
        && texts.any(|cell| has_email_address(&cell.name));
    sends_to_user || ((acts_on_user || has_address) && screen.has_twin(row))
}
