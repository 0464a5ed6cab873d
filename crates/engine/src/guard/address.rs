//! What the words of an address say: whose account it is about, and what it does.

use percent_encoding::percent_decode_str;
use statewalk_model::words::{
    ACCOUNT_OR_PROFILE, ACCOUNT_PAGE, CHANGE, CREATE, CREDENTIALS, DELETE, EMAIL, ENDING, LEAVE, Meanings,
    NEW, OTHER_THINGS, OWN, PASSWORD, PRIMARY, SECOND_FACTOR, SETTINGS, SIGN_IN, SIGN_OUT, STANDING,
    USERNAME, USERS,
};
use statewalk_ui::text::without_origin;

use super::identity::SignedInUser;
use crate::wording;

wording!(API_PREFIX = r"^(api|rest|v\d+)$");

/// Whom or what an address is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressSubject {
    /// The account that is signed in, as in `/account/email` or `/users/me`.
    Own,
    /// Something else with an id or a name, as in `/users/7/password` or `/shares/3`.
    Record,
    Unknown,
}

struct AddressSegment {
    text: String,
    meanings: Meanings,
    is_id: bool,
}

impl AddressSegment {
    fn new(text: &str) -> Self {
        let text = percent_decode_str(text).decode_utf8_lossy().into_owned();
        let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
        let is_id = is_number
            || (text.len() >= 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-'));
        let stem = text.trim_end_matches(".php").trim_end_matches(".html");
        let meanings = if is_id { Meanings::empty() } else { Meanings::of(stem) };
        Self { text, meanings, is_id }
    }

    /// Whether an id or a name after it is that of an account.
    fn holds_accounts(&self) -> bool {
        self.meanings.intersects(USERS | ACCOUNT_OR_PROFILE) && !self.meanings.intersects(OWN)
    }

    /// `me` and `my-account` do, and `my-tasks` does not.
    fn says_me(&self) -> bool {
        self.meanings.contains(OWN)
            && (self.meanings.intersects(ACCOUNT_OR_PROFILE | USERS)
                || self.text.chars().all(char::is_alphabetic))
    }

    fn is_plural(&self) -> bool {
        self.meanings.contains(USERS) && !self.meanings.intersects(USERNAME | ACCOUNT_PAGE | SETTINGS)
    }
}

/// The parts of the path and of the fragment, and then those of the query that say something.
pub struct ParsedAddress {
    segments: Vec<AddressSegment>,
    /// Those of all its segments.
    pub meanings: Meanings,
    has_query: bool,
}

impl ParsedAddress {
    pub fn parse(address: &str) -> Self {
        let mut segments = Vec::new();
        let local = if address.starts_with('/') { address } else { without_origin(address) };
        let parts = local.split(['/', '#', '!', '?', '&']).filter(|part| !part.is_empty());
        for part in parts.skip_while(|part| API_PREFIX.is_match(part)) {
            match part.split_once('=') {
                None => segments.push(AddressSegment::new(part)),
                Some((key, value)) => segments.extend(query_segments(key, value)),
            }
        }
        let meanings = segments.iter().map(|segment| segment.meanings).collect();
        Self { segments, meanings, has_query: address.contains('=') }
    }

    /// The id or name of the account that it is about, as in `/users/bo`, `/account/7` or `/users/edit/7`.
    pub fn account_id(&self) -> Option<&str> {
        let is_verb = |segment: &&AddressSegment| segment.meanings.intersects(ENDING | CHANGE | PASSWORD);
        let mut holders = self.segments.iter().enumerate().rev().filter(|(_, each)| each.holds_accounts());
        holders.find_map(|(index, holder)| {
            let next = self.segments[index + 1..].iter().find(|each| !is_verb(each))?;
            let is_name = holder.is_plural() && next.meanings.difference(STANDING).is_empty();
            (next.is_id || is_name).then_some(next.text.as_str())
        })
    }

    /// Whether it says outright that it is about the one who is signed in: by their name, their id, or "me".
    pub fn names(&self, identity: &SignedInUser) -> bool {
        if let Some(id) = self.account_id() {
            return identity.is(id) || identity.has_id(id);
        }
        self.segments.iter().any(AddressSegment::says_me)
            || self.segments.windows(2).any(|pair| pair[0].holds_accounts() && identity.is(&pair[1].text))
    }

    pub fn subject(&self, identity: &SignedInUser) -> AddressSubject {
        let is_named = self.names(identity);
        if self.account_id().is_some() && !is_named {
            AddressSubject::Record
        } else if self.ends_at_own_account(identity, is_named) {
            AddressSubject::Own
        } else if self.has_id() {
            AddressSubject::Record
        } else {
            AddressSubject::Unknown
        }
    }

    /// The `user` of `/user/settings` is no username.
    pub fn has_credential(&self) -> bool {
        self.segments.iter().any(|segment| segment.meanings.intersects(CREDENTIALS) && segment.text != "user")
    }

    pub fn has_id(&self) -> bool {
        self.segments.iter().any(|segment| segment.is_id)
    }

    /// `/users` and `/admin/auth/user` are, and `/user/settings` is not.
    pub fn is_about_users(&self) -> bool {
        self.segments.iter().any(AddressSegment::is_plural) || self.meanings.contains(USERS | STANDING)
    }

    /// After the account there may be only its credentials and what is done to them: not so in `/account/orders`.
    fn ends_at_own_account(&self, identity: &SignedInUser, is_named: bool) -> bool {
        let is_about_account = |segment: &AddressSegment| {
            let is_other =
                segment.meanings.is_empty() || segment.meanings.intersects(OTHER_THINGS | SIGN_IN | SIGN_OUT);
            segment.is_id || identity.is(&segment.text) || !is_other
        };
        let start = self.segments.iter().rposition(|each| !is_about_account(each)).map_or(0, |last| last + 1);
        let (head, tail) = self.segments.split_at(start);
        if is_named {
            return tail.iter().any(|segment| segment.holds_accounts() || segment.says_me());
        }
        let meanings = self.meanings;
        let makes_one = meanings.intersects(CREATE | NEW) && !meanings.intersects(EMAIL | SECOND_FACTOR);
        if makes_one || head.iter().any(|segment| segment.meanings.contains(STANDING)) {
            return false;
        }
        tail.iter().enumerate().any(|(index, segment)| {
            // With no id, `/users/edit` and `/accounts/email` are about the one who asks.
            let is_one_user =
                !segment.is_plural() || (index + 1 < tail.len() && !meanings.intersects(ENDING));
            let is_first = start + index == 0;
            segment.meanings.intersects(ACCOUNT_OR_PROFILE | LEAVE)
                || (segment.meanings.contains(USERS) && is_one_user && !meanings.contains(STANDING))
                || (is_first && segment.meanings.intersects(SETTINGS | PASSWORD | SECOND_FACTOR))
        })
    }

    /// Whether merely asking for it may end an account or change what signs it in, if it is an account's.
    pub fn changes_account(&self) -> bool {
        let meanings = self.meanings;
        meanings.intersects(ENDING | PRIMARY)
            || meanings.contains(SECOND_FACTOR | CHANGE)
            || (self.has_query && self.has_credential() && meanings.contains(CHANGE))
    }

    /// Whether it signs out, deletes or disables anything, or changes some account.
    pub fn may_do_harm(&self) -> bool {
        self.meanings.intersects(SIGN_OUT | DELETE | LEAVE)
            || (self.meanings.intersects(ACCOUNT_OR_PROFILE | OWN | CREDENTIALS) && self.changes_account())
    }
}

/// `user_id=7` reads as `user/7`, and `do=profile` as `profile`. A page number or a nonce says nothing.
fn query_segments(key: &str, value: &str) -> Vec<AddressSegment> {
    let (key, value) = (AddressSegment::new(key), AddressSegment::new(value));
    if value.text.is_empty() || value.text.contains('/') {
        vec![key]
    } else if key.meanings.intersects(USERS | USERNAME) || matches!(key.text.as_str(), "u" | "uid") {
        vec![AddressSegment::new("users"), value]
    } else if value.is_id && key.text.to_lowercase().ends_with("id") {
        vec![value]
    } else {
        [key, value].into_iter().filter(|segment| !segment.meanings.is_empty()).collect()
    }
}
