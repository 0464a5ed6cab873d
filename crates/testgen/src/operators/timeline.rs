//! The value of each fact after each move, seen or not.
//!
//! Where a fact has changed between two sights with several moves between them, one of those is the culprit: the one
//! that best explains all such changes, as a few rounds of expectation maximisation find it.

use fixedbitset::FixedBitSet;
use statewalk_model::chronicle::{Chronicle, Move};
use statewalk_ui::Role;

use super::facts::{Facts, Kind};

const ROUNDS: usize = 4;
/// A move that changes a fact this often may have done so unseen.
const LIKELY: f64 = 0.2;

/// A moment of the chronicle.
pub struct Row {
    pub made: Option<usize>,
    pub sight: usize,
    pub is_live: bool,
    discards: bool,
    pub values: FixedBitSet,
    /// The facts for which this row and the one before can be taken to show what the move did.
    pub is_sure: FixedBitSet,
}

pub struct Timeline {
    pub rows: Vec<Row>,
    pub start: FixedBitSet,
}

/// From one sight of a fact to the next, by the rows of both.
#[derive(Clone, Copy)]
struct Gap {
    first: usize,
    last: usize,
    from: bool,
    to: bool,
}

/// For one fact, by move and by the value that it had: how often it could have changed, and how often it did.
#[derive(Clone)]
struct Odds(Vec<[(f64, f64); 2]>);

impl Odds {
    fn add(&mut self, made: usize, from: bool, chances: f64, changes: f64) {
        let (all, changed) = &mut self.0[made][usize::from(from)];
        (*all, *changed) = (*all + chances, *changed + changes);
    }

    fn of(&self, made: usize, from: bool, prior: f64) -> f64 {
        let (all, changed) = self.0[made][usize::from(from)];
        // A move may change a fact only in rare conditions, so chances that it let pass count little against its prior.
        changed / (all + 1.0) + prior / (1.0 + all.ln_1p())
    }
}

struct Inquest<'c> {
    chronicle: &'c Chronicle,
    /// By move.
    presumed: Vec<Vec<(usize, bool)>>,
    rows: Vec<Row>,
    /// The values at a reset, of the facts so far.
    start: FixedBitSet,
}

impl Timeline {
    pub fn of(chronicle: &Chronicle, facts: &Facts, keeps_data: bool) -> Self {
        let blank = FixedBitSet::with_capacity(facts.kinds.len());
        let mut read = vec![[blank.clone(), blank.clone()]; chronicle.sights.len()];
        for ([known, values], sight) in read.iter_mut().zip(&chronicle.sights) {
            for (fact, value) in facts
                .kinds
                .iter()
                .enumerate()
                .filter_map(|(fact, &kind)| Some((fact, facts.read(chronicle, kind, sight)?)))
            {
                known.insert(fact);
                values.set(fact, value);
            }
        }
        let (mut rows, mut spans, mut seen) = (Vec::new(), Vec::new(), vec![Vec::new(); facts.kinds.len()]);
        for chapter in &chronicle.chapters {
            spans.push((rows.len(), rows.len() + chapter.moments.len(), chapter.is_from_reset));
            for moment in &chapter.moments {
                let mut told = blank.clone();
                for [known, values] in moment.sights.iter().rev().map(|&sight| &read[sight]) {
                    known
                        .ones()
                        .filter(|&fact| !told.put(fact))
                        .for_each(|fact| seen[fact].push((rows.len(), values[fact])));
                }
                let (made, sight, discards) =
                    (moment.made, moment.sights[moment.sights.len() - 1], moment.discards);
                rows.push(Row {
                    made,
                    sight,
                    discards,
                    is_live: chapter.is_live,
                    values: blank.clone(),
                    is_sure: blank.clone(),
                });
            }
        }
        let presumed = chronicle.moves.iter().map(|made| facts.presumed(chronicle, made)).collect();
        let mut inquest = Inquest { chronicle, presumed, rows, start: blank };
        for (fact, seen) in seen.iter().enumerate() {
            let kind = facts.kinds[fact];
            if let Kind::Done(_) = kind {
                inquest.follow(fact, &spans);
                continue;
            }
            let is_kept = keeps_data && matches!(kind, Kind::Shown(_) | Kind::Holds(..));
            let start = inquest.at_start((fact, kind), seen, &spans, is_kept);
            inquest.start.set(fact, start);
            let gaps = inquest.fill(fact, seen, &spans, (start, is_kept));
            if !kind.is_location() {
                inquest.settle(fact, kind, &gaps);
            }
        }
        Self { rows: inquest.rows, start: inquest.start }
    }
}

/// The rows of a chapter, and whether it is from a reset.
type Span = (usize, usize, bool);

fn within(seen: &[(usize, bool)], (first, end, _): Span) -> &[(usize, bool)] {
    &seen[seen.partition_point(|&(row, _)| row < first)..seen.partition_point(|&(row, _)| row < end)]
}

impl Inquest<'_> {
    /// As it was seen the soonest after a reset, with no move before that could have made it so. Where there always was
    /// one, it was the other way round. What the server keeps is as it was last seen.
    fn at_start(&self, fact: (usize, Kind), seen: &[(usize, bool)], spans: &[Span], is_kept: bool) -> bool {
        let of_resets = spans.iter().rev().filter(|span| span.2);
        let first = |&span: &Span| {
            within(seen, span).first().map(|&(last, to)| Gap { first: span.0, last, from: !to, to })
        };
        let firsts: Vec<_> = of_resets.filter_map(first).collect();
        if let Some(at_once) = firsts.iter().find(|gap| gap.first == gap.last) {
            return at_once.to;
        }
        let pairs = spans.iter().flat_map(|&span| within(seen, span).windows(2));
        let gaps =
            pairs.map(|pair| Gap { first: pair[0].0, last: pair[1].0, from: pair[0].1, to: pair[1].1 });
        let odds = self.odds(fact, &gaps.collect::<Vec<_>>());
        let doubts = firsts.iter().filter(|_| !is_kept).map(|&gap| {
            let is_made = self
                .moves(gap)
                .any(|(_, made)| odds.of(made, gap.from, 0.0) > LIKELY && !fact.1.is_content());
            let writes = self.moves(gap).any(|(_, made)| self.chronicle.moves[made].writes);
            (is_made, writes, writes && gap.to, gap.last - gap.first, gap.to != is_made)
        });
        doubts.min().map(|(.., value)| value).or(seen.last().map(|&(_, value)| value)).unwrap_or(false)
    }

    /// Gives each row the value that was last seen, and returns the gaps.
    fn fill(
        &mut self,
        fact: usize,
        seen: &[(usize, bool)],
        spans: &[Span],
        (start, is_kept): (bool, bool),
    ) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for &span @ (first, end, is_from_reset) in spans {
            let own = within(seen, span);
            let is_known = is_from_reset && !is_kept && own.first().is_none_or(|&(row, _)| row > first);
            let mut last = is_known.then_some((first, start));
            let mut from = (first, last.or(own.first().copied()).map_or(start, |(_, value)| value));
            for &(row, value) in own {
                gaps.extend(last.map(|(first, from)| Gap { first, last: row, from, to: value }));
                self.set(fact, from.0..row, from.1);
                (last, from) = (Some((row, value)), (row, value));
            }
            self.set(fact, from.0..end, from.1);
        }
        gaps
    }

    /// For a fact that its own move makes true, and that is never seen.
    fn follow(&mut self, fact: usize, spans: &[Span]) {
        for &(first, end, _) in spans {
            let is_own = |row: &usize| {
                self.rows[*row].made.is_some_and(|made| self.presumed[made].contains(&(fact, true)))
            };
            self.set(fact, (first..end).find(is_own).unwrap_or(end)..end, true);
        }
    }

    fn set(&mut self, fact: usize, rows: std::ops::Range<usize>, value: bool) {
        self.rows[rows].iter_mut().for_each(|row| row.values.set(fact, value));
    }

    fn moves(&self, gap: Gap) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        (gap.first + 1..=gap.last).filter_map(|row| Some((row, self.rows[row].made?)))
    }

    /// How likely a culprit a move is before anything is counted.
    fn prior(&self, (fact, kind): (usize, Kind), made: usize, gap: Gap) -> f64 {
        if self.presumed[made].contains(&(fact, gap.to)) {
            return 2.0;
        }
        let (own @ Move { action, places, .. }, parts) = (&self.chronicle.moves[made], &self.chronicle.parts);
        let signs = [
            (own.writes, 4.0),
            (own.sends, 3.0),
            (own.cancels, 0.3),
            // A reload takes things back to how they were.
            (action.gesture.is_jump(), if gap.to == self.start[fact] { 3.0 } else { 0.05 }),
            (!own.writes && action.target.is_some_and(|part| parts[part].role == Role::Link), 0.4),
            (kind.part().is_some_and(|part| !parts[part].places.is_disjoint(places)), 2.0),
            // A form is filled as it opens.
            (kind.is_content() && self.rows[gap.last].made == Some(made), 3.0),
        ];
        signs.into_iter().filter(|(applies, _)| *applies).fold(0.02, |prior, (_, factor)| prior * factor)
    }

    fn settle(&mut self, fact: usize, kind: Kind, gaps: &[Gap]) {
        if gaps.iter().all(|gap| gap.from == gap.to) {
            return gaps.iter().for_each(|gap| {
                self.rows[gap.first + 1..=gap.last].iter_mut().for_each(|row| row.is_sure.insert(fact))
            });
        }
        let in_dialog = kind.part().is_some_and(|part| {
            self.chronicle.parts[part].places.iter().all(|&place| self.chronicle.places[place].is_dialog)
        });
        // Cancel and a reload give a field back a value that no fact holds, so nothing is learned across them.
        let is_jump =
            |row: &Row| row.made.is_some_and(|made| self.chronicle.moves[made].action.gesture.is_jump());
        let discard = |gap: &Gap| {
            (gap.first + 1..=gap.last).find(|&row| {
                (in_dialog && self.rows[row].discards) || (kind.is_content() && is_jump(&self.rows[row]))
            })
        };
        let (dropped, gaps): (Vec<Gap>, Vec<Gap>) = gaps.iter().partition(|gap| discard(gap).is_some());
        let dropped: Vec<_> =
            dropped.iter().filter_map(|gap| Some((discard(gap)?..gap.last, gap.to))).collect();
        dropped.into_iter().for_each(|(rows, value)| self.set(fact, rows, value));
        let odds = self.odds((fact, kind), &gaps);
        for gap in gaps {
            let can = |made: usize, from: bool| {
                odds.of(made, from, 0.0) > LIKELY || self.presumed[made].contains(&(fact, !from))
            };
            let likelihood =
                |&(_, made): &(usize, usize)| odds.of(made, gap.from, self.prior((fact, kind), made, gap));
            let suspects = self.moves(gap).filter(|_| gap.from != gap.to);
            let culprit = suspects.max_by(|a, b| likelihood(a).total_cmp(&likelihood(b))).map(|(row, _)| row);
            let others = self.moves(gap).filter(|&(row, _)| Some(row) != culprit);
            let goes_back = gap.last - gap.first > 1 && others.clone().any(|(_, made)| can(made, !gap.from));
            let is_open = goes_back || culprit.is_some();
            let idle = others.filter(|&(_, made)| !(is_open && (can(made, true) || can(made, false))));
            let sure: Vec<_> = idle.map(|(row, _)| row).chain(culprit).collect();
            sure.into_iter().for_each(|row| self.rows[row].is_sure.insert(fact));
            self.set(fact, culprit.unwrap_or(gap.last)..gap.last, gap.to);
        }
    }

    fn odds(&self, fact: (usize, Kind), gaps: &[Gap]) -> Odds {
        let (mut plain, mut open) = (Odds(vec![Default::default(); self.chronicle.moves.len()]), Vec::new());
        for &gap in gaps {
            match gap.last - gap.first {
                1 => self
                    .moves(gap)
                    .for_each(|(_, made)| plain.add(made, gap.from, 1.0, f64::from(gap.from != gap.to))),
                // It may have changed, and changed back.
                _ if gap.from == gap.to => {
                    self.moves(gap).for_each(|(_, made)| plain.add(made, gap.from, 0.5, 0.0))
                }
                _ => open.push((
                    gap.from,
                    self.moves(gap).map(|(_, made)| (made, self.prior(fact, made, gap))).collect::<Vec<_>>(),
                )),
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
