//! Says what a person would mean by a move, from the words of its control and of its page.

use statewalk_model::records::says_make;
use statewalk_model::words::{BACK_OUT, DELETE, Labels, Meanings, SETTINGS, word_count};
use statewalk_model::{ObservedScreen, Route};
use statewalk_ui::text::without_query;
use statewalk_ui::{Handle, Role, Snapshot, Widget};

crate::wording!(API_BROWSER = r"swagger|redoc|openapi|graphiql|api-?docs?\b|/documentation\b");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MoveIntent {
    #[default]
    Other,
    /// Follows a link of a menu, a sidebar or a bar of tabs, or unfolds a part of the app's navigation.
    OpenArea,
    /// Follows any other link, unless it stands in a row and is worded like data.
    Navigate,
    /// Leads to a form that makes a record.
    Make,
    /// Leads to a form that changes one.
    Edit,
    /// Sends a blank form with valid values.
    SendNew,
    /// Sends a form that was already filled in, with a change.
    SendChange,
    SendOddValue,
    /// Presses the usual keys of an editor.
    UseEditor,
    /// Types into a search, or sends one.
    Search,
    /// Searches for an odd value.
    SearchOddValue,
    /// Empties a search or a filter that hides what the app has.
    ClearSearch,
    /// Hands the app's data out as a file.
    Export,
    /// Sorts a list by a column.
    Sort,
    /// Acts on the ticked rows of a list.
    ActOnRows,
    Remove,
    /// Answers a question with yes.
    Confirm,
    ChangeLanguage,
}

impl MoveIntent {
    /// Whether it opens a page or a form, makes a record or works on one.
    pub fn leads_to_work(self) -> bool {
        matches!(
            self,
            Self::OpenArea | Self::Navigate | Self::Make | Self::SendNew | Self::UseEditor | Self::Export
        )
    }

    pub fn searches(self) -> bool {
        matches!(self, Self::Search | Self::SearchOddValue | Self::ClearSearch)
    }

    pub fn is_odd(self) -> bool {
        matches!(self, Self::SendOddValue | Self::SearchOddValue)
    }
}

/// What a page is for, as far as that lowers the worth of its moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PageKind {
    Work,
    SettingsOrHelp,
    ApiBrowser,
}

impl PageKind {
    pub fn of(observed: &ObservedScreen) -> Self {
        let route = Route::of(&observed.snapshot.url).to_string();
        let is_help = || route.split(['/', '#']).any(|word| word == "help");
        if API_BROWSER.is_match(&route) && observed.snapshot.has_browser() {
            Self::ApiBrowser
        } else if Meanings::of(&route).contains(SETTINGS) || is_help() {
            Self::SettingsOrHelp
        } else {
            Self::Work
        }
    }
}

pub fn of_press(observed: &ObservedScreen, handle: Handle) -> MoveIntent {
    let widget = &observed.snapshot[handle];
    let name = if widget.name.is_empty() { &widget.hint } else { &widget.name };
    // The name of a record says nothing about what its link does.
    let is_data =
        word_count(name) > 6 || observed.own_word_at(handle).is_some_and(|word| name.contains(word));
    let (meanings, labels) =
        if is_data { Default::default() } else { (Meanings::of(name), Labels::of(name)) };
    let route = Route::of(&widget.link);
    let is_link = has_address(widget);
    // A table of contents is worded like the sections that it lists.
    let is_anchor = widget.link.split_once('#').is_some_and(|(page, place)| {
        !place.is_empty() && !place.contains('/') && observed.snapshot.url.split('#').next() == Some(page)
    });
    if meanings.contains(DELETE) {
        MoveIntent::Remove
    } else if widget.heads_column {
        MoveIntent::Sort
    } else if is_anchor && observed.snapshot.enclosing(handle, Role::Row).is_some() {
        MoveIntent::Other
    } else if labels.contains(Labels::LANGUAGE) && language_in_use(&observed.snapshot, handle).is_some() {
        MoveIntent::ChangeLanguage
    } else if !is_data
        && !widget.submits
        && (says_make(name) || route.last_words().last().is_some_and(|word| says_make(word)))
    {
        MoveIntent::Make
    } else if labels.contains(Labels::EDIT) {
        MoveIntent::Edit
    } else if labels.contains(Labels::EXPORT) {
        MoveIntent::Export
    } else if labels.contains(Labels::SELECTED) {
        MoveIntent::ActOnRows
    } else if is_link && Meanings::of(&route.to_string()).contains(SETTINGS) {
        MoveIntent::Other
    } else if opens_area(&observed.snapshot, handle, is_link) && !labels.contains(Labels::DOCUMENTATION) {
        MoveIntent::OpenArea
    } else if is_link && !(observed.identity(handle).repeats && is_data) {
        MoveIntent::Navigate
    } else if !meanings.contains(BACK_OUT)
        && (widget.submits || labels.intersects(Labels::CONFIRM | Labels::SEND))
    {
        MoveIntent::Confirm
    } else {
        MoveIntent::Other
    }
}

/// Whether it is a link that leads somewhere, and not one to which only a script gives a meaning.
pub fn has_address(widget: &Widget) -> bool {
    widget.link.starts_with("http") && !widget.link.ends_with('#')
}

fn opens_area(snapshot: &Snapshot, handle: Handle, is_link: bool) -> bool {
    // A panel that the navigation unfolds may call itself a dialog.
    let is_in_navigation = snapshot.enclosing(handle, Role::Navigation).is_some();
    let opens = if is_link {
        // A filter or an order of the list that is shown changes only the query of its address.
        let link = &snapshot[handle].link;
        let stays =
            link.contains('?') && !link.contains('#') && without_query(link) == without_query(&snapshot.url);
        !stays && (is_in_navigation || snapshot.in_furniture(handle))
    } else {
        is_in_navigation && snapshot[handle].expanded == Some(false)
    };
    opens && !snapshot[handle].selected && snapshot.enclosing(handle, Role::Footer).is_none()
}

/// The language that is in use, if `choice` is one of a menu of languages, or a drop-down list of them.
pub fn language_in_use(snapshot: &Snapshot, choice: Handle) -> Option<&str> {
    let (widget, is_language) = (&snapshot[choice], |name: &str| Labels::LANGUAGE.are_in(name));
    if widget.role == Role::Select {
        return Some(widget.value.as_str()).filter(|value| is_language(value));
    }
    let is_other =
        |other: &&Widget| other.name != widget.name && other.name.len() < 40 && is_language(&other.name);
    let others = snapshot.top().map(|(_, other)| other).filter(is_other);
    // The menu's own button and the marked entry name it. It may also be the only one that cannot be pressed.
    let is_current = |other: &&Widget| {
        other.selected || other.checked == Some(true) || other.expanded.is_some() || !other.is_control()
    };
    let current =
        others.clone().find(is_current).or(others.clone().find(|other| other.name.starts_with("English")));
    current.filter(|_| widget.expanded.is_none() && !widget.selected).map(|current| current.name.as_str())
}
