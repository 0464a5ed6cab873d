//! Finds out whether a process, or any that it has started, has work to do right now.

use std::fs;
use std::path::PathBuf;

/// Java compiles and collects beside the program, and nothing that is shown waits for that.
const BACKGROUND: [&str; 4] = ["(C1 Compiler", "(C2 Compiler", "(G1 ", "(VM Periodic"];

fn threads(process: &str) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten().map(|thread| thread.path())
}

/// The process and all below it.
pub fn process_tree(process: u32) -> Vec<String> {
    let (mut all, mut searched) = (vec![process.to_string()], 0);
    while searched < all.len() {
        for children in
            threads(&all[searched]).filter_map(|thread| fs::read_to_string(thread.join("children")).ok())
        {
            all.extend(children.split_whitespace().map(str::to_owned));
        }
        searched += 1;
    }
    all
}

/// A thread that waits for the processor or the disk counts, so a busy machine only makes the wait longer.
pub fn is_working(process: &str) -> bool {
    threads(process).filter_map(|thread| fs::read_to_string(thread.join("stat")).ok()).any(|stat| {
        let is_running = stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with(['R', 'D']));
        is_running && !BACKGROUND.iter().any(|name| stat.contains(name))
    })
}
