//! Finishing an app's jobs: records, forms that must be corrected, odd values, and the user's focus.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use statewalk_testkit::{App, Reply, StaticSite};

use crate::program::{PAGES, TestWorkspace, texts};

fn explore_nursery(workspace: &TestWorkspace, variant: &str, flags: &[&str], status: i32) -> Value {
    let site = StaticSite::serve(PAGES);
    let url = site.url(&format!("nursery.html?{variant}"));
    workspace.run(&[&["explore", &url, "--out", "run", "--json"], flags].concat()).json(status)
}

#[test]
fn a_record_is_made_opened_changed_and_removed_on_screens_of_their_own() {
    let workspace = TestWorkspace::new();
    let run = explore_nursery(&workspace, "empty", &["--steps", "200"], 0);
    let kind = &run["records"][0];
    assert_eq!((&kind["kind"], &kind["fields"]), (&json!("plant"), &json!(["Label", "Remark"])), "{run:#}");
    assert_eq!(kind["finished"], json!(["make", "open", "change", "remove"]));
    let report = workspace.read("run/report.html");
    for text in ["<h2>Records</h2>", "plants/create", "plants/show", "plants/edit"] {
        assert!(report.contains(text), "{text}");
    }
}

#[test]
fn a_form_is_corrected_in_another_language_and_in_its_other_tab() {
    let run = explore_nursery(&TestWorkspace::new(), "de", &["--steps", "15"], 0);
    assert_eq!(
        (&run["records"][0]["kind"], &run["records"][0]["made"]),
        (&json!("pflanze"), &json!(1)),
        "{run:#}"
    );
}

#[test]
fn failures_behind_an_empty_field_an_odd_value_and_a_filtered_list_are_found() {
    for fault in ["optional", "quote", "filtered"] {
        let flags = ["--steps", "250", "--fail-fast", "--no-shrink"];
        let run = explore_nursery(&TestWorkspace::new(), fault, &flags, 1);
        assert_eq!(texts(&run["findings"], "message"), [format!("Error: planted {fault}")]);
    }
}

#[test]
fn failures_behind_usual_keys_formatted_text_and_a_question_about_leaving_are_found() {
    let site = StaticSite::serve(PAGES);
    for (fault, steps) in
        [("editor", "30"), ("canvas", "20"), ("choices", "20"), ("formatted", "30"), ("unsaved", "2")]
    {
        let url = site.url(&format!("studio.html?{fault}"));
        let line =
            ["explore", &url, "--out", "run", "--json", "--steps", steps, "--fail-fast", "--no-shrink"];
        let run = TestWorkspace::new().run(&line).json(1);
        assert_eq!(texts(&run["findings"], "message"), [format!("Error: planted {fault}")]);
    }
}

#[test]
fn a_language_is_put_back_at_once() {
    let app = App::serve(|request| {
        let choices = "<a href='/?lang=en' aria-current=true>English</a> <a href='/?lang=de'>Deutsch</a>";
        let choices = if request.address.ends_with("de") {
            choices.replace(" aria-current=true", "")
        } else {
            choices.into()
        };
        Reply::new(200, format!("<h1>Home</h1>{choices} <a href='/other'>Other</a>"))
    });
    TestWorkspace::new().explored(&app.url(), "60", &[], 0);
    let pages: Vec<String> = app.requests().into_iter().map(|request| request.address).collect();
    let after_german = pages.windows(2).filter(|pair| pair[0].ends_with("de")).map(|pair| pair[1].as_str());
    let after_german: Vec<&str> = after_german.collect();
    assert!(!after_german.is_empty() && after_german.iter().all(|page| *page == "/?lang=en"), "{pages:?}");
}

#[test]
fn a_focus_is_explored_first_and_one_that_fits_nothing_is_named() {
    for focus in ["#/about", "garden"] {
        let workspace = TestWorkspace::new();
        explore_nursery(&workspace, "", &["--steps", "2", "--focus", focus], 0);
        let trace = workspace.read("run/trace.jsonl");
        assert!(trace.contains("Ring the bell") && !trace.contains("Remark"), "{focus}");
    }
    let run = explore_nursery(&TestWorkspace::new(), "", &["--steps", "2", "--focus", "invoices"], 0);
    assert_eq!(texts(&run["notes"], "kind"), ["focus"]);
    let refused = TestWorkspace::new().run(&["demo", "--focus", "x", "--strategy", "bfs"]);
    refused.refuses(2, &["only the guided strategy can keep to a focus"]);
}

#[test]
fn a_failure_whose_way_was_open_only_once_is_reproduced_from_its_address() {
    let is_used = AtomicBool::new(false);
    let app = App::serve(move |request| match request.address.as_str() {
        "/blocked" => {
            is_used.store(true, Ordering::Relaxed);
            Reply::new(
                200,
                "<h1>Blocked</h1><button onclick='throw new Error(`planted`)'>Block more</button>",
            )
        }
        _ if is_used.load(Ordering::Relaxed) => Reply::new(200, "<h1>Home</h1><button>Rest</button>"),
        _ => Reply::new(200, "<h1>Home</h1><a href=/blocked>Block</a>"),
    });
    let finding = &TestWorkspace::new().explored(&app.url(), "20", &["--fail-fast"], 1)["findings"][0];
    assert_eq!(texts(&finding["steps"], "description"), ["Open /blocked", "Click the \"Block more\" button"]);
    assert_eq!(finding["reproduced"], 3);
}

#[test]
fn an_optional_field_that_is_refused_twice_is_left_empty() {
    let app = App::serve(|_| {
        let page = "<h1>Memo</h1><form><label>Subject <input id=subject required></label>\
            <label>Shelf <input id=shelf value=top></label><button>Create</button><p role=alert id=why></p></form><script>\
            document.forms[0].onsubmit = () => !(shelf.value ? why.textContent = 'Shelf is invalid.' : fetch('/saved'));</script>";
        Reply::new(200, page)
    });
    TestWorkspace::new().explored(&app.url(), "6", &[], 0);
    assert!(app.requests().iter().any(|request| request.address == "/saved"));
}

#[test]
fn a_tool_above_an_editor_is_not_taken_to_send_it() {
    let app = App::serve(|_| {
        let tools = ["Add a link", "Bold", "Italic", "List", "Quote", "Code", "Table", "Rule"];
        let tools = tools.map(|tool| format!("<button>{tool}</button>")).concat();
        let save = "<button onclick='fetch(`/saved?${memo.value.length > 0}`)'>Save</button>";
        Reply::new(200, format!("<h1>Memo</h1>{tools}{save}<textarea id=memo aria-label=Memo></textarea>"))
    });
    for seed in ["1", "2", "3"] {
        TestWorkspace::new().explored(&app.url(), "2", &["--seed", seed], 0);
    }
    assert_eq!(app.requests().iter().filter(|request| request.address == "/saved?true").count(), 3);
}

#[test]
fn a_filter_that_the_menu_takes_to_every_page_is_cleared() {
    let app = App::of(
        "<header><form onsubmit='location.hash = owner.value; fetch(`/owner=${owner.value}`); drawMenu(); return false'>
            <input id=owner aria-label=Owner></form></header><nav id=menu></nav><script>
            const drawMenu = () => menu.innerHTML = ['sales', 'costs', 'stock'].map(page =>
                `<a onclick='return false' href='/${page}?owner=${encodeURIComponent(owner.value)}'>${page}</a>`).join(' ');
            drawMenu()</script>",
    );
    TestWorkspace::new().explored(&app.url(), "16", &[], 0);
    let addresses = app.requests().into_iter().map(|request| request.address);
    let sent: Vec<String> = addresses.filter(|address| address.starts_with("/owner=")).collect();
    let first = sent.iter().position(|address| address != "/owner=").expect("a filter is set");
    assert_eq!(sent[first + 1], "/owner=", "{sent:?}");
}

#[test]
fn each_tool_of_a_palette_is_used_on_the_canvas() {
    let tools = ["Pen", "Line", "Oval", "Box"];
    let palette = tools.map(|tool| format!("<label><input type=radio name=tool value={tool}>{tool}</label>"));
    let app = App::of(format!(
        "<form>{}</form><canvas width=900 height=500 onpointerdown='from = event.x'
            onpointerup='event.x == from || fetch(`/drew/${{document.forms[0].tool.value}}`)'></canvas>",
        palette.concat()
    ));
    TestWorkspace::new().explored(&app.url(), "12", &[], 0);
    let drawn: Vec<String> = app.requests().into_iter().map(|request| request.address).collect();
    assert!(tools.iter().all(|tool| drawn.contains(&format!("/drew/{tool}"))), "{drawn:?}");
}

#[test]
fn fields_that_differ_only_in_a_number_are_all_filled_in() {
    let app = App::of(
        "<form onsubmit=\"if (first.value && second.value) throw new Error('both'); return false\">\
         <label>Line 1 <input id=first></label><label>Line 2 <input id=second></label><button>Verify</button></form>",
    );
    let run = TestWorkspace::new().explored(&app.url(), "6", &["--fail-fast", "--no-shrink"], 1);
    assert_eq!(texts(&run["findings"], "message"), ["Error: both"]);
}
