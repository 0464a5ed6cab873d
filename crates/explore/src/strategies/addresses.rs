//! Reads the addresses of an app's pages from its links, its sitemap and its code, without running any of it.

use statewalk_engine::{Guard, HIDDEN, wording};
use statewalk_ui::Snapshot;
use statewalk_ui::text::without_origin;

wording!(LISTED = r"<loc>\s*(https?://[^<\s]+)\s*</loc>");
wording!(QUOTED = r#"["'`]((?:#!?)?/[a-z][\w/-]{0,80}(?:\.(?:html?|php))?)["'`]"#);
wording!(NO_PAGE = r"^/(api|rest|graphql|static|assets|_\w*)(/|$)");

/// Paths with their query and fragment, all of which the guard allows.
pub fn read(snapshot: &Snapshot, sources: &[String], guard: &Guard<'_>) -> Vec<String> {
    let page = without_origin(&snapshot.url).split('#').next().unwrap_or_default();
    let links = snapshot.usable().filter(|(_, widget)| widget.link.starts_with("http"));
    let links = links.filter(|&(handle, _)| guard.may_touch(handle));
    let links = links.map(|(_, widget)| without_origin(&widget.link).to_owned());
    // A sitemap mostly names the public server, whose pages this one has too.
    let listed = sources.iter().flat_map(|source| LISTED.captures_iter(source));
    let listed = listed.map(|found| without_origin(&found[1]).replace("&amp;", "&"));
    let quoted = sources.iter().flat_map(|source| QUOTED.captures_iter(source));
    let quoted = quoted.map(|found| found[1].to_owned()).filter(|path| !NO_PAGE.is_match(path));
    let quoted = quoted.map(|path| if path.starts_with('#') { format!("{page}{path}") } else { path });
    let is_allowed = |address: &String| guard.may_open_address(address) && !address.contains(HIDDEN);
    links.chain(listed).chain(quoted).filter(is_allowed).collect()
}
