//! A stored suite: its tests, and how its app is reached.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statewalk_store::{SuiteFile, write_whole};
use statewalk_ui::Suite;

use crate::config::Config;
use crate::options::AppOptions;
use crate::property::{Property, Written};
use crate::source::Source;
use crate::target::{Program, Target};
use crate::{Error, text_file};

/// Its paths count from the suite's folder, so that the suite can be kept with the app.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Reach {
    /// For an editor.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    pub target: Target,
    /// Commands, sign-in and scope, as the app flags give them. Secrets go by the names of their variables.
    #[serde(default)]
    pub app: AppOptions,
    /// Those of the run that it was made from. The settings file's take their place, if it has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<Written>,
}

impl Reach {
    /// The properties that its tests are judged by.
    pub fn properties(&self, config: &Config) -> Result<Vec<Property>, Error> {
        if !config.properties.is_empty() {
            return Ok(config.properties.clone());
        }
        self.properties
            .iter()
            .map(|written| written.read(|text| Source::new("the stored property", text)))
            .collect()
    }

    fn with_paths(mut self, change: impl Fn(&Path) -> PathBuf) -> Self {
        let own = match &mut self.target {
            Target::Files(path) | Target::Program(Program { folder: path, .. }) => Some(path),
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
struct Schema {
    /// The version of this format.
    #[schemars(range(min = 1, max = 1))]
    format: u32,
    #[serde(flatten)]
    reach: Reach,
    #[serde(flatten)]
    suite: Suite,
}

pub fn schema() -> serde_json::Value {
    schemars::schema_for!(Schema).into()
}

fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut existing = path
        .ancestors()
        .filter_map(|outer| Some(outer.canonicalize().ok()?.join(path.strip_prefix(outer).ok()?)));
    existing.next().map_or(path.clone(), |real| real.components().collect())
}

fn folder_of(file: &Path) -> PathBuf {
    real(file).parent().map(Path::to_owned).unwrap_or_default()
}

/// The way to `path` from the folder of `file`, with `/` on every system.
pub fn beside(file: &Path, path: &Path) -> PathBuf {
    let way = pathdiff::diff_paths(real(path), folder_of(file)).unwrap_or_else(|| path.to_owned());
    let way = way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if way.is_empty() { ".".into() } else { way.into() }
}

pub fn read(file: &Path) -> Result<(Reach, Suite), Error> {
    if file.is_dir() {
        let shown = file.display();
        return Err(Error::usage(format!(
            "{shown} is a folder, and no suite; `statewalk generate {shown} --out FILE` makes one of a run"
        )));
    }
    let SuiteFile::<Reach> { about, suite } = SuiteFile::parse(&text_file::read(file)?, file)?;
    Ok((about.with_paths(|path| real(&folder_of(file).join(path))), suite))
}

pub fn write(file: &Path, reach: Reach, suite: Suite) -> Result<(), Error> {
    rewrite(
        file,
        Reach { target: reach.target.without_secrets(), app: reach.app.without_secrets(), ..reach },
        suite,
    )
}

/// Keeps all that the file had, even a secret that the user has put there.
pub fn rewrite(file: &Path, reach: Reach, suite: Suite) -> Result<(), Error> {
    let about = reach.with_paths(|path| beside(file, path));
    Ok(write_whole(file, SuiteFile { about, suite }.text())?)
}

/// Only a suite is ever replaced by one. Returns what that one says of its schema.
pub fn check_free(file: &Path) -> Result<Option<String>, Error> {
    let holds_nothing = !file.is_dir() && std::fs::metadata(file).map_or(true, |about| about.len() == 0);
    if holds_nothing {
        return Ok(None);
    }
    let taken = |_| {
        Error::usage(format!("{} is there already, and is no suite; give --out another name", file.display()))
    };
    Ok(read(file).map_err(taken)?.0.schema)
}
