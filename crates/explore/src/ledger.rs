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

    /// Notes that differ only in their data are one.
    pub fn note(&mut self, note: Note) -> Result<()> {
        let of_its_kind = self.noted.iter().filter(|(kind, _)| *kind == note.kind).count();
        if of_its_kind < MOST_NOTES_OF_A_KIND && self.noted.insert((note.kind.clone(), mask(&note.message))) {
            self.write(|writer| writer.note(&note))?;
        }
        Ok(())
    }
}
