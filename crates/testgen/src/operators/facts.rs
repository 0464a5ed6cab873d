//! The facts that operators speak of, and their values in each sight. What has always held is no fact.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use statewalk_model::asking::{MOST_COUNTED, Topic};
use statewalk_model::chronicle::{Chronicle, Move, Sight, option_key};
use statewalk_ui::{Gesture, Role, ValueClass};

/// A page must have shown the same this often, before that is taken to be all that it shows.
const STEADY: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Page(usize),
    /// This modal dialog is on top.
    Dialog(usize),
    /// It is open, under another.
    Beneath(usize),
    Filled(usize),
    Empty(usize),
    Checked(usize),
    /// A part, and one of its values.
    Chosen(usize, usize),
    Enabled(usize),
    Shown(usize),
    /// A part that shows nothing when it is used has been used since the reset. It may have changed what no screen shows.
    Done(usize),
    /// A part, and a query about its value.
    Meets(usize, usize),
    /// A query about what is in sight, and the least that it reads.
    Holds(usize, usize),
}

impl Kind {
    pub fn part(self) -> Option<usize> {
        match self {
            Self::Filled(part)
            | Self::Empty(part)
            | Self::Checked(part)
            | Self::Enabled(part)
            | Self::Shown(part) => Some(part),
            Self::Chosen(part, _) | Self::Meets(part, _) => Some(part),
            _ => None,
        }
    }

    pub fn is_location(self) -> bool {
        matches!(self, Self::Page(_) | Self::Dialog(_) | Self::Beneath(_))
    }

    /// Whether it is about what a field holds.
    pub fn is_content(self) -> bool {
        self.part().is_some() && !matches!(self, Self::Enabled(_) | Self::Shown(_))
    }

    /// Whether it is there only because a goal asks. No other fact rests on it.
    pub fn is_of_goal(self) -> bool {
        matches!(self, Self::Meets(..) | Self::Holds(..))
    }
}

/// Where a query about what is in sight reads what.
#[derive(Default)]
pub struct Scope {
    pub steady: BTreeMap<usize, usize>,
    /// These places share its facts.
    pub varying: BTreeSet<usize>,
}

pub struct Facts {
    pub kinds: Vec<Kind>,
    numbers: HashMap<Kind, usize>,
    /// By query.
    pub scopes: Vec<Scope>,
}

fn scope(chronicle: &Chronicle, asked: usize) -> Scope {
    let mut readings = BTreeMap::<usize, (BTreeSet<usize>, usize)>::new();
    let sights =
        chronicle.chapters.iter().flat_map(|chapter| &chapter.moments).flat_map(|moment| &moment.sights);
    for sight in sights.map(|&sight| &chronicle.sights[sight]).filter(|sight| sight.menus.is_empty()) {
        let (values, times) = readings.entry(sight.place()).or_default();
        values.insert(sight.readings[asked]);
        *times += 1;
    }
    let varies = readings.values().any(|(values, _)| values.len() > 1);
    let spans_dialogs = varies && chronicle.asked[asked].query.topic() == Topic::Window;
    let mut scope = Scope::default();
    for (place, (values, times)) in readings {
        let most = values.last().copied().unwrap_or(0);
        let is_doubtful =
            (varies && most > 0 && times < STEADY) || (spans_dialogs && chronicle.places[place].is_dialog);
        if values.len() > 1 || is_doubtful {
            scope.varying.insert(place);
        } else if most > 0 {
            scope.steady.insert(place, most);
        }
    }
    scope
}

/// Those whose every click has left the sight as it was.
fn silent_parts(chronicle: &Chronicle) -> impl Iterator<Item = usize> {
    let mut is_silent = BTreeMap::new();
    for pair in chronicle.chapters.iter().flat_map(|chapter| chapter.moments.windows(2)) {
        let made = pair[1]
            .made
            .map(|made| &chronicle.moves[made])
            .filter(|made| made.is_sound && made.action.gesture == Gesture::Click);
        let Some(part) = made.and_then(|made| made.action.target) else { continue };
        let [before, after] = [&pair[0], &pair[1]].map(|moment| &chronicle.sights[moment.sights[0]]);
        *is_silent.entry(part).or_insert(true) &=
            (before.place(), &before.parts) == (after.place(), &after.parts);
    }
    is_silent.into_iter().filter(|(_, is_silent)| *is_silent).map(|(part, _)| part)
}

impl Facts {
    pub fn of(chronicle: &Chronicle) -> Self {
        let of_sight =
            |asked| if chronicle.is_of_parts(asked) { Scope::default() } else { scope(chronicle, asked) };
        let mut facts = Self {
            kinds: Vec::new(),
            numbers: HashMap::new(),
            scopes: (0..chronicle.asked.len()).map(of_sight).collect(),
        };
        let mut kinds = BTreeSet::new();
        for sight in &chronicle.sights {
            kinds.insert(Kind::Page(sight.page));
            kinds.extend(sight.dialogs.iter().map(|&dialog| Kind::Dialog(dialog)));
            kinds.extend(sight.dialogs.iter().rev().skip(1).map(|&dialog| Kind::Beneath(dialog)));
            for (&part, sighting) in &sight.parts {
                kinds.extend((!sighting.is_enabled).then_some(Kind::Enabled(part)));
                kinds.extend(sighting.is_checked.map(|_| Kind::Checked(part)));
            }
        }
        for (number, part) in chronicle.parts.iter().enumerate() {
            let is_missed = |sight: &&_| facts.read(chronicle, Kind::Shown(number), sight) == Some(false);
            let can_miss = part.role != Role::Window
                && chronicle.sights.iter().map(|sight| &**sight).any(|sight| is_missed(&sight));
            kinds.extend(can_miss.then_some(Kind::Shown(number)));
            kinds.extend([Kind::Filled(number), Kind::Empty(number)].into_iter().filter(|_| part.takes_text));
            kinds.extend(
                (0..part.values.len())
                    .filter(|_| part.values.len() > 1)
                    .map(|value| Kind::Chosen(number, value)),
            );
        }
        for (number, asked) in chronicle.asked.iter().enumerate() {
            let levels = match asked.query.topic() {
                Topic::Count(_, limit) => limit.clamp(0, MOST_COUNTED as i64) as usize + 1,
                _ => 1,
            };
            let varies = !facts.scopes[number].varying.is_empty();
            kinds.extend((1..=levels).filter(|_| varies).map(|level| Kind::Holds(number, level)));
            let of_values = asked.parts.iter().filter_map(|&part| of_value(chronicle, part, number));
            kinds.extend(of_values);
        }
        kinds.extend(silent_parts(chronicle).map(Kind::Done));
        facts.kinds = kinds.into_iter().collect();
        facts.numbers = facts.kinds.iter().copied().zip(0..).collect();
        facts
    }

    pub fn number(&self, kind: Kind) -> Option<usize> {
        self.numbers.get(&kind).copied()
    }

    /// Nothing where the sight does not tell.
    pub fn read(&self, chronicle: &Chronicle, kind: Kind, sight: &Sight) -> Option<bool> {
        let sighting = |part| sight.parts.get(&part);
        match kind {
            Kind::Page(page) => Some(sight.page == page),
            Kind::Dialog(dialog) => Some(sight.place() == dialog),
            Kind::Beneath(dialog) => Some(sight.place() != dialog && sight.dialogs.contains(&dialog)),
            Kind::Done(_) => None,
            Kind::Filled(part) => Some(sighting(part)?.is_filled),
            Kind::Empty(part) => Some(sighting(part)?.is_empty),
            Kind::Checked(part) => sighting(part)?.is_checked,
            Kind::Chosen(part, value) => Some(sighting(part)?.value == Some(value)),
            Kind::Enabled(part) => Some(sighting(part)?.is_enabled),
            Kind::Meets(part, asked) => Some(sighting(part)?.meets.contains(&asked)),
            Kind::Shown(number) => {
                let part = &chronicle.parts[number];
                let is_due =
                    part.opener == sight.menus.last().copied() && part.places.contains(&sight.place());
                (is_due || sighting(number).is_some()).then(|| sighting(number).is_some())
            }
            Kind::Holds(asked, level) => {
                let is_due = sight.menus.is_empty() && self.scopes[asked].varying.contains(&sight.place());
                is_due.then(|| sight.readings[asked] >= level)
            }
        }
    }

    /// What a move does to its own control, as far as nothing else was seen. A box that has both values is turned over.
    pub fn presumed(&self, chronicle: &Chronicle, made: &Move) -> Vec<(usize, bool)> {
        let Some(own) = made.action.target else { return Vec::new() };
        let part = &chronicle.parts[own];
        let mut kinds = Vec::new();
        let entered = match &made.action.gesture {
            Gesture::Type { .. } => {
                let is_blank = made.class == ValueClass::Empty;
                let is_odd = matches!(made.class, ValueClass::Wrong | ValueClass::Partial);
                kinds.extend([(Kind::Empty(own), is_blank), (Kind::Filled(own), !is_blank && !is_odd)]);
                part.wanted.get(made.text).filter(|_| made.class == ValueClass::Valid).cloned()
            }
            Gesture::Select { option } => {
                let chosen = part
                    .values
                    .iter()
                    .enumerate()
                    .map(|(value, text)| (Kind::Chosen(own, value), *text == option_key(option)));
                kinds.extend(chosen);
                Some(option.clone())
            }
            Gesture::Click => {
                kinds.extend([(Kind::Checked(own), true), (Kind::Done(own), true)]);
                kinds.extend(
                    matches!(part.role, Role::Checkbox | Role::MenuItem)
                        .then_some((Kind::Checked(own), false)),
                );
                None
            }
            _ => return Vec::new(),
        };
        for (number, asked) in
            chronicle.asked.iter().enumerate().filter(|_| made.action.gesture != Gesture::Click)
        {
            kinds.push((
                Kind::Meets(own, number),
                entered.clone().map(Topic::Value) == Some(asked.query.topic()),
            ));
        }
        kinds.into_iter().filter_map(|(kind, value)| Some((self.number(kind)?, value))).collect()
    }
}

/// The fact that a query about a value stands for, on one part.
pub fn of_value(chronicle: &Chronicle, part: usize, asked: usize) -> Option<Kind> {
    let (Topic::Value(text), own) = (chronicle.asked[asked].query.topic(), &chronicle.parts[part]) else {
        return None;
    };
    Some(match own.values.iter().position(|value| *value == text) {
        _ if text.is_empty() && own.takes_text => Kind::Empty(part),
        Some(value) if text.parse::<f64>().is_err() => Kind::Chosen(part, value),
        _ => Kind::Meets(part, asked),
    })
}
