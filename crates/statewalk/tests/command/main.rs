//! The `statewalk` program as a user runs it, with a real browser.

mod exploring;
mod generating;
mod measuring;
mod methods;
mod playwright;
#[cfg(unix)]
mod processes;
mod program;
mod refusals;
mod testing;
