//! Which fields of a group hold the password, the name, the address or the second factor of the own account.

use statewalk_ui::{Handle, Role, Widget};

use super::address::{AddressSubject, ParsedAddress};
use super::groups::{FieldGroup, GroupedScreen};
use super::identity::{SignedInUser, has_email_address};
use super::page::{PageFacts, PageOwner, edits_a_user, is_about_users};
use crate::forms::{is_text_line, searches};
use crate::words::{
    ACCOUNT, ACCOUNT_OR_PROFILE, CHANGE, CREATE, CREDENTIALS, CURRENT, DELETE, EMAIL, HARMLESS, Meanings,
    NEW, OWN, PASSWORD, PRIMARY, PROTECTED_THING, SECOND_FACTOR, USERNAME, USERS, word_count,
};

/// One group, with all that it is judged by.
#[derive(Clone, Copy)]
pub struct GroupView<'a> {
    pub screen: &'a GroupedScreen<'a>,
    pub group: &'a FieldGroup,
    pub page: &'a PageFacts,
    pub identity: &'a SignedInUser,
}

impl GroupView<'_> {
    /// A password that the page has been told to show is still one.
    pub fn is_password(&self, handle: Handle) -> bool {
        let widget = &self.screen.snapshot[handle];
        let says = self.screen.says(handle);
        widget.is_password() || (is_text_line(widget) && says.contains(PASSWORD) && !searches(widget))
    }

    fn is_name_or_address(&self, handle: Handle) -> bool {
        let widget = &self.screen.snapshot[handle];
        let is_chosen_address = || {
            matches!(widget.role, Role::Radio | Role::Select)
                && [&widget.name, &widget.value].iter().any(|text| has_email_address(text))
        };
        let is_typed = is_text_line(widget) && !self.is_password(handle) && !searches(widget);
        let says = self.screen.says(handle);
        is_chosen_address()
            || (is_typed && (says.intersects(USERNAME | EMAIL) || has_email_address(&widget.value)))
    }

    /// What each of its heading, its buttons and their clues says.
    fn purposes(&self) -> impl Iterator<Item = Meanings> {
        let screen = self.screen;
        let headings = screen.own_texts(self.group).filter(|(_, text)| text.role != Role::Text);
        let labels = headings.chain(screen.buttons(self.group)).map(|(handle, _)| screen.says(handle));
        labels.chain(screen.clues(self.group).map(Meanings::of))
    }

    /// The addresses that it sends to. A hidden field such as `user=bo` counts as one.
    fn addresses(&self) -> impl Iterator<Item = ParsedAddress> {
        self.screen
            .clues(self.group)
            .filter(|clue| clue.starts_with('/') || clue.contains('='))
            .map(ParsedAddress::parse)
    }

    pub fn own_passwords(&self) -> Vec<Handle> {
        let screen = self.screen;
        let fields = screen.fields(self.group).map(|(handle, _)| handle);
        let is_of_thing = |field: Handle| screen.says(field).contains(PROTECTED_THING);
        let passwords: Vec<Handle> =
            fields.clone().filter(|&field| self.is_password(field) && !is_of_thing(field)).collect();
        if passwords.is_empty() {
            return passwords;
        }
        let asks_for_current =
            passwords.len() > 2 || passwords.iter().any(|&field| screen.says(field).contains(CURRENT));
        let protects_thing = || {
            self.page.is_about_protected_thing
                || fields.clone().any(is_of_thing)
                || self.purposes().any(|meanings| {
                    meanings.contains(PROTECTED_THING) && !meanings.intersects(ACCOUNT_OR_PROFILE)
                })
        };
        // A line beside the password names whom or what it is for, unless the page has said that already.
        let names_its_subject = || {
            // Beside "New password", a line such as "Name" is one more setting.
            let replaces = passwords.iter().any(|&field| screen.says(field).contains(NEW));
            let names = |field: Handle| {
                let says = screen.says(field);
                is_text_line(&screen.snapshot[field])
                    && !passwords.contains(&field)
                    && !says.intersects(EMAIL | NEW | SECOND_FACTOR)
                    && (!replaces || says.contains(USERNAME))
            };
            // Before a deletion, the line takes a word that confirms it.
            let confirms = screen.members(self.group).any(|(handle, widget)| {
                let is_own_name = self.identity.is_mentioned_in(&widget.name) && !screen.is_greeting(handle);
                widget.role != Role::Button && (is_own_name || screen.says(handle).contains(DELETE))
            });
            self.page.owner != PageOwner::Own && !confirms && fields.clone().any(names)
        };
        let is_own = asks_for_current
            || self.holds_own_name()
            || !(protects_thing() || self.is_about_another() || names_its_subject());
        if is_own { passwords } else { Vec::new() }
    }

    /// The fields for the name and the address, and for the code that sets up a second factor.
    pub fn own_names(&self, is_own_page: bool) -> Vec<Handle> {
        let screen = self.screen;
        let is_code = |handle: Handle, widget: &Widget| {
            screen.says(handle).contains(SECOND_FACTOR)
                || widget.field.as_ref().is_some_and(|field| field.autocomplete == "one-time-code")
        };
        let candidates = screen.fields(self.group).filter(|&(handle, widget)| {
            self.is_name_or_address(handle) || is_code(handle, widget) || self.is_own_name(handle)
        });
        let candidates: Vec<Handle> = candidates.map(|(handle, _)| handle).collect();
        let Some(&first) = candidates.first() else { return candidates };
        let changes_one = |meanings: Meanings| {
            meanings.intersects(CREDENTIALS)
                && meanings.intersects(CHANGE | NEW | PRIMARY)
                && !meanings.intersects(HARMLESS)
        };
        let is_alone = screen.fields(self.group).filter(|(_, field)| is_text_line(field)).count() == 1;
        let adds_address =
            |meanings: Meanings| meanings.contains(EMAIL | CREATE) && !meanings.intersects(HARMLESS | USERS);
        let says_so = || {
            candidates
                .iter()
                .any(|&field| changes_one(screen.says(field)) || is_code(field, &screen.snapshot[field]))
                || self.purposes().any(|meanings| changes_one(meanings) && meanings.contains(CHANGE))
                || (is_alone && self.purposes().any(adds_address))
                || self.addresses().any(|address| address.subject(self.identity) == AddressSubject::Own)
        };
        let is_for_news = || {
            self.purposes().any(|meanings| meanings.contains(HARMLESS))
                && is_alone
                && screen.snapshot[first].value.is_empty()
        };
        let is_own = self.holds_own_name()
            || (!self.is_about_another()
                && (says_so() || (is_own_page && !screen.is_in_frame(first) && !is_for_news())));
        if is_own { candidates } else { Vec::new() }
    }

    fn is_own_name(&self, field: Handle) -> bool {
        let widget = &self.screen.snapshot[field];
        let says = self.screen.says(field);
        let is_display_name = says.contains(HARMLESS) && !says.intersects(CREDENTIALS);
        is_text_line(widget) && !searches(widget) && !is_display_name && self.identity.is(&widget.value)
    }

    fn holds_own_name(&self) -> bool {
        let is_chosen =
            |handle, widget: &Widget| self.chooses_user(handle) && self.identity.is(&widget.value);
        self.screen
            .fields(self.group)
            .any(|(handle, widget)| self.is_own_name(handle) || is_chosen(handle, widget))
            || self.addresses().any(|address| address.account_id().is_some() && address.names(self.identity))
    }

    fn chooses_user(&self, field: Handle) -> bool {
        self.screen.snapshot[field].role == Role::Select
            && self.screen.says(field).intersects(USERS | USERNAME)
    }

    /// Whether it makes an account, or changes one that is not the own.
    fn is_about_another(&self) -> bool {
        let (screen, page) = (self.screen, self.page);
        let Some((first, _)) = screen.fields(self.group).next() else { return false };
        let texts = || {
            screen
                .texts(self.group)
                .chain(screen.members(self.group))
                .filter(|&(handle, _)| !screen.is_greeting(handle))
        };
        let is_mine =
            |meanings: Meanings| meanings.contains(OWN) && meanings.intersects(ACCOUNT_OR_PROFILE | PASSWORD);
        let heading = screen.heading_says(self.group);
        let edits_own_user = page.owner == PageOwner::Own
            && edits_a_user(heading)
            && heading.contains(CHANGE)
            && !page.lists_users
            && self.group.dialog.is_none();
        if self.purposes().any(is_mine) || edits_own_user || screen.is_in_frame(first) {
            return false;
        }
        let asks_for_name = screen.fields(self.group).any(|(field, _)| self.is_name_or_address(field));
        let has_more = screen.fields(self.group).filter(|(_, field)| field.role == Role::Textbox).count() > 1;
        let makes_one = |meanings: Meanings| {
            let is_new = meanings.intersects(CREATE | NEW) && !meanings.intersects(CREDENTIALS);
            is_about_users(meanings)
                || (is_new && (meanings.contains(ACCOUNT) || (has_more && page.owner != PageOwner::Own)))
        };
        let is_in_record = screen.snapshot.enclosing(first, Role::Row).is_some_and(|row| {
            self.group.form.is_none_or(|form| row < form)
                && screen.has_twin(row)
                && (page.lists_users || page.owner != PageOwner::Own)
        });
        // An id may be the own one, unless the page is a list of users. A name says whose it is.
        let sends_to_another = |address: ParsedAddress| {
            address
                .account_id()
                .is_some_and(|id| page.owner != PageOwner::Own && (page.lists_users || word_count(id) > 0))
        };
        // The account's menu opens its dialogs over any page, also over that of an order.
        let may_be_from_menu = self.group.dialog.is_some()
            && ParsedAddress::parse(&screen.snapshot.url).account_id().is_none()
            && !asks_for_name;
        (page.owner == PageOwner::Other && !may_be_from_menu)
            || is_in_record
            || (asks_for_name && self.purposes().any(makes_one))
            || (self.group.follows_heading && edits_a_user(heading))
            || screen.fields(self.group).any(|(field, _)| self.chooses_user(field))
            || self.addresses().any(sends_to_another)
            || texts().any(|(_, text)| page.names_another_user(&text.name))
    }
}
