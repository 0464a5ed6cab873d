//! Tells the API of an app, on whichever host, from the analytics, adverts and fonts that its pages also load.

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use url::Url;

use crate::page::SCRIPT_URL;
use crate::web::settings::Settings;

/// The addresses of analytics, adverts and fonts, in any letter case: by a word of the host, by a well-known service,
/// or by the end of the path. JavaScript reads the pattern alike.
pub const TRACKING: &str = concat!(
    r"^\w+://([^/]*[.-])?(",
    "analytics|telemetry|metrics|stats|track|tracker|tracking|pixel|beacon|collect|collector|rum|ingest",
    "|ads?|adserver|adservice|adverts?|fonts?",
    "|doubleclick|googlesyndication|googletagmanager|googleadservices|gstatic|adnxs|adsrvr|criteo|taboola|outbrain",
    "|sentry|bugsnag|rollbar|datadoghq|nr-data|logrocket|fullstory|hotjar|clarity|cloudflareinsights",
    "|segment|mixpanel|amplitude|heapanalytics|posthog|plausible|matomo|usefathom|typekit|fontawesome",
    r")[.-]|^[^?#]*(/(collect|pixel|beacon|telemetry|envelope|rum|pageview|impression)/?|\.(woff2?|ttf|otf))($|[?#])",
    // Further down, these are an order's or a seller's.
    r"|^\w+://[^/]*(/v\d)?/(track|ads?)/?($|[?#])",
);

/// These hosts serve the libraries through which an app's own code makes its requests.
const LIBRARY_HOSTS: [&str; 7] = [
    "cdn.jsdelivr.net",
    "unpkg.com",
    "cdnjs.cloudflare.com",
    "esm.sh",
    "cdn.skypack.dev",
    "code.jquery.com",
    "ajax.googleapis.com",
];

pub fn is_tracking(address: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| crate::regex(&format!("(?i){TRACKING}")));
    PATTERN.is_match(address)
}

fn host_of(address: &str) -> String {
    Url::parse(address).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default()
}

/// Whether the last two labels of their hosts are equal.
fn share_domain(one: &str, other: &str) -> bool {
    host_of(one).rsplit('.').take(2).eq(host_of(other).rsplit('.').take(2))
}

/// Whether a request that a script made is one of the app's own. `callers` are the files of the stack that made it,
/// from the top, as far as the browser tells them.
pub fn is_api_call(settings: &Settings, address: &str, document: &str, callers: &[&str]) -> bool {
    let is_relevant = |file: &&str| *file != SCRIPT_URL && !LIBRARY_HOSTS.contains(&host_of(file).as_str());
    let callers: Vec<&str> = callers.iter().copied().filter(is_relevant).collect();
    let is_ours = |file: &str| settings.is_own(file) || share_domain(file, settings.start.as_str());
    let is_called_by_app = match callers.first() {
        None => true,
        Some(top) if is_ours(top) => true,
        // A vendor's script that calls its own service does so for itself, whoever asked it to.
        Some(top) => !share_domain(top, address) && callers.iter().any(|file| is_ours(file)),
    };
    settings.is_own(document) && is_called_by_app && !is_tracking(address)
}

/// Returns a local port that closes every connection. As a proxy it blocks third parties, even in sockets and workers,
/// and costs the app's own requests nothing.
pub fn dead_end_port() -> io::Result<u16> {
    static PORT: OnceLock<u16> = OnceLock::new();
    if let Some(port) = PORT.get() {
        return Ok(*port);
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = listener.local_addr()?.port();
    std::thread::spawn(move || listener.incoming().for_each(drop::<io::Result<TcpStream>>));
    Ok(*PORT.get_or_init(|| port))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_api_is_told_from_analytics_adverts_and_fonts() {
        let page = "http://localhost:3000/";
        let is_api = |address, callers: &[&str]| {
            is_api_call(&Settings::new(page.parse().unwrap()), address, page, callers)
        };
        assert!(is_api("https://api.shop.example/tracks/7?track=1", &[SCRIPT_URL, page]));
        assert!(is_api("https://api.shop.example/orders/7/track", &[page]));
        assert!(is_api("https://uploads.shop.example/analytics", &["https://unpkg.com/axios"]));
        assert!(is_api(
            "https://api.shop.example/orders",
            &["https://cdn.watch.example/wraps-fetch.js", page]
        ));
        assert!(!is_api("https://api.chat.example/hello", &["https://cdn.chat.example/widget.js", page]));
        for address in [
            "https://www.google-analytics.com/g/collect?v=2",
            "https://o1.ingest.sentry.io/api/1/envelope/",
            "http://ads.example:81/banner",
            "https://cdn.example/Inter.woff2?v=1",
        ] {
            assert!(!is_api(address, &[page]), "{address}");
        }
    }
}
