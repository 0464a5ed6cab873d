//! Holds the steps from one reset to the next, and works out the effects of each from the screens around it.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use statewalk_ui::text::{mask, words};
use statewalk_ui::{Action, Digest, Handle, Role, Step, ValueClass, WindowKind};

use crate::{EventId, FactId, ObservedScreen, ScreenId, StateId, TakenStep, WidgetFact};

/// What the log keeps of an observed screen.
#[derive(Clone, Debug)]
pub struct ScreenSummary {
    pub state: StateId,
    pub unsplit_state: StateId,
    pub screen: ScreenId,
    /// The facts are sorted.
    pub facts: Arc<[FactId]>,
    /// How many modeless windows and dialogs are open.
    pub modeless: usize,
    pub is_modal: bool,
    /// What its fields hold, masked.
    pub(crate) values: Digest,
    /// For each fact with a plain number in it, the exact wording.
    numbers: BTreeMap<FactId, Digest>,
    /// What each row of the content says.
    pub(crate) rows: Arc<[Digest]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    LeadsTo(ScreenId),
    Shows(FactId),
    /// The fact no longer holds, and the screen is the same.
    Hides(FactId),
    /// A number changed, as in `Cart (2)`.
    ChangesNumber(FactId),
    AddsRows,
    RemovesRows,
    Reorders,
    /// The server was sent data.
    Writes,
}

impl Effect {
    /// Describes the effect as something that a step does, such as "adds a row".
    pub fn describe(self, facts: &BTreeMap<FactId, WidgetFact>, name: impl Fn(ScreenId) -> String) -> String {
        match self {
            Self::LeadsTo(to) => format!("leads to \"{}\"", name(to)),
            Self::Shows(fact) => format!("shows {}", facts[&fact]),
            Self::Hides(fact) => format!("no longer shows {}", facts[&fact]),
            Self::ChangesNumber(fact) => format!("changes the number in {}", facts[&fact]),
            Self::AddsRows => "adds a row".to_owned(),
            Self::RemovesRows => "removes a row".to_owned(),
            Self::Reorders => "reorders the rows".to_owned(),
            Self::Writes => "sends data to the server".to_owned(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct LoggedStep {
    pub event: EventId,
    pub step: Arc<Step>,
    /// Whether the box that it clicked was then ticked.
    pub ticks: Option<bool>,
    /// The effects are sorted. Closing a dialog is compared with the screen as it was before the dialog opened.
    pub effects: Vec<Effect>,
    pub to: Arc<ScreenSummary>,
}

#[derive(Clone, Debug)]
pub struct Episode {
    pub start: Arc<ScreenSummary>,
    /// Whether it starts at a reset. Otherwise it starts where signing in again has led.
    pub is_from_reset: bool,
    pub steps: Vec<LoggedStep>,
}

impl ScreenSummary {
    pub fn of(observed: &ObservedScreen) -> Self {
        let snapshot = &observed.snapshot;
        let (mut facts, mut numbers) = (BTreeSet::new(), BTreeMap::<FactId, Digest>::new());
        for (handle, widget) in snapshot.top() {
            let Some(fact) = WidgetFact::of(observed, handle) else { continue };
            let mut data = words(&widget.name).filter(|word| word.contains(char::is_numeric)).peekable();
            let is_data = fact.is_data || observed.identity(handle).quotes_row;
            if !is_data && data.peek().is_some() && data.all(|word| word.parse::<u16>().is_ok()) {
                numbers.entry(fact.id()).or_insert_with(|| Digest::of(&widget.name));
            }
            facts.extend(fact.with_flags(widget).map(|fact| fact.id()));
        }
        let says = |row: Handle| {
            let texts = snapshot.subtree(row).filter(|(_, widget)| widget.role != Role::Button);
            texts.fold(Digest::default(), |all, (_, widget)| all.text(&widget.name))
        };
        let rows =
            snapshot.top().filter(|(row, widget)| widget.role == Role::Row && !snapshot.in_furniture(*row));
        let fields = snapshot.top().filter(|(_, widget)| widget.role.is_field());
        let dialogs = snapshot.iter().filter(|(_, widget)| widget.role == Role::Dialog && !widget.modal);
        Self {
            state: observed.state,
            unsplit_state: observed.unsplit_state,
            screen: observed.screen,
            facts: facts.into_iter().collect(),
            modeless: dialogs.count() + usize::from(snapshot.window == WindowKind::Popup),
            is_modal: snapshot.modal().is_some(),
            values: fields.fold(Digest::default(), |all, (_, widget)| all.text(&mask(&widget.value))),
            numbers,
            rows: rows.map(|(handle, _)| says(handle)).collect(),
        }
    }

    pub fn has(&self, fact: FactId) -> bool {
        self.facts.binary_search(&fact).is_ok()
    }

    /// Whether they have the same facts, values, numbers and rows.
    pub fn shows_the_same(&self, other: &Self) -> bool {
        (&self.facts, self.values, &self.numbers, &self.rows)
            == (&other.facts, other.values, &other.numbers, &other.rows)
    }

    fn effects_to(&self, to: &Self) -> Vec<Effect> {
        let mut effects: Vec<_> =
            to.facts.iter().filter(|&&fact| !self.has(fact)).map(|&fact| Effect::Shows(fact)).collect();
        let recounted =
            to.numbers.iter().filter(|&(fact, new)| self.numbers.get(fact).is_some_and(|old| old != new));
        effects.extend(recounted.map(|(&fact, _)| Effect::ChangesNumber(fact)));
        if self.screen == to.screen {
            effects.extend(self.facts.iter().filter(|&&fact| !to.has(fact)).map(|&fact| Effect::Hides(fact)));
            let is_shuffled = || self.rows != to.rows && self.rows.iter().all(|row| to.rows.contains(row));
            match to.rows.len().cmp(&self.rows.len()) {
                Ordering::Greater => effects.push(Effect::AddsRows),
                Ordering::Less => effects.push(Effect::RemovesRows),
                Ordering::Equal if is_shuffled() => effects.push(Effect::Reorders),
                Ordering::Equal => {}
            }
        }
        effects
    }
}

impl LoggedStep {
    pub fn has(&self, effect: Effect) -> bool {
        self.effects.binary_search(&effect).is_ok()
    }

    pub fn changes_screen(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect, Effect::LeadsTo(_)))
    }
}

impl Episode {
    pub fn new(observed: &ObservedScreen, is_from_reset: bool) -> Self {
        Self { start: Arc::new(ScreenSummary::of(observed)), is_from_reset, steps: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Returns the screen after this many steps.
    pub fn summary(&self, steps: usize) -> &ScreenSummary {
        steps.checked_sub(1).map_or(&self.start, |index| &self.steps[index].to)
    }

    pub fn end(&self) -> &ScreenSummary {
        self.summary(self.steps.len())
    }

    /// Returns each step with the screen on which it was taken.
    pub fn transitions(&self) -> impl Iterator<Item = (&ScreenSummary, &LoggedStep)> {
        self.steps.iter().enumerate().map(|(index, logged)| (self.summary(index), logged))
    }

    /// Returns the start, and what each step led to.
    pub fn summaries(&self) -> impl Iterator<Item = &ScreenSummary> {
        (0..=self.len()).map(|steps| self.summary(steps))
    }

    /// Adds a step that has just been taken on the app.
    pub fn push(
        &mut self,
        before: &ObservedScreen,
        action: &Action,
        class: ValueClass,
        after: &ObservedScreen,
        wrote: bool,
    ) {
        self.add(&TakenStep::new(before, action, class), Arc::new(ScreenSummary::of(after)), wrote);
    }

    pub(super) fn add(&mut self, taken: &TakenStep, to: Arc<ScreenSummary>, wrote: bool) {
        let (step, effects) = (Arc::clone(&taken.step), self.effects_of_next_step(&to, wrote));
        self.steps.push(LoggedStep { event: taken.event_in_window, step, ticks: taken.ticks, effects, to });
    }

    /// Replaces the result of the last step, after a wait has shown more of what that step did.
    pub(super) fn revise_last_step(&mut self, to: Arc<ScreenSummary>, wrote: bool) {
        let last = self.steps.pop().expect("a wait before any step starts the episode anew");
        let effects = self.effects_of_next_step(&to, wrote || last.has(Effect::Writes));
        self.steps.push(LoggedStep { effects, to, ..last });
    }

    fn effects_of_next_step(&self, to: &ScreenSummary, wrote: bool) -> Vec<Effect> {
        let from = self.end();
        let mut earlier = (0..self.len()).rev().map(|steps| self.summary(steps));
        let beneath = earlier.find(|summary| !summary.is_modal || summary.screen == to.screen);
        let is_uncovered = |summary: &&ScreenSummary| {
            from.is_modal && from.screen != to.screen && summary.screen == to.screen
        };
        let mut effects = beneath.filter(is_uncovered).unwrap_or(from).effects_to(to);
        if from.screen != to.screen {
            effects.push(Effect::LeadsTo(to.screen));
        }
        if wrote {
            effects.push(Effect::Writes);
        }
        effects.sort_unstable();
        effects
    }
}
