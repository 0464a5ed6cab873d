//! Joins the audits of a run's screens into one entry for each rule and component.

use itertools::Itertools;
use statewalk_ui::text::count;
use statewalk_ui::{ScreenAudit, Violation};

pub struct AccessibilityEntry {
    pub violation: Violation,
    /// The name and the address of each screen that has it.
    pub screens: Vec<(String, String)>,
}

pub struct AccessibilityReport {
    /// How many screens were audited.
    pub screens: usize,
    /// The gravest come first.
    pub entries: Vec<AccessibilityEntry>,
}

impl AccessibilityReport {
    pub fn of(audits: &[ScreenAudit]) -> Self {
        let all =
            audits.iter().flat_map(|audit| audit.violations.iter().map(move |violation| (violation, audit)));
        let groups = all.into_group_map_by(|(violation, _)| (&violation.rule, &violation.component));
        let entry = |group: Vec<(&Violation, &ScreenAudit)>| AccessibilityEntry {
            violation: group[0].0.clone(),
            screens: group
                .iter()
                .map(|(_, audit)| (audit.screen.clone(), audit.address.clone()))
                .unique()
                .collect(),
        };
        let entries = groups.into_values().map(entry).sorted_by(|a, b| a.violation.cmp(&b.violation));
        // A run that was resumed or merged may have audited a screen twice.
        let screens = audits.iter().unique_by(|audit| (&audit.screen, &audit.address)).count();
        Self { screens, entries: entries.collect() }
    }

    /// The entries of each rule.
    pub fn by_rule(&self) -> impl Iterator<Item = &[AccessibilityEntry]> {
        self.entries.chunk_by(|a, b| a.violation.rule == b.violation.rule)
    }

    /// Whether it has a violation that none of these audits has.
    pub fn has_other_than(&self, known: &[ScreenAudit]) -> bool {
        let known = known.iter().flat_map(|audit| &audit.violations);
        self.entries.iter().any(|entry| !known.clone().any(|violation| violation.is_same(&entry.violation)))
    }

    /// There is none if no screen was audited.
    pub fn sentence(&self, screens_reached: usize) -> Option<String> {
        let audited = match self.screens {
            0 => return None,
            screens if screens < screens_reached => format!("{screens} of {screens_reached} screens"),
            screens => count(screens, "screen"),
        };
        Some(format!(
            "An audit of {audited} found {} of accessibility.",
            count(self.entries.len(), "violation")
        ))
    }
}
