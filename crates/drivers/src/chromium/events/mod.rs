//! What the browser's events say. Each module keeps its own state, and none of them sends a command.

pub mod console;
pub mod interception;
pub mod network;
pub mod recorder;
pub mod scripts;
pub mod targets;
