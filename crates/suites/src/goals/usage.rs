//! Makes tests from usage profiles (Brooks and Memon, 2007). Pairs of events, the most used first, are joined into
//! paths from the start until each pair is in a test.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use statewalk_model::{EventId, ScreenId, SearchEdge, ShortestPaths, StepLog};

use crate::{PlannedStep, ScriptedTest};

const LONGEST: usize = 25;

/// An event is told apart by where it led, so that a pair goes on only where it can.
type EventOutcome = (EventId, ScreenId);

/// Counts how often each outcome followed another. `None` stands before the first, and after the last.
struct UsageProfile<T>(BTreeMap<Option<T>, BTreeMap<Option<T>, u32>>);

/// Signing in begins a session, as it begins a test.
pub fn likeliest_tests(log: &StepLog, most: usize) -> Vec<ScriptedTest> {
    let (mut sessions, mut planned_steps) = (Vec::new(), BTreeMap::<EventOutcome, PlannedStep>::new());
    for episode in &log.episodes {
        sessions.push(episode.steps.iter().map(|logged| (logged.event, logged.to.screen)).collect());
        for logged in &episode.steps {
            planned_steps.entry((logged.event, logged.to.screen)).or_insert_with(|| PlannedStep::of(logged));
        }
    }
    let script = |path: Vec<EventOutcome>| path.iter().map(|own| vec![planned_steps[own].clone()]).collect();
    UsageProfile::of(&sessions).paths(most).into_iter().map(script).collect()
}

impl<T: Copy + Ord + Hash> UsageProfile<T> {
    fn of(sessions: &[Vec<T>]) -> Self {
        let mut counts = BTreeMap::<_, BTreeMap<_, u32>>::new();
        for session in sessions {
            let uses = || session.iter().copied().map(Some);
            for (last, next) in [None].into_iter().chain(uses()).zip(uses().chain([None])) {
                *counts.entry(last).or_default().entry(next).or_default() += 1;
            }
        }
        Self(counts)
    }

    fn paths(&self, most: usize) -> Vec<Vec<T>> {
        let pairs = self.0.iter().flat_map(|(&last, all)| {
            all.iter().filter_map(move |(&next, &count)| Some((count, last, next?)))
        });
        let (mut pairs, likeliest): (Vec<_>, _) = (pairs.collect(), self.likeliest_paths());
        pairs.sort_by_key(|&(count, ..)| Reverse(count));
        let (mut covered, mut paths) = (BTreeSet::new(), Vec::new());
        for (_, last, next) in pairs {
            if paths.len() < most && !covered.contains(&(last, next)) {
                let mut path = likeliest.path_to(last);
                path.push(next);
                self.go_on(&mut path);
                covered.extend(
                    [None].into_iter().chain(path.iter().copied().map(Some)).zip(path.iter().copied()),
                );
                paths.push(path);
            }
        }
        paths
    }

    /// Extends the path by what most often came next, with no pair twice, until sessions most often ended.
    fn go_on(&self, path: &mut Vec<T>) {
        while path.len() < LONGEST
            && let Some(&last) = path.last()
        {
            let is_new =
                |next: Option<T>| next.is_none_or(|next| !path.windows(2).any(|pair| pair == [last, next]));
            let new = self.0[&Some(last)].iter().filter(|(next, _)| is_new(**next));
            let best = new.max_by_key(|(_, count)| **count);
            let Some((&Some(next), _)) = best else { return };
            path.push(next);
        }
    }

    /// Searches the likeliest path from the start to each outcome.
    fn likeliest_paths(&self) -> ShortestPaths<'_, Option<T>, T> {
        let mut search = ShortestPaths::new([SearchEdge::start(None, Reverse((None, None)))], |last| {
            let counts = self.0.get(&last).into_iter().flatten();
            let total = f64::from(counts.clone().map(|(_, count)| count).sum::<u32>());
            let edges = counts.map(|(&to, &count)| SearchEdge {
                to,
                cost: (total / f64::from(count)).ln(),
                rank: Reverse((to, last)),
                label: to,
            });
            edges.collect()
        });
        search.by_ref().for_each(drop);
        search
    }
}

#[cfg(test)]
mod tests {
    use super::UsageProfile;

    #[test]
    fn the_usual_path_comes_first_and_each_rare_pair_is_reached_the_usual_way() {
        let sessions = ["abcd", "abcd", "abcd", "xbcd", "abed"].map(|session| session.chars().collect());
        let paths = |most| {
            UsageProfile::of(&sessions).paths(most).into_iter().map(String::from_iter).collect::<Vec<_>>()
        };
        assert_eq!(paths(9), ["abcd", "xbcd", "abed"]);
        assert_eq!(paths(1), ["abcd"]);
    }
}
