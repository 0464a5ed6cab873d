//! The `statewalk` program as a user runs it, with a real browser.

mod exploring;
#[cfg(unix)]
mod methods;
mod processes;
mod program;
mod refusals;
