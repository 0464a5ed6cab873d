//! The `statewalk` program as a user runs it, with a real browser.

mod accessibility;
mod account;
mod agreement;
mod checking;
mod commands;
#[cfg(target_os = "linux")]
mod desktop;
mod enduring;
mod excuses;
mod exploring;
mod files;
mod fresh_server;
mod generating;
mod jobs;
mod learning;
mod library;
mod map;
mod measuring;
mod methods;
mod order;
mod other_hosts;
mod outages;
mod outputs;
mod planning;
mod platforms;
mod playwright;
#[cfg(unix)]
mod processes;
mod program;
#[cfg(target_os = "linux")]
mod recording;
mod refusals;
mod report;
#[cfg(target_os = "linux")]
mod screen;
mod secrets;
mod setup;
mod silent_failures;
mod smv;
mod specsharp;
mod testing;
mod updating;
mod verdicts;
mod verifying;
mod views;
