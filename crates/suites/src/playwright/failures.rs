//! Writes the regular expressions that match a failure as `watchFailures.js` reports it.

use statewalk_ui::text::{mask, without_query};
use statewalk_ui::{Failure, FailureKind, Pattern};

/// This many characters of a finding's message must match. Playwright may word the rest differently.
const TELLING: usize = 60;

/// Whether Playwright can tell that this failure is there. A test for any other would pass in spite of it.
pub fn can_judge(failure: &Failure) -> bool {
    matches!(failure.kind, FailureKind::HANG | FailureKind::CRASH | FailureKind::DEAD_END)
        || of_finding(failure).is_some()
}

/// The pattern is loose, since a finding's test should rather fail too often than pass while the bug is there.
pub fn of_finding(failure: &Failure) -> Option<String> {
    Some(match failure.kind {
        // Playwright shows an object's properties in another way.
        FailureKind::EXCEPTION | FailureKind::CONSOLE_ERROR => {
            let text = mask(wording(failure).split('{').next().unwrap_or_default().trim());
            let start: String = text.chars().take(TELLING).collect();
            format!("^{} .*{}", failure.kind, source(start.trim_end()))
        }
        FailureKind::HTTP => answer(failure, "|failed"),
        _ => return None,
    })
}

/// The pattern is strict, since a known failure must not hide any other.
pub fn of_known(failure: &Failure) -> Option<String> {
    match failure.kind {
        FailureKind::EXCEPTION => Some(match wording(failure) {
            // Playwright reports no properties of a thrown object, only that it has no name.
            text if text.starts_with('{') => "^exception : ".to_owned(),
            text => format!(r"^exception (.*:\s*)?{}$", source(&mask(text))),
        }),
        FailureKind::HTTP => Some(answer(failure, "")),
        _ => None,
    }
}

/// Returns the message without the name of an exception, which Playwright may give differently.
fn wording(failure: &Failure) -> &str {
    let message = failure.message.as_str();
    if failure.kind == FailureKind::CONSOLE_ERROR {
        return message;
    }
    let thrown = ["Uncaught (in promise) ", "Uncaught "].iter().find_map(|lead| message.strip_prefix(lead));
    match thrown.unwrap_or(message) {
        object if object.starts_with('{') => object,
        text => text.split_once(": ").map_or(text, |(_, rest)| rest),
    }
}

/// A star stands for data, dots for a secret, and an ellipsis for what was cut off.
fn source(masked: &str) -> String {
    let piece = |c: char| match c {
        '*' => r"\S*".to_owned(),
        '•' | '…' => ".*".to_owned(),
        _ => Pattern::Exact(c.to_string()).regex(" "),
    };
    masked.replace("••••", "•").chars().map(piece).collect()
}

/// The message reads `GET /orders/7?tab=1 answered 500`. A colon and the server's exception may follow.
fn answer(failure: &Failure, other_statuses: &str) -> String {
    let words: Vec<_> = failure.message.split(' ').collect();
    let (method, status) = (words[0], words.get(3).map_or("", |status| status.trim_end_matches(':')));
    let path = words.get(1).map_or("", |address| without_query(address));
    let segment =
        |segment: &str| if segment.contains(char::is_numeric) { "[^/]*".to_owned() } else { source(segment) };
    let path: Vec<_> = path.split('/').map(segment).collect();
    format!(r"^http {} {} ({}{other_statuses})$", source(method), path.join(r"\/"), source(status))
}
