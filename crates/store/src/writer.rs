//! Appends to a trace.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};

use statewalk_ui::{
    CodeCoverage, Digest, Filmstrip, Finding, Handle, Note, ScreenAudit, Snapshot, TraceEntry,
};

use crate::lines::{NodeId, RunEnd, StoredSnapshot, TraceLine, bare};
use crate::{Result, RunFolder, StoreError, Trace, at, write_whole};

/// It holds a lock on the trace, which ends with its process.
pub struct TraceWriter {
    folder: RunFolder,
    file: File,
    /// The subtrees written so far, by the hash of their line.
    nodes: HashMap<Digest, NodeId>,
    node_count: usize,
    unwritten: Vec<u8>,
    /// The episodes and the milliseconds that the run had when this writer began.
    before: (u32, u64),
    /// After a write has failed, a further one would leave half a line in the middle.
    failure: Option<io::ErrorKind>,
}

impl TraceWriter {
    pub fn create(folder: &RunFolder) -> Result<Self> {
        Self::open(folder, File::options().create_new(true))
    }

    /// Goes on with a trace, after its last whole line.
    pub fn resume(folder: &RunFolder) -> Result<Self> {
        let mut own = Self::open(folder, File::options().create(true))?;
        let trace = Trace::read(folder)?;
        own.before = (trace.episodes(), trace.end().ms);
        own.catch_up().map_err(at(&folder.trace()))?;
        Ok(own)
    }

    fn open(folder: &RunFolder, options: &mut OpenOptions) -> Result<Self> {
        let file = options.read(true).write(true).open(folder.trace()).map_err(at(&folder.trace()))?;
        // On Windows a lock would keep readers out too. A file system may also have none.
        if cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(StoreError::InUse(folder.path().to_owned()));
        }
        fs::create_dir_all(folder.shots()).map_err(at(&folder.shots()))?;
        let (nodes, node_count, unwritten, before, failure) = Default::default();
        Ok(Self { folder: folder.clone(), file, nodes, node_count, unwritten, before, failure })
    }

    fn catch_up(&mut self) -> io::Result<()> {
        let (mut reader, mut line, mut length) = (BufReader::new(&self.file), Vec::new(), 0);
        while reader.read_until(b'\n', &mut line)? > 0 {
            let parsed = serde_json::from_slice(bare(&line));
            if parsed.is_err() && !line.ends_with(b"\n") {
                break;
            }
            if let Ok(TraceLine::Node(..)) = parsed {
                self.nodes.insert(Digest::default().bytes(&line), self.node_count);
                self.node_count += 1;
            }
            if !line.ends_with(b"\n") {
                self.unwritten.push(b'\n');
            }
            length += std::mem::take(&mut line).len() as u64;
        }
        self.file.set_len(length).and_then(|()| self.file.seek(SeekFrom::End(0))).map(drop)
    }

    pub fn record(&mut self, entry: &TraceEntry, snapshot: Option<&Snapshot>) -> Result<()> {
        let view = snapshot.map(|snapshot| StoredSnapshot {
            url: snapshot.url.clone(),
            window: snapshot.window,
            back: snapshot.can_go_back,
            root: self.tree(snapshot),
        });
        let mut entry = Cow::Borrowed(entry);
        if self.before != (0, 0) {
            let own = entry.to_mut();
            (own.episode, own.ms) = (own.episode + self.before.0, own.ms + self.before.1);
        }
        self.write(&TraceLine::Record(entry, view))
    }

    pub fn finding(&mut self, finding: &Finding) -> Result<()> {
        self.write(&TraceLine::Finding(Cow::Borrowed(finding)))
    }

    pub fn withdraw(&mut self, id: &str) -> Result<()> {
        self.write(&TraceLine::Withdrawn(Cow::Borrowed(id)))
    }

    pub fn film(&mut self, film: Filmstrip) -> Result<()> {
        self.write(&TraceLine::Film(film))
    }

    pub fn note(&mut self, note: &Note) -> Result<()> {
        self.write(&TraceLine::Note(Cow::Borrowed(note)))
    }

    pub fn audit(&mut self, audit: &ScreenAudit) -> Result<()> {
        self.write(&TraceLine::Audit(Cow::Borrowed(audit)))
    }

    pub fn coverage(&mut self, coverage: CodeCoverage) -> Result<()> {
        self.write(&TraceLine::Coverage(coverage))
    }

    pub fn end(&mut self, end: RunEnd) -> Result<()> {
        self.write(&TraceLine::End(RunEnd { ms: end.ms + self.before.1, ..end }))
    }

    /// Stores a screenshot and returns its name.
    pub fn shot(&mut self, jpeg: &[u8]) -> Result<String> {
        let name = format!("{}.jpg", Digest::default().bytes(jpeg));
        let path = self.folder.shots().join(&name);
        write_whole(&path, jpeg).map(|()| name)
    }

    /// Queues the subtrees that are new, children first, and returns the root's number.
    fn tree(&mut self, snapshot: &Snapshot) -> NodeId {
        let mut ids = vec![0; snapshot.widgets().len()];
        for (handle, widget) in snapshot.iter().rev() {
            let children = snapshot.children(handle).map(|child| ids[child.0]).collect();
            let start = self.unwritten.len();
            self.queue(&TraceLine::Node(Cow::Borrowed(widget), children));
            ids[handle.0] = match self.nodes.entry(Digest::default().bytes(&self.unwritten[start..])) {
                Entry::Vacant(new) => {
                    self.node_count += 1;
                    *new.insert(self.node_count - 1)
                }
                Entry::Occupied(known) => {
                    self.unwritten.truncate(start);
                    *known.get()
                }
            };
        }
        ids[Handle::ROOT.0]
    }

    fn queue(&mut self, line: &TraceLine<'_>) {
        serde_json::to_writer(&mut self.unwritten, line).expect("a line has only string keys");
        self.unwritten.push(b'\n');
    }

    fn write(&mut self, line: &TraceLine<'_>) -> Result<()> {
        self.queue(line);
        let written =
            self.failure.map_or_else(|| self.file.write_all(&self.unwritten), |kind| Err(kind.into()));
        self.failure = written.as_ref().err().map(io::Error::kind);
        self.unwritten.clear();
        written.map_err(|error| at(&self.folder.trace())(error))
    }
}
