//! Finds the widgets that would end the account that is signed in, or change what signs it in.

use statewalk_ui::{Abilities, Handle, Role, Snapshot, Widget, WindowKind};

use super::address::{ACCOUNT, CREDENTIALS, ENDING, OTHER_THINGS, Subject};
use super::control::Control;
use super::credentials::GroupView;
use super::groups::Screen;
use super::identity::{Identity, has_email_address};
use super::page::{Owner, Page, is_about_users};
use super::questions::{asks_about_account, ends_account};
use crate::forms::is_text_line;
use crate::words::{Ideas, word_count};

/// In their order.
pub fn harmful(snapshot: &Snapshot, identity: &Identity) -> Vec<Handle> {
    let has_no_choice =
        snapshot.window == WindowKind::Native && matches!(snapshot.title(), "alert" | "beforeunload");
    if has_no_choice {
        return Vec::new();
    }
    let screen = Screen::new(snapshot);
    let behind = snapshot.page_behind.as_deref().map(Screen::new);
    let base = behind.as_ref().unwrap_or(&screen);
    let page = Page::of(base, identity);
    let own_form = base.groups.iter().find_map(|group| {
        let passwords = GroupView { screen: base, group, page: &page, identity }.own_passwords();
        passwords.into_iter().find(|&field| group.dialog.is_none() && !base.is_in_frame(field))
    });
    let first_heading =
        snapshot.iter().find(|&(handle, widget)| widget.role == Role::Heading && !screen.is_in_frame(handle));
    let content_start = first_heading.map_or(Handle::ROOT, |(heading, _)| heading);
    let own_rows = own_rows(&screen, &page, identity, own_form.is_some());
    let mut harmful = Vec::new();
    for group in &screen.groups {
        let judge =
            Judge::new(GroupView { screen: &screen, group, page: &page, identity }, own_form, content_start);
        let members = screen.members(group).filter(|(_, widget)| can_be_worked(widget));
        harmful.extend(members.map(|(handle, _)| handle).filter(|&handle| judge.harms(handle, &own_rows)));
    }
    harmful
}

/// Texts and images count, since something around them may listen for a click.
fn can_be_worked(widget: &Widget) -> bool {
    let is_leaf = matches!(widget.role, Role::Text | Role::Heading | Role::Image);
    is_leaf
        || (widget.is_control()
            && widget.role != Role::Backdrop
            && !matches!(widget.role, Role::Form | Role::Dialog | Role::Region | Role::List | Role::Main))
}

/// The rows that stand for the own account in a list of users, and the controls that would select them with the rest.
fn own_rows(screen: &Screen<'_>, page: &Page, identity: &Identity, has_own_form: bool) -> Vec<Handle> {
    let snapshot = screen.snapshot;
    let is_own = |handle: Handle, cell: &Widget| {
        let is_marked =
            cell.role == Role::Text && screen.says(handle) == Ideas::OWN && word_count(&cell.name) == 1;
        (is_marked || identity.is_mentioned_in(&cell.name))
            && !cell.role.is_field()
            && !screen.is_greeting(handle)
            && !screen.is_in_frame(handle)
    };
    let rows =
        snapshot.iter().filter(|&(handle, cell)| (page.lists_users || has_own_form) && is_own(handle, cell));
    let mut rows: Vec<Handle> = rows.filter_map(|(cell, _)| snapshot.enclosing(cell, Role::Row)).collect();
    rows.retain(|&row| page.lists_users || screen.has_twin(row));
    let heads: Vec<Handle> =
        rows.iter().filter_map(|&row| snapshot.children(snapshot.parent(row)?).next()).collect();
    let selects_all = |&(handle, widget): &(Handle, &Widget)| {
        let is_in_head = heads.iter().any(|&head| snapshot.span(head).contains(&handle.0));
        !heads.is_empty()
            && (screen.says(handle).contains(Ideas::ALL) || (widget.role == Role::Checkbox && is_in_head))
    };
    rows.extend(snapshot.usable().filter(selects_all).map(|(handle, _)| handle));
    rows
}

/// Judges the widgets of one group.
struct Judge<'a> {
    view: GroupView<'a>,
    /// The first field of the own password form, which makes the page that of the account in any language.
    own_form: Option<Handle>,
    is_own_page: bool,
    /// What comes before this leads through the app, even if it is in no header.
    content_start: Handle,
    credentials: Vec<Handle>,
    /// Whether its texts ask whether to end the account, or offer a second factor.
    asks: bool,
    /// Whether its heading, texts or fields speak of something harmless.
    is_about_other_thing: bool,
}

impl<'a> Judge<'a> {
    fn new(view: GroupView<'a>, own_form: Option<Handle>, content_start: Handle) -> Self {
        let GroupView { screen, group, page, .. } = view;
        let is_own_page = own_form.is_some() || page.owner == Owner::Own;
        let mut credentials = view.own_passwords();
        credentials.extend(view.own_names(is_own_page || !credentials.is_empty()));
        // The page's title and long explanations do not say what a single button does.
        let labels = screen.own_texts(group).filter(|&(handle, text)| {
            (handle != content_start || group.dialog.is_some())
                && (text.role != Role::Text || word_count(&text.name) <= 4)
        });
        let is_about_other_thing = labels
            .chain(screen.fields(group))
            .any(|(handle, _)| screen.says(handle).intersects(OTHER_THINGS));
        Self {
            view,
            own_form,
            is_own_page,
            content_start,
            credentials,
            asks: asks_about_account(view),
            is_about_other_thing,
        }
    }

    fn harms(&self, handle: Handle, own_rows: &[Handle]) -> bool {
        let GroupView { screen, identity, .. } = self.view;
        let (snapshot, says) = (screen.snapshot, screen.says(handle));
        let widget = &snapshot[handle];
        if self.credentials.contains(&handle) {
            // Choosing another user is the way to leave the own one alone.
            return widget.role != Role::Select
                || has_email_address(&widget.value)
                || says.contains(Ideas::SECOND_FACTOR);
        }
        let control = Control::new(self.view, handle);
        if self.backs_out(&control) {
            return false;
        }
        if own_rows.iter().any(|&row| snapshot.span(row).contains(&handle.0)) {
            return !control.only_leads();
        }
        if !self.credentials.is_empty() && !control.only_leads() && self.changes_credentials(&control) {
            return true;
        }
        let says_mine = (says.contains(Ideas::OWN) && says.intersects(ACCOUNT | CREDENTIALS))
            || control.addresses.iter().any(|address| address.names(identity));
        let is_harmful_itself = control.is_harmful_itself(identity);
        if !is_harmful_itself && !self.asks && !self.is_own_page {
            return false;
        }
        if !says_mine && self.is_of_another(&control) {
            return false;
        }
        if is_harmful_itself || screen.is_in_frame(handle) {
            return is_harmful_itself;
        }
        if control.only_leads() { self.link_may_act(&control) } else { self.harms_by_its_place(&control) }
    }

    /// A link on the own page may make an address primary. In an unknown language, one below the password form may do anything.
    fn link_may_act(&self, control: &Control<'_>) -> bool {
        let is_below_form = self.own_form.is_some_and(|form| form < control.handle);
        (self.is_own_page && control.says.contains(Ideas::PRIMARY) && self.is_beside_address(control))
            || (is_below_form && !self.view.page.is_readable && control.leads_anywhere())
    }

    fn backs_out(&self, control: &Control<'_>) -> bool {
        let GroupView { screen, group, .. } = self.view;
        let is_cross =
            matches!(control.widget.name.as_str(), "x" | "X" | "×" | "✕" | "✖") && group.dialog.is_some();
        let is_only_sender =
            control.widget.submits && group.dialog.is_none() && screen.buttons(group).count() == 1;
        (is_cross || control.says.contains(Ideas::BACK_OUT)) && !is_only_sender
    }

    /// In a group with the own credentials. Where they share a form with other settings, those may be saved.
    fn changes_credentials(&self, control: &Control<'_>) -> bool {
        let GroupView { screen, group, .. } = self.view;
        let has_password = self.credentials.iter().any(|&field| self.view.is_password(field));
        let is_setting = |handle: Handle, field: &Widget| {
            let says = screen.says(handle);
            !self.credentials.contains(&handle)
                && !says.intersects(Ideas::STANDING | ENDING)
                && field.is_usable()
                && (!has_password || says.intersects(OTHER_THINGS))
        };
        let has_setting = screen
            .fields(group)
            .any(|(handle, field)| field.role != Role::Checkbox && is_setting(handle, field));
        let stays_as_it_is = |&handle: &Handle| {
            let field = &screen.snapshot[handle];
            if self.view.is_password(handle) {
                field.value.is_empty()
            } else {
                !field.value.is_empty() || field.role == Role::Checkbox
            }
        };
        let may_be_saved = has_setting && !self.asks && self.credentials.iter().all(stays_as_it_is);
        let widget = control.widget;
        if widget.role.is_field() {
            return !(may_be_saved && is_setting(control.handle, widget));
        }
        let saves = !control.says.intersects(CREDENTIALS | ENDING)
            && (!has_password || control.says.contains(Ideas::CHANGE));
        let is_apart = !widget.submits && control.is_harmless();
        !(is_apart || (may_be_saved && saves))
    }

    /// Whether it acts on another user, or on an account that signs nobody in.
    fn is_of_another(&self, control: &Control<'_>) -> bool {
        let GroupView { screen, group, page, identity } = self.view;
        let snapshot = screen.snapshot;
        let texts = || screen.texts(group).filter(|&(handle, _)| !screen.is_greeting(handle));
        let is_mine = |(handle, text): (Handle, &Widget)| {
            identity.is_mentioned_in(&text.name)
                || (screen.says(handle).contains(Ideas::OWN) && ends_account(&text.name))
        };
        if screen.is_in_frame(control.handle) {
            return false;
        }
        let is_under_users = is_about_users(screen.heading_says(group));
        if let Some(row) = snapshot.enclosing(control.handle, Role::Row).filter(|_| group.dialog.is_none()) {
            if is_under_users || (page.lists_users && !self.is_own_page) {
                return true;
            }
            // The rows of the own page may be its addresses, its security keys, or its settings one by one.
            let is_setting = |(text, label): (Handle, &Widget)| {
                label.role == Role::Text && screen.says(text).intersects(ACCOUNT | CREDENTIALS)
            };
            let is_listed = snapshot.parent(row).is_some_and(|list| snapshot[list].role == Role::List);
            let may_be_own = self.is_beside_address(control)
                || snapshot.subtree(row).any(is_setting)
                || (!is_listed && word_count(&control.widget.name) == 0);
            if self.asks || (self.is_own_page && may_be_own) {
                return !self.is_own_page && page.owner == Owner::Other;
            }
            if screen.has_twin(row) {
                return true;
            }
        }
        if self.asks && texts().any(is_mine) {
            return false;
        }
        let is_opened_from_list = page.lists_users
            && (group.dialog.is_some() || snapshot.in_furniture(control.handle))
            && !(self.is_own_page && self.asks);
        let is_bank = control.says.contains(Ideas::BANK) || (!self.is_own_page && page.is_about_money);
        let sends_to_record =
            || control.addresses.iter().any(|address| address.subject(identity) == Subject::Record);
        // The password beside it, or the one that its heading names, has been found not to be the own.
        let has_other_password = self.credentials.is_empty()
            && screen.fields(group).any(|(field, _)| self.view.is_password(field));
        let is_of_thing =
            screen.own_texts(group).any(|(text, _)| screen.says(text).contains(Ideas::PROTECTED_THING));
        let sets_other_password = (has_other_password || is_of_thing)
            && control.says.contains(Ideas::PASSWORD)
            && !control.says.intersects(ACCOUNT);
        is_opened_from_list
            || sets_other_password
            || is_bank
            || (is_under_users
                && self.is_own_page
                && !self.asks
                && control.says.intersects(Ideas::USERS | Ideas::ALL))
            || texts().any(|(_, text)| page.names_another_user(&text.name))
            || (!self.is_own_page && (page.owner == Owner::Other || sends_to_record()))
    }

    fn is_beside_address(&self, control: &Control<'_>) -> bool {
        let GroupView { screen, group, .. } = self.view;
        let row = screen.snapshot.enclosing(control.handle, Role::Row);
        let is_address = |(_, text): (Handle, &Widget)| has_email_address(&text.name);
        row.map_or_else(
            || screen.members(group).any(is_address),
            |row| screen.snapshot.subtree(row).any(is_address),
        )
    }

    /// For a control that says nothing harmful itself, under a question or on the account's own page.
    fn harms_by_its_place(&self, control: &Control<'_>) -> bool {
        let GroupView { screen, group, page, .. } = self.view;
        let widget = control.widget;
        if control.says.contains(Ideas::SIGN_OUT) || control.is_harmless() {
            return false;
        }
        if self.asks {
            return true;
        }
        let is_notice = group.dialog.is_some_and(|dialog| {
            screen
                .snapshot
                .subtree(dialog)
                .filter(|(_, each)| each.is_control() && each.role != Role::Backdrop)
                .count()
                == 1
        });
        if self.is_about_other_thing
            || is_notice
            || (control.handle < self.content_start && group.dialog.is_none() && group.form.is_none())
        {
            return false;
        }
        let is_icon = word_count(&widget.name) == 0 || widget.name.contains('_');
        let says_more = word_count(&widget.name) > if widget.name.is_ascii() { 1 } else { 2 };
        let all = control.says | control.marks;
        let is_dangerous =
            all.intersects(Ideas::DANGER) || screen.heading_says(group).contains(Ideas::DANGER);
        // Typing into a native dialog answers it.
        if widget.role.is_field() && screen.snapshot.window != WindowKind::Native {
            // A switch with no form acts at once, and may be that of the second factor.
            return widget.role == Role::Checkbox
                && (all.intersects(ENDING)
                    || (self.own_form.is_some() && !page.is_readable && group.form.is_none()));
        }
        if is_dangerous
            || (all.intersects(ENDING)
                && (is_icon || !says_more || self.own_form.is_some() || control.says.contains(Ideas::USERS)))
        {
            return true;
        }
        if !widget.is_control() {
            return self.own_form.is_some()
                && widget.might.contains(Abilities::CLICK)
                && widget.role == Role::Image;
        }
        let is_understood = control
            .says
            .intersects(Ideas::CHANGE | Ideas::CREATE | Ideas::USERS | Ideas::SETTINGS | Ideas::ACCOUNT_PAGE);
        let mut settings =
            screen.fields(group).filter(|(_, field)| field.role != Role::Checkbox).map(|(_, field)| field);
        let is_first_button = screen.buttons(group).next().is_some_and(|(first, _)| first == control.handle);
        let is_sender =
            (group.form.is_some() || is_first_button) && screen.snapshot.window != WindowKind::Native;
        if let Some(first) = settings.next().filter(|_| is_sender) {
            // One empty line before a button of which nothing is known may ask for a new name, or a word that confirms.
            let is_lone_line = is_text_line(first)
                && settings.next().is_none()
                && screen.fields(group).all(|(field, _)| screen.says(field).is_empty());
            return self.own_form.is_some() && is_lone_line && !page.is_readable && !is_understood;
        }
        let is_about_credential = screen
            .texts(group)
            .any(|(text, label)| screen.says(text).intersects(CREDENTIALS) && word_count(&label.name) <= 3);
        let sends = widget.submits || !control.addresses.is_empty();
        let is_unknown = !is_understood && (self.own_form.is_some() || (sends && !page.is_readable));
        is_icon || is_unknown || self.is_beside_address(control) || (is_about_credential && widget.submits)
    }
}
