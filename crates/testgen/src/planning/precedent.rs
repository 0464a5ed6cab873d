//! The stored run's own way to the goals. Where no plan works, it is cut down on the app: it holds whatever the goal
//! rests on, and no fact tells of.

use statewalk_model::chronicle::Chapter;

use super::{Itinerary, Planner, Readings, Source, Stage};

impl Planner {
    /// By the last that the run had seen of each control.
    pub fn has_visited(&self) -> bool {
        self.visits().next().is_some()
    }

    /// For each goal, the moves of the shortest visit that led on to it.
    pub fn precedent(&self) -> Option<Vec<Vec<usize>>> {
        let is_allowed = |made: &usize| self.known.moves.contains(made);
        let mut stages = self.visits().min_by_key(|stages| stages.concat().len())?;
        stages.iter_mut().for_each(|moves| moves.retain(is_allowed));
        Some(stages)
    }

    fn visits(&self) -> impl Iterator<Item = Vec<Vec<usize>>> {
        self.chronicle
            .chapters
            .iter()
            .filter(|chapter| !chapter.is_live)
            .filter_map(|chapter| self.visit(chapter))
    }

    fn visit(&self, chapter: &Chapter) -> Option<Vec<Vec<usize>>> {
        let (chronicle, mut readings) = (&self.chronicle, Readings::default());
        let (mut stages, mut moves) = (Vec::new(), Vec::new());
        for moment in &chapter.moments {
            moves.extend(moment.made);
            readings.used.extend(moment.made.and_then(|made| chronicle.moves[made].action.target));
            for sight in moment.sights.iter().map(|&sight| &chronicle.sights[sight]) {
                readings.take_view(sight);
                readings.take_parts(sight);
            }
            while self.verdict(stages.len(), &readings) == Some(true) {
                readings.used.clear();
                stages.push(std::mem::take(&mut moves));
                if stages.len() == self.goals.len() {
                    return Some(stages);
                }
            }
        }
        None
    }

    /// Of moves that the operators may not allow. Those that they do not are taken to change nothing.
    pub fn itinerary_of(&self, stages: &[Vec<usize>]) -> Itinerary {
        let (chronicle, mut state) = (&self.chronicle, self.task().start.clone());
        let is_inner = |made: &usize| {
            chronicle.moves[*made].places.iter().all(|&place| chronicle.places[place].is_dialog)
        };
        let stage = |moves: &Vec<usize>| {
            for &made in moves {
                let plan = self.as_plan(&state, &[made]).unwrap_or_default();
                state = self.task().after(&state, &plan).unwrap_or_default();
            }
            Stage {
                operators: moves.chunk_by(|_, next| is_inner(next)).map(<[usize]>::to_vec).collect(),
                end: state.clone(),
            }
        };
        Itinerary {
            stages: stages.iter().map(stage).collect(),
            source: Source::Plan,
            probes: Default::default(),
        }
    }
}
