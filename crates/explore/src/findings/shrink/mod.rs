//! Shortens the path to a failure. Every candidate is replayed on the app: the model only proposes.

mod guesses;
mod making;
mod own_record;
mod probabilities;

use std::collections::HashSet;
use std::ops::Range;
use std::time::Instant;

use statewalk_engine::{
    FollowPolicy, PathStep, ReplayVerdict, Result, SameFailure, Session, StepHistory, oracle_of, reproduce,
    without_tokens,
};
use statewalk_ui::{Action, Digest, Failure, Gesture};

use guesses::{CandidatePath, SHORT, detours, from_address, short_cuts};
use making::from_making;
use own_record::{uses_foreign_row, uses_leftover, with_own_record, without_foreign_rows};
use probabilities::StepProbabilities;

/// A path may rely on data that relies on other data, this many times over.
const MOST_MAKERS: usize = 4;
const MOST_GUESSED_WRITES: usize = 8;

pub struct Shrinker<'s, 'a> {
    session: &'s mut Session<'a>,
    failure: &'s Failure,
    deadline: Instant,
    memory: &'s mut ShrinkerMemory,
    /// Whether a path counts only if it makes the data that it uses.
    needs_own_data: bool,
    /// Whether a path counts only if it makes each row that it uses.
    needs_own_rows: bool,
    /// Whether a path is tried only if it types each made-up word that it names.
    needs_own_words: bool,
    /// Whether no look-alike may stand in for a row, since the server would keep what is done to it.
    spares_rows: bool,
}

/// What the first replays of a failure have taught, for its shrinking later on.
#[derive(Default)]
pub struct ShrinkerMemory {
    /// Whether the failure comes some time after its last step.
    waits: bool,
    tried: HashSet<Digest>,
    /// The failure's message in the last replay that counted.
    pub message: Option<String>,
}

impl<'s, 'a> Shrinker<'s, 'a> {
    pub fn new(
        session: &'s mut Session<'a>,
        failure: &'s Failure,
        memory: &'s mut ShrinkerMemory,
        deadline: Instant,
    ) -> Self {
        Self {
            session,
            failure,
            deadline,
            memory,
            needs_own_data: false,
            needs_own_rows: false,
            needs_own_words: false,
            spares_rows: false,
        }
    }

    /// A history that showed the failure again, from among those that first led to it and their short cuts.
    pub fn reproduce(&mut self, histories: &[StepHistory]) -> Result<Option<StepHistory>> {
        for waits in [false, true] {
            self.memory.waits = waits;
            for history in histories {
                let whole = history.path_steps(0..history.len());
                // Exploring may have changed or removed the record since.
                let own = if self.is_silent_on_used_server() {
                    with_own_record(self.session, history)
                } else {
                    Vec::new()
                };
                let cuts = {
                    let model = &self.session.recorder().model;
                    [from_making(model, history), own, short_cuts(model, history)].concat()
                };
                // Waiting is slow, so few candidates get it.
                let cuts = &cuts[..cuts.len().min(if waits { 2 } else { usize::MAX })];
                // The whole path is the likeliest to do, so guesses may take only half of the time before it.
                let half_time = Instant::now() + self.deadline.saturating_duration_since(Instant::now()) / 2;
                let early_cuts = cuts.iter().take_while(|_| Instant::now() < half_time);
                let candidates = early_cuts.cloned().chain([whole]).chain(from_address(history));
                if let Some(found) = self.first_that_fails(candidates.chain(cuts.to_vec()), usize::MAX)? {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    pub fn shrink(&mut self, history: StepHistory) -> Result<StepHistory> {
        let mut best = self.minimise(history)?;
        // The last steps may only have filled the time until a late failure.
        if !self.memory.waits && best.len() > 1 {
            self.memory.waits = true;
            match self.first_that_fails([best.path_steps(0..best.len() - 1)], best.len())? {
                Some(shorter) => best = self.minimise(shorter)?,
                None => self.memory.waits = false,
            }
        }
        Ok(best)
    }

    pub fn is_silent_on_used_server(&self) -> bool {
        self.session.has_used_server()
            && oracle_of(self.failure.kind).is_some_and(|oracle| oracle.is_silent())
    }

    /// Shrinks the path to a silent failure on a server that keeps its data. Returns it, and whether it may rely on
    /// what exploring has left there.
    pub fn shrink_on_used_server(&mut self, history: StepHistory) -> Result<(StepHistory, bool)> {
        (self.spares_rows, self.needs_own_rows, self.needs_own_words) = (true, true, true);
        let mut own = None;
        if uses_foreign_row(&history) {
            // The rows that it has not made may also have no part in the failure.
            let candidates = with_own_record(self.session, &history)
                .into_iter()
                .chain([without_foreign_rows(&history, 0, None)]);
            own = self.first_that_fails(candidates, usize::MAX)?;
        }
        self.needs_own_rows = own.is_some() || !uses_foreign_row(&history);
        self.needs_own_words = self.needs_own_rows || !uses_leftover(&history.path_steps(0..history.len()));
        let shortest = self.shrink(own.unwrap_or(history))?;
        let needs_data =
            !self.needs_own_rows && self.session.recorder().provenance.lacking(&shortest).is_some();
        Ok((shortest, needs_data))
    }

    /// Puts in the steps that made the data on which the history relies. Returns nothing if the failure then does not show.
    pub fn with_its_data(&mut self, mut history: StepHistory) -> Result<Option<StepHistory>> {
        for _ in 0..=MOST_MAKERS {
            let lacking = self.session.recorder().provenance.lacking(&history);
            let Some(maker) = lacking else {
                self.needs_own_data = true;
                return Ok(Some(history));
            };
            match self.after_write(maker, &history)? {
                Some(longer) => history = longer,
                None => break,
            }
        }
        Ok(None)
    }

    /// The history after the first way that really makes this write. On a used server it fails after any.
    fn after_write(&mut self, write: usize, history: &StepHistory) -> Result<Option<StepHistory>> {
        let ways = self.session.recorder().provenance.ways_to(write);
        let steps = history.path_steps(0..history.len());
        for way in ways {
            if let Some(longer) = self.first_that_fails([joined_paths(&way, &steps)], usize::MAX)?
                && self.session.recorder().provenance.lacking(&longer) != Some(write)
            {
                return Ok(Some(longer));
            }
        }
        Ok(None)
    }

    /// The history after one of the first `count` writes, for a server that is restored before each replay.
    pub fn after_any_write(&mut self, history: &StepHistory, count: usize) -> Result<Option<StepHistory>> {
        let ways: Vec<CandidatePath> =
            self.session.recorder().provenance.ways_to_kinds(0..count).take(MOST_GUESSED_WRITES).collect();
        let steps = history.path_steps(0..history.len());
        self.needs_own_data = false;
        self.first_that_fails(ways.iter().map(|way| joined_paths(way, &steps)), usize::MAX)
    }

    /// A history that writes nothing, and whose last step went well before some writes, fails because of one of
    /// them. No replay on this server can tell which, so all are put in front, if they are few.
    pub fn after_suspects(
        &mut self,
        history: StepHistory,
        suspects: &[Vec<PathStep>],
    ) -> Result<Option<StepHistory>> {
        if suspects.is_empty() || history.0.iter().any(|taken| taken.wrote) {
            return Ok(Some(history));
        }
        if suspects.len() > MOST_MAKERS || history.is_empty() {
            return Ok(None);
        }
        let steps = history.path_steps(0..history.len());
        let joined = suspects.iter().fold(steps, |later, earlier| joined_paths(earlier, &later));
        let longer = self.first_that_fails([joined], usize::MAX)?;
        Ok(longer.filter(|longer| longer.0.iter().any(|taken| taken.wrote)))
    }

    /// Cuts round trips out of a long history, those first that are likeliest to be of no use.
    fn thin_out(&mut self, mut best: StepHistory) -> Result<StepHistory> {
        let mut probabilities = StepProbabilities::new(best.len());
        while best.len() > SHORT && Instant::now() < self.deadline {
            let Some(cut) = probabilities.best_cut(|cut| best.is_round_trip(cut)) else { break };
            let mut left = (0..cut.start).chain(cut.end..best.len());
            let Some(shorter) = self.first_that_fails([best.path_steps(left.clone())], best.len())? else {
                probabilities.needed(cut);
                continue;
            };
            // Steps that could no longer be taken have gone too.
            let kept: Option<Vec<usize>> =
                shorter.0.iter().map(|taken| left.find(|&index| best.0[index].is_like(taken))).collect();
            probabilities =
                kept.map_or_else(|| StepProbabilities::new(shorter.len()), |kept| probabilities.only(kept));
            best = shorter;
        }
        Ok(best)
    }

    fn minimise(&mut self, history: StepHistory) -> Result<StepHistory> {
        let cuts = short_cuts(&self.session.recorder().model, &history);
        let bold = self.first_that_fails(cuts, history.len())?;
        let mut best = self.thin_out(bold.unwrap_or(history))?;
        // A cut that failed will mostly fail again after other cuts, so each waits for the next round.
        let (mut failed, mut has_shrunk) = (HashSet::new(), false);
        loop {
            let all = best.path_steps(0..best.len());
            let bold =
                if has_shrunk { Vec::new() } else { short_cuts(&self.session.recorder().model, &best) };
            let words: Vec<String> = all.iter().map(in_words).collect();
            let cuts = best.round_trips().into_iter().chain(removals(all.len()));
            let untried = cuts.filter(|gone| failed.insert(words[gone.start..=gone.end].to_vec()));
            let cut = untried.map(|gone| [&all[..gone.start], &all[gone.end..]].concat());
            let detours = detours(&self.session.recorder().model, &best, &all);
            match self.first_that_fails(bold.into_iter().chain(cut).chain(detours), best.len())? {
                Some(shorter) => (best, has_shrunk) = (shorter, true),
                None if has_shrunk => (failed, has_shrunk) = (HashSet::new(), false),
                None => return Ok(best),
            }
        }
    }

    /// The steps taken by the first candidate that shows the failure in fewer than `limit`.
    fn first_that_fails(
        &mut self,
        candidates: impl IntoIterator<Item = CandidatePath>,
        limit: usize,
    ) -> Result<Option<StepHistory>> {
        for mut candidate in candidates.into_iter().filter(|candidate| candidate.len() < limit) {
            // Every failure gets one replay, however little time there is.
            let deadline = Some(self.deadline).filter(|_| !self.memory.tried.is_empty());
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                break;
            }
            if self.needs_own_words && uses_leftover(&candidate) {
                continue;
            }
            let words = candidate.iter().map(in_words);
            let digest = words.fold(Digest(u64::from(self.memory.waits)), |digest, step| digest.text(&step));
            if !self.memory.tried.insert(digest) {
                continue;
            }
            if self.spares_rows {
                let names_row = |step: &&mut PathStep| {
                    step.exact.target.as_ref().is_some_and(|target| target.row.is_some())
                };
                candidate.iter_mut().filter(names_row).for_each(|step| step.loose = None);
            }
            let policy = FollowPolicy { waits: self.memory.waits, deadline, ..FollowPolicy::LENIENT };
            let verdict = reproduce(self.session, &candidate, self.failure, policy)?;
            // A lenient replay diverges only when its time is up, and may get more later.
            if let ReplayVerdict::Diverged(_) = verdict {
                self.memory.tried.remove(&digest);
            }
            if verdict == ReplayVerdict::Reproduced {
                let taken = self.session.history().clone();
                let lacks_data =
                    self.needs_own_data && self.session.recorder().provenance.lacking(&taken).is_some();
                let lacks_row = self.needs_own_rows && uses_foreign_row(&taken);
                if !lacks_data && !lacks_row {
                    let seen =
                        self.session.seen_failures().iter().find(|seen| seen.failure.is_same(self.failure));
                    self.memory.message = seen.map(|seen| seen.last_message.clone());
                    return Ok(Some(taken));
                }
            }
        }
        Ok(None)
    }
}

/// The step in words, without the made-up ones, which differ with each attempt and make no difference.
fn in_words(step: &PathStep) -> String {
    without_tokens(&step.exact.to_string())
}

/// Two paths from a reset as one.
fn joined_paths(first: &[PathStep], second: &[PathStep]) -> CandidatePath {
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
