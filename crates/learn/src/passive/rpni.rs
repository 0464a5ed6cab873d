//! RPNI (Oncina and García, 1992): merges each state into the first that no example tells from it.

use super::merging::Merger;
use super::{Learned, Learner};
use crate::{Fault, Sample};

pub struct Rpni;

impl Learner for Rpni {
    fn learn(&self, sample: &Sample<'_>) -> Result<Learned, Fault> {
        let mut merger = Merger::of_examples(sample)?;
        merger.merge_in_order(|_, _, _| true);
        Ok(merger.acceptor().into())
    }
}
