//! Puts questions to the app itself: replays each answer's path, and tries the actions that a verdict hangs on.

mod checker;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use statewalk_ctl::{StateIndex, set_of};
use statewalk_engine::{ReplayVerdict, Result, Session};
use statewalk_model::EventId;
use statewalk_model::queries::{CheckedQuestion, CtlQuestion, StatePath, StateVisits};
use statewalk_suites::mismatch_of;
use statewalk_ui::{FailedStep, Path, Suite, TestOutcome};

use crate::InquiryProgress;
use checker::LiveChecker;

/// When the time is up, a path is still replayed this often.
const LAST_REPLAYS: usize = 2;
/// The way to a state may be spurious. Splitting for that would only make more states with nothing tried.
const MOST_MISSES: u8 = 3;
/// A path that the app has left so often, with nothing learned from it, is given up.
const MOST_REPLAYS: u8 = 3;
/// A reset takes about as long as this many steps.
const RESET_STEPS: usize = 4;

/// How far an answer is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CheckDepth {
    /// Until its path has been replayed.
    Confirm,
    /// Also, while it is false, until that is conclusive.
    Refute,
    /// Until it is conclusive either way.
    Settle,
}

/// Adds to the visits. False verdicts come first, and last again: each new state is one more that leads nowhere yet.
pub fn check_live(
    session: &mut Session<'_>,
    visits: &mut StateVisits,
    questions: &[CtlQuestion],
    (depth, time): (CheckDepth, Duration),
    show: &mut dyn FnMut(InquiryProgress),
) -> Result<()> {
    let (began, mut checker) = (Instant::now(), LiveChecker::new(session, visits));
    let mut replays = ReplayCounts::default();
    let until = |share: f32| began + time.mul_f32(share);
    let mut round = |checker: &mut LiveChecker<'_, '_>, depth, deadline: Instant| -> Result<bool> {
        let visits = &*checker.visits;
        let has_work = |question: &&CtlQuestion| {
            let examined = question.examine(visits);
            wants_tries(&examined, depth) || replays.next(&examined, depth).is_some()
        };
        let (open, mut has_worked): (Vec<_>, _) = (questions.iter().filter(has_work).collect(), false);
        for (index, question) in open.iter().enumerate() {
            show(InquiryProgress::Checking { open: open.len() - index });
            let share = deadline.saturating_duration_since(Instant::now()) / (open.len() - index) as u32;
            has_worked |= pursue(checker, &mut replays, question, depth, Instant::now() + share)?;
        }
        Ok(has_worked)
    };
    round(&mut checker, CheckDepth::Refute, until(0.5))?;
    questions.iter().try_for_each(|question| shorten(&mut checker, question, until(0.7)))?;
    // What is tried for one question may unsettle another.
    while round(&mut checker, depth, until(0.85))? {}
    while round(&mut checker, CheckDepth::Refute, until(0.95))? {}
    round(&mut checker, CheckDepth::Confirm, until(1.0)).map(drop)
}

/// Takes a finding's steps on empty visits, and sees whether its property still fails along them. Nothing if it
/// seems to, by a path that the app has not confirmed in the time.
pub fn ask_again(
    session: &mut Session<'_>,
    mut visits: StateVisits,
    question: &CtlQuestion,
    steps: &Path,
    time: Duration,
) -> Result<Option<ReplayVerdict>> {
    let mut checker = LiveChecker::new(session, &mut visits);
    if let Some(index) = checker.retrace(steps)? {
        return Ok(Some(ReplayVerdict::Diverged(index)));
    }
    // No graph leads through a jump, and what fails `AG f` lies after the last one.
    let last_jump = steps.iter().rposition(|step| step.gesture.is_jump());
    if let (Some(last), Some(_)) = (last_jump, question.formula.as_invariant()) {
        *checker.visits = StateVisits::new(question.queries());
        checker.lead_in = steps[..=last].to_vec();
        if let Some(index) = checker.retrace(&steps[last + 1..])? {
            return Ok(Some(ReplayVerdict::Diverged(last + 1 + index)));
        }
    }
    let (question, mut replays) = (question.about(checker.visits), ReplayCounts::default());
    pursue(&mut checker, &mut replays, &question, CheckDepth::Refute, Instant::now() + time)?;
    pursue(&mut checker, &mut replays, &question, CheckDepth::Confirm, Instant::now())?;
    let answer = question.examine(&visits).answer;
    Ok(match (answer.holds, answer.is_unconfirmed) {
        (true, _) => Some(ReplayVerdict::Fixed),
        (false, false) => Some(ReplayVerdict::Reproduced),
        (false, true) => None,
    })
}

/// Takes the steps of a suite's tests, and asks the app about each property that seems to fail along them. Returns a
/// failed test for each that then fails conclusively.
pub fn test_properties(
    session: &mut Session<'_>,
    suite: &Suite,
    questions: &[CtlQuestion],
    time: Duration,
) -> Result<Vec<TestOutcome>> {
    let (began, mut visits) =
        (Instant::now(), StateVisits::new(questions.iter().flat_map(CtlQuestion::queries)));
    let mut checker = LiveChecker::new(session, &mut visits);
    for test in &suite.tests {
        checker.retrace(&test.steps.iter().map(|each| each.step.clone()).collect::<Vec<_>>())?;
    }
    if visits.is_empty() {
        return Ok(Vec::new());
    }
    let is_named = |question: &&CtlQuestion| question.queries().all(|query| visits.fault(query).is_none());
    let failing =
        questions.iter().filter(is_named).filter(|question| !question.examine(&visits).answer.holds);
    let failing: Vec<_> = failing.cloned().collect();
    check_live(session, &mut visits, &failing, (CheckDepth::Refute, time), &mut |_| {})?;
    let failed = |question: &CtlQuestion| {
        let (answer, failure) = (question.examine(&visits).answer, question.failure());
        let path = answer.evidence.map(|evidence| evidence.steps).unwrap_or_default();
        let mismatches = vec![mismatch_of(&failure)];
        let fault = FailedStep { path, mismatches, failures: vec![failure], screenshot: None, before: None };
        let outcome =
            TestOutcome { name: question.title(), time: began.elapsed(), fault: Some(fault), flake: None };
        (!answer.holds && answer.conclusive).then_some(outcome)
    };
    Ok(failing.iter().filter_map(failed).collect())
}

/// The nodes and events of a path, in a graph of so many nodes.
type PathKey = (usize, StateIndex, Vec<(StateIndex, Option<EventId>)>);

/// How often each path has been replayed.
#[derive(Default)]
struct ReplayCounts(HashMap<PathKey, u8>);

impl ReplayCounts {
    fn key(examined: &CheckedQuestion, path: &StatePath) -> PathKey {
        let edges = path.edges.iter().map(|edge| (edge.to, edge.taken.as_ref().map(|way| way.event)));
        (examined.graph.size(), path.first, edges.collect())
    }

    /// The run's own evidence may be long, so it comes last while there is time for a shorter one.
    fn next<'e>(&self, examined: &'e CheckedQuestion, depth: CheckDepth) -> Option<&'e StatePath> {
        let urgent = if depth == CheckDepth::Confirm { examined.unrepeated.as_ref() } else { None };
        let mut paths = urgent.into_iter().chain(&examined.proposals).chain(&examined.unrepeated);
        paths.find(|path| self.0.get(&Self::key(examined, path)).is_none_or(|&count| count < MOST_REPLAYS))
    }

    fn note(&mut self, examined: &CheckedQuestion, path: &StatePath, was_followed: bool) {
        let count = self.0.entry(Self::key(examined, path)).or_default();
        *count = if was_followed { MOST_REPLAYS } else { *count + 1 };
    }
}

fn wants_tries(CheckedQuestion { answer, .. }: &CheckedQuestion, depth: CheckDepth) -> bool {
    !answer.conclusive && (depth == CheckDepth::Settle || (depth == CheckDepth::Refute && !answer.holds))
}

/// Returns whether it did anything.
fn pursue(
    checker: &mut LiveChecker<'_, '_>,
    replays: &mut ReplayCounts,
    question: &CtlQuestion,
    depth: CheckDepth,
    deadline: Instant,
) -> Result<bool> {
    let mut last_replays = if depth == CheckDepth::Confirm { 0..LAST_REPLAYS } else { 0..0 };
    let (mut misses, mut has_worked) = (HashMap::new(), false);
    while Instant::now() < deadline || last_replays.next().is_some() {
        let examined = question.examine(checker.visits);
        if !(wants_tries(&examined, depth) && try_more(checker, &examined, &mut misses)?) {
            let Some(path) = replays.next(&examined, depth) else { break };
            replays.note(&examined, path, checker.replay(&examined.graph, path)?);
            // A split gives the nodes other numbers.
            misses.clear();
        }
        has_worked = true;
    }
    Ok(has_worked)
}

/// The run may have tried a step only late in an episode, though it is on offer at once. So parts of a counterexample
/// are left out, the largest first. The graph learns each walk, and its shortest path then takes what has worked.
fn shorten(checker: &mut LiveChecker<'_, '_>, question: &CtlQuestion, deadline: Instant) -> Result<()> {
    let counterexample = |visits: &StateVisits| {
        let answer = question.examine(visits).answer;
        match answer.evidence {
            Some(evidence) if !answer.holds && answer.conclusive => evidence.steps,
            _ => Path::new(),
        }
    };
    'anew: loop {
        let steps = counterexample(checker.visits);
        let starts = (1..steps.len()).rev().map(|end| 0..end);
        let of_size = |size| (1..steps.len().saturating_sub(size)).map(move |start| start..start + size);
        let inner = of_size(2).chain(of_size(1));
        for cut in starts.chain(inner).take_while(|_| Instant::now() < deadline) {
            let is_whole = checker.retrace(&[&steps[..cut.start], &steps[cut.end..]].concat())?.is_none();
            if is_whole && counterexample(checker.visits).len() < steps.len() {
                continue 'anew;
            }
        }
        return Ok(());
    }
}

/// Goes to the nearest state that the verdict hangs on, and tries an action there. Returns whether there was any.
fn try_more(
    checker: &mut LiveChecker<'_, '_>,
    examined: &CheckedQuestion,
    misses: &mut HashMap<StateIndex, u8>,
) -> Result<bool> {
    let (graph, edges) = (&examined.graph, examined.graph.structure.graph());
    let is_given_up = |node| misses.get(&node).is_some_and(|&count| count >= MOST_MISSES);
    let is_open = |node| !graph.untried(node).is_empty() && !is_given_up(node);
    let mut targets =
        set_of(graph.size(), |node| examined.hinges.contains(node) && is_open(node as StateIndex));
    // One state that is shown to fail is enough, so what lies beyond the counterexample comes first.
    let end = if examined.answer.holds { None } else { examined.end };
    if let Some(end) = end {
        let from = set_of(graph.size(), |node| node == end as usize);
        let beyond = &edges.reachable(from, &set_of(graph.size(), |_| true), u64::MAX) & &targets;
        targets = if beyond.is_clear() { targets } else { beyond };
    }
    let nearest = |sources: Vec<StateIndex>| {
        edges.shortest_path(sources, |_| true, |node| targets.contains(node as usize))
    };
    let starts = graph.structure.initial().ones().map(|node| node as StateIndex);
    let Some(afresh) = nearest(starts.collect()) else { return Ok(false) };
    let onward = checker.node(graph).and_then(|here| nearest(vec![here]));
    let onward = onward.filter(|way| way.len() <= afresh.len() + RESET_STEPS);
    let way = onward.as_ref().unwrap_or(&afresh);
    let edges = graph.edges(checker.visits, way);
    if checker.follow_edges(graph, way[0], &edges, onward.is_none())?.is_some() {
        *misses.entry(way[way.len() - 1]).or_default() += 1;
    } else {
        let likely = if end.is_some() { graph.exit_events(checker.visits) } else { Default::default() };
        checker.try_one(graph.untried(way[way.len() - 1]), &likely)?;
    }
    Ok(true)
}
