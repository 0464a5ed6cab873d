//! A wiki of one page, whose editor opens with the text that the server has kept.

use statewalk_engine::ReplayVerdict;
use statewalk_ui::{Role, Signal, Widget};

use crate::runs::*;

#[derive(Default)]
struct Wiki {
    saved: String,
    draft: Option<String>,
    /// The page is reached only by saving it.
    shows_page: bool,
}

impl InMemoryApp for Wiki {
    fn restart(&mut self) {
        (self.draft, self.shows_page) = (None, false);
    }

    fn show(&mut self) -> Vec<Widget> {
        match &self.draft {
            Some(draft) => vec![
                plain(1, Role::Heading, "Editor"),
                plain(1, Role::Form, ""),
                field(2, "Text", "text", draft),
                Widget { submits: true, ..button(2, "Save") },
            ],
            None if self.shows_page && self.saved.contains("{{x}}") => {
                vec![plain(1, Role::Heading, "Page"), button(1, "x"), button(1, "Edit")]
            }
            None => vec![plain(1, Role::Heading, "Page"), button(1, "Edit")],
        }
    }

    fn click(&mut self, name: &str) -> StepReply {
        match name {
            "Edit" => self.draft = Some(self.saved.clone()),
            "Save" => {
                let draft = self.draft.take().unwrap();
                // Once it has the link, the page keeps it.
                if !self.saved.contains("{{x}}") {
                    self.saved = draft;
                }
                self.shows_page = true;
                return Ok(vec![Signal::Wrote { method: "POST".into(), url: "/page".into() }]);
            }
            "x" => return throws("no such file"),
            _ => {}
        }
        Ok(Vec::new())
    }

    fn enter(&mut self, _: &str, text: &str) {
        self.draft = Some(text.to_owned());
    }
}

#[test]
fn a_path_types_the_text_that_made_its_link_though_the_editor_already_holds_it() {
    for seed in 1..=10 {
        let explored = run(Wiki::default(), &steps(100, seed));
        let finding = explored.only_finding();
        let replayed = (verdict(Wiki::default(), finding), finding.needs_data);
        assert_eq!(replayed, (ReplayVerdict::Reproduced, false), "{:#?}", said(finding));
    }
}
