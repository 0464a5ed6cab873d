//! Pages, modal dialogs and controls, as coarse or as fine as a plan needs them.
//!
//! A page is its route and its heading, whatever it holds. Each row that has a name has controls of its own.

use std::collections::{BTreeSet, HashMap};

use statewalk_ui::text::{mask, one_line};
use statewalk_ui::{Abilities, Digest, Handle, Role};

use super::{Chronicle, Pen};
use crate::control::first_text;
use crate::menus::opener_of;
use crate::{ControlId, Route, Scene};

/// The rows of a list beyond these share their parts.
const MOST_ROWS: usize = 12;

pub struct Place {
    pub name: String,
    pub is_dialog: bool,
}

/// A control, or the title of a page.
pub struct Part {
    pub name: String,
    pub role: Role,
    /// The name of its row.
    pub row: String,
    /// The part that opens its menu.
    pub opener: Option<usize>,
    pub opens_menu: bool,
    /// Where it has been seen.
    pub places: BTreeSet<usize>,
    pub form: Option<ControlId>,
    pub is_required: bool,
    pub takes_text: bool,
    /// What it has held or offers, as far as that is told apart.
    pub values: Vec<String>,
    /// The texts that goals want in it.
    pub wanted: Vec<String>,
}

/// The parts of one scene.
pub struct Layout {
    /// In order, each with its part.
    pub widgets: Vec<(Handle, usize)>,
    /// The parts whose menus are open.
    pub menus: Vec<usize>,
}

impl Layout {
    pub fn part(&self, handle: Handle) -> Option<usize> {
        self.widgets.binary_search_by_key(&handle, |&(own, _)| own).ok().map(|place| self.widgets[place].1)
    }

    pub fn handles(&self, part: usize) -> impl Iterator<Item = Handle> + '_ {
        self.widgets.iter().filter(move |(_, own)| *own == part).map(|&(handle, _)| handle)
    }
}

impl Chronicle {
    fn place(&mut self, key: Digest, name: &str, is_dialog: bool) -> usize {
        *self.place_numbers.entry(key).or_insert_with(|| {
            self.places.push(Place { name: one_line(&mask(name), 60), is_dialog });
            self.places.len() - 1
        })
    }

    /// Brings the pen's page and dialogs up to date, and returns that page.
    pub(super) fn locate(&mut self, pen: &mut Pen, scene: &Scene) -> usize {
        let (snapshot, modal) = (&scene.snapshot, scene.snapshot.modal());
        let stays = |(_, url): &&(usize, String)| {
            modal.is_some() && (*url == snapshot.url || snapshot.window != Default::default())
        };
        let page = pen.page.as_ref().filter(stays).map(|(page, _)| *page).unwrap_or_else(|| {
            let name = if modal.is_some() || snapshot.is_desktop() { snapshot.title() } else { scene.name() };
            let key = match snapshot.is_desktop() {
                true => Digest::of(&snapshot.url),
                false => Digest::of(&Route::of(&snapshot.url).to_string()).text(&mask(name)),
            };
            let page = self.place(key, name, false);
            pen.page = Some((page, snapshot.url.clone()));
            page
        });
        let Some(modal) = modal else {
            pen.dialogs.clear();
            return page;
        };
        let name =
            Some(snapshot[modal].name.as_str()).filter(|name| !name.is_empty()).unwrap_or(scene.name());
        let dialog = self.place(Digest::of("dialog").text(&mask(name)), name, true);
        pen.dialogs
            .truncate(pen.dialogs.iter().position(|&known| known == dialog).unwrap_or(pen.dialogs.len()));
        pen.dialogs.push(dialog);
        page
    }

    /// The controls on top.
    pub fn layout(&mut self, scene: &Scene) -> Layout {
        let snapshot = &scene.snapshot;
        let (mut layout, mut openers) = (Layout { widgets: Vec::new(), menus: Vec::new() }, HashMap::new());
        for (handle, _) in
            snapshot.top().filter(|(handle, widget)| widget.is_control() && *handle != Handle::ROOT)
        {
            let menu = snapshot.enclosing(handle, Role::Menu);
            let opener = *openers.entry(menu).or_insert_with(|| layout.part(opener_of(snapshot, handle)?));
            if let Some(opener) = opener.filter(|opener| !layout.menus.contains(opener)) {
                self.parts[opener].opens_menu = true;
                layout.menus.push(opener);
            }
            layout.widgets.push((handle, self.part(scene, handle, opener)));
        }
        layout
    }

    fn part(&mut self, scene: &Scene, handle: Handle, opener: Option<usize>) -> usize {
        let (snapshot, identity) = (&scene.snapshot, scene.identity(handle));
        let widget = &snapshot[handle];
        let row = snapshot.enclosing(handle, Role::Row).filter(|_| identity.repeats);
        let row_name = row.map_or(String::new(), |row| mask(first_text(snapshot, row)));
        let key = match row {
            Some(_) => {
                let (shared, is_noise) = (identity.in_any_row.0, scene.is_noise(handle));
                let texts = [row_name.clone(), if is_noise { String::new() } else { mask(&widget.name) }];
                let as_typed = |text: &String| {
                    self.aliases
                        .iter()
                        .fold(text.clone(), |text, (wanted, typed)| text.replace(wanted, typed))
                };
                let keys = [texts.clone(), texts.each_ref().map(as_typed)]
                    .map(|[row, name]| shared.text(&row).text(&name));
                let own = keys.into_iter().find(|key| self.part_numbers.contains_key(key)).unwrap_or(keys[0]);
                let rows = self.rows.entry(shared).or_default();
                let is_known = self.part_numbers.contains_key(&own);
                *rows += usize::from(!is_known);
                if is_known || *rows <= MOST_ROWS { own } else { shared }
            }
            // The model takes the keys of a number pad for one control.
            None if !widget.name.contains(char::is_alphabetic) && !scene.is_noise(handle) => {
                identity.control.0.text(&widget.name)
            }
            None => identity.control.0,
        };
        let key = opener.map_or(key, |opener| key.number(opener as u64));
        *self.part_numbers.entry(key).or_insert_with(|| {
            let has_wording = widget.name.contains(char::is_alphabetic);
            self.parts.push(Part {
                role: widget.role,
                row: one_line(&row_name, 60),
                opener,
                opens_menu: widget.role == Role::MenuItem && widget.expanded.is_some(),
                form: snapshot.enclosing(handle, Role::Form).map(|form| scene.identity(form).control),
                is_required: widget.field.as_ref().is_some_and(|field| field.required),
                takes_text: widget.can.contains(Abilities::TYPE),
                ..Part::named(&if has_wording { mask(&widget.name) } else { widget.name.clone() })
            });
            self.parts.len() - 1
        })
    }

    pub(super) fn title_of(&mut self, page: usize) -> usize {
        *self.part_numbers.entry(Digest::of("title").number(page as u64)).or_insert_with(|| {
            self.parts.push(Part { places: [page].into(), ..Part::named("title") });
            self.parts.len() - 1
        })
    }

    /// The parts that open the menus on the way to it, the outermost first.
    pub fn way_to(&self, part: usize) -> Vec<usize> {
        let mut way: Vec<_> =
            std::iter::successors(self.parts[part].opener, |&inner| self.parts[inner].opener).collect();
        way.reverse();
        way
    }

    /// Their names, and its own.
    pub fn path_to(&self, part: usize) -> Vec<&str> {
        let name = |part: usize| match &self.parts[part] {
            Part { name, role, .. } if name.is_empty() => role.noun(),
            Part { name, .. } => name.as_str(),
        };
        self.way_to(part).into_iter().chain([part]).map(name).collect()
    }
}

impl Part {
    fn named(name: &str) -> Self {
        Self {
            name: one_line(name, 60),
            role: Role::Window,
            row: String::new(),
            opener: None,
            opens_menu: false,
            places: BTreeSet::new(),
            form: None,
            is_required: false,
            takes_text: false,
            values: Vec::new(),
            wanted: Vec::new(),
        }
    }
}
