//! Reads and writes a suite's file, which holds its tests and says how its app is reached.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statewalk_store::{SuiteFile, with_updated_tests, write_whole};
use statewalk_ui::Suite;

use super::text;
use crate::Result;
use crate::settings::property::{Property, PropertyText, read_stored};
use crate::settings::{AppOptions, SettingsFile};
use crate::targets::{DesktopProgram, Target};

/// Its paths count from the suite's folder, so that the suite can be kept with the app.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct SuiteHeader {
    /// For an editor.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    pub target: Target,
    /// Commands, sign-in and scope, as the app flags give them. Secrets go by the names of their variables.
    #[serde(default)]
    pub app: AppOptions,
    /// Those of the run that it was made from. The settings file's take their place, if it has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<PropertyText>,
}

impl SuiteHeader {
    /// The properties that its tests are judged by.
    pub fn properties(&self, file: &SettingsFile) -> Result<Vec<Property>> {
        if file.properties.is_empty() {
            read_stored(&self.properties, "the stored property")
        } else {
            Ok(file.properties.clone())
        }
    }

    fn with_paths(mut self, change: impl Fn(&Path) -> PathBuf) -> Self {
        let own = match &mut self.target {
            Target::Files(path) | Target::Program(DesktopProgram { folder: path, .. }) => Some(path),
            _ => None,
        };
        let paths = own.into_iter().chain(&mut self.app.storage_state).chain(self.app.desktop.paths_mut());
        paths.for_each(|path| *path = change(path));
        self
    }
}

/// A regression suite for statewalk.
#[derive(JsonSchema)]
#[schemars(rename = "statewalk suite")]
#[expect(dead_code, reason = "it only describes the file")]
struct SuiteSchema {
    /// The version of this format.
    #[schemars(range(min = 1, max = 2))]
    format: u32,
    #[serde(flatten)]
    header: SuiteHeader,
    #[serde(flatten)]
    suite: Suite,
}

pub fn schema() -> serde_json::Value {
    schemars::schema_for!(SuiteSchema).into()
}

fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut existing = path
        .ancestors()
        .filter_map(|outer| Some(dunce::canonicalize(outer).ok()?.join(path.strip_prefix(outer).ok()?)));
    existing.next().map_or(path.clone(), |real| real.components().collect())
}

fn folder_of(file: &Path) -> PathBuf {
    real_path(file).parent().map(Path::to_owned).unwrap_or_default()
}

/// The path relative to the folder of `file`, with `/` on every system.
pub fn relative_to(file: &Path, path: &Path) -> PathBuf {
    let relative = pathdiff::diff_paths(real_path(path), folder_of(file)).unwrap_or_else(|| path.to_owned());
    let relative = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if relative.is_empty() { ".".into() } else { relative.into() }
}

pub fn read(file: &Path) -> Result<(SuiteHeader, Suite)> {
    if file.is_dir() {
        let shown = file.display();
        return Err(usage!(
            "{shown} is a folder, and no suite; `statewalk generate {shown} --out FILE` makes one of a run"
        ));
    }
    let SuiteFile::<SuiteHeader> { about, suite } = SuiteFile::parse(&text::read(file)?, file)?;
    Ok((about.with_paths(|path| real_path(&folder_of(file).join(path))), suite))
}

pub fn write(file: &Path, header: SuiteHeader, suite: Suite) -> Result<()> {
    let (target, app) = (header.target.without_secrets(), header.app.without_secrets());
    let about = SuiteHeader { target, app, ..header }.with_paths(|path| relative_to(file, path));
    Ok(write_whole(file, SuiteFile { about, suite }.text())?)
}

/// Changes only the tests that differ. All else stays, even a secret that the user has put there.
pub fn update(file: &Path, suite: &Suite) -> Result<()> {
    let damaged = |error| usage!("{} has changed while its tests ran: {error}", file.display());
    Ok(write_whole(file, with_updated_tests(&text::read_verbatim(file)?, suite).map_err(damaged)?)?)
}

/// Refuses to replace anything but a suite. Returns the `$schema` of the suite that is there.
pub fn check_free(file: &Path) -> Result<Option<String>> {
    let holds_nothing = !file.is_dir() && std::fs::metadata(file).map_or(true, |about| about.len() == 0);
    if holds_nothing {
        return Ok(None);
    }
    let taken = |_| usage!("{} is there already, and is no suite; give --out another name", file.display());
    Ok(read(file).map_err(taken)?.0.schema)
}
