//! A complete, deterministic Mealy machine whose start is state 0.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::{Answer, Input, Stop, System, Word};
use crate::Fault;
use crate::diagram::{Diagram, Link, Place};
use crate::symbols::{Symbol, Symbols};

/// What a machine with no edge for an input answers. It stays where it is.
const REFUSED: &str = "refused";

#[derive(Clone, Debug, Default)]
pub struct Mealy {
    pub inputs: Vec<String>,
    /// By symbol. A hypothesis has neither these nor the inputs' names.
    pub(super) outputs: Vec<String>,
    /// For each state and input, the next state and the output.
    pub(super) moves: Vec<Vec<(usize, Symbol)>>,
}

impl Mealy {
    pub(super) fn of(moves: Vec<Vec<(usize, Symbol)>>) -> Self {
        Self { moves, ..Self::default() }
    }

    pub fn read(diagram: &Diagram) -> Result<Self, Fault> {
        let starts: Vec<_> =
            (0..diagram.places.len()).filter(|&place| diagram.places[place].is_initial).collect();
        let [start] = starts[..] else { return Err(Fault::new("a Mealy machine has exactly one start")) };
        let inputs: BTreeSet<_> = diagram.links.iter().map(|link| link.event.clone()).collect();
        let (inputs, mut outputs) = (Vec::from_iter(inputs), Symbols::default());
        let number = |place: usize| {
            if place == start {
                0
            } else if place == 0 {
                start
            } else {
                place
            }
        };
        let mut moves = vec![vec![None; inputs.len()]; diagram.places.len()];
        for link in &diagram.links {
            let (event, from) = (&link.event, &diagram.places[link.from].name);
            let output = link.output.as_ref().ok_or_else(|| {
                Fault::new(format!(
                    "the edge {event:?} from {from} has no output; write its label as input/output"
                ))
            })?;
            let own = (number(link.to), outputs.of(output));
            let input = inputs.partition_point(|name| name < event);
            if *moves[number(link.from)][input].get_or_insert(own) != own {
                return Err(Fault::new(format!(
                    "{from} has two edges for {event:?}, so it is not deterministic"
                )));
            }
        }
        if inputs.is_empty() {
            return Err(Fault::new("the machine has no edges"));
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

    pub(super) fn state_after(&self, word: &[Input]) -> usize {
        word.iter().fold(0, |state, &input| self.moves[state][input].0)
    }

    pub(super) fn run(&self, mut state: usize, word: &[Input]) -> impl Iterator<Item = Symbol> {
        word.iter().map(move |&input| {
            let output;
            (state, output) = self.moves[state][input];
            output
        })
    }

    /// A shortest word to each state that can be reached.
    pub(super) fn access(&self) -> Vec<Word> {
        let (mut words, mut open) = (vec![None; self.states()], VecDeque::from([(0, Word::new())]));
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
    ) -> Option<Word> {
        let (mut arrivals, mut open) = (FxHashMap::from_iter([(states, None)]), VecDeque::from([states]));
        while let Some(pair) = open.pop_front() {
            let moves = self.moves[pair.0].iter().zip(&other.moves[pair.1]).enumerate();
            if let Some((input, _)) = moves.clone().find(|(_, (own, theirs))| !same(own.1, theirs.1)) {
                let back = std::iter::successors(Some((pair, input)), |(pair, _)| arrivals[pair]);
                let mut word: Word = back.map(|(_, input)| input).collect();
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

    pub fn diagram(&self) -> Diagram {
        let places = (0..self.states()).map(|state| Place { is_initial: state == 0, ..Place::default() });
        let links = self.moves.iter().enumerate().flat_map(|(from, moves)| {
            moves.iter().zip(&self.inputs).map(move |(&(to, output), input)| {
                let output = Some(self.outputs[output.0 as usize].clone());
                Link { from, to, event: input.clone(), output, note: String::new() }
            })
        });
        Diagram { places: places.collect(), links: links.collect() }
    }
}

/// A machine as a system to experiment on.
pub struct Simulation<'m> {
    machine: &'m Mealy,
    state: usize,
    shows_state: bool,
}

impl<'m> Simulation<'m> {
    pub fn new(machine: &'m Mealy, shows_state: bool) -> Self {
        Self { machine, state: 0, shows_state }
    }

    fn shown(&self) -> Vec<String> {
        self.shows_state.then(|| format!("s{}", self.state)).into_iter().collect()
    }
}

impl System for Simulation<'_> {
    fn inputs(&self) -> &[String] {
        &self.machine.inputs
    }

    fn reset(&mut self) -> Result<Vec<String>, Stop> {
        self.state = 0;
        Ok(self.shown())
    }

    fn step(&mut self, input: Input) -> Result<Answer, Stop> {
        let (to, output) = self.machine.moves[self.state][input];
        let output = self.machine.outputs[output.0 as usize].clone();
        self.state = to;
        Ok(Answer { is_refused: output == REFUSED, state: self.shown(), output })
    }
}
