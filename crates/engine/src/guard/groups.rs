//! Cuts a screen into groups: a form, or else a run of texts and fields with the buttons that follow them.

use std::ops::{Deref, Index};
use std::slice;

use statewalk_model::words::{DELETE, GREETING, Meanings, SIGN_OUT};
use statewalk_ui::{Handle, Role, Snapshot, Widget};

use crate::forms::meanings_of_field;

/// A widget, with its place and with what its label means.
#[derive(Clone, Copy)]
pub struct Labelled<'a> {
    pub handle: Handle,
    pub widget: &'a Widget,
    pub says: Meanings,
    /// Whether it greets, or is the name that a greeting has set in markup of its own.
    pub is_greeting: bool,
}

impl Deref for Labelled<'_> {
    type Target = Widget;

    fn deref(&self) -> &Widget {
        self.widget
    }
}

pub struct FieldGroup<'a> {
    pub members: Vec<Labelled<'a>>,
    pub form: Option<Handle>,
    /// The heading, or the named dialog or area, that it stands under.
    pub heading: Option<Labelled<'a>>,
    pub dialog: Option<Handle>,
    /// Whether no button comes between it and its heading, which then surely is about it.
    pub follows_heading: bool,
}

impl<'a> FieldGroup<'a> {
    pub fn heading_says(&self) -> Meanings {
        self.heading.map(|heading| heading.says).unwrap_or_default()
    }

    pub fn fields(&self) -> impl Iterator<Item = &Labelled<'a>> {
        self.members.iter().filter(|member| member.role.is_field())
    }

    pub fn buttons(&self) -> impl Iterator<Item = &Labelled<'a>> {
        self.members.iter().filter(|member| is_button(member))
    }

    /// Its heading, and the texts in it.
    pub fn texts(&self) -> impl Iterator<Item = &Labelled<'a>> {
        let own = self.members.iter().filter(|member| matches!(member.role, Role::Text | Role::Heading));
        self.heading.iter().chain(own)
    }

    /// Its texts, without a heading that may be about something before it.
    pub fn own_texts(&self) -> impl Iterator<Item = &Labelled<'a>> {
        self.texts().skip(usize::from(self.heading.is_some() && !self.follows_heading))
    }

    /// The clues of its form and of its buttons.
    pub fn clues(&self) -> impl Iterator<Item = &str> {
        let senders = self.members.iter().filter(|member| member.role == Role::Form || is_button(member));
        senders.flat_map(|sender| &sender.clues).map(String::as_str)
    }
}

/// A snapshot with its groups, and with the meanings of each widget's label.
pub struct GroupedScreen<'a> {
    pub snapshot: &'a Snapshot,
    pub widgets: Vec<Labelled<'a>>,
    pub groups: Vec<FieldGroup<'a>>,
}

impl<'a> Index<Handle> for GroupedScreen<'a> {
    type Output = Labelled<'a>;

    fn index(&self, handle: Handle) -> &Labelled<'a> {
        &self.widgets[handle.0]
    }
}

impl<'a> GroupedScreen<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let (mut widgets, mut follows_greeting) = (Vec::with_capacity(snapshot.widgets().len()), false);
        for (handle, widget) in snapshot.iter() {
            let says = meanings_of_field(widget);
            let is_greeting = says.contains(GREETING) || (follows_greeting && widget.role != Role::Heading);
            follows_greeting = says.contains(GREETING) && widget.role == Role::Text && handle != Handle::ROOT;
            widgets.push(Labelled { handle, widget, says, is_greeting });
        }
        Self { snapshot, groups: groups(snapshot, &widgets), widgets }
    }

    /// A widget and all that it holds.
    pub fn subtree(&self, handle: Handle) -> slice::Iter<'_, Labelled<'a>> {
        self.widgets[self.snapshot.span(handle)].iter()
    }

    /// The paragraph just before a group's form.
    pub fn introduction(&self, group: &FieldGroup) -> Option<&Labelled<'a>> {
        let form = group.form.filter(|&form| form == group.members[0].handle)?;
        Some(&self[Handle(form.0 - 1)])
            .filter(|text| text.role == Role::Text && text.depth == self[form].depth)
    }

    /// Whether it belongs to the app's header, sidebar or account menu, and so not to what the page is about.
    pub fn is_in_frame(&self, handle: Handle) -> bool {
        let mut around =
            self.snapshot.ancestors(handle).take_while(|&outer| self[outer].role != Role::Dialog);
        around.any(|outer| match self[outer].role {
            Role::Banner | Role::Navigation | Role::Aside | Role::Footer => true,
            Role::Menu => self.subtree(outer).any(|item| item.says.contains(SIGN_OUT)),
            _ => false,
        })
    }

    /// Whether the row before or after this one has the same buttons and fields, so that each stands for a record.
    pub fn has_twin(&self, row: Handle) -> bool {
        let shape = |row: Handle| {
            self.subtree(row).filter(|each| each.is_control()).filter_map(|control| match control.role {
                role if control.says.contains(DELETE) => Some((role, "", control.says)),
                role if control.name.is_empty() => Some((role, control.hint.as_str(), Meanings::empty())),
                Role::Link => None,
                role => Some((role, control.name.as_str(), Meanings::empty())),
            })
        };
        let previous = Handle(row.0 - 1);
        let is_level = |&other: &Handle| self[other].depth == self[row].depth;
        let before = self.snapshot.ancestors(previous).chain([previous]).find(is_level);
        let after = self.widgets.get(self.snapshot.span(row).end).map(|after| after.handle);
        let is_twin = |other: Handle| self[other].role == Role::Row && shape(other).eq(shape(row));
        shape(row).next().is_some() && before.into_iter().chain(after).any(is_twin)
    }
}

/// Whether it is pressed to do something, and is neither a field nor a plain link.
pub fn is_button(widget: &Widget) -> bool {
    let is_pressed =
        matches!(widget.role, Role::Button | Role::MenuItem | Role::Element | Role::Image | Role::Option);
    let runs_script = widget.link.is_empty()
        || widget.link.ends_with('#')
        || widget.link.starts_with("javascript:")
        || widget.clues.iter().any(|clue| clue.starts_with('/'));
    widget.is_control() && (is_pressed || (widget.role == Role::Link && runs_script))
}

fn groups<'a>(snapshot: &Snapshot, widgets: &[Labelled<'a>]) -> Vec<FieldGroup<'a>> {
    let holds = |role: Role| {
        matches!(role, Role::Form | Role::Dialog | Role::Row | Role::Frame) || role.is_furniture()
    };
    let mut groups: Vec<FieldGroup> = Vec::new();
    // The headings in force, each with the place where what holds it ends.
    let mut headings: Vec<(Labelled, usize)> = Vec::new();
    let (mut last_button, mut last_holder) = (None, None);
    for &member in &widgets[1..] {
        let Labelled { handle, widget, .. } = member;
        let nearest = |fits: &dyn Fn(Role) -> bool| {
            [handle].into_iter().chain(snapshot.ancestors(handle)).find(|&outer| fits(snapshot[outer].role))
        };
        let dialog = nearest(&|role| role == Role::Dialog);
        // A form around the dialog does not count.
        let form = nearest(&|role| role == Role::Form).filter(|&form| dialog < Some(form));
        let holder = form.or_else(|| nearest(&holds));
        let headed = match widget.role {
            Role::Heading => nearest(&|role| holds(role) || role == Role::Region).or(Some(Handle::ROOT)),
            Role::Dialog => Some(handle),
            Role::Region | Role::Form if !widget.name.is_empty() => Some(handle),
            _ => None,
        };
        headings.retain(|&(_, end)| handle.0 < end);
        headings.extend(headed.map(|section| (member, snapshot.span(section).end)));
        let has_button = groups.last().is_some_and(|group| last_button >= Some(group.members[0].handle));
        let is_new_topic = widget.role == Role::Heading || (has_button && !is_button(widget));
        match groups.last_mut() {
            Some(group) if holder == last_holder && (form.is_some() || !is_new_topic) => {
                group.members.push(member)
            }
            _ => {
                let heading = headings.last().map(|&(heading, _)| heading);
                let follows_heading = heading.is_some_and(|heading| last_button < Some(heading.handle));
                groups.push(FieldGroup { members: vec![member], form, heading, dialog, follows_heading });
            }
        }
        if is_button(widget) {
            last_button = Some(handle);
        }
        last_holder = holder;
    }
    groups
}
