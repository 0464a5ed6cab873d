//! The laws that a run suggests: that leaving a dialog undoes its edits, that one operation undoes another or itself,
//! and that two operations commute.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use statewalk_learn::active::laws::Conjecture;
use statewalk_learn::active::{Input, Word};
use statewalk_model::{EventId, Road, ScreenId, Stand, StateId, Stride};
use statewalk_testgen::{Chart, Wish};
use statewalk_ui::{Gesture, Role, ValueClass};

use super::Operation;

const CANCEL: [&str; 8] =
    ["cancel", "abbrechen", "annuler", "cancelar", "annulla", "annuleren", "отмена", "取消"];
const UNDO: [&str; 6] = ["undo", "rückgängig", "deshacer", "desfazer", "ongedaan maken", "撤销"];
/// How many states a law is tried in: one that is expected, and any other.
const CONTEXTS: (usize, usize) = (2, 6);
const MOST_EDITS: usize = 8;
/// Of one screen's operations, so many are tried in pairs.
const MOST_PAIRED: usize = 5;

/// A operation, as the run saw it on one screen.
#[derive(Default)]
struct OperationStats {
    states: BTreeSet<StateId>,
    /// The dialog that it opened, and whether that is modal.
    opens: Option<(ScreenId, bool)>,
    /// Whether it changed the screen's content without leaving it.
    changes: bool,
    /// The operations that were seen to bring back what was shown before it.
    undone_by: BTreeSet<Input>,
}

struct LawProposer<'c> {
    chart: &'c Chart<'c>,
    operations: Vec<Operation>,
    numbers: HashMap<(Vec<EventId>, bool), Input>,
    seen: BTreeMap<ScreenId, BTreeMap<Input, OperationStats>>,
    ways: HashMap<StateId, Vec<&'c Road>>,
}

pub fn propose<'c>(chart: &'c Chart<'c>) -> (Vec<Operation>, Vec<Conjecture>) {
    let starts = chart.journal.episodes.iter().filter(|episode| episode.is_from_reset);
    let mut search = chart.roads.search(starts.map(|episode| (episode.start.state, 0, None)), |_, _| true);
    let states: Vec<_> = search.by_ref().map(|(state, _)| state).collect();
    let ways = states.into_iter().map(|state| (state, search.way_to(state))).collect();
    let mut proposer =
        LawProposer { chart, operations: Vec::new(), numbers: HashMap::new(), seen: BTreeMap::new(), ways };
    proposer.read();
    let seen = std::mem::take(&mut proposer.seen);
    let mut conjectures = proposer.of_dialogs(&seen);
    conjectures.extend(seen.values().flat_map(|operations| proposer.inverses(operations)));
    conjectures.extend(seen.values().flat_map(|operations| proposer.commuting(operations)));
    (proposer.operations, joined(conjectures))
}

/// One law for all screens on which it was proposed.
fn joined(conjectures: Vec<Conjecture>) -> Vec<Conjecture> {
    let mut laws: Vec<Conjecture> = Vec::new();
    for conjecture in conjectures.into_iter().filter(|conjecture| !conjecture.contexts.is_empty()) {
        match laws.iter_mut().find(|law| (&law.left, &law.right) == (&conjecture.left, &conjecture.right)) {
            Some(law) => law.contexts.extend(conjecture.contexts),
            None => laws.push(conjecture),
        }
    }
    for law in &mut laws {
        law.contexts.sort_by_key(Vec::len);
        let most = if law.is_expected { CONTEXTS.0 } else { CONTEXTS.1 };
        // The nearest, and others from near to far.
        let stride = law.contexts.len().div_ceil(most);
        law.contexts = law.contexts.iter().step_by(stride).cloned().collect();
    }
    laws
}

impl LawProposer<'_> {
    fn number(&mut self, wishes: Vec<Wish>, leaves: bool) -> Input {
        let key = (wishes.iter().map(|wish| wish.event).collect(), leaves);
        *self.numbers.entry(key).or_insert_with(|| {
            self.operations.push(Operation { wishes, leaves });
            self.operations.len() - 1
        })
    }

    fn opens_menu(&self, stride: &Stride) -> bool {
        let event = &self.chart.journal.events[&stride.event];
        event.expands && event.role() == Some(Role::MenuItem)
    }

    fn read(&mut self) {
        let journal = self.chart.journal;
        for episode in &journal.episodes {
            let (mut start, mut last): (_, Option<(&Stand, Input)>) = (0, None);
            for (place, stride) in episode.strides.iter().enumerate() {
                if self.opens_menu(stride) {
                    continue;
                }
                let (from, to, event) = (episode.stand(start), &stride.to, &journal.events[&stride.event]);
                let menus = &episode.strides[std::mem::replace(&mut start, place + 1)..place];
                let needed = event.path.len().saturating_sub(1);
                if !event.is_of_the_app()
                    || event.class != ValueClass::Valid
                    || event.is_data
                    || menus.len() != needed
                {
                    last = None;
                    continue;
                }
                let operation = self.number(menus.iter().chain([stride]).map(Wish::of).collect(), false);
                let screen = self.seen.entry(from.screen).or_default();
                if let Some((_, earlier)) =
                    last.replace((from, operation)).filter(|(before, _)| before.shows_the_same(to))
                {
                    screen.entry(earlier).or_default().undone_by.insert(operation);
                }
                let seen = screen.entry(operation).or_default();
                seen.states.insert(from.state);
                seen.changes |=
                    (from.screen, from.modeless) == (to.screen, to.modeless) && !from.shows_the_same(to);
                if (to.is_modal && !from.is_modal) || to.modeless > from.modeless {
                    seen.opens = Some((to.screen, to.is_modal));
                }
            }
        }
    }

    fn contexts<'s>(&mut self, states: impl Iterator<Item = &'s StateId>) -> Vec<Word> {
        let ways: Vec<_> = states.filter_map(|state| self.ways.get(state).cloned()).collect();
        let wish = |road: &Road| Wish { event: road.event, step: road.step.clone(), ticks: None };
        ways.into_iter()
            .map(|way| way.into_iter().map(|road| self.number(vec![wish(road)], false)).collect())
            .collect()
    }

    fn is_named(&self, operation: Input, names: &[&str]) -> bool {
        let event =
            self.operations[operation].wishes.last().map(|wish| &self.chart.journal.events[&wish.event]);
        let name =
            event.filter(|event| event.step.gesture == Gesture::Click).and_then(|event| event.path.last());
        name.is_some_and(|name| names.iter().any(|own| name.to_lowercase().starts_with(own)))
    }

    /// A dialog's own events, whether the run tried them or not: its edits, and its ways to cancel.
    fn within(&mut self, dialog: ScreenId) -> (Vec<Input>, Vec<Input>) {
        let journal = self.chart.journal;
        let states: BTreeSet<_> =
            journal.stands().filter(|stand| stand.screen == dialog).map(|stand| stand.state).collect();
        let typed = |id: EventId| {
            let mut strides = journal.episodes.iter().flat_map(|episode| &episode.strides);
            strides.find(|stride| stride.event == id).map(|stride| stride.step.clone())
        };
        let (mut edits, mut exits, mut edited) =
            (Vec::new(), vec![self.number(Vec::new(), true)], BTreeSet::new());
        for (&id, event) in &journal.events {
            if event.class == ValueClass::Valid
                && event.form.is_some()
                && states.iter().any(|&state| journal.is_offered(state, event))
            {
                let wish =
                    Wish { event: id, step: typed(id).unwrap_or_else(|| event.step.clone()), ticks: None };
                let operation = self.number(vec![wish.clone()], false);
                // One of a list's options may be the one that it already has.
                let is_choice = matches!(event.step.gesture, Gesture::Select { .. });
                if event.is_edit()
                    && (edited.insert((event.control, false))
                        || (is_choice && edited.insert((event.control, true))))
                {
                    edits.push(operation);
                } else if self.is_named(operation, &CANCEL) {
                    exits.insert(0, self.number(vec![wish], true));
                }
            }
        }
        edits.truncate(MOST_EDITS);
        (edits, exits)
    }

    fn of_dialogs(&mut self, seen: &BTreeMap<ScreenId, BTreeMap<Input, OperationStats>>) -> Vec<Conjecture> {
        let mut conjectures = Vec::new();
        for (&opener, own) in seen.values().flatten() {
            let Some((dialog, is_modal)) = own.opens else { continue };
            let ((edits, exits), contexts) = (self.within(dialog), self.contexts(own.states.iter()));
            for edit in [None].into_iter().chain(edits.into_iter().map(Some)) {
                conjectures.extend(exits.iter().map(|&exit| Conjecture {
                    left: [opener].into_iter().chain(edit).chain([exit]).collect(),
                    contexts: contexts.clone(),
                    is_expected: true,
                    // A modeless dialog, such as Find, is meant to keep what was typed.
                    may_remember: !is_modal,
                    ..Conjecture::default()
                }));
            }
        }
        conjectures
    }

    fn inverses(&mut self, operations: &BTreeMap<Input, OperationStats>) -> Vec<Conjecture> {
        let undos: Vec<_> =
            operations.keys().copied().filter(|&operation| self.is_named(operation, &UNDO)).collect();
        let mut conjectures = Vec::new();
        for (&operation, own) in
            operations.iter().filter(|(operation, own)| own.changes && !undos.contains(operation))
        {
            let contexts = self.contexts(own.states.iter());
            for &other in [operation].iter().chain(&undos).chain(&own.undone_by).collect::<BTreeSet<_>>() {
                conjectures.push(Conjecture {
                    left: vec![operation, other],
                    contexts: contexts.clone(),
                    ..Conjecture::default()
                });
            }
        }
        conjectures
    }

    fn commuting(&mut self, operations: &BTreeMap<Input, OperationStats>) -> Vec<Conjecture> {
        let changing: Vec<_> = operations.iter().filter(|(_, own)| own.changes).take(MOST_PAIRED).collect();
        let mut conjectures = Vec::new();
        for (place, &(&one, own)) in changing.iter().enumerate() {
            for &(&other, theirs) in &changing[place + 1..] {
                let contexts = self.contexts(own.states.intersection(&theirs.states));
                conjectures.push(Conjecture {
                    left: vec![one, other],
                    right: vec![other, one],
                    contexts,
                    ..Conjecture::default()
                });
            }
        }
        conjectures
    }
}
