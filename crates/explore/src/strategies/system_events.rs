//! System events as moves, after Dynodroid. One that changes the surroundings is undone after a few steps.

use statewalk_engine::{Move, MoveKind, StepHistory};
use statewalk_model::ObservedScreen;
use statewalk_ui::{Gesture, SystemEvent, WindowKind};

use crate::StrategyName;

/// Each event, the one that undoes it, and the steps that may lie between them.
const EVENTS: [(SystemEvent, SystemEvent, usize); 2] =
    [(SystemEvent::Offline, SystemEvent::Online, 4), (SystemEvent::Narrow, SystemEvent::Wide, 12)];
const PHONE_EVENTS: [(SystemEvent, SystemEvent, usize); 1] =
    [(SystemEvent::Landscape, SystemEvent::Portrait, 4)];
const PRIOR: f32 = 0.5;

/// How many steps have followed the event, if it has not been undone.
fn steps_since(history: &StepHistory, begun: SystemEvent, undone: SystemEvent) -> Option<usize> {
    let gestures = history.0.iter().rev().map(|taken| &taken.action.gesture);
    let mut lasting = gestures.take_while(|gesture| **gesture != Gesture::System { event: undone });
    lasting.position(|gesture| *gesture == Gesture::System { event: begun })
}

/// Adds the system events that may come now to the moves. Once one must be undone, that is the only move.
pub fn offer(
    observed: &ObservedScreen,
    history: &StepHistory,
    strategy: StrategyName,
    moves: &mut Vec<Move>,
) {
    if observed.snapshot.window != WindowKind::Main {
        return;
    }
    let of = |event, prior| Move::on_screen(observed, Gesture::System { event }, MoveKind::Return, prior);
    for &(begun, undone, longest) in if observed.snapshot.is_mobile() { &PHONE_EVENTS[..] } else { &EVENTS } {
        match steps_since(history, begun, undone) {
            Some(steps) if steps >= longest => return *moves = vec![of(undone, 1.0)],
            // That strategy tries each move once, so under other conditions that must be another move.
            Some(_) if strategy == StrategyName::Guided => {
                moves.iter_mut().for_each(|each| each.id = each.id.number(begun as u64))
            }
            Some(_) => {}
            None => moves.push(of(begun, PRIOR)),
        }
    }
    moves.push(of(SystemEvent::Hide, PRIOR));
}
