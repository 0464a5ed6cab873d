//! What an audit of a screen's accessibility has found.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    Critical,
    Serious,
    Moderate,
    Minor,
}

impl Impact {
    pub fn name(self) -> &'static str {
        match self {
            Self::Critical => "critical",
            Self::Serious => "serious",
            Self::Moderate => "moderate",
            Self::Minor => "minor",
        }
    }
}

/// One component breaks one rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Violation {
    pub impact: Impact,
    /// Such as `color-contrast`.
    pub rule: String,
    /// The tag and class of its element, after those of the parent. Its like on other screens has the same.
    pub component: String,
    /// What the rule asks for.
    pub help: String,
    /// The text of one such element.
    pub example: String,
}

impl Violation {
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.rule, &self.component) == (&other.rule, &other.component)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ScreenAudit {
    /// What a person would call the screen.
    pub screen: String,
    /// Without its origin.
    pub address: String,
    pub violations: Vec<Violation>,
}
