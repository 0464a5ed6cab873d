//! Ranks the transitions of a net as a stochastic net does: immediate ones go before timed ones, and among themselves by
//! their priorities. A random delay lets any enabled timed transition be the first.

use itertools::Itertools;
use statewalk_diagnostic::Result;

use super::page::name;
use super::xml::XmlElement;

/// A transition with no priority has 1 in PIPE, and 0 in other tools.
const HIGHEST_DEFAULT: u32 = 1;

fn text<'e>(node: &'e XmlElement, key: &'e str) -> Option<&'e str> {
    node.label(key).or(node.attribute(key))
}

/// The rank of each transition, from 0.
pub fn priorities(transitions: &[&XmlElement]) -> Result<Vec<u32>> {
    let levels: Vec<_> = transitions.iter().map(|transition| level(transition)).try_collect()?;
    let unranked = levels.iter().position(|&level| level == (true, None));
    let low =
        levels.iter().position(|(_, priority)| priority.is_some_and(|priority| priority <= HIGHEST_DEFAULT));
    if let (Some(unranked), Some(low)) = (unranked, low) {
        let (own, other) = (name(transitions[unranked]), name(transitions[low]));
        return Err(transitions[unranked].error(format!(
            "\"{own}\" has no priority, and tools differ on whether it is then below \"{other}\"; give it one"
        )));
    }
    let ranked = levels.iter().sorted().dedup().collect_vec();
    Ok(levels.iter().map(|level| ranked.partition_point(|lower| *lower < level) as u32).collect())
}

/// Whether it is immediate, and if so its priority.
fn level(transition: &XmlElement) -> Result<(bool, Option<u32>)> {
    if let Some(rate) =
        text(transition, "rate").filter(|rate| !rate.parse().is_ok_and(|rate: f64| rate > 0.0))
    {
        return Err(transition.error(format!("the rate {rate:?} is not supported; only a number above 0 is")));
    }
    match text(transition, "timed") {
        Some("true") => return Ok((false, None)),
        None | Some("false") => {}
        Some(other) => return Err(transition.error(format!("`timed` is true or false, and not {other:?}"))),
    }
    let number = |given: &str| {
        given
            .parse()
            .map_err(|_| transition.error(format!("the priority {given:?} is no whole number of 0 or more")))
    };
    Ok((true, text(transition, "priority").map(number).transpose()?))
}
