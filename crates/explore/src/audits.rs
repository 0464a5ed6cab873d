//! Decides when each screen's accessibility is audited.
//!
//! An audit takes as long as several steps. So exploring gives audits a share of its time, and a screen that has to
//! wait gets its turn when it is next shown. Pages that are still waiting at the end are opened by their addresses.
//!
//! Pressing Tab would change the app behind the back of exploring, so the search for focus traps comes last of all.

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use statewalk_engine::{Result, Session, SessionMode};
use statewalk_model::{ObservedScreen, ScreenId};
use statewalk_ui::text::without_origin;
use statewalk_ui::{Action, Gesture, Step, ValueClass, WindowKind};

/// The share of a run's time for audits. Up to [`ADVANCE`] of it may be spent ahead.
const SHARE: f32 = 0.04;
const ADVANCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct AuditSchedule {
    audited: HashSet<ScreenId>,
    /// The addresses of the pages that have had to wait.
    waiting: VecDeque<(ScreenId, String)>,
    /// The audited screens that have not been searched for focus traps, and the way to each from a reset.
    untabbed: VecDeque<(ScreenId, Vec<Step>)>,
    pub spent: Duration,
}

impl AuditSchedule {
    /// Whether the session's screen is to be audited now. It then counts as audited.
    pub fn claim(&mut self, session: &Session<'_>, time_limit: Option<Duration>) -> bool {
        let Some(observed) = session
            .observed()
            .filter(|observed| is_page(observed) && !self.audited.contains(&observed.screen))
        else {
            return false;
        };
        // A page that a form has led to may not come again at its address.
        let last = session.history().0.last().filter(|_| observed.snapshot.modal().is_none());
        let has_own_address =
            last.is_some_and(|last| !last.wrote && last.before.snapshot.url != observed.snapshot.url);
        let allowance =
            |limit: Duration| limit.mul_f32(SHARE).min(ADVANCE).max(session.began().elapsed().mul_f32(SHARE));
        // Half of the time is kept for the screens that cannot wait.
        if time_limit.is_none_or(|limit| self.spent < allowance(limit) / if has_own_address { 2 } else { 1 })
        {
            return self.audited.insert(observed.screen);
        }
        if has_own_address && self.waiting.iter().all(|(screen, _)| *screen != observed.screen) {
            self.waiting.push_back((observed.screen, without_origin(&observed.snapshot.url).to_owned()));
        }
        false
    }

    /// Remembers the way to the screen that has just been audited. Dialogs come first, since most traps are there.
    pub fn remember_way(&mut self, session: &Session<'_>) {
        let Some(observed) = session.observed() else { return };
        let open = |page: &ObservedScreen| {
            Action::global(Gesture::Open { address: without_origin(&page.snapshot.url).to_owned() })
        };
        match session.history().0.last() {
            None => self.untabbed.push_back((observed.screen, Vec::new())),
            Some(last) if last.wrote => {}
            Some(last) if last.before.snapshot.url != observed.snapshot.url => {
                self.untabbed.push_back((observed.screen, vec![open(&observed)]));
            }
            Some(last) if last.clicked().is_some() => {
                self.untabbed.push_front((observed.screen, vec![open(&last.before), last.step()]));
            }
            Some(_) => {}
        }
    }

    /// Does what is left after exploring, until the deadline.
    pub fn finish(&mut self, session: &mut Session<'_>, deadline: Instant) -> Result<()> {
        let time_for_traps = session.began().elapsed().mul_f32(SHARE).max(ADVANCE);
        self.catch_up(session, deadline.checked_sub(time_for_traps).unwrap_or(deadline))?;
        self.find_focus_traps(session, deadline.min(Instant::now() + time_for_traps))
    }

    fn find_focus_traps(&mut self, session: &mut Session<'_>, deadline: Instant) -> Result<()> {
        session.in_mode(SessionMode::REPLAYING, |session| {
            while Instant::now() < deadline
                && let Some((screen, way)) = self.untabbed.pop_front()
            {
                session.reset_client()?;
                for step in way {
                    let Some(action) = session.observed().and_then(|now| step.resolve(&now.snapshot)) else {
                        break;
                    };
                    session.act(&action, ValueClass::Valid)?;
                }
                if session.observed().is_some_and(|now| now.screen == screen) {
                    session.audit_focus()?;
                }
            }
            Ok(())
        })
    }

    /// Opens and audits the pages that are waiting.
    fn catch_up(&mut self, session: &mut Session<'_>, deadline: Instant) -> Result<()> {
        self.waiting.retain(|(screen, _)| !self.audited.contains(screen));
        session.in_mode(SessionMode::REPLAYING, |session| {
            let mut needs_reset = true;
            while Instant::now() < deadline
                && let Some((screen, address)) = self.waiting.pop_front()
            {
                if needs_reset {
                    session.reset_client()?;
                }
                let seen = session.act(&Action::global(Gesture::Open { address }), ValueClass::Valid)?;
                if session.observed().is_some_and(|now| now.screen == screen) {
                    session.audit()?;
                }
                needs_reset = seen.refused || session.observed().is_none_or(|now| !is_page(&now));
            }
            Ok(())
        })
    }
}

fn is_page(observed: &ObservedScreen) -> bool {
    observed.snapshot.has_browser() && observed.snapshot.window != WindowKind::Native && !observed.is_file()
}
