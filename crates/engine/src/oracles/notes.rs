//! The signals that are never a failure, and still worth a note.

use statewalk_ui::text::{one_line, without_origin, without_query};
use statewalk_ui::{Note, Signal};

use super::harmless::provoked;

pub fn note_of(signal: &Signal) -> Option<Note> {
    let (kind, message) = match signal {
        Signal::Provoked { message } => return Some(provoked(message)),
        Signal::Unanswered { method, url, .. } => {
            ("http", format!("{method} {} got no answer", one_line(without_query(url), 300)))
        }
        Signal::BlockedWrite { origin, .. } => (
            Note::BLOCKED_WRITE,
            format!(
                "Writes to {origin} were blocked, since it is not on this machine; --allow-origin {origin} allows them"
            ),
        ),
        Signal::Blocked { origin, .. } => ("blocked", format!("A request to {origin} was stopped")),
        Signal::Download { name } => ("download", format!("{} was offered", one_line(name, 100))),
        Signal::Left { to } => ("left", format!("The app led to {}", one_line(to, 100))),
        Signal::Limit { what } => ("limit", what.clone()),
        Signal::TimedOut { url } => {
            ("slow", format!("{} did not finish loading", one_line(without_origin(url), 300)))
        }
        _ => return None,
    };
    Some(Note::new(kind, message))
}
