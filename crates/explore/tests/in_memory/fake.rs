//! A driver over an app that is a plain value, so that a whole run takes milliseconds.

use std::cell::RefCell;
use std::rc::Rc;

use statewalk_explore::{
    App, ExploreError, Launcher, Progress, ServerReset, Settings, Verdict, explore, replay,
};
use statewalk_model::Model;
use statewalk_store::{RunFolder, Trace, TraceWriter};
use statewalk_ui::{
    Abilities, Action, Cancel, Driver, DriverError, Field, Finding, Gesture, Performed, Role, Signal,
    Snapshot, Widget, WindowKind,
};

use tempfile::TempDir;

/// What the app does in answer to a step. Hangs and crashes are errors.
pub type Reply = Result<Vec<Signal>, DriverError>;

pub trait Program: 'static {
    /// Forgets what the client holds, and keeps what the server does.
    fn restart(&mut self);
    /// The widgets under the window.
    fn show(&mut self) -> Vec<Widget>;
    fn click(&mut self, name: &str) -> Reply;
    fn enter(&mut self, _field: &str, _text: &str) {}
    fn escape(&mut self) {}
    fn drag(&mut self, _name: &str) {}
    /// The signals that come of moving its clock on after a step.
    fn hurry(&mut self) -> Vec<Signal> {
        Vec::new()
    }
}

struct Fake<P> {
    program: Rc<RefCell<P>>,
    shown: Vec<Widget>,
    signals: Vec<Signal>,
}

impl<P: Program> Driver for Fake<P> {
    fn reset(&mut self) -> Result<(), DriverError> {
        self.program.borrow_mut().restart();
        self.signals.push(Signal::Loaded);
        Ok(())
    }

    fn restore_session(&mut self) -> Result<bool, DriverError> {
        Ok(false)
    }

    fn save_session(&mut self) -> Result<(), DriverError> {
        Ok(())
    }

    fn observe(&mut self) -> Result<Snapshot, DriverError> {
        self.shown = vec![Widget::new(0, Role::Window, "App", Abilities::empty())];
        self.shown.extend(self.program.borrow_mut().show());
        Ok(Snapshot::new("http://127.0.0.1/".to_owned(), WindowKind::Main, self.shown.clone()))
    }

    fn perform(&mut self, action: &Action) -> Result<Performed, DriverError> {
        let target = &self.shown[action.target.map_or(0, |handle| handle.0)];
        assert!(target.is_usable(), "{:?} is disabled or covered", target.name);
        match &action.gesture {
            Gesture::Click => self.signals.extend(self.program.borrow_mut().click(&target.name)?),
            Gesture::Type { text, .. } => self.program.borrow_mut().enter(&target.name, text),
            Gesture::Key { key } if key == "Escape" => self.program.borrow_mut().escape(),
            Gesture::Drag => self.program.borrow_mut().drag(&target.name),
            Gesture::Reload | Gesture::Home => self.reset()?,
            _ => {}
        }
        Ok(Performed::Done)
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

fn app<P: Program>(program: &Rc<RefCell<P>>) -> App {
    let driver = Fake { program: Rc::clone(program), shown: Vec::new(), signals: Vec::new() };
    App { driver: Box::new(driver), reset_server: None, launch_another: None, cancel: Cancel::default() }
}

pub struct Explored<P> {
    pub program: P,
    pub result: Result<(), ExploreError>,
    pub trace: Trace,
    pub model: Model,
    folder: TempDir,
}

impl<P> Explored<P> {
    /// The trace as it is on disk.
    pub fn text(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("trace.jsonl")).unwrap()
    }

    pub fn only_finding(&self) -> &Finding {
        assert_eq!(self.trace.findings.len(), 1, "{:#?}", self.trace.findings);
        &self.trace.findings[0]
    }
}

pub fn steps(steps: usize, seed: u64) -> Settings {
    Settings { steps: Some(steps), seed, ..Settings::default() }
}

pub fn run<P: Program>(program: P, settings: &Settings) -> Explored<P> {
    run_watched(program, settings, &mut |_| {})
}

pub fn run_watched<P: Program>(
    program: P,
    settings: &Settings,
    show: &mut dyn FnMut(Progress),
) -> Explored<P> {
    run_as(program, settings, show, |app| app)
}

/// Each further worker gets a copy of the program.
pub fn run_together<P: Program + Clone + Sync>(
    program: P,
    reset_server: Option<ServerReset>,
    settings: &Settings,
) -> Explored<P> {
    let original = program.clone();
    let launcher: Launcher = Box::new(move || Ok(app(&Rc::new(RefCell::new(original.clone()))).driver));
    run_as(program, settings, &mut |_| {}, |app| App { reset_server, launch_another: Some(launcher), ..app })
}

fn run_as<P: Program>(
    program: P,
    settings: &Settings,
    show: &mut dyn FnMut(Progress),
    adjust: impl FnOnce(App) -> App,
) -> Explored<P> {
    let (scratch, program) = (tempfile::tempdir().unwrap(), Rc::new(RefCell::new(program)));
    let folder = RunFolder::create(scratch.path(), &()).unwrap();
    let result = explore(adjust(app(&program)), settings, &mut TraceWriter::create(&folder).unwrap(), show);
    let trace = Trace::read(&folder).unwrap();
    Explored {
        program: Rc::into_inner(program).unwrap().into_inner(),
        result,
        model: Model::rebuild(trace.records(), settings.abstraction),
        trace,
        folder: scratch,
    }
}

pub fn verdict(program: impl Program, finding: &Finding) -> Verdict {
    replayed_with(program, &Settings::default(), finding)
}

pub fn replayed_with(program: impl Program, settings: &Settings, finding: &Finding) -> Verdict {
    replay(app(&Rc::new(RefCell::new(program))), settings, finding).unwrap().verdict
}

pub fn said(finding: &Finding) -> Vec<String> {
    finding.steps.iter().map(ToString::to_string).collect()
}

pub fn throws(message: &str) -> Reply {
    Ok(vec![Signal::Exception { message: message.to_owned(), stack: Vec::new() }])
}

pub fn plain(depth: u16, role: Role, name: &str) -> Widget {
    Widget { level: u8::from(role == Role::Heading), ..Widget::new(depth, role, name, Abilities::empty()) }
}

pub fn button(depth: u16, name: &str) -> Widget {
    Widget::new(depth, Role::Button, name, Abilities::CLICK)
}

pub fn field(depth: u16, name: &str, kind: &str, value: &str) -> Widget {
    let field = Field { kind: kind.to_owned(), ..Field::default() };
    Widget {
        value: value.to_owned(),
        field: Some(field.into()),
        ..Widget::new(depth, Role::Textbox, name, Abilities::TYPE)
    }
}

/// A page under a modal dialog.
pub fn under_dialog(page: Vec<Widget>, title: &str, content: Vec<Widget>) -> Vec<Widget> {
    let covered = page.into_iter().map(|widget| Widget { covered: true, ..widget });
    covered.chain([Widget { modal: true, ..plain(1, Role::Dialog, title) }]).chain(content).collect()
}
