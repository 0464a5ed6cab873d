//! How moves bear on each other, and the pair plans that follow from it.
//!
//! Two moves that have changed one control are likely to share state, as Delete and Undo do, so they are
//! made one after the other before any other pair. Getting there may take the moves that enable them.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use statewalk_model::{ControlId, ScreenId};

use super::graph::{MoveId, ScreenMoveId};

/// The pairs on one control grow with the square of this.
const MOST_CHANGERS: usize = 12;
/// A move that does nothing is tried after this many that fill its screen.
const MOST_FILLERS: usize = 2;
const MOST_PLANS_OF_A_PAIR: usize = 3;
/// A move may need one that needs another, this many times over.
const MOST_NEEDS: usize = 3;

type MovePair = (MoveId, MoveId);

/// Moves to make in order. All but the last two only prepare, and may be left out.
pub struct PairPlan {
    pub pair: MovePair,
    pub left: VecDeque<MoveId>,
    /// The moves made on the way to the next.
    pub detours: Vec<ScreenMoveId>,
}

#[derive(Default)]
pub struct MoveInteractions {
    /// For each control, those that have changed it, each with the first move that did.
    changers: HashMap<ControlId, Vec<(ControlId, MoveId)>>,
    /// For each screen, some moves that fill a field of it, and the presses that have done nothing.
    fillers: HashMap<ScreenId, Vec<MoveId>>,
    idlers: HashMap<ScreenId, Vec<MoveId>>,
    /// For each move that is disabled at first, those that have enabled it.
    enablers: HashMap<MoveId, Vec<MoveId>>,
    /// For each move that has enabled another, the screen on which it did.
    grounds: HashMap<MoveId, ScreenId>,
    /// The pairs to try, each with the pair plans that it has had.
    open: BTreeMap<MovePair, usize>,
    closed: HashSet<MovePair>,
    /// The pair plans that each move has had a part in.
    parts: HashMap<MoveId, usize>,
}

impl MoveInteractions {
    /// The move worked the control `by`, and that changed `control`.
    pub fn changed(&mut self, made: MoveId, by: ControlId, control: ControlId) {
        let changers = self.changers.entry(control).or_default();
        if changers.len() >= MOST_CHANGERS || changers.iter().any(|&(known, _)| known == by) {
            return;
        }
        changers.push((by, made));
        let pairs = changers.iter().flat_map(|&(other, its)| [(made, its, other), (its, made, by)]);
        // Editing the control only takes the place of what was there.
        let pairs = pairs.filter(|&(.., last)| last != control).map(|(first, second, _)| (first, second));
        pairs.collect::<Vec<_>>().into_iter().for_each(|pair| self.propose(pair));
    }

    pub fn filled(&mut self, screen: ScreenId, made: MoveId) {
        let fillers = self.fillers.entry(screen).or_default();
        if fillers.len() < MOST_FILLERS && !fillers.contains(&made) {
            fillers.push(made);
            let idlers = self.idlers.get(&screen).cloned().unwrap_or_default();
            idlers.into_iter().for_each(|idler| self.propose((made, idler)));
        }
    }

    /// It may want something to work on: Select All needs a text.
    pub fn did_nothing(&mut self, screen: ScreenId, made: MoveId) {
        self.idlers.entry(screen).or_default().push(made);
        let fillers = self.fillers.get(&screen).cloned().unwrap_or_default();
        fillers.into_iter().for_each(|filler| self.propose((filler, made)));
    }

    /// The move was disabled until now.
    pub fn toggled(&mut self, made: MoveId) {
        self.enablers.entry(made).or_default();
    }

    pub fn enabled(&mut self, screen: ScreenId, made: MoveId, enabled: MoveId) {
        if let Some(enablers) = self.enablers.get_mut(&enabled).filter(|known| !known.contains(&made)) {
            enablers.push(made);
            self.grounds.insert(made, screen);
            self.propose((made, enabled));
        }
    }

    fn propose(&mut self, pair: MovePair) {
        if !self.closed.contains(&pair) {
            self.open.entry(pair).or_default();
        }
    }

    pub fn close(&mut self, pair: MovePair) {
        self.open.remove(&pair);
        self.closed.insert(pair);
    }

    /// The moves that have had fewest pair plans come first. Each new try of a pair prepares in another way.
    pub fn next_pair_plan(&mut self) -> Option<PairPlan> {
        let parts = |made| self.parts.get(&made).copied().unwrap_or(0);
        let (&pair, &tries) =
            self.open.iter().min_by_key(|&(&(a, b), &tries)| (tries, parts(a) + parts(b)))?;
        self.open.insert(pair, tries + 1);
        if tries + 1 == MOST_PLANS_OF_A_PAIR {
            self.close(pair);
        }
        for made in [pair.0, pair.1] {
            *self.parts.entry(made).or_default() += 1;
        }
        let for_second = if tries == 0 { Vec::new() } else { self.preparations(pair.1, tries - 1) };
        let all = [for_second, self.preparations(pair.0, tries), vec![pair.0, pair.1]];
        Some(PairPlan { pair, left: all.concat().into(), detours: Vec::new() })
    }

    /// The moves that enable this one, after one that gives the first of them something to work on.
    fn preparations(&self, made: MoveId, way: usize) -> Vec<MoveId> {
        let pick = |from: Option<&Vec<MoveId>>, chain: &[MoveId]| {
            let unused: Vec<MoveId> = from?.iter().copied().filter(|each| !chain.contains(each)).collect();
            unused.get(way % unused.len().max(1)).copied()
        };
        let mut chain = vec![made];
        while chain.len() <= MOST_NEEDS
            && let Some(enabler) = pick(self.enablers.get(&chain[0]), &chain)
        {
            chain.insert(0, enabler);
        }
        let fillers = self.grounds.get(&chain[0]).and_then(|screen| self.fillers.get(screen));
        let filler = pick(fillers.filter(|fillers| !fillers.contains(&chain[0])), &chain);
        chain.pop();
        filler.into_iter().chain(chain).collect()
    }
}
