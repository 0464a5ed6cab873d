//! Orders the derived predicates, so that each is complete before another needs it to be false.

use std::collections::HashMap;

use crate::{Condition, Derivation};

/// The stratum of each derivation. The error is the index of one that depends on its own negation.
pub fn strata(derivations: &[Derivation]) -> Result<Vec<usize>, usize> {
    let mut levels: HashMap<&str, usize> =
        derivations.iter().map(|each| (each.predicate.as_str(), 0)).collect();
    loop {
        let mut has_risen = false;
        for (index, each) in derivations.iter().enumerate() {
            let needed = level_of(&each.condition, true, &levels);
            if needed >= levels.len() {
                return Err(index);
            } else if needed > levels[each.predicate.as_str()] {
                levels.insert(&each.predicate, needed);
                has_risen = true;
            }
        }
        if !has_risen {
            return Ok(derivations.iter().map(|each| levels[each.predicate.as_str()]).collect());
        }
    }
}

/// The first stratum that can tell whether the condition has this value.
fn level_of(condition: &Condition, value: bool, levels: &HashMap<&str, usize>) -> usize {
    match condition {
        Condition::Atom(atom) => {
            levels.get(atom.predicate.as_str()).map_or(0, |level| level + usize::from(!value))
        }
        Condition::Not(inner) => level_of(inner, !value, levels),
        Condition::And(parts) | Condition::Or(parts) => {
            parts.iter().map(|part| level_of(part, value, levels)).max().unwrap_or(0)
        }
        Condition::Imply(sides) => {
            level_of(&sides[0], !value, levels).max(level_of(&sides[1], value, levels))
        }
        Condition::Exists(_, body) | Condition::Forall(_, body) => level_of(body, value, levels),
    }
}
