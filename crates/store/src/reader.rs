//! Reads a trace. Subtrees stay shared in memory, and a snapshot is put together only when it is asked for.

use std::fs::File;
use std::io::{self, BufRead, BufReader};

use statewalk_ui::{Cause, Coverage, Film, Finding, Note, Purpose, Record, Snapshot, Stop, Widget};

use crate::lines::{End, Line, NodeId, View, bare};
use crate::{RunFolder, StoreError};

/// Far above any real screen. A damaged trace could otherwise unfold into billions.
const MOST_WIDGETS: usize = 1_000_000;

struct Node {
    widget: Widget,
    children: Vec<NodeId>,
    size: usize,
}

#[derive(Default)]
pub struct Trace {
    nodes: Vec<Node>,
    records: Vec<(Record, Option<View>)>,
    end: Option<End>,
    /// In the order in which they were first seen, each as it last stood.
    pub findings: Vec<Finding>,
    pub films: Vec<Film>,
    pub notes: Vec<Note>,
    pub coverage: Option<Coverage>,
}

impl Trace {
    /// A last line that was cut off is passed over; damage anywhere else is an error. So is a trace that is missing or
    /// empty, which would read as a run with no findings.
    pub fn read(folder: &RunFolder) -> Result<Self, StoreError> {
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
        if trace.records.is_empty() && trace.end.is_none() && !folder.is_starting {
            return Err(StoreError::EmptyTrace(path));
        }
        Ok(trace)
    }

    fn add(&mut self, line: Line<'_>) -> Result<(), String> {
        match line {
            Line::Node(widget, children) => {
                let size =
                    children.iter().try_fold(1, |sum, &child| self.size(child).map(|size| sum + size))?;
                if size > MOST_WIDGETS {
                    return Err(format!("a screen has more than {MOST_WIDGETS} widgets"));
                }
                self.nodes.push(Node { widget: widget.into_owned(), children, size });
            }
            Line::Record(record, view) => {
                view.as_ref().map(|view| self.size(view.root)).transpose()?;
                self.check_handles(&record)?;
                if record.purpose == Purpose::Explore {
                    self.end = None;
                }
                self.records.push((record.into_owned(), view));
            }
            Line::Finding(finding) => {
                match self.findings.iter_mut().find(|old| old.failure.id == finding.failure.id) {
                    Some(old) => *old = finding.into_owned(),
                    None => self.findings.push(finding.into_owned()),
                }
            }
            Line::Withdrawn(id) => self.findings.retain(|finding| finding.failure.id != id),
            Line::Film(film) => self.films.push(film),
            Line::Note(note) => self.notes.push(note.into_owned()),
            Line::Coverage(coverage) => self.coverage.get_or_insert_default().merge(coverage),
            Line::End(end) => self.end = Some(end),
        }
        Ok(())
    }

    fn size(&self, node: NodeId) -> Result<usize, String> {
        self.nodes.get(node).map(|node| node.size).ok_or_else(|| format!("node {node} is missing"))
    }

    fn check_handles(&self, record: &Record) -> Result<(), String> {
        let Cause::Act { action, .. } = &record.cause else { return Ok(()) };
        let before = self.records.iter().rev().find(|(earlier, _)| earlier.worker == record.worker);
        let size = before.and_then(|(_, view)| view.as_ref()).map_or(0, |view| self.nodes[view.root].size);
        match action.try_map(|handle| (handle.0 < size).then_some(())) {
            Some(_) => Ok(()),
            None => Err("the action's target is not on the screen before it".to_owned()),
        }
    }

    /// A run that was killed counts as interrupted at its last record.
    pub fn end(&self) -> End {
        let ms = self.records.last().map_or(0, |(record, _)| record.ms);
        self.end.unwrap_or(End { stopped: Stop::Interrupted, ms })
    }

    /// The most that any worker has had.
    pub(crate) fn episodes(&self) -> u32 {
        self.records.iter().map(|(record, _)| record.episode).max().unwrap_or(0)
    }

    /// Each record, with what was shown after it.
    pub fn records(&self) -> impl Iterator<Item = (&Record, Option<Snapshot>)> + Clone {
        self.records.iter().map(|(record, view)| (record, view.as_ref().map(|view| self.snapshot(view))))
    }

    fn snapshot(&self, view: &View) -> Snapshot {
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
