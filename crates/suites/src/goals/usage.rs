//! Makes tests from usage profiles (Brooks and Memon, 2007). Pairs of events, the most used first, are joined into
//! paths from the start until each pair is in a test.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use itertools::Itertools;
use statewalk_model::{EventId, LoggedStep, ScreenId, SearchEdge, ShortestPaths, StepLog};

use crate::{PlannedStep, ScriptedTest};

const LONGEST: usize = 25;

/// An event is told apart by where it led, so that a pair goes on only where it can.
type EventOutcome = (EventId, ScreenId);

/// Counts how often each outcome followed another. `None` stands before the first, and after the last.
struct UsageProfile<T>(BTreeMap<Option<T>, BTreeMap<Option<T>, u32>>);

/// Signing in begins a session, as it begins a test.
pub fn likeliest_tests(log: &StepLog, most: usize) -> Vec<ScriptedTest> {
    let outcome = |logged: &LoggedStep| -> EventOutcome { (logged.event, logged.to.screen) };
    let episodes = log.episodes.iter().map(|episode| &episode.steps);
    let sessions = episodes.clone().map(|steps| steps.iter().map(outcome).collect()).collect_vec();
    let firsts: BTreeMap<_, _> = episodes.flatten().rev().map(|logged| (outcome(logged), logged)).collect();
    let script = |path: Vec<_>| path.iter().map(|own| vec![PlannedStep::of(firsts[own])]).collect();
    UsageProfile::of(&sessions).paths(most).into_iter().map(script).collect()
}

/// Each outcome with the next, from the start to the end.
fn pairs<T: Copy>(path: &[T]) -> impl Iterator<Item = (Option<T>, Option<T>)> {
    [None].into_iter().chain(path.iter().copied().map(Some)).chain([None]).tuple_windows()
}

impl<T: Copy + Ord + Hash> UsageProfile<T> {
    fn of(sessions: &[Vec<T>]) -> Self {
        let mut counts = BTreeMap::<_, BTreeMap<_, u32>>::new();
        for session in sessions {
            for (last, next) in pairs(session) {
                *counts.entry(last).or_default().entry(next).or_default() += 1;
            }
        }
        Self(counts)
    }

    fn paths(&self, most: usize) -> Vec<Vec<T>> {
        let all =
            self.0.iter().flat_map(|(&last, all)| all.iter().map(move |(&next, count)| (count, last, next)));
        let (mut covered, mut paths, likeliest) = (BTreeSet::new(), Vec::new(), self.likeliest_paths());
        for (_, last, next) in all.sorted_by_key(|&(count, ..)| Reverse(count)) {
            if paths.len() < most && next.is_some() && !covered.contains(&(last, next)) {
                let mut path = likeliest.path_to(last);
                path.extend(next);
                self.go_on(&mut path);
                covered.extend(pairs(&path));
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
            let is_new = |next: Option<T>| next.is_none() || !pairs(path).contains(&(Some(last), next));
            let new = self.0[&Some(last)].iter().filter(|(next, _)| is_new(**next));
            let Some((&Some(next), _)) = new.max_by_key(|(_, count)| **count) else { return };
            path.push(next);
        }
    }

    /// Searches the likeliest path from the start to each outcome.
    fn likeliest_paths(&self) -> ShortestPaths<'_, Option<T>, T> {
        let mut search = ShortestPaths::new([SearchEdge::start(None, Reverse((None, None)))], |last| {
            let counts = self.0.get(&last).into_iter().flatten();
            let total = f64::from(counts.clone().map(|(_, count)| count).sum::<u32>());
            let cost = |count: u32| (total / f64::from(count)).ln();
            let edge =
                |(&to, &count)| SearchEdge { to, cost: cost(count), rank: Reverse((to, last)), label: to };
            counts.map(edge).collect()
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
        let profile = UsageProfile::of(&sessions);
        let paths = |most| profile.paths(most).iter().map(String::from_iter).collect::<Vec<_>>();
        assert_eq!(paths(9), ["abcd", "xbcd", "abed"]);
        assert_eq!(paths(1), ["abcd"]);
    }
}
