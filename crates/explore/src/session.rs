//! The one way to the app. Each step is performed, observed, cleaned of secrets, judged and recorded here.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use rand::SeedableRng;
use statewalk_model::{ControlId, Model, Scene};
use statewalk_store::TraceWriter;
use statewalk_ui::text::mask;
use statewalk_ui::{
    Action, Cause, DriverError, Failure, Gesture, Locator, Note, Performed, Purpose, Record, Reset, Role,
    Signal, Snapshot, ValueClass,
};

use crate::oracle::{Occasion, Oracle};
use crate::provenance::Provenance;
use crate::secrets::Secrets;
use crate::sign_in::Entrance;
use crate::trail::{Taken, Trail};
use crate::values::Values;
use crate::{App, ExploreError, Random, Result, Settings};

const MOST_NOTES_OF_A_KIND: usize = 20;

/// What a reset, a step or a wait brought.
#[derive(Default)]
pub struct Seen {
    pub failures: Vec<Failure>,
    /// Whether the target could not be worked after all, so that no step was taken.
    pub refused: bool,
    pub is_new_screen: bool,
    pub only_reveals: bool,
    pub enabled: Vec<ControlId>,
    pub altered: Vec<ControlId>,
    pub loaded: bool,
    pub wrote: bool,
    /// Whether the app then asked to sign in.
    pub signed_in: bool,
}

pub struct Session<'a> {
    pub settings: &'a Settings,
    pub app: App,
    pub model: Model,
    pub values: Values,
    pub provenance: Provenance,
    pub entrance: Entrance,
    /// What is shown. There is nothing before the first reset, or after a hang or a crash.
    pub scene: Option<Arc<Scene>>,
    /// The steps since the last reset.
    pub trail: Trail,
    pub purpose: Purpose,
    pub began: Instant,
    writer: Option<&'a mut TraceWriter>,
    oracle: Oracle,
    secrets: Secrets,
    episode: u32,
    noted: BTreeSet<(String, String)>,
}

impl<'a> Session<'a> {
    pub fn new(app: App, settings: &'a Settings, writer: Option<&'a mut TraceWriter>) -> Self {
        let password = settings.account.iter().map(|account| &account.password);
        Self {
            settings,
            app,
            model: Model::new(settings.weights),
            values: Values::new(Random::seed_from_u64(settings.seed)),
            provenance: Provenance::default(),
            entrance: Entrance::default(),
            scene: None,
            trail: Trail::default(),
            purpose: Purpose::Explore,
            began: Instant::now(),
            writer,
            oracle: Oracle::default(),
            secrets: Secrets::new(settings.secrets.iter().chain(password).map(String::as_str)),
            episode: 0,
            noted: BTreeSet::new(),
        }
    }

    pub fn kind_of_reset(&self) -> Reset {
        if self.app.reset_server.is_some() { Reset::Server } else { Reset::Client }
    }

    pub fn reset(&mut self) -> Result<Seen> {
        if let Some(reset_server) = &mut self.app.reset_server {
            reset_server().map_err(ExploreError::Reset)?;
        }
        self.episode += 1;
        self.trail = Trail::default();
        let mut opened = self.app.driver.reset();
        // The page that was left may be the one that is stuck.
        if self.scene.take().is_some() && matches!(opened, Err(DriverError::Hung | DriverError::Crashed)) {
            self.app.driver.recover()?;
            opened = self.app.driver.reset();
        }
        let mut seen = self.record(opened, Cause::Reset(self.kind_of_reset()), self.purpose)?;
        self.sign_in_if_asked(&mut seen, true)?;
        self.take_stock(&seen);
        Ok(seen)
    }

    /// Takes a step on the scene that is shown.
    pub fn act(&mut self, action: &Action, class: ValueClass) -> Result<Seen> {
        let before = self.scene.clone();
        let mut seen = self.perform(action, action, class, self.purpose)?;
        self.sign_in_if_asked(&mut seen, false)?;
        if let Some(before) = before.filter(|_| !seen.refused) {
            self.trail.0.push(Taken { before, action: action.clone(), class, wrote: seen.wrote });
        }
        self.take_stock(&seen);
        Ok(seen)
    }

    /// Waits for work that earlier steps left running. Returns nothing if there was none.
    pub fn wait(&mut self) -> Result<Option<Seen>> {
        let waited = self.app.driver.wait();
        if waited == Ok(false) {
            return Ok(None);
        }
        let mut seen = self.record(waited.map(drop), Cause::Wait, self.purpose)?;
        self.sign_in_if_asked(&mut seen, false)?;
        self.take_stock(&seen);
        Ok(Some(seen))
    }

    /// Records what is shown now.
    pub fn look(&mut self) -> Result<Seen> {
        self.record(Ok(()), Cause::Wait, self.purpose)
    }

    /// Does `action`, and records it as `told`.
    pub fn perform(
        &mut self,
        action: &Action,
        told: &Action,
        class: ValueClass,
        purpose: Purpose,
    ) -> Result<Seen> {
        match self.app.driver.perform(action) {
            Ok(Performed::Refused) => Ok(Seen { refused: true, ..self.look()? }),
            done => self.record(done.map(drop), Cause::Act { action: told.clone(), class }, purpose),
        }
    }

    fn record(&mut self, done: Result<(), DriverError>, cause: Cause, purpose: Purpose) -> Result<Seen> {
        let (snapshot, signals) = self.observe(done)?;
        let before = self.scene.take();
        let judgement = self.oracle.judge(&signals, || occasion(before.as_deref(), &cause));
        let mut seen = Seen {
            failures: judgement.failures,
            loaded: signals.contains(&Signal::Loaded),
            wrote: signals.iter().any(|signal| matches!(signal, Signal::Wrote { .. })),
            ..Seen::default()
        };
        let ms = self.began.elapsed().as_millis() as u64;
        let mut record = Record { worker: 0, episode: self.episode, ms, purpose, cause, signals, shot: None };
        if let Some(change) = self.model.add(&record, snapshot) {
            (seen.is_new_screen, seen.only_reveals) = (change.is_new_screen, change.only_reveals);
            (seen.enabled, seen.altered) = (change.enabled, change.altered);
            self.scene = Some(change.scene);
        }
        if let Some(writer) = &mut self.writer {
            // Whatever kept the picture from being taken will show again at the next step.
            let jpeg = seen.is_new_screen.then(|| self.app.driver.screenshot().ok().flatten()).flatten();
            record.shot = jpeg.map(|jpeg| writer.shot(&jpeg)).transpose()?;
            writer.record(&record, self.scene.as_ref().map(|scene| &scene.snapshot))?;
        }
        judgement.notes.into_iter().try_for_each(|note| self.note(note))?;
        Ok(seen)
    }

    fn observe(&mut self, done: Result<(), DriverError>) -> Result<(Option<Snapshot>, Vec<Signal>)> {
        let driver = &mut self.app.driver;
        let (mut snapshot, ending) = match done.and_then(|()| driver.observe()) {
            Ok(snapshot) => (Some(snapshot), None),
            Err(DriverError::Hung) => (None, Some(Signal::Hang)),
            Err(DriverError::Crashed) => (None, Some(Signal::Crash)),
            Err(error) => return Err(error.into()),
        };
        let mut signals = driver.signals();
        if let Some(ending) = ending {
            signals.push(ending);
            driver.recover()?;
        }
        self.secrets.hide(snapshot.iter_mut().flat_map(Snapshot::texts_mut));
        self.secrets.hide(signals.iter_mut().flat_map(Signal::texts_mut));
        Ok((snapshot, signals))
    }

    fn take_stock(&mut self, seen: &Seen) {
        if let (Some(scene), Reset::Client) = (&self.scene, self.kind_of_reset()) {
            self.provenance.witness(&self.trail, scene, seen.failures.is_empty());
        }
    }

    /// Notes that differ only in their data are one.
    pub fn note(&mut self, note: Note) -> Result<()> {
        let of_its_kind = self.noted.iter().filter(|(kind, _)| *kind == note.kind).count();
        if of_its_kind < MOST_NOTES_OF_A_KIND && self.noted.insert((note.kind.clone(), mask(&note.message))) {
            self.write(|writer| writer.note(&note))?;
        }
        Ok(())
    }

    pub fn write(
        &mut self,
        line: impl FnOnce(&mut TraceWriter) -> Result<(), statewalk_store::StoreError>,
    ) -> Result<()> {
        Ok(self.writer.as_deref_mut().map_or(Ok(()), line)?)
    }
}

fn occasion(before: Option<&Scene>, cause: &Cause) -> Occasion {
    let (Some(Scene { snapshot, .. }), Cause::Act { action, .. }) = (before, cause) else {
        return Occasion::default();
    };
    let mut step = action.map(|&handle| Locator { place: None, ..Locator::loose(snapshot, handle) });
    if let Gesture::Type { text, .. } = &mut step.gesture {
        *text = if text.is_empty() { String::new() } else { "*".to_owned() };
    }
    let on_link = action
        .target
        .is_some_and(|target| snapshot[target].role == Role::Link || !snapshot[target].link.is_empty());
    Occasion { followed_link: on_link && action.gesture == Gesture::Click, deed: step.to_string() }
}
