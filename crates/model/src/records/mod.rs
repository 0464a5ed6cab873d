//! The kinds of thing that the app keeps, such as issues or posts, and the records of them that a run has made.
//!
//! Every form is filled in with a made-up word. A record has been made once the app shows that word as its own text.
//! The word then says where the record is listed, opened, changed and removed.

mod forms;
mod naming;
mod tracking;

use std::collections::{BTreeSet, HashMap};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::ScreenId;
pub use forms::{own_words, refusals, says_make, searches};
use tracking::{UnconfirmedRecord, WorkerActivity};

/// What a person does with a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Job {
    Make,
    Open,
    Change,
    Remove,
}

impl Job {
    pub const ALL: [Self; 4] = [Self::Make, Self::Open, Self::Change, Self::Remove];
}

#[derive(Debug, Default)]
pub struct RecordKind {
    /// The labels of the fields of the form that makes one.
    pub fields: IndexSet<String>,
    /// The screens are in the order in which one was first seen there.
    pub made_on: IndexSet<ScreenId>,
    pub listed_on: IndexSet<ScreenId>,
    pub shown_on: IndexSet<ScreenId>,
    pub finished: BTreeSet<Job>,
    /// How many the run has made.
    pub made: usize,
}

/// One that the run has made.
#[derive(Debug)]
pub struct Record {
    /// Its index in [`Records::kinds`].
    pub kind: usize,
    /// What was last typed into each of its fields, by the field's label.
    pub values: IndexMap<String, String>,
    pub is_removed: bool,
}

/// A job that a step has finished.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FinishedJob {
    pub job: Job,
    /// The record's made-up word.
    pub word: String,
    /// Whether it had not been finished for any record of the kind.
    pub is_first: bool,
}

#[derive(Default)]
pub struct Records {
    /// By their names.
    pub kinds: IndexMap<String, RecordKind>,
    /// The oldest is first.
    pub made: Vec<Record>,
    /// The index of the record that holds each made-up word.
    by_word: HashMap<String, usize>,
    /// The forms that were sent and have not been heard of since, by each of their made-up words.
    unconfirmed: HashMap<String, UnconfirmedRecord>,
    /// The name of the control that led to each screen, if it said that it makes something.
    openers: HashMap<ScreenId, String>,
    workers: HashMap<u16, WorkerActivity>,
}

impl Records {
    /// The index of the kind of record that holds the made-up word.
    pub fn kind_with(&self, word: &str) -> Option<usize> {
        Some(self.made[*self.by_word.get(word)?].kind)
    }

    fn finish(&mut self, job: Job, word: &str) -> Option<FinishedJob> {
        let kind = self.kind_with(word)?;
        Some(FinishedJob { job, word: word.to_owned(), is_first: self.kinds[kind].finished.insert(job) })
    }
}
