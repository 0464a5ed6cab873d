//! One worker's use of one instance of the app.
//!
//! The [`Stepper`] performs, observes and records a single action. A session adds what spans several: opening the app,
//! signing in, the steps since the last reset, and the failures so far.

mod opening;
mod person;
mod provenance;
mod reading;
mod recorder;
mod sign_in;
mod sign_in_form;
mod stepper;
mod suspicions;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use rand::SeedableRng;
use statewalk_model::{Model, ObservedScreen};
use statewalk_store::TraceWriter;
use statewalk_ui::{
    Action, Cancel, Driver, Failure, FailureKind, Gesture, Handle, Note, Path, ResetKind, Step, StepPurpose,
    ValueClass,
};

use crate::forms::FormValues;
use crate::guard::Guard;
use crate::history::{HistoryStep, PathStep, StepHistory};
use crate::observation::Observation;
use crate::oracles::{CompletedMove, CompletedStep, Probe, repeats_others};
use crate::server::OutageSign;
use crate::{App, EngineError, Launcher, Random, Result, SameFailure, Settings};

pub use person::PersonTurn;
use recorder::TraceRecorder;
use sign_in::SignIn;
use stepper::Stepper;
pub use stepper::{SessionMode, SessionStatus};
use suspicions::Suspicions;

/// A failure, and the steps after which the session first saw it.
#[derive(Clone, Debug)]
pub struct SeenFailure {
    pub failure: Failure,
    pub steps: Path,
    /// Its message when it was last seen, which may quote other data.
    pub last_message: String,
}

pub struct Session<'a> {
    stepper: Stepper<'a>,
    sign_in: SignIn,
    values: FormValues<'a>,
    history: StepHistory,
    /// The made-up words of stored steps since the last reset, each with the word that was typed in its place.
    new_words: Vec<(String, String)>,
    /// Whether the server has been restored since the app was last opened.
    is_restored: bool,
    seen_failures: Vec<SeenFailure>,
    pub(crate) suspicions: Suspicions,
}

impl<'a> Session<'a> {
    /// Without a writer, no trace is kept.
    pub fn new(
        app: App,
        settings: &'a Settings,
        mode: SessionMode,
        writer: Option<&'a mut TraceWriter>,
    ) -> Self {
        let values = FormValues::new(Random::seed_from_u64(settings.seed), &settings.values);
        let recorder = Arc::new(Mutex::new(TraceRecorder::new(settings, writer)));
        Self::with(Stepper::new(app, settings, mode, recorder), values)
    }

    fn with(stepper: Stepper<'a>, values: FormValues<'a>) -> Self {
        Self {
            stepper,
            sign_in: SignIn::default(),
            values,
            history: StepHistory::default(),
            new_words: Vec::new(),
            is_restored: false,
            seen_failures: Vec::new(),
            suspicions: Suspicions::default(),
        }
    }

    /// Returns a function that makes the session of another worker, on the thread that will use it. That session
    /// shares this one's trace and model, and never restores the server.
    pub fn for_worker(&self, worker: u16) -> impl FnOnce(Box<dyn Driver>) -> Self + Send + use<'a> {
        let (stepper, values) = (self.stepper.for_worker(worker), self.values.for_worker(worker));
        move |driver| Self::with(stepper(driver), values)
    }

    /// Restores the server if there is a command for that, and then resets the client.
    pub fn reset(&mut self) -> Result<Observation> {
        self.restore_server()?;
        self.reset_client()
    }

    pub fn restore_server(&mut self) -> Result<()> {
        if let Some(reset) = &mut self.stepper.app.reset_server {
            reset().map_err(EngineError::Reset)?;
            self.is_restored = true;
        }
        Ok(())
    }

    /// Clears what the client has stored, opens the start page and signs in.
    pub fn reset_client(&mut self) -> Result<Observation> {
        let kind = if std::mem::take(&mut self.is_restored) { ResetKind::Server } else { ResetKind::Client };
        (self.history, self.new_words) = Default::default();
        self.stepper.begin_episode();
        self.suspicions.begin_episode();
        let seen = opening::open_app(&mut self.stepper, &mut self.sign_in, kind)?;
        let seen = self.complete(seen, None);
        Ok(self.remember_failures(seen))
    }

    /// Takes a step on the screen that is shown, unless the guard forbids it.
    pub fn act(&mut self, action: &Action, class: ValueClass) -> Result<Observation> {
        if !self.allows(action) {
            return Ok(Observation::refusal());
        }
        let seen = self.act_unguarded(action, class)?;
        Ok(self.remember_failures(seen))
    }

    /// Takes a step that the caller has already put to the guard.
    pub(crate) fn act_unguarded(&mut self, action: &Action, class: ValueClass) -> Result<Observation> {
        let before = self.observed();
        let mut seen = self.stepper.perform(action, action, class, self.mode().purpose)?;
        self.sign_in_if_mode_asks(&mut seen)?;
        let taken = match before {
            Some(before) if !seen.refused => Some(HistoryStep {
                before,
                action: action.clone(),
                class,
                wrote: seen.wrote,
                loaded: seen.loaded,
            }),
            _ => None,
        };
        Ok(self.complete(seen, taken))
    }

    /// Waits for work that earlier steps left running. Returns nothing if there was none.
    pub fn wait(&mut self) -> Result<Option<Observation>> {
        let Some(mut seen) = self.stepper.wait()? else { return Ok(None) };
        self.sign_in_if_mode_asks(&mut seen)?;
        let seen = self.complete(seen, None);
        Ok(Some(self.remember_failures(seen)))
    }

    /// Signs in now if the app asks for it, whatever the mode. Returns whether the app asked.
    pub fn sign_in_if_asked(&mut self) -> Result<bool> {
        let mut seen = Observation::default();
        self.sign_in.if_asked(&mut self.stepper, &mut seen, false)?;
        Ok(seen.signed_in)
    }

    fn sign_in_if_mode_asks(&mut self, seen: &mut Observation) -> Result<()> {
        if self.mode().signs_in_again {
            self.sign_in.if_asked(&mut self.stepper, seen, false)?;
        }
        Ok(())
    }

    /// Leaves the app to a person, or takes it back. Returns whether the driver can tell what they do.
    pub fn hand_over(&mut self, to_person: bool) -> Result<bool> {
        let can_watch = self.driver().hand_over(to_person)?;
        self.stepper.status.is_handed_over = can_watch && to_person;
        Ok(can_watch)
    }

    /// Waits a moment for what the person does next, and records it as a step like any other.
    pub fn watch_person(&mut self) -> Result<(PersonTurn, Observation)> {
        let (turn, mut seen, taken) = person::watch(&mut self.stepper)?;
        if taken.is_some() {
            seen = self.complete(seen, taken);
        } else {
            self.set_ignored_aside(&mut seen);
        }
        Ok((turn, seen))
    }

    /// Adds the step to the history, and has the oracles judge the screen at which it has ended.
    fn complete(&mut self, mut seen: Observation, taken: Option<HistoryStep>) -> Observation {
        let has_stepped = taken.is_some();
        self.history.0.extend(taken);
        if let Some(observed) = self.observed() {
            let taken = if has_stepped { self.history.0.last() } else { None };
            let (history, settings) = (&self.history.0, self.settings());
            let step = CompletedStep { taken, history, seen: &seen, after: &observed, settings };
            let (failures, mut suspicions) =
                (self.stepper.oracles.judge_step(&step), self.stepper.oracles.suspect_step(&step));
            seen.failures.extend(failures);
            // What an error has left behind is no failure of its own, but a page that always throws may lose data too.
            suspicions.retain(|each| seen.failures.is_empty() || !repeats_others(&each.failure));
            if seen.status.is_some() || seen.signed_in || self.status().is_offline {
                suspicions.clear();
            }
            seen.is_suspect = self.suspicions.replace(suspicions, self.history.len());
            let mut recorder = self.recorder();
            if self.shares_data() && recorder.has_trace() {
                recorder.provenance.record(
                    &self.history,
                    has_stepped,
                    &observed,
                    seen.failures.is_empty() && !seen.is_suspect,
                );
            }
        }
        self.set_ignored_aside(&mut seen);
        seen
    }

    fn set_ignored_aside(&self, seen: &mut Observation) {
        seen.ignored.extend(seen.failures.extract_if(.., |failure| self.settings().ignores(failure)));
    }

    fn remember_failures(&mut self, seen: Observation) -> Observation {
        for failure in seen.all_failures() {
            let last_message = failure.message.clone();
            match self.seen_failures.iter_mut().find(|earlier| earlier.failure.is_same(failure)) {
                Some(earlier) => earlier.last_message = last_message,
                None => self.seen_failures.push(SeenFailure {
                    failure: failure.clone(),
                    steps: self.history.path(),
                    last_message,
                }),
            }
        }
        seen
    }

    /// Returns the kinds of failure whose oracles ask for a [`probe`](crate::probe()) after this move.
    pub fn suspected_failures(&mut self, made: &CompletedMove<'_>) -> Vec<FailureKind> {
        self.stepper.oracles.suspected(made)
    }

    pub(crate) fn probe_for(&self, kind: FailureKind) -> Option<Probe> {
        self.stepper.oracles.probe(kind)
    }

    /// Takes in the failure that a probe has found. The probe's own steps, which followed the first `steps`, are no
    /// part of the path to it.
    pub(crate) fn fail_after(&mut self, steps: usize, failure: Failure) -> Observation {
        self.history.0.truncate(steps);
        let mut seen = Observation { failures: vec![failure], ..Observation::default() };
        self.set_ignored_aside(&mut seen);
        self.remember_failures(seen)
    }

    /// Fails if the server is out and does not come back soon.
    pub fn check_server(&mut self) -> Result<()> {
        self.stepper.wait_out_outage(OutageSign::Strong).map(drop)
    }

    /// Makes the driver fit for a reset after a hang, a crash or a loss, or after a person has closed its window.
    pub fn recover(&mut self) -> Result<()> {
        self.stepper.status.is_handed_over = false;
        Ok(self.driver().recover()?)
    }
}

/// What the session knows, and how it is set up.
impl<'a> Session<'a> {
    /// What is shown. There is nothing before the first reset, or after a hang or a crash.
    pub fn observed(&self) -> Option<Arc<ObservedScreen>> {
        self.stepper.observed.clone()
    }

    /// Whether the guard allows the action on the screen that is shown.
    pub fn allows(&self, action: &Action) -> bool {
        self.observed().is_some_and(|observed| Guard::new(&observed.snapshot, self.settings()).allows(action))
    }

    /// The steps since the last reset.
    pub fn history(&self) -> &StepHistory {
        &self.history
    }

    /// Whether the run has written to a server that no reset restores.
    pub fn has_used_server(&self) -> bool {
        !self.restores_server() && self.recorder().provenance.count() > 0
    }

    /// Each failure of a reset, a wait or [`Session::act`] so far, once. The ignored ones are among them.
    pub fn seen_failures(&self) -> &[SeenFailure] {
        &self.seen_failures
    }

    /// Whether the failure's oracle does not yet trust it.
    pub fn is_provisional(&self, failure: &Failure) -> bool {
        self.stepper.oracles.is_provisional(failure)
    }

    /// When the run began, which is the same for all its workers.
    pub fn began(&self) -> Instant {
        self.stepper.began
    }

    pub fn status(&self) -> &SessionStatus {
        &self.stepper.status
    }

    pub fn settings(&self) -> &'a Settings {
        self.stepper.settings
    }

    pub fn mode(&self) -> SessionMode {
        self.stepper.mode
    }

    /// Whether the run has as many steps as the mode allows.
    pub fn is_out_of_steps(&self) -> bool {
        self.mode().step_limit.is_some_and(|most| self.recorder().model.steps >= most)
    }

    /// Does some work in another mode, and then goes back to the present one.
    pub fn in_mode<T>(&mut self, mode: SessionMode, work: impl FnOnce(&mut Self) -> T) -> T {
        let former = std::mem::replace(&mut self.stepper.mode, mode);
        let result = work(self);
        self.stepper.mode = former;
        result
    }

    /// From now on, screens have the ids of this model, and steps add to it.
    pub fn use_model(&mut self, model: Model) {
        self.recorder().model = model;
        self.stepper.mode.purpose = StepPurpose::Probe;
    }

    /// The trace and the model, which all workers share.
    pub fn recorder(&self) -> MutexGuard<'_, TraceRecorder<'a>> {
        self.stepper.recorder()
    }

    pub fn note(&self, note: Note) -> Result<()> {
        self.recorder().note(note)
    }

    pub fn cancel(&self) -> &Cancel {
        &self.stepper.app.cancel
    }

    /// The way to start more drivers. It can be taken once.
    pub fn take_launcher(&mut self) -> Option<Launcher> {
        self.stepper.app.launch_another.take()
    }

    pub fn restores_server(&self) -> bool {
        self.stepper.app.reset_server.is_some()
    }

    /// Whether an episode may meet data that it did not make.
    pub fn shares_data(&self) -> bool {
        !self.restores_server() || self.settings().jobs > 1
    }

    /// Makes up a word that the server has not seen. [`Session::typing`] uses it from then on.
    pub fn new_word(&mut self) -> String {
        self.values.renew().to_owned()
    }

    /// The gesture that types a value of this class into the field.
    pub fn typing(&mut self, observed: &ObservedScreen, field: Handle, class: ValueClass) -> Gesture {
        self.values.typing(&observed.snapshot, field, class)
    }

    pub(crate) fn values(&mut self) -> &mut FormValues<'a> {
        &mut self.values
    }

    /// The step with new made-up words in place of its own, which the server has seen.
    pub(crate) fn with_new_words(&mut self, stored: &PathStep) -> PathStep {
        let mut renew = |step: &Step| step.freshened(&mut self.new_words, || self.values.renew().to_owned());
        PathStep { exact: renew(&stored.exact), loose: stored.loose.as_ref().map(renew), class: stored.class }
    }
}
