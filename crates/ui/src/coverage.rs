//! Which lines of an app's code have run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Each file, with its lines of code by number from 1, and whether each has run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeCoverage(pub BTreeMap<String, BTreeMap<u32, bool>>);

impl CodeCoverage {
    /// A line has run if any part of it, or any copy of its file, has.
    pub fn add(&mut self, file: &str, lines: impl IntoIterator<Item = (u32, bool)>) {
        let known = self.0.entry(file.to_owned()).or_default();
        for (line, has_run) in lines {
            *known.entry(line).or_default() |= has_run;
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(file, lines)| self.add(&file, lines));
    }

    pub fn lines(&self) -> usize {
        self.0.values().map(BTreeMap::len).sum()
    }

    pub fn lines_run(&self) -> usize {
        self.0.values().flat_map(BTreeMap::values).filter(|&&has_run| has_run).count()
    }
}
