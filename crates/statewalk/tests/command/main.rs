//! The `statewalk` program as a user runs it, with a real browser.

mod accessibility;
mod account;
#[cfg(unix)]
mod action;
mod agreement;
mod any_system;
#[cfg(unix)]
mod browsers;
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
mod init;
mod jobs;
mod learning;
mod library;
mod map;
#[cfg(unix)]
mod mcp;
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
mod triage;
mod updating;
mod verdicts;
mod verifying;
mod views;
mod webdriver;
