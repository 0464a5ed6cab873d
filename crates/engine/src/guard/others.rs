//! Keeps open what acts on other users, on the accounts of a bank or a CRM, and on the passwords of other things.

use statewalk_model::words::{
    ACCOUNT_OR_PROFILE, ALL, BANK, CREDENTIALS, OWN, PASSWORD, PROTECTED_THING, USERS, word_count,
};
use statewalk_ui::Role;

use super::account::GroupJudge;
use super::address::AddressSubject;
use super::control::ControlFacts;
use super::credentials::{GroupView, is_password};
use super::groups::Labelled;
use super::page::{PageOwner, is_about_users};
use super::questions::ends_account;

impl GroupJudge<'_> {
    /// Whether it acts on another user, or on an account that signs nobody in.
    pub fn is_of_another(&self, control: &ControlFacts<'_>) -> bool {
        let GroupView { screen, group, page, identity } = self.view;
        let snapshot = screen.snapshot;
        let texts = || group.texts().filter(|text| !text.is_greeting);
        let is_mine = |text: &Labelled| {
            identity.is_mentioned_in(&text.name) || (text.says.contains(OWN) && ends_account(&text.name))
        };
        if screen.is_in_frame(control.handle) {
            return false;
        }
        let is_under_users = is_about_users(group.heading_says());
        if group.dialog.is_none()
            && let Some(row) = snapshot.enclosing(control.handle, Role::Row)
        {
            if is_under_users || (page.lists_users && !self.is_own_page) {
                return true;
            }
            // The rows of the own page may be its addresses, its security keys, or its settings one by one.
            let is_setting = |label: &Labelled| {
                label.role == Role::Text && label.says.intersects(ACCOUNT_OR_PROFILE | CREDENTIALS)
            };
            let is_listed = snapshot.parent(row).is_some_and(|list| snapshot[list].role == Role::List);
            let may_be_own = self.is_beside_address(control)
                || screen.subtree(row).any(is_setting)
                || (!is_listed && word_count(&control.widget.name) == 0);
            if self.asks || (self.is_own_page && may_be_own) {
                return !self.is_own_page && page.owner == PageOwner::Other;
            }
            if screen.has_twin(row) {
                return true;
            }
        }
        if self.asks && texts().any(is_mine) {
            return false;
        }
        // Beside a list of the team, a dialog's "Delete account" that names nobody may be the own.
        let is_opened_from_list = page.lists_users
            && (page.is_user_list || !ends_account(&control.widget.name))
            && (group.dialog.is_some() || snapshot.in_furniture(control.handle))
            && !(self.is_own_page && self.asks);
        let is_bank = control.says.contains(BANK) || (!self.is_own_page && page.is_about_money);
        let sends_to_record =
            || control.addresses.iter().any(|address| address.subject(identity) == AddressSubject::Record);
        // The password beside it, or the one that its heading names, has been found not to be the own.
        let has_other_password = self.credentials.is_empty() && group.fields().any(is_password);
        let is_of_thing = group.own_texts().any(|text| text.says.contains(PROTECTED_THING));
        let sets_other_password = (has_other_password || is_of_thing)
            && control.says.contains(PASSWORD)
            && !control.says.intersects(ACCOUNT_OR_PROFILE);
        is_opened_from_list
            || sets_other_password
            || is_bank
            || (is_under_users && self.is_own_page && !self.asks && control.says.intersects(USERS | ALL))
            || texts().any(|text| page.names_another_user(&text.name))
            || (!self.is_own_page && (page.owner == PageOwner::Other || sends_to_record()))
    }
}
