//! Finds a test's own record again: its row in a list, its controls, and the form that changes it.

use statewalk_engine::forms::{saves, scope_of, searches};
use statewalk_engine::lists::{data_rows, row_names};
use statewalk_engine::{MoveIntent, intent_of_press};
use statewalk_model::words::{DELETE, Labels, Meanings, SETTINGS, word_count};
use statewalk_model::{ObservedScreen, Route};
use statewalk_ui::{
    Abilities, Action, Expectation, Gesture, Handle, Role, Snapshot, Step, Widget, WindowKind,
};

use super::creating::labelled;
use super::draft::{JobDraft, JobError, JobResult, ensure, need};
use crate::expectations::may_leave_page;
use crate::step_locator;

/// A record's form is mostly behind its list, its row and its page.
const MOST_LEADS: usize = 6;

#[derive(Clone)]
pub struct Record {
    pub kind: usize,
    /// The made-up text by which it is known, which is a part of its name.
    pub key: String,
    pub parent_key: Option<String>,
}

/// What is looked for among the places of a record.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sought {
    Form,
    Removal,
    Control,
}

/// A step that may bring more of a record into sight.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lead {
    Edit,
    Link,
    Settings,
    DoubleClick,
    Menu,
    Hover,
}

impl Sought {
    fn leads(self) -> &'static [Lead] {
        use Lead::{DoubleClick, Edit, Hover, Link, Menu, Settings};
        match self {
            Self::Form => &[Edit, Link, Settings, DoubleClick, Menu, Hover],
            Self::Removal | Self::Control => &[Hover, Edit, Link, Settings, Menu],
        }
    }
}

/// A form that holds a record.
pub struct OpenForm {
    pub scope: Handle,
    /// The first field that has the record's key.
    pub name: Handle,
    pub sending: Step,
}

/// Whether the widget is a part of a message such as "The post X was deleted".
pub fn is_in_message(snapshot: &Snapshot, handle: Handle) -> bool {
    let tells = |text: &Widget| {
        text.role == Role::Text
            && word_count(&text.name) > 2
            && (Labels::SUCCESS.are_in(&text.name) || Meanings::of(&text.name).contains(DELETE))
    };
    let mut around =
        snapshot.widgets().iter().skip(handle.0).take(2).filter(|it| it.depth == snapshot[handle].depth);
    snapshot.enclosing(handle, Role::Alert).is_some() || around.any(tells)
}

/// The field that searches the list of the page, rather than a menu or the whole site.
pub fn search_field(snapshot: &Snapshot) -> Option<Handle> {
    let searches_list = |&(handle, field): &(Handle, &Widget)| {
        field.can.contains(Abilities::TYPE)
            && searches(field)
            && snapshot.enclosing(handle, Role::Navigation).is_none()
    };
    snapshot
        .usable()
        .filter(searches_list)
        .map(|(handle, _)| handle)
        .min_by_key(|&field| snapshot.in_furniture(field))
}

impl JobDraft<'_, '_, '_> {
    /// Whether a widget of the test's record will be in sight however many records other tests have left.
    pub fn stays_in_sight(&self, record: &Record, handle: Handle) -> bool {
        let (now, kind) = (self.now(), self.kind(record.kind));
        let snapshot = &now.snapshot;
        let is_listed = now.identity(handle).repeats && !is_in_message(snapshot, handle);
        if !self.words().keeps_data || !is_listed || kind.is_nested() || self.is_titled(record) {
            return true;
        }
        match search_field(snapshot).filter(|_| kind.has_search) {
            Some(search) if self.words().has_own(&snapshot[search].value) => true,
            Some(_) if !self.is_unsearched => false,
            _ if kind.loses_rows && kind.lists.is_empty() => false,
            _ => !may_leave_page(&now, handle, self.words()),
        }
    }

    /// Whether the screen is the record's own page.
    pub fn is_titled(&self, record: &Record) -> bool {
        let now = self.now();
        let is_search =
            search_field(&now.snapshot).is_some_and(|field| now.snapshot[field].says(&record.key));
        let is_title = |(handle, widget): (Handle, &Widget)| {
            matches!(widget.role, Role::Window | Role::Heading)
                && !now.identity(handle).repeats
                && widget.name.contains(&record.key)
        };
        !is_search && now.snapshot.iter().any(is_title)
    }

    /// The widgets that name the record in a row of a list.
    pub fn listed_names(&self, record: &Record) -> Vec<Handle> {
        let now = self.now();
        let names_it = |&(handle, widget): &(Handle, &Widget)| {
            let is_container = widget.role == Role::Element && now.snapshot.span(handle).len() > 1;
            matches!(widget.role, Role::Text | Role::Link | Role::Heading | Role::Element | Role::Button)
                && widget.name.contains(&record.key)
                && !is_container
                && now.identity(handle).repeats
                && !is_in_message(&now.snapshot, handle)
        };
        now.snapshot.top().filter(names_it).map(|(handle, _)| handle).collect()
    }

    pub fn row_of(&self, record: &Record) -> Option<Handle> {
        let name = *self.listed_names(record).first().filter(|_| !self.is_titled(record))?;
        self.now().snapshot.enclosing(name, Role::Row).filter(|_| self.stays_in_sight(record, name))
    }

    /// The controls of the record's row, or else those of its own page.
    pub fn controls_of(&self, record: &Record) -> Vec<Handle> {
        let (now, row) = (self.now(), self.row_of(record));
        let snapshot = &now.snapshot;
        let names_it = |(handle, widget): (Handle, &Widget)| {
            widget.says(&record.key)
                && !searches(widget)
                && !is_in_message(snapshot, handle)
                && (widget.role.is_field() || !now.identity(handle).repeats)
        };
        let (is_titled, is_named) = (self.is_titled(record), snapshot.top().any(names_it));
        // What stands above the title of a record belongs to its parent.
        let title = snapshot
            .top()
            .skip(1)
            .find(|(_, it)| it.role != Role::Main && it.name.contains(&record.key))
            .map(|(title, _)| title);
        let is_its = |&handle: &Handle| match row {
            None if is_titled && record.parent_key.is_some() && title.is_some_and(|title| handle < title) => {
                false
            }
            Some(row) => snapshot.span(row).contains(&handle.0),
            None if snapshot.in_furniture(handle) && snapshot.enclosing(handle, Role::Form).is_none() => {
                is_titled && snapshot[handle].link.contains(&record.key)
            }
            None => {
                is_titled
                    || (is_named
                        && self.listed_names(record).is_empty()
                        && !self.is_beside_others(&now, handle))
            }
        };
        snapshot.usable().map(|(handle, _)| handle).filter(is_its).collect()
    }

    /// Whether the control is in the row of some other thing.
    fn is_beside_others(&self, now: &ObservedScreen, control: Handle) -> bool {
        let row = now.snapshot.enclosing(control, Role::Row);
        row.is_some_and(|row| {
            now.snapshot
                .subtree(row)
                .any(|(other, widget)| other != control && widget.role != Role::Row && !widget.is_control())
        })
    }

    /// The controls that the last step has brought into sight on the same screen.
    pub fn revealed_controls(&self) -> Vec<Handle> {
        let (before, now) = (self.before(), self.now());
        let was_there = |widget: &Widget| {
            before.snapshot.usable().any(|(_, old)| (old.role, &old.name) == (widget.role, &widget.name))
        };
        let new = now
            .snapshot
            .usable()
            .filter(|(_, widget)| before.snapshot.url == now.snapshot.url && !was_there(widget));
        new.map(|(handle, _)| handle).collect()
    }

    fn lead_action(&self, lead: Lead, record: &Record, controls: &[Handle]) -> Option<Action> {
        let (now, row) = (self.now(), self.row_of(record));
        let snapshot = &now.snapshot;
        let click = |fits: &dyn Fn(Handle, &Widget) -> bool| {
            let mut pressed = controls.iter().copied().filter(|&it| !snapshot[it].role.is_field());
            pressed.find(|&it| fits(it, &snapshot[it])).map(|control| Action::on(control, Gesture::Click))
        };
        let in_row = |ability: Abilities, gesture: Gesture| {
            let able =
                snapshot.subtree(row?).filter(|(_, widget)| (widget.can | widget.might).contains(ability));
            able.max_by_key(|(_, widget)| widget.name.contains(&record.key))
                .map(|(it, _)| Action::on(it, gesture))
        };
        match lead {
            Lead::Edit => click(&|control, widget| {
                intent_of_press(&now, control) == MoveIntent::Edit
                    || (widget.link != snapshot.url
                        && Route::of(&widget.link).last_words().last() == Some(&"edit"))
            }),
            Lead::Link => row.and_then(|row| {
                let opens = |control, widget: &Widget| {
                    widget.can.contains(Abilities::CLICK)
                        && widget.name.contains(&record.key)
                        && intent_of_press(&now, control) != MoveIntent::Remove
                };
                let is_plain_link = |control, link: &Widget| {
                    link.role == Role::Link && intent_of_press(&now, control) == MoveIntent::Navigate
                };
                let takes_click = |widget: &Widget| (widget.can | widget.might).contains(Abilities::CLICK);
                let name = self
                    .listed_names(record)
                    .first()
                    .copied()
                    .filter(|&name| takes_click(&snapshot[name]) || takes_click(&snapshot[row]));
                click(&opens)
                    .or(name.map(|name| Action::on(name, Gesture::Click)))
                    .or_else(|| click(&is_plain_link))
            }),
            Lead::Settings => click(&|_, widget| {
                self.is_titled(record)
                    && widget.role == Role::Link
                    && widget.link.contains(&record.key)
                    && Meanings::of(&widget.name).contains(SETTINGS)
            }),
            Lead::Menu => click(&|_, widget| {
                widget.expanded == Some(false)
                    && !Labels::LANGUAGE.are_in(&widget.name)
                    && (row.is_some() || word_count(&widget.name) <= 2)
            }),
            Lead::DoubleClick => in_row(Abilities::DOUBLE_CLICK, Gesture::DoubleClick),
            Lead::Hover => in_row(Abilities::HOVER, Gesture::Hover),
        }
    }

    /// Goes through the places of the record until `find` has something. It is given the record's controls there.
    pub fn seek<T>(
        &mut self,
        record: &Record,
        sought: Sought,
        find: impl Fn(&Self, &[Handle]) -> Option<T>,
    ) -> JobResult<T> {
        let (mut tried, mut last, mut has_listed) = (Vec::new(), None, false);
        for _ in 0..=MOST_LEADS {
            let screen = self.now().screen;
            let revealed = if last.is_some() { self.revealed_controls() } else { Vec::new() };
            let controls = [revealed.clone(), self.controls_of(record)].concat();
            if let Some(found) = find(self, &controls) {
                return Ok(found);
            }
            let leads = sought.leads().iter().map(|&lead| (sought, lead, screen));
            let mut open = leads
                .filter(|each| !tried.contains(each) && !self.kind(record.kind).dead_ends.contains(each));
            let next = open.find_map(|each| Some((each, self.lead_action(each.1, record, &controls)?)));
            let builds_on_last = next.as_ref().is_some_and(|(_, action)| {
                self.before().screen != screen
                    || action.target.is_some_and(|target| revealed.contains(&target))
            });
            if let Some(dead_end) = last.take().filter(|_| !builds_on_last) {
                self.kind_mut(record.kind).dead_ends.insert(dead_end);
                self.has_detour = true;
            }
            if let Some((lead, action)) = next {
                self.act(action)?;
                tried.push(lead);
                last = Some(lead);
            } else {
                ensure(
                    !std::mem::replace(&mut has_listed, true) || self.row_of(record).is_none(),
                    "the record has no such control",
                )?;
                self.find_row(record)?;
            }
        }
        Err(JobError::Impossible("the record has no such control"))
    }

    /// The form that the screen shows for the record.
    pub fn form_of(&self, record: &Record) -> Option<OpenForm> {
        let (now, is_settings) = (self.now(), self.kind(record.kind).is_settings);
        let snapshot = &now.snapshot;
        let holds_it = |field: &Widget| {
            field.role.is_field()
                && !searches(field)
                && (is_settings || (field.role == Role::Textbox && field.value.contains(&record.key)))
        };
        let mut names = snapshot.usable().filter(|(_, field)| holds_it(field));
        names.find_map(|(name, field)| {
            let buttons = snapshot
                .top()
                .filter(|&(it, button)| !button.covered && !button.role.is_field() && saves(snapshot, it));
            let scoped = buttons.filter_map(|(button, _)| Some((scope_of(snapshot, button)?, button)));
            let around = scoped.filter(|(scope, _)| snapshot.span(*scope).contains(&name.0));
            let by_button =
                around.min_by_key(|&(scope, button)| (snapshot.span(scope).len(), !snapshot[button].submits));
            let by_key = (field.can.contains(Abilities::ENTER) && !is_settings)
                .then(|| (scope_of(snapshot, name).unwrap_or(name), Action::on(name, Gesture::key("Enter"))));
            let (scope, sending) =
                by_button.map(|(scope, button)| (scope, Action::on(button, Gesture::Click))).or(by_key)?;
            let has_password = snapshot.subtree(scope).any(|(_, other)| other.is_password());
            let sending = sending.map(|&handle| step_locator(&now, handle, self.words()));
            (!(is_settings && has_password)).then_some(OpenForm { scope, name, sending })
        })
    }

    pub fn open_form(&mut self, record: &Record) -> JobResult<OpenForm> {
        let kind = self.kind(record.kind);
        let (task, settings) = (format!("open {} form", kind.noun), kind.is_settings.then_some(kind.form));
        self.task(task, |draft| match settings {
            Some(screen) => {
                draft.go_to(screen)?;
                need(draft.wait_for(|draft| draft.form_of(record))?, "the screen has no form")
            }
            None => draft.seek(record, Sought::Form, |draft, _| draft.form_of(record)),
        })
    }

    /// Goes to the list of the kind, whatever it is searched for.
    pub fn open_list(&mut self, kind: usize) -> JobResult {
        let list = *need(self.kind(kind).lists.first(), "the records have no list")?;
        self.task(format!("open {} list", self.kind(kind).noun), |draft| draft.go_to(list))
    }

    /// Goes to the list, and searches it if the record's row could be on another page.
    pub fn find_row(&mut self, record: &Record) -> JobResult<Handle> {
        self.open_list(record.kind)?;
        let may_search = self.kind(record.kind).has_search && search_field(&self.now().snapshot).is_some();
        if self.row_of(record).is_none() && may_search {
            self.search(record.kind, &record.key)?;
        }
        need(self.wait_for(|draft| draft.row_of(record))?, "the list lacks the record")
    }

    pub fn search(&mut self, kind: usize, text: &str) -> JobResult {
        self.task(format!("search {}", self.kind(kind).many()), |draft| {
            let list = draft.now();
            draft.type_text(need(search_field(&list.snapshot), "the list has no search")?, text)?;
            let now = draft.now();
            let has_filtered = row_names(&list.snapshot, data_rows(&list.snapshot))
                != row_names(&now.snapshot, data_rows(&now.snapshot));
            match search_field(&now.snapshot)
                .filter(|&field| now.snapshot[field].can.contains(Abilities::ENTER))
            {
                Some(field) if !has_filtered => draft.act(Action::on(field, Gesture::key("Enter"))),
                _ => Ok(()),
            }
        })
    }

    /// An app that offers Undo may store a change only once that offer is closed. Without a reload to tell what it has
    /// then stored, the test goes to another list.
    pub fn close_undo(&mut self, kind: usize) -> JobResult {
        let (now, steps) = (self.now(), self.step_count());
        let Some(undo) = labelled(&now.snapshot, Labels::UNDO)
            .filter(|&it| now.snapshot.enclosing(it, Role::Alert).is_some())
        else {
            return Ok(());
        };
        let is_closed = Expectation::Gone(step_locator(&now, undo, self.words()));
        self.act(Action::global(Gesture::key("Escape")))?;
        if !self.expect(is_closed) {
            self.cut(steps..steps + 1);
            return Ok(());
        }
        let mut lists = self
            .known
            .kinds
            .iter()
            .filter(|other| !other.is_nested())
            .filter_map(|other| other.lists.first());
        match lists.find(|&&list| list != now.screen).copied() {
            Some(other) if !self.kind(kind).survives_reload => self.go_to(other),
            _ => Ok(()),
        }
    }

    /// Loads the page again, so that it shows what the app has stored. Returns whether it has.
    pub fn reload(&mut self, kind: usize) -> JobResult<bool> {
        let (before, now, (loaded, wrote)) = (self.before(), self.now(), self.loaded_and_wrote());
        // The answer to a form that did not lead on would have the form sent again.
        let would_resend = loaded && wrote && before.snapshot.url == now.snapshot.url;
        let snapshot = &now.snapshot;
        let is_page =
            snapshot.has_browser() && snapshot.modal().is_none() && snapshot.window == WindowKind::Main;
        if !self.kind(kind).survives_reload || !is_page || would_resend {
            return Ok(false);
        }
        self.task(String::new(), |draft| draft.act(Action::global(Gesture::Reload))).map(|()| true)
    }
}
