//! A request that the user wants the app to send.

use std::fmt;

use statewalk_ui::Wildcard;
use statewalk_ui::text::{without_origin, words};

/// It is written as `POST /api/orders/*/pay`, and the method may be left out.
#[derive(Clone, Debug, Default)]
pub struct WantedRequest {
    method: Option<String>,
    /// It may have a query. A `*` stands for anything.
    address: String,
}

impl WantedRequest {
    /// There is none unless the text is an address, perhaps after a method.
    pub fn parse(text: &str) -> Option<Self> {
        let (method, address) = match text.split_whitespace().collect::<Vec<_>>()[..] {
            [address] => (None, address),
            [method, address] if method.chars().all(|c| c.is_ascii_alphabetic()) => {
                (Some(method.to_uppercase()), address)
            }
            _ => return None,
        };
        (address.starts_with('/') || address.contains("://"))
            .then(|| Self { method, address: without_origin(address).to_owned() })
    }

    pub fn is(&self, method: &str, url: &str) -> bool {
        self.method.as_ref().is_none_or(|wanted| wanted == method) && self.has_address(url)
    }

    pub fn has_address(&self, url: &str) -> bool {
        let ends: &[char] = if self.address.contains('?') { &['#'] } else { &['#', '?'] };
        let address = without_origin(url).split(ends).next().unwrap_or_default();
        // No address holds a space, so spaces mark its ends.
        let whole = |address: &str| format!(" {} ", address.trim_end_matches('/'));
        Wildcard(whole(&self.address)).matches(&whole(address))
    }

    /// The last part of its address that code would spell out.
    pub fn literal(&self) -> &str {
        let mut parts = self.address.split(['*', '?']).flat_map(|part| part.split(char::is_numeric));
        parts
            .rfind(|part| part.contains(char::is_alphabetic))
            .map_or(&self.address, |part| part.trim_end_matches('/'))
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        words(&self.address)
    }
}

impl fmt::Display for WantedRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.method.iter().try_for_each(|method| write!(f, "{method} "))?;
        f.write_str(&self.address)
    }
}

#[cfg(test)]
mod tests {
    use super::WantedRequest;

    #[test]
    fn a_request_is_a_whole_address_and_perhaps_a_method() {
        let is = |wanted: &str, method: &str, url: &str| {
            WantedRequest::parse(wanted).unwrap().is(method, &format!("http://a{url}"))
        };
        assert!(is("post /orders/*/pay", "POST", "/orders/7/pay?now") && is("/orders", "GET", "/orders/"));
        assert!(!is("POST /orders", "GET", "/orders") && !is("/orders", "GET", "/orders/7"));
        assert!(is("/list?do=print", "GET", "/list?do=print") && !is("/list?do=print", "GET", "/list"));
        assert!(WantedRequest::parse("orders").is_none());
    }
}
