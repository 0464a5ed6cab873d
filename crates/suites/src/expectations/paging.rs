//! Finds the rows that other tests' rows may push off the page, where the server keeps data.

use statewalk_model::ObservedScreen;
use statewalk_ui::text::words;
use statewalk_ui::{Handle, Role, Widget};

use crate::TypedWords;

const TURNS: [&str; 4] = ["next", "previous", "older", "newer"];

fn tells_of_pages(widget: &Widget) -> bool {
    let says = |text: &str| ["pagina", "pager"].iter().any(|stem| text.to_lowercase().contains(stem));
    let name = widget.name.to_lowercase();
    let mut rest = words(&name).filter(|word| !word.starts_with("page"));
    let is_turn = match rest.next() {
        Some(word) => (TURNS.contains(&word) || word == "2") && rest.next().is_none(),
        None => name.contains(['›', '»']),
    };
    says(&widget.hint)
        || (matches!(widget.role, Role::Navigation | Role::Heading) && says(&name))
        || (matches!(widget.role, Role::Button | Role::Link) && is_turn)
}

/// Whether the widget comes after another test's row in a list that has pages. If such a row follows it too, the list
/// is sorted, and the widget could land on any page once the list is long enough.
pub fn may_leave_page(observed: &ObservedScreen, handle: Handle, words: &TypedWords) -> bool {
    let snapshot = &observed.snapshot;
    let row = if words.keeps_data { snapshot.enclosing(handle, Role::Row) } else { None };
    let Some((row, list)) = row.and_then(|row| Some((row, snapshot.parent(row)?))) else { return false };
    let is_foreign =
        |other: Handle| snapshot.subtree(other).any(|(_, widget)| words.has_foreign(&widget.name));
    let rows = || snapshot.children(list).filter(|&other| snapshot[other].role == Role::Row);
    rows().take_while(|&other| other < row).any(is_foreign)
        && (rows().filter(|&other| other > row).any(is_foreign)
            || snapshot.top().any(|(_, widget)| tells_of_pages(widget)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pager_is_known_by_its_controls() {
        let is_pager =
            |role, name: &str| tells_of_pages(&Widget { role, name: name.into(), ..Widget::default() });
        for name in ["Next", "next page", "Older »", "»", "2", "Page 2"] {
            assert!(is_pager(Role::Link, name), "{name}");
        }
        assert!(is_pager(Role::Navigation, "Pagination"));
        for name in ["Next of kin", "Pages", "Cart (2)", ""] {
            assert!(!is_pager(Role::Link, name), "{name}");
        }
        assert!(!is_pager(Role::Text, "Next"));
    }
}
