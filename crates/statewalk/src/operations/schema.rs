//! `schema`: describes the files that people edit.

use crate::files::suite;
use crate::settings::SettingsFile;

/// The files that have a JSON Schema.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum SchemaName {
    Suite,
    Settings,
}

pub fn schema(of: SchemaName) -> serde_json::Value {
    match of {
        SchemaName::Suite => suite::schema(),
        SchemaName::Settings => schemars::schema_for!(SettingsFile).into(),
    }
}
