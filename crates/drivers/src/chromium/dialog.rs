//! Shows `alert`, `confirm`, `prompt` and `beforeunload` as windows like any other, and answers them.

use serde_json::{Value, json};
use statewalk_ui::text::one_line;
use statewalk_ui::{
    Abilities, Action, DriverError, Field, Gesture, Performed, Role, Snapshot, Widget, WindowKind,
};

use super::browser::{Browser, CALL_LIMIT};
use super::pipe::text;
use super::targets::Phase;

pub struct Dialog {
    pub session: String,
    pub snapshot: Snapshot,
    leaves_page: bool,
    default_answer: String,
}

const ACCEPT: [&str; 2] = ["OK", "Leave"];

impl Dialog {
    pub fn new(session: &str, params: &Value) -> Self {
        let kind = text(params, "type");
        let (message, buttons) = match kind {
            "alert" => (text(params, "message"), &["OK"][..]),
            "beforeunload" => ("Leave this page?", &["Leave", "Stay"][..]),
            _ => (text(params, "message"), &["OK", "Cancel"][..]),
        };
        let message = one_line(message, 100);
        let mut widgets = vec![
            Widget::new(0, Role::Window, kind, Abilities::empty()),
            Widget { modal: true, ..Widget::new(1, Role::Dialog, &message, Abilities::empty()) },
        ];
        if kind == "prompt" {
            let field = Field { description: message, ..Field::default() };
            widgets.push(Widget {
                field: Some(Box::new(field)),
                ..Widget::new(2, Role::Textbox, "Answer", Abilities::TYPE)
            });
        }
        widgets.extend(buttons.iter().map(|name| Widget::new(2, Role::Button, name, Abilities::CLICK)));
        Self {
            session: session.to_owned(),
            snapshot: Snapshot::new(text(params, "url").to_owned(), WindowKind::Native, widgets),
            leaves_page: kind == "beforeunload",
            default_answer: text(params, "defaultPrompt").to_owned(),
        }
    }

    /// What a person did who closed it so.
    pub fn closed_by(&self, accepted: bool, answer: &str) -> Action {
        let own = |role: Role| {
            self.snapshot.iter().filter(move |(_, widget)| widget.role == role).map(|(handle, _)| handle)
        };
        let button = if accepted { own(Role::Button).next() } else { own(Role::Button).next_back() };
        match own(Role::Textbox).next().filter(|_| accepted && answer != self.default_answer) {
            Some(field) => Action::on(field, Gesture::typing(answer)),
            None => Action { gesture: Gesture::Click, target: button, onto: None },
        }
    }

    /// Whether the action accepts the dialog, and with what text.
    fn answer<'a>(&'a self, action: &'a Action) -> Option<(bool, &'a str)> {
        match &action.gesture {
            Gesture::Type { text, .. } => Some((true, text)),
            Gesture::Key { key } if key == "Escape" => Some((false, "")),
            Gesture::Click => {
                let button = self.snapshot.widgets().get(action.target?.0)?;
                Some((ACCEPT.contains(&button.name.as_str()), &self.default_answer))
            }
            _ => None,
        }
    }
}

impl Browser {
    pub fn answer_dialog(&mut self, action: &Action) -> Result<Performed, DriverError> {
        let Some(dialog) = &self.targets.dialog else { return Ok(Performed::Refused) };
        let Some((accept, answer)) = dialog.answer(action) else { return Ok(Performed::Refused) };
        self.pipe.send(
            &dialog.session,
            "Page.handleJavaScriptDialog",
            json!({ "accept": accept, "promptText": answer }),
        );
        if let Some(window) = self.targets.top().filter(|_| dialog.leaves_page) {
            let frame = window.frame.clone();
            self.targets.loading.remove(&frame);
            if accept {
                self.targets.advance(&frame, Phase::Requested);
            }
        }
        let opened = self.targets.dialogs_opened;
        self.wait_until(CALL_LIMIT, |browser| {
            browser.targets.dialog.is_none() || browser.targets.dialogs_opened != opened
        })?;
        Ok(Performed::Done)
    }
}
