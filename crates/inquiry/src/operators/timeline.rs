//! Works out the value of each fact after each move, whether or not it was visible then.
//!
//! A fact may have changed between two sightings with several moves between them. The change is then credited to the
//! move that best explains all such changes, which a few rounds of expectation maximisation find.

use fixedbitset::FixedBitSet;
use itertools::{Either, Itertools};
use statewalk_model::moves::MoveHistory;
use statewalk_ui::Role;

use super::facts::{FactKind, FactTable};

const ROUNDS: usize = 4;
/// A move that changes a fact this often may have done so unseen.
const LIKELY: f64 = 0.2;

/// The values of all facts after one move.
pub struct TimelineRow {
    pub made: Option<usize>,
    pub visible: usize,
    pub is_live: bool,
    discards: bool,
    pub values: FixedBitSet,
    /// The facts for which this row and the one before can be taken to show what the move did.
    pub is_sure: FixedBitSet,
}

pub struct FactTimeline {
    pub rows: Vec<TimelineRow>,
    pub start: FixedBitSet,
}

/// The rows from one sighting of a fact to the next, and its values at both.
#[derive(Clone, Copy)]
struct UnseenInterval {
    first: usize,
    last: usize,
    from: bool,
    to: bool,
}

impl UnseenInterval {
    /// Each sighting is a row and a value.
    fn between((first, from): (usize, bool), (last, to): (usize, bool)) -> Self {
        Self { first, last, from, to }
    }
}

/// Counts for one fact, by move and by old value, how often it could have changed and how often it did.
#[derive(Clone)]
struct ChangeOdds(Vec<[(f64, f64); 2]>);

impl ChangeOdds {
    fn add(&mut self, made: usize, from: bool, chances: f64, changes: f64) {
        let (all, changed) = &mut self.0[made][usize::from(from)];
        (*all, *changed) = (*all + chances, *changed + changes);
    }

    fn of(&self, made: usize, from: bool, prior: f64) -> f64 {
        let (all, changed) = self.0[made][usize::from(from)];
        // A move may change a fact only in rare conditions, so missed chances count little against its prior.
        changed / (all + 1.0) + prior / (1.0 + all.ln_1p())
    }
}

struct TimelineBuilder<'c> {
    history: &'c MoveHistory,
    kinds: &'c [FactKind],
    spans: &'c [EpisodeRows],
    /// The presumed effects of each move.
    presumed: Vec<Vec<(usize, bool)>>,
    rows: Vec<TimelineRow>,
    /// The values at a reset of the facts that have been handled so far.
    start: FixedBitSet,
}

impl FactTimeline {
    pub fn of(history: &MoveHistory, facts: &FactTable, keeps_data: bool) -> Self {
        let blank = FixedBitSet::with_capacity(facts.kinds.len());
        let mut read = vec![[blank.clone(), blank.clone()]; history.states.len()];
        for ([known, values], visible) in read.iter_mut().zip(&history.states) {
            for (fact, &kind) in facts.kinds.iter().enumerate() {
                let Some(value) = facts.read(history, kind, visible) else { continue };
                known.insert(fact);
                values.set(fact, value);
            }
        }
        let (mut rows, mut spans, mut seen) = (Vec::new(), Vec::new(), vec![Vec::new(); facts.kinds.len()]);
        for episode in &history.episodes {
            spans.push((rows.len(), rows.len() + episode.results.len(), episode.is_from_reset));
            for result in &episode.results {
                let mut told = blank.clone();
                for [known, values] in result.states.iter().rev().map(|&visible| &read[visible]) {
                    for fact in known.ones().filter(|&fact| !told.put(fact)) {
                        seen[fact].push((rows.len(), values[fact]));
                    }
                }
                let (made, discards, is_live) = (result.made, result.discards, episode.is_live);
                let visible = result.states[result.states.len() - 1];
                let (values, is_sure) = (blank.clone(), blank.clone());
                rows.push(TimelineRow { made, visible, is_live, discards, values, is_sure });
            }
        }
        let presumed = history.moves.iter().map(|made| facts.presumed(history, made)).collect();
        let (kinds, spans) = (&facts.kinds, &spans);
        let mut builder = TimelineBuilder { history, kinds, spans, presumed, rows, start: blank };
        for (fact, (kind, seen)) in kinds.iter().zip(&seen).enumerate() {
            if let FactKind::Done(_) = kind {
                builder.follow(fact);
                continue;
            }
            let is_kept = keeps_data && matches!(kind, FactKind::Shown(_) | FactKind::Holds(..));
            builder.start.set(fact, builder.at_start(fact, seen, is_kept));
            let gaps = builder.fill(fact, seen, is_kept);
            if !kind.is_location() {
                builder.settle(fact, &gaps);
            }
        }
        Self { rows: builder.rows, start: builder.start }
    }
}

/// The first row of an episode, the row after its last, and whether it is from a reset.
type EpisodeRows = (usize, usize, bool);

fn within(seen: &[(usize, bool)], (first, end, _): EpisodeRows) -> &[(usize, bool)] {
    &seen[seen.partition_point(|&(row, _)| row < first)..seen.partition_point(|&(row, _)| row < end)]
}

impl TimelineBuilder<'_> {
    /// Returns the value that was seen soonest after a reset, with no move before it that could have caused it. If
    /// there always was such a move, it returns the opposite. What the server keeps is as it was last seen.
    fn at_start(&self, fact: usize, seen: &[(usize, bool)], is_kept: bool) -> bool {
        let of_resets = self.spans.iter().rev().filter(|span| span.2);
        let first = |&span: &EpisodeRows| {
            within(seen, span).first().map(|&(last, to)| UnseenInterval::between((span.0, !to), (last, to)))
        };
        let firsts: Vec<_> = of_resets.filter_map(first).collect();
        if let Some(at_once) = firsts.iter().find(|gap| gap.first == gap.last) {
            return at_once.to;
        }
        let pairs = self.spans.iter().flat_map(|&span| within(seen, span).windows(2));
        let gaps = pairs.map(|pair| UnseenInterval::between(pair[0], pair[1]));
        let odds = self.odds(fact, &gaps.collect::<Vec<_>>());
        let guesses = if is_kept { &[][..] } else { &firsts }.iter().map(|&gap| {
            let is_likely = |(_, made)| odds.of(made, gap.from, 0.0) > LIKELY;
            let is_made = !self.kinds[fact].is_content() && self.moves(gap).any(is_likely);
            let writes = self.moves(gap).any(|(_, made)| self.history.moves[made].writes);
            (is_made, writes, writes && gap.to, gap.last - gap.first, gap.to != is_made)
        });
        guesses.min().map(|(.., value)| value).or(seen.last().map(|&(_, value)| value)).unwrap_or(false)
    }

    /// Gives each row the value that was last seen, and returns the gaps.
    fn fill(&mut self, fact: usize, seen: &[(usize, bool)], is_kept: bool) -> Vec<UnseenInterval> {
        let (start, mut gaps) = (self.start[fact], Vec::new());
        for &span @ (first, end, is_from_reset) in self.spans {
            let own = within(seen, span);
            let is_known = is_from_reset && !is_kept && own.first().is_none_or(|&(row, _)| row > first);
            let mut last = is_known.then_some((first, start));
            let mut from = (first, last.or(own.first().copied()).map_or(start, |(_, value)| value));
            for &(row, value) in own {
                gaps.extend(last.map(|last| UnseenInterval::between(last, (row, value))));
                self.set(fact, from.0..row, from.1);
                (last, from) = (Some((row, value)), (row, value));
            }
            self.set(fact, from.0..end, from.1);
        }
        gaps
    }

    /// Fills in a fact that its own move makes true, and that is never visible.
    fn follow(&mut self, fact: usize) {
        for &(first, end, _) in self.spans {
            let is_own = |row: &usize| {
                self.rows[*row].made.is_some_and(|made| self.presumed[made].contains(&(fact, true)))
            };
            self.set(fact, (first..end).find(is_own).unwrap_or(end)..end, true);
        }
    }

    fn set(&mut self, fact: usize, rows: std::ops::Range<usize>, value: bool) {
        self.rows[rows].iter_mut().for_each(|row| row.values.set(fact, value));
    }

    fn moves(&self, gap: UnseenInterval) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        (gap.first + 1..=gap.last).filter_map(|row| Some((row, self.rows[row].made?)))
    }

    /// Returns how likely a move is to have caused a change, before anything is counted.
    fn prior(&self, fact: usize, made: usize, gap: UnseenInterval) -> f64 {
        if self.presumed[made].contains(&(fact, gap.to)) {
            return 2.0;
        }
        let (own, controls) = (&self.history.moves[made], &self.history.controls);
        let (kind, action, places) = (self.kinds[fact], &own.action, &own.places);
        let signs = [
            (own.writes, 4.0),
            (own.sends, 3.0),
            (own.cancels, 0.3),
            // A reload takes things back to how they were.
            (action.gesture.is_jump(), if gap.to == self.start[fact] { 3.0 } else { 0.05 }),
            (!own.writes && action.target.is_some_and(|control| controls[control].role == Role::Link), 0.4),
            (kind.control().is_some_and(|control| !controls[control].places.is_disjoint(places)), 2.0),
            // A form is filled as it opens.
            (kind.is_content() && self.rows[gap.last].made == Some(made), 3.0),
        ];
        signs.into_iter().filter(|(applies, _)| *applies).fold(0.02, |prior, (_, factor)| prior * factor)
    }

    fn settle(&mut self, fact: usize, gaps: &[UnseenInterval]) {
        if gaps.iter().all(|gap| gap.from == gap.to) {
            return gaps.iter().for_each(|gap| {
                self.rows[gap.first + 1..=gap.last].iter_mut().for_each(|row| row.is_sure.insert(fact))
            });
        }
        let kind = self.kinds[fact];
        let in_dialog = kind.control().is_some_and(|control| {
            self.history.controls[control].places.iter().all(|&place| self.history.places[place].is_dialog)
        });
        // Cancel and a reload give a field back a value that no fact holds, so nothing is learned across them.
        let is_jump = |row: &TimelineRow| {
            row.made.is_some_and(|made| self.history.moves[made].action.gesture.is_jump())
        };
        let discard = |gap: &UnseenInterval| {
            (gap.first + 1..=gap.last).find(|&row| {
                (in_dialog && self.rows[row].discards) || (kind.is_content() && is_jump(&self.rows[row]))
            })
        };
        let (dropped, gaps): (Vec<_>, Vec<_>) = gaps.iter().partition_map(|&gap| match discard(&gap) {
            Some(row) => Either::Left((row..gap.last, gap.to)),
            None => Either::Right(gap),
        });
        dropped.into_iter().for_each(|(rows, value)| self.set(fact, rows, value));
        let odds = self.odds(fact, &gaps);
        for gap in gaps {
            let can = |made: usize, from: bool| {
                odds.of(made, from, 0.0) > LIKELY || self.presumed[made].contains(&(fact, !from))
            };
            let likelihood =
                |&(_, made): &(usize, usize)| odds.of(made, gap.from, self.prior(fact, made, gap));
            let likeliest = || self.moves(gap).max_by(|a, b| likelihood(a).total_cmp(&likelihood(b)));
            let culprit = if gap.from == gap.to { None } else { likeliest().map(|(row, _)| row) };
            let others = self.moves(gap).filter(|&(row, _)| Some(row) != culprit);
            let goes_back = gap.last - gap.first > 1 && others.clone().any(|(_, made)| can(made, !gap.from));
            let is_open = goes_back || culprit.is_some();
            let idle = others.filter(|&(_, made)| !(is_open && (can(made, true) || can(made, false))));
            let sure: Vec<_> = idle.map(|(row, _)| row).chain(culprit).collect();
            sure.into_iter().for_each(|row| self.rows[row].is_sure.insert(fact));
            self.set(fact, culprit.unwrap_or(gap.last)..gap.last, gap.to);
        }
    }

    fn odds(&self, fact: usize, gaps: &[UnseenInterval]) -> ChangeOdds {
        let mut plain = ChangeOdds(vec![Default::default(); self.history.moves.len()]);
        let mut open = Vec::new();
        for &gap in gaps {
            let moves = self.moves(gap).map(|(_, made)| made);
            match gap.last - gap.first {
                1 => moves.for_each(|made| plain.add(made, gap.from, 1.0, f64::from(gap.from != gap.to))),
                // It may have changed, and changed back.
                _ if gap.from == gap.to => moves.for_each(|made| plain.add(made, gap.from, 0.5, 0.0)),
                _ => {
                    open.push((gap.from, moves.map(|made| (made, self.prior(fact, made, gap))).collect_vec()))
                }
            }
        }
        (0..if open.is_empty() { 0 } else { ROUNDS }).fold(plain.clone(), |odds, _| {
            let mut next = plain.clone();
            for (from, suspects) in &open {
                let sum: f64 = suspects.iter().map(|&(made, prior)| odds.of(made, *from, prior)).sum();
                for &(made, prior) in suspects {
                    let share = odds.of(made, *from, prior) / sum;
                    next.add(made, *from, 0.3 + 0.7 * share, share);
                }
            }
            next
        })
    }
}
