//! Infers what the arguments of an edge's events have in common, by templates as Daikon does. A guard may give a few
//! values, a range, or an order between two numbers.

use std::cmp::Ordering;

use itertools::Itertools;

use crate::logs::dates::number;
use crate::traces::symbols::{Symbol, SymbolTable};

/// With fewer calls than this, what they have in common is chance.
pub const MIN_CALLS: usize = 3;
const MAX_VALUES: usize = 3;
/// Orders are looked for among at most this many numeric arguments.
const MAX_COMPARED: usize = 6;

#[derive(Clone, Debug, PartialEq)]
enum ObservedValues {
    Range(f64, f64),
    OneOf(Vec<Symbol>),
    Any,
}

#[derive(Clone, Debug, Default)]
pub struct ArgumentGuard {
    pub calls: usize,
    /// The values of each argument that every call had.
    values: Vec<(Symbol, ObservedValues)>,
    /// For each pair of arguments, the least and the greatest result of comparing them.
    orders: Vec<((Symbol, Symbol), (Ordering, Ordering))>,
}

impl ObservedValues {
    fn joined(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Range(low, high), Self::Range(from, to)) => Self::Range(low.min(*from), high.max(*to)),
            (Self::OneOf(ours), Self::OneOf(others)) => {
                let all = ours.iter().chain(others.iter().filter(|value| !ours.contains(value)));
                let all = all.copied().collect_vec();
                if all.len() > MAX_VALUES { Self::Any } else { Self::OneOf(all) }
            }
            _ => Self::Any,
        }
    }

    fn excludes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Range(low, high), Self::Range(from, to)) => high < from || to < low,
            (Self::OneOf(ours), Self::OneOf(others)) => !ours.iter().any(|value| others.contains(value)),
            (Self::Any, _) | (_, Self::Any) => false,
            _ => true,
        }
    }
}

fn find<'v, K: PartialEq, V>(pairs: &'v [(K, V)], key: &K) -> Option<&'v V> {
    pairs.iter().find(|(known, _)| known == key).map(|(_, value)| value)
}

impl ArgumentGuard {
    /// Makes the guard of a single call.
    pub fn of(arguments: &[(Symbol, Symbol)], texts: &SymbolTable) -> Self {
        let (mut guard, mut numbers) = (Self { calls: 1, ..Self::default() }, Vec::<(Symbol, f64)>::new());
        for &(name, text) in arguments {
            let Some(value) = number(texts.text(text)) else {
                guard.values.push((name, ObservedValues::OneOf(vec![text])));
                continue;
            };
            guard.values.push((name, ObservedValues::Range(value, value)));
            if numbers.len() < MAX_COMPARED {
                for &(earlier, other) in &numbers {
                    guard.orders.push(((earlier, name), (other.total_cmp(&value), other.total_cmp(&value))));
                }
                numbers.push((name, value));
            }
        }
        guard
    }

    /// Widens it so that it admits the other's calls too.
    pub fn join(&mut self, other: &Self) {
        if self.calls == 0 {
            return self.clone_from(other);
        }
        self.calls += other.calls;
        self.values.retain_mut(|(name, ours)| {
            find(&other.values, name).map(|more| *ours = ours.joined(more)).is_some()
        });
        self.orders.retain_mut(|(pair, (min, max))| {
            let more = find(&other.orders, pair);
            more.map(|&(from, to)| (*min, *max) = (from.min(*min), to.max(*max))).is_some()
        });
    }

    /// Whether no call can meet both.
    pub fn excludes(&self, other: &Self) -> bool {
        let mut values =
            self.values.iter().filter_map(|(name, ours)| Some((ours, find(&other.values, name)?)));
        values.any(|(ours, theirs)| ours.excludes(theirs))
            || self.orders.iter().any(|&(pair, (min, max))| {
                other.orders.iter().any(|&(same, (from, to))| same == pair && (max < from || to < min))
            })
    }

    pub fn admits(&self, arguments: &[(Symbol, Symbol)], texts: &SymbolTable) -> bool {
        self.calls < MIN_CALLS || !self.excludes(&Self::of(arguments, texts))
    }

    /// The text is empty if the guard says nothing.
    pub fn describe(&self, texts: &SymbolTable) -> String {
        if self.calls < MIN_CALLS {
            return String::new();
        }
        let values = self.values.iter().filter_map(|(name, values)| {
            let name = texts.text(*name);
            Some(match values {
                ObservedValues::Any => return None,
                ObservedValues::Range(low, high) if low == high => format!("{name} = {low}"),
                ObservedValues::Range(low, high) => format!("{low} <= {name} <= {high}"),
                ObservedValues::OneOf(few) if few.len() + 1 >= self.calls => return None,
                ObservedValues::OneOf(few) => {
                    format!("{name} = {}", few.iter().map(|&value| texts.text(value)).sorted().join(" or "))
                }
            })
        });
        let orders = self.orders.iter().filter_map(|&((one, other), (min, max))| {
            let is_implied = find(&self.values, &one)?.excludes(find(&self.values, &other)?);
            let sign = match (min, max) {
                _ if is_implied => return None,
                (Ordering::Less, Ordering::Greater) => return None,
                (_, Ordering::Less) => "<",
                (Ordering::Less, _) => "<=",
                (Ordering::Greater, _) => ">",
                (_, Ordering::Greater) => ">=",
                _ => "=",
            };
            Some(format!("{} {sign} {}", texts.text(one), texts.text(other)))
        });
        values.chain(orders).join(", ")
    }
}
