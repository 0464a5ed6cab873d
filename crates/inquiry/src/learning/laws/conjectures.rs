//! The laws that a run suggests: that leaving a dialog undoes its edits, that one operation undoes another or itself,
//! and that two operations commute.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use statewalk_learn::active::laws::CandidateLaw;
use statewalk_learn::active::{InputId, InputWord};
use statewalk_model::criteria::AppModel;
use statewalk_model::{EventId, LoggedStep, ScreenId, ScreenSummary, StateId, WeightedEdge};
use statewalk_suites::PlannedStep;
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

/// An operation, as the run saw it on one screen.
#[derive(Default)]
struct OperationStats {
    states: BTreeSet<StateId>,
    /// The dialog that it opened, and whether that is modal.
    opens: Option<(ScreenId, bool)>,
    /// Whether it changed the screen's content without leaving it.
    changes: bool,
    /// The operations that were seen to bring back what was shown before it.
    undone_by: BTreeSet<InputId>,
}

/// The operations of one screen.
type ScreenOperations = BTreeMap<InputId, OperationStats>;

struct LawProposer<'c> {
    app: &'c AppModel<'c>,
    operations: Vec<Operation>,
    numbers: HashMap<(Vec<EventId>, bool), InputId>,
    ways: HashMap<StateId, Vec<&'c WeightedEdge>>,
}

pub fn propose<'c>(app: &'c AppModel<'c>) -> (Vec<Operation>, Vec<CandidateLaw>) {
    let starts = app.log.episodes.iter().filter(|episode| episode.is_from_reset);
    let mut search = app.graph.search(starts.map(|episode| (episode.start.state, 0, None)), |_, _| true);
    let states: Vec<_> = search.by_ref().collect();
    let ways = states.into_iter().map(|state| (state, search.path_to(state))).collect();
    let mut proposer = LawProposer { app, operations: Vec::new(), numbers: HashMap::new(), ways };
    let seen = proposer.read();
    let mut conjectures = proposer.of_dialogs(&seen);
    conjectures.extend(seen.values().flat_map(|operations| proposer.inverses(operations)));
    conjectures.extend(seen.values().flat_map(|operations| proposer.commuting(operations)));
    (proposer.operations, joined(conjectures))
}

/// One law for all screens on which it was proposed.
fn joined(conjectures: Vec<CandidateLaw>) -> Vec<CandidateLaw> {
    let mut laws: Vec<CandidateLaw> = Vec::new();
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
        let logged = law.contexts.len().div_ceil(most);
        law.contexts = law.contexts.iter().step_by(logged).cloned().collect();
    }
    laws
}

impl LawProposer<'_> {
    fn number(&mut self, planned_steps: Vec<PlannedStep>, leaves: bool) -> InputId {
        let key = (planned_steps.iter().map(|planned| planned.event).collect(), leaves);
        *self.numbers.entry(key).or_insert_with(|| {
            self.operations.push(Operation { planned_steps, leaves });
            self.operations.len() - 1
        })
    }

    fn opens_menu(&self, logged: &LoggedStep) -> bool {
        let event = &self.app.log.events[&logged.event];
        event.expands && event.role() == Some(Role::MenuItem)
    }

    fn read(&mut self) -> BTreeMap<ScreenId, ScreenOperations> {
        let (log, mut screens) = (self.app.log, BTreeMap::<_, ScreenOperations>::new());
        for episode in &log.episodes {
            let (mut start, mut last): (_, Option<(&ScreenSummary, InputId)>) = (0, None);
            for (place, logged) in episode.steps.iter().enumerate() {
                if self.opens_menu(logged) {
                    continue;
                }
                let (from, to, event) = (episode.summary(start), &logged.to, &log.events[&logged.event]);
                let menus = &episode.steps[std::mem::replace(&mut start, place + 1)..place];
                let is_usual = event.is_of_the_app() && event.class == ValueClass::Valid && !event.is_data;
                if !is_usual || menus.len() != event.path.len().saturating_sub(1) {
                    last = None;
                    continue;
                }
                let operation =
                    self.number(menus.iter().chain([logged]).map(PlannedStep::of).collect(), false);
                let screen = screens.entry(from.screen).or_default();
                let previous = last.replace((from, operation));
                if let Some((_, earlier)) = previous.filter(|(before, _)| before.shows_the_same(to)) {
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
        screens
    }

    fn contexts<'s>(&mut self, states: impl Iterator<Item = &'s StateId>) -> Vec<InputWord> {
        let ways: Vec<_> = states.filter_map(|state| self.ways.get(state).cloned()).collect();
        let mut number =
            |edge: &WeightedEdge| self.number(vec![PlannedStep::new(edge.event, &edge.step)], false);
        ways.into_iter().map(|way| way.into_iter().map(&mut number).collect()).collect()
    }

    fn is_named(&self, operation: InputId, names: &[&str]) -> bool {
        let Some(last) = self.operations[operation].planned_steps.last() else { return false };
        let event = &self.app.log.events[&last.event];
        let fits = |name: &String| names.iter().any(|own| name.to_lowercase().starts_with(own));
        event.step.gesture == Gesture::Click && event.path.last().is_some_and(fits)
    }

    /// A dialog's own events, whether the run tried them or not: its edits, and its ways to cancel.
    fn within(&mut self, dialog: ScreenId) -> (Vec<InputId>, Vec<InputId>) {
        let log = self.app.log;
        let states: BTreeSet<_> =
            log.summaries().filter(|summary| summary.screen == dialog).map(|summary| summary.state).collect();
        let (mut edits, mut exits, mut edited) =
            (Vec::new(), vec![self.number(Vec::new(), true)], BTreeSet::new());
        for (&id, event) in &log.events {
            let is_of_form = event.class == ValueClass::Valid && event.form.is_some();
            if !is_of_form || !states.iter().any(|&state| log.is_offered(state, event)) {
                continue;
            }
            let mut taken = log.episodes.iter().flat_map(|episode| &episode.steps);
            let typed = taken.find(|logged| logged.event == id).map(|logged| &*logged.step);
            let planned = PlannedStep::new(id, typed.unwrap_or(&event.step));
            let operation = self.number(vec![planned.clone()], false);
            // One of a list's options may be the one that it already has.
            let is_choice = matches!(event.step.gesture, Gesture::Select { .. });
            let mut is_new = |is_second| edited.insert((event.control, is_second));
            if event.is_edit() && (is_new(false) || (is_choice && is_new(true))) {
                edits.push(operation);
            } else if self.is_named(operation, &CANCEL) {
                exits.insert(0, self.number(vec![planned], true));
            }
        }
        edits.truncate(MOST_EDITS);
        (edits, exits)
    }

    fn of_dialogs(&mut self, seen: &BTreeMap<ScreenId, ScreenOperations>) -> Vec<CandidateLaw> {
        let mut conjectures = Vec::new();
        for (&opener, own) in seen.values().flatten() {
            let Some((dialog, is_modal)) = own.opens else { continue };
            let ((edits, exits), contexts) = (self.within(dialog), self.contexts(own.states.iter()));
            for edit in [None].into_iter().chain(edits.into_iter().map(Some)) {
                conjectures.extend(exits.iter().map(|&exit| CandidateLaw {
                    left: [opener].into_iter().chain(edit).chain([exit]).collect(),
                    contexts: contexts.clone(),
                    is_expected: true,
                    // A modeless dialog, such as Find, is meant to keep what was typed.
                    may_remember: !is_modal,
                    ..CandidateLaw::default()
                }));
            }
        }
        conjectures
    }

    fn inverses(&mut self, operations: &ScreenOperations) -> Vec<CandidateLaw> {
        let undos = operations.keys().copied().filter(|&each| self.is_named(each, &UNDO)).collect_vec();
        let mut conjectures = Vec::new();
        for (&operation, own) in operations.iter().filter(|(each, own)| own.changes && !undos.contains(each))
        {
            let contexts = self.contexts(own.states.iter());
            for &other in [operation].iter().chain(&undos).chain(&own.undone_by).collect::<BTreeSet<_>>() {
                let (left, contexts) = (vec![operation, other], contexts.clone());
                conjectures.push(CandidateLaw { left, contexts, ..CandidateLaw::default() });
            }
        }
        conjectures
    }

    fn commuting(&mut self, operations: &ScreenOperations) -> Vec<CandidateLaw> {
        let changing = operations.iter().filter(|(_, own)| own.changes).take(MOST_PAIRED);
        let laws = changing.array_combinations().map(|[(&one, own), (&other, theirs)]| {
            let contexts = self.contexts(own.states.intersection(&theirs.states));
            let (left, right) = (vec![one, other], vec![other, one]);
            CandidateLaw { left, right, contexts, ..CandidateLaw::default() }
        });
        laws.collect()
    }
}
