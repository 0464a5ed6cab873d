//! The settings that several operations share, and the file that holds them.
//!
//! The caller's settings override those that a run or a suite has stored, and those override `statewalk.toml`. The
//! layers are merged by [`AppOptions::over`] and not by a library such as `figment`. Lists add up, a choice of browser
//! replaces four keys at once, and errors must point at a line without quoting it, so a library would save no code.

mod app;
mod file;
pub(crate) mod property;
pub(crate) mod secrets;

pub use app::{AppOptions, DesktopOptions};
pub(crate) use file::SettingsFile;
pub use file::{FILE_NAME, parse_duration};
pub use property::Formulas;

pub use crate::targets::TargetName;
