//! Which fields of a group hold the password, the name, the address or the second factor of the own account.

use statewalk_model::words::{
    ACCOUNT, ACCOUNT_OR_PROFILE, CHANGE, CREATE, CREDENTIALS, CURRENT, DELETE, EMAIL, HARMLESS, Meanings,
    NEW, PASSWORD, PRIMARY, PROTECTED_THING, SECOND_FACTOR, USERNAME, USERS, word_count,
};
use statewalk_ui::{Handle, Role};

use super::address::{AddressSubject, ParsedAddress};
use super::groups::{FieldGroup, GroupedScreen, Labelled};
use super::identity::{SignedInUser, has_email_address};
use super::page::{PageFacts, PageOwner, edits_a_user, is_about_users};
use crate::forms::{is_text_line, searches};

/// One group, with all that it is judged by.
#[derive(Clone, Copy)]
pub struct GroupView<'a> {
    pub screen: &'a GroupedScreen<'a>,
    pub group: &'a FieldGroup<'a>,
    pub page: &'a PageFacts,
    pub identity: &'a SignedInUser,
}

/// A password that the page has been told to show is still one.
pub fn is_password(field: &Labelled) -> bool {
    field.is_password() || (is_text_line(field) && field.says.contains(PASSWORD) && !searches(field))
}

fn is_name_or_address(field: &Labelled) -> bool {
    let is_chosen_address = matches!(field.role, Role::Radio | Role::Select)
        && (has_email_address(&field.name) || has_email_address(&field.value));
    let is_typed = is_text_line(field) && !is_password(field) && !searches(field);
    is_chosen_address
        || (is_typed && (field.says.intersects(USERNAME | EMAIL) || has_email_address(&field.value)))
}

fn is_code(field: &Labelled) -> bool {
    field.says.contains(SECOND_FACTOR) || field.autocompletes("one-time-code")
}

fn chooses_user(field: &Labelled) -> bool {
    field.role == Role::Select && field.says.intersects(USERS | USERNAME)
}

impl GroupView<'_> {
    /// What each of its heading, its buttons and their clues says.
    fn purposes(&self) -> impl Iterator<Item = Meanings> {
        let headings = self.group.own_texts().filter(|text| text.role != Role::Text);
        let labels = headings.chain(self.group.buttons()).map(|label| label.says);
        labels.chain(self.group.clues().map(Meanings::of))
    }

    /// The addresses that it sends to. A hidden field such as `user=bo` counts as one.
    fn addresses(&self) -> impl Iterator<Item = ParsedAddress> {
        self.group
            .clues()
            .filter(|clue| clue.starts_with('/') || clue.contains('='))
            .map(ParsedAddress::parse)
    }

    pub fn own_passwords(&self) -> Vec<Handle> {
        let Self { group, page, identity, .. } = *self;
        let is_of_thing = |field: &Labelled| field.says.contains(PROTECTED_THING);
        let is_candidate = |field: &Labelled| is_password(field) && !is_of_thing(field);
        let passwords: Vec<_> = group.fields().filter(|field| is_candidate(field)).collect();
        if passwords.is_empty() {
            return Vec::new();
        }
        let passwords_say: Meanings = passwords.iter().map(|field| field.says).collect();
        let asks_for_current = passwords.len() > 2 || passwords_say.contains(CURRENT);
        let protects_thing = page.is_about_protected_thing
            || group.fields().any(is_of_thing)
            || self
                .purposes()
                .any(|says| says.contains(PROTECTED_THING) && !says.intersects(ACCOUNT_OR_PROFILE));
        // A line beside the password names whom or what it is for, unless the page has said that already.
        let names_subject = |field: &Labelled| {
            is_text_line(field)
                && !is_candidate(field)
                && !field.says.intersects(EMAIL | NEW | SECOND_FACTOR)
                // Beside "New password", a line such as "Name" is one more setting.
                && (!passwords_say.contains(NEW) || field.says.contains(USERNAME))
        };
        // Before a deletion, the line takes a word that confirms it.
        let confirms = group.members.iter().any(|member| {
            let is_own_name = identity.is_mentioned_in(&member.name) && !member.is_greeting;
            member.role != Role::Button && (is_own_name || member.says.contains(DELETE))
        });
        let has_subject = page.owner != PageOwner::Own && !confirms && group.fields().any(names_subject);
        let is_own = asks_for_current
            || self.holds_own_name()
            || !(protects_thing || has_subject || self.is_about_another());
        if is_own { passwords.iter().map(|field| field.handle).collect() } else { Vec::new() }
    }

    /// The fields for the name and the address, and for the code that sets up a second factor.
    pub fn own_names(&self, is_own_page: bool) -> Vec<Handle> {
        let is_candidate =
            |field: &&Labelled| is_name_or_address(field) || is_code(field) || self.is_own_name(field);
        let candidates: Vec<_> = self.group.fields().filter(is_candidate).collect();
        let Some(first) = candidates.first() else { return Vec::new() };
        let changes_one = |says: Meanings| {
            says.intersects(CREDENTIALS)
                && says.intersects(CHANGE | NEW | PRIMARY)
                && !says.contains(HARMLESS)
        };
        let is_alone = self.group.fields().filter(|field| is_text_line(field)).count() == 1;
        let adds_address =
            |says: Meanings| says.contains(EMAIL | CREATE) && !says.intersects(HARMLESS | USERS);
        let says_so = candidates.iter().any(|field| changes_one(field.says) || is_code(field))
            || self.purposes().any(|says| changes_one(says) && says.contains(CHANGE))
            || (is_alone && self.purposes().any(adds_address))
            || self.addresses().any(|address| address.subject(self.identity) == AddressSubject::Own);
        let is_for_news =
            is_alone && first.value.is_empty() && self.purposes().any(|says| says.contains(HARMLESS));
        let is_own_by_place = is_own_page && !self.screen.is_in_frame(first.handle) && !is_for_news;
        let is_own = self.holds_own_name() || ((says_so || is_own_by_place) && !self.is_about_another());
        if is_own { candidates.iter().map(|field| field.handle).collect() } else { Vec::new() }
    }

    fn is_own_name(&self, field: &Labelled) -> bool {
        let is_display_name = field.says.contains(HARMLESS) && !field.says.intersects(CREDENTIALS);
        is_text_line(field) && !searches(field) && !is_display_name && self.identity.is(&field.value)
    }

    fn holds_own_name(&self) -> bool {
        let is_chosen = |field: &Labelled| chooses_user(field) && self.identity.is(&field.value);
        self.group.fields().any(|field| self.is_own_name(field) || is_chosen(field))
            || self.addresses().any(|address| address.account_id().is_some() && address.names(self.identity))
    }

    /// Whether it makes an account, or changes one that is not the own.
    fn is_about_another(&self) -> bool {
        let Self { screen, group, page, .. } = *self;
        let Some(first) = group.fields().next() else { return false };
        let (heading, is_own_page) = (group.heading_says(), page.owner == PageOwner::Own);
        let edits_own_user = is_own_page
            && edits_a_user(heading)
            && heading.contains(CHANGE)
            && !page.lists_users
            && group.dialog.is_none();
        let is_mine = self.purposes().any(|says| says.is_own(ACCOUNT_OR_PROFILE | PASSWORD));
        if is_mine || edits_own_user || screen.is_in_frame(first.handle) {
            return false;
        }
        let asks_for_name = group.fields().any(is_name_or_address);
        let has_more = group.fields().filter(|field| field.role == Role::Textbox).count() > 1;
        let makes_one = |says: Meanings| {
            let is_new = says.intersects(CREATE | NEW) && !says.intersects(CREDENTIALS);
            is_about_users(says) || (is_new && (says.contains(ACCOUNT) || (has_more && !is_own_page)))
        };
        let is_in_record = screen.snapshot.enclosing(first.handle, Role::Row).is_some_and(|row| {
            group.form.is_none_or(|form| row < form)
                && screen.has_twin(row)
                && (page.lists_users || !is_own_page)
        });
        // An id may be the own one, unless the page is a list of users. A name says whose it is.
        let is_of_another = |id: &str| !is_own_page && (page.lists_users || word_count(id) > 0);
        // The account's menu opens its dialogs over any page, also over that of an order.
        let may_be_from_menu = group.dialog.is_some()
            && ParsedAddress::parse(&screen.snapshot.url).account_id().is_none()
            && !asks_for_name;
        let mut texts = group.heading.iter().chain(&group.members);
        (page.owner == PageOwner::Other && !may_be_from_menu)
            || is_in_record
            || (asks_for_name && self.purposes().any(makes_one))
            || (group.follows_heading && edits_a_user(heading))
            || group.fields().any(chooses_user)
            || self.addresses().any(|address| address.account_id().is_some_and(is_of_another))
            || texts.any(|text| !text.is_greeting && page.names_another_user(&text.name))
    }
}
