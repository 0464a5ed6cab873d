//! UI Automation's view of the guestbook. A real process stands for the program, and is killed when that crashes.

use std::process::Command;

use statewalk_drivers::native::{Area, Element};
use statewalk_drivers::windows::{Automation, UiaAction, Windows};
use statewalk_testkit::{Guestbook, GuestbookPart, PartKind};
use statewalk_ui::DriverError;

#[derive(Default)]
pub struct SimulatedAutomation {
    app: Guestbook,
    process: u32,
    events: usize,
}

pub fn simulated() -> Windows<SimulatedAutomation> {
    Windows::new(SimulatedAutomation::default(), "guestbook", || {
        let mut command = Command::new("sleep");
        command.arg("600");
        command
    })
}

fn element(class: &str, name: &str, children: Vec<Element>) -> Element {
    Element {
        class: class.into(),
        key: name.into(),
        name: name.into(),
        area: Area::new((0, 0, 400, 300)),
        children,
        ..Element::default()
    }
}

impl SimulatedAutomation {
    fn window(&self, title: &str, parts: &[GuestbookPart]) -> Element {
        let control = |GuestbookPart { kind, name, is_enabled }: &GuestbookPart| match kind {
            PartKind::Field => Element { value: self.app.name.clone(), ..element("Edit", name, Vec::new()) },
            PartKind::Box => {
                Element { checked: Some(self.app.subscribes), ..element("CheckBox", name, Vec::new()) }
            }
            PartKind::Button => Element { disabled: !is_enabled, ..element("Button", name, Vec::new()) },
            PartKind::Text => element("Text", name, Vec::new()),
        };
        let bar = element("TitleBar", "", vec![element("Button", "Minimize", Vec::new())]);
        element("Window", title, [bar].into_iter().chain(parts.iter().map(control)).collect())
    }
}

impl Automation for SimulatedAutomation {
    /// As a message box does, the dialog comes first in its owner, and is modal only by disabling that.
    fn windows(&mut self, process: u32) -> Result<Vec<Element>, DriverError> {
        if std::mem::replace(&mut self.process, process) != process {
            self.app = Guestbook::default();
        }
        let mut main =
            Element { disabled: self.app.is_asking, ..self.window("Guestbook", &self.app.parts()) };
        main.children.splice(..0, self.app.dialog().map(|parts| self.window("Remove all?", &parts)));
        Ok(vec![main])
    }

    fn call(&mut self, key: &str, action: &UiaAction) -> bool {
        match (key, action) {
            ("Name", UiaAction::SetValue(text)) => self.app.name.clone_from(text),
            ("Subscribe", UiaAction::Toggle) | ("Sign" | "Remove" | "Yes" | "No", UiaAction::Invoke) => {
                self.app.press(key)
            }
            ("Remove all?", UiaAction::Keys(keys)) if keys == "{esc}" => self.app.press("No"),
            _ => return false,
        }
        if self.app.has_crashed {
            assert!(
                Command::new("kill").args(["-KILL", &self.process.to_string()]).status().unwrap().success()
            );
        }
        self.events += 1;
        true
    }

    fn events(&self) -> usize {
        self.events
    }

    fn screenshot(&mut self, _: Area) -> Option<Vec<u8>> {
        Some(vec![0xff, 0xd8])
    }
}
