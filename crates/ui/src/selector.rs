//! How a web test tool finds the element behind a widget. A locator says what the widget is called; a selector
//! says where the markup keeps that name, which only the page can tell.

use serde::{Deserialize, Serialize};

use crate::{Locator, Pattern, Step};

/// What a selector looks for. The texts are regular expressions, in the syntax that JavaScript and Rust share.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SelectorQuery {
    pub name: Option<String>,
    pub row: Option<String>,
    /// Whether it should find the one widget, and not its look-alikes too.
    pub is_one: bool,
}

impl SelectorQuery {
    pub fn of(locator: &Locator) -> Self {
        let source = |pattern: &Option<Pattern>| {
            pattern.as_ref().filter(|pattern| !pattern.text().is_empty()).map(|pattern| match pattern {
                Pattern::Contains { .. } => format!(".*{}.*", pattern.regex(r"\s+")),
                _ => pattern.regex(r"\s+"),
            })
        };
        Self { name: source(&locator.name), row: source(&locator.row), is_one: true }
    }
}

/// A step that was taken on the app, with all that a web test tool needs to take it too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TranscribedStep {
    pub step: Step,
    pub target: Option<Selector>,
    pub onto: Option<Selector>,
    /// Whether it had a page loaded.
    pub loads: bool,
    /// Whether it sent data to the server.
    #[serde(default)]
    pub writes: bool,
    /// For a click that leaves a box in this state, whatever it was in before.
    #[serde(default)]
    pub ticks: Option<bool>,
    /// Whether something then lay over its target, as a tooltip does that the pointer itself brings up.
    pub covers_target: bool,
    /// Whether it enabled a control that was disabled.
    #[serde(default)]
    pub enables: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "by", content = "with", rename_all = "kebab-case")]
pub enum SelectorKind {
    /// This ARIA role, and the name if there is one.
    Role(String),
    /// This ARIA role and this name, where the element's name is not the one that a person would give it.
    RoleAndName(String, String),
    Label,
    Placeholder,
    Text,
    /// The name is a part of the element's text.
    PartOfText,
    Title,
    TestId(String),
    /// This CSS selector, and the name as the element's text.
    CssWithText(String),
    Css(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selector {
    /// CSS selectors for the frames around it, outermost first.
    #[serde(default)]
    pub frames: Vec<String>,
    /// How the dialog is found within which it is looked for.
    pub dialog: Option<SelectorKind>,
    /// The ARIA role of the landmark or form within which it is looked for.
    #[serde(default)]
    pub area: Option<String>,
    /// How its row is found, which also has the row's text.
    pub row: Option<SelectorKind>,
    pub way: SelectorKind,
    /// Whether hidden elements fit too, and must be left out.
    pub visible: bool,
    /// How many elements fit, and which of them it is, from 0.
    pub count: usize,
    pub nth: usize,
    #[serde(default)]
    pub element: ElementInfo,
}

impl Selector {
    /// In the whole page.
    pub fn by(way: SelectorKind) -> Self {
        let (frames, dialog, area, row, element) = Default::default();
        Self { frames, dialog, area, row, way, visible: false, count: 0, nth: 0, element }
    }
}

/// What decides how an element is worked and read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ElementInfo {
    /// Where to press, from its top left corner, if its middle will not do.
    pub position: Option<(f64, f64)>,
    /// Whether it is an input, a text area or a drop-down list.
    pub is_native: bool,
    /// For a list in which several options can be chosen, those that are.
    pub chosen: Option<Vec<String>>,
    /// Whether it takes its value from keys, and not from a picker.
    pub is_typed: bool,
    pub is_disabled: bool,
    /// Whether Playwright cannot fill it. A code editor may only draw its text, and take the keys elsewhere.
    pub is_drawn: bool,
    /// Whether its page loads scripts by script, which may come after the page's load event.
    pub has_late_scripts: bool,
    /// Whether it is a required field that is empty, so that the browser would not send its form.
    pub is_missing: bool,
    /// Whether it takes up room itself.
    pub has_box: bool,
    /// Whether its value is just what the widget shows, with no white space folded and nothing cut off.
    pub has_plain_value: bool,
    /// The attributes that hold its state, such as `aria-pressed`, with their values.
    pub attributes: Vec<(String, String)>,
    /// For a file field or a drop zone, the name and the Base64 content of the file that is chosen.
    pub file: Option<(String, String)>,
}
