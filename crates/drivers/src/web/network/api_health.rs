//! Tells an API that has stopped serving from one call that fails, and from a long poll.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;
use statewalk_ui::ResourceKind;
use statewalk_ui::text::{mask, without_origin, without_query};

use super::{HttpRequest, is_write};

/// A call that is called off, or still open, after this long has gone unserved. So have those that queue behind it.
const LONGEST_CALL: Duration = Duration::from_secs(2);
/// An API that has one route, as with GraphQL, is out when this many of its calls in a row have failed.
const FEWEST_FAILURES: usize = 2;
const MOST_NAMED: usize = 3;

#[derive(Clone, Default)]
pub struct ApiHealth {
    /// The routes that have ever been served.
    served: BTreeSet<String>,
    /// The routes that have gone unserved since the last call that was served.
    unserved: BTreeSet<String>,
    /// How many calls have failed since then. A possible long poll, or a route that has always refused, does not count.
    failures: usize,
}

/// Nothing if the request is no call of the app's API.
fn route(request: &HttpRequest) -> Option<String> {
    let is_call = request.resource == ResourceKind::Script && !request.third_party && !request.is_for_code;
    is_call.then(|| format!("{} {}", request.method, mask(without_query(without_origin(&request.url)))))
}

impl ApiHealth {
    /// A request that failed has no status.
    pub fn ended(&mut self, request: &HttpRequest, status: Option<u16>) {
        let Some(route) = route(request) else { return };
        if matches!(status, None | Some(429)) {
            self.failures += usize::from(status.is_none() || self.served.contains(&route));
            self.unserved.insert(route);
        } else {
            self.served.insert(route);
            (self.unserved, self.failures) = Default::default();
        }
    }

    pub fn abandoned(&mut self, request: &HttpRequest) {
        let Some(route) = route(request) else { return };
        if request.began.elapsed() > LONGEST_CALL || self.unserved.contains(&route) {
            self.failures += usize::from(is_write(&request.method) && self.served.contains(&route));
            self.unserved.insert(route);
        }
    }

    /// Describes the outage, if there is one, given the requests that are still open.
    pub fn outage<'a>(&self, open: impl Iterator<Item = &'a HttpRequest>) -> Option<String> {
        let mut now = self.clone();
        open.sorted_by_key(|request| request.began).for_each(|request| now.abandoned(request));
        let is_only_route_out = now.failures >= FEWEST_FAILURES && now.served.is_subset(&now.unserved);
        let named: Vec<&str> = now.unserved.iter().take(MOST_NAMED).map(String::as_str).collect();
        (named.len() > 1 || is_only_route_out)
            .then(|| format!("its API has stopped serving: no answer, or 429, to {}", named.join(", ")))
    }
}
