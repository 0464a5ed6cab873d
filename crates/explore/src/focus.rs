//! The part of the app on which the user wants the time to be spent.

use statewalk_engine::Move;
use statewalk_model::ObservedScreen;
use statewalk_ui::Wildcard;
use statewalk_ui::text::{without_origin, words};

#[derive(Clone, Debug)]
pub enum Focus {
    /// The pages whose addresses begin like this. A `*` stands for anything.
    Route(String),
    /// The screens and controls that have all of these words.
    Words(Vec<String>),
}

impl Focus {
    /// There is none if the text is no address and has no word.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.starts_with(['/', '#']) || text.starts_with("http://") || text.starts_with("https://") {
            return Some(Self::Route(without_origin(text).to_owned()));
        }
        // "Invoices" is to find "New invoice" too.
        let stem =
            |word: &str| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned();
        let words: Vec<String> = words(&text.to_lowercase()).map(stem).collect();
        (!words.is_empty()).then_some(Self::Words(words))
    }

    /// The address that leads straight there, if there is one.
    pub fn address(&self) -> Option<&str> {
        match self {
            Self::Route(route) if !route.contains('*') => Some(route),
            _ => None,
        }
    }

    pub fn has_screen(&self, observed: &ObservedScreen) -> bool {
        self.fits(&observed.snapshot.url, &observed.titles().join(" "))
    }

    /// Whether the move's name or link says that it leads there.
    pub fn has_move(&self, observed: &ObservedScreen, each: &Move) -> bool {
        let name = each.action.target.map_or("", |target| &observed.snapshot[target].name);
        self.fits(each.link(&observed.snapshot), name)
    }

    fn fits(&self, url: &str, name: &str) -> bool {
        let address = without_origin(url);
        match self {
            Self::Route(route) if route.starts_with('#') => Wildcard(route.clone()).matches(address),
            // No address holds a space, so one marks its start.
            Self::Route(route) => Wildcard(format!(" {route}")).matches(&format!(" {address}")),
            Self::Words(wanted) => {
                let text = format!("{address} {name}").to_lowercase();
                wanted.iter().all(|word| text.contains(word))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Focus;

    #[test]
    fn a_focus_is_a_route_or_some_words() {
        let fits = |focus: &str, url: &str, name: &str| {
            Focus::parse(focus).unwrap().fits(&format!("http://a{url}"), name)
        };
        assert!(
            fits("/orders", "/orders/7", "")
                && fits("/*/issues", "/ada/issues/new", "")
                && fits("#/posts", "/app/#/posts/1", "")
        );
        assert!(fits("Invoices", "/x", "New invoice") && fits("edit user", "/users/3", "Edit"));
        assert!(!fits("/orders", "/old/orders", "Orders") && !fits("edit user", "/posts/3", "Edit"));
        assert!(Focus::parse(" - ").is_none());
    }
}
