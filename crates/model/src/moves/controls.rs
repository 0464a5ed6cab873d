//! Identifies pages, modal dialogs and controls as coarsely or as finely as a plan needs them.
//!
//! A page is its route and its heading, whatever it holds. Each row that has a name has controls of its own.

use std::collections::{BTreeSet, HashMap};

use statewalk_ui::text::{mask, one_line};
use statewalk_ui::{Abilities, Digest, Handle, Role};

use super::{HistoryCursor, MoveHistory};
use crate::observation::identity::first_text;
use crate::observation::menus::opener_of;
use crate::{ControlId, ObservedScreen, Route};

/// The rows of a list beyond this many share their controls.
const MOST_ROWS: usize = 12;

pub struct PageOrDialog {
    pub name: String,
    pub is_dialog: bool,
}

/// A control, or the title of a page.
#[derive(Default)]
pub struct PlannerControl {
    pub name: String,
    pub role: Role,
    /// The name of its row.
    pub row: String,
    /// The control that opens its menu.
    pub opener: Option<usize>,
    pub opens_menu: bool,
    /// The pages and dialogs in which it has been seen.
    pub places: BTreeSet<usize>,
    pub form: Option<ControlId>,
    pub is_required: bool,
    pub takes_text: bool,
    /// The values that it has held or offers, up to a limit.
    pub values: Vec<String>,
    /// The texts that goals want in it.
    pub wanted: Vec<String>,
}

/// The planner's controls on one screen.
pub struct ControlLayout {
    /// The widgets are sorted, and each has its control.
    pub widgets: Vec<(Handle, usize)>,
    /// The controls whose menus are open.
    pub menus: Vec<usize>,
}

impl ControlLayout {
    pub fn control(&self, handle: Handle) -> Option<usize> {
        self.widgets.binary_search_by_key(&handle, |&(own, _)| own).ok().map(|place| self.widgets[place].1)
    }

    pub fn handles(&self, control: usize) -> impl Iterator<Item = Handle> + '_ {
        self.widgets.iter().filter(move |(_, own)| *own == control).map(|&(handle, _)| handle)
    }
}

impl MoveHistory {
    fn place(&mut self, key: Digest, name: &str, is_dialog: bool) -> usize {
        *self.place_numbers.entry(key).or_insert_with(|| {
            self.places.push(PageOrDialog { name: one_line(&mask(name), 60), is_dialog });
            self.places.len() - 1
        })
    }

    /// Brings the cursor's page and dialogs up to date, and returns that page.
    pub(super) fn locate(&mut self, cursor: &mut HistoryCursor, observed: &ObservedScreen) -> usize {
        let (snapshot, modal) = (&observed.snapshot, observed.snapshot.modal());
        let stays = |(_, url): &&(usize, String)| {
            modal.is_some() && (*url == snapshot.url || snapshot.window != Default::default())
        };
        let page = cursor.page.as_ref().filter(stays).map(|(page, _)| *page).unwrap_or_else(|| {
            let name =
                if modal.is_some() || snapshot.is_desktop() { snapshot.title() } else { observed.name() };
            let key = match snapshot.is_desktop() {
                true => Digest::of(&snapshot.url),
                false => Digest::of(&Route::of(&snapshot.url).to_string()).text(&mask(name)),
            };
            let page = self.place(key, name, false);
            cursor.page = Some((page, snapshot.url.clone()));
            page
        });
        let Some(modal) = modal else {
            cursor.dialogs.clear();
            return page;
        };
        let name =
            Some(snapshot[modal].name.as_str()).filter(|name| !name.is_empty()).unwrap_or(observed.name());
        let dialog = self.place(Digest::of("dialog").text(&mask(name)), name, true);
        cursor.dialogs.truncate(
            cursor.dialogs.iter().position(|&known| known == dialog).unwrap_or(cursor.dialogs.len()),
        );
        cursor.dialogs.push(dialog);
        page
    }

    /// Returns the controls of the window on top.
    pub fn layout(&mut self, observed: &ObservedScreen) -> ControlLayout {
        let snapshot = &observed.snapshot;
        let (mut layout, mut openers) =
            (ControlLayout { widgets: Vec::new(), menus: Vec::new() }, HashMap::new());
        for (handle, _) in
            snapshot.top().filter(|(handle, widget)| widget.is_control() && *handle != Handle::ROOT)
        {
            let menu = snapshot.enclosing(handle, Role::Menu);
            let opener = *openers.entry(menu).or_insert_with(|| layout.control(opener_of(snapshot, handle)?));
            if let Some(opener) = opener.filter(|opener| !layout.menus.contains(opener)) {
                self.controls[opener].opens_menu = true;
                layout.menus.push(opener);
            }
            layout.widgets.push((handle, self.control(observed, handle, opener)));
        }
        layout
    }

    fn control(&mut self, observed: &ObservedScreen, handle: Handle, opener: Option<usize>) -> usize {
        let (snapshot, identity) = (&observed.snapshot, observed.identity(handle));
        let widget = &snapshot[handle];
        let row = if identity.repeats { snapshot.enclosing(handle, Role::Row) } else { None };
        let row_name = row.map_or(String::new(), |row| mask(first_text(snapshot, row)));
        let key = match row {
            Some(_) => {
                let (shared, is_noise) = (identity.in_any_row.0, observed.is_noise(handle));
                let texts = [row_name.clone(), if is_noise { String::new() } else { mask(&widget.name) }];
                let as_typed = |text: &String| {
                    self.aliases
                        .iter()
                        .fold(text.clone(), |text, (wanted, typed)| text.replace(wanted, typed))
                };
                let keys = [texts.clone(), texts.each_ref().map(as_typed)]
                    .map(|[row, name]| shared.text(&row).text(&name));
                let own =
                    keys.into_iter().find(|key| self.control_numbers.contains_key(key)).unwrap_or(keys[0]);
                let rows = self.rows.entry(shared).or_default();
                let is_known = self.control_numbers.contains_key(&own);
                *rows += usize::from(!is_known);
                if is_known || *rows <= MOST_ROWS { own } else { shared }
            }
            // The model takes the keys of a number pad for one control.
            None if !widget.name.contains(char::is_alphabetic) && !observed.is_noise(handle) => {
                identity.control.0.text(&widget.name)
            }
            None => identity.control.0,
        };
        let key = opener.map_or(key, |opener| key.number(opener as u64));
        *self.control_numbers.entry(key).or_insert_with(|| {
            let has_wording = widget.name.contains(char::is_alphabetic);
            self.controls.push(PlannerControl {
                role: widget.role,
                row: one_line(&row_name, 60),
                opener,
                opens_menu: widget.role == Role::MenuItem && widget.expanded.is_some(),
                form: snapshot.enclosing(handle, Role::Form).map(|form| observed.identity(form).control),
                is_required: widget.field.as_ref().is_some_and(|field| field.required),
                takes_text: widget.can.contains(Abilities::TYPE),
                name: one_line(&if has_wording { mask(&widget.name) } else { widget.name.clone() }, 60),
                ..PlannerControl::default()
            });
            self.controls.len() - 1
        })
    }

    pub(super) fn title_of(&mut self, page: usize) -> usize {
        *self.control_numbers.entry(Digest::of("title").number(page as u64)).or_insert_with(|| {
            self.controls.push(PlannerControl {
                places: [page].into(),
                name: "title".to_owned(),
                role: Role::Window,
                ..PlannerControl::default()
            });
            self.controls.len() - 1
        })
    }

    /// Returns the controls that open the menus on the way to this one, the outermost first.
    pub fn menu_openers(&self, control: usize) -> Vec<usize> {
        let mut openers: Vec<_> =
            std::iter::successors(self.controls[control].opener, |&inner| self.controls[inner].opener)
                .collect();
        openers.reverse();
        openers
    }

    /// Returns the names of the control's menus, and then its own.
    pub fn path_to(&self, control: usize) -> Vec<&str> {
        let name = |control: usize| match &self.controls[control] {
            PlannerControl { name, role, .. } if name.is_empty() => role.noun(),
            PlannerControl { name, .. } => name.as_str(),
        };
        self.menu_openers(control).into_iter().chain([control]).map(name).collect()
    }
}
