//! Filters a trace by dependencies (Ammons, Bodík and Larus, "Mining specifications"). An event depends on the last
//! earlier event that defined a value which it uses. This separates interleaved uses of two objects.

use std::collections::BTreeSet;
use std::str::FromStr;

use itertools::Itertools;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Abstraction;
use super::calls::LoggedCall;
use crate::{InputError, Result};

pub const DEFAULT_REACH: usize = 10;
/// It names a call's result in any log.
const RESULT: &str = "return";

/// An argument or the result of the events with one name, written as `accept.return`.
#[derive(Clone, Debug, PartialEq)]
pub struct CallAttribute {
    event: String,
    name: String,
}

impl FromStr for CallAttribute {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || format!("write EVENT.COLUMN or EVENT.{RESULT}, and not {text:?}");
        let (event, name) = text.trim().rsplit_once('.').ok_or_else(wrong)?;
        Ok(Self { event: event.to_owned(), name: name.to_owned() })
    }
}

/// Which attributes define a value, and which use one. An empty list leaves that to the default.
pub struct DefineUseRelation<'r> {
    definers: Vec<&'r CallAttribute>,
    users: Vec<&'r CallAttribute>,
    /// The name of the column with the results.
    result: &'r str,
}

impl<'r> DefineUseRelation<'r> {
    pub fn new(abstractions: &'r [Abstraction], result: Option<&'r str>) -> Self {
        let mut relation = Self { definers: Vec::new(), users: Vec::new(), result: result.unwrap_or(RESULT) };
        for abstraction in abstractions {
            match abstraction {
                Abstraction::Defines(all) => relation.definers.extend(all),
                Abstraction::Uses(all) => relation.users.extend(all),
                _ => {}
            }
        }
        relation
    }

    pub fn is_given(&self) -> bool {
        !self.definers.is_empty() || !self.users.is_empty()
    }

    /// Fails at an attribute that its event never has, since that is most likely misspelt.
    pub fn check(&self, calls: &[LoggedCall<'_>]) -> Result<()> {
        for &attribute in self.definers.iter().chain(&self.users) {
            let mut own = calls.iter().filter(|call| call.name == attribute.event).peekable();
            if own.peek().is_some() && own.clone().all(|call| self.values(call, &[attribute]).is_empty()) {
                let names = own.flat_map(|call| &call.arguments).map(|(name, _)| name.as_ref()).unique();
                let (CallAttribute { event, name }, names) = (attribute, names.chain([RESULT]).join(", "));
                return Err(InputError::new(format!(
                    "no {event:?} has a value for {name:?}; it may have {names}"
                )));
            }
        }
        let is_met = |attribute: &&CallAttribute| calls.iter().any(|call| call.name == attribute.event);
        match [&self.definers, &self.users].into_iter().find(|all| !all.is_empty() && !all.iter().any(is_met))
        {
            Some(all) => Err(InputError::new(format!("no event is named {:?}", all[0].event))),
            None => Ok(()),
        }
    }

    fn values<'c>(&self, call: &'c LoggedCall<'_>, attributes: &[&CallAttribute]) -> Vec<&'c str> {
        let arguments = call.arguments.iter().map(|(name, value)| (name.as_ref(), value.as_ref()));
        let all = arguments.chain([(self.result, call.output.as_ref()), (RESULT, &call.output)]);
        let is_listed =
            |name: &str| attributes.iter().any(|each| each.event == call.name && each.name == name);
        all.filter(move |(name, value)| !value.is_empty() && is_listed(name))
            .map(|(_, value)| value)
            .collect()
    }

    /// For each call, the earlier calls that it depends on.
    ///
    /// By default a call uses its arguments, and defines its result. It also defines its arguments anew, as `bind` does,
    /// unless it is of a kind that makes values for later calls, as `accept` does.
    fn parents(&self, calls: &[LoggedCall<'_>]) -> Vec<Vec<usize>> {
        let (mut used_later, mut makers) = (FxHashSet::default(), FxHashSet::default());
        for call in calls.iter().rev() {
            if used_later.contains(call.output.as_ref()) {
                makers.insert(&call.name);
            }
            used_later.extend(call.values());
        }
        let mut definitions = FxHashMap::<&str, usize>::default();
        let parents = calls.iter().enumerate().map(|(index, call)| {
            let used: Vec<_> =
                if self.users.is_empty() { call.values().collect() } else { self.values(call, &self.users) };
            let parents = used.into_iter().filter_map(|value| definitions.get(value).copied()).collect();
            let defined: Vec<_> = match self.definers.is_empty() {
                true => call
                    .values()
                    .filter(|_| !makers.contains(&call.name))
                    .chain([call.output.as_ref()])
                    .collect(),
                false => self.values(call, &self.definers),
            };
            definitions.extend(defined.into_iter().map(|value| (value, index)));
            parents
        });
        parents.collect()
    }

    /// Makes a trace of each call that matches the seed.
    pub fn scenarios<'l>(
        &self,
        calls: &[LoggedCall<'l>],
        seed: &Regex,
        reach: usize,
    ) -> Vec<Vec<LoggedCall<'l>>> {
        let (parents, mut children) = (self.parents(calls), vec![Vec::new(); calls.len()]);
        for (child, all) in parents.iter().enumerate() {
            all.iter().for_each(|&parent| children[parent].push(child));
        }
        let scenario = |seed: usize| {
            let kept =
                [&parents, &children].into_iter().flat_map(|links| nearest(seed, links, reach)).collect();
            with_calls_between(kept, &parents).into_iter().map(|index| calls[index].clone()).collect()
        };
        (0..calls.len()).filter(|&index| seed.is_match(&calls[index].name)).map(scenario).collect()
    }
}

/// Returns the seed and the linked events nearest to it, so that none is skipped between two that are kept.
fn nearest(seed: usize, links: &[Vec<usize>], reach: usize) -> Vec<usize> {
    let (mut kept, mut open) = (Vec::new(), BTreeSet::from([(0, seed)]));
    while kept.len() <= reach
        && let Some((_, index)) = open.pop_first()
    {
        kept.push(index);
        open.extend(links[index].iter().map(|&next| (next.abs_diff(seed), next)));
    }
    kept
}

/// Adds the calls that depend on a kept one, and on which another kept one depends.
fn with_calls_between(mut kept: BTreeSet<usize>, parents: &[Vec<usize>]) -> BTreeSet<usize> {
    let (first, mut open, mut ancestors) = (kept.first().copied(), kept.clone(), Vec::new());
    while let Some(index) = open.pop_last() {
        ancestors.push(index);
        open.extend(parents[index].iter().filter(|&&parent| Some(parent) > first));
    }
    for index in ancestors.into_iter().rev() {
        if parents[index].iter().any(|parent| kept.contains(parent)) {
            kept.insert(index);
        }
    }
    kept
}
