//! Writes the body of one test. Playwright must be told of a dialog, a popup or a page load before its step.

use itertools::Itertools;
use statewalk_ui::text::one_line;
use statewalk_ui::{Expectation, Failure, FailureKind, Gesture, Pattern, TranscribedStep, WindowKind};

use super::literals::{JsLiterals, string};
use super::statements::{assertion, calls};
use super::{PlaywrightStep, PlaywrightTest, failures};

/// A failure may follow from a timer, and statewalk waits for those up to this long.
const LATEST_FAILURE_MS: u32 = 3500;

#[derive(Default)]
struct TestBodyWriter<'s> {
    literals: JsLiterals<'s>,
    lines: Vec<String>,
    /// The variables of the open popups, from the bottom up.
    popups: Vec<String>,
    /// How many variables have been declared.
    variables: usize,
}

pub fn body(script: &PlaywrightTest) -> Vec<String> {
    let mut body = TestBodyWriter { literals: JsLiterals(&script.words), ..TestBodyWriter::default() };
    let words = (0..script.words.len()).map(JsLiterals::variable);
    body.lines.extend(words.map(|word| format!("const {word} = freshWord();")));
    for group in script.stops.split_inclusive(|stop| stop.window != WindowKind::Native) {
        body.add(group);
    }
    if let Some(reason) = &script.cut {
        body.lines.push(format!("throw new Error({});", string(reason)));
    }
    script.failure.iter().for_each(|failure| body.add_verdict(failure));
    body.lines
}

/// Signing in has no dialogs and no expectations.
pub fn plain_steps(steps: &[TranscribedStep]) -> Vec<String> {
    let mut body = TestBodyWriter::default();
    steps.iter().for_each(|taken| body.add_step(taken, false, None));
    body.lines
}

impl TestBodyWriter<'_> {
    /// The variable of the window that is on top.
    fn page(&self) -> &str {
        self.popups.last().map_or("page", String::as_str)
    }

    fn variable(&mut self, name: &str) -> String {
        self.variables += 1;
        format!("{name}{}", self.variables)
    }

    /// Writes a step, the native dialogs that follow it with their answers, and what is then expected.
    fn add(&mut self, group: &[PlaywrightStep]) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let dialogs = &group[..group.len() - usize::from(last.window != WindowKind::Native)];
        let mut messages = String::new();
        if !dialogs.is_empty() {
            messages = self.variable("messages");
            let answers = (1..=dialogs.len()).map(|place| self.answer(group.get(place))).join(", ");
            self.lines.push(format!("const {messages} = answerDialogs({}, [{answers}]);", self.page()));
        }
        let popups = if last.window == WindowKind::Native { self.popups.len() } else { last.popups };
        let popup = (popups > self.popups.len()).then(|| self.variable("popup"));
        let closes_popup = popups < self.popups.len();
        if let Some(taken) = &first.step {
            // `fill` sends no keys, which a page that answers while one types may need.
            let needs_keys = last.checks.iter().any(|check| match &check.expectation {
                Expectation::Value { of, is } => {
                    let is_masked =
                        matches!(&taken.step.gesture, Gesture::Type { text, .. } if !is.matches(text));
                    Some(of) != taken.step.target.as_ref() || is_masked
                }
                Expectation::Nowhere(_) | Expectation::Screen(_) | Expectation::Dialog(_) => false,
                _ => true,
            });
            let loads = !closes_popup && group.iter().flat_map(|stop| &stop.step).any(|taken| taken.loads);
            self.add_step(&TranscribedStep { loads, ..taken.clone() }, needs_keys, popup);
        } else if !dialogs.is_empty() {
            self.lines.push("await page.reload();".to_owned());
        }
        for (place, stop) in dialogs.iter().enumerate() {
            let pattern = stop.checks.iter().find_map(|check| match &check.expectation {
                Expectation::Dialog(name) if !stop.leaves_page => Some(name.regex(" ")),
                _ => None,
            });
            let regex = pattern.map(|pattern| self.literals.regex(pattern.trim_end_matches('…'), ""));
            self.lines.push(match regex {
                Some(regex) => format!("expect((await {messages})[{place}]).toMatch({regex});"),
                None => format!("await {messages};"),
            });
        }
        // A step may open several popups, or close them.
        self.popups.resize(popups, self.page().to_owned());
        for check in if last.window == WindowKind::Native { &[][..] } else { &last.checks } {
            let in_words = one_line(&check.expectation.to_string(), 200);
            self.lines.push(match assertion(self.literals, self.page(), check) {
                Some(assertion) => format!("await {assertion};"),
                None => format!("// Playwright cannot see whether {in_words}"),
            });
        }
    }

    fn answer(&self, stop: Option<&PlaywrightStep>) -> String {
        let Some(step) = stop.and_then(|stop| Some(&stop.step.as_ref()?.step)) else {
            return "false".to_owned();
        };
        let button = step.target.as_ref().and_then(|target| target.name.as_ref()).map(Pattern::text);
        match &step.gesture {
            Gesture::Type { text, .. } => self.literals.text(text),
            _ => matches!(button, Some("OK" | "Leave")).to_string(),
        }
    }

    fn add_step(&mut self, taken: &TranscribedStep, needs_keys: bool, popup: Option<String>) {
        let mut calls = calls(self.literals, self.page(), taken, needs_keys);
        let (last, page) = (calls.pop().unwrap_or_default(), self.page().to_owned());
        self.lines.extend(calls.into_iter().map(|call| format!("await {call};")));
        match popup {
            Some(popup) => {
                let both = format!("Promise.all([{page}.waitForEvent(\"popup\"), {last}])");
                self.lines.push(format!("const [{popup}] = await {both};"));
                self.lines.push(format!("await {popup}.waitForLoadState();"));
                self.popups.push(popup);
            }
            None if taken.loads => self.lines.push(format!("await loadPage({page}, {last});")),
            None => self.lines.push(format!("await {last};")),
        }
    }

    /// The test fails for as long as the failure is there.
    fn add_verdict(&mut self, failure: &Failure) {
        let (page, ms) = (self.page(), LATEST_FAILURE_MS);
        let lines = match (failure.kind, failures::of_finding(failure)) {
            (_, Some(pattern)) => {
                vec![format!("expect(await failures({ms}, (each) => /{pattern}/.test(each))).toEqual([]);")]
            }
            (FailureKind::DEAD_END, _) => vec![format!("expect(await closeDialog({page})).toBe(true);")],
            _ => vec![
                format!("await failures({ms}, () => false);"),
                format!("await expect({page}.locator(\"html\")).toBeAttached();"),
            ],
        };
        self.lines.extend(lines);
    }
}
