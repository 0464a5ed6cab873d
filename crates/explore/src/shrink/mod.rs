//! Shortens the path to a failure. Every candidate is replayed on the app: the model only proposes.

mod guesses;

use std::collections::HashSet;
use std::ops::Range;
use std::time::Instant;

use statewalk_ui::{Action, Digest, Failure, Gesture};

use crate::Result;
use crate::odds::Odds;
use crate::replay::{Manner, Verdict};
use crate::session::Session;
use crate::trail::{Proposal, Trail};
use crate::values::without_tokens;

/// A path may rely on data that relies on other data, this many times over.
const MOST_MAKERS: usize = 4;
const MOST_GUESSED_WRITES: usize = 8;
/// In a path up to this long, every run of steps is tried for removal.
const SHORT: usize = 12;

type Candidate = Vec<Proposal>;

pub struct Shrinker<'s, 'a> {
    session: &'s mut Session<'a>,
    failure: &'s Failure,
    deadline: Instant,
    /// Whether the failure comes some time after its last step.
    waits: bool,
    /// Whether a path counts only if it makes the data that it uses.
    is_grounded: bool,
    tried: HashSet<Digest>,
}

impl<'s, 'a> Shrinker<'s, 'a> {
    pub fn new(session: &'s mut Session<'a>, failure: &'s Failure, deadline: Instant) -> Self {
        Self { session, failure, deadline, waits: false, is_grounded: false, tried: HashSet::new() }
    }

    /// A trail that showed the failure again, from among those that first led to it and their short cuts.
    pub fn reproduce(&mut self, trails: &[Trail]) -> Result<Option<Trail>> {
        for waits in [false, true] {
            self.waits = waits;
            for trail in trails {
                let whole = trail.proposals(0..trail.len());
                // Patience is dear, so it is spent on few.
                let cuts = self.short_cuts(trail).into_iter().take(if waits { 2 } else { usize::MAX });
                if let Some(found) = self.first_that_fails(cuts.chain([whole]), usize::MAX)? {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    pub fn shrink(&mut self, trail: Trail) -> Result<Trail> {
        let mut best = self.minimise(trail)?;
        // The last steps may only have filled the time until a late failure.
        if !self.waits && best.len() > 1 {
            self.waits = true;
            match self.first_that_fails([best.proposals(0..best.len() - 1)], best.len())? {
                Some(shorter) => best = self.minimise(shorter)?,
                None => self.waits = false,
            }
        }
        Ok(best)
    }

    /// Puts in the steps that made the data on which the trail relies. Returns nothing if it then fails to fail.
    pub fn ground(&mut self, mut trail: Trail) -> Result<Option<Trail>> {
        for _ in 0..=MOST_MAKERS {
            let lacking = self.session.ledger().provenance.lacking(&trail);
            let Some(maker) = lacking else {
                self.is_grounded = true;
                return Ok(Some(trail));
            };
            match self.after_write(maker, &trail)? {
                Some(longer) => trail = longer,
                None => break,
            }
        }
        Ok(None)
    }

    /// The trail after the first way that really makes this write. On a used server it fails after any.
    fn after_write(&mut self, write: usize, trail: &Trail) -> Result<Option<Trail>> {
        let ways = self.session.ledger().provenance.ways_to(write);
        for way in ways {
            let longer = self.first_that_fails([then(&way, &trail.proposals(0..trail.len()))], usize::MAX)?;
            let still_lacks =
                |longer: &Trail| self.session.ledger().provenance.lacking(longer) == Some(write);
            if longer.as_ref().is_some_and(|longer| !still_lacks(longer)) {
                return Ok(longer);
            }
        }
        Ok(None)
    }

    /// The trail after one of the first `count` writes, for a server that is restored before each replay.
    pub fn after_any_write(&mut self, trail: &Trail, count: usize) -> Result<Option<Trail>> {
        let ways: Vec<Candidate> =
            self.session.ledger().provenance.ways_to_kinds(0..count).take(MOST_GUESSED_WRITES).collect();
        let steps = trail.proposals(0..trail.len());
        self.is_grounded = false;
        self.first_that_fails(ways.iter().map(|way| then(way, &steps)), usize::MAX)
    }

    /// A trail that writes nothing, and whose last step went well before some writes, fails because of one of
    /// them. No replay on this server can tell which, so all are put in front, if they are few.
    pub fn after_suspects(&mut self, trail: Trail, suspects: &[Vec<Proposal>]) -> Result<Option<Trail>> {
        if suspects.is_empty() || trail.0.iter().any(|taken| taken.wrote) {
            return Ok(Some(trail));
        }
        if suspects.len() > MOST_MAKERS || trail.len() == 0 {
            return Ok(None);
        }
        let joined =
            suspects.iter().fold(trail.proposals(0..trail.len()), |later, earlier| then(earlier, &later));
        let longer = self.first_that_fails([joined], usize::MAX)?;
        Ok(longer.filter(|longer| longer.0.iter().any(|taken| taken.wrote)))
    }

    /// Cuts round trips out of a long trail, those first that are likeliest to be of no use.
    fn thin_out(&mut self, mut best: Trail) -> Result<Trail> {
        let mut odds = Odds::new(best.len());
        while best.len() > SHORT && Instant::now() < self.deadline {
            let Some(cut) = odds.best_cut(|cut| best.is_round_trip(cut)) else { break };
            let mut left = (0..cut.start).chain(cut.end..best.len());
            let Some(shorter) = self.first_that_fails([best.proposals(left.clone())], best.len())? else {
                odds.needed(cut);
                continue;
            };
            // Steps that could no longer be taken have gone too.
            let kept: Option<Vec<usize>> =
                shorter.0.iter().map(|taken| left.find(|&index| best.0[index].is_like(taken))).collect();
            match kept {
                Some(kept) => odds.keep(kept),
                None => odds = Odds::new(shorter.len()),
            }
            best = shorter;
        }
        Ok(best)
    }

    fn minimise(&mut self, trail: Trail) -> Result<Trail> {
        let bold = self.first_that_fails(self.short_cuts(&trail), trail.len())?;
        let mut best = self.thin_out(bold.unwrap_or(trail))?;
        // A cut that failed will mostly fail again after other cuts, so each waits for the next round.
        let mut failed = HashSet::new();
        let mut has_shrunk = false;
        loop {
            let all = best.proposals(0..best.len());
            let bold = if has_shrunk { Vec::new() } else { self.short_cuts(&best) };
            let words: Vec<String> = all.iter().map(said).collect();
            let cuts = best.round_trips().into_iter().chain(removals(all.len()));
            let untried = cuts.filter(|gone| failed.insert(words[gone.start..=gone.end].to_vec()));
            let cut = untried.map(|gone| [&all[..gone.start], &all[gone.end..]].concat());
            let candidates = bold.into_iter().chain(cut).chain(self.detours(&best, &all));
            match self.first_that_fails(candidates, best.len())? {
                Some(shorter) => (best, has_shrunk) = (shorter, true),
                None if has_shrunk => (failed, has_shrunk) = (HashSet::new(), false),
                None => return Ok(best),
            }
        }
    }

    /// The steps taken by the first candidate that shows the failure in fewer than `limit`.
    fn first_that_fails(
        &mut self,
        candidates: impl IntoIterator<Item = Candidate>,
        limit: usize,
    ) -> Result<Option<Trail>> {
        for candidate in candidates.into_iter().filter(|candidate| candidate.len() < limit) {
            if Instant::now() > self.deadline {
                break;
            }
            let words = candidate.iter().map(said);
            if !self
                .tried
                .insert(words.fold(Digest(u64::from(self.waits)), |digest, step| digest.text(&step)))
            {
                continue;
            }
            if self.session.follow(&candidate, self.failure, Manner::Lenient { waits: self.waits })?
                == Verdict::Reproduced
            {
                let taken = self.session.trail.clone();
                if !self.is_grounded || self.session.ledger().provenance.lacking(&taken).is_none() {
                    return Ok(Some(taken));
                }
            }
        }
        Ok(None)
    }
}

/// Made-up words differ with each attempt, and make no difference.
fn said(proposal: &Proposal) -> String {
    without_tokens(&proposal.exact.to_string())
}

/// Two paths from a reset as one.
fn then(first: &[Proposal], second: &[Proposal]) -> Candidate {
    [first, &[Action::global(Gesture::Home).into()], second].concat()
}

/// Delta debugging: each half of a path, then each quarter, down to each step; in a short path also each
/// other pair of neighbours. The last step always stays.
fn removals(steps: usize) -> impl Iterator<Item = Range<usize>> {
    let open = steps.saturating_sub(1);
    let sizes = std::iter::successors(Some(open), |&size| (size > 1).then(|| size.div_ceil(2)))
        .filter(|&size| size > 0);
    let chunks =
        sizes.flat_map(move |size| (0..open).step_by(size).map(move |start| start..open.min(start + size)));
    let pairs = (1..open).filter(move |_| steps <= SHORT).map(|second| second - 1..second + 1);
    chunks.chain(pairs)
}
