//! What must work on Linux, macOS and Windows alike. These tests need only a browser.

use crate::program::{ProgramOutput, TestWorkspace, page};

#[test]
fn a_bug_is_found_and_then_seen_fixed_and_no_profile_is_left() {
    let workspace = TestWorkspace::new();
    workspace.write("temporary/keep", "");
    let mut explore = workspace.command(&["explore", &page("broken.html"), "--fail-fast", "--json"]);
    explore.envs(["TMPDIR", "TMP"].map(|name| (name, workspace.path("temporary"))));
    let answer = ProgramOutput::from(explore.output().unwrap()).json(1);
    let left =
        std::fs::read_dir(workspace.path("temporary")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(left.filter(|name| name.to_string_lossy().starts_with("statewalk-")).count(), 0);
    let id = answer["findings"][0]["id"].as_str().unwrap();
    assert_eq!(
        workspace.run(&["replay", id, "--target", &page("mended.html"), "--json"]).json(0)["outcome"],
        "fixed"
    );
}

#[test]
fn a_command_keeps_its_double_quotes() {
    let workspace = TestWorkspace::new();
    let reset = "echo restored> \"two words.txt\"";
    workspace.run(&["explore", &page("sound.html"), "--steps", "2", "--reset", reset, "--json"]).json(0);
    assert_eq!(workspace.read("two words.txt").trim(), "restored");
}

#[test]
fn the_deepest_formula_fits_the_small_main_stack_of_windows() {
    let workspace = TestWorkspace::new();
    workspace.write(
        "deep.smv",
        format!("MODULE main VAR x : boolean; SPEC {}x{}", "EF (".repeat(490), ")".repeat(490)),
    );
    let mut check = workspace.command(&["check", "deep.smv", "--json"]);
    if cfg!(unix) {
        check = std::process::Command::new("sh");
        check.args([
            "-c",
            "ulimit -s 256; exec \"$0\" check deep.smv --json",
            env!("CARGO_BIN_EXE_statewalk"),
        ]);
    }
    ProgramOutput::from(check.current_dir(workspace.path("")).output().unwrap()).json(0);
}
