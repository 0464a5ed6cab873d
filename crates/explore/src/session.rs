//! The one way to the app. Each step is performed, observed, cleaned of secrets, judged and recorded here.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use statewalk_model::{ControlId, Route, Scene};
use statewalk_store::TraceWriter;
use statewalk_ui::{
    Action, Cause, Coverage, Digest, Driver, DriverError, Failure, Gesture, Handle, Note, Performed, Purpose,
    Record, Reset, Resource, Signal, Snapshot, SystemEvent, ValueClass,
};

use crate::filming::Camera;
use crate::invariants::Invariants;
use crate::ledger::Ledger;
use crate::occasion::{has_new_text, occasion, occasion_of};
use crate::oracle::{Occasion, Oracle, hang};
use crate::outage::Suspicion;
use crate::secrets::Secrets;
use crate::sign_in::Entrance;
use crate::trail::{Taken, Trail};
use crate::values::Values;
use crate::{App, ExploreError, Random, Result, Settings, lock};

const MOST_LOSSES: usize = 3;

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
    /// The methods and routes of requests that this browser had not made before.
    pub requests: Vec<Digest>,
    pub ran_new_code: bool,
    /// How many tags and classes were drawn for the first time.
    pub new_markup: usize,
    /// Whether the app then asked to sign in.
    pub signed_in: bool,
    /// The status of 400 or more with which a new page came.
    pub status: Option<u16>,
    /// Whether a request of the app's was blocked, got no answer, or was told to come back later.
    pub lacks_answer: bool,
    /// Whether one was answered with 401.
    pub lacks_session: bool,
}

pub struct Session<'a> {
    pub settings: &'a Settings,
    pub app: App,
    pub worker: u16,
    pub values: Values<'a>,
    pub entrance: Entrance,
    /// What is shown. There is nothing before the first reset, or after a hang or a crash.
    pub scene: Option<Arc<Scene>>,
    /// The steps since the last reset.
    pub trail: Trail,
    pub purpose: Purpose,
    pub began: Instant,
    /// Whether the app's clock has been moved on in the last step.
    pub has_hurried: bool,
    /// Whether it has been since the last reset.
    pub has_moved_clock: bool,
    /// Whether it may be, for a purpose other than exploring.
    pub hurries: bool,
    /// Whether a person is using the app.
    pub is_handed_over: bool,
    pub camera: Option<Camera>,
    /// Whether the last step of the last replay lacked an answer or a session.
    pub was_unserved: bool,
    /// The failures that replays have met, besides those that they sought.
    pub met_on_the_way: Vec<Failure>,
    /// Whether the start page has once been the app's.
    pub has_opened: bool,
    /// How often the server has been out.
    pub outages: usize,
    /// Whether the last step was cut short, or its page was called off, for taking too long.
    pub was_too_slow: bool,
    /// How long the step had lasted that the end of the run's time cut short.
    pub cut_short_after: Option<Duration>,
    /// How much of the run's time has gone into steps in which the driver was lost, or a page never finished loading.
    pub lost_time: Duration,
    /// The last since the reset, with the scene on which it was taken.
    last_action: Option<(Arc<Scene>, Action)>,
    /// When the app was last seen.
    seen_at: Instant,
    ledger: Arc<Mutex<Ledger<'a>>>,
    oracle: Oracle,
    invariants: Invariants,
    pub secrets: Secrets,
    pub shows_secret: bool,
    episode: u32,
    /// How often the driver has been lost since it last showed anything.
    losses: usize,
}

impl<'a> Session<'a> {
    pub fn new(app: App, settings: &'a Settings, writer: Option<&'a mut TraceWriter>) -> Self {
        let password = settings.account.iter().map(|account| &account.password);
        Self {
            settings,
            app,
            worker: 0,
            values: Values::new(Random::seed_from_u64(settings.seed), &settings.values),
            entrance: Entrance::default(),
            scene: None,
            trail: Trail::default(),
            purpose: Purpose::Explore,
            began: Instant::now(),
            has_hurried: false,
            hurries: false,
            is_handed_over: false,
            has_moved_clock: false,
            camera: None,
            was_unserved: false,
            met_on_the_way: Vec::new(),
            has_opened: false,
            outages: 0,
            was_too_slow: false,
            cut_short_after: None,
            lost_time: Duration::ZERO,
            last_action: None,
            seen_at: Instant::now(),
            ledger: Arc::new(Mutex::new(Ledger::new(settings, writer))),
            oracle: Oracle::default(),
            invariants: Invariants::default(),
            secrets: Secrets::new(settings.secrets.iter().chain(password).map(String::as_str)),
            shows_secret: false,
            episode: 0,
            losses: 0,
        }
    }

    /// Makes the session of another worker, which shares this one's ledger and never restores the server.
    pub fn sibling(&self, worker: u16) -> impl FnOnce(Box<dyn Driver>) -> Self + Send + use<'a> {
        let (settings, began, ledger) = (self.settings, self.began, Arc::clone(&self.ledger));
        let (cancel, values) = (self.app.cancel.clone(), self.values.sibling(worker));
        move |driver| {
            let app = App { driver, reset_server: None, launch_another: None, cancel };
            Self { worker, values, began, ledger, ..Self::new(app, settings, None) }
        }
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger<'a>> {
        lock(&self.ledger)
    }

    pub fn kind_of_reset(&self) -> Reset {
        if self.app.reset_server.is_some() { Reset::Server } else { Reset::Client }
    }

    /// Whether an episode may have met data that it did not make.
    pub fn shares_data(&self) -> bool {
        self.kind_of_reset() == Reset::Client || self.settings.jobs > 1
    }

    pub fn reset(&mut self) -> Result<Seen> {
        self.restore_server()?;
        self.restart(self.kind_of_reset())
    }

    pub fn restore_server(&mut self) -> Result<()> {
        self.app.reset_server.as_mut().map_or(Ok(()), |reset| reset().map_err(ExploreError::Reset))
    }

    /// The client's part of a reset.
    pub fn restart(&mut self, kind: Reset) -> Result<Seen> {
        self.episode += 1;
        (self.trail, self.invariants, self.last_action, self.has_moved_clock) = Default::default();
        let mut seen = self.open_app(kind)?;
        self.take_stock(&mut seen, false);
        Ok(seen)
    }

    /// Takes a step on the scene that is shown.
    pub fn act(&mut self, action: &Action, class: ValueClass) -> Result<Seen> {
        let before = self.scene.clone();
        let mut seen = self.perform(action, action, class, self.purpose)?;
        self.sign_in_if_asked(&mut seen, false)?;
        let before = before.filter(|_| !seen.refused);
        let has_stepped = before.is_some();
        self.trail.0.extend(before.map(|before| Taken {
            before,
            action: action.clone(),
            class,
            wrote: seen.wrote,
        }));
        self.take_stock(&mut seen, has_stepped);
        Ok(seen)
    }

    /// Waits for work that earlier steps left running. Returns nothing if there was none.
    pub fn wait(&mut self) -> Result<Option<Seen>> {
        let Some(mut seen) = self.wait_only()? else { return Ok(None) };
        self.sign_in_if_asked(&mut seen, false)?;
        self.take_stock(&mut seen, false);
        Ok(Some(seen))
    }

    /// The same, without signing in if the app then asks for it.
    pub fn wait_only(&mut self) -> Result<Option<Seen>> {
        match self.app.driver.wait() {
            Ok(false) => Ok(None),
            waited => self.record(waited.map(drop), Cause::Wait, self.purpose).map(Some),
        }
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

    pub fn record(&mut self, done: Result<(), DriverError>, cause: Cause, purpose: Purpose) -> Result<Seen> {
        if let (Some(before), Cause::Act { action, .. }) = (&self.scene, &cause) {
            self.last_action = Some((Arc::clone(before), action.clone()));
        }
        let (snapshot, signals) = match self.observe(done) {
            Err(ExploreError::Driver(DriverError::Lost(reason))) => return self.get_over_loss(reason),
            Err(error) if error.is_cancelled() && !self.app.cancel.is_interrupted() => {
                return self.cut_short(&cause);
            }
            observed => observed?,
        };
        if signals.iter().any(|signal| matches!(signal, Signal::TimedOut { .. })) {
            self.lost_time += self.seen_at.elapsed();
        }
        (self.losses, self.seen_at) = (0, Instant::now());
        self.has_hurried = signals.contains(&Signal::Hurried);
        self.has_moved_clock |= self.has_hurried;
        self.was_too_slow = signals.iter().any(|signal| matches!(signal, Signal::Stalled { .. }));
        let before = self.scene.take();
        let mut judgement = self.oracle.judge(&signals, || Occasion {
            is_offline: self.trail.is_offline() || matches!(&cause, Cause::Act { action, .. } if action.gesture == Gesture::System { event: SystemEvent::Offline }),
            shows_new_text: before.as_ref().zip(snapshot.as_ref()).is_some_and(|(before, now)| has_new_text(&before.snapshot, now)),
            ..occasion(before.as_deref(), &cause)
        });
        if let Some(suspicion) = Suspicion::of(&signals, snapshot.as_ref(), !judgement.failures.is_empty())
            && self.sit_out_outage(suspicion)?
        {
            return Ok(Seen { refused: true, ..Seen::default() });
        }
        for failure in &mut judgement.failures {
            failure.trigger = Some(self.last_step());
        }
        if let Some(shown) = &snapshot {
            self.ledger().has_seen_controls |=
                shown.usable().next().is_some() || !shown[Handle::ROOT].keys.is_empty();
        }
        let mut seen = Seen {
            status: snapshot.as_ref().and_then(|shown| Signal::status_of(shown, &signals)),
            lacks_answer: lacks_answer(&signals),
            lacks_session: signals
                .iter()
                .any(|signal| matches!(signal, Signal::Http { status: 401, third_party: false, .. })),
            failures: judgement.failures,
            loaded: signals.contains(&Signal::Loaded),
            wrote: signals.iter().any(|signal| matches!(signal, Signal::Wrote { .. })),
            requests: signals.iter().filter_map(request).collect(),
            ran_new_code: signals.iter().any(|signal| matches!(signal, Signal::Ran { .. })),
            new_markup: signals
                .iter()
                .map(|signal| if let Signal::Drew { kinds } = signal { *kinds } else { 0 })
                .sum(),
            ..Seen::default()
        };
        let ms = self.began.elapsed().as_millis() as u64;
        let mut record =
            Record { worker: self.worker, episode: self.episode, ms, purpose, cause, signals, shot: None };
        let change = self.ledger().model.add(&record, snapshot);
        if let Some(change) = change {
            (seen.is_new_screen, seen.only_reveals) = (change.is_new_screen, change.only_reveals);
            (seen.enabled, seen.altered) = (change.enabled, change.altered);
            self.scene = Some(change.scene);
        }
        let wants_picture = seen.is_new_screen && self.ledger().is_written();
        let jpeg = wants_picture.then(|| self.screenshot()).flatten();
        self.ledger().write(|writer| {
            record.shot = jpeg.map(|jpeg| writer.shot(&jpeg)).transpose()?;
            writer.record(&record, self.scene.as_ref().map(|scene| &scene.snapshot))
        })?;
        judgement.notes.into_iter().try_for_each(|note| self.note(note))?;
        Ok(seen)
    }

    /// The last step since the reset, without its data. It is empty if there was none.
    pub fn last_step(&self) -> String {
        let told = |(before, action): &(Arc<Scene>, Action)| occasion_of(&before.snapshot, action).deed;
        self.last_action.as_ref().map(told).unwrap_or_default()
    }

    /// The run's time is over while the app is awaited. Nothing is recorded, but a step may have made the app hang.
    fn cut_short(&mut self, cause: &Cause) -> Result<Seen> {
        let (before, mut signals) = (self.scene.take(), self.app.driver.signals());
        self.secrets.hide(signals.iter_mut().flat_map(Signal::texts_mut));
        self.oracle
            .judge(&signals, Occasion::default)
            .notes
            .into_iter()
            .try_for_each(|note| self.note(note))?;
        if !matches!(cause, Cause::Act { .. }) {
            return Err(DriverError::Cancelled.into());
        }
        self.sit_out_outage(Suspicion::Strong)?;
        (self.was_too_slow, self.cut_short_after) = (true, Some(self.seen_at.elapsed()));
        Ok(Seen { failures: vec![hang(&occasion(before.as_deref(), cause))], ..Seen::default() })
    }

    /// Nothing is recorded of the step under way, and the episode is over.
    fn get_over_loss(&mut self, reason: String) -> Result<Seen> {
        (self.scene, self.losses) = (None, self.losses + 1);
        if self.losses > MOST_LOSSES || self.is_handed_over {
            return Err(DriverError::Lost(reason).into());
        }
        self.note(Note::new("lost", format!("An attempt was cut short: {reason}")))?;
        self.app.driver.recover()?;
        self.lost_time += std::mem::replace(&mut self.seen_at, Instant::now()).elapsed();
        Ok(Seen { refused: true, ..Seen::default() })
    }

    fn observe(&mut self, done: Result<(), DriverError>) -> Result<(Option<Snapshot>, Vec<Signal>)> {
        let driver = &mut self.app.driver;
        // A finding must show at the app's own pace.
        let may_hurry = !self.settings.real_time && !self.is_handed_over;
        driver.hurry(may_hurry && (self.hurries || self.purpose == Purpose::Explore));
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
        if signals
            .iter()
            .any(|signal| matches!(signal, Signal::Loaded | Signal::Wrote { .. } | Signal::Asked { .. }))
            && snapshot.is_some()
        {
            self.secrets.add_cookies(driver.cookies(), self.settings.account.as_ref());
        }
        self.shows_secret = snapshot.as_ref().is_some_and(|shown| self.secrets.are_in_sight(shown));
        snapshot.iter_mut().for_each(|shown| self.secrets.hide_in(shown));
        self.secrets.hide(signals.iter_mut().flat_map(Signal::texts_mut));
        Ok((snapshot, signals))
    }

    pub fn check_invariants(&mut self, seen: &mut Seen) {
        if let Some(scene) = self.scene.as_ref().filter(|_| !self.settings.invariants.is_empty()) {
            self.ledger().names.see(&self.settings.invariants, scene);
            seen.failures.extend(self.invariants.judge(&self.settings.invariants, scene));
        }
    }

    pub fn take_stock(&mut self, seen: &mut Seen, has_stepped: bool) {
        self.check_invariants(seen);
        if let Some(scene) = self.scene.as_ref().filter(|_| self.shares_data()) {
            self.ledger().provenance.witness(&self.trail, has_stepped, scene, seen.failures.is_empty());
        }
    }

    /// Whether it is that of an invariant which names something that has not been seen.
    pub fn doubts(&self, failure: &Failure) -> bool {
        self.ledger().names.doubt(&self.settings.invariants, failure)
    }

    pub fn note(&self, note: Note) -> Result<()> {
        self.ledger().note(note)
    }

    pub fn write_coverage(&mut self) -> Result<()> {
        let Some(measured) = self.app.driver.coverage() else { return Ok(()) };
        let mut coverage = Coverage::default();
        for (mut file, lines) in measured.0 {
            self.secrets.hide([&mut file]);
            coverage.add(&file, lines);
        }
        self.ledger().write(|writer| writer.coverage(coverage))
    }

    pub fn sources(&mut self) -> Result<Vec<String>> {
        // A loss will show again at the next step.
        let mut sources = match self.app.driver.sources() {
            Err(DriverError::Lost(_)) => Vec::new(),
            sources => sources?,
        };
        self.secrets.hide(&mut sources);
        Ok(sources)
    }
}

fn request(signal: &Signal) -> Option<Digest> {
    let Signal::Asked { method, url } = signal else { return None };
    Some(Digest::of(method).text(&Route::of(url).to_string()))
}

fn lacks_answer(signals: &[Signal]) -> bool {
    // With third parties blocked, the user has chosen to do without them.
    let is_by_choice =
        signals.iter().any(|signal| matches!(signal, Signal::Blocked { resource: Resource::Script, .. }));
    signals.iter().any(|signal| match signal {
        Signal::BlockedWrite { resource, .. } => *resource != Resource::Asset && !is_by_choice,
        Signal::Unanswered { third_party, .. }
        | Signal::Http { status: 429 | 502..=504, third_party, .. } => !third_party,
        other => matches!(other, Signal::TimedOut { .. }),
    })
}
