//! The drivers: each turns one kind of app into the snapshots, actions and signals of `statewalk-ui`.
//!
//! A driver knows how to see and act, and nothing about what to do next or what counts as a failure.

pub mod chromium;
#[cfg(target_os = "linux")]
pub mod linux;
mod page;
pub mod process;
