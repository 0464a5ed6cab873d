//! Tries the detours that are bred on the app, since a recording says nothing of where they lead.

mod breeding;

use std::collections::{BTreeMap, BTreeSet};

use statewalk_engine::{Result, SameFailure, Session};
use statewalk_model::criteria::AppModel;
use statewalk_model::{EventId, ObservedScreen};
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
    let episodes = app.log.episodes.iter();
    let sessions: Vec<Vec<_>> =
        episodes.map(|episode| episode.steps.iter().map(PlannedStep::of).collect()).collect();
    let (mut evolved, mut parents) = (NoviceScripts::default(), Vec::new());
    if sessions.is_empty() {
        return Ok(evolved);
    }
    let mut breeder = DetourBreeder::new(sessions.iter().map(Vec::len).collect(), 1);
    let mut visits = BTreeMap::<Vec<EventId>, (usize, Vec<PlannedStep>)>::new();
    for generation in 1..=GENERATIONS {
        show(SuiteProgress::Evolving { generation, generations: GENERATIONS });
        for _ in (0..POPULATION).take_while(|_| !is_late()) {
            let genome = if generation == 1 { breeder.founder() } else { breeder.child(&parents) };
            let Some(draft) = TestDraft::begin(session, app, false)? else { return Ok(evolved) };
            let mut novice = NoviceWalk { draft, app, taken: Vec::new(), failures: &mut evolved.failures };
            let detour = novice.walk(&sessions[genome.session], &genome)?;
            if detour.new_events > 0 {
                visits.insert(
                    novice.taken.iter().map(|planned| planned.event).collect(),
                    (detour.reward(), novice.taken),
                );
            }
            parents.push((detour.reward(), genome));
        }
        parents.sort_by(|one, other| other.cmp(one));
        parents.truncate(POPULATION);
    }
    let mut visits: Vec<_> = visits.into_values().collect();
    visits.sort_by_key(|&(reward, _)| std::cmp::Reverse(reward));
    evolved.scripts =
        visits.into_iter().map(|(_, walk)| walk.into_iter().map(|planned| vec![planned]).collect()).collect();
    Ok(evolved)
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
            let offered = self.offered(&observed);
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

    fn offered(&self, observed: &ObservedScreen) -> Vec<PlannedStep> {
        let events = self.app.log.events.iter().filter(|(_, event)| event.is_of_the_app());
        let planned_steps = events
            .filter(|(_, event)| event.step.gesture != Gesture::CloseWindow)
            .filter_map(|(&id, event)| {
                let planned = PlannedStep { event: id, step: event.step.clone(), ticks: None };
                planned.action(event, observed, &self.draft.words).map(|_| planned)
            });
        planned_steps.collect()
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
