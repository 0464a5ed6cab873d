//! Whether a label, or the question of a confirmation, is about ending an account or changing what signs it in.

use statewalk_model::words::{
    ACCOUNT, ACCOUNT_OR_PROFILE, AND, CHANGE, DATA, DELETE, EMAIL, ENDING, GREETING, LEAVE, Meanings, NEW,
    OTHER_THINGS, PASSWORD, PRIMARY, SECOND_FACTOR, USERS, word_count,
};
use statewalk_ui::{Role, WindowKind};

use super::address::{AddressSubject, ParsedAddress};
use super::credentials::GroupView;
use super::groups::Labelled;
use crate::forms::{is_text_line, searches};

pub fn ends_account(text: &str) -> bool {
    let ends_it = |text: &str| {
        let meanings = Meanings::of(text);
        // "Remove profile picture" and "Delete account note" end something else. "Delete profile and photos" does not.
        let ends_other_thing = meanings.intersects(OTHER_THINGS)
            && !meanings.contains(AND)
            && (!meanings.contains(ACCOUNT) || word_count(text) <= 3);
        let is_account = meanings.intersects(ACCOUNT_OR_PROFILE) || meanings.is_own(DATA);
        meanings.contains(LEAVE) || (meanings.intersects(ENDING) && is_account && !ends_other_thing)
    };
    // A later sentence may tell what else is lost.
    ends_it(text) || text.split_once(['?', '？', '؟', '.', '。']).is_some_and(|(first, _)| ends_it(first))
}

pub fn changes_credential(text: &str) -> bool {
    let meanings = Meanings::of(text);
    let changes_password = meanings.contains(PASSWORD) && meanings.intersects(CHANGE | NEW | DELETE);
    let changes_address = meanings.contains(EMAIL | PRIMARY);
    meanings.contains(SECOND_FACTOR)
        || ((changes_password || changes_address) && !meanings.intersects(OTHER_THINGS))
}

/// Whether the texts of a group say that its buttons end an account or switch a second factor, or ask about the own name.
pub fn asks_about_account(view: GroupView<'_>) -> bool {
    let GroupView { screen, group, page, identity } = view;
    let (snapshot, fields) = (screen.snapshot, group.fields().count());
    // A long form has such words in the help for single fields.
    let is_short = fields <= 3;
    let is_heading = |text: &Labelled| group.heading.is_some_and(|heading| heading.handle == text.handle);
    let mut texts: Vec<_> = group.texts().chain(screen.introduction(group)).collect();
    texts.retain(|text| (is_short || is_heading(text)) && !text.is_control() && !text.is_greeting);
    if is_short && let Some(dialog) = group.dialog {
        texts.extend(screen.subtree(dialog).filter(|text| matches!(text.role, Role::Dialog | Role::Heading)));
    }
    let is_native = snapshot.window == WindowKind::Native;
    let is_confirmation = is_native || (group.dialog.is_some() && fields == 0);
    let says_so = |text: &&Labelled| {
        let is_label = text.role != Role::Text || word_count(&text.name) <= 6;
        (text.says.intersects(ENDING) && ends_account(&text.name))
            || (text.says.contains(SECOND_FACTOR) && (is_label || is_confirmation || fields == 1))
            || (is_confirmation
                && text.says.is_own(PASSWORD | EMAIL)
                && text.says.intersects(CHANGE | DELETE))
    };
    // A `prompt` for a password or a new address, or a `confirm` before one is changed.
    let title = group.dialog.map(|dialog| screen[dialog].says).unwrap_or_default();
    let is_new_address = title.contains(EMAIL) && title.intersects(NEW | CHANGE | PRIMARY);
    let asks_for_credential = (title.contains(PASSWORD) || is_new_address) && !title.intersects(OTHER_THINGS);
    if (is_native && asks_for_credential) || texts.iter().any(says_so) {
        return true;
    }

    let links = group.members.iter().filter(|member| member.role == Role::Link && is_short);
    let named: Vec<_> =
        texts.iter().copied().chain(links).filter(|text| identity.is_mentioned_in(&text.name)).collect();
    let all_says: Meanings = texts.iter().map(|text| text.says).collect();
    let is_about_user = page.lists_users || all_says.intersects(USERS | ACCOUNT_OR_PROFILE);
    let is_question = is_native || texts.iter().any(|text| text.name.contains(['?', '？', '؟']));
    let asks_to_remove = all_says.contains(DELETE) && is_about_user;
    let asks_in_dialog = group.dialog.is_some()
        && (is_question || all_says.contains(DELETE))
        && !all_says.intersects(OTHER_THINGS);
    // "Type ada to confirm" reads the same in any language: one line to fill, and the own name beside it.
    let line = group.fields().next().filter(|first| fields == 1 && is_text_line(first) && !searches(first));
    let holder = group.form.or(group.dialog);
    let is_beside = holder.is_some_and(|holder| named.iter().any(|text| holder <= text.handle));
    let says_name =
        |label: &String| identity.is_mentioned_in(label) && !Meanings::of(label).contains(GREETING);
    let asks_for_name = line.is_some_and(|line| {
        let helps =
            line.field.iter().flat_map(|field| [&field.placeholder, &field.description, &field.pattern]);
        is_beside || helps.chain([&line.name]).any(says_name)
    });
    // The page that asks whether to delete the own record has nothing else to send.
    let address = ParsedAddress::parse(&snapshot.url);
    let is_last_step = group.form.is_some()
        && address.meanings.intersects(ENDING)
        && address.subject(identity) == AddressSubject::Own;
    is_last_step || asks_for_name || (!named.is_empty() && (asks_to_remove || asks_in_dialog))
}
