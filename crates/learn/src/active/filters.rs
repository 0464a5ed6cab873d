//! Saves queries by using what the user has declared of a system (Hungar, Niese and Steffen, 2003). Each word has a
//! standard form, which is asked in its place.

use itertools::{Itertools, iproduct};
use regex::{Captures, Regex};

use super::{InputId, InputWord, Result, swapped};
use crate::InputError;

#[derive(Default)]
pub struct QueryFilters {
    /// Two independent inputs give the same outputs and lead to the same state in either order.
    independent: Vec<Vec<bool>>,
    symmetries: Vec<NameSymmetry>,
}

/// Names that can be swapped in all inputs and outputs, such as those of two phones.
struct NameSymmetry {
    names: Vec<String>,
    pattern: Regex,
    inputs: Vec<String>,
}

/// For each symmetry, the indices of its names in the order in which a word first uses them.
pub type SymmetryRenaming = Vec<Vec<usize>>;

impl NameSymmetry {
    fn new(names: &[String], inputs: &[String]) -> Result<Self, InputError> {
        let mut choices: Vec<_> = names.iter().map(|name| regex::escape(name)).collect();
        choices.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let pattern = Regex::new(&choices.join("|")).map_err(|error| InputError::new(error.to_string()))?;
        let symmetry = Self { names: names.to_vec(), pattern, inputs: inputs.to_vec() };
        if let Some(name) = names.iter().find(|name| !inputs.iter().any(|input| input.contains(*name))) {
            return Err(InputError::new(format!("no input has {name:?} in its name")));
        }
        for (input, other) in iproduct!(inputs, 1..names.len()) {
            let twin = symmetry.renamed(input, |index| swapped(index, 0, other));
            if !inputs.contains(&twin) {
                return Err(InputError::new(format!("{input:?} has no symmetric input {twin:?}")));
            }
        }
        Ok(symmetry)
    }

    fn index(&self, name: &str) -> usize {
        self.names.iter().position(|known| known == name).unwrap_or(0)
    }

    fn renamed(&self, text: &str, to: impl Fn(usize) -> usize) -> String {
        let rename = |found: &Captures<'_>| &self.names[to(self.index(&found[0]))];
        self.pattern.replace_all(text, rename).into_owned()
    }

    fn standardise(&self, word: &mut InputWord) -> Vec<usize> {
        let used = word.iter().flat_map(|&input| self.pattern.find_iter(&self.inputs[input]));
        let used = used.map(|found| self.index(found.as_str()));
        let order = used.chain(0..self.names.len()).unique().collect_vec();
        let rank = |index| order.iter().position(|&known| known == index).unwrap_or(0);
        for input in word {
            let name = self.renamed(&self.inputs[*input], rank);
            *input = self.inputs.iter().position(|known| *known == name).unwrap_or(*input);
        }
        order
    }
}

impl QueryFilters {
    /// Each entry of `independent` lists groups of inputs, and those of different groups are independent.
    pub fn new(
        inputs: &[String],
        independent: &[Vec<Vec<InputId>>],
        symmetric: &[Vec<String>],
    ) -> Result<Self, InputError> {
        let group = |groups: &[Vec<InputId>], input| groups.iter().position(|group| group.contains(&input));
        let differ = |one: InputId, other: InputId| {
            let mut pairs =
                independent.iter().filter_map(|groups| group(groups, one).zip(group(groups, other)));
            pairs.any(|(a, b)| a != b)
        };
        let row = |one| (0..inputs.len()).map(|other| differ(one, other)).collect();
        let independent =
            if independent.is_empty() { Vec::new() } else { (0..inputs.len()).map(row).collect() };
        let symmetries = symmetric.iter().map(|names| NameSymmetry::new(names, inputs)).try_collect()?;
        Ok(Self { independent, symmetries })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.independent.is_empty() && self.symmetries.is_empty()
    }

    /// Returns the standard form of a word. Its last output is that of the word, once it is renamed back.
    pub(super) fn standard(&self, word: &[InputId]) -> (InputWord, SymmetryRenaming) {
        let mut word = if self.independent.is_empty() { word.to_vec() } else { self.causes(word) };
        let renaming = self.symmetries.iter().map(|symmetry| symmetry.standardise(&mut word)).collect();
        (word, renaming)
    }

    pub(super) fn renamed_back(&self, output: &str, renaming: &SymmetryRenaming) -> String {
        let pairs = self.symmetries.iter().zip(renaming).rev();
        pairs.fold(output.to_owned(), |output, (symmetry, order)| {
            symmetry.renamed(&output, |index| order[index])
        })
    }

    /// Keeps the inputs that the last one depends on, even indirectly, sorted as far as independence allows.
    fn causes(&self, word: &[InputId]) -> InputWord {
        let mut kept = InputWord::new();
        for &input in word.iter().rev() {
            if kept.is_empty() || kept.iter().any(|&later| !self.independent[input][later]) {
                kept.push(input);
            }
        }
        let mut sorted = InputWord::new();
        for &input in kept.iter().rev() {
            let cause = sorted.iter().rposition(|&earlier| !self.independent[input][earlier]);
            let free = cause.map_or(0, |last| last + 1);
            let index = free + sorted[free..].iter().take_while(|&&earlier| earlier < input).count();
            sorted.insert(index, input);
        }
        sorted
    }
}
