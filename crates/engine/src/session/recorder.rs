//! What all workers write to: the trace, and the model and notes that grow with it.

use std::collections::BTreeSet;

use statewalk_model::{Model, ModelUpdate};
use statewalk_store::{StoreError, TraceWriter};
use statewalk_ui::text::mask;
use statewalk_ui::{Handle, Note, Snapshot, TraceEntry};

use super::provenance::DataProvenance;
use crate::settings::Warn;
use crate::{Result, Settings};

const MOST_NOTES_OF_A_KIND: usize = 20;

pub struct TraceRecorder<'a> {
    pub model: Model,
    pub provenance: DataProvenance,
    /// Whether the app has shown anything that a person could use.
    pub has_seen_controls: bool,
    pub notes: Vec<Note>,
    warn: Option<Warn>,
    /// Only exploring keeps a trace.
    writer: Option<&'a mut TraceWriter>,
    noted: BTreeSet<(String, String)>,
}

impl<'a> TraceRecorder<'a> {
    pub fn new(settings: &Settings, writer: Option<&'a mut TraceWriter>) -> Self {
        let mut model = Model::new(settings.abstraction);
        settings.prior.iter().for_each(|prior| model.inherit(prior));
        Self {
            model,
            provenance: DataProvenance::default(),
            has_seen_controls: false,
            notes: Vec::new(),
            warn: settings.warn.clone(),
            writer,
            noted: BTreeSet::new(),
        }
    }

    pub fn has_trace(&self) -> bool {
        self.writer.is_some()
    }

    pub(super) fn add_to_model(
        &mut self,
        entry: &TraceEntry,
        snapshot: Option<Snapshot>,
    ) -> Option<ModelUpdate> {
        if let Some(shown) = &snapshot {
            self.has_seen_controls |= shown.usable().next().is_some() || !shown[Handle::ROOT].keys.is_empty();
        }
        self.model.add(entry, snapshot)
    }

    /// Does nothing if no trace is kept.
    pub fn write(&mut self, lines: impl FnOnce(&mut TraceWriter) -> Result<(), StoreError>) -> Result<()> {
        Ok(self.writer.as_deref_mut().map_or(Ok(()), lines)?)
    }

    /// Notes that differ only in their data are one. Each blocked host has its own, however many there are.
    pub fn note(&mut self, note: Note) -> Result<()> {
        let names_host = note.kind == Note::BLOCKED_WRITE;
        let has_room =
            self.notes.iter().filter(|other| other.kind == note.kind).count() < MOST_NOTES_OF_A_KIND;
        let essence = if names_host { note.message.clone() } else { mask(&note.message) };
        if (has_room || names_host) && self.noted.insert((note.kind.clone(), essence)) {
            self.write(|writer| writer.note(&note))?;
            // Where there is a trace, the run's summary names these hosts.
            if let (Some(warn), true, None) = (&self.warn, names_host, &self.writer) {
                warn(&note.message);
            }
            self.notes.push(note);
        }
        Ok(())
    }
}
