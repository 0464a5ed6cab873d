//! A model of interaction logic, or a net, in a file.

use std::path::Path;

use statewalk_verify::fill::Model;
use statewalk_verify::{petri, pnml};

use crate::source::Source;
use crate::{Error, text_file};

/// Its ending counts in any letter case, and before a `.gz` too.
pub fn has_ending(file: &Path, ending: &str) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !file.is_dir() && name.trim_end_matches(".gz").ends_with(&format!(".{ending}"))
}

fn source(file: &Path) -> Result<Source, Error> {
    Ok(Source::new(file.display().to_string(), &text_file::read(file)?))
}

/// From a `.pnml` file as reference nets, and from any other as FILL-style text.
pub fn model(file: &Path) -> Result<Model, Error> {
    let (source, read) =
        (source(file)?, if has_ending(file, "pnml") { pnml::read_model } else { Model::read });
    read(source.text()).map_err(|fault| source.error(fault))
}

pub fn net(file: &Path) -> Result<petri::Net, Error> {
    let source = source(file)?;
    pnml::read_net(source.text()).map_err(|fault| source.error(fault))
}
