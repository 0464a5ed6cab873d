//! The lines of `trace.jsonl`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use statewalk_ui::{
    CodeCoverage, Filmstrip, Finding, Note, RunStopReason, ScreenAudit, TraceEntry, Widget, WindowKind,
    is_default,
};

/// A subtree's number: how many `node` lines came before its own.
pub(crate) type NodeId = usize;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TraceLine<'a> {
    /// A widget and its children. Equal subtrees are written once.
    Node(Cow<'a, Widget>, Vec<NodeId>),
    /// The view is absent after a hang or a crash.
    Record(Cow<'a, TraceEntry>, Option<StoredSnapshot>),
    /// Replaces an earlier finding with the same id.
    Finding(Cow<'a, Finding>),
    /// The finding with this id proved to be none.
    Withdrawn(Cow<'a, str>),
    Film(Filmstrip),
    Note(Cow<'a, Note>),
    Audit(Cow<'a, ScreenAudit>),
    /// What one worker has run of the app's code.
    Coverage(CodeCoverage),
    End(RunEnd),
}

/// A line without what an editor may have put around it.
pub(crate) fn bare(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).trim_ascii()
}

/// A snapshot, with its tree by reference.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSnapshot {
    pub url: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub window: WindowKind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub back: bool,
    pub root: NodeId,
}

/// When and why exploring ended. Confirming and shrinking come after it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunEnd {
    pub stopped: RunStopReason,
    pub ms: u64,
}
