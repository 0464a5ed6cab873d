//! The two steps of the GitHub Action.

use std::process::Command;

use crate::program::{ProgramOutput, ROOT, TestWorkspace, in_project, page};

#[test]
fn the_step_of_the_action_explores_and_tests_and_takes_its_inputs_as_text() {
    let (workspace, folder) =
        (TestWorkspace::new(), std::path::Path::new(env!("CARGO_BIN_EXE_statewalk")).parent().unwrap());
    workspace.write("a $(b).html", "<button onclick='null.x'>Fail</button>");
    workspace.write("suite.json", in_project("crates/statewalk/tests/stored/suite-1.json"));
    let step = |inputs: &[(&str, &str)]| {
        let mut step = Command::new(format!("{ROOT}/.github/action.sh"));
        step.current_dir(workspace.path(""))
            .env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
        ProgramOutput::from(
            step.env("GITHUB_STEP_SUMMARY", "page.md").envs(inputs.iter().copied()).output().unwrap(),
        )
        .status
    };
    assert_eq!(
        step(&[
            ("COMMAND", "explore"),
            ("TARGET", "a $(b).html"),
            ("OUT", "a run"),
            ("ARGUMENTS", "--steps\n5")
        ]),
        1
    );
    assert!(
        workspace.read("page.md").contains("TypeError")
            && workspace.read("a run/junit.xml").contains("<failure")
    );
    assert_eq!(
        step(&[
            ("COMMAND", "test"),
            ("TARGET", &page("broken.html")),
            ("SUITE", "suite.json"),
            ("OUT", "tested")
        ]),
        0
    );
    assert!(workspace.path("tested/report.html").exists() && workspace.path("tested/junit.xml").exists());
}

#[test]
fn the_action_takes_the_browser_that_the_runner_names() {
    let workspace = TestWorkspace::new();
    workspace.write_script("bin/statewalk", "echo \"$CHROME\"");
    let mut step = Command::new(format!("{ROOT}/.github/action.sh"));
    step.env("PATH", format!("{}:/usr/bin:/bin", workspace.path("bin").display())).env_remove("CHROME");
    step.envs([("COMMAND", "explore"), ("OUT", "run"), ("CHROME_BIN", "/bin/sh")]);
    assert_eq!(ProgramOutput::from(step.output().unwrap()).out, "/bin/sh\n");
}

#[cfg(target_os = "linux")]
#[test]
fn the_action_takes_its_program_from_a_release_whose_checksum_fits() {
    let (workspace, version) = (TestWorkspace::new(), env!("CARGO_PKG_VERSION"));
    let name = format!("statewalk-{version}-aarch64-unknown-linux-gnu");
    let release = format!("site/us/statewalk/releases/download/v{version}");
    workspace.write_script(&format!("{release}/{name}/bin/statewalk"), "echo released");
    let pack = format!("tar -czf {name}.tar.gz {name} && sha256sum *.gz >SHA256SUMS");
    assert!(
        Command::new("sh")
            .args(["-c", &pack])
            .current_dir(workspace.path(&release))
            .status()
            .unwrap()
            .success()
    );
    let site = statewalk_testkit::StaticSite::serve(workspace.path("site"));
    let install = |folder: &str| {
        let mut step = Command::new(format!("{ROOT}/.github/install.sh"));
        step.env_clear().envs([("PATH", "/usr/bin:/bin"), ("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "ARM64")]);
        step.envs([("GITHUB_ACTION_PATH", ROOT), ("REPOSITORY", "us/statewalk")]);
        step.env("GITHUB_SERVER_URL", site.url("").trim_end_matches('/'))
            .env("RUNNER_TEMP", workspace.path(folder));
        step.env("GITHUB_PATH", workspace.path(&format!("{folder}.path"))).output().unwrap().status.success()
    };
    assert!(install("first"));
    let program = format!("{}/statewalk", workspace.read("first.path").trim());
    assert_eq!(Command::new(program).output().unwrap().stdout, b"released\n");
    workspace.write(&format!("{release}/SHA256SUMS"), format!("{:064}  {name}.tar.gz\n", 0));
    assert!(!install("second") && workspace.read("second.path").is_empty());
}
