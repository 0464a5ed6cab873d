//! Forms that throw only for a value of one kind.

use statewalk_engine::Settings;
use statewalk_explore::ExploreSettings;
use statewalk_ui::{Abilities, Field, Role, Widget, Wildcard};

use crate::runs::*;

struct Form {
    intro: Vec<&'static str>,
    label: &'static str,
    limits: Field,
    /// The message for a value that is turned down, or nothing for one that makes it throw.
    judge: fn(&str) -> Option<&'static str>,
    value: String,
    message: &'static str,
}

fn form(label: &'static str, judge: fn(&str) -> Option<&'static str>) -> Form {
    Form { intro: Vec::new(), label, limits: Field::default(), judge, value: String::new(), message: "" }
}

impl InMemoryApp for Form {
    fn restart(&mut self) {
        (self.value, self.message) = Default::default();
    }

    fn show(&mut self) -> Vec<Widget> {
        let top = [plain(1, Role::Heading, "Office"), plain(1, Role::Form, "")];
        let input =
            Widget { field: Some(self.limits.clone().into()), ..field(2, self.label, "", &self.value) };
        let rest = [input, plain(2, Role::Text, self.message), Widget { submits: true, ..button(2, "Send") }];
        let list = ["Quince", "Medlar"]
            .into_iter()
            .flat_map(|name| [plain(1, Role::Row, ""), plain(2, Role::Text, name)]);
        top.into_iter()
            .chain(self.intro.iter().map(|text| plain(2, Role::Text, text)))
            .chain(rest)
            .chain(list)
            .collect()
    }

    fn click(&mut self, _: &str) -> StepReply {
        let Some(message) = (self.judge)(&self.value) else { return throws("it got through") };
        self.message = message;
        Ok(Vec::new())
    }

    fn enter(&mut self, _: &str, text: &str) {
        text.clone_into(&mut self.value);
    }
}

fn unless(is_wanted: bool) -> Option<&'static str> {
    (!is_wanted).then_some("")
}

#[track_caller]
fn gets_through(form: Form, settings: ExploreSettings) {
    let explored = run(form, &ExploreSettings { fail_fast: true, ..settings });
    assert_eq!(explored.only_finding().steps.len(), 2);
}

#[test]
fn a_value_that_the_user_gives_is_used_for_its_label() {
    let values = vec![
        (Wildcard("number".into()), vec!["1".into()]),
        (Wildcard("member number".into()), vec!["M-77".into()]),
    ];
    gets_through(
        form("Your member number", |text| unless(text == "M-77")),
        ExploreSettings { session: Settings { values, ..Settings::default() }, ..steps(4, 1) },
    );
}

#[test]
fn a_message_is_answered_with_what_it_asks_for() {
    let judge = |text: &str| {
        (!text.starts_with("REF-") || text.len() < 20)
            .then_some("It must start with REF- and have at least 20 characters")
    };
    gets_through(form("Reference", judge), steps(8, 1));
}

#[test]
fn a_search_gets_a_name_from_the_list() {
    gets_through(form("Search", |text| unless(["Quince", "Medlar"].contains(&text))), steps(12, 1));
}

#[test]
fn a_name_that_the_app_shows_is_typed_back() {
    let asking = Form {
        intro: vec!["To go on, type", "orchard/pears"],
        ..form("Project", |text| unless(text == "orchard/pears"))
    };
    gets_through(asking, steps(12, 1));
}

#[test]
fn the_ends_of_a_range_and_the_longest_text_are_tried() {
    let limits = Field { kind: "number".into(), min: "1".into(), max: "99".into(), ..Field::default() };
    gets_through(Form { limits, ..form("Crates", |text| unless(text == "99")) }, steps(200, 1));
    let limits = Field { max_length: Some(80), ..Field::default() };
    gets_through(Form { limits, ..form("Motto", |text| unless(text.len() == 80)) }, steps(60, 1));
}

#[test]
fn other_scripts_than_the_latin_one_are_tried() {
    gets_through(form("Motto", |text| unless(text.contains(|c| c > '\u{ffff}'))), steps(60, 1));
}

/// A list in a form, whose button acts on the ticked rows.
#[derive(Default)]
struct Inbox {
    ticked: Vec<String>,
    filter: String,
}

impl InMemoryApp for Inbox {
    fn restart(&mut self) {
        *self = Self::default();
    }

    fn show(&mut self) -> Vec<Widget> {
        let row = |name: &str| {
            let checked = Some(self.ticked.iter().any(|ticked| ticked == name));
            let tick = Widget { checked, ..Widget::new(3, Role::Checkbox, name, Abilities::CLICK) };
            [plain(2, Role::Row, ""), tick, plain(3, Role::Link, "Read")]
        };
        let send = Widget { submits: true, ..button(2, "Archive") };
        let top = [plain(1, Role::Form, ""), field(2, "Filter", "text", &self.filter), send];
        [top, row("Old"), row("New")].concat()
    }

    fn click(&mut self, name: &str) -> StepReply {
        if name == "Archive" {
            return throws(&format!("archived {:?} under {:?}", self.ticked, self.filter));
        }
        self.ticked.push(name.to_owned());
        Ok(Vec::new())
    }

    fn enter(&mut self, _: &str, text: &str) {
        text.clone_into(&mut self.filter);
    }
}

#[test]
fn a_form_around_a_list_is_sent_with_its_last_row_ticked_and_its_filter_empty() {
    let explored = run(Inbox::default(), &steps(2, 1));
    assert_eq!(explored.only_finding().failure.message, r#"archived ["New"] under """#);
}
