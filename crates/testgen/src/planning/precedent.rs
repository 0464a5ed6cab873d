//! A way to the goals that the run or an experiment has come upon. Where no plan works, it is cut down on the app: it holds whatever the goal
//! rests on, and no fact tells of.

use statewalk_model::chronicle::Chapter;

use super::{Itinerary, Planner, Readings, Source, Stage};

const MOST_VISITS: usize = 8;

impl Planner {
    /// Whether the stored run has met the goals in their order, by the last that it had seen of each control.
    pub fn has_visited(&self) -> bool {
        self.chronicle.chapters.iter().any(|chapter| !chapter.is_live && self.visit(chapter).is_some())
    }

    /// For each goal, the moves that led on to it in the shortest visit that has not been given yet.
    pub fn precedent(&mut self) -> Option<Vec<Vec<usize>>> {
        let visits = self
            .chronicle
            .chapters
            .iter()
            .enumerate()
            .filter_map(|(number, chapter)| Some((number, self.visit(chapter)?)));
        let ways = visits.flat_map(|(number, stages)| {
            // What came before a reload may be lost, or kept on the server.
            let jump =
                stages[0].iter().rposition(|&made| self.chronicle.moves[made].action.gesture.is_jump());
            let since =
                jump.map(|jump| ((number, true), [&[stages[0][jump..].to_vec()], &stages[1..]].concat()));
            since.into_iter().chain([((number, false), stages)])
        });
        let new = ways.filter(|(key, _)| !self.retraced.contains(key) && self.retraced.len() < MOST_VISITS);
        let (key, stages) = new.min_by_key(|(_, stages)| stages.concat().len())?;
        self.retraced.insert(key);
        let sound = |moves: &Vec<usize>| {
            moves
                .iter()
                .filter_map(|&made| self.chronicle.sound_version(made))
                .filter(|made| self.allows(*made))
                .collect()
        };
        Some(stages.iter().map(sound).collect())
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

    /// The first test with one operator moved, or else with a round trip before it, where the operators cannot say why
    /// that test works.
    pub fn variation(&self) -> Option<Itinerary> {
        let (first, stage) = (self.worked.first()?, self.goals.len() - 1);
        let with = |last: Vec<usize>| self.itinerary_of(&[&self.stem[..], &[last]].concat());
        let mut own = with(first.clone()).stages;
        let units = own.pop()?.operators;
        let start = own.last().map_or(&self.task().start, |stage| &stage.end);
        let swapped = (1..units.len()).map(|place| {
            let mut order = units.clone();
            order.swap(place - 1, place);
            (order.concat(), Source::Linearisation)
        });
        let operators = &self.task().operators;
        let trips = operators
            .iter()
            .filter_map(|out| Some((out, out.after(start).filter(|there| there != start)?)))
            .flat_map(|(out, there)| {
                let backs =
                    operators.iter().filter(move |back| back.after(&there).as_ref() == Some(start)).take(1);
                backs.map(|back| {
                    (
                        [&[self.known.moves[out.id], self.known.moves[back.id]], &first[..]].concat(),
                        Source::Detour,
                    )
                })
            });
        let is_possible =
            |moves: &[usize]| self.as_plan(start, moves).is_some() || self.as_plan(start, first).is_none();
        let (moves, source) =
            swapped.chain(trips).find(|(moves, _)| self.is_open(stage, moves) && is_possible(moves))?;
        Some(Itinerary { source, ..with(moves) })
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
