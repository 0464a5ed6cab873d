//! The shape of the map, and the path that it gives to each screen.

use statewalk_testkit::{App, Reply};

use crate::program::TestWorkspace;
use crate::report::in_browser;

const AREAS: [&str; 4] = ["Birds", "Trees", "Stones", "Clouds"];

/// Each page has the menu, and a side panel that stays open from page to page. Only "Clouds" has a button to "Rain".
fn field_guide() -> App {
    App::serve(|request| {
        let title = request.address.trim_start_matches('/');
        let menu = AREAS.map(|area| format!("<a href='/{area}'>{area}</a> ")).concat();
        let more = if title == "Clouds" {
            "<button onclick=\"location = '/Rain'\">Look closer</button>"
        } else {
            ""
        };
        let page = format!(
            "<nav>{menu}<button onclick='panel.hidden = !(sessionStorage.open ^= 1)'>Hints</button></nav>\
             <h1>{title} guide</h1>{more}\
             <div id=panel role=dialog aria-label=Hints style='position: fixed; inset: 0 0 0 65%'>\
             <h2>Hints</h2><button>Useful</button></div><script>panel.hidden = sessionStorage.open != 1</script>"
        );
        Reply::new(200, page)
    })
}

#[test]
fn what_one_menu_offers_hangs_side_by_side_and_a_side_panel_makes_no_screens() {
    let (workspace, app) = (TestWorkspace::new(), field_guide());
    let run = workspace.explored(&app.url(), "40", &[], 0);
    assert!(workspace.read("run/trace.jsonl").contains("Useful"));
    assert_eq!(run["screens"], 6, "{run:#}");

    let report = workspace.read("run/report.html");
    let path_to = |name: &str| {
        let panel = report.split_once(&format!("<h2><bdi>{name} guide</bdi></h2>")).unwrap().1;
        panel.split_once("<h3>Ways in").unwrap().0.matches("<li").count()
    };
    assert_eq!((AREAS.map(path_to), path_to("Rain")), ([1; 4], 2));
    assert_eq!(
        report.matches("\" data-parent=\"0\" style").count(),
        AREAS.len() + 1,
        "four cards, and a frame"
    );
}

/// "History" is on the pages of both kinds, and leads elsewhere from each.
fn warehouse() -> App {
    App::serve(|request| {
        let parts: Vec<_> = request.address.split('/').filter(|part| !part.is_empty()).collect();
        let main = match parts[..] {
            [kind] => format!("<h1>All {kind}</h1><a href=/{kind}/1>First of the {kind}</a>"),
            [kind, id] => format!(
                "<h1>One of the {kind}</h1><a href=/{kind}/{id}/history>History</a>\
                 <button onclick=label.showModal()>Print</button>\
                 <dialog id=label aria-label=Label><h1>Label</h1><button onclick=label.close()>Close</button></dialog>"
            ),
            [kind, ..] => format!("<h1>History of {kind}</h1>"),
            [] => "<h1>Warehouse</h1>".to_owned(),
        };
        Reply::new(
            200,
            format!(
                "<nav><a href=/>Home</a> <a href=/products>Products</a> <a href=/suppliers>Suppliers</a></nav>{main}"
            ),
        )
    })
}

#[test]
fn the_path_to_each_screen_ends_on_that_screen() {
    let (workspace, app) = (TestWorkspace::new(), warehouse());
    let run = workspace.explored(&app.url(), "60", &[], 0);
    assert_eq!(run["screens"], 8, "{run:#}");
    assert_eq!(in_browser(&workspace, "paths.mjs", "run/report.html", &[&app.url()]), "0 1 1 2 2 3 3 3");
}

#[test]
fn a_path_fills_in_a_form_that_the_app_has_at_times_remembered() {
    let workspace = TestWorkspace::new();
    workspace.write("shop/index.html", "<h1>Shop</h1><a href=/address/>Order</a>");
    workspace.write("shop/thanks/index.html", "<h1>Thanks</h1><a href=/>Start again</a>");
    workspace.write(
        "shop/address/index.html",
        "<h1>Address</h1><form action=/thanks/ onsubmit='sessionStorage.town = town.value'>\
         <label>Town <input id=town required></label><button>Continue</button></form>\
         <script>town.value = sessionStorage.town ?? ''</script>",
    );
    // This walk also sends the form as it was remembered.
    workspace.explored("shop", "150", &["--strategy", "random", "--seed", "2", "--accessibility", "off"], 0);
    let run = statewalk::Run::open(workspace.path("run")).unwrap();
    let path = statewalk::operations::inspect::paths_to_screens(&run, "Thanks").concat();
    assert!(path.len() == 4 && path[2].contains("into the \"Town\" field"), "{path:#?}");
}
