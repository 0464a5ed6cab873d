//! Lists the jobs that get a test, with their names and their order.

use statewalk_ui::Role;
use statewalk_ui::text::capitalised;

use super::draft::{JobDraft, JobResult};
use super::fields::FormField;
use super::kind::Kind;
use super::listing::RecordControl;
use super::ways::ListView;

#[derive(Clone)]
pub enum TestJob {
    /// Finds the steps that make a record. It gives no test.
    Learn,
    /// Finds the fields of a form of settings. It gives no test.
    ReadSettings,
    Create,
    /// The form is sent by another of its buttons, which has this name.
    CreateBy(String),
    CreateWhole,
    CreateWithOddTexts,
    /// The field with this label is left empty.
    Require(String),
    /// The field with this label gets a wrong value.
    Refuse(String),
    CreateTwice,
    DoubleClick,
    CancelNew,
    Edit(FormField),
    Switch(FormField),
    Zero(FormField),
    Clear,
    CancelEdit,
    EscapeEdit,
    Copy,
    History,
    Delete,
    CancelDelete,
    Undo,
    DeleteAmongOthers(Option<ListView>),
    DeleteTicked,
    Search,
    SearchOddText,
    Arrange(ListView),
    Count,
    Press(RecordControl, Option<ListView>),
}

impl TestJob {
    /// By this rank, each kind that can be made has been.
    pub const LATE: usize = 4;

    /// When time is short, the jobs of a low rank get their tests.
    pub fn rank(&self) -> usize {
        match self {
            Self::Learn | Self::Create => 0,
            Self::CreateWhole | Self::Delete => 5,
            Self::Edit(_) | Self::Require(_) => 6,
            Self::Search | Self::Switch(_) | Self::CancelEdit | Self::Press(_, None) => 7,
            Self::Arrange(_) | Self::DeleteAmongOthers(_) | Self::DeleteTicked | Self::Count => 8,
            Self::CreateWithOddTexts
            | Self::Refuse(_)
            | Self::CreateTwice
            | Self::Undo
            | Self::Copy
            | Self::History => 9,
            Self::EscapeEdit | Self::CancelDelete | Self::CancelNew | Self::Zero(_) | Self::Clear => 10,
            Self::CreateBy(_)
            | Self::SearchOddText
            | Self::DoubleClick
            | Self::Press(_, Some(_))
            | Self::ReadSettings => 11,
        }
    }

    pub fn name(&self, kind: &Kind) -> String {
        let (one, many, noun) = (kind.one(), kind.many(), &kind.noun);
        let after =
            |view: &Option<ListView>| view.as_ref().map_or(String::new(), |view| format!(" after {view}"));
        let name = match self {
            Self::Learn | Self::Create => format!("create {one}"),
            Self::CreateBy(button) => format!("{button:?} creates {one}"),
            Self::History => format!("the history of {one} lists its changes"),
            Self::ReadSettings => format!("change {one}"),
            Self::CreateWhole => format!("a saved {noun} still has all that was entered"),
            Self::CreateWithOddTexts => format!("{one} keeps quotes, accents and markup as typed"),
            Self::Require(label) => format!("{one} cannot be created without {label:?}"),
            Self::Refuse(label) => format!("{one} cannot be created with an invalid {label:?}"),
            Self::CreateTwice => format!("the same {noun} cannot be created twice"),
            Self::DoubleClick => format!("a double click creates only one {noun}"),
            Self::CancelNew => format!("Cancel creates no {noun}"),
            Self::Edit(field) if field.locator.role == Role::Radio => {
                format!("choose {:?} for {one}", field.label)
            }
            Self::Edit(field) => format!("edit the {:?} of {one}", field.label),
            Self::Switch(field) => format!("turn {:?} on and off for {one}", field.label),
            Self::Zero(field) => format!("the {:?} of {one} can be 0", field.label),
            Self::Clear => format!("clear the optional fields of {one}"),
            Self::CancelEdit => format!("Cancel leaves {one} unchanged"),
            Self::EscapeEdit => format!("Escape leaves {one} unchanged"),
            Self::Copy => format!("copy {one}"),
            Self::Delete => format!("delete {one}"),
            Self::CancelDelete => format!("{one} stays if its deletion is cancelled"),
            Self::Undo => format!("Undo brings a deleted {noun} back whole"),
            Self::DeleteAmongOthers(view) => format!("deleting {one}{} leaves the others", after(view)),
            Self::DeleteTicked => format!("delete only the selected {many}"),
            Self::Search => format!("searching finds only the matching {noun}"),
            Self::SearchOddText => format!("a search of {many} with quotes in it finds nothing"),
            Self::Arrange(view) if view.reorders => format!("{view} changes the order of {many}"),
            Self::Arrange(view) if let Some(label) = view.removal() => {
                format!("{label:?} removes only the matching {many}")
            }
            Self::Arrange(view) => format!("{view} filters the {many}"),
            Self::Count => format!("the count of {many} follows creating and deleting"),
            Self::Press(control, view) => format!("{}{}", control.job_name(&one), after(view)),
        };
        capitalised(&name)
    }

    /// Takes the job's steps on the app.
    pub fn take(&self, draft: &mut JobDraft<'_, '_, '_>, kind: usize) -> JobResult {
        match self {
            Self::Learn => draft.learn_recipe(kind),
            Self::ReadSettings => draft.read_settings(kind),
            Self::Create => draft.create(kind),
            Self::CreateBy(button) => draft.create_by(kind, button),
            Self::History => draft.read_history(kind),
            Self::CreateWhole => draft.create_whole(kind),
            Self::CreateWithOddTexts => draft.create_with_odd_texts(kind),
            Self::Require(label) => draft.create_without(kind, label),
            Self::Refuse(label) => draft.create_with_wrong(kind, label),
            Self::CreateTwice => draft.create_twice(kind),
            Self::DoubleClick => draft.create_by_double_click(kind),
            Self::CancelNew => draft.cancel_new(kind),
            Self::Edit(field) => draft.edit(kind, field, None),
            Self::Zero(field) => draft.edit(kind, field, Some("0")),
            Self::Switch(field) => draft.switch(kind, field),
            Self::Clear => draft.clear_optional(kind),
            Self::CancelEdit => draft.abandon_edit(kind, false),
            Self::EscapeEdit => draft.abandon_edit(kind, true),
            Self::Copy => draft.copy(kind),
            Self::Delete => draft.delete(kind),
            Self::CancelDelete => draft.cancel_delete(kind),
            Self::Undo => draft.undo_delete(kind),
            Self::DeleteAmongOthers(view) => draft.delete_among_others(kind, view.as_ref()),
            Self::DeleteTicked => draft.delete_ticked(kind),
            Self::Search => draft.search_for_one(kind),
            Self::SearchOddText => draft.search_odd_text(kind),
            Self::Arrange(view) => draft.arrange(kind, view),
            Self::Count => draft.follow_count(kind),
            Self::Press(control, view) => draft.press(kind, control, view.as_ref()),
        }
    }
}
