//! The `statewalk` program as a user runs it, with a real browser.

mod checking;
#[cfg(target_os = "linux")]
mod desktop;
mod exploring;
mod generating;
mod measuring;
mod methods;
mod planning;
mod playwright;
#[cfg(unix)]
mod processes;
mod program;
mod refusals;
mod report;
mod smv;
mod specsharp;
mod testing;
mod views;
