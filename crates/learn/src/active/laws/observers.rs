//! Finds what an observer returns after a modifier, whatever came before: `Push(6).Top() = 6`.

use itertools::Itertools;

use super::{CandidateLaw, LawViolation, TestedLaw, run};
use crate::active::{InputId, InputWord, Result, SystemUnderLearning};

/// A value that was seen once may be a token or a count.
const LEAST_TRIALS: usize = 2;

/// There are none for an observer that always returns the same.
pub fn laws_of(
    observer: InputId,
    modifiers: &[InputId],
    contexts: &[InputWord],
    system: &mut dyn SystemUnderLearning,
) -> Result<Vec<TestedLaw>> {
    let mut trials_of = |left: &[InputId]| {
        let mut trials = Vec::new();
        for path in contexts.iter().map(|context| [context, left].concat()) {
            let mut answers = run(system, &path)?;
            if !answers[..path.len()].iter().any(|answer| answer.is_refused) {
                trials.extend(answers.pop().map(|answer| (path, answer.output)));
            }
        }
        Ok(trials)
    };
    let mut values: Vec<String> = trials_of(&[observer])?.into_iter().map(|(_, value)| value).collect();
    let mut laws = Vec::new();
    for &modifier in modifiers {
        let trials = trials_of(&[modifier, observer])?;
        laws.extend(usual_value(vec![modifier, observer], &trials));
        values.extend(trials.into_iter().map(|(_, value)| value));
    }
    Ok(if values.iter().all_equal() { Vec::new() } else { laws })
}

/// Each trial is a path, with what the observer at its end has returned.
fn usual_value(left: InputWord, trials: &[(InputWord, String)]) -> Option<TestedLaw> {
    let count = |value: &String| trials.iter().filter(|(_, other)| other == value).count();
    let (usual_path, usual) = trials.iter().rev().max_by_key(|(_, value)| count(value))?;
    let violation = trials.iter().find(|(_, value)| value != usual).map(|(path, value)| LawViolation {
        path: path.clone(),
        seen: vec![value.clone()],
        other_path: usual_path.clone(),
        expected: vec![usual.clone()],
    });
    let (conjecture, held) =
        (CandidateLaw { left, returns: Some(usual.clone()), ..CandidateLaw::default() }, count(usual));
    Some(TestedLaw { conjecture, held, broken: trials.len() - held, violation })
        .filter(|law| held >= LEAST_TRIALS && law.may_be_true(0))
}
