//! Joins traces. The result depends on what they hold, and not on their order or on earlier joins.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use statewalk_ui::{CodeCoverage, Digest, Filmstrip, Finding, TraceEntry};

use crate::{Result, RunEnd, RunFolder, StoreError, Trace, TraceWriter};

fn digest_of(value: &impl Serialize) -> Digest {
    Digest::default().bytes(&serde_json::to_vec(value).unwrap_or_default())
}

/// Each worker of each run becomes a worker of the new one. One that is there twice counts once.
pub fn merge(runs: &[(RunFolder, Trace)], into: &RunFolder) -> Result<()> {
    let mut workers = BTreeMap::new();
    for (folder, trace) in runs {
        let mut own = BTreeMap::<u16, Digest>::new();
        for (entry, snapshot) in trace.entries() {
            let all = own.entry(entry.worker).or_default();
            let shown = snapshot.as_ref().map(|shown| (&shown.url, shown.widgets()));
            *all = all.and(digest_of(&(TraceEntry { worker: 0, ..entry.clone() }, shown)));
        }
        workers.extend(own.into_iter().map(|(worker, digest)| (digest, (folder, trace, worker))));
    }
    if workers.len() > u16::MAX.into() {
        return Err(StoreError::TooManyWorkers(workers.len()));
    }
    let mut writer = TraceWriter::create(into)?;
    for (worker, (folder, trace, old)) in (0..).zip(workers.into_values()) {
        for (entry, snapshot) in trace.entries().filter(|(entry, _)| entry.worker == old) {
            let shot = copy(folder, &entry.shot, &mut writer)?;
            writer.record(&TraceEntry { worker, shot, ..entry.clone() }, snapshot.as_ref())?;
        }
    }
    for (folder, finding, film) in best_findings(runs) {
        writer.finding(finding)?;
        if let Some(mut film) = film.cloned() {
            for still in &mut film.stills {
                still.shot = copy(folder, &still.shot, &mut writer)?;
            }
            writer.film(film)?;
        }
    }
    let traces = || runs.iter().map(|(_, trace)| trace);
    traces().flat_map(|trace| &trace.notes).sorted().dedup().try_for_each(|note| writer.note(note))?;
    traces().flat_map(|trace| &trace.audits).sorted().dedup().try_for_each(|audit| writer.audit(audit))?;
    let mut coverage: Option<CodeCoverage> = None;
    for more in traces().filter_map(|trace| trace.coverage.clone()) {
        coverage.get_or_insert_default().merge(more);
    }
    coverage.into_iter().try_for_each(|coverage| writer.coverage(coverage))?;
    // The runs are taken to have gone on side by side. The gravest reason to stop comes last in its list.
    let ends = || traces().map(Trace::end);
    let end = ends().max_by_key(|end| end.stopped as u8).zip(ends().map(|end| end.ms).max());
    end.into_iter().try_for_each(|(end, ms)| writer.end(RunEnd { ms, ..end }))
}

fn copy(from: &RunFolder, shot: &Option<String>, writer: &mut TraceWriter) -> Result<Option<String>> {
    shot.as_ref().and_then(|name| from.shot(name)).map(|jpeg| writer.shot(&jpeg)).transpose()
}

/// Of each failure, the finding whose steps are the most use: those that were replayed, from a fresh server, and few.
fn best_findings(runs: &[(RunFolder, Trace)]) -> Vec<(&RunFolder, &Finding, Option<&Filmstrip>)> {
    let mut all = Vec::new();
    for (folder, trace) in runs {
        let film = |finding: &Finding| trace.films.iter().rfind(|film| film.id == finding.failure.id);
        all.extend(trace.findings.iter().map(|finding| (folder, finding, film(finding))));
    }
    all.sort_by_cached_key(|&(_, finding, film)| {
        let is_doubtful = (finding.reproduced == 0, finding.needs_data);
        let share = finding.reproduced * 100 / finding.attempts.max(1);
        let rank = (is_doubtful, finding.steps.len(), Reverse(share), film.is_none());
        (&finding.failure.id, rank, digest_of(&(finding, film)))
    });
    all.dedup_by_key(|(_, finding, _)| &finding.failure.id);
    all
}
