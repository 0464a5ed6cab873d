//! The settings that several operations share, and the file that holds them.
//!
//! The caller's settings override those that a run or a suite has stored, and those override `statewalk.toml`. The
//! layers are merged by [`AppOptions::over`] and not by a library such as `figment`. Lists add up, a choice of browser
//! replaces four keys at once, and errors must point at a line without quoting it, so a library would save no code.

mod app;
mod file;
pub(crate) mod property;
pub(crate) mod secrets;

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};

pub use crate::targets::TargetName;
pub use app::{AppOptions, BrowserOptions, DesktopOptions};
pub(crate) use file::SettingsFile;
pub use file::{FILE_NAME, parse_duration, settings_file};
pub use property::Formulas;

/// Parses a flag whose values are the variants of a lower crate's enum.
pub(crate) fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

/// The settings that no flag has changed.
pub(crate) fn flag_defaults<T: clap::Args>() -> T {
    let command = T::augment_args(clap::Command::new("defaults")).ignore_errors(true);
    T::from_arg_matches(&command.get_matches_from(["defaults"])).expect("every field has a default")
}

pub(crate) fn parse_share(text: &str) -> Result<f64, &'static str> {
    let value =
        text.strip_suffix('%').map_or(text.parse(), |percent| percent.parse().map(|own: f64| own / 100.0));
    value.ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("write a share from 0 to 1, or one like 20%")
}
