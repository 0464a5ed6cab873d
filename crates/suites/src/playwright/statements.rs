//! Writes one step, or one expectation, as Playwright statements.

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
    match option.encode_utf16().count() < LONGEST_NAME {
        true => text,
        false => format!(
            "await {list}.locator(\"option\", {{ hasText: {text} }}).first().evaluate((each) => each.value)"
        ),
    }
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
        return vec![on_page(literals, page, &taken.step.gesture)];
    };
    let element = &selector.element;
    let position = element.position.map(|(x, y)| format!("position: {{ x: {x}, y: {y} }}"));
    // What is pressed may be the dialog's own ::backdrop, which lies outside its box.
    let is_backdrop = taken.step.target.as_ref().is_some_and(|locator| locator.role == Role::Backdrop);
    let force = (is_backdrop || taken.covers_target).then_some("force: true");
    let pointer = |method: &str, option: Option<&str>| {
        let options: Vec<_> = option.into_iter().chain(force).chain(position.as_deref()).collect();
        match options.is_empty() {
            true => format!("{target}.{method}()"),
            false => format!("{target}.{method}({{ {} }})", options.join(", ")),
        }
    };
    vec![match &taken.step.gesture {
        Gesture::DoubleClick => pointer("dblclick", None),
        Gesture::RightClick => pointer("click", Some("button: \"right\"")),
        Gesture::LongPress => pointer("click", Some("delay: 800")),
        Gesture::Hover => pointer("hover", None),
        Gesture::Type { text, .. } if needs_keys && element.is_typed => {
            let keys =
                (!text.is_empty()).then(|| format!("{target}.pressSequentially({})", literals.text(text)));
            return [pointer("click", None), format!("{target}.clear()")].into_iter().chain(keys).collect();
        }
        Gesture::Type { text, .. } if text.is_empty() => format!("{target}.clear()"),
        Gesture::Type { text, .. } => format!("{target}.fill({})", literals.text(text)),
        Gesture::Key { key } => format!("{target}.press({})", chord(key)),
        // The step adds an option or takes it away, where Playwright replaces them all.
        Gesture::Select { option } if let Some(chosen) = &element.chosen => {
            let added = Some(option).filter(|option| !chosen.contains(option));
            let options = chosen.iter().filter(|other| *other != option).chain(added);
            let options: Vec<_> = options.map(|each| choice(literals, &target, each)).collect();
            format!("{target}.selectOption([{}])", options.join(", "))
        }
        Gesture::Select { option } => format!("{target}.selectOption({})", choice(literals, &target, option)),
        Gesture::Slide { percent } if element.is_native => format!("slideTo({target}, {percent})"),
        Gesture::Slide { percent } => {
            format!(
                "{target}.press({})",
                string(["Home", "ArrowUp", "End"][usize::from(*percent).min(100).div_ceil(99)])
            )
        }
        Gesture::Drag => match located(&taken.onto, &taken.step.onto) {
            Some(onto) => format!("{target}.dragTo({onto}, {{ steps: 4 }})"),
            None => format!("dragAway({target})"),
        },
        Gesture::Scroll => {
            format!("{target}.evaluate((element) => element.scrollTo(0, element.scrollHeight))")
        }
        Gesture::Upload => {
            let (name, content) = element.file.clone().unwrap_or_default();
            let (name, content) = (string(&name), string(&content));
            format!(
                "{target}.setInputFiles({{ name: {name}, mimeType: \"\", buffer: Buffer.from({content}, \"base64\") }})"
            )
        }
        _ => pointer("click", None),
    }]
}

fn on_page(literals: JsLiterals<'_>, page: &str, gesture: &Gesture) -> String {
    match gesture {
        Gesture::Key { key } => format!("{page}.keyboard.press({})", chord(key)),
        Gesture::Back => format!("{page}.goBack()"),
        Gesture::Reload => format!("{page}.reload()"),
        Gesture::Home => format!("{page}.goto(START)"),
        Gesture::Open { address } => format!("{page}.goto(new URL({}, START).href)", literals.text(address)),
        Gesture::CloseWindow => format!("{page}.close()"),
        Gesture::System { event } => match event {
            SystemEvent::Offline => format!("{page}.context().setOffline(true)"),
            SystemEvent::Online => format!("{page}.context().setOffline(false)"),
            SystemEvent::Narrow | SystemEvent::Portrait => {
                format!("{page}.setViewportSize({{ ...VIEWPORT, width: 390 }})")
            }
            SystemEvent::Wide | SystemEvent::Landscape => format!("{page}.setViewportSize(VIEWPORT)"),
            SystemEvent::Hide => format!("{page}.dispatchEvent(\"html\", \"visibilitychange\")"),
        },
        _ => format!("{page}.evaluate(() => scrollTo(0, document.documentElement.scrollHeight))"),
    }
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
            (page.to_owned(), format!("toHaveTitle({})", literals.whole(name)))
        }
        // Other numbers may bring links into the same element, as a count does its pager.
        Expectation::Shows(Locator { role: Role::Text, name: Some(Pattern::Like { .. }), .. })
            if let Some((selector @ Selector { way: SelectorKind::Text, .. }, locator)) = found =>
        {
            let within = Selector { way: SelectorKind::PartOfText, visible: true, ..selector.clone() };
            (format!("{}.first()", literals.all(page, &within, locator)), "toBeVisible()".to_owned())
        }
        Expectation::Screen(_) | Expectation::Dialog(_) | Expectation::Shows(_) => {
            (one()?, "toBeVisible()".to_owned())
        }
        Expectation::Gone(_) | Expectation::Nowhere(_) => (all()?, "toHaveCount(0)".to_owned()),
        Expectation::Count { is, .. } => (all()?, format!("toHaveCount({is})")),
        Expectation::State { is, .. } => (one()?, flag_matcher(*is, &found?.0)?),
        Expectation::Value { of, is } if of.role == Role::Select => {
            if found?.0.way == SelectorKind::Role("listbox".to_owned()) {
                return None;
            }
            let chosen = format!("{}.locator(\"option:checked\")", one()?);
            match is.text() {
                // No option is chosen, or a blank one.
                "" => (format!(r"{chosen}.filter({{ hasText: /\S/ }})"), "toHaveCount(0)".to_owned()),
                _ => (format!("{chosen}.first()"), format!("toContainText({})", literals.part(is))),
            }
        }
        Expectation::Value { .. } if !found?.0.element.has_plain_value => return None,
        Expectation::Value { is, .. } => (one()?, format!("toHaveValue({})", literals.whole(is))),
        Expectation::Order(names) => {
            let sources: Vec<_> =
                names.iter().map(|name| Pattern::Exact(name.clone()).regex(r"\s+")).collect();
            (
                format!("{page}.locator(\"body\")"),
                format!("toContainText({})", literals.regex(&sources.join(".*"), "s")),
            )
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
    let is_plain = element.is_native || matches!(&selector.way, SelectorKind::Role(role) if role == "button");
    match flag {
        WidgetFlag::Enabled => Some("toBeEnabled()".to_owned()),
        WidgetFlag::Disabled => {
            attribute(&["aria-disabled"]).or(element.is_disabled.then(|| "toBeDisabled()".to_owned()))
        }
        WidgetFlag::Checked | WidgetFlag::Unchecked => {
            attribute(&["aria-checked", "aria-pressed"]).or_else(|| {
                is_plain.then(|| {
                    format!("{}toBeChecked()", if flag == WidgetFlag::Checked { "" } else { "not." })
                })
            })
        }
        WidgetFlag::Expanded | WidgetFlag::Collapsed => attribute(&["aria-expanded"]),
        WidgetFlag::Selected | WidgetFlag::Unselected => attribute(&["aria-selected", "aria-current"]),
    }
}
