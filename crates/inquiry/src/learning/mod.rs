//! The app as a system that the active learners can reset and send inputs to, and what they observe of it in words.

mod laws;
mod mealy_machine;

use statewalk_engine::{EngineError, Session};
use statewalk_learn::active::StopReason;
use statewalk_model::ObservedScreen;
use statewalk_ui::{Handle, Role};

pub use laws::LawExperiments;
pub use mealy_machine::{AppAsMealyMachine, InputsAndOutputs};

/// Called before each experiment. It says whether there is still time for one.
type MayBegin<'m> = &'m mut dyn FnMut() -> bool;

/// The output of an input that the screen does not offer.
const UNAVAILABLE: &str = "unavailable";

/// `None` for noise, and for what only holds other widgets. `spell` is given the app's texts.
fn describe(observed: &ObservedScreen, handle: Handle, spell: impl Fn(&str) -> String) -> Option<String> {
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

fn failed(error: EngineError) -> StopReason {
    StopReason::Failed(Box::new(error))
}

/// Resets the server and the client, unless the time is up.
fn restart(session: &mut Session<'_>, may_begin: MayBegin<'_>) -> Result<(), StopReason> {
    if may_begin() { session.reset().map(drop).map_err(failed) } else { Err(StopReason::Timeout) }
}
