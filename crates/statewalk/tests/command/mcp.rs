//! `mcp`, as the official client for TypeScript uses it. The cases are in `tests/mcp`, and `npm ci` installs the client.

use std::process::Command;

use crate::program::ProgramOutput;

fn run_cases(file: &str) {
    let mut node = Command::new("node");
    node.arg(format!("{}/tests/mcp/{file}", env!("CARGO_MANIFEST_DIR")));
    let said = ProgramOutput::from(node.env("STATEWALK", env!("CARGO_BIN_EXE_statewalk")).output().unwrap());
    assert!(said.status == 0 && said.out.contains(" fail 0"), "{}{}", said.out, said.err);
}

#[test]
fn an_agent_finds_a_bug_sees_it_fixed_and_keeps_a_suite() {
    run_cases("working.mjs");
}

#[test]
fn a_call_that_is_cancelled_or_left_ends_and_keeps_its_run() {
    run_cases("ending.mjs");
}

#[test]
fn bad_calls_are_told_why_and_the_guards_hold() {
    run_cases("guards.mjs");
}
