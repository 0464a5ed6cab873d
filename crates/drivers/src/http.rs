//! Sends HTTP requests to a server that the user has named.

use std::time::Duration;

use ureq::Agent;
use ureq::tls::{TlsConfig, TlsProvider};
use url::{Position, Url};

use crate::web::is_loopback;

const MOST_BYTES: u64 = 64 << 20;

pub struct DownloadedFile {
    pub text: String,
    /// The value of its `SourceMap` header.
    pub source_map: Option<String>,
}

/// The agent follows no redirect, which could lead anywhere.
pub fn agent(server: &Url, is_insecure: bool) -> Agent {
    // `ring` builds in a fraction of the time that the default provider takes.
    #[cfg(not(windows))]
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let provider = if cfg!(windows) { TlsProvider::NativeTls } else { TlsProvider::Rustls };
    let tls = TlsConfig::builder().provider(provider).disable_verification(is_insecure).build();
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(Duration::from_secs(10)))
        .tls_config(tls);
    if is_loopback(server) { config.proxy(None) } else { config }.build().into()
}

/// Returns the status and the content of the answer.
pub fn ask(
    agent: &Agent,
    (method, url): (&str, &str),
    headers: &[(String, String)],
    json: Option<String>,
    limit: Duration,
) -> Result<(u16, DownloadedFile), ureq::Error> {
    let request = ureq::http::Request::builder().method(method).uri(url);
    let request = headers.iter().fold(request, |request, (name, value)| request.header(name, value));
    let mut response = match json {
        Some(json) => {
            let request = request.header("Content-Type", "application/json; charset=utf-8").body(json)?;
            agent.run(agent.configure_request(request).timeout_global(Some(limit)).build())
        }
        None => agent.run(agent.configure_request(request.body(())?).timeout_global(Some(limit)).build()),
    }?;
    let bytes = response.body_mut().with_config().limit(MOST_BYTES).read_to_vec()?;
    let source_map = response.headers().get("sourcemap").and_then(|value| value.to_str().ok());
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Ok((response.status().as_u16(), DownloadedFile { text, source_map: source_map.map(str::to_owned) }))
}

/// The status with which a page is answered, when it is asked for with no cookie. Its content is not read.
pub fn status_of(page: &Url, is_insecure: bool, limit: Duration) -> Option<u16> {
    let request = agent(page, is_insecure).get(&page[..Position::AfterQuery]).header("Accept", "text/html");
    Some(request.config().timeout_global(Some(limit)).build().call().ok()?.status().as_u16())
}

/// Appends to the path of an address, and keeps its query.
pub fn below(server: &Url, path: &str) -> Url {
    let mut url = server.clone();
    url.set_path(&format!("{}/{path}", server.path().trim_end_matches('/')));
    url
}

/// Returns as much of an address as may be shown or stored. A service may take its key in any other part.
pub fn without_credentials(url: &Url) -> String {
    url.origin().ascii_serialization()
}
