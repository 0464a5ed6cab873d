//! Writes one step, or one expectation, as Playwright statements.

use itertools::Itertools;
use statewalk_ui::{
    Expectation, Gesture, Locator, Pattern, Role, Selector, SelectorKind, SystemEvent, TranscribedStep,
    WidgetFlag,
};

use super::literals::{JsLiterals, string};

/// A snapshot cuts an option's name to this many UTF-16 units.
const LONGEST_NAME: usize = 100;

/// Playwright takes an option by its whole label, or by its value.
fn choice(literals: JsLiterals<'_>, list: &str, option: &str) -> String {
    let text = literals.text(option);
    if option.encode_utf16().count() < LONGEST_NAME {
        return text;
    }
    format!("await {list}.locator(\"option\", {{ hasText: {text} }}).first().evaluate((each) => each.value)")
}

/// Returns the expressions to await, in order.
pub fn calls(literals: JsLiterals<'_>, page: &str, taken: &TranscribedStep, needs_keys: bool) -> Vec<String> {
    let located = |selector: &Option<Selector>, locator: &Option<Locator>| {
        Some(literals.one(page, selector.as_ref()?, locator.as_ref()?))
    };
    let (Some(target), Some(selector)) = (located(&taken.target, &taken.step.target), &taken.target) else {
        if taken.step.target.is_some() {
            let reason = format!("Playwright has no way to take this step: {}", taken.step);
            return vec![format!("Promise.reject(new Error({}))", string(&reason))];
        }
        if taken.step.gesture == Gesture::DropFile {
            return vec![format!("dropFile({page}.locator(\"body\"), \"sample.txt\", \"\")")];
        }
        return vec![format!("{page}.{}", on_page(literals, &taken.step.gesture))];
    };
    let element = &selector.element;
    let position = element.position.map(|(x, y)| format!("position: {{ x: {x}, y: {y} }}"));
    // What is pressed may be the dialog's own ::backdrop, which lies outside its box.
    let is_backdrop = taken.step.target.as_ref().is_some_and(|locator| locator.role == Role::Backdrop);
    let force = (is_backdrop || taken.covers_target).then_some("force: true");
    let is_box = element.is_native || element.attributes.iter().any(|(name, _)| name == "aria-checked");
    let pointer = |method: &str, option: Option<&str>| {
        let options = option.into_iter().chain(force).chain(position.as_deref()).join(", ");
        if options.is_empty() {
            format!("{target}.{method}()")
        } else {
            format!("{target}.{method}({{ {options} }})")
        }
    };
    vec![match &taken.step.gesture {
        Gesture::Click if let Some(ticks) = taken.ticks.filter(|_| is_box) => {
            pointer(if ticks { "check" } else { "uncheck" }, None)
        }
        Gesture::DoubleClick => pointer("dblclick", None),
        Gesture::RightClick => pointer("click", Some("button: \"right\"")),
        Gesture::ControlClick => pointer("click", Some("modifiers: [\"ControlOrMeta\"]")),
        Gesture::ShiftClick => pointer("click", Some("modifiers: [\"Shift\"]")),
        Gesture::SelectText => pointer("click", Some("clickCount: 3")),
        Gesture::LongPress => pointer("click", Some("delay: 5000")),
        Gesture::Hover => pointer("hover", None),
        Gesture::Type { text, .. } if element.is_drawn => {
            let entering = if text.is_empty() {
                "press(\"Delete\")".to_owned()
            } else {
                format!("insertText({})", literals.text(text))
            };
            let keys = ["press(\"ControlOrMeta+A\")".to_owned(), entering]
                .map(|call| format!("{page}.keyboard.{call}"));
            return [pointer("click", None)].into_iter().chain(keys).collect();
        }
        Gesture::Type { text, .. } if needs_keys && element.is_typed => {
            let keys =
                (!text.is_empty()).then(|| format!("{target}.pressSequentially({})", literals.text(text)));
            return [format!("{target}.clear()")].into_iter().chain(keys).collect();
        }
        Gesture::Type { text, .. } if text.is_empty() => format!("{target}.clear()"),
        Gesture::Type { text, .. } => format!("{target}.fill({})", literals.text(text)),
        Gesture::Key { key } => format!("{target}.press({})", chord(key)),
        // The step adds an option or takes it away, where Playwright replaces them all.
        Gesture::Select { option } if let Some(chosen) = &element.chosen => {
            let added = Some(option).filter(|option| !chosen.contains(option));
            let options = chosen.iter().filter(|other| *other != option).chain(added);
            let options = options.map(|each| choice(literals, &target, each)).join(", ");
            format!("{target}.selectOption([{options}])")
        }
        Gesture::Select { option } => format!("{target}.selectOption({})", choice(literals, &target, option)),
        Gesture::Slide { percent } if element.is_native => format!("slideTo({target}, {percent})"),
        Gesture::Slide { percent: 0 } => format!("{target}.press(\"Home\")"),
        Gesture::Slide { percent: 100.. } => format!("{target}.press(\"End\")"),
        Gesture::Slide { .. } => format!("{target}.press(\"ArrowUp\")"),
        Gesture::Drag => match located(&taken.onto, &taken.step.onto) {
            Some(onto) => format!("{target}.dragTo({onto}, {{ steps: 4 }})"),
            None => format!("dragAway({target})"),
        },
        Gesture::Scroll => {
            format!("{target}.evaluate((element) => element.scrollTo(0, element.scrollHeight))")
        }
        Gesture::ScrollUp => {
            format!("{target}.evaluate((element) => element.scrollTo(0, -element.scrollHeight))")
        }
        Gesture::DropFile => {
            let (name, content) = element.file.clone().unwrap_or_default();
            format!("dropFile({target}, {}, {})", string(&name), string(&content))
        }
        Gesture::Upload => {
            let (name, content) = element.file.clone().unwrap_or_default();
            let (name, content) = (string(&name), string(&content));
            let file = format!("name: {name}, mimeType: \"\", buffer: Buffer.from({content}, \"base64\")");
            format!("{target}.setInputFiles({{ {file} }})")
        }
        _ => pointer("click", None),
    }]
}

/// Returns the call on the page for a gesture that has no target.
fn on_page(literals: JsLiterals<'_>, gesture: &Gesture) -> String {
    let call = match gesture {
        Gesture::Key { key } => &format!("keyboard.press({})", chord(key)),
        Gesture::ScrollUp => "evaluate(() => scrollTo(0, 0))",
        Gesture::Back => "goBack()",
        Gesture::Reload => "reload()",
        Gesture::Home => "goto(START)",
        Gesture::Open { address } => &format!("goto({})", literals.text(address)),
        Gesture::CloseWindow => "close()",
        Gesture::System { event } => match event {
            SystemEvent::Offline => "context().setOffline(true)",
            SystemEvent::Online => "context().setOffline(false)",
            SystemEvent::Narrow | SystemEvent::Portrait => "setViewportSize({ ...VIEWPORT, width: 390 })",
            SystemEvent::Wide | SystemEvent::Landscape => "setViewportSize(VIEWPORT)",
            SystemEvent::Hide => "dispatchEvent(\"html\", \"visibilitychange\")",
        },
        _ => "evaluate(() => scrollTo(0, document.documentElement.scrollHeight))",
    };
    call.to_owned()
}

/// Playwright takes a capital letter to mean Shift.
fn chord(key: &str) -> String {
    match key.rsplit_once('+') {
        Some((held, letter)) if letter.len() == 1 && !held.contains("Shift") => {
            string(&format!("{held}+{}", letter.to_lowercase()))
        }
        _ => string(key),
    }
}

/// Returns an expression to await, or nothing if Playwright cannot see what is expected.
pub fn assertion(literals: JsLiterals<'_>, page: &str, check: &super::LocatedExpectation) -> Option<String> {
    let found = check.found.as_ref();
    let one = || found.map(|(selector, locator)| literals.one(page, selector, locator));
    let all = || found.map(|(selector, locator)| literals.all(page, selector, locator));
    let (subject, matcher) = match &check.expectation {
        Expectation::Screen(name) if found.is_none() => {
            (page.to_owned(), &*format!("toHaveTitle({})", literals.whole(name)))
        }
        // Other numbers may bring links into the same element, as a count does its pager.
        Expectation::Shows(Locator { role: Role::Text, name: Some(Pattern::Like { .. }), .. })
            if let Some((selector @ Selector { way: SelectorKind::Text, .. }, locator)) = found =>
        {
            let within = Selector { way: SelectorKind::PartOfText, visible: true, ..selector.clone() };
            (format!("{}.first()", literals.all(page, &within, locator)), "toBeVisible()")
        }
        // A tab shows whether or not it is the chosen one.
        Expectation::Screen(_)
            if found?.1.role == Role::Tab
                && let Some(chosen) = flag_matcher(WidgetFlag::Selected, &found?.0) =>
        {
            (one()?, &*chosen.clone())
        }
        Expectation::Screen(_) | Expectation::Dialog(_) | Expectation::Shows(_) => (one()?, "toBeVisible()"),
        Expectation::Gone(_) | Expectation::Nowhere(_) => (all()?, "toHaveCount(0)"),
        Expectation::Count { is, .. } => (all()?, &*format!("toHaveCount({is})")),
        Expectation::State { is, .. } => (one()?, &*flag_matcher(*is, &found?.0)?),
        Expectation::Value { .. } if found?.0.element.is_missing => {
            (one()?, "toHaveJSProperty(\"validity.valueMissing\", true)")
        }
        Expectation::Value { of, is } if of.role == Role::Select => {
            let chosen = format!("{}.getByRole(\"option\", {{ selected: true }})", one()?);
            match is.text() {
                _ if let Some(all) = found?.0.element.chosen.as_ref().filter(|all| !all.is_empty()) => (
                    chosen,
                    &*format!(
                        "toContainText([{}])",
                        all.iter().map(|option| literals.text(option)).join(", ")
                    ),
                ),
                // No option is chosen, or a blank one.
                "" => (format!(r"{chosen}.filter({{ hasText: /\S/ }})"), "toHaveCount(0)"),
                _ => (chosen, &*format!("toContainText({})", literals.part(is))),
            }
        }
        Expectation::Value { is, .. } if !found?.0.element.is_native && !is.text().is_empty() => {
            (one()?, &*format!("toContainText({})", literals.part(is)))
        }
        Expectation::Value { .. } if !found?.0.element.has_plain_value => return None,
        Expectation::Value { is, .. } => (one()?, &*format!("toHaveValue({})", literals.whole(is))),
        Expectation::Number { .. } => return None,
        Expectation::Order(names)
            if let Some(row @ SelectorKind::Role(_)) =
                found.and_then(|(selector, _)| selector.row.as_ref()) =>
        {
            let names = names.iter().map(|name| literals.text(name)).join(", ");
            (format!("{page}.{}", literals.way(row, None)), &*format!("toContainText([{names}])"))
        }
        Expectation::Order(names) => {
            let source = names.iter().map(|name| Pattern::Exact(name.clone()).regex(r"\s+")).join(".*");
            let regex = literals.regex(&source, "s");
            (format!("{page}.locator(\"body\")"), &*format!("toContainText({regex})"))
        }
    };
    Some(format!("expect({subject}).{matcher}"))
}

fn flag_matcher(flag: WidgetFlag, selector: &Selector) -> Option<String> {
    let element = &selector.element;
    let attribute = |names: &[&str]| {
        let (name, value) = element.attributes.iter().find(|(name, _)| names.contains(&name.as_str()))?;
        Some(format!("toHaveAttribute({}, {})", string(name), string(value)))
    };
    let is_plain = element.is_native
        || matches!(&selector.way, SelectorKind::Role(role) | SelectorKind::RoleAndName(role, _) if role == "button");
    let checked =
        |matcher: &str| attribute(&["aria-checked", "aria-pressed"]).or(is_plain.then(|| matcher.to_owned()));
    match flag {
        WidgetFlag::Enabled => Some("toBeEnabled()".to_owned()),
        WidgetFlag::Disabled => {
            attribute(&["aria-disabled"]).or(element.is_disabled.then(|| "toBeDisabled()".to_owned()))
        }
        WidgetFlag::Checked => checked("toBeChecked()"),
        WidgetFlag::Unchecked => checked("not.toBeChecked()"),
        WidgetFlag::Expanded | WidgetFlag::Collapsed => attribute(&["aria-expanded"]),
        WidgetFlag::Selected | WidgetFlag::Unselected => attribute(&["aria-selected", "aria-current"]),
    }
}
