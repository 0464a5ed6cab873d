//! Builds the checks that need no formula from the user: the four that ReGUI's paper describes, and two more.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statewalk_ui::text::count;

use super::query::Query;
use super::question::{CtlQuestion, QuestionScope};
use super::visits::StateVisits;

const MOST_CONTROLS: usize = 20;
/// Home need not be reachable after a program has quit, or from a file, which the browser's own Back leaves.
const EXCUSES: [&str; 2] = ["ended", "file"];

/// In steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Distances")]
pub struct UsabilityLimits {
    pub home_within: u16,
    pub window_within: u16,
}

impl Default for UsabilityLimits {
    fn default() -> Self {
        Self { home_within: 5, window_within: 5 }
    }
}

fn parsed(text: &str) -> CtlQuestion {
    CtlQuestion::new(text).expect("the formula is our own")
}

fn question(name: &str, text: &str, fault: &str) -> CtlQuestion {
    let (name, fault) = (Some(name.to_owned()), Some(fault.to_owned()));
    CtlQuestion { name, fault, scope: QuestionScope::Explored, ..parsed(text) }
}

impl UsabilityLimits {
    /// Returns all checks but the last. They require nothing of the states in which one of the `excuses` holds.
    fn questions(self, excuses: &[&str], has_windows: bool) -> [CtlQuestion; 5] {
        let Self { home_within, window_within } = self;
        let steps = |number: u16| count(number.into(), "step");
        let always = |text: &str| format!("AG ({})", [excuses, &[text]].concat().join(" | "));
        let window = if has_windows {
            format!("AG (home -> EBF 1..{} !home)", window_within.max(1))
        } else {
            "AG home".to_owned()
        };
        let home = always(&format!("EBF 0..{home_within} home"));
        [
            question("Home is always reachable", &always("EF home"), "no way leads back to the home screen"),
            question(
                "No screen is a trap",
                &always("home | EF leaves"),
                "no control leads to another screen",
            ),
            question(
                &format!("Home is within {}", steps(home_within)),
                &home,
                &format!("no way leads to the home screen within {}", steps(home_within)),
            ),
            question(
                &format!("A window is within {} of home, if there is any", steps(window_within)),
                &window,
                &format!("no way leads to another window within {}", steps(window_within)),
            ),
            question("Every dialog can be dismissed", "AG (modal -> EF !modal)", "nothing closes the dialog"),
        ]
    }

    /// Returns empty visits that can answer the built-in checks and these questions.
    pub fn visits(self, others: &[CtlQuestion]) -> StateVisits {
        StateVisits::new(self.questions(&EXCUSES, true).iter().chain(others).flat_map(CtlQuestion::queries))
    }
}

/// Returns the built-in checks. The visits must come from [`UsabilityLimits::visits`].
pub fn usability(visits: &mut StateVisits, distances: UsabilityLimits) -> Vec<CtlQuestion> {
    let was_true = |query: &Query| {
        let place = visits.index_of(query);
        visits.all.iter().any(|visit| visit.readings[place] == Some(true))
    };
    let mut excuses = EXCUSES.to_vec();
    excuses.retain(|excuse| parsed(excuse).queries().any(was_true));
    let homes = visits.homes();
    let has_windows = visits.all.iter().any(|visit| !homes.contains(&visit.screen));
    let never = visits.disabled_controls.never_enabled().take(MOST_CONTROLS).collect_vec();
    let fault = format!("these were disabled whenever they were seen: \"{}\"", never.iter().join("\", \""));
    let parts: Vec<_> = never.iter().map(|name| format!("EF {}", Query::spell("enabled", name))).collect();
    let text = if parts.is_empty() { "TRUE".to_owned() } else { parts.join(" & ") };
    let enabling = question("Every control that was seen is enabled at some time", &text, &fault);
    let enabling = CtlQuestion { scope: QuestionScope::AnyValue, ..enabling };
    for query in enabling.queries() {
        visits.add_query(query, query.name.as_ref().filter(|name| !name.has_menu_path()).map(|_| false));
    }
    distances.questions(&excuses, has_windows).into_iter().chain([enabling]).collect()
}
