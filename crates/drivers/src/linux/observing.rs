//! Reads a program until what it shows is whole, and tells how it ended if it has.

use std::time::{Duration, Instant};

use statewalk_ui::text::one_line;
use statewalk_ui::{DriverError, Signal, Snapshot};
use zbus::block_on;

use super::program::Program;
use super::screen::Client;
use super::sight::Sight;
use super::subject::Subject;
use super::waiting::FRAME;
use super::{Linux, Result, complaints, failed, windows};

const START_TIME: Duration = Duration::from_secs(30);
/// How long a program may be between two windows, or take to end after its last.
pub const WINDOWLESS_TIME: Duration = Duration::from_secs(3);
/// How long a menu may take to open, or a new window to tell what it holds.
const OPENING_TIME: Duration = Duration::from_millis(700);
const LAST_LINES: usize = 4;

impl Linux {
    pub(super) fn settled_snapshot(&mut self) -> Result<Snapshot> {
        self.sight = None;
        let (began, mut first_sight) = (Instant::now(), None);
        loop {
            self.settle(FRAME)?;
            self.listen();
            self.events_seen = self.events.count();
            let is_late = began.elapsed() > if self.is_starting { START_TIME } else { WINDOWLESS_TIME };
            // One that is still starting does not answer, and has not hung.
            let is_up = !self.is_starting || is_late || !self.clients().is_empty();
            let (sight, unknown) = if is_up { self.look()? } else { (None, Vec::new()) };
            if let Some(failure) = self.subject.ending() {
                return self.ended(failure);
            }
            match sight {
                Some(sight) => {
                    let has_waited = first_sight.get_or_insert_with(Instant::now).elapsed() > OPENING_TIME;
                    if self.is_complete(&sight, &unknown) || has_waited {
                        self.mute.extend(unknown.iter().map(|client| client.id));
                        return Ok(self.keep(sight));
                    }
                }
                None if is_late => return self.without_window(&unknown),
                None => {}
            }
        }
    }

    /// What is shown right now, with no wait for the program to come to rest.
    pub fn glance(&mut self) -> Result<Option<Snapshot>> {
        Ok(self.look()?.0.map(|sight| sight.snapshot))
    }

    pub(super) fn clients(&self) -> Vec<Client> {
        let (mut clients, owner) = (self.screen.clients(), self.subject.shared_process());
        clients.retain(|client| owner.is_none() || client.process == owner);
        clients
    }

    /// What is shown right now, and the windows that tell nothing of themselves.
    pub(super) fn look(&mut self) -> Result<(Option<Sight>, Vec<Client>)> {
        let applications = match &self.subject {
            Subject::Started { .. } => block_on(self.bus.applications()),
            Subject::Attached(running) => vec![running.application.clone()],
        };
        let windows = block_on(windows::read(&self.bus, &applications, || {
            (self.clients(), self.screen.popups(self.subject.shared_process()))
        }));
        // A critical that comes while a program at rest is read has been set off by the reading.
        let known = self.signals.len();
        self.listen();
        if self.events.count() == self.events_seen {
            self.signals
                .extract_if(known.., |signal| matches!(signal, Signal::ConsoleError { .. }))
                .for_each(drop);
        }
        if self.bus.is_stuck.replace(false) {
            return Err(DriverError::Hung);
        }
        Ok((Sight::of(&windows, self.subject.name(), self.screen.area, &mut self.addresses), windows.unknown))
    }

    /// Takes in what the program has written to standard error.
    pub(super) fn listen(&mut self) {
        let errors = self.subject.program().map(Program::errors).unwrap_or_default();
        for complaint in complaints::complaints(&errors, self.is_starting) {
            // One failed assertion brings others in its wake.
            let is_critical = |signal: &Signal| matches!(signal, Signal::ConsoleError { .. });
            if !is_critical(&complaint) || !self.signals.iter().any(is_critical) {
                self.signals.push(complaint);
            }
        }
        let lines =
            errors.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("Picked up JAVA_TOOL"));
        self.last_lines.extend(
            lines
                .rev()
                .take(LAST_LINES)
                .map(|line| one_line(line, 200))
                .collect::<Vec<_>>()
                .into_iter()
                .rev(),
        );
        self.last_lines.drain(..self.last_lines.len().saturating_sub(LAST_LINES));
    }

    fn ended(&mut self, failure: Option<String>) -> Result<Snapshot> {
        self.listen();
        if !self.has_ever_started {
            let how = failure.as_deref().unwrap_or("ended");
            let said =
                if self.last_lines.is_empty() { "nothing".to_owned() } else { self.last_lines.join(" | ") };
            return Err(failed(format!(
                "{} {how} before it showed a window, and said: {said}",
                self.subject.name()
            )));
        }
        let Some(how) = failure else { return Ok(Snapshot::ended(self.subject.name())) };
        self.signals.push(Signal::Died { stack: Vec::new(), how, last_lines: self.last_lines.clone() });
        Err(DriverError::Crashed)
    }

    fn without_window(&mut self, unknown: &[Client]) -> Result<Snapshot> {
        let name = self.subject.name();
        match &self.subject {
            Subject::Attached(_) => {
                Err(failed(format!("{name} has no window any more, and statewalk cannot start it again")))
            }
            _ if self.has_ever_started && self.is_starting => Err(DriverError::Hung),
            _ if self.has_ever_started => Ok(Snapshot::ended(name)),
            _ if unknown.is_empty() => {
                Err(failed(format!("{name} showed no window in {} s", START_TIME.as_secs())))
            }
            _ => Err(failed(format!(
                "{name} shows a window, but tells nothing through accessibility; GTK and Qt do, and Swing with libatk-wrapper-java-jni"
            ))),
        }
    }

    fn is_complete(&self, sight: &Sight, unknown: &[Client]) -> bool {
        let is_open = |name: &String| {
            sight.snapshot.iter().any(|(_, widget)| widget.name == *name && widget.expanded == Some(true))
        };
        unknown.iter().all(|client| self.mute.contains(&client.id))
            && self.opening.as_ref().is_none_or(is_open)
            && (self.events.count() == self.events_seen || self.restless > 0)
    }

    fn keep(&mut self, sight: Sight) -> Snapshot {
        let areas = sight.spots.iter().map(|spot| spot.area).filter(|_| self.wants_bounds);
        let snapshot = crate::area::with_bounds(&sight.snapshot, areas);
        (self.sight, self.opening, self.is_starting, self.has_ever_started) =
            (Some(sight), None, false, true);
        snapshot
    }
}
