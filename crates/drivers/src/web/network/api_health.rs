//! Tells an API that has stopped serving from one call that fails, and from a long poll.

use std::collections::BTreeSet;
use std::time::Duration;

use statewalk_ui::ResourceKind;
use statewalk_ui::text::{mask, without_origin};

use super::request::HttpRequest;

/// A call that is called off, or still open, after this long has gone unserved.
const LONGEST_CALL: Duration = Duration::from_secs(2);
const FEWEST_ROUTES: usize = 2;
const MOST_NAMED: usize = 3;

/// The routes of the app's API that have gone unserved since the last call that was served.
#[derive(Clone, Default)]
pub struct ApiHealth(BTreeSet<String>);

fn is_call(request: &HttpRequest) -> bool {
    request.resource == ResourceKind::Script && !request.third_party && !request.is_for_code
}

impl ApiHealth {
    /// A request that failed has no status.
    pub fn ended(&mut self, request: &HttpRequest, status: Option<u16>) {
        match status {
            _ if !is_call(request) => {}
            None | Some(429) => {
                let path = without_origin(&request.url).split(['?', '#']).next().unwrap_or_default();
                self.0.insert(format!("{} {}", request.method, mask(path)));
            }
            Some(_) => self.0.clear(),
        }
    }

    pub fn abandoned(&mut self, request: &HttpRequest) {
        if request.began.elapsed() > LONGEST_CALL {
            self.ended(request, None);
        }
    }

    /// Describes the outage, if there is one, given the requests that are still open.
    pub fn outage<'a>(&self, open: impl Iterator<Item = &'a HttpRequest>) -> Option<String> {
        let mut now = self.clone();
        open.for_each(|request| now.abandoned(request));
        let named: Vec<&str> = now.0.iter().take(MOST_NAMED).map(String::as_str).collect();
        (now.0.len() >= FEWEST_ROUTES)
            .then(|| format!("its API has stopped serving: no answer, or 429, to {}", named.join(", ")))
    }
}
