//! Runs the user's `--start` and `--reset` commands. Neither they nor their children outlive statewalk.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::net::TcpStream;
use std::process::{ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use statewalk_drivers::process::{Ending, Supervised, shell};
use statewalk_engine::{HIDDEN, ServerReset};
use statewalk_ui::Cancel;
use statewalk_ui::text::one_line;
use url::Url;

use crate::Result;
use crate::settings::secrets;

/// How long a server may take to listen, or a reset to end.
const LIMIT: Duration = Duration::from_secs(120);
const SLACK: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);

/// A running command, whose output is kept in case it fails.
pub struct HookProcess {
    child: Supervised,
    output: File,
    /// The secrets in its command line, which its output may repeat.
    secrets: Vec<String>,
}

impl HookProcess {
    fn spawn(line: &str) -> io::Result<Self> {
        let output = tempfile::tempfile()?;
        let mut command = shell(line);
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
        let secrets = secrets::secrets_in(line).map(str::to_owned).collect();
        Ok(Self { child: Supervised::spawn(&mut command, Ending::Ask)?, output, secrets })
    }

    /// Waits until `is_done`, which gets the exit status once the command has succeeded. The error says what happened
    /// instead. Once the run's time is over, the wait lasts no longer than `due`.
    fn wait(
        &mut self,
        cancel: &Cancel,
        due: Duration,
        is_done: impl Fn(Option<ExitStatus>) -> bool,
    ) -> Result<(), String> {
        let began = Instant::now();
        loop {
            let fault = match self.child.status() {
                Some(status) if !status.success() => format!("it ended with {status}"),
                status if is_done(status) || cancel.is_interrupted() => return Ok(()),
                _ if cancel.is_overdue() && began.elapsed() > due => {
                    "the run's time was up before it ended".to_owned()
                }
                _ if began.elapsed() > LIMIT => format!("{} s went by", LIMIT.as_secs()),
                _ => {
                    sleep(POLL);
                    continue;
                }
            };
            return Err(fault + &self.output_tail());
        }
    }

    fn output_tail(&mut self) -> String {
        let mut end = Vec::new();
        // More is read than is shown, so that no secret is cut in two.
        let _ = self.output.seek(SeekFrom::End(-5000)).or_else(|_| self.output.seek(SeekFrom::Start(0)));
        let _ = (&self.output).take(5000).read_to_end(&mut end);
        let tail = String::from_utf8_lossy(&end).into_owned();
        let tail = self.secrets.iter().fold(tail, |tail, secret| tail.replace(secret, HIDDEN));
        let start = tail.char_indices().rev().nth(299).map_or(0, |(start, _)| start);
        match one_line(&tail[start..], 300) {
            words if words.is_empty() => words,
            words => format!(", after saying: {words}"),
        }
    }
}

pub fn is_listening(url: &Url) -> bool {
    let addresses = url.socket_addrs(|| None).unwrap_or_default();
    addresses.iter().any(|address| TcpStream::connect_timeout(address, Duration::from_secs(1)).is_ok())
}

/// Starts a server and waits for it to listen. One that is already listening is used as it is.
pub fn start_server(line: &str, url: &Url, cancel: &Cancel) -> Result<Option<HookProcess>> {
    if is_listening(url) {
        return Ok(None);
    } else if secrets::is_incomplete(line) {
        return Err(usage!(
            "the start command has a secret in it, and so was not stored; give --start again, or start the app"
        ));
    }
    let started = HookProcess::spawn(line)
        .map_err(|error| error.to_string())
        .and_then(|mut hook| hook.wait(cancel, LIMIT, |_| is_listening(url)).map(|()| hook));
    started.map(Some).map_err(|reason| environment!("the start command did not serve {url}: {reason}"))
}

/// A reset may restart the server, so what it leaves running lives until the next one has ended.
pub fn server_reset(line: String, cancel: Cancel) -> ServerReset {
    let (mut last, mut longest) = (None, Duration::ZERO);
    Box::new(move || {
        let mut hook = HookProcess::spawn(&line).map_err(|error| error.to_string())?;
        let began = Instant::now();
        // When the run's time is up, a command that is known to end is still waited for, so that no server is left half restored.
        hook.wait(&cancel, 2 * longest + SLACK, |status| status.is_some())?;
        longest = longest.max(began.elapsed());
        last.replace(hook);
        Ok(())
    })
}
