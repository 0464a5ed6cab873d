//! Whether a label, or the question of a confirmation, is about ending an account or changing what signs it in.

use statewalk_ui::{Handle, Role, Widget, WindowKind};

use super::address::{AddressSubject, ParsedAddress};
use super::credentials::GroupView;
use crate::forms::{is_text_line, searches};
use crate::words::{
    ACCOUNT, ACCOUNT_OR_PROFILE, AND, CHANGE, DATA, DELETE, EMAIL, ENDING, GREETING, LEAVE, Meanings, NEW,
    OTHER_THINGS, OWN, PASSWORD, PRIMARY, SECOND_FACTOR, USERS, word_count,
};

pub fn ends_account(text: &str) -> bool {
    let ends_it = |text: &str| {
        let meanings = Meanings::of(text);
        // "Remove profile picture" and "Delete account note" end something else. "Delete profile and photos" does not.
        let ends_other_thing = meanings.intersects(OTHER_THINGS)
            && !meanings.contains(AND)
            && (!meanings.contains(ACCOUNT) || word_count(text) <= 3);
        let is_account = meanings.intersects(ACCOUNT_OR_PROFILE) || meanings.contains(OWN | DATA);
        meanings.contains(LEAVE) || (meanings.intersects(ENDING) && is_account && !ends_other_thing)
    };
    // A later sentence may tell what else is lost.
    ends_it(text) || text.split_once(['?', '？', '؟', '.', '。']).is_some_and(|(first, _)| ends_it(first))
}

pub fn changes_credential(text: &str) -> bool {
    let meanings = Meanings::of(text);
    let changes_password = meanings.contains(PASSWORD) && meanings.intersects(CHANGE | NEW | DELETE);
    let changes_address = meanings.contains(EMAIL) && meanings.contains(PRIMARY);
    meanings.contains(SECOND_FACTOR)
        || ((changes_password || changes_address) && !meanings.intersects(OTHER_THINGS))
}

/// Whether the texts of a group say that its buttons end an account or switch a second factor, or ask about the own name.
pub fn asks_about_account(view: GroupView<'_>) -> bool {
    let GroupView { screen, group, page, identity } = view;
    let snapshot = screen.snapshot;
    // A long form has such words in the help for single fields.
    let is_short = screen.fields(group).count() <= 3;
    let texts = screen.texts(group).chain(screen.introduction(group)).filter(|&(handle, text)| {
        (is_short || Some(handle) == group.heading) && !text.is_control() && !screen.is_greeting(handle)
    });
    let in_dialog = group.dialog.into_iter().flat_map(|dialog| snapshot.subtree(dialog));
    let texts = texts
        .chain(in_dialog.filter(|(_, text)| is_short && matches!(text.role, Role::Dialog | Role::Heading)));
    let is_native = snapshot.window == WindowKind::Native;
    let is_confirmation = is_native || (group.dialog.is_some() && screen.fields(group).next().is_none());
    let has_one_field = screen.fields(group).count() == 1;
    let says_so = |(handle, text): (Handle, &Widget)| {
        let says = screen.says(handle);
        let is_label = text.role != Role::Text || word_count(&text.name) <= 6;
        (says.intersects(ENDING) && ends_account(&text.name))
            || (says.contains(SECOND_FACTOR) && (is_label || is_confirmation || has_one_field))
            || (is_confirmation
                && says.contains(OWN)
                && says.intersects(PASSWORD | EMAIL)
                && says.intersects(CHANGE | DELETE))
    };
    // A `prompt` for a password or a new address, or a `confirm` before one is changed.
    let title = group.dialog.map(|dialog| screen.says(dialog)).unwrap_or_default();
    let is_new_address = title.contains(EMAIL) && title.intersects(NEW | CHANGE | PRIMARY);
    let asks_for_credential =
        is_native && (title.contains(PASSWORD) || is_new_address) && !title.intersects(OTHER_THINGS);
    if asks_for_credential || texts.clone().any(says_so) {
        return true;
    }

    let links = screen.members(group).filter(|(_, widget)| widget.role == Role::Link && is_short);
    let named: Vec<_> =
        texts.clone().chain(links).filter(|(_, text)| identity.is_mentioned_in(&text.name)).collect();
    let all_says: Meanings = texts.clone().map(|(handle, _)| screen.says(handle)).collect();
    let is_about_user = page.lists_users || all_says.intersects(USERS | ACCOUNT_OR_PROFILE);
    let is_question = is_native || texts.clone().any(|(_, text)| text.name.contains(['?', '？', '؟']));
    let asks_to_remove = all_says.contains(DELETE) && is_about_user;
    let asks_in_dialog = group.dialog.is_some()
        && (is_question || all_says.contains(DELETE))
        && !all_says.intersects(OTHER_THINGS);
    // "Type ada to confirm" reads the same in any language: one line to fill, and the own name beside it.
    let mut fields = screen.fields(group).map(|(_, field)| field);
    let line =
        fields.next().filter(|first| is_text_line(first) && !searches(first) && fields.next().is_none());
    let asks_for_name = line.is_some_and(|line| {
        let labels =
            line.field.iter().flat_map(|field| [&field.placeholder, &field.description, &field.pattern]);
        let is_beside =
            named.iter().any(|&(text, _)| group.form.or(group.dialog).is_some_and(|holder| holder <= text));
        is_beside
            || labels
                .chain([&line.name])
                .any(|label| identity.is_mentioned_in(label) && !Meanings::of(label).contains(GREETING))
    });
    // The page that asks whether to delete the own record has nothing else to send.
    let address = ParsedAddress::parse(&snapshot.url);
    let is_last_step = group.form.is_some()
        && address.meanings().intersects(ENDING)
        && address.subject(identity) == AddressSubject::Own;
    is_last_step || asks_for_name || (!named.is_empty() && (asks_to_remove || asks_in_dialog))
}
