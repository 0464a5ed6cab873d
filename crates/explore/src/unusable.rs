//! Decides whether a run that came to its end has seen too little of the app for a verdict.

use std::time::Duration;

use statewalk_engine::Session;

/// No step takes longer while the app and the driver work.
const LONGEST_STEP: Duration = Duration::from_millis(8500);
/// The reason quotes this many notes, since one of them may be the cause.
const MOST_HINTS: usize = 3;

/// Returns the reason if the run has seen too little. `time` is the run's limit.
pub fn why_unusable(session: &mut Session<'_>, time: Option<Duration>) -> Option<String> {
    if let Some(outage) = session.api_outage() {
        return Some(outage);
    }
    let is_too_long = |lasted: Duration| lasted > LONGEST_STEP && time.is_some_and(|time| lasted > time / 2);
    let (status, recorder) = (session.status(), session.recorder());
    let reason = match status.cut_short_after {
        Some(lasted) if is_too_long(lasted) => {
            let (seconds, step) = (lasted.as_secs(), status.last_step());
            format!("one step was stuck for {seconds} s, until the time was up: {step}")
        }
        _ if is_too_long(status.lost_time) => {
            format!("steps were stuck for {} s, which is most of the time", status.lost_time.as_secs())
        }
        _ if !status.has_opened => {
            "the start page was still loading when the time was up, with nothing that a person could use"
                .to_owned()
        }
        _ if !recorder.has_seen_controls => "it showed nothing that a person could use".to_owned(),
        None if recorder.model.steps == 0 => "no step could be taken in the time".to_owned(),
        _ => return None,
    };
    let hints = recorder.notes.iter().take(MOST_HINTS).map(|note| format!(". {}", note.message));
    Some(reason + &hints.collect::<String>())
}
