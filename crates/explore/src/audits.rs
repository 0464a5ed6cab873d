//! Decides when each screen's accessibility is audited.
//!
//! An audit takes as long as several steps. So exploring gives audits a share of its time, and a screen that has to
//! wait gets its turn when it is next shown. Pages that are still waiting at the end are opened by their addresses.

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use statewalk_engine::{Result, Session, SessionMode};
use statewalk_model::{ObservedScreen, ScreenId};
use statewalk_ui::text::without_origin;
use statewalk_ui::{Action, Gesture, ValueClass, WindowKind};

/// The share of a run's time for audits. Up to [`ADVANCE`] of it may be spent ahead.
const SHARE: f32 = 0.04;
const ADVANCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct AuditSchedule {
    audited: HashSet<ScreenId>,
    /// The addresses of the pages that have had to wait.
    waiting: VecDeque<(ScreenId, String)>,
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

    /// Opens and audits the pages that are waiting, until the deadline.
    pub fn catch_up(&mut self, session: &mut Session<'_>, deadline: Instant) -> Result<()> {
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
