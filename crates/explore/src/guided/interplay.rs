//! How moves bear on each other, and the errands that follow from it.
//!
//! Two moves that have changed one control are likely to share state, as Delete and Undo do, so they are
//! made one after the other before any other pair. Getting there may take the moves that enable them.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use statewalk_model::{ControlId, ScreenId};

use super::atlas::{DeedId, SlotId};

/// The pairs on one control grow with the square of this.
const MOST_CHANGERS: usize = 12;
/// A move that does nothing is tried after this many that fill its screen.
const MOST_FILLERS: usize = 2;
const MOST_ERRANDS_OF_A_PAIR: usize = 3;
/// A move may need one that needs another, this many times over.
const MOST_NEEDS: usize = 3;

type Pair = (DeedId, DeedId);

/// Moves to make in order. All but the last two only prepare, and may be left out.
pub struct Errand {
    pub pair: Pair,
    pub left: VecDeque<DeedId>,
    /// The moves made on the way to the next.
    pub detours: Vec<SlotId>,
}

#[derive(Default)]
pub struct Interplay {
    /// For each control, those that have changed it, each with the first move that did.
    changers: HashMap<ControlId, Vec<(ControlId, DeedId)>>,
    /// For each screen, some moves that fill a field of it, and the presses that have done nothing.
    fillers: HashMap<ScreenId, Vec<DeedId>>,
    idlers: HashMap<ScreenId, Vec<DeedId>>,
    /// For each move that is disabled at first, those that have enabled it.
    enablers: HashMap<DeedId, Vec<DeedId>>,
    /// For each move that has enabled another, the screen on which it did.
    grounds: HashMap<DeedId, ScreenId>,
    /// The pairs to try, each with the errands that it has had.
    open: BTreeMap<Pair, usize>,
    closed: HashSet<Pair>,
    /// The errands that each move has had a part in.
    parts: HashMap<DeedId, usize>,
}

impl Interplay {
    /// The move worked the control `by`, and that changed `control`.
    pub fn changed(&mut self, deed: DeedId, by: ControlId, control: ControlId) {
        let changers = self.changers.entry(control).or_default();
        if changers.len() >= MOST_CHANGERS || changers.iter().any(|&(known, _)| known == by) {
            return;
        }
        changers.push((by, deed));
        let pairs = changers.iter().flat_map(|&(other, its)| [(deed, its, other), (its, deed, by)]);
        // Editing the control only takes the place of what was there.
        let pairs: Vec<Pair> = pairs.filter(|&(.., last)| last != control).map(|(a, b, _)| (a, b)).collect();
        pairs.into_iter().for_each(|pair| self.propose(pair));
    }

    pub fn filled(&mut self, screen: ScreenId, deed: DeedId) {
        let fillers = self.fillers.entry(screen).or_default();
        if fillers.len() < MOST_FILLERS && !fillers.contains(&deed) {
            fillers.push(deed);
            self.idlers
                .get(&screen)
                .cloned()
                .into_iter()
                .flatten()
                .for_each(|idler| self.propose((deed, idler)));
        }
    }

    /// It may want something to work on: Select All needs a text.
    pub fn did_nothing(&mut self, screen: ScreenId, deed: DeedId) {
        self.idlers.entry(screen).or_default().push(deed);
        self.fillers
            .get(&screen)
            .cloned()
            .into_iter()
            .flatten()
            .for_each(|filler| self.propose((filler, deed)));
    }

    /// The move was disabled until now.
    pub fn gate(&mut self, deed: DeedId) {
        self.enablers.entry(deed).or_default();
    }

    pub fn enabled(&mut self, screen: ScreenId, deed: DeedId, enabled: DeedId) {
        if let Some(enablers) = self.enablers.get_mut(&enabled).filter(|known| !known.contains(&deed)) {
            enablers.push(deed);
            self.grounds.insert(deed, screen);
            self.propose((deed, enabled));
        }
    }

    fn propose(&mut self, pair: Pair) {
        if !self.closed.contains(&pair) {
            self.open.entry(pair).or_default();
        }
    }

    pub fn close(&mut self, pair: Pair) {
        self.open.remove(&pair);
        self.closed.insert(pair);
    }

    /// The moves that have had fewest errands come first. Each new try of a pair prepares in another way.
    pub fn next_errand(&mut self) -> Option<Errand> {
        let parts = |deed| self.parts.get(&deed).copied().unwrap_or(0);
        let (&pair, &tries) =
            self.open.iter().min_by_key(|&(&(a, b), &tries)| (tries, parts(a) + parts(b)))?;
        self.open.insert(pair, tries + 1);
        if tries + 1 == MOST_ERRANDS_OF_A_PAIR {
            self.close(pair);
        }
        for deed in [pair.0, pair.1] {
            *self.parts.entry(deed).or_default() += 1;
        }
        let for_second = if tries == 0 { Vec::new() } else { self.preparations(pair.1, tries - 1) };
        let all = [for_second, self.preparations(pair.0, tries), vec![pair.0, pair.1]];
        Some(Errand { pair, left: all.concat().into(), detours: Vec::new() })
    }

    /// The moves that enable this one, after one that gives the first of them something to work on.
    fn preparations(&self, deed: DeedId, way: usize) -> Vec<DeedId> {
        let pick = |from: Option<&Vec<DeedId>>, chain: &[DeedId]| {
            let unused: Vec<DeedId> = from?.iter().copied().filter(|each| !chain.contains(each)).collect();
            unused.get(way % unused.len().max(1)).copied()
        };
        let mut chain = vec![deed];
        while let Some(enabler) =
            pick(self.enablers.get(&chain[0]), &chain).filter(|_| chain.len() <= MOST_NEEDS)
        {
            chain.insert(0, enabler);
        }
        let fillers = self.grounds.get(&chain[0]).and_then(|screen| self.fillers.get(screen));
        let filler = pick(fillers.filter(|fillers| !fillers.contains(&chain[0])), &chain);
        chain.pop();
        filler.into_iter().chain(chain).collect()
    }
}
