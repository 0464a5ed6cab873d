//! Finds algebraic laws by experiment (Henkel and Diwan, 2003; Xie and Notkin, 2006). Two sequences of inputs are equal
//! if, from any state, no observation tells their results apart.

mod arguments;
mod observers;

use itertools::{Itertools, iproduct};

use super::comparing::{Observation, ObservationPairs, TrialVerdict, judge};
use super::feedback::ExperimentRunner;
use super::{InputId, InputWord, Result, StopReason, SystemResponse, SystemUnderLearning};

pub use super::comparing::LawViolation;
pub use arguments::{GeneralLaw, generalise};

/// A law counts as nearly true if it holds in this many trials for each trial that breaks it.
const MIN_HELD_PER_BROKEN: usize = 3;
const MAX_CONTEXTS: usize = 16;
const CONTEXT_LENGTH: usize = 4;
/// Pairs of inputs serve as probes if there are at most this many. Otherwise single inputs do.
const MAX_PROBES: usize = 40;

/// A law `left = right` that is yet to be tried.
#[derive(Clone, Debug, Default)]
pub struct CandidateLaw {
    pub left: InputWord,
    /// It is empty in a law which says that `left` does nothing.
    pub right: InputWord,
    /// In a law about an observer, what that last input of `left` returns. There is then no right side.
    pub returns: Option<String>,
    /// The words after which it is tried.
    pub contexts: Vec<InputWord>,
    /// The words that must then give the same answers. Without probes only the states are compared, and a law with an
    /// empty right side is tried twice in one run, which needs no clean reset.
    pub probes: Vec<InputWord>,
    /// Whether any violation is a failure of the system.
    pub is_expected: bool,
    /// Whether only the state that it leaves counts, and not what it shows on a second pass.
    pub may_remember: bool,
}

#[derive(Clone, Debug)]
pub struct TestedLaw {
    pub conjecture: CandidateLaw,
    pub held: usize,
    pub broken: usize,
    /// The first violation, in the order of the contexts.
    pub violation: Option<LawViolation>,
}

impl TestedLaw {
    /// Whether it will have held often enough, if it holds in so many `more` trials.
    fn may_be_true(&self, more: usize) -> bool {
        self.conjecture.is_expected || self.held + more >= MIN_HELD_PER_BROKEN * self.broken
    }
}

/// Tries each conjecture in its first context, then each in its second, and so on, so that all get their turn if
/// the time is short. Returns what was found, and what ended it early.
pub fn try_all(
    system: &mut dyn SystemUnderLearning,
    conjectures: Vec<CandidateLaw>,
) -> (Vec<TestedLaw>, Option<StopReason>) {
    let untried = |conjecture| TestedLaw { conjecture, held: 0, broken: 0, violation: None };
    let mut laws = conjectures.into_iter().map(untried).collect_vec();
    let rounds = laws.iter().map(|law| law.conjecture.contexts.len()).max().unwrap_or(0);
    let tried = iproduct!(0..rounds, 0..laws.len()).try_for_each(|(round, index)| {
        let law = &mut laws[index];
        let left = law.conjecture.contexts.len().saturating_sub(round);
        if left > 0 && law.may_be_true(left) {
            match law.conjecture.verdict(system, &law.conjecture.contexts[round])? {
                TrialVerdict::Holds => law.held += 1,
                TrialVerdict::Breaks(violation) => {
                    law.broken += 1;
                    law.violation.get_or_insert(violation);
                }
                TrialVerdict::Inconclusive => {}
            }
        }
        Ok(())
    });
    laws.retain(|law| law.held + law.broken > 0 && law.may_be_true(0));
    (laws, tried.err())
}

/// Writes a law, as in `Push(5); Pop = nothing` or `Push(5).Top() = 5`.
fn spell(left: &[String], right: &[String], returns: Option<&str>) -> String {
    let as_call = |name: &String| if name.ends_with(')') { name.clone() } else { format!("{name}()") };
    match returns {
        Some(value) => format!("{} = {value}", left.iter().map(as_call).join(".")),
        None if right.is_empty() => format!("{} = nothing", left.join("; ")),
        None => format!("{} = {}", left.join("; "), right.join("; ")),
    }
}

impl CandidateLaw {
    pub fn text(&self, names: &[String]) -> String {
        let [left, right] = [&self.left, &self.right]
            .map(|word| word.iter().map(|&input| names[input].clone()).collect_vec());
        spell(&left, &right, self.returns.as_deref())
    }

    fn verdict(&self, system: &mut dyn SystemUnderLearning, context: &[InputId]) -> Result<TrialVerdict> {
        if self.right.is_empty() && self.probes.is_empty() {
            return judge(&mut || self.repeat_trial(system, context), false);
        }
        let none = [InputWord::new()];
        for probe in if self.probes.is_empty() { &none[..] } else { &self.probes } {
            match judge(&mut || self.comparison_trial(system, context, probe), true)? {
                TrialVerdict::Holds => {}
                other => return Ok(other),
            }
        }
        Ok(TrialVerdict::Holds)
    }

    fn repeat_trial(
        &self,
        system: &mut dyn SystemUnderLearning,
        context: &[InputId],
    ) -> Result<ObservationPairs> {
        let (start, length) = (context.len(), self.left.len());
        // The second pass need not go beyond its first input, which is what shows most.
        let word = [context, &self.left, &self.left[..usize::from(!self.may_remember)]].concat();
        let answers = run(system, &word)?;
        let at =
            |steps: usize| Observation { path: word[..steps].to_vec(), parts: answers[steps].state.clone() };
        let pairs = (start + length..=word.len()).map(|steps| [at(steps), at(steps - length)]);
        Ok(if is_informative(&answers, start, length) { pairs.collect() } else { ObservationPairs::new() })
    }

    fn comparison_trial(
        &self,
        system: &mut dyn SystemUnderLearning,
        context: &[InputId],
        probe: &[InputId],
    ) -> Result<ObservationPairs> {
        let mut look = |side: &[InputId]| {
            let path = [context, side, probe].concat();
            let answers = run(system, &path)?;
            let after = &answers[context.len() + side.len()..];
            let outputs = after[1..].iter().map(|answer| answer.output.clone());
            let parts = after[0].state.iter().cloned().chain(outputs).collect();
            Ok(is_informative(&answers, context.len(), side.len()).then_some(Observation { path, parts }))
        };
        let Some(left) = look(&self.left)? else { return Ok(ObservationPairs::new()) };
        Ok(look(&self.right)?.map(|right| [left, right]).into_iter().collect())
    }
}

/// Returns the state at the start, and then the answer to each input.
fn run(system: &mut dyn SystemUnderLearning, word: &[InputId]) -> Result<Vec<SystemResponse>> {
    let start = SystemResponse { state: system.reset()?, ..SystemResponse::default() };
    [Ok(start)].into_iter().chain(word.iter().map(|&input| system.step(input))).collect()
}

/// Whether no input was refused, and the first of several inputs from `start` changed what can be seen.
fn is_informative(answers: &[SystemResponse], start: usize, length: usize) -> bool {
    let is_idle =
        length > 1 && !answers[start].state.is_empty() && answers[start].state == answers[start + 1].state;
    !is_idle && !answers[..=start + length].iter().any(|answer| answer.is_refused)
}

/// Words that lead to states which differ. Those that look the same may differ too, as after an input is repeated.
fn contexts(system: &mut dyn SystemUnderLearning) -> Result<Vec<InputWord>> {
    let repeated = iproduct!(1..=3, 0..system.inputs().len()).map(|(times, input)| vec![input; times]);
    let mut runner = ExperimentRunner::new(system);
    let mut reached = runner.explore(&[], CONTEXT_LENGTH)?;
    if !runner.sees_states() {
        reached.sort_by_key(|word| !word.iter().all_equal());
    }
    Ok(reached.into_iter().chain(repeated).unique().take(MAX_CONTEXTS).collect())
}

/// Finds the laws of a system of which only the inputs are known. It first looks for inputs that do nothing. Among the
/// others it then looks for inputs that undo each other, that need no repeating, or that commute. Last, it asks
/// what the inputs that do nothing return after each other input.
pub fn discover(system: &mut dyn SystemUnderLearning) -> (Vec<TestedLaw>, Option<StopReason>) {
    let all = 0..system.inputs().len();
    let pairs = iproduct!(all.clone(), all.clone()).map(|(one, other)| vec![one, other]).collect_vec();
    let contexts = match contexts(system) {
        Ok(contexts) => contexts,
        Err(stop) => return (Vec::new(), Some(stop)),
    };
    let singles = all.clone().map(|input| vec![input]).collect();
    let probes = if pairs.len() <= MAX_PROBES { pairs.clone() } else { singles };
    let template = CandidateLaw { contexts, probes, ..CandidateLaw::default() };
    let law = |left, right| CandidateLaw { left, right, ..template.clone() };
    let (mut laws, stop) =
        try_all(system, all.clone().map(|input| law(vec![input], InputWord::new())).collect());
    if stop.is_some() {
        return (laws, stop);
    }
    let is_idle = |input: &InputId| laws.iter().any(|law| law.broken == 0 && law.conjecture.left == [*input]);
    let mut conjectures = Vec::new();
    for pair in pairs.into_iter().filter(|pair| !pair.iter().any(is_idle)) {
        conjectures.push(law(pair.clone(), InputWord::new()));
        if pair[0] <= pair[1] {
            conjectures.push(law(pair.clone(), pair.iter().copied().rev().dedup().collect()));
        }
    }
    let (observers, modifiers): (Vec<_>, Vec<_>) = all.partition(is_idle);
    let (more, stop) = try_all(system, conjectures);
    laws.extend(more);
    let observe = |&observer: &InputId| {
        observers::laws_of(observer, &modifiers, &template.contexts, system).map(|more| laws.extend(more))
    };
    let stop = stop.or_else(|| observers.iter().try_for_each(observe).err());
    (laws, stop)
}
