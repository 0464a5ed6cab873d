//! An editor with menus, whose items enable each other out of sight.

use statewalk_engine::ReplayVerdict;
use statewalk_explore::ExploreSettings;
use statewalk_ui::{Abilities, Role, RunStopReason, Widget};

use crate::runs::*;

const MENUS: [(&str, &[&str]); 4] = [
    ("File", &["New", "Open", "Save As", "Page Setup", "Print"]),
    (
        "Edit",
        &["Undo", "Cut", "Copy", "Paste", "Delete", "Find", "Replace", "Go To", "Select All", "Time/Date"],
    ),
    ("Format", &["Font", "Colours", "Tabs"]),
    ("Help", &["Manual", "About"]),
];

#[derive(Default)]
struct Editor {
    /// It throws when the second comes right after the first.
    bug: (&'static str, &'static str),
    text: String,
    clipboard: String,
    earlier: Option<String>,
    is_selected: bool,
    last_change: String,
    menu: Option<String>,
    dialog: Option<(String, String)>,
}

impl Editor {
    fn change(&mut self, by: &str, text: String) {
        self.earlier = Some(std::mem::replace(&mut self.text, text));
        (self.is_selected, self.last_change) = (false, by.to_owned());
    }

    fn is_enabled(&self, item: &str) -> bool {
        match item {
            "Undo" => self.earlier.is_some(),
            "Cut" | "Copy" | "Delete" => self.is_selected,
            "Paste" => !self.clipboard.is_empty(),
            "Find" => !self.text.is_empty(),
            "Select All" => !self.is_selected,
            _ => true,
        }
    }
}

impl InMemoryApp for Editor {
    fn restart(&mut self) {
        *self = Self { bug: self.bug, ..Self::default() };
    }

    fn show(&mut self) -> Vec<Widget> {
        let mut page = vec![plain(1, Role::Heading, "Editor"), plain(1, Role::Menu, "")];
        let item = |depth, name| Widget::new(depth, Role::MenuItem, name, Abilities::CLICK);
        for (name, items) in MENUS {
            let is_open = self.menu.as_deref() == Some(name);
            page.push(Widget { expanded: Some(is_open), ..item(2, name) });
            if is_open {
                page.push(plain(2, Role::Menu, name));
                page.extend(
                    items.iter().map(|name| Widget { disabled: !self.is_enabled(name), ..item(3, name) }),
                );
            }
        }
        page.push(field(1, "Text", "multiline", &self.text));
        let Some((title, value)) = &self.dialog else { return page };
        let form = [plain(2, Role::Form, ""), field(3, title, "text", value), button(3, "Cancel")];
        under_dialog(page, title, [&form[..], &[Widget { submits: true, ..button(3, "OK") }]].concat())
    }

    fn click(&mut self, name: &str) -> StepReply {
        let open = self.menu.take();
        if (self.last_change.as_str(), name) == self.bug {
            return throws("TypeError: out of order");
        }
        let kept = if self.is_selected { String::new() } else { self.text.chars().take(40).collect() };
        match name {
            "File" | "Edit" | "Format" | "Help" => {
                self.menu = if open.as_deref() == Some(name) { None } else { Some(name.to_owned()) }
            }
            "New" => self.restart(),
            "Undo" => self.change(name, self.earlier.clone().unwrap()),
            "Copy" => self.clipboard.clone_from(&self.text),
            "Cut" => {
                self.clipboard.clone_from(&self.text);
                self.change(name, kept);
            }
            "Delete" => self.change(name, kept),
            "Paste" => self.change(name, kept + &self.clipboard),
            "Time/Date" => self.change(name, kept + "noon"),
            "Select All" => self.is_selected = !self.text.is_empty(),
            "OK" | "Cancel" => match self.dialog.take() {
                Some((title, value)) if name == "OK" && ["Open", "Replace"].contains(&title.as_str()) => {
                    self.change(&title, value)
                }
                _ => {}
            },
            _ => self.dialog = Some((name.to_owned(), String::new())),
        }
        Ok(Vec::new())
    }

    fn enter(&mut self, field: &str, text: &str) {
        self.menu = None;
        match &mut self.dialog {
            Some((_, value)) => text.clone_into(value),
            None => self.change(field, text.to_owned()),
        }
    }

    fn escape(&mut self) {
        (self.menu, self.dialog) = (None, None);
    }
}

#[test]
fn a_bug_behind_an_order_of_menu_items_is_found_and_shrunk() {
    // Each with the length of its shortest path.
    let bugs =
        [(("Delete", "Undo"), 7), (("Cut", "Time/Date"), 7), (("Paste", "Undo"), 9), (("Undo", "Undo"), 5)];
    for (bug, shortest) in bugs {
        for seed in 1..=5 {
            let settings = ExploreSettings { fail_fast: true, ..steps(1500, seed) };
            let explored = run(Editor { bug, ..Editor::default() }, &settings);
            let finding = explored.only_finding();
            // Time/Date gives a text as typing does, in one more step.
            assert!(finding.steps.len() <= shortest + 1, "{bug:?}, seed {seed}: {:#?}", said(finding));
            assert_eq!(verdict(Editor { bug, ..Editor::default() }, finding), ReplayVerdict::Reproduced);
            assert_eq!(verdict(Editor::default(), finding), ReplayVerdict::Fixed);
        }
    }
}

#[test]
fn open_menus_are_states_and_dialogs_are_screens() {
    let explored = run(Editor::default(), &steps(400, 1));
    let mut names: Vec<&str> = explored.model.screens.values().map(|screen| screen.name.as_str()).collect();
    names.sort_unstable();
    let dialogs =
        "About, Colours, Editor, Find, Font, Go To, Manual, Open, Page Setup, Print, Replace, Save As, Tabs";
    assert_eq!(names.join(", "), dialogs);
    assert_eq!((explored.model.steps, explored.trace.end().stopped), (400, RunStopReason::Steps));
}

#[test]
fn a_seed_fixes_every_choice() {
    let choices = |seed| {
        let explored = run(Editor::default(), &steps(300, seed));
        explored.trace.entries().map(|(record, _)| record.cause.clone()).collect::<Vec<_>>()
    };
    assert_eq!(choices(7), choices(7));
    assert_ne!(choices(7), choices(8));
}
