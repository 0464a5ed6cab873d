//! Learns a Mealy machine by L* (Angluin, 1987). A row is a word that leads to a state, a column is a word that tells
//! states apart, and a cell holds their outputs. A counterexample gives one column, found by Rivest and Schapire's
//! binary search, so no two states ever have the same row.

use rustc_hash::FxHashMap;

use super::membership::MembershipOracle;
use super::{ActiveLearner, InputId, InputWord, MealyMachine, Result, StopReason};
use crate::traces::symbols::Symbol;

pub struct LStar<'s> {
    oracle: MembershipOracle<'s>,
    max_states: usize,
    /// The word that leads to each state.
    access: Vec<InputWord>,
    /// The single inputs come first.
    columns: Vec<InputWord>,
    /// How many columns each row has so far, and their outputs.
    rows: FxHashMap<InputWord, (usize, Vec<Symbol>)>,
}

impl<'s> LStar<'s> {
    pub fn new(oracle: MembershipOracle<'s>, max_states: usize) -> Self {
        let columns = (0..oracle.width()).map(|input| vec![input]).collect();
        Self { oracle, max_states, access: vec![InputWord::new()], columns, rows: FxHashMap::default() }
    }

    fn row(&mut self, word: &InputWord) -> Result<Vec<Symbol>> {
        let (filled, cells) = self.rows.entry(word.clone()).or_default();
        for column in &self.columns[std::mem::replace(filled, self.columns.len())..] {
            cells.extend(self.oracle.outputs_from(&[&word[..], column].concat(), word.len())?);
        }
        Ok(cells.clone())
    }
}

impl<'s> ActiveLearner<'s> for LStar<'s> {
    fn oracle(&mut self) -> &mut MembershipOracle<'s> {
        &mut self.oracle
    }

    fn hypothesis(&mut self) -> Result<MealyMachine> {
        let mut states = FxHashMap::default();
        for (state, word) in self.access.clone().iter().enumerate() {
            states.insert(self.row(word)?, state);
        }
        let mut moves = Vec::new();
        while let Some(word) = self.access.get(moves.len()).cloned() {
            let (outputs, mut row) = (self.row(&word)?, Vec::new());
            for (input, &output) in outputs[..self.oracle.width()].iter().enumerate() {
                let longer = [&word[..], &[input]].concat();
                let to = *states.entry(self.row(&longer)?).or_insert_with(|| {
                    self.access.push(longer);
                    self.access.len() - 1
                });
                row.push((to, output));
            }
            moves.push(row);
            if self.access.len() > self.max_states {
                return Err(StopReason::TooLarge(self.max_states));
            }
        }
        Ok(MealyMachine::of(moves))
    }

    fn refine(&mut self, hypothesis: &MealyMachine, word: &[InputId]) -> Result<()> {
        let expected = hypothesis.run(0, word).last();
        // With its first `wrong` inputs replaced by their state's own word, it is still a counterexample.
        let (mut wrong, mut right) = (0, word.len() - 1);
        while right - wrong > 1 {
            let middle = wrong.midpoint(right);
            let shortened = [&self.access[hypothesis.state_after(&word[..middle])], &word[middle..]].concat();
            if Some(self.oracle.output(&shortened)?) == expected { right = middle } else { wrong = middle }
        }
        self.columns.push(word[right..].to_vec());
        Ok(())
    }
}
