//! `init` and `schema`: write a first settings file, and describe the files that people edit.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::{TextOutput, WrittenFile};
use crate::Result;
use crate::files::suite;
use crate::settings::{SettingsFile, TargetName};

const TEMPLATE: &str = include_str!("../settings/statewalk.toml");
const TEMPLATE_TARGET: &str = "# target = \"http://127.0.0.1:3000/\"";

/// The files that have a JSON Schema.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum SchemaName {
    Suite,
    Settings,
}

/// Writes the usual settings as comments. A file that is already there is left alone.
pub fn init(path: &Path, target: Option<&str>) -> Result<TextOutput> {
    let mut text = TEMPLATE.to_owned();
    if let Some(target) = target {
        TargetName::Location(target.to_owned()).resolve(path.parent().unwrap_or(Path::new("")))?;
        text = text.replacen(TEMPLATE_TARGET, &format!("target = {}", toml::Value::from(target)), 1);
    }
    let out = WrittenFile(path.to_owned());
    match File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => {
            Ok(TextOutput::File { message: format!("Wrote {out}. `statewalk explore` reads it."), out })
        }
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            Err(usage!("{out} is there already, and is left as it is"))
        }
        Err(error) => Err(environment!("cannot write {out}: {error}")),
    }
}

pub fn schema(of: SchemaName) -> serde_json::Value {
    match of {
        SchemaName::Suite => suite::schema(),
        SchemaName::Settings => schemars::schema_for!(SettingsFile).into(),
    }
}
