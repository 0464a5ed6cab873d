//! A model of interaction logic, or a net, in a file.

use std::path::Path;

use statewalk_nets::fill::Model;
use statewalk_nets::{petri, pnml};

use crate::Error;
use crate::source::Source;
use crate::text_file::has_ending;

/// From a `.pnml` file as reference nets, and from any other as FILL-style text.
pub fn model(file: &Path) -> Result<Model, Error> {
    let (source, read) =
        (Source::read(file)?, if has_ending(file, "pnml") { pnml::read_model } else { Model::read });
    read(source.text()).map_err(|fault| source.error(fault))
}

pub fn net(file: &Path) -> Result<petri::Net, Error> {
    let source = Source::read(file)?;
    pnml::read_net(source.text()).map_err(|fault| source.error(fault))
}
