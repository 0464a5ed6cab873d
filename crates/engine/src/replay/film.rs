//! Replays a finding once more for the report, with a picture of each step and how Playwright would take it.
//!
//! Pictures slow a replay down, so this one does not count towards how often the finding shows.

use std::ops::ControlFlow;

use statewalk_ui::{Filmstrip, FilmstripFrame, Finding, WindowKind};

use super::{FailureSeeker, ReplayVerdict};
use crate::follow::{FollowPolicy, FollowResult, FoundStep, ObservedAfter, PathObserver, follow};
use crate::{Observation, PathStep, Result, Session};

/// Only the last steps of a longer path get pictures.
pub const MOST_PICTURES: usize = 16;

/// Writes the filmstrip into the trace, unless the failure does not show this time.
pub fn film(session: &mut Session<'_>, finding: &Finding) -> Result<()> {
    let policy = FollowPolicy { resets: false, ..FollowPolicy::REPLAY };
    let mut observer = FilmstripObserver {
        seeker: FailureSeeker::new(&finding.failure, policy),
        stills: Vec::new(),
        next: FilmstripFrame::default(),
        first_pictured: finding.steps.len().saturating_sub(MOST_PICTURES),
    };
    let (opened, sign_in) = session.reset_and_transcribe()?;
    let mut suspected = None;
    if !observer.seeker.is_in(&opened) {
        let end = follow(session, &PathStep::all(&finding.steps), policy, &mut observer)?;
        // A recheck may leave the screen that shows the failure.
        if let Some(widget) = session.suspicions.widget_of(&finding.failure) {
            let outline = widget.and_then(|widget| session.outline(widget));
            suspected = Some(FilmstripFrame { outline, ..observer.still(session, None)? });
        }
        if observer.seeker.verdict(session, end)? != ReplayVerdict::Reproduced {
            return Ok(());
        }
    }
    let last = suspected.map_or_else(|| observer.still(session, None), Ok)?;
    observer.stills.push(last);
    let film = Filmstrip { id: finding.failure.id.clone(), sign_in, stills: observer.stills };
    session.recorder().write(|writer| writer.film(film))
}

struct FilmstripObserver<'f> {
    seeker: FailureSeeker<'f>,
    stills: Vec<FilmstripFrame>,
    /// The one from before the step that is under way.
    next: FilmstripFrame,
    /// The index of the first step that gets a picture.
    first_pictured: usize,
}

impl FilmstripObserver<'_> {
    /// What is shown before a step, or after the last one.
    fn still(&self, session: &mut Session<'_>, next: Option<&FoundStep>) -> Result<FilmstripFrame> {
        let Some(observed) = session.observed() else { return Ok(FilmstripFrame::default()) };
        let mut still = FilmstripFrame { window: observed.snapshot.window, ..FilmstripFrame::default() };
        if still.window == WindowKind::Native {
            still.title = observed.snapshot.title().to_owned();
        }
        if self.stills.len() >= self.first_pictured {
            still.outline = next.and_then(|next| session.outline(next.action.target?));
            if let Some(jpeg) = session.screenshot() {
                session.recorder().write(|writer| writer.shot(&jpeg).map(|shot| still.shot = Some(shot)))?;
            }
        }
        // An error here shows again at the step itself.
        still.step = next.and_then(|next| session.transcribe(&next.action, next.step.clone()).ok());
        Ok(still)
    }
}

impl PathObserver for FilmstripObserver<'_> {
    fn before_step(&mut self, session: &mut Session<'_>, step: &FoundStep) -> FollowResult {
        self.next = self.still(session, Some(step))?;
        Ok(ControlFlow::Continue(()))
    }

    fn observe(&mut self, session: &mut Session, after: ObservedAfter, seen: &Observation) -> FollowResult {
        if let ObservedAfter::Step(_) = after {
            let mut still = std::mem::take(&mut self.next);
            if let Some(step) = &mut still.step {
                step.loads = seen.loaded;
            }
            self.stills.push(still);
        }
        self.seeker.observe(session, after, seen)
    }
}
