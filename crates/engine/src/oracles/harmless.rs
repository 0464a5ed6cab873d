//! The exceptions and console errors that are no fault of the app: those that statewalk or its browser brought about,
//! and the log of a refusal that the app has handled.

use statewalk_ui::{Note, ResourceKind, Signal};

use super::SignalContext;
use super::failures::plain;
use crate::wording;

/// The patterns of the browser's own errors that say nothing of the app, in any letter case. JavaScript reads them alike.
pub const HARMLESS: [&str; 3] = [LOST_REQUEST_PATTERN, INTERRUPTED_PATTERN, NOT_PERMITTED_PATTERN];

/// How browsers and libraries word a request that failed with no answer.
const LOST_REQUEST_PATTERN: &str = r"failed to fetch(\s*$|\s*[^\s\w]| dynamically)|\bnetwork ?error\b|(^|: )load failed|status(?: code)?:? 0\b";

/// How they word a request, a transition or a playback that was called off by what came next.
const INTERRUPTED_PATTERN: &str = concat!(
    r"\b(Abort|Cancell?ed)Error(:|\s*$)|Canceled: Canceled|TransitionAborted|transition was (skipped|aborted)",
    "|request aborted|aborted a request|operation was aborted|signal is aborted|request was interrupted",
    "|navigation (was )?(cancell?ed|aborted)|route cancelled|abort fetching component"
);

/// How they word a permission or a device that the browser lacks.
const NOT_PERMITTED_PATTERN: &str = concat!(
    r"\bNotAllowedError(:|\s*$)|GeolocationPositionError|user denied geolocation|(read|write) permission denied",
    "|requested device not found|no notification permission|permissions check failed",
    "|registration failed - permission denied|NotSupportedError: Not supported|is not available on this device"
);

wording! {
    LOST_REQUEST = LOST_REQUEST_PATTERN;
    INTERRUPTED = INTERRUPTED_PATTERN;
    NOT_PERMITTED = NOT_PERMITTED_PATTERN;
    /// How apps themselves word a request that did not go out.
    FAILED_REQUEST = "failed to (fetch|load)";
    /// A log may hold only the message of a refused permission, without its name.
    DENIED = "permission (was )?denied|denied permission";
    REFUSED_INPUT = r"\b(invalid|required|already|must|rejected|refused|expired|taken|incorrect)\b|validation|\btoo (long|short|many)\b",
        r"|\b(cannot|can't|may not) \w+ (an? )?(empty|blank)|\bnot (allowed|valid)\b",
        "|inválid|invalide|ungültig|non valid|ongeldig|nieprawidłow|neplatn|érvénytelen|geçersiz|tidak valid|không hợp lệ",
        "|неверн|некоррект|недопустим|недійсн|نامعتبر|غير صالح|無効|无效|無效|유효하지";
    PROGRAMMING_ERROR =
        r"\b(Type|Reference|Range)Error\b|^Warning: |(?-i:\bNaN\b)|invalid hook call|\[Vue warn\]";
}

/// What the requests of a step went through.
#[derive(Clone, Copy, Default)]
struct StepRequests {
    /// One that the app waits for was blocked.
    were_blocked: bool,
    were_writes_blocked: bool,
    /// One may have failed though nothing is wrong with the app: its page was left, or it went to a third party.
    may_be_cut_off: bool,
    /// One of the app's own got no answer.
    have_failed: bool,
    /// One of the app's own was answered with a 4xx.
    were_refused: bool,
}

impl StepRequests {
    fn of(signals: &[Signal]) -> Self {
        let mut requests = Self::default();
        for signal in signals {
            match signal {
                Signal::Blocked { resource: ResourceKind::Script, .. } => requests.were_blocked = true,
                Signal::BlockedWrite { resource: ResourceKind::Script, .. } => {
                    (requests.were_blocked, requests.were_writes_blocked) = (true, true);
                }
                Signal::Unanswered { third_party: false, .. } => requests.have_failed = true,
                Signal::Http { status: 400..500, resource, third_party: false, .. } => {
                    requests.were_refused |= *resource == ResourceKind::Script;
                }
                Signal::Loaded
                | Signal::Download { .. }
                | Signal::TimedOut { .. }
                | Signal::Stalled { .. }
                | Signal::Blocked { .. }
                | Signal::BlockedWrite { .. }
                | Signal::Unanswered { .. } => requests.may_be_cut_off = true,
                _ => {}
            }
        }
        requests
    }
}

/// What the requests of this step and the last went through. It decides which errors are harmless.
#[derive(Clone, Copy, Default)]
pub struct RecentRequests {
    now: StepRequests,
    /// The browser may tell of a rejection a step late.
    before: StepRequests,
    /// Whether a script of another origin has been blocked. The app may miss what that defines.
    has_blocked_scripts: bool,
}

impl RecentRequests {
    pub fn begin_step(&mut self, signals: &[Signal]) {
        self.before = std::mem::replace(&mut self.now, StepRequests::of(signals));
        self.has_blocked_scripts |= signals.iter().any(Signal::is_blocked_script);
    }

    /// The note that stands for an uncaught exception, if that is no failure.
    pub fn harmless_exception(&self, message: &str) -> Option<Note> {
        let (now, before) = (self.now, self.before);
        let is_lost = LOST_REQUEST.is_match(message);
        if (now.were_blocked && (is_lost || FAILED_REQUEST.is_match(message)))
            || (self.has_blocked_scripts && message.starts_with("ReferenceError"))
        {
            return Some(provoked(message));
        }
        let may_be_cut_off = now.may_be_cut_off || before.may_be_cut_off || before.were_blocked;
        let has_other_cause = now.have_failed || before.have_failed || now.were_refused;
        if (is_lost && may_be_cut_off && !has_other_cause) || INTERRUPTED.is_match(message) {
            return Some(provoked(message));
        }
        NOT_PERMITTED.is_match(message).then(|| lacks_permission(message))
    }

    /// The same for a console error. Logging is a fair way to take a lost connection or a refusal, and leaving the
    /// error uncaught is not.
    pub fn harmless_log(&self, message: &str, context: &SignalContext<'_>) -> Option<Note> {
        let is_lost = LOST_REQUEST.is_match(message) || FAILED_REQUEST.is_match(message);
        if let Some(note) = self.harmless_exception(message) {
            Some(note)
        } else if is_lost && context.is_offline {
            Some(provoked(message))
        } else if PROGRAMMING_ERROR.is_match(message) {
            None
        } else if self.now.were_writes_blocked {
            Some(provoked(message))
        } else if self.now.were_refused || (REFUSED_INPUT.is_match(message) && context.shows_new_text()) {
            Some(Note::new("refusal", format!("The app logged a refusal: {}", plain(message))))
        } else {
            DENIED.is_match(message).then(|| lacks_permission(message))
        }
    }
}

pub fn provoked(message: &str) -> Note {
    Note::new("blocked", format!("With a request blocked, or work cut off, the app said: {}", plain(message)))
}

fn lacks_permission(message: &str) -> Note {
    Note::new("permission", format!("With a permission refused, the app said: {}", plain(message)))
}
