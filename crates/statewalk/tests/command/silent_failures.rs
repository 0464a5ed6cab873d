//! Failures that raise no error, on a page that keeps jars. Each fault of the page has the steps that show it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::{Value, json};
use statewalk_testkit::{App, Reply, StaticSite};

use crate::program::{PAGES, TestWorkspace, texts};

/// Each is a fault, its steps, and what the failure says. `A=b` types, `A@b` clicks in a row, and `A!` double-clicks.
const FAULTS: [(&str, &str, &str); 20] = [
    ("zero", "Edit@Salt|Grams=0|Save|Edit@Salt", r#"[lost-data] The "Grams" field has lost its value"#),
    ("tick", "Edit@Honey|Opened|Save|Edit@Honey", "expected no tick, and got a tick"),
    ("emptied", "New jar|Origin=Note b3xyz|Save", "[lost-data] A refused form comes back emptied"),
    (
        "undo",
        "New jar|Label=a2xyz|Origin=b3xyz|Save|Delete@a2xyz|Undo|Edit@a2xyz",
        "removed and brought back",
    ),
    (
        "copy",
        "New jar|Label=a2xyz|Origin=b3xyz|Save|Duplicate@a2xyz|Edit@a2xyz again",
        "in a copy of its record",
    ),
    (
        "cut",
        "Edit@Salt|Origin=R&D b3xyz|Save|Edit@Salt",
        r#"[mangled-text] The "Origin" field comes back cut at &"#,
    ),
    (
        "escaped",
        "New jar|Label=R&D a2xyz|Save",
        r#"shown escaped twice: expected "R&D a2xyz", and got "R&amp;D a2xyz""#,
    ),
    ("markup", "New jar|Label=A <var>a2xyz</var>|Save", "is shown drawn as markup"),
    (
        "nan",
        "New jar|Label=a2xyz|Save|Favourite@Salt",
        r#"[leaked-text] "NaN" stands where data should: "NaN kg""#,
    ),
    ("key", "Delete@Salt", "[leaked-text] A translation key"),
    ("blank", "New jar", "[leaked-text] The page goes blank"),
    ("loading", "New jar", "[leaked-text] The page never finishes loading"),
    ("twice", "New jar|Label=a2xyz|Save!", r#"A double click on the "Save" button makes two records"#),
    ("range", "Delete@Honey", r#""1 to 3 of 2" disagrees with its list: expected 3 rows, and got 2"#),
    ("cancel", "New jar|Label=a2xyz|Cancel", r#"[inconsistent] The "Cancel" button saves its form"#),
    ("neighbour", "Delete@Honey", r#"expected "Honey" to go, and "Lentils" went"#),
    ("count", "Delete@Honey", r#"expected 2, and got "3 jars""#),
    (
        "stuck",
        "Favourite@Honey|Favourite@Honey",
        r#"[inconsistent] The "Favourite" checkbox does not switch back"#,
    ),
    ("dead", "Favourite@Honey|Favourite@Salt", r#"[dead-control] The "Favourite" checkbox does nothing"#),
    ("tall", "New jar", r#"[layout] The "Save" button lies below the window's edge"#),
];

fn step(words: &str) -> Value {
    if let Some((field, text)) = words.split_once('=') {
        let fresh = ["a2xyz", "b3xyz"].into_iter().find(|word| text.contains(word));
        return json!({ "gesture": "type", "text": text, "fresh": fresh, "target": { "role": "textbox", "name": field } });
    }
    let (name, row) = words.split_once('@').map_or((words, None), |(name, row)| (name, Some(row)));
    let role = match name {
        "Opened" | "Favourite" | "Quiet" => "checkbox",
        "Change" | "Preview" => "link",
        _ => "button",
    };
    let (name, gesture) = name.strip_suffix('!').map_or((name, "click"), |name| (name, "double-click"));
    json!({ "gesture": gesture, "target": { "role": role, "name": name, "row": row } })
}

/// Runs one test for each name, query of the page and steps. Returns what each has met, which is empty if it passed.
fn run_tests(page: &str, tests: &[(&str, &str, &str)]) -> Vec<String> {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let test = |&(name, query, steps): &(&str, &str, &str)| {
        let open = json!({ "gesture": "open", "address": format!("/{page}?{query}") });
        let steps = [open].into_iter().chain(steps.split('|').map(step));
        json!({ "name": name, "steps": steps.map(|step| json!({ "do": step })).collect::<Value>() })
    };
    let target = json!({ "url": site.url(page) });
    let suite = json!({ "format": 1, "target": target, "tests": tests.iter().map(test).collect::<Value>() });
    workspace.write("suite.json", suite.to_string());
    let said = workspace.run(&["test", "suite.json", "--json"]);
    assert!(said.status < 2, "{}", said.err);
    let result: Value = serde_json::from_str(&said.out).unwrap();
    assert_eq!(result["passed"].as_u64().unwrap() + result["failed"].as_u64().unwrap(), tests.len() as u64);
    let failure =
        |name: &str| result["failures"].as_array().unwrap().iter().find(|failure| failure["test"] == name);
    let met = |&(name, ..): &(&str, &str, &str)| {
        failure(name).map_or("", |failure| failure["seen"].as_str().unwrap()).to_owned()
    };
    tests.iter().map(met).collect()
}

#[test]
fn each_fault_fails_the_test_that_meets_it() {
    let met = run_tests("pantry.html", &FAULTS.map(|(fault, steps, _)| (fault, fault, steps)));
    let missed = FAULTS.iter().zip(&met).filter(|((.., message), met)| !met.contains(message));
    assert_eq!(missed.collect::<Vec<_>>(), []);
}

#[test]
fn the_same_steps_pass_without_the_fault_and_so_does_what_only_looks_like_one() {
    let harmless = [
        ("a field that is not kept", "", "Edit@Salt|Reason for the change=b3xyz|Save|Edit@Salt"),
        (
            "another copy",
            "",
            "New jar|Label=a2xyz|Save|Duplicate@a2xyz|Edit@a2xyz|Grams=0|Save|Edit@a2xyz again",
        ),
        ("a complaint that quotes the entry", "complaint", "New jar|Label=a2xyz|Cancel"),
        ("a button that a style disables", "unready", "New jar"),
        ("an inspector", "inspector", "Delete@Salt"),
        ("trimming", "", "New jar|Label=  a2xyz |Save|Edit@a2xyz"),
        ("a typed leftover", "", "Edit@Salt|Origin=undefined|Save"),
    ];
    let tests = [&FAULTS.map(|(fault, steps, _)| (fault, "", steps))[..], &harmless].concat();
    assert_eq!(run_tests("pantry.html", &tests), vec![""; tests.len()]);
}

#[test]
fn a_tick_that_a_preview_carries_over_is_not_taken_to_be_stored() {
    let steps = "Change|Quiet|Preview|Save|Change|Text=a2xyz|Quiet|Save|Change";
    assert_eq!(run_tests("preview.html", &[("preview", "", steps)]), [""]);
}

#[test]
fn exploring_finds_a_lost_zero_by_itself_and_the_finding_replays_only_with_the_fault() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let run = workspace.explored(&site.url("pantry.html?zero"), "600", &["--fail-fast"], 1);
    let finding = &run["findings"][0];
    assert_eq!(texts(&run["findings"], "kind"), ["lost-data"]);
    // Editing a jar takes four steps, and making one takes five.
    assert!(finding["steps"].as_array().unwrap().len() <= 5 && finding["reproduced"] == 3, "{finding:#}");
    let mended = site.url("pantry.html");
    let replay = ["replay", "run", finding["id"].as_str().unwrap(), "--target", &mended, "--json"];
    assert_eq!(workspace.run(&replay).json(0)["outcome"], "fixed");
}

#[test]
fn a_form_that_always_throws_is_still_seen_to_lose_data() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.write("statewalk.toml", "[[ignore]]\nkind = \"exception\"\n");
    let run =
        workspace.explored(&site.url("pantry.html?throwing"), "600", &["--fail-fast", "--no-shrink"], 1);
    assert_eq!(texts(&run["findings"], "kind"), ["lost-data"]);
}

#[test]
fn exploring_a_sound_page_finds_nothing() {
    let site = StaticSite::serve(PAGES);
    let run = TestWorkspace::new().explored(&site.url("pantry.html"), "400", &[], 0);
    assert_eq!(run["findings"], json!([]));
}

#[test]
fn a_handler_that_fails_for_every_name_is_one_finding() {
    let row = |name: &str| {
        format!("<tr><td><a href='/birds/{}'>{name}</a><td>Seen", name.to_lowercase().replace(' ', "-"))
    };
    let list = format!("<h1>Birds</h1><table>{}</table>", ["Robin", "Barn owl", "Wren"].map(row).concat());
    let app = App::serve(move |request| match request.address.starts_with("/birds/") {
        true => Reply::new(500, ""),
        false => Reply::new(200, &list),
    });
    let run = TestWorkspace::new().explored(&app.url(), "30", &["--strategy", "random"], 1);
    assert_eq!(texts(&run["findings"], "kind"), ["http"]);
}

#[test]
fn a_link_to_what_the_run_has_removed_is_not_broken() {
    let is_removed = AtomicBool::new(false);
    let app = App::serve(move |request| {
        let is_gone = is_removed.fetch_or(request.address == "/birds/1/delete", SeqCst);
        match request.address.as_str() {
            "/birds/1" if is_gone => Reply::new(404, ""),
            "/birds/1" => Reply::new(
                200,
                "<h1>Robin</h1><form method=post action=/birds/1/delete><button>Delete</button></form>",
            ),
            _ => Reply::new(200, "<h1>Recent changes</h1><a href=/birds/1>Robin</a>"),
        }
    });
    let run = TestWorkspace::new().explored(&app.url(), "40", &["--strategy", "random"], 0);
    assert!(texts(&run["notes"], "message").contains(&"GET /birds/1 answered 404"), "{:#}", run["notes"]);
}

/// Shelves of books, of which the ticked ones are removed after a question. That fails under the filter.
#[test]
fn ticked_rows_are_also_removed_under_a_filter() {
    let rows = ["Emma", "Ulysses", "Walden"]
        .map(|name| format!("<tr><td><input type=checkbox name=book><td>{name}<td>Read"));
    let list = format!(
        "<h1>Books</h1><a href='/?shelf=top'>Top shelf</a><form method=post><select name=action aria-label=Action>\
        <option>---<option>Delete selected books</select><button>Go</button><table>{}</table></form>",
        rows.concat()
    );
    let app = App::serve(move |request| match (request.method.as_str(), request.address.as_str()) {
        ("POST", "/?shelf=top") if request.body.contains("sure=") => Reply::new(500, ""),
        ("POST", _) if request.body.contains("book=") => {
            Reply::new(200, "<h1>Are you sure?</h1><form method=post><button name=sure>Yes</button></form>")
        }
        _ => Reply::new(200, &list),
    });
    let run = TestWorkspace::new().explored(&app.url(), "120", &[], 1);
    assert_eq!(texts(&run["findings"], "message"), ["POST /?shelf=top answered 500"]);
}

#[test]
fn a_link_that_counts_more_than_its_page_is_inconsistent() {
    let findings = |promised: usize, status| {
        let app = App::serve(move |request| match request.address.as_str() {
            "/birds" => {
                Reply::new(200, "<h1>Birds</h1><p>2 birds<ul><li>Robin<li>Wren</ul><a href=/>Home</a>")
            }
            _ => Reply::new(200, format!("<h1>Garden</h1><a href=/birds>Birds ({promised})</a>")),
        });
        TestWorkspace::new().explored(&app.url(), "10", &[], status)["findings"].clone()
    };
    assert_eq!(texts(&findings(3, 1), "kind"), ["inconsistent"]);
    assert_eq!(findings(2, 0), json!([]));
}

#[test]
fn a_link_to_a_typed_text_is_not_broken() {
    let app = App::serve(|request| match request.address.as_str() {
        "/" => Reply::new(
            200,
            "<h1>Board</h1><form onsubmit='pin.href = pin.textContent = this[0].value; return false'>\
            <input><button>Save</button></form><a id=pin></a>",
        ),
        _ => Reply::new(404, ""),
    });
    let run = TestWorkspace::new().explored(&app.url(), "8", &[], 0);
    assert!(texts(&run["notes"], "message").iter().any(|note| note.ends_with("404")), "{:#}", run["notes"]);
}

#[test]
fn an_error_that_two_layers_log_is_one_finding() {
    let app = App::of(
        "<h1>Birds</h1><button onclick='load()'>Load</button><button onclick='load(); show()'>Show</button><script>\
        function load() { console.error('No such bird') } function show() { console.error('No such bird') }</script>",
    );
    let run = TestWorkspace::new().explored(&app.url(), "10", &[], 1);
    assert_eq!(texts(&run["findings"], "message"), ["No such bird"]);
}

#[test]
fn one_throwing_line_is_one_finding_whatever_it_lacks_and_though_a_banner_quotes_it() {
    let app = App::of(
        "<h1>Birds</h1><p id=banner></p><button onclick='show(null)'>Robin</button><button onclick='show()'>Wren</button>\
        <button>Refresh</button><script>onerror = (error) => { banner.textContent = error }\n\
        function show(bird) { bird.song }</script>",
    );
    let run = TestWorkspace::new().explored(&app.url(), "30", &["--strategy", "random"], 1);
    assert_eq!(texts(&run["findings"], "kind"), ["exception"]);
}
