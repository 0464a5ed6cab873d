//! What the words of an address say: whose account it is about, and what it does.

use percent_encoding::percent_decode_str;
use statewalk_ui::text::without_origin;

use super::identity::Identity;
use crate::words::Ideas;

/// What signs an account in.
pub const CREDENTIALS: Ideas =
    Ideas::PASSWORD.union(Ideas::EMAIL).union(Ideas::USERNAME).union(Ideas::SECOND_FACTOR);
pub const ENDING: Ideas = Ideas::DELETE.union(Ideas::CLOSE).union(Ideas::LEAVE);
pub const ACCOUNT: Ideas = Ideas::ACCOUNT.union(Ideas::PROFILE);
/// What is not the account, though its page may have it.
pub const OTHER_THINGS: Ideas = Ideas::HARMLESS.union(Ideas::PROTECTED_THING);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The account that is signed in, as in `/account/email` or `/users/me`.
    Own,
    /// Something else with an id or a name, as in `/users/7/password` or `/shares/3`.
    Record,
    /// As in `/admin/users`.
    Users,
    Unknown,
}

struct Segment {
    text: String,
    ideas: Ideas,
    is_id: bool,
}

impl Segment {
    fn new(text: &str) -> Self {
        let text = percent_decode_str(text).decode_utf8_lossy().into_owned();
        let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
        let is_id = is_number
            || (text.len() >= 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-'));
        let ideas = if is_id {
            Ideas::empty()
        } else {
            Ideas::of(text.trim_end_matches(".php").trim_end_matches(".html"))
        };
        Self { text, ideas, is_id }
    }

    /// Whether an id or a name after it is that of an account.
    fn holds_accounts(&self) -> bool {
        self.ideas.intersects(Ideas::USERS | ACCOUNT) && !self.ideas.intersects(Ideas::OWN)
    }

    fn is_plural(&self) -> bool {
        self.ideas.contains(Ideas::USERS)
            && !self.ideas.intersects(Ideas::USERNAME | Ideas::ACCOUNT_PAGE | Ideas::SETTINGS)
    }
}

/// The parts of the path and of the fragment, and then those of the query that say something.
pub struct Address {
    segments: Vec<Segment>,
    has_query: bool,
}

impl Address {
    pub fn parse(address: &str) -> Self {
        let mut segments = Vec::new();
        let local = if address.starts_with('/') { address } else { without_origin(address) };
        for part in local.split(['/', '#', '!', '?', '&']).filter(|part| !part.is_empty()) {
            match part.split_once('=') {
                None => segments.push(Segment::new(part)),
                Some((key, value)) => segments.extend(query_segments(key, value)),
            }
        }
        Self { segments, has_query: address.contains('=') }
    }

    pub fn ideas(&self) -> Ideas {
        self.segments.iter().map(|segment| segment.ideas).collect()
    }

    /// The id or name of the account that it is about, and how many segments come before that.
    fn account(&self) -> Option<(usize, &str)> {
        self.segments.windows(2).enumerate().rev().find_map(|(index, pair)| {
            let is_name = pair[1].ideas.difference(Ideas::STANDING).is_empty() && pair[0].is_plural();
            (pair[0].holds_accounts() && (pair[1].is_id || is_name))
                .then_some((index + 1, pair[1].text.as_str()))
        })
    }

    pub fn account_id(&self) -> Option<&str> {
        self.account().map(|(_, id)| id)
    }

    /// Whether it says outright that it is about the one who is signed in: by their name, their id, or "me".
    pub fn names(&self, identity: &Identity) -> bool {
        let named =
            self.segments.windows(2).any(|pair| pair[0].holds_accounts() && identity.is(&pair[1].text));
        named || self.ideas().contains(Ideas::OWN) || self.account_id().is_some_and(|id| identity.has_id(id))
    }

    pub fn subject(&self, identity: &Identity) -> Subject {
        let is_named = self.names(identity);
        if self.account().is_some() && !is_named {
            return Subject::Record;
        }
        // After the account there may be only its credentials and what is done to them: `/account/orders` is not about it.
        let is_about_account = |segment: &Segment| {
            segment.is_id
                || identity.is(&segment.text)
                || (!segment.ideas.is_empty()
                    && !segment.ideas.intersects(OTHER_THINGS | Ideas::SIGN_IN | Ideas::SIGN_OUT))
        };
        let start =
            self.segments.iter().rposition(|segment| !is_about_account(segment)).map_or(0, |last| last + 1);
        let tail = &self.segments[start..];
        let is_own = |(index, segment): (usize, &Segment)| {
            let is_followed = index + 1 < tail.len();
            let makes_one =
                tail[index..].iter().any(|each| each.ideas.intersects(Ideas::CREATE | Ideas::NEW))
                    && !self.ideas().intersects(Ideas::EMAIL | Ideas::SECOND_FACTOR);
            let is_first = start + index == 0;
            !makes_one
                && (segment.ideas.intersects(ACCOUNT | Ideas::OWN | Ideas::LEAVE)
                    || (segment.ideas.contains(Ideas::USERS) && !segment.is_plural())
                    || (segment.is_plural() && is_followed && !self.ideas().intersects(ENDING))
                    || (is_first
                        && segment
                            .ideas
                            .intersects(Ideas::SETTINGS | Ideas::PASSWORD | Ideas::SECOND_FACTOR)))
        };
        if tail.iter().enumerate().any(is_own) || (is_named && tail.iter().any(Segment::holds_accounts)) {
            Subject::Own
        } else if self.segments.iter().any(|segment| segment.is_id) {
            Subject::Record
        } else if self.ideas().contains(Ideas::USERS) {
            Subject::Users
        } else {
            Subject::Unknown
        }
    }

    /// Whether merely asking for it may end an account or change what signs it in, if it is an account's.
    pub fn changes_account(&self) -> bool {
        let ideas = self.ideas();
        ideas.intersects(ENDING | Ideas::PRIMARY)
            || (ideas.contains(Ideas::SECOND_FACTOR) && ideas.contains(Ideas::CHANGE))
            || (self.has_query && ideas.intersects(CREDENTIALS) && ideas.contains(Ideas::CHANGE))
    }

    /// Whether it signs out, deletes or disables anything, or changes some account.
    pub fn may_do_harm(&self) -> bool {
        let ideas = self.ideas();
        ideas.intersects(Ideas::SIGN_OUT | Ideas::DELETE | Ideas::LEAVE)
            || (ideas.intersects(ACCOUNT | Ideas::OWN | CREDENTIALS) && self.changes_account())
    }
}

/// `user_id=7` reads as `user/7`, and `do=profile` as `profile`. A page number or a nonce says nothing.
fn query_segments(key: &str, value: &str) -> Vec<Segment> {
    let (key, value) = (Segment::new(key), Segment::new(value));
    if value.text.is_empty() || value.text.contains('/') {
        vec![key]
    } else if key.ideas.intersects(Ideas::USERS | Ideas::USERNAME) || matches!(key.text.as_str(), "u" | "uid")
    {
        vec![Segment::new("users"), value]
    } else if value.is_id && key.text.to_lowercase().ends_with("id") {
        vec![value]
    } else {
        [key, value].into_iter().filter(|segment| !segment.ideas.is_empty()).collect()
    }
}
