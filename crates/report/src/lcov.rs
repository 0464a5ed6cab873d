//! Writes line coverage in LCOV's tracefile format. A line that has run counts as run once.

use statewalk_ui::CodeCoverage;
use statewalk_ui::text::one_line;

pub fn lcov(coverage: &CodeCoverage) -> String {
    let records = coverage.0.iter().filter(|(_, lines)| !lines.is_empty()).map(|(file, lines)| {
        let counts: String =
            lines.iter().map(|(line, &has_run)| format!("DA:{line},{}\n", u8::from(has_run))).collect();
        let run = lines.values().filter(|&&has_run| has_run).count();
        format!("SF:{}\n{counts}LF:{}\nLH:{run}\nend_of_record\n", one_line(file, 1000), lines.len())
    });
    records.collect()
}
