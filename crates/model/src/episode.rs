//! The steps from one reset to the next, each with what it was seen to do.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use statewalk_ui::text::{mask, words};
use statewalk_ui::{Action, Digest, Handle, Role, Step, ValueClass, WindowKind};

use crate::{Event, EventId, Fact, FactId, Scene, ScreenId, StateId};

/// What is kept of a scene.
#[derive(Clone, Debug)]
pub struct Stand {
    pub state: StateId,
    /// Its state before any split.
    pub look: StateId,
    pub screen: ScreenId,
    /// In order.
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
    Leads(ScreenId),
    Brings(FactId),
    /// The fact no longer holds, and the screen is the same.
    Takes(FactId),
    /// A number changed, as in `Cart (2)`.
    Recounts(FactId),
    AddsRows,
    RemovesRows,
    Reorders,
    /// The server was sent data.
    Writes,
}

impl Effect {
    /// As what a step does: "adds a row".
    pub fn describe(self, facts: &BTreeMap<FactId, Fact>, name: impl Fn(ScreenId) -> String) -> String {
        match self {
            Self::Leads(to) => format!("leads to \"{}\"", name(to)),
            Self::Brings(fact) => format!("shows {}", facts[&fact]),
            Self::Takes(fact) => format!("no longer shows {}", facts[&fact]),
            Self::Recounts(fact) => format!("changes the number in {}", facts[&fact]),
            Self::AddsRows => "adds a row".to_owned(),
            Self::RemovesRows => "removes a row".to_owned(),
            Self::Reorders => "reorders the rows".to_owned(),
            Self::Writes => "sends data to the server".to_owned(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Stride {
    pub event: EventId,
    pub step: Step,
    /// Whether the box that it clicked was then ticked.
    pub ticks: Option<bool>,
    /// In order. Closing a dialog is judged against the screen as it was before that opened.
    pub effects: Vec<Effect>,
    pub to: Stand,
}

#[derive(Clone, Debug)]
pub struct Episode {
    pub start: Stand,
    /// Whether it starts at a reset, and not where signing in again has led.
    pub is_from_reset: bool,
    pub strides: Vec<Stride>,
}

impl Stand {
    pub fn of(scene: &Scene) -> Self {
        let snapshot = &scene.snapshot;
        let (mut facts, mut numbers) = (BTreeSet::new(), BTreeMap::<FactId, Digest>::new());
        for (handle, widget) in snapshot.top() {
            let Some(fact) = Fact::of(scene, handle) else { continue };
            let mut data = words(&widget.name).filter(|word| word.contains(char::is_numeric)).peekable();
            let is_data = fact.is_data || scene.identity(handle).quotes_row;
            if !is_data && data.peek().is_some() && data.all(|word| word.parse::<u16>().is_ok()) {
                numbers.entry(fact.id()).or_insert_with(|| Digest::of(&widget.name));
            }
            facts.extend(fact.with_flags(widget).map(|fact| fact.id()));
        }
        let says = |row: Handle| {
            let texts = snapshot.subtree(row).filter(|(_, widget)| widget.role != Role::Button);
            texts.fold(Digest::default(), |all, (_, widget)| all.text(&widget.name))
        };
        let rows = snapshot
            .top()
            .filter(|(handle, widget)| widget.role == Role::Row && !snapshot.in_furniture(*handle));
        let dialogs = snapshot.iter().filter(|(_, widget)| widget.role == Role::Dialog && !widget.modal);
        Self {
            state: scene.state,
            look: scene.look,
            screen: scene.screen,
            facts: facts.into_iter().collect(),
            modeless: dialogs.count() + usize::from(snapshot.window == WindowKind::Popup),
            is_modal: snapshot.modal().is_some(),
            values: snapshot
                .top()
                .filter(|(_, widget)| widget.role.is_field())
                .fold(Digest::default(), |all, (_, widget)| all.text(&mask(&widget.value))),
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

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    fn effects_to(&self, to: &Self) -> Vec<Effect> {
        let mut effects: Vec<_> =
            to.facts.iter().filter(|&&fact| !self.has(fact)).map(|&fact| Effect::Brings(fact)).collect();
        let recounted =
            to.numbers.iter().filter(|&(fact, new)| self.numbers.get(fact).is_some_and(|old| old != new));
        effects.extend(recounted.map(|(&fact, _)| Effect::Recounts(fact)));
        if self.screen == to.screen {
            effects.extend(self.facts.iter().filter(|&&fact| !to.has(fact)).map(|&fact| Effect::Takes(fact)));
            let is_shuffled = || self.rows != to.rows && self.rows.iter().all(|row| to.rows.contains(row));
            effects.extend(match to.rows.len().cmp(&self.rows.len()) {
                Ordering::Greater => Some(Effect::AddsRows),
                Ordering::Less => Some(Effect::RemovesRows),
                Ordering::Equal => is_shuffled().then_some(Effect::Reorders),
            });
        }
        effects
    }
}

impl Stride {
    pub fn has(&self, effect: Effect) -> bool {
        self.effects.binary_search(&effect).is_ok()
    }
}

impl Episode {
    pub fn new(scene: &Scene, is_from_reset: bool) -> Self {
        Self { start: Stand::of(scene), is_from_reset, strides: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.strides.len()
    }

    pub fn is_empty(&self) -> bool {
        self.strides.is_empty()
    }

    /// Where it stood after this many steps.
    pub fn stand(&self, steps: usize) -> &Stand {
        steps.checked_sub(1).map_or(&self.start, |index| &self.strides[index].to)
    }

    pub fn end(&self) -> &Stand {
        self.stand(self.strides.len())
    }

    /// Each step, after where it was taken.
    pub fn steps(&self) -> impl Iterator<Item = (&Stand, &Stride)> {
        self.strides.iter().enumerate().map(|(index, stride)| (self.stand(index), stride))
    }

    pub fn push(&mut self, before: &Scene, action: &Action, class: ValueClass, after: &Scene, wrote: bool) {
        let (from, mut to) = (self.end(), Stand::of(after));
        if from.facts == to.facts {
            to.facts = Arc::clone(&from.facts);
        }
        let mut earlier = (0..self.len()).rev().map(|steps| self.stand(steps));
        let beneath = earlier.find(|stand| !stand.is_modal || stand.screen == to.screen);
        let is_uncovered =
            |stand: &&Stand| from.is_modal && from.screen != to.screen && stand.screen == to.screen;
        let mut effects = beneath.filter(is_uncovered).unwrap_or(from).effects_to(&to);
        effects.extend((from.screen != to.screen).then_some(Effect::Leads(to.screen)));
        effects.extend(wrote.then_some(Effect::Writes));
        effects.sort_unstable();
        let was_ticked = action.target.and_then(|target| before.snapshot[target].checked);
        self.strides.push(Stride {
            event: Event::id(before, action, class),
            step: action.located(&before.snapshot),
            ticks: was_ticked.map(|was| !was),
            effects,
            to,
        });
    }
}
