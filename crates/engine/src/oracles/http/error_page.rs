//! Reads the exception from the error page of a development server.

use statewalk_ui::Snapshot;

use crate::oracles::failures::plain;

crate::wording!(
    /// As in `TypeError: x is not a function`, `DoesNotExist at /books/` and `NoMethodError in BooksController#show`.
    EXCEPTION = r"(?-i)^(?:Fatal error: Uncaught )?([\w.:\\]*(?:Error|Exception)\b|[A-Z]\w+ at /)(?:: (.+?)(?: at \S+ \(.*| at /.*| in /.*)?$)?"
);

/// Such a page leads with the exception.
const FIRST_TEXTS: usize = 3;

/// Its class and its message. The message follows the class on one line, or is the next text.
pub fn exception_on(page: &Snapshot) -> Option<String> {
    let mut texts =
        page.widgets().iter().skip(1).map(|widget| widget.name.as_str()).filter(|text| !text.is_empty());
    let found = texts.by_ref().take(FIRST_TEXTS).find_map(|text| EXCEPTION.captures(text))?;
    let class = found[1].trim_end_matches(" at /");
    let message = match found.get(2) {
        Some(message) => message.as_str(),
        // A page that is only headed "Error" is written for users.
        None if class == "Error" => return None,
        None => texts.next()?,
    };
    Some(plain(&format!("{class}: {}", message.strip_prefix(&format!("{class}: ")).unwrap_or(message))))
}

#[cfg(test)]
mod tests {
    use statewalk_ui::{Abilities, Role, Widget, WindowKind};

    use super::*;

    fn named(texts: &[&str]) -> Option<String> {
        let texts = texts.iter().map(|text| (1, Role::Text, *text));
        let widgets = [(0, Role::Window, "Error")].into_iter().chain(texts);
        let widgets = widgets.map(|(depth, role, name)| Widget::new(depth, role, name, Abilities::empty()));
        exception_on(&Snapshot::new(String::new(), WindowKind::Main, widgets.collect()))
    }

    #[test]
    fn the_exception_is_read_from_the_pages_of_common_servers() {
        for (texts, exception) in [
            (&["DoesNotExist at /loans/", "No such shelf."][..], "DoesNotExist: No such shelf."),
            (&["ValueError", "ValueError: no shelf", "Traceback"], "ValueError: no shelf"),
            (
                &["NoMethodError in BooksController#show", "undefined method"],
                "NoMethodError: undefined method",
            ),
            (
                &["TypeError: no shelf at show (/app/books.js:3:9) at next (/app/main.js:1:1)"],
                "TypeError: no shelf",
            ),
            (&["Fatal error: Uncaught Error: no shelf in /app/books.php:3"], "Error: no shelf"),
        ] {
            assert_eq!(named(texts).as_deref(), Some(exception));
        }
    }

    #[test]
    fn a_page_for_users_names_no_exception() {
        for texts in [["Server Error (500)", "We are on it"], ["Error", "Please try again later"]] {
            assert_eq!(named(&texts), None);
        }
    }
}
