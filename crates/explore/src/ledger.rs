//! What all workers write to: the trace, and what is drawn from it as it grows.

use std::collections::BTreeSet;

use statewalk_model::Model;
use statewalk_store::{StoreError, TraceWriter};
use statewalk_ui::Note;
use statewalk_ui::text::mask;

use crate::invariants::Names;
use crate::provenance::Provenance;
use crate::{Result, Settings};

const MOST_NOTES_OF_A_KIND: usize = 20;

pub struct Ledger<'a> {
    pub model: Model,
    pub provenance: Provenance,
    pub names: Names,
    /// Whether the app has shown anything that a person could use.
    pub has_seen_controls: bool,
    pub notes: Vec<Note>,
    warn: Option<fn(&str)>,
    /// A replay has none.
    writer: Option<&'a mut TraceWriter>,
    noted: BTreeSet<(String, String)>,
}

impl<'a> Ledger<'a> {
    pub fn new(settings: &Settings, writer: Option<&'a mut TraceWriter>) -> Self {
        let mut model = Model::new(settings.abstraction);
        settings.prior.iter().for_each(|prior| model.inherit(prior));
        Self {
            model,
            provenance: Provenance::default(),
            names: Names::default(),
            has_seen_controls: false,
            notes: Vec::new(),
            warn: settings.warn,
            writer,
            noted: BTreeSet::new(),
        }
    }

    pub fn is_written(&self) -> bool {
        self.writer.is_some()
    }

    pub fn write(&mut self, lines: impl FnOnce(&mut TraceWriter) -> Result<(), StoreError>) -> Result<()> {
        Ok(self.writer.as_deref_mut().map_or(Ok(()), lines)?)
    }

    /// Notes that differ only in their data are one. Each host that was kept from has its own, however many there are.
    pub fn note(&mut self, note: Note) -> Result<()> {
        let names_host = note.kind == Note::BLOCKED_WRITE;
        let has_room =
            self.notes.iter().filter(|other| other.kind == note.kind).count() < MOST_NOTES_OF_A_KIND;
        let essence = if names_host { note.message.clone() } else { mask(&note.message) };
        if (has_room || names_host) && self.noted.insert((note.kind.clone(), essence)) {
            self.write(|writer| writer.note(&note))?;
            // A run's summary names them.
            if let (Some(warn), true, None) = (self.warn, names_host, &self.writer) {
                warn(&note.message);
            }
            self.notes.push(note);
        }
        Ok(())
    }
}
