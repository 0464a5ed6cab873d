//! Whether a goal holds on the app. A control that is out of sight is looked at, by moves that leave it as it is.

use std::collections::{BTreeSet, HashMap, HashSet};

use statewalk_model::Scene;
use statewalk_model::asking::{Query, Topic};
use statewalk_model::chronicle::{Chronicle, Sight};
use statewalk_pddl::search::{self, Manner, Operator, Searcher, State};
use statewalk_ui::{Expectation, Flag, Handle, Locator, Pattern, Role};

use super::alternatives::{MOST_STATES, within};
use super::{IsLate, Planner};
use crate::{Words, for_step};

/// What has been seen of the goals' queries, with no move between that could change it.
#[derive(Default)]
pub struct Readings {
    view: Vec<usize>,
    /// Where that was read.
    place: usize,
    /// By part, the queries that hold of it.
    parts: HashMap<usize, Vec<usize>>,
    pub used: BTreeSet<usize>,
}

impl Readings {
    /// Of a sight with no menu open, all but its controls.
    pub fn take_view(&mut self, sight: &Sight) {
        if sight.menus.is_empty() {
            (self.view, self.place) = (sight.readings.clone(), sight.place());
        }
    }

    /// Returns those that are new.
    pub fn take_parts(&mut self, sight: &Sight) -> Vec<usize> {
        let new = sight.parts.keys().copied().filter(|part| !self.parts.contains_key(part)).collect();
        self.parts.extend(sight.parts.iter().map(|(&part, sighting)| (part, sighting.meets.clone())));
        new
    }

    /// For a part that was looked for. If it was not there, nothing holds of it.
    pub fn close(&mut self, part: usize) {
        self.parts.entry(part).or_default();
    }

    fn of(&self, chronicle: &Chronicle, query: &Query) -> Option<bool> {
        let number = chronicle.number_of(query);
        let parts = &chronicle.asked[number].parts;
        match query.topic() {
            Topic::Used => Some(!parts.is_disjoint(&self.used)),
            Topic::Count(operator, limit) => operator.accepts((*self.view.get(number)? as i64).cmp(&limit)),
            _ if !chronicle.is_of_parts(number) => Some(*self.view.get(number)? > 0),
            _ if parts.iter().any(|part| self.parts.get(part).is_some_and(|met| met.contains(&number))) => {
                Some(true)
            }
            _ => parts.iter().all(|part| self.parts.contains_key(part)).then_some(false),
        }
    }
}

impl Planner {
    pub fn verdict(&self, stage: usize, readings: &Readings) -> Option<bool> {
        let formula = &self.goals[stage].formula;
        let holds = formula.value(&|query| readings.of(&self.chronicle, query))?;
        // Where every query finds something, none holds for want of sight.
        let finds = |query: &&Query| {
            let asked = self.chronicle.number_of(query);
            self.chronicle.is_of_parts(asked) || readings.view.get(asked) > Some(&0)
        };
        let may_show =
            |places: &&BTreeSet<usize>| places.contains(&readings.place) || formula.atoms().iter().all(finds);
        Some(holds && self.operators().scopes(&self.chronicle, formula).iter().all(may_show))
    }

    /// The part to look at next: one in this place, and one of which the query should hold, before others.
    pub fn unseen(
        &mut self,
        stage: usize,
        readings: &Readings,
        state: &State,
        place: usize,
    ) -> Option<usize> {
        let (chronicle, known) = (&self.chronicle, &mut self.known);
        let open = self.goals[stage]
            .formula
            .atoms()
            .into_iter()
            .filter(|query| readings.of(chronicle, query).is_none());
        let parts = open
            .map(|query| chronicle.number_of(query))
            .flat_map(|asked| chronicle.asked[asked].parts.iter().map(move |&part| (asked, part)));
        let best =
            parts.filter(|(_, part)| !readings.parts.contains_key(part)).min_by_key(|&(asked, part)| {
                let is_expected = known.operators.knows(part)
                    && known
                        .grounding
                        .condition(&known.operators.of_part(chronicle, asked, part))
                        .holds(state);
                (!chronicle.parts[part].places.contains(&place), !is_expected)
            });
        best.map(|(_, part)| part)
    }

    /// The moves to where a part is, or else to the `place`. `state` follows them.
    pub fn harmless_way(
        &mut self,
        stage: usize,
        state: &mut State,
        part: Option<usize>,
        place: usize,
        is_late: IsLate<'_>,
    ) -> Option<Vec<usize>> {
        let own = self.parts_of(stage);
        let (operators, grounding) = (&self.known.operators, &mut self.known.grounding);
        let free = &self.known.located;
        let mut kept = HashSet::new();
        own.iter().for_each(|goal| {
            goal.test.for_each(&mut |lit| kept.extend((!free.contains(&lit.fact())).then_some(lit)))
        });
        let places = part.map_or(BTreeSet::from([place]), |part| self.chronicle.parts[part].places.clone());

        let goals = [search::Goal {
            name: String::new(),
            test: grounding.condition(&operators.at(&self.chronicle, places)),
        }];
        let is_harmless = |operator: &Operator| {
            let mut changed = operator.changes.iter().flat_map(|change| &change.literals);
            let made = &self.chronicle.moves[self.known.moves[operator.id]];
            !made.edits
                && !changed.any(|&lit| !lit.holds(state) && (kept.contains(&lit) || kept.contains(&!lit)))
        };
        // The operators may be wrong about what a mere step from place to place changes.
        let only_walks = |operator: &Operator| {
            let made = &self.chronicle.moves[self.known.moves[operator.id]];
            !made.edits && !made.sends && !made.writes && !operators.stays(self.known.moves[operator.id])
        };
        let narrowed =
            |keeps: &dyn Fn(&Operator) -> bool| grounding.task.narrowed(state, &goals, Some(keeps)).ok();
        let task = narrowed(&is_harmless).or_else(|| narrowed(&only_walks))?;
        let plan =
            Searcher::new(&task).search(Manner::Cheapest, &[], &within(MOST_STATES, is_late)).ok()??;
        let plan: Vec<_> = plan.iter().map(|&step| task.operators[step].id).collect();
        *state = grounding.task.after(state, &plan)?;
        Some(plan.iter().map(|&step| self.known.moves[step]).collect())
    }
}

/// What a test is to expect of a query on this scene, of the widgets that `counts` allows.
pub fn expectations(
    query: &Query,
    scene: &Scene,
    words: &Words,
    counts: &dyn Fn(Handle) -> bool,
) -> Vec<Expectation> {
    let snapshot = &scene.snapshot;
    let mut witnesses: Vec<_> =
        query.witnesses(snapshot).into_iter().filter(|&handle| counts(handle)).collect();
    witnesses.sort_by_key(|&handle| !query.holds_of(&snapshot[handle]));
    let expectation = |handle: Handle| {
        let (widget, of) = (&snapshot[handle], for_step(scene, handle, words));
        let named = || Some(Locator::new(widget.role, Some(words.pattern(&widget.name)?)));
        let flags = Flag::of(widget);
        match query.topic() {
            Topic::Used => None,
            Topic::Enabled => Some(Expectation::State { of, is: flags[0]? }),
            Topic::Checked => Some(Expectation::State { of, is: flags[1].or(flags[3])? }),
            Topic::Value(text) if text == widget.value => {
                Some(Expectation::Value { of, is: Pattern::Exact(text) })
            }
            Topic::Value(_) => Some(Expectation::Value { of, is: words.pattern(&widget.value)? }),
            Topic::Count(..) if !words.keeps_data => {
                named().map(|of| Expectation::Count { is: of.sighted(snapshot).len(), of })
            }
            _ if widget.modal => words.pattern(&widget.name).map(Expectation::Dialog),
            _ if matches!(widget.role, Role::Window | Role::Dialog) => {
                words.pattern(&widget.name).map(Expectation::Screen)
            }
            _ => named().map(Expectation::Shows),
        }
    };
    witnesses.into_iter().filter_map(expectation).filter(|each| each.holds(snapshot)).take(1).collect()
}
