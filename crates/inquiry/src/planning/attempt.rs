//! One try of a plan on the app, from a reset. The move history is told every step, and a draft writes them down.

use std::collections::BTreeSet;
use std::sync::Arc;

use statewalk_engine::Result;
use statewalk_model::ObservedScreen;
use statewalk_model::moves::{HistoryCursor, VisibleState, option_key};
use statewalk_pddl::search::PlanningState;
use statewalk_suites::{TestDraft, TypedWords, choose_among};
use statewalk_ui::{Action, Expectation, Gesture, Handle, ValueClass};

use super::checking::{GoalReadings, expectation};
use super::testing::PlanSearch;
use super::{DeadlineCheck, FailedPlanStep, Planner, StagedPlan};

/// Menus nest no deeper.
const MOST_ESCAPES: usize = 6;

pub struct PlanAttempt<'j, 'a> {
    pub draft: TestDraft<'j, 'a>,
    planner: &'j mut Planner,
    cursor: HistoryCursor,
    /// What shows that a goal holds, each after so many steps.
    pub proofs: Vec<(usize, Expectation)>,
    is_late: DeadlineCheck<'j>,
}

impl<'j, 'a> PlanAttempt<'j, 'a> {
    /// Returns nothing if the app hangs or crashes as it opens.
    pub fn begin(search: &'j mut PlanSearch<'_, 'a>) -> Result<Option<Self>> {
        let PlanSearch { session, app, planner, planned, is_late } = search;
        let Some(draft) = TestDraft::begin(session, app, planned.suite.keeps_data)? else { return Ok(None) };
        let Some(observed) = draft.observed() else { return Ok(None) };
        let cursor = planner.history.begin(observed);
        Ok(Some(Self { draft, planner, cursor, proofs: Vec::new(), is_late: *is_late }))
    }

    /// With `probes`, those menus are read after each move, so that each change has one cause.
    pub fn follow(&mut self, plan: &StagedPlan, probes: &BTreeSet<usize>) -> Result<Option<FailedPlanStep>> {
        self.probe(probes)?;
        for (stage, planned) in plan.stages.iter().enumerate() {
            for (at, made) in planned.moves().into_iter().enumerate() {
                if !self.make(made)? {
                    return Ok(Some(FailedPlanStep { stage, at: Some(at) }));
                }
                self.probe(probes)?;
            }
            if !self.confirm(stage, &planned.moves(), planned.end.clone())? {
                return Ok(Some(FailedPlanStep { stage, at: None }));
            }
        }
        Ok(None)
    }

    /// Passes over the moves that cannot be made. Returns the others, if they lead to each goal.
    pub fn retrace(&mut self, stages: &[Vec<usize>]) -> Result<Option<Vec<Vec<usize>>>> {
        let mut made = Vec::new();
        for (stage, moves) in stages.iter().enumerate() {
            made.push(Vec::new());
            for &each in moves {
                if self.make(each)? {
                    made[stage].push(each);
                }
            }
            let end = self.planner.staged_plan_of(&made).stages.remove(stage).end;
            if !self.confirm(stage, &made[stage], end)? {
                return Ok(None);
            }
        }
        Ok(Some(made))
    }

    /// Makes the moves, and then up to so many new ones.
    pub fn wander(&mut self, moves: &[usize], further: usize) -> Result<()> {
        let [watched, unopened] = self.planner.menus_to_watch();
        self.probe(&unopened)?;
        for &made in moves {
            if !self.make(made)? {
                return Ok(());
            }
        }
        for _ in 0..=further {
            self.probe(&watched)?;
            self.open(None)?;
            if (self.is_late)() {
                break;
            }
            let Some(made) = self.visible().and_then(|visible| self.planner.sequel(&visible)) else { break };
            self.make(made)?;
        }
        self.probe(&watched)
    }

    fn probe(&mut self, menus: &BTreeSet<usize>) -> Result<()> {
        for &opener in menus {
            let places = &self.planner.history.controls[opener].places;
            if self.place().is_some_and(|place| places.contains(&place)) {
                self.open(Some(opener))?;
            }
        }
        Ok(())
    }

    fn visible(&self) -> Option<Arc<VisibleState>> {
        self.planner.history.visible_state(&self.cursor)
    }

    fn place(&self) -> Option<usize> {
        self.visible().map(|visible| visible.place())
    }

    /// Whether the stage's goal holds after its `moves`. After looking at a control in another place, it comes back.
    fn confirm(&mut self, stage: usize, moves: &[usize], mut state: PlanningState) -> Result<bool> {
        let mut readings = GoalReadings::default();
        readings.used.extend(moves.iter().filter_map(|&made| self.planner.history.moves[made].action.target));
        self.open(None)?;
        self.read(stage, &mut readings, true);
        let Some(first) = self.place() else { return Ok(false) };
        while self.planner.verdict(stage, &readings).is_none() {
            let Some(place) = self.place() else { return Ok(false) };
            let Some(part) = self.planner.unseen(stage, &readings, &state, place) else { return Ok(false) };
            let places = &self.planner.history.controls[part].places;
            if !places.contains(&place) && !self.travel(stage, &mut state, places.clone())? {
                return Ok(false);
            }
            self.open(self.planner.history.controls[part].opener)?;
            self.read(stage, &mut readings, false);
            readings.close(part);
        }
        if Some(first) != self.place() && self.planner.verdict(stage, &readings) == Some(true) {
            if !(self.travel(stage, &mut state, [first].into())? && self.open(None)?) {
                return Ok(false);
            }
            self.read(stage, &mut readings, true);
        }
        Ok(self.planner.verdict(stage, &readings) == Some(true))
    }

    fn travel(&mut self, stage: usize, state: &mut PlanningState, places: BTreeSet<usize>) -> Result<bool> {
        let Some(way) = self.planner.harmless_path(stage, state, places, self.is_late) else {
            return Ok(false);
        };
        way.into_iter().try_fold(true, |goes_on, made| Ok(goes_on && self.make(made)?))
    }

    /// Takes in what is in sight, and notes what a test is to expect of it.
    fn read(&mut self, stage: usize, readings: &mut GoalReadings, with_view: bool) {
        let Some((observed, visible)) = self.draft.observed().zip(self.visible()) else { return };
        if with_view {
            readings.take_view(&visible);
        }
        let (new, layout) = (readings.take_controls(&visible), self.planner.history.layout(&observed));
        let history = &self.planner.history;
        for query in self.planner.goals[stage].formula.atoms() {
            let is_of_parts = history.is_of_controls(history.number_of(query));
            let is_new = |handle| layout.control(handle).is_some_and(|part| new.contains(&part));
            let counts = |handle| if is_of_parts { is_new(handle) } else { with_view };
            let proof = expectation(query, &observed, &self.draft.words, &counts);
            self.proofs.extend(proof.map(|proof| (self.draft.step_count(), proof)));
        }
    }

    /// Leaves just this part's menu open, with those that lead to it. Returns whether it could.
    fn open(&mut self, opener: Option<usize>) -> Result<bool> {
        let mut way = opener.map_or(Vec::new(), |opener| self.planner.history.menu_openers(opener));
        way.extend(opener);
        let open = |this: &Self| this.visible().map_or(Vec::new(), |visible| visible.menus.clone());
        for _ in 0..MOST_ESCAPES {
            if open(self).iter().all(|menu| way.contains(menu))
                || !self.step(Action::global(Gesture::key("Escape")), ValueClass::Valid)?
            {
                break;
            }
        }
        for &part in &way {
            if !open(self).contains(&part)
                && !self.work(&Action::on(part, Gesture::Click), ValueClass::Valid, None)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn make(&mut self, number: usize) -> Result<bool> {
        let history = &self.planner.history;
        let made = &history.moves[number];
        let (action, class, text) =
            (made.action.clone(), made.class, history.text_for(made).map(str::to_owned));
        let is_there = self.place().is_some_and(|place| made.places.contains(&place));
        Ok(is_there
            && self.open(action.target.and_then(|part| history.controls[part].opener))?
            && self.work(&action, class, text)?)
    }

    /// `text` is what to type, if that is not free.
    fn work(&mut self, on_parts: &Action<usize>, class: ValueClass, text: Option<String>) -> Result<bool> {
        let Some(observed) = self.draft.observed() else { return Ok(false) };
        let layout = self.planner.history.layout(&observed);
        let choose = |&part: &usize| choose_among(&observed, layout.handles(part), &self.draft.words);
        let Some(mut action) = on_parts.try_map(choose) else { return Ok(false) };
        if let Some(target) = action.target {
            match &action.gesture {
                Gesture::Type { .. } => {
                    let free = || self.draft.typing(&observed, target, &action.gesture, class);
                    action.gesture = text.map_or_else(free, Gesture::typing);
                }
                Gesture::Select { option } => match choice(&observed, target, option, &self.draft.words) {
                    Some(gesture) => action.gesture = gesture,
                    None => return Ok(false),
                },
                _ => {}
            }
        }
        self.step(action, class)
    }

    fn step(&mut self, action: Action, class: ValueClass) -> Result<bool> {
        let Some(observed) = self.draft.observed() else { return Ok(false) };
        let is_taken = self.draft.perform(&observed, &action, class)?;
        if is_taken || self.draft.observed().is_none() {
            self.planner.history.step(&mut self.cursor, &action, class, self.draft.observed());
        }
        if is_taken && self.draft.episode.end().screen != observed.screen {
            self.draft.renew_word();
        }
        Ok(is_taken)
    }
}

/// The option itself, or the one that has this test's words in place of the made-up ones.
fn choice(observed: &ObservedScreen, list: Handle, option: &str, words: &TypedWords) -> Option<Gesture> {
    let mut options = observed.snapshot[list].field.iter().flat_map(|field| &field.options);
    let own = options.find(|other| option_key(other) == option_key(option) && !words.has_foreign(other))?;
    Some(Gesture::Select { option: own.clone() })
}
