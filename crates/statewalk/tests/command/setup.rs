//! Setting statewalk up, its manners at a terminal and in a pipe, and the order of its crates.

use std::process::{Command, Stdio};

use crate::program::{ProgramOutput, ROOT, TestWorkspace, in_project, page};

#[test]
fn completions_complete_and_each_command_has_a_manual_page() {
    let workspace = TestWorkspace::new();
    workspace.write("own.bash", workspace.run(&["completions", "bash"]).out);
    let script = "source own.bash; COMP_WORDS=(statewalk explore --resu) COMP_CWORD=2; _statewalk statewalk --resu explore; echo $COMPREPLY";
    assert_eq!(
        ProgramOutput::from(
            Command::new("bash").args(["-c", script]).current_dir(workspace.path("")).output().unwrap()
        )
        .out,
        "--resume\n"
    );
    workspace.run(&["man", "--out", "man", "--json"]).json(0);
    assert!(
        workspace.read("man/statewalk.1").contains("statewalk\\-explore(1)")
            && workspace.read("man/statewalk-explore.1").contains("\\-\\-resume")
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (workspace, broken) = (TestWorkspace::new(), page("broken.html"));
    for (arguments, status) in [
        (&["schema"][..], 0),
        (&["--help"], 0),
        (&["man"], 0),
        (&["explore", &broken, "--fail-fast"], 1),
        (&["report", "none"], 2),
    ] {
        let [out, err] = [(); 2].map(|()| Stdio::from(std::io::pipe().unwrap().1));
        assert_eq!(
            workspace.command(arguments).stdout(out).stderr(err).status().unwrap().code(),
            Some(status),
            "{arguments:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn colour_is_for_a_terminal_that_has_not_declined_it() {
    let (workspace, colour) = (TestWorkspace::new(), regex::Regex::new("\u{1b}\\[[0-9;]*m").unwrap());
    let at_terminal = |arguments: &[&str], no_color: &str| {
        let mut python = Command::new("python3");
        python
            .args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])", env!("CARGO_BIN_EXE_statewalk")])
            .args(arguments);
        python
            .current_dir(workspace.path(""))
            .envs([("TERM", "xterm"), ("NO_COLOR", no_color)])
            .stdin(Stdio::null());
        ProgramOutput::from(python.output().unwrap()).out
    };
    assert!(colour.is_match(&at_terminal(&["--help"], "")));
    for arguments in [&["--help"][..], &["nonsense"], &["explore", &page("broken.html"), "--fail-fast"]] {
        let (shown, piped) = (at_terminal(arguments, "1"), workspace.run(arguments));
        assert!(shown.contains("statewalk") && !colour.is_match(&shown), "{shown:?}");
        assert!(!format!("{}{}", piped.out, piped.err).contains(['\u{1b}', '\r']));
    }
}

#[test]
fn a_crate_uses_only_those_below_it_in_the_architecture() {
    let page = in_project("docs/architecture.md");
    let table = page.split("## Crates").nth(1).unwrap().split("\n## ").next().unwrap();
    let order: Vec<&str> =
        table.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    assert_eq!(
        order.len() + 1,
        std::fs::read_dir(format!("{ROOT}/crates")).unwrap().count(),
        "all but testkit"
    );
    for (place, name) in order.iter().enumerate() {
        let manifest: toml::Table = in_project(&format!("crates/{name}/Cargo.toml")).parse().unwrap();
        for used in manifest["dependencies"]
            .as_table()
            .unwrap()
            .keys()
            .filter_map(|key| key.strip_prefix("statewalk-"))
        {
            assert!(
                order[place + 1..].contains(&used) && (used != "drivers" || *name == "statewalk"),
                "{name} uses {used}"
            );
        }
    }
}

#[test]
fn every_module_that_the_page_of_papers_names_is_there() {
    let page = in_project("docs/papers.md");
    let modules: Vec<_> = page
        .lines()
        .filter_map(|row| row.rsplit('|').nth(1))
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .collect();
    let is_there = |module: &str| {
        std::path::Path::new(&format!("{ROOT}/crates/{}", module.replacen('/', "/src/", 1))).exists()
    };
    assert!(
        modules.len() > 30 && modules.iter().all(|module| is_there(module)),
        "{:?}",
        modules.iter().find(|module| !is_there(module))
    );
}
