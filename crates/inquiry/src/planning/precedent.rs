//! Reuses a path to the goals that the run or an experiment happened to take. Where no plan works, that path is
//! shortened on the app, since it includes whatever hidden state the goal depends on.

use statewalk_model::moves::MoveEpisode;

use super::checking::GoalReadings;
use super::{PlanSource, PlanStage, Planner, StagedPlan};

const MOST_VISITS: usize = 8;

impl Planner {
    /// Whether the stored run has met the goals in their order, judged by what it had last seen of each control.
    pub fn has_visited(&self) -> bool {
        self.history.episodes.iter().any(|episode| !episode.is_live && self.visit(episode).is_some())
    }

    /// Returns the moves to each goal on the shortest such path that has not been proposed yet.
    pub fn precedent(&mut self) -> Option<Vec<Vec<usize>>> {
        let episodes = self.history.episodes.iter().enumerate();
        let visits = episodes.filter_map(|(number, episode)| Some((number, self.visit(episode)?)));
        let paths = visits.flat_map(|(number, stages)| {
            // What came before a reload may be lost, or kept on the server.
            let jump = stages[0].iter().rposition(|&made| self.history.moves[made].action.gesture.is_jump());
            let since =
                jump.map(|jump| ((number, true), [&[stages[0][jump..].to_vec()], &stages[1..]].concat()));
            since.into_iter().chain([((number, false), stages)])
        });
        let retraced = &self.record.retraced;
        let new = paths.filter(|(key, _)| !retraced.contains(key) && retraced.len() < MOST_VISITS);
        let (key, stages) = new.min_by_key(|(_, stages)| stages.concat().len())?;
        self.record.retraced.insert(key);
        let sound = |moves: &Vec<usize>| {
            let versions = moves.iter().filter_map(|&made| self.history.sound_version(made));
            versions.filter(|made| self.allows(*made)).collect()
        };
        Some(stages.iter().map(sound).collect())
    }

    fn visit(&self, episode: &MoveEpisode) -> Option<Vec<Vec<usize>>> {
        let (history, mut readings) = (&self.history, GoalReadings::default());
        let (mut stages, mut moves) = (Vec::new(), Vec::new());
        for result in &episode.results {
            moves.extend(result.made);
            readings.used.extend(result.made.and_then(|made| history.moves[made].action.target));
            for visible in result.states.iter().map(|&visible| &history.states[visible]) {
                readings.take_view(visible);
                readings.take_controls(visible);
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

    /// Varies the first test where the operators cannot say why it works. It moves one operator, or adds a round trip.
    pub fn variation(&self) -> Option<StagedPlan> {
        let (first, stage) = (self.record.worked.first()?, self.goals.len() - 1);
        let with = |last: Vec<usize>| self.staged_plan_of(&[&self.record.stem[..], &[last]].concat());
        let mut own = with(first.clone()).stages;
        let units = own.pop()?.operators;
        let start = own.last().map_or(&self.task().start, |stage| &stage.end);
        let swapped = (1..units.len()).map(|place| {
            let mut order = units.clone();
            order.swap(place - 1, place);
            (order.concat(), PlanSource::Linearisation)
        });
        let (operators, moves) = (&self.task().operators, &self.known.moves);
        let trips = operators.iter().filter_map(|out| {
            let there = out.after(start).filter(|there| there != start)?;
            let back = operators.iter().find(|back| back.after(&there).as_ref() == Some(start))?;
            Some(([&[moves[out.id], moves[back.id]], &first[..]].concat(), PlanSource::Detour))
        });
        let is_possible =
            |moves: &[usize]| self.as_plan(start, moves).is_some() || self.as_plan(start, first).is_none();
        let (moves, source) =
            swapped.chain(trips).find(|(moves, _)| self.is_open(stage, moves) && is_possible(moves))?;
        Some(StagedPlan { source, ..with(moves) })
    }

    /// Makes a plan of given moves. Those that the operators do not allow are assumed to change nothing.
    pub fn staged_plan_of(&self, stages: &[Vec<usize>]) -> StagedPlan {
        let (history, mut state) = (&self.history, self.task().start.clone());
        let is_inner =
            |made: &usize| history.moves[*made].places.iter().all(|&place| history.places[place].is_dialog);
        let stage = |moves: &Vec<usize>| {
            for &made in moves {
                let plan = self.as_plan(&state, &[made]).unwrap_or_default();
                state = self.task().after(&state, &plan).unwrap_or_default();
            }
            let operators = moves.chunk_by(|_, next| is_inner(next)).map(<[usize]>::to_vec).collect();
            PlanStage { operators, end: state.clone() }
        };
        StagedPlan { stages: stages.iter().map(stage).collect(), ..StagedPlan::default() }
    }
}
