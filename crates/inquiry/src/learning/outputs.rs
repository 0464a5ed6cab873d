//! What an experiment can observe of an app, in words, and how it fails to run.

use std::time::Instant;

use statewalk_engine::{EngineError, Session};
use statewalk_learn::active::StopReason;
use statewalk_model::ObservedScreen;
use statewalk_ui::{Handle, Role};

/// The output of an input that the screen does not offer.
pub const UNAVAILABLE: &str = "unavailable";

/// `None` for noise, and for what only holds other widgets. `spell` is given the app's texts.
pub fn describe(observed: &ObservedScreen, handle: Handle, spell: impl Fn(&str) -> String) -> Option<String> {
    let widget = &observed.snapshot[handle];
    if observed.is_noise(handle) || widget.volatile || (widget.name.is_empty() && !widget.is_control()) {
        return None;
    }
    let mut said = match widget.role {
        Role::Backdrop => return None,
        Role::Text => spell(&widget.name),
        role => format!("{} \"{}\"", role.noun(), spell(&widget.name)),
    };
    if !widget.value.is_empty() {
        said += &format!(" holding \"{}\"", spell(&widget.value));
    }
    let flags = [(widget.checked == Some(true), " ticked"), (widget.selected, " selected")];
    said.extend(flags.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word));
    Some(said)
}

pub fn failed(error: EngineError) -> StopReason {
    StopReason::Failed(Box::new(error))
}

/// Resets the server and the client, unless the time is up.
pub fn restart(session: &mut Session<'_>, deadline: Option<Instant>) -> Result<(), StopReason> {
    if deadline.is_some_and(|deadline| Instant::now() > deadline) {
        return Err(StopReason::Timeout);
    }
    session.reset().map(drop).map_err(failed)
}
