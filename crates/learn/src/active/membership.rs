//! Answers membership queries from a cache, by the declared filters, or by running the system. A query that continues
//! from the system's current state costs no reset.

use itertools::Itertools;
use rand::RngExt;

use super::observation_tree::{NodeId, ObservationTree, ROOT};
use super::{
    InputId, InputWord, IoTrace, MealyMachine, QueryFilters, Result, StopReason, SystemUnderLearning,
};
use crate::traces::symbols::{Symbol, SymbolTable};

/// How many walks test the filters at the end, and how long each is.
const SPOT_CHECKS: (usize, usize) = (10, 12);

pub struct MembershipOracle<'s> {
    system: &'s mut dyn SystemUnderLearning,
    filters: QueryFilters,
    pub outputs: SymbolTable,
    cache: ObservationTree,
    /// The node that the system is at now.
    position: Option<NodeId>,
    pub queries: u64,
    pub steps: u64,
}

impl<'s> MembershipOracle<'s> {
    pub fn new(system: &'s mut dyn SystemUnderLearning, filters: QueryFilters) -> Self {
        let (outputs, cache) = (SymbolTable::default(), ObservationTree::new());
        Self { system, filters, outputs, cache, position: None, queries: 0, steps: 0 }
    }

    /// How many inputs the system has.
    pub fn width(&self) -> usize {
        self.system.inputs().len()
    }

    /// Returns the output of a word's last input.
    pub fn output(&mut self, word: &[InputId]) -> Result<Symbol> {
        if self.filters.is_empty() {
            return self.run(word).map(|node| self.cache.output(node));
        }
        let (standard, renaming) = self.filters.standard(word);
        let node = self.run(&standard)?;
        let output = self.filters.renamed_back(self.outputs.text(self.cache.output(node)), &renaming);
        Ok(self.outputs.of(&output))
    }

    /// Returns the outputs of a word's inputs from `start` on.
    pub fn outputs_from(&mut self, word: &[InputId], start: usize) -> Result<Vec<Symbol>> {
        if self.filters.is_empty() {
            let node = self.run(word)?;
            let nodes = self.cache.ancestry(node, ROOT).take(word.len() - start);
            let mut outputs: Vec<_> = nodes.map(|node| self.cache.output(node)).collect();
            outputs.reverse();
            return Ok(outputs);
        }
        (start..word.len()).map(|last| self.output(&word[..=last])).collect()
    }

    /// Returns the first word on which the hypothesis fails, up to the first output that it gets wrong.
    pub fn test(
        &mut self,
        hypothesis: &MealyMachine,
        words: impl Iterator<Item = InputWord>,
    ) -> Result<Option<InputWord>> {
        for word in words {
            let outputs = self.outputs_from(&word, 0)?;
            if let Some(last) = hypothesis.run(0, &word).zip(outputs).position(|(ours, seen)| ours != seen) {
                return Ok(Some(word[..=last].to_vec()));
            }
        }
        Ok(None)
    }

    /// Finds a counterexample in the cache, which costs no query.
    pub fn known_counterexample(&mut self, hypothesis: &MealyMachine) -> Option<InputWord> {
        if self.filters.is_empty() { self.cache.counterexample(hypothesis) } else { None }
    }

    fn run(&mut self, word: &[InputId]) -> Result<NodeId> {
        let (mut node, mut known, mut resumed) = (ROOT, 0, None);
        loop {
            if self.position == Some(node) {
                resumed = Some((node, known));
            }
            let Some(&input) = word.get(known) else { return Ok(node) };
            let Some(child) = self.cache.child(node, input) else { break };
            (node, known) = (child, known + 1);
        }
        self.position = None;
        if resumed.is_none() {
            self.queries += 1;
            self.system.reset()?;
        }
        let (mut node, done) = resumed.unwrap_or((ROOT, 0));
        for &input in &word[done..] {
            self.steps += 1;
            let output = self.outputs.of(&self.system.step(input)?.output);
            node = self.cache.child(node, input).unwrap_or_else(|| self.cache.add(node, input, output));
            if self.cache.output(node) != output {
                let (first, mut second) = (self.seen(node), self.seen(node));
                if let Some((_, last)) = second.last_mut() {
                    *last = self.outputs.text(output).to_owned();
                }
                return Err(StopReason::Nondeterministic(first, second));
            }
        }
        self.position = Some(node);
        Ok(node)
    }

    fn dialogue(&self, steps: impl Iterator<Item = (InputId, Symbol)>) -> IoTrace {
        let (inputs, outputs) = (self.system.inputs(), &self.outputs);
        steps.map(|(input, output)| (inputs[input].clone(), outputs.text(output).to_owned())).collect()
    }

    fn seen(&self, node: NodeId) -> IoTrace {
        let step = |node| (self.cache.input(node), self.cache.output(node));
        self.dialogue(self.cache.ancestry(node, ROOT).map(step)).into_iter().rev().collect()
    }

    /// Runs a word without the filters, and stops if they promise other outputs.
    pub fn verify_filters_on(&mut self, word: &[InputId]) -> Result<()> {
        if self.filters.is_empty() {
            return Ok(());
        }
        let node = self.run(word)?;
        let promised = self.outputs_from(word, 0)?;
        let (seen, promised) = (self.seen(node), self.dialogue(word.iter().copied().zip(promised)));
        match seen.iter().zip(&promised).position(|(one, other)| one != other) {
            Some(last) => Err(StopReason::WrongFilter(seen[..=last].to_vec(), promised[..=last].to_vec())),
            None => Ok(()),
        }
    }

    /// Checks the filters by a few random walks, since the equivalence oracle takes them on trust.
    pub fn verify_filters(&mut self, hypothesis: &MealyMachine) -> Result<()> {
        let (mut random, (walks, length)) = (crate::random(0), SPOT_CHECKS);
        (0..walks).try_for_each(|_| {
            let word = (0..length).map(|_| random.random_range(0..hypothesis.width())).collect_vec();
            self.verify_filters_on(&word)
        })
    }

    pub fn named(&self, hypothesis: MealyMachine) -> MealyMachine {
        MealyMachine { inputs: self.system.inputs().to_vec(), outputs: self.outputs.all(), ..hypothesis }
    }
}
