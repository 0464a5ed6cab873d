//! The temporary folder that statewalk shares with a browser.
//!
//! A snap, as Ubuntu's Chromium and Firefox are, has a `/tmp` of its own. What it shares must lie in its folder in the home.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use tempfile::TempDir;

/// Ubuntu's scripts that lead to a snap are shorter than this.
const LONGEST_SCRIPT: u64 = 16 * 1024;

/// Whether a program is the snap of this name, or a link or a script that leads to it.
pub fn is_snap(program: &Path, name: &str) -> bool {
    let mut start = Vec::new();
    let _ = File::open(program).and_then(|file| file.take(LONGEST_SCRIPT).read_to_end(&mut start));
    let is_script =
        start.starts_with(b"#!") && String::from_utf8_lossy(&start).contains(&format!("/snap/bin/{name}"));
    let is_link =
        program.canonicalize().is_ok_and(|real| real.starts_with("/snap") || real.ends_with("bin/snap"));
    program.starts_with("/snap") || is_link || is_script
}

/// Makes a folder that this snap can use, or else one in the usual place. Dropping it removes it.
pub fn scratch_folder(snap: Option<&str>) -> io::Result<TempDir> {
    let shared =
        snap.zip(std::env::home_dir()).map(|(name, home)| home.join("snap").join(name).join("common"));
    shared.iter().try_for_each(fs::create_dir_all)?;
    tempfile::Builder::new().prefix("statewalk-").tempdir_in(shared.unwrap_or_else(std::env::temp_dir))
}
