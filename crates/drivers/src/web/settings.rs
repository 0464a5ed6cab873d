//! The settings and limits of a browser driver, and which addresses they put in scope.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use statewalk_ui::Wildcard;
use url::{Host, Url};

/// The width and height of a page, in pixels.
pub const VIEWPORT: (u32, u32) = (1280, 720);
pub(crate) const NARROW_WIDTH: u32 = 390;
/// The latitude and longitude that an app is told, which are those of Lisbon.
pub(crate) const POSITION: (f64, f64) = (38.7223, -9.1393);
/// With no screen, Chromium would tell a page that nothing can hover.
pub(crate) const HAS_MOUSE: &str =
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";
/// The longest that any one call may take while the page still answers.
pub(crate) const CALL_LIMIT: Duration = Duration::from_secs(30);
/// How long the scripts and style sheets that an action loads may hold up its step.
pub(crate) const CODE_LIMIT: Duration = Duration::from_secs(5);
/// Windows beyond this many are closed as they open.
pub(crate) const MOST_WINDOWS: usize = 6;

#[derive(Clone, Debug)]
pub struct Settings {
    pub arguments: Vec<String>,
    pub start: Url,
    /// Origins besides that of `start` to which the app may lead.
    pub allowed: Vec<Url>,
    /// Addresses to which no request is sent.
    pub avoided: Vec<Wildcard>,
    pub block_third_party: bool,
    pub headed: bool,
    /// Whether bad TLS certificates are accepted.
    pub insecure: bool,
    /// These are sent to the origin of `start` only.
    pub headers: Vec<(String, String)>,
    /// The username and the password for HTTP authentication, which that origin alone may ask for.
    pub credentials: Option<(String, String)>,
    pub storage: StorageState,
    /// How long a page may leave the browser unanswered before it counts as hung.
    pub hang_after: Duration,
    /// Whether the driver measures which code runs.
    pub coverage: bool,
    /// Whether each control comes with its bounds.
    pub bounds: bool,
    /// Whether each widget comes with its ids.
    pub ids: bool,
    /// Whether the driver waits even for the timers that have never shown anything.
    pub patient: bool,
}

impl Settings {
    pub fn new(start: Url) -> Self {
        Self {
            arguments: Vec::new(),
            start,
            allowed: Vec::new(),
            avoided: Vec::new(),
            block_third_party: false,
            headed: false,
            insecure: false,
            headers: Vec::new(),
            credentials: None,
            storage: StorageState::default(),
            hang_after: Duration::from_secs(5),
            coverage: false,
            bounds: false,
            ids: false,
            patient: false,
        }
    }

    pub(crate) fn origins(&self) -> impl Iterator<Item = &Url> {
        std::iter::once(&self.start).chain(&self.allowed)
    }

    pub(crate) fn origin_names(&self) -> Vec<String> {
        self.origins().map(|url| url.origin().ascii_serialization()).collect()
    }

    /// Returns each origin as `host:port`.
    pub(crate) fn hosts(&self) -> Vec<String> {
        let host = |url: &Url| Some(format!("{}:{}", url.host()?, url.port_or_known_default()?));
        self.origins().filter_map(host).collect()
    }

    pub(crate) fn avoids(&self, address: &str) -> bool {
        self.avoided.iter().any(|pattern| pattern.matches(address))
    }

    pub(crate) fn headers_for(&self, address: &str) -> &[(String, String)] {
        if self.has_origin_of_start(address) { &self.headers } else { &[] }
    }

    pub(crate) fn credentials_for(&self, address: &str) -> Option<&(String, String)> {
        if self.has_origin_of_start(address) { self.credentials.as_ref() } else { None }
    }

    fn has_origin_of_start(&self, address: &str) -> bool {
        Url::parse(address).is_ok_and(|url| url.origin() == self.start.origin())
    }

    /// How long a page that a step asks for may take to come. A page that has been too slow before gets less.
    pub(crate) fn page_limit(&self, was_too_slow: bool) -> Duration {
        match (self.patient, was_too_slow) {
            (true, _) => CALL_LIMIT - Duration::from_secs(1),
            (false, false) => 2 * self.hang_after,
            (false, true) => self.hang_after,
        }
    }

    /// Whether a window may show this address. An address that needs no request always may.
    pub(crate) fn allows(&self, address: &str) -> bool {
        Url::parse(address).map_or(true, |url| {
            !matches!(url.scheme(), "http" | "https")
                || self.origins().any(|own| own.origin() == url.origin())
        })
    }

    /// Whether the address belongs to the app. A frame there is explored, and its errors count.
    pub(crate) fn is_own(&self, address: &str) -> bool {
        let is_near =
            |url: Url| url.host() == self.start.host() || (is_loopback(&url) && is_loopback(&self.start));
        self.allows(address) || Url::parse(address).is_ok_and(is_near)
    }
}

/// Whether an address is on this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Cookies and local storage, as Playwright's `storageState` saves them. They are set after each reset.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub(crate) origins: Vec<OriginStorage>,
}

impl StorageState {
    pub(crate) fn items_of(&self, origin: &str) -> Vec<(&str, &str)> {
        let items = self.origins.iter().filter(|own| own.origin == origin).flat_map(|own| &own.local_storage);
        items.map(|item| (item.name.as_str(), item.value.as_str())).collect()
    }

    /// Adds the cookies of a `Cookie` header, for the host of this address.
    pub fn add_cookies(&mut self, header: &str, url: &Url) {
        for (name, value) in header.split(';').filter_map(|pair| pair.trim().split_once('=')) {
            self.cookies.push(Cookie {
                name: name.to_owned(),
                value: value.to_owned(),
                domain: url.host_str().unwrap_or_default().to_owned(),
                path: root_path(),
                http_only: false,
                secure: url.scheme() == "https"
                    || name.starts_with("__Host-")
                    || name.starts_with("__Secure-"),
                same_site: None,
            });
        }
    }

    /// The values, any of which may be a credential.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        let items =
            self.origins.iter().flat_map(|origin| &origin.local_storage).map(|item| item.value.as_str());
        self.cookies.iter().map(|cookie| cookie.value.as_str()).chain(items)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub(crate) name: String,
    value: String,
    domain: String,
    #[serde(default = "root_path")]
    path: String,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    same_site: Option<String>,
}

impl Cookie {
    pub(crate) fn is_for(&self, url: &Url) -> bool {
        format!(".{}", url.host_str().unwrap_or_default())
            .ends_with(&format!(".{}", self.domain.trim_start_matches('.')))
    }
}

fn root_path() -> String {
    "/".to_owned()
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OriginStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<StorageItem>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct StorageItem {
    pub name: String,
    pub value: String,
}
