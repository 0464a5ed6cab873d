//! Tries the detours that are bred on the app, since a recording says nothing of where they lead.

mod breeding;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use statewalk_engine::{Result, SameFailure, Session};
use statewalk_model::criteria::AppModel;
use statewalk_model::{Episode, EventId};
use statewalk_ui::{Failure, Gesture, Step};

use crate::generating::TestDraft;
use crate::{PlannedStep, ScriptedGoals, ScriptedTest, SuiteProgress};
use breeding::{DetourBreeder, DetourGenome, DetourResult};

const POPULATION: usize = 10;
const GENERATIONS: usize = 4;

#[derive(Default)]
pub struct NoviceScripts {
    /// The most rewarded first.
    pub scripts: Vec<ScriptedTest>,
    /// Each with the steps after which it was first met.
    pub failures: Vec<(Failure, Vec<Step>)>,
}

/// Stops breeding once `is_late`.
pub fn evolve_novice_scripts(
    session: &mut Session<'_>,
    app: &AppModel<'_>,
    is_late: &dyn Fn() -> bool,
    show: &mut dyn FnMut(SuiteProgress),
) -> Result<NoviceScripts> {
    let planned = |episode: &Episode| episode.steps.iter().map(PlannedStep::of).collect_vec();
    let sessions = app.log.episodes.iter().map(planned).collect_vec();
    let (mut evolved, mut parents) = (NoviceScripts::default(), Vec::new());
    if sessions.is_empty() {
        return Ok(evolved);
    }
    let mut breeder = DetourBreeder::new(sessions.iter().map(Vec::len).collect(), 1);
    let mut visits = BTreeMap::<Vec<EventId>, (usize, ScriptedTest)>::new();
    for generation in 1..=GENERATIONS {
        show(SuiteProgress::Evolving { generation, generations: GENERATIONS });
        for _ in (0..POPULATION).take_while(|_| !is_late()) {
            let genome = if generation == 1 { breeder.founder() } else { breeder.child(&parents) };
            let Some(draft) = TestDraft::begin(session, app, false)? else { return Ok(evolved) };
            let mut novice = NoviceWalk { draft, app, taken: Vec::new(), failures: &mut evolved.failures };
            let detour = novice.walk(&sessions[genome.session], &genome)?;
            if detour.new_events > 0 {
                let events = novice.taken.iter().map(|planned| planned.event).collect();
                let script = novice.taken.into_iter().map(|planned| vec![planned]).collect();
                visits.insert(events, (detour.reward(), script));
            }
            parents.push((detour.reward(), genome));
        }
        parents.sort_by(|one, other| other.cmp(one));
        parents.truncate(POPULATION);
    }
    let best_first = visits.into_values().sorted_by_key(|&(reward, _)| std::cmp::Reverse(reward));
    Ok(NoviceScripts { scripts: best_first.map(|(_, script)| script).collect(), ..evolved })
}

struct NoviceWalk<'w, 'a> {
    draft: TestDraft<'w, 'a>,
    app: &'w AppModel<'w>,
    taken: Vec<PlannedStep>,
    failures: &'w mut Vec<(Failure, Vec<Step>)>,
}

impl NoviceWalk<'_, '_> {
    fn walk(&mut self, expert: &[PlannedStep], genome: &DetourGenome) -> Result<DetourResult> {
        let (before, after) = expert.split_at(genome.deviation);
        let (mut detour, mut new) = (DetourResult::default(), BTreeSet::new());
        if !self.take_all(before)? {
            return Ok(detour);
        }
        for allele in genome.alleles {
            let Some(observed) = self.draft.observed() else { break };
            let offered = self.offered();
            let Some(planned) = offered.get(usize::from(allele) % offered.len().max(1)) else { break };
            if self.take_all(std::slice::from_ref(planned))? {
                detour.steps_in_same_window +=
                    usize::from(self.draft.episode.end().screen == observed.screen);
                if expert.iter().all(|own| own.event != planned.event) {
                    new.insert(planned.event);
                }
            }
        }
        Ok(DetourResult { new_events: new.len(), rejoined: self.rejoin(after)?, ..detour })
    }

    /// Pulls the walk back to the expert's steps: to the next one if it can be taken, or else to a later one.
    fn rejoin(&mut self, rest: &[PlannedStep]) -> Result<bool> {
        for (place, planned) in rest.iter().enumerate() {
            if self.take_all(std::slice::from_ref(planned))? {
                return self.take_all(&rest[place + 1..]);
            }
        }
        Ok(false)
    }

    fn offered(&self) -> Vec<PlannedStep> {
        let events = self.app.log.events.iter().filter(|(_, event)| event.is_of_the_app());
        let steps = events.map(|(&id, event)| PlannedStep::new(id, &event.step));
        let staying = steps.filter(|planned| planned.step.gesture != Gesture::CloseWindow);
        staying.filter(|planned| self.draft.action(planned).is_some()).collect()
    }

    fn take_all(&mut self, planned_steps: &[PlannedStep]) -> Result<bool> {
        for planned in planned_steps {
            if !self.draft.take(planned, &mut ScriptedGoals::new(self.app.log, Vec::new()))? {
                return Ok(false);
            }
            self.taken.push(planned.clone());
            for failure in self.draft.failures.drain(..) {
                if self.failures.iter().all(|(known, _)| !known.is_same(&failure)) {
                    let steps = self.draft.episode.steps.iter().map(|logged| Step::clone(&logged.step));
                    self.failures.push((failure, steps.collect()));
                }
            }
        }
        Ok(true)
    }
}
