//! Puts questions to the app itself: replays each answer's path, and tries the actions that a verdict hangs on.

use std::time::{Duration, Instant};

use statewalk_explore::{Player, Verdict};
use statewalk_model::asking::{Examined, Question, Walks};
use statewalk_ui::Path;
use statewalk_verify::{Set, State, set_of};

use crate::scout::Scout;
use crate::{Progress, Result};

/// When the time is up, a path is still replayed this often.
const LAST_REPLAYS: usize = 2;
/// A reset takes about as long as this many steps.
const RESET_STEPS: usize = 4;

/// How far an answer is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zeal {
    /// Until its path has been replayed.
    Confirm,
    /// Also, while it is false, until that is conclusive.
    Refute,
    /// Until it is conclusive either way.
    Settle,
}

/// Adds to the walks. False verdicts come first, and last again: each new state is one more that leads nowhere yet.
pub fn inquire(
    player: &mut Player<'_>,
    walks: &mut Walks,
    questions: &[Question],
    (zeal, time): (Zeal, Duration),
    show: &mut dyn FnMut(Progress),
) -> Result<()> {
    let (began, mut scout) = (Instant::now(), Scout::new(player, walks));
    let rounds = [(Zeal::Refute, 0.6), (zeal, 0.85), (zeal, 0.85), (Zeal::Refute, 1.0), (Zeal::Confirm, 1.0)];
    for (zeal, share) in rounds {
        let has_work = |question: &&Question| work_left(&question.examine(scout.walks), zeal).contains(&true);
        let open: Vec<_> = questions.iter().filter(has_work).collect();
        for (index, question) in open.iter().enumerate() {
            show(Progress::Inquiring { open: open.len() - index });
            let left = time.mul_f32(share).saturating_sub(began.elapsed());
            pursue(&mut scout, question, zeal, Instant::now() + left / (open.len() - index) as u32)?;
        }
    }
    Ok(())
}

/// Takes a finding's steps on empty walks, and sees whether its property still fails along them.
pub fn ask_again(
    player: &mut Player<'_>,
    mut walks: Walks,
    question: &Question,
    steps: &Path,
    time: Duration,
) -> Result<Verdict> {
    let mut scout = Scout::new(player, &mut walks);
    if let Some(index) = scout.retrace(steps)? {
        return Ok(Verdict::Diverged(index));
    }
    let question = question.about(scout.walks);
    pursue(&mut scout, &question, Zeal::Refute, Instant::now() + time)?;
    Ok(if question.examine(&walks).answer.holds { Verdict::Fixed } else { Verdict::Reproduced })
}

/// Whether there is a path to replay, and whether there are actions to try.
fn work_left(Examined { answer, .. }: &Examined, zeal: Zeal) -> [bool; 2] {
    let tries = zeal == Zeal::Settle || (zeal == Zeal::Refute && !answer.holds);
    [answer.evidence.as_ref().is_some_and(|evidence| !evidence.is_confirmed), tries && !answer.conclusive]
}

fn pursue(scout: &mut Scout<'_, '_>, question: &Question, zeal: Zeal, deadline: Instant) -> Result<()> {
    let mut last_replays = if zeal == Zeal::Confirm { 0..LAST_REPLAYS } else { 0..0 };
    while Instant::now() < deadline || last_replays.next().is_some() {
        let examined = question.examine(scout.walks);
        match work_left(&examined, zeal) {
            [true, _] => drop(scout.follow(&examined.graph, &examined.path, true)?),
            [_, true] if try_more(scout, &examined)? => {}
            _ => break,
        }
    }
    Ok(())
}

/// Goes to the nearest state that the verdict hangs on, and tries an action there. Returns whether there was any.
fn try_more(scout: &mut Scout<'_, '_>, examined: &Examined) -> Result<bool> {
    let (graph, edges) = (&examined.graph, examined.graph.structure.graph());
    let mut targets = set_of(graph.size(), |node| {
        examined.hinges.contains(node) && !graph.untried(node as State).is_empty()
    });
    // One state that is shown to fail is enough, so what lies beyond the counterexample comes first.
    let end = examined.path.last().filter(|_| !examined.answer.holds);
    if let Some(&end) = end {
        let all: Set = set_of(graph.size(), |_| true);
        let beyond =
            &edges.reach(set_of(graph.size(), |node| node == end as usize), &all, u64::MAX) & &targets;
        targets = if beyond.is_clear() { targets } else { beyond };
    }
    let nearest =
        |sources: Vec<State>| edges.shortest(sources, |_| true, |node| targets.contains(node as usize));
    let Some(afresh) = nearest(graph.structure.initial().ones().map(|node| node as State).collect()) else {
        return Ok(false);
    };
    let onward = scout
        .node(graph)
        .and_then(|here| nearest(vec![here]))
        .filter(|way| way.len() <= afresh.len() + RESET_STEPS);
    let way = onward.as_ref().unwrap_or(&afresh);
    if scout.follow(graph, way, onward.is_none())? {
        let likely = if end.is_some() { graph.ways_out(scout.walks) } else { Default::default() };
        scout.try_one(graph.untried(way[way.len() - 1]), &likely)?;
    }
    Ok(true)
}
