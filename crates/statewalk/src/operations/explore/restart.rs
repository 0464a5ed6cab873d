//! Replays the findings once more, on a server that statewalk has started anew.
//!
//! A server may keep what exploring did only in its memory. Steps that fail because of that would pass in any later
//! `replay`, which starts the server anew too, and the finding would be called fixed.

use std::time::{Duration, Instant};

use statewalk_engine::{ReplayVerdict, Settings};
use statewalk_store::TraceWriter;
use statewalk_ui::{FailureKind, Finding};

use crate::targets::{AppUnderTest, unused_seed};
use crate::{Context, Result, Run};

/// No further finding is begun after this time.
const TIME: Duration = Duration::from_secs(20);

/// The findings whose steps may rely on what the run has written. A hang is slow to replay, and a property has its own check.
pub fn doubtful_findings(run: &Run) -> Vec<Finding> {
    let is_doubtful = |finding: &&Finding| {
        let is_left_out = matches!(finding.failure.kind, FailureKind::HANG | FailureKind::PROPERTY);
        finding.reproduced > 0 && !finding.needs_data && !is_left_out
    };
    let data = &run.report_data;
    let has_written = data.analysis.log.has_written();
    data.findings.iter().filter(|_| has_written).filter(is_doubtful).cloned().collect()
}

/// Marks each finding that no longer shows as needing data. The app's server must have been stopped.
pub fn check_on_new_server(
    findings: Vec<Finding>,
    app: &AppUnderTest,
    explored: &Settings,
    writer: &mut TraceWriter,
    context: &Context,
) -> Result<()> {
    // The first launch starts the server, and the later ones find it there.
    let (mut servers, mut began) = (Vec::new(), None);
    for finding in findings {
        let (launched, settings, started) = app.launch(context)?;
        servers.push(started);
        let settings = Settings { seed: unused_seed(), abstraction: explored.abstraction, ..settings };
        let deadline = *began.get_or_insert_with(Instant::now) + TIME;
        if statewalk_engine::replay(launched, &settings, &finding)?.verdict == ReplayVerdict::Fixed {
            writer.finding(&Finding { needs_data: true, ..finding })?;
        }
        if Instant::now() > deadline {
            break;
        }
    }
    Ok(())
}
