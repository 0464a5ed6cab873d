//! Checks whether a goal holds on the app. A control that is not visible is reached by moves that do not change it.

use std::collections::{BTreeSet, HashMap, HashSet};

use statewalk_model::ObservedScreen;
use statewalk_model::moves::{MoveHistory, VisibleState};
use statewalk_model::queries::{Query, QueryTopic};
use statewalk_pddl::search::{BestFirstSearch, GroundOperator, PlanningState, SearchMode, within};
use statewalk_suites::{TypedWords, step_locator};
use statewalk_ui::{Expectation, Handle, Locator, Pattern, Role, WidgetFlag};

use super::alternatives::{MOST_STATES, unnamed_goal};
use super::{DeadlineCheck, GroundedOperators, Planner};

/// What has been seen of the goals' queries since the last move that could have changed it.
#[derive(Default)]
pub struct GoalReadings {
    view: Vec<usize>,
    /// The place in which the view was read.
    place: usize,
    /// For each control, the queries that hold of it.
    controls: HashMap<usize, Vec<usize>>,
    pub used: BTreeSet<usize>,
}

impl GoalReadings {
    /// Reads everything but the controls, unless a menu is open.
    pub fn take_view(&mut self, visible: &VisibleState) {
        if visible.menus.is_empty() {
            (self.view, self.place) = (visible.readings.clone(), visible.place());
        }
    }

    /// Reads the controls, and returns those that are new.
    pub fn take_controls(&mut self, visible: &VisibleState) -> Vec<usize> {
        let new =
            visible.controls.keys().copied().filter(|control| !self.controls.contains_key(control)).collect();
        self.controls
            .extend(visible.controls.iter().map(|(&control, reading)| (control, reading.meets.clone())));
        new
    }

    /// Notes that a control was looked for. If it was not there, nothing holds of it.
    pub fn close(&mut self, control: usize) {
        self.controls.entry(control).or_default();
    }

    fn of(&self, history: &MoveHistory, query: &Query) -> Option<bool> {
        let number = history.number_of(query);
        let controls = &history.queries[number].controls;
        let meets = |control| self.controls.get(control).is_some_and(|met| met.contains(&number));
        match query.topic() {
            QueryTopic::Used => Some(!controls.is_disjoint(&self.used)),
            QueryTopic::Count(operator, limit) => {
                operator.accepts((*self.view.get(number)? as i64).cmp(&limit))
            }
            _ if !history.is_of_controls(number) => Some(*self.view.get(number)? > 0),
            _ if controls.iter().any(meets) => Some(true),
            _ => controls.iter().all(|control| self.controls.contains_key(control)).then_some(false),
        }
    }
}

impl Planner {
    pub fn verdict(&self, stage: usize, readings: &GoalReadings) -> Option<bool> {
        let formula = &self.goals[stage].formula;
        let holds = formula.value(&|query| readings.of(&self.history, query))?;
        // If every query finds something, none of them holds merely because nothing is visible.
        let finds = |query: &&Query| {
            let asked = self.history.number_of(query);
            self.history.is_of_controls(asked) || readings.view.get(asked) > Some(&0)
        };
        let may_show =
            |places: &&BTreeSet<usize>| places.contains(&readings.place) || formula.atoms().iter().all(finds);
        Some(holds && self.operators().scopes(&self.history, formula).iter().all(may_show))
    }

    /// Returns the control to look at next. It prefers one in this place, and then one of which the query should hold.
    pub fn unseen(
        &mut self,
        stage: usize,
        readings: &GoalReadings,
        state: &PlanningState,
        place: usize,
    ) -> Option<usize> {
        let (history, GroundedOperators { operators, grounding, .. }) = (&self.history, &mut self.known);
        let atoms = self.goals[stage].formula.atoms();
        let open = atoms.into_iter().filter(|query| readings.of(history, query).is_none());
        let controls = open
            .map(|query| history.number_of(query))
            .flat_map(|asked| history.queries[asked].controls.iter().map(move |&control| (asked, control)));
        let unread = controls.filter(|(_, control)| !readings.controls.contains_key(control));
        let best = unread.min_by_key(|&(asked, control)| {
            let is_expected = operators.knows(control)
                && grounding.condition(&operators.of_control(history, asked, control)).holds(state);
            (!history.controls[control].places.contains(&place), !is_expected)
        });
        best.map(|(_, control)| control)
    }

    /// Returns the moves to one of the places. They are applied to `state`.
    pub fn harmless_path(
        &mut self,
        stage: usize,
        state: &mut PlanningState,
        places: BTreeSet<usize>,
        is_late: DeadlineCheck<'_>,
    ) -> Option<Vec<usize>> {
        let own = self.clauses_of(stage);
        let GroundedOperators { operators, grounding, moves, located, .. } = &mut self.known;
        let mut kept = HashSet::new();
        own.iter().for_each(|goal| goal.test.for_each(&mut |lit| _ = kept.insert(lit)));
        kept.retain(|lit| !located.contains(&lit.fact()));
        let goals = [unnamed_goal(grounding.condition(&operators.at(&self.history, places)))];
        let is_harmless = |operator: &GroundOperator| {
            let mut changed = operator.changes.iter().flat_map(|change| &change.literals);
            !self.history.moves[moves[operator.id]].edits
                && !changed.any(|&lit| !lit.holds(state) && (kept.contains(&lit) || kept.contains(&!lit)))
        };
        // The operators may be wrong about what a mere step from place to place changes.
        let only_walks = |operator: &GroundOperator| {
            let made = &self.history.moves[moves[operator.id]];
            !made.edits && !made.sends && !made.writes && !operators.stays(moves[operator.id])
        };
        let narrowed =
            |keeps: &dyn Fn(&GroundOperator) -> bool| grounding.task.pruned(state, &goals, Some(keeps)).ok();
        let task = narrowed(&is_harmless).or_else(|| narrowed(&only_walks))?;
        let limit = within(MOST_STATES, is_late);
        let plan = BestFirstSearch::new(&task).search(SearchMode::UniformCost, &[], &limit).ok()??;
        let plan: Vec<_> = plan.iter().map(|&step| task.operators[step].id).collect();
        *state = grounding.task.after(state, &plan)?;
        Some(plan.iter().map(|&step| moves[step]).collect())
    }
}

/// Returns what a test should expect of a query on this screen, among the widgets that `counts` allows.
pub fn expectation(
    query: &Query,
    observed: &ObservedScreen,
    words: &TypedWords,
    counts: &dyn Fn(Handle) -> bool,
) -> Option<Expectation> {
    let snapshot = &observed.snapshot;
    let mut witnesses = query.witnesses(snapshot);
    witnesses.retain(|&handle| counts(handle));
    witnesses.sort_by_key(|&handle| !query.holds_of(&snapshot[handle]));
    let expectation = |handle: Handle| {
        let (widget, of) = (&snapshot[handle], step_locator(observed, handle, words));
        let named = || Some(Locator::new(widget.role, Some(words.pattern(&widget.name)?)));
        let flags = WidgetFlag::of(widget);
        match query.topic() {
            QueryTopic::Used => None,
            QueryTopic::Enabled => Some(Expectation::State { of, is: flags[0]? }),
            QueryTopic::Checked => Some(Expectation::State { of, is: flags[1].or(flags[3])? }),
            QueryTopic::Value(text) if text == widget.value => {
                Some(Expectation::Value { of, is: Pattern::Exact(text) })
            }
            QueryTopic::Value(_) => Some(Expectation::Value { of, is: words.pattern(&widget.value)? }),
            QueryTopic::Count(..) if !words.keeps_data => {
                named().map(|of| Expectation::Count { is: of.sighted(snapshot).len(), of })
            }
            _ if widget.modal => words.pattern(&widget.name).map(Expectation::Dialog),
            _ if matches!(widget.role, Role::Window | Role::Dialog) => {
                words.pattern(&widget.name).map(Expectation::Screen)
            }
            _ => named().map(Expectation::Shows),
        }
    };
    witnesses.into_iter().filter_map(expectation).find(|each| each.holds(snapshot))
}
