//! A driver over an app that is a plain value, so that a whole run takes milliseconds.

use std::cell::RefCell;
use std::rc::Rc;

use statewalk_ui::{
    Abilities, Action, ActionResult, Driver, DriverError, Field, Gesture, Role, Signal, Snapshot, Widget,
    WindowKind,
};

/// What the app does in answer to a step. Hangs and crashes are errors.
pub type StepReply = Result<Vec<Signal>, DriverError>;

/// An app that is a plain value.
pub trait InMemoryApp: 'static {
    /// Forgets what the client holds, and keeps what the server does.
    fn restart(&mut self);
    /// The widgets under the window.
    fn show(&mut self) -> Vec<Widget>;
    fn click(&mut self, name: &str) -> StepReply;
    fn enter(&mut self, _field: &str, _text: &str) {}
    fn escape(&mut self) {}
    fn drag(&mut self, _name: &str) {}
    /// Whether something that no snapshot shows is in the way of every step.
    fn is_blocked(&self) -> bool {
        false
    }
    /// The signals that come of moving its clock on after a step.
    fn hurry(&mut self) -> Vec<Signal> {
        Vec::new()
    }
}

pub struct InMemoryDriver<P> {
    program: Rc<RefCell<P>>,
    shown: Vec<Widget>,
    signals: Vec<Signal>,
}

impl<P> InMemoryDriver<P> {
    pub fn new(program: Rc<RefCell<P>>) -> Self {
        Self { program, shown: Vec::new(), signals: Vec::new() }
    }
}

impl<P: InMemoryApp> Driver for InMemoryDriver<P> {
    fn reset(&mut self) -> Result<(), DriverError> {
        self.program.borrow_mut().restart();
        self.signals.push(Signal::Loaded);
        Ok(())
    }

    fn observe(&mut self) -> Result<Snapshot, DriverError> {
        self.shown = vec![Widget::new(0, Role::Window, "App", Abilities::empty())];
        self.shown.extend(self.program.borrow_mut().show());
        Ok(Snapshot::new("http://127.0.0.1/".to_owned(), WindowKind::Main, self.shown.clone()))
    }

    fn perform(&mut self, action: &Action) -> Result<ActionResult, DriverError> {
        let target = &self.shown[action.target.map_or(0, |handle| handle.0)];
        assert!(target.is_usable(), "{:?} is disabled or covered", target.name);
        match &action.gesture {
            _ if self.program.borrow().is_blocked() => return Ok(ActionResult::Refused),
            Gesture::Click => self.signals.extend(self.program.borrow_mut().click(&target.name)?),
            Gesture::Type { text, .. } => self.program.borrow_mut().enter(&target.name, text),
            Gesture::Key { key } if key == "Escape" => self.program.borrow_mut().escape(),
            Gesture::Upload => self.program.borrow_mut().enter(&target.name, "sample.txt"),
            Gesture::Drag => self.program.borrow_mut().drag(&target.name),
            Gesture::Reload | Gesture::Home => self.reset()?,
            _ => {}
        }
        Ok(ActionResult::Done)
    }

    fn wait(&mut self) -> Result<bool, DriverError> {
        Ok(false)
    }

    fn hurry(&mut self, hurries: bool) {
        if hurries {
            self.signals.extend(self.program.borrow_mut().hurry());
        }
    }

    fn signals(&mut self) -> Vec<Signal> {
        std::mem::take(&mut self.signals)
    }

    fn recover(&mut self) -> Result<(), DriverError> {
        Ok(())
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, DriverError> {
        Ok(None)
    }
}

pub fn throws(message: &str) -> StepReply {
    Ok(vec![Signal::Exception { message: message.to_owned(), stack: Vec::new() }])
}

pub fn plain(depth: u16, role: Role, name: &str) -> Widget {
    Widget { level: u8::from(role == Role::Heading), ..Widget::new(depth, role, name, Abilities::empty()) }
}

pub fn button(depth: u16, name: &str) -> Widget {
    Widget::new(depth, Role::Button, name, Abilities::CLICK)
}

pub fn field(depth: u16, name: &str, kind: &str, value: &str) -> Widget {
    let field = Some(Box::new(Field { kind: kind.to_owned(), ..Field::default() }));
    Widget { value: value.to_owned(), field, ..Widget::new(depth, Role::Textbox, name, Abilities::TYPE) }
}

/// A page under a modal dialog.
pub fn under_dialog(page: Vec<Widget>, title: &str, content: Vec<Widget>) -> Vec<Widget> {
    let covered = page.into_iter().map(|widget| Widget { covered: true, ..widget });
    covered.chain([Widget { modal: true, ..plain(1, Role::Dialog, title) }]).chain(content).collect()
}
