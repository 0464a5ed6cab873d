//! What the words of an address say: whose account it is about, and what it does.

use percent_encoding::percent_decode_str;
use statewalk_ui::text::without_origin;

use super::identity::Identity;
use crate::wording;
use crate::words::Ideas;

wording!(API_PREFIX = r"^(api|rest|v\d+)$");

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

    /// `me` and `my-account` do, and `my-tasks` does not.
    fn says_me(&self) -> bool {
        self.ideas.contains(Ideas::OWN)
            && (self.ideas.intersects(ACCOUNT | Ideas::USERS) || self.text.chars().all(char::is_alphabetic))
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
        let parts = local.split(['/', '#', '!', '?', '&']).filter(|part| !part.is_empty());
        for part in parts.skip_while(|part| API_PREFIX.is_match(part)) {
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

    /// The id or name of the account that it is about, as in `/users/bo`, `/account/7` or `/users/edit/7`.
    pub fn account_id(&self) -> Option<&str> {
        let is_verb = |segment: &&Segment| segment.ideas.intersects(ENDING | Ideas::CHANGE | Ideas::PASSWORD);
        let mut holders = self.segments.iter().enumerate().rev().filter(|(_, each)| each.holds_accounts());
        holders.find_map(|(index, holder)| {
            let next = self.segments[index + 1..].iter().find(|each| !is_verb(each))?;
            let is_name = holder.is_plural() && next.ideas.difference(Ideas::STANDING).is_empty();
            (next.is_id || is_name).then_some(next.text.as_str())
        })
    }

    /// Whether it says outright that it is about the one who is signed in: by their name, their id, or "me".
    pub fn names(&self, identity: &Identity) -> bool {
        match self.account_id() {
            Some(id) => identity.is(id) || identity.has_id(id),
            None => {
                self.segments.iter().any(Segment::says_me)
                    || self
                        .segments
                        .windows(2)
                        .any(|pair| pair[0].holds_accounts() && identity.is(&pair[1].text))
            }
        }
    }

    pub fn subject(&self, identity: &Identity) -> Subject {
        let is_named = self.names(identity);
        if self.account_id().is_some() && !is_named {
            Subject::Record
        } else if self.ends_at_own_account(identity, is_named) {
            Subject::Own
        } else if self.has_id() {
            Subject::Record
        } else if self.is_about_users() {
            Subject::Users
        } else {
            Subject::Unknown
        }
    }

    /// The `user` of `/user/settings` is no username.
    pub fn has_credential(&self) -> bool {
        self.segments.iter().any(|segment| segment.ideas.intersects(CREDENTIALS) && segment.text != "user")
    }

    pub fn has_id(&self) -> bool {
        self.segments.iter().any(|segment| segment.is_id)
    }

    /// `/users` and `/admin/auth/user` are, and `/user/settings` is not.
    pub fn is_about_users(&self) -> bool {
        self.segments.iter().any(Segment::is_plural) || self.ideas().contains(Ideas::USERS | Ideas::STANDING)
    }

    /// After the account there may be only its credentials and what is done to them: not so in `/account/orders`.
    fn ends_at_own_account(&self, identity: &Identity, is_named: bool) -> bool {
        let is_about_account = |segment: &Segment| {
            let is_other = segment.ideas.is_empty()
                || segment.ideas.intersects(OTHER_THINGS | Ideas::SIGN_IN | Ideas::SIGN_OUT);
            segment.is_id || identity.is(&segment.text) || !is_other
        };
        let start = self.segments.iter().rposition(|each| !is_about_account(each)).map_or(0, |last| last + 1);
        let (head, tail) = self.segments.split_at(start);
        if is_named {
            return tail.iter().any(|segment| segment.holds_accounts() || segment.says_me());
        }
        let ideas = self.ideas();
        let makes_one = ideas.intersects(Ideas::CREATE | Ideas::NEW)
            && !ideas.intersects(Ideas::EMAIL | Ideas::SECOND_FACTOR);
        if makes_one || head.iter().any(|segment| segment.ideas.contains(Ideas::STANDING)) {
            return false;
        }
        tail.iter().enumerate().any(|(index, segment)| {
            // With no id, `/users/edit` and `/accounts/email` are about the one who asks.
            let is_one_user = !segment.is_plural() || (index + 1 < tail.len() && !ideas.intersects(ENDING));
            let is_first = start + index == 0;
            segment.ideas.intersects(ACCOUNT | Ideas::LEAVE)
                || (segment.ideas.contains(Ideas::USERS) && is_one_user && !ideas.contains(Ideas::STANDING))
                || (is_first
                    && segment.ideas.intersects(Ideas::SETTINGS | Ideas::PASSWORD | Ideas::SECOND_FACTOR))
        })
    }

    /// Whether merely asking for it may end an account or change what signs it in, if it is an account's.
    pub fn changes_account(&self) -> bool {
        let ideas = self.ideas();
        ideas.intersects(ENDING | Ideas::PRIMARY)
            || (ideas.contains(Ideas::SECOND_FACTOR) && ideas.contains(Ideas::CHANGE))
            || (self.has_query && self.has_credential() && ideas.contains(Ideas::CHANGE))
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
