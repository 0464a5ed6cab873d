//! Learns by RPNI (Oncina and García, 1992), which merges each state into the first that no example tells from it.

use super::red_blue::RedBlueMerger;
use crate::passive::LearnedModel;
use crate::{Result, TraceSample};

pub fn learn(sample: &TraceSample<'_>) -> Result<LearnedModel> {
    let mut merger = RedBlueMerger::of_examples(sample)?;
    merger.merge_in_order(|_, _, _| true);
    Ok(merger.acceptor().into())
}
