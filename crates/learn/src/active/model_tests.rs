//! Draws tests from a learned model, and finds one that the system does not follow.
//!
//! A test may also hold inputs that the model lacks, since the system must then refuse them.

use itertools::{Itertools, iproduct};
use pathfinding::prelude::{build_path, dijkstra_all};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::feedback::ExperimentRunner;
use super::{InputId, InputWord, Result, SystemResponse};
use crate::automata::diagram::{DiagramEdge, StateDiagram};

/// How long a walk over the model grows.
const WALK_LENGTH: usize = 12;
const LONGEST_END: usize = 3;
/// The share of a random walk's inputs that are any at all, and not those that the model offers.
const ANY_INPUT: f64 = 0.15;

/// A test of the model that the system failed.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct ModelRefutation {
    pub inputs: Vec<String>,
    pub expected: String,
    pub seen: String,
}

#[derive(Clone, Copy)]
pub struct ModelTests {
    /// How often each input is repeated from each state. Hidden state is often a counter.
    pub repeats: usize,
    /// How many random walks there are for each state and input.
    pub walks: usize,
    pub seed: u64,
    /// Whether the learner is to see the tests that have been run.
    pub are_logged: bool,
}

/// A model in terms of the system's inputs.
struct TestedModel<'m> {
    starts: Vec<usize>,
    leaving: Vec<Vec<(InputId, &'m DiagramEdge)>>,
}

impl<'m> TestedModel<'m> {
    fn new(model: &'m StateDiagram, inputs: &[String]) -> Self {
        let mut leaving = vec![Vec::new(); model.states.len()];
        for edge in &model.edges {
            leaving[edge.from]
                .extend(inputs.iter().position(|name| *name == edge.event).map(|input| (input, edge)));
        }
        Self { starts: model.states.iter().positions(|state| state.is_initial).collect(), leaving }
    }

    /// Each state that can be reached, with a shortest word to it.
    fn access(&self) -> Vec<(usize, InputWord)> {
        let next = |state: &Option<usize>| match *state {
            None => self.starts.iter().map(|&start| (Some(start), 0)).collect_vec(),
            Some(state) => self.leaving[state].iter().map(|(_, edge)| (Some(edge.to), 1)).collect(),
        };
        let parents = dijkstra_all(&None, next);
        let input = |(from, to): (usize, usize)| {
            self.leaving[from].iter().find(|(_, edge)| edge.to == to).map(|(input, _)| *input)
        };
        let word = |state| {
            build_path(&Some(state), &parents)
                .into_iter()
                .flatten()
                .tuple_windows()
                .filter_map(input)
                .collect()
        };
        (0..self.leaving.len())
            .filter(|&state| parents.contains_key(&Some(state)))
            .map(|state| (state, word(state)))
            .collect()
    }

    /// The index of the first answer that the model does not allow, and what it expects there.
    fn first_difference(&self, word: &[InputId], answers: &[SystemResponse]) -> Option<(usize, String)> {
        let mut states = self.starts.clone();
        for (index, (&input, answer)) in word.iter().zip(answers).enumerate() {
            let edges =
                states.iter().flat_map(|&state| &self.leaving[state]).filter(|(own, _)| *own == input);
            let edges = edges.map(|(_, edge)| *edge).collect_vec();
            let fits =
                |edge: &&&DiagramEdge| edge.output.as_ref().is_none_or(|output| *output == answer.output);
            states = edges.iter().filter(fits).map(|edge| edge.to).unique().collect();
            match edges.first() {
                None if !answer.is_refused => return Some((index, "a refusal".to_owned())),
                Some(edge) if answer.is_refused || states.is_empty() => {
                    return Some((
                        index,
                        edge.output.clone().unwrap_or_else(|| "that it is possible".to_owned()),
                    ));
                }
                _ => {}
            }
        }
        None
    }
}

impl ModelTests {
    /// Runs tests until one refutes the model. They hold only these `inputs`.
    ///
    /// The end of each `earlier` test has told two states apart. It is tried after every transition, as in the W method.
    pub fn refute(
        &self,
        model: &StateDiagram,
        inputs: &[InputId],
        earlier: &[ModelRefutation],
        runner: &mut ExperimentRunner<'_>,
    ) -> Result<Option<ModelRefutation>> {
        let (tested, mut random) = (TestedModel::new(model, runner.inputs()), crate::random(self.seed));
        let access = tested.access();
        let repeated = iproduct!(&access, inputs)
            .map(|((_, word), &input)| [word.clone(), vec![input; self.repeats.max(1)]].concat());
        let ends = earlier
            .iter()
            .flat_map(|test| (1..=LONGEST_END).filter_map(|length| test.inputs.rchunks(length).next()));
        let number = |name: &String| runner.inputs().iter().position(|input| input == name);
        let ends: Vec<InputWord> = ends.map(|end| end.iter().filter_map(number).collect()).unique().collect();
        let separating = iproduct!(&access, inputs, &ends)
            .map(|((_, word), &input, end)| [word, &[input][..], end].concat());
        let walks = iproduct!(0..self.walks, &access, inputs).map(|(_, (start, word), &first)| {
            let (mut state, mut word, mut input) = (*start, word.clone(), first);
            for _ in 0..WALK_LENGTH {
                word.push(input);
                let edges = tested.leaving[state].iter().filter(|(own, _)| *own == input).collect_vec();
                state = edges.choose(&mut random).map_or(state, |(_, edge)| edge.to);
                let offered =
                    tested.leaving[state].choose(&mut random).filter(|_| !random.random_bool(ANY_INPUT));
                input =
                    offered.map_or_else(|| inputs[random.random_range(..inputs.len())], |(input, _)| *input);
            }
            word
        });
        for word in repeated.chain(separating).chain(walks) {
            let answers = &runner.run(&word, self.are_logged)?.answers;
            if let Some((last, expected)) = tested.first_difference(&word, answers) {
                let seen = answers[last].output.clone();
                let inputs = word[..=last].iter().map(|&input| runner.inputs()[input].clone()).collect();
                return Ok(Some(ModelRefutation { inputs, expected, seen }));
            }
        }
        Ok(None)
    }
}
