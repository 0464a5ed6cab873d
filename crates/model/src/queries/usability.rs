//! The checks that need no formula: ReGUI's four as its prose means them, and two more.

use serde::{Deserialize, Serialize};
use statewalk_ui::text::count;

use super::query::Query;
use super::question::{CtlQuestion, QuestionScope};
use super::visits::StateVisits;

const MOST_CONTROLS: usize = 20;
/// A program that has quit need not be got back, and a file is left by the browser's own Back.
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

fn question(name: String, text: &str) -> CtlQuestion {
    let question = CtlQuestion::new(text).expect("the formula is our own");
    CtlQuestion { name: Some(name), scope: QuestionScope::Explored, ..question }
}

impl UsabilityLimits {
    /// All checks but the last. They ask nothing of the states where one of the `excuses` holds.
    fn questions(self, excuses: &[&str], has_windows: bool) -> [CtlQuestion; 5] {
        let Self { home_within, window_within } = self;
        let steps = |number: u16| count(number.into(), "step");
        let always = |text: &str| format!("AG ({})", [excuses, &[text]].concat().join(" | "));
        let window = if has_windows {
            format!("AG (home -> EBF 1..{} !home)", window_within.max(1))
        } else {
            "AG home".to_owned()
        };
        [
            question("Home is always reachable".to_owned(), &always("EF home")),
            question("No screen is a trap".to_owned(), &always("home | EF leaves")),
            question(
                format!("Home is within {}", steps(home_within)),
                &always(&format!("EBF 0..{home_within} home")),
            ),
            question(
                format!("A window is within {} of home, if there is any", steps(window_within)),
                &window,
            ),
            question("Every dialog can be dismissed".to_owned(), "AG (modal -> EF !modal)"),
        ]
    }

    /// Walks that can be asked the checks, and these questions too.
    pub fn visits(self, others: &[CtlQuestion]) -> StateVisits {
        StateVisits::new(self.questions(&EXCUSES, true).iter().chain(others).flat_map(CtlQuestion::queries))
    }
}

/// The walks come from [`UsabilityLimits::visits`].
pub fn usability(visits: &mut StateVisits, distances: UsabilityLimits) -> Vec<CtlQuestion> {
    let was_true = |query: &Query| {
        let place = visits.index_of(query);
        visits.all.iter().any(|visit| visit.readings[place] == Some(true))
    };
    let mut excuses = EXCUSES.to_vec();
    excuses.retain(|excuse| question(String::new(), excuse).queries().any(was_true));
    let homes = visits.homes();
    let has_windows = visits.all.iter().any(|visit| !homes.contains(&visit.screen));
    let never = visits.disabled_controls.never_enabled().take(MOST_CONTROLS);
    let parts: Vec<_> = never.map(|name| format!("EF {}", Query::spell("enabled", name))).collect();
    let text = if parts.is_empty() { "TRUE".to_owned() } else { parts.join(" & ") };
    let enabling = question("Every control that was seen is enabled at some time".to_owned(), &text);
    let enabling = CtlQuestion { scope: QuestionScope::AnyValue, ..enabling };
    for query in enabling.queries() {
        visits.add_query(query, query.name().filter(|name| !name.has_menu_path()).map(|_| false));
    }
    distances.questions(&excuses, has_windows).into_iter().chain([enabling]).collect()
}
