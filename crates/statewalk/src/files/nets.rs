//! Reads a model of interaction logic, or a Petri net.

use std::path::Path;

use statewalk_nets::fill::FillModel;
use statewalk_nets::{petri, pnml};

use super::source::SourceText;
use super::text::has_extension;
use crate::{Context, Result};

/// A `.pnml` file is read as reference nets, and any other as FILL-style text.
pub fn read_logic(file: &Path, context: &Context) -> Result<FillModel> {
    let parser = if has_extension(file, "pnml") { pnml::read_model } else { FillModel::read };
    SourceText::read(file, context)?.parse(parser)
}

pub fn read_net(file: &Path, context: &Context) -> Result<petri::PetriNet> {
    SourceText::read(file, context)?.parse(pnml::read_net)
}
