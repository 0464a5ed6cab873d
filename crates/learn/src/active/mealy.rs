//! Defines a complete, deterministic Mealy machine that starts in state 0.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;

use super::{InputId, InputWord, MooreForm, Result, SystemResponse, SystemUnderLearning, swapped};
use crate::InputError;
use crate::automata::State;
use crate::automata::diagram::{DiagramEdge, StateDiagram};
use crate::shortest_path::shortest_path;
use crate::traces::symbols::{Symbol, SymbolTable};

/// The answer to an input for which a state has no edge. The machine then stays where it is.
pub(super) const REFUSED: &str = "refused";

#[derive(Clone, Debug, Default)]
pub struct MealyMachine {
    pub inputs: Vec<String>,
    /// The text of each output symbol. A hypothesis has neither these nor the names of the inputs.
    pub(super) outputs: Vec<String>,
    /// For each state and input, the next state and the output.
    pub(super) moves: Vec<Vec<(usize, Symbol)>>,
    /// It is there if the machine was read from a Moore machine or a DFA.
    pub moore_form: Option<MooreForm>,
}

impl MealyMachine {
    pub(super) fn of(moves: Vec<Vec<(usize, Symbol)>>) -> Self {
        Self { moves, ..Self::default() }
    }

    pub fn read(diagram: &StateDiagram) -> Result<Self, InputError> {
        if let Some((form, mealy)) = MooreForm::to_mealy(diagram).filter(|(_, mealy)| !mealy.edges.is_empty())
        {
            return Ok(Self { moore_form: Some(form), ..Self::read(&mealy)? });
        }
        let start = diagram.states.iter().positions(|state| state.is_initial).exactly_one();
        let start = start.map_err(|_| InputError::new("a machine has exactly one start"))?;
        let inputs: BTreeSet<_> = diagram.edges.iter().map(|edge| edge.event.clone()).collect();
        let (inputs, mut outputs) = (Vec::from_iter(inputs), SymbolTable::default());
        let number = |state| swapped(state, 0, start);
        let mut moves = vec![vec![None; inputs.len()]; diagram.states.len()];
        for edge in &diagram.edges {
            let (event, from) = (&edge.event, &diagram.states[edge.from].name);
            let forms = "label each edge input/output, or each state name|output, or give a DFA's accepting states a double circle";
            let lacks_output = || format!("the edge {event:?} from {from} has no output; {forms}");
            let output = edge.output.as_ref().ok_or_else(|| InputError::new(lacks_output()))?;
            let target = (number(edge.to), outputs.of(output));
            let input = inputs.partition_point(|name| name < event);
            if *moves[number(edge.from)][input].get_or_insert(target) != target {
                let cause = format!("{from} has two edges for {event:?}, so it is not deterministic");
                return Err(InputError::new(cause));
            }
        }
        if inputs.is_empty() {
            return Err(InputError::new("the machine has no edges"));
        }
        let refused = outputs.of(REFUSED);
        let complete = |(state, row): (usize, Vec<Option<_>>)| {
            row.into_iter().map(|known| known.unwrap_or((state, refused))).collect()
        };
        let moves = moves.into_iter().enumerate().map(complete).collect();
        Ok(Self { moves, inputs, outputs: outputs.all(), moore_form: None })
    }

    pub fn states(&self) -> usize {
        self.moves.len()
    }

    pub(super) fn width(&self) -> usize {
        self.moves[0].len()
    }

    pub(super) fn text(&self, output: Symbol) -> &str {
        &self.outputs[output.0 as usize]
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

    /// Finds a shortest word to each reachable state in one search, where `bfs` of `pathfinding` needs one for each.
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

    /// Finds a shortest word on which a state of this machine and one of another give outputs that are not the `same`.
    pub(super) fn difference(
        &self,
        other: &Self,
        states: (usize, usize),
        same: impl Fn(Symbol, Symbol) -> bool,
    ) -> Option<InputWord> {
        let edges = |(one, two): (usize, usize)| {
            self.moves[one].iter().zip(&other.moves[two]).map(|(left, right)| (left.0, right.0)).enumerate()
        };
        let differ = |(one, two): (usize, usize), input: InputId| {
            !same(self.moves[one][input].1, other.moves[two][input].1)
        };
        shortest_path(&[states], edges, differ)
    }

    pub fn diagram(&self) -> StateDiagram {
        let mut diagram = StateDiagram::default();
        for (from, moves) in self.moves.iter().enumerate() {
            diagram.states.push(State { is_initial: from == 0, ..State::default() });
            for (&(to, output), input) in moves.iter().zip(&self.inputs) {
                let (event, output) = (input.clone(), Some(self.text(output).to_owned()));
                diagram.edges.push(DiagramEdge { from, to, event, output, note: String::new() });
            }
        }
        diagram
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
        if self.shows_state { vec![format!("s{}", self.state)] } else { Vec::new() }
    }
}

impl SystemUnderLearning for SimulatedSystem<'_> {
    fn inputs(&self) -> &[String] {
        &self.machine.inputs
    }

    fn reset(&mut self) -> Result<Vec<String>> {
        self.state = 0;
        Ok(self.shown())
    }

    fn step(&mut self, input: InputId) -> Result<SystemResponse> {
        let (to, output) = self.machine.moves[self.state][input];
        let output = self.machine.text(output).to_owned();
        self.state = to;
        Ok(SystemResponse { is_refused: output == REFUSED, state: self.shown(), output })
    }
}
