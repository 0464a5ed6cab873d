//! Child processes that cannot outlive statewalk, however it ends.
//!
//! On Unix a child gets a process group of its own and a watcher: a shell that reads a pipe from this
//! process. The pipe closes when this process ends, even by `kill -9`, and the watcher then ends the
//! group. On Windows a job object does the same.

use std::io;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus};

/// A child and all that it starts. Dropping it ends them.
pub struct Supervised {
    child: Child,
    guard: platform::ProcessGuard,
}

/// How a child is ended.
#[derive(Clone, Copy)]
pub enum Ending<'a> {
    /// At once, after which this folder is removed.
    Kill { scratch: &'a Path },
    /// With a request first, and two seconds to follow it.
    Ask,
}

impl Supervised {
    pub fn spawn(command: &mut Command, ending: Ending<'_>) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(command, platform::CREATE_NEW_PROCESS_GROUP);
        let mut child = command.spawn()?;
        match platform::ProcessGuard::new(&child, ending) {
            Ok(guard) => Ok(Self { child, guard }),
            Err(error) => child.kill().and(Err(error)),
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Its standard input and output, if they are pipes and have not been taken.
    pub fn pipes(&mut self) -> Option<(ChildStdin, ChildStdout)> {
        self.child.stdin.take().zip(self.child.stdout.take())
    }

    /// The child's status, once it has ended.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.guard.end(&mut self.child);
    }
}

/// A command line as the user's shell would run it.
#[cfg(unix)]
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

/// A command line as the user's shell would run it.
#[cfg(windows)]
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    // cmd.exe knows no escape of a quote. With /S it takes off the outer pair, and leaves the rest as it is.
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/D /S /C \"{line}\""));
    command
}

#[cfg(unix)]
mod platform {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use super::Ending;

    pub struct ProcessGuard(Child);

    impl ProcessGuard {
        pub fn new(child: &Child, ending: Ending<'_>) -> io::Result<Self> {
            let mut watcher = Command::new("sh");
            watcher.args(["-c", include_str!("watcher.sh"), "statewalk-watcher", &child.id().to_string()]);
            if let Ending::Kill { scratch } = ending {
                watcher.arg(scratch);
            }
            watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            watcher.process_group(0).spawn().map(Self)
        }

        pub fn end(&mut self, child: &mut Child) {
            drop(self.0.stdin.take());
            // The child is reaped meanwhile, or the watcher would take it for alive.
            while matches!(self.0.try_wait(), Ok(None)) {
                let _ = child.try_wait();
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::io;
    use std::os::windows::io::AsRawHandle;
    use std::path::PathBuf;
    use std::process::Child;
    use std::time::{Duration, Instant};

    use win32job::{ExtendedLimitInfo, Job};

    use super::Ending;

    pub const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    /// How long the job's other processes may take to let go of their files.
    const RELEASE_LIMIT: Duration = Duration::from_secs(3);

    pub struct ProcessGuard {
        job: Option<Job>,
        scratch: Option<PathBuf>,
    }

    impl ProcessGuard {
        pub fn new(child: &Child, ending: Ending<'_>) -> io::Result<Self> {
            let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close());
            let job = job.map_err(io::Error::other)?;
            job.assign_process(child.as_raw_handle() as isize).map_err(io::Error::other)?;
            let scratch = if let Ending::Kill { scratch } = ending { Some(scratch.to_owned()) } else { None };
            Ok(Self { job: Some(job), scratch })
        }

        pub fn end(&mut self, child: &mut Child) {
            drop(self.job.take());
            let _ = child.wait();
            let (Some(scratch), began) = (&self.scratch, Instant::now()) else { return };
            while std::fs::remove_dir_all(scratch).is_err()
                && scratch.exists()
                && began.elapsed() < RELEASE_LIMIT
            {
                std::thread::sleep(Duration::from_millis(20));
            }
        }
    }
}
