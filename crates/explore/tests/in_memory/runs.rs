//! Explores and replays apps that are held in memory.

use std::cell::RefCell;
use std::rc::Rc;

use statewalk_engine::{App, EngineError, Launcher, ReplayVerdict, ServerReset, Settings, replay};
use statewalk_explore::{ExploreProgress, ExploreSettings, explore};
use statewalk_model::Model;
use statewalk_store::{RunFolder, Trace, TraceWriter};

pub use statewalk_testkit::in_memory::*;
use statewalk_ui::{Cancel, Finding};
use tempfile::TempDir;

fn app<P: InMemoryApp>(program: &Rc<RefCell<P>>) -> App {
    let driver = InMemoryDriver::new(Rc::clone(program));
    App { driver: Box::new(driver), reset_server: None, launch_another: None, cancel: Cancel::default() }
}

pub struct Explored<P> {
    pub program: P,
    pub result: Result<(), EngineError>,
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

pub fn steps(steps: usize, seed: u64) -> ExploreSettings {
    let session = Settings { seed, ..Settings::default() };
    ExploreSettings { steps: Some(steps), session, ..ExploreSettings::default() }
}

pub fn run<P: InMemoryApp>(program: P, settings: &ExploreSettings) -> Explored<P> {
    run_watched(program, settings, &mut |_| {})
}

pub fn run_watched<P: InMemoryApp>(
    program: P,
    settings: &ExploreSettings,
    show: &mut dyn FnMut(ExploreProgress),
) -> Explored<P> {
    run_as(program, settings, show, |app| app)
}

/// Each further worker gets a copy of the program.
pub fn run_together<P: InMemoryApp + Clone + Sync>(
    program: P,
    reset_server: Option<ServerReset>,
    settings: &ExploreSettings,
) -> Explored<P> {
    let original = program.clone();
    let launcher: Launcher = Box::new(move || Ok(app(&Rc::new(RefCell::new(original.clone()))).driver));
    run_as(program, settings, &mut |_| {}, |app| App { reset_server, launch_another: Some(launcher), ..app })
}

fn run_as<P: InMemoryApp>(
    program: P,
    settings: &ExploreSettings,
    show: &mut dyn FnMut(ExploreProgress),
    adjust: impl FnOnce(App) -> App,
) -> Explored<P> {
    let (scratch, program) = (tempfile::tempdir().unwrap(), Rc::new(RefCell::new(program)));
    let folder = RunFolder::create(scratch.path(), &()).unwrap();
    let result = explore(adjust(app(&program)), settings, &mut TraceWriter::create(&folder).unwrap(), show);
    let trace = Trace::read(&folder).unwrap();
    Explored {
        program: Rc::into_inner(program).unwrap().into_inner(),
        result,
        model: Model::rebuild(trace.entries(), settings.session.abstraction),
        trace,
        folder: scratch,
    }
}

pub fn verdict(program: impl InMemoryApp, finding: &Finding) -> ReplayVerdict {
    replayed_with(program, &Settings::default(), finding)
}

pub fn replayed_with(program: impl InMemoryApp, settings: &Settings, finding: &Finding) -> ReplayVerdict {
    replay(app(&Rc::new(RefCell::new(program))), settings, finding).unwrap().verdict
}

pub fn said(finding: &Finding) -> Vec<String> {
    finding.steps.iter().map(ToString::to_string).collect()
}
