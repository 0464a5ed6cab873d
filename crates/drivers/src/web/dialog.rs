//! Shows `alert`, `confirm`, `prompt` and `beforeunload` as windows like any other.

use statewalk_ui::text::one_line;
use statewalk_ui::{Abilities, Action, Field, Gesture, Role, Snapshot, Widget, WindowKind};

pub struct NativeDialog {
    /// Its title is the dialog's kind.
    pub snapshot: Snapshot,
    default_answer: String,
}

const ACCEPT: [&str; 2] = ["OK", "Leave"];

impl NativeDialog {
    pub fn new(kind: &str, message: &str, url: &str, default_answer: &str) -> Self {
        let (message, buttons) = match kind {
            "alert" => (message, &["OK"][..]),
            "beforeunload" => ("Leave this page?", &["Leave", "Stay"][..]),
            _ => (message, &["OK", "Cancel"][..]),
        };
        let message = one_line(message, 100);
        let mut widgets = vec![
            Widget::new(0, Role::Window, kind, Abilities::empty()),
            Widget { modal: true, ..Widget::new(1, Role::Dialog, &message, Abilities::empty()) },
        ];
        if kind == "prompt" {
            let field = Some(Box::new(Field { description: message, ..Field::default() }));
            widgets.push(Widget { field, ..Widget::new(2, Role::Textbox, "Answer", Abilities::TYPE) });
        }
        widgets.extend(buttons.iter().map(|name| Widget::new(2, Role::Button, name, Abilities::CLICK)));
        let snapshot = Snapshot::new(url.to_owned(), WindowKind::Native, widgets);
        Self { snapshot, default_answer: default_answer.to_owned() }
    }

    pub fn leaves_page(&self) -> bool {
        self.snapshot.title() == "beforeunload"
    }

    pub fn takes_text(&self) -> bool {
        self.snapshot.title() == "prompt"
    }

    /// The action of a person who closed the dialog with this result.
    pub fn closed_by(&self, accepted: bool, answer: &str) -> Action {
        let own = |role: Role| {
            self.snapshot.iter().filter(move |(_, widget)| widget.role == role).map(|(handle, _)| handle)
        };
        let button = if accepted { own(Role::Button).next() } else { own(Role::Button).next_back() };
        match own(Role::Textbox).next() {
            Some(field) if accepted && answer != self.default_answer => {
                Action::on(field, Gesture::typing(answer))
            }
            _ => Action { gesture: Gesture::Click, target: button, onto: None },
        }
    }

    /// Whether the action accepts the dialog, and with what text.
    pub fn answer(&self, action: &Action) -> Option<(bool, String)> {
        match &action.gesture {
            Gesture::Type { text, .. } => Some((true, text.clone())),
            Gesture::Key { key } if key == "Escape" => Some((false, String::new())),
            Gesture::Click => {
                let button = self.snapshot.widgets().get(action.target?.0)?;
                Some((ACCEPT.contains(&button.name.as_str()), self.default_answer.clone()))
            }
            _ => None,
        }
    }
}
