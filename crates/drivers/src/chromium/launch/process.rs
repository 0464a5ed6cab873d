//! Starts the browser's process, with a throw-away profile and a pipe to it.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::process::{Command, Stdio};

use itertools::Itertools;
use statewalk_ui::text::one_line;
use tempfile::TempDir;

use crate::chromium::connection::DevToolsConnection;
use crate::process::{Ending, Supervised};
use crate::scratch::{is_snap, scratch_folder};
use crate::web::network::dead_end_port;
use crate::web::{HAS_MOUSE, Settings};

const FLAGS: [&str; 30] = [
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    "--window-size=1280,860",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    "--deny-permission-prompts",
    "--use-fake-device-for-media-stream",
    HAS_MOUSE,
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-extensions",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-smooth-scrolling",
    "--disable-hang-monitor",
    // A container has 64 MB of shared memory, and a tab that runs out of it crashes.
    "--disable-dev-shm-usage",
    // On Windows, Chrome and Edge would start themselves again and lose the pipe.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    "--enable-features=NetworkServiceInProcess2",
    // The explorer navigates far faster than the limit that protects people.
    "--disable-ipc-flooding-protection",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    // Input to a frame in another process is routed by the last drawn picture, which lags behind a scroll.
    "--disable-site-isolation-trials",
    // Each of these makes a navigation start a process or keep a page alive, or holds input or its timers until a paint.
    // With the last, a Chrome on macOS that is killed leaves a clone of its bundle behind.
    "--disable-features=BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,PaintHolding,\
     IsolateSandboxedIframes,SpareRendererForSitePerProcess,Prerender2,HttpsUpgrades,Translate,MediaRouter,\
     OptimizationHints,AutofillServerCommunication,PasswordLeakDetection,WebUIOmniboxPopup,\
     WebUIOmniboxAimPopup,InitialWebUI,DeferRendererTasksAfterInput,MacAppCodeSignClone",
];

const NO_SANDBOX: &str = "No usable sandbox, as in a container or on Ubuntu since 23.10; install Google Chrome and give \
    --browser google-chrome, or for an app that you trust put browser-args = [\"--no-sandbox\"] in statewalk.toml";

/// Nothing in the browser may remember a value and offer it later, in a bubble over the page.
const PREFERENCES: &str = r#"{"credentials_enable_service": false, "net": {"network_prediction_options": 2},
    "profile": {"password_manager_leak_detection": false},
    "autofill": {"profile_enabled": false, "credit_card_enabled": false}}"#;

/// On Windows, a profile that lacks this answer tries to log on with an empty password. A few tries lock the account.
/// The time is in microseconds since 1601, and must be no earlier than the last change of the password: it is in 2101.
const LOCAL_STATE: &str =
    r#"{"password_manager": {"os_password_blank": false, "os_password_last_changed": "15780000000000000"}}"#;

pub struct BrowserProcess {
    /// Dropping it ends the browser.
    pub child: Option<Supervised>,
    /// A folder that is removed when the browser ends.
    pub scratch: TempDir,
}

impl BrowserProcess {
    /// Stands for a browser that someone else has started.
    pub fn none() -> io::Result<Self> {
        Ok(Self { child: None, scratch: scratch_folder(None)? })
    }

    pub fn start(executable: &Path, settings: &Settings) -> io::Result<(Self, DevToolsConnection)> {
        let scratch = scratch_folder(is_snap(executable, "chromium").then_some("chromium"))?;
        let profile = scratch.path().join("profile");
        fs::create_dir_all(profile.join("Default"))?;
        fs::write(profile.join("Default/Preferences"), PREFERENCES)?;
        fs::write(profile.join("Local State"), LOCAL_STATE)?;

        let mut command = Command::new(executable);
        command.args(FLAGS).args(chosen_flags(settings)?).args(&settings.arguments);
        command.arg(format!("--user-data-dir={}", profile.display()));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(scratch.path().join("log"))?);
        let ((commands_in, commands), (replies, replies_out)) = (io::pipe()?, io::pipe()?);
        pass_pipes(&mut command, &commands_in, &replies_out)?;
        let child = Supervised::spawn(&mut command, Ending::Kill { scratch: scratch.path() })?;
        Ok((Self { child: Some(child), scratch }, DevToolsConnection::over_pipes(commands, replies)))
    }

    /// The last thing that the browser wrote to its standard error.
    pub fn last_error(&self) -> String {
        let log = fs::read(self.scratch.path().join("log")).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        if log.contains("No usable sandbox") {
            return NO_SANDBOX.to_owned();
        }
        let mut lines = log.lines().rev().filter(|line| !line.trim().is_empty());
        let cause = lines.clone().find(|line| line.contains("FATAL") || line.contains("X server"));
        one_line(cause.or(lines.next()).unwrap_or("it gave no reason"), 300)
    }
}

fn chosen_flags(settings: &Settings) -> io::Result<Vec<String>> {
    #[cfg(unix)]
    let is_root = rustix::process::geteuid().is_root();
    #[cfg(windows)]
    let is_root = false;
    let switches = [
        (!settings.headed, "--headless"),
        (!settings.headed, "--disable-gpu"),
        (settings.insecure, "--ignore-certificate-errors"),
        (is_root, "--no-sandbox"),
        (settings.block_third_party, "--force-webrtc-ip-handling-policy=disable_non_proxied_udp"),
    ];
    let mut flags = switches.into_iter().filter(|(on, _)| *on).map(|(_, flag)| flag.to_owned()).collect_vec();
    if settings.block_third_party {
        let [server, bypassed] = proxy(settings)?;
        flags.extend([format!("--proxy-server={server}"), format!("--proxy-bypass-list={bypassed}")]);
    }
    Ok(flags)
}

/// The proxy that leads nowhere, and the hosts that go round it.
pub fn proxy(settings: &Settings) -> io::Result<[String; 2]> {
    let server = format!("http://127.0.0.1:{}", dead_end_port()?);
    Ok([server, format!("<-loopback>;{}", settings.hosts().join(";"))])
}

/// Gives the browser its ends of the pipes, as descriptors 3 and 4.
#[cfg(unix)]
fn pass_pipes(command: &mut Command, commands: &PipeReader, replies: &PipeWriter) -> io::Result<()> {
    use command_fds::{CommandFdExt, FdMapping};
    let mappings = vec![
        FdMapping { parent_fd: commands.try_clone()?.into(), child_fd: 3 },
        FdMapping { parent_fd: replies.try_clone()?.into(), child_fd: 4 },
    ];
    command.fd_mappings(mappings).map(drop).map_err(io::Error::other)
}

/// Gives the browser its ends of the pipes, as inherited handles. They must stay open until it has started.
#[cfg(windows)]
#[allow(unsafe_code)]
fn pass_pipes(command: &mut Command, commands: &PipeReader, replies: &PipeWriter) -> io::Result<()> {
    use std::os::windows::io::AsRawHandle;
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    let handles = [commands.as_raw_handle(), replies.as_raw_handle()];
    for handle in handles {
        // SAFETY: the handle belongs to a pipe that is borrowed, and so is open.
        if unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    command.arg(format!("--remote-debugging-io-pipes={},{}", handles[0] as usize, handles[1] as usize));
    Ok(())
}
