//! Plans tests that lead to a goal, and learns from their results. The planner only proposes. The caller tries each
//! [`StagedPlan`] on the app, adds what it saw to the history, and says whether the plan worked.

mod alternatives;
mod attempt;
mod checking;
mod detours;
mod experiments;
mod precedent;
mod testing;

use std::collections::{BTreeSet, HashMap, HashSet};

use statewalk_model::moves::MoveHistory;
use statewalk_model::queries::PlanGoal;
use statewalk_pddl::search::{FactId, GroundLiteral, NoPlan, Plan, PlanningState, PlanningTask, Subgoal};
use statewalk_pddl::{Atom, Condition, Grounding, GroundingError};
use statewalk_ui::Gesture;

use crate::operators::{DomainEdits, FactKind, LearnedOperators, clauses};
use alternatives::{CandidatePlan, PlanFinder, SearchBreadth};

pub use alternatives::PlanSource;
pub use testing::{PlanSearch, PlannedTests};

/// A move costs this much more for each plan that has failed at it, and more again if it counts on luck.
const FAILURE_COST: u32 = 2;
const HOPE_COST: u32 = 6;
/// After this many misses in a row, being like a test is worth more than differing from it.
const CAUTIOUS: f64 = 2.5;

pub type DeadlineCheck<'l> = &'l dyn Fn() -> bool;

/// A plan with one stage for each goal in turn.
#[derive(Clone, Default)]
pub struct StagedPlan {
    pub stages: Vec<PlanStage>,
    pub source: PlanSource,
    /// The controls that open the menus in which the plan's facts show.
    pub probes: BTreeSet<usize>,
}

#[derive(Clone)]
pub struct PlanStage {
    /// Each operator is one move, or else the move that opens a dialog and the moves in that dialog.
    pub operators: Vec<Vec<usize>>,
    /// The state in which it is expected to end.
    pub end: PlanningState,
}

impl PlanStage {
    pub fn moves(&self) -> Vec<usize> {
        self.operators.concat()
    }
}

/// Where a plan went wrong.
#[derive(Clone, Copy, Debug)]
pub struct FailedPlanStep {
    pub stage: usize,
    /// The move that could not be made. If there is none, all were made and the goal did not hold.
    pub at: Option<usize>,
}

struct GroundedOperators {
    operators: LearnedOperators,
    grounding: Grounding,
    /// The move of each operator.
    moves: Vec<usize>,
    /// The facts that say which page and dialog are on top.
    located: HashSet<FactId>,
    has_hopes: bool,
}

pub struct Planner {
    pub history: MoveHistory,
    /// The goals to pass through, and then the goal to end at.
    pub goals: Vec<PlanGoal>,
    keeps_data: bool,
    domain_edits: Option<DomainEdits>,
    known: GroundedOperators,
    record: PlanRecord,
}

/// What has been tried on the app so far.
#[derive(Default)]
struct PlanRecord {
    /// For each stage, the moves of each failed plan, and whether any plan that starts with them is ruled out too.
    spent: Vec<Vec<(Vec<usize>, bool)>>,
    /// The last stages of the tests so far.
    worked: Vec<Vec<usize>>,
    /// The earlier stages, which all tests share.
    stem: Vec<Vec<usize>>,
    failures: HashMap<usize, u32>,
    /// How often each move has been the subject of an experiment.
    experiments: HashMap<usize, usize>,
    /// The episodes whose paths to the goals have been proposed, either whole or from their last reload.
    retraced: HashSet<(usize, bool)>,
}

impl GroundedOperators {
    fn new(
        history: &MoveHistory,
        operators: LearnedOperators,
        domain_edits: Option<&DomainEdits>,
        has_hopes: bool,
    ) -> Result<Self, GroundingError> {
        let mut written = operators.write(history, has_hopes);
        if let Some(domain_edits) = domain_edits {
            written = domain_edits.apply(written);
        }
        let mut grounding = Grounding::new(&written.domain, &written.problem(Condition::TRUE), &|| false)?;
        grounding.task.inside =
            grounding.fact(&Atom::new("modal", &[])).map(|fact| GroundLiteral::new(fact, true));
        let mut moves = Vec::new();
        for operator in &mut grounding.task.operators {
            let origin = &written.origins[operator.action];
            let made = &history.moves[origin.made];
            let is_plain = made.edits || made.action.gesture == Gesture::Click;
            let extras = [
                (!is_plain, 1),
                (!made.cancels, 1),
                (made.writes, 1),
                (made.fails, 4),
                (origin.is_hope, HOPE_COST),
                (true, (origin.cases as u32 / 3).min(3)),
            ];
            operator.cost =
                2 + extras.iter().filter(|(applies, _)| *applies).map(|(_, cost)| cost).sum::<u32>();
            moves.push(origin.made);
        }
        let places = operators.kinds().iter().filter(|kind| kind.is_location());
        let flags = ["modal", "edited"].map(|flag| Atom::new(flag, &[]));
        let atoms = places.map(|&kind| operators.atom(kind)).chain(flags);
        let located = atoms.filter_map(|atom| grounding.fact(&atom)).collect();
        Ok(Self { operators, grounding, moves, located, has_hopes })
    }
}

impl Planner {
    /// The `operators` must have been learned from this history, which must have the goals' queries.
    pub fn new(
        history: MoveHistory,
        operators: LearnedOperators,
        goals: Vec<PlanGoal>,
        keeps_data: bool,
        domain_edits: Option<DomainEdits>,
    ) -> Result<Self, GroundingError> {
        let known = GroundedOperators::new(&history, operators, domain_edits.as_ref(), false)?;
        let record = PlanRecord { spent: vec![Vec::new(); goals.len()], ..PlanRecord::default() };
        Ok(Self { history, goals, keeps_data, domain_edits, known, record })
    }

    /// Learns the operators again from the whole history.
    pub fn learn(&mut self) {
        self.learn_with(false);
    }

    /// Learns again, and lets plans count on what moves have done only at times. Returns whether that is new.
    pub fn hope(&mut self) -> bool {
        !self.known.has_hopes && self.learn_with(true)
    }

    /// The old operators are kept if the new ones are too large to ground.
    fn learn_with(&mut self, has_hopes: bool) -> bool {
        let operators = LearnedOperators::learn(&self.history, self.keeps_data);
        let known = GroundedOperators::new(&self.history, operators, self.domain_edits.as_ref(), has_hopes);
        let Ok(known) = known else { return false };
        self.known = known;
        for (operator, made) in self.known.grounding.task.operators.iter_mut().zip(&self.known.moves) {
            operator.cost += self.record.failures.get(made).copied().unwrap_or(0);
        }
        true
    }

    pub fn operators(&self) -> &LearnedOperators {
        &self.known.operators
    }

    /// Whether a person has left the move in. A move that is newer than the operators cannot have been taken out.
    fn allows(&self, made: usize) -> bool {
        self.known.moves.contains(&made) || self.operators().experience(made).is_none()
    }

    fn task(&self) -> &PlanningTask {
        &self.known.grounding.task
    }

    /// Returns the clauses of a goal, each named as it was written.
    fn clauses_of(&mut self, stage: usize) -> Vec<Subgoal> {
        let whole = &self.goals[stage].formula;
        let GroundedOperators { operators, grounding, .. } = &mut self.known;
        let mut goals = Vec::new();
        for clause in clauses(whole) {
            let test = grounding.condition(&operators.goal(&self.history, clause));
            goals.push(Subgoal { name: clause.to_string(), test });
        }
        for places in operators.scopes(&self.history, whole) {
            let test = grounding.condition(&operators.at(&self.history, places.iter().copied()));
            goals.push(Subgoal { name: "a place where that shows".to_owned(), test });
        }
        goals
    }

    /// Returns the cheapest untried plan or, once there is a test, the plan that differs most from the tests. It
    /// returns nothing if all plans have been tried. `may_detour` allows steps that the goal does not need. The more
    /// `misses` there have been in a row, the nearer it keeps to what has worked.
    pub fn propose(
        &mut self,
        may_detour: bool,
        misses: usize,
        is_late: DeadlineCheck<'_>,
    ) -> Result<Option<StagedPlan>, NoPlan> {
        let (mut staged, mut start) = (StagedPlan::default(), self.task().start.clone());
        for stage in 0..self.goals.len() {
            let goals = self.clauses_of(stage);
            let narrow = self.task().pruned(&start, &goals, None)?;
            let worked = if stage + 1 == self.goals.len() { &self.record.worked[..] } else { &[] };
            let is_open = |moves: &[usize]| self.is_open(stage, moves);
            let plans: Vec<_> = worked.iter().filter_map(|moves| self.as_plan(&start, moves)).collect();
            let finder = PlanFinder {
                whole: self.task(),
                start: &start,
                goals: &goals,
                narrow: &narrow,
                moves: &self.known.moves,
                located: &self.known.located,
                is_open: &is_open,
                tests: worked,
                worked: &plans,
                daring: 1.0 - misses as f64 / CAUTIOUS,
                is_late,
            };
            let breadth = match worked {
                [] if self.record.spent[stage].is_empty() => SearchBreadth::Best,
                [_, ..] if may_detour => SearchBreadth::Detours,
                _ => SearchBreadth::Alternatives,
            };
            let found = match self.record.stem.get(stage).and_then(|moves| self.as_plan(&start, moves)) {
                Some(plan) => Some(CandidatePlan { plan, source: PlanSource::Plan }),
                None => finder.next(breadth)?,
            };
            let Some(CandidatePlan { plan, source }) = found else { return Ok(None) };
            let end = self.task().after(&start, &plan).unwrap_or_else(|| start.clone());
            let units = alternatives::fold(self.task(), &start, &plan).into_iter();
            let planned = PlanStage { operators: units.map(|steps| finder.moves_of(steps)).collect(), end };
            start.clone_from(&planned.end);
            for control in 0..self.history.controls.len() {
                let used = self.known.grounding.fact(&self.known.operators.used(control));
                used.into_iter().for_each(|fact| start.set(GroundLiteral::new(fact, false)));
            }
            staged.probes.extend(self.menus_of(&narrow));
            staged.stages.push(planned);
            staged.source = source;
        }
        Ok(Some(staged))
    }

    /// Whether these moves have neither failed for the stage nor become a test.
    fn is_open(&self, stage: usize, moves: &[usize]) -> bool {
        let is_spent = |(spent, is_stem): &(Vec<usize>, bool)| {
            if *is_stem { moves.starts_with(spent) } else { moves == spent }
        };
        let is_test = stage + 1 == self.goals.len() && self.record.worked.iter().any(|test| test == moves);
        !is_test && !self.record.spent[stage].iter().any(is_spent)
    }

    /// Returns nothing if the operators no longer allow these moves.
    fn as_plan(&self, start: &PlanningState, moves: &[usize]) -> Option<Plan> {
        let mut state = start.clone();
        let step = |made: &usize| {
            let mut own =
                self.task().operators.iter().filter(|operator| self.known.moves[operator.id] == *made);
            let (step, next) = own.find_map(|operator| Some((operator.id, operator.after(&state)?)))?;
            state = next;
            Some(step)
        };
        moves.iter().map(step).collect()
    }

    fn menus_of(&self, narrow: &PlanningTask) -> Vec<usize> {
        let (operators, names) = (self.operators(), narrow.facts.iter().collect::<BTreeSet<_>>());
        let opener = |&kind: &FactKind| {
            let opener = self.history.controls[kind.control()?].opener?;
            names.contains(&operators.atom(kind).to_string()).then_some(opener)
        };
        operators.kinds().iter().filter_map(opener).collect()
    }

    pub fn has_worked(&mut self, staged: &StagedPlan) {
        self.record.stem = staged.stages.iter().map(PlanStage::moves).collect();
        self.record.worked.extend(self.record.stem.pop());
    }

    /// The plan is not proposed again, and its moves cost more after the next learning.
    pub fn has_failed(&mut self, staged: &StagedPlan, FailedPlanStep { stage, at }: FailedPlanStep) {
        let mut moves = staged.stages[stage].moves();
        moves.truncate(at.map_or(moves.len(), |at| at + 1));
        let (blamed, cost) =
            if at.is_some() { (moves.len().saturating_sub(2), FAILURE_COST) } else { (0, 1) };
        moves[blamed..].iter().for_each(|&made| *self.record.failures.entry(made).or_default() += cost);
        self.record.spent[stage].push((moves, at.is_some()));
    }
}
