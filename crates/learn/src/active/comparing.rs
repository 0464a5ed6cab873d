//! Compares two observations that should be the same. A part that never shows twice, such as a token, does not count
//! as a difference.

use super::{InputWord, Result};

/// How often a trial is repeated. If a server keeps its data, a ticked box comes back only every other time.
const REPEATS: usize = 2;

/// What could be observed after a word.
pub struct Observation {
    pub path: InputWord,
    pub parts: Vec<String>,
}

/// The pairs that should look the same in one trial. There are none if the trial says nothing.
pub type ObservationPairs = Vec<[Observation; 2]>;

/// Two paths from a reset that should end alike, each with the parts that only it shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LawViolation {
    pub path: InputWord,
    pub seen: Vec<String>,
    pub other_path: InputWord,
    pub expected: Vec<String>,
}

pub enum TrialVerdict {
    Holds,
    Breaks(LawViolation),
    /// An input was refused or did nothing, or the system did not do the same twice.
    Inconclusive,
}

/// Runs a trial, and repeats it if a pair differs. With `must_repeat`, only the same violation twice counts.
pub fn judge(trial: &mut dyn FnMut() -> Result<ObservationPairs>, must_repeat: bool) -> Result<TrialVerdict> {
    let first = trial()?;
    if first.iter().all(|[ours, theirs]| ours.parts == theirs.parts) {
        return Ok(if first.is_empty() { TrialVerdict::Inconclusive } else { TrialVerdict::Holds });
    }
    let mut trials = vec![first];
    while trials.len() <= REPEATS {
        trials.push(trial()?);
        if trials.last().is_some_and(Vec::is_empty) {
            return Ok(TrialVerdict::Inconclusive);
        }
        if let Some(violation) = violation_in(&trials, 0) {
            if must_repeat && violation_in(&trials, trials.len() - 1).as_ref() != Some(&violation) {
                return Ok(TrialVerdict::Inconclusive);
            }
            return Ok(TrialVerdict::Breaks(violation));
        }
    }
    Ok(TrialVerdict::Holds)
}

/// Finds the first violation in one trial. The other trials say which parts are steady.
fn violation_in(trials: &[ObservationPairs], judged: usize) -> Option<LawViolation> {
    trials[judged].iter().enumerate().find_map(|(index, [ours, theirs])| {
        let others = || trials.iter().enumerate().filter(|&(number, _)| number != judged);
        let is_steady = |part: &String| others().any(|(_, trial)| trial[index][0].parts.contains(part));
        let (mut own_parts, mut their_parts) = (ours.parts.clone(), theirs.parts.clone());
        for volatile in only(&ours.parts, &theirs.parts).into_iter().filter(|part| !is_steady(part)) {
            // It may have replaced a part, or be new.
            let gone = only(&their_parts, &own_parts);
            let is_short = gone.len() < only(&own_parts, &their_parts).len();
            let earlier = gone.into_iter().filter(|part| !is_short || similarity(part, &volatile).0 > 1);
            let earlier = earlier.max_by_key(|part| similarity(part, &volatile));
            own_parts.retain(|part| *part != volatile);
            their_parts.retain(|part| Some(part) != earlier.as_ref());
        }
        let (seen, expected) = differences(&own_parts, &their_parts)?;
        Some(LawViolation { path: ours.path.clone(), seen, other_path: theirs.path.clone(), expected })
    })
}

/// Counts the characters that two texts share at their starts and ends. Closer lengths break a tie.
fn similarity(one: &str, other: &str) -> (usize, usize) {
    let same = |(one, other): &(char, char)| one == other;
    let start = one.chars().zip(other.chars()).take_while(same).count();
    let end = one.chars().rev().zip(other.chars().rev()).take_while(same).count();
    (start + end, usize::MAX - one.len().abs_diff(other.len()))
}

fn only(these: &[String], those: &[String]) -> Vec<String> {
    let mut left = those.to_vec();
    let mut is_shared =
        |part: &String| left.iter().position(|other| other == part).map(|index| left.remove(index)).is_some();
    these.iter().filter(|part| !is_shared(part)).cloned().collect()
}

fn differences(ours: &[String], theirs: &[String]) -> Option<(Vec<String>, Vec<String>)> {
    let (seen, expected) = (only(ours, theirs), only(theirs, ours));
    if seen != expected {
        return Some((seen, expected));
    }
    let (one, other) = ours.iter().zip(theirs).find(|(one, other)| one != other)?;
    Some((vec![format!("{one}, before {other}")], vec![format!("{other}, before {one}")]))
}
