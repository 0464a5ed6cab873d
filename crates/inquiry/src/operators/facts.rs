//! Chooses the facts that operators speak of, and reads them in each state. What has always held is left out.

use std::collections::{BTreeMap, BTreeSet};

use statewalk_model::moves::{MoveHistory, PlannerMove, VisibleState, option_key};
use statewalk_model::queries::{MOST_COUNTED, QueryTopic};
use statewalk_ui::{Gesture, Role, ValueClass};

/// A page must have shown the same this often before that is taken to be all that it shows.
const STEADY: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FactKind {
    Page(usize),
    /// This modal dialog is on top.
    Dialog(usize),
    /// This dialog is open under another.
    Beneath(usize),
    Filled(usize),
    Empty(usize),
    Checked(usize),
    /// The control has this one of its values.
    Chosen(usize, usize),
    Enabled(usize),
    Shown(usize),
    /// A control with no visible effect has been used since the reset. It may have changed what no screen shows.
    Done(usize),
    /// The control satisfies this query about its value.
    Meets(usize, usize),
    /// A query about what is visible reads at least this much.
    Holds(usize, usize),
}

impl FactKind {
    pub fn control(self) -> Option<usize> {
        match self {
            Self::Filled(control) | Self::Empty(control) | Self::Checked(control) => Some(control),
            Self::Enabled(control) | Self::Shown(control) => Some(control),
            Self::Chosen(control, _) | Self::Meets(control, _) => Some(control),
            _ => None,
        }
    }

    pub fn is_location(self) -> bool {
        matches!(self, Self::Page(_) | Self::Dialog(_) | Self::Beneath(_))
    }

    /// Whether it is about what a field holds.
    pub fn is_content(self) -> bool {
        self.control().is_some() && !matches!(self, Self::Enabled(_) | Self::Shown(_))
    }

    /// Whether it is there only because a goal asks. No other fact depends on it.
    pub fn is_of_goal(self) -> bool {
        matches!(self, Self::Meets(..) | Self::Holds(..))
    }
}

/// The pages and dialogs in which a query about what is visible has a steady value, and those in which it varies.
#[derive(Default)]
pub struct QueryPlaces {
    pub steady: BTreeMap<usize, usize>,
    /// These places share the query's facts.
    pub varying: BTreeSet<usize>,
}

pub struct FactTable {
    /// They are sorted.
    pub kinds: Vec<FactKind>,
    /// There is one for each query.
    pub scopes: Vec<QueryPlaces>,
}

fn scope(history: &MoveHistory, asked: usize) -> QueryPlaces {
    let mut readings = BTreeMap::<usize, (BTreeSet<usize>, usize)>::new();
    let results = history.episodes.iter().flat_map(|episode| &episode.results);
    let states = results.flat_map(|result| &result.states).map(|&visible| &history.states[visible]);
    for visible in states.filter(|visible| visible.menus.is_empty()) {
        let (values, times) = readings.entry(visible.place()).or_default();
        values.insert(visible.readings[asked]);
        *times += 1;
    }
    let varies = readings.values().any(|(values, _)| values.len() > 1);
    let spans_dialogs = varies && history.queries[asked].query.topic() == QueryTopic::Window;
    let mut scope = QueryPlaces::default();
    for (place, (values, times)) in readings {
        let most = values.last().copied().unwrap_or(0);
        let is_doubtful =
            (varies && most > 0 && times < STEADY) || (spans_dialogs && history.places[place].is_dialog);
        if values.len() > 1 || is_doubtful {
            scope.varying.insert(place);
        } else if most > 0 {
            scope.steady.insert(place, most);
        }
    }
    scope
}

/// Returns the controls whose every click has left the visible state as it was.
fn silent_controls(history: &MoveHistory) -> impl Iterator<Item = usize> {
    let mut is_silent = BTreeMap::new();
    for pair in history.episodes.iter().flat_map(|episode| episode.results.windows(2)) {
        let made = pair[1].made.map(|made| &history.moves[made]);
        let click = made.filter(|made| made.is_sound && made.action.gesture == Gesture::Click);
        let Some(control) = click.and_then(|made| made.action.target) else { continue };
        let [before, after] = [&pair[0], &pair[1]].map(|result| &history.states[result.states[0]]);
        *is_silent.entry(control).or_insert(true) &=
            (before.place(), &before.controls) == (after.place(), &after.controls);
    }
    is_silent.into_iter().filter(|(_, is_silent)| *is_silent).map(|(control, _)| control)
}

impl FactTable {
    pub fn of(history: &MoveHistory) -> Self {
        let places_of_query = |asked| {
            if history.is_of_controls(asked) { QueryPlaces::default() } else { scope(history, asked) }
        };
        let scopes = (0..history.queries.len()).map(places_of_query).collect();
        let mut facts = Self { kinds: Vec::new(), scopes };
        let mut kinds = BTreeSet::new();
        for visible in &history.states {
            kinds.insert(FactKind::Page(visible.page));
            kinds.extend(visible.dialogs.iter().map(|&dialog| FactKind::Dialog(dialog)));
            kinds.extend(visible.dialogs.iter().rev().skip(1).map(|&dialog| FactKind::Beneath(dialog)));
            for (&control, reading) in &visible.controls {
                if !reading.is_enabled {
                    kinds.insert(FactKind::Enabled(control));
                }
                if reading.is_checked.is_some() {
                    kinds.insert(FactKind::Checked(control));
                }
            }
        }
        for (number, control) in history.controls.iter().enumerate() {
            let mut sightings =
                history.states.iter().map(|visible| facts.read(history, FactKind::Shown(number), visible));
            if control.role != Role::Window && sightings.any(|is_shown| is_shown == Some(false)) {
                kinds.insert(FactKind::Shown(number));
            }
            if control.takes_text {
                kinds.extend([FactKind::Filled(number), FactKind::Empty(number)]);
            }
            if control.values.len() > 1 {
                kinds.extend((0..control.values.len()).map(|value| FactKind::Chosen(number, value)));
            }
        }
        for (number, asked) in history.queries.iter().enumerate() {
            let levels = match asked.query.topic() {
                QueryTopic::Count(_, limit) => limit.clamp(0, MOST_COUNTED as i64) as usize + 1,
                _ => 1,
            };
            if !facts.scopes[number].varying.is_empty() {
                kinds.extend((1..=levels).map(|level| FactKind::Holds(number, level)));
            }
            let of_values = asked.controls.iter().filter_map(|&control| of_value(history, control, number));
            kinds.extend(of_values);
        }
        kinds.extend(silent_controls(history).map(FactKind::Done));
        facts.kinds = kinds.into_iter().collect();
        facts
    }

    pub fn number(&self, kind: FactKind) -> Option<usize> {
        self.kinds.binary_search(&kind).ok()
    }

    /// Returns nothing if the state does not show the fact.
    pub fn read(&self, history: &MoveHistory, kind: FactKind, visible: &VisibleState) -> Option<bool> {
        let reading = |control| visible.controls.get(&control);
        match kind {
            FactKind::Page(page) => Some(visible.page == page),
            FactKind::Dialog(dialog) => Some(visible.place() == dialog),
            FactKind::Beneath(dialog) => Some(visible.place() != dialog && visible.dialogs.contains(&dialog)),
            FactKind::Done(_) => None,
            FactKind::Filled(control) => Some(reading(control)?.is_filled),
            FactKind::Empty(control) => Some(reading(control)?.is_empty),
            FactKind::Checked(control) => reading(control)?.is_checked,
            FactKind::Chosen(control, value) => Some(reading(control)?.value == Some(value)),
            FactKind::Enabled(control) => Some(reading(control)?.is_enabled),
            FactKind::Meets(control, asked) => Some(reading(control)?.meets.contains(&asked)),
            FactKind::Shown(number) => {
                let control = &history.controls[number];
                let is_due = control.opener == visible.menus.last().copied()
                    && control.places.contains(&visible.place());
                (is_due || reading(number).is_some()).then(|| reading(number).is_some())
            }
            FactKind::Holds(asked, level) => {
                let is_due =
                    visible.menus.is_empty() && self.scopes[asked].varying.contains(&visible.place());
                is_due.then(|| visible.readings[asked] >= level)
            }
        }
    }

    /// Returns what a move presumably does to its own control. A box that gets both values is toggled.
    pub fn presumed(&self, history: &MoveHistory, made: &PlannerMove) -> Vec<(usize, bool)> {
        let Some(own) = made.action.target else { return Vec::new() };
        let control = &history.controls[own];
        let mut kinds = Vec::new();
        let entered = match &made.action.gesture {
            Gesture::Type { .. } => {
                let is_blank = made.class == ValueClass::Empty;
                let is_odd = matches!(made.class, ValueClass::Wrong | ValueClass::Odd | ValueClass::Partial);
                kinds.push((FactKind::Empty(own), is_blank));
                kinds.push((FactKind::Filled(own), !is_blank && !is_odd));
                if made.class == ValueClass::Valid { control.wanted.get(made.text).cloned() } else { None }
            }
            Gesture::Select { option } => {
                for (value, text) in control.values.iter().enumerate() {
                    kinds.push((FactKind::Chosen(own, value), *text == option_key(option)));
                }
                Some(option.clone())
            }
            Gesture::Click => {
                kinds.extend([(FactKind::Checked(own), true), (FactKind::Done(own), true)]);
                if matches!(control.role, Role::Checkbox | Role::MenuItem) {
                    kinds.push((FactKind::Checked(own), false));
                }
                None
            }
            _ => return Vec::new(),
        };
        let queries = if made.action.gesture == Gesture::Click { &[][..] } else { &history.queries };
        for (number, asked) in queries.iter().enumerate() {
            let meets = entered.clone().map(QueryTopic::Value) == Some(asked.query.topic());
            kinds.push((FactKind::Meets(own, number), meets));
        }
        kinds.into_iter().filter_map(|(kind, value)| Some((self.number(kind)?, value))).collect()
    }
}

/// Returns the fact that a query about a value stands for on one control.
pub fn of_value(history: &MoveHistory, control: usize, asked: usize) -> Option<FactKind> {
    let QueryTopic::Value(text) = history.queries[asked].query.topic() else { return None };
    let own = &history.controls[control];
    Some(match own.values.iter().position(|value| *value == text) {
        _ if text.is_empty() && own.takes_text => FactKind::Empty(control),
        Some(value) if text.parse::<f64>().is_err() => FactKind::Chosen(control, value),
        _ => FactKind::Meets(control, asked),
    })
}
