//! The test of a job while it is being made. The other modules of `jobs` add the steps of each job to it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;
use statewalk_engine::{EngineError, FollowPolicy, has_address};
use statewalk_model::{ObservedScreen, Route, ScreenId};
use statewalk_ui::text::{without_origin, without_query, words};
use statewalk_ui::{Action, Expectation, Gesture, Handle, Role, Step, ValueClass, Widget};

use super::AppKnowledge;
use super::catalogue::TestJob;
use super::finding::Record;
use super::kind::Kind;
use super::ways::MenuStep;
use crate::expectations::place;
use crate::generating::{CandidateTest, TestDraft};
use crate::{PlannedStep, SuiteGoals, TypedWords, step_locator};

/// No job should need more links than this to get to a screen.
const MOST_LINKS: usize = 6;

/// Why a draft ends with no test.
pub enum JobError {
    /// The app does not allow the job, or not in a way that is known.
    Impossible(&'static str),
    /// The draft has changed what is known of its kind, and another may do better.
    Learned(&'static str),
    /// It needs a record of a kind that cannot be made yet.
    NeedsOtherKind,
    Late,
    Engine(EngineError),
}

impl From<EngineError> for JobError {
    fn from(error: EngineError) -> Self {
        Self::Engine(error)
    }
}

pub type JobResult<T = ()> = Result<T, JobError>;

/// `lack` says what is missing if there is nothing.
pub fn need<T>(found: Option<T>, lack: &'static str) -> JobResult<T> {
    found.ok_or(JobError::Impossible(lack))
}

pub fn ensure(holds: bool, otherwise: &'static str) -> JobResult {
    need(holds.then_some(()), otherwise)
}

/// Whether a number in an address is a yes or no of its query, and so no id.
fn is_flag(number: &str, address: &str) -> bool {
    matches!(number, "0" | "1") && !words(without_query(address)).contains(&number)
}

/// What the test will say of a step, besides the step itself.
#[derive(Default)]
struct StepNotes {
    expected: Vec<Expectation>,
    task: String,
    ticks: Option<bool>,
}

pub struct JobDraft<'d, 'a, 'j> {
    pub steps: TestDraft<'d, 'a>,
    pub(super) known: &'d mut AppKnowledge<'j>,
    /// For the start, and for each step.
    notes: Vec<StepNotes>,
    task: String,
    deadline: Option<Instant>,
    /// The texts that it has typed and the options that it has chosen.
    pub entered: Vec<String>,
    /// Whether it has steps that a second draft would know to leave out.
    pub has_detour: bool,
    /// Whether it has put a list into an order in which the list cannot be searched.
    pub is_unsearched: bool,
    /// The further jobs that its screens have shown to be possible.
    pub proposed: Vec<TestJob>,
}

impl<'d, 'a, 'j> JobDraft<'d, 'a, 'j> {
    pub(super) fn new(
        steps: TestDraft<'d, 'a>,
        known: &'d mut AppKnowledge<'j>,
        deadline: Option<Instant>,
    ) -> Self {
        let (task, entered, has_detour, is_unsearched, proposed) = Default::default();
        Self {
            steps,
            known,
            notes: vec![StepNotes::default()],
            task,
            deadline,
            entered,
            has_detour,
            is_unsearched,
            proposed,
        }
    }

    pub fn kind(&self, kind: usize) -> &Kind {
        &self.known.kinds[kind]
    }

    pub fn kind_mut(&mut self, kind: usize) -> &mut Kind {
        &mut self.known.kinds[kind]
    }

    pub fn words(&self) -> &TypedWords {
        &self.steps.words
    }

    /// Makes up a word that is this test's own.
    pub fn new_word(&mut self) -> String {
        let word = self.steps.session.new_word();
        self.steps.words.own.push(word.clone());
        word
    }

    pub fn step_count(&self) -> usize {
        self.steps.step_count()
    }

    pub fn now(&self) -> Arc<ObservedScreen> {
        self.steps.screen_after(self.step_count())
    }

    /// The screen on which the last step was taken.
    pub fn before(&self) -> Arc<ObservedScreen> {
        self.steps.screen_after(self.step_count().saturating_sub(1))
    }

    /// Whether the last step loaded a page, and whether it sent data.
    pub fn loaded_and_wrote(&self) -> (bool, bool) {
        self.steps.session.history().0.last().map_or((false, false), |last| (last.loaded, last.wrote))
    }

    /// Gives the steps that `work` takes a name, unless a part of them has its own.
    pub fn task<T>(&mut self, name: String, work: impl FnOnce(&mut Self) -> JobResult<T>) -> JobResult<T> {
        let outer = std::mem::replace(&mut self.task, name);
        let result = work(self);
        self.task = outer;
        result
    }

    /// Gives the steps since this many a name.
    pub fn name_task(&mut self, since: usize, name: &str) {
        self.notes[since + 1..].iter_mut().for_each(|notes| name.clone_into(&mut notes.task));
    }

    /// A link that only its place tells from others is better known by its address, if that is the same in each run.
    fn plainer(&self, action: Action) -> Action {
        let now = self.now();
        let link =
            action.target.filter(|&it| action.gesture == Gesture::Click && has_address(&now.snapshot[it]));
        let is_placed =
            |&link: &Handle| step_locator(&now, link, self.words()).place.is_some_and(|place| place.of > 1);
        let address = link.filter(is_placed).map(|link| without_origin(&now.snapshot[link].link).to_owned());
        let is_steady = |address: &String| {
            let mut data = words(address).filter(|word| word.contains(char::is_numeric));
            self.words().keeps_data && data.all(|word| self.words().has_own(word) || is_flag(word, address))
        };
        address.filter(is_steady).map_or(action, |address| Action::global(Gesture::Open { address }))
    }

    pub fn act(&mut self, action: Action) -> JobResult {
        let mut action = self.plainer(action);
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(JobError::Late);
        }
        let (now, mut class) = (self.now(), ValueClass::Valid);
        if let Gesture::Type { text, fresh } = &mut action.gesture {
            *fresh = self.words().own.iter().rfind(|word| text.contains(*word)).cloned();
            class = if text.is_empty() { ValueClass::Empty } else { class };
        }
        if let Gesture::Type { text, .. } | Gesture::Select { option: text } = &action.gesture {
            self.entered.push(text.clone());
        }
        let pressed = action.target.map(|target| &now.snapshot[target]);
        self.entered
            .extend(pressed.filter(|widget| widget.role == Role::Option).map(|option| option.name.clone()));
        let ticked = pressed.filter(|widget| widget.role == Role::Checkbox);
        let ticks = ticked
            .and_then(|widget| widget.checked)
            .filter(|_| action.gesture == Gesture::Click)
            .map(|was| !was);
        ensure(self.steps.perform(&now, &action, class)?, "the app does not take a step")?;
        self.notes.push(StepNotes { task: self.task.clone(), ticks, ..StepNotes::default() });
        // A script that goes on at once would find the next control on the screen that is being left.
        let stays_in_form = action
            .target
            .map(|it| now.snapshot[it].role)
            .is_some_and(|role| role.is_field() || matches!(role, Role::Tab | Role::Option));
        if now.screen != self.now().screen && !self.loaded_and_wrote().0 && !stays_in_form {
            self.expect_place();
        }
        Ok(())
    }

    pub fn click(&mut self, control: Handle) -> JobResult {
        self.act(Action::on(control, Gesture::Click))
    }

    pub fn type_text(&mut self, field: Handle, text: &str) -> JobResult {
        self.act(Action::on(field, Gesture::typing(text)))
    }

    /// Looks again after the app's late work, until there is something.
    pub fn wait_for<T>(&mut self, find: impl Fn(&Self) -> Option<T>) -> JobResult<Option<T>> {
        for _ in 0..FollowPolicy::MOST_WAITS {
            if find(self).is_some() || !self.steps.wait()? {
                break;
            }
        }
        Ok(find(self))
    }

    pub fn follow(&mut self, step: &Step) -> JobResult {
        let action = self.wait_for(|draft| step.resolve(&draft.now().snapshot))?;
        self.act(need(action, "a known control is missing")?)
    }

    /// The action of a step of the run, if a fresh server would offer its control here too.
    fn lasting_action(&self, planned: &PlannedStep) -> Option<Action> {
        let (_, action) = self.steps.action(planned)?;
        action.target.is_none_or(|target| self.steps.is_lasting(target, &self.known.sights)).then_some(action)
    }

    /// Uses the control, and first opens its menu if need be. Returns whether it was there.
    pub fn use_menu_step(
        &mut self,
        by: &MenuStep,
        find: fn(&Self, &PlannedStep) -> Option<Action>,
    ) -> JobResult<bool> {
        if find(self, &by.step).is_none()
            && let Some(opening) = by.opener.as_ref().and_then(|opener| find(self, opener))
        {
            self.act(opening)?;
            ensure(find(self, &by.step).is_some(), "a menu lacks its item")?;
        }
        find(self, &by.step).map_or(Ok(false), |action| self.act(action).map(|()| true))
    }

    /// Takes a link if one leads straight there, or else opens the address, or else takes the links that the run took.
    pub fn go_to(&mut self, goal: ScreenId) -> JobResult {
        for _ in 0..MOST_LINKS {
            if self.known.ways.is_at(&self.now(), goal) {
                return Ok(());
            }
            if let Some(link) = self.link_to(goal) {
                return self.click(link);
            }
            if let Some(address) = self.known.ways.address(goal, self.own_segment().as_deref()) {
                return self.act(Action::global(Gesture::Open { address }));
            }
            let links = self.known.ways.towards(self.now().screen, goal).into_iter();
            let links = links.map(|link| (link.by.clone(), link.to)).collect_vec();
            if self.take_first_link(links)? == goal {
                return Ok(());
            }
        }
        Err(JobError::Impossible("the way to a screen goes round"))
    }

    /// The part of an address that names the first record which the test has made.
    fn own_segment(&self) -> Option<String> {
        let screens = (0..=self.step_count()).map(|steps| self.steps.screen_after(steps));
        screens.into_iter().find_map(|screen| {
            let mut segments = without_query(&screen.snapshot.url).split('/');
            segments.find(|segment| self.words().has_own(segment)).map(str::to_owned)
        })
    }

    /// A link with the screen's address, whether or not the run has taken it. An id in it must be the test's own.
    fn link_to(&self, goal: ScreenId) -> Option<Handle> {
        let (now, words) = (self.now(), self.words());
        let leads_there = |&(handle, link): &(Handle, &Widget)| {
            has_address(link)
                && self.known.ways.is_address_of(&link.link, goal)
                && !words.has_foreign(&format!("{} {}", link.link, link.name))
                && (words.has_own(&link.link) || !Route::of(&link.link).has_id())
                && self.steps.is_lasting(handle, &self.known.sights)
        };
        let plainness = |&(handle, link): &(Handle, &Widget)| {
            let locator = step_locator(&now, handle, words);
            (link.link.contains('?'), link.name.is_empty(), locator.place.is_some(), locator.row.is_some())
        };
        now.snapshot.usable().filter(leads_there).min_by_key(plainness).map(|(handle, _)| handle)
    }

    /// Returns the screen to which it should have led.
    fn take_first_link(&mut self, links: Vec<(MenuStep, ScreenId)>) -> JobResult<ScreenId> {
        for (by, to) in links {
            if self.use_menu_step(&by, Self::lasting_action)? {
                return Ok(to);
            }
        }
        Err(JobError::Impossible("no link leads on"))
    }

    /// Forgets steps that turned out to change nothing.
    pub fn cut(&mut self, steps: Range<usize>) {
        self.notes.drain(steps.start + 1..=steps.end);
        self.steps.cut(steps);
    }

    /// Expects this after the last step, if it holds. Returns whether it does.
    pub fn expect(&mut self, expectation: Expectation) -> bool {
        let holds = expectation.holds(&self.now().snapshot);
        if holds {
            self.expect_after(self.step_count(), expectation);
        }
        holds
    }

    pub fn expect_after(&mut self, steps: usize, expectation: Expectation) {
        if !self.notes[steps].expected.contains(&expectation) {
            self.notes[steps].expected.push(expectation);
        }
    }

    /// What is expected after the last step.
    pub fn expected(&self) -> &[Expectation] {
        &self.notes[self.step_count()].expected
    }

    /// A test that never expects its record would pass without one.
    pub fn ensure_seen(&self, record: &Record) -> JobResult {
        let mut expected = self.notes.iter().flat_map(|notes| &notes.expected);
        ensure(expected.any(|each| each.to_string().contains(&record.key)), "the record shows nowhere")
    }

    /// Its steps, for a log.
    pub fn described(&self) -> String {
        self.steps.session.history().path().iter().join("; ")
    }

    /// The screens on which it has typed. With no data on the server, other tests may need the form of a list to fill it.
    pub fn form_screens(&self) -> Vec<ScreenId> {
        let typing = self.steps.session.history().0.iter().filter(|step| step.typed_word().is_some());
        let is_list = |screen: &ScreenId| self.known.kinds.iter().any(|kind| kind.lists.contains(screen));
        typing
            .map(|step| step.before.screen)
            .filter(|screen| self.words().keeps_data || !is_list(screen))
            .collect()
    }

    /// A test ends with its last expectation. A draft with none gives no test.
    pub fn into_candidate(
        mut self,
        name: String,
        kind: usize,
        goals: &mut dyn SuiteGoals,
    ) -> Option<CandidateTest> {
        let steps =
            self.notes.iter().rposition(|notes| !notes.expected.is_empty()).filter(|&steps| steps > 0)?;
        self.notes[0].expected.extend(place(None, &self.steps.screen_after(0), self.steps.words.keeps_data));
        let mut test = self.steps.written_test(steps, |steps| self.notes[steps].expected.clone());
        for (step, notes) in test.steps.iter_mut().zip(&self.notes[1..]) {
            (step.task, step.ticks) = (notes.task.clone(), notes.ticks);
        }
        (test.name, test.area) = (name, self.kind(kind).area());
        self.steps.meet_afterwards(steps, goals);
        Some(self.steps.into_candidate(test).for_one_job())
    }
}
