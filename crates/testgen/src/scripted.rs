//! Goals that are whole tests, written beforehand. One is met if the app lets it run to its end.

use std::collections::BTreeMap;

use statewalk_model::{Episode, Journal, StateId};

use crate::{Errand, Goals, Move, Wish};

/// For each step, the wishes of which one will do.
pub type Script = Vec<Vec<Wish>>;

pub struct Scripted<'j> {
    journal: &'j Journal,
    scripts: Vec<Script>,
    next: usize,
}

impl<'j> Scripted<'j> {
    pub fn new(journal: &'j Journal, scripts: Vec<Script>) -> Self {
        Self { journal, scripts, next: 0 }
    }

    /// Those that were tried, by the names that they have in a learned model.
    pub fn wishes_by_name(journal: &Journal) -> BTreeMap<String, Vec<Wish>> {
        let strides = journal.episodes.iter().rev().flat_map(|episode| episode.strides.iter().rev());
        let firsts: BTreeMap<_, _> = strides.map(|stride| (stride.event, stride)).collect();
        let mut wishes = BTreeMap::<_, Vec<_>>::new();
        for (event, stride) in firsts {
            let wish = Wish { ticks: None, ..Wish::of(stride) };
            wishes.entry(journal.events[&event].to_string()).or_default().push(wish);
        }
        wishes
    }
}

impl Goals for Scripted<'_> {
    fn count(&self) -> usize {
        self.scripts.len()
    }

    fn describe(&self, goal: usize) -> String {
        let firsts = self.scripts[goal].iter().filter_map(|wishes| wishes.first());
        firsts.map(|wish| self.journal.events[&wish.event].to_string()).collect::<Vec<_>>().join("; ")
    }

    fn note(&mut self, _: &Episode) -> Vec<usize> {
        Vec::new()
    }

    fn errand(&mut self, _: StateId) -> Option<Errand> {
        None
    }

    fn try_harder(&mut self) -> bool {
        false
    }

    fn replay(&mut self) -> Option<Errand> {
        let moves = self.scripts.get(self.next)?.iter().cloned().map(Move::OneOf).collect();
        self.next += 1;
        Some(Errand { id: self.next - 1, moves })
    }

    fn close(&mut self, errand: &Errand, whole: bool) -> Vec<usize> {
        whole.then_some(errand.id).into_iter().collect()
    }
}
