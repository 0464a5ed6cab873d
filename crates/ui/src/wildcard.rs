//! The patterns that people write in rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Matches any text that contains it, in any letter case. A `*` stands for any run of characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Wildcard(pub String);

impl Wildcard {
    pub fn matches(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let mut parts = self.0.split('*').map(str::to_lowercase);
        parts.try_fold(text.as_str(), |rest, part| rest.split_once(&part).map(|(_, rest)| rest)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::Wildcard;

    #[test]
    fn parts_must_come_in_order_and_case_does_not_count() {
        let pattern = Wildcard("delete * (all)".to_owned());
        assert!(pattern.matches("Now DELETE the rows (all) please"));
        assert!(!pattern.matches("rows (all) delete "));
    }
}
