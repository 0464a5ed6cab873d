//! Which browser is found, and how it is started. Scripts stand for those that are not here, and pass on to the real one.

use std::process::Command;

use crate::playwright::browser;
use crate::program::{ProgramOutput, TestWorkspace, page};

/// Runs statewalk with a home of its own, and with the workspace's `bin` as the only place for programs but a shell.
fn alone(workspace: &TestWorkspace, arguments: &[&str]) -> Command {
    for tool in ["sh", "rm", "sleep"] {
        workspace.write_script(&format!("bin/{tool}"), &format!("exec /bin/{tool} \"$@\""));
    }
    let mut command = workspace.command(arguments);
    command.env_clear().env("HOME", workspace.path("home")).env("PATH", workspace.path("bin"));
    command
}

/// A script that notes its arguments and the profile's `Local State`, and becomes the real browser.
fn write_browser(workspace: &TestWorkspace, name: &str, comment: &str) {
    let (path, real, notes) = (std::env::var("PATH").unwrap(), browser(workspace), workspace.path("started"));
    let note = "for each; do echo \"$each\"; done; cat \"${each#*=}/Local State\"";
    workspace.write_script(
        name,
        &format!("# {comment}\nPATH='{path}'\n({note}) >'{}'\nexec '{real}' \"$@\"", notes.display()),
    );
}

#[test]
fn a_browser_gets_what_windows_macos_and_containers_need_and_a_snap_a_folder_that_it_can_see() {
    let workspace = TestWorkspace::new();
    write_browser(&workspace, "bin/chromium-browser", "exec /snap/bin/chromium");
    let mut explore = alone(&workspace, &["explore", &page("sound.html"), "--steps", "2", "--json"]);
    ProgramOutput::from(explore.output().unwrap()).json(0);
    let started = workspace.read("started");
    let profile =
        format!("--user-data-dir={}", workspace.path("home/snap/chromium/common/statewalk-").display());
    for part in [
        "--disable-dev-shm-usage",
        "--do-not-de-elevate",
        "MacAppCodeSignClone",
        "\"os_password_blank\": false",
        &profile,
    ] {
        assert!(started.contains(part), "{part} in {started}");
    }
    assert_eq!(workspace.files("home/snap"), [""; 0]);
}

#[test]
fn a_download_of_playwright_is_used_and_with_no_browser_the_error_gives_a_command() {
    let workspace = TestWorkspace::new();
    let explore = || {
        ProgramOutput::from(
            alone(&workspace, &["explore", &page("sound.html"), "--steps", "2"]).output().unwrap(),
        )
    };
    let cache = if cfg!(target_os = "macos") { "home/Library/Caches" } else { "home/.cache" };
    // A browser in a fixed place comes first, and no variable hides it.
    let fixed = ["/opt/google/chrome/chrome", "/opt/microsoft/msedge", "/snap/bin/chromium", "/Applications"];
    let has_fixed = fixed.iter().any(|place| std::path::Path::new(place).exists());
    if !has_fixed {
        explore().refuses(3, &["no browser was found", "`npx playwright install --with-deps chromium`"]);
        workspace.write_script("bin/dnf", "");
        explore().refuses(3, &["`sudo dnf install chromium`"]);
    }
    let download =
        "ms-playwright/chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell";
    write_browser(&workspace, &format!("{cache}/{download}"), "");
    assert_eq!((explore().status, workspace.path("started").exists()), (0, !has_fixed));
}

#[test]
fn a_browser_that_has_no_sandbox_is_told_with_both_cures() {
    let workspace = TestWorkspace::new();
    workspace.write_script(
        "chromium",
        "echo '[FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox! If you are' >&2",
    );
    let said = workspace.run(&["explore", &page("sound.html"), "--browser", "./chromium"]);
    said.refuses(3, &["No usable sandbox", "--browser google-chrome", "browser-args"]);
}

#[test]
fn the_snap_of_firefox_is_driven_by_its_own_geckodriver_and_keeps_its_profile_in_the_home() {
    let workspace = TestWorkspace::new();
    workspace.write_script("bin/firefox", "exec /snap/bin/firefox \"$@\"");
    workspace.write_script("driver", &format!("echo \"$@\" >'{}'", workspace.path("started").display()));
    let mut explore = alone(&workspace, &["explore", &page("sound.html"), "--browser", "firefox"]);
    ProgramOutput::from(explore.env("GECKODRIVER", "./driver").output().unwrap())
        .refuses(3, &["cannot start"]);
    assert!(
        workspace
            .read("started")
            .contains(&format!("--profile-root {}", workspace.path("home/snap/firefox/common").display()))
    );
    let said = ProgramOutput::from(alone(&workspace, &["doctor", "--browser", "firefox"]).output().unwrap());
    assert!(said.out.contains("/snap/bin/geckodriver"), "{}", said.out);
}
