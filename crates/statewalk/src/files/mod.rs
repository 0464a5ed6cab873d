//! Reads and writes the files that operations take and give. Each module knows one kind of file.

pub mod learned_model;
pub mod logs;
pub mod nets;
pub mod playwright;
pub mod run;
pub mod source;
pub mod suite;
pub mod text;
