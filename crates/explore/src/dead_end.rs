//! Finds modal dialogs that neither their controls nor Escape close.

use std::collections::{HashMap, HashSet};

use statewalk_model::{Scene, ScreenId};
use statewalk_ui::text::{mask, one_line};
use statewalk_ui::{Digest, Failure, FailureKind, Gesture, Role, ValueClass, WindowKind};

use crate::guard::Guard;
use crate::moves::{Kind, Move, moves};
use crate::oracle::failure;
use crate::session::Session;
use crate::{Result, wording};

wording!(DISMISSAL = r"^(cancel|close|dismiss|back|no|[x×✕✖]|)$");

/// A dialog with more to press than this is not tried through.
const MOST_TRIES: usize = 40;

/// Whether it is a dialog that ought to have a way out. One that asks for a password need not.
fn is_closable(scene: &Scene) -> bool {
    let dialog = scene.snapshot.modal().filter(|_| scene.snapshot.window != WindowKind::Native);
    dialog.is_some_and(|dialog| !scene.snapshot.subtree(dialog).any(|(_, widget)| widget.is_password()))
}

fn may_close(scene: &Scene, each: &Move) -> bool {
    let on_field = each.action.target.is_some_and(|target| scene.snapshot[target].role.is_field());
    match &each.action.gesture {
        Gesture::Click => {
            each.kind != Kind::Sample
                && !on_field
                && each.filling.is_none_or(|class| class == ValueClass::Valid)
        }
        key @ Gesture::Key { .. } => *key == scene.snapshot.way_out(),
        Gesture::CloseWindow => scene.snapshot.is_desktop(),
        _ => false,
    }
}

/// The ways out of each dialog that have failed since one last worked.
#[derive(Default)]
pub struct Suspects {
    failed: HashMap<ScreenId, HashSet<Digest>>,
    examined: HashSet<ScreenId>,
}

impl Suspects {
    /// Takes in a move, and returns whether the dialog that it left open is now worth examining.
    pub fn add(&mut self, before: &Scene, made: &Move, now: &Scene, open: &[Move]) -> bool {
        if !is_closable(before) || made.action.gesture.is_jump() {
            return false;
        }
        if now.screen != before.screen {
            self.failed.remove(&before.screen);
            return false;
        }
        let failed = self.failed.entry(now.screen).or_default();
        failed.insert(made.id);
        let is_likely_way_out = |each: &&Move| {
            may_close(now, each)
                && each.action.target.is_none_or(|target| now.snapshot[target].role != Role::Backdrop)
        };
        open.iter().filter(is_likely_way_out).all(|each| failed.contains(&each.id))
            && self.examined.insert(now.screen)
    }
}

impl Session<'_> {
    /// Tries every control of the dialog that is shown, and Escape. The trail is left as it was if none closes it.
    pub fn examine_dialog(&mut self) -> Result<Option<Failure>> {
        let Some(dialog) = self.scene.clone().filter(|scene| is_closable(scene)) else { return Ok(None) };
        let (steps, mut tried) = (self.trail.len(), HashSet::new());
        while tried.len() < MOST_TRIES {
            let Some(scene) = self.scene.clone().filter(|scene| scene.screen == dialog.screen) else {
                return Ok(None);
            };
            let guard = Guard::new(&scene.snapshot, self.settings);
            if scene
                .snapshot
                .usable()
                .any(|(handle, widget)| widget.role != Role::Link && !guard.may_touch(handle))
            {
                return Ok(None);
            }
            let is_sure = |each: &Move| {
                each.action.target.is_some_and(|target| scene.snapshot[target].is_control())
                    && each.action.gesture == Gesture::Click
            };
            let mut open = moves(&scene, &guard);
            open.retain(|each| {
                (may_close(&scene, each) || (is_sure(each) && each.filling.is_none()))
                    && !tried.contains(&each.id)
            });
            // What changes nothing comes first. Then a choice may be all that a button is waiting for.
            let is_dismissal = |each: &Move| {
                each.action.target.is_none_or(|target| DISMISSAL.is_match(&scene.snapshot[target].name))
            };
            match open.iter().min_by_key(|each| (!is_dismissal(each), each.kind != Kind::Edit)) {
                Some(next) => {
                    tried.insert(next.id);
                    self.make(next)?;
                }
                None if tried.insert(Digest::of("wait")) => drop(self.wait()?),
                None => {
                    self.trail.0.truncate(steps);
                    let message = format!(
                        "The \"{}\" dialog cannot be closed by its controls or by Escape",
                        one_line(dialog.name(), 100)
                    );
                    return Ok(Some(failure(FailureKind::DeadEnd, message, &mask(dialog.name()))));
                }
            }
        }
        Ok(None)
    }
}
