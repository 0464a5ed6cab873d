//! Cuts a screen into groups: a form, or else a run of texts and fields with the buttons that follow them.

use std::ops::Range;

use statewalk_ui::{Handle, Role, Snapshot, Widget};

use crate::forms::meanings_of_field;
use crate::words::{DELETE, GREETING, Meanings, SIGN_OUT};

pub struct FieldGroup {
    span: Range<usize>,
    pub form: Option<Handle>,
    /// The heading, or the named dialog or area, that it stands under.
    pub heading: Option<Handle>,
    pub dialog: Option<Handle>,
    /// Whether no button comes between it and its heading, which then surely is about it.
    pub follows_heading: bool,
}

/// A snapshot with its groups, and with the meanings of each widget's label.
pub struct GroupedScreen<'a> {
    pub snapshot: &'a Snapshot,
    pub groups: Vec<FieldGroup>,
    meanings: Vec<Meanings>,
}

impl<'a> GroupedScreen<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let meanings = snapshot.widgets().iter().map(meanings_of_field).collect();
        Self { snapshot, groups: groups(snapshot), meanings }
    }

    pub fn says(&self, handle: Handle) -> Meanings {
        self.meanings[handle.0]
    }

    pub fn heading_says(&self, group: &FieldGroup) -> Meanings {
        group.heading.map(|heading| self.says(heading)).unwrap_or_default()
    }

    pub fn members(
        &self,
        group: &FieldGroup,
    ) -> impl Iterator<Item = (Handle, &'a Widget)> + Clone + use<'a> {
        let snapshot = self.snapshot;
        group.span.clone().map(move |index| (Handle(index), &snapshot[Handle(index)]))
    }

    pub fn fields(&self, group: &FieldGroup) -> impl Iterator<Item = (Handle, &'a Widget)> + Clone + use<'a> {
        self.members(group).filter(|(_, widget)| widget.role.is_field())
    }

    pub fn buttons(
        &self,
        group: &FieldGroup,
    ) -> impl Iterator<Item = (Handle, &'a Widget)> + Clone + use<'a> {
        self.members(group).filter(|(_, widget)| is_button(widget))
    }

    /// Its heading, and the texts in it.
    pub fn texts(&self, group: &FieldGroup) -> impl Iterator<Item = (Handle, &'a Widget)> + Clone + use<'a> {
        let snapshot = self.snapshot;
        let own = self.members(group).filter(|(_, widget)| matches!(widget.role, Role::Text | Role::Heading));
        group.heading.map(|heading| (heading, &snapshot[heading])).into_iter().chain(own)
    }

    /// Its texts, without a heading that may be about something before it.
    pub fn own_texts(
        &self,
        group: &FieldGroup,
    ) -> impl Iterator<Item = (Handle, &'a Widget)> + Clone + use<'a> {
        self.texts(group).skip(usize::from(group.heading.is_some() && !group.follows_heading))
    }

    /// The paragraph just before its form.
    pub fn introduction(&self, group: &FieldGroup) -> Option<(Handle, &'a Widget)> {
        let form = group.form.filter(|form| form.0 == group.span.start)?;
        let before = Handle(form.0 - 1);
        let text = &self.snapshot[before];
        (text.role == Role::Text && text.depth == self.snapshot[form].depth).then_some((before, text))
    }

    /// The clues of its form and of its buttons.
    pub fn clues(&self, group: &FieldGroup) -> impl Iterator<Item = &'a str> + use<'a> {
        let senders =
            self.members(group).filter(|(_, widget)| widget.role == Role::Form || is_button(widget));
        senders.flat_map(|(_, widget)| &widget.clues).map(String::as_str)
    }

    /// Whether it belongs to the app's header, sidebar or account menu, and so not to what the page is about.
    pub fn is_in_frame(&self, handle: Handle) -> bool {
        let mut around =
            self.snapshot.ancestors(handle).take_while(|&outer| self.snapshot[outer].role != Role::Dialog);
        around.any(|outer| match self.snapshot[outer].role {
            Role::Banner | Role::Navigation | Role::Aside | Role::Footer => true,
            Role::Menu => self.snapshot.subtree(outer).any(|(item, _)| self.says(item).contains(SIGN_OUT)),
            _ => false,
        })
    }

    /// Whether it greets, or is the name that a greeting has set in markup of its own.
    pub fn is_greeting(&self, handle: Handle) -> bool {
        let follows_greeting = self.snapshot[handle].role != Role::Heading
            && handle.0 > 1
            && self.snapshot[Handle(handle.0 - 1)].role == Role::Text
            && self.says(Handle(handle.0 - 1)).contains(GREETING);
        follows_greeting || self.says(handle).contains(GREETING)
    }

    /// Whether the row before or after this one has the same buttons and fields, so that each stands for a record.
    pub fn has_twin(&self, row: Handle) -> bool {
        let snapshot = self.snapshot;
        let shape = |row: Handle| {
            let controls = snapshot.subtree(row).filter(|(_, widget)| widget.is_control());
            controls.filter_map(|(handle, widget)| match self.says(handle) {
                meanings if meanings.contains(DELETE) => Some((widget.role, "", meanings)),
                _ if widget.role == Role::Link && !widget.name.is_empty() => None,
                _ if widget.name.is_empty() => Some((widget.role, widget.hint.as_str(), Meanings::empty())),
                _ => Some((widget.role, widget.name.as_str(), Meanings::empty())),
            })
        };
        let before = Handle(row.0 - 1);
        let before = snapshot
            .ancestors(before)
            .chain([before])
            .find(|&other| snapshot[other].depth == snapshot[row].depth);
        let after = Some(Handle(snapshot.span(row).end)).filter(|after| after.0 < snapshot.widgets().len());
        shape(row).next().is_some()
            && [before, after]
                .into_iter()
                .flatten()
                .any(|other| snapshot[other].role == Role::Row && shape(other).eq(shape(row)))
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

fn groups(snapshot: &Snapshot) -> Vec<FieldGroup> {
    let mut groups: Vec<FieldGroup> = Vec::new();
    // The headings in force, each with the place where what holds it ends.
    let mut headings: Vec<(Handle, usize)> = Vec::new();
    let (mut last_button, mut last_holder) = (None, None);
    for (handle, widget) in snapshot.iter().skip(1) {
        headings.retain(|&(_, end)| handle.0 < end);
        let holds = |role: Role| {
            matches!(role, Role::Form | Role::Dialog | Role::Row | Role::Frame) || role.is_furniture()
        };
        let around = || [handle].into_iter().chain(snapshot.ancestors(handle));
        let form = around()
            .take_while(|&outer| snapshot[outer].role != Role::Dialog)
            .find(|&outer| snapshot[outer].role == Role::Form);
        let holder = form.or_else(|| around().find(|&outer| holds(snapshot[outer].role)));
        match widget.role {
            Role::Heading => {
                let section = snapshot.ancestors(handle).find(|&outer| {
                    let role = snapshot[outer].role;
                    holds(role) || role == Role::Region
                });
                headings.push((handle, snapshot.span(section.unwrap_or(Handle::ROOT)).end));
            }
            Role::Dialog => headings.push((handle, snapshot.span(handle).end)),
            Role::Region | Role::Form if !widget.name.is_empty() => {
                headings.push((handle, snapshot.span(handle).end))
            }
            _ => {}
        }
        let has_button = groups
            .last()
            .zip(last_button)
            .is_some_and(|(group, button): (_, Handle)| group.span.contains(&button.0));
        let is_new_topic = widget.role == Role::Heading || (has_button && !is_button(widget));
        let dialog = around().find(|&outer| snapshot[outer].role == Role::Dialog);
        match groups.last_mut() {
            Some(group) if holder == last_holder && (form.is_some() || !is_new_topic) => group.span.end += 1,
            _ => {
                let heading = headings.last().map(|&(heading, _)| heading);
                let follows_heading = heading.is_some() && last_button < heading;
                groups.push(FieldGroup {
                    span: handle.0..handle.0 + 1,
                    form,
                    heading,
                    dialog,
                    follows_heading,
                });
            }
        }
        if is_button(widget) {
            last_button = Some(handle);
        }
        last_holder = holder;
    }
    groups
}
