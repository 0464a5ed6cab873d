//! What `init` writes. `checks/projects.py` tries that on real projects.

use crate::program::{TestWorkspace, in_project};

#[test]
fn init_writes_settings_that_hold_with_and_without_their_comments_and_never_replaces_any() {
    let workspace = TestWorkspace::new();
    workspace.write("my \"app\".html", "<button>Hello</button>");
    workspace.run(&["init", "my \"app\".html", "--json"]).json(0);
    workspace.run(&["explore", "--steps", "3", "--json"]).json(0);
    let written = workspace.read("statewalk.toml");
    workspace.run(&["init"]).refuses(2, &["there already"]);
    assert_eq!(workspace.read("statewalk.toml"), written);

    let live = written
        .lines()
        .skip(2)
        .map(|line| line.strip_prefix("# ").unwrap_or(line))
        .collect::<Vec<_>>()
        .join("\n");
    workspace.write("all.toml", &live);
    workspace.write("m.smv", "MODULE main VAR x : boolean; SPEC EF x");
    workspace.run(&["check", "m.smv", "--config", "all.toml", "--json"]).json(0);
    let schema = workspace.run(&["schema", "settings"]);
    assert_eq!(
        schema.out,
        in_project("docs/settings.schema.json"),
        "write it again with `statewalk schema settings`"
    );
    assert!(
        live.parse::<toml::Table>()
            .unwrap()
            .keys()
            .all(|key| schema.json(0)["properties"].get(key).is_some())
    );
}

#[test]
fn projects_get_their_command_and_address_and_keep_runs_out_of_git() {
    let vite = r#"{"scripts": {"dev": "vite --port 4100"}}"#;
    for (file, text, framework, target, start) in [
        ("package.json", vite, "Vite", "http://localhost:4100/", "npm run dev"),
        (
            "package.json",
            r#"{"scripts": {"dev": "next dev"}}"#,
            "Next",
            "http://localhost:3000/",
            "npm run dev",
        ),
        ("manage.py", "", "Django", "http://127.0.0.1:8000/", "manage.py runserver"),
        ("bin/rails", "", "Rails", "http://127.0.0.1:3000/", "rails server"),
    ] {
        let workspace = TestWorkspace::new();
        workspace.write(file, text);
        workspace.write(".gitignore", "dist");
        assert_eq!(workspace.run(&["init", "--json"]).json(0)["framework"], framework);
        let settings: toml::Table = workspace.read("statewalk.toml").parse().unwrap();
        assert_eq!(settings["target"].as_str(), Some(target));
        assert!(settings["start"].as_str().unwrap().contains(start), "{settings}");
        assert_eq!(workspace.read(".gitignore"), "dist\nstatewalk-out/\n");
        assert_eq!(workspace.files("").len(), 3, "nothing that was only offered is written");
    }

    let workspace = TestWorkspace::new();
    workspace.write("package.json", "{\"scripts\": ");
    workspace.run(&["init"]).refuses(2, &["package.json", "line 1"]);
    workspace.write("package.json", vite);
    workspace.run(&["init", "http://127.0.0.1:9000/", "--json"]).json(0);
    assert!(!workspace.read("statewalk.toml").contains("\nstart"), "that command serves another address");
}

#[test]
fn projects_get_a_workflow_at_the_top_of_their_repository_and_a_skill_and_no_file_is_replaced() {
    let workspace = TestWorkspace::new();
    for file in [".git/HEAD", "apps/web/.claude/settings.json", "pnpm-lock.yaml"] {
        workspace.write(file, "");
    }
    workspace.write("apps/web/package.json", r#"{"scripts": {"dev": "vite"}}"#);
    let init = || {
        let said = workspace
            .command(&["init", "--ci", "--skill"])
            .current_dir(workspace.path("apps/web"))
            .output()
            .unwrap();
        assert!(said.status.success());
    };
    init();
    let workflow = workspace.read(".github/workflows/statewalk.yml");
    for part in ["\"base/apps/web\"", "/head/apps/web/statewalk.toml", "pnpm install\n", "statewalk triage"] {
        assert!(workflow.contains(part), "{part} in {workflow}");
    }
    let skill = "apps/web/.claude/skills/statewalk/SKILL.md";
    assert!(
        workspace.read(skill).starts_with("---\nname: statewalk\n")
            && !workspace.path("apps/web/.agents").exists()
    );

    let own = [skill, "apps/web/statewalk.toml", ".github/workflows/statewalk.yml"];
    own.iter().for_each(|file| workspace.write(file, "# Mine"));
    init();
    assert_eq!(own.map(|file| workspace.read(file)), ["# Mine"; 3]);
}

#[test]
fn the_workflow_for_a_folder_of_pages_names_that_folder_in_each_checkout() {
    let workspace = TestWorkspace::new();
    workspace.write("my site/index.html", "");
    workspace.run(&["init", "my site", "--ci", "--json"]).json(0);
    assert_eq!(
        workspace.read(".github/workflows/statewalk.yml").matches(" --target './my site' ").count(),
        3
    );
}

#[cfg(unix)]
#[test]
fn a_person_at_a_terminal_is_asked_about_the_workflow_and_the_skill() {
    let workspace = TestWorkspace::new();
    workspace.write("manage.py", "");
    let script = "import os, pty, subprocess, sys; own, its = pty.openpty(); os.write(own, b'y\\nn\\n'); \
                  subprocess.run(sys.argv[1:], stdin=its, stderr=its, check=True)";
    let mut python = std::process::Command::new("python3");
    python.args(["-c", script, env!("CARGO_BIN_EXE_statewalk"), "init"]).current_dir(workspace.path(""));
    assert!(python.output().unwrap().status.success());
    assert_eq!(workspace.files(""), [".github/workflows/statewalk.yml", "manage.py", "statewalk.toml"]);
}
