//! Performs one action and observes the app. What it sees is cleaned of secrets, judged and recorded.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use statewalk_model::ObservedScreen;
use statewalk_ui::{
    Action, ActionResult, Driver, DriverError, Gesture, Handle, Locator, Note, ObservationCause,
    SelectorQuery, Signal, Snapshot, Step, StepPurpose, SystemEvent, TraceEntry, TranscribedStep, ValueClass,
};

use super::recorder::TraceRecorder;
use crate::observation::Observation;
use crate::oracles::{Judgement, Oracles, SignalContext, describe_step};
use crate::secrets::Secrets;
use crate::server::OutageSign;
use crate::{App, EngineError, Result, Settings, lock};

/// A driver that is lost more often than this in a row is given up on.
const MOST_LOSSES: usize = 3;

/// How a session takes its steps.
#[derive(Clone, Copy)]
pub struct SessionMode {
    /// The label that the steps get in the trace.
    pub purpose: StepPurpose,
    /// Whether the app's clock is moved on where a step would only wait for a timer.
    pub moves_clock: bool,
    /// Whether the session signs in whenever the app asks. It always does after a reset.
    pub signs_in_again: bool,
    /// A form is left unfinished once the run has this many steps.
    pub step_limit: Option<usize>,
}

impl SessionMode {
    pub const EXPLORING: Self =
        Self { purpose: StepPurpose::Explore, moves_clock: true, signs_in_again: true, step_limit: None };
    /// A finding must show at the app's own pace.
    pub const REPLAYING: Self = Self { purpose: StepPurpose::Confirm, moves_clock: false, ..Self::EXPLORING };
    pub const SHRINKING: Self = Self { purpose: StepPurpose::Shrink, ..Self::REPLAYING };
    /// A test must see where signing out leads.
    pub const TESTING: Self =
        Self { purpose: StepPurpose::Confirm, signs_in_again: false, ..Self::EXPLORING };

    pub fn in_real_time(self) -> Self {
        Self { moves_clock: false, ..self }
    }
}

/// How the use of the app has gone so far.
#[derive(Default)]
pub struct SessionStatus {
    /// The number of the session's worker.
    pub worker: u16,
    /// Whether the start page has been the app's at least once.
    pub has_opened: bool,
    /// Whether a person is using the app.
    pub is_handed_over: bool,
    /// Whether a step has taken the app offline.
    pub is_offline: bool,
    /// Whether the app's clock was moved on in the last step.
    pub step_moved_clock: bool,
    /// Whether the app's clock has been moved on since the last reset.
    pub episode_moved_clock: bool,
    /// Whether the last step was cut short, or its page was called off, for taking too long.
    pub step_was_too_slow: bool,
    /// If the end of the run's time cut a step short, how long that step had lasted.
    pub cut_short_after: Option<Duration>,
    /// The time spent on steps in which the driver was lost, or a page never finished loading.
    pub lost_time: Duration,
    /// How often the server has been out and has come back.
    pub outages: usize,
    /// The last action since the reset, with the screen on which it was taken.
    last_action: Option<(Arc<ObservedScreen>, Action)>,
}

impl SessionStatus {
    /// The last step since the reset, in words and without its data. It is empty if there was none.
    pub fn last_step(&self) -> String {
        let last = self.last_action.as_ref();
        last.map(|(before, action)| describe_step(&before.snapshot, action)).unwrap_or_default()
    }
}

type SharedRecorder<'a> = Arc<Mutex<TraceRecorder<'a>>>;

pub struct Stepper<'a> {
    pub(super) settings: &'a Settings,
    pub(super) app: App,
    pub(super) mode: SessionMode,
    pub(super) observed: Option<Arc<ObservedScreen>>,
    pub(super) began: Instant,
    pub(super) status: SessionStatus,
    pub(super) oracles: Oracles,
    pub(super) secrets: Secrets,
    recorder: SharedRecorder<'a>,
    shows_secret: bool,
    episode: u32,
    last_observed: Instant,
    /// How often the driver has been lost since it last showed anything.
    losses: usize,
}

impl<'a> Stepper<'a> {
    pub fn new(app: App, settings: &'a Settings, mode: SessionMode, recorder: SharedRecorder<'a>) -> Self {
        let password = settings.account.iter().map(|account| &account.password);
        Self {
            settings,
            app,
            mode,
            observed: None,
            began: Instant::now(),
            status: SessionStatus::default(),
            oracles: Oracles::default(),
            secrets: Secrets::new(settings.secrets.iter().chain(password).map(String::as_str)),
            recorder,
            shows_secret: false,
            episode: 0,
            last_observed: Instant::now(),
            losses: 0,
        }
    }

    pub fn for_worker(&self, worker: u16) -> impl FnOnce(Box<dyn Driver>) -> Self + Send + use<'a> {
        let (settings, mode, recorder) = (self.settings, self.mode, Arc::clone(&self.recorder));
        let (cancel, oracles) = (self.app.cancel.clone(), self.oracles.clone());
        let (began, status) = (self.began, SessionStatus { worker, ..SessionStatus::default() });
        move |driver| {
            let app = App { driver, reset_server: None, launch_another: None, cancel };
            Self { began, status, oracles, ..Self::new(app, settings, mode, recorder) }
        }
    }

    pub fn recorder(&self) -> MutexGuard<'_, TraceRecorder<'a>> {
        lock(&self.recorder)
    }

    pub fn note(&self, kind: &str, message: impl Into<String>) -> Result<()> {
        self.recorder().note(Note::new(kind, message))
    }

    pub fn begin_episode(&mut self) {
        self.episode += 1;
        (self.status.last_action, self.status.episode_moved_clock, self.status.is_offline) =
            Default::default();
        self.oracles.begin_episode();
    }

    /// Performs `action`, and records it as `recorded`. The two differ only where a password is typed.
    pub fn perform(
        &mut self,
        action: &Action,
        recorded: &Action,
        class: ValueClass,
        purpose: StepPurpose,
    ) -> Result<Observation> {
        let cause = ObservationCause::Act { action: recorded.clone(), class };
        match self.app.driver.perform(action) {
            Ok(ActionResult::Refused) => Ok(Observation { refused: true, ..self.look()? }),
            done => self.observe(done.map(drop), cause, purpose),
        }
    }

    /// Waits for work that earlier steps left running. Returns nothing if there was none.
    pub fn wait(&mut self) -> Result<Option<Observation>> {
        if self.observed.is_none() {
            return Ok(None);
        }
        match self.app.driver.wait() {
            Ok(false) => Ok(None),
            waited => self.observe(waited.map(drop), ObservationCause::Wait, self.mode.purpose).map(Some),
        }
    }

    /// Observes what is shown now.
    pub fn look(&mut self) -> Result<Observation> {
        self.observe(Ok(()), ObservationCause::Wait, self.mode.purpose)
    }

    /// Observes, judges and records what came of `cause`. `done` is what the driver answered to it.
    pub fn observe(
        &mut self,
        done: Result<(), DriverError>,
        cause: ObservationCause,
        purpose: StepPurpose,
    ) -> Result<Observation> {
        let action = if let ObservationCause::Act { action, .. } = &cause { Some(action) } else { None };
        let before = self.observed.clone();
        if let Some(last) = before.clone().zip(action.cloned()) {
            self.status.last_action = Some(last);
        }
        let (snapshot, signals) = match self.read_app(done) {
            Err(EngineError::Driver(DriverError::Lost(reason))) => return self.replace_lost_driver(reason),
            Err(error) if error.is_cancelled() && !self.app.cancel.is_interrupted() => {
                return self.cut_short(action);
            }
            read => read?,
        };
        self.observed = None;
        self.update_status(&signals);
        let Judgement { mut failures, notes } =
            self.judge(&signals, before.as_deref(), action, snapshot.as_ref());
        if let Some(sign) = OutageSign::of(&signals, snapshot.as_ref(), !failures.is_empty())
            && self.wait_out_outage(sign)?
        {
            return Ok(Observation::refusal());
        }
        for failure in &mut failures {
            failure.trigger = Some(self.status.last_step());
        }
        let mut seen = Observation { failures, ..Observation::of(&signals, snapshot.as_ref()) };
        let (worker, ms) = (self.status.worker, self.began.elapsed().as_millis() as u64);
        let entry = TraceEntry { worker, episode: self.episode, ms, purpose, cause, signals, shot: None };
        self.record(entry, snapshot, &mut seen)?;
        notes.into_iter().try_for_each(|note| self.recorder().note(note))?;
        Ok(seen)
    }

    /// Returns the snapshot and the signals, with secrets hidden. There is no snapshot after a hang or a crash.
    fn read_app(&mut self, done: Result<(), DriverError>) -> Result<(Option<Snapshot>, Vec<Signal>)> {
        let driver = &mut self.app.driver;
        driver.hurry(self.mode.moves_clock && !self.settings.real_time && !self.status.is_handed_over);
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
        let may_set_cookie =
            |signal: &Signal| matches!(signal, Signal::Loaded | Signal::Wrote { .. } | Signal::Asked { .. });
        if snapshot.is_some() && signals.iter().any(may_set_cookie) {
            self.secrets.add_cookies(driver.cookies(), self.settings.account.as_ref());
        }
        self.shows_secret = snapshot.as_ref().is_some_and(|shown| self.secrets.are_in_sight(shown));
        if let Some(shown) = &mut snapshot {
            self.secrets.hide_in(shown);
        }
        self.secrets.hide(signals.iter_mut().flat_map(Signal::texts_mut));
        Ok((snapshot, signals))
    }

    fn update_status(&mut self, signals: &[Signal]) {
        let status = &mut self.status;
        if signals.iter().any(|signal| matches!(signal, Signal::TimedOut { .. })) {
            status.lost_time += self.last_observed.elapsed();
        }
        (self.losses, self.last_observed) = (0, Instant::now());
        status.step_moved_clock = signals.contains(&Signal::Hurried);
        status.episode_moved_clock |= status.step_moved_clock;
        status.step_was_too_slow = signals.iter().any(|signal| matches!(signal, Signal::Stalled { .. }));
    }

    fn judge(
        &mut self,
        signals: &[Signal],
        before: Option<&ObservedScreen>,
        action: Option<&Action>,
        after: Option<&Snapshot>,
    ) -> Judgement {
        let is_event = |event| action.is_some_and(|action| action.gesture == Gesture::System { event });
        // The step that goes online again may still hear of requests that failed offline.
        let is_offline = self.status.is_offline || is_event(SystemEvent::Offline);
        self.status.is_offline = is_offline && !is_event(SystemEvent::Online);
        let before = before.map(|observed| &observed.snapshot);
        let context = SignalContext { signals, before, action, after, is_offline, ..Default::default() };
        self.oracles.judge_signals(context)
    }

    /// Adds the entry to the model and the trace, with a picture if its screen is new.
    fn record(
        &mut self,
        mut entry: TraceEntry,
        snapshot: Option<Snapshot>,
        seen: &mut Observation,
    ) -> Result<()> {
        let change = self.recorder().add_to_model(&entry, snapshot);
        if let Some(change) = change {
            (seen.is_new_screen, seen.only_reveals) = (change.is_new_screen, change.only_reveals);
            (seen.enabled, seen.altered, seen.finished_job) =
                (change.enabled, change.altered, change.finished_job);
            self.observed = Some(change.observed);
        }
        let wants_picture = seen.is_new_screen && self.recorder().has_trace();
        let jpeg = if wants_picture { self.screenshot() } else { None };
        self.recorder().write(|writer| {
            entry.shot = jpeg.map(|jpeg| writer.shot(&jpeg)).transpose()?;
            writer.record(&entry, self.observed.as_ref().map(|observed| &observed.snapshot))
        })
    }

    /// The run's time has ended during a wait for the app. Nothing is recorded, but a step may have made the app hang.
    fn cut_short(&mut self, action: Option<&Action>) -> Result<Observation> {
        let (before, mut signals) = (self.observed.take(), self.app.driver.signals());
        self.secrets.hide(signals.iter_mut().flat_map(Signal::texts_mut));
        for note in self.judge(&signals, None, None, None).notes {
            self.recorder().note(note)?;
        }
        if action.is_none() {
            return Err(DriverError::Cancelled.into());
        }
        self.wait_out_outage(OutageSign::Strong)?;
        self.status.step_was_too_slow = true;
        self.status.cut_short_after = Some(self.last_observed.elapsed());
        let failures = self.judge(&[Signal::Hang], before.as_deref(), action, None).failures;
        Ok(Observation { failures, ..Observation::default() })
    }

    /// Nothing is recorded of the step that was under way, and the episode is over.
    fn replace_lost_driver(&mut self, reason: String) -> Result<Observation> {
        (self.observed, self.losses) = (None, self.losses + 1);
        if self.losses > MOST_LOSSES || self.status.is_handed_over {
            return Err(DriverError::Lost(reason).into());
        }
        self.note("lost", format!("An attempt was cut short: {reason}"))?;
        self.app.driver.recover()?;
        self.status.lost_time += std::mem::replace(&mut self.last_observed, Instant::now()).elapsed();
        Ok(Observation::refusal())
    }

    /// Returns whether the server was out, and fails if it stays out.
    pub fn wait_out_outage(&mut self, sign: OutageSign) -> Result<bool> {
        let Some(server) = &self.settings.server else { return Ok(false) };
        let Some(outage) = server.wait_out_outage(sign, &self.status.last_step(), &self.app.cancel)? else {
            return Ok(false);
        };
        self.status.outages += 1;
        self.note("server", format!("For a time, {outage}")).map(|()| true)
    }

    /// Every picture of the app is taken here. An error is left to show at the next step.
    pub fn screenshot(&mut self) -> Option<Vec<u8>> {
        // A script may have set a cookie with no request.
        self.secrets.add_cookies(self.app.driver.cookies(), self.settings.account.as_ref());
        if !self.shows_secret && !self.may_show_secret().ok()? {
            let jpeg = self.app.driver.screenshot().ok()??;
            // The page goes on while its picture is taken.
            if !self.may_show_secret().ok()? {
                return Some(jpeg);
            }
        }
        self.note("secret", "A screen shows a password or a token, and so has no picture").ok()?;
        None
    }

    fn may_show_secret(&mut self) -> Result<bool, DriverError> {
        Ok(!self.secrets.is_empty() && self.secrets.are_in(&self.app.driver.visible_text()?))
    }

    pub fn transcribe(&mut self, action: &Action, step: Step) -> Result<TranscribedStep> {
        let mut selector = |widget: Option<Handle>, locator: &Option<Locator>| match (widget, locator) {
            (Some(widget), Some(locator)) => self.app.driver.selector(widget, &SelectorQuery::of(locator)),
            _ => Ok(None),
        };
        let (target, onto) = (selector(action.target, &step.target)?, selector(action.onto, &step.onto)?);
        Ok(TranscribedStep {
            step,
            target,
            onto,
            loads: false,
            writes: false,
            ticks: None,
            covers_target: false,
            enables: false,
        })
    }
}
