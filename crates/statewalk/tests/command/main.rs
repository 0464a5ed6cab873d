//! The `statewalk` program as a user runs it, with a real browser.

#[cfg(target_os = "linux")]
mod desktop;
mod exploring;
mod generating;
mod measuring;
mod methods;
mod playwright;
#[cfg(unix)]
mod processes;
mod program;
mod refusals;
mod specsharp;
mod testing;
mod views;
