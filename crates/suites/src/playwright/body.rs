//! Writes the body of one test. Playwright must be told of a dialog, a popup or a page load before its step.

use statewalk_ui::text::one_line;
use statewalk_ui::{Expectation, Failure, FailureKind, Gesture, Pattern, TranscribedStep, WindowKind};

use super::literals::{JsLiterals, string};
use super::statements::{assertion, calls};
use super::{PlaywrightStep, PlaywrightTest, failures};

/// A failure may follow from a timer, and statewalk waits for those up to this long.
const LATEST_FAILURE_MS: u32 = 3500;

struct TestBodyWriter<'s> {
    literals: JsLiterals<'s>,
    lines: Vec<String>,
    /// The variable of the window that is on top.
    page: String,
    /// How many variables have been declared.
    variables: usize,
}

pub fn body(script: &PlaywrightTest) -> Vec<String> {
    let mut body = TestBodyWriter {
        literals: JsLiterals(&script.words),
        lines: Vec::new(),
        page: "page".to_owned(),
        variables: 0,
    };
    let words =
        (0..script.words.len()).map(|place| format!("const {} = freshWord();", JsLiterals::variable(place)));
    body.lines.extend(words);
    let mut rest = &script.stops[..];
    while !rest.is_empty() {
        let dialogs = rest.iter().take_while(|stop| stop.window == WindowKind::Native).count();
        let (group, later) = rest.split_at(rest.len().min(dialogs + 1));
        body.add(group, dialogs);
        rest = later;
    }
    if let Some(reason) = &script.cut {
        body.lines.push(format!("throw new Error({});", string(reason)));
    }
    script.failure.iter().for_each(|failure| body.add_verdict(failure));
    body.lines
}

/// Signing in has no dialogs and no expectations.
pub fn plain_steps(steps: &[TranscribedStep]) -> Vec<String> {
    let mut body = TestBodyWriter {
        literals: JsLiterals::default(),
        lines: Vec::new(),
        page: "page".to_owned(),
        variables: 0,
    };
    steps.iter().for_each(|taken| body.add_step(taken, false, None));
    body.lines
}

impl TestBodyWriter<'_> {
    fn variable(&mut self, name: &str) -> String {
        self.variables += 1;
        format!("{name}{}", self.variables)
    }

    /// Writes a step, the native dialogs that follow it with their answers, and what is then expected.
    fn add(&mut self, group: &[PlaywrightStep], dialogs: usize) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let messages = (dialogs > 0).then(|| self.variable("messages"));
        if let Some(messages) = &messages {
            let answers =
                (1..=dialogs).map(|place| self.answer(group.get(place).and_then(|stop| stop.step.as_ref())));
            let answers = answers.collect::<Vec<_>>().join(", ");
            self.lines.push(format!("const {messages} = answerDialogs({}, [{answers}]);", self.page));
        }
        let opens_popup = last.window == WindowKind::Popup && self.page == "page";
        let popup = opens_popup.then(|| self.variable("popup"));
        let loads = group.iter().filter_map(|stop| stop.step.as_ref()).any(|taken| taken.loads);
        let closes_popup = last.window == WindowKind::Main && self.page != "page";
        match &first.step {
            Some(taken) => {
                // `fill` sends no keys, which a page that answers while one types may need.
                let is_own_value = |each: &Expectation| {
                    matches!(each, Expectation::Value { .. }) && each.locator() == taken.step.target.as_ref()
                };
                let is_inert = |each: &Expectation| {
                    is_own_value(each)
                        || matches!(
                            each,
                            Expectation::Nowhere(_) | Expectation::Screen(_) | Expectation::Dialog(_)
                        )
                };
                let needs_keys = !last.checks.iter().all(|check| is_inert(&check.expectation));
                self.add_step(
                    &TranscribedStep { loads: loads && !closes_popup, ..taken.clone() },
                    needs_keys,
                    popup.as_deref(),
                );
            }
            None if dialogs > 0 => self.lines.push("await page.reload();".to_owned()),
            None => {}
        }
        for (place, stop) in group.iter().take(dialogs).enumerate() {
            let mut names = stop.checks.iter().filter_map(|check| match &check.expectation {
                Expectation::Dialog(name) if !stop.leaves_page => {
                    Some(name.regex(" ").trim_end_matches('…').to_owned())
                }
                _ => None,
            });
            let messages = messages.as_deref().unwrap_or_default();
            self.lines.push(match names.next() {
                Some(name) => format!(
                    "expect((await {messages})[{place}]).toMatch({});",
                    self.literals.regex(&name, "")
                ),
                None => format!("await {messages};"),
            });
        }
        if closes_popup {
            self.page = "page".to_owned();
        }
        let checks = if last.window == WindowKind::Native { &[][..] } else { &last.checks };
        for check in checks {
            self.lines.push(match assertion(self.literals, &self.page, check) {
                Some(assertion) => format!("await {assertion};"),
                None => format!(
                    "// Playwright cannot see whether {}",
                    one_line(&check.expectation.to_string(), 200)
                ),
            });
        }
    }

    fn answer(&self, taken: Option<&TranscribedStep>) -> String {
        let Some(step) = taken.map(|taken| &taken.step) else { return "false".to_owned() };
        let button = step.target.as_ref().and_then(|target| target.name.as_ref()).map(Pattern::text);
        match &step.gesture {
            Gesture::Type { text, .. } => self.literals.text(text),
            _ => matches!(button, Some("OK" | "Leave")).to_string(),
        }
    }

    fn add_step(&mut self, taken: &TranscribedStep, needs_keys: bool, popup: Option<&str>) {
        let mut calls = calls(self.literals, &self.page, taken, needs_keys);
        let (last, page) = (calls.pop().unwrap_or_default(), self.page.clone());
        self.lines.extend(calls.into_iter().map(|call| format!("await {call};")));
        match popup {
            Some(popup) => {
                self.lines.push(format!(
                    "const [{popup}] = await Promise.all([{page}.waitForEvent(\"popup\"), {last}]);"
                ));
                self.lines.push(format!("await {popup}.waitForLoadState();"));
                self.page = popup.to_owned();
            }
            None if taken.loads => self.lines.push(format!("await loadPage({page}, {last});")),
            None => self.lines.push(format!("await {last};")),
        }
    }

    /// The test fails for as long as the failure is there.
    fn add_verdict(&mut self, failure: &Failure) {
        let page = &self.page;
        self.lines.extend(match (failure.kind, failures::of_finding(failure)) {
            (_, Some(pattern)) => {
                vec![format!("expect(await failures({LATEST_FAILURE_MS}, (each) => /{pattern}/.test(each))).toEqual([]);")]
            }
            (FailureKind::DEAD_END, _) => vec![format!("expect(await closeDialog({page})).toBe(true);")],
            _ => vec![
                format!("await failures({LATEST_FAILURE_MS}, () => false);"),
                format!("await expect({page}.locator(\"html\")).toBeAttached();"),
            ],
        });
    }
}
