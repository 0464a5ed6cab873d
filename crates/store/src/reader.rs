//! Reads a trace. Subtrees stay shared in memory, and a snapshot is put together only when it is asked for.

use std::fs::File;
use std::io::{self, BufRead, BufReader};

use statewalk_ui::{
    CodeCoverage, Filmstrip, Finding, Note, ObservationCause, RunStopReason, ScreenAudit, Snapshot,
    StepPurpose, TraceEntry, Widget,
};

use crate::lines::{NodeId, RunEnd, StoredSnapshot, TraceLine, bare};
use crate::{Result, RunFolder, StoreError};

/// Far above any real screen. A damaged trace could otherwise unfold into billions.
const MOST_WIDGETS: usize = 1_000_000;

struct StoredWidget {
    widget: Widget,
    children: Vec<NodeId>,
    size: usize,
}

#[derive(Default)]
pub struct Trace {
    nodes: Vec<StoredWidget>,
    entries: Vec<(TraceEntry, Option<StoredSnapshot>)>,
    end: Option<RunEnd>,
    /// In the order in which they were first seen, each as it last stood.
    pub findings: Vec<Finding>,
    pub films: Vec<Filmstrip>,
    pub notes: Vec<Note>,
    pub audits: Vec<ScreenAudit>,
    pub coverage: Option<CodeCoverage>,
}

impl Trace {
    /// A last line that was cut off is passed over; damage anywhere else is an error. So is a trace that is missing or
    /// empty, which would read as a run with no findings.
    pub fn read(folder: &RunFolder) -> Result<Self> {
        let path = folder.trace();
        let unreadable = |source: io::Error| match source.kind() {
            io::ErrorKind::NotFound => StoreError::NoTrace(folder.path().to_owned()),
            _ => StoreError::Unreadable { path: folder.trace(), source },
        };
        let mut file = BufReader::new(File::open(&path).map_err(unreadable)?);
        let (mut trace, mut bytes) = (Self::default(), Vec::new());
        for line in 1.. {
            bytes.clear();
            if file.read_until(b'\n', &mut bytes).map_err(unreadable)? == 0 {
                break;
            }
            let text = bare(&bytes);
            if text.is_empty() {
                continue;
            }
            let parsed = serde_json::from_slice(text).map_err(|error| error.to_string());
            if parsed.is_err() && !bytes.ends_with(b"\n") {
                break;
            }
            if let Err(reason) = parsed.and_then(|parsed| trace.add(parsed)) {
                return Err(StoreError::Damaged { path, line, reason });
            }
        }
        if trace.entries.is_empty() && trace.end.is_none() && !folder.is_starting {
            return Err(StoreError::EmptyTrace(path));
        }
        Ok(trace)
    }

    fn add(&mut self, line: TraceLine<'_>) -> Result<(), String> {
        match line {
            TraceLine::Node(widget, children) => {
                let size =
                    children.iter().try_fold(1, |sum, &child| self.size(child).map(|size| sum + size))?;
                if size > MOST_WIDGETS {
                    return Err(format!("a screen has more than {MOST_WIDGETS} widgets"));
                }
                self.nodes.push(StoredWidget { widget: widget.into_owned(), children, size });
            }
            TraceLine::Record(entry, view) => {
                view.as_ref().map(|view| self.size(view.root)).transpose()?;
                self.check_handles(&entry)?;
                if entry.purpose == StepPurpose::Explore {
                    self.end = None;
                }
                self.entries.push((entry.into_owned(), view));
            }
            TraceLine::Finding(finding) => {
                match self.findings.iter_mut().find(|old| old.failure.id == finding.failure.id) {
                    Some(old) => *old = finding.into_owned(),
                    None => self.findings.push(finding.into_owned()),
                }
            }
            TraceLine::Withdrawn(id) => self.findings.retain(|finding| finding.failure.id != id),
            TraceLine::Film(film) => self.films.push(film),
            TraceLine::Note(note) => self.notes.push(note.into_owned()),
            TraceLine::Audit(audit) => self.audits.push(audit.into_owned()),
            TraceLine::Coverage(coverage) => self.coverage.get_or_insert_default().merge(coverage),
            TraceLine::End(end) => self.end = Some(end),
        }
        Ok(())
    }

    fn size(&self, node: NodeId) -> Result<usize, String> {
        self.nodes.get(node).map(|node| node.size).ok_or_else(|| format!("node {node} is missing"))
    }

    fn check_handles(&self, entry: &TraceEntry) -> Result<(), String> {
        let ObservationCause::Act { action, .. } = &entry.cause else { return Ok(()) };
        let before = self.entries.iter().rev().find(|(earlier, _)| earlier.worker == entry.worker);
        let size = before.and_then(|(_, view)| view.as_ref()).map_or(0, |view| self.nodes[view.root].size);
        match action.try_map(|handle| (handle.0 < size).then_some(())) {
            Some(_) => Ok(()),
            None => Err("the action's target is not on the screen before it".to_owned()),
        }
    }

    /// A run that was killed counts as interrupted at its last record.
    pub fn end(&self) -> RunEnd {
        let ms = self.entries.last().map_or(0, |(entry, _)| entry.ms);
        self.end.unwrap_or(RunEnd { stopped: RunStopReason::Interrupted, ms })
    }

    /// The most that any worker has had.
    pub(crate) fn episodes(&self) -> u32 {
        self.entries.iter().map(|(entry, _)| entry.episode).max().unwrap_or(0)
    }

    /// Each record, with what was shown after it.
    pub fn entries(&self) -> impl Iterator<Item = (&TraceEntry, Option<Snapshot>)> + Clone {
        self.entries.iter().map(|(entry, view)| (entry, view.as_ref().map(|view| self.snapshot(view))))
    }

    fn snapshot(&self, view: &StoredSnapshot) -> Snapshot {
        let mut widgets = Vec::with_capacity(self.nodes[view.root].size);
        let mut open = vec![(view.root, 0u16)];
        while let Some((id, depth)) = open.pop() {
            let node = &self.nodes[id];
            widgets.push(Widget { depth, ..node.widget.clone() });
            open.extend(node.children.iter().rev().map(|&child| (child, depth.saturating_add(1))));
        }
        let mut snapshot = Snapshot::new(view.url.clone(), view.window, widgets);
        snapshot.can_go_back = view.back;
        snapshot
    }
}
