//! One try of a plan on the app, from a reset. The move history is told every step, and a draft writes them down.

use std::collections::BTreeSet;

use statewalk_engine::{Result, Session};
use statewalk_model::ObservedScreen;
use statewalk_model::criteria::AppModel;
use statewalk_model::moves::{HistoryCursor, option_key};
use statewalk_pddl::search::PlanningState;
use statewalk_suites::{TestDraft, TypedWords, choose_among};
use statewalk_ui::{Action, Expectation, Gesture, Handle, ValueClass};

use crate::planning::{DeadlineCheck, FailedPlanStep, GoalReadings, Planner, StagedPlan, expectations};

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
    pub fn begin(
        session: &'j mut Session<'a>,
        app: &'j AppModel<'j>,
        planner: &'j mut Planner,
        keeps_data: bool,
        is_late: DeadlineCheck<'j>,
    ) -> Result<Option<Self>> {
        let Some(draft) = TestDraft::begin(session, app, keeps_data)? else { return Ok(None) };
        Ok(draft.observed().map(|observed| Self {
            cursor: planner.history.begin(observed),
            draft,
            planner,
            proofs: Vec::new(),
            is_late,
        }))
    }

    /// With `probes`, those menus are read after each move, so that each change has one cause.
    pub fn follow(&mut self, plan: &StagedPlan, probes: &BTreeSet<usize>) -> Result<Option<FailedPlanStep>> {
        self.probe(probes)?;
        for (stage, planned) in plan.stages.iter().enumerate() {
            let mut readings = GoalReadings::default();
            for (at, made) in planned.moves().into_iter().enumerate() {
                if !self.make(made)? {
                    return Ok(Some(FailedPlanStep { stage, at: Some(at) }));
                }
                readings.used.extend(self.planner.history.moves[made].action.target);
                self.probe(probes)?;
            }
            if !self.confirm(stage, readings, planned.end.clone())? {
                return Ok(Some(FailedPlanStep { stage, at: None }));
            }
        }
        Ok(None)
    }

    /// Passes over the moves that cannot be made. Returns the others, if they lead to each goal.
    pub fn retrace(&mut self, stages: &[Vec<usize>]) -> Result<Option<Vec<Vec<usize>>>> {
        let mut made = Vec::new();
        for (stage, moves) in stages.iter().enumerate() {
            let mut readings = GoalReadings::default();
            made.push(Vec::new());
            for &each in moves {
                if self.make(each)? {
                    made[stage].push(each);
                    readings.used.extend(self.planner.history.moves[each].action.target);
                }
            }
            if !self.confirm(stage, readings, self.planner.staged_plan_of(&made).stages.remove(stage).end)? {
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
            let visible = self.planner.history.visible_state(&self.cursor);
            let Some(made) = visible.and_then(|visible| self.planner.sequel(&visible)) else { break };
            self.make(made)?;
        }
        self.probe(&watched)
    }

    fn probe(&mut self, menus: &BTreeSet<usize>) -> Result<()> {
        for &opener in menus {
            if self.place().is_some_and(|place| self.planner.history.controls[opener].places.contains(&place))
            {
                self.open(Some(opener))?;
            }
        }
        Ok(())
    }

    fn place(&self) -> Option<usize> {
        self.planner.history.visible_state(&self.cursor).map(|visible| visible.place())
    }

    /// Whether the stage's goal holds. After looking at a control in another place, it comes back.
    fn confirm(
        &mut self,
        stage: usize,
        mut readings: GoalReadings,
        mut state: PlanningState,
    ) -> Result<bool> {
        self.open(None)?;
        self.read(stage, &mut readings, true);
        let Some(first) = self.place() else { return Ok(false) };
        while self.planner.verdict(stage, &readings).is_none() {
            let Some((place, part)) = self
                .place()
                .and_then(|place| Some((place, self.planner.unseen(stage, &readings, &state, place)?)))
            else {
                return Ok(false);
            };
            if !self.planner.history.controls[part].places.contains(&place)
                && !self.travel(stage, &mut state, Some(part), place)?
            {
                return Ok(false);
            }
            self.open(self.planner.history.controls[part].opener)?;
            self.read(stage, &mut readings, false);
            readings.close(part);
        }
        if Some(first) != self.place() && self.planner.verdict(stage, &readings) == Some(true) {
            if !(self.travel(stage, &mut state, None, first)? && self.open(None)?) {
                return Ok(false);
            }
            self.read(stage, &mut readings, true);
        }
        Ok(self.planner.verdict(stage, &readings) == Some(true))
    }

    fn travel(
        &mut self,
        stage: usize,
        state: &mut PlanningState,
        part: Option<usize>,
        place: usize,
    ) -> Result<bool> {
        let Some(way) = self.planner.harmless_path(stage, state, part, place, self.is_late) else {
            return Ok(false);
        };
        way.into_iter().try_fold(true, |goes_on, made| Ok(goes_on && self.make(made)?))
    }

    /// Takes in what is in sight, and notes what a test is to expect of it.
    fn read(&mut self, stage: usize, readings: &mut GoalReadings, with_view: bool) {
        let Some((observed, visible)) =
            self.draft.observed().zip(self.planner.history.visible_state(&self.cursor))
        else {
            return;
        };
        if with_view {
            readings.take_view(&visible);
        }
        let (new, layout) = (readings.take_controls(&visible), self.planner.history.layout(&observed));
        let history = &self.planner.history;
        for query in self.planner.goals[stage].formula.atoms() {
            let is_of_parts = history.is_of_controls(history.number_of(query));
            let counts = |handle| {
                if is_of_parts {
                    layout.control(handle).is_some_and(|part| new.contains(&part))
                } else {
                    with_view
                }
            };
            self.proofs.extend(
                expectations(query, &observed, &self.draft.words, &counts)
                    .into_iter()
                    .map(|each| (self.draft.step_count(), each)),
            );
        }
    }

    /// Leaves just this part's menu open, with those that lead to it. Returns whether it could.
    fn open(&mut self, opener: Option<usize>) -> Result<bool> {
        let way: Vec<_> = opener
            .into_iter()
            .flat_map(|opener| self.planner.history.menu_openers(opener).into_iter().chain([opener]))
            .collect();
        let open = |this: &Self| {
            this.planner
                .history
                .visible_state(&this.cursor)
                .map_or(Vec::new(), |visible| visible.menus.clone())
        };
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
        let Some(mut action) =
            on_parts.try_map(|&part| choose_among(&observed, layout.handles(part), &self.draft.words))
        else {
            return Ok(false);
        };
        let gesture = match (&action.gesture, action.target) {
            (Gesture::Type { .. }, Some(target)) => Some(text.map_or_else(
                || self.draft.typing(&observed, target, &action.gesture, class),
                Gesture::typing,
            )),
            (Gesture::Select { option }, Some(target)) => {
                choice(&observed, target, option, &self.draft.words)
            }
            (other, _) => Some(other.clone()),
        };
        let Some(gesture) = gesture else { return Ok(false) };
        action.gesture = gesture;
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
