//! What may leave the browser. The "other" site is a second server of the test's own.

use statewalk_drivers::web::Settings;
use statewalk_testkit::StaticSite;
use statewalk_ui::{Driver, Signal, Wildcard};

use crate::tab::{TestTab, site};

fn beside(other: &StaticSite, adjust: impl FnOnce(&mut Settings)) -> TestTab {
    TestTab::with(&format!("outside.html?other={}", other.url("")), adjust)
}

#[test]
fn no_navigation_reaches_another_origin() {
    let other = site();
    let mut tab = beside(&other, |_| {});
    for way in ["Script", "Redirect", "Popup", "Form"] {
        assert_eq!(tab.click(way), "outside", "{way}");
        assert!(tab.driver.signals().iter().any(|signal| matches!(signal, Signal::Blocked { .. })), "{way}");
    }
    tab.click("Fetch");
    assert_eq!(other.asked().iter().map(|asked| asked.address.as_str()).collect::<Vec<_>>(), ["/fetch"]);
}

#[test]
fn blocking_third_parties_stops_requests_and_sockets_too() {
    let other = site();
    let mut tab = beside(&other, |settings| settings.block_third_party = true);
    for way in ["Socket", "Fetch", "Script", "Own"] {
        tab.click(way);
    }
    assert!(tab.site.was_asked_for("/own") && other.asked().is_empty(), "{:#?}", other.asked());
}

#[test]
fn an_allowed_origin_is_reached_without_the_headers_of_the_target() {
    let other = site();
    let mut tab = beside(&other, |settings| {
        settings.allowed.push(other.url("").parse().unwrap());
        settings.headers.push(("Authorization".into(), "Bearer abc".into()));
    });
    tab.click("Fetch");
    tab.click("Redirect");
    assert_eq!(tab.shown.url, other.url("redirect"));
    let has_header = |site: &StaticSite| {
        site.asked().iter().any(|asked| asked.headers.contains(&"authorization: Bearer abc".into()))
    };
    assert!(has_header(&tab.site) && !has_header(&other));
}

#[test]
fn an_avoided_address_is_never_asked_for() {
    let mut tab = beside(&site(), |settings| settings.avoided.push(Wildcard("*/own?*".into())));
    tab.click("Own");
    assert!(!tab.site.was_asked_for("/own"));
}

#[test]
fn a_storage_state_is_there_after_every_reset() {
    let mut tab = TestTab::with("storage.html", |settings| {
        let state = serde_json::json!({
            "cookies": [{ "name": "id", "value": "7", "domain": "127.0.0.1", "expires": -1, "sameSite": "Lax" }],
            "origins": [{
                "origin": settings.start.origin().ascii_serialization(),
                "localStorage": [{ "name": "kept", "value": "given" }],
            }],
        });
        settings.storage = serde_json::from_value(state).unwrap();
    });
    tab.click("Keep");
    tab.reset();
    assert_eq!(tab.shown.title(), "has given id=7");
}
