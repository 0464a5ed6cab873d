//! Writes JavaScript literals and locators. An app's text enters a Playwright file only through here.

use serde_json::Value;
use statewalk_ui::{Locator, Pattern, Selector, SelectorKind};

/// Holds the made-up texts of a test, each with the variable as which it is written.
#[derive(Clone, Copy, Default)]
pub struct JsLiterals<'w>(pub &'w [(String, String)]);

pub fn string(text: &str) -> String {
    Value::from(text).to_string().replace('\u{2028}', r"\u2028").replace('\u{2029}', r"\u2029")
}

/// A test's name often quotes a control, which reads better between single quotes.
pub fn title(name: &str) -> String {
    let quoted = string(name.trim());
    if !name.contains('"') || name.contains(['\'', '\\']) {
        return quoted;
    }
    format!("'{}'", quoted[1..quoted.len() - 1].replace("\\\"", "\""))
}

impl JsLiterals<'_> {
    fn has_word(self, text: &str) -> bool {
        self.0.iter().any(|(word, _)| text.contains(word))
    }

    pub fn text(self, text: &str) -> String {
        if let Some((_, variable)) = self.0.iter().find(|(word, _)| word == text) {
            return variable.clone();
        }
        let quoted = string(text);
        if !self.has_word(text) {
            return quoted;
        }
        let unescaped = if text.contains('\\') { quoted } else { quoted.replace("\\\"", "\"") };
        let inner = unescaped[1..unescaped.len() - 1].replace('`', r"\`").replace("${", r"\${");
        let filled = self
            .0
            .iter()
            .fold(inner, |inner, (word, variable)| inner.replace(word, &format!("${{{variable}}}")));
        format!("`{filled}`")
    }

    /// `source` has its slashes escaped.
    pub fn regex(self, source: &str, flags: &str) -> String {
        match self.has_word(source) {
            true => format!("new RegExp({}, {})", self.text(source), string(flags)),
            false => format!("/{source}/{flags}"),
        }
    }

    /// Matches all of a text whose white space is folded.
    pub fn whole(self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Exact(text) => self.text(text),
            Pattern::Contains { .. } => self.regex(&pattern.regex(" "), "i"),
            Pattern::Like { .. } => self.regex(&format!("^{}$", pattern.regex(" ")), ""),
        }
    }

    /// Matches a part of a text as it stands in the markup.
    pub fn part(self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Exact(text) | Pattern::Contains { contains: text } => self.text(text),
            Pattern::Like { .. } => self.regex(&pattern.regex(r"\s+"), "i"),
        }
    }

    pub fn way(self, way: &SelectorKind, name: Option<&Pattern>) -> String {
        let exactly = |method: &str, name: &Pattern| match name {
            Pattern::Exact(text) => format!("{method}({}, {{ exact: true }})", self.text(text)),
            Pattern::Contains { contains } => format!("{method}({})", self.text(contains)),
            like @ Pattern::Like { .. } => {
                format!("{method}({})", self.regex(&format!(r"^\s*{}\s*$", like.regex(r"\s+")), ""))
            }
        };
        match (way, name.filter(|name| !name.text().is_empty())) {
            (SelectorKind::Role(role), None) => format!("getByRole({})", string(role)),
            (SelectorKind::Role(role), Some(Pattern::Contains { contains })) => {
                format!("getByRole({}, {{ name: {} }})", string(role), self.text(contains))
            }
            (SelectorKind::RoleAndName(role, name), _) => {
                format!("getByRole({}, {{ name: {}, exact: true }})", string(role), string(name))
            }
            (SelectorKind::Role(role), Some(name)) => {
                let exact = if matches!(name, Pattern::Exact(_)) { ", exact: true" } else { "" };
                format!("getByRole({}, {{ name: {}{exact} }})", string(role), self.whole(name))
            }
            (SelectorKind::TestId(id), _) => format!("getByTestId({})", string(id)),
            (SelectorKind::CssWithText(css), Some(name)) => {
                format!("locator({}, {{ hasText: {} }})", string(css), self.part(name))
            }
            (SelectorKind::Css(css) | SelectorKind::CssWithText(css), _) => {
                format!("locator({})", string(css))
            }
            (SelectorKind::Label, Some(name)) => exactly("getByLabel", name),
            (SelectorKind::Placeholder, Some(name)) => exactly("getByPlaceholder", name),
            (SelectorKind::Title, Some(name)) => exactly("getByTitle", name),
            (SelectorKind::Text, Some(name)) => exactly("getByText", name),
            (SelectorKind::PartOfText, Some(name)) => format!("getByText({})", self.part(name)),
            (_, None) => "locator(\"*\")".to_owned(),
        }
    }

    /// Returns the expression for all the elements that match.
    pub fn all(self, page: &str, selector: &Selector, locator: &Locator) -> String {
        let mut calls = vec![page.to_owned()];
        calls.extend(selector.frames.iter().map(|css| format!("locator({}).contentFrame()", string(css))));
        calls.extend(selector.dialog.iter().map(|way| self.way(way, None)));
        calls.extend(selector.area.iter().map(|role| format!("getByRole({})", string(role))));
        if let Some((way, text)) = selector.row.as_ref().zip(locator.row.as_ref()) {
            calls.extend([self.way(way, None), format!("filter({{ hasText: {} }})", self.part(text))]);
        }
        calls.push(self.way(&selector.way, locator.name.as_ref()));
        if selector.visible {
            calls.push("filter({ visible: true })".to_owned());
        }
        calls.join(".")
    }

    pub fn one(self, page: &str, selector: &Selector, locator: &Locator) -> String {
        let all = self.all(page, selector, locator);
        match selector.nth {
            _ if selector.count <= 1 => all,
            0 => format!("{all}.first()"),
            nth => format!("{all}.nth({nth})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_cannot_break_out_of_its_literal() {
        let words = [("a1bcd".to_owned(), "key".to_owned())];
        let literals = JsLiterals(&words);
        assert_eq!(literals.text("`${x}` \\ a1bcd\n"), r"`\`\${x}\` \\ ${key}\n`");
        assert_eq!(literals.text("\"); x(\u{2028}"), r#""\"); x(\u2028""#);
        assert_eq!(literals.whole(&Pattern::like("a/b (3)\n")), r"/^a\/b \(\w+\)\u000a$/");
    }
}
