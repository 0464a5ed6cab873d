//! Making, finding and opening run folders. A folder that holds anything is never written to by a new run.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Result, StoreError, Trace, at};

/// Raised whenever an older statewalk would misread a run.
const FORMAT_VERSION: u32 = 1;

const MANIFEST: &str = "run.json";

#[derive(Serialize, Deserialize)]
struct Manifest<T> {
    format: u32,
    #[serde(flatten)]
    about: T,
}

#[derive(Clone, Debug)]
pub struct RunFolder {
    path: PathBuf,
    /// Whether this process makes the run, whose trace may then have nothing in it yet.
    pub(crate) is_starting: bool,
}

impl RunFolder {
    fn at(path: &Path) -> Self {
        Self { path: path.to_owned(), is_starting: false }
    }

    /// Fails as [`RunFolder::create`] would on a path that is taken, and changes nothing.
    pub fn check_free(path: &Path) -> Result<()> {
        match fs::read_dir(path).map(|mut entries| entries.next().is_some()) {
            Ok(true) => Err(StoreError::Occupied(path.to_owned())),
            Ok(false) => Ok(()),
            Err(_) if path.is_file() => Err(StoreError::NotAFolder(path.to_owned())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Err(error) => Err(at(path)(error)),
        }
    }

    /// Starts a run in a new or empty folder. `about` goes into the manifest.
    pub fn create(path: &Path, about: &impl Serialize) -> Result<Self> {
        Self::check_free(path)?;
        fs::create_dir_all(path).map_err(at(path))?;
        let manifest = path.join(MANIFEST);
        let text = serde_json::to_string_pretty(&Manifest { format: FORMAT_VERSION, about });
        let text = text.map_err(|error| at(&manifest)(error.into()))? + "\n";
        // Of two runs that race for one folder, only one can create this file.
        let mut file = File::create_new(&manifest).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => StoreError::Occupied(path.to_owned()),
            _ => at(&manifest)(error),
        })?;
        let written = file.write_all(text.as_bytes());
        written.inspect_err(|_| drop(fs::remove_file(&manifest))).map_err(at(&manifest))?;
        Ok(Self { path: path.to_owned(), is_starting: true })
    }

    /// The numbered folder under `parent` that comes after all that are there.
    pub fn next_path(parent: &Path) -> PathBuf {
        parent.join((last_number(parent) + 1).to_string())
    }

    /// Starts a run in the next numbered folder under `parent`.
    pub fn create_next(parent: &Path, about: &impl Serialize) -> Result<Self> {
        let mut number = last_number(parent);
        loop {
            number += 1;
            match Self::create(&parent.join(number.to_string()), about) {
                Err(StoreError::Occupied(_)) => {}
                result => return result,
            }
        }
    }

    pub fn open(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        if !path.join(MANIFEST).is_file() {
            return Err(StoreError::NotARun(path.to_owned()));
        }
        let folder = Self::at(path);
        let found: u64 = folder.about::<Version>()?.format.into();
        if found > FORMAT_VERSION.into() {
            return Err(StoreError::Newer { path: path.to_owned(), found, known: FORMAT_VERSION });
        }
        Ok(folder)
    }

    /// The run with the highest number under `parent`.
    pub fn latest(parent: &Path) -> Result<Self> {
        let latest = numbered(parent).filter(|(_, path)| path.join(MANIFEST).is_file()).max();
        Self::open(&latest.ok_or_else(|| StoreError::NoRuns(parent.to_owned()))?.1)
    }

    /// For going on with the run. One that was killed before its first line starts anew, but one that has a report
    /// once had a trace, and needs it.
    pub fn resumed(self) -> Result<Self> {
        if self.report().exists() || self.summary().exists() {
            Trace::read(&self)?;
        }
        Ok(Self { is_starting: true, ..self })
    }

    /// The folder to which a file belongs if that is a run, by the file's name alone.
    pub fn that_would_hold(file: &Path) -> Option<Self> {
        let mut around = file.ancestors().skip(1).take(2).map(Self::at);
        around.find(|run| run.files().iter().any(|own| own == file) || file.parent() == Some(&run.shots()))
    }

    /// All that a run may have, but for its screenshots.
    pub fn files(&self) -> [PathBuf; 5] {
        [self.path.join(MANIFEST), self.trace(), self.report(), self.summary(), self.lcov()]
    }

    /// What the run was created with.
    pub fn about<T: DeserializeOwned>(&self) -> Result<T> {
        let path = self.path.join(MANIFEST);
        let bytes = fs::read(&path).map_err(at(&path))?;
        serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes))
            .map_err(|error| StoreError::Damaged { path, line: error.line(), reason: error.to_string() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn report(&self) -> PathBuf {
        self.path.join("report.html")
    }

    pub fn summary(&self) -> PathBuf {
        self.path.join("summary.md")
    }

    pub fn lcov(&self) -> PathBuf {
        self.path.join("lcov.info")
    }

    /// Removes a run that never began. Files that others have put there stay.
    pub fn discard(self) {
        let _ = fs::remove_file(self.trace());
        let _ = fs::remove_file(self.path.join(MANIFEST));
        let _ = fs::remove_dir(self.shots()).and_then(|()| fs::remove_dir(&self.path));
    }

    /// A screenshot that a record names, if it is still there.
    pub fn shot(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.shots().join(Path::new(name).file_name()?)).ok()
    }

    pub(crate) fn shots(&self) -> PathBuf {
        self.path.join("shots")
    }

    pub(crate) fn trace(&self) -> PathBuf {
        self.path.join("trace.jsonl")
    }
}

fn last_number(parent: &Path) -> u64 {
    numbered(parent).map(|(number, _)| number).max().unwrap_or(0)
}

fn numbered(parent: &Path) -> impl Iterator<Item = (u64, PathBuf)> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
}
