//! Collects the names that a run has shown, to suggest one for a misspelt query and to find controls never enabled.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use statewalk_diagnostic::{Diagnostic, did_you_mean, is_misspelling};
use statewalk_ui::text::{mask, one_line};

use super::name::plain;
use super::query::{Query, QueryKind};
use super::reading::titles;
use crate::ObservedScreen;
use crate::observation::menus::full_name;

const MOST_NAMES: usize = 5000;
const LONGEST_NAME: usize = 80;

/// Whether a query has found its name, and until then the names that it could have meant.
#[derive(Clone, Default)]
pub struct NameLookup {
    pub has_found: bool,
    names: BTreeSet<String>,
}

impl NameLookup {
    pub fn see(&mut self, query: &Query, observed: &ObservedScreen) {
        self.has_found = self.has_found || query.finds(observed);
        let Some(name) = &query.name else { return };
        if self.has_found || self.names.len() >= MOST_NAMES {
            return;
        }
        let snapshot = &observed.snapshot;
        let widgets = snapshot.iter().filter(|&(handle, widget)| query.concerns(handle, widget));
        let names: Vec<String> = match query.kind {
            QueryKind::Screen => titles(observed).into_iter().map(str::to_owned).collect(),
            _ if name.has_menu_path() => widgets.map(|(handle, _)| full_name(snapshot, handle)).collect(),
            _ => widgets.map(|(_, widget)| widget.name.clone()).collect(),
        };
        self.names
            .extend(names.iter().filter(|name| !name.is_empty()).map(|name| one_line(name, LONGEST_NAME)));
    }

    /// Whether a name that was seen is much like the query's.
    pub fn is_misspelt(&self, query: &Query) -> bool {
        query.name.iter().any(|name| self.names.iter().any(|known| is_misspelling(&name.written, known)))
    }

    pub fn fault(&self, query: &Query) -> Option<Diagnostic> {
        let name = if self.has_found { return None } else { &query.name.as_ref()?.written };
        let what = match query.kind {
            QueryKind::Screen => "no screen",
            QueryKind::Window => "no window or dialog",
            QueryKind::Enabled | QueryKind::Used => "no control",
            QueryKind::Checked => "nothing that can be ticked or chosen",
            QueryKind::Says(..) | QueryKind::Amount(..) => "no field",
            _ => "nothing that was seen",
        };
        let likely = did_you_mean(name, self.names.iter().map(String::as_str), '"');
        let message = format!("{what} is named \"{}\"{likely}", one_line(name, LONGEST_NAME));
        Some(Diagnostic::new(query.span.clone(), message))
    }
}

#[derive(Default)]
pub struct DisabledControls {
    /// Both collections are keyed by masked name.
    enabled: HashSet<String>,
    /// Each value is the name with the menus that lead to the control.
    disabled: BTreeMap<String, String>,
}

impl DisabledControls {
    pub fn see(&mut self, observed: &ObservedScreen) {
        let snapshot = &observed.snapshot;
        let controls = snapshot.iter().filter(|(_, widget)| widget.is_control() && !widget.name.is_empty());
        let shown = controls.filter(|(handle, widget)| !widget.covered && !observed.is_noise(*handle));
        for (handle, widget) in shown {
            let name = plain(&mask(&widget.name));
            if widget.disabled {
                self.disabled.entry(name).or_insert_with(|| mask(&full_name(snapshot, handle)));
            } else {
                self.enabled.insert(name);
            }
        }
    }

    pub fn never_enabled(&self) -> impl Iterator<Item = &str> {
        self.disabled.iter().filter(|(name, _)| !self.enabled.contains(*name)).map(|(_, path)| path.as_str())
    }
}
