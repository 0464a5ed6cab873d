//! The `statewalk` program. It reaches the library only through its public items.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
