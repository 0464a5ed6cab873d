//! Writes the statements of a test. Playwright must be told of a dialog, a popup or a page load before its step.

use std::collections::HashMap;

use itertools::Itertools;
use statewalk_ui::text::one_line;
use statewalk_ui::{
    Expectation, Failure, FailureKind, Gesture, Locator, Pattern, Role, TranscribedStep, WindowKind,
};

use super::literals::{JsLiterals, string};
use super::statements::{assertion, calls};
use super::{LocatedExpectation, PlaywrightStep, PlaywrightTest, failures};

/// A failure may follow from a timer, and statewalk waits for those up to this long.
const LATEST_FAILURE_MS: u32 = 3500;

/// A step, and the answers to the native dialogs that follow it.
pub struct StepGroup<'s> {
    pub stops: &'s [PlaywrightStep],
    /// How many popups are open before it.
    pub popups: usize,
    /// Whether what comes after it may need the scripts of a page that it loads.
    needs_scripts: bool,
    /// Whether the next step types into a page whose scripts may still be on their way.
    needs_late_scripts: bool,
}

/// A test's steps say what it is about, so it needs no check of the screen on which it starts.
pub fn step_groups(script: &PlaywrightTest) -> Vec<StepGroup<'_>> {
    let all = script.stops.split_inclusive(|stop| stop.window != WindowKind::Native).collect_vec();
    let has_later_checks = script.stops.iter().skip(1).any(|stop| !stop.checks.is_empty());
    let group = |(place, &stops): (usize, &&'_ [PlaywrightStep])| {
        let only_starts = |check: &LocatedExpectation| matches!(check.expectation, Expectation::Screen(_));
        let is_needless = has_later_checks
            && stops.len() == 1
            && stops[0].step.is_none()
            && stops[0].checks.iter().all(only_starts);
        let popups =
            place.checked_sub(1).and_then(|earlier| all[earlier].last()).map_or(0, |last| last.popups);
        let next = all.get(place + 1).map(|next| &next[0]);
        // A task may become a function, which must do for any step after it.
        let ends_task = !stops[0].task.is_empty() && next.is_none_or(|next| next.task != stops[0].task);
        let needs_scripts =
            ends_task || next.and_then(|next| next.step.as_ref()).is_some_and(|next| !only_leads(next));
        let needs_late_scripts = next.and_then(|next| next.step.as_ref()).is_some_and(|next| {
            matches!(next.step.gesture, Gesture::Type { .. })
                && next.target.as_ref().is_some_and(|it| it.element.has_late_scripts)
        });
        (!is_needless).then_some(StepGroup { stops: all[place], popups, needs_scripts, needs_late_scripts })
    };
    all.iter().enumerate().filter_map(group).collect()
}

/// Whether the step only follows a link or opens an address, which needs no script.
fn only_leads(taken: &TranscribedStep) -> bool {
    let is_link = taken.step.target.as_ref().is_some_and(|target| target.role == Role::Link);
    taken.step.gesture.is_jump() || (is_link && taken.loads && !taken.writes)
}

/// The locator of the step's control on the main page.
pub fn target_of(taken: &TranscribedStep) -> Option<String> {
    Some(JsLiterals::default().one("page", taken.target.as_ref()?, taken.step.target.as_ref()?))
}

/// Signing in has no dialogs and no expectations.
pub fn plain_steps(steps: &[TranscribedStep]) -> Vec<String> {
    let stop =
        |taken: &TranscribedStep| PlaywrightStep { step: Some(taken.clone()), ..PlaywrightStep::default() };
    let script = PlaywrightTest { stops: steps.iter().map(stop).collect(), ..PlaywrightTest::default() };
    TestBody::new(&[]).write(&step_groups(&script)).0
}

#[derive(Default)]
pub struct TestBody<'s> {
    literals: JsLiterals<'s>,
    lines: Vec<String>,
    /// The variables of the open popups, from the bottom up.
    popups: Vec<String>,
    /// How many variables of each name have been declared.
    variables: HashMap<&'static str, usize>,
    /// For each widget that counts, the variable with its first number.
    counts: HashMap<Locator, String>,
}

impl<'s> TestBody<'s> {
    /// `keys` has each made-up text with the variable that stands for it.
    pub fn new(keys: &'s [(String, String)]) -> Self {
        Self { literals: JsLiterals(keys), ..Self::default() }
    }

    /// Returns the lines up to the last step, and the checks that follow it.
    pub fn write(&mut self, groups: &[StepGroup<'_>]) -> (Vec<String>, Vec<String>) {
        let mut checks = Vec::new();
        for group in groups {
            self.lines.append(&mut checks);
            self.add_group(group);
            let last = &group.stops[group.stops.len() - 1];
            checks = last
                .checks
                .iter()
                .filter(|_| last.window != WindowKind::Native)
                .map(|check| self.check(check))
                .collect();
        }
        (std::mem::take(&mut self.lines), checks)
    }

    /// The lines after the last step of a test that is cut short, or of a finding's test.
    pub fn ending(mut self, script: &PlaywrightTest) -> Vec<String> {
        self.lines.extend(script.cut.iter().map(|reason| format!("throw new Error({});", string(reason))));
        script.failure.iter().for_each(|failure| self.add_verdict(failure));
        self.lines
    }

    /// The variable of the window that is on top.
    fn page(&self) -> &str {
        self.popups.last().map_or("page", String::as_str)
    }

    fn variable(&mut self, name: &'static str) -> String {
        let count = *self.variables.entry(name).and_modify(|count| *count += 1).or_insert(1);
        if count == 1 { name.to_owned() } else { format!("{name}{count}") }
    }

    fn check(&mut self, check: &LocatedExpectation) -> String {
        if let (Expectation::Number { of, plus }, Some((selector, locator))) =
            (&check.expectation, &check.found)
        {
            let number = format!("numberIn({})", self.literals.one(self.page(), selector, locator));
            let offset = |by: i64| {
                if by == 0 {
                    String::new()
                } else {
                    format!(" {} {}", if by < 0 { '-' } else { '+' }, by.abs())
                }
            };
            if let Some(first) = self.counts.get(of) {
                return format!("await expect.poll(() => {number}).toBe({first}{});", offset(*plus));
            }
            let first = self.variable("count");
            self.counts.insert(of.clone(), first.clone());
            return format!("const {first} = await {number}{};", offset(-plus));
        }
        match assertion(self.literals, self.page(), check) {
            Some(assertion) => format!("await {assertion};"),
            None => {
                format!("// Playwright cannot see whether {}", one_line(&check.expectation.to_string(), 200))
            }
        }
    }

    fn add_group(
        &mut self,
        &StepGroup { stops: group, needs_scripts, needs_late_scripts, .. }: &StepGroup<'_>,
    ) {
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
        if let Some(taken) = &first.step {
            let any = |has: fn(&TranscribedStep) -> bool| {
                popups >= self.popups.len() && group.iter().flat_map(|stop| &stop.step).any(has)
            };
            let (loads, follows_link) = (any(|it| it.loads), only_leads(taken));
            // Playwright waits for a link's page to begin, and a check waits for what it expects.
            let waiting = match () {
                _ if follows_link => None,
                _ if loads => (needs_scripts || !last.is_awaited).then_some("waitForPage"),
                _ => any(|it| it.writes).then_some("waitForSaving"),
            };
            let opens_popup = popup.is_some();
            self.add_step(taken, needs_keys(taken, last), popup, waiting);
            if loads && needs_late_scripts && !opens_popup {
                self.lines.push(format!("await waitForScripts({});", self.page()));
            } else if loads && follows_link && needs_scripts && !opens_popup && !taken.step.gesture.is_jump()
            {
                self.lines.push(format!("await {}.waitForLoadState();", self.page()));
            }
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

    /// `waiting` is the helper that waits for what the step sets off.
    fn add_step(
        &mut self,
        taken: &TranscribedStep,
        needs_keys: bool,
        popup: Option<String>,
        waiting: Option<&str>,
    ) {
        let mut calls = calls(self.literals, self.page(), taken, needs_keys);
        let (last, page) = (calls.pop().unwrap_or_default(), self.page().to_owned());
        self.lines.extend(calls.into_iter().map(|call| format!("await {call};")));
        match (popup, waiting) {
            (Some(popup), _) => {
                let both = format!("Promise.all([{page}.waitForEvent(\"popup\"), {last}])");
                self.lines.push(format!("const [{popup}] = await {both};"));
                self.lines.push(format!("await {popup}.waitForLoadState();"));
                self.popups.push(popup);
            }
            (None, Some(helper)) => {
                let step = format!("{}() => {last}", if last.contains("await ") { "async " } else { "" });
                self.lines.push(format!("await {helper}({page}, {step});"));
            }
            (None, None) => self.lines.push(format!("await {last};")),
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

/// `fill` sends no keys, which a page that answers while one types may need.
fn needs_keys(taken: &TranscribedStep, result: &PlaywrightStep) -> bool {
    taken.enables
        || result.checks.iter().any(|check| match &check.expectation {
            Expectation::Value { of, is } => {
                let is_masked =
                    matches!(&taken.step.gesture, Gesture::Type { text, .. } if !is.matches(text));
                Some(of) != taken.step.target.as_ref() || is_masked
            }
            Expectation::Nowhere(_) | Expectation::Screen(_) | Expectation::Dialog(_) => false,
            _ => true,
        })
}
