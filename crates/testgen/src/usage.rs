//! Tests from usage profiles (Brooks and Memon, 2007): pairs of events, the most used first, are joined into paths
//! from the start, until each pair is in a test.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use statewalk_model::{EventId, Journal, ScreenId};

use crate::{Script, Wish};

const LONGEST: usize = 25;

/// An event is told apart by where it led, so that a pair goes on only where it can.
type Use = (EventId, ScreenId);

/// How often each use followed another. `None` stands before the first, and after the last.
struct Profile<T>(BTreeMap<Option<T>, BTreeMap<Option<T>, u32>>);

/// Signing in begins a session, as it does a test.
pub fn likeliest(journal: &Journal, most: usize) -> Vec<Script> {
    let (mut sessions, mut wishes) = (Vec::new(), BTreeMap::<Use, Wish>::new());
    for episode in &journal.episodes {
        sessions.push(episode.strides.iter().map(|stride| (stride.event, stride.to.screen)).collect());
        for stride in &episode.strides {
            wishes.entry((stride.event, stride.to.screen)).or_insert_with(|| Wish::of(stride));
        }
    }
    let script = |path: Vec<Use>| path.iter().map(|own| vec![wishes[own].clone()]).collect();
    Profile::of(&sessions).paths(most).into_iter().map(script).collect()
}

impl<T: Copy + Ord> Profile<T> {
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
        let (mut pairs, ways): (Vec<_>, _) = (pairs.collect(), self.likeliest_ways());
        pairs.sort_by_key(|&(count, ..)| Reverse(count));
        let (mut covered, mut paths) = (BTreeSet::new(), Vec::new());
        for (_, last, next) in pairs {
            if paths.len() < most && !covered.contains(&(last, next)) {
                let mut path: Vec<_> = std::iter::successors(last, |&own| ways[&Some(own)]).collect();
                path.reverse();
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

    /// By what most often came next, with no pair twice, until that is the end.
    fn go_on(&self, path: &mut Vec<T>) {
        while let Some(&last) = path.last().filter(|_| path.len() < LONGEST) {
            let is_new =
                |next: Option<T>| next.is_none_or(|next| !path.windows(2).any(|pair| pair == [last, next]));
            let best = self.0[&Some(last)]
                .iter()
                .filter(|(next, _)| is_new(**next))
                .max_by_key(|(_, count)| **count);
            let Some((&Some(next), _)) = best else { return };
            path.push(next);
        }
    }

    /// For each use, the one before it on the likeliest way from the start.
    fn likeliest_ways(&self) -> BTreeMap<Option<T>, Option<T>> {
        // The bits of positive floats are in their order.
        let (mut ways, mut open) =
            (BTreeMap::new(), BinaryHeap::from([(Reverse(0_f64.to_bits()), None, None)]));
        while let Some((Reverse(cost), own, before)) = open.pop() {
            if let Some(all) = self.0.get(&own).filter(|_| !ways.contains_key(&own)) {
                ways.insert(own, before);
                let total = f64::from(all.values().sum::<u32>());
                let further = |count: u32| (f64::from_bits(cost) + (total / f64::from(count)).ln()).to_bits();
                open.extend(all.iter().map(|(&next, &count)| (Reverse(further(count)), next, own)));
            }
        }
        ways
    }
}

#[cfg(test)]
mod tests {
    use super::Profile;

    #[test]
    fn the_usual_path_comes_first_and_each_rare_pair_is_reached_the_usual_way() {
        let sessions = ["abcd", "abcd", "abcd", "xbcd", "abed"].map(|session| session.chars().collect());
        let paths =
            |most| Profile::of(&sessions).paths(most).into_iter().map(String::from_iter).collect::<Vec<_>>();
        assert_eq!(paths(9), ["abcd", "xbcd", "abed"]);
        assert_eq!(paths(1), ["abcd"]);
    }
}
