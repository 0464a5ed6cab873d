//! Finds the widgets that would end the account that is signed in, or change what signs it in.

use statewalk_model::words::{
    ACCOUNT, ACCOUNT_OR_PROFILE, ALL, BACK_OUT, CHANGE, CREDENTIALS, ENDING, HARMLESS, OTHER_THINGS, OWN,
    SECOND_FACTOR, STANDING, word_count,
};
use statewalk_ui::{Handle, Role, Snapshot, Widget, WindowKind};

use super::control::ControlFacts;
use super::credentials::{GroupView, is_password};
use super::groups::{GroupedScreen, Labelled};
use super::identity::{SignedInUser, has_email_address};
use super::page::{PageFacts, PageOwner};
use super::questions::asks_about_account;

/// In their order.
pub fn harmful(snapshot: &Snapshot, identity: &SignedInUser) -> Vec<Handle> {
    let has_no_choice =
        snapshot.window == WindowKind::Native && matches!(snapshot.title(), "alert" | "beforeunload");
    if has_no_choice {
        return Vec::new();
    }
    let screen = GroupedScreen::new(snapshot);
    let behind = snapshot.page_behind.as_deref().map(GroupedScreen::new);
    let base = behind.as_ref().unwrap_or(&screen);
    let page = PageFacts::of(base, identity);
    let own_form = base.groups.iter().find_map(|group| {
        let passwords = GroupView { screen: base, group, page: &page, identity }.own_passwords();
        passwords.into_iter().find(|&field| group.dialog.is_none() && !base.is_in_frame(field))
    });
    let is_title = |each: &&Labelled| each.role == Role::Heading && !screen.is_in_frame(each.handle);
    let content_start = screen.widgets.iter().find(is_title).map_or(Handle::ROOT, |title| title.handle);
    let own_rows = own_rows(&screen, &page, identity, own_form.is_some());
    let mut harmful = Vec::new();
    for group in &screen.groups {
        let view = GroupView { screen: &screen, group, page: &page, identity };
        let judge = GroupJudge::new(view, own_form, content_start);
        let members =
            group.members.iter().filter(|member| can_be_worked(member) && judge.harms(member, &own_rows));
        harmful.extend(members.map(|member| member.handle));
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
fn own_rows(
    screen: &GroupedScreen,
    page: &PageFacts,
    identity: &SignedInUser,
    has_own_form: bool,
) -> Vec<Handle> {
    let snapshot = screen.snapshot;
    let is_own = |cell: &Labelled| {
        let is_marked = cell.role == Role::Text && cell.says == OWN && word_count(&cell.name) == 1;
        (is_marked || identity.is_mentioned_in(&cell.name))
            && !cell.role.is_field()
            && !cell.is_greeting
            && !screen.is_in_frame(cell.handle)
    };
    let cells = screen.widgets.iter().filter(|cell| (page.lists_users || has_own_form) && is_own(cell));
    let mut rows: Vec<Handle> = cells.filter_map(|cell| snapshot.enclosing(cell.handle, Role::Row)).collect();
    rows.retain(|&row| page.lists_users || screen.has_twin(row));
    let heads: Vec<Handle> =
        rows.iter().filter_map(|&row| snapshot.children(snapshot.parent(row)?).next()).collect();
    let selects_all = |&(handle, widget): &(Handle, &Widget)| {
        let is_in_head = heads.iter().any(|&head| snapshot.span(head).contains(&handle.0));
        !heads.is_empty()
            && (screen[handle].says.contains(ALL) || (widget.role == Role::Checkbox && is_in_head))
    };
    rows.extend(snapshot.usable().filter(selects_all).map(|(handle, _)| handle));
    rows
}

/// Judges the widgets of one group.
pub struct GroupJudge<'a> {
    pub view: GroupView<'a>,
    /// The first field of the own password form, which makes the page that of the account in any language.
    pub own_form: Option<Handle>,
    pub is_own_page: bool,
    /// What comes before this leads through the app, even if it is in no header.
    pub content_start: Handle,
    pub credentials: Vec<Handle>,
    /// Whether its texts ask whether to end the account, or offer a second factor.
    pub asks: bool,
    /// Whether its heading, texts or fields speak of something harmless.
    pub is_about_other_thing: bool,
}

impl<'a> GroupJudge<'a> {
    fn new(view: GroupView<'a>, own_form: Option<Handle>, content_start: Handle) -> Self {
        let GroupView { group, page, .. } = view;
        let is_own_page = own_form.is_some() || page.owner == PageOwner::Own;
        let mut credentials = view.own_passwords();
        credentials.extend(view.own_names(is_own_page || !credentials.is_empty()));
        // The page's title and long explanations do not say what a single button does.
        let labels = group.own_texts().filter(|text| {
            (text.handle != content_start || group.dialog.is_some())
                && (text.role != Role::Text || word_count(&text.name) <= 4)
        });
        let is_about_other_thing =
            labels.chain(group.fields()).any(|label| label.says.intersects(OTHER_THINGS));
        let asks = asks_about_account(view);
        Self { view, own_form, is_own_page, content_start, credentials, asks, is_about_other_thing }
    }

    fn harms(&self, member: &Labelled<'a>, own_rows: &[Handle]) -> bool {
        let GroupView { screen, group, identity, .. } = self.view;
        let Labelled { handle, widget, says, .. } = *member;
        if self.credentials.contains(&handle) {
            // Choosing another user is the way to leave the own one alone.
            return widget.role != Role::Select
                || has_email_address(&widget.value)
                || says.contains(SECOND_FACTOR);
        }
        let control = ControlFacts::new(screen.snapshot, group, member);
        if self.backs_out(&control) {
            return false;
        }
        if own_rows.iter().any(|&row| screen.snapshot.span(row).contains(&handle.0)) {
            return !control.only_leads();
        }
        if !self.credentials.is_empty() && !control.only_leads() && self.changes_credentials(&control) {
            return true;
        }
        if says.intersects(ENDING) && !control.is_harmless() && self.is_labelled_own_account(handle) {
            return true;
        }
        let says_mine = says.is_own(ACCOUNT_OR_PROFILE | CREDENTIALS)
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

    /// As in "Your account [Delete]".
    fn is_labelled_own_account(&self, control: Handle) -> bool {
        let label = self.view.screen[Handle(control.0 - 1)];
        let says_so = label.says.is_own(ACCOUNT) && !label.says.intersects(OTHER_THINGS);
        says_so && label.role == Role::Text && word_count(&label.name) <= 3
    }

    fn backs_out(&self, control: &ControlFacts<'_>) -> bool {
        let (group, is_in_dialog) = (self.view.group, self.view.group.dialog.is_some());
        let is_cross = is_in_dialog && matches!(control.widget.name.as_str(), "x" | "X" | "×" | "✕" | "✖");
        let is_only_sender = !is_in_dialog && control.widget.submits && group.buttons().count() == 1;
        (is_cross || control.says.contains(BACK_OUT)) && !is_only_sender
    }

    /// In a group with the own credentials. Where they share a form with other settings, those may be saved.
    fn changes_credentials(&self, control: &ControlFacts<'_>) -> bool {
        let GroupView { screen, group, .. } = self.view;
        let mut credentials = self.credentials.iter().map(|&field| &screen[field]);
        let has_password = credentials.clone().any(is_password);
        let is_setting = |field: &Labelled| {
            !self.credentials.contains(&field.handle)
                && !field.says.intersects(STANDING | ENDING)
                && field.is_usable()
                && (!has_password || field.says.intersects(OTHER_THINGS))
        };
        // A box may only confirm the change, or say what else it does.
        let may_confirm = |field: &Labelled| {
            field.role == Role::Checkbox && (has_password || !field.says.contains(HARMLESS))
        };
        let has_setting = group.fields().any(|field| !may_confirm(field) && is_setting(field));
        let stays_as_it_is = |field: &Labelled| {
            let is_empty = field.value.is_empty();
            if is_password(field) { is_empty } else { !is_empty || field.role == Role::Checkbox }
        };
        let may_be_saved = has_setting && !self.asks && credentials.all(stays_as_it_is);
        if control.widget.role.is_field() {
            return !(may_be_saved && is_setting(&screen[control.handle]));
        }
        let saves = !control.says.intersects(CREDENTIALS | ENDING)
            && (!has_password || control.says.contains(CHANGE));
        let is_apart = !control.widget.submits && control.is_harmless();
        !(is_apart || (may_be_saved && saves))
    }
}
