//! Names a test after what its last step does, as in `"Settings" opens the "Options" dialog`.

use itertools::Itertools;
use statewalk_model::criteria::AppModel;
use statewalk_model::records::own_words;
use statewalk_model::{Effect, Event, ObservedScreen};
use statewalk_ui::text::{capitalised, mask, one_line};
use statewalk_ui::{Expectation, Gesture, Locator, Role, Step, Test, ValueClass, WidgetFlag};

use super::TestDraft;

/// The area of the tests that only lead to a screen.
pub const NAVIGATION: &str = "Navigation";
const LONGEST_QUOTE: usize = 40;

pub struct TestNames<'n, 'd, 'a> {
    pub app: &'n AppModel<'n>,
    pub draft: &'n TestDraft<'d, 'a>,
    pub test: &'n Test,
    /// The number of the step that the test is for, from 1.
    pub acting: usize,
    /// Whether it leaves a form and comes back to it.
    pub looks_again: bool,
}

/// The words of a text without its data.
fn wording(text: &str) -> Option<String> {
    let masked = mask(text);
    let words = masked.split(' ').filter(|word| !word.contains('*')).join(" ");
    let words =
        one_line(words.trim_matches(|c: char| c.is_whitespace() || ":,-–·|".contains(c)), LONGEST_QUOTE);
    (!words.is_empty()).then_some(words)
}

fn quoted(text: &str) -> Option<String> {
    wording(text).map(|words| format!("\"{words}\""))
}

fn called(widget: &Locator) -> String {
    widget
        .name
        .as_ref()
        .and_then(|name| quoted(name.text()))
        .unwrap_or_else(|| format!("the {}", widget.role.noun()))
}

/// The step as the subject of a sentence.
fn subject(step: &Step, ticks: Option<bool>) -> String {
    let target = step.target.as_ref().map_or("the page".to_owned(), called);
    match (&step.gesture, ticks) {
        (Gesture::Click, Some(true)) => format!("ticking {target}"),
        (Gesture::Click, Some(false)) => format!("unticking {target}"),
        (Gesture::Click, None) => target,
        (Gesture::Type { text, .. }, _) if text.is_empty() => format!("clearing {target}"),
        (Gesture::Type { .. }, _) => format!("typing into {target}"),
        (Gesture::Select { option }, _) => {
            format!("choosing {} in {target}", quoted(option).unwrap_or("an option".to_owned()))
        }
        (Gesture::Key { key }, _) if step.target.is_some() => format!("{key} in {target}"),
        (Gesture::Key { key }, _) => key.clone(),
        (Gesture::DoubleClick, _) => format!("a double click on {target}"),
        (Gesture::RightClick, _) => format!("a right click on {target}"),
        (Gesture::Hover, _) => format!("hovering over {target}"),
        (Gesture::Drag, _) => format!("dragging {target}"),
        (Gesture::Open { .. } | Gesture::Home, _) => "its address".to_owned(),
        (Gesture::Reload, _) => "a reload".to_owned(),
        _ => format!("using {target}"),
    }
}

/// What an expectation says that its step does, and how much that tells. A lower number tells more.
fn effect(expectation: &Expectation, step: &Step) -> Option<(u8, String)> {
    let is_own = expectation.locator().is_some() && expectation.locator() == step.target.as_ref();
    Some(match expectation {
        Expectation::State { of, is: WidgetFlag::Enabled } => (0, format!("enables {}", called(of))),
        Expectation::State { of, is: WidgetFlag::Disabled } => (1, format!("disables {}", called(of))),
        Expectation::State { is, .. } if is_own => (7, format!("makes it {is}")),
        Expectation::State { of, is } => (5, format!("makes {} {is}", called(of))),
        Expectation::Order(_) => (2, "changes the list".to_owned()),
        Expectation::Shows(of) => {
            let name = of.name.as_ref()?.text();
            let verb = if mask(name).contains('*') { "updates" } else { "shows" };
            match quoted(name).filter(|_| own_words(name).next().is_none()) {
                Some(name) => (3, format!("{verb} {name}")),
                None => (4, "shows what was entered".to_owned()),
            }
        }
        Expectation::Gone(of) if own_words(&of.to_string()).next().is_some() => {
            (3, "takes the entry off the screen".to_owned())
        }
        Expectation::Gone(of) => (4, format!("removes {}", called(of))),
        Expectation::Value { of, is } if is.text().is_empty() => (5, format!("clears {}", called(of))),
        Expectation::Value { of, .. } => (5, format!("changes {}", called(of))),
        Expectation::Count { .. } | Expectation::Number { .. } => (6, "changes the list".to_owned()),
        Expectation::Nowhere(_) => (6, "drops what was typed".to_owned()),
        Expectation::Screen(_) | Expectation::Dialog(_) => return None,
    })
}

impl TestNames<'_, '_, '_> {
    fn event(&self, index: usize) -> Option<&Event> {
        self.app.log.events.get(&self.draft.episode.steps[index].event)
    }

    fn subject(&self, index: usize) -> String {
        let step = self.draft.step(index);
        let is_box = step.target.as_ref().is_some_and(|target| target.role == Role::Checkbox);
        subject(step, self.draft.episode.steps[index].ticks.filter(|_| is_box))
    }

    fn screen_name(&self, screen: &ObservedScreen) -> Option<String> {
        let (title, start) = (screen.snapshot.title(), self.draft.screen_after(0));
        // A title tells the page before the site. A heading may tell of the data, as "No results" does.
        let is_own_title = screen.snapshot.modal().is_none()
            && self.draft.words.keeps_data
            && title != start.snapshot.title();
        let first_part = [" - ", " | ", " · ", " – "]
            .iter()
            .fold(title, |title, gap| title.split(gap).next().unwrap_or(title));
        let is_start = screen.screen == start.screen && self.draft.words.keeps_data;
        match () {
            _ if is_start => Some("Start".to_owned()),
            _ if is_own_title => wording(first_part),
            _ => wording(self.app.name(screen.screen))
                .map(|name| capitalised(&name))
                .or_else(|| wording(screen.name())),
        }
    }

    fn place(&self, steps: usize) -> String {
        let screen = self.draft.screen_after(steps);
        let noun = if screen.snapshot.modal().is_some() { "dialog" } else { "screen" };
        // The pages of several things are one screen, which has the name of the first.
        let is_of_data =
            noun == "screen" && !self.draft.words.keeps_data && own_words(screen.name()).next().is_none();
        let name = wording(screen.name()).filter(|_| is_of_data).map(|name| capitalised(&name));
        name.or_else(|| self.screen_name(&screen))
            .map_or(format!("a {noun}"), |name| format!("the \"{name}\" {noun}"))
    }

    /// The indices of the edits right before the step with this index, the last first.
    fn edits_before(&self, index: usize) -> impl Iterator<Item = usize> {
        (0..index).rev().take_while(|&edit| self.event(edit).is_some_and(Event::is_edit))
    }

    /// The plainest name first. Each further one says more, in case another test has the name before it.
    pub fn candidates(&self) -> Vec<String> {
        let last = self.acting - 1;
        let plain = self.refusal(last).or_else(|| self.second_look()).unwrap_or_else(|| {
            let choice = self
                .edits_before(last)
                .next()
                .filter(|&edit| !matches!(self.draft.step(edit).gesture, Gesture::Type { .. }));
            let lead = choice.filter(|_| self.event(last).is_some_and(|event| event.sends));
            let lead = lead.map_or(String::new(), |edit| format!(" after {}", self.subject(edit)));
            format!("{}{lead} {}", self.subject(last), self.predicate(last))
        });
        let mut names = vec![plain.clone()];
        if !plain.contains(&self.place(last)) {
            names.push(format!("{plain}, on {}", self.place(last)));
        }
        let earlier = (0..last).rfind(|&index| {
            !self.app.log.events.contains_key(&self.draft.episode.steps[index].event)
                || !self.app.log.only_looks(&self.draft.episode.steps[index])
        });
        names.extend(earlier.map(|index| format!("{plain}, after {}", self.subject(index))));
        names.iter().map(|name| capitalised(name)).collect()
    }

    fn predicate(&self, index: usize) -> String {
        let (before, after) = (self.draft.screen_after(index), self.draft.screen_after(index + 1));
        if before.screen != after.screen {
            let closes = before.snapshot.modal().is_some() && after.snapshot.modal().is_none();
            return if closes {
                format!("closes {}", self.place(index))
            } else {
                format!("opens {}", self.place(index + 1))
            };
        }
        let (step, logged) = (&self.test.steps[index], &self.draft.episode.steps[index]);
        let effects = step.expect.iter().filter_map(|each| effect(each, &step.step));
        match effects.min_by_key(|(rank, _)| *rank).filter(|_| !before.reads_as(&after)) {
            _ if logged.has(Effect::Reorders) => "reorders the list".to_owned(),
            Some((_, effect)) => effect,
            None => "causes no error".to_owned(),
        }
    }

    /// The name of a test that sends a form with an empty or a wrong field.
    fn refusal(&self, index: usize) -> Option<String> {
        let is_bad = |event: &&Event| matches!(event.class, ValueClass::Empty | ValueClass::Wrong);
        let bad = self
            .edits_before(index)
            .filter(|&edit| self.event(edit).as_ref().is_some_and(is_bad))
            .exactly_one()
            .ok()?;
        let (logged, field) =
            (&self.draft.episode.steps[index], called(self.draft.step(bad).target.as_ref()?));
        let has_stayed =
            !logged.changes_screen() && !logged.has(Effect::AddsRows) && !logged.has(Effect::RemovesRows);
        let is_empty = self.event(bad)?.class == ValueClass::Empty;
        let name =
            if is_empty { format!("{field} is required") } else { format!("a wrong {field} is refused") };
        (self.event(index)?.sends && has_stayed).then_some(name)
    }

    /// The name of a test that changes a form, leaves it and opens it again.
    fn second_look(&self) -> Option<String> {
        let episode = &self.draft.episode;
        let form = episode.summary(self.acting);
        let exit = (0..self.acting)
            .rfind(|&index| {
                episode.summary(index).screen == form.screen && episode.steps[index].changes_screen()
            })
            .filter(|_| self.looks_again)?;
        let opened =
            (0..=exit).rev().take_while(|&steps| episode.summary(steps).screen == form.screen).last()?;
        let verb = if episode.summary(opened).shows_the_same(form) { "drops" } else { "keeps" };
        Some(format!("{} {verb} the changes in {}", self.subject(exit), self.place(exit)))
    }

    /// The screen on which it acts, unless it only follows links.
    pub fn area(&self) -> String {
        let steps = &self.draft.episode.steps[..self.acting];
        let is_link = |index: usize| self.event(index).is_some_and(|event| event.role() == Some(Role::Link));
        let only_leads = steps.last().is_none_or(|last| last.changes_screen() && is_link(self.acting - 1));
        let screen = self.draft.screen_after(if self.looks_again {
            self.acting
        } else {
            self.acting.saturating_sub(1)
        });
        self.screen_name(&screen).filter(|_| !only_leads).unwrap_or(NAVIGATION.to_owned())
    }

    /// How many of its steps lead to the screen on which it acts, and a name for them.
    pub fn way(&self) -> Option<(usize, String)> {
        let episode = &self.draft.episode;
        let screen = self.draft.screen_after(self.acting.checked_sub(1).filter(|_| !self.looks_again)?);
        let way = (0..self.acting)
            .rev()
            .take_while(|&steps| episode.summary(steps).screen == screen.screen)
            .last()?;
        Some((way, format!("go to {}", self.screen_name(&screen)?.to_lowercase())))
    }
}
