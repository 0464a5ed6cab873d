//! Appends to a trace.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{self, File};
use std::io::Write;

use statewalk_ui::{Coverage, Digest, Film, Finding, Handle, Note, Record, Snapshot};

use crate::lines::{End, Line, NodeId, View};
use crate::{RunFolder, StoreError, at};

pub struct TraceWriter {
    folder: RunFolder,
    file: File,
    /// The subtrees written so far, by the hash of their line.
    nodes: HashMap<Digest, NodeId>,
    unwritten: Vec<u8>,
}

impl TraceWriter {
    pub fn create(folder: &RunFolder) -> Result<Self, StoreError> {
        let file = File::create_new(folder.trace()).map_err(at(&folder.trace()))?;
        fs::create_dir(folder.shots()).map_err(at(&folder.shots()))?;
        Ok(Self { folder: folder.clone(), file, nodes: HashMap::new(), unwritten: Vec::new() })
    }

    pub fn record(&mut self, record: &Record, snapshot: Option<&Snapshot>) -> Result<(), StoreError> {
        let view = snapshot.map(|snapshot| View {
            url: snapshot.url.clone(),
            window: snapshot.window,
            back: snapshot.can_go_back,
            root: self.tree(snapshot),
        });
        self.write(&Line::Record(Cow::Borrowed(record), view))
    }

    pub fn finding(&mut self, finding: &Finding) -> Result<(), StoreError> {
        self.write(&Line::Finding(Cow::Borrowed(finding)))
    }

    pub fn withdraw(&mut self, id: &str) -> Result<(), StoreError> {
        self.write(&Line::Withdrawn(Cow::Borrowed(id)))
    }

    pub fn film(&mut self, film: Film) -> Result<(), StoreError> {
        self.write(&Line::Film(film))
    }

    pub fn note(&mut self, note: &Note) -> Result<(), StoreError> {
        self.write(&Line::Note(Cow::Borrowed(note)))
    }

    pub fn coverage(&mut self, coverage: Coverage) -> Result<(), StoreError> {
        self.write(&Line::Coverage(coverage))
    }

    pub fn end(&mut self, end: End) -> Result<(), StoreError> {
        self.write(&Line::End(end))
    }

    /// Stores a screenshot and returns its name.
    pub fn shot(&mut self, jpeg: &[u8]) -> Result<String, StoreError> {
        let name = format!("{}.jpg", Digest::default().bytes(jpeg));
        let path = self.folder.shots().join(&name);
        fs::write(&path, jpeg).map_err(at(&path))?;
        Ok(name)
    }

    /// Queues the subtrees that are new, children first, and returns the root's number.
    fn tree(&mut self, snapshot: &Snapshot) -> NodeId {
        let mut ids = vec![0; snapshot.widgets().len()];
        for (handle, widget) in snapshot.iter().rev() {
            let children = snapshot.children(handle).map(|child| ids[child.0]).collect();
            let start = self.unwritten.len();
            self.queue(&Line::Node(Cow::Borrowed(widget), children));
            let next = self.nodes.len();
            ids[handle.0] = match self.nodes.entry(Digest::default().bytes(&self.unwritten[start..])) {
                Entry::Vacant(new) => *new.insert(next),
                Entry::Occupied(known) => {
                    self.unwritten.truncate(start);
                    *known.get()
                }
            };
        }
        ids[Handle::ROOT.0]
    }

    fn queue(&mut self, line: &Line<'_>) {
        serde_json::to_writer(&mut self.unwritten, line).expect("a line has only string keys");
        self.unwritten.push(b'\n');
    }

    fn write(&mut self, line: &Line<'_>) -> Result<(), StoreError> {
        self.queue(line);
        let written = self.file.write_all(&self.unwritten);
        self.unwritten.clear();
        written.map_err(|error| at(&self.folder.trace())(error))
    }
}
