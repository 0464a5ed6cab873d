//! Identifies pages, modal dialogs and controls as coarsely or as finely as a plan needs them.
//!
//! A page is its route and its heading, whatever it holds. Each row that has a name has controls of its own.

use std::collections::{BTreeSet, HashMap};

use statewalk_ui::text::{mask, one_line};
use statewalk_ui::{Abilities, Action, Digest, Handle, Role};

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
#[derive(Default)]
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

    pub(super) fn target(&self, action: &Action) -> Option<usize> {
        self.control(action.target?)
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
                false => Route::of(&snapshot.url).digest().text(&mask(name)),
            };
            let page = self.place(key, name, false);
            cursor.page = Some((page, snapshot.url.clone()));
            page
        });
        let Some(modal) = modal else {
            cursor.dialogs.clear();
            return page;
        };
        let name = if snapshot[modal].name.is_empty() { observed.name() } else { &snapshot[modal].name };
        let dialog = self.place(Digest::of("dialog").text(&mask(name)), name, true);
        let depth = cursor.dialogs.iter().take_while(|&&known| known != dialog).count();
        cursor.dialogs.truncate(depth);
        cursor.dialogs.push(dialog);
        page
    }

    /// Returns the controls of the window on top.
    pub fn layout(&mut self, observed: &ObservedScreen) -> ControlLayout {
        let snapshot = &observed.snapshot;
        let (mut layout, mut openers) = (ControlLayout::default(), HashMap::new());
        let controls =
            snapshot.top().filter(|(handle, widget)| widget.is_control() && *handle != Handle::ROOT);
        for (handle, _) in controls {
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
                let alias = |text: String, (wanted, typed): (&String, &String)| text.replace(wanted, typed);
                let as_typed = texts.clone().map(|text| self.aliases.iter().fold(text, alias));
                let keys = [texts, as_typed].map(|[row, name]| shared.text(&row).text(&name));
                let known = keys.into_iter().find(|key| self.control_numbers.contains_key(key));
                let rows = self.rows.entry(shared).or_default();
                *rows += usize::from(known.is_none());
                known.unwrap_or(if *rows <= MOST_ROWS { keys[0] } else { shared })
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
            let (name, role, places) = ("title".to_owned(), Role::Window, [page].into());
            self.controls.push(PlannerControl { name, role, places, ..PlannerControl::default() });
            self.controls.len() - 1
        })
    }

    /// Returns the controls that open the menus on the way to this one, the outermost first.
    pub fn menu_openers(&self, control: usize) -> Vec<usize> {
        let opener = |&inner: &usize| self.controls[inner].opener;
        let mut openers: Vec<_> = std::iter::successors(opener(&control), opener).collect();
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
