//! Tries the detours that `testgen::novice` breeds on the app, since a recording says nothing of where they lead.

use std::collections::{BTreeMap, BTreeSet};

use statewalk_engine::Session;
use statewalk_model::{EventId, Scene};
use statewalk_testgen::novice::{Breeder, Detour, Genome};
use statewalk_testgen::{Chart, Script, Scripted, Wish};
use statewalk_ui::{Failure, Gesture, Step};

use crate::draft::TestDraft;
use crate::{JobProgress, Result};

const POPULATION: usize = 10;
const GENERATIONS: usize = 4;

#[derive(Default)]
pub struct NoviceScripts {
    /// The most rewarded first.
    pub scripts: Vec<Script>,
    /// Each with the steps after which it was first met.
    pub failures: Vec<(Failure, Vec<Step>)>,
}

/// Stops breeding once `is_late`.
pub fn evolve_novice_scripts(
    session: &mut Session<'_>,
    chart: &Chart<'_>,
    is_late: &dyn Fn() -> bool,
    show: &mut dyn FnMut(JobProgress),
) -> Result<NoviceScripts> {
    let episodes = chart.journal.episodes.iter();
    let sessions: Vec<Vec<_>> =
        episodes.map(|episode| episode.strides.iter().map(Wish::of).collect()).collect();
    let (mut evolved, mut parents) = (NoviceScripts::default(), Vec::new());
    if sessions.is_empty() {
        return Ok(evolved);
    }
    let mut breeder = Breeder::new(sessions.iter().map(Vec::len).collect(), 1);
    let mut walks = BTreeMap::<Vec<EventId>, (usize, Vec<Wish>)>::new();
    for generation in 1..=GENERATIONS {
        show(JobProgress::Evolving { generation, generations: GENERATIONS });
        for _ in (0..POPULATION).take_while(|_| !is_late()) {
            let genome = if generation == 1 { breeder.founder() } else { breeder.child(&parents) };
            let Some(draft) = TestDraft::begin(session, chart, false)? else { return Ok(evolved) };
            let mut novice = NoviceWalk { draft, chart, taken: Vec::new(), failures: &mut evolved.failures };
            let detour = novice.walk(&sessions[genome.session], &genome)?;
            if detour.new_events > 0 {
                walks.insert(
                    novice.taken.iter().map(|wish| wish.event).collect(),
                    (detour.reward(), novice.taken),
                );
            }
            parents.push((detour.reward(), genome));
        }
        parents.sort_by(|one, other| other.cmp(one));
        parents.truncate(POPULATION);
    }
    let mut walks: Vec<_> = walks.into_values().collect();
    walks.sort_by_key(|&(reward, _)| std::cmp::Reverse(reward));
    evolved.scripts =
        walks.into_iter().map(|(_, walk)| walk.into_iter().map(|wish| vec![wish]).collect()).collect();
    Ok(evolved)
}

struct NoviceWalk<'w, 'a> {
    draft: TestDraft<'w, 'a>,
    chart: &'w Chart<'w>,
    taken: Vec<Wish>,
    failures: &'w mut Vec<(Failure, Vec<Step>)>,
}

impl NoviceWalk<'_, '_> {
    fn walk(&mut self, expert: &[Wish], genome: &Genome) -> Result<Detour> {
        let (before, after) = expert.split_at(genome.deviation);
        let (mut detour, mut new) = (Detour::default(), BTreeSet::new());
        if !self.take_all(before)? {
            return Ok(detour);
        }
        for allele in genome.alleles {
            let Some(scene) = self.draft.scene() else { break };
            let offered = self.offered(&scene);
            let Some(wish) = offered.get(usize::from(allele) % offered.len().max(1)) else { break };
            if self.take_all(std::slice::from_ref(wish))? {
                detour.steps_in_same_window += usize::from(self.draft.episode.end().screen == scene.screen);
                if expert.iter().all(|own| own.event != wish.event) {
                    new.insert(wish.event);
                }
            }
        }
        Ok(Detour { new_events: new.len(), rejoined: self.rejoin(after)?, ..detour })
    }

    /// Pulls the walk back to the expert's steps: to the next one if it can be taken, or else to a later one.
    fn rejoin(&mut self, rest: &[Wish]) -> Result<bool> {
        for (place, wish) in rest.iter().enumerate() {
            if self.take_all(std::slice::from_ref(wish))? {
                return self.take_all(&rest[place + 1..]);
            }
        }
        Ok(false)
    }

    fn offered(&self, scene: &Scene) -> Vec<Wish> {
        let events = self.chart.journal.events.iter().filter(|(_, event)| event.is_of_the_app());
        let wishes = events.filter(|(_, event)| event.step.gesture != Gesture::CloseWindow).filter_map(
            |(&id, event)| {
                let wish = Wish { event: id, step: event.step.clone(), ticks: None };
                wish.action(event, scene, &self.draft.words).map(|_| wish)
            },
        );
        wishes.collect()
    }

    fn take_all(&mut self, wishes: &[Wish]) -> Result<bool> {
        for wish in wishes {
            if !self.draft.take(wish, &mut Scripted::new(self.chart.journal, Vec::new()))? {
                return Ok(false);
            }
            self.taken.push(wish.clone());
            for failure in self.draft.failures.drain(..) {
                if self.failures.iter().all(|(known, _)| !known.is_same(&failure)) {
                    let steps = self.draft.episode.strides.iter().map(|stride| stride.step.clone());
                    self.failures.push((failure, steps.collect()));
                }
            }
        }
        Ok(true)
    }
}
