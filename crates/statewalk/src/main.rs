//! The `statewalk` program. It reaches the library only through its public items.

mod cli;
mod mcp;

use std::process::ExitCode;
use std::{panic, thread};

/// For each thread that runs an operation. A formula may nest 1,000 deep, and the main thread has only 1 MB on Windows.
const STACK_SIZE: usize = 16 << 20;

fn main() -> ExitCode {
    let command = thread::Builder::new().name("main".to_owned()).stack_size(STACK_SIZE).spawn(cli::main);
    command.expect("a thread can be started").join().unwrap_or_else(|cause| panic::resume_unwind(cause))
}
