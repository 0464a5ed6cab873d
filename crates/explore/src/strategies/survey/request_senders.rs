//! Ranks moves by whether they may send a given request, for PUMA's strategy of static analysis. It reads the page's
//! markup and the app's scripts, and runs none of them.

use std::collections::HashSet;

use statewalk_engine::{Move, wording};
use statewalk_model::ObservedScreen;
use statewalk_ui::{Gesture, Role, Widget};

use super::puma::MoveRanking;
use crate::WantedRequest;

wording!(
    QUOTED = r#"["'`][#.]?([\w -]{2,40})["'`]"#;
    DECLARATION = r"function\s+([\w$]{3,})|([\w$]{3,})\s*=\s*(?:async\s*)?(?:function\b|\([^)]*\)\s*=>)"
);

/// The code that names a control mostly lies within this many bytes of the request, or of a call of its function.
const NEAR: usize = 200;
/// A word of the address is matched by this many first letters, so that "orders" finds "Order".
const STEM: usize = 4;

/// Each is a better reason than the one before it.
enum Evidence {
    None,
    SharesWord,
    NamedInScript,
    NamesAddress,
}

pub struct RequestSenders {
    request: WantedRequest,
    /// The ids, classes and labels that scripts name near the request, in lower case.
    named: HashSet<String>,
}

fn around(source: &str, place: usize) -> &str {
    &source[source.floor_char_boundary(place.saturating_sub(NEAR))..source.floor_char_boundary(place + NEAR)]
}

impl RequestSenders {
    pub fn of(request: Option<WantedRequest>) -> Self {
        Self { request: request.unwrap_or_default(), named: HashSet::new() }
    }

    fn evidence(&self, widget: &Widget, form: Option<&Widget>) -> Evidence {
        let clues = || widget.clues.iter().chain(form.into_iter().flat_map(|form| &form.clues));
        let mut addresses = clues().filter(|clue| clue.starts_with('/')).chain([&widget.link]);
        let says = format!("{} {} {}", widget.name, widget.hint, widget.link).to_lowercase();
        let is_said = |word: &str| says.contains(&word.to_lowercase().chars().take(STEM).collect::<String>());
        if addresses.any(|address| !address.is_empty() && self.request.has_address(address)) {
            Evidence::NamesAddress
        } else if clues()
            .chain([&widget.name, &widget.hint])
            .any(|name| self.named.contains(&name.to_lowercase()))
        {
            Evidence::NamedInScript
        } else if self.request.words().filter(|word| word.len() > 2 && *word != "api").any(is_said) {
            Evidence::SharesWord
        } else {
            Evidence::None
        }
    }
}

impl MoveRanking for RequestSenders {
    fn read_sources(&mut self, sources: &[String]) {
        for source in sources {
            for (place, _) in source.match_indices(self.request.literal()) {
                let before = &source[source.floor_char_boundary(place.saturating_sub(NEAR))..place];
                let function =
                    DECLARATION.captures_iter(before).last().and_then(|found| found.get(1).or(found.get(2)));
                let calls = function.into_iter().flat_map(|name| source.match_indices(name.as_str()));
                for near in calls.map(|(call, _)| call).chain([place]) {
                    self.named.extend(
                        QUOTED.captures_iter(around(source, near)).map(|found| found[1].to_lowercase()),
                    );
                }
            }
        }
    }

    /// A form that is filled in well comes before its bare button.
    fn rank(&self, observed: &ObservedScreen, each: &Move) -> u32 {
        let is_filled = each.filling.is_some_and(|filling| filling.is_valid());
        let is_press = is_filled || (each.filling.is_none() && each.action.gesture == Gesture::Click);
        let Some(target) = each.action.target.filter(|_| is_press) else { return 0 };
        let snapshot = &observed.snapshot;
        let form = snapshot.enclosing(target, Role::Form).filter(|_| snapshot[target].submits || is_filled);
        self.evidence(&snapshot[target], form.map(|form| &snapshot[form])) as u32 * (3 + u32::from(is_filled))
    }
}
