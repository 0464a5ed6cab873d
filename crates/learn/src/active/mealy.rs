//! A complete, deterministic Mealy machine whose start is state 0.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::{InputId, InputWord, StopReason, SystemResponse, SystemUnderLearning};
use crate::InputError;
use crate::automata::diagram::{DiagramEdge, DiagramState, StateDiagram};
use crate::traces::symbols::{Symbol, SymbolTable};

/// What a machine with no edge for an input answers. It stays where it is.
const REFUSED: &str = "refused";

#[derive(Clone, Debug, Default)]
pub struct MealyMachine {
    pub inputs: Vec<String>,
    /// By symbol. A hypothesis has neither these nor the inputs' names.
    pub(super) outputs: Vec<String>,
    /// For each state and input, the next state and the output.
    pub(super) moves: Vec<Vec<(usize, Symbol)>>,
}

impl MealyMachine {
    pub(super) fn of(moves: Vec<Vec<(usize, Symbol)>>) -> Self {
        Self { moves, ..Self::default() }
    }

    pub fn read(diagram: &StateDiagram) -> Result<Self, InputError> {
        let starts: Vec<_> =
            (0..diagram.states.len()).filter(|&place| diagram.states[place].is_initial).collect();
        let [start] = starts[..] else {
            return Err(InputError::new("a Mealy machine has exactly one start"));
        };
        let inputs: BTreeSet<_> = diagram.edges.iter().map(|link| link.event.clone()).collect();
        let (inputs, mut outputs) = (Vec::from_iter(inputs), SymbolTable::default());
        let number = |place: usize| {
            if place == start {
                0
            } else if place == 0 {
                start
            } else {
                place
            }
        };
        let mut moves = vec![vec![None; inputs.len()]; diagram.states.len()];
        for link in &diagram.edges {
            let (event, from) = (&link.event, &diagram.states[link.from].name);
            let output = link.output.as_ref().ok_or_else(|| {
                InputError::new(format!(
                    "the edge {event:?} from {from} has no output; write its label as input/output"
                ))
            })?;
            let own = (number(link.to), outputs.of(output));
            let input = inputs.partition_point(|name| name < event);
            if *moves[number(link.from)][input].get_or_insert(own) != own {
                return Err(InputError::new(format!(
                    "{from} has two edges for {event:?}, so it is not deterministic"
                )));
            }
        }
        if inputs.is_empty() {
            return Err(InputError::new("the machine has no edges"));
        }
        let refused = outputs.of(REFUSED);
        let complete = |(state, own): (usize, Vec<Option<_>>)| {
            own.into_iter().map(|known| known.unwrap_or((state, refused))).collect()
        };
        Ok(Self {
            moves: moves.into_iter().enumerate().map(complete).collect(),
            inputs,
            outputs: outputs.all(),
        })
    }

    pub fn states(&self) -> usize {
        self.moves.len()
    }

    pub(super) fn width(&self) -> usize {
        self.moves[0].len()
    }

    pub(super) fn state_after(&self, word: &[InputId]) -> usize {
        word.iter().fold(0, |state, &input| self.moves[state][input].0)
    }

    pub(super) fn run(&self, mut state: usize, word: &[InputId]) -> impl Iterator<Item = Symbol> {
        word.iter().map(move |&input| {
            let output;
            (state, output) = self.moves[state][input];
            output
        })
    }

    /// A shortest word to each state that can be reached.
    pub(super) fn access(&self) -> Vec<InputWord> {
        let (mut words, mut open) = (vec![None; self.states()], VecDeque::from([(0, InputWord::new())]));
        while let Some((state, word)) = open.pop_front() {
            if words[state].is_none() {
                let longer = |(input, &(to, _))| (to, [&word[..], &[input]].concat());
                open.extend(self.moves[state].iter().enumerate().map(longer));
                words[state] = Some(word);
            }
        }
        words.into_iter().flatten().collect()
    }

    /// A shortest word on which a state of this machine and one of another give outputs that are not the `same`.
    pub(super) fn difference(
        &self,
        other: &Self,
        states: (usize, usize),
        same: impl Fn(Symbol, Symbol) -> bool,
    ) -> Option<InputWord> {
        let (mut arrivals, mut open) = (FxHashMap::from_iter([(states, None)]), VecDeque::from([states]));
        while let Some(pair) = open.pop_front() {
            let moves = self.moves[pair.0].iter().zip(&other.moves[pair.1]).enumerate();
            if let Some((input, _)) = moves.clone().find(|(_, (own, theirs))| !same(own.1, theirs.1)) {
                let back = std::iter::successors(Some((pair, input)), |(pair, _)| arrivals[pair]);
                let mut word: InputWord = back.map(|(_, input)| input).collect();
                word.reverse();
                return Some(word);
            }
            for (input, (own, theirs)) in moves {
                arrivals.entry((own.0, theirs.0)).or_insert_with_key(|&next| {
                    open.push_back(next);
                    Some((pair, input))
                });
            }
        }
        None
    }

    pub fn behaves_like(&self, other: &Self) -> bool {
        let same =
            |own: Symbol, theirs: Symbol| self.outputs[own.0 as usize] == other.outputs[theirs.0 as usize];
        self.inputs == other.inputs && self.difference(other, (0, 0), same).is_none()
    }

    pub fn diagram(&self) -> StateDiagram {
        let states = (0..self.states())
            .map(|state| DiagramState { is_initial: state == 0, ..DiagramState::default() });
        let edges = self.moves.iter().enumerate().flat_map(|(from, moves)| {
            moves.iter().zip(&self.inputs).map(move |(&(to, output), input)| {
                let output = Some(self.outputs[output.0 as usize].clone());
                DiagramEdge { from, to, event: input.clone(), output, note: String::new() }
            })
        });
        StateDiagram { states: states.collect(), edges: edges.collect() }
    }
}

/// A machine as a system to experiment on.
pub struct SimulatedSystem<'m> {
    machine: &'m MealyMachine,
    state: usize,
    shows_state: bool,
}

impl<'m> SimulatedSystem<'m> {
    pub fn new(machine: &'m MealyMachine, shows_state: bool) -> Self {
        Self { machine, state: 0, shows_state }
    }

    fn shown(&self) -> Vec<String> {
        self.shows_state.then(|| format!("s{}", self.state)).into_iter().collect()
    }
}

impl SystemUnderLearning for SimulatedSystem<'_> {
    fn inputs(&self) -> &[String] {
        &self.machine.inputs
    }

    fn reset(&mut self) -> Result<Vec<String>, StopReason> {
        self.state = 0;
        Ok(self.shown())
    }

    fn step(&mut self, input: InputId) -> Result<SystemResponse, StopReason> {
        let (to, output) = self.machine.moves[self.state][input];
        let output = self.machine.outputs[output.0 as usize].clone();
        self.state = to;
        Ok(SystemResponse { is_refused: output == REFUSED, state: self.shown(), output })
    }
}
