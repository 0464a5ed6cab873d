//! What the default strategy does first, on apps that note what was done to them.

use std::collections::HashMap;

use statewalk_ui::{Abilities, Field, Role, Signal, Widget};

use crate::runs::*;

/// An app whose screen is a function of what it holds.
struct Office {
    show: fn(&Office) -> Vec<Widget>,
    click: fn(&mut Office, &str) -> Vec<Signal>,
    /// What its fields hold, and whatever else it remembers.
    values: HashMap<String, String>,
    /// The names of the controls that were clicked, typed into or dragged.
    used: Vec<String>,
}

impl Office {
    fn new(show: fn(&Self) -> Vec<Widget>, click: fn(&mut Self, &str) -> Vec<Signal>) -> Self {
        Self { show, click, values: HashMap::new(), used: Vec::new() }
    }

    fn get(&self, key: &str) -> &str {
        self.values.get(key).map_or("", String::as_str)
    }

    fn set(&mut self, key: &str, value: &str) -> Vec<Signal> {
        self.values.insert(key.into(), value.into());
        Vec::new()
    }

    fn field(&self, name: &str, kind: &str) -> Widget {
        let widget = field(2, name, kind, self.get(name));
        Widget { can: widget.can | Abilities::ENTER, ..widget }
    }

    fn after(self, most: usize, seed: u64) -> Vec<String> {
        run(self, &steps(most, seed)).program.used
    }
}

impl InMemoryApp for Office {
    fn restart(&mut self) {
        self.values.clear();
    }

    fn show(&mut self) -> Vec<Widget> {
        (self.show)(self)
    }

    fn click(&mut self, name: &str) -> StepReply {
        self.used.push(name.into());
        Ok((self.click)(self, name))
    }

    fn enter(&mut self, field: &str, text: &str) {
        self.used.push(format!("{field}={text}"));
        self.set(field, text);
    }

    fn drag(&mut self, name: &str) {
        self.used.push(format!("drag {name}"));
        self.set("placed", &format!("{} {name}", self.get("placed")));
    }
}

const TREES: [&str; 12] =
    ["Alder", "Beech", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine", "Rowan", "Yew"];

fn submit(name: &str) -> Widget {
    Widget { submits: true, ..button(2, name) }
}

fn saved() -> Vec<Signal> {
    vec![Signal::Wrote { method: "POST".into(), url: "/save".into() }, Signal::Loaded]
}

#[test]
fn the_items_of_a_menu_are_reached_from_the_page_that_is_shown() {
    let show = |app: &Office| {
        let is_open = app.get("menu") == "open";
        let opener = Widget { expanded: Some(is_open), ..button(2, "Trees") };
        let items = TREES[..4].iter().filter(|_| is_open).map(|tree| button(2, &format!("New {tree}")));
        let frame = [plain(1, Role::Navigation, ""), opener].into_iter().chain(items);
        frame
            .chain([
                plain(1, Role::Heading, &format!("Page {}", app.get("page"))),
                button(1, "Print"),
                button(1, "Share"),
            ])
            .collect()
    };
    let click = |app: &mut Office, name: &str| match name {
        "Trees" => app.set("menu", if app.get("menu") == "open" { "" } else { "open" }),
        "Print" | "Share" => Vec::new(),
        _ => [app.set("menu", ""), app.set("page", name), vec![Signal::Loaded]].concat(),
    };
    for seed in 1..=5 {
        let used = Office::new(show, click).after(8, seed);
        assert!(TREES[..4].iter().all(|tree| used.contains(&format!("New {tree}"))), "{used:?}");
    }
}

fn filtered_list(app: &Office) -> Vec<Widget> {
    let fitting = TREES.iter().filter(|tree| tree.contains(app.get("Search")));
    let search = [plain(1, Role::Heading, "Trees"), plain(1, Role::Form, ""), app.field("Search", "search")];
    search.into_iter().chain(fitting.map(|tree| button(1, tree))).collect()
}

#[test]
fn a_search_that_has_emptied_the_page_is_cleared_next() {
    for seed in 1..=5 {
        let used = Office::new(filtered_list, |_, _| Vec::new()).after(30, seed);
        let first = used.iter().position(|each| each.starts_with("Search=Note")).expect("a search is made");
        assert_eq!(used[first + 1], "Search=", "{used:?}");
    }
}

#[test]
fn a_search_in_the_form_of_a_record_is_not_cleared_with_the_record() {
    let show = |app: &Office| {
        let mut widgets = filtered_list(app);
        widgets.insert(2, Widget { value: "Orchard".into(), ..app.field("Title", "text") });
        widgets
    };
    for seed in 1..=5 {
        let used = Office::new(show, |_, _| Vec::new()).after(30, seed);
        let mut after_search = used.windows(2).filter(|pair| pair[0].starts_with("Search=Note")).peekable();
        assert!(after_search.peek().is_some() && after_search.all(|pair| pair[1] != "Title="), "{used:?}");
    }
}

#[test]
fn searching_leaves_most_of_the_steps_to_untried_controls() {
    for seed in 1..=5 {
        let used = Office::new(filtered_list, |_, _| Vec::new()).after(24, seed);
        assert!(TREES.iter().all(|tree| used.iter().any(|name| name == tree)), "{used:?}");
    }
}

#[test]
fn a_refused_form_gets_a_choice_from_the_dialog_of_its_button() {
    let show = |app: &Office| {
        let message = plain(2, Role::Text, app.get("message"));
        let form = [plain(1, Role::Form, ""), app.field("Title", "text"), plain(2, Role::Text, "Shelf")];
        let page = form.into_iter().chain([button(2, "Choose a shelf"), message, submit("Create")]).collect();
        let rows = ["Attic", "Cellar"].map(|name| [plain(2, Role::Row, ""), button(3, name)]).concat();
        if app.get("dialog").is_empty() { page } else { under_dialog(page, "Shelves", rows) }
    };
    let click = |app: &mut Office, name: &str| match name {
        "Choose a shelf" => app.set("dialog", "open"),
        "Create" if app.get("shelf").is_empty() => app.set("message", "This is required."),
        "Create" => [app.set("Title", ""), app.set("message", ""), saved()].concat(),
        _ => [app.set("dialog", ""), app.set("shelf", name)].concat(),
    };
    let used = Office::new(show, click).after(5, 1);
    assert_eq!([&used[1], &used[2], &used[4]], ["Create", "Choose a shelf", "Create"], "{used:?}");
}

#[test]
fn a_form_that_comes_back_with_thanks_is_not_corrected_and_its_old_password_stays_empty() {
    let show = |app: &Office| {
        let passwords = ["Old password", "New password", "Again"].map(|name| app.field(name, "password"));
        let top =
            [plain(1, Role::Text, app.get("message")), plain(1, Role::Form, ""), app.field("Motto", "text")];
        top.into_iter().chain(passwords).chain([submit("Save")]).collect()
    };
    let click = |app: &mut Office, _: &str| [app.set("message", "Changed successfully."), saved()].concat();
    for seed in 1..=5 {
        let used = Office::new(show, click).after(4, seed);
        // A correction would be the same word without its space.
        let is_valid = |each: &String| each == "Save" || each.starts_with("Motto=Note ");
        assert!(used[1] == "Save" && used.iter().all(is_valid), "{used:?}");
    }
}

#[test]
fn the_things_of_a_palette_are_dragged_out_early() {
    let show = |app: &Office| {
        let thing = |name: &str| Widget::new(2, Role::Element, name, Abilities::DRAG);
        let palette = [plain(1, Role::Aside, ""), thing("Timer"), thing("Switch"), thing("Lamp")];
        let placed = app.get("placed").split_whitespace().map(|name| button(1, &format!("Configure {name}")));
        palette.into_iter().chain(TREES.map(|tree| button(1, tree))).chain(placed).collect()
    };
    for seed in 1..=5 {
        let used = Office::new(show, |_, _| Vec::new()).after(6, seed);
        assert!(
            ["drag Timer", "drag Switch", "drag Lamp"]
                .iter()
                .all(|drag| used.iter().any(|each| each == drag)),
            "{used:?}"
        );
    }
}

#[test]
fn a_page_that_only_asks_for_a_file_gets_one_at_once() {
    let show = |app: &Office| {
        let file = Widget {
            field: Some(Box::new(Field::default())),
            ..Widget::new(1, Role::File, "Picture", Abilities::UPLOAD)
        };
        let own = if app.get("page").is_empty() { button(1, "Add a picture") } else { file };
        [own].into_iter().chain(TREES.map(|tree| button(1, &format!("{tree}{}", app.get("page"))))).collect()
    };
    let explored = run(Office::new(show, |app, _| app.set("page", " wood")), &steps(2, 1));
    assert!(explored.text().contains(r#""gesture":"upload""#));
}

#[test]
fn a_document_of_the_app_is_typed_over_only_after_all_else() {
    let show = |app: &Office| {
        let mut ledger = app.field("Ledger", "multiline");
        if !app.values.contains_key("Ledger") {
            ledger.value = "Opening balance and all that came after it. ".repeat(3);
        }
        let form = [plain(1, Role::Form, ""), ledger, submit("Save")];
        form.into_iter().chain(TREES.map(|tree| button(1, tree))).collect()
    };
    for seed in 1..=5 {
        let used = Office::new(show, |_, _| Vec::new()).after(60, seed);
        let first =
            used.iter().position(|each| each.starts_with("Ledger=")).expect("it is changed in the end");
        assert!(TREES.iter().all(|tree| used[..first].iter().any(|name| name == tree)), "{used:?}");
    }
}

#[test]
fn a_dialog_that_ignores_escape_is_left_by_its_button_and_not_by_a_reset() {
    let show = |app: &Office| {
        let page = TREES.map(|tree| button(1, &format!("New {tree}"))).into();
        let inside = vec![button(2, "Cancel")];
        if app.get("dialog").is_empty() { page } else { under_dialog(page, "Not now", inside) }
    };
    let click = |app: &mut Office, name: &str| app.set("dialog", if name == "Cancel" { "" } else { "open" });
    for seed in 1..=5 {
        let used = Office::new(show, click).after(4, seed);
        assert_eq!(used[1], "Cancel", "{used:?}");
    }
}

#[test]
fn a_file_that_has_been_chosen_in_a_form_is_sent_next() {
    let show = |app: &Office| {
        let file = Widget {
            field: Some(Box::new(Field::default())),
            value: app.get("Portrait").into(),
            ..Widget::new(2, Role::File, "Portrait", Abilities::UPLOAD)
        };
        let form = [plain(1, Role::Form, ""), file, submit("Proceed")];
        let others = TREES.map(|tree| button(1, tree));
        let is_open = !app.get("page").is_empty();
        if is_open { form.into_iter().chain(others).collect() } else { vec![button(1, "Add a portrait")] }
    };
    for seed in 1..=5 {
        let used = Office::new(show, |app, _| app.set("page", "form")).after(3, seed);
        assert_eq!(used, ["Add a portrait", "Portrait=sample.txt", "Proceed"]);
    }
}

#[test]
fn a_dialog_is_closed_to_go_on_with_the_page_under_it() {
    let show = |app: &Office| {
        let page: Vec<Widget> = match app.get("page") {
            "" => vec![button(1, "New orchard")],
            _ => TREES[..3].iter().map(|tree| button(1, &format!("New {tree}"))).collect(),
        };
        let inside = ["Cancel"].iter().chain(&TREES[3..]).map(|name| button(2, name)).collect();
        if app.get("dialog").is_empty() { page } else { under_dialog(page, "Not now", inside) }
    };
    let click = |app: &mut Office, name: &str| match name {
        "New orchard" => app.set("page", "orchard"),
        "Cancel" => app.set("dialog", ""),
        _ => app.set("dialog", "open"),
    };
    for seed in 1..=5 {
        let used = Office::new(show, click).after(8, seed);
        assert!(TREES[..3].iter().all(|tree| used.contains(&format!("New {tree}"))), "{used:?}");
    }
}

#[test]
fn a_button_that_makes_records_is_not_followed_like_a_feed() {
    let show = |app: &Office| {
        let drafts = (0..4 * app.get("drafts").len()).map(|_| plain(1, Role::Text, "Draft"));
        [button(1, "New tree")].into_iter().chain(drafts).chain(TREES.map(|tree| button(1, tree))).collect()
    };
    let click = |app: &mut Office, name: &str| match name {
        "New tree" => app.set("drafts", &format!("{}+", app.get("drafts"))),
        _ => Vec::new(),
    };
    for seed in 1..=5 {
        let used = Office::new(show, click).after(20, seed);
        assert!(used.iter().filter(|name| *name == "New tree").count() < 5, "{used:?}");
    }
}
