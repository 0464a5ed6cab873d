//! What a reset, a step or a wait brought, for the code that asked for it.

use statewalk_model::records::FinishedJob;
use statewalk_model::{ControlId, Route};
use statewalk_ui::{Abilities, Digest, Failure, ResourceKind, Signal, Snapshot};

#[derive(Default)]
pub struct Observation {
    pub failures: Vec<Failure>,
    /// The failures that an `ignore` rule fits. They are not among `failures`.
    pub ignored: Vec<Failure>,
    /// Whether an oracle suspects a failure, which [`recheck`](crate::recheck()) would settle.
    pub is_suspect: bool,
    /// Whether no step was taken, because its control was gone, covered, disabled or forbidden.
    pub refused: bool,
    pub is_new_screen: bool,
    /// Whether the step did no more than bring controls into sight.
    pub only_reveals: bool,
    pub enabled: Vec<ControlId>,
    pub altered: Vec<ControlId>,
    pub finished_job: Option<FinishedJob>,
    /// Whether a new page was loaded.
    pub loaded: bool,
    /// Whether the server accepted a request that may have changed its data.
    pub wrote: bool,
    /// The methods and routes of requests that this browser had not made before.
    pub requests: Vec<Digest>,
    /// The method and the address of each request that was new or has failed.
    pub sent: Vec<(String, String)>,
    pub ran_new_code: bool,
    /// How many tags and classes were drawn for the first time.
    pub new_markup: usize,
    /// Whether the app asked to sign in after it.
    pub signed_in: bool,
    /// The status of a new page, if that was 400 or more.
    pub status: Option<u16>,
    /// Whether a request of the app was blocked, got no answer, or was told to come back later.
    pub lacks_answer: bool,
    /// Whether a request of the app was answered with 401.
    pub lacks_session: bool,
}

impl Observation {
    pub(crate) fn of(signals: &[Signal], shown: Option<&Snapshot>) -> Self {
        let status = shown.and_then(|shown| Signal::status_of(shown, signals));
        let mut seen = Self { status, ..Self::default() };
        // With third parties blocked, the user has chosen to do without their answers.
        let is_blocked_by_choice = signals.iter().any(Signal::is_blocked_script);
        for signal in signals {
            if let Signal::Asked { method, url } | Signal::Http { method, url, .. } = signal {
                seen.sent.push((method.clone(), url.clone()));
            }
            match signal {
                Signal::Loaded => seen.loaded = true,
                Signal::Wrote { .. } => seen.wrote = true,
                Signal::Ran { .. } => seen.ran_new_code = true,
                Signal::Drew { kinds } => seen.new_markup += kinds,
                Signal::Asked { method, url } => seen.requests.push(request_id(method, url, shown)),
                Signal::Http { status: 401, third_party: false, .. } => seen.lacks_session = true,
                Signal::Http { status: 429 | 502..=504, third_party: false, .. }
                | Signal::Unanswered { third_party: false, .. }
                | Signal::TimedOut { .. } => seen.lacks_answer = true,
                Signal::BlockedWrite { resource, .. } => {
                    seen.lacks_answer |= *resource != ResourceKind::Asset && !is_blocked_by_choice;
                }
                _ => {}
            }
        }
        seen
    }

    pub(crate) fn refusal() -> Self {
        Self { refused: true, ..Self::default() }
    }

    /// Every failure, whether it is ignored or not.
    pub fn all_failures(&self) -> impl Iterator<Item = &Failure> {
        self.failures.iter().chain(&self.ignored)
    }

    /// Whether there was any failure, even an ignored one.
    pub fn has_failed(&self) -> bool {
        self.all_failures().next().is_some()
    }

    /// Whether a move of several steps ends here, so that what is shown can be judged.
    pub fn ends_move(&self) -> bool {
        self.has_failed() || self.is_suspect
    }
}

/// Leaves out the text of the screen's fields, so that every search is the same request.
fn request_id(method: &str, url: &str, shown: Option<&Snapshot>) -> Digest {
    let widgets = shown.into_iter().flat_map(Snapshot::widgets);
    let fields = widgets.filter(|widget| widget.can.contains(Abilities::TYPE));
    let route = fields.fold(Route::of(url), |route, field| route.without_text(&field.value));
    Digest::of(method).text(&route.to_string())
}
