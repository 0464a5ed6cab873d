//! Finds the rows that other tests' rows may push off the page, where the server keeps data.

use statewalk_model::ObservedScreen;
use statewalk_ui::text::words;
use statewalk_ui::{Handle, Role, Widget};

use crate::TypedWords;

/// A list that has grown beyond this many rows with no pager is taken to have none.
const SHORT_LIST: usize = 10;
const TURNS: [&str; 4] = ["next", "previous", "older", "newer"];

/// Whether a control with this name leads to another page of a list.
pub fn turns_page(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut rest = words(&name).filter(|word| !word.starts_with("page") && !["go", "to"].contains(word));
    match rest.next() {
        Some(word) => (TURNS.contains(&word) || word == "2") && rest.next().is_none(),
        None => name.contains(['›', '»']),
    }
}

fn tells_of_pages(widget: &Widget) -> bool {
    let says = |text: &str| ["pagina", "pager"].iter().any(|stem| text.to_lowercase().contains(stem));
    says(&widget.hint)
        || (matches!(widget.role, Role::Navigation | Role::Heading) && says(&widget.name))
        || (matches!(widget.role, Role::Button | Role::Link) && turns_page(&widget.name))
}

/// Whether the widget comes after another test's row in a list that has pages. If such a row follows it too in a
/// short list, the list is sorted, and the widget could land on any page once it has pages.
pub fn may_leave_page(observed: &ObservedScreen, handle: Handle, words: &TypedWords) -> bool {
    let snapshot = &observed.snapshot;
    let row = if words.keeps_data { snapshot.enclosing(handle, Role::Row) } else { None };
    let Some((row, list)) = row.and_then(|row| Some((row, snapshot.parent(row)?))) else { return false };
    let is_foreign =
        |other: Handle| snapshot.subtree(other).any(|(_, widget)| words.has_foreign(&widget.name));
    let rows = || snapshot.children(list).filter(|&other| snapshot[other].role == Role::Row);
    rows().take_while(|&other| other < row).any(is_foreign)
        && ((rows().count() <= SHORT_LIST && rows().filter(|&other| other > row).any(is_foreign))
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
