//! What the default strategy gets round to in a few steps, among many other things that it could do.

use statewalk_testkit::{App, BackgroundService, Reply};

use crate::program::TestWorkspace;

const AREAS: [&str; 2] = ["birds", "trees"];

/// Twelve buttons that do nothing, named after their page.
fn other_buttons(page: &str) -> String {
    ('a'..='l').map(|letter| format!("<button>Mark {page} {letter}</button>")).collect()
}

/// Each area has a page with this content, in which `AREA` stands for its name.
fn serve_areas(content: &'static str) -> App {
    App::serve(move |request| {
        let menu = AREAS.map(|area| format!("<a href=/{area}>{area}</a>")).join(" ");
        let own = match AREAS.iter().find(|&&area| request.address == format!("/{area}")) {
            Some(area) => format!("<h1>{area}</h1>{}{}", content.replace("AREA", area), other_buttons(area)),
            None => "<h1>Home</h1>".to_owned(),
        };
        Reply::new(200, format!("<nav>{menu}</nav><main>{own}</main>"))
    })
}

fn requested(app: &App, steps: &str, flags: &[&str]) -> Vec<String> {
    TestWorkspace::new().explored(&app.url(), steps, flags, 0);
    app.requests().into_iter().map(|request| request.address).collect()
}

#[test]
fn a_menu_is_opened_again_on_a_page_where_it_may_hold_other_items() {
    let app = App::serve(|request| {
        let menu = |item: &str| {
            format!(
                "<button aria-expanded=false onclick='this.ariaExpanded = !(items.hidden = !items.hidden)'>Actions</button>
                <div id=items hidden><a href=/{item}>Count the {item}</a></div>"
            )
        };
        let page = match request.address.as_str() {
            "/" => format!("<h1>Birds</h1>{}", menu("nests")),
            "/nests" => format!("<h1>Nests</h1>{}{}", menu("eggs"), other_buttons("nest")),
            _ => "<h1>Eggs</h1>".to_owned(),
        };
        Reply::new(200, page)
    });
    let addresses = requested(&app, "4", &[]);
    assert!(addresses.contains(&"/eggs".to_owned()), "{addresses:?}");
}

#[test]
fn a_link_is_followed_again_on_a_page_where_it_leads_elsewhere() {
    let addresses = requested(&serve_areas("<a href=/AREA/history>History</a>"), "12", &[]);
    assert!(AREAS.iter().all(|area| addresses.contains(&format!("/{area}/history"))), "{addresses:?}");
}

#[test]
fn exports_come_before_other_links() {
    let app = App::serve(|request| match request.address.as_str() {
        "/" => {
            let links = ["Alder", "Beech", "Cedar", "Download CSV", "Elm", "Fir", "Exportieren", "Hazel"];
            let links = links.map(|name| format!("<a href='/{}'>{name}</a>", name.replace(' ', "-")));
            Reply::new(200, format!("<h1>Home</h1>{}", links.join(" ")))
        }
        _ => Reply::new(204, ""),
    });
    assert!(
        requested(&app, "3", &[])
            .iter()
            .filter(|address| address.starts_with("/Download") || address.starts_with("/Export"))
            .count()
            == 2
    );
}

#[test]
fn a_list_is_sorted_early_but_not_by_every_column() {
    let app = serve_areas(
        "<table><tr><th><a href=/AREA?by=name>Name</a><th><a href=/AREA?by=size>Size</a><tr><td>Ash<td>7</table>",
    );
    let addresses = requested(&app, "8", &[]);
    let sorted = addresses.iter().filter(|address| address.contains("?by=")).count();
    assert!((1..=2).contains(&sorted), "{addresses:?}");
}

#[test]
fn signing_out_comes_last_and_never_in_a_page_that_was_open() {
    let serve = || {
        let buttons = ["north", "south", "east"].map(other_buttons).concat();
        App::of(format!(
            "<h1>Home</h1><button onclick='fetch(`/left`)'>Sign out</button><main onclick='fetch(`/used`)'>{buttons}</main>"
        ))
    };
    let addresses = requested(&serve(), "30", &[]);
    let left = addresses.iter().position(|address| address == "/left").expect("it signs out");
    assert!(addresses[..left].iter().filter(|address| *address == "/used").count() > 15, "{addresses:?}");

    let app = serve();
    let browser = BackgroundService::chromium(&[&app.url()]);
    TestWorkspace::new()
        .run(&["explore", "--cdp", &browser.url(), "--yes", "--out", "run", "--steps", "30", "--json"])
        .json(0);
    let addresses: Vec<String> = app.requests().into_iter().map(|request| request.address).collect();
    assert!(
        addresses.contains(&"/used".to_owned()) && !addresses.contains(&"/left".to_owned()),
        "{addresses:?}"
    );
}

#[test]
fn the_links_of_a_page_with_an_id_are_followed_by_going_back_to_it() {
    let app = App::serve(|request| match request.address.as_str() {
        "/" => Reply::new(200, "<h1>Birds</h1><a href=/birds/17>Newest bird</a>"),
        "/birds/17" => Reply::new(
            200,
            "<h1>Bird</h1><a href=/nest>Nest</a> <a href=/song>Song</a> <a href=/food>Food</a>",
        ),
        other => Reply::new(200, format!("<h1>{other}</h1>")),
    });
    let addresses = requested(&app, "6", &[]);
    assert!(
        ["/nest", "/song", "/food"].iter().all(|page| addresses.contains(&(*page).to_owned())),
        "{addresses:?}"
    );
}

#[test]
fn a_form_that_leads_on_with_a_success_is_not_corrected_for_the_hints_of_the_next_page() {
    let app = App::serve(|request| {
        let (before, after) = match request.method.as_str() {
            "POST" => (
                "<nav><a href=/trees>Trees</a></nav><p>The bird was added successfully.</p>",
                "<label>Ring <input name=ring></label><p>A ring is required for rare birds.</p>
                <script>document.forms[0].bird.value = sessionStorage.bird</script>",
            ),
            _ => ("", ""),
        };
        let name = "<label>Name <input name=bird required oninput='sessionStorage.bird = value'></label>";
        Reply::new(
            200,
            format!("{before}<form method=post action=/birds/7>{name}{after}<button>Save</button></form>"),
        )
    });
    let mut addresses = requested(&app, "3", &[]);
    addresses.retain(|address| address != "/" && address != "/favicon.ico");
    assert_eq!(addresses, ["/birds/7", "/trees"]);
}

#[test]
fn no_letter_is_typed_into_a_document_of_the_app_before_the_last_part_of_a_run() {
    let document = "Opening balance and all that came after it. ".repeat(3);
    let buttons = ["north", "south", "east", "west"].map(other_buttons).concat();
    let app = App::of(format!(
        "<div contenteditable aria-label=Ledger
            onkeydown='fetch(`/key/${{event.ctrlKey || event.metaKey || event.key.length > 1 ? `other` : `letter`}}`)'>{document}</div>
        <main onclick='fetch(`/used`)'>{buttons}</main>"
    ));
    let addresses = requested(&app, "50", &[]);
    let first =
        addresses.iter().position(|address| address == "/key/letter").expect("it is written into in the end");
    assert!(addresses[..first].iter().filter(|address| *address == "/used").count() > 15, "{addresses:?}");
}
